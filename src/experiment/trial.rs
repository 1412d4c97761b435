//! One stream with its truth, on which all settings of a replication are tried.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::layout::Goal;
use crate::error::{Error, Result};
use crate::scenario::{Entry, Variant};
use crate::score::{Scope, Scorer, Scores, Truth};
use crate::simulation::{Emission, Simulation};
use crate::stream::Stream;

/// Lets another thread watch a run, and stop it.
#[derive(Default)]
pub(crate) struct Monitor {
    /// In thousandths of a run.
    pub done: AtomicU64,
    pub cancelled: AtomicBool,
}

impl Monitor {
    pub const PER_RUN: u64 = 1000;

    pub fn advance(&self, thousandths: u64) -> Result<()> {
        self.done.fetch_add(thousandths, Relaxed);
        if self.cancelled.load(Relaxed) { Err(Error::failure("interrupted")) } else { Ok(()) }
    }
}

pub(crate) struct Trial<'a> {
    pub variant: &'a Variant,
    pub replication: u32,
    pub stream: Cow<'a, Stream>,
    pub truth: Truth,
    pub scope: Scope,
}

impl<'a> Trial<'a> {
    pub fn new(variant: &'a Variant, replication: u32) -> Result<Self> {
        let stream = variant.feed.stream(replication)?;
        Ok(Self { variant, replication, truth: variant.truth(&stream)?, scope: variant.scoring.scope(&stream), stream })
    }

    pub fn simulate<'s>(&'s self, entry: &'s Entry) -> Result<Simulation<'s>> {
        Simulation::new(&self.stream, &self.variant.query, &entry.setting, self.variant.scoring.drain)
    }

    /// Runs `simulation` to its end and scores it. `watch` gets each batch of emissions.
    pub fn score(
        &self,
        entry: &Entry,
        mut simulation: Simulation<'_>,
        monitor: &Monitor,
        mut watch: impl FnMut(&mut Simulation<'_>, &[Emission]) -> Result<()>,
    ) -> Result<Scores> {
        let (mut scorer, mut reported, mut emissions) = (Scorer::new(&self.truth, self.scope), 0, Vec::new());
        let accounts = simulation.run(|simulation| {
            emissions.clear();
            emissions.extend(simulation.take_emissions());
            emissions.iter().for_each(|emission| scorer.add(emission));
            watch(simulation, &emissions)?;
            let done = Monitor::PER_RUN * (simulation.events().0 as u64 + 1) / (self.truth.events + 1);
            monitor.advance(done - std::mem::replace(&mut reported, done))
        })?;
        Ok(scorer.scores(&accounts, Goal::of(entry).and_then(Goal::tolerance)))
    }
}
