//! How sure an estimate is.

use super::Value;

/// The range in which a handler expects a window's truth, for [`Operator::estimate`](crate::Operator::estimate).
///
/// ```
/// use straggler_core::Interval;
///
/// let interval = Interval { low: 48.0, high: 54.0, confidence: 0.9 };
/// assert!(interval.holds(54.0) && !interval.holds(55.0));
/// // It is 6 wide, and at 90% each unit by which it misses costs 20.
/// assert_eq!(interval.score(55.0).round(), 26.0);
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// The least value that it holds.
    pub low: f64,
    /// The largest.
    pub high: f64,
    /// The share of such intervals that are meant to hold the truth. It is above 0 and below 1.
    pub confidence: f64,
}

impl Interval {
    /// Whether `truth` is in it, or as near to one of its ends as an exact result is.
    pub fn holds(&self, truth: f64) -> bool {
        Value::from(truth.max(self.low).min(self.high)).is_close_to(&truth.into(), 0.0)
    }

    /// Its width, plus a penalty if `truth` is outside. Less is better, and no bluff improves on an honest interval.
    pub fn score(&self, truth: f64) -> f64 {
        let outside = (self.low - truth).max(truth - self.high).max(0.0);
        self.high - self.low + 2.0 / (1.0 - self.confidence) * outside
    }

    /// Says what is wrong with it, to follow "an interval".
    pub(crate) fn fault(&self) -> Option<String> {
        let Self { low, high, confidence } = *self;
        if !(low.is_finite() && high.is_finite() && low <= high) {
            Some(format!("from {low} to {high}. Give two finite numbers, the lower first"))
        } else if !(0.0 < confidence && confidence < 1.0) {
            Some(format!("with the confidence {confidence}. Give a share above 0 and below 1, such as 0.95"))
        } else {
            None
        }
    }
}
