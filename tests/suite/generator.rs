//! Each law against its own quantiles, and each fault by its effect.

use statrs::distribution::{ContinuousCDF, Exp, Gamma, LogNormal, Normal, Pareto, Uniform, Weibull};

use crate::common::*;

const ANY: &str = r#"handler = [{ kind = "timeout", wait = 0 }]"#;

/// Event time, arrival time and value, in seconds and in order of event time.
fn events_in(desk: &Desk) -> Vec<[f64; 3]> {
    desk.ok("generate s.toml --out g.csv");
    let time = |row: &Row, column| row.text(column).parse::<jiff::Timestamp>().unwrap().as_nanosecond() as f64 / SECOND;
    let rows = desk.csv("g.csv").into_iter().filter(|row| row.get("heartbeat").is_none_or(|mark| mark == "false"));
    let mut events: Vec<_> =
        rows.map(|row| [time(&row, "event_time"), time(&row, "arrival_time"), row.number("value")]).collect();
    events.sort_by(|a, b| a.partial_cmp(b).unwrap());
    events
}

fn events(duration: &str, source: &str) -> Vec<[f64; 3]> {
    events_in(&Desk::with(&on_source(duration, source, COUNT_1S, ANY)))
}

/// At each quantile of the law, the share of the sample below it is within four standard errors.
#[track_caller]
fn assert_follows(sample: &[f64], quantile: impl Fn(f64) -> f64) {
    for q in [0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99] {
        let (limit, count) = (quantile(q), sample.len() as f64);
        assert_near(
            sample.iter().filter(|value| **value <= limit).count() as f64 / count,
            q,
            4.0 * (q * (1.0 - q) / count).sqrt(),
        );
    }
}

fn delays(law: &str) -> Vec<f64> {
    events("20s", &format!("rate = \"1000/s\", delay = {{ {law} }}")).iter().map(|event| event[1] - event[0]).collect()
}

#[test]
fn each_delay_law_has_its_quantiles() {
    let laws: [(&str, &dyn ContinuousCDF<f64, f64>); 8] = [
        (r#"kind = "uniform", min = "1s", max = "3s""#, &Uniform::new(1.0, 3.0).unwrap()),
        (r#"kind = "exponential", mean = "2s""#, &Exp::new(0.5).unwrap()),
        (r#"kind = "normal", mean = "5s", sd = "1s""#, &Normal::new(5.0, 1.0).unwrap()),
        (r#"kind = "lognormal", median = "200ms", sigma = 0.8"#, &LogNormal::new(0.2f64.ln(), 0.8).unwrap()),
        (r#"kind = "pareto", min = "100ms", alpha = 1.5"#, &Pareto::new(0.1, 1.5).unwrap()),
        (r#"kind = "weibull", scale = "2s", shape = 0.7"#, &Weibull::new(0.7, 2.0).unwrap()),
        (r#"kind = "gamma", scale = "2s", shape = 3"#, &Gamma::new(3.0, 0.5).unwrap()),
        (r#"kind = "gamma", scale = "2s", shape = 0.5"#, &Gamma::new(0.5, 0.5).unwrap()),
    ];
    for (text, law) in laws {
        assert_follows(&delays(text), |q| law.inverse_cdf(q));
    }
    let parts = r#"[{ weight = 3, kind = "uniform", min = "0s", max = "1s" }, { weight = 1, kind = "uniform", min = "1s", max = "9s" }]"#;
    assert_follows(&delays(&format!("kind = \"mixture\", parts = {parts}")), |q| {
        if q <= 0.75 { q / 0.75 } else { 1.0 + 32.0 * (q - 0.75) }
    });
}

#[test]
fn laws_with_atoms_put_the_right_share_on_each() {
    let share = |delays: &[f64], at: f64| {
        delays.iter().filter(|delay| (*delay - at).abs() < 1e-7).count() as f64 / delays.len() as f64
    };
    assert_eq!(share(&delays(r#"kind = "constant", value = "2s", shift = "-3s""#), -1.0), 1.0);
    assert_near(share(&delays(r#"kind = "normal", mean = "1s", sd = "1s""#), 0.0), 0.1587, 0.01);
    assert_near(
        share(&delays(r#"kind = "exponential", mean = "1s", shift = "1s", cap = "2s""#), 2.0),
        (-1f64).exp(),
        0.015,
    );
    let resampled = delays(r#"kind = "empirical", unit = "s", rows = "event_time,arrival_time\n0,1\n1,2\n2,3\n3,10""#);
    assert_near(share(&resampled, 7.0), 0.25, 0.015);
    assert_near(share(&resampled, 7.0) + share(&resampled, 1.0), 1.0, 1e-12);
}

#[test]
fn each_value_law_has_its_quantiles() {
    let values = |law: &str| {
        events("20s", &format!("rate = \"1000/s\", value = {{ {law} }}"))
            .iter()
            .map(|event| event[2])
            .collect::<Vec<_>>()
    };
    let normal = |mean, sd| move |q| Normal::new(mean, sd).unwrap().inverse_cdf(q);
    assert_follows(&values(r#"kind = "uniform", min = -1, max = 3"#), |q| 4.0 * q - 1.0);
    assert_follows(&values(r#"kind = "normal", mean = 100, sd = 15"#), normal(100.0, 15.0));
    assert_follows(&values(r#"kind = "lognormal", median = 10, sigma = 0.5"#), |q| 10.0 * normal(0.0, 0.5)(q).exp());
    let walk = values(r#"kind = "random-walk", start = 50, step = 2"#);
    assert_eq!(walk[0], 50.0);
    assert_follows(&walk.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>(), normal(0.0, 2.0));
}

#[test]
fn poisson_gaps_are_exponential_and_regular_ones_exact() {
    let gaps: Vec<_> =
        events("100s", r#"rate = "10/s", count = 20"#).windows(2).map(|pair| pair[1][0] - pair[0][0]).collect();
    assert_follows(&gaps, |q| -(1.0 - q).ln() / 200.0);
    let times: Vec<_> = events("2s", r#"rate = "3/s", timing = "regular", phase = [{ from = "1s", rate = "2/s" }]"#)
        .iter()
        .map(|event| event[0])
        .collect();
    assert_eq!(times, [0.0, 0.333333333, 0.666666666, 1.0, 1.5]);
}

const EACH_SECOND: &str = r#"rate = "1/s", timing = "regular", delay = "250ms""#;

fn clocks(duration: &str, fault: &str) -> Vec<(f64, f64)> {
    events(duration, &format!("{EACH_SECOND}, {fault}")).iter().map(|event| (event[0], event[1])).collect()
}

#[test]
fn faults_do_what_they_say() {
    assert_eq!(
        clocks("4s", r#"outage = { from = "1s", lasts = "2s" }"#),
        [(0.0, 0.25), (1.0, 3.25), (2.0, 3.25), (3.0, 3.25)]
    );
    assert_eq!(
        clocks("5s", r#"silence = { from = "1s", lasts = "1s", every = "2s" }"#),
        [(0.0, 0.25), (2.0, 2.25), (4.0, 4.25)]
    );
    assert_eq!(
        clocks("3s", r#"burst = { from = "1s", lasts = "1s", factor = 2 }"#),
        [(0.0, 0.25), (1.0, 1.25), (1.5, 1.75), (2.0, 2.25)]
    );
    assert_eq!(clocks("3s", r#"skew = "-5s", drift = "50%""#), [(-5.0, 0.25), (-3.5, 1.25), (-2.0, 2.25)]);
    assert_eq!(clocks("1s", r#"retry = { share = 1, after = "2s" }"#), [(0.0, 0.25), (0.0, 2.25)]);
    assert_eq!(clocks("4s", r#"files = "2s""#), [(0.0, 2.25), (1.0, 2.25), (2.0, 4.25), (3.0, 4.25)]);
    let slow_spell = r#"phase = [{ from = "1s", delay = "5s" }, { from = "2s", delay = "0s" }]"#;
    assert_eq!(clocks("3s", &format!("{slow_spell}, in_order = true")), [(0.0, 0.25), (1.0, 6.0), (2.0, 6.0)]);
    assert_eq!(
        clocks("4s", r#"cycle = "2s", phase = [{ from = "1s", delay = "1s" }]"#),
        [(0.0, 0.25), (1.0, 2.0), (2.0, 2.25), (3.0, 4.0)]
    );
    assert_eq!(events("1s", &format!("{EACH_SECOND}, value = 10, value_per_delay = 8"))[0][2], 12.0);
    assert_near(clocks("10000s", r#"loss = "30%""#).len() as f64, 7000.0, 4.0 * 46.0);
    let offline = clocks("100000s", r#"outage = { every = "100s", lasts = "20s", random = true }"#);
    assert_near(offline.iter().filter(|event| event.1 - event.0 > 0.26).count() as f64 / 1e5, 0.2, 0.03);
}

#[test]
fn a_file_has_one_delay_for_all_its_events() {
    let events = events("100s", r#"rate = "20/s", files = "10s", delay = { kind = "exponential", mean = "30s" }"#);
    let files: Vec<_> = events.chunk_by(|a, b| a[1] == b[1]).collect();
    assert_eq!(files.len(), 10);
    assert!(files.iter().zip(1..).all(|(file, number)| file[0][1] >= 10.0 * f64::from(number)));
}

#[test]
fn changing_a_delay_law_changes_no_event_time_or_value() {
    let kept = |law: &str| {
        let source = format!(r#"rate = "50/s", count = 3, value = {{ kind = "normal", mean = 0, sd = 1 }}, {law}"#);
        events("10s", &source).iter().map(|event| (event[0], event[2])).collect::<Vec<_>>()
    };
    assert_eq!(kept(LOGNORMAL), kept(r#"delay = { kind = "gamma", scale = "1s", shape = 0.3 }"#));
}

#[test]
fn a_generated_file_reads_back_to_the_same_results() {
    let source = format!(
        r#"name = "A", count = 2, rate = "20/s", {LOGNORMAL}, value = {{ kind = "normal", mean = 3, sd = 9 }}, volume = {{ kind = "uniform", min = 1, max = 2 }},
           heartbeat = "300ms", loss = "2%", retry = {{ share = "5%", after = "1s" }}"#
    );
    let handlers = r#"handler = [{ kind = "heartbeat" }, { kind = "sequence", give_up = "1s", dedupe = true }, { kind = "k-slack", slack = "100ms", late = "correct" }]"#;
    for query in
        [r#"window = { kind = "session", gap = "50ms" }, aggregate = "ohlc""#, r#"pattern = ["A#1", "A"]"#, COUNT_1S]
    {
        let generated = Run::new(&on_source("20s", &source, query, handlers), "--detail --set stream.keys=3");
        let desk = &generated.0;
        desk.ok("generate s.toml --out g.csv --set stream.keys=3");
        desk.write("t.toml", format!("trace.path = \"g.csv\"\nquery = {{ {query} }}\n{handlers}"));
        desk.ok("run t.toml --out back --no-plots --detail");
        for file in ["runs.csv", "emissions.csv", "events.csv", "hindsight.csv"] {
            assert!(
                desk.read(&format!("out/{file}")) == desk.read(&format!("back/{file}")),
                "{file} differs for {query}"
            );
        }
    }
}

/// This pins the bits, so that a new platform or a new version of a crate cannot change a seed's stream unnoticed.
/// The other tests here say that the stream is right.
#[test]
fn a_seed_gives_the_same_stream_for_good() {
    use sha2::Digest;
    let laws = r#"[{ weight = 1, kind = "lognormal", median = "1s", sigma = 1 }, { weight = 1, kind = "pareto", min = "1s", alpha = 2 },
                   { weight = 1, kind = "gamma", scale = "1s", shape = 0.5 }, { weight = 1, kind = "weibull", scale = "1s", shape = 2 },
                   { weight = 1, kind = "uniform", min = "0s", max = "1s" }]"#;
    let source = format!(
        r#"rate = "100/s", count = 2, delay = {{ kind = "mixture", parts = {laws} }}, value = {{ kind = "lognormal", median = 1, sigma = 1 }}"#
    );
    let csv =
        Desk::with(&on_source("30s", &source, COUNT_1S, ANY)).ok("generate s.toml --out - --set stream.keys=7").out;
    let digest: String = sha2::Sha256::digest(csv).iter().take(8).map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(digest, "14a401c4394019a8");
}

#[test]
fn a_tail_with_no_mean_saturates_and_still_runs() {
    let source = r#"rate = "100/s", delay = { kind = "pareto", min = "1s", alpha = 0.05 }"#;
    let desk = Desk::with(&on_source(
        "10s",
        source,
        COUNT_1S,
        r#"handler = [{ kind = "timeout", wait = "1s", late = "correct" }, { kind = "quality", tolerance = 0 }]"#,
    ));
    assert_eq!(events_in(&desk).iter().map(|event| event[1]).fold(0.0, f64::max), i64::MAX as f64 / SECOND);
    desk.ok("run s.toml --out out");
    assert_eq!(desk.csv("out/runs.csv")[0].number("final_exact"), 1.0);
}

fn keys_of(stream: &str) -> Vec<Row> {
    let desk = Desk::with(&format!("stream = {{ duration = '100s', {stream} }}"));
    desk.ok("generate s.toml --out t.csv");
    desk.csv("t.csv")
}

#[test]
fn skewed_keys_follow_zipfs_law() {
    for zipf in [0.5, 1.0, 1.1, 3.0] {
        let events = keys_of(&format!("keys = {{ count = 6, zipf = {zipf} }}, source = [{{ rate = '400/s' }}]"));
        let weight = |rank: u32| f64::from(rank).powf(-zipf);
        for rank in 1..=7 {
            let share = events.iter().filter(|row| row.text("key") == format!("k{}", rank - 1)).count() as f64
                / events.len() as f64;
            let expected = if rank <= 6 { weight(rank) / (1..=6).map(weight).sum::<f64>() } else { 0.0 };
            assert_near(share, expected, 4.0 * (expected * (1.0 - expected) / events.len() as f64).sqrt());
        }
    }
}

#[test]
fn a_source_can_have_one_key_or_one_for_each_sender() {
    let sources = "{ name = 'a', rate = '1/s', key = 'k1' }, { name = 'b', count = 2, rate = '1/s', key_per_sender = true }, { name = 'c', rate = '1/s' }";
    let events = keys_of(&format!("keys = 2, source = [{sources}]"));
    let pairs: std::collections::BTreeSet<_> =
        events.iter().map(|row| format!("{} {}", row.text("source"), row.text("key"))).collect();
    assert_eq!(Vec::from_iter(pairs), ["a k1", "b#1 b#1", "b#2 b#2", "c k0", "c k1"]);

    // The named `k1` is the drawn one, so one second has one window of it.
    let both = "stream = { duration = '1s', keys = 2, source = [{ rate = '99/s', key = 'k1' }, { rate = '99/s' }] }";
    let run = Run::new(
        &format!("{both}\nquery = {{ {COUNT_1S} }}\nscore.drain = '1s'\nhandler = [{{ kind = 'timeout', wait = 0 }}]"),
        "",
    );
    assert_eq!(run.table("runs")[0].number("windows"), 2.0);
    Desk::with(&both.replace("key = 'k1'", "key = 'x', key_per_sender = true"))
        .refuses("generate s.toml --out t.csv", &["Keep one"]);
}

#[test]
fn a_queue_has_the_waits_of_theory() {
    let mean = |sample: &[f64]| sample.iter().sum::<f64>() / sample.len() as f64;
    // In an M/M/1 queue with 1,000 arrivals and 2,000 services a second, the delay is exponential with a mean of 1 ms.
    // Neighbours share their queue, so only every 20th is taken.
    let sample = delays(r#"kind = "queue", service = { kind = "exponential", mean = "500us" }"#);
    assert_follows(&sample.iter().copied().step_by(20).collect::<Vec<_>>(), |q| {
        Exp::new(1000.0).unwrap().inverse_cdf(q)
    });
    // With a constant service it is 500 us, and a mean wait of half that (Pollaczek and Khinchine).
    assert_near(mean(&delays(r#"kind = "queue", service = "500us""#)), 750e-6, 25e-6);
}

#[test]
fn a_backlog_drains_through_the_queue_and_heartbeats_hold_up_nothing() {
    let source = r#"rate = "1/s", timing = "regular", outage = { from = "1s", lasts = "3s" }, delay = { kind = "queue", service = "500ms" }"#;
    let arrivals =
        |more: &str| events("8s", &format!("{source}{more}")).iter().map(|event| event[1]).collect::<Vec<_>>();
    assert_eq!(arrivals(""), [0.5, 4.5, 5.0, 5.5, 6.0, 6.5, 7.0, 7.5]);
    assert_eq!(arrivals(r#", heartbeat = "100ms""#), arrivals(""));
}

#[test]
fn a_markov_sender_goes_round_its_states_and_stays_for_exponential_times() {
    let states = r#"[{ delay = "1s", lasts = "3s" }, { delay = "2s", lasts = "1s" }, { delay = "3s", lasts = "2s" }]"#;
    let events = events(
        "30m",
        &format!(r#"rate = "50/s", timing = "regular", delay = {{ kind = "markov", states = {states} }}"#),
    );
    let state = |event: &[f64; 3]| (event[1] - event[0]).round() as usize;
    let stays: Vec<_> = events.chunk_by(|a, b| state(a) == state(b)).collect();
    // A stay shorter than the gap between two events may go unseen.
    let in_turn = stays.windows(2).filter(|pair| state(&pair[1][0]) == state(&pair[0][0]) % 3 + 1).count();
    assert!(state(&events[0]) == 1 && in_turn * 100 > stays.len() * 97);
    for (number, mean) in [(1, 3.0), (2, 1.0), (3, 2.0)] {
        let lengths: Vec<_> =
            stays.iter().filter(|stay| state(&stay[0]) == number).map(|stay| stay.len() as f64 / 50.0).collect();
        assert_follows(&lengths, |q| Exp::new(1.0 / mean).unwrap().inverse_cdf(q));
    }
}

#[test]
fn jitter_moves_the_event_times_and_leaves_the_delays() {
    let jitter = r#"jitter = { kind = "uniform", min = "-100ms", max = "300ms" }"#;
    let events = events("2h", &format!(r#"rate = "1/s", timing = "regular", delay = "2s", {jitter}"#));
    let offsets: Vec<_> = events.iter().zip(0..).map(|(event, beat)| event[0] - f64::from(beat)).collect();
    assert_follows(&offsets, |q| 0.4 * q - 0.1);
    assert!(events.iter().all(|event| (event[1] - event[0] - 2.0).abs() < 1e-9));
    Desk::with(&on_source("1s", &format!(r#"rate = "1/s", {jitter}"#), COUNT_1S, ANY))
        .refuses("check s.toml", &["regular"]);
}

#[test]
fn whole_values_cover_both_ends() {
    let events = events("1s", r#"rate = "200/s", value = { kind = "integer", min = -1, max = 2 }"#);
    let values = std::collections::BTreeSet::from_iter(events.iter().map(|event| event[2].to_string()));
    assert_eq!(Vec::from_iter(values), ["-1", "0", "1", "2"]);
}

#[test]
fn a_trace_with_one_timestamp_becomes_a_workload_with_replications() {
    let rows: String = (0..8000).map(|time| format!("{time},1 ")).collect();
    let scenario = |header: &str, keys: &str| {
        on_rows(&format!("{header} {rows}"), COUNT_1S, &format!("replications = 3\n{ANY}")) + keys
    };
    let desk = Desk::with(&scenario("event_time,value", r#"delay = { kind = "exponential", mean = "2s" }"#));
    let sample: Vec<_> = events_in(&desk).iter().map(|event| event[1] - event[0]).collect();
    assert_follows(&sample, |q| Exp::new(0.5).unwrap().inverse_cdf(q));
    desk.ok("run s.toml --out out --no-plots");
    let dropped: Vec<_> = desk.csv("out/runs.csv").iter().map(|row| row.number("dropped")).collect();
    assert!(dropped.len() == 3 && dropped[0] != dropped[1] && dropped[1] != dropped[2], "{dropped:?}");

    // Here every event arrives at second 1, and a quarter get 5 s more.
    let events = events_in(&Desk::with(&scenario("event_time,arrival_time", "delay = '5s'\ndelay_share = '25%'")));
    assert!(events.iter().all(|event| [1.0, 6.0].contains(&event[1])));
    assert_near(events.iter().filter(|event| event[1] == 6.0).count() as f64 / 8000.0, 0.25, 0.02);
}

#[test]
fn a_stream_without_numbers_has_the_same_events() {
    let scenario = on_source(
        "5s",
        &format!(r#"rate = "20/s", retry = {{ share = "20%", after = "1s" }}, {LOGNORMAL}"#),
        COUNT_1S,
        ANY,
    );
    let [numbered, plain] = [scenario.clone(), scenario.replace("source =", "numbered = false, source =")]
        .map(|text| Run::new(&text, "--detail").table("events"));
    for (numbered, plain) in numbered.iter().zip(&plain) {
        assert!(
            numbered.cells().all(|(column, cell)| plain.text(column) == if column == "sequence" { "" } else { cell })
        );
    }
    assert!(numbered.len() == plain.len() && plain.len() > 80);
}
