//! Adds up windows into scores. The replay and the sweep both go through here, in the same order.

use super::{Score, Scores, Truth};
use crate::query::Value;
use crate::simulation::Accounts;
use crate::stats::nearest_rank;
use crate::units::seconds;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Errors {
    count: u64,
    sum: f64,
    within: u64,
    exact: u64,
}

impl Errors {
    #[inline]
    pub fn add(&mut self, error: f64, tolerance: f64) {
        self.count += 1;
        self.sum += error;
        self.within += u64::from(Value::is_within(error, tolerance));
        self.exact += u64::from(Value::is_exact(error));
    }

    /// The mean error, and the shares within and exact.
    fn means(&self) -> [Option<f64>; 3] {
        [self.sum, self.within as f64, self.exact as f64]
            .map(|total| (self.count > 0).then(|| total / self.count as f64))
    }
}

#[derive(Default)]
pub(super) struct Tally {
    pub flushed: u64,
    pub missing: u64,
    pub spurious: u64,
    pub revisions: u64,
    pub first: Errors,
    pub last: Errors,
    pub against_goal: Errors,
    /// Each latency with the number of windows that had it.
    latencies: Vec<(i128, u64)>,
    settle: i128,
}

impl Tally {
    pub fn add_answers(&mut self, windows: u64, latency: i128, settle: i128) {
        self.settle += settle * i128::from(windows);
        match self.latencies.last_mut() {
            Some(last) if last.0 == latency => last.1 += windows,
            _ => self.latencies.push((latency, windows)),
        }
    }

    pub fn scores(mut self, accounts: &Accounts, truth: &Truth) -> Scores {
        use Score::*;
        self.latencies.sort_unstable();
        let answered: u64 = self.latencies.iter().map(|entry| entry.1).sum();
        let mean = |total: i128| (answered > 0).then(|| total as f64 / answered as f64 / 1e9);
        let quantile = |q| {
            let (rank, mut passed) = (nearest_rank(q, answered as usize) as u64, 0);
            let found = self.latencies.iter().find(|entry| {
                passed += entry.1;
                passed >= rank
            });
            found.map(|entry| seconds(entry.0))
        };
        let mut scores = Scores::default();
        scores[LatencyMean] = mean(self.latencies.iter().map(|entry| entry.0 * i128::from(entry.1)).sum());
        (scores[LatencyP50], scores[LatencyP99], scores[SettleMean]) =
            (quantile(0.5), quantile(0.99), mean(self.settle));
        [scores[FirstError], scores[FirstWithin], scores[FirstExact]] = self.first.means();
        [scores[FinalError], scores[FinalWithin], scores[FinalExact]] = self.last.means();
        scores[GoalWithin] = self.against_goal.means()[1];
        let counts = [
            (Windows, answered + self.missing),
            (Flushed, self.flushed),
            (Missing, self.missing),
            (Spurious, self.spurious),
            (Revisions, self.revisions),
            (PeakState, accounts.peak_state),
            (Work, accounts.work),
            (Events, truth.events),
            (OutOfOrder, truth.out_of_order),
        ];
        let fates = [OnTime, Corrected, Quarantined, Forwarded, Dropped, Partial, Duplicate, Outside];
        for (score, count) in counts.into_iter().chain(fates.into_iter().zip(accounts.fates)) {
            scores[score] = Some(count as f64);
        }
        scores
    }
}
