//! The family that `quality` steers: how events reach the query, and on which clock a wait is measured.

use straggler_core::{Arguments, Context, Event, LatePolicy, Nanos, Operator, Window};

use crate::approximation::{self, Compensation, DEFAULT_BINS};
use crate::buffer::Reorder;

pub(super) enum Base {
    Buffer(Reorder),
    Punctuation,
    Speculation { horizon: Option<Nanos> },
    Approximation(Option<Compensation>),
}

impl Base {
    pub const NAMES: [&str; 4] = ["punctuation", "buffer", "speculation", "approximation"];

    pub fn new(arguments: &Arguments, context: &Context<'_>) -> Result<Self, String> {
        // A scaled result is never exact.
        let may_scale = arguments.optional("tolerance", Arguments::number)? != Some(0.0);
        Ok(match arguments.choice("base")? {
            "buffer" => Self::Buffer(Reorder::new()),
            "speculation" => Self::Speculation { horizon: arguments.optional("horizon", Arguments::duration)? },
            "approximation" => Self::Approximation(approximation::prepare(may_scale, 0, arguments, context)?),
            _ => Self::Punctuation,
        })
    }

    /// Whether its clock is the arrival clock. If not, it is the newest event time.
    #[inline]
    pub fn goes_by_arrival(&self) -> bool {
        matches!(self, Self::Punctuation | Self::Approximation(_))
    }

    pub fn start(&self, operator: &mut Operator) {
        if matches!(self, Self::Approximation(_)) {
            operator.use_histograms(DEFAULT_BINS);
        }
    }

    #[inline(always)]
    pub fn take(&mut self, event: Event, operator: &mut Operator) {
        match self {
            Self::Buffer(held) => return held.admit(event, operator),
            Self::Approximation(Some(compensation)) => compensation.observe(&event, operator),
            _ => {}
        }
        operator.pass(event);
    }

    /// By how much a result at this lag should be scaled, to make up for what is still on its way.
    #[inline]
    pub fn factor(&self, lag: Nanos) -> f64 {
        if let Self::Approximation(Some(compensation)) = self { compensation.factor(lag) } else { 1.0 }
    }

    /// Answers one window.
    pub fn close(&mut self, window: &Window, factor: f64, operator: &mut Operator) {
        if let Self::Buffer(held) = self {
            held.release_before(window.end(), operator);
        }
        operator.scale_results(factor);
        operator.close(window);
    }

    /// Moves the watermark, behind windows that are all answered.
    pub fn advance(&mut self, watermark: Nanos, operator: &mut Operator) {
        if let Self::Buffer(held) = self {
            held.release_before(watermark, operator);
        }
        operator.advance(watermark);
    }

    /// Gives all windows one wait. `newest` is the newest event time.
    pub fn wait_evenly(&mut self, wait: Nanos, newest: Nanos, operator: &mut Operator) {
        match self {
            Self::Buffer(held) => held.release(wait, operator),
            Self::Speculation { .. } => operator.advance(newest.saturating_sub(wait)),
            Self::Punctuation | Self::Approximation(None) => operator.trail_clock(wait),
            Self::Approximation(Some(compensation)) => {
                operator.scale_results(compensation.answer_factor(wait));
                operator.trail_clock(wait);
            }
        }
    }

    pub fn stop(&mut self, operator: &mut Operator) {
        if let Self::Buffer(held) = self {
            held.drain(operator);
        }
    }

    #[inline]
    pub fn entries(&self) -> usize {
        match self {
            Self::Buffer(held) => held.len(),
            Self::Approximation(Some(compensation)) => compensation.entries(),
            _ => 0,
        }
    }

    pub fn late_policy(&self) -> Option<LatePolicy> {
        if let Self::Speculation { horizon } = *self { Some(LatePolicy::Correct { horizon }) } else { None }
    }
}
