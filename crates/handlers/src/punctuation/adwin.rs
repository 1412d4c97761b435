//! ADWIN, Bifet and Gavaldà's detector of drift. It keeps the recent values in buckets that double in size with age,
//! and drops the oldest while the older and the newer values differ beyond chance.

use std::collections::VecDeque;

/// So many buckets of each size are kept.
const BUCKETS_PER_SIZE: usize = 5;
/// It tests once in so many values, and only cuts that leave so many on each side.
const TEST_EVERY: u64 = 32;
const LEAST_SIDE: f64 = 7.0;

#[derive(Default, Clone, Copy)]
struct Bucket {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Bucket {
    fn and(self, other: Self) -> Self {
        Self { count: self.count + other.count, sum: self.sum + other.sum, squares: self.squares + other.squares }
    }
}

#[derive(Default)]
pub(super) struct Adwin {
    /// Row `n` has the buckets of `2^n` values, oldest first.
    rows: Vec<VecDeque<Bucket>>,
    pub buckets: usize,
    added: u64,
}

impl Adwin {
    /// Adds a value, and gives whether the values have drifted. `delta` is the chance of a false alarm.
    pub fn add(&mut self, value: f64, delta: f64) -> bool {
        let mut bucket = Bucket { count: 1.0, sum: value, squares: value * value };
        self.buckets += 1;
        for size in 0.. {
            if size == self.rows.len() {
                self.rows.push(VecDeque::new());
            }
            let row = &mut self.rows[size];
            row.push_back(bucket);
            if row.len() <= BUCKETS_PER_SIZE {
                break;
            }
            bucket = row.drain(..2).fold(Bucket::default(), Bucket::and);
            self.buckets -= 1;
        }
        self.added += 1;
        let mut has_drifted = false;
        while self.added.is_multiple_of(TEST_EVERY) && self.has_cut(delta) {
            self.rows.iter_mut().rev().find_map(VecDeque::pop_front);
            self.buckets -= 1;
            has_drifted = true;
        }
        has_drifted
    }

    fn has_cut(&self, delta: f64) -> bool {
        let oldest_first = || self.rows.iter().rev().flatten().copied();
        let all = oldest_first().fold(Bucket::default(), Bucket::and);
        let mean = all.sum / all.count;
        let variance = (all.squares / all.count - mean * mean).max(0.0);
        let surprise = libm::log(2.0 * libm::log(all.count) / delta);
        let mut older = Bucket::default();
        oldest_first().any(|bucket| {
            older = older.and(bucket);
            let newer = all.count - older.count;
            older.count.min(newer) >= LEAST_SIDE && {
                let scale = (1.0 / (older.count - 4.0) + 1.0 / (newer - 4.0)) * surprise;
                let chance = (2.0 * scale * variance).sqrt() + 2.0 / 3.0 * scale;
                (older.sum / older.count - (all.sum - older.sum) / newer).abs() > chance
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_found_at_the_next_test_and_a_steady_series_raises_no_alarm() {
        let mut adwin = Adwin::default();
        assert!((0..1024).all(|number| !adwin.add(f64::from(number % 2) / 10.0, 0.01)));
        assert!(adwin.buckets <= BUCKETS_PER_SIZE * 10);
        // With 32 new values, chance explains a difference of 0.3 at most, and this one is 0.95.
        assert_eq!((0..32).position(|_| adwin.add(1.0, 0.01)), Some(31));
    }
}
