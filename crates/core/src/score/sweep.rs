//! Scores fixed bounds and timeouts from the history, without replaying the events.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::history::History;
use super::tally::{Deviation, Flushed, Tally};
use super::{Scope, Scored, Truth};
use crate::engine::Accounts;
use crate::kind::FixedWait;
use crate::operator::Fate;
use crate::query::{Aggregate, Query, Value};
use crate::stream::Stream;
use crate::time::Nanos;

/// How far a window has come under the last wait. A longer wait goes on from there.
#[derive(Clone, Copy)]
struct Cursor {
    step: u32,
    /// The row of that step; `u32::MAX` once the window is complete.
    row: u32,
    error: f64,
    deviation: Deviation,
}

/// Steps that their windows took: all, those in an event's first window, and those in its last.
#[derive(Clone, Copy, Default)]
struct Steps {
    all: u64,
    firsts: u64,
    lasts: u64,
}

/// When a window closes, and how many rows have been passed by then.
#[derive(Clone, Copy)]
struct Closing {
    at: Nanos,
    rows: u32,
}

pub struct Sweep<'a> {
    stream: &'a Stream,
    truth: &'a Truth,
    history: &'a History,
    stop: Nanos,
    cursors: Vec<Cursor>,
    total: Steps,
    taken: Steps,
    /// For each cohort, the steps in an event's last window: all, and those not taken, whose events are dropped.
    lasts: Vec<u64>,
    dropped: Vec<u64>,
    last_wait: Option<FixedWait>,
}

impl<'a> Sweep<'a> {
    /// Whether a sweep gives what a replay would: handlers see repeats and the truth does not, and the state of a
    /// quantile or a join is not one entry for each true window.
    pub fn can_score(stream: &Stream, query: &Query, truth: &Truth) -> bool {
        truth.history.is_some()
            && stream.repeats.is_empty()
            && !query.aggregate().is_some_and(Aggregate::keeps_values)
            && query.join().is_none()
    }

    /// Only for a stream that it [`can_score`](Self::can_score).
    pub fn new(stream: &'a Stream, truth: &'a Truth, drain: Nanos) -> Self {
        let history = truth.history.as_ref().expect("a sweep is made only where there is a history");
        let stop = stream.stop(drain);
        let mut sweep = Self {
            stream,
            truth,
            history,
            stop,
            cursors: Default::default(),
            total: Default::default(),
            taken: Default::default(),
            lasts: Default::default(),
            dropped: Default::default(),
            last_wait: Default::default(),
        };
        for cohort in &history.cohorts {
            let before = sweep.taken.lasts;
            for window in cohort.clone() {
                history.steps(window).for_each(|step| sweep.take(window, step));
            }
            sweep.lasts.push(sweep.taken.lasts - before);
        }
        sweep.total = sweep.taken;
        sweep
    }

    fn cursor(&self, window: usize, step: usize) -> Cursor {
        let History { rows, errors, excesses, .. } = self.history;
        if self.history.steps(window).contains(&step) {
            let deviation = Deviation::of(excesses[step], self.truth.windows[window].1.main);
            Cursor { step: step as u32, row: rows[step], error: errors[step], deviation }
        } else {
            Cursor { step: step as u32, row: u32::MAX, error: 0.0, deviation: Deviation::default() }
        }
    }

    #[inline]
    fn take(&mut self, window: usize, step: usize) {
        let grid = self.history.grid;
        let mut is_first = true;
        let mut is_last = true;
        if grid.size > grid.slide {
            let into = self.stream.rows.at(self.history.rows[step] as usize).time - self.truth.windows[window].0.start;
            (is_first, is_last) = (into >= grid.size - grid.slide, into < grid.slide);
        }
        self.taken.all += 1;
        self.taken.firsts += u64::from(is_first);
        self.taken.lasts += u64::from(is_last);
    }

    /// The scores under `late = "drop"`. Waits in rising order cost one pass over the windows each.
    pub fn score(&mut self, wait: FixedWait, scope: Scope) -> Scored {
        let rows = &self.stream.rows;
        let rises = &self.history.rises;
        let stop = self.stop;
        let closing = |end: Nanos| match wait {
            FixedWait::Bound(bound) => {
                let row = rises.get(rises.partition_point(|rise| rise.0.saturating_sub(bound) < end))?.1;
                Some(Closing { at: rows.at(row as usize).arrival, rows: row + 1 })
            }
            FixedWait::Timeout(wait) => {
                let at = end.checked_add(wait).filter(|at| *at <= stop)?;
                Some(Closing { at, rows: rows.arrived_by(at) as u32 })
            }
        };
        let goes_on = |last: FixedWait| last <= wait && std::mem::discriminant(&last) == std::mem::discriminant(&wait);
        let goes_on = self.last_wait.replace(wait).is_some_and(goes_on);
        let history = self.history;
        if !goes_on {
            self.cursors =
                (0..self.truth.windows.len()).map(|window| self.cursor(window, history.steps(window).start)).collect();
            self.taken = Steps::default();
            self.dropped.clone_from(&self.lasts);
        }
        let mut tally = Tally::new(self.truth, scope, None);
        let mut peak_state = 0;
        // Windows that have opened in the truth but take no state: those closed, and those that were missed whole.
        let mut gone = 0;
        let mut missed = BinaryHeap::new();
        for (number, cohort) in history.cohorts.iter().enumerate() {
            let window = &self.truth.windows[cohort.start].0;
            let closing = closing(window.end);
            let cut = closing.map_or(self.stream.rows.len() as u32, |closing| closing.rows);
            while missed.peek().is_some_and(|&Reverse(row)| row < cut) {
                missed.pop();
                gone += 1;
            }
            peak_state = peak_state.max(history.openings.partition_point(|row| *row < cut) - gone);
            let first_rows = &history.first_rows[cohort.clone()];
            let answered = first_rows.partition_point(|row| *row < cut);
            missed.extend(first_rows[answered..].iter().map(|row| Reverse(*row)));
            gone += answered;

            let lasts_before = self.taken.lasts;
            for index in cohort.clone() {
                if self.cursors[index].row < cut {
                    let mut step = self.cursors[index].step as usize;
                    while step < history.steps(index).end && history.rows[step] < cut {
                        self.take(index, step);
                        step += 1;
                    }
                    self.cursors[index] = self.cursor(index, step);
                }
            }
            self.dropped[number] -= self.taken.lasts - lasts_before;
            match closing {
                _ if !scope.includes(window) => {}
                None => tally.flushes.push(Flushed::True(cohort.clone())),
                Some(Closing { at, .. }) => {
                    let within = self.judge(cohort.clone(), scope.tolerance, &mut tally);
                    tally.add_answers(answered as u64, window.end, at, at);
                    let period = tally.period(window.end);
                    period.missing += (cohort.len() - answered) as u64;
                    period.within += within;
                    period.final_within += within;
                    period.dropped_events += self.dropped[number];
                }
            }
        }
        tally.last = tally.first;
        tally.finish(&self.accounts(peak_state as u64))
    }

    /// Adds the errors of closed windows to `tally`, and gives how many are within the tolerance.
    fn judge(&self, windows: Range<usize>, tolerance: f64, tally: &mut Tally<'_>) -> u64 {
        // Copies stay in registers.
        let mut errors = tally.first;
        let mut deviation = tally.deviation;
        for (cursor, &rank) in self.cursors[windows.clone()].iter().zip(&self.truth.key_ranks().of_window[windows]) {
            errors.add(cursor.error, tolerance);
            deviation.add(cursor.deviation);
            let key = &mut tally.keys[rank as usize];
            key.windows += 1;
            key.within += u32::from(Value::is_within(cursor.error, tolerance));
        }
        tally.deviation = deviation;
        errors.within - std::mem::replace(&mut tally.first, errors).within
    }

    fn accounts(&self, peak_state: u64) -> Accounts {
        // Windows close in order, so an event that its last window missed was missed by all.
        let incomplete = self.total.firsts - self.taken.firsts;
        let dropped = self.total.lasts - self.taken.lasts;
        let mut fates = [0; 8];
        fates[Fate::OnTime as usize] = self.truth.events - incomplete - self.history.outside;
        fates[Fate::Partial as usize] = incomplete - dropped;
        fates[Fate::Dropped as usize] = dropped;
        fates[Fate::Outside as usize] = self.history.outside;
        Accounts {
            peak_state,
            work: self.history.updates - (self.total.all - self.taken.all),
            fates,
            now: self.stop,
            ..Accounts::default()
        }
    }
}
