//! What a setting is chosen by. The two goals are one choice, with latency and loss swapped.

use straggler_core::{Nanos, Value};

use super::account::Account;
use super::budget::Budget;
use super::rules::{Rule, Setting, Unit};

/// Until the race has windows to go by, it waits so many typical delays, or twice the longest if that is less.
pub(super) const FIRST_WAIT: f64 = 8.0;
/// To save much less than this share of the typical delay is not worth a miss.
pub(super) const NEGLIGIBLE: f64 = 0.25;

/// What a setting would have given so many windows, on average.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub windows: f64,
    pub loss: f64,
    pub latency: f64,
}

pub(super) enum Goal {
    /// The least latency at which few enough results miss.
    Accuracy(Account),
    /// The least error at a mean latency.
    Latency(Budget),
}

impl Goal {
    /// 1 for a miss and 0 for a hit, or under a budget, the error.
    #[inline]
    pub fn loss(&self, answer: &Value, truth: &Value) -> f64 {
        match self {
            Self::Accuracy(account) => f64::from(!answer.is_close_to(truth, account.tolerance)),
            Self::Latency(_) => answer.error(truth),
        }
    }

    pub fn account(&self) -> Option<&Account> {
        if let Self::Accuracy(account) = self { Some(account) } else { None }
    }

    /// `spread` is the longest delay so far over the typical one.
    pub fn first_setting(&self, spread: f64) -> Setting {
        match self {
            Self::Accuracy(_) => Setting::new(Rule::Wait, Unit::TypicalDelay, FIRST_WAIT.min(2.0 * spread)),
            Self::Latency(budget) => Setting::new(Rule::Wait, Unit::Nanosecond, budget.wait as f64),
        }
    }

    /// The lower, the better. `typical` is the stream's typical delay.
    #[inline]
    pub fn demerit(&self, outcome: Outcome, typical: f64) -> f64 {
        let Outcome { windows, loss, latency } = outcome;
        match self {
            Self::Accuracy(Account { risk, allowed, mean_burst, .. }) => {
                let expected = allowed * windows;
                // A few misses too many may be chance, and are no reason to wait a hundred times as long. So they only
                // multiply the latency: by 1.6 at one standard deviation, by 5 at two, and by 81 at four.
                let excess = (loss - risk).max(0.0) * windows;
                let root = 1.0 + excess * excess / (8.0 * expected * mean_burst);
                // The fewer misses there are to go by, the more a miss has to save.
                let caution = 1.0 + loss / (allowed * (1.0 + expected).sqrt());
                (latency + NEGLIGIBLE * typical) * caution * (root * root) * (root * root)
            }
            Self::Latency(budget) if latency > budget.wait as f64 => 2.0 + latency,
            // Of two waits with no error so far, the longer is safer.
            Self::Latency(budget) => loss + 1e-4 * (1.0 - latency / (budget.wait as f64 + 1.0)),
        }
    }

    /// Whether a window whose first event comes at `lag` should get no result. `usual` is the usual latency.
    pub fn gives_up(&self, lag: Nanos, setting: &Setting, usual: f64) -> bool {
        match self {
            // Where the race has had no cause to give up, a miss is worth the latency of the hits that pay for it.
            Self::Accuracy(account) => lag as f64 > setting.give_up.unwrap_or(usual / account.allowed),
            Self::Latency(budget) => setting.give_up.is_some_and(|most| lag as f64 > most) || !budget.can_afford(lag),
        }
    }
}
