//! The handlers that adapt. A goal is judged by the truth, and a latency against the best fixed wait or by hand.

use crate::common::*;

#[test]
fn quality_meets_its_goal_on_every_base_and_aggregate() {
    let bases = r#"{ kind = "quality", tolerance = "0.5%", confidence = "90%", base = ["buffer", "punctuation", "speculation", "approximation"] }"#;
    let plain = r#"{ kind = "quality", tolerance = "0.5%", confidence = "90%" }"#;
    for (handler, aggregate) in [
        (bases, "\"sum\""),
        (plain, "\"mean\""),
        (plain, "\"max\""),
        (plain, "\"ohlc\""),
        (plain, r#"{ kind = "quantile", q = 0.9 }"#),
    ] {
        for row in steady(handler, "", aggregate).table("summary") {
            assert!((0.89..0.95).contains(&row.number("goal_within")), "{row:?}");
        }
    }
}

#[test]
fn quality_neither_forgets_a_slow_spell_nor_runs_away_after_an_outage() {
    let handlers =
        r#"{ name = "q", kind = "quality", tolerance = "2%" }, { name = "fixed", kind = "timeout", wait = "10s" }"#;
    let spells =
        r#", cycle = "1m", phase = [{ from = "50s", delay = { kind = "lognormal", median = "2s", sigma = 0.8 } }]"#;
    let run = steady(handlers, spells, "\"count\"");
    assert!(
        run.mean("q", "goal_within") > 0.94
            && run.mean("fixed", "first_within") < 0.96
            && run.mean("q", "latency_mean_s") < 6.0
    );
    // No event is delayed by much over 20 s, so no window should wait over twice that.
    let run = steady(handlers, r#", count = 2, outage = { from = "1m", lasts = "20s", every = "3m" }"#, "\"count\"");
    assert!(run.mean("q", "latency_p99_s") < 40.0);
}

#[test]
fn quality_spends_its_latency_budget_on_every_base() {
    let handler =
        r#"{ kind = "quality", latency = "400ms", base = ["buffer", "punctuation", "speculation", "approximation"] }"#;
    steady(handler, "", "\"sum\"")
        .table("summary")
        .iter()
        .for_each(|row| assert_near(row.number("latency_mean_s"), 0.4, 0.02));
}

#[test]
fn aq_k_slack_meets_its_goal_with_half_the_wait_of_mp_k_slack() {
    let run = steady(
        r#"{ name = "aq", kind = "aq-k-slack", tolerance = "3%" }, { name = "mp", kind = "mp-k-slack" }"#,
        "",
        "\"sum\"",
    );
    assert!(
        run.mean("aq", "goal_within") >= 0.93
            && run.mean("aq", "latency_mean_s") < 0.49 * run.mean("mp", "latency_mean_s")
    );
}

const QUALITY: &str = r#"{ name = "q", kind = "quality", tolerance = "1%" }"#;
const FIXED: &str = r#"{ kind = "timeout", wait = { from = "50ms", to = "100s", steps = 400, scale = "log" } }"#;

/// These sources for `duration`, with no sequence numbers.
fn unnumbered(duration: &str, sources: &str, handlers: &str) -> Run {
    let stream = format!(r#"stream = {{ duration = "{duration}", numbered = false, source = [{sources}] }}"#);
    let score = r#"score = { warmup = "1m", cooldown = "2m" }"#;
    Run::new(&format!("seed = 31\n{stream}\nquery = {{ {COUNT_1S} }}\n{score}\nhandler = [{handlers}]"), "")
}

/// Asserts that `quality` keeps 94%, within so many times the latency of the best fixed wait.
#[track_caller]
fn assert_keeps_its_promise(run: &Run, ratio: f64) {
    let summary = run.table("summary");
    let best = summary.iter().find(|row| row.text("kind") == "timeout" && row.number("first_within") >= 0.95).unwrap();
    let ours = summary.iter().find(|row| row.text("kind") == "quality").unwrap();
    let (within, times) = (ours.number("first_within"), ours.number("latency_mean_s") / best.number("latency_mean_s"));
    assert!(within >= 0.94 && times <= ratio && ours.text("stalled") == "false", "{within} at {times} times");
}

#[test]
fn quality_keeps_its_promise_with_two_modes_of_delay() {
    let parts = r#"{ kind = "constant", value = "50ms", weight = 0.98 }, { kind = "lognormal", median = "30s", sigma = 0.2, weight = 0.02 }"#;
    let source = format!(r#"{{ rate = "20/s", delay = {{ kind = "mixture", parts = [{parts}] }} }}"#);
    assert_keeps_its_promise(&unnumbered("1h", &source, &format!("{FIXED}, {QUALITY}")), 1.15);
}

#[test]
fn quality_keeps_its_promise_with_windows_far_shorter_than_the_delays() {
    let source = r#"{ rate = "1/s", delay = { kind = "lognormal", median = "20s", sigma = 0.5 } }"#;
    assert_keeps_its_promise(&unnumbered("3h", source, &format!("{FIXED}, {QUALITY}")), 1.15);
}

#[test]
fn quality_waits_for_a_silent_source_unless_evidence_is_off() {
    let sources = format!(
        r#"{{ rate = "20/s", count = 4, {LOGNORMAL} }}, {{ rate = "20/s", {LOGNORMAL}, outage = {{ from = "2m", lasts = "30s", every = "4m" }} }}"#
    );
    let blind = r#"{ name = "blind", kind = "quality", tolerance = "1%", evidence = false }"#;
    let run = unnumbered("30m", &sources, &format!("{FIXED}, {QUALITY}, {blind}"));
    assert_keeps_its_promise(&run, 0.35);
    assert!(run.mean("blind", "latency_mean_s") > 3.0 * run.mean("q", "latency_mean_s"));
}

#[test]
fn quality_soon_stops_waiting_for_a_source_that_is_dead_or_only_idle() {
    for silence in [r#"{ from = "5m", lasts = "1h" }"#, r#"{ from = "5m", lasts = "1m", every = "2m" }"#] {
        let sources =
            format!(r#"{{ rate = "50/s", {LOGNORMAL} }}, {{ rate = "20/s", {LOGNORMAL}, silence = {silence} }}"#);
        let run = unnumbered("1h", &sources, &format!("{FIXED}, {QUALITY}"));
        assert_keeps_its_promise(&run, 1.6);
    }
}

#[test]
fn quality_answers_as_soon_as_the_last_beat_has_come() {
    // A beat every 500 ms, at 0 and at 500 ms into each window. One in ten takes 2 s, and the rest 100 ms. So the last
    // is there 1.5 s after the end in 10% of windows, 1 s after it in 9%, and else in time: a mean of 240 ms.
    let parts =
        r#"{ kind = "constant", value = "100ms", weight = 0.9 }, { kind = "constant", value = "2s", weight = 0.1 }"#;
    let source =
        format!(r#"{{ rate = "2/s", timing = "regular", delay = {{ kind = "mixture", parts = [{parts}] }} }}"#);
    let run = unnumbered("1h", &source, r#"{ name = "q", kind = "quality", tolerance = 0, confidence = "99%" }"#);
    assert!(run.mean("q", "first_exact") >= 0.985);
    assert!((0.2..0.45).contains(&run.mean("q", "latency_mean_s")), "{}", run.mean("q", "latency_mean_s"));
}

#[test]
fn quality_reads_gaps_in_sequence_numbers() {
    let run = steady(&format!("{FIXED}, {}", QUALITY.replace(" }", ", numbers = true }")), "", "\"count\"");
    assert_keeps_its_promise(&run, 0.85);
}

#[test]
fn quality_serves_a_cold_slow_key_without_slowing_the_rest() {
    let sources = format!(
        r#"{{ rate = "10/s", count = 9, key_per_sender = true, {LOGNORMAL} }},
           {{ rate = "1/s", key = "cold", delay = {{ kind = "lognormal", median = "200ms", sigma = 0.8, shift = "8s" }} }}"#
    );
    let run = unnumbered("20m", &sources, QUALITY);
    assert!(run.mean("q", "worst_key_within") >= 0.9 && run.mean("q", "latency_p50_s") < 1.5);
}

#[test]
fn quality_does_not_hold_all_keys_for_the_one_whose_sender_is_offline() {
    let outage = r#"outage = { every = "4m", lasts = "20s", random = true }"#;
    let sources = format!(r#"{{ rate = "5/s", count = 20, key_per_sender = true, {LOGNORMAL}, {outage} }}"#);
    let fixed = r#"{ kind = "timeout", wait = { from = "1s", to = "100s", steps = 60, scale = "log" } }"#;
    assert_keeps_its_promise(&unnumbered("15m", &sources, &format!("{fixed}, {QUALITY}")), 0.5);
}

#[test]
fn quality_never_waits_much_past_the_longest_possible_delay() {
    for (law, longest) in [(r#"{ kind = "uniform", min = 0, max = "10s" }"#, 10.0), (r#""20s""#, 20.0)] {
        let run = unnumbered("20m", &format!(r#"{{ rate = "30/s", delay = {law} }}"#), QUALITY);
        assert!(run.mean("q", "first_within") >= 0.95 && run.mean("q", "latency_mean_s") < 1.06 * longest);
    }
}

#[test]
fn quality_is_as_fast_as_a_bound_of_zero_on_sources_that_keep_their_order() {
    let sources = format!(r#"{{ rate = "20/s", count = 4, in_order = true, {LOGNORMAL} }}"#);
    let exact = r#"{ name = "exact", kind = "watermark", scope = "source", bound = 0 }"#;
    let run = unnumbered("10m", &sources, &format!("{exact}, {QUALITY}"));
    assert!(run.mean("q", "first_within") >= 0.95);
    assert!(run.mean("q", "latency_mean_s") < 1.02 * run.mean("exact", "latency_mean_s"));
}

#[test]
fn quality_does_not_jump_a_cliff_by_chance() {
    // A window has 10 events, so 1 - exp(-0.035) = 3.4% of windows need a minute. The rest need 100 ms.
    let parts = r#"{ kind = "constant", value = "100ms", weight = 0.9965 }, { kind = "constant", value = "1m", weight = 0.0035 }"#;
    let run = unnumbered(
        "1h",
        &format!(r#"{{ rate = "10/s", delay = {{ kind = "mixture", parts = [{parts}] }} }}"#),
        QUALITY,
    );
    assert!(run.mean("q", "first_within") >= 0.95 && run.mean("q", "latency_mean_s") < 0.125);
}

#[test]
fn quality_soon_follows_delays_that_fall() {
    let source = r#"{ rate = "20/s", delay = { kind = "exponential", mean = "10s" }, phase = [{ from = "3m", delay = { kind = "exponential", mean = "100ms" } }] }"#;
    // The slow windows need a minute, and the quick ones a third of a second. Three in four are quick.
    assert!(unnumbered("15m", source, QUALITY).mean("q", "latency_p50_s") < 2.0);
}

#[test]
fn quality_gives_up_on_a_window_whose_only_event_is_very_late_unless_that_is_corrected() {
    let parts =
        r#"{ kind = "constant", value = "500ms", weight = 0.99 }, { kind = "constant", value = "10m", weight = 0.01 }"#;
    let source = format!(r#"{{ rate = "1/10s", delay = {{ kind = "mixture", parts = [{parts}] }} }}"#);
    let correcting = r#"{ name = "c", kind = "quality", tolerance = "1%", base = "speculation" }"#;
    let run = unnumbered("5h", &source, &format!("{QUALITY}, {correcting}"));
    // To answer them all would add 1% of ten minutes to the mean.
    assert!(run.mean("q", "first_within") >= 0.95 && run.mean("q", "latency_mean_s") < 0.5);
    assert!(run.mean("q", "missing") > 0.0 && run.mean("c", "missing") == 0.0);
}

#[test]
fn quality_estimates_where_that_is_faster() {
    let estimating = r#"{ name = "e", kind = "quality", tolerance = "5%", base = "approximation" }"#;
    let plain = r#"{ name = "q", kind = "quality", tolerance = "5%" }"#;
    let run = unnumbered("15m", &format!(r#"{{ rate = "200/s", {LOGNORMAL} }}"#), &format!("{estimating}, {plain}"));
    assert!(
        run.mean("e", "goal_within") >= 0.94 && run.mean("e", "latency_mean_s") < 0.7 * run.mean("q", "latency_mean_s")
    );
    // A guess at so few events is never within 5%, unless it is right.
    let run = unnumbered("15m", &format!(r#"{{ rate = "3/s", {LOGNORMAL} }}"#), &format!("{estimating}, {plain}"));
    assert_near(run.mean("e", "latency_mean_s") / run.mean("q", "latency_mean_s"), 1.0, 0.05);
}

#[test]
fn quality_names_the_rule_that_it_follows() {
    let handler = format!("handler = [{QUALITY}]");
    let ordered = format!("rate = '20/s', count = 4, in_order = true, {LOGNORMAL}");
    let desk = Desk::with(&on_source("3m", &ordered, COUNT_1S, &handler));
    let told = desk.ok("explain s.toml --window 2m --no-plots").out;
    assert!(told.contains("The handler followed the rule “the slowest source”, set to a patience of"), "{told}");
    desk.ok("run s.toml --out out");
    assert!(svg_text(&desk.read("out/timeline.svg")).contains("q followed"));
}

#[test]
fn a_missed_goal_names_its_cause() {
    let warning = |faults: &str, query: &str, keys: &str| {
        let handler = format!("handler = [{{ kind = 'quality', tolerance = 0, {keys} }}]");
        let source = format!("rate = '100/s', value = {{ kind = 'normal', mean = 9, sd = 2 }}, {LOGNORMAL}{faults}");
        Desk::with(&on_source("5m", &source, query, &handler)).ok("run s.toml --out out --no-plots").err
    };
    let retries = ", retry = { share = '2%', after = '100ms' }";
    assert!(warning(retries, COUNT_1S, "confidence = '90%'").contains("set `dedupe = true`"));
    assert!(!warning(retries, COUNT_1S, "dedupe = true").contains("duplicates"));
    assert!(warning("", COUNT_1S, "late = 'forward', confidence = '80%'").contains("Late events are forwarded"));
    let median = COUNT_1S.replace("\"count\"", "{ kind = 'quantile', q = 0.5 }");
    assert!(warning("", &median, "base = 'approximation'").contains("the error of the bins"));
}

#[test]
fn a_latency_budget_goes_to_the_slow_spells() {
    let source = format!(
        r#"{{ rate = "100/s", {LOGNORMAL}, cycle = "1m", phase = [{{ from = "50s", delay = {{ kind = "lognormal", median = "2s", sigma = 0.8 }} }}] }}"#
    );
    let handlers =
        r#"{ name = "q", kind = "quality", latency = "1s" }, { name = "fixed", kind = "timeout", wait = "1s" }"#;
    let run = unnumbered("30m", &source, handlers);
    assert_near(run.mean("q", "latency_mean_s"), 1.0, 0.03);
    assert!(run.mean("q", "first_error") < 0.75 * run.mean("fixed", "first_error"));
}

#[test]
fn a_latency_budget_is_not_spent_on_a_window_whose_only_event_comes_very_late() {
    let parts =
        r#"{ kind = "constant", value = "500ms", weight = 0.99 }, { kind = "constant", value = "10m", weight = 0.01 }"#;
    let source = format!(r#"{{ rate = "1/10s", delay = {{ kind = "mixture", parts = [{parts}] }} }}"#);
    let run = unnumbered("10h", &source, r#"{ name = "q", kind = "quality", latency = "1s" }"#);
    assert!(run.mean("q", "latency_mean_s") < 1.05 && run.mean("q", "first_exact") > 0.98);
}

#[test]
fn a_missed_goal_is_warned_of() {
    // The first ten windows have shown no delay, so nothing can foresee that the next ten each lose an event.
    let on_time = (0..20).map(|second| format!("{second}.5,{second}.5,1 "));
    let rows: String = on_time.chain((10..20).map(|second| format!("{second}.6,100,1 "))).collect();
    let desk = Desk::with(&on_rows(
        &format!("event_time,arrival_time,value {rows}"),
        COUNT_1S,
        &format!("handler = [{QUALITY}]"),
    ));
    let warnings = desk.ok("run s.toml --out out --no-plots").err;
    assert!(warnings.contains("q: it misses its goal of 95% of first results within 1%, and gets 50%"), "{warnings}");
}

#[test]
fn a_dynamic_buffer_waits_for_the_mean_delay_plus_its_margin() {
    // Delays of 1 s and 3 s have a mean of 2 s and a deviation of 1 s, so the wait is 4 s and 0 to 10 s closes at 14 s.
    let handler = r#"handler = [{ name = "d", kind = "dynamic-buffer", margin = 2 }]"#;
    let run = Run::new(&on_rows("event_time,arrival_time,value 1,2,5 5,8,7 20,22,1", SUM_10S, handler), "--detail");
    assert_eq!((run.mean("d", "latency_mean_s"), run.mean("d", "first_exact")), (4.0, 1.0));
}

#[test]
fn an_adwin_watermark_moves_only_when_the_delays_drift() {
    // The warm-up sets the bound to 1 s. From second 300 on, events take 3 s. The detector tests at each 32nd event
    // after the warm-up, and finds the drift with the event of second 329, so the watermark goes to 328 s.
    let rows: String = (0..340).map(|time| format!("{time},{},1 ", time + if time < 300 { 1 } else { 3 })).collect();
    let handler = r#"handler = [{ name = "a", kind = "adwin-watermark", warmup = 10 }]"#;
    let run = Run::new(&on_rows(&format!("event_time,arrival_time,value {rows}"), SUM_10S, handler), "--detail");
    let results: Vec<_> = run.table("emissions").into_iter().filter(|row| row.text("kind") == "result").collect();
    assert_eq!(results.len(), 32);
    assert!(results.iter().all(|row| row.text("at_ns") == "332000000000"), "{:?}", results[0]);
}

#[test]
fn a_latency_budget_takes_no_confidence() {
    let handler = "handler = [{ kind = 'quality', latency = '1s' }]";
    let desk = Desk::with(&on_source("10s", "rate = '10/s'", COUNT_1S, handler));
    desk.ok("check s.toml");
    desk.refuses("check s.toml --set handler.0.confidence=95%", &["Remove `confidence`"]);
}
