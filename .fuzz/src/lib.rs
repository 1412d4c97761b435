//! What the fuzz targets call.

use straggler::experiment::{self, Monitor, Options, Shard};
use straggler::scenario::{Plan, Variant};
use straggler::tools::profile::Profile;
use straggler::{Error, Registry, Scenario};
use straggler_trace::{Input, Purpose, ValueUse};

/// Reads and profiles a trace with these `[trace]` keys. Gives whether it was accepted.
pub fn read_trace(bytes: &[u8], keys: &[(&str, &str)]) -> bool {
    // So that the fuzzer meets each use of the values.
    let values = [ValueUse::Copied, ValueUse::Unused, ValueUse::Names][bytes.len() % 3];
    let mut options = straggler_trace::Options::new(Purpose::Profile, values);
    let is_set = keys.iter().all(|(key, value)| options.set(key, value).is_ok());
    is_set
        && straggler_trace::read(&Input::text("trace", bytes, 0).into(), &options)
            .map(|trace| Profile::of(&trace))
            .is_ok()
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
