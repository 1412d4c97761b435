//! A chosen setting as its engine's configuration.

use straggler_core::query::{CalendarUnit, Grid, Query};
use straggler_core::time::{EARLIEST, Nanos};
use straggler_core::units::stamp;
use straggler_trace::{TimeField, Trace};

use super::engine::{FIRST_MONDAY, as_fixed};
use super::rule::Rule;
use super::snippets::{dbt_column, java_duration, java_time, millis, spark_time, sql_interval, sql_time, sql_type};
use super::tuner::Choice;
use super::{Engine, TuneRequest};

/// The windows of a query, as engines tell them apart.
enum Windows {
    Fixed(Grid),
    /// Months, or local days or weeks.
    Calendar(Grid),
    Sessions {
        gap: Nanos,
    },
}

/// All that the setting needs, with comments on where it goes.
pub(super) fn of(engine: Engine, choice: &Choice, request: &TuneRequest, trace: &Trace) -> String {
    let windows = match &request.query {
        Query::Grid(query) => as_fixed(&query.grid).map_or(Windows::Calendar(query.grid), Windows::Fixed),
        sessions => Windows::Sessions { gap: sessions.reach() },
    };
    let field = &trace.event_time;
    match (engine, choice.rule) {
        (_, Rule::Spark { trigger }) => spark(choice.bound, trigger, &windows, field),
        (_, Rule::Dbt(size)) => {
            let first = stamp(trace.stream.extremes.map_or(EARLIEST, |(oldest, _)| oldest));
            let tuned = format!("batch_size='{}', lookback={}", size.name(), choice.bound / size.length());
            format!(
                "{{# The time column must be a timestamp in UTC. The model's source needs one too, as its event_time. #}}\n\
                 {{{{ config(materialized='incremental', incremental_strategy='microbatch',\n          \
                 event_time={}, begin='{}', {tuned}) }}}}",
                dbt_column(field),
                first.split('T').next().unwrap_or_default()
            )
        }
        (_, Rule::KafkaStreams) => kafka_streams(choice.bound, &windows, field),
        (Engine::FlinkSql, _) => flink_sql(choice, &windows, field),
        _ => flink(choice, &windows, field),
    }
}

fn flink(choice: &Choice, windows: &Windows, field: &TimeField) -> String {
    let bounded = format!("forBoundedOutOfOrderness({})", java_duration(choice.bound));
    let idleness = choice.rule.idle().map(|idle| format!(".withIdleness({})", java_duration(idle)));
    let windows = match windows {
        Windows::Sessions { gap } => format!("var windows = EventTimeSessionWindows.withGap({});", java_duration(*gap)),
        Windows::Calendar(_) => {
            "// Flink's own windows have one length. This calendar needs a WindowAssigner of yours.".into()
        }
        Windows::Fixed(grid) => {
            let lengths = [
                Some(grid.size()),
                (!grid.is_tumbling()).then_some(grid.slide()),
                (grid.offset() != 0).then_some(grid.offset()),
            ];
            let lengths: Vec<_> = lengths.into_iter().flatten().map(java_duration).collect();
            let kind = if grid.is_tumbling() { "Tumbling" } else { "Sliding" };
            format!("var windows = {kind}EventTimeWindows.of({});", lengths.join(", "))
        }
    };
    format!(
        "// For env.fromSource(source, watermarks, name) and .window(windows):\n\
         var watermarks = WatermarkStrategy.<JsonNode>{bounded}\n    \
         .withTimestampAssigner((event, recordTime) -> {}){};\n{windows}",
        java_time(field),
        idleness.as_ref().map_or(String::new(), |idleness| format!("\n    {idleness}")),
    )
}

fn flink_sql(choice: &Choice, windows: &Windows, field: &TimeField) -> String {
    let time = if field.path[0] == "row_time" { "window_row_time" } else { "row_time" };
    let table = format!("TABLE events, DESCRIPTOR({time})");
    let mut zone = "UTC";
    let over_grid = |grid: &Grid, offset: Nanos| {
        let lengths =
            [(!grid.is_tumbling()).then_some(grid.slide()), Some(grid.size()), (offset != 0).then_some(offset)];
        let lengths: Vec<_> = lengths.into_iter().flatten().map(sql_interval).collect();
        format!("{}({table}, {})", if grid.is_tumbling() { "TUMBLE" } else { "HOP" }, lengths.join(", "))
    };
    let windows = match windows {
        Windows::Sessions { gap } => {
            format!("SESSION({table}, {})) -- For keys, add PARTITION BY after `events`.", sql_interval(*gap))
        }
        Windows::Fixed(grid) => over_grid(grid, grid.offset()) + ")",
        Windows::Calendar(grid) => {
            zone = grid.calendar().map_or(zone, |calendar| calendar.zone_name());
            let is_week = grid.calendar().is_some_and(|calendar| calendar.unit == CalendarUnit::Week);
            over_grid(grid, if is_week { FIRST_MONDAY } else { 0 }) + ")"
        }
    };
    let idle =
        choice.rule.idle().map(|idle| format!("SET 'table.exec.source.idle-timeout' = '{} ms';\n", millis(idle)));
    let declared = sql_type(field).map_or(String::new(), |name| format!(", with the time column as a {name}"));
    let bound = sql_interval(choice.bound);
    format!(
        "SET 'table.local-time-zone' = '{zone}';\n{}\
         -- In CREATE TABLE events{declared}:\n{time} AS {},\nWATERMARK FOR {time} AS {time} - {bound}\n\
         -- In the query:\nFROM TABLE({windows}",
        idle.unwrap_or_default(),
        sql_time(field),
    )
}

fn kafka_streams(grace: Nanos, windows: &Windows, field: &TimeField) -> String {
    const SUPPRESSED: &str = "Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())";
    let mut time = java_time(field);
    let mut remark = String::new();
    let windows = match windows {
        Windows::Sessions { gap } => {
            format!("SessionWindows.ofInactivityGapAndGrace({}, {})", java_duration(*gap), java_duration(grace))
        }
        Windows::Calendar(_) => {
            remark =
                "// TimeWindows have one length. This calendar needs your own subclass of Windows, with this grace.\n"
                    .into();
            format!("new YourCalendarWindows({})", java_duration(grace))
        }
        Windows::Fixed(grid) => {
            if grid.offset() != 0 {
                time += &format!(" + {}L", millis(grid.slide() - grid.offset()));
                remark = "// TimeWindows have no offset, so the extractor shifts the times. The results' bounds are shifted too.\n".into();
            }
            let advance =
                if grid.is_tumbling() { String::new() } else { format!(".advanceBy({})", java_duration(grid.slide())) };
            format!("TimeWindows.ofSizeAndGrace({}, {}){advance}", java_duration(grid.size()), java_duration(grace))
        }
    };
    format!(
        "// For Consumed.with(extractor), .windowedBy(windows), and .suppress(finalOnly) after the aggregate:\n{remark}\
         TimestampExtractor extractor = (record, partitionTime) -> {{\n    \
         JsonNode event = (JsonNode) record.value();\n    return {time};\n}};\n\
         var windows = {windows};\nvar finalOnly = {SUPPRESSED};\n\
         // With the cache on, results wait for the next commit: up to 30 s by default.\n\
         properties.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);"
    )
}

fn spark(bound: Nanos, trigger: Nanos, windows: &Windows, field: &TimeField) -> String {
    let span = |nanos: Nanos| format!("\"{} milliseconds\"", millis(nanos));
    let lengths = match windows {
        Windows::Fixed(grid) if grid.offset() != 0 => vec![grid.size(), grid.slide(), grid.offset()],
        Windows::Fixed(grid) if !grid.is_tumbling() => vec![grid.size(), grid.slide()],
        Windows::Fixed(grid) => vec![grid.size()],
        _ => unreachable!("Spark is refused for any other windows"),
    };
    let output = format!(".writeStream.outputMode(\"append\").trigger(processingTime={})", span(trigger));
    format!(
        "events = events.withColumn(\"row_time\", {}).withWatermark(\"row_time\", {})\n\
         windows = F.window(\"row_time\", {})\n# After events.groupBy(windows, ...) and the aggregate:\nwriter = results{output}",
        spark_time(field),
        span(bound),
        lengths.into_iter().map(span).collect::<Vec<_>>().join(", "),
    )
}
