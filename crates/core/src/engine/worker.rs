//! The one worker, for whom steps take time.

use super::pauses::{Pause, Pauses};
use crate::generate::Episodes;
use crate::operator::Operator;
use crate::stream::Stream;
use crate::time::{DAY, EARLIEST, NEVER, Nanos, seconds};

/// No step starts later, which leaves handlers room to add to their clock.
const END_OF_THE_CLOCK: Nanos = NEVER - 1000 * DAY;

/// A scenario's `[processing]`.
#[derive(Debug, Clone, Default)]
pub struct Processing {
    /// To read an event or a heartbeat.
    pub event: Nanos,
    /// For each unit of work and of bookkeeping.
    pub update: Nanos,
    pub emission: Nanos,
    pub pauses: Vec<Episodes>,
}

impl Processing {
    /// Whether each step is over as soon as it is due.
    pub fn is_instant(&self) -> bool {
        [self.event, self.update, self.emission] == [0; 3] && self.pauses.is_empty()
    }

    /// The share of the time for which the pipeline is up in the long run, at most.
    pub fn uptime(&self) -> f64 {
        let left_by = |pause: &Episodes| Some(1.0 - pause.lasts as f64 / pause.every? as f64);
        self.pauses.iter().filter_map(left_by).fold(1.0, f64::min)
    }

    pub fn pauses(&self, stream: &Stream, seed: u64, replication: u32) -> Pauses {
        Pauses::new(&self.pauses, stream.begin, seed, replication)
    }

    /// All workers of one seed and replication meet the same pauses.
    pub fn worker(&self, stream: &Stream, seed: u64, replication: u32) -> Worker {
        let first_arrival = stream.rows.get(0).map_or(0, |first| first.arrival);
        Worker {
            takes_time: !self.is_instant(),
            event: self.event.unsigned_abs(),
            update: self.update.unsigned_abs(),
            emission: self.emission.unsigned_abs(),
            free_at: EARLIEST,
            pause: Pause { from: EARLIEST, until: EARLIEST },
            later_pauses: self.pauses(stream, seed, replication),
            updates_paid: 0,
            first_arrival,
            total_wait: 0,
            peak_backlog: 0,
            no_new_peak_until: EARLIEST,
        }
    }
}

/// The queue itself is not kept: it is the part of the stream that has arrived and has not been read.
pub struct Worker {
    /// If not, none of its methods need be called.
    pub(super) takes_time: bool,
    event: u64,
    update: u64,
    emission: u64,
    free_at: Nanos,
    /// The first that has not been sat out.
    pause: Pause,
    later_pauses: Pauses,
    updates_paid: u64,
    first_arrival: Nanos,
    total_wait: u128,
    pub(super) peak_backlog: usize,
    no_new_peak_until: Nanos,
}

impl Worker {
    /// When a step that is `due` starts, if no pause has to be thought of.
    #[inline(always)]
    pub(super) fn start_before_the_pause(&self, due: Nanos) -> Option<Nanos> {
        Some(due.max(self.free_at)).filter(|start| *start < self.pause.from)
    }

    /// When the next step starts, given that nothing is due before `due`. `None` if the clock ends before.
    pub(super) fn start(&mut self, due: Nanos) -> Option<Nanos> {
        self.free_at = self.free_at.max(due);
        while self.pause.from <= self.free_at && !self.is_out_of_time() {
            self.sit_out_the_pause();
        }
        (!self.is_out_of_time()).then_some(self.free_at)
    }

    fn sit_out_the_pause(&mut self) {
        self.free_at = self.free_at.max(self.pause.until);
        let next = self.later_pauses.next().filter(|pause| pause.from < END_OF_THE_CLOCK);
        self.pause = next.unwrap_or(Pause { from: END_OF_THE_CLOCK, until: NEVER });
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.free_at >= END_OF_THE_CLOCK
    }

    /// Notes that the event in this `row`, which came at `arrival`, is read at `start`.
    #[inline(always)]
    pub(super) fn read(&mut self, stream: &Stream, row: usize, arrival: Nanos, start: Nanos, operator: &mut Operator) {
        operator.load.elapsed = arrival.saturating_sub(self.first_arrival);
        self.total_wait += u128::from(start.wrapping_sub(arrival).cast_unsigned());
        // The backlog is at its highest just before an event leaves it.
        if start > self.no_new_peak_until {
            self.measure_backlog(stream, row, start);
        }
    }

    #[inline(never)]
    fn measure_backlog(&mut self, stream: &Stream, first_row: usize, now: Nanos) {
        let arrival_beyond = |backlog: usize| stream.rows.get(first_row + backlog).map_or(NEVER, |row| row.arrival);
        while arrival_beyond(self.peak_backlog) < now {
            self.peak_backlog += 1;
        }
        self.no_new_peak_until = arrival_beyond(self.peak_backlog);
    }

    /// Takes the time for the step that the operator has just been through, and dates the step's emissions.
    ///
    /// `earlier_emissions` is how many the operator had before it. `has_read` says if it read an event or a heartbeat.
    #[inline(always)]
    pub(super) fn pay(&mut self, has_read: bool, earlier_emissions: usize, operator: &mut Operator) {
        let updates = operator.updates();
        let unpaid = updates - std::mem::replace(&mut self.updates_paid, updates);
        self.free_at = operator.now();
        self.work(self.update.saturating_mul(unpaid).saturating_add(if has_read { self.event } else { 0 }), operator);
        if operator.emissions().len() > earlier_emissions {
            self.publish(earlier_emissions, operator);
        }
    }

    #[inline(never)]
    fn publish(&mut self, first: usize, operator: &mut Operator) {
        for position in first..operator.emissions().len() {
            self.work(self.emission, operator);
            operator.postpone_emission(position, self.free_at);
        }
    }

    #[inline(always)]
    fn work(&mut self, time: u64, operator: &mut Operator) {
        let rest = time - self.work_until_the_pause(time, operator);
        if rest > 0 {
            self.work_after_the_pause(rest, operator);
        }
    }

    /// Gives how much of it is done. The sums fit, as all this time lies on the clock.
    #[inline(always)]
    fn work_until_the_pause(&mut self, time: u64, operator: &mut Operator) -> u64 {
        let done = time.min(self.pause.from.wrapping_sub(self.free_at).cast_unsigned());
        self.free_at = self.free_at.wrapping_add_unsigned(done);
        operator.load.busy = operator.load.busy.wrapping_add_unsigned(done);
        done
    }

    #[cold]
    fn work_after_the_pause(&mut self, mut rest: u64, operator: &mut Operator) {
        while rest > 0 && self.start(self.free_at).is_some() {
            rest -= self.work_until_the_pause(rest, operator);
        }
    }

    /// The mean time in the queue, in seconds, once so many events have been `read`.
    pub(super) fn mean_wait(&self, read: usize) -> f64 {
        seconds(self.total_wait.cast_signed()) / read.max(1) as f64
    }
}
