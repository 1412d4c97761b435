//! How many events each window is known to lack, by the beats and the sequence numbers that its sources have skipped.

use std::collections::BTreeMap;
use std::ops::Range;

use straggler_core::{Grid, Nanos};

use super::beat::Beat;

/// A gap over more windows than this is a pause of its source, which the other rules see to.
const WIDEST: i64 = 64;
/// Missing events are counted in so many parts, as one may be shared among windows.
const PARTS: f64 = 1024.0;

/// An event's place among those of its source. The `rank` is its number, or else its time.
#[derive(Clone, Copy)]
struct Place {
    rank: i64,
    time: Nanos,
}

/// So many events are `missing` between two that have come. Their times are from `first` to `last`.
struct Gap {
    before: Place,
    after: Place,
    missing: f64,
    first: Nanos,
    last: Nanos,
}

/// What has come of one source.
#[derive(Default)]
pub(super) struct Sequence {
    newest: Option<Place>,
    /// By the rank before each.
    gaps: BTreeMap<i64, Gap>,
}

pub(super) struct Gaps {
    grid: Grid,
    /// By window, in parts.
    missing: BTreeMap<i64, i64>,
    /// No window that ends by this time is followed any more.
    pub cleared: Nanos,
    count: usize,
    pub has_had_any: bool,
}

impl Gaps {
    pub fn new(grid: Grid) -> Self {
        Self { grid, missing: BTreeMap::new(), cleared: Nanos::MIN, count: 0, has_had_any: false }
    }

    #[inline]
    pub fn entries(&self) -> usize {
        self.missing.len() + self.count
    }

    #[inline]
    pub fn missing(&self, window: i64) -> f64 {
        self.missing.get(&window).map_or(0.0, |parts| *parts as f64 / PARTS)
    }

    #[inline]
    pub fn observe(
        &mut self,
        sequence: &mut Sequence,
        time: Nanos,
        number: Option<i64>,
        beat: Option<Beat>,
        news: &mut Vec<Range<i64>>,
    ) {
        let place = Place { rank: number.unwrap_or(time), time };
        let newest = sequence.newest.filter(|newest| newest.rank >= place.rank).unwrap_or(place);
        let before = sequence.newest.replace(newest);
        if number.is_none() && beat.is_none() && sequence.gaps.is_empty() {
            return;
        }
        let mut sides = [before.filter(|before| before.rank < place.rank).map(|before| [before, place]), None];
        let around = sequence.gaps.range(..place.rank).next_back().filter(|(_, gap)| place.rank < gap.after.rank);
        if let Some(gap) = around.map(|(rank, _)| *rank).and_then(|rank| sequence.gaps.remove(&rank)) {
            sides = [Some([gap.before, place]), Some([place, gap.after])];
            self.book(&gap, -1, news);
        }
        for [before, after] in sides.into_iter().flatten() {
            let apart = after.rank.abs_diff(before.rank) as f64;
            let (steps, margin) = match beat {
                _ if number.is_some() => (apart, 0),
                Some(Beat { period, slack }) => (libm::round(apart / period), (period - slack) as Nanos),
                None => continue,
            };
            let [first, last] = [before.time.saturating_add(margin), after.time.saturating_sub(margin)];
            let gap = Gap { before, after, missing: steps - 1.0, first: first.min(last), last: first.max(last) };
            if steps > 1.0 && gap.last.abs_diff(gap.first) / self.grid.slide().unsigned_abs() < WIDEST as u64 {
                self.has_had_any = true;
                self.book(&gap, 1, news);
                sequence.gaps.insert(before.rank, gap);
            }
        }
        let cleared = self.cleared.saturating_sub(self.grid.size());
        while let Some(lost) = sequence.gaps.first_entry().filter(|oldest| oldest.get().last < cleared) {
            self.book(&lost.remove(), -1, news);
        }
    }

    /// Shares a gap's events among its windows, by how much of it each covers. A `sign` of -1 takes that back.
    fn book(&mut self, gap: &Gap, sign: i64, news: &mut Vec<Range<i64>>) {
        self.count = self.count.wrapping_add_signed(sign as isize);
        let windows = self.grid.windows(gap.first).start..self.grid.windows(gap.last).end;
        let length = |first: Nanos, last: Nanos| last.abs_diff(first) as f64 + 1.0;
        for window in windows.clone() {
            let covered = length(gap.first.max(self.grid.start(window)), gap.last.min(self.grid.end(window) - 1));
            let parts = self.missing.entry(window).or_default();
            *parts += sign * i64::from(libm::ceil(PARTS * gap.missing * covered / length(gap.first, gap.last)) as u32);
            if *parts == 0 {
                self.missing.remove(&window);
            }
        }
        news.push(windows);
    }
}
