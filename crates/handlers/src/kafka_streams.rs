//! Kafka Streams. Each source is a task, whose stream time is the newest event time that it has seen itself.

use std::collections::BTreeSet;

use straggler_core::collections::Tournament;
use straggler_core::time::{EARLIEST, NEVER};
use straggler_core::{Event, Family, Grid, Handler, Kind, LatePolicy, Nanos, Operator, Parameter, Window};

pub(super) fn kind() -> Kind {
    let summary = "Kafka Streams: a window closes when its task's newest event time is `grace` past its end";
    Kind::new("kafka-streams", Family::Engine, summary, |arguments, context| {
        let why = "Kafka's rule has been recorded only for windows over one input";
        if context.sides().is_some() {
            return Err(format!("it cannot serve a join, because {why}. Use `watermark` with scope = \"input\""));
        }
        let tasks = context.sources().len().max(1);
        let closes_by_key = tasks > 1 && context.is_partitioned_by_key() && !context.has_rollup();
        let grid = context.session_gap().is_none().then(|| context.grid(why)).transpose()?;
        let overlaps = grid.is_none() || context.window().is_some_and(|(size, slide)| slide < size);
        if tasks > 1 && !closes_by_key && overlaps {
            let why = "each task would have sessions or sliding windows of its own, and they cannot be added up";
            return Err(format!(
                "{why}. Give each source its own keys and use no rollup, or use `tune`, which keeps tasks apart"
            ));
        }
        Ok(KafkaStreams {
            grid,
            grace: arguments.duration("grace")?,
            suppress: arguments.flag("suppress")?,
            watermarks: Tournament::new(tasks, EARLIEST),
            reminders: if closes_by_key { vec![BTreeSet::new(); tasks] } else { Vec::new() },
            tasks,
        })
    })
    .with_gist("keeps time for each task")
    .with(Parameter::duration("grace", "The grace period of the windows"))
    .with(Parameter::flag("suppress", "One result when a window closes, and not one for each event").default("false"))
}

/// The watermark of its task at which a key has a window to close.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reminder {
    at: Nanos,
    key: usize,
}

struct KafkaStreams {
    /// `None` for sessions.
    grid: Option<Grid>,
    grace: Nanos,
    suppress: bool,
    tasks: usize,
    /// Each task's stream time, less the grace.
    watermarks: Tournament,
    /// For each task, if each key belongs to one. If not, a key's total is whole only when the slowest task is done.
    reminders: Vec<BTreeSet<Reminder>>,
}

impl KafkaStreams {
    /// A session closes when the watermark reaches its end, yet a new one with that very end is still taken. So for
    /// sessions the operator is told of a watermark that is just short, and those on the edge are closed one by one.
    fn told(&self, watermark: Nanos) -> Nanos {
        watermark.saturating_sub(self.grid.is_none().into())
    }

    fn close_on_the_edge(&self, key: Option<usize>, watermark: Nanos, operator: &mut Operator) {
        if self.grid.is_none() && operator.next_due(key) <= watermark {
            let ended: Vec<_> = operator.open_windows(key).filter(|session| session.end() == watermark).collect();
            ended.iter().for_each(|session| operator.close(session));
        }
    }

    /// Where tasks share keys. An event then has one window at most.
    fn is_refused(&self, time: Nanos, watermark: Nanos) -> bool {
        self.grid.is_some_and(|grid| grid.end(grid.windows(time).end.saturating_sub(1)) <= watermark)
    }

    fn publish_update(&self, key: usize, time: Nanos, operator: &mut Operator) {
        if self.reminders.is_empty() {
            return operator.publish_open();
        }
        let has_event = |window: &Window| (window.start()..window.end()).contains(&time);
        let changed: Vec<_> = operator.open_windows(Some(key)).filter(has_event).collect();
        changed.iter().for_each(|window| operator.publish(window));
    }

    /// Tells a task's watermark to `key`, and to those of its other keys that have a window to close. So an event
    /// costs the same however many keys there are.
    fn close_keys(&mut self, task: usize, mut key: usize, watermark: Nanos, operator: &mut Operator) {
        loop {
            operator.advance_key(key, self.told(watermark));
            self.close_on_the_edge(Some(key), watermark, operator);
            let at = operator.next_due(Some(key)).max(watermark + 1);
            let reminders = &mut self.reminders[task];
            reminders.extend((at < NEVER).then_some(Reminder { at, key }));
            let Some(&next) = reminders.first().filter(|next| next.at <= watermark) else { return };
            reminders.remove(&next);
            key = next.key;
        }
    }
}

impl Handler for KafkaStreams {
    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        let task = event.source();
        let key = event.key();
        let time = event.time();
        let before = self.watermarks.get(task);
        let slowest_before = self.watermarks.least();
        let watermark = time.saturating_sub(self.grace).min(NEVER - 1).max(before);
        self.watermarks.set(task, watermark);
        operator.charge_bookkeeping((self.tasks > 1).into());
        let closes_by_key = !self.reminders.is_empty();
        if closes_by_key {
            operator.advance_key(key, self.told(before));
        } else if self.tasks > 1 && self.is_refused(time, before) {
            return operator.discard(event);
        }
        operator.pass(event);
        if !self.suppress {
            self.publish_update(key, time, operator);
        }
        if closes_by_key {
            return self.close_keys(task, key, watermark, operator);
        }
        let slowest = self.watermarks.least();
        operator.advance(self.told(slowest));
        self.close_on_the_edge((slowest == slowest_before).then_some(key), slowest, operator);
    }

    fn state(&self) -> usize {
        if self.tasks > 1 { self.tasks } else { 0 }
    }

    fn late_policy(&self) -> Option<LatePolicy> {
        Some(LatePolicy::Drop)
    }
}
