//! A result, and how far it is from another.

/// A window's result: one number, or the five fields of a bar.
///
/// ```
/// use straggler_core::Value;
///
/// let truth = Value::from(4.0);
/// assert_eq!(Value::from(3.0).error(&truth), 0.25);
/// assert!(Value::from(2.0).scaled(1.99).is_close_to(&truth, 0.01));
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Value {
    /// The close, for `ohlc`.
    pub(crate) main: f64,
    /// Open, high, low and volume, for `ohlc`.
    pub(crate) bar: Option<Box<[f64; 4]>>,
}

impl From<f64> for Value {
    fn from(main: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self { main: main + 0.0, bar: None }
    }
}

impl Value {
    /// Errors up to this are exact, and so much is added to a tolerance.
    const EXACT: f64 = 1e-9;

    #[inline]
    pub fn is_within(error: f64, tolerance: f64) -> bool {
        error <= tolerance + Self::EXACT
    }

    #[inline]
    pub fn is_exact(error: f64) -> bool {
        Self::is_within(error, 0.0)
    }

    /// The number; for a bar, its close.
    pub fn number(&self) -> f64 {
        self.main
    }

    /// For a bar: its open, high, low and volume.
    pub fn bar(&self) -> Option<[f64; 4]> {
        self.bar.as_deref().copied()
    }

    /// The same with its number multiplied, as [`Operator::scale_results`](crate::Operator::scale_results) does.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self { main: self.main * factor, ..self }
    }

    /// Whether the scores would count it as within `tolerance` of `truth`.
    pub fn is_close_to(&self, truth: &Self, tolerance: f64) -> bool {
        Self::is_within(self.error(truth), tolerance)
    }

    /// The relative error, at most 1; for a bar, that of the worst field.
    pub fn error(&self, truth: &Self) -> f64 {
        let of = |got: f64, truth: f64| if got == truth { 0.0 } else { ((got - truth) / truth).abs().min(1.0) };
        let fields = self.bar.iter().zip(&truth.bar).flat_map(|(got, truth)| got.iter().zip(truth.iter()));
        fields.fold(of(self.main, truth.main), |worst, (got, truth)| worst.max(of(*got, *truth)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_relative_and_at_most_one() {
        let error = |got: f64, truth: f64| Value::from(got).error(&truth.into());
        assert_eq!([error(3.0, -4.0), error(-3.0, -4.0), error(0.0, 0.0), error(1e-30, 0.0)], [1.0, 0.25, 0.0, 1.0]);
    }
}
