//! A chosen setting as its engine's configuration.

use straggler_core::error::shortened;
use straggler_core::query::{CalendarUnit, Grid, Query};
use straggler_core::time::{EARLIEST, Nanos, SECOND};
use straggler_core::units::{counted, decimal, stamp};
use straggler_handlers::schedule::BatchSize;
use straggler_trace::{Spelling, TimeField, Trace};

use super::Advice;
use super::engine::{FIRST_MONDAY, as_fixed};
use super::rule::Rule;
use super::snippets::{
    java_duration, java_time, literal, millis, spark_column, spark_time, sql_column, sql_interval, sql_time, sql_type,
};
use super::tuner::Choice;

/// The windows of a query, as engines tell them apart.
enum Windows {
    Fixed(Grid),
    /// Months, or local days or weeks.
    Calendar(Grid),
    Sessions {
        gap: Nanos,
    },
}

impl Advice {
    /// All that the setting needs, with comments on where it goes.
    pub(super) fn configuration(&self, choice: &Choice) -> String {
        let windows = match &self.request.query {
            Query::Grid(query) => as_fixed(&query.grid).map_or(Windows::Calendar(query.grid), Windows::Fixed),
            sessions => Windows::Sessions { gap: sessions.reach() },
        };
        let trace = &self.trace;
        let field = &trace.event_time;
        let interval = self.request.options.watermark_interval;
        match choice.rule {
            Rule::Flink(job) if job.is_sql => flink_sql(choice, interval, &windows, trace),
            Rule::Flink(_) => flink(choice, interval, &windows, trace),
            Rule::KafkaStreams { .. } => kafka_streams(choice.bound, &windows, field),
            Rule::Spark { trigger, dedupes } => {
                // An `id` that the user has not named may be shared by different events.
                let columns = if self.request.names_id { "\"row_id\"" } else { "\"row_id\", \"row_time\"" };
                let dedupe = trace.id_path.as_ref().filter(|_| dedupes).map(|path| {
                    let id = spark_column(path);
                    format!("events = events.withColumn(\"row_id\", {id}).dropDuplicatesWithinWatermark([{columns}])\n")
                });
                spark(choice.bound, trigger, &dedupe.unwrap_or_default(), &windows, field)
            }
            Rule::Dbt(schedule) => dbt(choice.bound, schedule.batch_size, trace),
            Rule::Cursor { .. } => cursor(choice.bound, field),
        }
    }
}

fn dbt(bound: Nanos, size: BatchSize, trace: &Trace) -> String {
    let first = stamp(trace.stream.extremes.map_or(EARLIEST, |(oldest, _)| oldest));
    format!(
        "{{# The time column must be a timestamp in UTC. The model's source needs one too, as its event_time.\n   \
         Postgres also needs a unique_key. BigQuery and Spark need partition_by.\n   \
         A first build loads nothing before `begin`, which is this export's first day. Set it to yours. #}}\n\
         {{{{ config(materialized='incremental', incremental_strategy='microbatch',\n          \
         event_time={}, begin='{}', batch_size='{}', lookback={}) }}}}",
        literal(&sql_column(&trace.event_time), '\''),
        first.split('T').next().unwrap_or_default(),
        size.name(),
        bound / size.length()
    )
}

fn cursor(lookback: Nanos, field: &TimeField) -> String {
    let column = shortened(&sql_column(field), usize::MAX);
    let in_seconds = decimal(lookback, SECOND);
    let (lag, span) = match field.spelling {
        Spelling::Count(unit) => {
            let count = (lookback as f64 / unit as f64).to_string();
            (count.clone(), count)
        }
        _ => (in_seconds.clone(), format!("INTERVAL '{in_seconds} seconds'")),
    };
    format!(
        "-- In dlt, give the cursor lag={lag}. In Airbyte, give it lookback_window: PT{in_seconds}S.\n\
         -- Rows are read more than once, so merge them on a unique key. In SQL, once the target has rows:\n\
         WHERE {column} > (SELECT MAX({column}) FROM target) - {span}"
    )
}

/// A reader with no partition never gets a watermark, and holds back all the others.
fn spare_readers(choice: &Choice, trace: &Trace) -> Option<String> {
    let partitions = counted(trace.stream.schema.sources.len() as u64, "partition");
    let is_needed = trace.source_column.is_some() && choice.rule.idle().is_none();
    is_needed.then(|| format!("The export has {partitions}. A parallelism above that needs an idle timeout too.\n"))
}

fn flink(choice: &Choice, interval: Option<Nanos>, windows: &Windows, trace: &Trace) -> String {
    let mut code = String::from(match trace.source_column {
        Some(_) => "// For env.fromSource(source, watermarks, name) and .window(windows):\n",
        None => "// For stream.assignTimestampsAndWatermarks(watermarks) at parallelism 1, and .window(windows):\n",
    });
    code.extend(spare_readers(choice, trace).map(|remark| format!("// {remark}")));
    if trace.has_tombstones {
        code += "// The topic has tombstones. The source's deserializer must skip a null value.\n";
    }
    let bound = java_duration(choice.bound);
    code += &format!("var watermarks = WatermarkStrategy.<JsonNode>forBoundedOutOfOrderness({bound})");
    let time = if trace.event_time.is_record_timestamp { "recordTime".into() } else { java_time(&trace.event_time) };
    code += &format!("\n    .withTimestampAssigner((event, recordTime) -> {time})");
    code.extend(choice.rule.idle().map(|idle| format!("\n    .withIdleness({})", java_duration(idle))));
    let windows = match windows {
        Windows::Sessions { gap } => format!("var windows = EventTimeSessionWindows.withGap({});", java_duration(*gap)),
        Windows::Calendar(_) => {
            "// Flink's own windows have one length. This calendar needs a WindowAssigner of yours.".into()
        }
        Windows::Fixed(grid) => {
            let slide = (!grid.is_tumbling()).then_some(grid.slide());
            let offset = (grid.offset() != 0).then_some(grid.offset());
            let lengths: Vec<_> = [Some(grid.size()), slide, offset].into_iter().flatten().map(java_duration).collect();
            let kind = if grid.is_tumbling() { "Tumbling" } else { "Sliding" };
            format!("var windows = {kind}EventTimeWindows.of({});", lengths.join(", "))
        }
    };
    code += &format!(";\n{windows}");
    code.extend(interval.map(|each| format!("\nenv.getConfig().setAutoWatermarkInterval({}L);", millis(each))));
    if let lateness @ 1.. = choice.rule.lateness() {
        code += &format!("\nvar lateness = {}; // For .allowedLateness(lateness).", java_duration(lateness));
    }
    code
}

fn flink_sql(choice: &Choice, interval: Option<Nanos>, windows: &Windows, trace: &Trace) -> String {
    let field = &trace.event_time;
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
    let options =
        [("table.exec.source.idle-timeout", choice.rule.idle()), ("pipeline.auto-watermark-interval", interval)];
    let set = |(option, value): (&str, Option<Nanos>)| Some(format!("SET '{option}' = '{} ms';\n", millis(value?)));
    let options: String = options.into_iter().filter_map(set).collect();
    let declared = sql_type(field).filter(|_| !field.is_record_timestamp);
    let declared = declared.map_or(String::new(), |name| format!(", with the time column as a {name}"));
    let remark = spare_readers(choice, trace).map_or(String::new(), |remark| format!("-- {remark}"));
    let column = match field.is_record_timestamp {
        true => "TIMESTAMP_LTZ(3) METADATA FROM 'timestamp'".into(),
        false => format!("AS {}", sql_time(field)),
    };
    let bound = sql_interval(choice.bound);
    format!(
        "SET 'table.local-time-zone' = '{zone}';\n{options}\
         -- In CREATE TABLE events{declared}:\n{remark}{time} {column},\nWATERMARK FOR {time} AS {time} - {bound}\n\
         -- In the query:\nFROM TABLE({windows}"
    )
}

fn kafka_streams(grace: Nanos, windows: &Windows, field: &TimeField) -> String {
    const SUPPRESSED: &str = "Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())";
    let mut time = if field.is_record_timestamp { "record.timestamp()".into() } else { java_time(field) };
    let mut remark = "";
    let windows = match windows {
        Windows::Sessions { gap } => {
            format!("SessionWindows.ofInactivityGapAndGrace({}, {})", java_duration(*gap), java_duration(grace))
        }
        Windows::Calendar(_) => {
            remark =
                "// TimeWindows have one length. This calendar needs your own subclass of Windows, with this grace.\n";
            format!("new YourCalendarWindows({})", java_duration(grace))
        }
        Windows::Fixed(grid) => {
            if grid.offset() != 0 {
                time += &format!(" + {}L", millis(grid.slide() - grid.offset()));
                remark = "// TimeWindows have no offset, so the extractor shifts the times. The results' bounds are shifted too.\n";
            }
            let advance =
                if grid.is_tumbling() { String::new() } else { format!(".advanceBy({})", java_duration(grid.slide())) };
            format!("TimeWindows.ofSizeAndGrace({}, {}){advance}", java_duration(grid.size()), java_duration(grace))
        }
    };
    format!(
        "// For Consumed.with(extractor), .windowedBy(windows), and .suppress(finalOnly) after the aggregate:\n{remark}\
         TimestampExtractor extractor = (record, partitionTime) -> {{\n    \
         JsonNode event = (JsonNode) record.value();\n    \
         if (event == null) return -1; // Kafka Streams then skips the tombstone.\n    return {time};\n}};\n\
         var windows = {windows};\nvar finalOnly = {SUPPRESSED};\n\
         // With the cache on, results wait for the next commit: up to 30 s by default.\n\
         properties.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);"
    )
}

fn spark(bound: Nanos, trigger: Nanos, dedupe: &str, windows: &Windows, field: &TimeField) -> String {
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
         {dedupe}windows = F.window(\"row_time\", {})\n# After events.groupBy(windows, ...) and the aggregate:\nwriter = results{output}",
        spark_time(field),
        span(bound),
        lengths.into_iter().map(span).collect::<Vec<_>>().join(", "),
    )
}
