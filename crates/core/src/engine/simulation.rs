//! Plays a stream to the engine, to the end or one step at a time.

use super::Engine;
use crate::error::Result;
use crate::event::EventUses;
use crate::operator::{Emission, Fate, Handled, Handler, LatePolicy, Operator};
use crate::query::{Query, Value, Window};
use crate::stream::Stream;
use crate::time::{NEVER, Nanos};

/// So many steps are taken between two looks at the output.
const STRIDE: usize = 4096;

/// What a step of the simulation was. An event or a heartbeat is given by its position in the stream.
///
/// The steps of one instant come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Event(usize),
    Heartbeat(usize),
    Timer,
    Stop,
}

/// Where a step stands among those of all runs over one stream. Positions sort in the order in which steps are taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// How many events have arrived once it is taken.
    pub arrived: usize,
    pub now: Nanos,
    pub step: Step,
}

impl Position {
    pub fn of_arrival(stream: &Stream, row: usize) -> Self {
        Self { arrived: row + 1, now: stream.rows.at(row).arrival, step: Step::Event(row) }
    }
}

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
}

/// An engine, and how far a stream has been played to it.
pub struct Playback<'a> {
    engine: Engine,
    stream: &'a Stream,
    next_row: usize,
    next_heartbeat: usize,
    /// When that heartbeat arrives; `NEVER` after the last.
    heartbeat_arrival: Nanos,
    stop: Nanos,
    has_stopped: bool,
    dedupe: bool,
}

impl Playback<'_> {
    /// Takes whichever comes first. At one instant that is an event, then a heartbeat, then a timer, then the stop.
    #[inline(always)]
    fn step(&mut self, handler: &mut impl Handler) -> Option<Step> {
        let row = self.next_row;
        if row < self.stream.rows.len()
            && let event = self.stream.event(row)
            && event.arrival() <= self.engine.next_timer().min(self.heartbeat_arrival)
        {
            self.next_row = row + 1;
            if !(self.dedupe && self.removes_as_duplicate(row)) {
                self.engine.push(event, handler);
            }
            return Some(Step::Event(row));
        }
        self.step_between_events(handler)
    }

    /// Takes up to `most` events while nothing can come between them, and gives their number.
    /// These are the steps that [`Self::step`] would take, in a tenth less time.
    #[inline(always)]
    fn take_plain_events(&mut self, stream: &Stream, handler: &mut impl Handler, most: usize) -> usize {
        let (first, mut row) = (self.next_row, self.next_row);
        if self.heartbeat_arrival == NEVER && !self.dedupe {
            let end = stream.rows.len().min(first + most);
            while row < end && self.engine.operator.has_no_timer() {
                self.engine.push(stream.event(row), handler);
                row += 1;
            }
        }
        self.next_row = row;
        row - first
    }

    #[inline(never)]
    fn removes_as_duplicate(&mut self, row: usize) -> bool {
        if self.stream.is_repeat(row) {
            self.engine.push_duplicate(self.stream.event(row));
        } else if self.stream.has_id(row) {
            self.engine.remember_id();
        }
        self.stream.is_repeat(row)
    }

    /// The next step, if no event comes first.
    fn next_between_events(&self) -> Option<Position> {
        let timer = self.engine.next_timer();
        let position = |now, step| Some(Position { arrived: self.next_row, now, step });
        if self.has_stopped {
            None
        } else if self.heartbeat_arrival <= timer.min(self.stop) {
            position(self.heartbeat_arrival, Step::Heartbeat(self.next_heartbeat))
        } else if timer <= self.stop {
            position(timer, Step::Timer)
        } else {
            position(self.stop, Step::Stop)
        }
    }

    #[inline(never)]
    fn step_between_events(&mut self, handler: &mut dyn Handler) -> Option<Step> {
        let step = self.next_between_events()?.step;
        if let Step::Heartbeat(position) = step {
            let heartbeat = self.stream.heartbeats[position];
            self.next_heartbeat += 1;
            self.heartbeat_arrival = arrival_of_heartbeat(self.stream, self.next_heartbeat);
            self.engine.push_heartbeat(heartbeat.arrival, heartbeat.source as usize, heartbeat.time, handler);
        } else if step == Step::Timer {
            self.engine.advance_clock(handler);
        } else {
            self.engine.stop(self.stop, handler);
            self.has_stopped = true;
        }
        Some(step)
    }
}

fn arrival_of_heartbeat(stream: &Stream, position: usize) -> Nanos {
    stream.heartbeats.get(position).map_or(NEVER, |heartbeat| heartbeat.arrival)
}

/// A handler of any type, together with the loop over steps that was compiled for that type.
///
/// Calling each `on_event` through `dyn Handler` would take longer than the simplest handlers do.
pub trait Driver {
    fn handler(&self) -> &dyn Handler;

    fn handler_mut(&mut self) -> &mut dyn Handler;

    /// Takes so many steps, and gives the last. `None` if the clock has stopped before that.
    fn take_steps(&mut self, playback: &mut Playback<'_>, count: usize) -> Option<Step>;
}

pub struct Compiled<H>(pub H);

impl<H: Handler> Driver for Compiled<H> {
    fn handler(&self) -> &dyn Handler {
        &self.0
    }

    fn handler_mut(&mut self) -> &mut dyn Handler {
        &mut self.0
    }

    fn take_steps(&mut self, playback: &mut Playback<'_>, count: usize) -> Option<Step> {
        let taken = playback.take_plain_events(playback.stream, &mut self.0, count - 1);
        let mut last = None;
        for _ in taken..count {
            last = Some(playback.step(&mut self.0)?);
        }
        last
    }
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
        let heartbeat_arrival = arrival_of_heartbeat(stream, 0);
        let stop = stream.stop(drain);
        let start = stream.rows.get(0).map_or(stop, |first| first.arrival).min(heartbeat_arrival);
        let engine = Engine::start(Operator::new(query, &stream.schema.sources, late, start), driver.handler_mut());
        let playback = Playback {
            engine,
            stream,
            next_row: 0,
            next_heartbeat: 0,
            heartbeat_arrival,
            stop,
            has_stopped: false,
            dedupe: false,
        };
        Self { label, driver, playback, event_uses: EventUses::default() }
    }

    /// Keeps from the handler each event whose id has been seen.
    pub(crate) fn deduplicated(mut self) -> Self {
        self.playback.dedupe = true;
        self
    }

    /// Notes each event's fate from now on, for [`Self::take_handled`].
    pub fn watched(mut self) -> Self {
        self.playback.engine.operator.watch();
        self
    }

    /// The step that [`Self::step`] would take.
    pub fn next_position(&self) -> Option<Position> {
        let Playback { stream, next_row, engine, heartbeat_arrival, .. } = &self.playback;
        match stream.rows.get(*next_row) {
            Some(row) if row.arrival <= engine.next_timer().min(*heartbeat_arrival) => {
                Some(Position::of_arrival(stream, *next_row))
            }
            _ => self.playback.next_between_events(),
        }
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
        let count = arrived.saturating_sub(self.arrived()).min(STRIDE);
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

    /// What the run has cost so far.
    pub fn accounts(&self) -> Accounts {
        let costs = self.operator().costs();
        let mut fates = self.operator().fates();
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
        }
    }

    /// Fails if the handler has.
    pub fn check(&self) -> Result<()> {
        self.playback.engine.check(self.label)
    }

    pub fn operator(&self) -> &Operator {
        &self.playback.engine.operator
    }

    pub fn handler(&self) -> &dyn Handler {
        self.driver.handler()
    }

    /// How many events have arrived.
    pub fn arrived(&self) -> usize {
        self.playback.next_row
    }

    /// How many events the handler still holds.
    pub fn held(&self) -> usize {
        self.arrived() - self.operator().events_dealt_with()
    }

    /// The most entries of state that there have been so far.
    pub fn peak_state(&self) -> u64 {
        self.playback.engine.peak_state as u64
    }

    pub fn now(&self) -> Nanos {
        self.operator().now()
    }

    /// How many events the handler has passed or discarded.
    pub fn events_dealt_with(&self) -> usize {
        self.operator().events_dealt_with()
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
        self.playback.engine.operator.take_handled()
    }
}
