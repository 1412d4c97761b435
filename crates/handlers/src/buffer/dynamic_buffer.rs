//! A time-out buffer that sizes itself, in the manner of Weiss et al. 2017. Assumes that delays have a light tail, so
//! that a few deviations cover them. Costs one entry for each held event.

use straggler_core::time::NEVER;
use straggler_core::{Event, Family, Handler, Kind, Nanos, Operator, Parameter};

use super::Reorder;

pub(crate) fn kind() -> Kind {
    let summary = "Holds each event until it is as old as the mean recent delay plus `margin` deviations";
    Kind::new("dynamic-buffer", Family::Buffer, summary, |arguments, _| {
        let history = Some(arguments.count("history")?).filter(|history| *history > 0);
        Ok(DynamicBuffer {
            margin: arguments.number("margin")?,
            history: history.ok_or("it has nothing to learn from with `history` = 0. Use 1 or more")? as f64,
            events: 0.0,
            mean: 0.0,
            variance: 0.0,
            wait: 0,
            held: Reorder::new(),
        })
    })
    .with_gist("sizes a buffer by recent delays")
    .with(Parameter::number("margin", "Standard deviations of the delays to add to their mean").default("4"))
    .with(Parameter::count("history", "About how many events it remembers").default("1000"))
}

struct DynamicBuffer {
    margin: f64,
    history: f64,
    /// How many delays the mean and the variance stand for.
    events: f64,
    mean: f64,
    variance: f64,
    wait: Nanos,
    held: Reorder,
}

impl DynamicBuffer {
    /// Releases the events before `limit`, and claims that no more of them will come.
    fn release_before(&mut self, limit: Nanos, operator: &mut Operator) {
        self.held.release_before(limit, operator);
        operator.advance(limit.saturating_sub(1));
        let next = operator.next_due(None).min(self.held.oldest().unwrap_or(NEVER));
        operator.wake_at(if next == NEVER { NEVER } else { next.saturating_add(self.wait) });
    }
}

impl Handler for DynamicBuffer {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.events = (self.events + 1.0).min(self.history);
        let delay = event.delay() as f64;
        let weight = 1.0 / self.events;
        let step = delay - self.mean;
        self.mean += weight * step;
        self.variance += weight * (step * (delay - self.mean) - self.variance);
        self.wait = (self.mean + self.margin * self.variance.sqrt() + 0.5) as Nanos;
        operator.charge_bookkeeping(1);
        self.held.admit(event, operator);
        // Other events may arrive at this instant. The timer runs after them.
        self.release_before(operator.now().saturating_sub(self.wait), operator);
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        self.release_before(operator.now().saturating_sub(self.wait).saturating_add(1), operator);
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.held.drain(operator);
    }

    fn state(&self) -> usize {
        self.held.len()
    }

    fn current_wait(&self) -> Option<Nanos> {
        Some(self.wait)
    }
}
