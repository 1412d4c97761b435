//! Adds up windows into scores. The replay and the sweep both go through here, in the same order.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Period, Periods, Scope, Score, Scores, Truth};
use crate::engine::Accounts;
use crate::query::{Interval, Value, Window};
use crate::stats::nearest_rank;
use crate::time::{Nanos, seconds};

/// A key with fewer scored windows could be the worst by chance alone.
const LEAST_WINDOWS_OF_A_KEY: u32 = 20;
/// A window is overdue after so many mean waits at the latest. Otherwise a handler could raise its 99th percentile
/// with a few decoys, and hide its slowest windows behind that. It may hide a tenth, so at ten this cannot pay.
const MOST_MEAN_WAITS: i128 = 10;

/// One run's scores, with what the figures need besides.
#[derive(Debug, PartialEq)]
pub struct Scored {
    pub scores: Scores,
    pub breakdown: Breakdown,
    /// A flushed window is overdue if it had waited longer than this when the clock stopped.
    pub overdue_after: i128,
    pub stopped_at: Nanos,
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

fn per(total: f64, count: u64) -> Option<f64> {
    (count > 0).then(|| total / count as f64)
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
        [self.sum, self.within as f64, self.exact as f64].map(|total| per(total, self.count))
    }
}

/// How far a result is from the truth, or the sum of that over several.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Deviation {
    /// In the value's own unit.
    pub absolute: f64,
    /// As a share of the truth, from -1 to 1.
    pub signed: f64,
}

impl Deviation {
    /// `excess` is the result less the truth.
    #[inline]
    pub fn of(excess: f64, truth: f64) -> Self {
        let signed = if excess == 0.0 { 0.0 } else { (excess / truth.abs()).clamp(-1.0, 1.0) };
        Self { absolute: excess.abs(), signed }
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.absolute += other.absolute;
        self.signed += other.signed;
    }
}

/// How intervals have fared against the truth.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Intervals {
    count: u64,
    holding: u64,
    score: f64,
}

impl Intervals {
    /// A window that is not in the truth has no value to hold. Its interval is set against 0, the total of no events.
    pub fn add(&mut self, interval: &Interval, truth: Option<&Value>) {
        self.count += 1;
        self.holding += u64::from(truth.is_some_and(|truth| interval.holds(truth.main)));
        self.score += interval.score(truth.map_or(0.0, |truth| truth.main));
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct KeyTally {
    pub windows: u32,
    pub spurious: u32,
    pub within: u32,
}

/// The latency of so many windows.
#[derive(Clone, Copy)]
struct Wait {
    nanos: i128,
    windows: u64,
}

/// The sums over one period's answered windows, in nanoseconds.
#[derive(Clone, Copy, Default)]
struct Waits {
    latency: i128,
    settle: i128,
    /// The same two, where a result before its window's end counts as 0.
    waiting: i128,
    final_waiting: i128,
}

/// Windows with one end, whose first result is a flush.
pub(super) enum Flushed {
    /// By their positions in the truth.
    True(Range<usize>),
    Spurious(Window),
}

pub(super) struct Tally<'a> {
    truth: &'a Truth,
    tolerance: f64,
    /// The handler's own tolerance, if it has one.
    goal: Option<f64>,
    pub revisions: u64,
    pub first: Errors,
    pub last: Errors,
    against_goal: Errors,
    /// Over the answered windows.
    pub deviation: Deviation,
    pub intervals: Intervals,
    /// By [`KeyRanks`](super::truth::KeyRanks).
    pub keys: Vec<KeyTally>,
    division: Periods,
    periods: Vec<Period>,
    waits: Vec<Waits>,
    latencies: Vec<Wait>,
    /// Whether they are overdue is known only once all latencies are.
    pub flushes: Vec<Flushed>,
}

impl<'a> Tally<'a> {
    pub fn new(truth: &'a Truth, scope: Scope, goal: Option<f64>) -> Self {
        let division = Periods::of(truth, scope);
        Self {
            truth,
            tolerance: scope.tolerance,
            goal,
            revisions: 0,
            first: Errors::default(),
            last: Errors::default(),
            against_goal: Errors::default(),
            deviation: Deviation::default(),
            intervals: Intervals::default(),
            keys: vec![KeyTally::default(); truth.key_ranks().keys.len()],
            periods: vec![Period::default(); division.ends.len()],
            waits: vec![Waits::default(); division.ends.len()],
            division,
            latencies: Vec::new(),
            flushes: Vec::new(),
        }
    }

    /// The period of the windows with this end.
    pub fn period(&mut self, end: Nanos) -> &mut Period {
        &mut self.periods[self.division.of_window(end)]
    }

    /// Adds windows with one end, which got their first and their last result at the same two times.
    pub fn add_answers(&mut self, windows: u64, end: Nanos, first_at: Nanos, last_at: Nanos) {
        let [latency, settle] = [first_at, last_at].map(|at| self.truth.latency(end, at));
        match self.latencies.last_mut() {
            Some(last) if last.nanos == latency => last.windows += windows,
            _ => self.latencies.push(Wait { nanos: latency, windows }),
        }
        let period = self.division.of_window(end);
        self.periods[period].answered += windows;
        let (sums, windows) = (&mut self.waits[period], i128::from(windows));
        sums.latency += latency * windows;
        sums.settle += settle * windows;
        sums.waiting += latency.max(0) * windows;
        sums.final_waiting += settle.max(0) * windows;
    }

    /// Adds the errors of a window's first and final result. Gives whether the first is within the tolerance.
    fn add_errors(&mut self, end: Nanos, first: f64, last: Option<f64>) -> bool {
        let tolerance = self.tolerance;
        self.first.add(first, tolerance);
        self.goal.inspect(|&goal| self.against_goal.add(first, goal));
        last.inspect(|&last| self.last.add(last, tolerance));
        let is_within = Value::is_within(first, tolerance);
        let period = self.period(end);
        period.within += u64::from(is_within);
        period.final_within += u64::from(last.is_some_and(|last| Value::is_within(last, tolerance)));
        period.retracted += u64::from(last.is_none());
        is_within
    }

    /// Judges the true window at this position.
    pub fn judge(&mut self, position: usize, first_error: f64, final_error: f64) {
        let is_within = self.add_errors(self.truth.windows[position].0.end, first_error, Some(final_error));
        let key = &mut self.keys[self.truth.key_ranks().of_window[position] as usize];
        key.windows += 1;
        key.within += u32::from(is_within);
    }

    pub fn judge_spurious(&mut self, window: &Window, is_retracted: bool) {
        let is_within = self.add_errors(window.end, 1.0, (!is_retracted).then_some(1.0));
        self.period(window.end).spurious += 1;
        if let Some(rank) = self.truth.key_ranks().keys.position(window.key) {
            self.keys[rank].spurious += 1;
            self.keys[rank].within += u32::from(is_within);
        }
    }

    /// Scores the flushed windows that had waited longer than `usual` at the `stop` as misses. Gives the scores that
    /// count them.
    fn judge_flushes(&mut self, usual: i128, stop: Nanos) -> [(Score, u64); 2] {
        let (mut flushed, mut overdue) = (0, 0);
        for windows in std::mem::take(&mut self.flushes) {
            let (end, count) = match &windows {
                Flushed::True(positions) => (self.truth.windows[positions.start].0.end, positions.len() as u64),
                Flushed::Spurious(window) => (window.end, 1),
            };
            flushed += count;
            if self.truth.latency(end, stop) > usual {
                overdue += count;
                match windows {
                    Flushed::True(positions) => {
                        self.period(end).overdue += count;
                        positions.for_each(|position| self.judge(position, 1.0, 1.0));
                    }
                    Flushed::Spurious(window) => self.judge_spurious(&window, false),
                }
            }
        }
        [(Score::Flushed, flushed), (Score::Overdue, overdue)]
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
        self.latencies.sort_unstable_by_key(|wait| wait.nanos);
        for (period, sums) in self.periods.iter_mut().zip(&self.waits) {
            period.latency_s = seconds(sums.latency);
            period.waiting_s = seconds(sums.waiting);
            period.final_waiting_s = seconds(sums.final_waiting);
        }
        let answered = self.periods.iter().map(|period| period.answered).sum::<u64>();
        let sum = |part: fn(&Waits) -> i128| self.waits.iter().map(part).sum::<i128>();
        let mean = |part| per(sum(part) as f64, answered).map(|nanos| nanos / 1e9);
        let mut scores = accounts.scores();
        scores[LatencyMean] = mean(|sums| sums.latency);
        scores[SettleMean] = mean(|sums| sums.settle);
        scores[WaitingMean] = mean(|sums| sums.waiting);
        scores[FinalWaitingMean] = mean(|sums| sums.final_waiting);
        scores[FirstAbsoluteError] = per(self.deviation.absolute, answered);
        scores[FirstBias] = per(self.deviation.signed, answered);
        scores[Coverage] = per(self.intervals.holding as f64, self.intervals.count);
        scores[IntervalScore] = per(self.intervals.score, self.intervals.count);
        let quantiles = self.quantiles([0.5, 0.95, 0.99], answered);
        for (score, latency) in [LatencyP50, LatencyP95, LatencyP99].into_iter().zip(&quantiles) {
            scores[score] = Some(seconds(*latency));
        }

        // With no latency to compare with, any window that has ended is overdue.
        let longest = MOST_MEAN_WAITS * sum(|sums| sums.waiting) / i128::from(answered.max(1));
        let overdue_after = quantiles.last().map_or(0, |p99| (*p99).clamp(0, longest));
        let flushes = self.judge_flushes(overdue_after, accounts.now);
        let total = |part: fn(&Period) -> u64| self.periods.iter().map(part).sum::<u64>();
        let windows = total(Period::true_windows);
        [scores[FirstError], scores[FirstWithin], scores[FirstExact]] = self.first.means();
        [scores[FinalError], scores[FinalWithin], scores[FinalExact]] = self.last.means();
        scores[Recall] = per(answered as f64, windows);
        scores[GoalWithin] = self.against_goal.means()[1];
        let judged_keys = self.keys.iter().filter(|key| key.windows >= LEAST_WINDOWS_OF_A_KEY);
        scores[WorstKeyWithin] =
            judged_keys.map(|key| f64::from(key.within) / f64::from(key.windows + key.spurious)).reduce(f64::min);

        let counts = [
            (Windows, windows),
            (Missing, total(|period| period.missing)),
            (Spurious, total(|period| period.spurious)),
            (Revisions, self.revisions),
            (Events, self.truth.events),
            (OutOfOrder, self.truth.out_of_order),
        ];
        for (score, count) in counts.into_iter().chain(flushes) {
            scores[score] = Some(count as f64);
        }
        let latencies = self.quantiles(Breakdown::shares(), answered).into_iter().map(seconds).collect();
        let breakdown = Breakdown { periods: self.periods, latencies };
        Scored { scores, breakdown, overdue_after, stopped_at: accounts.now }
    }
}

impl Accounts {
    /// The scores that need no truth.
    pub fn scores(&self) -> Scores {
        use Score::*;
        let costs = [
            (PeakState, self.peak_state),
            (Work, self.work),
            (Bookkeeping, self.bookkeeping),
            (Compensated, self.compensated),
            (NumbersRead, self.event_uses.numbers_read),
            (HeartbeatsRead, self.heartbeats_read),
            (Restamped, self.event_uses.restamped),
            (PeakBacklog, self.peak_backlog),
        ];
        let fates = [OnTime, Corrected, Quarantined, Forwarded, Dropped, Partial, Duplicate, Outside];
        let mut scores = Scores::default();
        for (score, count) in costs.into_iter().chain(fates.into_iter().zip(self.fates)) {
            scores[score] = Some(count as f64);
        }
        let load = self.load;
        // If all events arrive at once, there is no time to set the work against.
        scores[Load] = (load.busy == 0 || load.elapsed > 0).then(|| load.busy as f64 / load.elapsed.max(1) as f64);
        scores[QueueMean] = Some(self.queue_mean_s);
        scores
    }
}
