//! What is the same for all keys.

use straggler_core::{Accumulator, Aggregate, Grid, Nanos, Side};

/// So many past windows of each key are kept.
pub(super) const MEMORY: usize = 128;

pub(super) struct Rules {
    pub grid: Grid,
    pub aggregate: Aggregate,
    pub empty: Accumulator,
    pub sides: Option<Vec<Option<Side>>>,
    /// The rising ages at which each window is looked at. A position among them is a *rung*.
    pub ages: Vec<Nanos>,
    pub confidence: f64,
    /// Whether a sum has met a value below zero.
    pub has_negatives: bool,
}

impl Rules {
    /// The time of a window's first look. Its events count as late from then on.
    pub fn due(&self, number: i64) -> Nanos {
        self.grid.end(number).saturating_add(self.ages[0])
    }

    /// How long after that the look of this rung is; `None` if there is no such rung.
    pub fn lateness(&self, rung: usize) -> Option<Nanos> {
        self.ages.get(rung).map(|age| age.saturating_sub(self.ages[0]))
    }
}
