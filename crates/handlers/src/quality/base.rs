//! The family that `quality` steers: how events reach the query, and how a window is answered.

use straggler_core::{Arguments, Context, Event, LatePolicy, Nanos, Operator, Window};

use crate::approximation::{self, Ages, ByClock, DEFAULT_BINS, Estimate, Estimator};
use crate::buffer::Reorder;

/// That of the intervals. The parameter `confidence` belongs to the goal.
const CONFIDENCE: f64 = 0.95;

pub(super) enum Base {
    Buffer(Reorder),
    Punctuation,
    Speculation { horizon: Option<Nanos> },
    Approximation { estimates: Option<Box<ByClock>>, tolerance: f64 },
}

impl Base {
    pub const NAMES: [&str; 4] = ["punctuation", "buffer", "speculation", "approximation"];

    pub fn new(arguments: &Arguments, context: &Context<'_>) -> Result<Self, String> {
        Ok(match arguments.choice("base")? {
            "buffer" => Self::Buffer(Reorder::new()),
            "speculation" => Self::Speculation { horizon: arguments.optional("horizon", Arguments::duration)? },
            "approximation" => {
                // A guess at a sum is never exact.
                let tolerance = arguments.optional("tolerance", Arguments::number)?;
                let guesses = approximation::served_aggregate(context)?.is_additive() && tolerance != Some(0.0);
                let estimator =
                    guesses.then(|| Estimator::new(Ages::Any, DEFAULT_BINS, CONFIDENCE, arguments, context));
                let estimates = estimator.transpose()?.map(|estimator| Box::new(ByClock::new(estimator)));
                Self::Approximation { estimates, tolerance: tolerance.unwrap_or(0.0) }
            }
            _ => Self::Punctuation,
        })
    }

    pub fn start(&self, operator: &mut Operator) {
        if matches!(self, Self::Approximation { .. }) {
            operator.use_histograms(DEFAULT_BINS);
        }
    }

    #[inline(always)]
    pub fn take(&mut self, event: Event, operator: &mut Operator) {
        match self {
            Self::Buffer(held) => return held.admit(event, operator),
            Self::Approximation { estimates: Some(estimates), .. } => _ = estimates.estimator.observe(&event, operator),
            _ => {}
        }
        operator.pass(event);
    }

    /// What a window is expected to come to, with what is still on its way.
    #[inline]
    pub fn estimate(&mut self, window: &Window, operator: &mut Operator) -> Option<Estimate> {
        let Self::Approximation { estimates: Some(estimates), tolerance } = self else { return None };
        estimates.estimator.estimate(window, operator).map(|estimate| estimate.aimed_at(*tolerance))
    }

    /// Answers one window.
    pub fn close(&mut self, window: &Window, estimate: Option<Estimate>, operator: &mut Operator) {
        if let Self::Buffer(held) = self {
            held.release_before(window.end(), operator);
        }
        match estimate {
            Some(estimate) => estimate.publish(window, operator),
            None => operator.close(window),
        }
    }

    /// Moves the watermark, behind windows that are all answered.
    pub fn advance(&mut self, watermark: Nanos, operator: &mut Operator) {
        if let Self::Buffer(held) = self {
            held.release_before(watermark, operator);
        }
        operator.advance(watermark);
    }

    /// Takes an event, and gives all windows one wait. `newest` is the newest event time.
    pub fn wait_evenly(&mut self, event: Event, wait: Nanos, newest: Nanos, operator: &mut Operator) {
        if let Self::Approximation { estimates: Some(estimates), .. } = self {
            return estimates.pass(event, wait, operator);
        }
        self.take(event, operator);
        match self {
            Self::Buffer(held) => held.release(wait, operator),
            Self::Speculation { .. } => operator.advance(newest.saturating_sub(wait)),
            Self::Punctuation | Self::Approximation { .. } => operator.trail_clock(wait),
        }
    }

    /// The timer of [`Self::wait_evenly`].
    pub fn wake(&mut self, wait: Nanos, operator: &mut Operator) {
        if let Self::Approximation { estimates: Some(estimates), .. } = self {
            estimates.wake(wait, operator);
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
            Self::Approximation { estimates: Some(estimates), .. } => estimates.entries(),
            _ => 0,
        }
    }

    pub fn late_policy(&self) -> Option<LatePolicy> {
        if let Self::Speculation { horizon } = *self { Some(LatePolicy::Correct { horizon }) } else { None }
    }
}
