//! How far a job has come when it reads each row, if its bound is 0. Any other bound only shifts that mark.
//!
//! These are the rules of the handlers, without their windows. A test in `course` holds each to its handler.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use straggler_core::stream::{Row, Stream};
use straggler_core::time::{EARLIEST, NEVER, Nanos, next_multiple};
use straggler_handlers::schedule::Schedule;

use super::rule::{Flink, Rule};

/// A row, as a job reads it.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub row: Row,
    pub mark: Nanos,
    pub at: Nanos,
}

#[derive(Clone, Copy)]
struct Rise {
    watermark: Nanos,
    at: Nanos,
}

/// The course of one watermark.
#[derive(Clone)]
pub(super) struct Watermark {
    now: Nanos,
    rises: Vec<Rise>,
}

impl Watermark {
    const UNMOVED: Self = Self { now: EARLIEST, rises: Vec::new() };

    #[inline]
    fn raise(&mut self, watermark: Nanos, at: Nanos) {
        if watermark > self.now {
            self.now = watermark;
            self.rises.push(Rise { watermark, at });
        }
    }

    /// Tells when it gets to each of some times, which must rise.
    pub fn reaching(&self) -> impl FnMut(Nanos) -> Option<Nanos> {
        let mut rest = &self.rises[..];
        move |time| {
            // The next is seldom far, so the search starts near.
            let is_past = |reach: &usize| rest.get(*reach).is_none_or(|rise| rise.watermark >= time);
            let reach = std::iter::successors(Some(8), |reach| Some(reach * 2)).find(is_past)?.min(rest.len());
            rest = &rest[rest[..reach].partition_point(|rise| rise.watermark < time)..];
            rest.first().map(|rise| rise.at)
        }
    }
}

/// Visits each row in turn. Gives the watermark, or one for each task of Kafka Streams. A batch job has none.
pub(super) fn follow(rule: Rule, stream: &Stream, visit: &mut dyn FnMut(Read)) -> Vec<Watermark> {
    match rule {
        Rule::Flink(job) => return vec![flink(job, stream, visit)],
        Rule::KafkaStreams { is_partitioned } => return kafka_streams(is_partitioned, stream, visit),
        Rule::Spark { trigger, .. } => return vec![spark(trigger, stream, visit)],
        Rule::Dbt(schedule) => dbt(schedule, stream, visit),
        Rule::Cursor { every, offset } => cursor(every, offset, stream, visit),
    }
    Vec::new()
}

#[derive(Clone, Copy)]
struct Partition {
    newest: Nanos,
    last_spoke: Nanos,
    is_active: bool,
}

/// A time that an active partition has had. It is brought up to date only when it is the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Reached {
    newest: Nanos,
    partition: usize,
}

struct Splits {
    job: Flink,
    idle: Option<Nanos>,
    partitions: Vec<Partition>,
    active: BinaryHeap<Reverse<Reached>>,
    largest: Nanos,
    watermark: Watermark,
}

impl Splits {
    /// Moves the watermark, and gives the next tick at which it could move with no further event.
    fn tick(&mut self, now: Nanos) -> Nanos {
        while let Some(mut least) = self.active.peek_mut() {
            let partition = &mut self.partitions[least.0.partition];
            let deadline = self.idle.map_or(NEVER, |idle| partition.last_spoke.saturating_add(idle));
            if deadline <= now {
                partition.is_active = false;
                PeekMut::pop(least);
            } else if least.0.newest < partition.newest {
                least.0.newest = partition.newest;
            } else {
                self.watermark.raise(partition.newest, now);
                return next_multiple(deadline, self.job.interval);
            }
        }
        self.watermark.raise(self.largest, now);
        NEVER
    }

    #[inline]
    fn hear(&mut self, row: &Row) {
        let number = if self.job.is_partitioned { row.source as usize } else { 0 };
        let partition = &mut self.partitions[number];
        partition.newest = partition.newest.max(row.time);
        partition.last_spoke = row.arrival;
        self.largest = self.largest.max(row.time);
        if !std::mem::replace(&mut partition.is_active, true) {
            self.active.push(Reverse(Reached { newest: partition.newest, partition: number }));
        }
    }
}

fn flink(job: Flink, stream: &Stream, visit: &mut dyn FnMut(Read)) -> Watermark {
    let count = if job.is_partitioned { stream.schema.sources.len() } else { 1 };
    let mut splits = Splits {
        job,
        idle: job.idle_after(),
        partitions: vec![Partition { newest: EARLIEST, last_spoke: stream.rows.at(0).arrival, is_active: true }; count],
        active: (0..count).map(|partition| Reverse(Reached { newest: EARLIEST, partition })).collect(),
        largest: EARLIEST,
        watermark: Watermark::UNMOVED,
    };
    let mut due = NEVER;
    let mut has_news = false;
    for row in stream.rows.iter() {
        while due < row.arrival {
            due = splits.tick(due);
            has_news = false;
        }
        visit(Read { row, mark: splits.watermark.now, at: row.arrival });
        splits.hear(&row);
        if !std::mem::replace(&mut has_news, true) {
            due = next_multiple(row.arrival, job.interval);
        }
    }
    if due <= stream.stop(0) {
        splits.tick(due);
    }
    splits.watermark
}

fn kafka_streams(is_partitioned: bool, stream: &Stream, visit: &mut dyn FnMut(Read)) -> Vec<Watermark> {
    let mut tasks = vec![Watermark::UNMOVED; if is_partitioned { stream.schema.sources.len() } else { 1 }];
    for row in stream.rows.iter() {
        let task = &mut tasks[if is_partitioned { row.source as usize } else { 0 }];
        visit(Read { row, mark: task.now, at: row.arrival });
        task.raise(row.time, row.arrival);
    }
    tasks
}

/// A batch filters its rows by the watermark of the batch before. Its own is of the rows before it.
fn spark(trigger: Nanos, stream: &Stream, visit: &mut dyn FnMut(Read)) -> Watermark {
    let mut watermark = Watermark::UNMOVED;
    let mut batch = EARLIEST;
    let mut before_batch = EARLIEST;
    let mut newest = EARLIEST;
    for row in stream.rows.iter() {
        if row.arrival >= batch {
            watermark.raise(before_batch, batch);
            let empty_batch = batch.saturating_add(trigger);
            if empty_batch <= row.arrival {
                watermark.raise(newest, empty_batch);
            }
            batch = next_multiple(row.arrival.saturating_add(1), trigger);
            before_batch = newest;
        }
        visit(Read { row, mark: watermark.now, at: batch });
        newest = newest.max(row.time);
    }
    watermark
}

/// The mark is as many batches past a row as lie between its own and that of the run that finds it.
fn dbt(schedule: Schedule, stream: &Stream, visit: &mut dyn FnMut(Read)) {
    let size = schedule.batch_size;
    let run_from = |time: Nanos| schedule.start_of(schedule.run_from(time));
    let mut next_run = EARLIEST;
    let mut under_way = 0;
    for row in stream.rows.iter() {
        if row.arrival > next_run {
            next_run = run_from(row.arrival);
            under_way = size.at(next_run);
        }
        let own = size.at(row.time);
        // A row that is stamped in the future waits until its batch has begun.
        let at = if own > under_way { run_from(size.start(own)) } else { next_run };
        let between = if own > under_way { size.at(at) } else { under_way } - own - 1;
        visit(Read { row, mark: row.time.saturating_add(between.saturating_mul(size.length())), at });
    }
}

fn cursor(every: Nanos, offset: Nanos, stream: &Stream, visit: &mut dyn FnMut(Read)) {
    let mut next_run = EARLIEST;
    let mut loaded = EARLIEST;
    let mut newest = EARLIEST;
    for row in stream.rows.iter() {
        if row.arrival > next_run {
            next_run = next_multiple(row.arrival.saturating_sub(offset), every).saturating_add(offset);
            loaded = newest;
        }
        visit(Read { row, mark: loaded, at: next_run });
        newest = newest.max(row.time);
    }
}
