//! Assumes that a window will turn out like the past ones that looked the same. Answers are estimates.

use straggler_core::{Arguments, Context, Event, Family, Handler, Kind, Nanos, Operator, Parameter};

use super::{Ages, ByClock, DEFAULT_BINS, Estimator};
use crate::punctuation::timeout;

pub(crate) fn kind() -> Kind {
    let summary = "Answers at the end plus `wait` from a bounded summary, and estimates what is still in flight";
    let compensate = "Add what is likely still to come to counts and sums, and give every result an interval";
    Kind::new("histogram", Family::Approximation, summary, build)
        .with_gist("answers from a summary")
        .with(timeout::wait())
        .with(Parameter::count("bins", "The most bins in a quantile's histogram").default(&DEFAULT_BINS.to_string()))
        .with(Parameter::flag("compensate", compensate).default("true"))
        .with(Parameter::share("confidence", "The share of its intervals that should hold the truth").default("95%"))
}

fn build(arguments: &Arguments, context: &Context<'_>) -> Result<Histogram, String> {
    let bins = Some(arguments.count("bins")?).filter(|bins| *bins > 0).ok_or("it needs `bins` of 1 or more")?;
    let confidence = Some(arguments.number("confidence")?).filter(|share| 0.0 < *share && *share < 1.0);
    let confidence =
        confidence.ok_or("an interval needs a `confidence` above 0 and below 100%. Use one such as 95%")?;
    let aggregate = super::served_aggregate(context)?;
    let wait = timeout::read_wait(arguments, context)?;
    // The other aggregates of a session lose only their intervals, and so are still served.
    let estimates = arguments.flag("compensate")? && (aggregate.is_additive() || context.session_gap().is_none());
    let estimator = estimates.then(|| Estimator::new(Ages::Only(wait), bins, confidence, arguments, context));
    Ok(Histogram { wait, bins, estimates: estimator.transpose()?.map(ByClock::new) })
}

struct Histogram {
    wait: Nanos,
    bins: usize,
    estimates: Option<ByClock>,
}

impl Handler for Histogram {
    fn on_start(&mut self, operator: &mut Operator) {
        operator.use_histograms(self.bins);
        if self.estimates.is_none() {
            operator.trail_clock(self.wait);
        }
    }

    #[inline]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        match &mut self.estimates {
            Some(estimates) => estimates.pass(event, self.wait, operator),
            None => operator.pass(event),
        }
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        if let Some(estimates) = &mut self.estimates {
            estimates.wake(self.wait, operator);
        }
    }

    fn state(&self) -> usize {
        self.estimates.as_ref().map_or(0, ByClock::entries)
    }
}
