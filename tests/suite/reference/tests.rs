//! Runs the product and the model on the same cases, and compares all that they say.

use super::aggregate::Aggregate;
use super::calendar::{BERLIN, Calendar, HAVANA, NEW_YORK, UTC, Unit};
use super::cases::Random;
use super::clock::{simulate, simulate_with};
use super::files::Files;
use super::grid::Grid;
use super::join::Interval;
use super::pipeline::{Pipeline, Revisions};
use super::query::Query;
use super::scenario::{label, processing_table, scenario};
use super::seen::Seen;
use super::setting::{Late, Measure, Rule, Scope, Setting, Watermark};
use super::worker::Processing;
use crate::common::Run;

const AGGREGATES: [Aggregate; 9] = [
    Aggregate::Count,
    Aggregate::Sum,
    Aggregate::Mean,
    Aggregate::Min,
    Aggregate::Max,
    Aggregate::Quantile { percent: 60 },
    Aggregate::First,
    Aggregate::Last,
    Aggregate::Ohlc,
];

/// The aggregates that joins and rollups take.
const TOTALS: [Aggregate; 2] = [Aggregate::Count, Aggregate::Sum];

/// What a test of any join must have met.
const ANY_JOIN: [&str; 6] =
    ["scope input", "scope input with idle", "scope key", "two senders on a side", "a source on no side", "missing"];

/// Streams for each test. Raise it to search further.
const STREAMS: usize = 27;

/// Settings of each handler for each stream.
const DRAWS: usize = 2;

#[test]
fn tumbling_windows_agree_with_the_model() {
    let seen = compare(1, STREAMS, |random, aggregate| Query::Windows { grid: random.tumbling(), aggregate });
    seen.includes(&["forwarded", "correction", "histogram", "lookback", "spark"]);
}

#[test]
fn overlapping_windows_agree_with_the_model() {
    let seen = compare(2, STREAMS, |random, aggregate| {
        let slide = random.time(4, 8);
        let grid = Grid::Regular { size: slide + random.time(2, 8), slide, offset: random.time(0, slide - 2) };
        Query::Windows { grid, aggregate }
    });
    seen.includes(&["partial", "correction", "histogram", "lookback", "spark"]);
}

#[test]
fn windows_with_holes_agree_with_the_model() {
    let seen = compare(3, STREAMS, |random, aggregate| {
        let size = random.time(4, 8);
        let grid = Grid::Regular { size, slide: size + random.time(2, 4), offset: random.time(0, size) };
        Query::Windows { grid, aggregate }
    });
    seen.includes(&["outside", "correction", "histogram", "lookback", "spark"]);
}

#[test]
fn sessions_agree_with_the_model() {
    let seen = compare(4, STREAMS, |random, aggregate| Query::Sessions { gap: random.time(2, 8), aggregate });
    seen.includes(&["retraction", "correction", "histogram"]);
}

#[test]
fn patterns_agree_with_the_model() {
    let patterns: [&[char]; 4] = [&['A', 'B'], &['A', 'A'], &['B', 'A'], &['A', 'B', 'A']];
    compare(5, STREAMS, |random, _| Query::Pattern { sources: random.pick(&patterns) }).includes(&["retraction"]);
}

#[test]
fn distinct_values_agree_with_the_model() {
    let seen = compare(16, STREAMS, |random, _| {
        let aggregate = Aggregate::Distinct;
        let [tumbling, sliding] = [random.tumbling(), random.sliding()].map(|grid| Query::Windows { grid, aggregate });
        let sessions = Query::Sessions { gap: random.time(2, 8), aggregate };
        random.pick(&[tumbling, sliding, sessions])
    });
    seen.includes(&["a repeated value", "correction", "retraction", "partial", "lookback", "spark"]);
}

#[test]
fn tumbling_window_joins_agree_with_the_model() {
    let seen = compare(6, STREAMS, |random, _| Query::WindowJoin {
        join: random.join(),
        grid: random.tumbling(),
        aggregate: random.pick(&TOTALS),
    });
    seen.includes(&ANY_JOIN);
    seen.includes(&["an empty side", "correction", "histogram", "lookback", "spark"]);
}

#[test]
fn sliding_window_joins_agree_with_the_model() {
    let seen = compare(7, STREAMS, |random, _| Query::WindowJoin {
        join: random.join(),
        grid: random.sliding(),
        aggregate: random.pick(&TOTALS),
    });
    seen.includes(&ANY_JOIN);
    seen.includes(&["an empty side", "partial", "correction", "histogram", "lookback", "spark"]);
}

#[test]
fn interval_joins_agree_with_the_model() {
    let seen = compare(8, STREAMS, |random, _| {
        let lower = random.time(-12, 4);
        Query::IntervalJoin { join: random.join(), interval: Interval { lower, upper: lower + random.time(0, 12) } }
    });
    seen.includes(&ANY_JOIN);
    seen.includes(&["left always first", "right always first"]);
}

#[test]
fn calendar_days_agree_with_the_model() {
    compare_calendars(13, Unit::Day).includes(&["a short day", "a long day"]);
}

#[test]
fn calendar_weeks_agree_with_the_model() {
    compare_calendars(14, Unit::Week).includes(&["a short week", "a long week"]);
}

#[test]
fn calendar_months_agree_with_the_model() {
    compare_calendars(15, Unit::Month).includes(&["a short month", "a long month"]);
}

fn compare_calendars(seed: u64, unit: Unit) -> Seen {
    let zones = [NEW_YORK, HAVANA, BERLIN, UTC];
    let seen = compare(seed, STREAMS, |random, aggregate| {
        let grid = Grid::Calendar(Calendar { unit, zone: random.pick(&zones) });
        let total = random.pick(&TOTALS);
        let plain = Pipeline::from(Query::Windows { grid, aggregate });
        let joined = Pipeline::from(Query::WindowJoin { join: random.join(), grid, aggregate: total });
        let rollup = Some(random.rollup(Revisions::Replace, true));
        let rolled_up = Pipeline { query: Query::Windows { grid, aggregate: total }, rollup };
        random.pick(&[plain, plain, joined, rolled_up])
    });
    seen.includes(&zones.map(|zone| zone.name));
    seen.includes(&[
        "an event on the edge",
        "forwarded",
        "correction",
        "scope input",
        "histogram",
        "lookback",
        "spark",
    ]);
    seen
}

#[test]
fn rollups_that_replace_agree_with_the_model() {
    compare_rollups(9, Revisions::Replace, false);
    compare_rollups(10, Revisions::Replace, true).includes(&["a result past the rollup's horizon"]);
}

#[test]
fn rollups_that_add_agree_with_the_model() {
    compare_rollups(11, Revisions::Add, false);
    compare_rollups(12, Revisions::Add, true).includes(&["a result past the rollup's horizon"]);
}

fn compare_rollups(seed: u64, revisions: Revisions, has_horizon: bool) -> Seen {
    let seen = compare(seed, STREAMS, |random, _| {
        let [tumbling, sliding] = [random.tumbling(), random.sliding()];
        let grid = random.pick(&[tumbling, tumbling, sliding]);
        let aggregate = random.pick(&TOTALS);
        let plain = Query::Windows { grid, aggregate };
        let joined = Query::WindowJoin { join: random.join(), grid, aggregate };
        Pipeline { query: random.pick(&[plain, plain, joined]), rollup: Some(random.rollup(revisions, has_horizon)) }
    });
    seen.includes(&["correction", "forwarded", "partial", "an empty side", "histogram", "lookback", "spark"]);
    seen
}

fn compare<P: Into<Pipeline>>(seed: u64, streams: usize, pipeline: impl Fn(&mut Random, Aggregate) -> P) -> Seen {
    let mut random = Random::new(seed);
    let mut seen = Seen::default();
    for aggregate in AGGREGATES.into_iter().cycle().take(streams) {
        let pipeline: Pipeline = pipeline(&mut random, aggregate).into();
        let stream = random.stream_for(pipeline.query);
        let settings: Vec<Setting> = (0..DRAWS).flat_map(|_| random.settings(pipeline)).collect();
        let run = Run::new(&scenario(&stream, pipeline, &settings), "--detail --threads 1");
        let product = Files::of(&run, pipeline.query.tick_seconds());
        let truth = pipeline.truth(&stream);
        seen.note_case(&stream, pipeline.query, &truth);
        for (position, &setting) in settings.iter().enumerate() {
            let model = simulate(&stream, pipeline, setting);
            let differences = product.differences(&label(position), &stream, &model, &truth);
            assert!(
                differences.is_empty(),
                "{}\n\nThis scenario shows it:\n{}",
                differences.join("\n"),
                scenario(&stream, pipeline, &[setting])
            );
            seen.note_run(setting, &model, &truth);
        }
    }
    seen.includes(&["k-slack", "count-buffer", "mp-k-slack", "watermark", "timeout", "percentile"]);
    seen.includes(&["heartbeat", "sequence", "speculation", "processing-time"]);
    seen.includes(&["result", "adjustment", "flush", "on_time", "corrected", "quarantined", "dropped", "duplicate"]);
    seen
}

#[test]
fn a_worker_on_windows_agrees_with_the_model() {
    let seen = compare_workers(17, false, |random, aggregate| {
        let [tumbling, sliding] = [random.tumbling(), random.sliding()];
        Query::Windows { grid: random.pick(&[tumbling, sliding]), aggregate }.into()
    });
    seen.includes(&["mp-k-slack", "percentile", "heartbeat", "sequence", "histogram", "scope key with idle"]);
}

#[test]
fn a_worker_on_sessions_patterns_joins_and_rollups_agrees_with_the_model() {
    let seen = compare_workers(18, false, |random, aggregate| {
        let (join, grid, total) = (random.join(), random.tumbling(), random.pick(&TOTALS));
        let pipelines = [
            Query::Sessions { gap: random.time(2, 8), aggregate }.into(),
            Query::Pattern { sources: &['A', 'B'] }.into(),
            Query::WindowJoin { join, grid, aggregate: total }.into(),
            Query::IntervalJoin { join, interval: Interval { lower: 0, upper: random.time(0, 8) } }.into(),
            Pipeline {
                query: Query::Windows { grid, aggregate: total },
                rollup: Some(random.rollup(Revisions::Replace, true)),
            },
        ];
        random.pick(&pipelines)
    });
    seen.includes(&["retraction", "heartbeat", "sequence", "scope input"]);
}

#[test]
fn the_time_of_updates_and_of_recomputing_agrees_with_the_model() {
    let seen = compare_workers(19, true, |random, aggregate| {
        let [tumbling, sliding] = [random.tumbling(), random.sliding()];
        Query::Windows { grid: random.pick(&[tumbling, sliding]), aggregate }.into()
    });
    seen.includes(&["a recomputed window", "count-buffer", "adjustment"]);
}

/// Whether the model runs it with a worker. It knows the bookkeeping of only some handlers.
fn is_timed(rule: Rule, processing: Processing) -> bool {
    match rule {
        // The manual does not say which step closes a window when the wait has just shrunk.
        Rule::Percentile { of: Measure::Delay, .. } => false,
        Rule::Lookback { .. } | Rule::Spark { .. } => false,
        Rule::KSlack { .. } | Rule::CountBuffer { .. } | Rule::Timeout { .. } | Rule::ProcessingTime => true,
        Rule::Speculation { .. } | Rule::Watermark(Watermark { scope: Scope::Stream, .. }) => true,
        _ => processing.update == 0,
    }
}

fn compare_workers(seed: u64, counts_updates: bool, pipeline: impl Fn(&mut Random, Aggregate) -> Pipeline) -> Seen {
    let mut random = Random::scaled(seed, 8);
    let mut seen = Seen::default();
    let (mut cases, mut undecided) = (0, 0);
    for aggregate in AGGREGATES.into_iter().cycle().take(STREAMS * 2 / 3) {
        let pipeline = pipeline(&mut random, aggregate);
        let stream = random.stream_for(pipeline.query);
        let processing = random.processing(counts_updates);
        let mut settings = random.settings(pipeline);
        settings.retain(|setting| is_timed(setting.rule, processing));
        for setting in &mut settings {
            let is_throttled = matches!(setting.rule, Rule::Speculation { throttle: Some(_), .. });
            setting.recomputes = matches!(setting.late, Late::Correct { .. }) && !is_throttled && random.one_in(2);
        }
        let text = |settings: &[Setting]| scenario(&stream, pipeline, settings) + &processing_table(processing);
        let product = Files::of(&Run::new(&text(&settings), "--detail --threads 1"), 1);
        let truth = pipeline.truth(&stream);
        for (position, &setting) in settings.iter().enumerate() {
            cases += 1;
            let Some(model) = simulate_with(processing, &stream, pipeline, setting) else {
                undecided += 1;
                continue;
            };
            seen.note_run(setting, &model.0, &truth);
            let differences = product.differences_in_time(&label(position), &stream, model, &truth);
            assert!(
                differences.is_empty(),
                "{}\n\nThis scenario shows it:\n{}",
                differences.join("\n"),
                text(&[setting])
            );
        }
    }
    assert!(undecided * 3 < cases, "the model leaves {undecided} of {cases} cases undecided");
    seen.includes(&["k-slack", "watermark", "timeout", "speculation", "processing-time"]);
    seen.includes(&["result", "correction", "flush", "dropped", "duplicate"]);
    seen
}
