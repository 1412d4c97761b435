//! The laws of the model, on random small streams, for every mix of handler, query and late policy.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use proptest::prelude::*;
use straggler::experiment::{Monitor, Trial};
use straggler::scenario::{Entry, Plan};
use straggler::{Registry, Scenario};
use straggler_core::engine::Simulation;
use straggler_core::operator::{Emission, Fate};
use straggler_core::query::{Value, Window};
use straggler_core::score::{Bounds, Progress, Score, Scored, Sweep};
use straggler_core::time::{SECOND, seconds};

const WINDOWS: [&str; 4] = [
    r#"kind = "tumbling", size = "4s", offset = "1s""#,
    r#"kind = "sliding", size = "5s", slide = "2s""#,
    r#"kind = "sliding", size = "2s", slide = "3s""#,
    r#"kind = "session", gap = "2s""#,
];
const AGGREGATES: [&str; 10] = [
    "'count'",
    "'sum'",
    "'mean'",
    "'min'",
    "'max'",
    "{ kind = 'quantile', q = 0.6 }",
    "'first'",
    "'last'",
    "'ohlc'",
    "'distinct'",
];
const POLICIES: [&str; 7] = [
    "dedupe = [false, true]",
    "late = 'drop'",
    "late = 'correct', dedupe = true",
    "late = 'correct', horizon = '3s'",
    "late = 'quarantine'",
    "late = 'quarantine', reconcile = '7s', dedupe = true",
    "late = 'forward'",
];
const HANDLERS: &[&str] = &[
    "kind = 'k-slack', slack = '2s'",
    "kind = 'count-buffer', capacity = 3",
    "kind = 'mp-k-slack', margin = 0.5",
    "kind = 'dynamic-buffer', margin = 1, history = 4",
    "kind = 'adwin-watermark', warmup = 3",
    "kind = 'watermark', bound = '1s', strict = [false, true]",
    "kind = 'watermark', bound = '1s', scope = 'source', idle = '3s', max_ahead = '1s', interval = '2s'",
    "kind = 'watermark', bound = '1s', scope = 'key', idle = '3s'",
    "kind = 'watermark', bound = '1s', scope = 'input', idle = '3s', all_idle = 'largest'",
    "kind = 'timeout', wait = '2s'",
    "kind = 'percentile', percentile = 0.7, history = 5, of = ['disorder', 'delay']",
    "kind = 'heartbeat', idle = '6s'",
    "kind = 'sequence', give_up = '2s'",
    "kind = 'speculation', wait = '1s', throttle = '2s'",
    "kind = 'speculation', alpha = 0.5, early = '3s'",
    "kind = 'speculation', early_after = '2s'",
    "kind = 'speculation', load = 0.5, revise = 'recompute'",
    "kind = 'histogram', wait = '1s', bins = 3",
    "kind = 'histogram', wait = '-1s'",
    "kind = 'timeout', wait = '-1s'",
    "kind = 'histogram', wait = '1s', compensate = false",
    "kind = 'aq-k-slack', tolerance = 0.2",
    "kind = 'quality', tolerance = 0.1, base = ['buffer', 'punctuation'], numbers = true",
    "kind = 'quality', tolerance = 0.1, base = 'speculation'",
    "kind = 'quality', tolerance = 0.1, base = 'approximation'",
    "kind = 'quality', latency = '2s', base = 'buffer', evidence = [true, false]",
    "kind = 'quality', latency = '2s', base = 'punctuation', evidence = [true, false]",
    "kind = 'quality', latency = '2s', base = 'approximation', evidence = [true, false]",
    "kind = 'lookback', every = '3s', lookback = '4s'",
    "kind = 'dbt', batch_size = 'hour', offset = '7s'",
    "kind = 'cursor', every = '3s', offset = '1s', lookback = '2s'",
    "kind = 'kafka-streams', grace = '1s', suppress = [false, true]",
    "kind = 'processing-time'",
    "kind = 'spark', bound = '1s', trigger = '2s'",
    "kind = 'spark', bound = '1s', trigger = '2s', mode = 'update'",
];

/// Half of the cases take no time. In the others, the worker is busy, down or overloaded.
const PROCESSING: [&str; 6] = [
    "",
    "",
    "",
    "event = '100ms', update = '20ms', emission = '150ms'",
    "emission = '1s', pause = { from = '3s', lasts = '4s', every = '9s' }",
    "event = '1s', update = '500ms', emission = '2s', pause = { lasts = '2s', every = '7s', random = true }",
];

fn queries() -> Vec<String> {
    let windowed = WINDOWS
        .iter()
        .flat_map(|window| AGGREGATES.map(|aggregate| format!("window = {{ {window} }}, aggregate = {aggregate}")));
    let [tumbling, sliding] = [0, 1].map(|window| format!("window = {{ {} }}, aggregate = 'sum'", WINDOWS[window]));
    let others = [
        "pattern = ['A', 'B', 'A']".into(),
        format!("{tumbling}, join = {{ left = 'A', right = 'B' }}"),
        format!("{sliding}, join = {{ left = 'B', right = 'A' }}, rollup = {{ size = '7s' }}"),
        format!("{tumbling}, rollup = {{ size = '8s' }}"),
        format!("{sliding}, rollup = {{ size = '6s', revisions = 'add', horizon = '3s' }}"),
        "join = { left = 'A', right = 'B', lower = '-2s', upper = '3s' }".into(),
        "join = { left = 'A', right = 'B', lower = '1s', upper = '4s' }".into(),
        // The streams span midnight.
        "window = { kind = 'calendar', unit = 'day' }, aggregate = 'sum'".into(),
    ];
    windowed.chain(others).collect()
}

/// Whole seconds in a narrow range, so that ties, touching sessions and negative times and delays are common.
fn trace(with_repeats: bool) -> impl Strategy<Value = String> {
    let event = (-6..24i64, -2..9i64, 0..2usize, 0..2usize, -3..6i64, 0..8u8);
    prop::collection::vec(event, 1..30).prop_map(move |events| {
        let mut rows = String::from("event_time,arrival_time,source,key,value,id,sequence,heartbeat\n");
        for (index, &(time, delay, source, key, value, extra)) in events.iter().enumerate() {
            let sequence = events
                .iter()
                .enumerate()
                .filter(|(other, event)| event.2 == source && (event.0, *other) < (time, index))
                .count();
            let (source, value) = (["A", "B"][source], value as f64 / 10.0);
            rows += &format!("{time},{},{source},k{key},{value},{index},{sequence},0\n", time + delay);
            match extra {
                0 if with_repeats => {
                    rows += &format!("{time},{},{source},k{key},{value},{index},{sequence},0\n", time + 4)
                }
                1 | 2 => rows += &format!("{time},{},{source},,,,,1\n", time + 1),
                _ => {}
            }
        }
        rows
    })
}

fn plan(rows: &str, query: &str, handlers: &[String], score: &str) -> Result<Plan, straggler::Error> {
    plan_with("", rows, query, handlers, score)
}

fn plan_with(
    processing: &str,
    rows: &str,
    query: &str,
    handlers: &[String],
    score: &str,
) -> Result<Plan, straggler::Error> {
    let handlers: Vec<_> = handlers.iter().map(|handler| format!("{{ {handler} }}")).collect();
    let text = format!(
        "trace = {{ unit = 's', sources = ['A', 'B'], rows = '''{rows}''' }}\nquery = {{ {query} }}\nscore = {{ {score} }}\nprocessing = {{ {processing} }}\nhandler = [{}]",
        handlers.join(", ")
    );
    static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::default);
    Plan::new(&Scenario::from_toml(&text)?, &REGISTRY)
}

/// Why the model says that a mix cannot work, in a word that the refusal has to contain.
fn reasons(handler: &str, query: &str, policy: &str) -> Vec<&'static str> {
    let is = |word: &str| handler.contains(word);
    let is_lookback = is("'lookback'");
    let (is_grid, is_additive) =
        (!query.contains("session") && query.contains("window"), query.contains("'count'") || query.contains("'sum'"));
    let [is_join, has_pairs, has_rollup] = ["join", "lower", "rollup"].map(|word| query.contains(word));
    let needs_order = ["first", "last", "ohlc", "pattern", "distinct", "lower"].iter().any(|word| query.contains(word));
    let (summarises, forwards) = (is("histogram") || is("approximation"), policy.contains("forward"));
    let compensates = summarises && !is("compensate = false") && is_additive;
    let differs_from = |own: &str| policy.contains("late") && !policy.contains(own);
    let reasons = [
        (
            !is_grid
                && (is("aq-k")
                    || is_lookback
                    || is("spark")
                    || is("dbt")
                    || is("early_after")
                    || is("'-1s'")
                    || (is("quality") && is("tolerance"))
                    || compensates),
            "cannot serve",
        ),
        (is("kafka") && (is_join || !query.contains("window")), "cannot serve"),
        (is("kafka") && query.contains("sliding") && has_rollup, "cannot be added up"),
        (is("aq-k") && (!is_additive || is_join), "error model"),
        (is("'input'") && !is_join, "only a join"),
        (is("'key'") && has_rollup, "one watermark"),
        (is("tolerance") && has_rollup, "first stage"),
        (is("latency") && !is("buffer") && has_pairs, "only a buffer"),
        (summarises && needs_order, "a histogram forgets"),
        (compensates && forwards, "both count"),
        (
            forwards && !((query.contains("tumbling") || query.contains("calendar")) && is_additive && !is_join),
            "keeps totals right only",
        ),
        (is("early") && !query.contains("window"), "no running result"),
        (
            (is("speculation") && differs_from("correct"))
                || ((is("spark") || is("dbt") || is("cursor") || is("kafka")) && differs_from("drop"))
                || (is_lookback && differs_from("?")),
            "its own rule",
        ),
        (is_lookback && policy.contains("horizon"), "its reach"),
    ];
    reasons.into_iter().filter(|reason| reason.0).map(|reason| reason.1).collect()
}

fn mixes(query: &str, valid: bool) -> Vec<(String, Vec<&'static str>)> {
    let all = HANDLERS
        .iter()
        .flat_map(|handler| POLICIES.map(|policy| (format!("{handler}, {policy}"), reasons(handler, query, policy))));
    all.filter(|mix| mix.1.is_empty() == valid).collect()
}

fn replay(trial: &Trial<'_>, entry: &Entry) -> Scored {
    trial.scored(entry, trial.simulate(entry).unwrap().watched(), &Monitor::default(), |_| Ok(())).unwrap()
}

/// Those of all settings, one after another.
fn emissions(plan: &Plan) -> Vec<Emission> {
    let (trial, mut emissions) = (Trial::new(&plan.variants[0], 0).unwrap(), Vec::new());
    for entry in &plan.variants[0].entries {
        let collect = |simulation: &mut Simulation<'_>| {
            emissions.extend(simulation.take_emissions());
            Ok(())
        };
        trial.simulate(entry).unwrap().run(collect).unwrap();
    }
    emissions
}

/// What readers hold of each window, flushed ones too. Comparing these cannot pass for want of a scored window.
type Values = BTreeMap<Window, String>;

/// To nine digits, as the order of a sum may change its last.
fn digits(value: &Value) -> String {
    value
        .bar()
        .iter()
        .flat_map(|bar| *bar)
        .chain([value.number()])
        .map(|field| format!("{:.9} ", (field * 1e9).round() / 1e9 + 0.0))
        .collect()
}

fn note(emission: &Emission, values: &mut Values) {
    match &emission.value {
        Some(value) => values.insert(emission.window.identity(), digits(value)),
        None => values.remove(&emission.window.identity()),
    };
}

fn true_values(trial: &Trial<'_>) -> Values {
    trial.truth.windows.iter().map(|(window, value)| (window.identity(), digits(value))).collect()
}

#[test]
fn the_mixes_cover_every_registered_handler() {
    let covered: BTreeSet<_> = HANDLERS.iter().filter_map(|handler| handler.split('\'').nth(1)).collect();
    assert_eq!(covered, Registry::default().kinds().map(|kind| kind.name.as_str()).collect());
}

#[test]
fn each_invalid_mix_is_refused_with_its_reason() {
    for query in queries() {
        for (mix, reasons) in mixes(&query, false) {
            let refusal = plan(
                "event_time,arrival_time,source,sequence,heartbeat,value\n1,1,A,0,0,1",
                &query,
                std::slice::from_ref(&mix),
                "",
            )
            .err();
            let refusal = refusal.unwrap_or_else(|| panic!("{mix} on {query} is accepted"));
            assert!(
                refusal.is_bad_input() && reasons.iter().any(|reason| refusal.to_string().contains(reason)),
                "{refusal}"
            );
        }
    }
}

/// A test for each kind of query, so that they run side by side and a failure says which.
mod every_valid_mix_is_causal_and_gives_each_event_one_fate {
    use super::*;

    /// Each query meets streams of its own, so that a handler meets some hundreds in all.
    fn check(queries: Range<usize>) {
        for (seed, query) in super::queries().iter().enumerate().take(queries.end).skip(queries.start) {
            let mixes = mixes(query, true).into_iter().map(|mix| mix.0);
            // Kafka Streams serves windows that overlap only if each source has its own keys.
            let overlaps = query.contains("sliding") || query.contains("session");
            let (by_task, others): (Vec<_>, Vec<_>) = mixes.partition(|mix| overlaps && mix.contains("kafka"));
            proptest!(seeded(seed as u64, 8), |(rows in trace(true), drain in 0..9u8, processing in prop::sample::select(&PROCESSING))| {
                for (rows, mixes) in [(rows.clone(), &others), (rows.replace(",A,k", ",A,a"), &by_task)] {
                    if !mixes.is_empty() {
                        check_fates(&plan_with(processing, &rows, query, mixes, &format!("drain = '{drain}s'")).unwrap(), query)?;
                    }
                }
            });
        }
    }

    fn of_window(window: usize) -> Range<usize> {
        window * AGGREGATES.len()..(window + 1) * AGGREGATES.len()
    }

    #[test]
    fn in_tumbling_windows() {
        check(of_window(0));
    }

    #[test]
    fn in_overlapping_windows() {
        check(of_window(1));
    }

    #[test]
    fn in_windows_with_gaps() {
        check(of_window(2));
    }

    #[test]
    fn in_sessions() {
        check(of_window(3));
    }

    #[test]
    fn in_patterns_joins_rollups_and_calendars() {
        // All that the tests above leave, so that a new kind of window is not passed over.
        check(of_window(3).end..queries().len());
    }
}

fn seeded(seed: u64, cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: proptest::test_runner::RngSeed::Fixed(seed), ..Default::default() }
}

#[test]
fn a_sweep_gives_the_scores_of_a_replay() {
    let handlers = [
        "kind = 'watermark', bound = ['0s', '1s', '1.5s', '4s', '2s', '1h']".into(),
        "kind = 'timeout', wait = ['0s', '2s', '1s', '7s', '1h']".into(),
    ];
    let is_swept = |query: &String| {
        let others = ["session", "quantile", "distinct", "join", "rollup"];
        query.contains("window") && !others.iter().any(|word| query.contains(word))
    };
    for (seed, query) in (0..).zip(queries().into_iter().filter(is_swept)) {
        proptest!(seeded(seed, 40), |(rows in trace(false), warmup in 0..4, cooldown in 0..4, drain in 0..6)| {
            let score = format!("warmup = '{warmup}s', cooldown = '{cooldown}s', drain = '{drain}s'");
            let plan = plan(&rows, &query, &handlers, &score).unwrap();
            let variant = &plan.variants[0];
            let trial = Trial::new(variant, 0).unwrap();
            prop_assert!(Sweep::can_score(&trial.stream, &variant.query, &trial.truth));
            let mut sweep = Sweep::new(&trial.stream, &trial.truth, variant.scoring.drain);
            for entry in &variant.entries {
                let swept = sweep.score(entry.fixed_wait.unwrap(), trial.scope);
                prop_assert_eq!(swept, replay(&trial, entry), "{} on {}", &entry.setting.label, &query);
            }
        });
    }
}

fn check_fates(plan: &Plan, query: &str) -> Result<(), TestCaseError> {
    plan.check_causality(&Monitor::default()).unwrap();
    let trial = Trial::new(&plan.variants[0], 0).unwrap();
    for entry in &plan.variants[0].entries {
        let (label, mut handled, mut clock) = (&entry.setting.label, Vec::new(), i64::MIN);
        let mut final_values = BTreeMap::new();
        let scores = trial
            .scored(
                entry,
                trial.simulate(entry).unwrap().watched(),
                &Monitor::default(),
                |&Progress { emissions, handled: fates, .. }| {
                    handled.extend_from_slice(fates);
                    emissions.iter().for_each(|emission| note(emission, &mut final_values));
                    assert!(
                        emissions.iter().all(|emission| std::mem::replace(&mut clock, emission.at) <= emission.at),
                        "{label}"
                    );
                    Ok(())
                },
            )
            .unwrap()
            .scores;
        handled.sort_by_key(|handled| handled.row);
        prop_assert!(handled.iter().map(|handled| handled.row).eq(0..trial.stream.rows.len()), "{label} on {query}");
        let counted = Score::ALL.iter().filter(|score| Fate::NAMES.contains(&score.name()));
        prop_assert_eq!(counted.map(|&score| scores.count(score)).sum::<f64>(), trial.stream.rows.len() as f64);

        // Correcting without a horizon is exact in the end, and so is reconciling, unless the handler itself loses something.
        let is_lossy =
            ["strict=true", "bins=3", "processing-time", "approximation"].iter().any(|word| label.contains(word))
                || query.contains("'add'");
        if entry.setting.dedupe && (label.contains("late=correct") || label.contains("reconcile")) && !is_lossy {
            prop_assert_eq!(final_values, true_values(&trial), "{} on {}", label, query);
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(1, 150))]

    #[test]
    fn waiting_out_the_largest_disorder_is_exact(rows in trace(false), query in prop::sample::select(queries())) {
        let any = plan(&rows, &query, &["kind = 'processing-time'".into()], "").unwrap();
        let disorder = any.variants[0].feed.stream(0).unwrap().disorders().max().unwrap() + i128::from(query.contains("session"));
        let handlers = [format!("kind = 'k-slack', slack = '{disorder}ns'"), format!("kind = 'watermark', bound = '{disorder}ns'")];
        let plan = plan(&rows, &query, &handlers, "").unwrap();
        let trial = Trial::new(&plan.variants[0], 0).unwrap();
        for entry in &plan.variants[0].entries {
            let mut values = BTreeMap::new();
            let scores = trial.scored(entry, trial.simulate(entry).unwrap(), &Monitor::default(), |Progress { emissions, .. }| {
                emissions.iter().for_each(|emission| note(emission, &mut values));
                Ok(())
            }).unwrap().scores;
            prop_assert_eq!(values, true_values(&trial));
            prop_assert_eq!([Score::Revisions, Score::Dropped].map(|score| scores.count(score)), [0.0; 2]);
        }
    }

    #[test]
    fn a_handler_that_goes_by_event_time_publishes_the_same_however_slow_its_worker(
        rows in trace(true),
        query in prop::sample::select(queries()),
        processing in prop::sample::select(&PROCESSING[3..]),
    ) {
        let handlers = ["kind = 'k-slack', slack = '2s'", "kind = 'watermark', bound = '1s', scope = 'source'", "kind = 'speculation'"];
        let [instant, slow] = ["", processing].map(|processing| {
            emissions(&plan_with(processing, &rows, &query, &handlers.map(String::from), "").unwrap())
        });
        prop_assert_eq!(instant.len(), slow.len());
        for (instant, slow) in instant.into_iter().zip(slow) {
            prop_assert!(instant.at <= slow.at);
            prop_assert_eq!(Emission { at: slow.at, ..instant }, slow);
        }
    }

    #[test]
    fn recomputing_changes_no_emission(rows in trace(true), query in prop::sample::select(queries())) {
        let handlers = ["kind = 'speculation', throttle = '2s'", "kind = 'timeout', wait = '1s', late = 'correct', horizon = '3s'"];
        let [updated, recomputed] = ["update", "recompute"].map(|revise| {
            emissions(&plan(&rows, &query, &handlers.map(|handler| format!("{handler}, revise = '{revise}'")), "").unwrap())
        });
        prop_assert_eq!(updated, recomputed);
    }

    #[test]
    fn booking_forward_keeps_the_total(rows in trace(false)) {
        let query = format!("window = {{ {} }}, aggregate = 'count'", WINDOWS[0]);
        let plan = plan(&rows, &query, &["kind = 'timeout', wait = 0, late = 'forward'".into()], "").unwrap();
        let (trial, mut total) = (Trial::new(&plan.variants[0], 0).unwrap(), 0.0);
        trial.simulate(&plan.variants[0].entries[0]).unwrap().run(|simulation| {
            total += simulation.take_emissions().map(|emission| emission.value.unwrap().number()).sum::<f64>();
            Ok(())
        }).unwrap();
        prop_assert_eq!(total, trial.stream.rows.len() as f64);
    }

    #[test]
    fn the_hindsight_bound_is_the_best_at_every_price(rows in trace(true), query in prop::sample::select(queries()[..30].to_vec())) {
        let plan = plan(&rows, &query, &["kind = 'processing-time'".into()], "tolerance = 0.3").unwrap();
        let trial = Trial::new(&plan.variants[0], 0).unwrap();
        let (stream, windows) = (&trial.stream, &trial.truth.windows);
        prop_assume!(!windows.is_empty());
        let bounds = Bounds::of(stream, &trial.truth, trial.scope).unwrap();
        for (price, counts_misses) in [0.0, 0.01, 0.05, 0.11, 0.3, 0.7, 2.0].into_iter().flat_map(|price| [(price, false), (price, true)]) {
            let corners = if counts_misses { bounds.misses.corners() } else { bounds.error.corners() };
            let best = |(window, truth): &(Window, Value)| {
                let cost = |wait: i64| {
                    let has_arrived = |row: &usize| {
                        let row = stream.rows.at(*row);
                        row.key == window.key_id() && (window.start()..window.end()).contains(&row.time) && row.arrival <= window.end() + wait
                    };
                    let got = stream.aggregated(plan.variants[0].query.aggregate().unwrap(), (0..stream.rows.len()).filter(has_arrived));
                    let error = got.map_or(1.0, |got| got.error(truth));
                    price * seconds(wait) + if counts_misses { f64::from(error > 0.3 + 1e-9) } else { error }
                };
                (0..12).map(|wait| cost(wait * SECOND)).fold(f64::INFINITY, f64::min)
            };
            let by_force = windows.iter().map(best).sum::<f64>() / windows.len() as f64;
            let by_bound = corners.iter().map(|corner| corner.error + price * corner.latency).fold(f64::INFINITY, f64::min);
            prop_assert!((by_force - by_bound).abs() < 1e-12, "{by_force} against {by_bound} at {price}");
        }
    }
}
