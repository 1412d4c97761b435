//! Assumes that disorder stays within a known slack. Costs one entry for each event of that stretch.

use straggler_core::{Event, Family, Handler, Kind, Nanos, Operator, Parameter};

use super::Reorder;

pub(crate) fn kind() -> Kind {
    let summary = "Holds events and releases, in order, those at least `slack` behind the newest";
    Kind::new("k-slack", Family::Buffer, summary, |arguments, _| {
        Ok(KSlack { slack: arguments.duration("slack")?, held: Reorder::new() })
    })
    .with_gist("holds events, to sort them")
    .with(Parameter::duration("slack", "How far behind the newest event time an event must be to go"))
}

struct KSlack {
    slack: Nanos,
    held: Reorder,
}

impl Handler for KSlack {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.held.admit(event, operator);
        self.held.release(self.slack, operator);
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.held.drain(operator);
    }

    fn state(&self) -> usize {
        self.held.len()
    }
}
