//! The running state of one window. The order of the events changes no value, but for the rounding of [`Total`].

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::histogram::Histogram;
use super::{Aggregate, Join, Side, Stamp, Total, Value};
use crate::event::{Event, Sample};
use crate::stats::nearest_rank;
use crate::time::Nanos;

/// The running state of one window, for a handler that keeps its own copy of some.
///
/// Get an empty one from [`Context::accumulator`](crate::Context::accumulator). Report its [`entries`](Self::entries) in
/// [`Handler::state`](crate::Handler::state), and [`charge`](crate::Operator::charge) for each event added.
#[derive(Debug, Clone)]
pub struct Accumulator(State);

#[derive(Debug, Clone)]
enum State {
    Count(u64),
    Sum(Total),
    Mean(Total, u64),
    Min(f64),
    Max(f64),
    Quantile(Box<Ranked>),
    First(Stamped),
    Last(Stamped),
    Ohlc(Box<Bar>),
    /// The bits of each value.
    Distinct(Box<FxHashSet<u64>>),
    Pairs(Box<Pairs>),
    /// The quantile at this share, read from a histogram.
    Binned(f64, Box<Histogram>),
}

impl Accumulator {
    /// Adds an event, and gives by how many entries the state grew.
    #[inline(always)]
    pub fn add(&mut self, event: &Event) -> usize {
        self.add_sample(&event.sample)
    }

    /// The size of the state: kept values, bins, or 1 for a running total.
    pub fn entries(&self) -> usize {
        match &self.0 {
            State::Quantile(ranked) => ranked.lower.len() + ranked.upper.len(),
            State::Distinct(seen) => seen.len(),
            State::Binned(_, histogram) => histogram.len(),
            _ => 1,
        }
    }

    /// The result. It means nothing until an event has been added.
    #[inline]
    pub fn value(&self) -> Value {
        Value { bar: self.bar().map(Box::new), ..self.main().into() }
    }

    /// The range in which the exact result of these events lies. Only a histogram's is wider than one number.
    pub fn bounds(&self) -> RangeInclusive<f64> {
        match &self.0 {
            State::Binned(q, histogram) => histogram.quantile(*q).bounds,
            _ => self.main()..=self.main(),
        }
    }

    /// Whether a window with these events has a result. That of a join has none until both sides have an event.
    #[inline]
    pub fn has_result(&self) -> bool {
        !matches!(&self.0, State::Pairs(pairs) if pairs.counts.contains(&0))
    }

    /// The count or the sum of a window join.
    pub(super) fn of_pairs(aggregate: Aggregate, join: &Join) -> Self {
        let sides = Arc::clone(&join.sides);
        let is_sum = aggregate == Aggregate::Sum;
        Self(State::Pairs(Box::new(Pairs { sides, is_sum, counts: [0; 2], sums: Default::default() })))
    }

    pub(super) fn exact(aggregate: Aggregate) -> Self {
        let first = Stamped { stamp: Stamp { time: Nanos::MAX, row: u32::MAX }, value: 0.0 };
        let last = Stamped { stamp: Stamp { time: Nanos::MIN, row: 0 }, value: 0.0 };
        Self(match aggregate {
            Aggregate::Count => State::Count(0),
            Aggregate::Sum => State::Sum(Total::default()),
            Aggregate::Mean => State::Mean(Total::default(), 0),
            Aggregate::Min => State::Min(f64::INFINITY),
            Aggregate::Max => State::Max(f64::NEG_INFINITY),
            Aggregate::Quantile(q) => State::Quantile(Box::new(Ranked { q, ..Ranked::default() })),
            Aggregate::First => State::First(first),
            Aggregate::Last => State::Last(last),
            Aggregate::Distinct => State::Distinct(Box::default()),
            Aggregate::Ohlc => {
                let (high, low) = (f64::NEG_INFINITY, f64::INFINITY);
                State::Ohlc(Box::new(Bar { open: first, close: last, high, low, volume: Total::default() }))
            }
        })
    }

    pub(super) fn binned(q: f64, bins: usize) -> Self {
        Self(State::Binned(q, Box::new(Histogram::new(bins))))
    }

    #[inline(always)]
    pub(crate) fn add_sample(&mut self, sample: &Sample) -> usize {
        match &mut self.0 {
            State::Count(count) => *count += 1,
            State::Sum(total) => total.add(sample.value),
            State::Pairs(pairs) => pairs.add(sample.source, sample.value),
            _ => return self.add_slowly(sample.time, sample.value, sample.volume, sample.row),
        }
        0
    }

    /// It takes the sample in parts, so that callers can keep theirs in registers.
    #[inline(never)]
    fn add_slowly(&mut self, time: Nanos, value: f64, volume: f64, row: u32) -> usize {
        let before = self.entries();
        let stamped = Stamped { stamp: Stamp { time, row }, value };
        match &mut self.0 {
            State::Count(_) | State::Sum(_) | State::Pairs(_) => unreachable!("these are quick"),
            // Adding zero turns -0 into 0.
            State::Distinct(seen) => _ = seen.insert((value + 0.0).to_bits()),
            State::Mean(total, count) => {
                total.add(value);
                *count += 1;
            }
            State::Min(least) => *least = least.min(value),
            State::Max(most) => *most = most.max(value),
            State::Quantile(ranked) => ranked.add(value),
            State::First(first) => first.keep_earlier(stamped),
            State::Last(last) => last.keep_later(stamped),
            State::Ohlc(bar) => {
                bar.merge(&Bar { open: stamped, close: stamped, high: value, low: value, volume: Total::of(volume) });
            }
            State::Binned(_, histogram) => histogram.add(value),
        }
        self.entries() - before
    }

    /// Takes in another accumulator of the same aggregate, as when sessions merge.
    pub(crate) fn merge(&mut self, mut other: Self) {
        // Pouring the smaller into the larger keeps a long session from being copied again and again.
        if other.entries() > self.entries() {
            std::mem::swap(self, &mut other);
        }
        match (&mut self.0, other.0) {
            (State::Count(count), State::Count(more)) => *count += more,
            (State::Sum(total), State::Sum(more)) => total.merge(more),
            (State::Mean(total, count), State::Mean(more, counted)) => {
                total.merge(more);
                *count += counted;
            }
            (State::Min(least), State::Min(other)) => *least = least.min(other),
            (State::Max(most), State::Max(other)) => *most = most.max(other),
            (State::Quantile(ranked), State::Quantile(other)) => {
                let values = other.lower.into_iter().chain(other.upper.into_iter().map(|Reverse(value)| value));
                values.for_each(|value| ranked.add(from_ordered(value)));
            }
            (State::First(first), State::First(other)) => first.keep_earlier(other),
            (State::Last(last), State::Last(other)) => last.keep_later(other),
            (State::Ohlc(bar), State::Ohlc(other)) => bar.merge(&other),
            (State::Distinct(seen), State::Distinct(other)) => seen.extend(*other),
            (State::Binned(_, histogram), State::Binned(_, other)) => histogram.merge(*other),
            _ => unreachable!("sessions have one aggregate, and are not joined"),
        }
    }

    /// The two parts of [`Self::value`], which takes memory for a bar.
    #[inline(always)]
    pub(crate) fn main(&self) -> f64 {
        match &self.0 {
            State::Count(count) => *count as f64,
            State::Sum(total) => total.get(),
            State::Mean(total, count) => total.get() / *count as f64,
            State::Min(value)
            | State::Max(value)
            | State::First(Stamped { value, .. })
            | State::Last(Stamped { value, .. }) => *value,
            State::Quantile(ranked) => ranked.lower.peek().map_or(0.0, |value| from_ordered(*value)),
            State::Ohlc(bar) => bar.close.value,
            State::Distinct(seen) => seen.len() as f64,
            State::Pairs(pairs) => pairs.value(),
            State::Binned(q, histogram) => histogram.quantile(*q).value,
        }
    }

    #[inline(always)]
    pub(crate) fn bar(&self) -> Option<[f64; 4]> {
        let State::Ohlc(bar) = &self.0 else { return None };
        Some([bar.open.value, bar.high, bar.low, bar.volume.get()].map(|field| field + 0.0))
    }
}

/// Each left event pairs with each right one, so the pairs need not be made to be counted.
#[derive(Debug, Clone)]
struct Pairs {
    sides: Arc<[Option<Side>]>,
    is_sum: bool,
    /// By side. The right sum is never read, but to add to it is quicker than to ask for the side.
    counts: [u64; 2],
    sums: [Total; 2],
}

impl Pairs {
    #[inline]
    fn add(&mut self, source: u32, value: f64) {
        if let Some(side) = self.sides[source as usize] {
            self.counts[side as usize] += 1;
            self.sums[side as usize].add(value);
        }
    }

    fn value(&self) -> f64 {
        let [left, right] = self.counts.map(|count| count as f64);
        right * if self.is_sum { self.sums[Side::Left as usize].get() } else { left }
    }
}

#[derive(Debug, Clone, Copy)]
struct Stamped {
    stamp: Stamp,
    value: f64,
}

impl Stamped {
    fn keep_earlier(&mut self, other: Self) {
        if other.stamp <= self.stamp {
            *self = other;
        }
    }

    fn keep_later(&mut self, other: Self) {
        if other.stamp >= self.stamp {
            *self = other;
        }
    }
}

#[derive(Debug, Clone)]
struct Bar {
    open: Stamped,
    close: Stamped,
    high: f64,
    low: f64,
    volume: Total,
}

impl Bar {
    fn merge(&mut self, other: &Self) {
        self.open.keep_earlier(other.open);
        self.close.keep_later(other.close);
        self.high = self.high.max(other.high);
        self.low = self.low.min(other.low);
        self.volume.merge(other.volume);
    }
}

/// All values, in two heaps that meet at the quantile, so that a correction needs no new sort.
#[derive(Debug, Clone, Default)]
struct Ranked {
    q: f64,
    lower: BinaryHeap<i64>,
    upper: BinaryHeap<Reverse<i64>>,
}

impl Ranked {
    fn add(&mut self, value: f64) {
        let mut value = flip(value.to_bits() as i64);
        if self.lower.len() < nearest_rank(self.q, self.lower.len() + self.upper.len() + 1) {
            if let Some(mut least) = self.upper.peek_mut().filter(|least| least.0 < value) {
                std::mem::swap(&mut least.0, &mut value);
            }
            self.lower.push(value);
        } else {
            if let Some(mut most) = self.lower.peek_mut().filter(|most| **most > value) {
                std::mem::swap(&mut *most, &mut value);
            }
            self.upper.push(Reverse(value));
        }
    }
}

/// Between a float's bits and an integer that sorts as the float does; its own inverse.
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

fn from_ordered(ordered: i64) -> f64 {
    f64::from_bits(flip(ordered) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Events at times 5, 1, 9, 9, 3, in that order of arrival, split between two accumulators that then merge.
    fn value(aggregate: Aggregate, split: usize) -> Value {
        let mut parts = [aggregate.accumulator(), aggregate.accumulator()];
        for (row, (time, value)) in [(5, 4.0), (1, -2.0), (9, 8.0), (9, 3.0), (3, -7.0)].into_iter().enumerate() {
            let sample = Sample { time, value, volume: 10.0, row: row as u32, source: 0 };
            parts[usize::from(row >= split)].add_sample(&sample);
        }
        let [mut all, rest] = parts;
        all.merge(rest);
        all.value()
    }

    #[test]
    fn each_aggregate_gives_its_value_by_hand() {
        use Aggregate::*;
        let expected = [
            (Count, 5.0),
            (Sum, 6.0),
            (Mean, 1.2),
            (Min, -7.0),
            (Max, 8.0),
            (First, -2.0),
            (Last, 3.0),
            (Distinct, 5.0),
        ];
        let quantiles = [(Quantile(0.0), -7.0), (Quantile(0.4), -2.0), (Quantile(0.41), 3.0), (Quantile(1.0), 8.0)];
        for split in 1..=5 {
            for (aggregate, expected) in expected.into_iter().chain(quantiles) {
                assert_eq!(value(aggregate, split), expected.into(), "{aggregate}");
            }
            assert_eq!(value(Ohlc, split), Value { main: 3.0, bar: Some(Box::new([-2.0, 8.0, -7.0, 50.0])) });
        }
    }
}
