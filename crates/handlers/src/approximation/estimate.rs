//! Turns a guess at a window's gain into a result with an interval.

use std::ops::RangeInclusive;

use straggler_core::{Aggregate, Interval, Operator, Window};

use super::precedents::Guess;
use super::rules::Rules;

#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    pub value: f64,
    interval: Interval,
    is_count: bool,
}

/// A window at the time of its estimate.
pub(super) struct Present {
    pub arrived: f64,
    /// Where the exact result of its events lies. Only a histogram leaves that in doubt.
    pub bounds: RangeInclusive<f64>,
    /// The share of the guessed gain that is still to come. The rest should have come since the guess was made.
    pub left: f64,
}

impl Estimate {
    /// `None` if a number is too large.
    pub(super) fn new(guess: &Guess, Present { arrived, bounds, left }: Present, rules: &Rules) -> Option<Self> {
        let value = arrived + guess.gain * left;
        // The noise of a count goes with its square root.
        let [low, high] = guess.margins.map(|margin| value + margin * left.sqrt());
        let [low, high] = [low - (arrived - bounds.start()), high + (bounds.end() - arrived)];
        // Some results can only move one way.
        let [value, low, high] = match rules.aggregate {
            Aggregate::Count => [value, low.max(arrived), high].map(f64::round),
            Aggregate::Sum if !rules.has_negatives => [value.max(arrived), low.max(arrived), high.max(arrived)],
            Aggregate::Max => [value, arrived, high],
            Aggregate::Min => [value, low, arrived],
            _ => [value, low, high],
        };
        let interval = Interval { low, high, confidence: rules.confidence };
        let is_count = rules.aggregate == Aggregate::Count;
        [value, low, high].iter().all(|number| number.is_finite()).then_some(Self { value, interval, is_count })
    }

    /// The same, for a goal that takes any result within `tolerance` as right.
    ///
    /// Say that 200 events have come, and the interval is 200 to 204. The least error is to be had with 200. But 202 is
    /// within 1% of them all. So the value moves towards the middle, as far as the end behind it stays within reach.
    pub fn aimed_at(self, tolerance: f64) -> Self {
        let Interval { low, high, .. } = self.interval;
        let middle = low.midpoint(high);
        let shift = if middle > self.value {
            (middle.min(low + tolerance * low.abs()) - self.value).max(0.0)
        } else {
            (middle.max(high - tolerance * high.abs()) - self.value).min(0.0)
        };
        Self { value: self.value + if self.is_count { shift.trunc() } else { shift }, ..self }
    }

    pub fn publish(&self, window: &Window, operator: &mut Operator) {
        operator.estimate(window, self.value, Some(self.interval));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_moves_the_value_towards_the_middle_of_the_interval() {
        let aimed = |[low, value, high]: [f64; 3], is_count| {
            Estimate { value, interval: Interval { low, high, confidence: 0.95 }, is_count }.aimed_at(0.01).value
        };
        assert_eq!([204.0, 202.0, 250.0].map(|high| aimed([200.0, 200.0, high], false)), [202.0, 201.0, 202.0]);
        assert_eq!([false, true].map(|is_count| aimed([150.0, 150.0, 160.0], is_count)), [151.5, 151.0]);
        assert_eq!([aimed([90.0, 100.0, 100.0], false), aimed([50.0, 70.0, 100.0], false)], [99.0, 70.0]);
    }
}
