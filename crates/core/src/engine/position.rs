//! The steps of a simulation, and their order.

use crate::stream::Stream;
use crate::time::Nanos;

/// What a step of the simulation was. An event or a heartbeat is given by its position in the stream.
///
/// The steps that are due at one instant come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Event(usize),
    Heartbeat(usize),
    Timer,
    Stop,
}

/// At one instant, the steps that have waited for the worker come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// With how many events and heartbeats have been read once it is taken.
    Delayed(usize),
    Prompt,
}

/// Where a step stands among those of all runs over one stream. Positions sort in the order in which steps are taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// How many events have arrived once it is taken, read or not.
    pub arrived: usize,
    pub now: Nanos,
    pub turn: Turn,
    pub step: Step,
}

impl Position {
    /// If the worker is free, the event is read here.
    pub fn of_arrival(stream: &Stream, row: usize) -> Self {
        Self { arrived: row + 1, now: stream.rows.at(row).arrival, turn: Turn::Prompt, step: Step::Event(row) }
    }

    /// That of a timer or a stop that comes after all else at `now`.
    pub fn at_the_end_of(stream: &Stream, now: Nanos, step: Step) -> Self {
        Self { arrived: stream.rows.arrived_by(now), now, turn: Turn::Prompt, step }
    }

    /// That of a step that has waited until `now`. After it, so many events and heartbeats have been `read`.
    pub(super) fn delayed(stream: &Stream, now: Nanos, read: usize, step: Step) -> Self {
        Self { arrived: stream.rows.arrived_by(now - 1), now, turn: Turn::Delayed(read), step }
    }
}

/// When a run read each event and each heartbeat.
pub struct Reads<'a> {
    pub(super) stream: &'a Stream,
    /// Empty if each was read as it arrived.
    pub(super) events: Vec<Nanos>,
    /// Those that came before the stop.
    pub(super) heartbeats: Vec<Nanos>,
}

impl<'a> Reads<'a> {
    /// Those of any run in which nothing takes time, and whose clock stops `drain` after the last arrival.
    pub fn on_arrival(stream: &'a Stream, drain: Nanos) -> Self {
        let arrivals = stream.heartbeats.iter().map(|heartbeat| heartbeat.arrival);
        let heartbeats = arrivals.take_while(|arrival| *arrival <= stream.stop(drain)).collect();
        Self { stream, events: Vec::new(), heartbeats }
    }

    pub fn time_of(&self, row: usize) -> Nanos {
        self.events.get(row).copied().unwrap_or_else(|| self.stream.rows.at(row).arrival)
    }

    pub fn position_of(&self, row: usize) -> Position {
        let arrival = Position::of_arrival(self.stream, row);
        let earlier_heartbeats = || self.stream.heartbeats.partition_point(|heartbeat| heartbeat.arrival < arrival.now);
        match self.time_of(row) {
            now if now == arrival.now => arrival,
            now => Position::delayed(self.stream, now, row + 1 + earlier_heartbeats(), arrival.step),
        }
    }

    pub fn positions_of_heartbeats(&self) -> impl Iterator<Item = Position> {
        self.heartbeats.iter().zip(&self.stream.heartbeats).enumerate().map(|(index, (&now, heartbeat))| {
            let arrival = Position::at_the_end_of(self.stream, heartbeat.arrival, Step::Heartbeat(index));
            if now == arrival.now {
                return arrival;
            }
            Position::delayed(self.stream, now, arrival.arrived + index + 1, arrival.step)
        })
    }
}
