//! dbt's microbatch. Each run rebuilds the batch that is under way and a few before it, and never touches older ones.

use std::collections::BTreeMap;

use straggler_core::error::choose;
use straggler_core::{Arguments, Event, Family, Handler, Kind, LatePolicy, Nanos, Operator, Parameter};

use crate::schedule::{BatchSize, Schedule};

pub(super) fn kind() -> Kind {
    let summary = "dbt's microbatch: each run rebuilds the batch under way, and `lookback` batches before it";
    let offset = "How long after each multiple of `every`, or each batch boundary, a run starts";
    Kind::new("dbt", Family::Batch, summary, |arguments, context| {
        context.grid("a batch is a fixed stretch of event time")?;
        let skip_every = arguments.optional("skip_every", Arguments::count)?;
        if skip_every.is_some_and(|every| every < 2) {
            return Err("with that `skip_every` no run would happen. Use 2 or more, or leave it out".into());
        }
        let batch_size = choose("batch size", arguments.choice("batch_size")?, &BatchSize::NAMED)?;
        let every = arguments.optional("every", Arguments::duration)?;
        Ok(Dbt {
            schedule: Schedule { batch_size, every, offset: arguments.duration("offset")? },
            lookback: arguments.count("lookback")?.try_into().unwrap_or(i64::MAX),
            skip_every: skip_every.map(|every| every.try_into().unwrap_or(i64::MAX)),
            first_run: 0,
            unread: BTreeMap::new(),
            within_reach: BTreeMap::new(),
            unread_count: 0,
            read_count: 0,
            is_next_run_set: false,
        })
    })
    .with_gist("rebuilds recent batches")
    .with(Parameter::choice("batch_size", &["hour", "day", "month", "year"], "The length of a batch, in UTC"))
    .with(Parameter::count("lookback", "How many batches before the one under way a run rebuilds").default("1"))
    .with(Parameter::period("every", "The time between runs. Without it, there is one for each batch").optional())
    .with(Parameter::duration("offset", offset).default("0s"))
    .with(Parameter::count("skip_every", "Every run with a multiple of this for its number does not happen").optional())
}

struct Dbt {
    schedule: Schedule,
    lookback: i64,
    skip_every: Option<i64>,
    first_run: i64,
    /// By batch: the events that no run has read, and how many have been read and will be again.
    unread: BTreeMap<i64, Vec<Event>>,
    within_reach: BTreeMap<i64, usize>,
    unread_count: usize,
    read_count: usize,
    /// Whether the timer stands at the very next run, and not at a later one.
    is_next_run_set: bool,
}

impl Dbt {
    /// When the next run really happens.
    fn next_run(&self, time: Nanos) -> Nanos {
        let run = self.schedule.run_from(time);
        let is_skipped = self.skip_every.is_some_and(|every| (run - self.first_run + 1) % every == 0);
        self.schedule.start_of(run + i64::from(is_skipped))
    }

    /// Reads the batches up to `last`, as far back as a run at `time` reaches.
    fn rebuild(&mut self, time: Nanos, last: i64, operator: &mut Operator) {
        let first = self.schedule.batch_size.at(time).saturating_sub(self.lookback);
        while let Some(batch) = self.within_reach.first_entry().filter(|batch| *batch.key() < first) {
            self.read_count -= batch.remove();
        }
        operator.charge(self.read_count as u64);
        while let Some(batch) = self.unread.first_entry().filter(|batch| *batch.key() <= last) {
            let (batch, events) = batch.remove_entry();
            self.unread_count -= events.len();
            if batch < first {
                events.into_iter().for_each(|event| operator.discard(event));
                continue;
            }
            *self.within_reach.entry(batch).or_default() += events.len();
            self.read_count += events.len();
            events.into_iter().for_each(|event| operator.pass(event));
        }
        operator.advance(self.schedule.batch_size.start(first));
    }
}

impl Handler for Dbt {
    fn on_start(&mut self, operator: &mut Operator) {
        self.first_run = self.schedule.run_from(operator.now());
    }

    #[inline(always)]
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        if !std::mem::replace(&mut self.is_next_run_set, true) {
            operator.wake_at(self.next_run(event.arrival()));
        }
        self.unread_count += 1;
        self.unread.entry(self.schedule.batch_size.at(event.time())).or_default().push(event);
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        let now = operator.now();
        self.rebuild(now, self.schedule.batch_size.at(now), operator);
        operator.publish_open();
        self.is_next_run_set = self.read_count > 0;
        if self.is_next_run_set {
            operator.wake_at(self.next_run(now + 1));
        } else if let Some(&batch) = self.unread.keys().next() {
            // These events are stamped in the future. Until their batch begins, a run could only close a window.
            let closing = self.schedule.batch_size.at(operator.next_due(None).saturating_sub(1)).saturating_add(1);
            let next = self.schedule.batch_size.start(batch.min(closing.saturating_add(self.lookback)));
            operator.wake_at(self.next_run(next.max(now + 1)));
        }
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        // The flush stands in for the next run, and reaches as far back as that would.
        self.rebuild(self.next_run(operator.now().saturating_add(1)), i64::MAX, operator);
    }

    fn state(&self) -> usize {
        self.unread_count + self.read_count
    }

    fn late_policy(&self) -> Option<LatePolicy> {
        Some(LatePolicy::Drop)
    }
}
