//! Buffers hold events and release them in order. The watermark is the largest released time.

pub(super) mod count_buffer;
pub(super) mod dynamic_buffer;
pub(super) mod k_slack;
pub(super) mod mp_k_slack;

use straggler_core::collections::RadixHeap;
use straggler_core::time::EARLIEST;
use straggler_core::{Event, Nanos, Operator};

/// Events in order of time, ties by arrival.
pub(super) struct Reorder {
    held: RadixHeap<Event>,
    /// The largest event time seen.
    pub newest: Nanos,
    /// All earlier events have been released, though no watermark may have said so.
    released: Nanos,
}

impl Reorder {
    pub fn new() -> Self {
        Self { held: RadixHeap::new(EARLIEST), newest: EARLIEST, released: EARLIEST }
    }

    pub fn len(&self) -> usize {
        self.held.len()
    }

    /// The least event time that it holds.
    pub fn oldest(&self) -> Option<Nanos> {
        self.held.peek()
    }

    /// Holds an event, unless later ones have been released: then waiting would gain nothing.
    #[inline(always)]
    pub fn admit(&mut self, event: Event, operator: &mut Operator) {
        self.newest = self.newest.max(event.time());
        if event.time() < operator.watermark().max(self.released) {
            return operator.pass(event);
        }
        operator.charge_bookkeeping(1);
        self.held.push(event.time(), event);
    }

    /// Passes the oldest event, and returns its time.
    #[inline(always)]
    fn pass_oldest(&mut self, operator: &mut Operator) -> Option<Nanos> {
        let event = self.held.pop()?;
        let time = event.time();
        operator.pass(event);
        Some(time)
    }

    /// Releases the events that are at least `slack` behind the newest.
    #[inline(always)]
    pub fn release(&mut self, slack: Nanos, operator: &mut Operator) {
        let limit = self.newest.saturating_sub(slack);
        let mut released = None;
        while self.held.peek().is_some_and(|oldest| oldest <= limit) {
            released = self.pass_oldest(operator);
        }
        // Only now, so that an event that touches a session joins it before the session closes.
        operator.advance(released.unwrap_or(EARLIEST));
    }

    /// Releases the events before `limit`, and leaves the watermark where it is.
    pub fn release_before(&mut self, limit: Nanos, operator: &mut Operator) {
        self.released = self.released.max(limit);
        while self.held.peek().is_some_and(|oldest| oldest < limit) {
            self.pass_oldest(operator);
        }
    }

    pub fn drain(&mut self, operator: &mut Operator) {
        while self.pass_oldest(operator).is_some() {}
    }
}
