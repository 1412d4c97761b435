//! What to configure in an engine, found by simulating the user's job on a trace.
//!
//! A `rule` is a job with one dial. `course` and `outcome` say what a setting of it loses, and `half` scores that.
//! `search` finds a setting with a margin, `incident` the stretch that decides it, and `doubts` what the export hides.

mod adviser;
mod configuration;
mod course;
mod doubts;
mod engine;
mod figure;
mod goal;
mod half;
mod incident;
mod json;
mod marks;
pub mod options;
mod outcome;
mod partitions;
mod remarks;
mod rule;
mod search;
mod snippets;
mod stall;
mod text;
mod tuner;
mod verdict;
mod words;

use adviser::Answer;
use doubts::Flaw;
pub use engine::Engine;
use goal::Goal;
use options::TuneOptions;
use partitions::Partitions;
use straggler_core::query::Query;
use straggler_core::time::Nanos;
use straggler_trace::Trace;

/// The options once they are checked, and what follows from them.
struct TuneRequest {
    options: TuneOptions,
    query: Query,
    goal: Goal,
    /// Whether the user has said what the job groups by, and what tells a repeat.
    names_key: bool,
    names_id: bool,
    /// Whether `where` may have left out whole partitions, and numbers of a sequence.
    filters_rows: bool,
}

/// What an export shows of the present setting. The later is the worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gate {
    Meets,
    CannotShow,
    Misses,
}

/// The advice, with what it was asked and of which trace.
pub struct Advice {
    request: TuneRequest,
    trace: Trace,
    partitions: Option<Partitions>,
    /// Whether some event is stamped more than a window after its arrival.
    has_future_stamps: bool,
    /// The export has only stragglers from before this event time.
    first_time: Nanos,
    /// The first is given in full.
    answers: Vec<Answer>,
}

impl Answer {
    fn gate(&self, goal: Goal) -> Option<Gate> {
        let current = self.current.as_ref()?;
        let has = |flaw| self.current_doubts.iter().any(|doubt| doubt.flaw == flaw);
        Some(if current.misses(goal) && !has(Flaw::NoArrivals) {
            Gate::Misses
        } else if self.current_doubts.is_empty() {
            Gate::Meets
        } else {
            Gate::CannotShow
        })
    }
}

impl Advice {
    /// The answers whose current setting the user has asked about: a bound is the first engine's, and a lookback dbt's.
    fn judged(&self) -> impl Iterator<Item = &Answer> {
        let is_meant = |(place, answer): &(usize, &Answer)| *place == 0 || answer.engine == Engine::Dbt;
        self.answers.iter().enumerate().filter(is_meant).map(|(_, answer)| answer).filter(|each| each.current.is_some())
    }

    /// `None` if no present setting was simulated.
    pub fn gate(&self) -> Option<Gate> {
        self.judged().filter_map(|answer| answer.gate(self.request.goal)).max()
    }

    pub fn has_incident(&self) -> bool {
        self.answers[0].incident.is_some()
    }
}
