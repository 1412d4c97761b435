//! The query over the whole stream, counting only the first arrival of each id.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::history::{self, History};
use crate::limits;
use crate::query::{Accumulator, Aggregate, Grid, Pattern, Query, Value, Window};
use crate::stream::Stream;
use crate::units::{DAWN, NEVER, Nanos, instant};

pub(crate) struct Truth {
    /// In order of their ends.
    pub windows: Vec<(Window, Value)>,
    pub events: u64,
    pub out_of_order: u64,
    /// For tumbling and sliding windows, unless it would be too large.
    pub(super) history: Option<History>,
    positions: OnceLock<FxHashMap<Window, usize>>,
}

impl Truth {
    pub fn of(stream: &Stream, query: &Query) -> Result<Self, String> {
        Self::check_limits(stream, query)?;
        let (windows, history) = match query {
            Query::Grid(grid, aggregate) => history::gather(stream, *grid, *aggregate),
            Query::Sessions { gap, aggregate } => (sessions(stream, *gap, *aggregate), None),
            Query::Pattern(pattern) => (matches(stream, pattern), None),
        };
        let (events, out_of_order) = (stream.rows.len() as u64, stream.out_of_order);
        Ok(Self { windows, events, out_of_order, history, positions: OnceLock::new() })
    }

    pub fn find(&self, window: &Window) -> Option<usize> {
        let index =
            || self.windows.iter().enumerate().map(|(position, entry)| (entry.0.identity(), position)).collect();
        self.positions.get_or_init(index).get(&window.identity()).copied()
    }

    pub fn value(&self, window: &Window) -> Option<&Value> {
        self.find(window).map(|position| &self.windows[position].1)
    }

    /// The limits that follow from the number of events alone.
    pub fn check_size(events: u64, query: &Query) -> Result<(), String> {
        let Query::Grid(grid, aggregate) = query else { return Ok(()) };
        let updates = events.saturating_mul(grid.windows_per_event());
        limits::UPDATES.check(updates)?;
        limits::KEPT_VALUES.check(if matches!(aggregate, Aggregate::Quantile(_)) { updates } else { 0 })
    }

    pub fn check_limits(stream: &Stream, query: &Query) -> Result<(), String> {
        Self::check_size(stream.rows.len() as u64, query)?;
        let room = query.reach().saturating_mul(2);
        let fits = DAWN.saturating_add(room).saturating_add(1)..NEVER.saturating_sub(room).saturating_sub(1);
        if let Some(time) = stream.extremes.into_iter().flat_map(<[_; 2]>::from).find(|time| !fits.contains(time)) {
            return Err(format!(
                "the windows of the event at {} reach past the limit of the clock, the years 1678 to 2261. \
                 Use shorter windows, or check the times",
                instant(time)
            ));
        }
        match query {
            Query::Grid(grid, _)
                if grid.size > grid.slide
                    && stream.rows.len() as u64 * grid.windows_per_event() > limits::WINDOWS.most =>
            {
                limits::WINDOWS.check(count_windows(stream, *grid))
            }
            _ => Ok(()),
        }
    }
}

/// The first arrivals as (key, time, row), in that order.
fn sorted(stream: &Stream) -> Vec<(u32, Nanos, u32)> {
    let originals = stream.rows.iter().enumerate().filter(|(index, _)| !stream.is_repeat(*index));
    let mut events: Vec<_> = originals.map(|(index, row)| (row.key, row.time, index as u32)).collect();
    events.sort_unstable();
    events
}

fn count_windows(stream: &Stream, grid: Grid) -> u64 {
    let (mut count, mut counted) = (0, (0, i64::MIN));
    for (key, time, _) in sorted(stream) {
        let windows = grid.windows(time);
        count += windows.end.abs_diff(if key == counted.0 { windows.start.max(counted.1) } else { windows.start });
        counted = (key, windows.end);
    }
    count
}

fn sessions(stream: &Stream, gap: Nanos, aggregate: Aggregate) -> Vec<(Window, Value)> {
    let events = sorted(stream);
    let session = |events: &[(u32, Nanos, u32)]| {
        let mut accumulator = Accumulator::new(aggregate, None);
        for event in events {
            accumulator.add(&stream.event(event.2 as usize).sample);
        }
        let (first, last) = (events[0], events[events.len() - 1]);
        (last.2, Window::new(first.0, first.1, last.1 + gap), accumulator.value())
    };
    in_order(events.chunk_by(|a, b| a.0 == b.0 && b.1 <= a.1 + gap).map(session))
}

fn matches(stream: &Stream, pattern: &Pattern) -> Vec<(Window, Value)> {
    let (events, masks) = (sorted(stream), pattern.masks(&stream.schema.sources));
    let mut found = Vec::new();
    for of_key in events.chunk_by(|a, b| a.0 == b.0) {
        let masked =
            |&(_, time, row): &(u32, Nanos, u32)| (time, row, masks[stream.rows.at(row as usize).source as usize]);
        let run: Vec<_> = of_key.iter().map(masked).collect();
        found.extend(
            pattern.matches(of_key[0].0, &run).map(|window| (window.rows[window.rows.len() - 1], window, 1.0.into())),
        );
    }
    in_order(found.into_iter())
}

/// Sorts by end, then by last row: key numbers depend on how a stream was read, and must not decide an order.
fn in_order(windows: impl Iterator<Item = (u32, Window, Value)>) -> Vec<(Window, Value)> {
    let mut windows: Vec<_> = windows.collect();
    windows.sort_unstable_by_key(|(row, window, _)| (window.end, *row));
    windows.into_iter().map(|(_, window, value)| (window, value)).collect()
}
