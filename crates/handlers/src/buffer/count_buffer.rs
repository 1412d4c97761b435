//! Assumes that no event is overtaken by more than so many others. Memory is fixed; the wait follows the rate.

use straggler_core::{Event, Family, Handler, Kind, Operator, Parameter};

use super::Reorder;

pub(crate) fn kind() -> Kind {
    let summary = "Holds events and releases the oldest whenever it holds more than `capacity`";
    Kind::new("count-buffer", Family::Buffer, summary, |arguments, _| {
        Ok(CountBuffer { capacity: arguments.count("capacity")?, held: Reorder::new() })
    })
    .with_gist("holds a set number of events")
    .with(Parameter::count("capacity", "How many events it holds"))
}

struct CountBuffer {
    capacity: usize,
    held: Reorder,
}

impl Handler for CountBuffer {
    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.held.admit(event, operator);
        if self.held.len() > self.capacity
            && let Some(time) = self.held.pass_oldest(operator)
        {
            operator.advance(time);
        }
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.held.drain(operator);
    }

    fn state(&self) -> usize {
        self.held.len()
    }
}
