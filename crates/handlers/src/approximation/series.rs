//! Follows the recent windows of one key, also after their answers, and so turns them into precedents.

use std::cell::OnceCell;
use std::collections::VecDeque;

use straggler_core::time::NEVER;
use straggler_core::{Accumulator, Event, Nanos, Operator};

use super::estimate::{Estimate, Present};
use super::lateness::Lateness;
use super::looks::{Look, Looks};
use super::numbered;
use super::precedents::Guess;
use super::rules::{MEMORY, Rules};

/// So many earlier windows show how large a window should be.
const NEIGHBOURS: usize = 4;
/// A window counts as no more than so many times as large as they are.
const MOST_OF_USUAL: f64 = 4.0;
/// A histogram's copy is let go once this share of the late events should have come.
const SETTLED: f64 = 0.99;
/// The memory spans at least so many times a window's size, and its typical lateness.
const SPANS: i64 = 8;

/// What an event adds to a window's [amounts](Followed::amounts).
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub side: usize,
    pub amount: f64,
}

struct Followed {
    number: i64,
    due: Nanos,
    /// `None` once it has been let go.
    copy: Option<Accumulator>,
    /// For each side of a join: the number of events, or for a sum, their values without their signs.
    amounts: [f64; 2],
    /// That of its first look, if it has had one.
    scale: Option<f64>,
    /// How many rungs it has passed.
    rungs: usize,
    next_look: Nanos,
    /// The guess at its latest look, once that has been asked for.
    guess: OnceCell<Option<Box<Guess>>>,
}

impl Followed {
    /// How much it holds. Sales and refunds both add to it.
    fn bulk(&self) -> f64 {
        self.amounts[0] * self.amounts[1]
    }

    /// Its copy, if that has a result.
    fn filled(&self) -> Option<&Accumulator> {
        self.copy.as_ref().filter(|_| self.bulk() > 0.0)
    }

    fn value(&self) -> Option<f64> {
        self.filled().map(|copy| copy.value().number())
    }

    fn entries(&self) -> usize {
        self.copy.as_ref().map_or(0, Accumulator::entries)
    }
}

#[derive(Default)]
pub(super) struct Series {
    /// In order. A window with no event is here only if it was asked about.
    windows: VecDeque<Followed>,
    /// The highest number that it has followed.
    newest: i64,
    /// One for each rung that a window has reached.
    looks: Vec<Looks>,
    lateness: Lateness,
    /// A fading mean over the late events, of the logarithm of how many windows late they were.
    octaves_late: f64,
    next_look: Nanos,
    entries: usize,
}

impl Series {
    pub fn new() -> Self {
        Self { newest: i64::MIN, next_look: NEVER, ..Self::default() }
    }

    #[inline]
    pub fn entries(&self) -> usize {
        self.entries + self.lateness.entries()
    }

    /// By how many windows its newest is behind the one with this number.
    pub fn silence(&self, number: i64) -> i64 {
        number.saturating_sub(self.newest)
    }

    /// Takes an event in the commonest case: its window is near the newest, has others of its side, and is not due.
    /// It is not for a histogram, whose state may grow.
    #[inline(always)]
    pub fn add_quickly(&mut self, number: i64, event: &Event, Part { side, amount }: Part) -> bool {
        let position = self.windows.len().wrapping_sub(1).wrapping_sub(self.newest.wrapping_sub(number) as usize);
        if let Some(window) = self.windows.get_mut(position)
            && window.number == number
            && event.arrival() <= window.due.min(self.next_look)
            && window.amounts[side] > 0.0
            && let Some(copy) = &mut window.copy
        {
            window.amounts[side] += amount;
            copy.add(event);
            return true;
        }
        false
    }

    /// Adds an event to one of its windows. See [`Estimator::observe`](super::Estimator::observe) for what it gives.
    pub fn add(
        &mut self,
        number: i64,
        event: &Event,
        Part { side, amount }: Part,
        rules: &Rules,
        operator: &mut Operator,
    ) -> Option<i64> {
        let now = event.arrival();
        if self.next_look < now {
            self.take_looks(now - 1, rules, operator);
        }
        let position = self.find(number).ok().or_else(|| self.follow(number, now, rules))?;
        let window = &mut self.windows[position];
        let (before, is_first) = (window.bulk(), window.amounts[side] == 0.0);
        window.amounts[side] += amount;
        self.entries += window.copy.as_mut().map_or(0, |copy| copy.add(event));
        if now > window.due {
            self.note_late(position, before, now, rules);
            operator.charge_bookkeeping(1);
        }
        if is_first && rules.aggregate.is_additive() { self.last_expected(position, now, rules) } else { None }
    }

    /// The position of a window, or where it would be.
    fn find(&self, number: i64) -> Result<usize, usize> {
        numbered::find(&self.windows, number, |window| window.number)
    }

    /// Of the past windows, one in so many is kept. So the memory reaches far enough back, however short the slide.
    fn stride(&self, rules: &Rules) -> i64 {
        let reach = (libm::exp2(self.octaves_late) as i64).max(rules.grid.windows_per_event() as i64);
        (reach.saturating_mul(SPANS) / MEMORY as i64).max(1)
    }

    /// Starts to follow a window, unless it is a past one that would not be kept.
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
        let window =
            Followed { number, due, copy, amounts, scale: None, rungs: passed, next_look, guess: OnceCell::new() };
        self.entries += window.entries();
        self.next_look = self.next_look.min(next_look);
        self.newest = self.newest.max(number);
        self.windows.insert(position, window);
        Some(position)
    }

    fn remove(&mut self, position: usize) {
        let Some(window) = self.windows.remove(position) else { return };
        let looks: usize = self.looks.iter_mut().map(|looks| usize::from(looks.remove(window.number))).sum();
        self.entries -= window.entries() + looks;
    }

    fn note_lateness(&mut self, lateness: Nanos, rules: &Rules) {
        let octaves = (lateness / rules.grid.slide()).max(1).ilog2();
        self.octaves_late += (f64::from(octaves) - self.octaves_late) / MEMORY as f64;
    }

    /// The window's bulk has grown from `before`.
    fn note_late(&mut self, position: usize, before: f64, now: Nanos, rules: &Rules) {
        let window = &self.windows[position];
        if let Some(value) = window.value() {
            for looks in self.looks.iter_mut().take(window.rungs) {
                looks.update(window.number, value, window.bulk(), rules);
            }
        }
        let lateness = now.saturating_sub(window.due);
        // Old data that is sent again must not make the precedents look young. So only they are learned from.
        if let Some(scale) = window.scale {
            self.lateness.add(lateness, (window.bulk() - before) / scale);
        }
        self.note_lateness(lateness, rules);
    }

    /// If this window and the one before both have events, the next will be worth a look for as long as these took.
    fn last_expected(&self, position: usize, now: Nanos, rules: &Rules) -> Option<i64> {
        let (window, before) = (&self.windows[position], self.windows.get(position.checked_sub(1)?)?);
        let is_run =
            window.bulk() > 0.0 && before.bulk() > 0.0 && window.number - before.number < 2 * self.stride(rules);
        let next = rules.grid.first_open(now.saturating_sub(rules.ages[0]));
        is_run.then(|| next + next.saturating_sub(window.number).clamp(0, MEMORY as i64) + NEIGHBOURS as i64)
    }

    /// Takes the looks that are due by `time`. None of the key's events has come since they were.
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
        let window = &self.windows[position];
        let Followed { number, due, rungs: rung, .. } = *window;
        self.looks.resize_with(self.looks.len().max(rung + 1), Looks::default);
        let earlier = || self.windows.range(..position).rev();
        let neighbours = earlier().map(Followed::bulk).filter(|bulk| *bulk > 0.0).take(NEIGHBOURS);
        let usual = median(neighbours);
        let bulk = window.bulk();
        // One huge row says nothing of how large the late ones will be.
        let own = bulk.min(MOST_OF_USUAL * usual.unwrap_or(bulk));
        // A window that was first met late may come to a rung after a newer one has. Its look would be out of date.
        let is_in_turn = self.looks[rung].newest().is_none_or(|newest| newest.number < number);
        let scale = Some(own + usual.unwrap_or(bulk)).filter(|scale| scale.is_normal() && is_in_turn);
        if let Some(scale) = scale {
            let then = |number| self.looks[rung].newest().filter(|look| look.number == number).map(|look| look.bulk);
            let inflow = earlier().next().map_or(0.0, |before| before.bulk() - then(before.number).unwrap_or(0.0));
            let clues = [(own / scale).sqrt(), (inflow / scale).min(MOST_OF_USUAL).sqrt(), libm::log(scale)]
                .map(|clue| clue as f32);
            let (value, has_neighbours) = (window.value().unwrap_or(0.0), usual.is_some());
            self.looks[rung].push(Look { number, due, value, bulk, scale, has_neighbours }, clues);
            self.entries += 1;
        }
        if rung == 0 {
            self.lateness.fade();
        }
        let next = rules.lateness(rung + 1).filter(|lateness| *lateness < self.lateness.oldest());
        let window = &mut self.windows[position];
        window.scale = window.scale.or(scale);
        window.rungs += 1;
        window.next_look = next.map_or(NEVER, |lateness| due.saturating_add(lateness));
        window.guess.take();
    }

    /// Lets go of what is not needed of the `finished` windows, which come first and get no more looks.
    fn thin(&mut self, finished: usize, now: Nanos, rules: &Rules) {
        if rules.aggregate.keeps_values() {
            for window in self.windows.range_mut(..finished) {
                if window.copy.is_some() && self.lateness.maturity(0, now.saturating_sub(window.due)) >= SETTLED {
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
        // With one age, the answer comes after it only if the worker was busy, and then nothing has been read since.
        let time = if rules.ages.len() == 1 { rules.due(number) } else { now };
        if self.find(number).is_err() {
            self.follow(number, time, rules);
        }
        if self.next_look <= time {
            self.take_looks(time, rules, operator);
        }
        let window = &self.windows[self.find(number).ok()?];
        let rung = window.rungs.checked_sub(1)?;
        let looked = rules.lateness(rung)?;
        let maturity = |due: Nanos| self.lateness.maturity(looked, now.saturating_sub(due));
        let guess = window
            .guess
            .get_or_init(|| self.looks.get_mut(rung)?.guess(number, maturity, rules, operator).map(Box::new));
        let since = time.saturating_sub(window.due);
        let present = Present {
            arrived: window.value().unwrap_or(0.0),
            bounds: window.filled().map_or(0.0..=0.0, Accumulator::bounds),
            left: if since > looked { self.lateness.left(looked, since) } else { 1.0 },
        };
        Estimate::new(guess.as_ref()?, present, rules)
    }
}

/// Of at most [`NEIGHBOURS`] numbers. Unlike their mean, it takes no notice of one spike.
fn median(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let mut room = [0.0; NEIGHBOURS];
    let count = room.iter_mut().zip(numbers).map(|(place, number)| *place = number).count();
    room[..count].sort_unstable_by(f64::total_cmp);
    Some(room[count.checked_sub(1)? / 2].midpoint(room[count / 2]))
}
