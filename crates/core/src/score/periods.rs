//! The scored windows cut into consecutive periods, to see how the scores change as the stream goes by.

use serde::{Deserialize, Serialize};

use super::{Scope, Score, Truth};
use crate::query::{GridQuery, Query, Window};
use crate::time::Nanos;

const PERIODS: usize = 40;
const BLOCKS: usize = 10;

/// Each period has about as many windows, so one event with a wild stamp cannot squeeze the rest into a corner.
pub struct Periods {
    scope: Scope,
    /// The end of each period's last window. There is always one.
    pub ends: Vec<Nanos>,
}

impl Periods {
    pub fn of(truth: &Truth, scope: Scope) -> Self {
        let windows = &truth.windows[..truth.windows.partition_point(|entry| entry.0.end <= scope.to)];
        let windows = &windows[windows.iter().position(|entry| scope.includes(&entry.0)).unwrap_or(windows.len())..];
        let last_of = |period: usize| (period * windows.len()).div_ceil(PERIODS).saturating_sub(1);
        let mut ends: Vec<_> =
            (1..=PERIODS).map(|period| windows.get(last_of(period)).map_or(0, |entry| entry.0.end)).collect();
        ends.dedup();
        Self { scope, ends }
    }

    pub fn of_window(&self, end: Nanos) -> usize {
        self.ends.partition_point(|last| *last < end).min(self.ends.len() - 1)
    }

    /// An event counts with the last of its windows. `None` if that is not scored.
    pub fn of_event(&self, query: &Query, time: Nanos) -> Option<usize> {
        let window = match query {
            Query::Grid(GridQuery { grid, rollup, .. }) => {
                let last = grid.window(0, grid.windows(time).next_back()?);
                rollup.map_or(last.clone(), |rollup| rollup.window(rollup.number_for(last.end)))
            }
            _ => Window::new(0, time, time),
        };
        self.scope.includes(&window).then(|| self.of_window(window.end))
    }
}

/// What one setting made of the windows of one period.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Period {
    pub answered: u64,
    pub missing: u64,
    pub overdue: u64,
    pub spurious: u64,
    /// The spurious windows that have no final result.
    pub retracted: u64,
    pub within: u64,
    pub final_within: u64,
    pub corrections: u64,
    pub dropped_events: u64,
    /// This and the next two are sums over the answered windows.
    pub latency_s: f64,
    pub waiting_s: f64,
    pub final_waiting_s: f64,
}

impl Period {
    pub fn true_windows(&self) -> u64 {
        self.answered + self.missing + self.overdue
    }
}

/// A tenth of a run. Blocks stand in for replications where there is only one stream, as with a trace.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Block(pub [Option<f64>; 5]);

impl Block {
    /// The scores that a block has, in order.
    pub const SCORES: [Score; 5] =
        [Score::LatencyMean, Score::FirstWithin, Score::WaitingMean, Score::FinalWithin, Score::FinalWaitingMean];

    pub fn all(periods: &[Period]) -> Vec<Self> {
        let count = BLOCKS.min(periods.len());
        let block = |index: usize| {
            let periods = &periods[index * periods.len() / count..(index + 1) * periods.len() / count];
            let sum = |part: fn(&Period) -> f64| periods.iter().map(part).sum::<f64>();
            let ratio = |part: f64, all: f64| (all > 0.0).then(|| part / all);
            let answered = sum(|period| period.answered as f64);
            let judged = sum(|period| (period.true_windows() + period.spurious) as f64);
            Self([
                ratio(sum(|period| period.latency_s), answered),
                ratio(sum(|period| period.within as f64), judged),
                ratio(sum(|period| period.waiting_s), answered),
                ratio(sum(|period| period.final_within as f64), judged - sum(|period| period.retracted as f64)),
                ratio(sum(|period| period.final_waiting_s), answered),
            ])
        };
        (0..count).map(block).collect()
    }
}
