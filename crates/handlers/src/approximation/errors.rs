//! Makes an interval from past errors.

/// The most extreme errors on both sides. Few are needed, so most cost two comparisons.
pub(super) struct Errors {
    confidence: f64,
    pub count: usize,
    /// The least errors, and the least of their negatives, each in order.
    least: [Vec<f64>; 2],
}

impl Errors {
    /// For at most so many errors, and an interval that should hold the share `confidence` of the next ones.
    pub fn new(most: usize, confidence: f64) -> Self {
        let kept = rank(most, confidence) as usize + 1;
        Self { confidence, count: 0, least: [vec![f64::INFINITY; kept], vec![f64::INFINITY; kept]] }
    }

    #[inline(always)]
    pub fn add(&mut self, error: f64) {
        self.count += 1;
        for (least, mut error) in self.least.iter_mut().zip([error, -error]) {
            if least.last().is_some_and(|last| error < *last) {
                for kept in least {
                    (*kept, error) =
                        (if error < *kept { error } else { *kept }, if error < *kept { *kept } else { error });
                }
            }
        }
    }

    /// The ends of the interval, less the guess. It always holds the guess itself. No error counts as more than `most`.
    pub fn margins(&self, most: f64) -> [f64; 2] {
        let rank = rank(self.count, self.confidence);
        if rank < 1.0 {
            // There are too few to show so rare an error. The worst is stretched, the more the fewer they are.
            let worst = self.least[0][0].min(self.least[1][0]).max(-most) / rank.sqrt().sqrt();
            return [worst, -worst];
        }
        let [low, high] = self.least.each_ref().map(|least| {
            let (outer, inner) = (least[rank as usize - 1].max(-most), least[rank as usize].max(-most));
            (outer + (inner - outer) * rank.fract()).min(0.0)
        });
        [low, -high]
    }
}

/// Of n errors, the next is below the k-th least with the chance k / (n + 1). This is the k of an interval's end.
fn rank(count: usize, confidence: f64) -> f64 {
    (count + 1) as f64 * (1.0 - confidence) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn margins(errors: &[i32], confidence: f64) -> [f64; 2] {
        let mut all = Errors::new(100, confidence);
        errors.iter().for_each(|error| all.add((*error).into()));
        all.margins(100.0)
    }

    #[test]
    fn the_ends_are_errors_of_the_right_rank() {
        // Seven errors make eight gaps. Half of them lie between the second and the sixth.
        assert_eq!(margins(&[4, -9, 0, 30, -2, 1, 6], 0.5), [-2.0, 6.0]);
        // A quarter of six gaps ends half way from the first error to the second.
        assert_eq!(margins(&[8, -4, 2, -2, 0], 0.5), [-3.0, 5.0]);
        assert_eq!(margins(&[-1, 0, 7000], 0.5), [-1.0, 100.0]);
        assert_eq!(margins(&[3, 5, 4], 0.5), [0.0, 5.0]);
    }

    #[test]
    fn too_few_errors_are_stretched() {
        // The rank is 1/16, whose fourth root is a half.
        assert_eq!(margins(&[1, -3, 2], 31.0 / 32.0), [-6.0, 6.0]);
    }
}
