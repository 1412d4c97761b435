//! A result, and how far it is from another.

/// A window's result.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Value {
    /// The close, for `ohlc`.
    pub main: f64,
    /// Open, high, low and volume, for `ohlc`.
    pub bar: Option<Box<[f64; 4]>>,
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
