//! The job that is simulated: an engine's rule, with one dial left to turn. That dial is called the bound here.

use straggler_core::error::{Error, Result};
use straggler_core::kind::{Argument, Arguments, Setting};
use straggler_core::time::{MILLISECOND, Nanos, next_multiple};
use straggler_handlers::schedule::Schedule;

use crate::registry::Registry;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Flink {
    pub is_sql: bool,
    /// The time between its watermarks.
    pub interval: Nanos,
    pub is_partitioned: bool,
    pub idle: Option<Nanos>,
    pub lateness: Nanos,
}

impl Flink {
    /// How long after its last event a partition no longer counts. Flink starts that timer at the second watermark
    /// after the event, and gives up at the first that is past the timeout.
    pub fn idle_after(self) -> Option<Nanos> {
        let idle = self.idle.filter(|_| self.is_partitioned)?;
        Some(next_multiple(idle + 1, self.interval).saturating_add(self.interval))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Rule {
    Flink(Flink),
    /// After a repartition, the partitions' records share one stream time.
    KafkaStreams {
        is_partitioned: bool,
    },
    /// Its dedupe drops every row behind the watermark, even if the row's window is open.
    Spark {
        trigger: Nanos,
        dedupes: bool,
    },
    /// Its bound is its lookback times the length of a batch.
    Dbt(Schedule),
    Cursor {
        every: Nanos,
        offset: Nanos,
    },
}

impl Rule {
    /// The engine's word for its dial.
    pub fn dial(self) -> &'static str {
        match self {
            Self::KafkaStreams { .. } => "grace",
            Self::Dbt(_) | Self::Cursor { .. } => "lookback",
            Self::Flink(_) | Self::Spark { .. } => "bound",
        }
    }

    /// The bound is a multiple of this.
    pub fn unit(self) -> Nanos {
        if let Self::Dbt(schedule) = self { schedule.batch_size.length() } else { MILLISECOND }
    }

    /// How far its watermark is ahead of the DataStream API's with the same bound.
    pub fn lead(self) -> Nanos {
        if matches!(self, Self::Flink(Flink { is_sql: true, .. })) { MILLISECOND } else { 0 }
    }

    /// With a bound of 0, dbt never reads a batch that has ended, and Flink SQL loses rows that come in order.
    pub fn shortest(self) -> Nanos {
        if matches!(self, Self::Dbt(_)) { self.unit() } else { self.lead() }
    }

    pub fn idle(self) -> Option<Nanos> {
        if let Self::Flink(flink) = self { flink.idle } else { None }
    }

    /// How long a window takes corrections after its first result.
    pub fn lateness(self) -> Nanos {
        if let Self::Flink(flink) = self { flink.lateness } else { 0 }
    }

    /// Whether one partition can keep windows open.
    pub fn is_partitioned(self) -> bool {
        matches!(self, Self::Flink(Flink { is_partitioned: true, .. }) | Self::KafkaStreams { is_partitioned: true })
    }

    /// The time between the runs of a batch job.
    pub fn every(self) -> Option<Nanos> {
        match self {
            Self::Dbt(schedule) => Some(schedule.every.unwrap_or(self.unit())),
            Self::Cursor { every, .. } => Some(every),
            _ => None,
        }
    }

    /// A batch job corrects its figures, so its final results are judged, and the time that they take to settle.
    pub fn is_batch(self) -> bool {
        self.every().is_some()
    }

    /// The handler that has this rule. None has Spark's dedupe.
    pub fn setting(self, bound: Nanos) -> Result<Setting> {
        use Argument::{Choice, Count, Duration, Flag};
        let (kind, values) = match self {
            Self::Flink(flink) => {
                let mut values = vec![("bound", Duration(bound - self.lead())), ("interval", Duration(flink.interval))];
                values.extend(flink.is_partitioned.then_some(("scope", Choice("source"))));
                if let Some(idle) = flink.idle_after() {
                    values.extend([("idle", Duration(idle)), ("all_idle", Choice("largest"))]);
                }
                if flink.lateness > 0 {
                    values.extend([("late", Choice("correct")), ("horizon", Duration(flink.lateness))]);
                }
                ("watermark", values)
            }
            Self::KafkaStreams { .. } => ("kafka-streams", vec![("grace", Duration(bound)), ("suppress", Flag(true))]),
            Self::Spark { trigger, .. } => ("spark", vec![("bound", Duration(bound)), ("trigger", Duration(trigger))]),
            Self::Dbt(Schedule { batch_size, every, offset }) => {
                let lookback = Count((bound / self.unit()).unsigned_abs());
                let mut values = vec![("batch_size", Choice(batch_size.name())), ("lookback", lookback)];
                values.extend(every.map(|every| ("every", Duration(every))));
                values.push(("offset", Duration(offset)));
                ("dbt", values)
            }
            Self::Cursor { every, offset } => (
                "cursor",
                vec![("lookback", Duration(bound)), ("every", Duration(every)), ("offset", Duration(offset))],
            ),
        };
        let values = values.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let found = Registry::default().find(kind);
        found.and_then(|found| Setting::new(kind.into(), found, Arguments::of(values))).map_err(Error::input)
    }
}
