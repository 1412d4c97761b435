//! How a key's recent windows looked at one age, and what they have gained since.

use std::collections::VecDeque;

use straggler_core::{Aggregate, Nanos, Operator};

use super::numbered;
use super::precedents::{Clues, Guess, Precedent, Question};
use super::rules::{MEMORY, Rules};

pub(super) struct Look {
    pub number: i64,
    pub due: Nanos,
    /// It is 0 if the window was empty.
    pub value: f64,
    pub bulk: f64,
    /// Its bulk plus the median of its neighbours'. Gains are taken to grow in step with this.
    pub scale: f64,
    pub has_neighbours: bool,
}

struct Case {
    look: Look,
    gain: f64,
    /// The gain that was guessed, and that guess's spread, which is 0 if there was none.
    guessed: f64,
    spread: f64,
}

impl Case {
    /// As if it had gained all that it will, which is its gain so far over its `maturity`.
    fn precedent(&self, clues: Clues, maturity: f64, rules: &Rules) -> Precedent {
        let [gain, scale] =
            if rules.aggregate.is_additive() { [self.gain / maturity, self.look.scale] } else { [self.gain, 1.0] };
        let error = (self.spread > 0.0).then(|| ((gain - self.guessed) / self.spread) as f32);
        Precedent { clues, gain: gain / scale, maturity: maturity as f32, error }
    }
}

/// The two lists hold the same windows, in order. Each guess goes through all of the second, so that is kept small.
#[derive(Default)]
pub(super) struct Looks {
    cases: VecDeque<Case>,
    precedents: Vec<Precedent>,
    /// See [`Question::steps`].
    steps: Clues,
}

impl Looks {
    pub fn newest(&self) -> Option<&Look> {
        self.cases.back().map(|case| &case.look)
    }

    pub fn push(&mut self, look: Look, clues: Clues) {
        if let Some(before) = self.precedents.last() {
            for (clue, step) in self.steps.iter_mut().enumerate() {
                *step += ((clues[clue] - before.clues[clue]).abs() - *step) / self.precedents.len() as f32;
            }
        }
        self.cases.push_back(Case { look, gain: 0.0, guessed: 0.0, spread: 0.0 });
        self.precedents.push(Precedent { clues, gain: 0.0, maturity: f32::MIN_POSITIVE, error: None });
    }

    fn position(&self, number: i64) -> Option<usize> {
        numbered::find(&self.cases, number, |case| case.look.number).ok()
    }

    /// Gives whether it had a look of this window.
    pub fn remove(&mut self, number: i64) -> bool {
        let position = self.position(number);
        position.map(|position| (self.cases.remove(position), self.precedents.remove(position))).is_some()
    }

    /// A late event has brought this window to this `value` and `bulk`.
    pub fn update(&mut self, number: i64, value: f64, bulk: f64, rules: &Rules) {
        if let Some(position) = self.position(number) {
            let (case, precedent) = (&mut self.cases[position], &mut self.precedents[position]);
            case.gain = value - case.look.value;
            // A key's first window is its own neighbour. So its scale is in the same terms as the others'.
            if !case.look.has_neighbours {
                case.look.scale = case.look.bulk + bulk;
            }
            *precedent = case.precedent(precedent.clues, precedent.maturity.into(), rules);
        }
    }

    /// Guesses at a window from those before it. `maturity` gives a window's from the time of its first look.
    pub fn guess(
        &mut self,
        number: i64,
        maturity: impl Fn(Nanos) -> f64,
        rules: &Rules,
        operator: &mut Operator,
    ) -> Option<Guess> {
        let position = self.position(number)?;
        for (case, precedent) in self.cases.range(..position).zip(&mut self.precedents[..position]).rev() {
            let maturity = maturity(case.look.due);
            // The older ones are mature too, and were found so before.
            if maturity >= 1.0 && precedent.maturity >= 1.0 {
                break;
            }
            *precedent = case.precedent(precedent.clues, maturity, rules);
        }
        let case = &mut self.cases[position];
        let question = Question {
            clues: self.precedents[position].clues,
            steps: self.steps,
            scale: rules.aggregate.is_additive().then_some(case.look.scale),
            is_count: rules.aggregate == Aggregate::Count,
            confidence: rules.confidence,
        };
        let past = &self.precedents[position.saturating_sub(MEMORY)..position];
        operator.charge_bookkeeping(past.len() as u64);
        let guess = question.guess(past)?;
        (case.guessed, case.spread) = (guess.gain, guess.spread);
        Some(guess).filter(|guess| case.look.bulk > 0.0 || guess.gain != 0.0)
    }
}
