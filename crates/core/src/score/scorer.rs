//! Scores the emissions of a simulation against the truth.

use rustc_hash::FxHashMap;

use super::tally::{Deviation, Flushed, Tally};
use super::{Scope, Scored, Truth};
use crate::engine::{Accounts, Simulation};
use crate::error::Result;
use crate::operator::{Emission, EmissionKind, Handled};
use crate::query::{Interval, Window};
use crate::time::{Nanos, seconds};

/// A window's first and last emission.
#[derive(Clone, Copy)]
struct Published {
    first_at: Nanos,
    first_error: f64,
    /// The first result less the truth.
    first_excess: f64,
    last_at: Nanos,
    last_error: f64,
    corrections: u32,
    flushed: bool,
    retracted: bool,
}

struct FirstInterval {
    window: Window,
    interval: Interval,
}

/// The first that readers were told of a true window.
pub struct FirstResult<'a> {
    pub window: &'a Window,
    /// It is 1 if there was no result.
    pub error: f64,
    pub at: Option<Nanos>,
}

impl FirstResult<'_> {
    /// In seconds.
    pub fn latency(&self) -> Option<f64> {
        self.at.map(|at| seconds(i128::from(at) - i128::from(self.window.end)))
    }
}

/// What a run has done in its last few thousand steps.
pub struct Progress<'a> {
    pub simulation: &'a Simulation<'a>,
    pub emissions: &'a [Emission],
    /// Empty unless the simulation is [watched](Simulation::watched).
    pub handled: &'a [Handled],
    /// How many windows that are not in the truth had a result before these emissions.
    pub spurious: usize,
}

/// What a run published for each window, set against the truth.
pub struct Scorer<'a> {
    truth: &'a Truth,
    scope: Scope,
    accounts: Accounts,
    /// One for each true window.
    published: Vec<Option<Published>>,
    spurious: FxHashMap<Window, Option<Published>>,
    /// The first results that have an interval, in their order. A flush says nothing of the handler, and is left out.
    estimates: Vec<FirstInterval>,
    revisions: u64,
    /// Where the next emission's window probably is.
    hint: usize,
}

impl<'a> Scorer<'a> {
    /// Runs `simulation` to its end. This is the one loop that scores a run: whatever else wants to see it is `watch`.
    pub fn run(
        truth: &'a Truth,
        scope: Scope,
        mut simulation: Simulation<'_>,
        mut watch: impl FnMut(Progress<'_>) -> Result<()>,
    ) -> Result<Self> {
        let mut scorer = Self {
            truth,
            scope,
            accounts: Accounts::default(),
            published: vec![None; truth.windows.len()],
            spurious: FxHashMap::default(),
            estimates: Vec::new(),
            revisions: 0,
            hint: 0,
        };
        let mut emissions = Vec::new();
        scorer.accounts = simulation.run(|simulation| {
            simulation.move_emissions(&mut emissions);
            let handled = simulation.take_handled();
            watch(Progress { simulation, emissions: &emissions, handled: &handled, spurious: scorer.spurious.len() })?;
            emissions.iter().for_each(|emission| scorer.add(emission));
            Ok(())
        })?;
        Ok(scorer)
    }

    fn add(&mut self, emission: &Emission) {
        let is_next = self.truth.windows.get(self.hint).is_some_and(|next| next.0 == emission.window);
        let (published, truth) = match if is_next { Some(self.hint) } else { self.truth.find(&emission.window) } {
            Some(index) => {
                self.hint = index + 1;
                (&mut self.published[index], Some(&self.truth.windows[index].1))
            }
            None => (self.spurious.entry(emission.window.clone()).or_default(), None),
        };
        let both = emission.value.as_ref().zip(truth);
        let at = emission.at;
        let error = both.map_or(1.0, |(got, truth)| got.error(truth));
        if let Some(interval) = &emission.interval
            && emission.kind == EmissionKind::Result
        {
            self.estimates.push(FirstInterval { window: emission.window.clone(), interval: **interval });
        }
        let earlier = match *published {
            Some(earlier) => {
                self.revisions += 1;
                Published { corrections: earlier.corrections.saturating_add(1), ..earlier }
            }
            None => Published {
                first_at: at,
                first_error: error,
                first_excess: both.map_or(0.0, |(got, truth)| got.main - truth.main),
                last_at: at,
                last_error: error,
                corrections: 0,
                flushed: emission.kind == EmissionKind::Flush,
                retracted: false,
            },
        };
        *published = Some(Published { last_at: at, last_error: error, retracted: emission.value.is_none(), ..earlier });
    }

    /// That of each true window, scored or not.
    pub fn first_results(&self) -> impl Iterator<Item = FirstResult<'a>> {
        self.truth.windows.iter().zip(&self.published).map(|((window, _), published)| FirstResult {
            window,
            error: published.map_or(1.0, |published| published.first_error),
            at: published.map(|published| published.first_at),
        })
    }

    /// The windows that got a result and are not in the truth, in no order.
    pub fn spurious(&self) -> impl ExactSizeIterator<Item = &Window> {
        self.spurious.keys()
    }

    /// The scored true windows, each with the error of its first result.
    pub fn first_errors(&self) -> impl Iterator<Item = (&Window, f64)> {
        let overdue_after = self.finish(None).overdue_after;
        self.in_scope().filter_map(move |(window, published)| match published {
            Some(published) if published.flushed => {
                (self.truth.latency(window.end, self.accounts.now) > overdue_after).then_some((window, 1.0))
            }
            _ => Some((window, published.map_or(1.0, |published| published.first_error))),
        })
    }

    /// The scored true windows that got a result, each with its latency.
    pub fn latencies(&self) -> impl Iterator<Item = (&Window, i128)> {
        self.in_scope().filter_map(|(window, published)| {
            let answer = published.filter(|published| !published.flushed)?;
            Some((window, self.truth.latency(window.end, answer.first_at)))
        })
    }

    fn in_scope(&self) -> impl Iterator<Item = (&Window, Option<Published>)> {
        let all = self.truth.windows.iter().zip(&self.published).map(|((window, _), published)| (window, *published));
        all.filter(|(window, _)| self.scope.includes(window))
    }

    /// `goal` is the handler's own tolerance, if it has one.
    pub fn finish(&self, goal: Option<f64>) -> Scored {
        let mut tally = Tally::new(self.truth, self.scope, goal);
        tally.revisions = self.revisions;
        for (position, ((window, truth), published)) in self.truth.windows.iter().zip(&self.published).enumerate() {
            match *published {
                _ if !self.scope.includes(window) => {}
                Some(published) if published.flushed => tally.flushes.push(Flushed::True(position..position + 1)),
                Some(published) => {
                    tally.judge(position, published.first_error, published.last_error);
                    tally.add_answers(1, window.end, published.first_at, published.last_at);
                    tally.deviation.add(Deviation::of(published.first_excess, truth.main));
                    tally.period(window.end).corrections += u64::from(published.corrections);
                }
                None => {
                    tally.judge(position, 1.0, 1.0);
                    tally.period(window.end).missing += 1;
                }
            }
        }
        // Every error here is 1, so the map's order cannot change a sum.
        for (window, published) in self.spurious.iter().filter(|(window, _)| self.scope.includes(window)) {
            let Some(published) = published else { continue };
            if published.flushed {
                tally.flushes.push(Flushed::Spurious(window.clone()));
            } else {
                tally.judge_spurious(window, published.retracted);
                tally.period(window.end).corrections += u64::from(published.corrections);
            }
        }
        for FirstInterval { window, interval } in self.estimates.iter().filter(|each| self.scope.includes(&each.window))
        {
            tally.intervals.add(interval, self.truth.value(window));
        }
        tally.finish(&self.accounts)
    }
}
