//! Recordings of real engines, matched firing for firing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::common::*;

/// Key, start, end and time in milliseconds, whether it is a flush, and the value.
type Firing = (String, i64, i64, i64, bool, i64);

struct Recording {
    case: toml::Table,
    input: Vec<Row>,
    /// The same input, with each row's arrival as the engine's test had it or as its own instant.
    trace: String,
}

impl Recording {
    fn open(folder: &Path, arrival: fn(usize, &Row) -> i64) -> Self {
        let input = read_csv(folder.join("input.csv"));
        let line = |(index, row): (usize, &Row)| {
            let [time, key, value] = ["event_time", "key", "value"].map(|column| row.text(column));
            format!("{time},{},{key},{value},{}\n", arrival(index, row), row.get("source").unwrap_or_default())
        };
        let trace = format!(
            "event_time,arrival_time,key,value,source\n{}",
            input.iter().enumerate().map(line).collect::<String>()
        );
        Self { case: std::fs::read_to_string(folder.join("case.toml")).unwrap().parse().unwrap(), input, trace }
    }

    fn millis(&self, key: &str) -> i64 {
        self.case[key].as_integer().unwrap()
    }

    fn run(&self, aggregate: &str, handler: &str, drain: i64) -> Run {
        self.run_query(&self.windowed(aggregate), handler, drain)
    }

    fn windowed(&self, aggregate: &str) -> String {
        let kind = self.case["window"].as_str().unwrap();
        let lengths = ["size", "slide", "gap"].into_iter().filter(|key| self.case.contains_key(&format!("{key}_ms")));
        let lengths: String =
            lengths.map(|key| format!(", {key} = \"{}ms\"", self.millis(&format!("{key}_ms")))).collect();
        format!("window = {{ kind = \"{kind}\"{lengths} }}, aggregate = \"{aggregate}\"")
    }

    fn run_query(&self, query: &str, handler: &str, drain: i64) -> Run {
        self.run_handler(query, &format!("{handler}, bound = '{}ms'", self.millis("bound_ms")), drain)
    }

    fn run_handler(&self, query: &str, handler: &str, drain: i64) -> Run {
        let scenario = format!(
            "query = {{ {query} }}\nscore.drain = '{drain}ms'\nhandler = [{{ {handler} }}]\ntrace = {{ unit = 'ms', rows = '''{}''' }}",
            self.trace
        );
        Run::new(&scenario, "--detail")
    }
}

/// Some engines fire again when a value has not changed. This keeps the changes, of firings in order of time.
fn changes(mut firings: Vec<Firing>) -> Vec<Firing> {
    let mut told = BTreeMap::new();
    firings.retain(|firing| told.insert((firing.0.clone(), firing.1, firing.2), firing.5) != Some(firing.5));
    firings.sort();
    firings
}

/// What was emitted before the clock stopped.
fn live_firings(run: &Run) -> Vec<Firing> {
    firings(run).into_iter().filter(|&(.., is_flush, _)| !is_flush).collect()
}

/// No engine emits retractions.
fn firings(run: &Run) -> Vec<Firing> {
    let firing = |row: &Row| {
        let [start, end, at] =
            ["start_ns", "end_ns", "at_ns"].map(|column| row.text(column).parse::<i64>().unwrap() / 1_000_000);
        (row.text("key").into(), start, end, at, row.text("kind") == "flush", row.number("value") as i64)
    };
    let mut firings: Vec<_> =
        run.table("emissions").iter().filter(|row| row.text("kind") != "retraction").map(firing).collect();
    firings.sort();
    firings
}

fn recorded(row: &Row, at: i64, is_flush: bool, aggregate: &str) -> Firing {
    (
        row.get("key").unwrap_or_default().into(),
        row.number("window_start") as i64,
        row.number("window_end") as i64,
        at,
        is_flush,
        row.number(aggregate) as i64,
    )
}

#[test]
fn flink_is_matched_firing_for_firing() {
    let folders = sorted_entries("tests/engines/flink");
    assert!(folders.len() >= 19);
    for folder in folders {
        // A watermark handler never looks at the clock, and with the row as the clock each firing names its cause.
        let recording = Recording::open(&folder, |index, _| index as i64);
        let handler = format!(
            "kind = \"watermark\", late = \"correct\", horizon = \"{}ms\"",
            recording.millis("allowed_lateness_ms")
        );
        for aggregate in ["sum", "count"] {
            let (run, last_row) = (recording.run(aggregate, &handler, 0), recording.input.len() as i64 - 1);
            let firing = |row: &Row| {
                recorded(
                    row,
                    row.text("after_row").parse().unwrap_or(last_row),
                    row.text("after_row") == "end",
                    aggregate,
                )
            };
            let expected = changes(read_csv(folder.join("expected.csv")).iter().map(firing).collect());
            assert_eq!(firings(&run), expected, "{} {aggregate}", folder.display());

            let events = run.table("events");
            let late = read_csv(folder.join("late.csv")).into_iter().map(|row| row.number("row") as usize);
            let late: Vec<_> = late.filter(|&row| events[row].text("fate") != "outside").collect();
            let dropped: Vec<_> = (0..events.len()).filter(|&row| events[row].text("fate") == "dropped").collect();
            assert_eq!(dropped, late, "{}", folder.display());
        }
    }
}

#[test]
fn spark_is_matched_batch_for_batch() {
    let folders = sorted_entries("tests/engines/spark");
    assert!(folders.len() >= 5);
    for folder in folders {
        let recording = Recording::open(&folder, |_, row| row.number("arrival_time") as i64);
        let trigger = recording.millis("trigger_ms");
        // A batch runs at the trigger after its rows arrived, or, with no rows, one trigger after the previous batch.
        let mut times = Vec::<i64>::new();
        for batch in read_csv(folder.join("batches.csv")) {
            let after_rows = |row: usize| (recording.input[row].number("arrival_time") as i64 / trigger + 1) * trigger;
            times.push(batch.text("first_row").parse().map_or_else(|_| times[times.len() - 1] + trigger, after_rows));
        }
        let handler = format!("kind = \"spark\", trigger = \"{trigger}ms\", mode = {}", recording.case["mode"]);
        for aggregate in ["sum", "count"] {
            let firing = |row: &Row| recorded(row, times[row.number("batch") as usize], false, aggregate);
            let mut expected: Vec<_> = read_csv(folder.join("expected.csv")).iter().map(firing).collect();
            expected.sort();
            let mut got = firings(&recording.run(aggregate, &handler, 5 * trigger));
            got.retain(|firing| !firing.4);
            assert_eq!(got, expected, "{} {aggregate}", folder.display());
        }
    }
}

/// Runs a recording of an engine that fires each window once, with the row as the clock.
fn matches_by_row(folder: &Path, handler: &str, emits_last_windows: bool) {
    let recording = Recording::open(folder, |index, _| index as i64);
    for aggregate in ["sum", "count"] {
        let (run, expected) = (recording.run(aggregate, handler, 0), recording.expected(folder, aggregate));
        let got: Vec<_> =
            firings(&run).into_iter().filter(|&(.., is_flush, _)| emits_last_windows || !is_flush).collect();
        assert!(!expected.is_empty());
        assert_eq!(got, expected, "{} {aggregate}", folder.display());

        let (late, dropped) = (late_rows(folder), dropped_rows(&run));
        // Quix, closing by partition, takes the grace off twice when it asks whether to report an event as late.
        // So it loses some events without a word. The firings above show that they are in no result.
        let closing = recording.case.get("closing").and_then(|closing| closing.as_str());
        if closing == Some("partition") && recording.millis("bound_ms") > 0 {
            assert!(late.iter().all(|row| dropped.contains(row)), "{}", folder.display());
        } else {
            assert_eq!(dropped, late, "{}", folder.display());
        }
    }
}

#[test]
fn quix_streams_is_matched_firing_for_firing() {
    let folders = sorted_entries("tests/engines/quix");
    assert!(folders.len() >= 4);
    for folder in folders {
        let by_key = Recording::open(&folder, |_, _| 0).case["closing"].as_str() == Some("key");
        matches_by_row(
            &folder,
            &format!("kind = 'watermark', scope = '{}'", if by_key { "key" } else { "stream" }),
            false,
        );
    }
}

#[test]
fn bytewax_with_a_frozen_clock_is_matched_firing_for_firing() {
    matches_by_row(
        &project("tests/engines/bytewax/edges_frozen"),
        "kind = 'watermark', scope = 'key', strict = true",
        true,
    );
}

/// The recordings of Flink with two inputs or two stages whose `query` is this, with the row as the clock.
fn two_input_recordings(query: &str) -> Vec<(PathBuf, Recording)> {
    let open = |folder: PathBuf| (folder.clone(), Recording::open(&folder, |index, _| index as i64));
    let all = sorted_entries("tests/engines/flink-joins").into_iter().map(open);
    let found: Vec<_> = all.filter(|(_, recording)| recording.case["query"].as_str() == Some(query)).collect();
    assert!(found.len() >= 2);
    found
}

impl Recording {
    fn tumbling(&self, aggregate: &str) -> String {
        format!("window = {{ kind = 'tumbling', size = '{}ms' }}, aggregate = '{aggregate}'", self.millis("size_ms"))
    }

    /// Flink's firings, with their values from this column.
    fn expected(&self, folder: &Path, column: &str) -> Vec<Firing> {
        let firing = |row: &Row| {
            let after = row.text("after_row");
            recorded(row, after.parse().unwrap_or(self.input.len() as i64 - 1), after == "end", column)
        };
        let mut expected: Vec<_> = read_csv(folder.join("expected.csv")).iter().map(firing).collect();
        expected.sort();
        expected
    }
}

fn dropped_rows(run: &Run) -> Vec<usize> {
    let events = run.table("events");
    (0..events.len()).filter(|&row| events[row].text("fate") == "dropped").collect()
}

fn late_rows(folder: &Path) -> Vec<usize> {
    read_csv(folder.join("late.csv")).iter().map(|row| row.number("row") as usize).collect()
}

#[test]
fn flinks_union_is_a_watermark_by_source() {
    for (folder, recording) in two_input_recordings("union") {
        let run = recording.run_query(&recording.tumbling("sum"), "kind = 'watermark', scope = 'source'", 0);
        assert_eq!(firings(&run), recording.expected(&folder, "sum"), "{}", folder.display());
        assert_eq!(dropped_rows(&run), late_rows(&folder));
    }
}

#[test]
fn flinks_window_join_is_matched_firing_for_firing() {
    for (folder, recording) in two_input_recordings("window_join") {
        for (aggregate, column) in [("count", "pairs"), ("sum", "left_sum")] {
            let query = format!("join = {{ left = 'left', right = 'right' }}, {}", recording.tumbling(aggregate));
            let run = recording.run_query(&query, "kind = 'watermark', scope = 'input'", 0);
            assert_eq!(firings(&run), recording.expected(&folder, column), "{}", folder.display());
        }
    }
}

#[test]
fn flinks_second_stage_is_a_rollup_that_adds() {
    for (folder, recording) in two_input_recordings("chain") {
        let [size, horizon, first_horizon] =
            ["then_size_ms", "then_allowed_lateness_ms", "allowed_lateness_ms"].map(|key| recording.millis(key));
        let rollup = format!("rollup = {{ size = '{size}ms', revisions = 'add', horizon = '{horizon}ms' }}");
        let handler = format!("kind = 'watermark', late = 'correct', horizon = '{first_horizon}ms'");
        let run = recording.run_query(&format!("{}, {rollup}", recording.tumbling("sum")), &handler, 0);
        assert_eq!(firings(&run), recording.expected(&folder, "sum"), "{}", folder.display());
    }
}

#[test]
fn flinks_interval_join_differs_only_in_rows_one_millisecond_behind_the_watermark() {
    for (folder, recording) in two_input_recordings("interval_join") {
        let time = |row: usize| recording.input[row].number("event_time") as i64;
        let is_just_behind = |row: &usize| {
            let newest =
                |side| (0..*row).filter(|&earlier| recording.input[earlier].text("source") == side).map(time).max();
            newest("left")
                .min(newest("right"))
                .is_some_and(|least| time(*row) == least - recording.millis("bound_ms") - 1)
        };
        let just_behind: Vec<_> = (0..recording.input.len()).filter(is_just_behind).collect();
        assert_eq!(just_behind.is_empty(), folder.ends_with("random_interval_join"));

        let [lower, upper] = ["lower_ms", "upper_ms"].map(|key| recording.millis(key));
        let query = format!("join = {{ left = 'left', right = 'right', lower = '{lower}ms', upper = '{upper}ms' }}");
        let run = recording.run_query(&query, "kind = 'watermark', scope = 'input'", 0);
        let pair = |row: &Row| {
            let rows = ["left_row", "right_row"].map(|column| row.number(column) as usize);
            let ([left, right], at) = (rows.map(time), row.number("after_row") as i64);
            let firing = (row.text("key").into(), left.min(right), left.max(right), at, false, 1);
            rows.iter().all(|row| !just_behind.contains(row)).then_some(firing)
        };
        let mut expected: Vec<Firing> = read_csv(folder.join("expected.csv")).iter().filter_map(pair).collect();
        expected.sort();
        assert_eq!(firings(&run), expected, "{}", folder.display());
        let mut late = [late_rows(&folder), just_behind].concat();
        late.sort_unstable();
        assert_eq!(dropped_rows(&run), late, "{}", folder.display());
    }
}

#[test]
fn kafka_streams_is_matched_firing_for_firing() {
    let folders = sorted_entries("tests/engines/kafka-streams");
    assert!(folders.len() >= 21);
    for folder in folders {
        let recording = Recording::open(&folder, |index, _| index as i64);
        // With the cache on, a session that has just closed can still be joined. `tune` says to turn it off.
        if recording.case["cache"].as_bool().unwrap() {
            continue;
        }
        let handler = format!(
            "kind = 'kafka-streams', grace = '{}ms', suppress = {}",
            recording.millis("grace_ms"),
            recording.case["suppress"]
        );
        let run = recording.run_handler(&recording.windowed("sum"), &handler, 0);
        // Kafka's sessions end at their last event, and it has no windows that start before 1970.
        let gap = recording.case.get("gap_ms").map_or(0, |gap| gap.as_integer().unwrap());
        let firing = |row: &Row| {
            let (key, start, end, at, _, sum) = recorded(row, row.number("after_row") as i64, false, "sum");
            (key, start, end + gap, at, false, sum)
        };
        let rows = read_csv(folder.join("expected.csv"));
        let expected = changes(rows.iter().filter(|row| !row.text("sum").is_empty()).map(firing).collect());
        let got = changes(live_firings(&run).into_iter().filter(|firing| firing.1 >= 0).collect());
        assert!(!expected.is_empty());
        assert_eq!(got, expected, "{}", folder.display());
        let refused = read_csv(folder.join("late.csv")).into_iter().filter(|row| row.text("taken") == "0");
        assert_eq!(
            dropped_rows(&run),
            Vec::from_iter(refused.map(|row| row.number("row") as usize)),
            "{}",
            folder.display()
        );
    }
}

#[test]
fn dbt_and_a_cursor_are_matched_run_for_run() {
    let folders = sorted_entries("tests/engines/dbt");
    assert!(folders.len() >= 5);
    for folder in folders {
        let recording = Recording::open(&folder, |_, row| row.number("arrival_time") as i64);
        let kind = match recording.case.get("lookback") {
            Some(lookback) => format!("kind = 'dbt', batch_size = 'hour', lookback = {lookback}"),
            None => "kind = 'cursor', every = '1h'".into(),
        };
        let handler = format!("{kind}, offset = '{}ms'", recording.millis("run_offset_ms"));
        for aggregate in ["sum", "count"] {
            let firing = |row: &Row| recorded(row, row.number("run_at") as i64, false, aggregate);
            let expected = changes(read_csv(folder.join("expected.csv")).iter().map(firing).collect());
            let run = recording.run_handler(&recording.windowed(aggregate), &handler, 3 * 3_600_000);
            assert_eq!(firings(&run), expected, "{} {aggregate}", folder.display());
        }
    }
}

#[test]
fn flink_sql_is_a_watermark_with_a_millisecond_less() {
    let folders = sorted_entries("tests/engines/flinksql");
    assert!(folders.len() >= 4);
    for folder in folders {
        let recording = Recording::open(&folder, |index, _| index as i64);
        let (rows, bound) = (read_csv(folder.join("expected.csv")), recording.millis("bound_ms"));
        // No handler takes a negative bound, but `tune` can judge an interval of 0.
        let desk = Desk::new();
        desk.write("t.csv", &recording.trace);
        let window = recording.millis("size_ms");
        let tuned = format!(
            "tune t.csv --unit ms --window {window}ms --engine flink-sql --watermark-interval 1ms --current {bound}ms --json"
        );
        let current = &desk.json(&tuned)["engines"]["flink_sql"]["current"];
        let lost: f64 = ["earlier", "held_out"].iter().map(|half| current[half]["lost"].as_f64().unwrap()).sum();
        assert_eq!(recording.input.len() as f64 - lost, rows.iter().map(|row| row.number("count")).sum::<f64>());
        if bound > 0 {
            let handler = format!("kind = 'watermark', bound = '{}ms'", bound - 1);
            let run = recording.run_handler(&recording.windowed("sum"), &handler, 0);
            // The watermark that fired a window names the first row whose time is the bound ahead of it.
            let firing = |row: &Row| {
                let is_cause =
                    |input: &Row| row.text("watermark").parse() == Ok(input.number("event_time") as i64 - bound);
                let cause = recording.input.iter().position(is_cause);
                recorded(row, cause.unwrap_or(recording.input.len() - 1) as i64, cause.is_none(), "sum")
            };
            assert_eq!(firings(&run), changes(rows.iter().map(firing).collect()), "{}", folder.display());
        }
    }
}

#[test]
fn beam_is_matched_pane_for_pane() {
    let folders = sorted_entries("tests/engines/beam");
    assert!(folders.len() >= 4);
    for folder in folders {
        let recording = Recording::open(&folder, |_, row| row.number("arrival_time") as i64);
        let early =
            recording.case.get("early_ms").map_or(String::new(), |early| format!(", early_after = '{early}ms'"));
        let handler = format!(
            "kind = 'speculation', wait = '{}ms', horizon = '{}ms'{early}",
            recording.millis("bound_ms"),
            recording.millis("allowed_lateness_ms") + 1
        );
        let arrival = |row: usize| recording.input[row].number("arrival_time") as i64;
        // The recording names only the last row before a pane, and so we do the same.
        let after_row = |at: i64| (0..recording.input.len()).rfind(|&row| arrival(row) <= at).unwrap();
        let mut sums = BTreeMap::new();
        let firing = |row: &Row| {
            let is_flush = row.text("after_row") == "end";
            let at = arrival(row.text("after_row").parse().unwrap_or(recording.input.len() - 1));
            let (key, start, end, _, _, sum) = recorded(row, at, is_flush, "sum");
            let total = sums.entry((key.clone(), start)).or_insert(0);
            *total = sum + if recording.case["mode"].as_str() == Some("discarding") { *total } else { 0 };
            (key, start, end, at, is_flush, *total)
        };
        let expected = changes(read_csv(folder.join("expected.csv")).iter().map(firing).collect());
        let mut got = firings(&recording.run_handler(&recording.windowed("sum"), &handler, 0));
        for (ours, theirs) in got.iter_mut().zip(&expected) {
            // A timer that ties with a row fires before it. The sum shows whether ours did.
            let is_tie = !early.is_empty() && arrival(after_row(ours.3)) == ours.3 && theirs.3 < ours.3;
            ours.3 = arrival(after_row(ours.3 - i64::from(is_tie)));
        }
        assert_eq!(got, expected, "{}", folder.display());
    }
}
