//! Tells the windows that a silent partition holds up from those that wait because the whole stream is quiet.

use straggler_core::stream::Stream;
use straggler_core::time::{EARLIEST, MILLISECOND, Nanos, SECOND, seconds};

use super::outcome::{Cohort, Latencies};
use super::partitions::Partitions;
use super::rule::Rule;

/// A shorter wait is a matter of latency, unless the trace is hardly longer.
const LEAST_STALL: Nanos = 300 * SECOND;
/// The steps of the newest event time are kept no closer than this.
const PRECISION: Nanos = 100 * MILLISECOND;

struct Step {
    newest: Nanos,
    at: Nanos,
}

/// How the newest event time of all partitions rises.
#[derive(Default)]
pub(super) struct Progress {
    steps: Vec<Step>,
    /// The length of a window.
    reach: Nanos,
    /// A window that a partition keeps open for longer is held up, even if it closes in the end.
    patience: Nanos,
}

impl Progress {
    pub fn of(stream: &Stream, partitions: &Partitions, reach: Nanos) -> Self {
        let mut steps = Vec::new();
        let mut next = EARLIEST;
        for row in stream.rows.iter() {
            if row.time >= next {
                steps.push(Step { newest: row.time, at: row.arrival });
                next = row.time.saturating_add(PRECISION);
            }
        }
        let span = stream.stop(0).saturating_sub(stream.rows.at(0).arrival);
        let patience = LEAST_STALL.max(reach.saturating_mul(5)).max(partitions.usual_gap.saturating_mul(20));
        Self { steps, reach, patience: patience.min(span / 4) }
    }

    /// Tells of each of a setting's cohorts whether it is held up.
    pub fn holds_up(&self, latencies: &Latencies, rule: Rule, bound: Nanos) -> impl Fn(&Cohort) -> bool {
        let usual = latencies.longest.min(10.0 * latencies.mean);
        // The stragglers that come after the stream has ended say nothing of a stall.
        let now = self.steps.last().map_or(EARLIEST, |step| step.at);
        let [patience, brief] =
            [self.patience, self.reach].map(|wait| seconds(wait) + seconds(rule.idle().unwrap_or(0)));
        move |cohort| {
            let waited = cohort.latency.unwrap_or_else(|| seconds(now.saturating_sub(cohort.end)));
            // A window that is still open need only have waited longer than the others ever did.
            let allowed = if cohort.latency.is_none() && waited > usual { brief.min(patience) } else { patience };
            let could_have_closed = || {
                let due = cohort.end.saturating_add(bound);
                let step = self.steps.get(self.steps.partition_point(|step| step.newest < due));
                step.is_some_and(|step| waited - seconds(step.at.saturating_sub(cohort.end)) > allowed)
            };
            rule.is_partitioned() && waited > allowed && could_have_closed()
        }
    }
}
