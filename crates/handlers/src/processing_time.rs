//! Assumes that there is no delay. Nothing is ever late, and nothing tells that results are wrong.

use straggler_core::{Event, Family, Handler, Kind, Operator};

pub(super) fn kind() -> Kind {
    Kind::new("processing-time", Family::Baseline, "Takes the arrival time for the event time", |_, _| {
        Ok(ProcessingTime)
    })
    .with_gist("ignores when events happened")
}

struct ProcessingTime;

impl Handler for ProcessingTime {
    fn on_start(&mut self, operator: &mut Operator) {
        operator.trail_clock(0);
    }

    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        operator.pass(event.restamped(operator.now()));
    }
}
