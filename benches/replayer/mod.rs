//! A stream in memory, with the settings to run over it. Both benchmarks time this.

use straggler::scenario::Plan;
use straggler::{Error, Registry, Scenario};
use straggler_core::Emission;
use straggler_core::operator::Fate;
use straggler_core::stream::Stream;

pub struct Replayer {
    pub plan: Plan,
    pub stream: Stream,
}

impl Replayer {
    pub fn new(scenario: &Scenario) -> Result<Self, Error> {
        let plan = Plan::new(scenario, &Registry::default())?;
        let stream = plan.variants[0].feed.stream(0)?.into_owned();
        Ok(Self { plan, stream })
    }

    /// Simulates one setting, and hands over each emission. Gives the events dropped.
    pub fn run(&self, setting: usize, mut emit: impl FnMut(Emission)) -> Result<u64, Error> {
        let variant = &self.plan.variants[0];
        let accounts = variant.simulate(&variant.entries[setting].setting, &self.stream, 0, 0)?.run(|simulation| {
            simulation.take_emissions().for_each(&mut emit);
            Ok(())
        })?;
        Ok(accounts.fates[Fate::Dropped as usize])
    }
}
