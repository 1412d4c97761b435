//! What past windows would have lost, had they been answered after each multiple of their level.

use std::collections::BTreeMap;

use straggler_core::Nanos;

use super::pace::{from_octaves, octaves};

/// Waits within about 1% of each other share a bin.
const BINS_PER_OCTAVE: f64 = 64.0;
/// A wait of under a thousandth of the level is as good as none.
const LEAST_RATIO: f64 = 1.0 / 1024.0;
/// Less than this is what rounding and fading leave of nothing.
const NOTHING: f64 = 1e-6;

/// Each bin holds what is won by waiting past it. So the loss at a wait is the sum of the bins above it.
#[derive(Default, Clone)]
pub(super) struct Curve {
    gains: BTreeMap<i32, f64>,
}

/// A wait, as a multiple of the level, with the loss that is left there.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub ratio: f64,
    pub loss: f64,
}

#[inline]
pub(super) fn bin(number: f64) -> i32 {
    // The offset makes the cast round down.
    ((octaves(number) + 1023.0) * BINS_PER_OCTAVE) as i32
}

impl Curve {
    pub fn entries(&self) -> usize {
        self.gains.len()
    }

    /// Notes that a window of this `level` won `gain` by waiting past `lag`. A negative gain takes that back.
    pub fn add(&mut self, lag: Nanos, level: f64, gain: f64) {
        *self.gains.entry(bin((lag as f64 / level).max(LEAST_RATIO))).or_default() += gain;
    }

    pub fn fade(&mut self, kept: f64) {
        self.gains.retain(|_, gain| {
            *gain *= kept;
            gain.abs() > NOTHING
        });
    }

    /// The waits at which the loss changes, from the longest down to none.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let top = |bin: i32| from_octaves(f64::from(bin + 1) / BINS_PER_OCTAVE - 1023.0);
        let mut above = 0.0;
        let bins = self.gains.iter().rev().map(move |(&bin, &gain)| (top(bin), gain));
        bins.chain([(0.0, 0.0)]).map(move |(ratio, gain)| {
            let loss = above;
            above += gain;
            Point { ratio, loss }
        })
    }

    pub fn loss_at(&self, ratio: f64) -> f64 {
        self.points().find(|point| point.ratio <= ratio).map_or(0.0, |point| point.loss)
    }

    /// The least ratio from which on no more than `loss` is lost.
    pub fn ratio_for(&self, loss: f64) -> f64 {
        self.points().take_while(|point| point.loss <= loss.max(0.0)).last().map_or(0.0, |point| point.ratio)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_lies_just_past_the_windows_that_may_not_be_lost() {
        let mut curve = Curve::default();
        [100, 200, 400, 800].into_iter().for_each(|lag| curve.add(lag, 100.0, 1.0));
        let just_past = 1.0 + 1.0 / 64.0;
        assert_eq!(
            [0.9, 1.0, 3.5, 4.0].map(|loss| curve.ratio_for(loss)),
            [8.0 * just_past, 4.0 * just_past, just_past, 0.0]
        );
        curve.add(800, 100.0, -1.0);
        curve.fade(0.5);
        assert_eq!((curve.entries(), curve.ratio_for(0.5)), (3, 2.0 * just_past));
    }
}
