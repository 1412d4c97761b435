//! What one setting makes of a trace's events and windows.

use straggler_core::error::Result;
use straggler_core::operator::Fate;
use straggler_core::query::{Query, Value, Window};
use straggler_core::score::{Scope, Scorer, Truth};
use straggler_core::stream::Stream;
use straggler_core::time::{EARLIEST, NEVER, Nanos, seconds};

use super::rule::Rule;

/// Windows that close together.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Cohort {
    pub start: Nanos,
    pub end: Nanos,
    /// The true ones. A session that is none of them is a cohort with no windows and one miss.
    pub windows: u32,
    pub missing: u32,
    /// Those outside the tolerance, and those that are not exact. Both include the missing.
    pub missed: u32,
    pub inexact: u32,
    /// In seconds. `None` if they were still open when the trace ended.
    pub latency: Option<f64>,
}

impl Cohort {
    /// Takes in the error of one of its windows.
    pub fn judge(&mut self, error: f64, tolerance: f64) {
        self.missed += u32::from(!Value::is_within(error, tolerance));
        self.inexact += u32::from(!Value::is_exact(error));
    }
}

#[derive(Debug, Default)]
pub(super) struct Outcome {
    /// The rows that some window of theirs never takes, in order.
    pub lost: Vec<u32>,
    /// In the order of their ends.
    pub cohorts: Vec<Cohort>,
}

/// The latencies of the cohorts that closed, in seconds.
pub(super) struct Latencies {
    pub least: f64,
    pub longest: f64,
    pub mean: f64,
}

impl Outcome {
    pub fn latencies(&self) -> Latencies {
        let mut all = Latencies { least: f64::INFINITY, longest: 0.0, mean: 0.0 };
        let mut count = 0u32;
        for latency in self.cohorts.iter().filter_map(|cohort| cohort.latency) {
            all.least = all.least.min(latency);
            all.longest = all.longest.max(latency);
            all.mean += latency;
            count += 1;
        }
        Latencies { mean: all.mean / f64::from(count.max(1)), ..all }
    }
}

/// Finds an outcome by running the rule's handler. A lost event splits a session, so sessions have no quicker way.
pub(super) struct Replay<'a> {
    pub stream: &'a Stream,
    pub query: &'a Query,
    pub truth: Truth,
    pub tolerance: f64,
}

impl Replay<'_> {
    pub fn outcome(&self, rule: Rule, bound: Nanos) -> Result<Outcome> {
        let setting = rule.setting(bound)?;
        let simulation = setting.simulate(self.stream, self.query, 0)?.watched();
        let scope = Scope { from: EARLIEST, to: NEVER, tolerance: self.tolerance };
        let mut lost = Vec::new();
        let scorer = Scorer::run(&self.truth, scope, simulation, |progress| {
            let failed = progress.handled.iter().filter(|event| matches!(event.fate, Fate::Dropped | Fate::Partial));
            lost.extend(failed.map(|event| event.row as u32));
            Ok(())
        })?;
        lost.sort_unstable();
        let blank = |window: &Window| Cohort { start: window.start(), end: window.end(), ..Cohort::default() };
        let mut answered = scorer.latencies().peekable();
        let true_ones = scorer.first_results().map(|first| {
            let latency = answered.next_if(|(window, _)| *window == first.window).map(|(_, nanos)| seconds(nanos));
            let missing = u32::from(first.at.is_none());
            let mut cohort = Cohort { windows: 1, missing, latency, ..blank(first.window) };
            if latency.is_some() || missing > 0 {
                cohort.judge(first.error, self.tolerance);
            }
            cohort
        });
        let spurious = scorer.spurious().map(|window| Cohort { missed: 1, inexact: 1, ..blank(window) });
        let mut cohorts = Vec::from_iter(true_ones.chain(spurious));
        cohorts.sort_by_key(|cohort| (cohort.end, cohort.start));
        Ok(Outcome { lost, cohorts })
    }
}
