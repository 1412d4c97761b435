//! What a setting has to achieve.

use straggler_core::time::{Nanos, seconds};
use straggler_core::units::{human_duration, percent};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Accuracy {
    /// This share of the windows is within the tolerance.
    Within(f64),
    /// At most this share of the events is lost.
    Loss(f64),
}

impl Accuracy {
    /// The share of windows, or of events, that may be missed.
    pub fn allowed(self) -> f64 {
        match self {
            Self::Within(confidence) => 1.0 - confidence,
            Self::Loss(share) => share,
        }
    }
}

/// It has an accuracy, a budget, or both.
#[derive(Debug, Clone, Copy)]
pub(super) struct Goal {
    pub accuracy: Option<Accuracy>,
    /// For the mean latency.
    pub budget: Option<Nanos>,
    /// The relative error that a window may have.
    pub tolerance: f64,
}

impl Goal {
    /// What its misses are counted in.
    pub fn unit(self) -> &'static str {
        if matches!(self.accuracy, Some(Accuracy::Loss(_))) { "event" } else { "window" }
    }

    /// How many of those it takes to see one miss at the allowed rate.
    pub fn evidence_needed(self) -> u64 {
        match self.accuracy.map(Accuracy::allowed) {
            None => 10,
            Some(0.0) => 100,
            Some(allowed) => (1.0 / allowed).round().max(10.0) as u64,
        }
    }

    /// Roughly, whether so many `events` among `all` could decide if it is met.
    pub fn could_be_decided_by(self, events: u64, all: usize) -> bool {
        let share = match self.accuracy {
            Some(Accuracy::Loss(share)) => share,
            Some(within) => within.allowed() * self.tolerance.max(0.01),
            None => 0.01,
        };
        events as f64 > share * all as f64
    }

    pub fn describe(self) -> String {
        let accuracy = self.accuracy.map(|accuracy| match accuracy {
            Accuracy::Within(share) if self.tolerance == 0.0 => format!("{} of windows exact", percent(share)),
            Accuracy::Within(share) => format!("{} of windows within {}", percent(share), percent(self.tolerance)),
            Accuracy::Loss(share) => format!("at most {} of events lost", percent(share)),
        });
        let budget = self.budget.map(|budget| format!("a mean latency of at most {}", human_duration(seconds(budget))));
        Vec::from_iter(accuracy.into_iter().chain(budget)).join(" and ")
    }
}
