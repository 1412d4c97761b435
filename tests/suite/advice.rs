//! What `tune` tells each engine, and the handlers that stand for batch jobs. The figures are worked out by hand.

use serde_json::{Value as Json, json};

use crate::common::*;

pub fn fault(name: &str) -> Desk {
    Desk::with_fault(&format!("advice/{name}"))
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "wanted {parts:?} in {text}");
}

pub fn lost(setting: &Json) -> u64 {
    ["earlier", "held_out"].iter().map(|half| setting[half]["lost"].as_u64().unwrap()).sum()
}

#[test]
fn a_check_fails_on_a_setting_that_misses_the_goal_and_only_on_that() {
    let desk = fault("ci-exit-status");
    let tune = |flags: &str| desk.attempt(&format!("tune in.csv --window 10s --loss 1% {flags}"));
    let missed = tune("--current 1s --check");
    assert_eq!(missed.status, Some(3));
    assert_says(&missed.out, &["your current bound of 1s misses the goal", "loses 100 of 400 events"]);
    // A long bound leaves the trace's last windows open, which is no fault of its own.
    for flags in ["--current 1s", "--current 30s --check", "--current 5m --check --json"] {
        assert_eq!(tune(flags).status, Some(0), "{flags}");
    }
    tune("--check").is_refusal(&["--current"]);
    tune("--check --engine dbt --current 1s").is_refusal(&["--current-lookback"]);
    tune("--check --engine spark --current 1s --current-idle 1m").is_refusal(&["--current-idle"]);
    tune("--check --engine spark --current 1s --slide 1m").is_refusal(&["nothing to check"]);
}

#[test]
fn dbts_lookback_counts_from_the_batch_under_way() {
    let desk = fault("dbt-lookback-off-by-one");
    assert_says(&desk.ok("tune in.csv --window 1d --loss 1%").out, &["batch_size='day', lookback=3"]);
    let dbt =
        &desk.json("tune in.csv --window 1d --loss 1% --engine dbt --current-lookback 2 --json")["engines"]["dbt"];
    assert_eq!([&dbt["batch_size"], &dbt["lookback"]], [&json!("day"), &json!(3)]);
    assert_eq!([lost(dbt), lost(&dbt["current"])], [0, 120]);
    let check =
        |lookback| desk.attempt(&format!("tune in.csv --window 1d --loss 1% --check --current-lookback {lookback}"));
    assert_eq!([check(2).status, check(3).status], [Some(3), Some(0)]);
}

#[test]
fn a_cursor_loses_a_tie_with_its_mark() {
    let desk = fault("cursor-mapping");
    let cursors = "[[handler]]\nkind = 'cursor'\nevery = '60s'\nlookback = ['0s', '1s']";
    let run = Run::new(&(desk.read("in.toml") + cursors), "");
    assert_eq!(Vec::from_iter(run.table("summary").iter().map(|row| row.number("dropped"))), [3.0, 0.0, 1.0, 0.0]);
}

#[test]
fn a_skipped_run_of_dbt_leaves_a_hole_unless_the_lookback_covers_it() {
    // One event in the middle of each of six hours. The runs at 3 h and 6 h do not happen.
    let rows: String = (0..6).map(|hour| format!(" {0},{0}", hour * 3600 + 1800)).collect();
    let handlers = "score.drain = '2h'\nhandler = [{ name = 'd', kind = 'dbt', batch_size = 'hour', skip_every = 3, lookback = [1, 2] }]";
    let query = "window = { kind = 'tumbling', size = '1h' }, aggregate = 'count'";
    let run = Run::new(&on_rows(&format!("event_time,arrival_time{rows}"), query, handlers), "--detail");
    assert_eq!(run.fates("d lookback=1"), ["on_time", "on_time", "dropped", "on_time", "on_time", "dropped"]);
    assert_eq!(run.mean("d lookback=2", "dropped"), 0.0);
}

#[test]
fn dbts_months_and_years_follow_the_calendar() {
    // 31 January 1970 arrives on 1 March, after the last run that reads January. 1 February arrives with it.
    let [day, query] =
        [86_400.to_string(), "window = { kind = 'calendar', unit = 'month' }, aggregate = 'count'".into()];
    let rows =
        format!("event_time,arrival_time 0,{day} {},{late} {},{late}", 30 * 86_400, 31 * 86_400, late = 59 * 86_400);
    let handlers = "score.drain = '400d'\nhandler = [{ name = 'd', kind = 'dbt', batch_size = ['month', 'year'] }]";
    let run = Run::new(&on_rows(&rows, &query, handlers), "--detail");
    assert_eq!(run.fates("d batch_size=month"), ["on_time", "dropped", "on_time"]);
    assert_eq!(run.story("d batch_size=year"), ["result 0..2678400=2@31536000", "result 2678400..5097600=1@31536000"]);
}

#[test]
fn with_all_sources_idle_flink_moves_to_the_largest_watermark() {
    // The source that is ahead turns idle at 26 s, and the other at 27 s.
    let rows = "event_time,arrival_time,source 21,21,ahead 5,22,behind 22,60,ahead";
    let handlers = "handler = [{ name = 'w', kind = 'watermark', bound = 0, scope = 'source', idle = '5s', all_idle = ['stay', 'largest'] }]";
    let run = Run::new(&on_rows(rows, SUM_10S, handlers), "--detail");
    assert_eq!(run.story("w all_idle=stay")[0], "result 0..10=1@60");
    assert_eq!(run.story("w all_idle=largest")[0], "result 0..10=1@27");
}

#[test]
fn a_task_of_kafka_streams_keeps_its_own_time_for_a_key_that_others_have_too() {
    let rows = "event_time,arrival_time,source 1,1,fast 25,2,fast 2,3,slow 3,4,fast 11,5,slow";
    let handlers = "handler = [{ name = 'k', kind = 'kafka-streams', grace = 0, suppress = true }]";
    let run = Run::new(&on_rows(rows, SUM_10S, handlers), "--detail");
    assert_eq!(run.fates("k"), ["on_time", "on_time", "on_time", "dropped", "on_time"]);
    assert_eq!(run.story("k")[0], "result 0..10=2@5");
}

#[test]
fn partitions_that_are_each_in_order_need_no_bound() {
    let advice = fault("partition-skew").json("tune in.csv --window 1m --loss 0.5% --current 20001ms --json");
    let [flink, sql, kafka] = ["flink", "flink_sql", "kafka_streams"].map(|engine| &advice["engines"][engine]);
    assert_eq!([&flink["bound_s"], &sql["bound_s"], &kafka["grace_s"], &advice["bound_s"]], [0.0, 0.001, 0.0, 0.0]);
    assert_eq!([&flink["held_out"]["latency_mean_s"], &flink["current"]["held_out"]["latency_mean_s"]], [52.0, 72.0]);
    assert!(flink["idle_s"].is_null() && lost(flink) + lost(kafka) == 0);
}

#[test]
fn a_slow_partition_puts_a_latency_budget_out_of_reach() {
    let desk = fault("partition-latency-budget");
    assert_says(&desk.ok("tune in.csv --window 1m --latency 10s").out, &["out of reach", "52 s", "slowest partition"]);
    let flink = &desk.json("tune in.csv --window 1m --latency 10s --json")["engines"]["flink"];
    assert!(flink["reachable"] == false && flink["configuration"].is_null());
}

#[test]
fn a_partition_that_is_often_idle_gets_a_warning_and_a_timeout() {
    let desk = fault("idle-partition-unwarned");
    let said = desk.ok("tune in.csv --window 1m --loss 0.5%");
    assert_says(&said.err, &["silent source", "`p2`", "4 such silences"]);
    assert_says(&said.out, &[".withIdleness(", "table.exec.source.idle-timeout", "`p2` is silent for up to 10.3 min"]);
    let flink = &desk.json("tune in.csv --window 1m --loss 0.5% --current 0s --json")["engines"]["flink"];
    let latency = |setting: &Json| setting["held_out"]["latency_mean_s"].as_f64().unwrap();
    assert!((latency(&flink["current"]) - 100.9).abs() < 1.0);
    assert!(flink["idle_s"].as_f64().unwrap() < 620.0 && lost(flink) == 0);
    assert!(latency(flink) < 0.6 * latency(&flink["current"]));
}

#[test]
fn grouping_by_a_key_is_said_and_a_key_that_never_repeats_is_warned_of() {
    let desk = fault("kafka-key-groups-silently");
    let said = desk.ok("tune in.csv --window 10s");
    assert_says(&said.out, &["groups by `key` (1,000 keys)"]);
    assert_says(&said.err, &["nearly every key occurs once", "--key ''"]);
    assert_eq!(desk.json("tune in.csv --window 10s --key= --json")["both_halves"]["bound_s"], 11.001);
}

#[test]
fn loss_is_counted_over_distinct_events() {
    let advice = fault("loss-diluted-by-duplicates").json("tune in.csv --window 1s --loss 1% --current 0s --json");
    let events = |half: &str| advice["current"][half]["events"].as_u64().unwrap();
    assert_eq!([lost(&advice["current"]), events("earlier") + events("held_out")], [5, 100]);
    assert_eq!([&advice["both_halves"]["bound_s"], &advice["current_meets_goal"]], [&json!(1.001), &json!(false)]);
}

#[test]
fn no_bound_is_called_the_least_as_errors_can_cancel() {
    let said = fault("not-least").ok("tune trace.csv --unit ms --window 10s --aggregate mean").out;
    assert!(said.contains("just meets the goal") && !said.contains("the least"), "{said}");
}

#[test]
fn allowed_lateness_wins_back_what_a_short_bound_loses() {
    let desk = fault("ci-exit-status");
    let least = desk.json("tune in.csv --window 10s --loss 0 --json")["both_halves"]["bound_s"].as_f64().unwrap();
    let flink = &desk.json("tune in.csv --window 10s --loss 30% --json")["engines"]["flink"];
    let lateness = &flink["lateness"];
    assert!(
        flink["bound_s"] == 0.0 && (least..least * 1.34).contains(&lateness["allowed_lateness_s"].as_f64().unwrap())
    );
    assert!(lateness["won_back"] == flink["held_out"]["lost"] && lateness["won_back"] != 0);
}

#[test]
fn nothing_is_printed_that_an_engine_refuses() {
    let desk = fault("ci-exit-status");
    for (windows, refusing) in [
        ("--window 10s --slide 20s", &["flink_sql", "kafka_streams", "spark"][..]),
        ("--window 10s --slide 4s", &["flink_sql"]),
        ("--window 10000500us", &["flink", "flink_sql", "kafka_streams", "spark"]),
        ("--gap 1s", &["spark"]),
        ("--window 10s --offset 3s", &[]),
    ] {
        let advice = desk.json(&format!("tune in.csv {windows} --loss 50% --json"));
        for engine in ["flink", "flink_sql", "kafka_streams", "spark"] {
            assert_eq!(
                advice["engines"][engine]["configuration"].is_null(),
                refusing.contains(&engine),
                "{engine} {windows}"
            );
        }
    }
}

#[test]
fn the_configuration_reads_the_users_own_column() {
    let desk = fault("dbt-lookback-off-by-one");
    desk.write("t.csv", desk.read("in.csv").replacen("event_time", "sold.at", 1));
    let said = desk.ok("tune t.csv --event-time sold.at --window 1d --loss 1%").out;
    assert_says(
        &said,
        &[
            "event.get(\"sold.at\").asLong()",
            "CAST(`sold.at` AS BIGINT)",
            "F.col(\"`sold.at`\")",
            "event_time='\"sold.at\"'",
        ],
    );
}

#[test]
fn kafka_streams_refuses_sliding_windows_that_its_tasks_would_fill_differently() {
    // The task of `a` has closed the window from 0 to 10 when the 7 comes, and that of `b` has not.
    let query = "window = { kind = 'sliding', size = '10s', slide = '5s' }, aggregate = 'count'";
    let rows = "event_time,arrival_time,source 1,1,b 12,12,a 7,13,a";
    let desk = Desk::with(&on_rows(rows, query, "handler = [{ kind = 'kafka-streams', grace = 0 }]"));
    desk.refuses("check s.toml", &["cannot be added up", "own keys"]);
    desk.ok("check s.toml --set trace.key=source");
}
