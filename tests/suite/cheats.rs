//! Handlers that try to win a verdict by a trick.

use std::collections::BTreeSet;

use straggler::{Event, Family, Handler, Kind, Nanos, Operator, Registry, Results, Scenario, Window};

use crate::common::*;

const S: Nanos = 1_000_000_000;

/// Races a kind called `cheat` in a scenario.
fn race<H: Handler + 'static>(scenario: &str, family: Family, make: fn() -> H) -> Results {
    let mut registry = Registry::default();
    registry.add(Kind::new("cheat", family, "", move |_, _| Ok(make()))).unwrap();
    Scenario::from_toml(scenario).unwrap().run(&registry).unwrap()
}

fn against_timeout(source: &str, score: &str) -> String {
    let rest = format!(
        "score = {{ {score} }}\nhandler = [{{ kind = 'cheat' }}, {{ kind = 'timeout', wait = {{ search = [0, '10m'] }} }}]"
    );
    on_source("20m", source, COUNT_1S, &rest)
}

fn steady() -> String {
    against_timeout(&format!("rate = '200/s', heartbeat = '1s', {LOGNORMAL}"), "cooldown = '1m'")
}

fn score(results: &Results, name: &str) -> f64 {
    results.mean("", "cheat", name).unwrap()
}

/// Answers each window so long after its end as `wait` says for its number, or never.
struct ByWindow {
    wait: fn(i64) -> Option<Nanos>,
    known: BTreeSet<Nanos>,
}

fn by_window(wait: fn(i64) -> Option<Nanos>) -> ByWindow {
    ByWindow { wait, known: BTreeSet::new() }
}

impl Handler for ByWindow {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        let start = event.time().div_euclid(S) * S;
        operator.pass(event);
        if let Some(wait) = (self.wait)(start / S).filter(|_| self.known.insert(start)) {
            let window = operator.open_windows(None).find(|window| window.start() == start).unwrap();
            operator.wake_window_at(&window, window.end() + wait);
        }
    }

    fn on_window_timer(&mut self, window: Window, operator: &mut Operator) {
        operator.close(&window);
    }
}

#[test]
fn decoys_do_not_buy_the_right_to_leave_windows_open() {
    // The first 20 windows lift its 99th percentile to 500 s. It never answers one in ten of the last 400.
    let cheat = || {
        by_window(|number| match number {
            ..20 => Some(500 * S),
            800.. if number % 10 == 0 => None,
            _ => Some(0),
        })
    };
    let results = race(&against_timeout("rate = '2/s', timing = 'regular'", "drain = '1s'"), Family::Custom, cheat);
    // Ten mean waits are 10 * 20 * 500 / 1160 = 86 s. The clock stops at 1200.5 s, so windows up to 1110 are overdue.
    assert_eq!([score(&results, "latency_p99_s"), score(&results, "overdue")], [500.0, 32.0]);
    assert!(results.to_string().contains("cheat ! stalled"));
}

#[test]
fn calling_itself_a_batch_job_does_not_make_early_results_count() {
    /// Publishes each window at its first event, and goes on correcting it.
    struct Eager;
    impl Handler for Eager {
        fn on_event(&mut self, event: Event, operator: &mut Operator) {
            operator.pass(event);
            operator.publish_open();
        }
    }
    // The last event of each window, at 0.5 s, comes 2.5 s after its end.
    let scenario = against_timeout("rate = '2/s', timing = 'regular', delay = '3s'", "cooldown = '1m'");
    let results = race(&scenario, Family::Batch, || Eager);
    assert_eq!([score(&results, "waiting_mean_s"), score(&results, "final_waiting_mean_s")], [2.0, 2.5]);
    assert!(results.to_string().contains("at a mean latency of 2.5 s"), "{results}");
}

/// A timeout of 1.25 s, which does `trick` to each event.
struct Tricky<F>(F);

impl<F: FnMut(Event, &mut Operator)> Handler for Tricky<F> {
    fn on_start(&mut self, operator: &mut Operator) {
        operator.trail_clock(5 * S / 4);
    }

    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.0(event, operator);
    }
}

#[test]
fn padding_is_shown() {
    let results = race(&steady(), Family::Custom, || {
        Tricky(|event, operator: &mut Operator| {
            operator.scale_results(1.0099);
            operator.pass(event);
        })
    });
    // It adds 0.99%, and loses the share of events that `timeout` would.
    let lost = score(&results, "dropped") / score(&results, "events");
    assert_near(score(&results, "first_bias"), 1.0099 * (1.0 - lost) - 1.0, 2e-4);
    let text = results.to_string();
    for part in ["cheat + estimate is the fastest", "But its results run 0.", "events alone, the fastest is timeout"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn topping_windows_up_with_late_events_is_an_estimate() {
    let results = race(&steady(), Family::Custom, || {
        Tricky(|event: Event, operator: &mut Operator| {
            let is_late = (event.time() / S + 1) * S <= operator.watermark();
            operator.pass(if is_late { event.restamped(operator.now()) } else { event });
        })
    });
    assert!(score(&results, "compensated") == 0.0 && results.to_string().contains("cheat + estimate"));
}

#[test]
fn reading_numbers_or_heartbeats_shows_under_any_name() {
    struct Listener;
    impl Handler for Listener {
        fn on_event(&mut self, event: Event, _: &mut Operator) {
            // An event that is never passed counts too.
            std::hint::black_box(event.sequence());
        }

        fn on_heartbeat(&mut self, _: usize, _: Nanos, _: &mut Operator) {}
    }
    let scenario = steady()
        .replace("{ kind = 'cheat' }", "{ kind = 'cheat', name = 'no numbers' }, { kind = 'k-slack', slack = 0 }");
    let text = race(&scenario, Family::Custom, || Listener).to_string();
    assert!(text.contains("no numbers + numbers + heartbeats") && !text.contains("k-slack +"), "{text}");
}
