//! Times and durations, in whole nanoseconds.

/// A time since the epoch, or a duration, in nanoseconds.
pub type Nanos = i64;

pub const MILLISECOND: Nanos = 1_000_000;
pub const SECOND: Nanos = 1_000_000_000;
pub const DAY: Nanos = 86_400 * SECOND;

/// A timer that never runs, or a horizon that never passes.
pub const NEVER: Nanos = Nanos::MAX;
/// The watermark before a handler has claimed anything.
pub const EARLIEST: Nanos = Nanos::MIN;

pub fn seconds(nanos: impl Into<i128>) -> f64 {
    nanos.into() as f64 / 1e9
}

/// The least multiple of `period` that is at or after `time`.
#[inline]
pub fn next_multiple(time: Nanos, period: Nanos) -> Nanos {
    match time.rem_euclid(period) {
        0 => time,
        past => time.saturating_add(period - past),
    }
}
