//! After Awad, Traub and Sakr 2019: a watermark goes out when the delays drift. Assumes that the first delays show the
//! largest, and that delays keep changing: while they do not, no window closes.

use straggler_core::time::{EARLIEST, NEVER};
use straggler_core::{Arguments, Event, Family, Handler, Kind, Nanos, Operator, Parameter};

use super::adwin::Adwin;

/// The detector's `delta` never falls below this.
const LEAST_DELTA: f64 = 1e-23;

pub(crate) fn kind() -> Kind {
    let summary = "A watermark that moves when ADWIN finds a drift in the delays, by the largest delay of a warm-up";
    let late_limit = "No watermark goes out while this share of events is behind the last";
    let sensitivity_factor = "Over that limit, each drift multiplies the detector's `delta` by this";
    Kind::new("adwin-watermark", Family::Punctuation, summary, |arguments, _| {
        let factor = Some(arguments.number("sensitivity_factor")?).filter(|factor| *factor > 0.0);
        Ok(AdwinWatermark {
            warmup: arguments.count("warmup")?,
            late_limit: arguments.optional("late_limit", Arguments::number)?.unwrap_or(f64::INFINITY),
            sensitivity_factor: factor.ok_or("a `sensitivity_factor` of 0 would end all tests. Use more")?,
            delta: 1.0,
            oldest: NEVER,
            newest: EARLIEST,
            ..AdwinWatermark::default()
        })
    })
    .with_gist("moves when delays drift")
    .with(Parameter::count("warmup", "How many first events set the bound").default("1000"))
    .with(Parameter::share("late_limit", late_limit).optional())
    .with(Parameter::share("sensitivity_factor", sensitivity_factor).default("100%"))
}

#[derive(Default)]
struct AdwinWatermark {
    /// The events of the warm-up that are still to come.
    warmup: usize,
    late_limit: f64,
    sensitivity_factor: f64,
    delta: f64,
    bound: Nanos,
    adwin: Adwin,
    /// The events since the last watermark, and those of them that were behind it.
    events: f64,
    late: f64,
    /// The event times since the last drift.
    oldest: Nanos,
    newest: Nanos,
}

impl AdwinWatermark {
    fn on_drift(&mut self, operator: &mut Operator) {
        let is_tolerable = self.late / self.events < self.late_limit;
        self.delta =
            if is_tolerable { self.delta / self.sensitivity_factor } else { self.delta * self.sensitivity_factor };
        self.delta = self.delta.clamp(LEAST_DELTA, 1.0);
        let oldest = std::mem::replace(&mut self.oldest, NEVER);
        let newest = std::mem::replace(&mut self.newest, EARLIEST);
        let is_far_behind = operator.watermark() < oldest.saturating_sub(newest.saturating_sub(oldest));
        if operator.watermark() == EARLIEST || (is_tolerable && is_far_behind) {
            operator.advance(newest.saturating_sub(self.bound));
            (self.events, self.late) = (0.0, 0.0);
        }
    }
}

impl Handler for AdwinWatermark {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        let time = event.time();
        let delay = event.delay().saturating_abs();
        operator.pass(event);
        operator.charge_bookkeeping(1);
        if self.warmup > 0 {
            (self.warmup, self.bound) = (self.warmup - 1, self.bound.max(delay));
            return;
        }
        (self.events, self.late) = (self.events + 1.0, self.late + f64::from(time < operator.watermark()));
        (self.oldest, self.newest) = (self.oldest.min(time), self.newest.max(time));
        if self.adwin.add(delay as f64 / self.bound.max(1) as f64, self.delta) {
            self.on_drift(operator);
        }
    }

    fn state(&self) -> usize {
        self.adwin.buckets
    }

    fn stall_remedy(&self) -> Option<&'static str> {
        Some("It moves only when the delays drift, and these seldom do. Use `percentile` or `quality`")
    }
}
