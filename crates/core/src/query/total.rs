//! Sums whose value does not depend on the order of their terms, within a stated limit.

/// A sum with its rounding error beside it, which makes it good to about 32 digits of the values that went in.
///
/// So `1e20, 1, -1e20` gives 1 in any order, but `1e40, 1e20, 1, -1e40, -1e20` gives 0.
#[derive(Debug, Clone, Copy, Default)]
pub struct Total {
    sum: f64,
    lost: f64,
}

impl Total {
    pub fn of(sum: f64) -> Self {
        Self { sum, lost: 0.0 }
    }

    #[inline]
    pub fn add(&mut self, value: f64) {
        let sum = self.sum + value;
        let taken = sum - self.sum;
        self.lost += (self.sum - (sum - taken)) + (value - taken);
        self.sum = sum;
    }

    pub fn merge(&mut self, other: Self) {
        self.add(other.sum);
        self.lost += other.lost;
    }

    pub fn get(self) -> f64 {
        self.sum + self.lost
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total(values: &[f64]) -> f64 {
        let mut total = Total::default();
        values.iter().for_each(|value| total.add(*value));
        total.get()
    }

    #[test]
    fn values_cancel_in_any_order_within_the_stated_limit() {
        for values in [[0.1, 0.7, -0.1, -0.7], [0.1, -0.1, 0.7, -0.7], [0.7, 0.1, -0.7, -0.1]] {
            assert_eq!(total(&values), 0.0);
        }
        assert_eq!([[1e20, 1.0, -1e20], [1.0, -1e20, 1e20]].map(|values| total(&values)), [1.0; 2]);
        // The 1 lies 40 digits below the largest value. This is the example in docs/model.md.
        assert_eq!(total(&[1e40, 1e20, 1.0, -1e40, -1e20]), 0.0);
    }
}
