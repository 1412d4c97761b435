//! `profile` and `tune` on generated traces, whose faults and tails are known.

use serde_json::Value as Json;

use crate::common::*;

/// Four healthy phones and a source named "odd".
fn trace(duration: &str, odd: &str) -> Desk {
    let sources = format!(
        r#"name = "phone", count = 4, rate = "10/s", {LOGNORMAL} }}, {{ name = "odd", rate = "10/s", {LOGNORMAL}{odd}"#
    );
    let desk = Desk::with(&on_source(duration, &sources, COUNT_1S, r#"handler = [{ kind = "timeout", wait = 0 }]"#));
    desk.ok("generate s.toml --out t.csv");
    desk
}

fn number(json: &Json) -> f64 {
    json.as_f64().unwrap_or_else(|| panic!("{json} is no number"))
}

#[test]
fn profile_warns_of_each_fault_with_its_source_and_of_nothing_else() {
    let warnings = |odd: &str| {
        trace("10m", odd).json("profile t.csv --json")["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|text| text.as_str().unwrap().to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(warnings(""), [""; 0]);
    for (fault, what) in [
        (r#"phase = [{ from = "5m", skew = "1h" }, { from = "301s", skew = "0s" }]"#, "future stamps"),
        (r#"skew = "-30s""#, "clock skew"),
        (r#"silence = { from = "2m", lasts = "3m" }"#, "silent source"),
        (r#"retry = { share = "0.1%", after = "1s" }"#, "duplicates"),
        (r#"phase = [{ from = "7m", delay = { kind = "lognormal", median = "200ms", sigma = 2 } }]"#, "drifting tail"),
    ] {
        let found = warnings(&format!(", {fault}"));
        assert!(found.len() == 1 && found[0].starts_with(what) && found[0].contains("`odd`"), "{what}: {found:?}");
    }
}

#[test]
fn mixed_units_are_a_warning_in_a_profile_and_an_error_in_a_tuning() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        "event_time,arrival_time\n1705140000000,1705140001000\n1705140002,1705140003000\n1705140004000,1705140005000\n",
    );
    let profile = desk.json("profile t.csv --json");
    assert!(profile["warnings"][0].as_str().unwrap().contains("mixed units in 1 row, the first at line 3"));
    assert_eq!(profile["delay_s"]["max"], 1.0);
    desk.refuses("tune t.csv --window 1s", &["line 3", "mixed units"]);
    desk.write("u.csv", "event_time,arrival_time\n1705140000,1705140001000\n");
    assert!(desk.ok("profile u.csv --unit ms --json").err.contains("--event-unit s"));
}

#[test]
fn the_starter_replays_the_trace_and_the_lookalike_resembles_it() {
    let desk = trace("5m", "");
    let original =
        desk.json("profile t.csv --json --scenario work/starter.toml --lookalike work/like.toml --out plots");
    assert!(desk.read("plots/sources.svg").contains("phone#4"));
    desk.ok("run work/starter.toml --out out --no-plots");
    assert_eq!(desk.csv("out/runs.csv")[0].number("out_of_order"), number(&original["out_of_order"]));
    desk.ok("generate work/like.toml --out like.csv");
    let like = desk.json("profile like.csv --json");
    for pointer in ["/events", "/out_of_order", "/delay_s/p50", "/delay_s/p99", "/disorder_s/p90"] {
        assert_near(number(like.pointer(pointer).unwrap()) / number(original.pointer(pointer).unwrap()), 1.0, 0.1);
    }
}

/// Sixty windows of 10 s, each with an event at its start and one that arrives after the next window has begun.
/// That one is overtaken by 1 s in most windows, but by 3 s in one early window and by 6 s in two late ones.
fn by_hand() -> Desk {
    let overtaken = |window| match window {
        4 => 3,
        40 | 45 => 6,
        _ => 1,
    };
    let rows = (0..60).map(|window| (10 * window, 10 * window + 10 + overtaken(window)));
    let rows: String = rows.map(|(start, later)| format!("{later},{later}\n{},{later}.5\n", start + 9)).collect();
    let desk = Desk::new();
    desk.write("t.csv", format!("event_time,arrival_time\n0,0\n{rows}"));
    desk
}

#[test]
fn the_goal_must_hold_on_both_halves_and_the_advice_has_a_margin() {
    let advice = by_hand().json("tune t.csv --unit s --window 10s --tolerance 0 --confidence 97% --current 4s --json");
    // A bound of 6 s would close the window on the overtaking event itself. 8 s is the first round value a tenth above.
    assert_eq!([&advice["both_halves"]["bound_s"], &advice["bound_s"]], [6.001, 8.0]);
    let [earlier, later] = ["earlier", "held_out"].map(|half| &advice["current"][half]);
    assert_near(number(&later["windows_wrong"]) * number(&later["windows"]), 2.0, 1e-9);
    assert_eq!(number(&later["events_lost"]) * number(&later["events"]), 2.0);
    assert_eq!([&earlier["meets_goal"], &later["meets_goal"]], [true, false]);
    let flink = advice["engines"]["flink"]["configuration"].as_str().unwrap();
    assert!(flink.contains("forBoundedOutOfOrderness(Duration.ofMillis(8000))"), "{flink}");
}

#[test]
fn without_the_margin_each_goal_is_just_met_on_the_worse_half_of_a_steady_trace() {
    let desk = trace("20m", "");
    let advice = desk.json("tune t.csv --window 1s --tolerance 0 --confidence 90% --trigger 500ms --json");
    let by_loss = desk.json("tune t.csv --window 1s --loss 1% --json");
    let by_latency = desk.json("tune t.csv --window 1s --latency 1s --json");
    let worse = |advice: &Json, score: &str, of: fn(f64, f64) -> f64| {
        let [earlier, later] = ["earlier", "held_out"].map(|half| number(&advice["both_halves"][half][score]));
        of(earlier, later)
    };
    // A half has 600 windows and 30,000 events.
    assert_near(worse(&advice, "first_within", f64::min), 0.905, 0.005);
    assert_near(worse(&advice["engines"]["spark"], "first_within", f64::min), 0.905, 0.005);
    assert_near(worse(&by_loss, "events_lost", f64::max), 0.0099, 0.0001);
    assert_near(worse(&by_latency, "latency_mean_s", f64::max), 0.999, 0.001);
    let interval = &advice["both_halves"]["held_out"]["first_within_interval"];
    assert!(advice["reachable"] == true && number(&interval[0]) < 0.91 && 0.9 < number(&interval[1]), "{advice}");
    // Spark's lag of a batch or two does part of the waiting.
    assert!(number(&advice["engines"]["spark"]["bound_s"]) < number(&advice["bound_s"]) - 0.3);
    assert!(number(&by_loss["held_out"]["windows_wrong"]) > 0.2);
}

#[test]
fn it_says_when_the_goal_is_out_of_reach_or_the_trace_too_short() {
    let desk = trace("1m", "");
    for (goal, words) in [("--latency 1ms", "out of reach"), ("--confidence 99.9%", "too short")] {
        assert!(desk.ok(&format!("tune t.csv --window 1s {goal}")).out.contains(words));
        assert_eq!(desk.json(&format!("tune t.csv --window 1s {goal} --json"))["reachable"], false);
    }
    desk.refuses("tune t.csv --window 1s --loss 1% --confidence 90%", &["cannot be used with"]);
}

#[test]
fn tune_warns_of_what_would_make_its_advice_wrong() {
    let desk = trace("1m", "");
    for (flags, warning) in [
        ("--event-time arrival_time --arrival-time event_time", "columns are swapped"),
        ("--event-time event_time --arrival-time event_time", "no delay"),
        ("--id source", "--id ''"),
    ] {
        assert!(desk.ok(&format!("tune t.csv --window 1s {flags}")).err.contains(warning), "{flags}");
    }
    assert!(desk.ok("tune t.csv --window 1s --offset 300ms").out.contains("TimeWindows have no offset"));
    desk.refuses("tune t.csv --window 1s --loss 1", &["--loss 1%"]);
    desk.refuses("run t.csv", &["profile t.csv --scenario"]);
}

#[test]
fn a_lookalike_keeps_regular_senders_in_their_places() {
    // Each second, b stamps 100 ms before a and arrives after it: half of the events are out of order.
    let rows: String = (0..200).map(|second| format!("{second}.4,{second}.45,a\n{second}.3,{second}.5,b\n")).collect();
    let desk = Desk::new();
    desk.write("t.csv", format!("event_time,arrival_time,source\n{rows}"));
    desk.ok("profile t.csv --unit s --no-plots --lookalike like.toml");
    desk.ok("generate like.toml --out like.csv");
    let like = desk.json("profile like.csv --json");
    assert_near(number(&like["out_of_order"]) / number(&like["events"]), 0.5, 0.01);
    assert_eq!(like["disorder_s"]["max"], 0.1);
}
