//! A value histogram with a bounded number of bins, which needs no range in advance.

use std::ops::RangeInclusive;

use crate::stats::nearest_rank;

/// Disjoint bins in order. A value outside all bins gets its own; then the two neighbours that lose the least
/// merge, as in Ben-Haim and Tom-Tov's streaming histogram. Bins keep their edges, so a quantile is off by no
/// more than the width of its bin, and is exact until the first merge.
#[derive(Debug, Clone)]
pub struct Histogram {
    bins: Vec<Bin>,
    capacity: usize,
}

#[derive(Debug, Clone, Copy)]
struct Bin {
    low: f64,
    high: f64,
    count: usize,
}

/// A value read from a histogram, and the range in which the exact one lies.
pub struct Reading {
    pub value: f64,
    pub bounds: RangeInclusive<f64>,
}

impl Histogram {
    pub fn new(capacity: usize) -> Self {
        Self { bins: Vec::new(), capacity }
    }

    pub fn len(&self) -> usize {
        self.bins.len()
    }

    pub fn add(&mut self, value: f64) {
        let is_below = |bin: &Bin| bin.high < value;
        // Each step of a binary search waits for the one before, so a few bins are sooner counted.
        let place = if self.len() <= 16 {
            self.bins.iter().filter(|bin| is_below(bin)).count()
        } else {
            self.bins.partition_point(is_below)
        };
        match self.bins.get_mut(place) {
            Some(bin) if bin.low <= value => bin.count += 1,
            _ => {
                self.bins.insert(place, Bin { low: value, high: value, count: 1 });
                self.shrink();
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.bins.extend(other.bins);
        self.bins.sort_by(|a, b| a.low.total_cmp(&b.low));
        self.bins.dedup_by(|next, kept| {
            let overlaps = next.low <= kept.high;
            if overlaps {
                kept.absorb(*next);
            }
            overlaps
        });
        self.shrink();
    }

    fn shrink(&mut self) {
        while self.bins.len() > self.capacity {
            let mut best = (f64::INFINITY, 0);
            for (place, pair) in self.bins.windows(2).enumerate() {
                let loss = (pair[1].high - pair[0].low) * (pair[0].count + pair[1].count) as f64;
                if loss < best.0 {
                    best = (loss, place);
                }
            }
            let next = self.bins.remove(best.1 + 1);
            self.bins[best.1].absorb(next);
        }
    }

    /// The value at the nearest rank, with a bin's values taken as evenly spread between its edges.
    pub fn quantile(&self, q: f64) -> Reading {
        let exactly = |value| Reading { value, bounds: value..=value };
        let mut rank = nearest_rank(q, self.bins.iter().map(|bin| bin.count).sum());
        for bin in &self.bins {
            if rank == bin.count {
                return exactly(bin.high);
            } else if rank < bin.count {
                let value = bin.low + (bin.high - bin.low) * (rank - 1) as f64 / (bin.count - 1) as f64;
                return if rank == 1 { exactly(value) } else { Reading { value, bounds: bin.low..=bin.high } };
            }
            rank -= bin.count;
        }
        exactly(0.0)
    }
}

impl Bin {
    fn absorb(&mut self, next: Self) {
        self.high = self.high.max(next.high);
        self.count += next.count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_light_bins_merge() {
        let mut histogram = Histogram::new(3);
        [1.0, 100.0, 50.0].into_iter().for_each(|value| histogram.add(value));
        assert_eq!(histogram.quantile(0.5).value, 50.0);
        // 50 and 54 merge; 51 then falls inside, and the middle of three reads as 52.
        [54.0, 51.0].into_iter().for_each(|value| histogram.add(value));
        assert_eq!(histogram.len(), 3);
        assert_eq!([0.0, 0.5, 1.0].map(|q| histogram.quantile(q).value), [1.0, 52.0, 100.0]);
        assert_eq!([0.4, 0.5].map(|q| histogram.quantile(q).bounds), [50.0..=50.0, 50.0..=54.0]);
    }

    #[test]
    fn it_follows_a_range_that_keeps_growing() {
        let mut histogram = Histogram::new(32);
        (1..=10_000).for_each(|value| histogram.add(f64::from(value)));
        assert_eq!(histogram.len(), 32);
        assert!((histogram.quantile(0.99).value - 9_900.0).abs() < 1e-6);
    }
}
