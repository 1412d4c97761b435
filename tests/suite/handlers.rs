//! Each handler and late policy on a few events, worked out by hand.

use crate::common::*;

fn run(rows: &str, query: &str, handler: &str, drain: &str) -> Run {
    Run::new(
        &on_rows(rows, query, &format!("score.drain = \"{drain}\"\nhandler = [{{ name = \"h\", {handler} }}]")),
        "--detail",
    )
}

fn story(rows: &str, handler: &str, drain: &str) -> Vec<String> {
    run(rows, SUM_10S, handler, drain).story("h")
}

const HEAD: &str = "event_time,arrival_time,value";

#[test]
fn a_count_buffer_releases_the_oldest_when_over_capacity() {
    let run = run(
        &format!("{HEAD} 5,1,1 12,2,2 7,3,4 14,4,8 15,5,16 9,6,32"),
        SUM_10S,
        r#"kind = "count-buffer", capacity = 2"#,
        "0s",
    );
    assert_eq!(run.story("h"), ["result 0..10=5@5", "flush 10..20=26@6"]);
    // Two held events, and for a moment both windows.
    assert_eq!((run.mean("h", "peak_state"), run.mean("h", "dropped")), (4.0, 1.0));
}

#[test]
fn a_timer_runs_after_the_events_of_its_instant() {
    let rows = format!("{HEAD} 1,1,1 2,12,2 3,12.000000001,4");
    assert_eq!(story(&rows, r#"kind = "timeout", wait = "2s""#, "0s"), ["result 0..10=3@12"]);
}

#[test]
fn an_overdue_timer_still_runs_after_the_events_of_its_instant() {
    // The second event cuts the wait from 14 s to 0, which makes the first window overdue and the second due.
    let rows = format!("{HEAD} 5,19,1 20,20,1 19,20,1");
    let run = run(&rows, SUM_10S, r#"kind = "percentile", percentile = 0.5, history = 1, of = "delay""#, "30s");
    assert_eq!(run.fates("h"), ["on_time"; 3]);
}

#[test]
fn a_periodic_watermark_moves_only_on_its_ticks() {
    let rows = format!("{HEAD} 1,1,1 11,11,2 8,14,4 9,15,8 7,16,16");
    assert_eq!(
        story(&rows, r#"kind = "watermark", bound = 0, interval = "5s""#, "0s"),
        ["result 0..10=13@15", "flush 10..20=2@16"]
    );
}

#[test]
fn with_all_sources_idle_the_watermark_stays() {
    let rows = "event_time,arrival_time,source 1,1,a 25,1,b 2,50,a";
    assert_eq!(
        story(rows, r#"kind = "watermark", bound = 0, scope = "source", idle = "5s""#, "0s"),
        ["flush 0..10=2@50", "flush 20..30=1@50"]
    );
}

#[test]
fn a_percentile_bound_is_the_nearest_rank_of_recent_disorder() {
    // Disorders 0, 5, 0, 0, 0: the largest of the last three is 5 until the fifth event.
    let rows = format!("{HEAD} 8,10,1 3,11,2 12,12,4 13,13,8 14,14,16");
    assert_eq!(
        story(&rows, r#"kind = "percentile", percentile = 1, history = 3"#, "0s"),
        ["result 0..10=3@14", "flush 10..20=28@14"]
    );
    // Delays 1, 3, 8: the median is 3, so the window closes at 13.
    let rows = format!("{HEAD} 1,2,1 2,5,2 1,9,4 9,14,8");
    assert_eq!(story(&rows, r#"kind = "percentile", percentile = 0.5, of = "delay""#, "0s"), ["result 0..10=7@13"]);
}

#[test]
fn a_heartbeat_can_overtake_data() {
    let rows = "event_time,arrival_time,source,value,heartbeat 1,1,a,1,0 10,11,a,,1 12,13,b,,1 9,14,a,2,0 12,15,a,,1 21,22,b,4,0";
    assert_eq!(story(rows, r#"kind = "heartbeat""#, "0s"), ["result 0..10=1@13", "flush 20..30=4@22"]);
    assert_eq!(story(rows, r#"kind = "heartbeat", bound = "2s""#, "0s"), ["result 0..10=3@15", "flush 20..30=4@22"]);
}

#[test]
fn a_sequence_waits_for_its_gap_or_gives_up() {
    let rows = "event_time,arrival_time,value,sequence 1,1,1,1 11,11,4,3 12,12,8,4 8,20,2,2";
    assert_eq!(story(rows, r#"kind = "sequence""#, "0s"), ["result 0..10=3@20", "flush 10..20=12@20"]);
    assert_eq!(story(rows, r#"kind = "sequence", give_up = "4s""#, "0s"), ["result 0..10=1@15", "flush 10..20=12@20"]);
}

#[test]
fn of_a_number_sent_twice_the_first_arrival_counts() {
    // Number 2 waits behind a gap, first with the time 11 and then with 5. Only 11 closes the first window.
    let rows = "event_time,arrival_time,value,sequence 11,11,4,2 5,12,2,2 1,13,1,1 12,14,8,3";
    assert_eq!(story(rows, r#"kind = "sequence""#, "0s"), ["result 0..10=3@13", "flush 10..20=12@14"]);
}

#[test]
fn a_lost_first_number_is_a_gap_like_any_other() {
    let scenario = on_rows(
        "event_time,arrival_time,sequence 5,5,1 12,12,2",
        SUM_10S,
        r#"handler = [{ name = "h", kind = "sequence" }]"#,
    );
    assert_eq!(Run::new(&scenario, "--detail").story("h")[0], "result 0..10=1@12");
    assert_eq!(Run::new(&scenario, "--detail --set trace.first_sequence=0").story("h")[0], "flush 0..10=1@12");
}

#[test]
fn speculation_throttles_and_publishes_early() {
    let rows = format!("{HEAD} 1,1,1 10,10,64 2,11,2 3,12,4 4,16,8");
    let throttled = ["result 0..10=1@10", "correction 0..10=7@15", "flush 10..20=64@16", "flush 0..10=15@16"];
    assert_eq!(story(&rows, r#"kind = "speculation", throttle = "5s""#, "0s"), throttled);
    let rows = format!("{HEAD} 1,1,1 2,5,2 9,9,4 10,10,8");
    let early = run(&rows, SUM_10S, r#"kind = "speculation", early = "4s""#, "0s");
    assert_eq!(
        early.story("h"),
        ["result 0..10=1@4", "correction 0..10=3@8", "correction 0..10=7@10", "flush 10..20=8@10"]
    );
    assert_eq!((early.mean("h", "latency_mean_s"), early.mean("h", "settle_mean_s")), (-6.0, 0.0));
}

#[test]
fn alpha_takes_a_share_of_the_measured_slack() {
    // The rise to 9 measures 9 - 1 = 8, so the wait is 4 and the window closes at an event time of 14.
    let rows = format!("{HEAD} 5,5,1 1,6,2 9,9,4 13,13,8 14,14,16");
    assert_eq!(story(&rows, r#"kind = "speculation", alpha = 0.5"#, "0s")[0], "result 0..10=7@14");
}

#[test]
fn quarantine_adjusts_at_each_reconciliation_and_at_the_stop() {
    let rows = format!("{HEAD} 1,1,1 11,11,2 2,12,4 3,20,8 4,21,16");
    let reconciled = ["result 0..10=1@11", "adjustment 0..10=13@20", "flush 10..20=2@21", "adjustment 0..10=29@21"];
    assert_eq!(
        story(&rows, r#"kind = "watermark", bound = 0, late = "quarantine", reconcile = "20s""#, "0s"),
        reconciled
    );
    assert_eq!(
        story(&rows, r#"kind = "watermark", bound = 0, late = "quarantine""#, "0s"),
        [reconciled[0], reconciled[2]]
    );
}

#[test]
fn a_correction_that_changes_nothing_is_not_emitted() {
    let query = r#"window = { kind = "tumbling", size = "10s" }, aggregate = "max""#;
    let run =
        run(&format!("{HEAD} 1,1,5 11,11,1 2,12,4"), query, r#"kind = "watermark", bound = 0, late = "correct""#, "0s");
    assert_eq!(run.story("h"), ["result 0..10=5@11", "flush 10..20=1@12"]);
    assert_eq!(run.fates("h")[2], "corrected");
}

#[test]
fn sliding_windows_give_the_fates_partial_and_outside() {
    let sliding =
        |size: &str| format!(r#"window = {{ kind = "sliding", size = "{size}", slide = "5s" }}, aggregate = "sum""#);
    let rows = format!("{HEAD} 11,1,1 7,2,1 4,3,1 13,4,1");
    assert_eq!(
        run(&rows, &sliding("10s"), r#"kind = "watermark", bound = 0"#, "0s").fates("h"),
        ["on_time", "partial", "dropped", "on_time"]
    );
    assert_eq!(
        run(&rows, &sliding("3s"), r#"kind = "watermark", bound = 0"#, "0s").fates("h"),
        ["on_time", "dropped", "outside", "outside"]
    );
}

#[test]
fn a_lookback_pays_for_every_run_that_rereads_a_window() {
    // Three events are read by the runs at 10, 20 and 30 s; one more, by the last of those alone.
    let run = run(
        &format!("{HEAD} 1,1,1 2,2,1 3,3,1 4,25,1"),
        SUM_10S,
        r#"kind = "lookback", every = "10s", lookback = "20s""#,
        "1h",
    );
    assert_eq!(run.story("h"), ["result 0..10=3@10", "correction 0..10=4@30"]);
    assert_eq!((run.mean("h", "work"), run.mean("h", "peak_state")), (10.0, 5.0));
}

#[test]
fn dedupe_pays_for_the_ids_that_it_remembers() {
    let run = run(
        "event_time,arrival_time,id 1,1,a 2,2,b 1,3,a 3,4,NA 3,5,NA",
        SUM_10S,
        r#"kind = "timeout", wait = 0, dedupe = true"#,
        "10s",
    );
    assert_eq!(run.story("h"), ["result 0..10=4@10"]);
    assert_eq!((run.mean("h", "duplicate"), run.mean("h", "peak_state")), (1.0, 3.0));
}

#[test]
fn no_output_is_not_zero_error() {
    let desk = Desk::with(&on_rows(
        &format!("{HEAD} 1,1,1 11,11,1"),
        SUM_10S,
        r#"handler = [{ kind = "watermark", bound = "1h" }]"#,
    ));
    assert!(desk.ok("run s.toml --out out").err.contains("100% of windows were flushed"));
    let row = &desk.csv("out/summary.csv")[0];
    assert_eq!(
        ["windows", "flushed", "first_error", "latency_mean_s", "frontier"].map(|column| row.text(column)),
        ["1", "2", "1", "", "false"]
    );
}

#[test]
fn a_setting_that_loses_windows_is_marked_beside_its_latency() {
    let desk = Desk::with(&on_rows(
        &format!("{HEAD} 1,1,1 11,30,1 31,41,1"),
        SUM_10S,
        r#"handler = [{ kind = "timeout", wait = 0 }]"#,
    ));
    assert!(desk.ok("run s.toml --out out").out.contains("0 s (66.7% missing)"));
    assert!(desk.read("out/tradeoff.svg").contains("never answered over 5%"));
}

#[test]
fn warmup_and_cooldown_count_from_the_first_and_last_arrival() {
    let rows = format!("{HEAD} 1,5,1 11,11,1 21,21,1 31,31,1 41,45,1");
    let windows = |score: &str| {
        Run::new(
            &on_rows(
                &rows,
                SUM_10S,
                &format!("score = {{ {score} }}\nhandler = [{{ name = \"h\", kind = \"watermark\", bound = 0 }}]"),
            ),
            "",
        )
        .mean("h", "windows")
    };
    assert_eq!(
        [
            windows("warmup = 0"),
            windows(r#"warmup = "5s""#),
            windows(r#"warmup = "6s""#),
            windows(r#"cooldown = "6s""#)
        ],
        [4.0, 3.0, 2.0, 3.0]
    );
}

#[test]
fn a_gap_of_200_years_costs_nothing() {
    let handlers = r#"handler = [{ kind = "lookback", every = "1ms", lookback = "1s" }, { kind = "spark", bound = 0, trigger = "1ms" },
        { kind = "watermark", bound = 0, interval = "1ms", scope = "source", idle = "1ms" }, { kind = "speculation", early = "1ms" },
        { kind = "timeout", wait = "1s", late = "quarantine", reconcile = "1ms" }, { kind = "histogram", wait = 0 }, { kind = "quality", tolerance = 0 }]"#;
    let desk =
        Desk::with(&on_rows(&format!("{HEAD} 1,1,1 6311520000.000000001,6311520000.000000002,1"), SUM_10S, handlers));
    desk.ok("run s.toml --out out --detail");
    assert!(desk.csv("out/runs.csv").iter().all(|row| row.number("on_time") == 2.0));
    assert_eq!(desk.csv("out/events.csv")[1].text("event_time_ns"), "6311520000000000001");
}

#[test]
fn a_histogram_stays_within_its_bins() {
    let run = steady(
        r#"{ name = "h", kind = "histogram", wait = "2s", bins = 16, compensate = false }"#,
        "",
        r#"{ kind = "quantile", q = 0.5 }"#,
    );
    assert!(run.mean("h", "peak_state") <= 3.0 * 16.0 && (1e-6..0.01).contains(&run.mean("h", "first_error")));
}
