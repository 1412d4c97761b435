//! Joins, rollups, calendar windows and `distinct`: small cases by hand, the shipped scenarios, and refusals.

use crate::common::*;

const JOIN: &str = r#"join = { left = "L", right = "R" }"#;
const PAIRS: &str = r#"join = { left = "L", right = "R", lower = "0s", upper = "5s" }"#;
const WATERMARK: &str = r#"kind = "watermark", bound = 0"#;

fn scenario(rows: &str, query: &str, handler: &str) -> String {
    let rows = format!("event_time,arrival_time,source,value {rows}");
    on_rows(&rows, query, &format!("handler = [{{ name = 'h', {handler} }}]"))
}

fn run(rows: &str, query: &str, handler: &str) -> Run {
    Run::new(&scenario(rows, query, handler), "--detail")
}

#[test]
fn a_window_join_has_no_result_until_both_sides_are_there() {
    // The first window has only left events when it closes, and the second never has a left one.
    let rows = "1,1,L,10 2,2,L,20 3,3,X,9 12,12,R,1 4,13,R,1 5,14,R,1 21,21,L,1";
    let corrected = run(rows, &format!("{JOIN}, {SUM_10S}"), &format!("{WATERMARK}, late = 'correct'"));
    assert_eq!(corrected.story("h"), ["result 0..10=30@13", "correction 0..10=60@14"]);
    assert_eq!(["windows", "outside", "final_exact"].map(|score| corrected.mean("h", score)), [1.0; 3]);
    let dropped = run(rows, &format!("{JOIN}, {SUM_10S}"), WATERMARK);
    assert_eq!(["missing", "recall", "dropped"].map(|score| dropped.mean("h", score)), [1.0, 0.0, 2.0]);
}

#[test]
fn compensation_makes_up_for_both_sides_of_a_join() {
    // In each window, one of two left events and two of three right ones come 5 s after its end.
    let window = |start: i64| {
        let event = |(side, arrival): (&str, i64)| format!("{},{},{side},1 ", start + 1, start + arrival);
        [("L", 1), ("R", 1), ("L", 15), ("R", 15), ("R", 15)].map(event).concat()
    };
    let rows: String = (0..12).map(|number| window(10 * number)).collect();
    let story = run(&rows, &format!("{JOIN}, {SUM_10S}"), "kind = 'histogram', wait = 0").story("h");
    assert_eq!([&story[0], &story[10]], ["result 0..10=1@10", "result 100..110=6@110"]);
}

#[test]
fn an_interval_join_emits_at_once_and_forgets_by_the_watermark() {
    // At W = 7 the left event of second 1 is gone, and the right one of second 6 is late.
    let run = run("1,1,L,1 3,4,R,1 7,7,L,1 6,8,R,1 12,12,R,1", PAIRS, WATERMARK);
    assert_eq!(run.story("h"), ["result 1..3=1@4", "result 7..12=1@12"]);
    assert_near(run.mean("h", "recall"), 2.0 / 3.0, 1e-12);
    assert_eq!(["latency_mean_s", "peak_state"].map(|score| run.mean("h", score)), [0.5, 3.0]);
}

#[test]
fn distinct_counts_each_value_once_and_pays_for_keeping_it() {
    let query = r#"window = { kind = "session", gap = "3s" }, aggregate = "distinct""#;
    let run = run("1,1,A,5 6,2,A,0 6,2,A,5 3,3,A,-0 4,4,A,7", query, "kind = 'watermark', bound = '1m'");
    assert_eq!((run.story("h"), run.mean("h", "peak_state")), (vec!["flush 1..9=3@4".into()], 3.0));
}

#[test]
fn quality_keeps_its_promise_on_a_join_whose_windows_are_often_one_sided() {
    let sources = ["L", "R"].map(|name| format!(r#"{{ name = "{name}", rate = "0.5/s", {LOGNORMAL} }}"#)).join(", ");
    let stream = format!(r#"stream = {{ duration = "4h", numbered = false, source = [{sources}] }}"#);
    let handler = r#"handler = [{ name = "q", kind = "quality", tolerance = 0 }]"#;
    let run = Run::new(&format!("{stream}\nquery = {{ {JOIN}, {COUNT_1S} }}\n{handler}"), "");
    assert_near(run.mean("q", "first_exact"), 0.955, 0.015);
}

#[test]
fn what_makes_no_sense_is_refused_with_its_reason() {
    let [joined, rolled] = [JOIN, "rollup.size = '1m'"].map(|extra| format!("{extra}, {SUM_10S}"));
    let calendar = |keys: &str| format!("window = {{ kind = 'calendar', {keys} }}, aggregate = 'sum'");
    for (query, handler, reason) in [
        (JOIN, WATERMARK, "Give it `lower` and `upper`, or add a `window`"),
        (&format!("{PAIRS}, {SUM_10S}"), WATERMARK, "single pairs"),
        (&PAIRS.replace("0s", "6s"), WATERMARK, "at least `lower`"),
        (&joined.replace(r#""R""#, r#""L""#), WATERMARK, "both sides"),
        (&joined.replace(r#""R""#, r#""Q""#), WATERMARK, "no source is named"),
        (&joined.replace("sum", "mean"), WATERMARK, "`count` or `sum`"),
        (
            &format!("{JOIN}, window = {{ kind = 'session', gap = '1s' }}, aggregate = 'sum'"),
            WATERMARK,
            "remove `join`",
        ),
        (&rolled.replace("sum", "max"), WATERMARK, "remove `rollup`"),
        (&calendar("unit = 'day', zone = 'New York'"), WATERMARK, "America/New_York`?"),
        (SUM_10S, "kind = 'watermark', bound = 0, scope = 'input'", "only a join"),
        (&rolled, "kind = 'watermark', bound = 0, scope = 'key'", "one watermark"),
        (PAIRS, "kind = 'quality', latency = '1s'", "only a buffer"),
    ] {
        Desk::with(&scenario("1,1,L,1 2,2,R,1", query, handler)).refuses("check s.toml", &["s.toml, line", reason]);
    }
}

#[test]
fn too_many_pairs_are_refused_before_they_are_made() {
    // 5,000 events on each side at one instant make 25 million pairs.
    let rows = "1,1,L,1 1,1,R,1 ".repeat(5000);
    Desk::with(&scenario(&rows, PAIRS, WATERMARK))
        .refuses("check s.toml", &["about 25,000,000", "limit of 20,000,000 pairs"]);
    // 2 million left events, each with 200 a second of 100 keys for 10 s: 40 million.
    let sources = r#"{ name = "L", rate = "200/s" }, { name = "R", rate = "200/s" }"#;
    let stream = format!(r#"stream = {{ duration = "10000s", keys = 100, source = [{sources}] }}"#);
    let text = format!("{stream}\nquery = {{ {} }}\nhandler = [{{ {WATERMARK} }}]", PAIRS.replace("5s", "10s"));
    let refusal = Desk::with(&text).attempt("check s.toml");
    refusal.is_refusal(&["limit of 20,000,000 pairs"]);
    let estimate = refusal.err.split_once("about ").unwrap().1.split_once(';').unwrap().0.replace(',', "");
    assert_near(estimate.parse().unwrap(), 40e6, 1e6);
}

#[test]
fn in_the_shipped_interval_join_a_longer_bound_costs_memory_and_a_buffer_latency() {
    let summary = Run::shipped("orders-and-payments", "--set replications=1").table("summary");
    let [short, long] = [&summary[8], &summary[19]];
    assert!(short.number("recall") < 0.85 && long.number("recall") > 0.995);
    assert!(long.number("peak_state") > 4.0 * short.number("peak_state"));
    // Only the stragglers that it now finds raise its latency. The buffer's is the slack itself.
    assert!(long.number("latency_p50_s") < 6.0 && summary[39].number("latency_p50_s") > 299.0);
}

#[test]
fn in_the_shipped_window_join_compensation_wins_most_of_the_error_back() {
    let run = Run::shipped("window-join", "--set replications=1");
    // With no wait, each side lacks the mean of min(delay, 1 s), which is 26.7%, and so the pairs lack 46.3%.
    assert_near(run.mean("plain wait=0s", "first_error"), 0.463, 0.01);
    assert!(run.mean("compensated wait=0s", "first_error") < 0.06);
}

#[test]
fn in_the_shipped_rollup_an_added_correction_counts_twice() {
    let emissions = Run::shipped("double-counting", "--detail").table("emissions");
    let first_minute = emissions.iter().filter(|row| row.text("start_ns") == "0");
    let told: Vec<_> = first_minute.map(|row| ["key", "value", "truth"].map(|column| row.text(column))).collect();
    assert_eq!(told, [["", "52", "34"], ["", "26", "34"], ["", "34", "34"], ["", "26", "34"]]);
}

#[test]
fn the_shipped_local_days_follow_the_clocks_where_an_offset_does_not() {
    let days = |run: &Run| {
        let day = |row: &&Row| ((row.number("end_ns") - row.number("start_ns")) / 3600e9, row.number("truth"));
        run.table("windows")
            .iter()
            .filter(|row| row.text("setting") == "timeout wait=1h")
            .map(|row| day(&row))
            .collect::<Vec<_>>()
    };
    let local = Run::shipped("local-days", "--detail");
    assert_eq!(days(&local), [(24.0, 80.0), (23.0, 100.0), (24.0, 110.0)]);
    assert!(local.mean("timeout wait=10m", "first_exact") < 0.7 && local.mean("timeout wait=1h", "first_exact") == 1.0);
    let by_offset =
        Run::shipped("local-days", r#"--detail --set query.window={kind="tumbling",size="1d",offset="5h"}"#);
    assert_eq!(days(&by_offset), [(24.0, 80.0), (24.0, 170.0), (24.0, 40.0)]);

    let manifest: serde_json::Value = serde_json::from_str(&local.0.read("out/manifest.json")).unwrap();
    assert!(manifest["zone_database"].as_str().unwrap().starts_with("20"));
    let explained = local.0.ok("explain s.toml --no-plots").out;
    assert!(explained.contains("Sun 2024-03-10 (23 h): 65 instead of 100"), "{explained}");
}

#[test]
fn tune_takes_calendar_windows() {
    // Each day, an event of 23:30 in Kolkata arrives at 00:30, just after one of 00:20. In UTC nothing is near midnight.
    let day = |day: i64| {
        [(64_800, 68_400), (67_800, 67_800), (90_000, 90_000)]
            .map(|(time, arrival)| format!("{},{}\n", day * 86_400 + time, day * 86_400 + arrival))
            .concat()
    };
    let desk = Desk::new();
    desk.write("t.csv", format!("event_time,arrival_time\n{}", (20_000..20_100).map(day).collect::<String>()));
    let bound =
        |flags: &str| desk.json(&format!("tune t.csv --json --window day {flags}"))["both_halves"]["bound_s"].as_f64();
    assert_eq!((bound("--window-zone Asia/Kolkata"), bound("")), (Some(1200.001), Some(0.0)));
    desk.refuses("tune t.csv --window 1d --window-zone UTC", &["--window day"]);
}

#[test]
fn on_the_shipped_congested_link_a_watermark_needs_no_bound() {
    let summary = Run::shipped("congested-link", "--set replications=2").table("summary");
    let unbounded = of(&summary, "watermark bound=0s")[0];
    assert_eq!(["out_of_order", "first_exact"].map(|score| unbounded.number(score)), [0.0, 1.0]);
    let fixed = summary.iter().find(|row| row.text("kind") == "timeout" && row.number("first_within") >= 0.95).unwrap();
    assert!(fixed.number("latency_mean_s") > 3.0 * unbounded.number("latency_mean_s"));
}
