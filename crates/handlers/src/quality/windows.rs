//! Follows each window from its first event until no more should come, and answers it by the chosen setting.
//!
//! Windows are closed one by one, so the watermark only clears away old ones, far behind.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use straggler_core::collections::Slots;
use straggler_core::time::NEVER;
use straggler_core::{Accumulator, Event, Following, Grid, Nanos, Operator, Window};

use super::base::Base;
use super::cohort::{Answer, Cohort, Shadow};
use super::judge::Judge;
use super::pace::{Delays, Pace};
use super::rules::{Look, PATIENCE};
use super::sources::Sources;

/// A window is taken to be complete after so many times its longest delay, even if it has not been answered.
const QUIET: f64 = 16.0;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Appointment {
    at: Nanos,
    window: i64,
}

pub(super) struct Windows {
    judge: Judge,
    grid: Grid,
    empty: Accumulator,
    may_give_up: bool,
    pace: Pace,
    /// `None` if neither they nor a window's own delays are looked at.
    sources: Option<Sources>,
    cohorts: Slots<Cohort>,
    /// An appointment that is not its cohort's `visit` has been replaced.
    agenda: BinaryHeap<Reverse<Appointment>>,
    news: Vec<Range<i64>>,
    /// The lag of the latest answer by the rule.
    pub wait: Nanos,
    entries: usize,
}

impl Windows {
    pub fn new(judge: Judge, grid: Grid, empty: Accumulator, sources: Option<Sources>, may_give_up: bool) -> Self {
        let pace = Pace::new(grid.size());
        let (cohorts, agenda, news) = Default::default();
        Self { judge, grid, empty, may_give_up, pace, sources, cohorts, agenda, news, wait: 0, entries: 0 }
    }

    #[inline]
    pub fn entries(&self) -> usize {
        self.entries + self.agenda.len() + self.sources.as_ref().map_or(0, Sources::entries) + self.judge.entries()
    }

    #[inline]
    pub fn next_visit(&self) -> Nanos {
        self.agenda.peek().map_or(NEVER, |Reverse(first)| first.at)
    }

    pub fn following(&self) -> Following {
        self.judge.setting.describe(self.sources.as_ref().is_some_and(|sources| sources.gaps.has_had_any))
    }

    /// Learns from an event, before it is passed.
    #[inline]
    pub fn observe(&mut self, event: &Event, base: &mut Base, operator: &mut Operator) {
        let now = event.arrival();
        let grid = self.grid;
        self.judge.longest = self.judge.longest.max(event.delay() as f64);
        let delay = self.pace.observe(event.delay());
        self.sources.iter_mut().for_each(|sources| sources.observe(event, &mut self.news));
        operator.charge_bookkeeping(1 + u64::from(self.sources.is_some()));
        for window in grid.windows(event.time()) {
            let end = grid.end(window);
            if end <= operator.watermark() {
                continue;
            }
            let lag = now.saturating_sub(end);
            let cohort = self.cohorts.entry(window);
            cohort.delays = Delays { count: cohort.delays.count + 1.0, sum: cohort.delays.sum + delay };
            cohort.longest = cohort.longest.max(event.delay());
            let (_, shadow) = cohort.shadows.entry(event.key() as u32, || {
                self.entries += self.empty.entries();
                Shadow::new(grid.window(event.key() as u32, window), self.empty.clone())
            });
            if lag > shadow.ready {
                // Estimates take time, so those of answers far sooner than the present ones are not worked out.
                let is_near = lag >= self.wait / 3;
                let estimate = |window: &Window| Some(is_near.then(|| base.estimate(window, operator))??.value);
                self.entries += shadow.note_step(lag, cohort.looks.last().map_or(0, |look| look.lag), estimate);
            }
            self.entries += shadow.accumulator.add(event);
            operator.charge(1);
            operator.charge_bookkeeping(1 + u64::from(lag >= 0));
            if shadow.ready == NEVER && shadow.accumulator.has_result() {
                shadow.may_give_up = self.may_give_up;
                self.judge.admit(shadow, lag, cohort.released, self.pace.typical(), operator);
                self.plan_visit(window, lag.max(0));
            }
            if lag >= 0 {
                self.look(window, lag, true);
            }
        }
        while let Some(news) = self.news.pop() {
            let mut next = self.cohorts.first_from(news.start);
            while let Some(window) = next.filter(|window| *window < news.end && grid.end(*window) <= now) {
                self.look(window, now.saturating_sub(grid.end(window)), false);
                operator.charge_bookkeeping(1);
                next = self.cohorts.first_from(window + 1);
            }
        }
    }

    fn plan_visit(&mut self, window: i64, lag: Nanos) {
        let cohort = self.cohorts.entry(window);
        if cohort.visit.is_none_or(|planned| lag < planned) {
            cohort.visit = Some(lag);
            self.agenda.push(Reverse(Appointment { at: self.grid.end(window).saturating_add(lag), window }));
        }
    }

    /// Looks at a cohort that has ended. `has_grown` says that it has a new event.
    fn look(&mut self, window: i64, lag: Nanos, has_grown: bool) {
        let cohort = self.cohorts.entry(window);
        let sources = self.sources.as_ref();
        let typical = if sources.is_some() { self.pace.typical_of(cohort.delays) } else { self.pace.typical() };
        let laggard = sources.and_then(|sources| sources.laggard(window));
        let since = cohort.looks.last().filter(|last| last.laggard == laggard).map_or(lag, |last| last.since);
        let tolerated = self.judge.goal.account().map_or(0.0, |account| account.tolerance * cohort.delays.count);
        let has_gaps = sources.is_some_and(|sources| sources.gaps.missing(window) > tolerated);
        let look = Look { lag, typical, longest: typical.max(cohort.longest as f64), laggard, since, has_gaps };
        let is_news = cohort.note_look(look);
        self.entries += usize::from(is_news);
        let visit = match cohort.released {
            None if is_news => {
                // If the followed wait is far too long, the race should not have to sit it out to learn that.
                cohort.judgement = laggard.is_none().then(|| lag.max((QUIET * look.longest) as Nanos));
                self.judge.setting.due(&look).max(lag).min(cohort.judgement.unwrap_or(NEVER))
            }
            // Late events are judged a few at a time.
            Some(_) if is_news || has_grown => {
                *cohort.judgement.get_or_insert(lag.saturating_add((lag / 2).max(typical as Nanos)))
            }
            _ => return,
        };
        self.plan_visit(window, visit);
    }

    /// Visits each cohort whose time has come.
    #[inline(never)]
    pub fn wake(&mut self, base: &mut Base, operator: &mut Operator) {
        let now = operator.now();
        if self.judge.choose(self.pace.typical(), self.agenda.len(), operator) {
            // The new setting may answer sooner.
            for window in Vec::from_iter(self.agenda.iter().map(|Reverse(planned)| planned.window)) {
                let waiting = self.cohorts.get(window).filter(|cohort| cohort.released.is_none());
                if let Some(look) = waiting.and_then(|cohort| cohort.looks.last()) {
                    self.plan_visit(window, self.judge.setting.due(look).max(look.lag));
                    operator.charge_bookkeeping(1);
                }
            }
        }
        while self.next_visit() <= now {
            let Some(Reverse(Appointment { at, window })) = self.agenda.pop() else { break };
            let end = self.grid.end(window);
            let is_due = |planned: &mut Nanos| end.saturating_add(*planned) == at;
            if self.cohorts.get_mut(window).is_some_and(|cohort| cohort.visit.take_if(is_due).is_some()) {
                self.visit(window, now.saturating_sub(end), base, operator);
            }
        }
        self.forget(base, operator);
    }

    /// Answers and judges what is due of a cohort.
    fn visit(&mut self, window: i64, lag: Nanos, base: &mut Base, operator: &mut Operator) {
        if self.cohorts.entry(window).looks.is_empty() {
            self.look(window, lag, false);
        }
        let cohort = self.cohorts.entry(window);
        let typical = self.pace.typical();
        // Most misses show within as long again, and nearly all within the longest delay.
        let shown = lag.saturating_add(lag.max(typical as Nanos)).min(self.judge.longest as Nanos).max(lag);
        let mut next = NEVER;
        if let (None, Some(look)) = (cohort.released, cohort.looks.last()) {
            match self.judge.setting.due(look) {
                due if due > lag => next = due,
                _ => (cohort.released, cohort.judgement, self.wait) = (Some(lag), Some(shown), lag),
            }
        }
        let is_due = |shadow: &&mut Shadow| cohort.released.is_some() && matches!(shadow.answer, Answer::Open);
        for shadow in cohort.shadows.values_mut().filter(is_due) {
            if shadow.ready > lag {
                next = next.min(shadow.ready);
                continue;
            }
            cohort.judgement.get_or_insert(shown);
            let estimate = base.estimate(&shadow.window, operator);
            if let Some(estimate) = estimate {
                self.entries += shadow.note_step(lag.saturating_add(1), NEVER, |_| Some(estimate.value));
            }
            let estimate = estimate.filter(|_| self.judge.setting.estimates);
            base.close(&shadow.window, estimate, operator);
            shadow.answer = Answer::Given(estimate.map_or_else(|| shadow.accumulator.value(), |it| it.value.into()));
        }
        if cohort.judgement.take_if(|due| *due <= lag).is_some() {
            self.entries -= cohort.entered.len();
            self.judge.judge(cohort, typical, operator);
            self.entries += cohort.entered.len();
        }
        let next = next.min(cohort.judgement.unwrap_or(NEVER));
        if next < NEVER {
            self.plan_visit(window, next);
        }
    }

    /// Moves the watermark past the cohorts that are done with, and that no event should reach any more.
    fn forget(&mut self, base: &mut Base, operator: &mut Operator) {
        let now = operator.now();
        let mut watermark = now.saturating_sub((2.0 * self.judge.longest) as Nanos);
        if let Some(sources) = &mut self.sources {
            // A silent source may be storing events. Only if they find their windows does the race learn of that.
            let given_up = now.saturating_sub(self.grid.slide().saturating_mul(PATIENCE[0]));
            watermark = watermark.min(sources.slowest_after(given_up).unwrap_or(NEVER) - 1);
            sources.gaps.cleared = operator.watermark();
        }
        while let Some(first) = self.cohorts.first().filter(|first| self.grid.end(*first) <= watermark) {
            let cohort = self.cohorts.entry(first);
            if cohort.visit.is_some() {
                watermark = self.grid.end(first) - 1;
                break;
            }
            self.entries -= cohort.entries();
            self.cohorts.pop_first();
        }
        base.advance(watermark, operator);
    }
}
