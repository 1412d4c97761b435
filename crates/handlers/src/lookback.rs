//! A scheduled job that rebuilds recent windows. Costs the raw events within reach, and reading them on every run.
//!
//! A run that would change nothing is not carried out, but its work is counted.

use straggler_core::collections::Slots;
use straggler_core::time::{NEVER, next_multiple};
use straggler_core::{Arguments, Event, Family, Grid, Handler, Kind, LatePolicy, Nanos, Operator, Parameter};

pub(super) fn kind() -> Kind {
    let summary =
        "A run at each multiple of `every` recomputes the windows that ended since `lookback` before the last";
    Kind::new("lookback", Family::Batch, summary, |arguments, context| {
        if arguments.optional("horizon", Arguments::duration)?.is_some() {
            return Err("its reach is `lookback`. Remove `horizon`".into());
        }
        if arguments.is_given("revise") {
            return Err("each of its runs recomputes. Remove `revise`".into());
        }
        Ok(Lookback {
            grid: context.grid("a run selects windows by an end that is known in advance")?,
            every: arguments.duration("every")?,
            lookback: arguments.duration("lookback")?,
            unread: Vec::new(),
            within_reach: Slots::default(),
            kept: 0,
            next_run: NEVER,
        })
    })
    .with_gist("recomputes on a schedule")
    .with(Parameter::period("every", "The time between runs"))
    .with(Parameter::duration("lookback", "How far a run reaches back before the previous run"))
}

/// The events of one window.
#[derive(Default)]
struct Partition {
    events: i128,
    /// The sum over its events of the number of the first run that read them.
    first_runs: i128,
    /// The events that are in no later window.
    kept: usize,
}

struct Lookback {
    grid: Grid,
    every: Nanos,
    lookback: Nanos,
    unread: Vec<Event>,
    within_reach: Slots<Partition>,
    kept: usize,
    /// When the timer is due. After a pause, it runs in place of all the runs that were missed.
    next_run: Nanos,
}

impl Lookback {
    /// The number of the first run at or after `time`.
    fn run_from(&self, time: Nanos) -> i128 {
        (next_multiple(time, self.every) / self.every).into()
    }

    /// The time for which the latest run was scheduled. A busy worker starts it later.
    fn latest_run(&self, operator: &Operator) -> Nanos {
        operator.now() - operator.now().rem_euclid(self.every)
    }

    fn schedule(&mut self, earliest: Nanos, operator: &mut Operator) {
        self.next_run = next_multiple(earliest, self.every);
        operator.wake_at(self.next_run);
    }

    fn read(&mut self, run: Nanos, operator: &mut Operator) {
        let previous = self.next_run.saturating_sub(self.every);
        operator.advance(previous);
        for event in std::mem::take(&mut self.unread) {
            let windows = self.grid.windows(event.time());
            for window in windows.clone() {
                let end = self.grid.end(window);
                if end.saturating_add(self.lookback) > previous {
                    let first_run = self.run_from(end.max(run));
                    let is_last = window + 1 == windows.end;
                    let partition = self.within_reach.entry(window);
                    partition.events += 1;
                    partition.first_runs += first_run;
                    partition.kept += usize::from(is_last);
                    self.kept += usize::from(is_last);
                }
            }
            operator.pass(event);
        }
    }

    /// Charges for the runs after the first, of the windows that no run after `until` reaches.
    fn retire(&mut self, until: Nanos, operator: &mut Operator) {
        let reach = |window| self.grid.end(window).saturating_add(self.lookback);
        while self.within_reach.first().is_some_and(|window| reach(window) <= until) {
            let Some((window, partition)) = self.within_reach.pop_first() else { break };
            let last_run = self.run_from(reach(window)).min(operator.now().div_euclid(self.every).into());
            operator.charge((partition.events * last_run - partition.first_runs).clamp(0, u64::MAX.into()) as u64);
            self.kept -= partition.kept;
        }
    }
}

impl Handler for Lookback {
    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        if self.unread.is_empty() {
            self.schedule(event.arrival(), operator);
        }
        self.unread.push(event);
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        let run = self.latest_run(operator);
        self.read(run, operator);
        self.retire(run, operator);
        operator.advance(run);
        let due = operator.next_due(None);
        self.schedule(due, operator);
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        // The flush stands in for the next run, and reaches as far back as that would.
        operator.advance(self.latest_run(operator));
        for event in std::mem::take(&mut self.unread) {
            operator.pass(event);
        }
        self.retire(NEVER, operator);
    }

    fn state(&self) -> usize {
        self.unread.len() + self.kept
    }

    fn late_policy(&self) -> Option<LatePolicy> {
        Some(LatePolicy::Correct { horizon: Some(self.lookback) })
    }
}
