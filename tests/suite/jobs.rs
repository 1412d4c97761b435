//! `tune` simulates the job that the user has, and prints code that runs. Each folder's `expected.txt` has the figures.

use serde_json::json;

use crate::advice::{assert_says, fault, lost};
use crate::common::*;

const KCAT: &str = "tune dump.jsonl --event-time payload.ordered_at --arrival-time ts --key= --window 1s";

#[test]
fn dbt_runs_on_the_users_schedule() {
    let rare = "tune trace.csv --engine dbt --window 1h --every 6h --loss 1% --check --current-lookback";
    let desk = fault("dbt-every-longer-than-batch");
    let missed = desk.attempt(&format!("{rare} 1"));
    assert_says(&missed.out, &["loses 240 of 288", "lookback=6", "a run every 6h"]);
    assert_eq!([missed.status, desk.attempt(&format!("{rare} 6")).status], [Some(3), Some(0)]);

    let often = "tune in.csv --engine dbt --window 1h --every 15m --loss 1% --current-lookback 1 --check";
    assert_says(&fault("dbt-every-15m").ok(often).out, &["loses 0 of 2,880"]);

    let desk = fault("dbt-daily-batches-run-hourly");
    let daily = "tune in.csv --engine dbt --window day --every 1h --loss 1% --current-lookback 3 --check";
    assert_says(&desk.ok(&format!("{daily} --batch-size day")).out, &["loses 0 of 1,440", "batch_size='day'"]);
    assert_says(&desk.attempt(daily).out, &["loses 144 of 1,440", "give --batch-size day"]);
}

#[test]
fn a_later_start_spares_dbt_a_batch() {
    // The row of 23:50 arrives at 00:20. Only a run after that finds it while it is still yesterday's.
    let desk = Desk::new();
    let rows: String =
        (20_000..20_300).map(|day| format!("{},{}\n", day * 86_400i64 - 600, day * 86_400 + 1200)).collect();
    desk.write("t.csv", format!("event_time,arrival_time\n{rows}"));
    let tune =
        |offset| desk.json(&format!("tune t.csv --engine dbt --window day --loss 1% --run-offset {offset} --json"));
    assert_eq!(["10m", "30m"].map(|offset| tune(offset)["engines"]["dbt"]["lookback"].clone()), [2, 1]);
}

#[test]
fn the_dbt_handler_skips_batches_between_rare_runs() {
    // One event in the middle of each of six hours, and a run every third hour.
    let rows: String = (0..6).map(|hour| format!(" {0},{0}", hour * 3600 + 1800)).collect();
    let handlers = "score.drain = '2h'\nhandler = [{ name = 'd', kind = 'dbt', batch_size = 'hour', every = '3h', lookback = [1, 3] }]";
    let query = "window = { kind = 'tumbling', size = '1h' }, aggregate = 'count'";
    let run = Run::new(&on_rows(&format!("event_time,arrival_time{rows}"), query, handlers), "--detail");
    assert_eq!(run.fates("d lookback=1"), ["dropped", "dropped", "on_time", "dropped", "dropped", "on_time"]);
    assert_eq!(run.mean("d lookback=3", "dropped"), 0.0);
}

#[test]
fn dbts_code_names_what_adapters_need() {
    let said = fault("dbt-adapter-configs").ok("tune trace.csv --engine dbt --window 1h --loss 1%").out;
    assert_says(
        &said,
        &["Postgres also needs a unique_key", "BigQuery and Spark need partition_by", "nothing before `begin`"],
    );
}

#[test]
fn a_cursor_must_look_back_past_the_newest_row_of_the_run_before() {
    // Each hour, a row of :55 is loaded, and one of :20 arrives after that run.
    let desk = Desk::new();
    let rows = (500_000..500_200i64)
        .map(|hour| hour * 3600)
        .map(|at| format!("{0},{0}\n{1},{2}\n", at + 3300, at + 1200, at + 3700));
    desk.write("t.csv", format!("event_time,arrival_time\n{}", rows.collect::<String>()));
    let tune = "tune t.csv --engine cursor --window 1h --loss 1%";
    let cursor = &desk.json(&format!("{tune} --current-lookback 35m --json"))["engines"]["cursor"];
    assert_eq!([&cursor["both_halves"]["lookback_s"], &cursor["lookback_s"]], [2100.001, 2400.0]);
    assert_eq!([lost(cursor), lost(&cursor["current"])], [0, 200]);
    assert_says(cursor["configuration"].as_str().unwrap(), &["lag=2400", "PT2400S", "FROM target) - 2400"]);
    // A run that starts at :05 finds both rows at once.
    desk.ok(&format!("{tune} --run-offset 5m --current 0s --check"));
    desk.refuses(&format!("{tune} --current-lookback 3"), &["a duration"]);
}

#[test]
fn flink_moves_its_watermark_five_times_a_second() {
    let desk = fault("flink-latency-200ms");
    let tune = "tune trace.csv --engine flink --window 250ms --latency 100ms";
    assert_says(&desk.ok(tune).out, &["out of reach", "every 200ms"]);
    let current = &desk.json(&format!("{tune} --current 80ms --json"))["current"];
    assert_near(current["held_out"]["latency_mean_s"].as_f64().unwrap(), 0.192, 0.01);
    assert_says(&desk.ok(&format!("{tune} --watermark-interval 10ms")).out, &["setAutoWatermarkInterval(10L)"]);
    let sql = desk.ok("tune trace.csv --engine flink-sql --window 250ms --latency 100ms --watermark-interval 10ms");
    assert_says(&sql.out, &["SET 'pipeline.auto-watermark-interval' = '10 ms'"]);
}

#[test]
fn allowed_lateness_keeps_events_without_delaying_results() {
    let desk = fault("ci-exit-status");
    let tune = "tune in.csv --window 10s --loss 1% --latency 10s --current 1s --check";
    assert_eq!(desk.attempt(tune).status, Some(3));
    assert_says(&desk.ok(&format!("{tune} --current-lateness 30s")).out, &["loses 0 of 400"]);
    desk.refuses(&format!("{tune} --current-lateness 30s --engine flink-sql"), &["only for --engine flink"]);
}

#[test]
fn flinks_code_keeps_the_watermarks_that_were_simulated() {
    let desk = fault("flink-partitions-unnamed");
    let tune = "tune trace.csv --engine flink --window 1s --latency 1s";
    assert_says(&desk.ok(tune).out, &["env.fromSource(", ".withIdleness(", "`partition`"]);
    let current = &desk.json(&format!("{tune} --current 201ms --json"))["current"];
    // The quiet partition speaks once a minute, so a window waits half of that.
    assert_near(current["earlier"]["latency_mean_s"].as_f64().unwrap(), 30.0, 5.0);
    let one = desk.ok(&format!("{tune} --source=")).out;
    assert!(one.contains("assignTimestampsAndWatermarks") && !one.contains("fromSource"));
    assert_says(&fault("partition-skew").ok("tune in.csv --engine flink --window 1m").out, &["A parallelism above"]);
}

#[test]
fn a_dump_is_replayed_in_the_order_of_its_offsets() {
    let said = fault("kafka-createtime-as-arrival")
        .attempt(&format!("{KCAT} --engine kafka-streams --loss 1% --current 0s --check"));
    assert_eq!(said.status, Some(3));
    assert_says(&said.out, &["loses 118 of 600", "producers' own stamps"]);
}

#[test]
fn keys_that_span_partitions_are_repartitioned() {
    let desk = fault("kafka-streams-repartition");
    let tune = "tune trace.csv --engine kafka-streams --window 1s --loss 1% --current 0s --check";
    for key in ["--key country", "--key="] {
        let said = desk.attempt(&format!("{tune} {key}"));
        assert_eq!(said.status, Some(3));
        assert_says(&said.out, &["loses 295 of 600", "Set a grace of 4s", "With groupByKey", "a grace of 0s would do"]);
    }
    desk.ok(&format!("{tune} --key partition"));
    assert_says(&desk.ok(tune).out, &["A groupBy repartitions, and needs a grace of 4s"]);
    let sessions =
        |key| desk.json(&format!("tune trace.csv --engine kafka-streams --gap 100ms --loss 1% --key {key} --json"));
    assert!(sessions("country")["bound_s"].as_f64() > Some(2.5) && sessions("partition")["bound_s"] == 0.0);
}

#[test]
fn sparks_dedupe_drops_rows_whose_window_is_open() {
    let desk = fault("spark-dedupe");
    let tune = "tune in.csv --engine spark --trigger 1s --window 1m --loss 1%";
    let said = desk.ok(tune).out;
    assert!(
        said.find("drops every row behind the watermark").unwrap()
            < said.find("dropDuplicatesWithinWatermark").unwrap()
    );
    let current = |bound| lost(&desk.json(&format!("{tune} --current {bound} --json"))["current"]);
    assert_eq!([current("0s"), current("19s")], [90, 0]);
    assert!(!desk.ok(&format!("{tune} --id=")).out.contains("dropDuplicates"));
}

#[test]
fn spark_goes_by_the_slower_side_of_a_join() {
    let desk = fault("spark-join-watermark");
    desk.ok("run join.toml --out out --no-plots");
    let spark = &desk.csv("out/summary.csv")[0];
    assert_eq!([spark.number("dropped"), spark.number("first_exact")], [0.0, 1.0]);
}

#[test]
fn a_dumps_wrapper_is_no_part_of_the_record() {
    let desk = fault("kcat-payload-in-advice");
    let said = desk.ok(&format!("{KCAT} --loss 5%")).out;
    assert_says(&said, &["event.get(\"ordered_at\")", "CAST(`ordered_at` AS", "F.col(\"`ordered_at`\")"]);
    assert!(!said.contains("payload"));
    let own = desk.ok("tune dump.jsonl --event-time ts --arrival-time ts --key= --window 1s").out;
    assert_says(
        &own,
        &["-> recordTime)", "METADATA FROM 'timestamp'", "return record.timestamp()", "F.col(\"`timestamp`\")"],
    );
}

#[test]
fn the_code_follows_a_fields_real_path() {
    let dotted = fault("json-dotted-name-in-advice")
        .ok("tune trace.jsonl --event-time event.created --engine flink --window 1s");
    assert_says(&dotted.out, &["event.get(\"event.created\").asLong()"]);
    for (header, line, field, code) in [
        ("", r#"{"a.b": {"c.d": @}, "received": @}"#, "a.b.c.d", r#"event.get("a.b").get("c.d").asLong()"#),
        (
            "",
            r#"{"schema": 1, "payload": {"at": @}, "received": @}"#,
            "payload.at",
            r#"event.get("payload").get("at")"#,
        ),
        (
            "",
            r#"{"partition": 0, "offset": @, "payload": {"payload": {"at": @}}, "received": @}"#,
            "payload.payload.at",
            r#"-> event.get("payload").get("at")"#,
        ),
        ("", r#"{"body": "{\"at\": @}", "received": @}"#, "body.at", r#"yourParser(event.get("body").asText())"#),
        ("value,received\n", r#""{""x.y"": @}",@"#, "value.x.y", r#"-> event.get("x.y").asLong()"#),
        ("", r#"CreateTime:@ k {"received": @}"#, "CreateTime", "-> recordTime)"),
    ] {
        let lines = (0..50).map(|second| line.replace('@', &(1_741_046_400_000i64 + second * 1000).to_string()) + "\n");
        let desk = Desk::new();
        desk.write("t", header.to_string() + &lines.collect::<String>());
        assert_says(&desk.ok(&format!("tune t --event-time {field} --engine flink --window 1s")).out, &[code]);
    }
}

#[test]
fn the_code_survives_a_tombstone() {
    let said = fault("tombstone-kills-extractor").ok("tune dump.txt --event-time ordered_at --window 1s --loss 5%").out;
    assert_says(&said, &["if (event == null) return -1;", "must skip a null value"]);
}

#[test]
fn flink_sql_takes_text_that_it_cannot_parse_as_a_string() {
    let said = fault("flink-sql-short-offset").ok("tune trace.jsonl --engine flink-sql --window 1s --loss 1%").out;
    assert_says(&said, &["as a STRING", "your_parser(`event_time`)"]);
}

#[test]
fn no_lateness_is_advised_that_wins_nothing() {
    let desk = fault("lateness-wins-nothing");
    let tune = "tune in.csv --engine flink --window 1m --loss 1%";
    assert!(!desk.ok(tune).out.contains("lateness"));
    assert_eq!(desk.json(&format!("{tune} --json"))["engines"]["flink"]["lateness"], json!(null));
}
