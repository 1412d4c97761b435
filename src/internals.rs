//! Entry points for the benchmarks and fuzzers. They are no part of the API.

use crate::experiment::{self, Monitor, Options, Shard};
use crate::operator::Fate;
use crate::scenario::{Plan, Variant};
use crate::stream::Stream;
use crate::tools::profile::Profile;
use crate::trace::{self, Input, ValueUse};
use crate::{Error, Registry, Scenario};

/// A stream in memory, with the settings to run over it.
pub struct Loop {
    plan: Plan,
    stream: Stream,
    /// Spelt out beforehand, so that the clock does not count it.
    keys: Vec<String>,
}

impl Loop {
    pub fn new(scenario: &Scenario) -> Result<Self, Error> {
        let plan = Plan::new(scenario, &Registry::default())?;
        let stream = plan.variants[0].feed.stream(0)?.into_owned();
        let keys = stream.keys.iter().map(String::from).collect();
        Ok(Self { plan, stream, keys })
    }

    pub fn events(&self) -> usize {
        self.stream.rows.len()
    }

    pub fn labels(&self) -> Vec<String> {
        self.plan.variants[0].entries.iter().map(|entry| entry.setting.label.clone()).collect()
    }

    /// Simulates one setting, and hands over each emission's key, start and value. Gives the events dropped.
    pub fn run(&self, setting: usize, mut emit: impl FnMut(&str, i64, f64)) -> Result<u64, Error> {
        let variant = &self.plan.variants[0];
        let accounts =
            variant.entries[setting].setting.simulate(&self.stream, &variant.query, 0)?.run(|simulation| {
                for emission in simulation.take_emissions() {
                    emit(
                        &self.keys[emission.window.key as usize],
                        emission.window.start,
                        emission.value.map_or(0.0, |value| value.main),
                    );
                }
                Ok(())
            })?;
        Ok(accounts.fates[Fate::Dropped as usize])
    }
}

/// Reads and profiles a trace with these `[trace]` keys. Gives whether it was accepted.
pub fn read_trace(bytes: &[u8], keys: &[(&str, &str)]) -> bool {
    // So that the fuzzer meets each use of the values.
    let values = [ValueUse::Copied, ValueUse::Unused, ValueUse::Names][bytes.len() % 3];
    let mut options = trace::Options {
        values,
        keeps_lines: true,
        describes: true,
        finds_duplicates: true,
        ..trace::Options::default()
    };
    let is_set = keys.iter().all(|(key, value)| options.set(key, value).is_ok());
    is_set && trace::read(&Input::text("trace", bytes, 0).into(), &options).map(|trace| Profile::of(&trace)).is_ok()
}

/// Checks a scenario with these overrides, and runs it if it is small. Gives whether it was accepted.
pub fn try_scenario(text: &str, overrides: &[(&str, &str)]) -> bool {
    let run = || {
        let mut scenario = Scenario::from_toml(text)?;
        overrides.iter().try_for_each(|(key, value)| scenario.set(key, value).map(drop))?;
        let plan = Plan::new(&scenario, &Registry::default())?;
        let size =
            |variant: &Variant| variant.feed.expected_events().max(1).saturating_mul(variant.query.windows_per_event());
        if plan.variants.iter().map(size).max().unwrap_or(0).saturating_mul(plan.runs()) < 3000 {
            experiment::run(&plan, Options::of(&plan, false, false, Shard::WHOLE), &Monitor::default())?.to_string();
        }
        Ok::<_, Error>(())
    };
    run().is_ok()
}
