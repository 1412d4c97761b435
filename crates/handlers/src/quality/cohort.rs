//! The handler's own copy of a *cohort*: one window of all keys. It goes on taking events after the answers, and so
//! shows what an answer at any other time would have been.

use straggler_core::collections::Keyed;
use straggler_core::time::NEVER;
use straggler_core::{Accumulator, Nanos, Value, Window};

use super::goal::Goal;
use super::pace::Delays;
use super::race::{Stretch, positions_up_to};
use super::rules::Look;

/// A delay makes a new look once it has changed by this factor.
const NOTABLE: f64 = 1.1;

/// What an answer would have been just before `lag`.
struct Step {
    lag: Nanos,
    value: Value,
    estimate: Option<f64>,
}

pub(super) enum Answer {
    Open,
    Given(Value),
    GivenUp,
}

/// The copy of one key's window.
pub(super) struct Shadow {
    pub window: Window,
    /// What has arrived so far. In time, that is the truth.
    pub accumulator: Accumulator,
    /// No rule answers it before this lag, which depends on its first event and on the least wait of its key.
    pub ready: Nanos,
    pub least_wait: Nanos,
    pub may_give_up: bool,
    pub answer: Answer,
    /// The loss of that answer when it was last judged.
    pub judged: Option<f64>,
    steps: Vec<Step>,
}

impl Shadow {
    pub fn new(window: Window, accumulator: Accumulator) -> Self {
        Self {
            window,
            accumulator,
            ready: NEVER,
            least_wait: 0,
            may_give_up: false,
            answer: Answer::Open,
            judged: None,
            steps: vec![],
        }
    }

    /// Notes what an answer just before `lag` would be, and gives by how many entries the state grew.
    /// Steps that neither a dial nor the look at the lag `looked` could tell apart are one.
    pub fn note_step(&mut self, lag: Nanos, looked: Nanos, estimate: impl FnOnce(&Window) -> Option<f64>) -> usize {
        if let Some(last) = self.steps.last_mut().filter(|last| last.lag > looked && are_alike(last.lag, lag)) {
            last.lag = lag;
            return 0;
        }
        self.steps.push(Step { lag, value: self.accumulator.value(), estimate: estimate(&self.window) });
        1
    }

    /// That of its answer, by what has arrived so far.
    pub fn loss(&self, goal: &Goal) -> Option<f64> {
        match &self.answer {
            Answer::Open => None,
            Answer::Given(value) => Some(goal.loss(value, &self.accumulator.value())),
            Answer::GivenUp => Some(1.0),
        }
    }
}

#[inline]
fn are_alike(lag: Nanos, other: Nanos) -> bool {
    positions_up_to(lag as f64) == positions_up_to(other as f64)
}

/// At `lag`, the loss falls by so much, and so many windows become ready.
#[derive(Default)]
struct Change {
    lag: Nanos,
    loss: [f64; 2],
    ready: f64,
}

#[derive(Default)]
pub(super) struct Cohort {
    pub shadows: Keyed<Shadow>,
    pub delays: Delays,
    pub longest: Nanos,
    pub looks: Vec<Look>,
    /// The lags at which the followed rule came due, at which it is next visited, and at which it is next judged.
    pub released: Option<Nanos>,
    pub visit: Option<Nanos>,
    pub judgement: Option<Nanos>,
    /// What the race was last told of it, and the race's age when it first was.
    pub entered: Vec<Stretch>,
    pub age: f64,
}

impl Cohort {
    pub fn entries(&self) -> usize {
        let shadows = self.shadows.values().map(|shadow| shadow.accumulator.entries() + shadow.steps.len());
        shadows.sum::<usize>() + self.looks.len() + self.entered.len()
    }

    /// Keeps a look, if it shows something new.
    #[inline]
    pub fn note_look(&mut self, look: Look) -> bool {
        let differs = |a: f64, b: f64| a.max(b) > NOTABLE * a.min(b);
        let is_news = self.looks.last().is_none_or(|last| {
            (last.laggard, last.has_gaps) != (look.laggard, look.has_gaps)
                || differs(last.typical, look.typical)
                || differs(last.longest, look.longest)
        });
        self.looks.extend(is_news.then_some(look));
        is_news
    }

    /// All that the race needs to know of it.
    pub fn stretches(&self, goal: &Goal) -> Vec<Stretch> {
        let mut changes = Vec::from_iter(self.looks.iter().map(|look| Change { lag: look.lag, ..Change::default() }));
        let mut ready = 0.0;
        for shadow in self.shadows.values().filter(|shadow| shadow.ready < NEVER) {
            ready += 1.0;
            changes.extend((shadow.ready > 0).then_some(Change { lag: shadow.ready, ready: 1.0, loss: [0.0; 2] }));
            let truth = shadow.accumulator.value();
            let mut after = [0.0; 2];
            for Step { lag, value, estimate } in shadow.steps.iter().rev() {
                let plain = goal.loss(value, &truth);
                let loss = [plain, estimate.map_or(plain, |estimate| goal.loss(&estimate.into(), &truth))];
                let fall = [0, 1].map(|way| loss[way] - after[way]);
                changes.extend((loss != after).then_some(Change { lag: *lag, loss: fall, ready: 0.0 }));
                after = loss;
            }
        }
        // From the last, after which all are ready and right, back to the first.
        changes.sort_by_key(|change| std::cmp::Reverse(change.lag));
        let mut looks = self.looks.iter().rev().peekable();
        let mut stretches: Vec<Stretch> = Vec::new();
        let mut loss = [0.0; 2];
        let mut later = 0.0;
        for change in changes {
            while looks.next_if(|look| look.lag > change.lag).is_some() {}
            let Some(&&look) = looks.peek() else { break };
            let is_apart = |next: &Stretch| {
                next.from > change.lag
                    && (next.look.lag > look.lag || change.lag == look.lag || !are_alike(next.from, change.lag))
            };
            if stretches.last().is_none_or(is_apart) {
                stretches.push(Stretch { from: change.lag, look, loss, ready, later });
            }
            loss = [0, 1].map(|way| loss[way] + change.loss[way]);
            ready -= change.ready;
            later += change.ready * change.lag as f64;
        }
        stretches.reverse();
        stretches
    }
}
