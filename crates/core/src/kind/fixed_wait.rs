//! The two simplest handlers, whose scores can be worked out without running them.

use crate::event::Event;
use crate::operator::{Handler, Operator};
use crate::time::Nanos;

/// A handler that passes each event at once, and keeps the watermark a fixed distance behind a clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum FixedWait {
    /// Behind the newest event time.
    Bound(Nanos),
    /// Behind the arrival clock.
    Timeout(Nanos),
}

impl Handler for FixedWait {
    fn on_start(&mut self, operator: &mut Operator) {
        if let Self::Timeout(wait) = *self {
            operator.trail_clock(wait);
        }
    }

    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        let time = event.time();
        operator.pass(event);
        if let Self::Bound(bound) = *self {
            operator.advance(time.saturating_sub(bound));
        }
    }
}
