//! The race: what each rule, at each position of its dial, would have made of the recent windows.

use straggler_core::Nanos;

use super::goal::{Goal, NEGLIGIBLE, Outcome};
use super::pace::{from_octaves, octaves};
use super::rules::{Look, Rule, Setting};

/// A dial's positions are about 4% apart. The first is 0, and the second is so many octaves below 1.
const PER_OCTAVE: f64 = 16.0;
const OCTAVES_BELOW: f64 = 4.0;
const POSITIONS: usize = 68 * PER_OCTAVE as usize;
/// A rule must be better than those before it by this share. So chance does not pick one that is less ready for change.
const LEAD: f64 = 0.04;
/// A patience of over so many times the longest delay is not followed: nothing says that a source would be back.
const MOST_PATIENCE: f64 = 8.0;

/// How many positions are at or below `dial`.
#[inline]
pub(super) fn positions_up_to(dial: f64) -> usize {
    if dial < 0.0 { 0 } else { (((octaves(dial) + OCTAVES_BELOW) * PER_OCTAVE + 2.0) as usize).clamp(1, POSITIONS) }
}

fn dial_at(position: usize) -> f64 {
    if position == 0 { 0.0 } else { from_octaves((position - 1) as f64 / PER_OCTAVE - OCTAVES_BELOW) }
}

/// A stretch of lags, up to the next stretch, in which nothing changes for a cohort.
pub(super) struct Stretch {
    pub from: Nanos,
    pub look: Look,
    /// The summed loss of answers in it: without estimates, and with them.
    pub loss: [f64; 2],
    /// How many of its windows could be answered in it, and the summed latency of the others.
    pub ready: f64,
    pub later: f64,
}

/// Sums over windows. Their latency is `fixed + dial * slope`.
#[derive(Default, Clone, Copy)]
struct Sums {
    loss: [f64; 2],
    fixed: f64,
    slope: f64,
}

impl Sums {
    #[inline]
    fn add(&mut self, other: &Self, weight: f64) {
        self.loss = [0, 1].map(|way| self.loss[way] + weight * other.loss[way]);
        self.fixed += weight * other.fixed;
        self.slope += weight * other.slope;
    }
}

struct Runner {
    setting: Setting,
    /// For each position, by how much the sums differ from those of the one before. So a cohort changes only a few.
    changes: Vec<Sums>,
    /// There is no change between position 0 and this.
    lowest: usize,
}

impl Runner {
    fn replay(&mut self, stretches: &[Stretch], weight: f64) {
        let mut answered = 0;
        let mut before = Sums::default();
        for (index, &Stretch { from, ref look, loss, ready, later }) in stretches.iter().enumerate() {
            let (origin, scale) = (self.setting.origin(look), self.setting.scale(look));
            let last = stretches.get(index + 1).map_or(f64::INFINITY, |next| (next.from - 1) as f64);
            // Some positions are due as the stretch begins, and others in its course.
            let at_once = Sums { loss, fixed: ready * from as f64 + later, slope: 0.0 };
            let in_course = Sums { loss, fixed: ready * origin + later, slope: ready * scale };
            for (lag, sums) in [(from as f64, at_once), (last, in_course)] {
                let due = positions_up_to((lag - origin) / scale);
                if due > answered {
                    self.changes.resize(self.changes.len().max(answered + 1), Sums::default());
                    self.changes[answered].add(&sums, weight);
                    self.changes[answered].add(&before, -weight);
                    self.lowest = if answered > 0 { self.lowest.min(answered) } else { self.lowest };
                    (answered, before) = (due, sums);
                }
            }
        }
    }
}

/// Windows that had no event until after their end, and their summed latency.
#[derive(Default, Clone, Copy)]
struct Latecomers {
    windows: f64,
    latency: f64,
}

pub(super) struct Race {
    runners: Vec<Runner>,
    /// By the octave of their first event's lag.
    latecomers: [Latecomers; 64],
    estimates: bool,
    windows: f64,
    /// A cohort's weight is `exp` of the `age` at which it was entered, less `base`. So older ones fade.
    pub age: f64,
    base: f64,
    pub entries: usize,
}

impl Race {
    pub fn new(settings: Vec<Setting>, estimates: bool) -> Self {
        let runners =
            Vec::from_iter(settings.into_iter().map(|setting| Runner { setting, changes: vec![], lowest: POSITIONS }));
        let latecomers = [Latecomers::default(); 64];
        Self { runners, latecomers, estimates, windows: 0.0, age: 0.0, base: 0.0, entries: 0 }
    }

    pub fn weight(&self, age: f64) -> f64 {
        libm::exp(age - self.base)
    }

    /// How many windows it remembers.
    pub fn remembered(&self) -> f64 {
        self.windows / self.weight(self.age)
    }

    /// Grows older by `step`, which is 1 for as long as it takes to remember.
    pub fn fade(&mut self, step: f64) {
        self.age += step;
        // The weights would overflow in time.
        if self.age > self.base + 1.0 {
            let kept = self.weight(self.age).recip();
            self.base = self.age;
            self.windows *= kept;
            for change in self.runners.iter_mut().flat_map(|runner| &mut runner.changes) {
                change.add(&change.clone(), kept - 1.0);
            }
            for octave in &mut self.latecomers {
                *octave = Latecomers { windows: kept * octave.windows, latency: kept * octave.latency };
            }
        }
    }

    pub fn rules(&self) -> usize {
        self.runners.len()
    }

    /// Enters a cohort. A negative `weight` takes it out again.
    pub fn replay(&mut self, stretches: &[Stretch], weight: f64) {
        self.windows += weight * stretches.last().map_or(0.0, |last| last.ready);
        self.runners.iter_mut().for_each(|runner| runner.replay(stretches, weight));
        let used = |runner: &Runner| 1 + runner.changes.len().saturating_sub(runner.lowest);
        self.entries = self.latecomers.len() + self.runners.iter().map(used).sum::<usize>();
    }

    pub fn add_latecomer(&mut self, lag: Nanos, weight: f64) {
        let octave = &mut self.latecomers[lag.ilog2() as usize];
        octave.windows += weight;
        octave.latency += weight * lag as f64;
    }

    /// What a runner would have given at each position of its dial, had it given up on the `dropped` windows.
    fn outcomes(&self, runner: &Runner, estimates: bool, dropped: Latecomers) -> impl Iterator<Item = (f64, Outcome)> {
        let Runner { changes, lowest, .. } = runner;
        let windows = self.remembered();
        let beyond = changes.len() + (octaves(MOST_PATIENCE) * PER_OCTAVE) as usize;
        let mut sums = Sums::default();
        std::iter::once(0).chain(changes.len().min(*lowest)..beyond).map(move |position| {
            changes.get(position).inspect(|change| sums.add(change, 1.0));
            let dial = dial_at(position);
            let loss = (sums.loss[usize::from(estimates)] + dropped.windows) / self.windows;
            let latency = (sums.fixed + dial * sums.slope - dropped.latency) / (self.windows - dropped.windows);
            (dial, Outcome { windows, loss, latency })
        })
    }

    /// The setting that the goal likes best. `typical` and `longest` are of the stream's recent delays.
    pub fn winner(&self, goal: &Goal, typical: f64, longest: f64) -> Option<Setting> {
        let is_credible = |runner: &&Runner| match runner.setting.rule {
            Rule::AfterSources { patience } => patience as f64 <= MOST_PATIENCE * longest,
            _ => true,
        };
        let lags = (0..self.latecomers.len()).map(|octave| from_octaves(octave as f64));
        let mut latest =
            lags.zip(self.latecomers).rev().filter(|(lag, late)| late.windows > 0.0 && *lag > NEGLIGIBLE * typical);
        let mut dropped = Latecomers::default();
        let mut give_up = None;
        let mut best = None;
        let mut least = f64::INFINITY;
        // It tries every setting while it gives up on no window, then on the latest, and so on while that could win.
        loop {
            for estimates in [false, true].into_iter().filter(|estimates| *estimates <= self.estimates) {
                for runner in self.runners.iter().filter(is_credible) {
                    let mut bar = least * (1.0 - LEAD);
                    for (dial, outcome) in self.outcomes(runner, estimates, dropped) {
                        let demerit = goal.demerit(outcome, typical);
                        // Only a window that is later than most is given up.
                        if demerit < bar && give_up.is_none_or(|lag| lag > 2.0 * outcome.latency) {
                            best = Some(Setting { dial, estimates, give_up, ..runner.setting });
                            least = least.min(demerit);
                            // A further turn that costs next to nothing guards against worse than was seen.
                            bar = least * (1.0 + LEAD / 2.0);
                        } else if goal.demerit(Outcome { loss: 0.0, ..outcome }, typical) >= bar {
                            break;
                        }
                    }
                }
            }
            let Some((lag, next)) = latest.next() else { return best };
            give_up = Some(lag);
            dropped = Latecomers { windows: dropped.windows + next.windows, latency: dropped.latency + next.latency };
            let at_best = Outcome { windows: self.remembered(), loss: dropped.windows / self.windows, latency: 0.0 };
            if at_best.loss > 0.5 || goal.demerit(at_best, typical) >= least {
                return best;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quality::rules::Unit;

    /// One window, which is wrong until its last event at the lag 100. Its slowest source passes it at 40.
    fn outcome(rule: Rule, unit: Unit, dial: f64) -> [f64; 2] {
        let first = Look { lag: 0, typical: 10.0, longest: 10.0, laggard: Some(0), since: 0, has_gaps: false };
        let passed = Look { lag: 40, typical: 20.0, laggard: None, since: 40, ..first };
        let stretches = [(0, first, 1.0), (40, passed, 1.0), (100, passed, 0.0)].map(|(from, look, loss)| Stretch {
            from,
            look,
            loss: [loss; 2],
            ready: 1.0,
            later: 0.0,
        });
        let mut race = Race::new(vec![Setting::new(rule, unit, 0.0)], false);
        [1.0, 1.0, -1.0].into_iter().for_each(|weight| race.replay(&stretches, weight));
        race.fade(2.0);
        let mut outcomes = race.outcomes(&race.runners[0], false, Latecomers::default());
        let (_, Outcome { loss, latency, .. }) = outcomes.find(|(at, _)| *at == dial).unwrap();
        [loss, latency].map(|number| (number * 1e6).round() / 1e6)
    }

    #[test]
    fn a_replay_gives_each_setting_its_loss_and_latency_by_hand() {
        assert_eq!([96.0, 100.0].map(|dial| outcome(Rule::Wait, Unit::Nanosecond, dial)), [[1.0, 96.0], [0.0, 100.0]]);
        // From 4 on, the typical delay has doubled before the wait is over.
        let multiples = [0.0, 4.0, 5.0].map(|dial| outcome(Rule::Wait, Unit::TypicalDelay, dial));
        assert_eq!(multiples, [[1.0, 0.0], [1.0, 80.0], [0.0, 100.0]]);
        let after = [0.0, 64.0].map(|dial| outcome(Rule::AfterSources { patience: 50 }, Unit::Nanosecond, dial));
        assert_eq!(after, [[1.0, 40.0], [0.0, 104.0]]);
        let complete = [0.0, 64.0].map(|dial| outcome(Rule::Complete { minds_gaps: false }, Unit::Nanosecond, dial));
        assert_eq!(complete, [[1.0, 0.0], [1.0, 40.0]]);
    }
}
