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
        ("lessons/7-compensation-misleads", &["scales its result up", "add up to -"]),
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
