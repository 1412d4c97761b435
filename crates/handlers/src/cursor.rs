//! An incremental load on `time > max(time)`. Whatever arrives behind the newest row that was loaded is lost for good.

use straggler_core::time::{EARLIEST, next_multiple};
use straggler_core::{Event, Family, Handler, Kind, LatePolicy, Nanos, Operator, Parameter};

pub(super) fn kind() -> Kind {
    let summary = "Each run loads the new arrivals that are later than the newest loaded so far, minus `lookback`";
    Kind::new("cursor", Family::Batch, summary, |arguments, _| {
        Ok(Cursor {
            every: arguments.duration("every")?,
            offset: arguments.duration("offset")?,
            lookback: arguments.duration("lookback")?,
            newest_loaded: EARLIEST,
            unread: Vec::new(),
        })
    })
    .with_gist("loads what is past its mark")
    .with(Parameter::period("every", "The time between runs"))
    .with(Parameter::duration("offset", "How long after each multiple of `every` a run starts").default("0s"))
    .with(Parameter::duration("lookback", "How far behind the newest loaded event a run still loads").default("0s"))
}

struct Cursor {
    every: Nanos,
    offset: Nanos,
    lookback: Nanos,
    newest_loaded: Nanos,
    unread: Vec<Event>,
}

impl Cursor {
    /// The earliest event time that the next run loads. A tie with the mark is lost.
    fn first_loaded(&self) -> Nanos {
        self.newest_loaded.saturating_sub(self.lookback).saturating_add(1)
    }

    fn load(&mut self, operator: &mut Operator) {
        let first = self.first_loaded();
        for event in self.unread.drain(..) {
            if event.time() >= first {
                self.newest_loaded = self.newest_loaded.max(event.time());
                operator.pass(event);
            } else {
                operator.discard(event);
            }
        }
    }
}

impl Handler for Cursor {
    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        if self.unread.is_empty() {
            let shifted = event.arrival().saturating_sub(self.offset);
            operator.wake_at(next_multiple(shifted, self.every).saturating_add(self.offset));
        }
        self.unread.push(event);
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        self.load(operator);
        operator.publish_open();
        operator.advance(self.first_loaded());
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.load(operator);
    }

    fn state(&self) -> usize {
        self.unread.len()
    }

    fn late_policy(&self) -> Option<LatePolicy> {
        Some(LatePolicy::Drop)
    }
}
