//! Follows the recent windows of one key, also after their answers, and so turns them into precedents.

use std::collections::VecDeque;

use straggler_core::time::NEVER;
use straggler_core::{Accumulator, Aggregate, Event, Grid, Interval, Nanos, Operator, Side, Window};

use super::lateness::Lateness;
use super::precedents::{self, Guess, Precedent, Question, Signs};

/// So many past windows are kept.
pub(super) const MEMORY: usize = 128;
/// So many earlier windows show how large a window should be.
const NEIGHBOURS: usize = 4;
/// A histogram's copy is let go once this share of the late events should have come.
const SETTLED: f64 = 0.99;
/// The memory spans at least so many times a window's size, and its typical lateness.
const SPANS: i64 = 8;

/// What is the same for all keys.
pub(super) struct Rules {
    pub grid: Grid,
    pub aggregate: Aggregate,
    pub empty: Accumulator,
    pub sides: Option<Vec<Option<Side>>>,
    /// The rising ages at which each window is looked at.
    pub ages: Vec<Nanos>,
    pub confidence: f64,
    /// Whether a sum has met a value below zero.
    pub has_negatives: bool,
}

impl Rules {
    /// The time from which a window's events count as late.
    fn due(&self, number: i64) -> Nanos {
        self.grid.end(number).saturating_add(self.ages[0])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    pub value: f64,
    interval: Interval,
}

impl Estimate {
    pub fn publish(&self, window: &Window, operator: &mut Operator) {
        operator.estimate(window, self.value, Some(self.interval));
    }
}

/// A window at one of the [ages](Rules::ages).
#[derive(Clone, Copy)]
struct Look {
    /// `None` if it had no result yet.
    value: Option<f64>,
    bulk: f64,
    /// Its bulk plus the mean of its neighbours'. Gains are taken to grow in step with this.
    size: f64,
    signs: Signs,
    guess: Option<Guess>,
}

struct Followed {
    number: i64,
    due: Nanos,
    /// `None` once it has been let go. `value` then keeps its last result.
    copy: Option<Accumulator>,
    /// The copy's result, as of the last look or late event.
    value: Option<f64>,
    /// For each side of a join: the number of events, or for a sum, their values without their signs.
    amounts: [f64; 2],
    /// One for each age that it has passed.
    looks: Vec<Option<Look>>,
    next_look: Nanos,
}

impl Followed {
    /// How much it holds. Sales and refunds both add to it.
    fn bulk(&self) -> f64 {
        self.amounts[0] * self.amounts[1]
    }

    fn look(&self, rung: usize) -> Option<&Look> {
        self.looks.get(rung)?.as_ref()
    }

    fn entries(&self) -> usize {
        self.copy.as_ref().map_or(0, Accumulator::entries) + self.looks.iter().flatten().count()
    }

    fn read_copy(&mut self) {
        if let Some(copy) = self.copy.as_ref().filter(|copy| copy.has_result() && self.amounts[0] > 0.0) {
            self.value = Some(copy.value().number());
        }
    }
}

pub(super) struct Series {
    /// In order. A window with no event is here only if it was asked about.
    windows: VecDeque<Followed>,
    lateness: Lateness,
    /// A fading mean over the late events, of the logarithm of how many windows late they were.
    octaves_late: f64,
    next_look: Nanos,
    entries: usize,
}

impl Default for Series {
    fn default() -> Self {
        Self {
            windows: VecDeque::new(),
            lateness: Lateness::default(),
            octaves_late: 0.0,
            next_look: NEVER,
            entries: 0,
        }
    }
}

impl Series {
    #[inline]
    pub fn entries(&self) -> usize {
        self.entries + self.lateness.entries()
    }

    /// By how many windows its newest is behind the one with this number.
    pub fn silence(&self, number: i64) -> i64 {
        self.windows.back().map_or(i64::MAX, |newest| number.saturating_sub(newest.number))
    }

    /// See [`Estimator::observe`](super::Estimator::observe).
    #[inline(always)]
    pub fn add(&mut self, event: &Event, side: usize, rules: &Rules, operator: &mut Operator) -> Option<i64> {
        let now = event.arrival();
        if self.next_look < now {
            self.take_looks(now - 1, rules, operator);
        }
        // A value of zero still makes a window non-empty.
        let amount = if rules.aggregate == Aggregate::Sum && side == 0 { event.value().abs().max(1e-100) } else { 1.0 };
        let mut expected = None;
        for number in rules.grid.windows(event.time()) {
            let Some(position) = self.find(number).ok().or_else(|| self.follow(number, now, rules)) else { continue };
            let window = &mut self.windows[position];
            let (before, is_first) = (window.bulk(), window.amounts[side] == 0.0);
            window.amounts[side] += amount;
            self.entries += window.copy.as_mut().map_or(0, |copy| copy.add(event));
            operator.charge(1);
            if now > window.due {
                self.note_late(position, before, now, rules);
                operator.charge_bookkeeping(1);
            }
            if is_first && rules.aggregate.is_additive() {
                expected = expected.max(self.last_expected(position, now, rules));
            }
        }
        expected
    }

    /// The position of a window, or where it would be.
    #[inline(always)]
    fn find(&self, number: i64) -> Result<usize, usize> {
        // Most keys have an event in each recent window.
        let behind = self.windows.back().map_or(-1, |newest| newest.number.wrapping_sub(number));
        let likely = self.windows.len().wrapping_sub(1).wrapping_sub(behind as usize);
        if self.windows.get(likely).is_some_and(|window| window.number == number) {
            return Ok(likely);
        }
        self.windows.binary_search_by_key(&number, |window| window.number)
    }

    /// Of the past windows, one in so many is kept. So the memory reaches far enough back, however short the slide.
    fn stride(&self, rules: &Rules) -> i64 {
        let reach = (libm::exp2(self.octaves_late) as i64).max(rules.grid.windows_per_event() as i64);
        (reach.saturating_mul(SPANS) / MEMORY as i64).max(1)
    }

    /// Starts to follow a window, unless it is a past one that would not be kept.
    #[cold]
    fn follow(&mut self, number: i64, now: Nanos, rules: &Rules) -> Option<usize> {
        let due = rules.due(number);
        let mut position = self.find(number).unwrap_or_else(|position| position);
        let is_full = self.windows.get(MEMORY).is_some_and(|window| window.due < now);
        let is_crowded = || {
            position.checked_sub(1).map_or(is_full, |before| number - self.windows[before].number < self.stride(rules))
        };
        if due < now && is_crowded() {
            self.note_lateness(now.saturating_sub(due), rules);
            return None;
        }
        while position > 0 && self.windows.get(MEMORY).is_some_and(|window| window.due < now) {
            self.remove(0);
            position -= 1;
        }
        let end = rules.grid.end(number);
        let passed = rules.ages.partition_point(|age| end.saturating_add(*age) < now);
        let next_look = rules.ages.get(passed).map_or(NEVER, |age| end.saturating_add(*age));
        let amounts = [0.0, if rules.sides.is_some() { 0.0 } else { 1.0 }];
        let copy = Some(rules.empty.clone());
        let window = Followed { number, due, copy, value: None, amounts, looks: vec![None; passed], next_look };
        self.entries += window.entries();
        self.next_look = self.next_look.min(next_look);
        self.windows.insert(position, window);
        Some(position)
    }

    fn remove(&mut self, position: usize) {
        self.entries -= self.windows.remove(position).map_or(0, |window| window.entries());
    }

    fn note_lateness(&mut self, lateness: Nanos, rules: &Rules) {
        let octaves = (lateness / rules.grid.slide()).max(1).ilog2();
        self.octaves_late += (f64::from(octaves) - self.octaves_late) / MEMORY as f64;
    }

    /// The window's bulk has grown from `before`.
    #[inline(never)]
    fn note_late(&mut self, position: usize, before: f64, now: Nanos, rules: &Rules) {
        let window = &mut self.windows[position];
        window.read_copy();
        let lateness = now.saturating_sub(window.due);
        // Old data that is sent again must not make the precedents look young. So only they are learned from.
        if let Some(look) = window.looks.iter().flatten().next() {
            self.lateness.add(lateness, (window.bulk() - before) / look.size);
        }
        self.note_lateness(lateness, rules);
    }

    /// If this window and the one before both have events, the next will be worth a look for as long as these took.
    #[cold]
    fn last_expected(&self, position: usize, now: Nanos, rules: &Rules) -> Option<i64> {
        let (window, before) = (&self.windows[position], self.windows.get(position.checked_sub(1)?)?);
        let is_run =
            window.bulk() > 0.0 && before.bulk() > 0.0 && window.number - before.number < 2 * self.stride(rules);
        let next = rules.grid.first_open(now.saturating_sub(rules.ages[0]));
        is_run.then(|| next + next.saturating_sub(window.number).clamp(0, MEMORY as i64) + NEIGHBOURS as i64)
    }

    /// Takes the looks that are due by `time`. None of the key's events has come since they were.
    #[inline(never)]
    fn take_looks(&mut self, time: Nanos, rules: &Rules, operator: &mut Operator) {
        let unfinished = self.windows.iter().rev().take_while(|window| window.next_look < NEVER).count();
        self.next_look = NEVER;
        for position in self.windows.len() - unfinished..self.windows.len() {
            while self.windows[position].next_look <= time {
                self.take_look(position, rules);
                operator.charge_bookkeeping(1);
            }
            self.next_look = self.next_look.min(self.windows[position].next_look);
        }
        self.thin(self.windows.len() - unfinished, time, rules);
    }

    fn take_look(&mut self, position: usize, rules: &Rules) {
        self.windows[position].read_copy();
        let window = &self.windows[position];
        let rung = window.looks.len();
        let earlier = || self.windows.range(..position).rev();
        let neighbours = || earlier().map(Followed::bulk).filter(|bulk| *bulk > 0.0).take(NEIGHBOURS);
        let bulk = window.bulk();
        let usual = neighbours().reduce(|sum, bulk| sum + bulk).map_or(bulk, |sum| sum / neighbours().count() as f64);
        let size = bulk + usual;
        let inflow =
            earlier().next().map_or(0.0, |before| before.bulk() - before.look(rung).map_or(0.0, |look| look.bulk));
        let signs = [bulk / size, inflow / size, size].map(f64::sqrt);
        let look = size.is_normal().then_some(Look { value: window.value, bulk, size, signs, guess: None });

        if rung == 0 {
            self.lateness.fade();
        }
        self.entries += usize::from(look.is_some());
        let window = &mut self.windows[position];
        window.looks.push(look);
        let next_age = rules.ages.get(rung + 1).filter(|age| *age - rules.ages[0] < self.lateness.oldest());
        window.next_look = next_age.map_or(NEVER, |age| rules.grid.end(window.number).saturating_add(*age));
    }

    /// Lets go of what is not needed of the `finished` windows, which come first and get no more looks.
    fn thin(&mut self, finished: usize, now: Nanos, rules: &Rules) {
        if rules.aggregate.keeps_values() {
            for window in self.windows.range_mut(..finished) {
                if window.copy.is_some() && self.lateness.share(0, now.saturating_sub(window.due)) >= SETTLED {
                    self.entries -= window.copy.take().map_or(0, |copy| copy.entries());
                }
            }
        }
        if finished >= 2 && self.windows[finished - 1].number - self.windows[finished - 2].number < self.stride(rules) {
            self.remove(finished - 1);
        }
    }

    /// See [`Estimator::estimate`](super::Estimator::estimate).
    pub fn estimate(&mut self, number: i64, rules: &Rules, operator: &mut Operator) -> Option<Estimate> {
        let now = operator.now();
        if self.find(number).is_err() {
            self.follow(number, rules.due(number), rules);
        }
        if self.next_look <= now {
            self.take_looks(now, rules, operator);
        }
        let position = self.find(number).ok()?;
        let rung = self.windows[position].looks.len().checked_sub(1)?;
        let mut look = *self.windows[position].look(rung)?;
        if look.guess.is_none() {
            look.guess = self.guess(position, rung, &look, rules, operator);
            self.windows[position].looks[rung] = Some(look);
        }
        self.estimate_from(&self.windows[position], rung, now, rules)
    }

    fn guess(
        &self,
        position: usize,
        rung: usize,
        look: &Look,
        rules: &Rules,
        operator: &mut Operator,
    ) -> Option<Guess> {
        let is_additive = rules.aggregate.is_additive();
        let is_empty = look.value.is_none();
        let (now, lateness) = (operator.now(), rules.ages[rung] - rules.ages[0]);
        let precedent = |window: &Followed| {
            let then = window.look(rung).filter(|then| then.value.is_none() == is_empty)?;
            let maturity = self.lateness.share(lateness, now.saturating_sub(window.due));
            let gain = window.value.unwrap_or(0.0) - then.value.unwrap_or(0.0);
            let gain = if is_additive { gain / maturity } else { gain };
            let error = then.guess.filter(|guess| guess.spread > 0.0).map(|guess| (gain - guess.gain) / guess.spread);
            let gain = if is_additive { gain * look.size / then.size } else { gain };
            let gain = if rules.aggregate == Aggregate::Count { gain.round() } else { gain };
            gain.is_finite().then_some(Precedent { signs: then.signs, gain, maturity, error })
        };
        let mut precedents = Vec::with_capacity(position);
        precedents.extend(self.windows.range(..position).filter_map(precedent));
        operator.charge_bookkeeping(precedents.len() as u64);
        let question = Question {
            signs: look.signs,
            size: look.size,
            is_empty,
            wants_gain: is_additive,
            confidence: rules.confidence,
        };
        precedents::guess(question, &precedents)
    }

    /// Brings the guess at a window's latest look up to date.
    fn estimate_from(&self, window: &Followed, rung: usize, now: Nanos, rules: &Rules) -> Option<Estimate> {
        let look = window.look(rung)?;
        let guess = look.guess.filter(|guess| look.value.is_some() || guess.gain != 0.0)?;
        let arrived = window.value.unwrap_or(0.0);
        // With one age, an answer is late only if the worker was busy. Then nothing has been read since the look.
        let since = if rules.ages.len() > 1 { now.saturating_sub(window.due) } else { 0 };
        let lateness = rules.ages[rung] - rules.ages[0];
        let come = if since > lateness { self.lateness.share(lateness, since) } else { 0.0 };
        let value = arrived + guess.gain * (1.0 - come);

        let bin =
            window.copy.as_ref().filter(|_| window.value.is_some()).map_or(arrived..=arrived, Accumulator::bounds);
        let expected = look.value.unwrap_or(0.0) + guess.gain;
        let low = (expected + guess.margins[0]).min(value) - (arrived - bin.start());
        let high = (expected + guess.margins[1]).max(value) + (bin.end() - arrived);
        let [value, low, high] = match rules.aggregate {
            Aggregate::Count => [value, low.max(arrived), high].map(f64::round),
            Aggregate::Sum if !rules.has_negatives => [value, low.max(arrived), high],
            Aggregate::Max => [value, arrived, high],
            Aggregate::Min => [value, low, arrived],
            _ => [value, low, high],
        };
        let interval = Interval { low, high, confidence: rules.confidence };
        [value, low, high].iter().all(|number| number.is_finite()).then_some(Estimate { value, interval })
    }
}
