//! How slow a window is. Its *level* is the geometric mean of the delays that its events can be expected to have.
//!
//! The estimate starts from the stream's recent delays. It then gives way to the same window of all keys, to the
//! key's usual difference from those, and to the window's own events, each only if it differs beyond chance.

use straggler_core::Nanos;

/// A difference is beyond chance from this many standard errors on.
const BEYOND_CHANCE: f64 = 4.0;
/// The stream's level remembers about so many events, and a key's habits about so many of its windows.
const STREAM_MEMORY: f64 = 256.0;
const KEY_MEMORY: f64 = 64.0;
/// No delay counts as more octaves than this below the level. How quick the quickest are says nothing of the slowest.
const FURTHEST_BELOW: f64 = 3.0;
const MANTISSA: f64 = (1u64 << 52) as f64;

/// A logarithm to the base 2, straight between powers of two. It is quick, and the same on every machine.
#[inline]
pub(super) fn octaves(number: f64) -> f64 {
    number.to_bits() as i64 as f64 / MANTISSA - 1023.0
}

/// The inverse of [`octaves`].
pub(super) fn from_octaves(octaves: f64) -> f64 {
    f64::from_bits(((octaves + 1023.0) * MANTISSA) as u64)
}

/// Some delays, in octaves.
#[derive(Default, Clone, Copy)]
pub(super) struct Delays {
    pub count: f64,
    sum: f64,
}

impl Delays {
    #[inline]
    pub fn add(&mut self, octaves: f64) {
        self.count += 1.0;
        self.sum += octaves;
    }
}

/// What one key's past windows were like.
#[derive(Default)]
pub(super) struct Habits {
    windows: f64,
    /// The mean number of events in a window.
    size: f64,
    /// By how much its delays were above those of all keys.
    excess: Delays,
}

impl Habits {
    /// Learns from an answered window, where all keys together had the level `common`.
    pub fn learn(&mut self, own: Delays, common: f64) {
        self.windows = (self.windows + 1.0).min(KEY_MEMORY);
        self.size += (own.count - self.size) / self.windows;
        let kept = 1.0 - 1.0 / KEY_MEMORY;
        self.excess.count = kept * self.excess.count + own.count;
        self.excess.sum = kept * self.excess.sum + own.sum - own.count * common;
    }

    pub fn size(&self) -> Option<f64> {
        (self.windows > 0.0).then_some(self.size)
    }
}

/// The stream's recent delays, in octaves.
pub(super) struct Pace {
    /// Shorter delays count as this, as a logarithm needs them to be above zero.
    least_delay: Nanos,
    count: f64,
    mean: f64,
    variance: f64,
}

impl Pace {
    pub fn new(window_size: Nanos) -> Self {
        Self { least_delay: (window_size / 1000).max(1), count: 0.0, mean: 0.0, variance: 0.0 }
    }

    /// Learns from a delay, and gives it in octaves.
    #[inline]
    pub fn observe(&mut self, delay: Nanos) -> f64 {
        let delay = octaves(delay.max(self.least_delay) as f64).max(self.mean - FURTHEST_BELOW);
        let weight = if self.count < STREAM_MEMORY {
            self.count += 1.0;
            1.0 / self.count
        } else {
            1.0 / STREAM_MEMORY
        };
        let step = delay - self.mean;
        self.mean += weight * step;
        self.variance += weight * (step * (delay - self.mean) - self.variance);
        delay
    }

    /// The stream's level, in octaves.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The level of one window of all keys, in octaves.
    pub fn of_cohort(&self, all: Delays) -> f64 {
        self.refined(self.mean, all)
    }

    /// The level of one key's window, in octaves.
    pub fn of_window(&self, common: f64, habits: &Habits, own: Delays) -> f64 {
        self.refined(common + self.refined(0.0, habits.excess), own)
    }

    fn refined(&self, so_far: f64, delays: Delays) -> f64 {
        let difference = delays.sum - so_far * delays.count;
        let is_beyond_chance = difference * difference > BEYOND_CHANCE * BEYOND_CHANCE * self.variance * delays.count;
        if is_beyond_chance { delays.sum / delays.count } else { so_far }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn octaves_are_exact_at_powers_of_two_and_straight_between() {
        assert_eq!([0.25, 1.0, 1024.0, 1536.0].map(octaves), [-2.0, 0.0, 10.0, 10.5]);
        assert_eq!([-2.0, 10.5].map(from_octaves), [0.25, 1536.0]);
    }

    #[test]
    fn a_window_has_its_own_level_only_beyond_chance() {
        // A mean of 11 octaves and a deviation of 1. Sixteen events must differ by more than 4 / sqrt(16).
        let mut pace = Pace::new(1);
        [1024, 4096].into_iter().for_each(|delay| _ = pace.observe(delay));
        let level = |mean: f64| pace.of_cohort(Delays { count: 16.0, sum: 16.0 * mean });
        assert_eq!([11.875, 12.125, 9.0].map(level), [11.0, 12.125, 9.0]);
    }
}
