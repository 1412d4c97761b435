//! How each window's error falls as its last events arrive.
//!
//! With a fixed wait, a window's result is a prefix of its arrivals. So one pass over the stream gives the truth,
//! the hindsight bound, and the scores of every bound and timeout.

use std::ops::Range;

use crate::collections::{Keyed, Slots};
use crate::query::{Accumulator, Grid, GridQuery, Value, Window};
use crate::stream::{Row, Stream};
use crate::time::{EARLIEST, Nanos};

/// Past this many steps the history is given up, and every setting is replayed.
pub(super) const MOST_STEPS: usize = 150_000_000;

/// A *step* is an event that some wait of zero or more would miss: it arrived, or the newest event time was, at or
/// past its window's end.
pub(super) struct History {
    pub grid: Grid,
    /// The true windows that share an end.
    pub cohorts: Vec<Range<usize>>,
    /// For each true window, the row of its first event, and where its steps begin.
    pub first_rows: Vec<u32>,
    pub step_starts: Vec<u32>,
    /// For each step, its row, and the window's error and its result less the truth just before it.
    pub rows: Vec<u32>,
    pub errors: Vec<f64>,
    pub excesses: Vec<f64>,
    /// `first_rows`, sorted.
    pub openings: Vec<u32>,
    /// Each new largest event time, with its row.
    pub rises: Vec<(Nanos, u32)>,
    /// The pairs of an event and one of its windows.
    pub updates: u64,
    pub outside: u64,
}

impl History {
    pub fn steps(&self, window: usize) -> Range<usize> {
        self.step_starts[window] as usize..self.step_starts[window + 1] as usize
    }
}

/// A step as it is met. `before` means nothing for the first event of a window, and is not a number while a join has
/// no pair.
#[derive(Clone, Copy, Default)]
struct LateUpdate {
    window: u32,
    row: u32,
    before: f64,
}

/// The windows that share an end, with the number of each key's.
#[derive(Default)]
struct Cohort {
    end: Nanos,
    true_end: Nanos,
    numbers: Keyed<u32>,
}

/// An event in one of its windows.
struct Update {
    window: u32,
    row: u32,
    is_late: bool,
}

/// So many updates are made at a time. Two short loops are faster than one long one.
const BLOCK: usize = 512;

/// The true windows while the stream is gone through. They are numbered as they open.
#[derive(Default)]
struct Running {
    accumulators: Vec<Accumulator>,
    steps: Vec<LateUpdate>,
    /// For each step of a query for bars, the rest of the bar before it.
    bars: Vec<[f64; 4]>,
    updates: u64,
}

impl Running {
    #[inline(never)]
    fn apply(&mut self, stream: &Stream, block: &[Update]) {
        // Whether an event is late cannot be foreseen. So each is written down, and the next overwrites it if it is not.
        let mut late = [LateUpdate::default(); BLOCK];
        let mut count = 0;
        let keeps_steps = self.steps.len() <= MOST_STEPS;
        for &Update { window, row, is_late } in block {
            let accumulator = &mut self.accumulators[window as usize];
            let before = if accumulator.has_result() { accumulator.main() } else { f64::NAN };
            late[count] = LateUpdate { window, row, before };
            count += usize::from(is_late);
            if let Some(bar) = accumulator.bar() {
                self.bars.extend((is_late && keeps_steps).then_some(bar));
            }
            accumulator.add(&stream.event(row as usize));
        }
        if keeps_steps {
            self.steps.extend_from_slice(&late[..count]);
        }
        self.updates += block.len() as u64;
    }
}

/// The true windows and their history.
pub(super) fn gather(stream: &Stream, query: &GridQuery) -> (Vec<(Window, Value)>, Option<History>) {
    let grid = query.grid;
    let empty = query.accumulator();
    let mut numbers = Slots::<Cohort>::default();
    let mut running = Running::default();
    let mut block = Vec::with_capacity(BLOCK);
    let mut openings = Vec::new();
    let mut rises = Vec::new();
    let mut newest = EARLIEST;
    let mut outside = 0;
    for index in 0..stream.rows.len() {
        if stream.is_repeat(index) {
            continue;
        }
        let Row { time, arrival, key, source, .. } = stream.rows.at(index);
        let row = index as u32;
        let windows = if query.reads(source) { grid.windows(time) } else { 0..0 };
        outside += u64::from(windows.is_empty());
        for window in windows {
            let cohort = numbers.entry(window);
            let (_, &mut number) = cohort.numbers.entry(key, || {
                cohort.end = grid.end(window);
                cohort.true_end = stream.clocks.true_time(cohort.end);
                running.accumulators.push(empty.clone());
                openings.push(row);
                openings.len() as u32 - 1
            });
            block.push(Update { window: number, row, is_late: (newest >= cohort.end) | (arrival >= cohort.true_end) });
            if block.len() == BLOCK {
                running.apply(stream, &block);
                block.clear();
            }
        }
        if time > newest {
            newest = time;
            rises.push((newest, row));
        }
    }
    running.apply(stream, &block);
    let Running { accumulators, mut steps, bars, updates } = running;

    let mut windows = Vec::with_capacity(openings.len());
    let mut cohorts = Vec::new();
    let mut positions = vec![usize::MAX; openings.len()];
    let mut first_rows = Vec::with_capacity(openings.len());
    while let Some((window, Cohort { numbers: keys, .. })) = numbers.pop_first() {
        let first = windows.len();
        for (key, number) in keys.into_iter().filter(|(_, number)| accumulators[*number as usize].has_result()) {
            positions[number as usize] = windows.len();
            first_rows.push(openings[number as usize]);
            windows.push((grid.window(key, window), accumulators[number as usize].value()));
        }
        cohorts.extend(Some(first..windows.len()).filter(|cohort| !cohort.is_empty()));
    }
    drop(accumulators);
    if steps.len() > MOST_STEPS {
        return (windows, None);
    }

    if query.join.is_some() {
        steps.retain(|step| positions[step.window as usize] != usize::MAX);
    }
    let mut step_starts = vec![0u32; windows.len() + 1];
    steps.iter().for_each(|step| step_starts[positions[step.window as usize] + 1] += 1);
    (1..step_starts.len()).for_each(|window| step_starts[window] += step_starts[window - 1]);
    let mut next = step_starts.clone();
    let mut rows = vec![0; steps.len()];
    let mut errors = vec![1.0; steps.len()];
    let mut excesses = vec![0.0; steps.len()];
    for (index, step) in steps.iter().enumerate() {
        let window = positions[step.window as usize];
        let place = next[window] as usize;
        next[window] += 1;
        rows[place] = step.row;
        if step.row != first_rows[window] && !step.before.is_nan() {
            excesses[place] = step.before - windows[window].1.main;
            errors[place] =
                Value { main: step.before, bar: bars.get(index).copied().map(Box::new) }.error(&windows[window].1);
        }
    }
    let history =
        History { grid, cohorts, first_rows, step_starts, rows, errors, excesses, openings, rises, updates, outside };
    (windows, Some(history))
}
