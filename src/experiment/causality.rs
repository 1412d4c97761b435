//! The law that no handler can see the future: cut the stream, and everything emitted before the cut stays.

use straggler_core::error::{Error, Result};
use straggler_core::kind::Setting;
use straggler_core::operator::{Emission, EmissionKind};
use straggler_core::stream::Stream;
use straggler_core::units::instant;

use super::Monitor;
use crate::registry::Registry;
use crate::scenario::{Plan, Scenario, Variant};

const CUTS: usize = 5;

impl Scenario {
    /// Checks that every setting is causal on the first replication: with the stream cut short at several
    /// arrivals, it must emit the same up to each cut.
    ///
    /// This catches a handler that learns from one run for the next, or is not deterministic. One that knows the
    /// whole stream beforehand cannot be told from a lucky one.
    ///
    /// # Errors
    /// If the scenario is invalid, or with the first emission that differs.
    pub fn check_causality(&self, registry: &Registry) -> Result<()> {
        Plan::new(self, registry)?.check_causality(&Monitor::default())
    }
}

impl Plan {
    pub fn check_causality(&self, monitor: &Monitor) -> Result<()> {
        // A handler that remembers its runs is caught on its first. So the searches run only after that.
        self.variants.iter().try_for_each(|variant| check(variant, monitor))?;
        for (position, variant) in self.variants.iter().enumerate() {
            if variant.entries.iter().any(|entry| entry.dial.is_some()) {
                check(&super::searched(self, position, monitor)?, monitor)?;
            }
        }
        Ok(())
    }
}

fn check(variant: &Variant, monitor: &Monitor) -> Result<()> {
    let stream = variant.feed.stream(0)?;
    let times =
        (1..=CUTS).filter_map(|cut| stream.rows.get(stream.rows.len() * cut / (CUTS + 1))).map(|row| row.arrival);
    let times: Vec<_> = times.collect();
    for setting in variant.entries.iter().map(|entry| &entry.setting) {
        let whole = emissions(&stream, variant, setting, monitor)?;
        for time in &times {
            let part = emissions(&stream.cut(*time), variant, setting, monitor)?;
            let [whole, part] = [&whole, &part].map(|all| &all[..all.partition_point(|emission| emission.at < *time)]);
            let differs = (0..whole.len().max(part.len())).find(|&index| whole.get(index) != part.get(index));
            if let Some(index) = differs {
                return Err(Error::failure(format!(
                    "`{}` is not causal: on the whole stream it emits {}, but on the stream cut at {} it emits {}. \
                             It must decide from the events that it is given alone, and keep nothing between runs",
                    setting.label,
                    describe(whole.get(index)),
                    instant(*time),
                    describe(part.get(index)),
                )));
            }
        }
    }
    Ok(())
}

fn emissions(stream: &Stream, variant: &Variant, setting: &Setting, monitor: &Monitor) -> Result<Vec<Emission>> {
    let mut emissions = Vec::new();
    variant.simulate(setting, stream, 0, 0)?.run(|simulation| {
        emissions.extend(simulation.take_emissions().filter(|emission| emission.kind != EmissionKind::Flush));
        monitor.advance(0)
    })?;
    Ok(emissions)
}

fn describe(emission: Option<&Emission>) -> String {
    let Some(Emission { window, at, kind, value, interval }) = emission else { return "nothing more".into() };
    let interval = interval.as_ref().map_or(String::new(), |range| format!(" ({} to {})", range.low, range.high));
    let value = value.as_ref().map_or(String::new(), |value| format!(" of {}", value.number()));
    format!("a {}{value}{interval} for the window ending {} at {}", kind.name(), instant(window.end()), instant(*at))
}
