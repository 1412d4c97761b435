//! `tune --check` passes only what an export shows to be good, and the advice keeps its goal.

use crate::advice::{assert_says, fault, lost};
use crate::common::*;

/// The exit status for a bound.
fn status(desk: &Desk, tune: &str, bound: &str) -> i32 {
    desk.attempt(&format!("{tune} --current {bound} --check")).status.unwrap()
}

/// A file `t.csv` whose rows are made from the seconds since 1970 of so many moments, a second apart.
fn each_second(header: &str, count: i64, row: impl Fn(i64, i64) -> String) -> Desk {
    let desk = Desk::new();
    let rows: String = (0..count).map(|number| row(number, 1_772_409_600 + number) + "\n").collect();
    desk.write("t.csv", format!("{header}\n{rows}"));
    desk
}

#[test]
fn a_short_export_shows_nothing() {
    let desk = fault("gate-passes-short-export");
    let tune = "tune in.csv --engine flink --window 1m --loss 0.1%";
    assert_eq!(status(&desk, tune, "0s"), 4);
    assert!(desk.json(&format!("{tune} --current 0s --json"))["current_meets_goal"].is_null());

    // It has events enough, but too few windows, too few runs, or a bound that outlasts it.
    let desk = each_second("event_time,arrival_time", 3000, |_, at| format!("{at},{}", at + 1));
    let check = |flags: &str| desk.attempt(&format!("tune t.csv --loss 1% --check {flags}")).status.unwrap();
    let flags = [
        "--window 1m --current 5s",
        "--window 1h --current 5s",
        "--window 1m --current 1h",
        "--window 1m --engine dbt --current-lookback 2",
    ];
    assert_eq!(flags.map(check), [0, 4, 4, 4]);
}

#[test]
fn a_job_that_publishes_nothing_fails() {
    let desk = fault("gate-passes-stalled-job");
    let tune = |engine| format!("tune in.csv --window 1m --loss 1% --engine {engine}");
    assert_eq!(["flink", "flink-sql"].map(|engine| status(&desk, &tune(engine), "5s")), [3, 3]);
    assert_eq!(status(&desk, &(tune("flink") + " --current-idle 1m"), "5s"), 0);

    // A partition that comes back at the very end has stalled the job all the same.
    let partition = |number: i64| if (100..2900).contains(&number) { 0 } else { number % 2 };
    let desk = each_second("event_time,arrival_time,partition", 3000, |number, at| {
        format!("{at},{},{}", at + 1, partition(number))
    });
    assert_eq!(status(&desk, "tune t.csv --window 10s --loss 1% --engine flink", "5s"), 3);
}

#[test]
fn a_partition_that_is_empty_or_often_silent_stalls_flink() {
    let check = |partition: fn(i64) -> i64, flags: &str| {
        let header = "event_time,arrival_time,partition";
        let desk = each_second(header, 20_000, |number, at| format!("{at},{},{}", at + 1, partition(number)));
        status(&desk, &format!("tune t.csv --window 1m --loss 1% --engine flink {flags}"), "5s")
    };
    let without_the_third = |number| [0, 1, 3][number as usize % 3];
    let silent_20_minutes_an_hour = |number| if number % 3600 < 1200 { 0 } else { number % 2 };
    let silent_2_minutes_an_hour = |number| if number % 3600 < 120 { 0 } else { number % 2 };
    assert_eq!(["", "--current-idle 1m"].map(|flags| check(without_the_third, flags)), [3, 0]);
    assert_eq!([check(silent_20_minutes_an_hour, ""), check(silent_2_minutes_an_hour, "")], [3, 0]);
}

#[test]
fn a_window_from_before_the_export_is_not_judged_by_its_stragglers() {
    // One row in 200 is six days late, and lost. So each day is within 1%, though the export has only those rows of some.
    let desk = each_second("event_time,arrival_time", 30_000, |number, _| {
        let arrival = 1_772_409_600 + number * 216;
        format!("{},{arrival}", arrival - if number % 200 == 0 { 6 * 86_400 } else { 60 })
    });
    let advice = desk.json("tune t.csv --engine dbt --window day --current-lookback 2 --json");
    assert!(advice["current_meets_goal"] == true && advice["current"]["earlier"]["first_within"] == 1.0, "{advice}");
    assert_eq!(lost(&advice["current"]), 150);
}

#[test]
fn an_export_that_was_misread_cannot_pass() {
    let desk = each_second("event_time,arrival_time", 30_000, |_, at| format!("{},{at}", at + 9 * 3600));
    assert_eq!(status(&desk, "tune t.csv --engine cursor --every 10m --loss 1%", "1h"), 4);
    let desk = each_second("event_time,arrival_time", 3000, |number, at| match number % 4 {
        0 => format!(",{at}"),
        _ => format!("{at},{}", at + 1),
    });
    assert_eq!(status(&desk, "tune t.csv --window 10s --loss 1% --bad-rows skip", "5s"), 4);
}

#[test]
fn an_incident_that_tapers_off_is_found_whole() {
    // One stamp is an hour ahead, so each event of that hour is a little less late than the one before.
    let desk = each_second("event_time,arrival_time", 40_000, |number, at| {
        format!("{},{}", at + if number == 28_800 { 3600 } else { 0 }, at + 1)
    });
    let said = desk.ok("tune t.csv --engine kafka-streams --window 1m --loss 0.1%").out;
    assert!(said.starts_with("Some events are stamped in the future"));
    assert_says(&said, &["2026-03-02 08:00 to 09:00 UTC", "a grace of 0s would do"]);
}

#[test]
fn loss_and_latency_must_both_hold() {
    // A quarter of the events are 31 s late.
    let desk = fault("ci-exit-status");
    let tune = "tune in.csv --window 10s --loss 1% --latency 45s";
    assert_eq!(["1s", "30s", "1m"].map(|bound| status(&desk, tune, bound)), [3, 0, 3]);
    assert_says(&desk.ok("tune in.csv --window 10s --loss 1% --latency 10s").out, &["out of reach", "Relax one"]);
}

#[test]
fn a_sample_cannot_pass() {
    let desk = fault("sampled-export");
    let tune = |file| format!("tune {file} --engine flink --window 10s --loss 5%");
    assert_eq!(["sample.csv", "full.csv.gz"].map(|file| status(&desk, &tune(file), "0s")), [4, 3]);
    assert!(desk.ok(&tune("sample.csv")).out.starts_with("This looks like a sample"));
    assert_eq!(status(&desk, &tune("full.csv.gz"), "2s"), 0);
}

#[test]
fn gaps_with_another_cause_are_no_sample() {
    for (columns, step, flags, expected) in [
        ("partition,offset", 10, "", 4),
        ("source,sequence", 10, "", 4),
        // A transaction's marker follows each record; an offset counts bytes; the job reads a fifth of the topic.
        ("partition,offset", 2, "", 0),
        ("source,offset", 120, "", 0),
        ("partition,offset", 1, "--where kind=0", 0),
    ] {
        let header = format!("event_time,arrival_time,kind,{columns}");
        let desk =
            each_second(&header, 3000, |number, at| format!("{at},{},{},0,{}", at + 1, number % 5, number * step));
        assert_eq!(
            status(&desk, &format!("tune t.csv --window 10s --loss 1% {flags}"), "0s"),
            expected,
            "{columns} {step}"
        );
    }
}

#[test]
fn load_times_hide_the_order_of_their_rows() {
    let desk = fault("one-load-time-false-cause");
    let tune = "tune in.csv --engine flink --window 1m --loss 1%";
    let said = desk.ok(tune).out;
    assert!(
        said.starts_with("Every row has the same arrival time")
            && !said.contains("too short")
            && !said.contains("Watermark")
    );
    assert_eq!(status(&desk, tune, "0s"), 4);

    let desk = fault("tied-arrivals-row-order");
    for file in ["asc.csv", "desc.csv"] {
        for engine in ["flink", "kafka-streams", "spark"] {
            let tune = format!("tune {file} --engine {engine} --window 1m --loss 1%");
            assert_says(&desk.attempt(&format!("{tune} --current 0s")).out, &["20 rows share an arrival time"]);
            // A load spans five minutes, so a bound of that is safe in any order.
            assert_eq!(["0s", "5m"].map(|bound| status(&desk, &tune, bound)), [4, 0], "{file} {engine}");
        }
        desk.ok(&format!("tune {file} --engine dbt --window 1h --loss 1% --current-lookback 1 --check"));
    }
}

#[test]
fn producer_stamps_show_the_loss_only_with_offsets_and_never_the_latency() {
    let desk = fault("kafka-createtime-as-arrival");
    let tune =
        "tune dump.jsonl --event-time payload.ordered_at --arrival-time ts --key= --engine kafka-streams --window 1s";
    let flags = ["--loss 1%", "--loss 1% --order=", "--latency 10s"];
    assert_eq!(flags.map(|flags| status(&desk, &format!("{tune} {flags}"), "5s")), [0, 4, 4]);

    // Offsets give no order across partitions, which matters only where they share a stream time.
    let desk = each_second("", 3000, |number, at| {
        format!("CreateTime:{}\tPartition:{}\tOffset:{}\t{{\"at\": {at}}}", at + 1, number % 2, number / 2)
    });
    let tune = "tune t.csv --event-time at --arrival-time CreateTime --engine kafka-streams --window 10s --loss 1%";
    let warns = |key| desk.ok(&format!("{tune} --key={key}")).out.contains("can hide a slow partition");
    assert_eq!(["", "Partition"].map(warns), [true, false]);

    for (label, expected) in [("CreateTime", 4), ("LogAppendTime", 0)] {
        let desk = each_second("", 3000, |_, at| format!("{label}:{}\t{{\"at\": {at}}}", at + 1));
        let tune = format!("tune t.csv --event-time at --arrival-time {label} --window 10s --loss 1%");
        assert_eq!(status(&desk, &tune, "0s"), expected);
    }
}

#[test]
fn repeats_that_come_days_later_may_be_updates() {
    let desk = fault("updates-taken-for-repeats");
    let tune = "tune in.csv --engine dbt --window day --loss 1%";
    let said = desk.ok(tune).out;
    assert_says(said.lines().next().unwrap(), &["500 rows", "9 d later", "may be updates", "--id ''"]);
    assert_eq!(desk.json(&format!("{tune} --id= --json"))["engines"]["dbt"]["lookback"], 10);
    let check = |id| desk.attempt(&format!("{tune} --current-lookback 1 --check {id}")).status.unwrap();
    assert_eq!(["", "--id id", "--id="].map(check), [4, 0, 3]);
}

#[test]
fn an_incident_is_named_whichever_half_it_falls_in() {
    let desk = fault("incident-called-chance");
    for (name, day) in [("day22", "2026-03-24"), ("day5", "2026-03-07")] {
        let tune = format!("tune {name}.csv --engine flink --window 1h --loss 0.5%");
        let said = desk.ok(&tune).out;
        assert_says(
            &said,
            &[&format!("incident decides this, from {day}"), "a bound of 0s would do", "33 events, all in", "▁█"],
        );
        assert!(svg_text(&desk.read(&format!("results/{name}-tune/loss.svg"))).contains("One incident calls for"));
        let flink = &desk.json(&format!("{tune} --json"))["engines"]["flink"];
        assert!((7.67..2.0 * 7.67).contains(&(flink["bound_s"].as_f64().unwrap() / 3600.0)));
        assert!(flink["incident"]["bound_s"] == 0.0 && lost(&flink["incident"]) == 33);
        assert_eq!(desk.json(&format!("{tune} --until {day} --json"))["bound_s"], 0.0);
    }
}

#[test]
fn a_bad_afternoon_is_an_incident_for_every_goal_and_engine_and_a_steady_tail_is_none() {
    let tuned = |phases: &str, flags: &str| {
        let source = format!("name = 's', rate = '1/s', {LOGNORMAL}{phases}");
        let desk = Desk::with(&on_source("4h", &source, COUNT_1S, "handler = [{ kind = 'timeout', wait = 0 }]"));
        desk.ok("generate s.toml --out t.csv");
        desk.json(&format!("tune t.csv --window 10s {flags} --json"))["engines"].clone()
    };
    let slow = format!(
        ", phase = [{{ from = '150m', delay = {{ kind = 'exponential', mean = '1m' }} }}, {{ from = '190m', {LOGNORMAL} }}]"
    );
    for goal in ["--loss 1%", "--confidence 90%"] {
        let [bad, steady] = [tuned(&slow, goal), tuned("", goal)];
        for engine in ["flink", "kafka_streams", "spark", "cursor"] {
            let from = bad[engine]["incident"]["from"].as_str().unwrap_or_else(|| panic!("{engine} {goal}"));
            assert!(("1970-01-01T02:25".."1970-01-01T02:32").contains(&from), "{engine} {goal}: {from}");
            assert!(steady[engine]["incident"].is_null(), "{engine} {goal}");
        }
    }
}

#[test]
fn the_pasted_bound_passes_the_gate_and_the_answer_is_short() {
    let desk = fault("pasted-bound-fails-gate");
    let tune = "tune in.csv --engine flink --window 10s --loss 1%";
    let advice = desk.json(&format!("{tune} --json"));
    let bound = advice["bound_s"].as_f64().unwrap();
    assert!(advice["both_halves"]["bound_s"] == 5.501 && (5.501 * 1.1..11.0).contains(&bound) && bound.fract() == 0.0);
    assert_eq!(
        [format!("{bound}s"), "5.501s".into(), "5.5s".into()].map(|bound| status(&desk, tune, &bound)),
        [0, 0, 3]
    );
    let said = desk.ok(&format!("{tune} --current 3s")).out;
    assert_says(&said, &[&format!("ofMillis({})", bound * 1000.0), "The margin for other days adds"]);
    assert!(said.split("//").next().unwrap().split_whitespace().count() <= 100, "{said}");
}

#[test]
fn the_advice_keeps_its_goal_on_fresh_days() {
    let source = "name = 's', rate = '2/s', delay = { kind = 'lognormal', median = '1s', sigma = 1 }";
    let desk = Desk::with(&on_source("1h", source, COUNT_1S, "handler = [{ kind = 'timeout', wait = 0 }]"));
    (0..=20).for_each(|day| _ = desk.ok(&format!("generate s.toml --set seed={day} --out {day}.csv")));
    for goal in ["--loss 1%", "--confidence 95%", "--latency 4s"] {
        let tune = |day| format!("tune {day}.csv --engine flink --window 5s {goal}");
        let advice = desk.json(&(tune(0) + " --json"));
        let [bound, edge] = [&advice["bound_s"], &advice["both_halves"]["bound_s"]].map(|each| each.as_f64().unwrap());
        let passed = (1..=20).filter(|day| status(&desk, &tune(*day), &format!("{bound}s")) == 0).count();
        assert!(passed >= 18 && (edge / 2.0..edge * 2.0).contains(&bound), "{goal}: {passed} at {bound} for {edge}");
    }
}
