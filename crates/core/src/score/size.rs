//! How large a query over a stream is, and how much memory it takes. `docs/limits.md` gives the same figures.

use super::history::MOST_STEPS;
use super::truth::count_windows;
use crate::limits;
use crate::memory::Memory;
use crate::query::{Aggregate, Query};
use crate::stream::Stream;
use crate::time::{EARLIEST, NEVER, Nanos};
use crate::units::instant;

/// Bytes for each true window: its value and history, and what it takes to work them out.
const TRUE_WINDOW: u64 = 200;
/// Bytes for each step of the history.
const LATE_UPDATE: u64 = 48;
/// Bytes for each true window, in each setting that is running: its results, and the report's notes on them.
const SCORED_WINDOW: u64 = 64;
/// Bytes for each window that a running setting keeps: its state, and the result that it becomes.
const OPEN_WINDOW: u64 = 350;
/// More bytes for each open window. The figures run a setting a second time, and the allocator may still hold memory
/// from the first.
const REOPENED_WINDOW: u64 = 110;
/// Bytes for each result of the first stage that a rollup keeps.
const REPLACEABLE_RESULT: u64 = 100;
/// Bytes for each result that is not in the truth.
pub const SPURIOUS_RESULT: u64 = 250;
/// Bytes for each event that a handler, a pattern or an interval join holds.
const HELD_EVENT: u64 = 100;
/// Bytes for each value that a quantile keeps, or each event that is sorted to find sessions or matches.
const KEPT_VALUE: u64 = 16;
/// More bytes for each window whose value is a bar, kept values, a match or a join's, as those lie apart on the heap.
const BOXED_VALUE: u64 = 130;

#[derive(Debug, Clone, Copy)]
pub struct Size {
    pub events: u64,
    /// The windows of all keys that have an event, or the matches.
    pub windows: u64,
    /// The pairs of an event and a window of its that has ended when the event arrives.
    pub late_updates: u64,
    /// From the least event time to the largest.
    pub span: Nanos,
}

/// For how long a setting keeps things, as far as its parameters tell. [`NEVER`] is for ever.
#[derive(Debug, Clone, Copy, Default)]
pub struct Retention {
    /// A window, after its end.
    pub windows: Nanos,
    /// An event, before the query gets it.
    pub events: Nanos,
}

impl Size {
    /// What these three figures alone allow. It takes no time to work out, and is enough to pass most jobs.
    pub fn at_most(events: u64, keys: u64, span: Nanos, query: &Query) -> Self {
        let updates = events.saturating_mul(query.windows_per_event());
        let places = |apart: Nanos| (span.saturating_add(query.reach()) / apart).unsigned_abs() + 1;
        let of_all_keys = |apart: Nanos| keys.saturating_mul(places(apart)).min(updates);
        let windows = match query {
            // No month is shorter than seven eighths of the longest.
            Query::Grid(query) if query.grid.calendar.is_some() => of_all_keys(query.grid.slide / 8 * 7),
            Query::Grid(query) => of_all_keys(query.grid.slide),
            Query::Sessions { gap, .. } => of_all_keys(*gap),
            Query::IntervalJoin(_) => events.saturating_mul(events) / 4,
            Query::Pattern(_) => events,
        };
        Self { events, windows, late_updates: if query.grid().is_some() { updates } else { 0 }, span }
    }

    /// The exact size, at the cost of sorting the events.
    pub fn of(stream: &Stream, query: &Query, memory: Memory) -> Result<Self, String> {
        let events = stream.rows.len() as u64;
        memory.check(events * 2 * KEPT_VALUE, "counting the windows", "Use a shorter stream")?;
        let mut newest = EARLIEST;
        let mut late_updates = 0;
        if let Some(grid) = query.grid() {
            for row in stream.rows.iter() {
                let windows = grid.windows(row.time);
                let first_open = grid.first_open(newest.max(row.arrival));
                late_updates += first_open.min(windows.end).saturating_sub(windows.start).max(0).unsigned_abs();
                newest = newest.max(row.time);
            }
        }
        Ok(Self { events, windows: count_windows(stream, query), late_updates, span: stream.span() })
    }

    /// The limits that hold on any machine, and that follow from the number of events alone.
    pub fn check_updates(&self, query: &Query) -> Result<(), String> {
        limits::UPDATES.check_estimate(self.events.saturating_mul(query.windows_per_event()))?;
        limits::KEPT_VALUES.check_estimate(self.kept_values(query))
    }

    pub fn check_windows(&self, query: &Query) -> Result<(), String> {
        if matches!(query, Query::IntervalJoin(_)) {
            return limits::PAIRS.check_estimate(self.windows);
        }
        limits::WINDOWS.check_estimate(if query.windows_per_event() > 1 { self.windows } else { 0 })
    }

    fn kept_values(&self, query: &Query) -> u64 {
        let keeps_values = query.aggregate().is_some_and(Aggregate::keeps_values);
        if keeps_values { self.events.saturating_mul(query.windows_per_event()) } else { 0 }
    }

    fn boxed_value(query: &Query) -> u64 {
        let is_plain = |aggregate: Aggregate| aggregate != Aggregate::Ohlc && !aggregate.keeps_values();
        if query.aggregate().is_some_and(is_plain) && query.join().is_none() { 0 } else { BOXED_VALUE }
    }

    /// The bytes of the truth, which all settings on a stream share. The limits must hold.
    pub fn truth_bytes(&self, query: &Query) -> u64 {
        let sorted = if matches!(query, Query::Grid(..)) { 0 } else { self.events };
        let bar = if query.aggregate() == Some(Aggregate::Ohlc) { 2 } else { 1 };
        self.windows * (TRUE_WINDOW + Self::boxed_value(query))
            + self.late_updates.min(MOST_STEPS as u64) * LATE_UPDATE * bar
            + (self.kept_values(query) + sorted) * KEPT_VALUE
    }

    /// The bytes of one running setting, if the events are spread evenly over the stream.
    pub fn setting_bytes(&self, query: &Query, retention: Retention) -> u64 {
        let part =
            |all: u64, kept_for: Nanos| (all as f64 * (kept_for as f64 / (self.span as f64 + 1.0)).min(1.0)) as u64;
        let kept_for = retention.windows.saturating_add(query.reach());
        let (held_for, open_for) = match query {
            Query::Pattern(_) => (retention.windows, kept_for),
            Query::IntervalJoin(_) => (kept_for, 0),
            _ => (retention.events, kept_for),
        };
        // To replace a value, a rollup keeps it.
        let replaceable =
            query.rollup().map_or(0, |rollup| part(self.windows, rollup.horizon.saturating_add(kept_for)));
        self.windows * SCORED_WINDOW
            + replaceable * REPLACEABLE_RESULT
            + part(self.windows, open_for) * (OPEN_WINDOW + REOPENED_WINDOW + Self::boxed_value(query))
            + part(self.kept_values(query), kept_for) * KEPT_VALUE
            + part(self.events, held_for) * HELD_EVENT
    }
}

/// Bytes for each key that has a watermark of its own, and so a store of its own.
pub const KEY_WITH_WATERMARK: u64 = 1500;

/// The further bytes that a running setting may soon need: for its state to grow, and its windows to become results.
///
/// It has `entries` of state, of which `held` are events. The stream has `windows` true windows.
pub fn bytes_to_go_on(entries: u64, held: u64, windows: u64) -> u64 {
    entries.saturating_sub(held).min(windows) * OPEN_WINDOW * 3 / 4
        + held * HELD_EVENT / 2
        + entries.min(1 << 40) * KEPT_VALUE / 2
}

/// Fails if the windows of events at these times would not fit on the clock.
pub fn check_times(times: impl IntoIterator<Item = Nanos>, query: &Query) -> Result<(), String> {
    let room = query.reach().saturating_mul(2);
    let fits = EARLIEST.saturating_add(room).saturating_add(1)..NEVER.saturating_sub(room).saturating_sub(1);
    match times.into_iter().find(|time| !fits.contains(time)) {
        Some(time) => Err(format!(
            "the windows of an event at {} reach past the limit of the clock, the years 1678 to 2261. \
             Use shorter windows, or check the times",
            instant(time)
        )),
        None => Ok(()),
    }
}
