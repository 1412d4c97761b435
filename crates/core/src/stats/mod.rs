//! Small statistics that give the same bits on every machine.

mod sliding_quantile;

pub use sliding_quantile::SlidingQuantile;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::time::seconds;

/// The nearest rank of quantile `q` among `count` values, from 1.
pub fn nearest_rank(q: f64, count: usize) -> usize {
    // 0.07 * 100 is a hair over 7 in floats, and must not round up to 8.
    let rank = q * count as f64 * (1.0 - 1e-14);
    let whole = rank as usize;
    (whole + usize::from(rank > whole as f64)).clamp(1, count.max(1))
}

/// The nearest-rank quantile of sorted values.
pub fn quantile<T: Copy>(sorted: &[T], q: f64) -> Option<T> {
    sorted.get(nearest_rank(q, sorted.len()) - 1).copied()
}

/// Durations in seconds, in order.
pub fn sorted_seconds(nanos: impl Iterator<Item = i128>) -> Vec<f64> {
    let mut values: Vec<_> = nanos.map(seconds).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// A running mean and standard deviation (Welford).
#[derive(Debug, Default, Clone, Copy)]
pub struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        self.count += 1.0;
        let step = value - self.mean;
        self.mean += step / self.count;
        self.squares += step * (value - self.mean);
    }

    /// Adds all of `other`'s values, each raised by `shift`.
    pub fn merge(&mut self, other: Self, shift: f64) {
        if other.count > 0.0 {
            let step = other.mean + shift - self.mean;
            let count = self.count + other.count;
            self.squares += other.squares + step * step * self.count * other.count / count;
            self.mean += step * other.count / count;
            self.count = count;
        }
    }

    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The population variance.
    pub fn variance(&self) -> f64 {
        if self.count > 0.0 { self.squares / self.count } else { 0.0 }
    }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut moments = Moments::default();
    values.into_iter().for_each(|value| moments.add(value));
    (moments.count > 0.0).then_some(moments.mean)
}

/// The mean of a sample and, from two values on, the half-width of its 95% Student-t interval.
pub fn mean_and_interval(values: impl IntoIterator<Item = f64>) -> (Option<f64>, Option<f64>) {
    let mut moments = Moments::default();
    values.into_iter().for_each(|value| moments.add(value));
    let freedom = moments.count - 1.0;
    let t = StudentsT::new(0.0, 1.0, freedom).ok().map(|law| portable(law.inverse_cdf(0.975)));
    ((moments.count > 0.0).then_some(moments.mean), t.map(|t| t * (moments.variance() / freedom).sqrt()))
}

/// So many of so many.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Share {
    pub part: u64,
    pub all: u64,
}

impl Share {
    pub fn value(self) -> Option<f64> {
        (self.all > 0).then(|| self.part as f64 / self.all as f64)
    }
}

impl std::iter::Sum for Share {
    fn sum<I: Iterator<Item = Self>>(shares: I) -> Self {
        shares.fold(Self::default(), |sum, next| Self { part: sum.part + next.part, all: sum.all + next.all })
    }
}

/// A 95% interval for a share, from its consecutive blocks. It covers both Wilson's interval and the Student-t interval
/// over the blocks, because misses come in runs.
pub fn share_interval(blocks: &[Share]) -> Option<(f64, f64)> {
    let whole: Share = blocks.iter().copied().sum();
    let all = whole.value()?;
    let count = whole.all as f64;
    let z = two_sided_z(0.95);
    let centre = (all + z * z / (2.0 * count)) / (1.0 + z * z / count);
    let wilson = z * (all * (1.0 - all) / count + z * z / (4.0 * count * count)).sqrt() / (1.0 + z * z / count);
    let blocks = mean_and_interval(blocks.iter().filter_map(|block| block.value())).1.unwrap_or(0.0);
    Some(((centre - wilson).min(all - blocks).max(0.0), (centre + wilson).max(all + blocks).min(1.0)))
}

/// The `z` that leaves `confidence` of a standard normal between `-z` and `z`.
pub fn two_sided_z(confidence: f64) -> f64 {
    portable(Normal::standard().inverse_cdf(0.5 + confidence / 2.0))
}

/// statrs calls the platform's `exp` and `ln`, whose last bits differ between machines.
fn portable(quantile: f64) -> f64 {
    (quantile * 1e7).round() / 1e7
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_nearest() {
        assert_eq!([0.0, 0.07, 0.5, 0.501, 1.0].map(|q| nearest_rank(q, 100)), [1, 7, 50, 51, 100]);
    }

    #[test]
    fn a_run_of_misses_widens_the_interval() {
        // Wilson's lower end with no miss is n / (n + z^2).
        assert!((share_interval(&[Share { part: 10, all: 10 }; 10]).unwrap().0 - 100.0 / 103.841459).abs() < 1e-6);
        // One block in ten is all misses: a standard error of 0.1, and t = 2.262157.
        let series: Vec<_> = (0..10).map(|block| Share { part: if block == 0 { 0 } else { 100 }, all: 100 }).collect();
        assert!((share_interval(&series).unwrap().0 - (0.9 - 0.2262157)).abs() < 1e-6);
    }

    #[test]
    fn the_interval_follows_the_t_table() {
        // Deviation 1, three values, t = 4.302653 for two degrees of freedom.
        let (mean, half) = mean_and_interval([1.0, 2.0, 3.0]);
        assert_eq!(mean, Some(2.0));
        assert!((half.unwrap() - 4.302653 / 3f64.sqrt()).abs() < 1e-6);
        assert_eq!(mean_and_interval([4.0]), (Some(4.0), None));
        assert_eq!(mean_and_interval([]), (None, None));
        assert_eq!(two_sided_z(0.95), 1.959964);
    }
}
