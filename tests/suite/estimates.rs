//! The estimator behind `histogram`, and answers before a window's end. `operator.rs` has a handler's own estimates.

use crate::common::*;

const HEAD: &str = "event_time,arrival_time,value,key";
const AT_ONCE: &str = "handler = [{ name = 'h', kind = 'histogram', wait = 0 }]";
const SLOW: &str = "delay = { kind = 'lognormal', median = '2s', sigma = 0.8 }";
const SPREAD: &str = "value = { kind = 'lognormal', median = 10, sigma = 1 }";
const WAITS: [&str; 5] = ["0s", "500ms", "1s", "2s", "6s"];

/// Windows of 10 s. `events` gives each one's as its value, its key, and when it arrives after the window's start.
fn by_hand(windows: i32, events: impl Fn(i32) -> Vec<(i32, &'static str, i32)>, rest: &str) -> Run {
    let row = |start: i32, (value, key, after)| format!("{},{},{value},{key} ", start + 1, start + after);
    let rows: String =
        (0..windows).flat_map(|number| events(number).into_iter().map(move |event| row(10 * number, event))).collect();
    Run::new(&on_rows(&format!("{HEAD} {rows}"), SUM_10S, rest), "--detail")
}

/// The first result of each window of a key, with its interval.
fn firsts(run: &Run, key: &str) -> Vec<String> {
    let tell = |row: &Row| match ["first_value", "first_low", "first_high"].map(|column| row.text(column)) {
        [value, "", ""] => value.into(),
        [value, low, high] => format!("{value} in {low}..{high}"),
    };
    run.table("windows").iter().filter(|row| row.text("key") == key).map(tell).collect()
}

/// `timeout` and `histogram` at each of `waits`, on ten minutes of these sources.
fn race(stream: &str, query: &str, waits: &[&str]) -> Run {
    let handlers = ["timeout", "histogram"].map(|kind| format!("{{ kind = '{kind}', wait = {waits:?} }}")).join(", ");
    let score = "score = { warmup = '90s', cooldown = '30s' }";
    Run::new(
        &format!(
            "seed = 5\nstream = {{ duration = '10m', {stream} }}\nquery = {{ {query} }}\n{score}\nhandler = [{handlers}]"
        ),
        "",
    )
}

fn one_source(keys: &str) -> String {
    format!("source = [{{ rate = '100/s', {LOGNORMAL}{keys} }}]")
}

fn errors(run: &Run, wait: &str) -> [f64; 2] {
    ["histogram", "timeout"].map(|kind| run.mean(&format!("{kind} wait={wait}"), "first_error"))
}

/// It is never much worse than no guess, and its intervals are honest.
#[track_caller]
fn assert_is_sound(run: &Run, waits: &[&str], most: f64) {
    for wait in waits {
        let ([guessed, plain], coverage) = (errors(run, wait), run.mean(&format!("histogram wait={wait}"), "coverage"));
        assert!(guessed <= most * plain && coverage >= 0.9, "at {wait}: {guessed} for {plain}, with {coverage} held");
    }
}

#[test]
fn it_guesses_once_three_windows_agree() {
    let run = by_hand(5, |_| vec![(6, "a", 2), (2, "a", 13)], AT_ONCE);
    assert_eq!(firsts(&run, "a"), ["6", "6", "6", "8 in 8..8", "8 in 8..8"]);
}

#[test]
fn one_odd_window_does_not_make_it_guess() {
    let run =
        by_hand(6, |number| [vec![(13, "a", 2)], vec![(26, "a", 13); usize::from(number == 0)]].concat(), AT_ONCE);
    assert!(firsts(&run, "a").iter().all(|first| first.starts_with("13")), "{:?}", firsts(&run, "a"));
}

#[test]
fn it_learns_from_values_and_not_from_rows() {
    // Half of the rows are late. But they are a refund of a tenth for one key, and nine tenths of the other's sum.
    let run = by_hand(5, |_| vec![(80, "a", 2), (-8, "a", 13), (1, "b", 2), (9, "b", 13), (4, "c", 2)], AT_ONCE);
    assert_eq!(["a", "b", "c"].map(|key| firsts(&run, key)[4].clone()), ["72 in 72..72", "10 in 10..10", "4 in 4..4"]);
}

#[test]
fn one_huge_row_does_not_spoil_the_guesses() {
    let events =
        |number| [vec![(100, "a", 2), (10, "a", 13)], vec![(1_000_000, "a", 2); usize::from(number == 8)]].concat();
    let run = by_hand(12, events, AT_ONCE);
    let values: Vec<_> =
        run.table("windows").iter().map(|row| row.number("first_value") - row.number("truth")).collect();
    // The window with that row counts as four times the usual size, and its neighbours take no notice.
    assert!(values[8].abs() < 20.0 && values[9..].iter().all(|error| error.abs() < 1.0), "{values:?}");
}

#[test]
fn a_surprise_does_not_blow_later_intervals_up() {
    let source = format!("rate = '20/s', {LOGNORMAL}, outage = {{ lasts = '20s' }}");
    let handler = "replications = 3\nhandler = [{ kind = 'histogram', wait = ['1s', '3s'] }]";
    let windows = Run::new(&on_source("5m", &source, COUNT_1S, handler), "--detail").table("windows");
    let highs = windows.iter().filter(|row| !row.text("first_high").is_empty()).map(|row| row.number("first_high"));
    assert!((30.0..100.0).contains(&highs.fold(0.0, f64::max)));
}

#[test]
fn the_unit_of_the_values_makes_no_difference() {
    let error = |value| {
        let run = race(
            &one_source(&format!(", value = {{ kind = 'constant', value = {value} }}")),
            &COUNT_1S.replace("count", "sum"),
            &["0s", "1s"],
        );
        errors(&run, "0s")[0]
    };
    ["1e-90", "1e90"].into_iter().for_each(|value| assert_near(error(value), error("1"), 1e-4));
}

#[test]
fn it_answers_windows_that_are_still_empty_until_they_stop_filling() {
    let rest = format!("{AT_ONCE}\nscore = {{ drain = '1d' }}");
    let run = by_hand(30, |_| vec![(5, "a", 13)], &rest);
    assert_eq!((firsts(&run, "a")[0].as_str(), firsts(&run, "a")[29].as_str()), ("", "5 in 5..5"));
    assert!((1.0..10.0).contains(&run.mean("h", "spurious")), "{:?}", run.story("h"));
}

#[test]
fn steady_counts_are_near_the_best_that_can_be() {
    let run = race(&one_source(""), COUNT_1S, &WAITS);
    assert_is_sound(&run, &WAITS, 1.1);
    // The missing events are a Poisson count with a mean of 27.1. No guess is nearer to that than 0.8 / sqrt(27.1).
    let [guessed, plain] = errors(&run, "0s");
    assert_near(guessed / plain, 0.153, 0.025);
}

#[test]
fn changing_delays_do_not_spoil_it() {
    let shift = format!(", phase = [{{ from = '4m', {SLOW} }}, {{ from = '6m', {LOGNORMAL} }}]");
    let flicker = format!(", cycle = '45s', phase = [{{ from = '38s', {SLOW} }}]");
    for change in [shift, flicker] {
        let run = race(&one_source(&change), COUNT_1S, &WAITS);
        assert_is_sound(&run, &WAITS, 1.1);
        assert_is_sound(&run, &["0s"], 0.4);
    }
}

#[test]
fn late_refunds_are_subtracted() {
    let value = |mean| format!("value = {{ kind = 'normal', mean = {mean}, sd = 10 }}");
    let sources = format!(
        "source = [{{ rate = '80/s', {LOGNORMAL}, {} }}, {{ rate = '30/s', {SLOW}, {} }}]",
        value(50),
        value(-50)
    );
    let run = race(&sources, &COUNT_1S.replace("count", "sum"), &WAITS);
    assert_is_sound(&run, &WAITS, 1.1);
    assert_is_sound(&run, &["1s"], 0.4);
}

#[test]
fn a_sum_that_is_mostly_of_zeros_keeps_its_intervals_narrow() {
    let rare = "value = { kind = 'constant', value = 1 }";
    let sources = format!(
        "source = [{{ rate = '20/s', {LOGNORMAL}, {} }}, {{ rate = '0.1/s', {SLOW}, {rare} }}]",
        rare.replace('1', "0")
    );
    let run = race(&sources, &COUNT_1S.replace("count", "sum"), &["0s", "1s"]);
    assert_is_sound(&run, &["0s", "1s"], 1.1);
    assert!(run.mean("histogram wait=0s", "interval_score") < 3.0);
}

#[test]
fn a_backlog_is_soon_forgotten() {
    let sources = format!(
        "source = [{{ rate = '50/s', {LOGNORMAL} }}, {{ rate = '50/s', {LOGNORMAL}, outage = {{ from = '1m', lasts = '3m' }} }}]"
    );
    let scenario = format!(
        "stream = {{ duration = '7m', {sources} }}\nquery = {{ {COUNT_1S} }}\nscore = {{ warmup = '270s' }}\n\
         handler = [{{ name = 'h', kind = 'histogram', wait = '2s' }}]"
    );
    assert!(Run::new(&scenario, "").mean("h", "first_error") < 0.002);
}

#[test]
fn a_join_with_few_events_of_each_key_is_left_alone() {
    let side = |name| format!("{{ name = '{name}', rate = '20/s', {LOGNORMAL} }}");
    let stream = format!("keys = 20, source = [{}, {}]", side("L"), side("R"));
    let waits = ["0s", "500ms"];
    assert_is_sound(
        &race(&stream, &format!("join = {{ left = 'L', right = 'R' }}, {COUNT_1S}"), &waits),
        &waits,
        1.001,
    );
}

#[test]
fn delays_far_longer_than_a_window_are_learned() {
    let stream = "source = [{ rate = '100/s', delay = { kind = 'lognormal', median = '20s', sigma = 0.3 } }]";
    assert_is_sound(&race(stream, &COUNT_1S.replace("1s", "200ms"), &["0s", "1s"]), &["0s"], 0.5);
}

#[test]
fn other_aggregates_keep_their_values_and_get_intervals() {
    let stream = one_source(&format!(", {SPREAD}, value_per_delay = 5"));
    for aggregate in ["'mean'", "'min'", "'max'"] {
        let run = race(&stream, &COUNT_1S.replace("\"count\"", aggregate), &["0s", "1s"]);
        assert_is_sound(&run, &["0s", "1s"], 1.0);
        assert_eq!(run.mean("histogram wait=0s", "compensated"), 0.0);
    }
}

#[test]
fn a_quantile_allows_for_its_bins_and_for_missing_events() {
    let handlers = "{ kind = 'histogram', wait = ['0s', '1m'], bins = [4, 1000] }";
    let run = steady(handlers, ", value_per_delay = 50", "{ kind = 'quantile', q = 0.6 }");
    let score = |wait, bins, score| run.mean(&format!("histogram wait={wait} bins={bins}"), score);
    assert_near(score("0s", 1000, "coverage"), 0.95, 0.025);
    // Nothing is missing after a minute. So the bins alone are in doubt, and with a bin for each value nothing is.
    assert!(score("1m", 4, "coverage") == 1.0 && score("1m", 4, "first_exact") < 0.5);
    assert_eq!([score("1m", 1000, "coverage"), score("1m", 1000, "interval_score")], [1.0, 0.0]);
}

#[test]
fn confidence_sets_the_interval_and_not_the_value() {
    let run = steady("{ kind = 'histogram', wait = '100ms', confidence = ['50%', '80%'] }", "", "'sum'");
    let [half, most] = ["50%", "80%"].map(|share| format!("histogram confidence={share}"));
    let [half, most] = [half, most].map(|label| label.replace("histogram", "histogram wait=100ms"));
    assert_eq!(run.mean(&half, "first_error"), run.mean(&most, "first_error"));
    assert_near(run.mean(&half, "coverage"), 0.5, 0.04);
    assert_near(run.mean(&most, "coverage"), 0.8, 0.04);
}

#[test]
fn an_estimated_count_is_whole_and_no_less_than_what_has_arrived() {
    let handlers =
        "handler = [{ name = 'h', kind = 'histogram', wait = 0 }, { name = 't', kind = 'timeout', wait = 0 }]";
    let windows = Run::new(&on_source("2m", &format!("rate = '30/s', {LOGNORMAL}"), COUNT_1S, handlers), "--detail")
        .table("windows");
    for (guessed, plain) in of(&windows, "h").into_iter().zip(of(&windows, "t")).skip(3) {
        let numbers = [
            plain.number("first_value"),
            guessed.number("first_low"),
            guessed.number("first_value"),
            guessed.number("first_high"),
        ];
        assert!(numbers.is_sorted() && numbers.iter().all(|number| number.fract() == 0.0), "{numbers:?}");
    }
}

#[test]
fn a_negative_wait_answers_before_the_end() {
    let handlers =
        "handler = [{ name = 't', kind = 'timeout', wait = '-4s' }, { name = 'h', kind = 'histogram', wait = '-4s' }]";
    let run = by_hand(5, |_| vec![(6, "a", 2), (1, "a", 6), (2, "a", 8)], handlers);
    assert_eq!([&run.story("t")[3], &run.story("h")[3]], ["result a30..40=7@36", "result a30..40=9@36"]);
    assert_eq!(["latency_mean_s", "waiting_mean_s"].map(|score| run.mean("h", score)), [-4.0, 0.0]);

    let waits = ["-1s", "-500ms"];
    assert_is_sound(&race(&one_source(""), COUNT_1S, &waits), &waits, 0.15);
}

#[test]
fn what_cannot_be_estimated_is_refused() {
    let sessions = "window = { kind = 'session', gap = '3s' }, aggregate = 'max'";
    for (query, keys, parts) in [
        (SUM_10S, "kind = 'timeout', wait = '-11s'", ["before it starts", "Use -10s or more"]),
        (SUM_10S, "kind = 'histogram', wait = '-11s'", ["before it starts", "Use -10s or more"]),
        (sessions, "kind = 'timeout', wait = '-1s'", ["negative `wait`", "tumbling"]),
        (SUM_10S, "kind = 'timeout', wait = { search = ['-1s', '1s'] }", ["below zero", "Start it at 0"]),
        (
            SUM_10S,
            "kind = 'timeout', wait = { from = '-1s', to = '1s', steps = 3, scale = 'log' }",
            ["log range", "zero"],
        ),
        (SUM_10S, "kind = 'histogram', wait = 0, confidence = '100%'", ["`confidence`", "95%"]),
    ] {
        let scenario = on_rows("event_time,arrival_time 1,1", query, &format!("handler = [{{ {keys} }}]"));
        Desk::with(&scenario).refuses("run s.toml --out out", &parts);
    }
}

#[test]
fn what_it_keeps_is_counted_and_bounded() {
    let state = |keys| {
        let run = race(&format!("keys = {keys}, {}", one_source("")), COUNT_1S, &["0s", "1s"]);
        run.mean("histogram wait=0s", "peak_state")
    };
    // Each key has 128 past windows, each with a copy and a look.
    // Its histogram of lateness has four bins for each doubling, up to 17 s.
    assert!((256.0..400.0).contains(&state(1)) && (4.0 * 256.0..4.0 * 400.0).contains(&state(4)));
}

#[test]
fn explain_draws_an_interval_that_holds_or_misses() {
    for (name, verdict) in
        [("five-families", "holds the truth"), ("lessons/7-compensation-misleads", "misses the truth")]
    {
        let desk = Desk::with(&std::fs::read_to_string(project(&format!("scenarios/{name}.toml"))).unwrap());
        desk.ok("explain s.toml --out out");
        let text = svg_text(&desk.read("out/lanes.svg"));
        assert!(text.contains(&format!("Its 95% interval {verdict}")) && text.contains("truth: "), "{text}");
    }
}
