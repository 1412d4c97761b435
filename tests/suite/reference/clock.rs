//! The order in which things happen.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::batch;
use super::handler::Handler;
use super::outlet::Outlet;
use super::pairs::Pairs;
use super::patterns::Patterns;
use super::pipeline::Pipeline;
use super::query::Query;
use super::readers::{Emission, Readers};
use super::sessions::Sessions;
use super::setting::{Late, Rule, Setting};
use super::stream::{Event, Fate, Heartbeat, Stream, Time, has_multiple};
use super::windows::Windows;
use super::worker::{Chores, Processing, Timesheet, Worker};

/// A query with its late policy, running for one key.
pub trait Operator {
    fn take(&mut self, event: Event, watermark: Time, readers: &mut Readers) -> Fate;

    /// Answers for all that the watermark has reached.
    fn close(&mut self, watermark: Time, readers: &mut Readers);

    /// Publishes the windows that are still open.
    fn publish_open(&mut self, readers: &mut Readers);

    /// Brings in the events that were set aside.
    fn reconcile(&mut self, readers: &mut Readers);

    /// The score `work` so far. Only plain windows count it.
    fn work(&self) -> usize {
        0
    }
}

#[derive(PartialEq)]
pub struct Outcome {
    pub emissions: Vec<Emission>,
    /// By row.
    pub fates: Vec<Fate>,
    pub rollup_ignored_some: bool,
}

pub fn simulate(stream: &Stream, pipeline: Pipeline, setting: Setting) -> Outcome {
    match setting.rule {
        Rule::Lookback { every, lookback } => batch::lookback(stream, pipeline, setting.dedupe, every, lookback),
        Rule::Spark { bound, trigger, mode } => batch::spark(stream, pipeline, setting.dedupe, bound, trigger, mode),
        _ => Simulation::new(stream, pipeline, setting).run(),
    }
}

/// The same where steps take time. Each emission keeps the time at which its step began.
///
/// An overdue timer takes along all that have fallen due by the time that it runs. The manual does not list each handler's timers,
/// so the model cannot tell whether one was overdue. It gives `None` for a case in which that would matter.
pub fn simulate_with(
    processing: Processing,
    stream: &Stream,
    pipeline: Pipeline,
    setting: Setting,
) -> Option<(Outcome, Timesheet)> {
    let [never, always] = [false, true].map(|takes_along| {
        Simulation::new(stream, pipeline, setting).run_with(Worker::new(processing, stream), takes_along)
    });
    (never == always).then_some(never)
}

struct Simulation<'a> {
    stream: &'a Stream,
    query: Query,
    setting: Setting,
    handler: Handler<'a>,
    operators: BTreeMap<char, Box<dyn Operator>>,
    outlet: Outlet,
    fates: Vec<Option<Fate>>,
    looked_up: usize,
}

impl<'a> Simulation<'a> {
    fn new(stream: &'a Stream, pipeline: Pipeline, setting: Setting) -> Self {
        let query = pipeline.query;
        let operator = |key| -> Box<dyn Operator> {
            match query {
                Query::Windows { grid, .. } | Query::WindowJoin { grid, .. } => {
                    Box::new(Windows::new(grid, query, setting))
                }
                Query::IntervalJoin { join, interval } => Box::new(Pairs::new(join, interval, setting.late)),
                Query::Sessions { gap, aggregate } => Box::new(Sessions::new(key, gap, aggregate, setting.late)),
                Query::Pattern { .. } => Box::new(Patterns::new(key, query, setting.late)),
            }
        };
        let throttle = if let Rule::Speculation { throttle, .. } = setting.rule { throttle } else { None };
        Self {
            stream,
            query,
            setting,
            handler: Handler::new(setting.rule, stream, query.join()),
            operators: stream.keys.iter().map(|&key| (key, operator(key))).collect(),
            outlet: Outlet::new(pipeline.rollup, throttle),
            fates: vec![None; stream.events.len()],
            looked_up: 0,
        }
    }

    fn run(self) -> Outcome {
        let worker = Worker::new(Processing::default(), self.stream);
        self.run_with(worker, false).0
    }

    fn run_with(mut self, mut worker: Worker, takes_along: bool) -> (Outcome, Timesheet) {
        let stream = self.stream;
        let (mut events, mut heartbeats) = (stream.events.iter().peekable(), stream.heartbeats.iter().peekable());
        // The arrival clock was running before anything arrived.
        let mut first_unrun = stream.begin() - 1;
        for now in first_unrun.. {
            self.outlet.readers.now = now;
            if worker.is_free(now) && first_unrun < now {
                let overdue = first_unrun..=now - Time::from(!takes_along);
                self.timed(&mut worker, false, |simulation| simulation.run_timers(overdue, takes_along));
                first_unrun = now;
            }
            while worker.is_free(now) {
                let next_heartbeat = heartbeats.peek().map_or(now, |heartbeat| heartbeat.arrival.min(now));
                if let Some(&event) = events.next_if(|event| event.arrival <= next_heartbeat) {
                    worker.timesheet.reads.push(now);
                    self.timed(&mut worker, true, |simulation| simulation.arrive(Event { arrival: now, ..event }));
                } else if let Some(&heartbeat) = heartbeats.next_if(|heartbeat| heartbeat.arrival <= now) {
                    self.timed(&mut worker, true, |simulation| {
                        simulation.hear(Heartbeat { arrival: now, ..heartbeat })
                    });
                } else if first_unrun == now {
                    self.timed(&mut worker, false, |simulation| simulation.run_timers(now..=now, true));
                    first_unrun = now + 1;
                } else if now >= stream.stop() {
                    self.timed(&mut worker, false, Self::stop);
                    return (
                        self.outlet.outcome(self.fates.into_iter().map(Option::unwrap).collect()),
                        worker.timesheet,
                    );
                } else {
                    break;
                }
            }
        }
        unreachable!("the clock stops")
    }

    /// Takes a step, and has the worker spend the time for it.
    fn timed(&mut self, worker: &mut Worker, reads: bool, step: impl FnOnce(&mut Self)) {
        let (updates, emissions) = (self.updates(), self.outlet.readers.emissions.len());
        step(self);
        let (updates, emissions) = (self.updates() - updates, self.outlet.readers.emissions.len() - emissions);
        worker.take_on(self.outlet.readers.now, Chores { reads, updates, emissions });
    }

    /// The work, and of the bookkeeping, the sorting and the ids.
    fn updates(&self) -> usize {
        self.operators.values().map(|operator| operator.work()).sum::<usize>() + self.handler.sorted + self.looked_up
    }

    fn hear(&mut self, heartbeat: Heartbeat) {
        self.handler.hear(heartbeat);
        self.handler.act();
        self.close();
    }

    fn arrive(&mut self, mut event: Event) {
        self.looked_up += usize::from(self.setting.dedupe);
        if self.setting.dedupe && self.stream.is_duplicate(&event) {
            self.fates[event.row] = Some(Fate::Duplicate);
            return;
        }
        if let Rule::ProcessingTime = self.setting.rule {
            event.time = event.arrival;
        }
        for released in self.handler.admit(event) {
            self.deliver(released);
        }
        self.handler.act();
        self.close();
    }

    fn deliver(&mut self, event: Event) {
        let watermark = self.handler.watermark(event.key);
        self.fates[event.row] = Some(if self.query.leaves_out(&event) {
            Fate::Outside
        } else if self.setting.rule.is_strict() && event.time < watermark {
            Fate::Dropped
        } else {
            self.outlet.step(|readers| self.operators.get_mut(&event.key).unwrap().take(event, watermark, readers))
        });
    }

    /// Runs, as one step, the timers that are `due` at any of these instants.
    fn run_timers(&mut self, due: RangeInclusive<Time>, takes_along: bool) {
        let reconciles =
            matches!(self.setting.late, Late::Quarantine { reconcile: Some(period) } if has_multiple(&due, period));
        // A session that closes only now is in time for an overdue reconciliation, if one was set.
        if reconciles && !takes_along && matches!(self.query, Query::Sessions { .. }) {
            self.reconcile();
            return self.run_timers_but_reconciliation(due, takes_along);
        }
        self.run_timers_but_reconciliation(due, takes_along);
        if reconciles {
            self.reconcile();
        }
    }

    fn run_timers_but_reconciliation(&mut self, due: RangeInclusive<Time>, takes_along: bool) {
        self.outlet.readers.timers_ran = *due.end();
        self.handler.run_timers(&due, takes_along);
        self.close();
        if matches!(self.setting.rule, Rule::Speculation { early: Some(early), .. } if has_multiple(&due, early)) {
            self.publish_open();
        }
        self.outlet.readers.release_throttled();
    }

    fn stop(&mut self) {
        self.outlet.readers.stopped = true;
        for held in self.handler.hand_over() {
            self.deliver(held);
        }
        let reconciles = matches!(self.setting.late, Late::Quarantine { reconcile: Some(_) });
        // Matches are reconciled before the flush, and all else after it.
        if reconciles && matches!(self.query, Query::Pattern { .. }) {
            self.reconcile();
        }
        self.step(|operator, readers| operator.close(Time::MAX, readers));
        self.outlet.publish_open_rollup();
        self.outlet.readers.release_throttled();
        if reconciles {
            self.reconcile();
        }
    }

    fn close(&mut self) {
        self.outlet.step(|readers| {
            for (&key, operator) in &mut self.operators {
                operator.close(self.handler.watermark(key), readers);
            }
        });
        // Under a rollup all keys have the same watermark.
        self.outlet.close_rollup(self.handler.watermark(self.stream.keys[0]));
    }

    fn publish_open(&mut self) {
        self.step(|operator, readers| operator.publish_open(readers));
        self.outlet.publish_open_rollup();
    }

    fn reconcile(&mut self) {
        self.step(|operator, readers| operator.reconcile(readers));
    }

    /// One step, for all keys.
    fn step(&mut self, act: impl Fn(&mut dyn Operator, &mut Readers)) {
        self.outlet.step(|readers| self.operators.values_mut().for_each(|operator| act(operator.as_mut(), readers)));
    }
}
