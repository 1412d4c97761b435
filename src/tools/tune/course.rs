//! One pass over a trace that gives the outcome of every bound, for tumbling, sliding and calendar windows.
//!
//! An event's *lag* is how far the job's [mark](super::marks) was past the end of its window when it was read. Some jobs
//! go by the event's own time instead. The event is lost to that window unless the bound is longer than the lag.

use std::ops::Range;

use straggler_core::collections::{Keyed, Slots};
use straggler_core::error::{Error, Result};
use straggler_core::query::{Accumulator, GridQuery, Value};
use straggler_core::stream::Stream;
use straggler_core::time::{EARLIEST, NEVER, Nanos, seconds};
use straggler_host::MEMORY;

use super::marks::{self, Read, Watermark};
use super::outcome::Cohort;
use super::rule::Rule;

/// One key's window, with the events that no bound in question loses.
struct Pane {
    accumulator: Accumulator,
    /// When the last of those was read; `EARLIEST` if there is none.
    read_at: Nanos,
    task: u32,
}

/// An event in a window that some bound closes before it.
#[derive(Clone, Copy)]
struct Straggler {
    lag: Nanos,
    read_at: Nanos,
    pane: u32,
    row: u32,
}

/// A window that has stragglers.
struct Exposed {
    pane: Pane,
    stragglers: Range<usize>,
    longest_lag: Nanos,
    cohort: usize,
    truth: Value,
    /// When the last of all its events was read.
    settled_at: Nanos,
}

/// An event, with its lag in its first window. That is the first to close.
struct LateRow {
    lag: Nanos,
    row: u32,
}

/// A cohort, whatever the bound.
struct Group {
    start: Nanos,
    end: Nanos,
    windows: u32,
    /// For a batch job that loses nothing: the sum of the seconds until each window has its final figure.
    settling: f64,
}

pub(super) struct Course<'a> {
    stream: &'a Stream,
    tolerance: f64,
    watermarks: Vec<Watermark>,
    /// For each watermark, the cohorts that it closes, in order.
    dues: Vec<Vec<usize>>,
    groups: Vec<Group>,
    exposed: Vec<Exposed>,
    stragglers: Vec<Straggler>,
    late_rows: Vec<LateRow>,
}

fn settling(end: Nanos, at: Nanos) -> f64 {
    seconds(at.saturating_sub(end).max(0))
}

impl<'a> Course<'a> {
    /// It serves the bounds from `shortest` on. Tasks of Kafka Streams must not share a key.
    pub fn of(rule: Rule, stream: &'a Stream, query: &GridQuery, tolerance: f64, shortest: Nanos) -> Result<Self> {
        let grid = query.grid;
        let goes_by_event = rule.is_batch() || matches!(rule, Rule::Spark { dedupes: true, .. });
        let has_tasks = matches!(rule, Rule::KafkaStreams { is_partitioned: true });
        // Spark's watermark starts at 1970, whatever its bound.
        let closed_from_start = if matches!(rule, Rule::Spark { .. }) { 0 } else { EARLIEST };
        let least_lag = shortest - rule.lead();
        let empty = query.accumulator();
        let mut numbers = Slots::<Keyed<u32>>::default();
        let mut panes = Vec::new();
        let mut stragglers = Vec::new();
        let mut late_rows = Vec::new();
        let mut room = Ok(());
        let mut index = 0;
        let watermarks = marks::follow(rule, stream, &mut |Read { row, mark, at }| {
            let windows = if room.is_ok() { grid.windows(row.time) } else { 0..0 };
            for window in windows.clone() {
                let (_, &mut pane) = numbers.entry(window).entry(row.key, || {
                    let task = if has_tasks { row.source } else { 0 };
                    panes.push(Pane { accumulator: empty.clone(), read_at: EARLIEST, task });
                    panes.len() as u32 - 1
                });
                let end = grid.end(window);
                let limit = if goes_by_event { row.time } else { end };
                let lag = if end <= closed_from_start { NEVER } else { mark.saturating_sub(limit) };
                if lag < least_lag {
                    let pane: &mut Pane = &mut panes[pane as usize];
                    pane.read_at = pane.read_at.max(at);
                    pane.accumulator.add(&stream.event(index as usize));
                    continue;
                }
                if stragglers.len() == stragglers.capacity() && room.is_ok() {
                    room = MEMORY.check(2 * size_of_val(&stragglers[..]) as u64, "tuning", "Use a longer slide");
                }
                stragglers.push(Straggler { lag, read_at: at, pane, row: index });
                late_rows.extend((window == windows.start).then_some(LateRow { lag, row: index }));
            }
            index += 1;
        });
        room.map_err(Error::input)?;
        stragglers.sort_by_key(|straggler| straggler.pane);

        let mut groups: Vec<Group> = Vec::new();
        let mut dues = vec![Vec::new(); watermarks.len()];
        let mut cohorts = vec![0; panes.len()];
        while let Some((window, keys)) = numbers.pop_first() {
            let mut own = Vec::from_iter(keys.values().map(|&pane| pane as usize));
            own.sort_by_key(|&pane| panes[pane].task);
            for cohort in own.chunk_by(|&a, &b| panes[a].task == panes[b].task) {
                let end = grid.end(window);
                cohort.iter().for_each(|&pane| cohorts[pane] = groups.len());
                if let Some(dues) = dues.get_mut(panes[cohort[0]].task as usize) {
                    dues.push(groups.len());
                }
                groups.push(Group {
                    start: grid.start(window),
                    end,
                    windows: cohort.len() as u32,
                    settling: cohort.iter().map(|&pane| settling(end, panes[pane].read_at)).sum(),
                });
            }
        }

        let mut exposed = Vec::new();
        let mut next = 0;
        for (number, pane) in panes.into_iter().enumerate() {
            let own = stragglers[next..].iter().take_while(|straggler| straggler.pane as usize == number);
            let Some(longest_lag) = own.clone().map(|straggler| straggler.lag).max() else { continue };
            let mut whole = pane.accumulator.clone();
            let mut settled_at = pane.read_at;
            let first = next;
            for straggler in own {
                whole.add(&stream.event(straggler.row as usize));
                settled_at = settled_at.max(straggler.read_at);
                next += 1;
            }
            let cohort = cohorts[number];
            let group = &mut groups[cohort];
            group.settling += settling(group.end, settled_at) - settling(group.end, pane.read_at);
            let truth = whole.value();
            exposed.push(Exposed { pane, stragglers: first..next, longest_lag, cohort, truth, settled_at });
        }
        Ok(Self { stream, tolerance, watermarks, dues, groups, exposed, stragglers, late_rows })
    }

    /// The lags of the events in some rows.
    pub fn lags(&self, rows: Range<usize>) -> impl Iterator<Item = Nanos> {
        self.late_rows.iter().filter(move |late| rows.contains(&(late.row as usize))).map(|late| late.lag)
    }

    /// The rows, in order, that are lost if no lag from `limit` on is allowed.
    pub fn lost(&self, limit: Nanos) -> Vec<u32> {
        self.late_rows.iter().filter(|late| late.lag >= limit).map(|late| late.row).collect()
    }

    /// The results, if no lag from `limit` on is allowed. They are put into the empty list `cohorts`.
    pub fn cohorts(&self, limit: Nanos, mut cohorts: Vec<Cohort>) -> Vec<Cohort> {
        let is_batch = self.watermarks.is_empty();
        let cohort = |&Group { start, end, windows, settling }: &Group| Cohort {
            start,
            end,
            windows,
            latency: is_batch.then_some(settling),
            ..Cohort::default()
        };
        cohorts.extend(self.groups.iter().map(cohort));
        for (watermark, dues) in self.watermarks.iter().zip(&self.dues) {
            let mut reaches = watermark.reaching();
            for &due in dues {
                let cohort = &mut cohorts[due];
                let closing = cohort.end.checked_add(limit).and_then(&mut reaches);
                cohort.latency = closing.map(|at| seconds(at.saturating_sub(cohort.end)));
            }
        }
        for exposed in self.exposed.iter().filter(|exposed| exposed.longest_lag >= limit) {
            let mut accumulator = exposed.pane.accumulator.clone();
            let mut read_at = exposed.pane.read_at;
            for kept in self.stragglers[exposed.stragglers.clone()].iter().filter(|straggler| straggler.lag < limit) {
                accumulator.add(&self.stream.event(kept.row as usize));
                read_at = read_at.max(kept.read_at);
            }
            let cohort = &mut cohorts[exposed.cohort];
            let is_missing = read_at == EARLIEST;
            cohort.missing += u32::from(is_missing);
            cohort.judge(if is_missing { 1.0 } else { accumulator.value().error(&exposed.truth) }, self.tolerance);
            if let Some(sum) = cohort.latency.as_mut().filter(|_| is_batch) {
                *sum += settling(cohort.end, read_at) - settling(cohort.end, exposed.settled_at);
            }
        }
        for cohort in cohorts.iter_mut().filter(|_| is_batch) {
            cohort.latency = cohort.latency.map(|sum| sum / f64::from((cohort.windows - cohort.missing).max(1)));
        }
        cohorts
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use straggler_core::query::{Aggregate, Grid, Query};
    use straggler_core::score::Truth;
    use straggler_core::stream::{Row, Schema};
    use straggler_core::time::{DAY, SECOND};
    use straggler_handlers::schedule::{BatchSize, Schedule};

    use super::*;
    use crate::tools::tune::outcome::Replay;
    use crate::tools::tune::rule::Flink;

    /// A third of dbt's shortest batch.
    const STEP: Nanos = 1200 * SECOND;

    fn rules() -> Vec<Rule> {
        let flink = Flink { is_sql: false, interval: 2 * STEP, is_partitioned: true, idle: None, lateness: 0 };
        let dbt = |every, offset| Rule::Dbt(Schedule { batch_size: BatchSize::Hour, every, offset });
        vec![
            Rule::Flink(flink),
            Rule::Flink(Flink { is_partitioned: false, lateness: 2 * STEP, ..flink }),
            Rule::Flink(Flink { is_sql: true, interval: STEP, idle: Some(STEP), ..flink }),
            Rule::Flink(Flink { idle: Some(STEP), ..flink }),
            Rule::KafkaStreams { is_partitioned: true },
            Rule::Spark { trigger: 2 * STEP, dedupes: false },
            dbt(None, 0),
            dbt(Some(STEP), 0),
            dbt(Some(DAY / 6), STEP),
            Rule::Cursor { every: 3 * STEP, offset: STEP },
        ]
    }

    /// What the windows with each end add up to.
    fn totals(cohorts: &[Cohort]) -> Vec<[i64; 6]> {
        let total = |same: &[Cohort]| {
            let sum = |part: fn(&Cohort) -> f64| same.iter().map(part).sum::<f64>().round() as i64;
            [
                same[0].end,
                sum(|cohort| cohort.windows.into()),
                sum(|cohort| cohort.missing.into()),
                sum(|cohort| cohort.missed.into()),
                sum(|cohort| cohort.inexact.into()),
                sum(|cohort| cohort.latency.unwrap_or(-1e6) * f64::from(cohort.windows - cohort.missing)),
            ]
        };
        cohorts.chunk_by(|a, b| a.end == b.end).map(total).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_course_gives_what_each_rules_handler_does(
            events in prop::collection::vec((0..40i64, -1..12i64, 0..3u32, 1..5u32), 2..40),
            slide in prop::sample::select(&[2, 4, 6][..]),
            hours in 0..3i64,
        ) {
            let row = |&(time, delay, source, value): &(i64, i64, u32, u32)| {
                Row { time: time * STEP, arrival: (time + delay) * STEP, value: value.into(), key: source, source }
            };
            let schema = Schema { sources: ["a", "b", "c"].map(Into::into).into(), ..Schema::default() };
            let mut stream = Stream { rows: events.iter().map(row).collect(), schema, ..Stream::default() };
            stream.seal(straggler_core::Memory::UNLIMITED).unwrap();
            let grid = GridQuery::plain(Grid::new(4 * STEP, slide * STEP, 0), Aggregate::Mean);
            let query = Query::Grid(grid.clone());
            let replay = Replay { stream: &stream, query: &query, truth: Truth::of(&stream, &query), tolerance: 0.2 };
            for rule in rules() {
                let bound = hours * 3 * STEP;
                let limit = bound - rule.lead();
                let course = Course::of(rule, &stream, &grid, 0.2, 0).unwrap();
                let mut replayed = replay.outcome(rule, bound).unwrap();
                // A batch handler also discards events that are in no window, and first answers windows that are filling.
                replayed.lost.retain(|&row| !grid.grid.windows(stream.rows.at(row as usize).time).is_empty());
                prop_assert_eq!(course.lost(limit + rule.lateness()), replayed.lost, "{:?}", rule);
                if !rule.is_batch() && rule.lateness() == 0 {
                    prop_assert_eq!(totals(&course.cohorts(limit, Vec::new())), totals(&replayed.cohorts), "{:?}", rule);
                }
            }
        }
    }
}
