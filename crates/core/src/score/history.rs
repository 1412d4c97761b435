//! How each window's error falls as its last events arrive.
//!
//! With a fixed wait, a window's result is a prefix of its arrivals. So one pass over the stream gives the truth,
//! the hindsight bound, and the scores of every bound and timeout.

use std::ops::Range;

use crate::collections::{Keyed, Slots};
use crate::query::{Grid, GridQuery, Value, Window};
use crate::stream::Stream;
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
    /// For each step, its row, and the window's relative and absolute error just before it.
    pub rows: Vec<u32>,
    pub errors: Vec<f64>,
    pub deviations: Vec<f64>,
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
struct LateUpdate {
    window: u32,
    row: u32,
    before: f64,
}

/// The true windows and their history.
pub(super) fn gather(stream: &Stream, query: &GridQuery) -> (Vec<(Window, Value)>, Option<History>) {
    let (grid, empty) = (query.grid, query.accumulator());
    // Windows are numbered as they open, and put in order of their ends afterwards.
    let mut numbers = Slots::<Keyed<u32>>::default();
    let (mut accumulators, mut openings, mut rises) = (Vec::new(), Vec::new(), Vec::new());
    let (mut steps, mut bars) = (Vec::new(), Vec::new());
    let (mut newest, mut updates, mut outside) = (EARLIEST, 0, 0);
    for index in (0..stream.rows.len()).filter(|index| !stream.is_repeat(*index)) {
        let (event, row) = (stream.event(index), index as u32);
        let windows = if query.reads(event.sample.source) { grid.windows(event.time()) } else { 0..0 };
        outside += u64::from(windows.is_empty());
        for window in windows {
            let number = *numbers
                .entry(window)
                .entry(event.key, || {
                    accumulators.push(empty.clone());
                    openings.push(row);
                    openings.len() as u32 - 1
                })
                .1;
            let accumulator = &mut accumulators[number as usize];
            if newest.max(event.arrival) >= grid.end(window) && steps.len() <= MOST_STEPS {
                let before = if accumulator.has_result() { accumulator.main() } else { f64::NAN };
                steps.push(LateUpdate { window: number, row, before });
                bars.extend(accumulator.bar());
            }
            accumulator.add(&event);
            updates += 1;
        }
        if event.time() > newest {
            newest = event.time();
            rises.push((newest, row));
        }
    }

    let (mut windows, mut cohorts) = (Vec::with_capacity(openings.len()), Vec::new());
    let (mut positions, mut first_rows) = (vec![usize::MAX; openings.len()], Vec::with_capacity(openings.len()));
    while let Some((window, keys)) = numbers.pop_first() {
        let first = windows.len();
        for (key, number) in keys.into_iter().filter(|(_, number)| accumulators[*number as usize].has_result()) {
            positions[number as usize] = windows.len();
            first_rows.push(openings[number as usize]);
            windows
                .push((Window::new(key, grid.start(window), grid.end(window)), accumulators[number as usize].value()));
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
    let (mut next, mut rows, mut errors) = (step_starts.clone(), vec![0; steps.len()], vec![1.0; steps.len()]);
    let mut deviations = vec![0.0; steps.len()];
    for (index, step) in steps.iter().enumerate() {
        let window = positions[step.window as usize];
        let place = next[window] as usize;
        next[window] += 1;
        rows[place] = step.row;
        if step.row != first_rows[window] && !step.before.is_nan() {
            deviations[place] = (step.before - windows[window].1.main).abs();
            errors[place] =
                Value { main: step.before, bar: bars.get(index).copied().map(Box::new) }.error(&windows[window].1);
        }
    }
    (
        windows,
        Some(History {
            grid,
            cohorts,
            first_rows,
            step_starts,
            rows,
            errors,
            deviations,
            openings,
            rises,
            updates,
            outside,
        }),
    )
}
