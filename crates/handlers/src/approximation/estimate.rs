//! Turns a guess at a window's gain into a result with an interval.

use std::ops::RangeInclusive;

use straggler_core::{Aggregate, Interval, Operator, Window};

use super::precedents::Guess;
use super::rules::Rules;

#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    pub value: f64,
    interval: Interval,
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
        let low = guess.low.min(value) - (arrived - bounds.start());
        let high = guess.high.max(value) + (bounds.end() - arrived);
        // Some results can only move one way.
        let [value, low, high] = match rules.aggregate {
            Aggregate::Count => [value, low.max(arrived), high].map(f64::round),
            Aggregate::Sum if !rules.has_negatives => [value.max(arrived), low.max(arrived), high.max(arrived)],
            Aggregate::Max => [value, arrived, high],
            Aggregate::Min => [value, low, arrived],
            _ => [value, low, high],
        };
        let interval = Interval { low, high, confidence: rules.confidence };
        [value, low, high].iter().all(|number| number.is_finite()).then_some(Self { value, interval })
    }

    pub fn publish(&self, window: &Window, operator: &mut Operator) {
        operator.estimate(window, self.value, Some(self.interval));
    }
}
