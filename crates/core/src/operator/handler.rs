//! The trait that every handler implements.

use super::{LatePolicy, Operator};
use crate::event::Event;
use crate::query::Window;
use crate::time::Nanos;

/// A way of deciding when to answer.
///
/// A handler gets each event as it arrives. It passes events to the query, at once or later, and moves the
/// watermark that closes windows. It is shown neither the truth nor any event that has yet to arrive.
///
/// ```
/// use straggler_core::{Aggregate, Event, Handler, Incoming, Nanos, Operator, Pipeline, Query, SECOND, Schema};
///
/// /// Trusts each event's time, less a margin.
/// struct Trusting(Nanos);
///
/// impl Handler for Trusting {
///     fn on_event(&mut self, event: Event, operator: &mut Operator) {
///         let watermark = event.time().saturating_sub(self.0);
///         operator.pass(event);
///         operator.advance(watermark);
///     }
/// }
///
/// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
/// let mut pipeline = Pipeline::new(&query, &Schema::of_sources(&["till"]), Trusting(2 * SECOND))?;
/// pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?;
/// assert!(pipeline.push(Incoming::new(11 * SECOND, 11 * SECOND, 6.0))?.is_empty());
/// // This one takes the watermark to 10 s, which closes the first window.
/// assert_eq!(pipeline.push(Incoming::new(12 * SECOND, 12 * SECOND, 7.0))?[0].value, Some(5.0.into()));
/// # Ok::<(), straggler_core::Error>(())
/// ```
pub trait Handler {
    /// An event has arrived. An event that is never passed counts as dropped.
    fn on_event(&mut self, event: Event, operator: &mut Operator);

    /// The clock starts, at the first arrival.
    fn on_start(&mut self, _operator: &mut Operator) {}

    /// A heartbeat has arrived, which says that the clock of `source` showed `time`.
    ///
    /// A handler that has this method is marked `+ heartbeats` wherever it is shown.
    fn on_heartbeat(&mut self, _source: usize, _time: Nanos, operator: &mut Operator) {
        operator.ignore_heartbeat();
    }

    /// The time given to [`Operator::wake_at`] has come.
    fn on_timer(&mut self, _operator: &mut Operator) {}

    /// The time given to [`Operator::wake_window_at`] for this window has come.
    fn on_window_timer(&mut self, _window: Window, _operator: &mut Operator) {}

    /// The clock stops. A handler that holds events passes them now, for the flush.
    fn on_stop(&mut self, _operator: &mut Operator) {}

    /// How many entries the handler holds: events, samples, bins, values per source. A few scalars do not count.
    fn state(&self) -> usize {
        0
    }

    /// The late policy, if the handler has its own and leaves the scenario no choice.
    fn late_policy(&self) -> Option<LatePolicy> {
        None
    }

    /// The present wait of a handler that adapts it, for the timeline plot.
    fn current_wait(&self) -> Option<Nanos> {
        None
    }

    /// The rule that it follows at present, if it chooses among several, for replays and the timeline plot.
    #[doc(hidden)]
    fn current_rule(&self) -> Option<Following> {
        None
    }

    /// The source that holds the watermark back, for `explain`.
    fn held_by(&self) -> Option<usize> {
        None
    }

    /// What a user could change if this handler stalls, for the warning. It is asked before the first event.
    fn stall_remedy(&self) -> Option<&'static str> {
        None
    }
}

/// What a handler follows, in words.
#[doc(hidden)]
#[derive(Debug, Clone, PartialEq)]
pub struct Following {
    /// Such as "a fixed wait".
    pub rule: &'static str,
    /// Such as "1.5 s".
    pub setting: String,
}
