//! A histogram of the ages at which a key's late events have come lately.
//!
//! It tells how much of a young window's gain has shown so far, as the insurers' chain ladder does.

use straggler_core::Nanos;

/// It remembers about so many windows.
const MEMORY: f64 = 32.0;
/// From one window to the next, it takes in no more than this share of what it holds, plus a trickle.
const FASTEST_GROWTH: f64 = 0.25;
/// So much is taken to have come at once, in units of a window's scale. A few late events then hold no window back.
const TRICKLE: f64 = 0.02;
/// A bin with less than this share is dropped.
const NEGLIGIBLE: f64 = 1e-6;

/// The ages above `from`, up to `to`. They count from the earliest answer.
struct Bin {
    from: Nanos,
    to: Nanos,
    weight: f64,
}

#[derive(Default)]
pub(super) struct Lateness {
    /// In order. Only those with an event take room.
    bins: Vec<Bin>,
    /// How much has been added since the last window, and how much it held then.
    added: f64,
    held: f64,
}

impl Lateness {
    pub fn entries(&self) -> usize {
        self.bins.len()
    }

    /// No event has come at a greater age lately.
    pub fn oldest(&self) -> Nanos {
        self.bins.last().map_or(0, |bin| bin.to)
    }

    /// `age` is above zero.
    pub fn add(&mut self, age: Nanos, weight: f64) {
        // A backlog that comes all at once says little of when the next late events will come.
        let weight = weight.min(FASTEST_GROWTH * self.held + TRICKLE - self.added);
        if weight <= 0.0 {
            return;
        }
        self.added += weight;
        let place = self.bins.partition_point(|bin| bin.to < age);
        match self.bins.get_mut(place) {
            Some(bin) if bin.from < age => bin.weight += weight,
            _ => {
                // Each doubling of the age has four bins.
                let width = 1 << (age - 1).max(2).ilog2().saturating_sub(2);
                let from = (age - 1) / width * width;
                self.bins.insert(place, Bin { from, to: from.saturating_add(width), weight });
            }
        }
    }

    /// Call it once for each window.
    pub fn fade(&mut self) {
        self.bins.iter_mut().for_each(|bin| bin.weight *= 1.0 - 1.0 / MEMORY);
        (self.added, self.held) = (0.0, self.after(0));
        let least = (NEGLIGIBLE * self.held).max(f64::MIN_POSITIVE);
        self.bins.retain(|bin| bin.weight > least);
    }

    /// How much of what a window gains after the age `from` has shown by the age `to`. It is above 0.
    #[inline]
    pub fn maturity(&self, from: Nanos, to: Nanos) -> f64 {
        if to >= self.oldest() {
            return 1.0;
        }
        (self.after(from) - self.after(to) + TRICKLE) / (self.after(from) + TRICKLE)
    }

    /// Of all that comes after the age `from`, the share that is still to come at the age `to`.
    pub fn left(&self, from: Nanos, to: Nanos) -> f64 {
        if to >= self.oldest() { 0.0 } else { self.after(to) / self.after(from) }
    }

    fn after(&self, age: Nanos) -> f64 {
        let part = |bin: &Bin| bin.weight * (bin.to - age.max(bin.from)) as f64 / (bin.to - bin.from) as f64;
        self.bins.iter().rev().take_while(|bin| bin.to > age).map(part).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_counts_from_one_age_to_another() {
        let mut lateness = Lateness::default();
        // These go into the bins 8 to 10, 16 to 20 and 96 to 112.
        for (age, weight) in [(100, 0.25), (9, 0.125), (10, 0.375), (17, 0.25)] {
            lateness.add(age, weight * TRICKLE);
        }
        assert_eq!((lateness.entries(), lateness.oldest()), (3, 112));
        // Half has come at once. The rest is in quarters of that: two in the first bin, and one in each other.
        let percent = |from, to| (100.0 * lateness.maturity(from, to)).round();
        assert_eq!([8, 12, 24, 104, 112].map(|age| percent(0, age)), [50.0, 75.0, 88.0, 94.0, 100.0]);
        assert_eq!(percent(12, 50), 83.0);
        assert_eq!((100.0 * lateness.left(12, 50)).round(), 50.0);
    }

    #[test]
    fn a_backlog_counts_no_more_than_a_trickle() {
        let mut lateness = Lateness::default();
        (0..1000).for_each(|_| lateness.add(100, 1.0));
        assert_eq!(lateness.maturity(0, 50), 0.5);
    }
}
