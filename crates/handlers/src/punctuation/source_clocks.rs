//! How far each source has come, and the least of that over those that are not idle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use straggler_core::collections::Tournament;
use straggler_core::time::{EARLIEST, NEVER};
use straggler_core::{Nanos, Side};

pub(super) struct SourceClocks {
    /// For a join, where all sources of a side share one clock: the side of each.
    sides: Option<Vec<Option<Side>>>,
    times: Vec<Nanos>,
    pub largest: Nanos,
    /// The times of the sources that are not idle.
    active: Tournament,
    idle: Option<Nanos>,
    last_spoke: Vec<Nanos>,
    /// For each active source, a time no later than that at which it turns idle.
    deadlines: BinaryHeap<Reverse<(Nanos, usize)>>,
}

impl SourceClocks {
    pub fn new(sources: usize, idle: Option<Nanos>) -> Self {
        let sources = sources.max(1);
        let times = vec![EARLIEST; sources];
        let active = Tournament::new(sources, EARLIEST);
        Self {
            sides: None,
            times,
            largest: EARLIEST,
            active,
            idle,
            last_spoke: vec![EARLIEST; sources],
            deadlines: BinaryHeap::new(),
        }
    }

    pub fn of_sides(sides: &[Option<Side>], idle: Option<Nanos>) -> Self {
        Self { sides: Some(sides.to_vec()), ..Self::new(2, idle) }
    }

    pub fn len(&self) -> usize {
        self.times.len()
    }

    /// Silence counts from `now` for a source that never speaks.
    pub fn start(&mut self, now: Nanos) {
        if let Some(idle) = self.idle {
            self.last_spoke.fill(now);
            self.deadlines = (0..self.len()).map(|source| Reverse((now.saturating_add(idle), source))).collect();
        }
    }

    /// A source has spoken, and has come at least to `time`.
    #[inline(always)]
    pub fn hear(&mut self, source: usize, time: Nanos, now: Nanos) {
        let clock = self.sides.as_ref().map_or(Some(source), |sides| sides[source].map(|side| side as usize));
        let Some(source) = clock else { return };
        if let Some(idle) = self.idle {
            self.last_spoke[source] = now;
            if self.active.get(source) == Tournament::ABSENT {
                self.deadlines.push(Reverse((now.saturating_add(idle), source)));
            }
        }
        self.times[source] = self.times[source].max(time.min(NEVER - 1));
        self.largest = self.largest.max(self.times[source]);
        self.active.set(source, self.times[source]);
    }

    pub fn next_deadline(&self) -> Nanos {
        self.deadlines.peek().map_or(NEVER, |&Reverse((deadline, _))| deadline)
    }

    /// Leaves out the sources that have been silent long enough.
    pub fn expire(&mut self, now: Nanos) {
        while let Some(&Reverse((_, source))) = self.deadlines.peek().filter(|Reverse((deadline, _))| *deadline <= now)
        {
            self.deadlines.pop();
            match self.last_spoke[source].saturating_add(self.idle.unwrap_or(NEVER)) {
                deadline if deadline <= now => self.active.set(source, Tournament::ABSENT),
                deadline => self.deadlines.push(Reverse((deadline, source))),
            }
        }
    }

    /// The least time minus `bound`. With all sources idle it claims nothing.
    #[inline]
    pub fn watermark(&self, bound: Nanos) -> Nanos {
        if self.are_all_idle() { EARLIEST } else { self.active.least().saturating_sub(bound) }
    }

    #[inline]
    pub fn are_all_idle(&self) -> bool {
        self.active.least() == Tournament::ABSENT
    }

    pub fn stall_remedy(&self) -> Option<&'static str> {
        let remedy =
            "A silent source holds the watermark back, or the stream is short: set `idle`, or use a longer stream";
        self.idle.is_none().then_some(remedy)
    }

    /// For a side of a join, it is its first source.
    pub fn slowest(&self) -> Option<usize> {
        let clock = (self.len() > 1 && !self.are_all_idle()).then(|| self.active.winner())?;
        let is_its_side = |side: &Option<Side>| side.map(|side| side as usize) == Some(clock);
        self.sides.as_ref().map_or(Some(clock), |sides| sides.iter().position(is_its_side))
    }
}
