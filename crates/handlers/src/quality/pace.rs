//! The *typical delay*: the geometric mean of the delays that a window's events can be expected to have.
//!
//! It is that of the stream's recent events, unless the window's own differ from those beyond chance.

use straggler_core::{MILLISECOND, Nanos};

/// A difference is beyond chance from this many standard errors on.
const BEYOND_CHANCE: f64 = 4.0;
/// About so many events are recent.
const RECENT: f64 = 256.0;
const MANTISSA: f64 = (1u64 << 52) as f64;

/// A logarithm to the base 2, straight between powers of two. It is quick, and the same on every machine.
#[inline]
pub(super) fn octaves(number: f64) -> f64 {
    number.to_bits() as i64 as f64 / MANTISSA - 1023.0
}

/// The inverse of [`octaves`].
#[inline]
pub(super) fn from_octaves(octaves: f64) -> f64 {
    f64::from_bits(((octaves + 1023.0) * MANTISSA) as i64 as u64)
}

/// Some delays, in octaves.
#[derive(Default, Clone, Copy)]
pub(super) struct Delays {
    pub count: f64,
    pub sum: f64,
}

/// The stream's delays, in octaves.
#[derive(Default)]
pub(super) struct Pace {
    /// Shorter delays count as this, as a logarithm needs them to be above zero.
    least_delay: Nanos,
    count: f64,
    recent: f64,
    variance: f64,
}

impl Pace {
    pub fn new(window_size: Nanos) -> Self {
        Self { least_delay: (window_size / 1000).clamp(1, MILLISECOND), ..Self::default() }
    }

    /// Learns from a delay, and gives it in octaves.
    #[inline]
    pub fn observe(&mut self, delay: Nanos) -> f64 {
        let delay = octaves(delay.max(self.least_delay) as f64);
        self.count += 1.0;
        let weight = if self.count < RECENT { 1.0 / self.count } else { 1.0 / RECENT };
        let step = delay - self.recent;
        self.recent += weight * step;
        self.variance += weight * (step * (delay - self.recent) - self.variance);
        delay
    }

    /// That of the stream.
    #[inline]
    pub fn typical(&self) -> f64 {
        from_octaves(self.recent)
    }

    /// That of a window with these events.
    #[inline]
    pub fn typical_of(&self, Delays { count, sum }: Delays) -> f64 {
        let difference = sum - self.recent * count;
        let is_beyond_chance = difference * difference > BEYOND_CHANCE * BEYOND_CHANCE * self.variance * count;
        if is_beyond_chance { from_octaves(sum / count) } else { self.typical() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_has_its_own_delay_only_beyond_chance() {
        // A mean of 11 octaves and a deviation of 1. Sixteen events must differ by more than 4 / sqrt(16).
        let mut pace = Pace::new(1);
        [1024, 4096].into_iter().for_each(|delay| _ = pace.observe(delay));
        let typical = |mean: f64| pace.typical_of(Delays { count: 16.0, sum: 16.0 * mean });
        assert_eq!([11.875, 12.5, 9.0].map(typical), [2048.0, 6144.0, 512.0]);
    }
}
