//! The `quality` handler: a goal decides when each window is answered, by one of the four other families.
//! Assumes that a window is like past ones that looked the same. Costs a second copy of each recent window.

use straggler_core::time::EARLIEST;
use straggler_core::{
    Aggregate, Arguments, Context, Event, Family, Handler, Kind, LatePolicy, Nanos, Operator, Parameter,
};

use super::accuracy::Accuracy;
use super::base::Base;
use super::budget::Budget;
use super::goal::Goal;
use super::split::Split;
use super::windows::{Evidence, Windows};
use crate::approximation::DEFAULT_BINS;

pub(crate) fn kind() -> Kind {
    let summary = "Finds the least wait that meets `tolerance` and `confidence`, or spends a mean `latency`";
    let evidence = "Decide each window by its own delays and by what its sources still owe it";
    Kind::new("quality", Family::Quality, summary, build)
        .with_gist("adapts its wait to a goal")
        .with(super::tolerance().optional())
        .with(super::confidence())
        .with(Parameter::duration("latency", "A budget for the mean latency, in place of `tolerance`").optional())
        .with(Parameter::choice("base", &Base::NAMES, "The family that it steers").default("punctuation"))
        .with(Parameter::flag("evidence", evidence).default("true"))
        .with(Parameter::flag("numbers", "Also read the gaps in the events' sequence numbers").default("false"))
}

fn build(arguments: &Arguments, context: &Context<'_>) -> Result<Quality, String> {
    let base = Base::new(arguments, context)?;
    let evidence = match (arguments.flag("evidence")?, arguments.flag("numbers")?) {
        (false, _) => Evidence::None,
        (true, false) => Evidence::Arrivals,
        (true, true) => Evidence::Numbers,
    };
    let goals =
        (arguments.optional("tolerance", Arguments::number)?, arguments.optional("latency", Arguments::duration)?);
    let plan = match goals {
        (Some(tolerance), None) => {
            super::refuse_rollup(context)?;
            let accuracy = Accuracy::new(tolerance, super::read_confidence(arguments)?);
            Plan::Accuracy(windows(accuracy, &base, evidence, context)?)
        }
        (None, Some(_)) if arguments.is_given("confidence") => {
            let why = "`confidence` belongs to a goal of `tolerance`, and a `latency` budget promises no accuracy";
            return Err(format!("{why}. Remove `confidence`, or give `tolerance` in place of `latency`"));
        }
        (None, Some(latency)) => {
            if context.sides().is_some() && context.aggregate().is_none() && !matches!(base, Base::Buffer(_)) {
                let why = "an interval join emits each pair at once, so only a buffer can spend a latency";
                return Err(format!("{why}. Add base = \"buffer\", or use another handler"));
            }
            // Speculation can answer before the newest event time has reached the end, when the budget is that tight.
            let reach = context.window().map(|(size, slide)| size.max(slide)).or(context.session_gap()).unwrap_or(0);
            let least_wait = if matches!(base, Base::Speculation { .. }) { -reach } else { 0 };
            if evidence != Evidence::None && context.grid("").is_ok() && !context.has_rollup() {
                Plan::Split(windows(Split::new(latency, least_wait), &base, evidence, context)?)
            } else {
                Plan::Even(Budget::new(latency, least_wait))
            }
        }
        _ => return Err("it needs one goal: `tolerance` or `latency`. Give exactly one of them".into()),
    };
    Ok(Quality { plan, base, newest: EARLIEST })
}

fn windows<G: Goal>(
    goal: G,
    base: &Base,
    evidence: Evidence,
    context: &Context<'_>,
) -> Result<Box<Windows<G>>, String> {
    let grid = context.grid("it learns from windows whose ends are known in advance")?;
    let (aggregate, exact) = context.aggregate().zip(context.accumulator()).ok_or("it needs an aggregate")?;
    let is_binned = matches!((base, aggregate), (Base::Approximation { .. }, Aggregate::Quantile(_)));
    let empty = aggregate.histogram(DEFAULT_BINS).filter(|_| is_binned).unwrap_or(exact);
    Ok(Box::new(Windows::new(goal, grid, empty, context.sources().len(), evidence)))
}

enum Plan {
    Accuracy(Box<Windows<Accuracy>>),
    Split(Box<Windows<Split>>),
    /// One wait for all windows, which any query can have.
    Even(Budget),
}

struct Quality {
    plan: Plan,
    base: Base,
    newest: Nanos,
}

#[inline(always)]
fn take<G: Goal>(windows: &mut Windows<G>, event: Event, newest: Nanos, base: &mut Base, operator: &mut Operator) {
    let goes_by_arrival = base.goes_by_arrival();
    windows.observe(&event, if goes_by_arrival { event.arrival() } else { newest }, base, operator);
    base.take(event, operator);
    if goes_by_arrival {
        operator.wake_at(windows.next_look());
    } else if windows.next_look() <= newest {
        windows.look(newest, base, operator);
    }
}

fn wake<G: Goal>(windows: &mut Windows<G>, base: &mut Base, operator: &mut Operator) {
    windows.look(operator.now(), base, operator);
    operator.wake_at(windows.next_look());
}

impl Handler for Quality {
    fn on_start(&mut self, operator: &mut Operator) {
        self.base.start(operator);
    }

    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.newest = self.newest.max(event.time());
        match &mut self.plan {
            Plan::Accuracy(windows) => take(windows, event, self.newest, &mut self.base, operator),
            Plan::Split(windows) => take(windows, event, self.newest, &mut self.base, operator),
            Plan::Even(budget) => {
                budget.observe(operator.answered());
                self.base.wait_evenly(event, budget.wait(), self.newest, operator);
            }
        }
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        match &mut self.plan {
            Plan::Accuracy(windows) => wake(windows, &mut self.base, operator),
            Plan::Split(windows) => wake(windows, &mut self.base, operator),
            Plan::Even(budget) => self.base.wake(budget.wait(), operator),
        }
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.base.stop(operator);
    }

    #[inline]
    fn state(&self) -> usize {
        self.base.entries()
            + match &self.plan {
                Plan::Accuracy(windows) => windows.entries(),
                Plan::Split(windows) => windows.entries(),
                Plan::Even(_) => 0,
            }
    }

    fn late_policy(&self) -> Option<LatePolicy> {
        self.base.late_policy()
    }

    fn stall_remedy(&self) -> Option<&'static str> {
        let remedy = "A source that stops near the end is waited for, as it may only be cut off. Or the stream is short \
                      beside its delays. Set `cooldown` or `drain` in [score]";
        matches!(self.plan, Plan::Accuracy(_)).then_some(remedy)
    }

    fn current_wait(&self) -> Option<Nanos> {
        Some(match &self.plan {
            Plan::Accuracy(windows) => windows.wait,
            Plan::Split(windows) => windows.wait,
            Plan::Even(budget) => budget.wait(),
        })
    }
}
