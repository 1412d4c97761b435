//! Scores and verdicts that a handler cannot game, and the table of windows that they can be worked out from.

use std::collections::BTreeMap;

use crate::common::*;

#[test]
fn a_watermark_that_hangs_is_stalled_and_off_the_frontier() {
    let desk = Desk::with_fault("hung-watermark");
    let outcome = desk.ok("run scenario.toml --out out");
    let summary = desk.csv("out/summary.csv");
    // It hangs at minute 55 of 60, with windows of a second.
    let hangs = of(&summary, "hangs")[0];
    assert_near(hangs.number("overdue"), 300.0, 5.0);
    assert_eq!(["stalled", "frontier"].map(|column| hangs.text(column)), ["true", "false"]);
    assert_eq!(summary.iter().filter(|row| row.text("stalled") == "true").count(), 1);
    assert!(outcome.out.contains("hangs ! stalled") && outcome.out.contains("idle is the fastest"), "{}", outcome.out);
    assert!(outcome.err.contains("hangs: it is stalled") && outcome.err.contains("set `idle`"), "{}", outcome.err);
    for figure in ["tradeoff", "scorecard", "cost", "latency", "consumer"] {
        assert!(desk.read(&format!("out/{figure}.svg")).contains("stalled"), "{figure}");
    }
    desk.ok("compare out --baseline timeout --out c");
    assert_eq!(
        ["setting", "note"].map(|column| desk.csv("c/comparison.csv")[0].text(column).to_string()),
        ["", "stalled"]
    );
}

#[test]
fn a_key_that_gets_nothing_is_not_hidden_by_the_others() {
    // Thirty keys in thirty windows. The last key's events are always too late.
    let row = |index: u32| {
        format!("{0},{1},k{2}", index / 30 * 10, index / 30 * 10 + if index % 30 == 29 { 15 } else { 1 }, index % 30)
    };
    let rows = |count| format!("event_time,arrival_time,key {}", (0..count).map(row).collect::<Vec<_>>().join(" "));
    let rest = "handler = [{ kind = 'timeout', wait = '1s' }]";
    let desk = Desk::with(&on_rows(&rows(900), SUM_10S, rest));
    let outcome = desk.ok("run s.toml --out out --no-plots");
    let summary = &desk.csv("out/summary.csv")[0];
    assert_eq!(["first_within", "worst_key_within"].map(|score| summary.number(score)), [29.0 / 30.0, 0.0]);
    assert!(
        outcome.out.contains("96.7% (worst key 0%)") && outcome.err.contains("only 0% for its worst key"),
        "{}",
        outcome.out
    );
    assert_eq!(Run::new(&on_rows(&rows(19 * 30), SUM_10S, rest), "").table("summary")[0].text("worst_key_within"), "");
}

#[test]
fn when_first_results_tie_the_policy_that_ends_right_wins() {
    let path = project("scenarios/lessons/4-tuesdays-revenue.toml");
    let out = Desk::with(&std::fs::read_to_string(path).unwrap()).ok("run s.toml --out out --no-plots").out;
    assert!(out.contains("restate is closest") && out.contains("tie with those of drop and count"), "{out}");
    assert!(out.contains("dropped") && out.contains("Work leaves out sorting"), "{out}");
}

#[test]
fn a_narrow_lead_is_called_nearly_a_tie() {
    let verdict = |slower: &str| {
        let handlers = format!(
            "handler = [{{ kind = 'timeout', wait = '10s' }}, {{ name = 'slower', kind = 'timeout', wait = '{slower}' }}]"
        );
        let scenario = on_source("400s", &format!("rate = '30/s', {LOGNORMAL}"), COUNT_1S, &handlers);
        Desk::with(&scenario).ok("run s.toml --out out --no-plots").out
    };
    assert!(verdict("10.2s").contains("nearly a tie"));
    assert!(!verdict("12s").contains("nearly a tie"));
}

#[test]
fn the_new_scores_of_a_case_worked_by_hand() {
    // The first window is answered at 12 as 3, and lacks 4. The second at 25 is right. The third is flushed at 40.
    let rows = "event_time,arrival_time,value 1,1,3 11,12,5 2,13,4 21,25,1 29,40,1";
    let rest = "handler = [{ name = 'w', kind = 'watermark', bound = 0 }, { name = 'k', kind = 'k-slack', slack = '1h' }, \
                { name = 'p', kind = 'percentile', percentile = 0.5 }]";
    let run = Run::new(&on_rows(rows, SUM_10S, rest), "");
    let scores = ["first_absolute_error", "latency_p95_s", "overdue", "bookkeeping", "compensated"];
    assert_eq!(scores.map(|score| run.mean("w", score)), [2.0, 5.0, 1.0, 0.0, 0.0]);
    assert_eq!(["k", "p"].map(|setting| run.mean(setting, "bookkeeping")), [5.0, 5.0]);
    // With hindsight, the windows wait 3 s, 0 s and 10 s.
    let corners: Vec<_> = run
        .table("hindsight_within")
        .iter()
        .map(|row| [row.number("latency_mean_s"), row.number("first_within")])
        .collect();
    let expected = [[0.0, 1.0 / 3.0], [1.0, 2.0 / 3.0], [13.0 / 3.0, 1.0]];
    assert_eq!(corners.len(), expected.len());
    corners
        .iter()
        .flatten()
        .zip(expected.iter().flatten())
        .for_each(|(got, expected)| assert_near(*got, *expected, 1e-12));
}

/// The scores as a consumer would work them out from its own table.
fn scores_of(windows: &[&Row], tolerance: f64) -> BTreeMap<&'static str, f64> {
    let cell = |row: &Row, column| row.text(column).parse::<f64>().ok();
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let error = |row: &Row, column| match (cell(row, column), cell(row, "truth")) {
        (Some(got), Some(truth)) if got == truth => 0.0,
        (Some(got), Some(truth)) => ((got - truth) / truth).abs().min(1.0),
        _ => 1.0,
    };
    let within = |rows: &[&Row], column| {
        mean(rows.iter().map(|row| f64::from(error(row, column) <= tolerance + 1e-9)).collect())
    };
    let scored: Vec<_> = windows.iter().copied().filter(|row| row.text("scored") == "true").collect();
    let lasting: Vec<_> =
        scored.iter().copied().filter(|row| cell(row, "truth").or(cell(row, "final_value")).is_some()).collect();
    let answered: Vec<_> =
        scored.iter().filter(|row| cell(row, "truth").and(cell(row, "first_at_ns")).is_some()).collect();
    let since_end = |row: &Row, column| Some((cell(row, column)? - row.number("end_ns")) / SECOND);
    let mut latencies: Vec<_> = answered.iter().filter_map(|row| since_end(row, "first_at_ns")).collect();
    latencies.sort_by(f64::total_cmp);
    let settled =
        answered.iter().filter_map(|row| since_end(row, "last_corrected_ns").or(since_end(row, "first_at_ns")));
    let mut keys = BTreeMap::<_, Vec<_>>::new();
    scored.iter().for_each(|row| keys.entry(row.text("key")).or_default().push(*row));
    BTreeMap::from([
        ("windows", scored.iter().filter(|row| cell(row, "truth").is_some()).count() as f64),
        ("missing", scored.iter().filter(|row| cell(row, "first_at_ns").is_none()).count() as f64),
        ("spurious", scored.iter().filter(|row| cell(row, "truth").is_none()).count() as f64),
        ("revisions", windows.iter().map(|row| row.number("correction_count")).sum()),
        ("latency_p95_s", latencies[(latencies.len() * 95).div_ceil(100) - 1]),
        ("latency_mean_s", mean(latencies)),
        ("settle_mean_s", mean(settled.collect())),
        ("first_error", mean(scored.iter().map(|row| error(row, "first_value")).collect())),
        ("final_error", mean(lasting.iter().map(|row| error(row, "final_value")).collect())),
        ("first_within", within(&scored, "first_value")),
        ("final_within", within(&lasting, "final_value")),
        (
            "first_absolute_error",
            mean(answered.iter().map(|row| (row.number("first_value") - row.number("truth")).abs()).collect()),
        ),
        ("worst_key_within", keys.values().map(|rows| within(rows, "first_value")).fold(1.0, f64::min)),
    ])
}

#[test]
fn the_table_of_windows_gives_back_the_scores() {
    let queries = [
        "window = { kind = 'tumbling', size = '1s' }, aggregate = 'sum'",
        "window = { kind = 'sliding', size = '2s', slide = '1s' }, aggregate = 'mean'",
        "window = { kind = 'session', gap = '400ms' }, aggregate = 'count'",
        "pattern = ['A', 'B']",
    ];
    let source = |name| {
        format!("{{ name = '{name}', rate = '4/s', {LOGNORMAL}, value = {{ kind = 'normal', mean = 5, sd = 3 }} }}")
    };
    let mut seen = BTreeMap::<&str, f64>::new();
    for query in queries {
        let scenario = format!(
            "query = {{ {query} }}\nscore = {{ tolerance = 0.1, warmup = '5s' }}\n\
             stream = {{ duration = '3m', keys = 3, source = [{}, {}] }}\n\
             handler = [{{ kind = 'watermark', bound = 0 }}, {{ kind = 'speculation' }}, \n\
             {{ kind = 'timeout', wait = 0, late = 'quarantine', reconcile = '10s' }}]",
            source("A"),
            source("B")
        );
        // Without detail the scores of a fixed bound come by another way.
        let (windows, runs) = (Run::new(&scenario, "--detail").table("windows"), Run::new(&scenario, "").table("runs"));
        for run in &runs {
            for (score, value) in scores_of(&of(&windows, run.text("setting")), 0.1) {
                assert!((value - run.number(score)).abs() < 1e-9, "{score} is {value} for {run:?} on {query}");
                *seen.entry(score).or_default() += value;
            }
        }
    }
    assert!(seen.values().all(|total| *total > 0.0), "{seen:?}");
}

#[test]
fn an_overdue_window_is_a_miss() {
    // The first window is answered after 2 s. The second has waited 10 s when the clock stops, and the third not at all.
    let rows = "event_time,arrival_time 1,1 12,12 19,30 20,30";
    let rest = "handler = [{ name = 'w', kind = 'watermark', bound = '1s' }]";
    for flags in ["", "--detail"] {
        let run = Run::new(&on_rows(rows, SUM_10S, rest), flags);
        let scores = ["windows", "flushed", "overdue", "first_within", "final_error", "recall", "waiting_mean_s"];
        assert_eq!(scores.map(|score| run.mean("w", score)), [2.0, 2.0, 1.0, 0.5, 0.5, 0.5, 2.0]);
    }
}

#[test]
fn a_batch_handler_is_judged_on_its_final_results() {
    let desk = Desk::with_fault("verdicts/cursor-judged-on-first-results");
    let out = desk.ok("run s.toml --out out").out;
    assert!(out.contains("cursor every=15m lookback=5m is the fastest to get 95% of final results"), "{out}");
    desk.ok("compare out --baseline cursor --out c");
    let row = &desk.csv("c/comparison.csv")[0];
    assert!(row.text("setting").ends_with("lookback=5m") && row.number("latency_mean_s") > 0.0);
}

#[test]
fn fast_clocks_are_no_negative_latency() {
    // The same senders, with right clocks, have the same windows three later.
    let desk = Desk::with_fault("verdicts/skew-negative-latency");
    let outcome = desk.ok("run scenario.toml --no-plots --out fast --set stream.duration=12m");
    assert!(outcome.err.contains("clock is fast"), "{}", outcome.err);
    desk.ok("run scenario.toml --no-plots --out right --set stream.duration=12m --set stream.source.skew=0s");
    let [fast, right] = ["fast", "right"].map(|folder| desk.csv(&format!("{folder}/summary.csv")));
    for (fast, right) in fast.iter().zip(&right).filter(|(row, _)| row.text("kind") == "watermark") {
        assert_near(fast.number("latency_mean_s"), right.number("latency_mean_s"), 0.01);
    }
    assert_eq!(of(&fast, "timeout wait=0s")[0].number("waiting_mean_s"), 3.0);
    // A trace cannot tell how fast its clocks are.
    desk.ok("generate scenario.toml --out t.csv --set stream.duration=2m");
    desk.write("t.toml", format!("trace.path = 't.csv'\nquery = {{ {COUNT_1S} }}\nscore.cooldown = '5s'\nhandler = [{{ kind = 'watermark', bound = '2s' }}]"));
    assert!(desk.ok("run t.toml --no-plots").err.contains("If the senders' clocks are fast"));
}

#[test]
fn a_miss_is_never_printed_as_the_goal() {
    // 2,374 of 2,499 windows are right: 94.998%.
    let row = |index: u32| format!("{},{}", index * 10, index * 10 + if index < 125 { 15 } else { 1 });
    let rows = format!("event_time,arrival_time {}", (0..2499).map(row).collect::<Vec<_>>().join(" "));
    let desk = Desk::with(&on_rows(&rows, SUM_10S, "score.drain = '1m'\nhandler = [{ kind = 'timeout', wait = 0 }]"));
    let out = desk.ok("run s.toml --out out --no-plots").out;
    let row = out.lines().find(|line| line.starts_with("timeout *")).unwrap();
    assert!(row.contains("94.998%") && !row.contains("95%"), "{row}");
    assert!(desk.ok("compare out --out c").out.contains("94.998%"));
}

#[test]
fn curves_coincide_only_from_end_to_end() {
    let says_so = |handlers: &str| {
        let rest = format!("score.cooldown = '20s'\nhandler = [{handlers}]");
        let scenario = on_source("5m", &format!("rate = '200/s', {LOGNORMAL}"), COUNT_1S, &rest);
        Desk::with(&scenario).ok("run s.toml --no-plots").out.contains("coincide")
    };
    let timeout = |waits: &str| format!("{{ kind = 'timeout', wait = [{waits}] }}");
    let short = timeout("'500ms', '600ms', '700ms'");
    assert!(says_so(&format!("{short}, {short}")));
    assert!(!says_so(&format!("{short}, {}", timeout("'500ms', '600ms', '700ms', '1s'"))));
}

#[test]
fn quality_reads_numbers_only_when_asked_and_then_says_so() {
    let handlers = "handler = [{ name = 'a', kind = 'quality', tolerance = 0 }, \
                    { name = 'b', kind = 'quality', tolerance = 0, numbers = true }]";
    let desk = Desk::with(&on_source("5m", &format!("rate = '20/s', {LOGNORMAL}"), COUNT_1S, handlers));
    let out = desk.ok("run s.toml --out out").out;
    let hidden = desk.ok("run s.toml --out hidden --no-plots --set stream.numbered=false");
    assert!(hidden.err.contains("`numbers` has no effect"));
    let [numbered, hidden] = ["out", "hidden"].map(|folder| desk.csv(&format!("{folder}/summary.csv")));
    let waits = |rows: &[Row]| column(rows, "waiting_mean_s");
    assert!(waits(&numbered)[0] == waits(&hidden)[0] && waits(&numbered)[1] != waits(&hidden)[1]);
    assert_eq!(column(&numbered, "uses"), ["", "numbers"]);
    desk.ok("compare out --out c");
    let files = ["out/tradeoff.svg", "out/scorecard.svg", "out/report.html", "c/comparison.tex", "c/comparison.svg"];
    for text in files.map(|name| desk.read(name)).iter().chain([&out, &desk.ok("explain s.toml --no-plots").out]) {
        assert!(text.contains("b + numbers") && !text.contains("a + numbers"));
    }
}
