//! The engines that `tune` advises, and the queries that each cannot run.

use straggler_core::query::{CalendarUnit, Grid, Query};
use straggler_core::time::{DAY, MILLISECOND, Nanos};

use super::TuneRequest;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Engine {
    Flink,
    FlinkSql,
    KafkaStreams,
    Spark,
    Dbt,
    Cursor,
}

impl Engine {
    pub const NAMED: [(&str, Self); 6] = [
        ("flink", Self::Flink),
        ("flink-sql", Self::FlinkSql),
        ("kafka-streams", Self::KafkaStreams),
        ("spark", Self::Spark),
        ("dbt", Self::Dbt),
        ("cursor", Self::Cursor),
    ];

    pub fn flag(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    pub fn title(self) -> &'static str {
        ["Flink DataStream", "Flink SQL", "Kafka Streams", "Spark Structured Streaming", "dbt", "a load by cursor"]
            [self as usize]
    }

    pub(super) fn refusal(self, request: &TuneRequest) -> Option<&'static str> {
        let TuneRequest { query, options, .. } = request;
        let grid = query.grid().map(|grid| as_fixed(&grid).unwrap_or(grid));
        let unit = grid.and_then(|grid| grid.calendar()).map(|calendar| calendar.unit);
        let lengths = grid.map_or([query.reach(), 0, 0], |grid| [grid.size(), grid.slide(), grid.offset()]);
        let [size, slide, _] = lengths;
        let is_too_fine = |length: Nanos| length % MILLISECOND != 0;
        Some(match self {
            Self::Spark | Self::Dbt | Self::Cursor if matches!(query, Query::Sessions { .. }) => {
                "sessions are not simulated for it"
            }
            Self::Dbt | Self::Cursor => return None,
            _ if lengths.into_iter().any(is_too_fine) => {
                "it counts event time in whole milliseconds. Use a window of those"
            }
            Self::Flink | Self::FlinkSql if options.watermark_interval.is_some_and(is_too_fine) => {
                "its interval is in whole milliseconds. Change --watermark-interval"
            }
            Self::Spark if options.trigger.is_some_and(is_too_fine) => {
                "its trigger is in whole milliseconds. Change --trigger"
            }
            Self::Spark if unit.is_some() => "its windows have one length in UTC, and cannot follow this calendar",
            Self::FlinkSql if unit == Some(CalendarUnit::Month) => "its windows cannot be months",
            Self::FlinkSql if grid.is_some() && size % slide != 0 => {
                "its HOP needs a size that is a multiple of the slide. Change --window or --slide"
            }
            Self::KafkaStreams | Self::Spark if slide > size => "it refuses a slide above the size. Shorten --slide",
            _ => return None,
        })
    }
}

/// The same windows with no calendar, if they all have one length. So do days and weeks in UTC.
pub(super) fn as_fixed(grid: &Grid) -> Option<Grid> {
    let Some(calendar) = grid.calendar() else { return Some(*grid) };
    let offset = match calendar.unit {
        CalendarUnit::Day => 0,
        CalendarUnit::Week => FIRST_MONDAY,
        CalendarUnit::Month => return None,
    };
    (calendar.zone_name() == "UTC").then(|| Grid::new(grid.size(), grid.size(), offset))
}

/// 1970 began on a Thursday.
pub(super) const FIRST_MONDAY: i64 = 4 * DAY;
