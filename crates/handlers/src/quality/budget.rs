//! Spends a mean latency: the wait is the budget, less a share of what past answers have overspent.

use straggler_core::{Answered, Nanos};

/// What is overspent is paid back over about this many rounds of answers.
const ROUNDS: f64 = 8.0;

pub(super) struct Budget {
    latency: Nanos,
    least_wait: Nanos,
    wait: Nanos,
    answered: u64,
    answers_per_round: f64,
}

impl Budget {
    pub fn new(latency: Nanos, least_wait: Nanos) -> Self {
        Self { latency, least_wait, wait: latency, answered: 0, answers_per_round: 1.0 }
    }

    pub fn wait(&self) -> Nanos {
        self.wait
    }

    #[inline]
    pub fn observe(&mut self, Answered { count: answered, total_latency: spent, .. }: Answered) {
        if answered > self.answered {
            let round = (answered - std::mem::replace(&mut self.answered, answered)) as f64;
            self.answers_per_round = round.max(0.99 * self.answers_per_round + 0.01 * round);
            let overspent = (spent - i128::from(answered) * i128::from(self.latency)) as f64;
            let repayment = (overspent / (ROUNDS * self.answers_per_round)) as Nanos;
            self.wait = self.latency.saturating_sub(repayment).max(self.least_wait);
        }
    }
}
