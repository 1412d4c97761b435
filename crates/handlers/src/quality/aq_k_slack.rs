//! After Ji et al. 2015: a PD controller holds the windows' coverage at the threshold that the goal implies.
//! Assumes that events go missing independently of each other and of their values.

use straggler_core::collections::{Keyed, Slots};
use straggler_core::stats::{Moments, SlidingQuantile, two_sided_z};
use straggler_core::{Aggregate, Event, Family, Grid, Handler, Kind, Nanos, Operator, Parameter};

use crate::buffer::Reorder;
use crate::buffer::mp_k_slack::SlackMeter;

/// A window is nearly complete once it is older than this quantile of so many recent disorders.
const NEARLY_COMPLETE: f64 = 0.99;
const RECENT_DISORDERS: usize = 1000;
/// The number of events in a window is averaged over about so many windows.
const SIZE_MEMORY: f64 = 20.0;

pub(crate) fn kind() -> Kind {
    let summary = "A k-slack buffer that steers its share of the `mp-k-slack` slack by the coverage of past windows";
    Kind::new("aq-k-slack", Family::Quality, summary, |arguments, context| {
        let grid = context.grid("it measures the coverage of windows whose ends are known in advance")?;
        let aggregate = context.aggregate().ok_or("it needs an aggregate")?;
        super::refuse_rollup(context)?;
        if context.sides().is_some() {
            return Err("its error model covers the events of one input, not the pairs of a join. Use `quality`".into());
        }
        if !aggregate.is_additive() {
            return Err(format!("its error model covers `sum` and `count`, not {aggregate}. Use `quality`"));
        }
        Ok(AqKSlack {
            grid,
            tolerance: arguments.number("tolerance")?,
            z: two_sided_z(super::read_confidence(arguments)?),
            proportional_gain: arguments.number("kp")?,
            derivative_gain: arguments.number("kd")?,
            alpha: 1.0,
            gap: 0.0,
            values: (aggregate == Aggregate::Sum).then(Moments::default),
            events_per_window: None,
            meter: SlackMeter::new(0.0),
            held: Reorder::new(),
            disorder: SlidingQuantile::new(NEARLY_COMPLETE, RECENT_DISORDERS),
            cohorts: Slots::default(),
            first_unmeasured: i64::MIN,
            next_end: Nanos::MAX,
            stragglers: 0.0,
            keys: 0,
        })
    })
    .with_gist("adapts a buffer to a goal")
    .with(super::tolerance())
    .with(super::confidence())
    .with(Parameter::number("kp", "The controller's proportional gain").default("0.5"))
    .with(Parameter::number("kd", "The controller's derivative gain").default("0.2"))
}

/// The least coverage at which a sum of `events` values stays within `tolerance`, by the normal approximation.
fn threshold(tolerance: f64, z: f64, events: f64, mean: f64, variance: f64) -> f64 {
    let g = z * z * (mean * mean + variance) / (events * mean * mean);
    let kept = 1.0 - tolerance;
    let b = 2.0 * (1.0 - tolerance) + g;
    let threshold = (b + (b * b - 4.0 * (1.0 + g) * kept * kept).max(0.0).sqrt()) / (2.0 * (1.0 + g));
    // With a mean of zero, no coverage short of all bounds a relative error.
    if threshold.is_finite() { threshold.min(1.0) } else { 1.0 }
}

/// All keys' events in one window.
#[derive(Default)]
struct Cohort {
    keys: Keyed<()>,
    arrived: f64,
    included: f64,
}

struct AqKSlack {
    grid: Grid,
    tolerance: f64,
    z: f64,
    proportional_gain: f64,
    derivative_gain: f64,
    alpha: f64,
    /// The threshold minus the coverage, when last measured.
    gap: f64,
    values: Option<Moments>,
    events_per_window: Option<f64>,
    meter: SlackMeter,
    held: Reorder,
    disorder: SlidingQuantile,
    cohorts: Slots<Cohort>,
    first_unmeasured: i64,
    /// The end of the first cohort.
    next_end: Nanos,
    /// Events whose window has been measured. They count against the next, or a long tail would go unseen.
    stragglers: f64,
    keys: usize,
}

impl AqKSlack {
    fn steer(&mut self, cohort: &Cohort) {
        let arrived = cohort.arrived + std::mem::take(&mut self.stragglers);
        let size = arrived / cohort.keys.len() as f64;
        let events = self.events_per_window.map_or(size, |usual| usual + (size - usual) / SIZE_MEMORY);
        self.events_per_window = Some(events);
        let (mean, variance) = self.values.map_or((1.0, 0.0), |values| (values.mean(), values.variance()));
        let gap = threshold(self.tolerance, self.z, events, mean, variance) - cohort.included / arrived;
        self.alpha =
            (self.alpha + self.proportional_gain * gap + self.derivative_gain * (gap - self.gap)).clamp(0.0, 1.0);
        self.gap = gap;
    }
}

impl Handler for AqKSlack {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        let time = event.time();
        for window in self.grid.windows(time) {
            if window < self.first_unmeasured {
                self.stragglers += 1.0;
                continue;
            }
            let cohort = self.cohorts.entry(window);
            let end = self.grid.end(window);
            cohort.keys.entry(event.key() as u32, || self.keys += 1);
            cohort.arrived += 1.0;
            cohort.included += f64::from(end > operator.watermark());
            self.next_end = self.next_end.min(end);
            operator.charge(1);
        }
        if let Some(values) = &mut self.values {
            values.add(event.value());
            operator.charge_bookkeeping(1);
        }
        self.meter.observe(time);
        self.held.admit(event, operator);
        self.disorder.add(self.held.newest.saturating_sub(time));
        // One sample for the meter, and one for the quantile of disorder.
        operator.charge_bookkeeping(2);
        self.held.release(self.meter.share(self.alpha), operator);

        let old_enough = self.held.newest.saturating_sub(self.disorder.get().unwrap_or(0)).min(operator.watermark());
        while self.next_end <= old_enough
            && let Some((window, cohort)) = self.cohorts.pop_first()
        {
            self.steer(&cohort);
            self.keys -= cohort.keys.len();
            self.first_unmeasured = window + 1;
            self.next_end = self.cohorts.first().map_or(Nanos::MAX, |first| self.grid.end(first));
        }
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.held.drain(operator);
    }

    fn state(&self) -> usize {
        self.held.len() + self.disorder.len() + self.keys
    }

    fn current_wait(&self) -> Option<Nanos> {
        Some(self.meter.share(self.alpha))
    }
}

#[cfg(test)]
mod tests {
    use super::threshold;

    #[test]
    fn at_the_threshold_the_shortfall_plus_z_deviations_is_the_tolerance() {
        let events = 200.0;
        let mean = 100.0;
        let variance = 225.0;
        let coverage = threshold(0.01, 1.96, events, mean, variance);
        let deviation = (coverage * (1.0 - coverage) * (mean * mean + variance) / events).sqrt() / mean;
        assert!((1.0 - coverage + 1.96 * deviation - 0.01).abs() < 1e-9);
        assert_eq!(threshold(0.01, 1.96, events, 0.0, variance), 1.0);
    }
}
