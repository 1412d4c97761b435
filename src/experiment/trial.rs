//! One stream with its truth, on which all settings of a replication are tried.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use straggler_core::engine::{Reads, Simulation};
use straggler_core::error::{Error, Result, quoted};
use straggler_core::kind::Goal;
use straggler_core::operator::Fate;
use straggler_core::score::{
    KEY_WITH_WATERMARK, Periods, Progress, SPURIOUS_RESULT, Scope, Scored, Scorer, Truth, bytes_to_go_on,
};
use straggler_core::stream::Stream;
use straggler_core::time_format::TimeFormat;
use straggler_core::units::grouped;
use straggler_host::MEMORY;

use crate::scenario::{Entry, Variant};

/// Lets another thread watch a run, and stop it.
#[derive(Default)]
pub struct Monitor {
    /// In thousandths of a run.
    pub done: AtomicU64,
    pub cancelled: AtomicBool,
    /// Where there is no other thread, this is told of each rise of `done`.
    pub listener: Option<Box<dyn Fn(u64) + Send + Sync>>,
}

impl Monitor {
    pub const PER_RUN: u64 = 1000;

    pub fn advance(&self, thousandths: u64) -> Result<()> {
        if thousandths > 0 {
            let done = self.done.fetch_add(thousandths, Relaxed) + thousandths;
            self.listener.iter().for_each(|listener| listener(done));
        }
        if self.cancelled.load(Relaxed) { Err(Error::failure("interrupted")) } else { Ok(()) }
    }
}

pub struct Trial<'a> {
    pub variant: &'a Variant,
    pub replication: u32,
    pub stream: Cow<'a, Stream>,
    pub truth: Truth,
    pub scope: Scope,
    pub periods: Periods,
}

impl<'a> Trial<'a> {
    pub fn new(variant: &'a Variant, replication: u32) -> Result<Self> {
        let stream = variant.feed.stream(replication)?;
        let truth = Truth::of(&stream, &variant.query);
        let scope = variant.scoring.scope(&stream);
        Ok(Self { variant, replication, periods: Periods::of(&truth, scope), truth, scope, stream })
    }

    pub fn time_format(&self) -> TimeFormat {
        let rows = &self.stream.rows;
        let last_arrival = rows.len().checked_sub(1).map_or(self.stream.finish, |last| rows.at(last).arrival);
        let first_start = self.truth.windows.first().map_or(self.stream.begin, |(window, _)| window.start());
        TimeFormat::between(self.stream.begin.min(first_start), self.stream.finish.max(last_arrival))
    }

    pub fn simulate<'s>(&'s self, entry: &'s Entry) -> Result<Simulation<'s>> {
        self.variant.simulate(&entry.setting, &self.stream, self.replication, self.variant.scoring.drain)
    }

    /// When a setting reads each event and heartbeat. If steps take time, it is run again to find out.
    pub fn reads<'s>(&'s self, entry: &'s Entry, monitor: &Monitor) -> Result<Reads<'s>> {
        if self.variant.processing.is_instant() {
            return Ok(Reads::on_arrival(&self.stream, self.variant.scoring.drain));
        }
        self.simulate(entry)?.reads(|| monitor.advance(0))
    }

    fn check_room(&self, entry: &Entry, simulation: &Simulation<'_>) -> Result<()> {
        let entries = simulation.peak_state();
        let held = simulation.held() as u64;
        // This is asked again when the state has grown by an eighth.
        let keys = if simulation.has_key_watermarks() { entries.min(self.stream.keys.len() as u64) } else { 0 };
        let need = bytes_to_go_on(entries, held, self.truth.windows.len() as u64) + keys * KEY_WITH_WATERMARK / 4;
        if need <= self.variant.footprint.setting {
            return Ok(());
        }
        let what =
            format!("{} holds {} entries of state, and to go on it", quoted(&entry.setting.label), grouped(entries));
        MEMORY
            .check(need, &what, "Use a shorter stream, fewer threads or a setting that keeps less")
            .map_err(Error::input)
    }

    /// Runs `simulation` to its end, within the limit on memory. `watch` sees it every few thousand steps.
    pub fn score(
        &self,
        entry: &Entry,
        simulation: Simulation<'_>,
        mut watch: impl FnMut(Progress<'_>) -> Result<()>,
    ) -> Result<Scorer<'_>> {
        let mut checked_state = 0;
        let mut checked_results = 1 << 19;
        Scorer::run(&self.truth, self.scope, simulation, |progress| {
            // The plan could not foresee a watermark that hangs, or what a handler of the user's own keeps.
            if progress.simulation.peak_state() > checked_state + checked_state / 8 {
                checked_state = progress.simulation.peak_state();
                self.check_room(entry, progress.simulation)?;
            }
            // Nor could it foresee the false pairs of a handler that restamps events.
            if progress.emissions.len() + progress.spurious > 2 * checked_results {
                checked_results = progress.emissions.len() + progress.spurious;
                let false_ones = checked_results.saturating_sub(self.truth.windows.len()) as u64;
                let what = format!("{} gives so many false results that scoring them", quoted(&entry.setting.label));
                MEMORY.check(false_ones * SPURIOUS_RESULT, &what, "Use a shorter stream").map_err(Error::input)?;
            }
            watch(progress)
        })
    }

    /// The same for a run that nothing else looks at, and that `monitor` can stop but does not count.
    pub fn score_again(&self, entry: &Entry, monitor: &Monitor) -> Result<Scorer<'_>> {
        self.score(entry, self.simulate(entry)?, |_| monitor.advance(0))
    }

    /// The scores of one run of a comparison, which `monitor` counts.
    ///
    /// Dropped events are counted by period only if the simulation is [watched](Simulation::watched).
    pub fn scored(
        &self,
        entry: &Entry,
        simulation: Simulation<'_>,
        monitor: &Monitor,
        mut watch: impl FnMut(&Progress<'_>) -> Result<()>,
    ) -> Result<Scored> {
        let mut reported = 0;
        let mut dropped = vec![0; self.periods.ends.len()];
        let scorer = self.score(entry, simulation, |progress| {
            for event in progress.handled.iter().filter(|event| event.fate == Fate::Dropped) {
                let time = self.stream.rows.at(event.row).time;
                self.periods.of_event(&self.variant.query, time).inspect(|&period| dropped[period] += 1);
            }
            watch(&progress)?;
            let done = Monitor::PER_RUN * (progress.simulation.events_read() as u64 + 1) / (self.truth.events + 1);
            monitor.advance(done - std::mem::replace(&mut reported, done))
        })?;
        let mut scored = scorer.finish(entry.setting.goal().and_then(Goal::tolerance));
        scored.breakdown.periods.iter_mut().zip(dropped).for_each(|(period, events)| period.dropped_events = events);
        Ok(scored)
    }
}
