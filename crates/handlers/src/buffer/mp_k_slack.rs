//! Mutschler and Philippsen's buffer. It needs no tuning, but one straggler raises the slack for good.

use straggler_core::stats::Moments;
use straggler_core::time::EARLIEST;
use straggler_core::{Event, Family, Handler, Kind, Nanos, Operator, Parameter};

use super::Reorder;

pub(crate) fn kind() -> Kind {
    let summary = "A k-slack buffer whose slack is the largest disorder measured so far";
    Kind::new("mp-k-slack", Family::Buffer, summary, |arguments, _| {
        Ok(MpKSlack { meter: SlackMeter::new(arguments.number("margin")?), held: Reorder::new() })
    })
    .with_gist("waits out the worst disorder")
    .with(Parameter::number("margin", "Standard deviations of the measurements to add to the slack").default("0"))
}

/// On each rise of the newest event time, measures how far behind it the arrivals since the last rise are.
#[derive(Default)]
pub(crate) struct SlackMeter {
    margin: f64,
    newest: Nanos,
    /// The oldest arrival since the last rise, and how far they all are behind that rise.
    oldest_unmeasured: Option<Nanos>,
    unmeasured: Moments,
    measured: Moments,
    largest: Nanos,
    pub slack: Nanos,
}

impl SlackMeter {
    pub fn new(margin: f64) -> Self {
        Self { margin, newest: EARLIEST, ..Self::default() }
    }

    #[inline]
    pub fn observe(&mut self, time: Nanos) {
        if time <= self.newest {
            self.oldest_unmeasured = Some(self.oldest_unmeasured.map_or(time, |oldest| oldest.min(time)));
            if self.margin > 0.0 {
                self.unmeasured.add(self.newest.abs_diff(time) as f64);
            }
            return;
        }
        self.largest = self.largest.max(time.saturating_sub(self.oldest_unmeasured.take().unwrap_or(time)));
        self.slack = self.largest;
        if self.margin > 0.0 {
            self.measured.merge(std::mem::take(&mut self.unmeasured), time.abs_diff(self.newest) as f64);
            self.measured.add(0.0);
            self.slack = self.largest.saturating_add((self.margin * self.measured.variance().sqrt()).round() as Nanos);
        }
        self.newest = time;
    }

    /// A share of the slack. The whole of it does not pass through a float.
    #[inline]
    pub fn share(&self, alpha: f64) -> Nanos {
        if alpha >= 1.0 { self.slack } else { (alpha * self.slack as f64 + 0.5) as Nanos }
    }
}

struct MpKSlack {
    meter: SlackMeter,
    held: Reorder,
}

impl Handler for MpKSlack {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.meter.observe(event.time());
        operator.charge_bookkeeping(1);

        self.held.admit(event, operator);
        self.held.release(self.meter.slack, operator);
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.held.drain(operator);
    }

    fn state(&self) -> usize {
        self.held.len()
    }

    fn current_wait(&self) -> Option<Nanos> {
        Some(self.meter.slack)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_adds_deviations_of_all_measurements() {
        // The rises measure 0, then 80 and 0, then 0: a mean of 20 and a deviation of 34.6.
        let mut meter = SlackMeter::new(2.0);
        [100, 70, 150, 160].into_iter().for_each(|time| meter.observe(time));
        assert_eq!(meter.slack, 80 + 69);
    }
}
