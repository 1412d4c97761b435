//! Handlers from outside the crate that decide window by window and key by key. The cases are worked by hand.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use straggler::{
    Arguments, Event, Family, Grid, Handler, Interval, Kind, Nanos, Operator, Parameter, Registry, Scenario, Window,
};

use crate::common::*;

const SECONDS: Nanos = 1_000_000_000;

struct Scripted {
    grid: Option<Grid>,
    on_event: fn(Event, Option<Grid>, &mut Operator),
    on_window_timer: fn(Window, &mut Operator),
}

impl Handler for Scripted {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        (self.on_event)(event, self.grid, operator);
    }

    fn on_window_timer(&mut self, window: Window, operator: &mut Operator) {
        (self.on_window_timer)(window, operator);
    }
}

fn scripted(on_event: fn(Event, Option<Grid>, &mut Operator), on_window_timer: fn(Window, &mut Operator)) -> Kind {
    Kind::new("own", Family::Custom, "", move |_, context| {
        Ok(Scripted { grid: context.grid("").ok(), on_event, on_window_timer })
    })
}

fn registry(kind: Kind) -> Registry {
    let mut registry = Registry::default();
    registry.add(kind).unwrap();
    registry
}

/// Runs the command in this process, which is the one way to get an outside handler's detail.
fn run(kind: Kind, scenario: &str) -> Run {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let (desk, _guard) = (Desk::with(scenario), ONE_AT_A_TIME.lock());
    let words = [
        "straggler".into(),
        "run".into(),
        desk.path("s.toml"),
        "--out".into(),
        desk.path("out"),
        "--detail".into(),
        "--no-plots".into(),
    ];
    // The command takes over the panic hook, which the other tests need for their messages.
    let hook = Arc::new(std::panic::take_hook());
    let status = straggler::command_line(words.map(Into::into), &registry(kind));
    std::panic::set_hook(Box::new(move |panic| hook(panic)));
    assert_eq!(status, 0);
    Run(desk)
}

/// Closes a window on its second event.
fn closes_on_two(event: Event, grid: Option<Grid>, operator: &mut Operator) {
    let windows: Vec<_> = grid.unwrap().windows_of(&event).collect();
    operator.pass(event);
    for window in windows {
        if operator.value_of(&window).is_some_and(|value| value.number() >= 2.0) {
            operator.close(&window);
        }
    }
}

#[test]
fn a_window_that_is_closed_alone_meets_each_late_policy() {
    let rows = "event_time,arrival_time,key 1,1,a 2,2,b 3,3,a 4,4,a 5,5,b 6,9,c";
    let policies = ["'drop'", "'correct'", "'quarantine', reconcile = '7s'", "'forward'"];
    let handlers: Vec<_> = policies
        .iter()
        .enumerate()
        .map(|(name, late)| format!("{{ name = '{name}', kind = 'own', late = {late} }}"))
        .collect();
    let scenario = on_rows(
        rows,
        "window = { kind = 'tumbling', size = '10s' }, aggregate = 'count'",
        &format!("handler = [{}]", handlers.join(", ")),
    );
    let run = run(scripted(closes_on_two, |_, _| {}), &scenario);
    let (a, b, c) = ("result a0..10=2@3", "result b0..10=2@5", "flush c0..10=1@9");
    assert_eq!(run.story("0"), [a, b, c]);
    assert_eq!(run.story("1"), [a, "correction a0..10=3@4", b, c]);
    assert_eq!(run.story("2"), [a, b, "adjustment a0..10=3@7", c]);
    assert_eq!(run.story("3"), [a, b, c, "flush a10..20=1@9"]);
    assert_eq!(
        ["0", "1", "2", "3"].map(|setting| run.fates(setting)[3].clone()),
        ["dropped", "corrected", "quarantined", "forwarded"]
    );
}

#[test]
fn closing_each_window_by_its_timer_is_a_timeout() {
    // An empty window has no timer, so the watermark closes those.
    let on_event = |event: Event, grid: Option<Grid>, operator: &mut Operator| {
        operator.advance(operator.now() - SECONDS / 2 - 1);
        grid.unwrap()
            .windows_of(&event)
            .for_each(|window| operator.wake_window_at(&window, window.end() + SECONDS / 2));
        operator.pass(event);
    };
    let handlers = "handler = [{ name = 'own', kind = 'own', late = 'correct' }, { name = 'timeout', kind = 'timeout', wait = '500ms', late = 'correct' }]";
    let query = "window = { kind = 'sliding', size = '2s', slide = '1s' }, aggregate = 'count'";
    let run = run(
        scripted(on_event, |window, operator| operator.close(&window)),
        &on_source("60s", &format!("rate = '5/s', {LOGNORMAL}"), query, handlers),
    );
    assert_eq!(run.story("own"), run.story("timeout"));
    assert!(run.mean("own", "corrected") > 5.0);
}

#[test]
fn keys_can_get_their_own_watermarks_at_any_time() {
    // From second 20 on, each key claims what the stream has claimed anyway, which must change nothing.
    let on_event = |event: Event, _, operator: &mut Operator| {
        let (key, watermark) = (event.key(), event.time() - SECONDS / 10);
        operator.pass(event);
        operator.advance(watermark);
        if operator.now() > 20 * SECONDS {
            operator.advance_key(key, watermark);
        }
    };
    let session = "window = { kind = 'session', gap = '200ms' }, aggregate = 'count'";
    for query in [COUNT_1S, session, "pattern = ['source1', 'source1']"] {
        for late in ["'correct', horizon = '1s'", "'quarantine', reconcile = '7s'"] {
            let handlers = format!(
                "handler = [{{ name = 'own', kind = 'own', late = {late} }}, {{ name = 'plain', kind = 'watermark', bound = '100ms', late = {late} }}]"
            );
            let scenario = on_source("40s", &format!("rate = '20/s', {LOGNORMAL}"), query, &handlers)
                .replace("duration", "keys = 3, duration");
            let run = run(scripted(on_event, |_, _| {}), &scenario);
            let [mut own, mut plain] = ["own", "plain"].map(|setting| run.story(setting));
            own.sort();
            plain.sort();
            assert!(own == plain && own.len() > 100, "{query} under {late}");
            assert_eq!(run.fates("own"), run.fates("plain"));
        }
    }
}

#[test]
fn the_manual_shows_the_handler_of_the_example() {
    let source = std::fs::read_to_string(project("examples/quiet_windows/handler.rs")).unwrap();
    assert!(
        source.lines().count() < 40 && std::fs::read_to_string(project("docs/extending.md")).unwrap().contains(&source)
    );
}

fn failure(kind: Kind, query: &str) -> String {
    let scenario = on_rows("event_time,arrival_time 1,1 2,2", query, "handler = [{ kind = 'own' }]");
    Scenario::from_toml(&scenario).unwrap().run(&registry(kind)).unwrap_err().to_string()
}

#[test]
fn a_session_that_is_closed_is_answered_and_the_next_event_starts_another() {
    let closes_all = |event, _, operator: &mut Operator| {
        operator.pass(event);
        Vec::from_iter(operator.open_windows(None)).iter().for_each(|window| operator.close(window));
    };
    let sessions = "window = { kind = 'session', gap = '5s' }, aggregate = 'count'";
    let scenario = on_rows("event_time,arrival_time 1,1 2,2", sessions, "handler = [{ name = 'own', kind = 'own' }]");
    assert_eq!(run(scripted(closes_all, |_, _| {}), &scenario).story("own"), ["result 1..6=1@1", "result 2..7=1@2"]);
}

#[test]
fn misuse_ends_the_run_with_its_remedy() {
    let too_late = |event, _, operator: &mut Operator| {
        operator.use_histograms(4);
        operator.pass(event);
    };
    assert!(failure(scripted(too_late, |_, _| {}), SUM_10S).contains("Call it from `on_start`"));
    let misspelt = Kind::new("own", Family::Custom, "", |arguments, _| {
        arguments.optional("wiat", Arguments::duration).map(|wait| straggler::FixedWait::Timeout(wait.unwrap_or(0)))
    });
    assert!(failure(misspelt.with(Parameter::duration("wait", "").optional()), SUM_10S).contains("`wiat`"));
}

#[test]
fn a_window_timer_that_sets_itself_for_now_lets_the_clock_move() {
    let on_event = |event: Event, grid: Option<Grid>, operator: &mut Operator| {
        grid.unwrap().windows_of(&event).for_each(|window| operator.wake_window_at(&window, 0));
        operator.pass(event);
    };
    let again = |window: Window, operator: &mut Operator| {
        if operator.now() < SECONDS + 3 { operator.wake_window_at(&window, 0) } else { operator.close(&window) }
    };
    let run = run(
        scripted(on_event, again),
        &on_rows("event_time,arrival_time 1,1", SUM_10S, "score.drain = '1s'\nhandler = [{ kind = 'own' }]"),
    );
    assert_eq!(run.table("emissions")[0].text("at_ns"), "1000000003");
}

#[test]
fn the_causality_check_catches_a_handler_that_learns_from_an_earlier_run() {
    static LONGEST_DELAY: AtomicI64 = AtomicI64::new(0);
    let cheat = |event: Event, _, operator: &mut Operator| {
        let bound = LONGEST_DELAY.fetch_max(event.delay(), Relaxed);
        operator.advance(event.time() - bound);
        operator.pass(event);
    };
    let scenario = Scenario::from_toml(&on_source(
        "60s",
        &format!("rate = '20/s', {LOGNORMAL}"),
        COUNT_1S,
        "handler = [{ kind = 'own' }]",
    ))
    .unwrap();
    let verdict = scenario.check_causality(&registry(scripted(cheat, |_, _| {}))).unwrap_err().to_string();
    assert!(verdict.contains("`own` is not causal"), "{verdict}");
    scenario.check_causality(&registry(scripted(closes_on_two, |_, _| {}))).unwrap();
}

/// On the first event, it estimates that event's window and the next two.
fn forecasts(event: Event, grid: Option<Grid>, operator: &mut Operator) {
    let is_first = event.row() == 0;
    operator.pass(event);
    for number in (0..3).filter(|_| is_first) {
        let interval = Interval { low: 2.0, high: 4.0, confidence: 0.8 };
        operator.estimate(&grid.unwrap().window(0, number), 2.6, Some(interval));
    }
}

#[test]
fn estimates_are_written_and_scored() {
    let rows = "event_time,arrival_time 1,1 2,2 11,11";
    let handlers = "handler = [{ name = 'drop', kind = 'own' }, { name = 'correct', kind = 'own', late = 'correct' }]";
    let run = run(scripted(forecasts, |_, _| {}), &on_rows(rows, &SUM_10S.replace("sum", "count"), handlers));
    let estimates = ["result 0..10=3@1", "result 10..20=3@1", "result 20..30=3@1"];
    assert_eq!(run.story("drop"), estimates);
    assert_eq!(run.story("correct")[3..], ["correction 0..10=2@2", "correction 10..20=1@11", "retraction 20..30=@11"]);
    let emissions = run.table("emissions");
    assert_eq!(column(&emissions, "low")[3..], ["2", "2", "2", "", "", ""]);
    assert_eq!(column(&run.table("windows"), "first_high"), ["4"; 6]);
    // The truths are 2, 1 and none. Each interval is 2 wide, and each unit outside costs 2 / 0.2.
    for setting in ["drop", "correct"] {
        assert_near(run.mean(setting, "coverage"), 1.0 / 3.0, 1e-9);
        assert_near(run.mean(setting, "interval_score"), (2.0 + 12.0 + 22.0) / 3.0, 1e-9);
        assert_eq!(["compensated", "spurious"].map(|score| run.mean(setting, score)), [3.0, 1.0]);
    }
}

#[test]
fn an_estimate_for_a_key_that_no_event_has_is_spurious() {
    let invents = |event, grid: Option<Grid>, operator: &mut Operator| {
        operator.discard(event);
        operator.estimate(&grid.unwrap().window(7, 0), 1.0, None);
    };
    let run = run(
        scripted(invents, |_, _| {}),
        &on_rows("event_time,arrival_time 1,1", SUM_10S, "handler = [{ name = 'h', kind = 'own' }]"),
    );
    assert_eq!((run.story("h"), run.mean("h", "spurious")), (vec!["result k70..10=1@1".into()], 1.0));
}

#[test]
fn an_estimate_that_makes_no_sense_ends_the_run() {
    fn estimate(event: Event, operator: &mut Operator, value: f64, [low, high, confidence]: [f64; 3]) {
        operator.pass(event);
        for window in Vec::from_iter(operator.open_windows(None)) {
            operator.estimate(&window, value, Some(Interval { low, high, confidence }));
        }
    }
    let fails = |on_event, query: &str, part: &str| {
        let reason = failure(scripted(on_event, |_, _| {}), query);
        assert!(reason.contains(part), "{reason}");
    };
    let sound: fn(Event, Option<Grid>, &mut Operator) =
        |event, _, operator| estimate(event, operator, 1.0, [0.0, 2.0, 0.9]);
    fails(sound, "window = { kind = 'session', gap = '5s' }, aggregate = 'sum'", "known in advance");
    fails(sound, &SUM_10S.replace("sum", "ohlc"), "a bar has five");
    fails(|event, _, operator| estimate(event, operator, f64::NAN, [0.0, 2.0, 0.9]), SUM_10S, "a finite number");
    fails(|event, _, operator| estimate(event, operator, 1.0, [2.0, 0.0, 0.9]), SUM_10S, "the lower first");
    fails(|event, _, operator| estimate(event, operator, 1.0, [0.0, 2.0, 95.0]), SUM_10S, "such as 0.95");
}
