//! Plays a stream to the engine, to the end or one step at a time.

use super::{Driver, Engine, Playback, Position, Reads, Step, Upcoming, Worker};
use crate::error::{Error, Result};
use crate::event::EventUses;
use crate::operator::{Emission, Fate, Handled, Handler, LatePolicy, Load, Operator};
use crate::query::{Query, Value, Window};
use crate::stream::Stream;
use crate::time::{NEVER, Nanos};

/// So many steps are taken between two looks at the output.
const STRIDE: usize = 4096;

/// What a run cost, and what became of its events.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Accounts {
    pub peak_state: u64,
    pub work: u64,
    pub bookkeeping: u64,
    pub compensated: u64,
    pub event_uses: EventUses,
    pub heartbeats_read: u64,
    pub fates: [u64; 8],
    pub load: Load,
    pub queue_mean_s: f64,
    pub peak_backlog: u64,
    /// The clock, which after the run shows when it stopped.
    pub now: Nanos,
}

pub struct Simulation<'a> {
    label: &'a str,
    driver: Box<dyn Driver>,
    playback: Playback<'a>,
    event_uses: EventUses,
}

impl<'a> Simulation<'a> {
    /// The clock starts at the first arrival, and stops `drain` after the last event's. `label` names the setting.
    pub fn new(
        stream: &'a Stream,
        query: &Query,
        drain: Nanos,
        label: &'a str,
        mut driver: Box<dyn Driver>,
        late: LatePolicy,
    ) -> Self {
        let start = |now| Engine::start(Operator::new(query, &stream.schema.sources, late, now), driver.handler_mut());
        let playback = Playback::new(stream, drain, start);
        Self { label, driver, playback, event_uses: EventUses::default() }
    }

    /// Keeps from the handler each event whose id has been seen.
    pub(crate) fn deduplicated(mut self) -> Self {
        self.playback.dedupe = true;
        self
    }

    /// Keeps each window's events, and works through them all for each correction.
    pub(crate) fn recomputing(mut self) -> Self {
        self.playback.engine.operator.recompute_corrections();
        self
    }

    /// Without this, no step takes time.
    pub fn with_worker(mut self, worker: Worker) -> Self {
        self.playback.worker = worker;
        self
    }

    /// Notes each event's fate from now on, for [`Self::take_handled`].
    pub fn watched(mut self) -> Self {
        self.playback.engine.operator.handled = Some(Vec::new());
        self
    }

    /// The step that [`Self::step`] would take.
    pub fn upcoming(&mut self) -> Option<Upcoming> {
        self.playback.upcoming()
    }

    pub fn position_of(&self, upcoming: Upcoming) -> Position {
        self.playback.position_of(upcoming)
    }

    /// Takes the next step. `None` once the clock has stopped.
    pub fn step(&mut self) -> Option<Step> {
        self.take_steps(1)
    }

    fn take_steps(&mut self, count: usize) -> Option<Step> {
        self.event_uses.count(|| self.driver.take_steps(&mut self.playback, count))
    }

    /// Takes a few thousand steps, but stops once so many events have `arrived`. Gives whether it took any.
    pub fn stride_towards(&mut self, arrived: usize) -> bool {
        if self.playback.worker.takes_time {
            // Events are read some time after they arrive, so it goes by the clock and not by a count of steps.
            let until = self.playback.stream.rows.get(arrived).map_or(NEVER, |next| next.arrival);
            let mut step = || self.upcoming().filter(|next| next.start < until).and_then(|_| self.step());
            return (0..STRIDE).map_while(|_| step()).count() > 0;
        }
        let count = arrived.saturating_sub(self.events_read()).min(STRIDE);
        let goes_on = count > 0 && !self.playback.has_stopped;
        if goes_on {
            self.take_steps(count);
        }
        goes_on
    }

    /// Takes every step. `watch` gets the simulation every few thousand, to drain it, and may end the run.
    pub fn run(&mut self, mut watch: impl FnMut(&mut Self) -> Result<()>) -> Result<Accounts> {
        while !self.playback.has_stopped {
            self.take_steps(STRIDE);
            self.check()?;
            watch(self)?;
        }
        Ok(self.accounts())
    }

    /// Takes every step, and gives when each event and heartbeat was read. `go_on` may end the run.
    pub fn reads(mut self, mut go_on: impl FnMut() -> Result<()>) -> Result<Reads<'a>> {
        let mut reads = Reads { stream: self.playback.stream, events: Vec::new(), heartbeats: Vec::new() };
        while let Some(step) = self.step() {
            match step {
                Step::Event(_) => reads.events.push(self.operator().now()),
                Step::Heartbeat(_) => reads.heartbeats.push(self.operator().now()),
                Step::Timer | Step::Stop => {}
            }
            self.take_emissions();
            self.check().and_then(|()| go_on())?;
        }
        self.check().map(|()| reads)
    }

    /// What the run has cost so far.
    pub fn accounts(&self) -> Accounts {
        let costs = self.operator().costs();
        let mut fates = self.operator().fates;
        // An event that the handler neither passed nor discarded is lost all the same.
        fates[Fate::Dropped as usize] += self.held() as u64;
        Accounts {
            peak_state: self.peak_state(),
            work: costs.work,
            bookkeeping: costs.bookkeeping,
            compensated: costs.compensated,
            event_uses: self.event_uses,
            heartbeats_read: (self.playback.next_heartbeat as u64).saturating_sub(costs.heartbeats_ignored),
            fates,
            load: self.operator().load,
            queue_mean_s: self.playback.worker.mean_wait(self.events_read()),
            peak_backlog: self.playback.worker.peak_backlog as u64,
            now: self.operator().now(),
        }
    }

    /// Fails if the handler has, or if its work would never be done.
    pub fn check(&self) -> Result<()> {
        if self.playback.worker.is_out_of_time() {
            return Err(Error::input(format!(
                "the handler `{}` would not get through its work before the limit of the clock, the year 2259. \
                 Use shorter times or fewer pauses in [processing]",
                self.label
            )));
        }
        self.playback.engine.check(self.label)
    }

    pub fn operator(&self) -> &Operator {
        &self.playback.engine.operator
    }

    pub fn handler(&self) -> &dyn Handler {
        self.driver.handler()
    }

    /// How many events have been read. If nothing takes time, that is all that have arrived.
    pub fn events_read(&self) -> usize {
        self.playback.next_row
    }

    /// How many events the handler still holds.
    pub fn held(&self) -> usize {
        self.events_read() - self.operator().events_dealt_with()
    }

    /// The most entries of state that there have been so far.
    pub fn peak_state(&self) -> u64 {
        self.playback.engine.peak_state as u64
    }

    /// How far the watermark is behind the arrival clock, if it follows that.
    pub fn trail(&self) -> Option<Nanos> {
        self.operator().trail()
    }

    pub fn has_key_watermarks(&self) -> bool {
        self.operator().has_key_watermarks()
    }

    /// The open windows whose results will reach readers, of one key or of all, each with its value so far.
    pub fn running_results(&self, key: Option<u32>) -> Vec<(Window, Value)> {
        if self.playback.has_stopped { Vec::new() } else { self.operator().running_results(key) }
    }

    /// The stream's watermark as the last step found it.
    pub fn watermark_met(&self) -> Nanos {
        self.playback.engine.watermark_met
    }

    pub fn take_emissions(&mut self) -> std::vec::Drain<'_, Emission> {
        self.playback.engine.operator.emissions().drain(..)
    }

    /// Takes the emissions without copying them, as a flush may hold one for every window.
    pub(crate) fn move_emissions(&mut self, into: &mut Vec<Emission>) {
        into.clear();
        std::mem::swap(into, self.playback.engine.operator.emissions());
    }

    pub fn take_handled(&mut self) -> Vec<Handled> {
        self.playback.engine.operator.handled.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
