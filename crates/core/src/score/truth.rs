//! The query over the whole stream, counting only the first arrival of each id.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::history::{self, History};
use crate::collections::Keyed;
use crate::query::{Aggregate, Candidate, IntervalJoin, Pattern, Query, Rollup, Side, Stamp, Total, Value, Window};
use crate::stream::{FastClocks, Stream};
use crate::time::Nanos;

pub struct Truth {
    /// In order of their ends.
    pub windows: Vec<(Window, Value)>,
    pub events: u64,
    pub out_of_order: u64,
    clocks: FastClocks,
    /// For tumbling and sliding windows, unless it would be too large.
    pub(super) history: Option<History>,
    positions: OnceLock<FxHashMap<Window, usize>>,
    key_ranks: OnceLock<KeyRanks>,
}

/// Numbers the keys that have a true window from 0, as a stream may declare millions that it never uses.
pub(super) struct KeyRanks {
    /// A key's position here is its rank.
    pub keys: Keyed<()>,
    /// The rank of each true window's key.
    pub of_window: Vec<u32>,
}

impl Truth {
    /// The job must have been judged to fit: see [`Size`](super::Size).
    pub fn of(stream: &Stream, query: &Query) -> Self {
        let (windows, history) = match query {
            Query::Grid(query) => {
                let (windows, history) = history::gather(stream, query);
                if let Some(rollup) = query.rollup { (rolled_up(&windows, rollup), None) } else { (windows, history) }
            }
            Query::IntervalJoin(rule) => (pairs(stream, rule), None),
            Query::Sessions { gap, aggregate } => (sessions(stream, *gap, *aggregate), None),
            Query::Pattern(pattern) => (matches(stream, pattern), None),
        };
        let events = stream.rows.len() as u64;
        let out_of_order = stream.out_of_order;
        let clocks = stream.clocks.clone();
        Self { windows, events, out_of_order, clocks, history, positions: OnceLock::new(), key_ranks: OnceLock::new() }
    }

    /// The latency of a result at the time `at`, for a window with this `end`.
    #[inline]
    pub fn latency(&self, end: Nanos, at: Nanos) -> i128 {
        i128::from(at) - i128::from(self.clocks.true_time(end))
    }

    pub(super) fn key_ranks(&self) -> &KeyRanks {
        self.key_ranks.get_or_init(|| {
            let mut keys = Keyed::default();
            let of_window = self.windows.iter().map(|(window, _)| keys.entry(window.key, || ()).0 as u32).collect();
            KeyRanks { keys, of_window }
        })
    }

    pub fn find(&self, window: &Window) -> Option<usize> {
        let index =
            || self.windows.iter().enumerate().map(|(position, entry)| (entry.0.identity(), position)).collect();
        self.positions.get_or_init(index).get(&window.identity()).copied()
    }

    pub fn value(&self, window: &Window) -> Option<&Value> {
        self.find(window).map(|position| &self.windows[position].1)
    }
}

/// A first arrival. It sorts by key, and then as the queries want it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Original {
    key: u32,
    time: Nanos,
    row: u32,
}

fn sorted(stream: &Stream) -> Vec<Original> {
    let mut events: Vec<_> =
        stream.originals().map(|(index, row)| Original { key: row.key, time: row.time, row: index as u32 }).collect();
    events.sort_unstable();
    events
}

/// How many windows, matches or pairs there are, without the memory that they would take.
pub(super) fn count_windows(stream: &Stream, query: &Query) -> u64 {
    let events = sorted(stream);
    match query {
        Query::Grid(query) => {
            let mut count = 0;
            let mut last_key = 0;
            let mut counted_to = i64::MIN;
            for Original { key, time, .. } in events {
                let windows = query.grid.windows(time);
                count +=
                    windows.end.abs_diff(if key == last_key { windows.start.max(counted_to) } else { windows.start });
                (last_key, counted_to) = (key, windows.end);
            }
            count
        }
        Query::Sessions { gap, .. } => each_session(&events, *gap).count() as u64,
        Query::IntervalJoin(rule) => {
            let mut count = 0;
            each_left(stream, &events, rule, |_, partners| count += partners.len() as u64);
            count
        }
        Query::Pattern(pattern) => {
            let mut count = 0;
            each_match(stream, &events, pattern, |_| count += 1);
            count
        }
    }
}

fn each_session(events: &[Original], gap: Nanos) -> impl Iterator<Item = &[Original]> {
    events.chunk_by(move |a, b| a.key == b.key && b.time <= a.time + gap)
}

fn sessions(stream: &Stream, gap: Nanos, aggregate: Aggregate) -> Vec<(Window, Value)> {
    let events = sorted(stream);
    let session = |events: &[Original]| {
        let mut accumulator = aggregate.accumulator();
        for event in events {
            accumulator.add(&stream.event(event.row as usize));
        }
        let first = events[0];
        let last = events[events.len() - 1];
        (last.row, Window::new(first.key, first.time, last.time + gap), accumulator.value())
    };
    in_order(each_session(&events, gap).map(session))
}

fn each_match(stream: &Stream, events: &[Original], pattern: &Pattern, mut visit: impl FnMut(Window)) {
    let masks = pattern.masks(&stream.schema.sources);
    for of_key in events.chunk_by(|a, b| a.key == b.key) {
        let masked = |&Original { time, row, .. }: &Original| Candidate {
            stamp: Stamp { time, row },
            mask: masks[stream.rows.at(row as usize).source as usize],
        };
        let run: Vec<_> = of_key.iter().map(masked).collect();
        pattern.matches(of_key[0].key, &run).for_each(&mut visit);
    }
}

fn matches(stream: &Stream, pattern: &Pattern) -> Vec<(Window, Value)> {
    let mut found = Vec::new();
    each_match(stream, &sorted(stream), pattern, |window| {
        found.push((window.matched.iter().flatten().last().copied().unwrap_or(0), window, 1.0.into()));
    });
    in_order(found.into_iter())
}

/// Visits each left event with the right ones that it pairs with.
fn each_left(stream: &Stream, events: &[Original], rule: &IntervalJoin, mut visit: impl FnMut(Original, &[Original])) {
    let is_on = |side: Side, event: &Original| rule.join.side(stream.rows.at(event.row as usize).source) == Some(side);
    for of_key in events.chunk_by(|a, b| a.key == b.key) {
        let rights: Vec<_> = of_key.iter().copied().filter(|event| is_on(Side::Right, event)).collect();
        for &left in of_key.iter().filter(|event| is_on(Side::Left, event)) {
            let times = rule.partners(Side::Left, left.time);
            let first = rights.partition_point(|right| right.time < *times.start());
            visit(left, &rights[first..rights.partition_point(|right| right.time <= *times.end())]);
        }
    }
}

fn pairs(stream: &Stream, rule: &IntervalJoin) -> Vec<(Window, Value)> {
    let mut pairs = Vec::new();
    let stamp = |Original { time, row, .. }: Original| Stamp { time, row };
    each_left(stream, &sorted(stream), rule, |left, rights| {
        let pair = |right: &Original| IntervalJoin::pair(left.key, Side::Left, stamp(left), stamp(*right));
        pairs.extend(rights.iter().map(|right| (pair(right), Value::from(1.0))));
    });
    pairs.sort_unstable_by(|(a, _), (b, _)| a.end.cmp(&b.end).then_with(|| a.matched.cmp(&b.matched)));
    pairs
}

fn rolled_up(first_stage: &[(Window, Value)], rollup: Rollup) -> Vec<(Window, Value)> {
    let number = |(window, _): &(Window, Value)| rollup.number_for(window.end);
    let sum = |parts: &[(Window, Value)]| {
        let mut total = Total::default();
        parts.iter().for_each(|(_, value)| total.add(value.main));
        (rollup.window(number(&parts[0])), total.get().into())
    };
    first_stage.chunk_by(|a, b| number(a) == number(b)).map(sum).collect()
}

/// Sorts by end, then by last row: key numbers depend on how a stream was read, and must not decide an order.
fn in_order(windows: impl Iterator<Item = (u32, Window, Value)>) -> Vec<(Window, Value)> {
    let mut windows: Vec<_> = windows.collect();
    windows.sort_unstable_by_key(|(row, window, _)| (window.end, *row));
    windows.into_iter().map(|(_, window, value)| (window, value)).collect()
}
