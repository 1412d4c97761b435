//! The scores by name, and one run's value for each.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::stats::mean;
use crate::units::{grouped, human_duration, percent, rounded};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Seconds,
    Share,
    Number,
}

impl Unit {
    pub fn show(self, value: f64) -> String {
        match self {
            Self::Seconds => human_duration(value),
            Self::Share => percent(value),
            Self::Number if (1000.0..1e15).contains(&value) => grouped(value.round() as u64),
            Self::Number => rounded(value, 3),
        }
    }
}

macro_rules! scores {
    ($($score:ident $name:literal $unit:ident $title:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
        pub enum Score { $(#[serde(rename = $name)] $score),* }

        impl Score {
            pub const ALL: &[Self] = &[$(Self::$score),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$score => $name),* }
            }

            pub fn unit(self) -> Unit {
                match self { $(Self::$score => Unit::$unit),* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Self::$score => $title),* }
            }
        }
    };
}

scores! {
    Windows "windows" Number "Windows scored",
    Flushed "flushed" Number "Windows flushed",
    Missing "missing" Number "Windows missing",
    Spurious "spurious" Number "Spurious windows",
    LatencyMean "latency_mean_s" Seconds "Mean latency of first results",
    LatencyP50 "latency_p50_s" Seconds "Median latency of first results",
    LatencyP99 "latency_p99_s" Seconds "99th percentile of latency",
    SettleMean "settle_mean_s" Seconds "Mean time to settle",
    FirstError "first_error" Share "Mean error of first results",
    FirstWithin "first_within" Share "First results within tolerance",
    FirstExact "first_exact" Share "First results exact",
    FinalError "final_error" Share "Mean error of final results",
    FinalWithin "final_within" Share "Final results within tolerance",
    FinalExact "final_exact" Share "Final results exact",
    Revisions "revisions" Number "Revisions",
    PeakState "peak_state" Number "Peak state (entries)",
    Work "work" Number "Work (accumulator updates, without sorting or statistics)",
    Events "events" Number "Events",
    OutOfOrder "out_of_order" Number "Events out of order",
    OnTime "on_time" Number "Events on time",
    Corrected "corrected" Number "Events corrected",
    Quarantined "quarantined" Number "Events quarantined",
    Forwarded "forwarded" Number "Events forwarded",
    Dropped "dropped" Number "Events dropped",
    Partial "partial" Number "Events in only some windows",
    Duplicate "duplicate" Number "Duplicates removed",
    Outside "outside" Number "Events in no window",
    GoalWithin "goal_within" Share "First results within the handler's own tolerance",
    LatencyP95 "latency_p95_s" Seconds "95th percentile of latency",
    FirstAbsoluteError "first_absolute_error" Number "Mean absolute error of first results",
    WorstKeyWithin "worst_key_within" Share "The worst key's first results within tolerance",
    Overdue "overdue" Number "Windows overdue at the stop",
    Bookkeeping "bookkeeping" Number "Bookkeeping (steps of sorting and statistics)",
    Compensated "compensated" Number "Results that hold a guess",
    Recall "recall" Share "Recall (share of true results found)",
    WaitingMean "waiting_mean_s" Seconds "Mean wait for first results",
    FinalWaitingMean "final_waiting_mean_s" Seconds "Mean wait for final results",
    FirstBias "first_bias" Share "Mean signed error of first results",
    NumbersRead "numbers_read" Number "Sequence numbers read",
    HeartbeatsRead "heartbeats_read" Number "Heartbeats read",
    Restamped "restamped" Number "Events given another time",
    Load "load" Share "Load (the worker's busy time over the stream's length)",
    QueueMean "queue_mean_s" Seconds "Mean time that events waited for the worker",
    PeakBacklog "peak_backlog" Number "Peak backlog (events waiting for the worker)",
    Coverage "coverage" Share "Intervals that hold the truth",
    IntervalScore "interval_score" Number "Interval score (width, plus a penalty for misses)",
}

impl Score {
    pub fn more_is_better(self) -> bool {
        use Score::*;
        let shares = [FirstWithin, FirstExact, FinalWithin, FinalExact, GoalWithin, WorstKeyWithin, Recall, Coverage];
        shares.contains(&self) || matches!(self, OnTime | Windows)
    }
}

/// A value for each score; `None` for a score over no windows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Scores(Vec<Option<f64>>);

impl Default for Scores {
    fn default() -> Self {
        Self(vec![None; Score::ALL.len()])
    }
}

impl Scores {
    /// Each score's mean over those of `runs` that have it.
    pub fn mean_of<'a>(runs: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mean = |&score: &Score| mean(runs.clone().filter_map(|run| run[score]));
        Self(Score::ALL.iter().map(mean).collect())
    }

    pub fn count(&self, score: Score) -> f64 {
        self[score].unwrap_or(0.0)
    }

    pub fn missing_share(&self) -> f64 {
        self.count(Score::Missing) / self.count(Score::Windows).max(f64::MIN_POSITIVE)
    }

    pub fn flushed_share(&self) -> f64 {
        self.share_of_all_windows(Score::Flushed)
    }

    pub fn overdue_share(&self) -> f64 {
        self.share_of_all_windows(Score::Overdue)
    }

    fn share_of_all_windows(&self, score: Score) -> f64 {
        // An overdue window is among both the scored and the flushed ones.
        let all = self.count(Score::Windows) + self.count(Score::Flushed) - self.count(Score::Overdue);
        self.count(score) / all.max(f64::MIN_POSITIVE)
    }

    /// So many windows got no result that the latency flatters.
    pub fn loses_windows(&self) -> bool {
        self.missing_share() > 0.05
    }

    /// So many windows were flushed that the scores say little about the handler.
    pub fn flushes_many(&self) -> bool {
        self.flushed_share() > 0.10
    }

    /// The watermark stopped while windows waited. They have no latency, so the mean flatters.
    pub fn hangs(&self) -> bool {
        self.overdue_share() > 0.01
    }

    /// The scores leave out so much that they say little.
    pub fn is_stalled(&self) -> bool {
        self.hangs() || self.flushes_many()
    }

    /// The work takes longer than the stream lasts. The backlog, and so the latency, grows for as long as that goes on.
    pub fn is_overloaded(&self) -> bool {
        self.count(Score::Load) > 1.0
    }

    /// Why the setting is never named the best, in a word.
    pub fn disqualification(&self) -> Option<&'static str> {
        self.is_overloaded().then_some("overloaded").or(self.is_stalled().then_some("stalled"))
    }

    pub fn is_disqualified(&self) -> bool {
        self.disqualification().is_some()
    }

    /// Whether any step took time, or any event had to wait.
    pub fn shows_processing(&self) -> bool {
        self.count(Score::Load) > 0.0 || self.count(Score::PeakBacklog) > 0.0
    }

    /// The worst key's share within tolerance, if it is so far below the whole that the whole misleads.
    pub fn neglected_key(&self) -> Option<f64> {
        self[Score::WorstKeyWithin].filter(|worst| self.count(Score::FirstWithin) - worst > 0.25)
    }
}

impl Index<Score> for Scores {
    type Output = Option<f64>;

    fn index(&self, score: Score) -> &Option<f64> {
        &self.0[score as usize]
    }
}

impl IndexMut<Score> for Scores {
    fn index_mut(&mut self, score: Score) -> &mut Option<f64> {
        &mut self.0[score as usize]
    }
}
