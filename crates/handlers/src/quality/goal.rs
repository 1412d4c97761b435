//! What the two goals of `quality` have in common: each says when to answer a window, and learns from the outcome.

use straggler_core::{Answered, Nanos};

use super::classes::{Classes, Lessons};
use super::shadow::Shadow;
use super::sources::Owed;

/// A look at a window that is still open.
#[derive(Clone, Copy)]
pub(super) struct Look {
    /// The time since the window's end.
    pub lag: Nanos,
    pub level: f64,
    pub class: usize,
    pub owed: Owed,
    /// No event is expected after this lag.
    pub reach: Nanos,
}

pub(super) enum Decision {
    /// Answer once the lag is this long. That may be now.
    After(Nanos),
    /// Events are missing that are worth waiting for.
    Hold,
}

pub(super) trait Goal {
    type Lessons: Lessons;
    /// What it keeps of each window.
    type Notes: Default;
    /// Whether it asks what the sources still owe.
    const READS_SOURCES: bool;

    fn classes(&mut self) -> &mut Classes<Self::Lessons>;

    /// Over about how many windows of one key it should remember.
    fn memory(&self) -> f64;

    fn decide(&mut self, look: Look, notes: &mut Self::Notes) -> Decision;

    /// Learns from an answered window, by what has arrived so far. It is called again after more has.
    fn judge(&mut self, shadow: &mut Shadow<Self::Notes>);

    /// Lets go of what is no longer needed of a window, now that more events are unlikely.
    fn thin(&self, _shadow: &mut Shadow<Self::Notes>) {}

    /// A window is no longer followed.
    fn forget(&mut self, _notes: &Self::Notes) {}

    /// Learns of the latency of all answers so far.
    fn observe(&mut self, _answered: Answered) {}

    /// Whether a window whose first event comes at this lag should still get a result.
    fn can_afford(&self, _lag: Nanos) -> bool {
        true
    }

    /// The least lag at which it may answer.
    fn earliest(&self) -> Nanos {
        0
    }

    /// Whether results should be estimates, where they can be.
    fn compensates(&self) -> bool {
        true
    }

    fn entries(&self) -> usize;
}
