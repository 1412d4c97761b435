//! Assumes that the events in flight are like those that have arrived. Memory is bounded; answers are estimates.

use straggler_core::{Event, Family, Handler, Kind, Nanos, Operator, Parameter};

use super::{Compensation, DEFAULT_BINS};

pub(crate) fn kind() -> Kind {
    let summary = "Answers at the end plus `wait` from a bounded histogram, scaled up for what is still in flight";
    Kind::new("histogram", Family::Approximation, summary, |arguments, context| {
        let wait = arguments.duration("wait")?;
        let bins = Some(arguments.count("bins")?).filter(|bins| *bins > 0).ok_or("it needs `bins` of 1 or more")?;
        Ok(Histogram {
            wait,
            bins,
            compensation: super::prepare(arguments.flag("compensate")?, wait, arguments, context)?,
        })
    })
    .with_gist("answers from a summary")
    .with(Parameter::duration("wait", "The wait after a window's end, on the arrival clock"))
    .with(Parameter::count("bins", "The most bins in a window's histogram").default(&DEFAULT_BINS.to_string()))
    .with(Parameter::flag("compensate", "Scale counts and sums by the share that usually has arrived").default("true"))
}

struct Histogram {
    wait: Nanos,
    bins: usize,
    compensation: Option<Compensation>,
}

impl Handler for Histogram {
    fn on_start(&mut self, operator: &mut Operator) {
        operator.use_histograms(self.bins);
        operator.trail_clock(self.wait);
    }

    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        if let Some(compensation) = &mut self.compensation {
            compensation.observe(&event, operator);
            operator.scale_results(compensation.answer_factor(self.wait));
        }
        operator.pass(event);
    }

    fn state(&self) -> usize {
        self.compensation.as_ref().map_or(0, Compensation::entries)
    }
}
