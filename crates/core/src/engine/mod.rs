//! Runs a handler and an operator in time: push an event, advance the clock, take what was emitted.
//!
//! `Engine` knows no stream. A [`Simulation`] plays one to it, and a [`Pipeline`](crate::Pipeline) is fed by its user.

mod pauses;
mod playback;
mod position;
mod simulation;
mod worker;

pub use pauses::{Pause, Pauses};
pub use playback::{Compiled, Driver, Playback, Upcoming};
pub use position::{Position, Reads, Step, Turn};
pub use simulation::{Accounts, Simulation};
pub use worker::{Processing, Worker};

use crate::error::{Error, Result};
use crate::event::Event;
use crate::limits;
use crate::operator::{Handler, Operator};
use crate::time::Nanos;

/// Whatever is pushed must not arrive before the clock.
///
/// Each method is one step: the handler acts, state is measured, and then windows close. The handler is passed to
/// each, so that the compiler can build [`Self::push`] around each handler's own code.
pub(crate) struct Engine {
    pub operator: Operator,
    /// The most entries of state that there have been so far.
    pub peak_state: usize,
    /// The stream's watermark as the last step found it.
    pub watermark_met: Nanos,
    /// How many ids have been seen, if repeats are removed.
    remembered_ids: usize,
}

impl Engine {
    pub fn start(mut operator: Operator, handler: &mut dyn Handler) -> Self {
        let watermark_met = operator.watermark();
        handler.on_start(&mut operator);
        operator.settle();
        Self { operator, peak_state: 0, watermark_met, remembered_ids: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, event: Event, handler: &mut (impl Handler + ?Sized)) {
        self.arrive_at(event.arrival());
        handler.on_event(event, &mut self.operator);
        self.finish_step(handler);
    }

    /// A heartbeat arrives, which says that the clock of `source` showed `time`.
    pub fn push_heartbeat(&mut self, arrival: Nanos, source: usize, time: Nanos, handler: &mut dyn Handler) {
        self.arrive_at(arrival);
        handler.on_heartbeat(source, time, &mut self.operator);
        self.finish_step(handler);
    }

    /// When the next timer runs. A wait that has just shrunk may be overdue, and then runs now.
    #[inline(always)]
    pub(crate) fn next_timer(&self) -> Nanos {
        self.operator.next_timer().max(self.operator.now())
    }

    /// The same as `time <= self.next_timer()`, and mostly sooner known.
    #[inline(always)]
    pub(crate) fn has_no_timer_before(&self, time: Nanos) -> bool {
        time <= self.operator.next_timer() || time <= self.operator.now()
    }

    /// Advances the clock to `now`, and runs all timers that are due by then.
    pub fn run_timers(&mut self, now: Nanos, handler: &mut dyn Handler) {
        self.arrive_at(now);
        self.operator.move_clock(now);
        self.operator.wake(handler);
        self.finish_step(handler);
        self.operator.run_own_timers();
        self.finish_step(handler);
    }

    /// Advances the clock to `time`, where it stops, and flushes what readers have not been told.
    pub fn stop(&mut self, time: Nanos, handler: &mut dyn Handler) {
        self.operator.move_clock(time);
        self.watermark_met = self.operator.watermark();
        self.operator.stop_clock();
        handler.on_stop(&mut self.operator);
        self.finish_step(handler);
        self.operator.flush();
    }

    /// Fails if the handler has. `label` names it.
    pub fn check(&self, label: &str) -> Result<()> {
        let too_many = |refusal| Error::input(format!("the handler `{label}` makes too many pairs: {refusal}"));
        limits::PAIRS.check(self.operator.costs().pairs).map_err(too_many)?;
        let failed = |reason| Err(Error::failure(format!("the handler `{label}` failed: {reason}")));
        self.operator.failure().map_or(Ok(()), failed)
    }

    #[inline(always)]
    fn arrive_at(&mut self, time: Nanos) {
        self.operator.move_clock_for_arrival(time);
        self.watermark_met = self.operator.watermark();
    }

    /// State is measured when it is largest: after the handler has acted, before windows close.
    #[inline(always)]
    fn finish_step(&mut self, handler: &(impl Handler + ?Sized)) {
        let state = handler.state().saturating_add(self.operator.entries() + self.remembered_ids);
        if state > self.peak_state {
            self.peak_state = state;
        }
        self.operator.settle();
    }
}
