//! Sizes are judged before anything runs, and `check` agrees with `run`.

use crate::common::*;

fn with_memory(desk: &Desk, gib: f64, words: &str) -> Outcome {
    Outcome::of(desk.command(words).env("STRAGGLER_MEMORY_GIB", gib.to_string()))
}

#[test]
fn separate_bursts_add_up() {
    let desk = Desk::with_fault("bursts-refused");
    desk.ok("run scenario.toml --no-plots --out r");
    // 16 h at 10/s and 8 h at 300/s, within four deviations.
    assert_near(desk.csv("r/runs.csv")[0].number("events"), 9_216_000.0, 12_200.0);
}

#[test]
fn bursts_that_coincide_multiply() {
    let desk = Desk::with_fault("bursts-accepted");
    // An hour at 1,000/s, and one second at a million times that.
    for command in ["check", "run", "generate --out g.csv"] {
        desk.refuses(&format!("{command} scenario.toml"), &["about 1,000,000,000;", "200,000,000 events"]);
    }
}

#[test]
fn the_estimate_follows_phases_silences_and_chance() {
    for (faults, events) in [
        // The burst falls after the stream's end, or in a phase with no events.
        ("burst = { from = '2000s', lasts = '900s', factor = 50 }", "1,000,000,000"),
        (
            "burst = { from = '500s', lasts = '9s', factor = 999 }, phase = { from = '500s', rate = '0/s' }",
            "500,000,000",
        ),
        // 990 s at the rate, and 10 s at 101 times that.
        ("burst = { from = '990s', lasts = '900s', factor = 101 }", "2,000,000,000"),
        ("silence = [{ lasts = '300s' }, { from = '200s', lasts = '200s' }], loss = '50%'", "300,000,000"),
        // Each burst is on a tenth of the time, whatever the other does.
        (
            "burst = [{ lasts = '1ms', every = '10ms', factor = 11, random = true }, { lasts = '1ms', every = '10ms', factor = 21, random = true }]",
            "6,000,000,000",
        ),
    ] {
        let desk = Desk::with(&on_source("1000s", &format!("rate = '1e6/s', {faults}"), COUNT_1S, ""));
        desk.refuses("generate s.toml --out -", &[&format!("about {events};")]);
    }
    let silent = Desk::with(&on_source("1000s", "rate = '1e9/s', silence = { lasts = '1d' }", COUNT_1S, ""));
    silent.refuses("generate s.toml --out -", &["silenced or lost"]);
}

#[test]
fn check_refuses_what_run_refuses() {
    let desk = Desk::with_fault("check-misses-a-limit");
    for command in ["check", "run"] {
        desk.refuses(&format!("{command} scenario.toml"), &["line 11", "50,000,000 sliding windows"]);
        let far = "--set stream.keys=1 --set stream.duration=1s --set stream.source.0.skew=106751d23h";
        desk.refuses(&format!("{command} scenario.toml {far}"), &["limit of the clock"]);
    }
}

#[test]
fn a_job_that_will_not_fit_in_memory_is_refused_with_the_figure() {
    let desk = Desk::with_fault("sliding-out-of-memory");
    // Some 10,000 events, nearly all with a key of their own, are each in 3,600 windows.
    for command in ["check", "run --no-plots"] {
        let words = format!("{command} scenario.toml");
        with_memory(&desk, 2.0, &words).is_refusal(&["events in 3", "00,000 windows", "GiB of memory", "is left"]);
        if cfg!(target_os = "linux") {
            desk.shell(&format!("ulimit -v 4000000; \"$0\" {words}")).is_refusal(&["GiB of memory", "`ulimit`"]);
        }
    }
    assert_eq!(with_memory(&desk, 64.0, "check scenario.toml").status, Some(0));
    // With one key, the same events share 3,700 windows.
    assert_eq!(with_memory(&desk, 2.0, "check scenario.toml --set stream.keys=1").status, Some(0));
    with_memory(&desk, 0.0, "check scenario.toml").is_refusal(&["STRAGGLER_MEMORY_GIB is `0`"]);

    desk.ok("generate scenario.toml --out t.csv");
    with_memory(&desk, 2.0, "tune t.csv --window 1h --slide 1s").is_refusal(&["t.csv", "GiB of memory"]);
}

#[test]
fn windows_are_counted_where_a_rough_bound_would_refuse() {
    // A thousand keys over 1,000 s could fill a million windows. All events fall in the first second.
    let source = "rate = '2000/s', phase = { from = '1s', rate = '0/s' }";
    let query = "window = { kind = 'sliding', size = '100s', slide = '1s' }, aggregate = 'count'";
    let desk = Desk::with(&on_source("1000s", source, query, "handler = [{ kind = 'timeout', wait = 0 }]"));
    let check = |keys: u32| with_memory(&desk, 0.05, &format!("check s.toml --set stream.keys={keys}"));
    assert_eq!(check(1000).status, Some(0));
    check(1_000_000).is_refusal(&["MiB of memory"]);
}

#[test]
fn a_setting_that_outgrows_the_memory_says_so() {
    // The source that never speaks holds every window open, which no parameter shows.
    let desk = Desk::with(
        "stream = { duration = '5000s', keys = 1000000, source = [{ rate = '100/s' }, { rate = '0/s' }] }
         query = { window = { kind = 'tumbling', size = '1s' }, aggregate = 'count' }
         handler = [{ kind = 'watermark', bound = 0, scope = 'source' }]",
    );
    // The stream alone fits in 0.2 GiB, and the open windows too in 0.28. The process's own size varies a little.
    let gib = 0.23;
    assert_eq!(with_memory(&desk, gib, "check s.toml").status, Some(0));
    with_memory(&desk, gib, "run s.toml --no-plots").is_refusal(&["scope=source` holds", "MiB of memory"]);
}

#[test]
fn pairs_that_a_handler_makes_past_the_limit_are_the_inputs_fault() {
    fault("pair-limit-exit-status").refuses("run s.toml --no-plots --threads 1", &["limit of 20,000,000 pairs"]);
}

#[test]
fn the_manual_states_each_limit() {
    use straggler_core::limits::*;
    use straggler_core::units::grouped;

    let page = std::fs::read_to_string(project("docs/limits.md")).unwrap();
    let counts = [
        EVENTS,
        DRAWS,
        SOURCES,
        KEYS,
        EPISODES,
        WINDOWS_PER_EVENT,
        WINDOWS,
        UPDATES,
        KEPT_VALUES,
        PATTERN,
        PAIRS,
        SETTINGS,
        VARIANTS,
        RUNS,
        NESTING,
        FILTERED,
        EXPANSION,
    ];
    let size =
        |bytes: u64| if bytes >= 1 << 30 { format!("{} GiB", bytes >> 30) } else { format!("{} MiB", bytes >> 20) };
    let sizes = [LINE.most, SCENARIO.most, UNPACKED.most, FREE_EXPANSION].map(size);
    for figure in counts.map(|limit| grouped(limit.most)).into_iter().chain(sizes) {
        assert!([" ", "; ", ", "].iter().any(|after| page.contains(&format!(" {figure}{after}"))), "{figure}");
    }
}
