//! The one loop: it picks the step that comes next, and has the engine take it.

use super::{Engine, Position, Processing, Step, Turn, Worker};
use crate::event::Event;
use crate::operator::{Fate, Handler};
use crate::stream::Stream;
use crate::time::{NEVER, Nanos};

/// A timer that takes longer than its period would go ahead of the waiting events for ever. So after this many in a
/// row, timers wait until the queue is empty.
const MOST_TIMERS_AHEAD: u32 = 10_000;

/// An engine, and how far a stream has been played to it.
pub struct Playback<'a> {
    pub(super) engine: Engine,
    pub(super) stream: &'a Stream,
    pub(super) next_row: usize,
    pub(super) next_heartbeat: usize,
    /// When that heartbeat arrives; `NEVER` after the last.
    heartbeat_arrival: Nanos,
    stop: Nanos,
    pub(super) has_stopped: bool,
    pub(super) dedupe: bool,
    pub(super) worker: Worker,
    timers_ahead: TimersAhead,
}

/// So many overdue timers in a row have gone ahead of the event in this row.
#[derive(Default)]
struct TimersAhead {
    count: u32,
    row: usize,
}

impl TimersAhead {
    fn count(&mut self, is_overdue: bool, next_row: usize) {
        let is_in_a_row = is_overdue && self.row == next_row && self.count < MOST_TIMERS_AHEAD;
        *self = Self { count: if is_in_a_row { self.count + 1 } else { 0 }, row: next_row };
    }
}

/// A step that is yet to be taken.
#[derive(Clone, Copy)]
pub struct Upcoming {
    pub step: Step,
    pub due: Nanos,
    /// It is later if the worker is busy or down.
    pub start: Nanos,
}

impl<'a> Playback<'a> {
    /// `start` makes the engine, for a clock that starts at the given time.
    pub(super) fn new(stream: &'a Stream, drain: Nanos, start: impl FnOnce(Nanos) -> Engine) -> Self {
        let heartbeat_arrival = arrival_of_heartbeat(stream, 0);
        let stop = stream.stop(drain);
        Self {
            engine: start(stream.rows.get(0).map_or(stop, |first| first.arrival).min(heartbeat_arrival)),
            stream,
            next_row: 0,
            next_heartbeat: 0,
            heartbeat_arrival,
            stop,
            has_stopped: false,
            dedupe: false,
            worker: Processing::default().worker(stream, 0, 0),
            timers_ahead: TimersAhead::default(),
        }
    }

    /// Picks the next step. `None` once the clock has stopped, or has run out.
    #[inline(always)]
    pub(super) fn upcoming(&mut self) -> Option<Upcoming> {
        let event = self.stream.rows.get(self.next_row).map_or(NEVER, |row| row.arrival);
        let (heartbeat, timer) = (self.heartbeat_arrival, self.engine.next_timer());
        let first_due = Some(event.min(heartbeat).min(timer).min(self.stop)).filter(|_| !self.has_stopped)?;
        let start = if self.worker.takes_time { self.worker.start(first_due)? } else { first_due };
        let timers_may_go_ahead = self.timers_ahead.count < MOST_TIMERS_AHEAD;
        let upcoming = |step, due| Some(Upcoming { step, due, start });
        if timer < start && timers_may_go_ahead {
            upcoming(Step::Timer, timer)
        } else if event <= start.min(heartbeat) {
            upcoming(Step::Event(self.next_row), event)
        } else if heartbeat <= start {
            upcoming(Step::Heartbeat(self.next_heartbeat), heartbeat)
        } else if timer <= start && (timers_may_go_ahead || start < self.stop) {
            upcoming(Step::Timer, timer)
        } else {
            upcoming(Step::Stop, self.stop)
        }
    }

    pub(super) fn position_of(&self, Upcoming { step, due, start }: Upcoming) -> Position {
        let reads = usize::from(matches!(step, Step::Event(_) | Step::Heartbeat(_)));
        if start > due && step != Step::Stop {
            return Position::delayed(self.stream, start, self.next_row + self.next_heartbeat + reads, step);
        }
        let arrived = self.next_row + usize::from(matches!(step, Step::Event(_)));
        Position { arrived, now: start, turn: Turn::Prompt, step }
    }

    /// `TAKES_TIME` is the worker's, so that a run in which nothing does is not slowed down.
    fn take_steps<const TAKES_TIME: bool>(&mut self, handler: &mut impl Handler, count: usize) -> Option<Step> {
        let taken = self.take_plain_events::<TAKES_TIME>(self.stream, handler, count - 1);
        self.take_any_steps::<TAKES_TIME>(self.stream, handler, count - taken)
    }

    /// As an argument, `stream` is known not to change, which spares each step some looks at it.
    #[inline(never)]
    fn take_any_steps<const TAKES_TIME: bool>(
        &mut self,
        stream: &Stream,
        handler: &mut impl Handler,
        count: usize,
    ) -> Option<Step> {
        let mut last = Step::Stop;
        for _ in 0..count {
            last = self.step::<TAKES_TIME>(stream, handler)?;
        }
        Some(last)
    }

    /// Takes the [upcoming](Self::upcoming) step, with a short cut for an event that plainly comes first.
    #[inline(always)]
    fn step<const TAKES_TIME: bool>(&mut self, stream: &Stream, handler: &mut impl Handler) -> Option<Step> {
        let row = self.next_row;
        if row < stream.rows.len()
            && let event = stream.event(row)
            && let Some(start) = self.plain_start::<TAKES_TIME>(&event)
            && self.engine.has_no_timer_before(start)
            && event.arrival() <= self.heartbeat_arrival
        {
            self.next_row = row + 1;
            self.read::<TAKES_TIME>(event, start, self.dedupe, handler);
            return Some(Step::Event(row));
        }
        self.take_upcoming(handler)
    }

    /// Takes up to `most` events while nothing can come between them, and gives their number.
    /// These are the steps that [`Self::step`] would take, in a tenth less time.
    #[inline(never)]
    fn take_plain_events<const TAKES_TIME: bool>(
        &mut self,
        stream: &Stream,
        handler: &mut impl Handler,
        most: usize,
    ) -> usize {
        let (first, mut row) = (self.next_row, self.next_row);
        if self.heartbeat_arrival == NEVER && !self.dedupe {
            let end = stream.rows.len().min(first + most);
            while row < end
                && self.engine.operator.has_no_timer()
                && let event = stream.event(row)
                && let Some(start) = self.plain_start::<TAKES_TIME>(&event)
            {
                self.read::<TAKES_TIME>(event, start, false, handler);
                row += 1;
            }
        }
        self.next_row = row;
        row - first
    }

    /// When the event would be read if it came next, unless a pause is in the way.
    #[inline(always)]
    fn plain_start<const TAKES_TIME: bool>(&self, event: &Event) -> Option<Nanos> {
        if TAKES_TIME { self.worker.start_before_the_pause(event.arrival()) } else { Some(event.arrival()) }
    }

    /// To the handler, the event arrives at `start`.
    #[inline(always)]
    fn read<const TAKES_TIME: bool>(
        &mut self,
        event: Event,
        start: Nanos,
        dedupe: bool,
        handler: &mut (impl Handler + ?Sized),
    ) {
        let Self { engine, stream, worker, .. } = self;
        let earlier_emissions = engine.operator.emissions().len();
        if TAKES_TIME {
            worker.read(stream, event.row(), event.arrival(), start, &mut engine.operator);
        }
        if !(dedupe && removes_as_duplicate(engine, stream, event.row(), start)) {
            engine.push(Event { arrival: start, ..event }, handler);
        }
        if TAKES_TIME {
            worker.pay(true, earlier_emissions, &mut engine.operator);
        }
    }

    #[inline(never)]
    fn take_upcoming(&mut self, handler: &mut dyn Handler) -> Option<Step> {
        let Upcoming { step, due, start } = self.upcoming()?;
        let earlier_emissions = self.engine.operator.emissions().len();
        match step {
            // An event gets here only if steps take time. Otherwise the short cut has taken it.
            Step::Event(row) => {
                self.next_row = row + 1;
                self.read::<true>(self.stream.event(row), start, self.dedupe, handler);
                return Some(step);
            }
            Step::Heartbeat(position) => {
                let heartbeat = self.stream.heartbeats[position];
                self.next_heartbeat += 1;
                self.heartbeat_arrival = arrival_of_heartbeat(self.stream, self.next_heartbeat);
                self.engine.push_heartbeat(start, heartbeat.source as usize, heartbeat.time, handler);
            }
            Step::Timer => {
                if self.worker.takes_time {
                    self.timers_ahead.count(due < start, self.next_row);
                }
                self.engine.run_timers(start, handler);
            }
            Step::Stop => {
                self.engine.stop(start, handler);
                self.has_stopped = true;
            }
        }
        if self.worker.takes_time {
            self.worker.pay(matches!(step, Step::Heartbeat(_)), earlier_emissions, &mut self.engine.operator);
        }
        Some(step)
    }
}

/// Pays for looking up the event's id. One that has not been seen is kept, and a repeat never reaches the handler.
#[inline(never)]
fn removes_as_duplicate(engine: &mut Engine, stream: &Stream, row: usize, now: Nanos) -> bool {
    if stream.is_repeat(row) {
        engine.arrive_at(now);
        engine.operator.charge_bookkeeping(1);
        engine.operator.record(row as u32, Fate::Duplicate);
    } else if stream.has_id(row) {
        engine.operator.charge_bookkeeping(1);
        engine.remembered_ids += 1;
    }
    stream.is_repeat(row)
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
        if playback.worker.takes_time {
            playback.take_steps::<true>(&mut self.0, count)
        } else {
            playback.take_steps::<false>(&mut self.0, count)
        }
    }
}
