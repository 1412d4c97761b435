//! Walks through a simulation, and says all that each step did.

use straggler_core::engine::{Position, Simulation, Step, Turn};
use straggler_core::error::Result;
use straggler_core::operator::{Emission, Following, Handled};
use straggler_core::query::{Value, Window};
use straggler_core::time::Nanos;

use crate::experiment::{Monitor, Trial};
use crate::scenario::Entry;

/// The state of a run at one position, and what has happened since the moment before.
#[derive(Debug, Clone)]
pub struct Moment {
    pub step: Step,
    pub now: Nanos,
    pub arrived: usize,
    pub turn: Turn,
    /// How many of the events have been read. The others wait for the worker.
    pub read: usize,
    /// How many had been read at the moment before.
    pub read_before: usize,
    /// How long this step waited for the worker.
    pub waited: Nanos,
    /// The watermark that this step met, and the one that it left.
    pub watermark_before: Nanos,
    pub watermark: Nanos,
    /// Whose watermark that is, if keys have their own.
    pub key: Option<u32>,
    /// How far the watermark is behind the arrival clock, if it follows that.
    pub trail: Option<Nanos>,
    /// The wait of a handler that adapts it.
    pub wait: Option<Nanos>,
    /// The rule of a handler that chooses among several.
    pub following: Option<Following>,
    pub held_by: Option<usize>,
    /// How many events the handler holds back.
    pub held: usize,
    /// The open windows, each with its value so far.
    pub open: Vec<(Window, Value)>,
    pub handled: Vec<Handled>,
    pub emissions: Vec<Emission>,
}

impl Moment {
    pub fn position(&self) -> Position {
        Position { arrived: self.arrived, now: self.now, turn: self.turn, step: self.step }
    }

    pub fn trails_clock(&self) -> bool {
        self.trail.is_some()
    }
}

/// If keys have their own watermarks, its moments have that of the followed key, or else that of the latest event's.
pub(super) struct Walk<'a> {
    trial: &'a Trial<'a>,
    pub simulation: Simulation<'a>,
    followed: Option<u32>,
    monitor: &'a Monitor,
}

impl<'a> Walk<'a> {
    pub fn new(trial: &'a Trial<'a>, entry: &'a Entry, followed: Option<u32>, monitor: &'a Monitor) -> Result<Self> {
        Ok(Self { trial, simulation: trial.simulate(entry)?.watched(), followed, monitor })
    }

    fn key_once(&self, read: usize) -> u32 {
        let latest = || read.checked_sub(1).map_or(0, |row| self.trial.stream.rows.at(row).key);
        self.followed.unwrap_or_else(latest)
    }

    pub fn watermark_of(&self, key: u32) -> Nanos {
        self.simulation.operator().key_watermark(key as usize)
    }

    /// How things stand, for a position at which this run does nothing.
    pub fn at_rest(&self, Position { arrived, now, turn, step }: Position) -> Moment {
        let simulation = &self.simulation;
        let key = self.key_once(simulation.events_read());
        let watermark = self.watermark_of(key);
        Moment {
            step,
            now,
            arrived,
            turn,
            read: simulation.events_read(),
            read_before: simulation.events_read(),
            waited: 0,
            watermark_before: watermark,
            watermark,
            key: simulation.has_key_watermarks().then_some(key),
            trail: simulation.trail(),
            wait: simulation.handler().current_wait(),
            following: simulation.handler().current_rule(),
            held_by: simulation.handler().held_by(),
            held: simulation.held(),
            open: Vec::new(),
            handled: Vec::new(),
            emissions: Vec::new(),
        }
    }

    /// Takes the next step, if it comes no later than `last`. Its moment leaves out the open windows.
    pub fn step_until(&mut self, last: Option<Position>) -> Result<Option<Moment>> {
        let Some(next) = self.simulation.upcoming() else { return self.check().map(|()| None) };
        let position = self.simulation.position_of(next);
        if last.is_some_and(|last| position > last) {
            return Ok(None);
        }
        let read_before = self.simulation.events_read();
        let of_key = self.watermark_of(self.key_once(read_before + usize::from(matches!(next.step, Step::Event(_)))));
        self.simulation.step();
        self.check()?;
        Ok(Some(Moment {
            watermark_before: self.simulation.watermark_met().max(of_key),
            read_before,
            waited: next.start.saturating_sub(next.due),
            handled: self.simulation.take_handled(),
            emissions: self.simulation.take_emissions().collect(),
            ..self.at_rest(position)
        }))
    }

    /// Goes on until so many events have arrived, far faster than step by step. `see` gets what happens meanwhile.
    pub fn skip_to(&mut self, arrived: usize, mut see: impl FnMut(Vec<Handled>, Vec<Emission>)) -> Result<()> {
        while self.simulation.stride_towards(arrived) {
            self.check()?;
            see(self.simulation.take_handled(), self.simulation.take_emissions().collect());
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        self.simulation.check().and_then(|()| self.monitor.advance(0))
    }
}
