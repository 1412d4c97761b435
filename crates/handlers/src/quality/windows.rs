//! Follows each window from its first event until no more should come, and answers it when the goal says so.
//!
//! A *cohort* is one window of all keys. It is looked at when it ends, and then whenever the last look says.
//! Windows are closed one by one, so the watermark only clears away old ones, far behind.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use straggler_core::collections::{Keyed, Slots};
use straggler_core::time::NEVER;
use straggler_core::{Accumulator, Event, Grid, Nanos, Operator, Window};

use super::base::Base;
use super::classes::Likeness;
use super::goal::{Decision, Goal, Look};
use super::pace::{Delays, Habits, Pace, from_octaves};
use super::shadow::{Answer, Shadow, Step};
use super::sources::{Arrival, Owed, Sources};
use super::span::{Part, Span};

/// Two looks at a cohort are apart by at least this share of its lag, or of its level if that is more.
const FINEST_STEP: f64 = 1.0 / 32.0;
/// A window that is this many times older than at its answer is unlikely to change much.
const SETTLED: Nanos = 4;
/// Memory lasts at least this many times the longest delay. If it did not, misses would be forgotten before they showed.
const MEMORY_DELAYS: f64 = 16.0;
/// Each event and each look pays for asking so many sources what they owe. So many sources cost no more than few.
const SOURCES_PER_STEP: usize = 32;

struct Cohort<Notes> {
    shadows: Keyed<Shadow<Notes>>,
    spans: Keyed<Span>,
    delays: Delays,
    /// What all sources owed it, when they were last asked.
    owed: Owed,
    next_look: Nanos,
    /// The earliest time for the look after the last.
    rested: Nanos,
    open: usize,
}

impl<Notes> Default for Cohort<Notes> {
    fn default() -> Self {
        Self {
            shadows: Default::default(),
            spans: Default::default(),
            delays: Default::default(),
            owed: Default::default(),
            next_look: NEVER,
            rested: Nanos::MIN,
            open: 0,
        }
    }
}

#[derive(Default)]
struct Key {
    habits: Habits,
    /// The source of all its events, if they have had only one.
    source: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Appointment {
    at: Nanos,
    window: i64,
}

/// What is looked at besides the delays of the whole stream.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    None,
    /// Each window's own delays, its key, and the silences and beats of its sources.
    Arrivals,
    /// Sequence numbers too.
    Numbers,
}

pub(super) struct Windows<G: Goal> {
    goal: G,
    grid: Grid,
    empty: Accumulator,
    /// Whether sources and keys are told apart at all.
    reads_evidence: bool,
    reads_numbers: bool,
    pace: Pace,
    sources: Option<Sources>,
    keys: Keyed<Key>,
    cohorts: Slots<Cohort<G::Notes>>,
    /// An appointment that is not its cohort's `next_look` has been replaced.
    agenda: BinaryHeap<Reverse<Appointment>>,
    /// The longest recent delay.
    longest: f64,
    /// The newest cohort that has been looked at, and the clock at that time.
    newest: Option<Appointment>,
    allowance: usize,
    /// The lag of the latest answer.
    pub wait: Nanos,
    entries: usize,
}

impl<G: Goal> Windows<G> {
    pub fn new(goal: G, grid: Grid, empty: Accumulator, sources: usize, evidence: Evidence) -> Self {
        let reads_evidence = evidence != Evidence::None;
        Self {
            goal,
            grid,
            empty,
            reads_evidence,
            reads_numbers: evidence == Evidence::Numbers && G::READS_SOURCES,
            pace: Pace::new(grid.size()),
            sources: (reads_evidence && G::READS_SOURCES).then(|| Sources::new(sources)),
            keys: Default::default(),
            cohorts: Default::default(),
            agenda: Default::default(),
            longest: 0.0,
            newest: None,
            allowance: 0,
            wait: 0,
            entries: 0,
        }
    }

    #[inline]
    pub fn entries(&self) -> usize {
        let sources = self.sources.as_ref().map_or(0, Sources::entries);
        self.entries + self.keys.len() + self.agenda.len() + sources + self.goal.entries()
    }

    #[inline]
    pub fn next_look(&self) -> Nanos {
        self.agenda.peek().map_or(NEVER, |Reverse(first)| first.at)
    }

    /// Learns from an event, before it is passed.
    #[inline]
    pub fn observe(&mut self, event: &Event, clock: Nanos, base: &mut Base, operator: &mut Operator) {
        self.longest = self.longest.max(clock.saturating_sub(event.time()) as f64);
        let plain = Arrival { delay: event.delay(), was_given_up: false };
        let number = if self.reads_numbers { event.sequence() } else { None };
        let arrival = self.sources.as_mut().map_or(plain, |sources| sources.observe(event, number.is_some()));
        let delay = self.pace.observe(arrival.delay);
        let is_marked =
            number.is_some() || self.sources.as_ref().is_some_and(|sources| sources.is_regular(event.source()));
        let (_, key) = self.keys.entry(event.key() as u32, || Key { source: Some(event.source()), ..Key::default() });
        key.source = key.source.filter(|source| *source == event.source());
        self.allowance += SOURCES_PER_STEP;
        operator.charge_bookkeeping(1 + u64::from(self.sources.is_some()));

        for (index, window) in self.grid.windows(event.time()).enumerate() {
            let end = self.grid.end(window);
            if end <= operator.watermark() {
                continue;
            }
            let cohort = self.cohorts.entry(window);
            let lag = clock.saturating_sub(end);
            cohort.delays.add(delay);
            if is_marked {
                let new_span = || {
                    self.entries += 1;
                    Span::new(event.time(), number)
                };
                let (_, span) = cohort.spans.entry(event.source() as u32, new_span);
                span.add(event.time(), number);
            }
            let mut look = NEVER;
            let (_, shadow) = cohort.shadows.entry(event.key() as u32, || {
                self.entries += self.empty.entries();
                let own = self.grid.windows_of(event).nth(index).expect("it has as many windows as numbers");

                Shadow::new(own, self.empty.clone())
            });
            if lag >= 0 {
                // Estimates take time, so those of answers far sooner than the present ones are not worked out.
                let is_near = lag >= self.wait / 8;
                let estimate = |window: &Window| Some(is_near.then(|| base.estimate(window, operator))??.value);
                self.entries += shadow.note_step(lag, estimate);
            }
            if shadow.answer.is_some() && !shadow.is_changed {
                // Late events are judged a few at a time.
                look = clock.saturating_add(lag.max(0) / 4).max(cohort.rested);
            }
            shadow.is_excused |= arrival.was_given_up;
            let had_result = shadow.has_result();
            self.entries += shadow.add(event, delay);
            if !had_result && shadow.has_result() {
                look = end.saturating_add(self.goal.earliest()).max(cohort.rested);
                cohort.open += 1;
                if !self.goal.can_afford(lag) {
                    operator.close(&shadow.window);
                }
            }
            operator.charge(1);
            operator.charge_bookkeeping(1 + u64::from(is_marked) + u64::from(lag >= 0));
            if look < cohort.next_look {
                cohort.next_look = look;
                self.agenda.push(Reverse(Appointment { at: look, window }));
            }
        }
    }

    /// Looks at each cohort whose time has come.
    #[inline(never)]
    pub fn look(&mut self, clock: Nanos, base: &mut Base, operator: &mut Operator) {
        if let Some(sources) = &mut self.sources {
            sources.level = from_octaves(self.pace.mean());
        }
        while let Some(&Reverse(Appointment { at, window })) =
            self.agenda.peek().filter(|Reverse(first)| first.at <= clock)
        {
            self.agenda.pop();
            if self.cohorts.get(window).is_some_and(|cohort| cohort.next_look == at) {
                self.fade(window, clock);
                // Taken out, so that its neighbours can be read while it changes.
                let mut cohort = std::mem::take(self.cohorts.entry(window));
                cohort.next_look = self.look_at(window, &mut cohort, clock, base, operator);
                if cohort.next_look < NEVER {
                    self.agenda.push(Reverse(Appointment { at: cohort.next_look, window }));
                }
                *self.cohorts.entry(window) = cohort;
            }
        }
        self.goal.observe(operator.answered());
        self.forget(clock, base, operator);
    }

    /// Lets memory fade by one step for each new cohort.
    fn fade(&mut self, window: i64, clock: Nanos) {
        let newest = self.newest.get_or_insert(Appointment { at: clock, window });
        if window > newest.window {
            let elapsed = clock.saturating_sub(std::mem::replace(newest, Appointment { at: clock, window }).at) as f64;
            let step = (1.0 / self.goal.memory()).min(elapsed / (MEMORY_DELAYS * self.longest.max(1.0)));
            self.goal.classes().faded += step;
            self.longest *= 1.0 - 1.0 / self.goal.memory();
        }
    }

    /// Answers and judges a cohort's windows as needed, and gives the time of the next look.
    fn look_at(
        &mut self,
        window: i64,
        cohort: &mut Cohort<G::Notes>,
        clock: Nanos,
        base: &mut Base,
        operator: &mut Operator,
    ) -> Nanos {
        let end = self.grid.end(window);
        let lag = clock.saturating_sub(end);
        let common = self.pace.of_cohort(cohort.delays);
        let stride = (lag as f64).max(from_octaves(common));
        let soonest = lag.saturating_add((FINEST_STEP * stride).max(1.0) as Nanos);
        // Beats and numbers can show a window to be complete long before its wait is over. That is learned by looking.
        let has_marks = self.sources.as_ref().is_some_and(|sources| sources.has_marks);
        let latest = if has_marks { lag.saturating_add(stride as Nanos) } else { NEVER };
        self.allowance += SOURCES_PER_STEP;
        let sources = self.sources.as_ref().map_or(0, Sources::len);
        if cohort.open > 0 && self.allowance >= sources {
            self.allowance -= sources;
            operator.charge_bookkeeping(sources as u64);
            cohort.owed = self.owed(window, &cohort.spans, cohort.delays.count, 0..sources, operator.now());
        }

        let mut next = NEVER;
        for shadow in cohort.shadows.values_mut().filter(|shadow| shadow.has_result()) {
            if shadow.answer.is_none() {
                let key = shadow.window.key();
                let (_, Key { habits, source }) = self.keys.entry(key as u32, Key::default);
                let (level, size) = if self.reads_evidence {
                    (self.pace.of_window(common, habits, shadow.delays), habits.size().unwrap_or(shadow.delays.count))
                } else {
                    (common, 1.0)
                };
                // A key with a source of its own has nothing to fear from the others.
                let own_source =
                    source.filter(|source| self.sources.as_ref().is_some_and(|all| all.sends_only(*source, key)));
                let owed = own_source.map_or(cohort.owed, |source| {
                    self.owed(window, &cohort.spans, shadow.delays.count, source..source + 1, operator.now())
                });
                let class = self.goal.classes().position(Likeness::new(level, size, owed.is_counted));
                let level = from_octaves(level);
                operator.charge_bookkeeping(1);
                let look = Look { lag, level, class, owed, reach: self.reach() };
                let wait = match self.goal.decide(look, &mut shadow.notes) {
                    Decision::After(wait) => wait,
                    Decision::Hold => soonest,
                };
                if wait > lag {
                    next = next.min(wait).min(latest);
                    continue;
                }
                let estimate = base.estimate(&shadow.window, operator);
                let step = Step { lag, value: shadow.value(), estimate: estimate.map(|estimate| estimate.value) };
                let compensated = self.goal.compensates();
                base.close(&shadow.window, estimate.filter(|_| compensated), operator);
                shadow.answer = Some(Answer { step, compensated, level, class, faded: self.goal.classes().faded });
                let (_, key) = self.keys.entry(key as u32, Key::default);
                key.habits.learn(shadow.delays, common);
                (cohort.open, self.wait) = (cohort.open - 1, lag);
            }
            if std::mem::take(&mut shadow.is_changed) {
                operator.charge_bookkeeping(1);
                self.goal.judge(shadow);
            }
            if let Some(answer) = shadow.answer.as_ref().filter(|_| shadow.steps.len() > 1) {
                let settled = answer.step.lag.max(answer.level as Nanos).saturating_mul(SETTLED);
                if lag >= settled {
                    self.entries -= shadow.entries();
                    self.goal.thin(shadow);
                    self.entries += shadow.entries();
                } else {
                    next = next.min(settled);
                }
            }
        }
        cohort.rested = end.saturating_add(soonest);
        if next == NEVER { NEVER } else { end.saturating_add(next.max(soonest)) }
    }

    /// The share of a window that these sources still owe, where `arrived` events are there.
    fn owed(&self, window: i64, spans: &Keyed<Span>, arrived: f64, asked: Range<usize>, now: Nanos) -> Owed {
        let Some(sources) = &self.sources else { return Owed::default() };
        let apart = self.grid.windows_per_event() as i64;
        let [before, after] = [-apart, apart].map(|apart| self.cohorts.get(window.saturating_add(apart)));
        let mut sum = Owed { is_counted: true, ..Owed::default() };
        for source in asked {
            let [before, after] = [before, after].map(|cohort| cohort?.spans.get(source as u32));
            let start = self.grid.start(window);
            let end = self.grid.end(window);
            let owed = sources.owed(source, &Part { start, end, before, own: spans.get(source as u32), after }, now);
            sum = Owed {
                skipped: sum.skipped + owed.skipped,
                silent: sum.silent + owed.silent,
                is_counted: sum.is_counted && owed.is_counted,
            };
        }
        Owed { skipped: sum.skipped / (sum.skipped + arrived), silent: sum.silent / (sum.silent + arrived), ..sum }
    }

    /// No event is expected this long after its window's end.
    fn reach(&self) -> Nanos {
        (2.0 * self.longest) as Nanos
    }

    /// Moves the watermark past the cohorts that are answered and out of reach.
    fn forget(&mut self, clock: Nanos, base: &mut Base, operator: &mut Operator) {
        // A window may have no event yet because its source is silent.
        let reach = self.reach().max(self.sources.as_ref().map_or(0, |sources| sources.patience() as Nanos));
        let mut watermark = clock.saturating_sub(reach);
        while let Some(first) = self.cohorts.first().filter(|first| self.grid.end(*first) <= watermark) {
            let cohort = self.cohorts.entry(first);
            if cohort.open > 0 {
                watermark = self.grid.end(first) - 1;
                break;
            }
            for shadow in cohort.shadows.values_mut() {
                if shadow.is_changed {
                    self.goal.judge(shadow);
                }
                self.entries -= shadow.entries();
                self.goal.forget(&shadow.notes);
            }
            self.entries -= cohort.spans.len();
            self.cohorts.pop_first();
        }
        base.advance(watermark, operator);
    }
}
