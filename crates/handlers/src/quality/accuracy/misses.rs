//! What the accuracy goal learns of each class of windows: which waits would have missed.

use std::collections::BTreeMap;

use super::notes::{Grade, Notes, Outcome};
use crate::quality::classes::Lessons;
use crate::quality::curve::Curve;

/// Of the windows that were owed about so many events, how many would have missed had they been answered then.
#[derive(Default, Clone, Copy)]
pub(super) struct Tally {
    pub windows: f64,
    pub misses: f64,
}

#[derive(Default)]
pub(in crate::quality) struct Misses {
    /// The misses that only the wait could prevent, and those that waiting for a skipped beat or number could.
    pub(super) blind: Curve,
    pub(super) owed: Curve,
    /// By the grade of what was owed.
    pub(super) tallies: BTreeMap<Grade, Tally>,
    /// The plan, in multiples of the level: the wait, and how long owed events can hold a window.
    pub(super) wait: f64,
    pub(super) patience: f64,
}

impl Lessons for Misses {
    fn fade(&mut self, kept: f64) {
        self.blind.fade(kept);
        self.owed.fade(kept);
        self.tallies
            .values_mut()
            .for_each(|tally| *tally = Tally { windows: kept * tally.windows, misses: kept * tally.misses });
    }

    fn entries(&self) -> usize {
        self.blind.entries() + self.owed.entries() + self.tallies.len()
    }
}

impl Misses {
    /// Learns from one window. A negative `weight` takes that back.
    pub(super) fn add(&mut self, outcome: Outcome, notes: &Notes, level: f64, weight: f64) {
        for sighting in &notes.sightings {
            let tally = self.tallies.entry(sighting.grade).or_default();
            tally.windows += weight;
            tally.misses += if outcome.needed >= Some(sighting.lag) { weight } else { 0.0 };
        }
        let Some(needed) = outcome.needed.filter(|_| !outcome.is_excused) else { return };
        // Any wait that reached into a shortfall would have seen it, and lasted to its end.
        let mut blind = Some(needed);
        if let Some(silence) = notes.silence.filter(|silence| silence.covers(needed)) {
            blind = silence.after;
        } else if let Some(shortfall) = notes.shortfall.filter(|shortfall| shortfall.covers(needed)) {
            blind = shortfall.after;
            self.owed.add(notes.since_origin(needed), level, weight);
        }
        if let Some(lag) = blind {
            self.blind.add(notes.since_origin(lag), level, weight);
        }
    }
}
