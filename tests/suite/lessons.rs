//! Each shipped lesson shows what its comment claims.

use crate::common::*;

fn lesson(name: &str) -> Run {
    Run::shipped(&format!("lessons/{name}"), "")
}

fn detailed(name: &str) -> Run {
    Run::shipped(&format!("lessons/{name}"), "--detail")
}

fn moment(text: &str) -> i64 {
    text.parse::<jiff::Timestamp>().unwrap().as_nanosecond() as i64
}

#[test]
fn market_bars_need_corrections_only_under_a_tight_bound() {
    let run = lesson("1-market-bars");
    assert_eq!(
        ["first_exact", "revisions"].map(|score| run.mean("watermark bound=2s late=correct", score)),
        [1.0, 0.0]
    );
    let percentiles: Vec<_> = run.table("summary").into_iter().filter(|row| row.text("kind") == "percentile").collect();
    assert!(percentiles.windows(2).all(|pair| pair[0].number("revisions") > pair[1].number("revisions")));
    assert!(percentiles.iter().all(|row| row.number("final_exact") == 1.0));
    let widest = percentiles.last().unwrap();
    assert!(widest.number("first_exact") > 0.99 && widest.number("latency_mean_s") < 1.2);
}

#[test]
fn a_late_tick_corrects_the_whole_bar_or_spoils_the_volume() {
    let emissions = detailed("1-late-tick").table("emissions");
    let bars = |setting| {
        let first_bar = of(&emissions, setting)
            .into_iter()
            .filter(|row| row.text("start_ns") == moment("2024-03-04T09:30Z").to_string());
        first_bar
            .map(|row| ["kind", "open", "high", "low", "value", "volume"].map(|column| row.text(column)).join(" "))
            .collect::<Vec<_>>()
    };
    assert_eq!(bars("drop"), ["result 100 103 99 101 600"]);
    assert_eq!(bars("correct"), ["result 100 103 99 101 600", "correction 100 103 99 101 1100"]);
}

#[test]
fn a_lookback_of_five_minutes_catches_the_third_event_and_four_loses_it() {
    let (run, nine) = (detailed("2-three-events"), moment("2024-03-04T09:00Z"));
    assert_eq!(run.story_from("lookback every=1m lookback=4m", nine), ["result 0..60=30@60"]);
    assert_eq!(run.story_from("lookback every=1m lookback=5m", nine), ["result 0..60=30@60", "result -60..0=15@300"]);
    let delay = |row: &Row| {
        row.text("arrival_time_ns").parse::<i64>().unwrap() - row.text("event_time_ns").parse::<i64>().unwrap()
    };
    assert_eq!(
        run.table("events")[..3].iter().map(|row| delay(row) as f64 / SECOND).collect::<Vec<_>>(),
        [2.0, 1.0, 310.0]
    );
}

#[test]
fn three_late_events_end_on_revision_three() {
    let emissions = detailed("2-three-revisions").table("emissions");
    let revisions: Vec<_> = emissions.iter().map(|row| (row.number("revision"), row.number("value"))).collect();
    assert_eq!(revisions, [(0.0, 30.0), (1.0, 35.0), (2.0, 41.0), (3.0, 48.0)]);
}

#[test]
fn late_files_are_skipped_caught_within_reach_or_always_caught() {
    let run = detailed("3-late-file");
    let lost = |setting| {
        of(&run.table("events"), setting)
            .iter()
            .filter(|row| row.text("fate") == "dropped")
            .map(|row| row.text("source").to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(lost("high-water mark"), ["01h", "01h", "02h", "02h"]);
    assert_eq!(lost("lookback"), ["02h", "02h"]);
    assert_eq!((lost("by event time").len(), run.mean("by event time", "final_exact")), (0, 1.0));
}

#[test]
fn an_older_version_never_overwrites_a_newer_one() {
    let run = detailed("3-corrected-file");
    let apples = |setting| run.story(setting).into_iter().filter(|line| line.contains("apples")).collect::<Vec<_>>();
    assert_eq!(apples("by version"), ["result apples0..86400=10@86400", "correction apples0..86400=12@93600"]);
    assert_eq!(apples("by arrival"), ["result apples0..86400=10@86400", "result apples86400..172800=11@172800"]);
}

#[test]
fn tuesdays_revenue_under_each_policy() {
    let run = detailed("4-tuesdays-revenue");
    let emissions = run.table("emissions");
    for (setting, days, fate) in [
        ("processing time", [300.0, 540.0], "on_time"),
        ("drop and count", [300.0, 500.0], "dropped"),
        ("restate", [340.0, 500.0], "corrected"),
        ("quarantine", [340.0, 500.0], "quarantined"),
        ("book forward", [300.0, 540.0], "forwarded"),
    ] {
        let last_word = |day| {
            of(&emissions, setting)
                .iter()
                .rfind(|row| row.text("start_ns") == moment(day).to_string())
                .unwrap()
                .number("value")
        };
        assert_eq!(["2024-03-05T00:00Z", "2024-03-06T00:00Z"].map(last_word), days, "{setting}");
        assert_eq!(run.fates(setting)[2], fate);
    }
    assert_eq!(of(&emissions, "quarantine")[1].text("kind"), "adjustment");
}

#[test]
fn the_sensor_pattern_is_missed_delayed_or_replaced() {
    let run = detailed("5-sensor-pattern");
    assert_eq!((run.story("no buffer").len(), run.mean("no buffer", "missing")), (0, 1.0));
    assert_eq!(run.story("buffer"), ["result 1..3=1@8"]);
    assert_eq!(run.story("speculation"), ["result 1..4=1@5", "retraction 1..4=@6", "result 1..3=1@6"]);
}

#[test]
fn at_scale_a_buffer_trades_latency_for_matches_and_speculation_ends_exact() {
    let summary = lesson("5-pattern-at-scale").table("summary");
    let (buffer, speculation) = summary.split_at(7);
    assert!(buffer.windows(2).all(|pair| pair[0].number("first_error") > pair[1].number("first_error")));
    assert!(buffer.windows(2).all(|pair| pair[0].number("latency_mean_s") < pair[1].number("latency_mean_s")));
    assert!(speculation.iter().all(|row| row.number("final_exact") == 1.0));
    assert!(speculation[0].number("revisions") > 0.1 * speculation[0].number("windows"));
}

#[test]
fn watermarks_go_wrong_in_four_ways() {
    let idle = lesson("6-idle-source");
    assert!(idle.mean("per source", "latency_p99_s") > 170.0 && idle.mean("with idle idle=5s", "latency_p99_s") < 6.0);
    assert_eq!(idle.mean("with idle idle=5s", "first_exact"), 1.0);

    let future = lesson("6-future-stamp");
    assert_near(future.mean("unguarded", "dropped") / future.mean("unguarded", "events"), 0.5, 0.02);
    assert_eq!((future.mean("guarded", "dropped"), future.mean("guarded", "first_exact")), (0.0, 1.0));

    let backfill = lesson("6-backfill");
    assert!(backfill.mean("per stream bound=10s", "dropped") > 0.4 * backfill.mean("per source", "events"));
    assert_eq!(backfill.mean("per source", "dropped"), 0.0);

    let phones = lesson("6-offline-phones");
    assert_near(phones.mean("drop bound=2s", "dropped") / phones.mean("drop bound=2s", "events"), 0.1, 0.02);
    assert!(phones.mean("drop bound=2m", "first_within") < 0.9 && phones.mean("drop bound=8m", "first_within") > 0.99);
    assert!(
        phones.mean("correct bound=2s", "final_exact") == 1.0
            && phones.mean("correct bound=2s", "latency_mean_s") < 3.0
    );
}

#[test]
fn compensation_helps_until_the_refunds_stop_and_then_misleads() {
    let errors = |run: &Run| {
        ["true", "false"].map(|flag| run.mean(&format!("histogram wait=1s compensate={flag}"), "first_error"))
    };
    let after = lesson("7-compensation-misleads");
    // It subtracts 30 refunds from 100 sales.
    let [guessed, plain] = errors(&after);
    assert!((0.25..0.35).contains(&guessed) && plain < 0.001, "{guessed} {plain}");
    assert!(after.mean("histogram wait=1s compensate=true", "coverage") < 0.1);
    let before = Run::shipped(
        "lessons/7-compensation-misleads",
        "--set score.warmup=2m --set score.cooldown=90s --set replications=1",
    );
    let [guessed, plain] = errors(&before);
    assert!(guessed < plain / 3.0, "{guessed} {plain}");
}

#[test]
fn keyed_watermarks_spare_slow_keys_and_never_close_a_quiet_one() {
    let run = Run::shipped("keyed", "--set replications=1");
    let lost = |setting| run.mean(setting, "dropped") / run.mean(setting, "events");
    assert_near(lost("one watermark bound=500ms"), 1.0 / 3.0, 0.04);
    assert!(lost("by key bound=500ms") < 0.01 && lost("one watermark bound=2s") < 0.001);
    assert!(
        run.mean("by key bound=500ms", "overdue") >= 1.0 && run.mean("by key with idle bound=500ms", "overdue") == 0.0
    );
    assert!(
        run.mean("by key bound=500ms", "latency_p99_s")
            > 2.0 * run.mean("by key with idle bound=500ms", "latency_p99_s")
    );
}
