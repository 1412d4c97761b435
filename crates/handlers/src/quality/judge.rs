//! Learns from how each cohort has turned out, and chooses the setting to follow.

use straggler_core::collections::Keyed;
use straggler_core::{Answered, Nanos, Operator};

use super::cohort::{Answer, Cohort, Shadow};
use super::goal::{FIRST_WAIT, Goal};
use super::keys::Key;
use super::race::Race;
use super::rules::Setting;

/// The race remembers about so many cohorts. It remembers more, if those would hold fewer than so many misses.
const MEMORY: f64 = 3000.0;
const MEMORY_MISSES: f64 = 50.0;
/// It never remembers more than this times the stream so far. A stream's first windows are often unlike the rest.
const YOUNG_MEMORY: f64 = 1.5;
/// It chooses anew after so many judged windows, and for the first time after twice as many.
const ROUND: f64 = 8.0;

pub(super) struct Judge {
    pub goal: Goal,
    pub setting: Setting,
    race: Race,
    /// `None` if keys are not told apart.
    keys: Option<Keyed<Key>>,
    /// The longest recent delay.
    pub longest: f64,
    /// How many cohorts and windows it has judged, and at how many windows it next chooses.
    cohorts: f64,
    windows: f64,
    next_choice: f64,
}

impl Judge {
    pub fn new(goal: Goal, race: Race, reads_keys: bool) -> Self {
        let keys = reads_keys.then(Keyed::default);
        let setting = goal.first_setting(1.0);
        Self { goal, setting, race, keys, longest: 0.0, cohorts: 0.0, windows: 0.0, next_choice: 0.0 }
    }

    #[inline]
    pub fn entries(&self) -> usize {
        self.race.entries + self.keys.as_ref().map_or(0, Keyed::len)
    }

    /// A window has its first event at `lag`. Says when it can be answered at the soonest, or gives it up.
    /// The windows of other keys were `released` at that lag, if they have been.
    pub fn admit(
        &mut self,
        shadow: &mut Shadow,
        lag: Nanos,
        released: Option<Nanos>,
        typical: f64,
        operator: &mut Operator,
    ) {
        let key = self.keys.as_mut().map(|keys| keys.entry(shadow.window.key() as u32, Key::default));
        shadow.least_wait = key.map_or(0, |(_, key)| key.least_wait);
        // Its sender may have been offline. Then the rest of its events have only just set out, and all at once.
        let again = released.filter(|_| self.keys.as_ref().is_some_and(|keys| keys.len() > 1));
        let again = again.map_or(0, |wait| wait.saturating_mul(2).min((FIRST_WAIT * typical) as Nanos));
        shadow.ready = lag.saturating_add(again).max(shadow.least_wait);
        shadow.may_give_up &= lag > 0 && shadow.least_wait == 0;
        let Answered { count, total_latency, .. } = operator.answered();
        if shadow.may_give_up
            && self.goal.gives_up(lag, &self.setting, typical + total_latency as f64 / count.max(1) as f64)
        {
            operator.close(&shadow.window);
            shadow.answer = Answer::GivenUp;
        }
    }

    /// Tells the race and the accounts how a cohort has turned out so far, in place of what they were told before.
    pub fn judge(&mut self, cohort: &mut Cohort, typical: f64, operator: &mut Operator) {
        let Self { goal, race, .. } = self;
        if cohort.entered.is_empty() {
            let memory = goal.account().map_or(0.0, |account| MEMORY_MISSES / account.allowed).max(MEMORY);
            self.cohorts += 1.0;
            race.fade(memory.min(YOUNG_MEMORY * self.cohorts).recip());
            self.longest *= 1.0 - memory.recip();
            self.windows += cohort.shadows.len() as f64;
            cohort.age = race.age;
        }
        let weight = race.weight(cohort.age);
        let stretches = cohort.stretches(goal);
        let before = std::mem::replace(&mut cohort.entered, stretches);
        race.replay(&before, -weight);
        race.replay(&cohort.entered, weight);
        operator.charge_bookkeeping((race.rules() + cohort.shadows.len()) as u64);

        let misses: f64 = cohort.shadows.values().filter_map(|shadow| shadow.loss(goal)).sum();
        let blame = 1.0 - (misses - 1.0).max(0.0) / (cohort.shadows.len() as f64 - 1.0).max(1.0);
        let mut keys = self.keys.as_mut().filter(|keys| keys.len() > 1);
        let mut new_windows = 0.0;
        let mut new_misses = 0.0;
        for shadow in cohort.shadows.values_mut() {
            let Some(loss) = shadow.loss(goal).filter(|loss| shadow.judged != Some(*loss)) else { continue };
            let before = shadow.judged.replace(loss);
            let change = loss - before.unwrap_or(0.0);
            new_windows += f64::from(before.is_none());
            new_misses += change;
            if before.is_none() && shadow.may_give_up {
                race.add_latecomer(shadow.ready, weight);
            }
            if let (Some(account), Some(keys)) = (goal.account(), &mut keys) {
                let (_, key) = keys.entry(shadow.window.key() as u32, Key::default);
                key.add_window(if before.is_none() { account.allowed } else { 0.0 });
                let waited = cohort.released.unwrap_or(0).max(shadow.least_wait);
                key.add_miss(change * blame, typical.max(waited as f64));
            }
        }
        if let Goal::Accuracy(account) = goal {
            account.book(new_windows, new_misses, race.remembered());
        }
    }

    /// Chooses the setting anew if that is due, and says whether it did. So many cohorts are `pending`.
    pub fn choose(&mut self, typical: f64, pending: usize, operator: &mut Operator) -> bool {
        if let Goal::Latency(budget) = &mut self.goal {
            budget.observe(operator.answered());
        }
        if self.windows < 2.0 * ROUND {
            self.setting = self.goal.first_setting(self.longest / typical);
            return false;
        }
        let is_due = self.windows >= self.next_choice;
        if is_due {
            // Each choice makes work for all pending cohorts, so with many of those it is made less often.
            self.next_choice = self.windows + ROUND.max(pending as f64 / ROUND);
            self.setting = self.race.winner(&self.goal, typical, self.longest).unwrap_or(self.setting);
            operator.charge_bookkeeping(self.race.rules() as u64);
        }
        is_due
    }
}
