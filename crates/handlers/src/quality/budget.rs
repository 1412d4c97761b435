//! Spends a mean latency: the wait is the budget, less a share of what past answers have overspent.

use straggler_core::{Answered, Nanos};

pub(super) struct Budget {
    latency: Nanos,
    least_wait: Nanos,
    /// What is overspent is paid back over about this many rounds of answers.
    rounds: f64,
    pub wait: Nanos,
    answered: u64,
    answers_per_round: f64,
}

impl Budget {
    pub fn new(latency: Nanos, least_wait: Nanos, rounds: f64) -> Self {
        Self { latency, least_wait, rounds, wait: latency, answered: 0, answers_per_round: 1.0 }
    }

    /// Whether one answer at this lag would cost the next ones less than half of their wait.
    pub fn can_afford(&self, lag: Nanos) -> bool {
        lag.saturating_sub(self.latency) as f64 <= self.rounds * self.answers_per_round * self.wait as f64 / 2.0
    }

    #[inline]
    pub fn observe(&mut self, Answered { count: answered, total_latency: spent, .. }: Answered) {
        if answered > self.answered {
            let round = (answered - std::mem::replace(&mut self.answered, answered)) as f64;
            self.answers_per_round = round.max(0.99 * self.answers_per_round + 0.01 * round);
            let overspent = (spent - i128::from(answered) * i128::from(self.latency)) as f64;
            let repayment = (overspent / (self.rounds * self.answers_per_round)) as Nanos;
            self.wait = self.latency.saturating_sub(repayment).max(self.least_wait);
        }
    }
}
