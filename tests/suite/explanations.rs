//! `explain`: its text, and that its figures show what each lesson is about.

use crate::common::*;

fn desk(path: &str) -> Desk {
    Desk::with(&std::fs::read_to_string(project(path)).unwrap())
}

fn case(name: &str) -> Desk {
    desk(&format!("tests/cases/{name}/scenario.toml"))
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| squeezed(text).contains(part)), "wanted {parts:?} in:\n{text}");
}

#[test]
fn a_small_stream_is_shown_step_by_step() {
    let desk = case("late-policies");
    let steps = desk.ok("explain s.toml --setting correct --no-plots").out;
    assert_says(
        &steps,
        &[
            "62 s 60 s on time result: 0 to 60 s = 3, but the truth is 43",
            "added late correction: 0 to 60 s = 43, right",
        ],
    );
    desk.refuses("explain s.toml --setting corect", &["mean `correct`"]);
}

#[test]
fn the_story_of_a_window_names_what_moved_or_held_the_watermark() {
    let moved = case("future-stamp").ok("explain s.toml --setting unguarded --window 3s --no-plots").out;
    assert_says(
        &moved,
        &["from b, which happened at 7205 s", "stamped 2 h in the future", "It missed 1 event:", "a: 8 7 s"],
    );
    let held = case("idle-source").ok("explain s.toml --window 0s --no-plots").out;
    assert_says(&held, &["Source `b` held the watermark back for 25 s", "Source `b` held the watermark back for 7 s"]);
    case("idle-source").refuses("explain s.toml --window 99s", &["no true window contains 99 s"]);
    assert_says(
        &desk("scenarios/lessons/3-late-file.toml").ok("explain s.toml --window 01:30 --no-plots").out,
        &["Window 01:00 to 02:00"],
    );
}

#[test]
fn each_lesson_fits_a_terminal_and_its_lanes_make_its_point() {
    let points: [(&str, &[&str]); 15] = [
        (
            "five-families",
            &[
                "Buffer",
                "Punctuation",
                "Speculation",
                "Approximation",
                "Quality-driven",
                "45 instead of 55",
                "3 revisions",
            ],
        ),
        ("lessons/1-late-tick", &["09:30 to 09:31", "600 instead of volume 1100"]),
        ("lessons/1-market-bars", &["bound=2s", "revision"]),
        ("lessons/2-three-events", &["08:59 to 09:00: no result, instead of 15", "15 is right", "30 is right"]),
        ("lessons/2-three-revisions", &["30 35 41 48", "3 revisions"]),
        ("lessons/3-corrected-file", &["apples, day 1: 12 is right", "apples, day 1: 10 instead of 12", "day 2: 11"]),
        ("lessons/3-late-file", &["01:00 to 02:00: no result", "02:00 to 03:00: 48 is right"]),
        (
            "lessons/4-tuesdays-revenue",
            &[
                "Wednesday: 540 instead of 500",
                "#3 dropped",
                "#3 booked forward",
                "still right: 840",
                "adjusted to 340",
            ],
        ),
        ("lessons/5-pattern-at-scale", &["taken back", "missed"]),
        (
            "lessons/5-sensor-pattern",
            &["#2 B", "#4 A", "match #1 #2 #3: missed", "match #1 #2 #4: false, and taken back"],
        ),
        ("lessons/6-backfill", &["`fast reader` closed the window", "`slow reader` held"]),
        ("lessons/6-future-stamp", &["300 to 305 s", "stamped 1 h in the future", "No result"]),
        ("lessons/6-idle-source", &["`quiet` held the watermark back for 3 min"]),
        ("lessons/6-offline-phones", &["of events dropped", "8 min after the end", "100% of final"]),
        ("lessons/7-compensation-misleads", &["plus a guess", "misses the truth"]),
    ];
    assert_eq!(points.len(), sorted_entries("scenarios/lessons").len() + 1);
    for (name, parts) in points {
        let desk = desk(&format!("scenarios/{name}.toml"));
        let text = desk.ok("explain s.toml --out out --set plot.formats=svg").out;
        assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
        assert_says(&svg_text(&desk.read("out/lanes.svg")), parts);
    }
}

#[test]
fn each_settings_figure_shows_what_became_of_the_late_event() {
    let figure = |lesson: &str, name: &str| {
        let desk = desk(&format!("scenarios/lessons/{lesson}.toml"));
        let text = desk.ok("explain s.toml --out out --set plot.formats=svg").out;
        svg_text(&desk.read(&format!("out/{name}.svg"))) + &text
    };
    assert_says(&figure("4-tuesdays-revenue", "explain-2"), &["#3: 40, dropped", "result: 500"]);
    assert_says(&figure("4-tuesdays-revenue", "explain-5"), &["#3: 40, booked forward", "result: 540"]);
    assert_says(
        &figure("5-sensor-pattern", "explain-3"),
        &["event from A", "result taken back", "- match #1 #2 #3: missed."],
    );
}

#[test]
fn a_gap_of_decades_takes_a_few_lines() {
    let desk = fault("explain-dbt-line-per-hour");
    // With a long lookback the runs do read something, and so have to happen.
    for flags in ["", "--set handler.0.lookback=5000 --set score.drain=300d"] {
        let told = desk.ok(&format!("explain s.toml --out x --set plot.formats=svg {flags}")).out;
        assert!(told.lines().count() < 60, "{told}");
    }
}

/// The speculating lane stops at steps where the other two have nothing to publish. They must move on all the same.
#[test]
fn every_lane_of_a_replay_shows_its_state_at_the_present_step() {
    let source = "rate = '20/s', delay = { kind = 'uniform', min = '0s', max = '2s' }";
    let handlers = "handler = [{ kind = 'timeout', wait = '3s' }, { kind = 'watermark', bound = '6s' }, \
                    { kind = 'speculation' }]";
    let desk = Desk::with(&on_source("5m", source, SUM_10S, handlers));
    desk.ok("run s.toml --out out --set plot.formats=svg");
    let page = desk.read("out/report.html");
    let data = page.split_once(r#"id="data""#).unwrap().1.split_once('>').unwrap().1.split_once("</script>").unwrap().0;
    let data: serde_json::Value = serde_json::from_str(data).unwrap();
    let stretch = &data["replays"][0]["stretches"][0];
    let list = |value: &serde_json::Value| value.as_array().unwrap().clone();
    let track = |kind: &str| list(&stretch["tracks"]).into_iter().find(|track| track["kind"] == kind).unwrap();
    let [timeout, watermark] = ["timeout", "watermark"].map(track);
    let sums = |track: &serde_json::Value, step: usize| {
        let name =
            |open: &serde_json::Value| track["windows"][open["window"].as_u64().unwrap() as usize]["name"].clone();
        Vec::from_iter(list(&track["frames"][step]["open"]).iter().map(|open| (name(open), open["value"].clone())))
    };

    let mut compared = 0;
    for (index, step) in list(&stretch["steps"]).iter().enumerate().filter(|(_, step)| step["is_stop"] == false) {
        let shown = timeout["frames"][index]["watermark"].as_f64().unwrap();
        assert_near(shown, step["at"].as_f64().unwrap() - 3.0, 1e-6);
        // Neither loses an event, so a window that is open in both holds the same.
        for (window, sum) in sums(&timeout, index) {
            let other = sums(&watermark, index).into_iter().find(|(other, _)| *other == window).unwrap();
            assert_eq!(sum, other.1, "{window} at step {index}");
            compared += 1;
        }
    }
    assert!(compared > 20, "{compared}");
}
