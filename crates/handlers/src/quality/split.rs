//! The goal of a mean latency, split among windows so that the mean error is least.
//!
//! Time has a price. Each class of windows waits as long as that lowers its error by more than the time costs. The
//! price is the one at which the waits add up to the budget.

use straggler_core::{Answered, Nanos, Value};

use super::classes::{ALL, Classes, Lessons};
use super::curve::{Curve, Point};
use super::goal::{Decision, Goal, Look};
use super::pace::from_octaves;
use super::shadow::Shadow;

const MEMORY_WINDOWS: f64 = 1000.0;
/// What is overspent is paid back over this share of the remembered windows.
const REPAYMENT: f64 = 1.0 / 8.0;

#[derive(Default)]
pub(super) struct Errors {
    curve: Curve,
    /// The sum of the windows' levels.
    levels: f64,
    /// The plan: the wait as a multiple of the level.
    wait: Option<f64>,
}

impl Lessons for Errors {
    fn fade(&mut self, kept: f64) {
        self.curve.fade(kept);
        self.levels *= kept;
    }

    fn entries(&self) -> usize {
        self.curve.entries()
    }
}

/// What a window was last judged by.
pub(super) struct Judged {
    steps: usize,
    truth: Value,
}

/// What one class could be given.
struct Offer {
    class: usize,
    /// Its share of all windows, and their mean level.
    share: f64,
    level: f64,
    /// The mean error at each wait.
    points: Vec<Point>,
}

impl Offer {
    fn ratio_at(&self, price: f64) -> f64 {
        let cost = |point: &Point| point.loss + price * point.ratio * self.level;
        self.points.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).map_or(0.0, |point| point.ratio)
    }
}

pub(super) struct Split {
    latency: Nanos,
    least_wait: Nanos,
    classes: Classes<Errors>,
    /// The mean wait that the plan would give.
    planned: f64,
    /// The mean wait to aim at, so that the mean latency comes to the budget.
    target: f64,
    /// The sum of the waits that were aimed at, and of how many windows.
    aimed: f64,
    answered: u64,
    /// The most that one answer may spend beyond the budget.
    affordable: f64,
}

impl Split {
    pub fn new(latency: Nanos, least_wait: Nanos) -> Self {
        let classes = Classes::new();
        let target = latency as f64;
        Self { latency, least_wait, classes, planned: 0.0, target, aimed: 0.0, answered: 0, affordable: 0.0 }
    }

    fn offers(&mut self) -> Vec<Offer> {
        (0..self.classes.all.len()).for_each(|class| self.classes.catch_up(class));
        let classes = &self.classes;
        let known = (0..classes.all.len()).filter(|&class| class != ALL && classes.all[class].windows > 0.0);
        let offer = |class: usize| {
            let own = &classes.all[class];
            let teacher = &classes.all[classes.teacher(class)];
            let mean = |point: Point| Point { loss: point.loss / teacher.windows, ..point };
            Offer {
                class,
                share: own.windows / classes.all[ALL].windows,
                level: own.lessons.levels / own.windows,
                points: teacher.lessons.curve.points().map(mean).collect(),
            }
        };
        known.map(offer).collect()
    }

    fn plan(&mut self) {
        let offers = self.offers();
        let mean_wait =
            |price: f64| offers.iter().map(|offer| offer.share * offer.level * offer.ratio_at(price)).sum::<f64>();
        // The price of a nanosecond, in octaves.
        let mut cheap = -90.0;
        let mut dear = 0.0;
        while dear - cheap > 1.0 / 32.0 {
            let middle = (cheap + dear) / 2.0;
            if mean_wait(from_octaves(middle)) > self.target { cheap = middle } else { dear = middle }
        }
        self.planned = mean_wait(from_octaves(dear));
        for offer in &offers {
            self.classes.all[offer.class].lessons.wait = Some(offer.ratio_at(from_octaves(dear)));
        }
    }
}

impl Errors {
    fn add(&mut self, shadow: &Shadow<Option<Judged>>, judged: &Judged, weight: f64) {
        let Some(answer) = &shadow.answer else { return };
        let mut error_after = 0.0;
        for step in shadow.steps[..judged.steps].iter().rev() {
            let error = step.answer(answer.compensated).error(&judged.truth);
            self.curve.add(step.lag, answer.level, weight * (error - error_after));
            error_after = error;
        }
    }
}

impl Goal for Split {
    type Lessons = Errors;
    type Notes = Option<Judged>;
    const READS_SOURCES: bool = false;

    fn classes(&mut self) -> &mut Classes<Errors> {
        &mut self.classes
    }

    fn memory(&self) -> f64 {
        MEMORY_WINDOWS
    }

    fn decide(&mut self, look: Look, _: &mut Self::Notes) -> Decision {
        if self.classes.take_stale(ALL) {
            self.plan();
        }
        // What no class has a use for is shared evenly.
        let wait =
            self.classes.all[look.class].lessons.wait.filter(|_| self.target > 0.0).map_or(self.target, |ratio| {
                let rest = self.target - self.planned;
                ratio * look.level * (self.target / self.planned).min(1.0) + rest.max(0.0)
            });
        Decision::After(wait as Nanos)
    }

    fn judge(&mut self, shadow: &mut Shadow<Self::Notes>) {
        let Some(answer) = &shadow.answer else { return };
        let before = shadow.notes.take();
        let judged = Judged { steps: shadow.steps.len(), truth: shadow.value() };
        self.classes.learn(answer.class, answer.faded, before.is_none(), |errors, weight| {
            match &before {
                Some(before) => errors.add(shadow, before, -weight),
                None => errors.levels += weight * answer.level,
            }
            errors.add(shadow, &judged, weight);
        });
        shadow.notes = Some(judged);
    }

    fn observe(&mut self, Answered { count, total_latency, .. }: Answered) {
        let round = count - std::mem::replace(&mut self.answered, count);
        if round > 0 {
            self.aimed += round as f64 * self.target;
            // Answers come later than aimed at, as when a window has no event until after its time.
            let overhead = (total_latency as f64 - self.aimed) / count as f64;
            let overspent = (total_latency - i128::from(count) * i128::from(self.latency)) as f64;
            let over = (REPAYMENT * self.classes.all[ALL].windows).max(8.0 * round as f64);
            self.target = (self.latency as f64 - overhead - overspent / over).max(self.least_wait as f64);
            self.affordable = (over / 2.0 * self.latency as f64 - overspent).max(0.0);
        }
    }

    fn can_afford(&self, lag: Nanos) -> bool {
        lag.saturating_sub(self.latency) as f64 <= self.affordable
    }

    fn earliest(&self) -> Nanos {
        self.target.min(0.0) as Nanos
    }

    fn entries(&self) -> usize {
        self.classes.entries()
    }
}
