//! Adds up windows into scores. The replay and the sweep both go through here, in the same order.

use serde::{Deserialize, Serialize};

use super::{Period, Periods, Scope, Score, Scores, Truth};
use crate::engine::Accounts;
use crate::query::Value;
use crate::stats::nearest_rank;
use crate::time::{Nanos, seconds};

/// A key with fewer scored windows could be the worst by chance alone.
const LEAST_WINDOWS_OF_A_KEY: u32 = 20;

/// One run's scores, with what the figures need besides.
#[derive(Debug, PartialEq)]
pub struct Scored {
    pub scores: Scores,
    pub breakdown: Breakdown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Breakdown {
    pub periods: Vec<Period>,
    /// The latency in seconds at each of [`Self::shares`] of the answered windows. Empty if none was answered.
    pub latencies: Vec<f64>,
}

impl Breakdown {
    pub fn shares() -> impl Iterator<Item = f64> {
        (0..=48).map(|step| f64::from(step) / 50.0).chain([0.97, 0.98, 0.99, 0.995, 1.0])
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Errors {
    count: u64,
    sum: f64,
    pub within: u64,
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

/// The absolute errors of the windows that have both a result and a truth.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Deviations {
    pub count: u64,
    pub sum: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct KeyTally {
    pub windows: u32,
    pub spurious: u32,
    pub within: u32,
}

/// How long after their end something happened to so many windows.
#[derive(Clone, Copy)]
struct Wait {
    nanos: i128,
    windows: u64,
}

pub(super) struct Tally<'a> {
    truth: &'a Truth,
    pub revisions: u64,
    pub first: Errors,
    pub last: Errors,
    pub against_goal: Errors,
    pub deviations: Deviations,
    /// By [`KeyRanks`](super::truth::KeyRanks).
    pub keys: Vec<KeyTally>,
    division: Periods,
    periods: Vec<Period>,
    latencies: Vec<Wait>,
    flushes: Vec<Wait>,
    settle: i128,
}

fn add_wait(waits: &mut Vec<Wait>, wait: Wait) {
    match waits.last_mut() {
        Some(last) if last.nanos == wait.nanos => last.windows += wait.windows,
        _ => waits.push(wait),
    }
}

impl<'a> Tally<'a> {
    pub fn new(truth: &'a Truth, scope: Scope) -> Self {
        let division = Periods::of(truth, scope);
        Self {
            truth,
            revisions: 0,
            first: Errors::default(),
            last: Errors::default(),
            against_goal: Errors::default(),
            deviations: Deviations::default(),
            keys: vec![KeyTally::default(); truth.key_ranks().len()],
            periods: vec![Period::default(); division.ends.len()],
            division,
            latencies: Vec::new(),
            flushes: Vec::new(),
            settle: 0,
        }
    }

    /// The period of the windows with this end.
    pub fn period(&mut self, end: Nanos) -> &mut Period {
        &mut self.periods[self.division.of_window(end)]
    }

    /// Adds windows with one end, which got their first and their last result at the same two times.
    pub(crate) fn add_answers(&mut self, windows: u64, end: Nanos, first_at: Nanos, last_at: Nanos) {
        let latency = i128::from(first_at) - i128::from(end);
        self.settle += (i128::from(last_at) - i128::from(end)) * i128::from(windows);
        add_wait(&mut self.latencies, Wait { nanos: latency, windows });
        self.period(end).answered += windows;
    }

    pub(crate) fn add_flushes(&mut self, windows: u64, end: Nanos, at: Nanos) {
        add_wait(&mut self.flushes, Wait { nanos: i128::from(at) - i128::from(end), windows });
    }

    /// Latencies were added in order of their windows' ends, so each period's are next to each other.
    fn sum_latencies_by_period(&mut self) {
        let mut waits = self.latencies.iter().copied();
        let mut wait = Wait { nanos: 0, windows: 0 };
        for period in &mut self.periods {
            let mut left = period.answered;
            let mut sum = 0;
            while left > 0 {
                if wait.windows == 0 {
                    wait = waits.next().expect("each answered window has a latency");
                }
                let taken = wait.windows.min(left);
                sum += wait.nanos * i128::from(taken);
                (left, wait.windows) = (left - taken, wait.windows - taken);
            }
            period.latency_s = seconds(sum);
        }
    }

    /// The latency at each of these rising shares of the `answered` windows. The latencies must be sorted.
    fn quantiles(&self, shares: impl IntoIterator<Item = f64>, answered: u64) -> Vec<i128> {
        let mut waits = self.latencies.iter();
        let mut passed = 0;
        let mut latency = 0;
        let quantile = |share| {
            while passed < nearest_rank(share, answered as usize) as u64 {
                let wait = waits.next()?;
                (passed, latency) = (passed + wait.windows, wait.nanos);
            }
            Some(latency)
        };
        shares.into_iter().map_while(quantile).collect()
    }

    pub fn finish(mut self, accounts: &Accounts) -> Scored {
        use Score::*;
        self.sum_latencies_by_period();
        self.latencies.sort_unstable_by_key(|wait| wait.nanos);
        let total = |part: fn(&Period) -> u64| self.periods.iter().map(part).sum::<u64>();
        let (answered, missing) = (total(|period| period.answered), total(|period| period.missing));
        let mean = |total: i128| (answered > 0).then(|| total as f64 / answered as f64 / 1e9);
        let mut scores = Scores::default();
        scores[LatencyMean] = mean(self.latencies.iter().map(|wait| wait.nanos * i128::from(wait.windows)).sum());
        scores[SettleMean] = mean(self.settle);
        let quantiles = self.quantiles([0.5, 0.95, 0.99], answered);
        for (score, latency) in [LatencyP50, LatencyP95, LatencyP99].into_iter().zip(&quantiles) {
            scores[score] = Some(seconds(*latency));
        }
        [scores[FirstError], scores[FirstWithin], scores[FirstExact]] = self.first.means();
        [scores[FinalError], scores[FinalWithin], scores[FinalExact]] = self.last.means();
        scores[Recall] = (answered + missing > 0).then(|| answered as f64 / (answered + missing) as f64);
        scores[GoalWithin] = self.against_goal.means()[1];
        scores[FirstAbsoluteError] =
            (self.deviations.count > 0).then(|| self.deviations.sum / self.deviations.count as f64);
        let judged_keys = self.keys.iter().filter(|key| key.windows >= LEAST_WINDOWS_OF_A_KEY);
        scores[WorstKeyWithin] =
            judged_keys.map(|key| f64::from(key.within) / f64::from(key.windows + key.spurious)).reduce(f64::min);

        // With no latency to compare with, any window that has ended is overdue.
        let usual_wait = quantiles.last().copied().unwrap_or(0);
        let counts = [
            (Windows, answered + missing),
            (Flushed, self.flushes.iter().map(|wait| wait.windows).sum()),
            (Overdue, self.flushes.iter().filter(|wait| wait.nanos > usual_wait).map(|wait| wait.windows).sum()),
            (Missing, missing),
            (Spurious, total(|period| period.spurious)),
            (Revisions, self.revisions),
            (PeakState, accounts.peak_state),
            (Work, accounts.work),
            (Bookkeeping, accounts.bookkeeping),
            (Compensated, accounts.compensated),
            (Events, self.truth.events),
            (OutOfOrder, self.truth.out_of_order),
        ];
        let fates = [OnTime, Corrected, Quarantined, Forwarded, Dropped, Partial, Duplicate, Outside];
        for (score, count) in counts.into_iter().chain(fates.into_iter().zip(accounts.fates)) {
            scores[score] = Some(count as f64);
        }
        let latencies = self.quantiles(Breakdown::shares(), answered).into_iter().map(seconds).collect();
        Scored { scores, breakdown: Breakdown { periods: self.periods, latencies } }
    }
}
