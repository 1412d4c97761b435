//! The `quality` handler: it races some simple rules on the recent windows, and follows the best for its goal.
//! Assumes that the near future is like the recent past. Costs a second copy of each recent window.

use straggler_core::time::EARLIEST;
use straggler_core::{
    Aggregate, Arguments, Context, Event, Family, Following, Handler, Kind, LatePolicy, Nanos, Operator, Parameter,
};

use super::account::Account;
use super::base::Base;
use super::budget::Budget;
use super::goal::Goal;
use super::judge::Judge;
use super::race::Race;
use super::rules::Setting;
use super::sources::Sources;
use super::windows::Windows;
use crate::approximation::DEFAULT_BINS;

pub(crate) fn kind() -> Kind {
    let summary = "Finds the least wait that meets `tolerance` and `confidence`, or spends a mean `latency`";
    let evidence = "Also try the rules that go by a window's own delays, its sources and its key";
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
    let goals =
        (arguments.optional("tolerance", Arguments::number)?, arguments.optional("latency", Arguments::duration)?);
    let goal = match goals {
        (Some(tolerance), None) => {
            super::refuse_rollup(context)?;
            Goal::Accuracy(Account::new(tolerance, super::read_confidence(arguments)?))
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
            if !arguments.flag("evidence")? || context.grid("").is_err() || context.has_rollup() {
                // Speculation can answer before the newest event time has reached the end, if the budget is tight.
                let reach = context.window().map(|(size, slide)| size.max(slide)).or(context.session_gap());
                let least_wait = if matches!(base, Base::Speculation { .. }) { -reach.unwrap_or(0) } else { 0 };
                let budget = Budget::new(latency, least_wait, EVEN_ROUNDS);
                return Ok(Quality { way: Way::Even { budget, newest: EARLIEST }, base });
            }
            Goal::Latency(Budget::new(latency, 0, RACE_ROUNDS))
        }
        _ => return Err("it needs one goal: `tolerance` or `latency`. Give exactly one of them".into()),
    };
    let grid = context.grid("it learns from windows whose ends are known in advance")?;
    let (aggregate, exact) = context.aggregate().zip(context.accumulator()).ok_or("it needs an aggregate")?;
    let is_binned = matches!((&base, aggregate), (Base::Approximation { .. }, Aggregate::Quantile(_)));
    let reads_evidence = arguments.flag("evidence")?;
    let empty = aggregate.histogram(DEFAULT_BINS).filter(|_| is_binned).unwrap_or(exact);
    let sources = Some(Sources::new(grid, context.sources().len(), arguments.flag("numbers")?));
    let estimates = matches!(base, Base::Approximation { estimates: Some(_), .. });
    let judge = Judge::new(goal, Race::new(Setting::all(grid.slide(), reads_evidence), estimates), reads_evidence);
    // To give up on a window saves nothing if a correction answers it all the same.
    let corrects = base.late_policy().is_some() || arguments.optional("late", Arguments::choice)? == Some("correct");
    let windows = Windows::new(judge, grid, empty, sources.filter(|_| reads_evidence), !corrects);
    Ok(Quality { way: Way::Race(Box::new(windows)), base })
}

/// Over how many rounds of answers a budget pays back what it has overspent. A race needs room for slow spells.
const EVEN_ROUNDS: f64 = 8.0;
const RACE_ROUNDS: f64 = 128.0;

enum Way {
    Race(Box<Windows>),
    /// One wait for all windows, which any query can have. `newest` is the newest event time.
    Even {
        budget: Budget,
        newest: Nanos,
    },
}

struct Quality {
    way: Way,
    base: Base,
}

impl Handler for Quality {
    fn on_start(&mut self, operator: &mut Operator) {
        self.base.start(operator);
    }

    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        match &mut self.way {
            Way::Race(windows) => {
                windows.observe(&event, &mut self.base, operator);
                self.base.take(event, operator);
                operator.wake_at(windows.next_visit());
            }
            Way::Even { budget, newest } => {
                *newest = event.time().max(*newest);
                budget.observe(operator.answered());
                self.base.wait_evenly(event, budget.wait, *newest, operator);
            }
        }
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        match &mut self.way {
            Way::Race(windows) => {
                windows.wake(&mut self.base, operator);
                operator.wake_at(windows.next_visit());
            }
            Way::Even { budget, .. } => self.base.wake(budget.wait, operator),
        }
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.base.stop(operator);
    }

    #[inline]
    fn state(&self) -> usize {
        self.base.entries() + if let Way::Race(windows) = &self.way { windows.entries() } else { 0 }
    }

    fn late_policy(&self) -> Option<LatePolicy> {
        self.base.late_policy()
    }

    fn stall_remedy(&self) -> Option<&'static str> {
        let remedy = "A source that stops near the end is waited for, as it may only be cut off. Or the stream is short \
                      beside its delays. Set `cooldown` or `drain` in [score]";
        matches!(self.way, Way::Race(_)).then_some(remedy)
    }

    fn current_rule(&self) -> Option<Following> {
        if let Way::Race(windows) = &self.way { Some(windows.following()) } else { None }
    }

    fn current_wait(&self) -> Option<Nanos> {
        Some(match &self.way {
            Way::Race(windows) => windows.wait,
            Way::Even { budget, .. } => budget.wait,
        })
    }
}
