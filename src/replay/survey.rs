//! Which windows are worth a look: those that went wrong, or the one on which the settings differ most.

use std::collections::{BTreeMap, BTreeSet};

use straggler_core::error::{Error, Result, quoted, suggest};
use straggler_core::query::{Value, Window};
use straggler_core::score::Scores;
use straggler_core::time::Nanos;

use crate::experiment::{Monitor, Trial};
use crate::scenario::Entry;

/// The lanes have room for so many rows, each of which is one setting on one window.
const MOST_ROWS: usize = 12;
const MOST_WINDOWS: usize = 4;

/// The least and the most of some numbers.
#[derive(Clone, Copy)]
struct Extent {
    least: f64,
    most: f64,
}

impl Extent {
    const EMPTY: Self = Self { least: f64::INFINITY, most: f64::NEG_INFINITY };

    fn add(&mut self, value: f64) {
        *self = Self { least: self.least.min(value), most: self.most.max(value) };
    }
}

/// How the settings' first results of one true window differ.
#[derive(Clone, Copy)]
struct Spread {
    error: Extent,
    latency: Extent,
    wrong: usize,
    /// When the last of them came.
    last_at: Option<Nanos>,
}

/// What each setting made of the whole stream.
pub struct Survey<'a> {
    trial: &'a Trial<'a>,
    pub scores: Vec<Scores>,
    spreads: Vec<Spread>,
    /// Each with the number of settings that published it.
    spurious: BTreeMap<Window, usize>,
}

impl<'a> Survey<'a> {
    pub fn of(trial: &'a Trial<'a>, entries: &[&Entry], monitor: &Monitor) -> Result<Self> {
        let blank = Spread { error: Extent::EMPTY, latency: Extent::EMPTY, wrong: 0, last_at: None };
        let spreads = vec![blank; trial.truth.windows.len()];
        let mut survey = Self { trial, scores: Vec::new(), spreads, spurious: BTreeMap::new() };
        for entry in entries {
            let scorer = trial.score_again(entry, monitor)?;
            for (spread, first) in survey.spreads.iter_mut().zip(scorer.first_results()) {
                let is_exact = Value::is_exact(first.error);
                spread.error.add(if is_exact { 0.0 } else { first.error });
                spread.wrong += usize::from(!is_exact);
                first.latency().into_iter().for_each(|latency| spread.latency.add(latency));
                spread.last_at = spread.last_at.max(first.at);
            }
            scorer.spurious().for_each(|window| *survey.spurious.entry(window.clone()).or_default() += 1);
            survey.scores.push(scorer.finish(None).scores);
        }
        Ok(survey)
    }

    fn true_windows(&self) -> impl Iterator<Item = (&'a Window, &Spread)> {
        self.trial.truth.windows.iter().map(|(window, _)| window).zip(&self.spreads)
    }

    /// For a small stream: the windows that most settings got wrong, or all if there are only two.
    pub fn wrong_windows(&self) -> Vec<Window> {
        let true_ones = self.true_windows().map(|(window, spread)| (window, spread.wrong));
        let all = true_ones.chain(self.spurious.iter().map(|(window, wrong)| (window, *wrong)));
        let mut scored: Vec<_> = all.filter(|(window, _)| self.trial.scope.includes(window)).collect();
        if scored.len() > 2 {
            scored.retain(|(_, wrong)| *wrong > 0);
        }
        scored.sort_by_key(|(_, wrong)| std::cmp::Reverse(*wrong));
        let room = (MOST_ROWS / self.scores.len()).clamp(1, MOST_WINDOWS);
        let mut windows: Vec<_> = scored.into_iter().take(room).map(|(window, _)| window.clone()).collect();
        windows.sort();
        if windows.is_empty() { self.one_window(None, None).unwrap_or_default() } else { windows }
    }

    /// The true window that contains `time`. Without one, that on which the settings differ most: in error, or else
    /// in latency. After it come the spurious windows that took its place.
    pub fn one_window(&self, time: Option<Nanos>, key: Option<&str>) -> Result<Vec<Window>> {
        let keys = &self.trial.stream.keys;
        let unknown = |key| {
            let known: Vec<_> = keys.iter().take(1000).collect();
            Error::input(format!("the stream has no key {}. {}", quoted(key), suggest(key, &known)))
        };
        let key = key.map(|key| keys.find(key).ok_or_else(|| unknown(key))).transpose()?;
        let fits = |window: &Window| {
            key.is_none_or(|key| key == window.key_id())
                && time.is_none_or(|time| (window.start()..window.end().max(window.start() + 1)).contains(&time))
        };
        // Of the sliding windows that contain a time, the one that starts last is the one that a user means.
        let chosen = self.most_telling(fits, time.is_some()).ok_or_else(|| self.no_window(time))?;
        let chosen = &self.trial.truth.windows[chosen].0;
        let overlaps = |other: &&Window| match chosen.matched_rows() {
            None => other.key_id() == chosen.key_id() && other.start() < chosen.end() && chosen.start() < other.end(),
            Some(rows) => {
                2 * other.matched_rows().into_iter().flatten().filter(|row| rows.contains(row)).count() >= rows.len()
            }
        };
        let room = (MOST_ROWS / self.scores.len()).clamp(1, 3);
        Ok([chosen].into_iter().chain(self.spurious.keys().filter(overlaps)).take(room).cloned().collect())
    }

    /// The position of the first true window with the greatest `interest`.
    fn greatest<T: PartialOrd>(&self, interest: impl Fn(&Window, &Spread) -> Option<T>) -> Option<usize> {
        let interests = self.true_windows().map(|(window, spread)| interest(window, spread));
        let rated = interests.enumerate().filter_map(|(position, interest)| Some((position, interest?)));
        rated.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(position, _)| position)
    }

    /// Of the true windows that fit, that on which the settings differ most: in error, or else in latency.
    pub fn most_telling(&self, fits: impl Fn(&Window) -> bool, takes_latest_start: bool) -> Option<usize> {
        let spurious_starts: BTreeSet<_> =
            self.spurious.keys().map(|window| (window.key_id(), window.start())).collect();
        self.greatest(|window, Spread { error, latency, .. }| {
            let start = takes_latest_start.then_some(window.start());
            let is_scored = self.trial.scope.includes(window);
            // Of windows that are equally wrong, the first shows how the trouble began.
            let waits = if error.most > 0.0 { [0.0; 2] } else { [latency.most - latency.least, latency.most] };
            let is_replaced = spurious_starts.contains(&(window.key_id(), window.start()));
            fits(window).then_some((start, is_scored, [error.most - error.least, error.most], is_replaced, waits))
        })
    }

    /// The window from which errors are plainly larger than before, if a run of such leads up to the one at `peak`.
    pub fn onset(&self, peak: usize) -> Option<usize> {
        const RISE: f64 = 4.0;
        /// Smaller errors than this share of the peak's are no part of its trouble.
        const LEAST_SHARE: f64 = 0.15;
        /// With a mean of this share of it, there has been trouble from the start.
        const ALL_ALONG: f64 = 0.6;
        let worst = self.spreads[peak].error.most;
        let key = self.trial.truth.windows[peak].0.key_id();
        let earlier = self.true_windows().enumerate().take(peak);
        let earlier = earlier.filter(|(_, (window, _))| window.key_id() == key && self.trial.scope.includes(window));
        let (positions, errors): (Vec<_>, Vec<_>) = earlier.map(|(at, (_, spread))| (at, spread.error.most)).unzip();
        let mean = |errors: &[f64]| errors.iter().sum::<f64>() / errors.len() as f64;
        let usual = mean(&errors);
        if usual > ALL_ALONG * worst {
            return positions.first().copied();
        }
        // The running sum of each error's shortfall from the mean is greatest just before they rise.
        let sums = errors.iter().scan(0.0, |sum, error| {
            *sum += usual - error;
            Some(*sum)
        });
        let start = sums.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?.0 + 1;
        let (calm, troubled) = errors.split_at(start);
        let least = (RISE * mean(calm)).max(LEAST_SHARE * worst);
        (mean(troubled) > least).then(|| positions[start])
    }

    /// The scored window for which some setting took longest.
    pub fn slowest(&self) -> Option<usize> {
        self.greatest(|window, spread| self.trial.scope.includes(window).then_some(spread.latency.most))
    }

    /// The scored window with the worst first result, if any is wrong.
    pub fn most_wrong(&self) -> Option<usize> {
        self.greatest(|window, spread| {
            (self.trial.scope.includes(window) && spread.wrong > 0).then_some(spread.error.most)
        })
    }

    /// When the last setting gave its first result for the true window at this position.
    pub fn last_first_result(&self, position: usize) -> Option<Nanos> {
        self.spreads[position].last_at
    }

    fn no_window(&self, time: Option<Nanos>) -> Error {
        let Some(((first, _), time)) = self.trial.truth.windows.first().zip(time) else {
            return Error::input("there is no true window to explain. Check that the query fits the stream");
        };
        let [time, start] = [time, first.start()].map(|time| self.trial.time_format().show(time));
        Error::input(format!("no true window contains {time}. The first starts at {start}; give a time in one"))
    }
}
