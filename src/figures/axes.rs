//! Axes in the units of the scores, and on the stream's own clock.

use std::sync::Arc;

use straggler_core::score::Unit;
use straggler_core::time::{Nanos, seconds};
use straggler_core::time_format::TimeFormat;
use straggler_plot::{Axis, Quantity, Ruler, Tick, round_step};

pub fn of(title: impl Into<String>, unit: Unit) -> Axis {
    match unit {
        Unit::Seconds => Axis::new(title, Quantity::Seconds, |value| Unit::Seconds.show(value)),
        Unit::Share => Axis::new(title, Quantity::Share, |value| Unit::Share.show(value)),
        Unit::Number => Axis::new(title, Quantity::Number, |value| Unit::Number.show(value)),
    }
}

pub fn time(title: impl Into<String>) -> Axis {
    Axis { log: Some(false), is_position: true, ..of(title, Unit::Seconds) }
}

pub fn share(title: impl Into<String>) -> Axis {
    Axis { log: Some(false), is_position: true, ..of(title, Unit::Share) }
}

pub fn on_clock(title: impl Into<String>, clock: AxisClock) -> Axis {
    Axis { ruler: Some(Arc::new(clock)), ..time(title) }
}

/// Makes an axis's values the seconds since `origin`, and its ticks times on the stream's clock.
#[derive(Debug, Clone, Copy)]
pub struct AxisClock {
    pub format: TimeFormat,
    pub origin: Nanos,
}

impl AxisClock {
    pub fn value(self, time: Nanos) -> f64 {
        seconds(i128::from(time) - i128::from(self.origin))
    }
}

impl Ruler for AxisClock {
    fn spacing(&self) -> f64 {
        match self.format {
            TimeFormat::Seconds => 70.0,
            TimeFormat::TimeOfDay { .. } => 95.0,
            _ => 120.0,
        }
    }

    /// Ticks at round times, such as every quarter of an hour.
    fn ticks(&self, low: f64, high: f64, room: usize) -> Vec<Tick> {
        const ROUND_SECONDS: [f64; 13] =
            [15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0, 7200.0, 10_800.0, 21_600.0, 43_200.0];
        let least = ((high - low) / room as f64).max(1e-9);
        let step = match ROUND_SECONDS.into_iter().find(|step| *step >= least) {
            _ if least <= 10.0 || self.format == TimeFormat::Seconds => round_step(least),
            Some(step) => step,
            None => 86_400.0 * round_step((least / 86_400.0).max(1.0)),
        };
        let step = (step * 1e9).round() as i128;
        let first = (i128::from(self.origin) + (low * 1e9) as i128).div_euclid(step);
        let times = (first..=first + room as i128 + 1).filter_map(|number| Nanos::try_from(number * step).ok());
        let ticks = times.map(|time| Tick { value: self.value(time), label: self.format.show(time) });
        ticks.filter(|tick| (low..=high).contains(&tick.value)).collect()
    }
}
