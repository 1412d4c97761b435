//! Approximation answers from a summary, and estimates what has not arrived. `docs/estimates.md` has the idea.

mod by_clock;
mod errors;
mod estimate;
mod estimator;
pub(super) mod histogram;
mod lateness;
mod looks;
mod numbered;
mod precedents;
mod rules;
mod series;

pub(super) use by_clock::ByClock;
pub(super) use estimate::Estimate;
pub(super) use estimator::{Ages, Estimator};
use straggler_core::{Aggregate, Context};

pub(super) const DEFAULT_BINS: usize = 64;

/// The query's aggregate, if a histogram can answer it.
pub(super) fn served_aggregate(context: &Context<'_>) -> Result<Aggregate, String> {
    let why = match context.aggregate() {
        Some(aggregate) if aggregate.histogram(DEFAULT_BINS).is_some() => return Ok(aggregate),
        Some(Aggregate::Distinct) => "which values there were, which `distinct` needs".into(),
        Some(aggregate) => format!("the order of events, which `{aggregate}` needs"),
        None if context.sides().is_some() => "the single events, which an interval join needs".into(),
        None => "the order of events, which a pattern needs".to_string(),
    };
    Err(format!("a histogram forgets {why}. Use another handler"))
}
