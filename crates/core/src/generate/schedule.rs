//! Cuts a sender's time into stretches in which its rate stays the same.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::episodes::Spans;
use super::{Phase, Rate, Source};
use crate::time::{NEVER, Nanos};

/// The rate is multiplied by `factor` during `spans`.
pub(super) struct Burst {
    pub factor: f64,
    pub spans: Spans,
}

pub(super) struct Stretch<'a> {
    pub start: Nanos,
    pub end: Nanos,
    pub rate: Rate,
    pub phase: &'a Phase,
}

/// The stretches with a rate above zero, in order. A step looks only at the bursts that are on or that change.
pub(super) struct Schedule<'a> {
    source: &'a Source,
    duration: Nanos,
    now: Nanos,
    bursts: Vec<Burst>,
    /// When each burst next starts or ends, with its position.
    changes: BinaryHeap<Reverse<(Nanos, usize)>>,
    /// The positions of the bursts that are on.
    on: BTreeSet<usize>,
}

impl<'a> Schedule<'a> {
    pub fn new(source: &'a Source, duration: Nanos, bursts: Vec<Burst>) -> Self {
        let changes = (0..bursts.len()).map(|position| Reverse((0, position))).collect();
        Self { source, duration, now: 0, bursts, changes, on: BTreeSet::new() }
    }

    /// Switches the bursts that change now, and gives the time of the next change.
    fn switch_bursts(&mut self) -> Nanos {
        while let Some(&Reverse((time, position))) = self.changes.peek() {
            if time > self.now {
                return time;
            }
            self.changes.pop();
            let spans = &self.bursts[position].spans;
            if spans.end_of(self.now).is_some() {
                self.on.insert(position);
            } else {
                self.on.remove(&position);
            }
            self.changes.extend(spans.next_edge(self.now).map(|edge| Reverse((edge, position))));
        }
        NEVER
    }

    /// How many events the sender draws, on average.
    pub fn expected_events(self) -> f64 {
        self.map(|Stretch { start, end, rate, .. }| (end - start) as f64 * rate.events / rate.per as f64).sum()
    }
}

impl<'a> Iterator for Schedule<'a> {
    type Item = Stretch<'a>;

    fn next(&mut self) -> Option<Stretch<'a>> {
        while self.now < self.duration {
            let (start, (phase, phase_end)) = (self.now, self.source.phase_at(self.now));
            self.now = self.switch_bursts().min(phase_end).min(self.duration);
            let events = self.on.iter().fold(phase.rate.events, |events, &burst| events * self.bursts[burst].factor);
            if events > 0.0 {
                return Some(Stretch { start, end: self.now, rate: Rate { events, ..phase.rate }, phase });
            }
        }
        None
    }
}
