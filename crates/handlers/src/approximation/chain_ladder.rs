//! A histogram of how long after a window's end its events arrive, learned by the chain ladder method.
//!
//! Each rung is an age. The growth of windows from one rung to the next is learned only from windows that have
//! reached both, so long delays that are still in flight do not make the young windows look complete.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use straggler_core::collections::Slots;
use straggler_core::time::NEVER;
use straggler_core::{Event, Grid, Nanos, Operator};

/// A rung remembers about this many events, and at least this many windows.
const MEMORY_EVENTS: f64 = 10_000.0;
const MEMORY_WINDOWS: f64 = 20.0;
/// No value is larger than this, so no estimate overflows.
const LARGEST_FACTOR: f64 = 1e100;
/// However long the tail, no more windows than this are followed, besides the open ones.
const MOST_FOLLOWED: usize = 2048;

struct Rung {
    age: Nanos,
    /// Fading sums of the windows' counts at this age and at the next.
    count: f64,
    next_count: f64,
    /// The growth from this age to the last that has been seen.
    factor: f64,
}

#[derive(Default)]
struct Cohort {
    count: f64,
    count_at_rung: f64,
}

pub(super) struct ChainLadder {
    grid: Grid,
    rungs: Vec<Rung>,
    rungs_reached: usize,
    cohorts: Slots<Cohort>,
    /// When each followed window reaches its next rung.
    schedule: BinaryHeap<Reverse<(Nanos, i64, usize)>>,
    /// Earlier windows are forgotten, or began before the stream did.
    first_followed: Option<i64>,
    oldest_arrival: Nanos,
    /// The last age given to `answer_factor` with its factor, until the rungs change.
    remembered: Option<(Nanos, f64)>,
}

impl ChainLadder {
    pub fn new(grid: Grid, first_age: Nanos) -> Self {
        let first_step = (grid.size() / 32).max(2);
        let steps = std::iter::successors(Some((first_age, first_step)), |&(age, step)| {
            (age < NEVER).then(|| (age.saturating_add(step), step.saturating_add(step / 2)))
        });
        let rungs = steps.map(|(age, _)| Rung { age, count: 0.0, next_count: 0.0, factor: 1.0 }).collect();
        Self {
            grid,
            rungs,
            rungs_reached: 0,
            cohorts: Default::default(),
            schedule: Default::default(),
            first_followed: None,
            oldest_arrival: first_age,
            remembered: None,
        }
    }

    pub fn entries(&self) -> usize {
        self.cohorts.len() + self.rungs_reached
    }

    /// By how much a window of this age can be expected to grow.
    #[inline]
    pub fn factor(&self, age: Nanos) -> f64 {
        if age <= self.rungs[0].age {
            return self.rungs[0].factor;
        }
        let next = self.rungs[..=self.rungs_reached].partition_point(|rung| rung.age < age);
        if next > self.rungs_reached {
            return 1.0;
        }
        let low = &self.rungs[next - 1];
        let high = &self.rungs[next];
        low.factor + (high.factor - low.factor) * (age - low.age) as f64 / (high.age - low.age) as f64
    }

    /// The factor at the age at which answers are given, which seldom changes from one event to the next.
    #[inline]
    pub fn answer_factor(&mut self, age: Nanos) -> f64 {
        match self.remembered {
            Some((same, factor)) if same == age => factor,
            _ => self.remembered.insert((age, self.factor(age))).1,
        }
    }

    #[inline]
    pub fn observe(&mut self, event: &Event, operator: &mut Operator) {
        let now = event.arrival();
        if self.schedule.peek().is_some_and(|Reverse((time, ..))| *time < now) {
            self.climb(now, operator);
        }
        let first_followed = *self.first_followed.get_or_insert_with(|| self.grid.windows(now.saturating_sub(1)).end);
        for window in self.grid.windows(event.time()) {
            let end = self.grid.end(window);
            self.oldest_arrival = self.oldest_arrival.max(now.saturating_sub(end));
            if window >= first_followed {
                let cohort = self.cohorts.entry(window);
                cohort.count += 1.0;
                operator.charge(1);
                if cohort.count == 1.0 {
                    let rung = self.rungs.partition_point(|rung| rung.age < now.saturating_sub(end));
                    self.schedule.push(Reverse((end.saturating_add(self.rungs[rung].age), window, rung)));
                }
            }
        }
    }

    /// Learns from the windows that have reached a rung before `now`.
    fn climb(&mut self, now: Nanos, operator: &mut Operator) {
        // Twice the oldest age at which an event has arrived leaves room to see the tail grow.
        let followed_for = self.oldest_arrival.saturating_mul(2).saturating_add(self.grid.size());
        while let Some(&Reverse((_, window, rung))) = self.schedule.peek().filter(|Reverse((time, ..))| *time < now) {
            self.schedule.pop();
            operator.charge_bookkeeping(1);

            let Some(cohort) = self.cohorts.get_mut(window) else { continue };
            if let Some(below) = rung.checked_sub(1) {
                let fade = 1.0 - (cohort.count / MEMORY_EVENTS).min(1.0 / MEMORY_WINDOWS);
                let below = &mut self.rungs[below];
                below.count = below.count * fade + cohort.count_at_rung;
                below.next_count = below.next_count * fade + cohort.count;
                self.rungs_reached = self.rungs_reached.max(rung);
            }
            cohort.count_at_rung = cohort.count;
            match self.rungs.get(rung + 1).filter(|_| self.rungs[rung].age < followed_for) {
                Some(next) => {
                    self.schedule.push(Reverse((self.grid.end(window).saturating_add(next.age), window, rung + 1)))
                }
                None => self.forget_through(window),
            }
        }
        let most = MOST_FOLLOWED + self.grid.windows_per_event() as usize;
        while let Some(window) = self.cohorts.first().filter(|_| self.cohorts.len() > most) {
            self.forget_through(window);
        }
        self.remembered = None;
        let mut factor = 1.0;
        for rung in self.rungs[..self.rungs_reached].iter_mut().rev() {
            factor *= if rung.count > 0.0 { rung.next_count / rung.count } else { 1.0 };
            rung.factor = factor.min(LARGEST_FACTOR);
        }
    }

    fn forget_through(&mut self, window: i64) {
        while self.cohorts.first().is_some_and(|first| first <= window) {
            self.cohorts.pop_first();
        }
        self.first_followed = self.first_followed.max(Some(window + 1));
    }
}
