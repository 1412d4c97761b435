//! A watermark for each key: its own largest event time minus the bound, or the stream's while the key is idle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use straggler_core::collections::Keyed;
use straggler_core::time::{EARLIEST, NEVER};
use straggler_core::{Nanos, Operator};

struct KeyClock {
    /// What the key's watermark is, or will be at the next tick.
    watermark: Nanos,
    is_pending: bool,
    last_spoke: Nanos,
    /// Whether it follows the stream's watermark.
    is_idle: bool,
}

/// A key, by its position, with a time at which to look at it again.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Reminder {
    at: Nanos,
    position: usize,
}

/// An idle key is told the stream's watermark only when that closes a window, or when the key speaks again. So an
/// event costs the same however many keys are idle.
#[derive(Default)]
pub(super) struct KeyClocks {
    idle: Option<Nanos>,
    clocks: Keyed<KeyClock>,
    /// The keys whose watermark has risen since the last tick.
    pending: Vec<usize>,
    /// For each key that is not idle, an arrival time no later than that at which it turns so.
    deadlines: BinaryHeap<Reverse<Reminder>>,
    /// For idle keys, the watermark at which each has something to do.
    followers: BinaryHeap<Reverse<Reminder>>,
    of_stream: Nanos,
}

impl KeyClocks {
    pub fn new(idle: Option<Nanos>) -> Self {
        Self { idle, of_stream: EARLIEST, ..Self::default() }
    }

    /// The operator counts each key's watermark. What is kept here besides matters only with `idle`.
    pub fn entries(&self) -> usize {
        if self.idle.is_some() { self.clocks.len() } else { 0 }
    }

    /// A key speaks, with an event that will let its watermark rise to `watermark`. Call it before passing that.
    pub fn hear(&mut self, key: usize, watermark: Nanos, operator: &mut Operator) {
        let now = operator.now();
        let new = || KeyClock { watermark: EARLIEST, is_pending: false, last_spoke: now, is_idle: false };
        let known = self.clocks.len();
        let (position, clock) = self.clocks.entry(key as u32, new);
        let was_idle = std::mem::take(&mut clock.is_idle);
        if was_idle {
            operator.advance_key(key, self.of_stream);
        }
        if let Some(idle) = self.idle.filter(|_| was_idle || position == known) {
            self.deadlines.push(Reverse(Reminder { at: now.saturating_add(idle), position }));
        }
        clock.last_spoke = now;
        if watermark > clock.watermark {
            clock.watermark = watermark;
            self.pending.extend((!std::mem::replace(&mut clock.is_pending, true)).then_some(position));
        }
        operator.charge_bookkeeping(1);
    }

    /// Whether [`Self::tick`] would move a watermark.
    pub fn is_behind(&self, of_stream: Nanos) -> bool {
        !self.pending.is_empty() || of_stream > self.of_stream
    }

    pub fn stall_remedy(&self) -> Option<&'static str> {
        self.idle.is_none().then_some("A key that falls quiet never closes its last windows: set `idle`")
    }

    pub fn next_deadline(&self) -> Nanos {
        self.deadlines.peek().map_or(NEVER, |Reverse(next)| next.at)
    }

    /// Lets the keys that have been silent long enough follow the stream.
    pub fn expire(&mut self, now: Nanos) {
        while self.next_deadline() <= now
            && let Some(Reverse(Reminder { position, .. })) = self.deadlines.pop()
        {
            let clock = self.clocks.at_mut(position);
            let at = clock.last_spoke.saturating_add(self.idle.unwrap_or(NEVER));
            clock.is_idle = at <= now;
            if clock.is_idle {
                self.followers.push(Reverse(Reminder { at: EARLIEST, position }));
            } else {
                self.deadlines.push(Reverse(Reminder { at, position }));
            }
        }
    }

    /// Moves each key's watermark as far as it has come. That of the stream is now `of_stream`.
    pub fn tick(&mut self, of_stream: Nanos, operator: &mut Operator) {
        self.of_stream = of_stream;
        for position in self.pending.drain(..) {
            let key = self.clocks.key_at(position) as usize;
            let clock = self.clocks.at_mut(position);
            clock.is_pending = false;
            operator.advance_key(key, clock.watermark);
        }
        while self.followers.peek().is_some_and(|Reverse(next)| next.at <= of_stream)
            && let Some(Reverse(Reminder { position, .. })) = self.followers.pop()
        {
            if self.clocks.at(position).is_idle {
                let key = self.clocks.key_at(position) as usize;
                operator.advance_key(key, of_stream);
                let at = operator.next_due(Some(key));
                self.followers.extend((at < NEVER).then_some(Reverse(Reminder { at, position })));
            }
        }
    }
}
