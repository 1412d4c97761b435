//! Which sources have yet to pass each window's end.

use std::collections::BTreeMap;
use std::ops::Range;

use straggler_core::{Event, Grid, Nanos};

use super::beat::Metronome;
use super::gaps::{Gaps, Sequence};

#[derive(Default)]
struct Source {
    /// The first window whose end it has not passed, and that end.
    window: i64,
    end: Nanos,
    metronome: Metronome,
    sequence: Sequence,
}

pub(super) struct Sources {
    grid: Grid,
    all: Vec<Source>,
    /// How many sources are at each window.
    crowds: BTreeMap<i64, usize>,
    reads_numbers: bool,
    pub gaps: Gaps,
    samples: usize,
}

impl Sources {
    pub fn new(grid: Grid, count: usize, reads_numbers: bool) -> Self {
        let all = (0..count).map(|_| Source::default()).collect();
        Self { grid, all, crowds: BTreeMap::new(), reads_numbers, gaps: Gaps::new(grid), samples: 0 }
    }

    #[inline]
    pub fn entries(&self) -> usize {
        self.all.len() + self.crowds.len() + self.samples + self.gaps.entries()
    }

    /// Learns from an event, and adds to `news` the windows that now look different.
    #[inline]
    pub fn observe(&mut self, event: &Event, news: &mut Vec<Range<i64>>) {
        if self.crowds.is_empty() {
            // A source that has yet to speak is waited for as if it had fallen silent at the start.
            let window = self.grid.first_open(event.time());
            self.all.iter_mut().for_each(|source| (source.window, source.end) = (window, self.grid.end(window)));
            self.crowds.insert(window, self.all.len());
        }
        let source = &mut self.all[event.source()];
        if !source.metronome.is_resting() {
            self.samples -= source.metronome.entries();
            source.metronome.listen(event.time());
            self.samples += source.metronome.entries();
        }
        let beat = source.metronome.beat;
        let number = if self.reads_numbers { event.sequence() } else { None };
        self.gaps.observe(&mut source.sequence, event.time(), number, beat, news);
        // A regular source has nothing to send before its next beat.
        let reached = event.time().saturating_add(beat.map_or(0, |beat| (beat.period - beat.slack) as Nanos));
        if reached < source.end {
            return;
        }
        let window = self.grid.first_open(reached);
        source.end = self.grid.end(window);
        *self.crowds.entry(window).or_default() += 1;
        let left = std::mem::replace(&mut source.window, window);
        let crowd = self.crowds.entry(left).or_default();
        *crowd -= 1;
        if *crowd == 0 {
            self.crowds.remove(&left);
            news.push(left..self.crowds.range(left..).next().map_or(window, |(next, _)| *next));
        }
    }

    /// Of the sources that have not passed this window's end: where the nearest is, as a lag of 0 or less.
    #[inline]
    pub fn laggard(&self, window: i64) -> Option<Nanos> {
        self.crowds.range(..=window).next_back().map(|(at, _)| self.grid.end(*at).saturating_sub(self.grid.end(window)))
    }

    /// The first end after `time` that a source has yet to pass.
    pub fn slowest_after(&self, time: Nanos) -> Option<Nanos> {
        self.crowds.range(self.grid.first_open(time)..).next().map(|(at, _)| self.grid.end(*at))
    }
}
