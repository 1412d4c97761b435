//! The truth, and how far a run's emissions are from it.

mod hindsight;
mod history;
mod periods;
mod scorer;
mod scores;
mod size;
mod sweep;
mod tally;
mod truth;
pub mod verdict;

pub use hindsight::{Bounds, Corner, Hindsight};
pub use periods::{Block, Period, Periods};
pub use scorer::{FirstResult, Progress, Scorer};
pub use scores::{Score, Scores, Unit};
pub use size::{KEY_WITH_WATERMARK, Retention, SPURIOUS_RESULT, Size, bytes_to_go_on, check_times};
pub use sweep::Sweep;
pub use tally::{Breakdown, Scored};
pub use truth::Truth;

use crate::query::Window;
use crate::stream::Stream;
use crate::time::Nanos;

/// A scenario's `[score]`.
#[derive(Debug, Clone, Copy)]
pub struct Scoring {
    pub tolerance: f64,
    /// The share of first results within `tolerance` at which a setting is accurate enough.
    pub confidence: f64,
    pub warmup: Nanos,
    pub cooldown: Nanos,
    pub drain: Nanos,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { tolerance: 0.01, confidence: 0.95, warmup: 0, cooldown: 0, drain: 0 }
    }
}

impl Scoring {
    pub fn goal(&self) -> verdict::Criterion {
        verdict::Criterion { tolerance: self.tolerance, confidence: self.confidence }
    }

    pub fn scope(&self, stream: &Stream) -> Scope {
        Scope {
            from: if self.warmup > 0 { stream.begin.saturating_add(self.warmup) } else { Nanos::MIN },
            to: if self.cooldown > 0 { stream.finish.saturating_sub(self.cooldown) } else { Nanos::MAX },
            tolerance: self.tolerance,
        }
    }
}

/// Which windows are scored, and how strictly.
#[derive(Debug, Clone, Copy)]
pub struct Scope {
    pub from: Nanos,
    pub to: Nanos,
    pub tolerance: f64,
}

impl Scope {
    pub fn includes(&self, window: &Window) -> bool {
        self.from <= window.start && window.end <= self.to
    }
}
