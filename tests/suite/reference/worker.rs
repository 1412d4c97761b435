//! One worker, who does a tick of work in each tick in which the pipeline is up.

use super::stream::{Stream, Time};

#[derive(Debug, Clone, Copy, Default)]
pub struct Processing {
    pub event: Time,
    pub update: Time,
    pub emission: Time,
    pub pause: Option<Pause>,
}

#[derive(Debug, Clone, Copy)]
pub struct Pause {
    pub from: Time,
    pub lasts: Time,
    pub every: Option<Time>,
}

/// What a step did.
pub struct Chores {
    pub reads: bool,
    pub updates: usize,
    pub emissions: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Timesheet {
    busy: Time,
    /// By row.
    pub reads: Vec<Time>,
    /// For each step that published, when each of its emissions left.
    pub departures: Vec<Vec<Time>>,
}

pub struct Worker {
    processing: Processing,
    /// From when a pause's `from` counts.
    origin: Time,
    free_at: Time,
    pub timesheet: Timesheet,
}

impl Worker {
    pub fn new(processing: Processing, stream: &Stream) -> Self {
        let timesheet = Timesheet { busy: 0, reads: vec![], departures: vec![] };
        Self { processing, origin: stream.events[0].arrival, free_at: Time::MIN, timesheet }
    }

    fn is_down(&self, now: Time) -> bool {
        self.processing.pause.is_some_and(|Pause { from, lasts, every }| {
            let since = now - self.origin - from;
            since >= 0 && since % every.unwrap_or(Time::MAX) < lasts
        })
    }

    pub fn is_free(&self, now: Time) -> bool {
        self.free_at <= now && !self.is_down(now)
    }

    pub fn take_on(&mut self, now: Time, Chores { reads, updates, emissions }: Chores) {
        let Processing { event, update, emission, .. } = self.processing;
        self.free_at = now;
        self.work(event * Time::from(reads) + update * updates as Time);
        let departures: Vec<Time> = (0..emissions).map(|_| self.work(emission)).collect();
        self.timesheet.departures.extend((emissions > 0).then_some(departures));
    }

    /// Gives the time at which it is done.
    fn work(&mut self, ticks: Time) -> Time {
        self.timesheet.busy += ticks;
        for _ in 0..ticks {
            self.free_at = (self.free_at..).find(|&tick| !self.is_down(tick)).unwrap() + 1;
        }
        self.free_at
    }
}

impl Timesheet {
    pub fn scores(&self, stream: &Stream) -> [(&'static str, Option<f64>); 3] {
        let stays = || stream.events.iter().map(|event| event.arrival..self.reads[event.row]);
        let span = stream.events.last().unwrap().arrival - stream.events[0].arrival;
        let backlogs = stays().map(|own| stays().filter(|stay| stay.contains(&own.start)).count());
        [
            ("load", Some(self.busy as f64 / span as f64)),
            ("queue_mean_s", Some(stays().map(|stay| stay.count()).sum::<usize>() as f64 / self.reads.len() as f64)),
            ("peak_backlog", backlogs.max().map(|most| most as f64)),
        ]
    }
}
