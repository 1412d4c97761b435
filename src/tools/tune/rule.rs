//! An engine's rule, as one of our handlers with one dial left to turn. That dial is called the bound here.

use straggler_core::error::{Error, Result};
use straggler_core::kind::{Argument, Arguments, Setting};
use straggler_core::query::CalendarUnit;
use straggler_core::score::Score;
use straggler_core::time::{DAY, MILLISECOND, Nanos};

use super::TuneRequest;
use crate::registry::Registry;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// Flink with one watermark.
    Watermark,
    /// Flink with a watermark for each partition.
    Partitions {
        idle: Option<Nanos>,
    },
    KafkaStreams,
    Spark {
        trigger: Nanos,
    },
    /// Its bound is its lookback times the length of a batch.
    Dbt(BatchSize),
    Lookback {
        every: Nanos,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum BatchSize {
    Hour,
    Day,
    Month,
    Year,
}

/// The time between the runs of a batch job.
pub(super) fn period(request: &TuneRequest) -> Nanos {
    let is_calendar = request.query.grid().is_some_and(|grid| grid.calendar().is_some());
    request.every.unwrap_or(if is_calendar { DAY } else { request.query.reach() })
}

impl BatchSize {
    /// The longest that is no longer than the period of the job.
    pub fn for_request(request: &TuneRequest) -> Self {
        let unit = request.query.grid().and_then(|grid| grid.calendar()).map(|calendar| calendar.unit);
        if request.every.is_none() && unit == Some(CalendarUnit::Month) {
            return Self::Month;
        }
        [Self::Year, Self::Month, Self::Day]
            .into_iter()
            .find(|size| size.length() <= period(request))
            .unwrap_or(Self::Hour)
    }

    pub fn name(self) -> &'static str {
        ["hour", "day", "month", "year"][self as usize]
    }

    /// How long it is at the least.
    pub fn length(self) -> Nanos {
        [DAY / 24, DAY, 28 * DAY, 365 * DAY][self as usize]
    }
}

/// The scores that a goal is judged by.
pub(super) struct Judged {
    pub within: Score,
    pub exact: Score,
    pub latency: Score,
}

impl Rule {
    pub fn setting(self, bound: Nanos) -> Result<Setting> {
        use Argument::{Choice, Count, Duration, Flag};
        let (kind, mut values) = match self {
            // A plain `watermark` refuses the bound of -1 ms that Flink SQL's 0 comes to. This rule is the same one.
            Self::Watermark if bound < 0 => ("watermark", vec![("max_ahead", Duration(Nanos::MAX - 1))]),
            Self::Watermark => ("watermark", vec![]),
            Self::Partitions { idle } => {
                let idle = idle.map(|idle| [("idle", Duration(idle)), ("all_idle", Choice("largest"))]);
                ("watermark", idle.into_iter().flatten().chain([("scope", Choice("source"))]).collect())
            }
            Self::KafkaStreams => ("kafka-streams", vec![("suppress", Flag(true))]),
            Self::Spark { trigger } => ("spark", vec![("trigger", Duration(trigger))]),
            Self::Dbt(size) => ("dbt", vec![("batch_size", Choice(size.name()))]),
            Self::Lookback { every } => ("lookback", vec![("every", Duration(every))]),
        };
        values.push(match self {
            Self::KafkaStreams => ("grace", Duration(bound)),
            Self::Dbt(size) => ("lookback", Count((bound / size.length()).unsigned_abs())),
            Self::Lookback { .. } => ("lookback", Duration(bound)),
            _ => ("bound", Duration(bound)),
        });
        let values = values.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let found = Registry::default().find(kind);
        found.and_then(|found| Setting::new(kind.into(), found, Arguments::of(values))).map_err(Error::input)
    }

    /// The bound is a multiple of this.
    pub fn unit(self) -> Nanos {
        match self {
            Self::Dbt(size) => size.length(),
            Self::Lookback { every } => every,
            _ => MILLISECOND,
        }
    }

    /// With a lookback of 0, dbt never reads a batch that has ended.
    pub fn shortest(self) -> Nanos {
        if matches!(self, Self::Dbt(_)) { self.unit() } else { 0 }
    }

    pub fn idle(self) -> Option<Nanos> {
        if let Self::Partitions { idle } = self { idle } else { None }
    }

    pub fn is_batch(self) -> bool {
        matches!(self, Self::Dbt(_) | Self::Lookback { .. })
    }

    /// A batch job corrects its figures, so its final results are judged, and the time that they take to settle.
    pub fn judged(self) -> Judged {
        if self.is_batch() {
            Judged { within: Score::FinalWithin, exact: Score::FinalExact, latency: Score::SettleMean }
        } else {
            Judged { within: Score::FirstWithin, exact: Score::FirstExact, latency: Score::LatencyMean }
        }
    }
}
