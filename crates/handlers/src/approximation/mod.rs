//! Approximation answers from a summary, and estimates what has not arrived.

mod chain_ladder;
mod compensation;
pub(super) mod histogram;

pub(super) use compensation::Compensation;
use straggler_core::{Aggregate, Arguments, Context, Nanos};

pub(super) const DEFAULT_BINS: usize = 64;

/// Refuses what a histogram cannot answer. Gives a compensation from the age `wait` on if results are to be scaled.
pub(super) fn prepare(
    compensate: bool,
    wait: Nanos,
    arguments: &Arguments,
    context: &Context<'_>,
) -> Result<Option<Compensation>, String> {
    let aggregate = context.aggregate();
    if aggregate.and_then(|aggregate| aggregate.histogram(DEFAULT_BINS)).is_none() {
        let why = match aggregate {
            Some(Aggregate::Distinct) => "which values there were, which `distinct` needs".into(),
            Some(aggregate) => format!("the order of events, which `{aggregate}` needs"),
            None if context.sides().is_some() => "the single events, which an interval join needs".into(),
            None => "the order of events, which a pattern needs".to_string(),
        };
        return Err(format!("a histogram forgets {why}. Use another handler"));
    }
    if !(compensate && aggregate.is_some_and(Aggregate::is_additive)) {
        return Ok(None);
    }
    if arguments.optional("late", Arguments::choice)? == Some("forward") {
        return Err("compensation and `forward` would both count the late events. Drop one of them".into());
    }
    let grid = context.grid("compensation compares windows at equal ages, and a session's end moves")?;
    Ok(Some(Compensation::new(grid, wait, context.sides())))
}
