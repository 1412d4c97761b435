//! The goal of a share of first results within a tolerance. Every window is given the same small risk of a miss.
//!
//! A window waits until few windows like it went on to miss. It waits longer while its sources owe so much that
//! answering has proved riskier than that. The risk follows an account of the misses so far, which makes up for
//! whatever was learned wrong.

mod misses;
mod notes;

use straggler_core::{Nanos, Value};

use self::misses::{Misses, Tally};
use self::notes::{Grade, Notes, Outcome, Shortfall, Sighting};
use super::classes::{ALL, Classes};
use super::goal::{Decision, Goal, Look};
use super::pace::octaves;
use super::shadow::Shadow;
use super::sources::USUAL_TAIL;

/// It aims at this share of the allowed misses, because aiming at all of them fails the goal every other run.
const MARGIN: f64 = 0.95;
/// It remembers as many windows as should hold this many misses, and settles its account over a third of them.
const MEMORY_MISSES: f64 = 50.0;
/// The account moves the risk between these multiples of the allowed one.
const LEAST_RISK: f64 = 0.2;
const MOST_RISK: f64 = 2.0;
/// A window that is not known to lack anything never runs more than this multiple. So what one key or one
/// stretch has saved is not spent on another.
const MOST_BLIND_RISK: f64 = 1.2;
/// The account holds debts of up to this many times the largest credit.
const DEEPEST_DEBT: f64 = 6.0;
/// Whether compensation helps is forgotten this many times as fast as the rest, as one slow spell can turn it.
const GAIN_FADE: f64 = 8.0;
/// Fewer windows than this cannot show how long the tail is.
const FEW_WINDOWS: f64 = 32.0;

pub(super) struct Accuracy {
    tolerance: f64,
    allowed: f64,
    classes: Classes<Misses>,
    /// The misses that were allowed so far, less those that there were.
    credit: f64,
    /// Recent hits that compensation won or would have won, less those that it lost.
    gain: f64,
    gain_faded: f64,
    /// How many the followed windows have together.
    sightings: usize,
}

impl Accuracy {
    pub fn new(tolerance: f64, confidence: f64) -> Self {
        let allowed = MARGIN * (1.0 - confidence);
        Self { tolerance, allowed, classes: Classes::new(), credit: 0.0, gain: 0.0, gain_faded: 0.0, sightings: 0 }
    }

    /// The credit that would double the risk.
    fn full_credit(&self) -> f64 {
        (self.allowed * self.classes.all[ALL].windows).max(MEMORY_MISSES) / 3.0
    }

    fn risk(&self) -> f64 {
        self.allowed * (1.0 + self.credit / self.full_credit()).clamp(LEAST_RISK, MOST_RISK)
    }

    fn blind_risk(&self) -> f64 {
        self.risk().min(MOST_BLIND_RISK * self.allowed)
    }

    fn plan(&mut self, position: usize) {
        let risk = self.risk();
        let blind_risk = self.blind_risk();
        let class = &mut self.classes.all[position];
        let windows = class.windows;
        let misses = &mut class.lessons;
        let least = |is_unsure: bool| if is_unsure { USUAL_TAIL } else { 0.0 };
        // Waiting for what is known to be missing is cheap. So giving up on it gets a quarter of the risk, and more
        // only when misses are left over.
        let spared = risk * risk / (MOST_RISK * MOST_RISK * self.allowed) * windows;
        misses.patience = misses.owed.ratio_for(spared).max(least(spared < 1.0));
        let left = blind_risk * windows - misses.owed.loss_at(misses.patience.max(misses.wait));
        misses.wait = misses.blind.ratio_for(left).max(least(windows < FEW_WINDOWS && !class.is_counted));
    }

    fn grade(&self, share: f64, is_of_silence: bool) -> Option<Grade> {
        let unit = if self.tolerance > 0.0 { self.tolerance } else { f64::EPSILON };
        (share > 0.0).then(|| Grade { is_of_silence, size: libm::ceil(2.0 * octaves(share / unit)) as i32 })
    }

    fn is_risky(&self, grade: Grade, misses: &Misses) -> bool {
        // Waiting out a silence takes long, so a debt in the account is never paid that way.
        let risk = if grade.is_of_silence { MOST_RISK * self.allowed } else { self.blind_risk() };
        // One made-up window stands for what a count would do, until real ones say otherwise.
        let is_risky = |tally: &Tally| tally.misses + f64::from(grade.size > 0) > risk * (tally.windows + 1.0);
        // If a longer part of a silence has proved harmless, so is a shorter, of which there are too few to tell.
        let mut larger = misses.tallies.range(grade..).filter(|_| grade.is_of_silence);
        is_risky(&misses.tallies.get(&grade).copied().unwrap_or_default()) && larger.all(|(_, tally)| is_risky(tally))
    }

    fn outcome(&self, shadow: &Shadow<Notes>) -> Option<Outcome> {
        let answer = shadow.answer.as_ref()?;
        let truth = shadow.value();
        let is_off = |value: Value| !value.is_close_to(&truth, self.tolerance);
        let missed = is_off(answer.step.answer(answer.compensated));
        let last_off = shadow.steps.iter().rfind(|step| is_off(step.answer(answer.compensated)));
        Some(Outcome {
            needed: last_off.map(|step| step.lag).max(missed.then_some(answer.step.lag)),
            missed,
            is_excused: shadow.is_excused,
            gain: f64::from(is_off(answer.step.answer(false))) - f64::from(is_off(answer.step.answer(true))),
        })
    }
}

impl Goal for Accuracy {
    type Lessons = Misses;
    type Notes = Notes;
    const READS_SOURCES: bool = true;

    fn classes(&mut self) -> &mut Classes<Misses> {
        &mut self.classes
    }

    fn memory(&self) -> f64 {
        MEMORY_MISSES / self.allowed
    }

    fn decide(&mut self, Look { lag, level, class, owed, reach }: Look, notes: &mut Notes) -> Decision {
        let teacher = self.classes.teacher(class);
        if self.classes.take_stale(teacher) || self.classes.all[teacher].windows == 0.0 {
            self.plan(teacher);
        }
        let misses = &self.classes.all[teacher].lessons;
        let (wait, patience) = ((misses.wait * level) as Nanos, (misses.patience * level) as Nanos);
        let sighted = notes.sightings.len();
        let mut is_risky = |grade: Option<Grade>, from: Nanos| {
            if let Some(grade) = grade.filter(|grade| notes.sightings.iter().all(|seen| seen.grade != *grade)) {
                notes.sightings.push(Sighting { grade, lag: lag.max(from) });
            }
            grade.is_some_and(|grade| self.is_risky(grade, misses))
        };
        let is_short = is_risky(self.grade(owed.skipped, false), wait);
        // Ordinary stragglers must not be laid at the door of a source that is merely idle.
        let is_of_silence = is_risky(self.grade(owed.silent, true), wait.saturating_add((USUAL_TAIL * level) as Nanos));
        self.sightings += notes.sightings.len() - sighted;
        let after = notes.looked.replace(lag);
        Shortfall::follow(&mut notes.shortfall, is_short, after, lag);
        Shortfall::follow(&mut notes.silence, is_of_silence, after, lag);
        let is_held = (is_short && notes.since_origin(lag) < patience) || is_of_silence;
        if is_held { Decision::Hold } else { Decision::After(wait.min(reach).saturating_add(notes.origin())) }
    }

    fn judge(&mut self, shadow: &mut Shadow<Notes>) {
        let (Some(outcome), Some(answer)) = (self.outcome(shadow), &shadow.answer) else { return };
        let before = shadow.notes.outcome.replace(outcome);
        if before == Some(outcome) {
            return;
        }
        self.classes.learn(answer.class, answer.faded, before.is_none(), |misses, weight| {
            before.inspect(|&before| misses.add(before, &shadow.notes, answer.level, -weight));
            misses.add(outcome, &shadow.notes, answer.level, weight);
        });
        self.credit += before.map_or(self.allowed, |before| f64::from(before.missed)) - f64::from(outcome.missed);
        // What a calm stretch has saved is not all spent later. Debts are kept longer, as they break the promise.
        self.credit = self.credit.clamp(-DEEPEST_DEBT * self.full_credit(), self.full_credit());
        let gain = outcome.gain - before.map_or(0.0, |before| before.gain);
        if gain != 0.0 {
            let since = std::mem::replace(&mut self.gain_faded, self.classes.faded) - self.classes.faded;
            self.gain = self.gain * libm::exp(GAIN_FADE * since) + gain;
        }
    }

    fn thin(&self, shadow: &mut Shadow<Notes>) {
        let needed = shadow.notes.outcome.and_then(|outcome| outcome.needed);
        shadow.steps.retain(|step| Some(step.lag) >= needed);
    }

    fn forget(&mut self, notes: &Notes) {
        self.sightings -= notes.sightings.len();
    }

    fn compensates(&self) -> bool {
        self.gain >= 0.0
    }

    fn entries(&self) -> usize {
        self.classes.entries() + self.sightings
    }
}
