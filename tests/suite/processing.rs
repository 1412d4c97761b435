//! Steps that take time: cases worked by hand, queueing theory, the verdicts, and what is shown of it.

use straggler::{Event, Family, Handler, Kind, Nanos, Operator, Registry, Scenario};

use crate::common::*;

/// One setting, `h`, that sums windows of 10 s.
fn by_hand(rows: &str, processing: &str, handler: &str) -> String {
    let rest = format!("processing = {{ {processing} }}\nhandler = [{{ name = 'h', {handler} }}]");
    on_rows(&format!("event_time,arrival_time,key {rows}"), SUM_10S, &rest)
}

fn detailed(rows: &str, processing: &str, handler: &str) -> Run {
    Run::new(&by_hand(rows, processing, handler), "--detail")
}

fn read_times(run: &Run) -> Vec<f64> {
    run.table("events").iter().map(|row| row.number("processed_ns") / SECOND).collect()
}

const WATERMARK: &str = "kind = 'watermark', bound = '0s'";
const TIMEOUT: &str = "kind = 'timeout', wait = '0s'";

#[test]
fn events_wait_their_turn_and_emissions_leave_one_after_another() {
    // Each event takes 2 s to read and 1 s to add. Three come at once, so two wait, for 3 s and 6 s.
    // The fourth closes two windows, whose results take 4 s each. The fifth waits for those, from 25 s to 31 s.
    let run = detailed(
        "0,0,a 0,0,b 0,0,a 20,20,a 25,25,a 50,100,a",
        "event = '2s', update = '1s', emission = '4s'",
        WATERMARK,
    );
    assert_eq!(read_times(&run), [0.0, 3.0, 6.0, 20.0, 31.0, 100.0]);
    assert_eq!(
        run.story("h"),
        ["result a0..10=2@27", "result b0..10=1@31", "result a20..30=2@107", "flush a50..60=1@111"]
    );
    assert_eq!(["queue_mean_s", "peak_backlog", "load"].map(|score| run.mean("h", score)), [2.5, 2.0, 0.34]);
}

#[test]
fn with_no_table_nothing_waits() {
    let run = Run::new(&by_hand("0,0,a 0,0,b 20,21,a", "", WATERMARK).replace("processing = {  }", ""), "--detail");
    assert_eq!(read_times(&run), [0.0, 0.0, 21.0]);
    assert_eq!(["queue_mean_s", "peak_backlog", "load"].map(|score| run.mean("h", score)), [0.0; 3]);
}

#[test]
fn an_overdue_timer_goes_before_the_waiting_events_and_one_that_is_just_due_after_the_first() {
    // The worker is busy from 8 s to 11 s, or to just 10 s. The event of 9 s waits, and the window's timer is at 10 s.
    let rows = "0,0,a 8,8,a 9,9,a 30,30,a";
    assert_eq!(detailed(rows, "event = '3s'", TIMEOUT).story("h")[0], "result a0..10=2@11");
    assert_eq!(detailed(rows, "event = '2s'", TIMEOUT).story("h")[0], "result a0..10=3@12");
}

#[test]
fn a_pause_holds_up_events_timers_and_work_that_has_begun() {
    // The result is half written at 11 s, and the rest follows at 16 s.
    let run =
        detailed("0,0,a 10,10,a 12,12,a 40,40,a", "emission = '2s', pause = { from = '11s', lasts = '5s' }", WATERMARK);
    assert_eq!((&*run.story("h")[0], read_times(&run)[2]), ("result a0..10=1@17", 17.0));
    assert_eq!(run.mean("h", "load"), 6.0 / 40.0);

    // A pause counts from the first arrival, at 101 s, and comes again.
    let run = detailed(
        "101,101,a 106,106,a 126,126,a 140,140,a",
        "pause = { from = '4s', lasts = '7s', every = '20s' }",
        TIMEOUT,
    );
    assert_eq!(read_times(&run), [101.0, 112.0, 132.0, 140.0]);
    assert_eq!(run.fates("h"), ["on_time", "dropped", "dropped", "on_time"]);
}

#[test]
fn the_clock_stops_once_the_queue_is_empty() {
    // The last event arrives at 3 s, and is read at 9 s. So the timer at 10 s still runs.
    let run = detailed("0,0,a 1,1,a 2,2,a 3,3,a", "event = '3s'", TIMEOUT);
    assert_eq!(run.story("h"), ["result a0..10=4@12"]);
}

#[test]
fn the_time_of_the_flush_makes_no_window_overdue() {
    let run = detailed("0,0,a 10,10,a 19,19,b 19,19,c 19,19,d", "emission = '1s'", WATERMARK);
    assert_eq!(run.story("h").last().unwrap(), "flush d10..20=1@23");
    assert_eq!(["flushed", "overdue"].map(|score| run.mean("h", score)), [4.0, 0.0]);
}

#[test]
fn a_tick_and_a_batch_that_start_late_still_happen() {
    // The worker is busy from 11 s to 16 s, over the tick at 15 s.
    let rows = "0,0,a 11,11,a 40,40,a";
    let run = detailed(rows, "event = '5s'", "kind = 'watermark', bound = '0s', interval = '15s'");
    assert_eq!(run.story("h")[0], "result a0..10=1@16");

    // The run of 20 s starts at 23 s. It still reaches back from 10 s, so it takes the late event.
    let run = detailed("0,0,a 5,18,a 40,40,a", "event = '5s'", "kind = 'lookback', every = '10s', lookback = '1s'");
    assert_eq!(run.story("h")[..2], ["result a0..10=1@10", "correction a0..10=2@23"]);

    // After a pause, one run makes up for those that were missed, back from the last that happened.
    let run = detailed(
        "0,0,a 2,2,a 50,50,a",
        "pause = { from = '9s', lasts = '25s' }",
        "kind = 'lookback', every = '10s', lookback = '1s'",
    );
    assert_eq!(run.story("h")[0], "result a0..10=2@34");
}

#[test]
fn recomputing_pays_for_the_whole_window_at_each_correction() {
    let rows = "event_time,arrival_time 1,1 2,2 3,3 12,12 4,13 5,14 30,30";
    let costs = |query: &str, keys: &str| {
        let run =
            Run::new(&on_rows(rows, query, &format!("handler = [{{ name = 'h', kind = 'speculation', {keys} }}]")), "");
        ["work", "peak_state"].map(|score| run.mean("h", score))
    };
    assert_eq!(costs(SUM_10S, "revise = 'update'"), [7.0, 3.0]);
    // Five events are on time. The late ones make the first window 4 and 5 events long. All seven are kept.
    assert_eq!(costs(SUM_10S, "revise = 'recompute'"), [5.0 + 4.0 + 5.0, 3.0 + 7.0]);
    // Under a throttle, the two make one correction.
    assert_eq!(costs(SUM_10S, "revise = 'recompute', throttle = '5s'")[0], 5.0 + 5.0);
    let sessions = "window = { kind = 'session', gap = '3s' }, aggregate = 'sum'";
    assert_eq!(costs(sessions, "revise = 'recompute'"), [5.0 + 4.0 + 5.0, 3.0 + 7.0]);
}

#[test]
fn the_mean_wait_is_that_of_m_d_1_and_the_worker_is_busy_for_its_share() {
    // By Pollaczek and Khinchine, the mean wait is `service * load / (2 * (1 - load))`.
    for (service, margin) in [(0.003, 0.03), (0.006, 0.04), (0.008, 0.08)] {
        let rest =
            format!("replications = 4\nprocessing.event = '{service}s'\nhandler = [{{ name = 'h', {WATERMARK} }}]");
        let run = Run::new(&on_source("1000s", "rate = '100/s'", COUNT_1S, &rest), "");
        let load = 100.0 * service;
        assert_near(run.mean("h", "load") / load, 1.0, 0.01);
        assert_near(run.mean("h", "queue_mean_s") / (service * load / (2.0 * (1.0 - load))), 1.0, margin);
    }
}

#[test]
fn random_pauses_cost_what_theory_says_and_are_the_same_for_all_settings() {
    // The pipeline is down for a fifth of the time, and what is left of such a pause is 2 s on average.
    let rest = "replications = 2\nprocessing.pause = { lasts = '2s', every = '10s', random = true }
                handler = [{ name = 'a', kind = 'mp-k-slack' }, { name = 'b', kind = 'timeout', wait = '1s' }]";
    let run = Run::new(&on_source("30000s", "rate = '1/s', timing = 'regular'", COUNT_1S, rest), "");
    assert_near(run.mean("a", "queue_mean_s"), 0.4, 0.04);
    let waits = column(&run.table("runs"), "queue_mean_s");
    assert!(waits[..2] == waits[2..] && waits[0] != waits[1], "{waits:?}");
}

/// A hundred events a second, with delays of 1 s on average, and a sink that takes 25 writes a second.
fn behind_a_slow_sink(source: &str, handlers: &str) -> String {
    let source = format!("rate = '100/s', delay = {{ kind = 'exponential', mean = '1s' }}{source}");
    let score = "score = { tolerance = '100%', warmup = '30s', cooldown = '30s' }";
    on_source("4m", &source, COUNT_1S, &format!("{score}\nprocessing.emission = '40ms'\nhandler = [{handlers}]"))
}

/// Under a wait of `w`, a window gets `100 exp(-w) (1 - exp(-1))` late events. Each is a write, as is its result.
fn least_wait_under(load: f64) -> f64 {
    (100.0 * (1.0 - (-1f64).exp()) / (25.0 * load - 1.0)).ln()
}

#[test]
fn an_overloaded_setting_is_marked_and_never_the_best() {
    // Its only rival is far slower.
    let handlers =
        "{ name = 'eager', kind = 'speculation', wait = '700ms' }, { name = 'slow', kind = 'timeout', wait = '29s' }";
    let desk = Desk::with(&behind_a_slow_sink("", handlers));
    let Outcome { out, err, .. } = desk.ok("run s.toml --out out");
    let summary = desk.csv("out/summary.csv");
    assert!(summary[0].number("load") > 1.0 && summary[0].number("waiting_mean_s") < 29.0);
    assert_eq!([column(&summary, "overloaded"), column(&summary, "frontier")], [["true", "false"], ["false", "true"]]);
    assert!(out.contains("eager ! overloaded") && out.contains("slow is the fastest"), "{out}");
    assert!(err.contains("eager: it is overloaded") && err.contains("`throttle`"), "{err}");
    for figure in ["scorecard", "latency", "tradeoff", "backlog"] {
        assert!(svg_text(&desk.read(&format!("out/{figure}.svg"))).contains("overloaded"), "{figure}");
    }
    assert!(svg_text(&desk.read("out/backlog.svg")).contains("“eager” cannot keep up"));
    assert!(desk.ok("compare out --out compared").out.contains("overloaded"));
}

#[test]
fn a_handler_that_only_overload_keeps_from_the_goal_says_so() {
    // A short bound drops events, and a long one has more to add up than there is time for.
    let rest = "score = { tolerance = '1%', cooldown = '30s' }\nprocessing.update = '15ms'
                handler = [{ kind = 'watermark', bound = { search = ['0s', '20s'] } }]";
    let desk = Desk::with(&on_source(
        "5m",
        "rate = '100/s', delay = { kind = 'uniform', min = '0s', max = '12s' }",
        COUNT_1S,
        rest,
    ));
    let Outcome { out, err, .. } = desk.ok("run s.toml --no-plots --out out");
    assert!(out.contains("watermark *") && err.contains("it is overloaded"), "{out}{err}");
    assert!(desk.ok("compare out --out compared").out.contains("overloaded"));
}

#[test]
fn speculation_waits_as_little_as_keeps_the_load_under_its_limit() {
    let handlers = "{ kind = 'speculation', load = ['30%', '70%'] }";
    let summary = Run::new(&behind_a_slow_sink("", handlers), "").table("summary");
    for (row, limit) in summary.iter().zip([0.3, 0.7]) {
        assert_eq!(row.number("load_parameter"), limit);
        assert!((0.9 * limit..limit).contains(&row.number("load")), "{row:?}");
        // Its watermark trails the newest event, which is some 0.13 s old, and a result takes 0.04 s to write.
        assert_near(row.number("waiting_mean_s"), least_wait_under(limit) + 0.04, 0.15);
    }
}

#[test]
fn a_load_that_is_too_high_for_its_limit_or_for_the_time_between_pauses_is_warned_of() {
    let warnings = |processing: &str, load: &str| {
        let rest = format!("processing = {{ {processing} }}\nhandler = [{{ kind = 'speculation', load = '{load}' }}]");
        Desk::with(&on_source("5m", "rate = '10/s', timing = 'regular'", COUNT_1S, &rest))
            .ok("run s.toml --no-plots --out out")
            .err
    };
    assert!(warnings("event = '60ms'", "50%").contains("its load is 60%, over its limit"));
    assert!(
        warnings("event = '60ms', pause = { lasts = '5s', every = '10s' }", "70%")
            .contains("up for only 50% of the time")
    );
    assert!(!warnings("event = '60ms', pause = { lasts = '3s', every = '10s' }", "70%").contains("warning"));
}

#[test]
fn speculation_stops_waiting_once_the_worker_has_room() {
    let calm = ", phase = [{ from = '1m', delay = { kind = 'exponential', mean = '10ms' } }]";
    let scenario = behind_a_slow_sink(
        calm,
        "{ name = 'h', kind = 'speculation', load = '70%' }, { name = 'eager', kind = 'speculation' }",
    );
    let run = Run::new(&scenario, "--set score.warmup=3m");
    assert_eq!(run.mean("h", "waiting_mean_s"), run.mean("eager", "waiting_mean_s"));
}

#[test]
fn a_search_finds_the_dip_between_a_long_queue_and_a_long_wait() {
    let sweep = "{ name = 'swept', kind = 'speculation', wait = { from = '0.7s', to = '1.5s', steps = 41 } }";
    for range in ["['0s', '5s']", "['0s', '52w']", "['850ms', '1m']"] {
        let handlers = format!("{{ name = 'searched', kind = 'speculation', wait = {{ search = {range} }} }}, {sweep}");
        let summary = Run::new(&behind_a_slow_sink("", &handlers), "--set stream.duration=90s").table("summary");
        let [searched, swept] = ["searched", "swept"].map(|handler| {
            let coping = summary.iter().filter(|row| {
                row.text("handler") == handler && row.text("overloaded") == "false" && row.text("stalled") == "false"
            });
            coping.map(|row| row.number("waiting_mean_s")).fold(f64::INFINITY, f64::min)
        });
        assert!(searched <= 1.01 * swept, "{range}: {searched} against {swept}");
    }
}

/// Its timer runs each second, and does `updates` of work. It fails if it is told another load than it has made.
struct Ticking {
    updates: u64,
    ticks: u64,
}

impl Handler for Ticking {
    fn on_start(&mut self, operator: &mut Operator) {
        operator.wake_at(operator.now());
    }

    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        let load = operator.load();
        if (load.busy, load.elapsed) != ((self.ticks * self.updates) as Nanos * 1_000_000_000, event.time()) {
            operator.fail(format!("{load:?}"));
        }
        operator.discard(event);
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        self.ticks += 1;
        operator.charge(self.updates);
        operator.wake_at(operator.now() + 1_000_000_000);
    }
}

#[test]
fn an_own_handler_sees_its_load_and_cannot_starve_the_queue_for_ever() {
    let mut registry = Registry::default();
    registry.add(Kind::new("ticking", Family::Custom, "", |_, _| Ok(Ticking { updates: 2, ticks: 0 }))).unwrap();
    let text = by_hand("0,0,a 5,5,a 9,9,a", "update = '1s'", "kind = 'ticking'");
    let results = Scenario::from_toml(&text).unwrap().run(&registry).unwrap();
    // One timer is on time, and 10,000 go ahead of the events.
    assert_eq!(results.mean("", "h", "work"), Some(2.0 * 10_001.0));
    assert_eq!(results.mean("", "h", "dropped"), Some(3.0));
}

struct Spendthrift;

impl Handler for Spendthrift {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        operator.charge(u64::MAX);
        operator.pass(event);
    }
}

#[test]
fn the_largest_charge_does_not_overflow_the_work() {
    let mut registry = Registry::default();
    registry.add(Kind::new("spendthrift", Family::Custom, "", |_, _| Ok(Spendthrift))).unwrap();
    let text = by_hand("0,0,a 5,5,a 9,9,a", "event = '1s'", "kind = 'spendthrift'");
    let results = Scenario::from_toml(&text).unwrap().run(&registry).unwrap();
    assert_eq!(results.mean("", "h", "work"), Some(2f64.powi(63)));
}

#[test]
fn explain_says_when_an_event_waited() {
    let desk = Desk::with(&by_hand("0,0,a 8,8,a 9,9,a 30,30,a", "event = '3s', emission = '1s'", TIMEOUT));
    let words = |out: String| Vec::from_iter(out.split_whitespace()).join(" ");
    let table = words(desk.ok("explain s.toml --out steps").out);
    assert!(table.contains("11 s timer 11 s waited 1 s for the worker result at 12 s: a, 0 to 10 s = 2"), "{table}");
    assert!(table.contains("12 s #3 a: 1 9 s <12 s waited 3 s for the worker; dropped"), "{table}");
    let story = words(desk.ok("explain s.toml --window 5s --out story").out);
    for part in ["had waited 1 s for the worker", "1 event of its own still unread", "dropped, after it waited 3 s"] {
        assert!(story.contains(part), "{story}");
    }
    let figure = svg_text(&desk.read("story/explain.svg"));
    assert!(figure.contains("Processing time") && figure.contains("#3 a: 1, dropped"), "{figure}");
}

#[test]
fn what_cannot_work_is_refused_or_warned_of() {
    let desk = |processing: &str, handler: &str| Desk::with(&by_hand("0,0,a 9,9,a", processing, handler));
    for (processing, handler, parts) in [
        ("emissions = '1s'", TIMEOUT, &["line 2", "Did you mean `emission`"][..]),
        ("event = '-1s'", TIMEOUT, &["line 2", "zero or more"]),
        ("pause = { from = '1s' }", TIMEOUT, &["line 2", "lasts"]),
        ("pause = { lasts = '1ns', every = '2ns' }", TIMEOUT, &["line 2", "repeat less often"]),
        ("event = '10000w'", TIMEOUT, &["limit of the clock", "[processing]"]),
        ("", "kind = 'timeout', wait = '1s', revise = 'recompute'", &["line 3", "late = \"correct\""]),
        ("", "kind = 'lookback', every = '1s', lookback = '1s', revise = 'recompute'", &["Remove `revise`"]),
        ("", "kind = 'speculation', wait = '1s', load = '80%'", &["`wait` and `load`"]),
    ] {
        desk(processing, handler).refuses("run s.toml --no-plots --out out", parts);
    }
    assert!(
        desk("pause = { from = '1h', lasts = '1s' }", TIMEOUT)
            .ok("check s.toml")
            .err
            .contains("after the stream's end")
    );
    let without = by_hand("0,0,a", "", "kind = 'speculation', load = '80%'").replace("processing = {  }", "");
    assert!(Desk::with(&without).ok("check s.toml").err.contains("Add a [processing] table"));
}

/// The summary's row of a handler's fastest setting that has this share within the tolerance, in one variant.
fn fastest<'a>(summary: &'a [Row], variant: &str, handler: &str, within: f64) -> &'a Row {
    let own = summary.iter().filter(|row| row.text("variant").ends_with(variant) && row.text("handler") == handler);
    let accurate = own.filter(|row| row.text("stalled") == "false" && row.number("first_within") >= within);
    accurate.min_by(|a, b| a.number("waiting_mean_s").total_cmp(&b.number("waiting_mean_s"))).unwrap()
}

#[test]
fn behind_a_slow_sink_speculation_goes_from_the_fastest_to_overloaded_and_can_be_saved() {
    let summary = Run::shipped("slow-sink", "--set replications=1").table("summary");
    let handlers = ["speculation", "mp-k-slack", "throttled", "load under 80%"];
    let [calm, wild] = ["=50ms", "=1s"].map(|variant| handlers.map(|handler| fastest(&summary, variant, handler, 0.9)));
    let latency = |row: &Row| row.number("waiting_mean_s");
    assert!(calm.iter().all(|row| latency(calm[0]) <= latency(row)) && 5.0 * latency(calm[0]) < latency(calm[1]));
    assert_eq!(wild.map(|row| row.text("overloaded")), ["true", "false", "false", "false"]);
    assert!(latency(wild[0]) > 10.0 * latency(wild[1]));
    for saved in &wild[2..] {
        assert!(
            5.0 * latency(saved) < latency(wild[1]) && saved.number("load") < 0.8 && saved.number("final_exact") == 1.0
        );
    }
}

#[test]
fn after_a_pause_the_clock_drops_the_backlog_and_event_time_loses_nothing() {
    let run = Run::shipped("catching-up", "");
    assert_eq!(["dropped", "first_exact"].map(|score| run.mean("watermark bound=1s", score)), [0.0, 1.0]);
    // A minute's events wait, and a quarter of a minute's more come while they are read.
    assert_near(run.mean("timeout wait=1s", "peak_backlog"), 6000.0, 150.0);
    assert!((6000.0..7500.0).contains(&run.mean("timeout wait=1s", "dropped")));
    let without = Run::shipped("catching-up", "--set processing.pause=[] --set processing.event=0s");
    assert_eq!(without.mean("timeout wait=1s", "dropped"), 0.0);
}

#[test]
fn sorting_and_statistics_cost_latency_once_the_worker_is_busy() {
    let summary = Run::shipped("busy-worker", "").table("summary");
    let over_watermark = |variant: &str, handler: &str| {
        let [own, plain] =
            [handler, "watermark"].map(|handler| fastest(&summary, variant, handler, 0.9).number("waiting_mean_s"));
        own / plain
    };
    assert!(over_watermark("=0.5ms", "k-slack") < 1.03 && over_watermark("=0.5ms", "quality") < 1.03);
    assert!(over_watermark("=1.7ms", "k-slack") < 1.03 && over_watermark("=1.7ms", "quality") > 1.1);
    assert!(over_watermark("=4.9ms", "k-slack") > 1.3);
    let busiest = summary.iter().filter(|row| row.text("variant").ends_with("=4.9ms") && row.text("kind") == "quality");
    assert_eq!(busiest.map(|row| row.text("overloaded")).min(), Some("true"));
}
