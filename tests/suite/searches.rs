//! A search finds what a fine sweep would, on any number of threads and shards.

use crate::common::*;

const SCORE: &str = "replications = 3\nscore = { tolerance = '2%', warmup = '30s', cooldown = '30s' }";

fn scenario(handlers: &str) -> String {
    on_source("5m", &format!("rate = '30/s', {LOGNORMAL}"), COUNT_1S, &format!("{SCORE}\nhandler = [{handlers}]"))
}

fn fastest<'a>(rows: &'a [Row], handler: &str) -> &'a Row {
    let meets = |row: &&Row| row.text("stalled") == "false" && row.number("first_within") >= 0.95 - 1e-12;
    let accurate = rows.iter().filter(|row| row.text("handler") == handler).filter(meets);
    accurate.min_by(|a, b| a.number("waiting_mean_s").total_cmp(&b.number("waiting_mean_s"))).unwrap()
}

#[test]
fn a_search_agrees_with_a_fine_sweep_in_at_most_25_values() {
    // A range far too wide, a share near 1, a dial that turns the other way, and a count.
    for (handler, range, sweep) in [
        ("kind = 'timeout', wait", "['0s', '52w']", "{ from = '1s', to = '3s', steps = 1001 }"),
        ("kind = 'watermark', bound", "['1m', '0s']", "{ from = '1s', to = '3s', steps = 1001 }"),
        ("kind = 'percentile', of = 'delay', percentile", "[0, 1]", "{ from = 0.99, to = 1, steps = 101 }"),
        ("kind = 'aq-k-slack', tolerance", "['0.01%', '90%']", "{ from = 0.005, to = 0.05, steps = 46 }"),
        ("kind = 'count-buffer', capacity", "[0, 100000]", "{ from = 30, to = 80, steps = 51 }"),
    ] {
        let handlers = format!(
            "{{ name = 'search', {handler} = {{ search = {range} }} }}, {{ name = 'sweep', {handler} = {sweep} }}"
        );
        let rows = Run::new(&scenario(&handlers), "").table("summary");
        let [search, sweep] = ["search", "sweep"].map(|name| fastest(&rows, name).number("waiting_mean_s"));
        assert!(search <= 1.01 * sweep, "{handler}: {search} against {sweep}");
        assert!((3..=25).contains(&rows.iter().filter(|row| row.text("handler") == "search").count()), "{handler}");
    }
}

#[test]
fn a_search_finds_a_constant_delay() {
    // An event at each half second, 700 ms late: the one at 0.5 s comes 200 ms after its window's end.
    let rest = "score = { cooldown = '10s' }\nhandler = [{ kind = 'timeout', wait = { search = [0, '1h'] } }]";
    let run = Run::new(&on_source("2m", "rate = '2/s', timing = 'regular', delay = '700ms'", COUNT_1S, rest), "");
    assert!((0.2..=0.202).contains(&fastest(&run.table("summary"), "timeout").number("wait_s")));
}

#[test]
fn a_value_that_loses_every_event_is_the_quick_end() {
    let rest = "score = { cooldown = '1m' }\nhandler = [{ kind = 'timeout', wait = { search = [0, '20s'] } }]";
    let run = Run::new(&on_source("5m", "rate = '1/s', timing = 'regular', delay = '5s'", COUNT_1S, rest), "");
    assert!((4.0..=4.04).contains(&fastest(&run.table("summary"), "timeout").number("wait_s")));
}

#[test]
fn threads_and_shards_change_no_byte_of_a_search() {
    let handlers = "{ kind = 'timeout', wait = ['1s', '2s'] }, { kind = 'timeout', wait = { search = [0, '1s'] } }, \
                    { kind = 'dynamic-buffer', history = [100, 1000], margin = { search = [0, 20] } }";
    let desk = Desk::with(&(scenario(handlers) + "\n[vary]\n'stream.duration' = ['2m', '3m']"));
    desk.ok("run s.toml --out whole --threads 1");
    for shard in 0..4 {
        desk.ok(&format!("run s.toml --out {shard} --shard {shard}/4"));
    }
    desk.ok("merge 3 2 1 0 --out merged");
    assert!(desk.snapshot("whole") == desk.snapshot("merged"));
    let labels = column(&desk.csv("whole/summary.csv"), "setting");
    assert!(["timeout wait=1s", "timeout wait=1s (in 0s..1s)"].iter().all(|label| labels.contains(&label.to_string())));
    // With detail, each value is replayed and none is swept.
    desk.ok("run s.toml --out detailed --no-plots --detail");
    assert_eq!(desk.read("detailed/summary.csv"), desk.read("whole/summary.csv"));
    assert!(desk.ok("explain s.toml --setting dynamic-buffer --no-plots").out.contains("== dynamic-buffer history="));
}

#[test]
fn a_search_says_when_its_range_is_the_limit() {
    let attempt = |range: &str| {
        Desk::with(&scenario(&format!("{{ kind = 'timeout', wait = {{ search = {range} }} }}")))
            .ok("run s.toml --no-plots")
    };
    assert!(attempt("['5s', '1m']").err.contains("at an end of its range"));
    assert!(attempt("['0s', '100ms']").out.contains("Never accurate enough"));
    assert!(!attempt("['0s', '52w']").err.contains("warning"));
}

#[test]
fn a_bad_search_is_refused_with_its_remedy() {
    for (handler, remedy) in [
        ("kind = 'timeout', wait = { search = ['1s'] }", "the two ends of a range"),
        ("kind = 'timeout', wait = { search = ['1s', '1s'] }", "the two ends of a range"),
        ("kind = 'timeout', wait = ['1s', { search = [0, '1s'] }]", "Give it alone"),
        ("kind = 'watermark', bound = 0, strict = { search = [false, true] }", "this is no number"),
        ("kind = 'percentile', percentile = { search = [0, 1] }, history = { search = [1, 9] }", "only one search"),
        ("kind = 'quality', tolerance = 0, confidence = { search = [0, 0.9] }", "Use a share between them"),
    ] {
        Desk::with(&scenario(&format!("{{ {handler} }}"))).refuses("check s.toml", &["s.toml, line", remedy]);
    }
}
