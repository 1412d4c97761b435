//! Random streams and settings. Their times lie close together, so that ties are common.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::aggregate::Aggregate;
use super::calendar::{Calendar, Unit};
use super::grid::Grid;
use super::join::Join;
use super::pipeline::{Pipeline, Revisions, Rollup};
use super::query::Query;
use super::setting::{Late, Measure, Mode, Rule, Scope, Setting, Watermark};
use super::stream::{Event, Heartbeat, Stream, Time};
use super::worker::{Pause, Processing};

pub struct Random {
    generator: ChaCha8Rng,
    /// What all times are multiplied by, so that there is room between them for steps that take time.
    scale: Time,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self::scaled(seed, 1)
    }

    pub fn scaled(seed: u64, scale: Time) -> Self {
        Self { generator: ChaCha8Rng::seed_from_u64(seed), scale }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.generator.random_range(0..choices.len())]
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.generator.random_ratio(1, odds)
    }

    /// An even time between two even ends, both included.
    pub fn time(&mut self, least: Time, most: Time) -> Time {
        self.scale * self.ticks(least, most)
    }

    /// The same, whatever the scale.
    fn ticks(&mut self, least: Time, most: Time) -> Time {
        2 * self.generator.random_range(least / 2..=most / 2)
    }

    /// The worker may have time to spare, or be overloaded.
    pub fn processing(&mut self, counts_updates: bool) -> Processing {
        let mut cost = |most: Time| if self.one_in(4) { 0 } else { self.ticks(2, most * self.scale) };
        let (event, update, emission) = (cost(2), cost(1), cost(3));
        let lasts = self.ticks(2, 12 * self.scale);
        let every = self.one_in(2).then(|| lasts + self.ticks(8 * self.scale, 30 * self.scale));
        let pause = self.one_in(2).then(|| Pause { from: self.ticks(0, 20 * self.scale), lasts, every });
        Processing { event, update: if counts_updates { update } else { 0 }, emission, pause }
    }

    fn perhaps(&mut self, least: Time, most: Time) -> Option<Time> {
        self.one_in(2).then(|| self.time(least, most))
    }

    fn delay(&mut self) -> Time {
        if self.one_in(4) { self.time(-8, 24) } else { self.time(-2, 4) }
    }

    pub fn stream_for(&mut self, query: Query) -> Stream {
        let mut stream = self.stream();
        if let Some(Grid::Calendar(calendar)) = query.grid() {
            self.move_onto(calendar, &mut stream);
        }
        stream
    }

    fn stream(&mut self) -> Stream {
        let sources = self.pick(&[&['A', 'B'][..], &['A', 'B', 'C']]).to_vec();
        let keys = self.pick(&[&['x', 'y'][..], &['x', 'y', 'z']]).to_vec();
        let mut events = vec![];
        let mut heartbeats = vec![];
        let erratic = self.one_in(3);
        let origin = self.time(-30, 0);
        for &source in &sources {
            let mut clock = origin + self.time(0, 10);
            for sequence in 0..24 / sources.len() {
                clock += self.scale * self.pick(&[0, 2, 2, 4, 4, 6, 14]);
                if sequence == 0 || self.one_in(2) {
                    heartbeats.push(Heartbeat { mark: clock, arrival: clock + self.delay(), source });
                }
                let lost = self.one_in(16);
                if lost {
                    continue;
                }
                let time = if erratic && self.one_in(8) { clock - self.time(2, 8) } else { clock };
                let event = Event {
                    row: 0,
                    time,
                    arrival: clock + self.delay(),
                    source,
                    key: self.pick(&keys),
                    value: self.pick(&[-3.0, -1.0, 0.0, 1.0, 2.0, 3.0, 5.0, 8.0]),
                    volume: self.pick(&[1.0, 2.0, 5.0]),
                    id: events.len(),
                    sequence,
                };
                events.push(event);
                if self.one_in(8) {
                    // A copy may differ, so that it shows which of the two counted.
                    let time = if erratic { time + self.time(0, 2) } else { time };
                    let arrival = clock + self.delay();
                    events.push(Event { time, arrival, value: self.pick(&[event.value, 7.0]), ..event });
                }
            }
        }
        events.sort_by_key(|event| event.arrival);
        heartbeats.sort_by_key(|heartbeat| heartbeat.arrival);
        for (row, event) in events.iter_mut().enumerate() {
            event.row = row;
        }
        Stream { sources, keys, events, heartbeats, drain: self.scale * self.pick(&[0, 0, 2, 12]) }
    }

    /// Moves a stream onto an end of a window in which the clocks change, and perhaps spreads it over days.
    fn move_onto(&mut self, calendar: Calendar, stream: &mut Stream) {
        let change = self.pick(&[calendar.zone.summer_begins, calendar.zone.summer_ends]);
        let window = calendar.window_at(change);
        let edge = self.pick(&[window.start, window.end]);
        let middle = stream.events[stream.events.len() / 2].time;
        let stretch = self.pick(if calendar.unit == Unit::Week { &[1, 1, 8] } else { &[1, 1, 3] });
        stream.move_times(|time| edge + (time - middle) * stretch);
    }

    pub fn tumbling(&mut self) -> Grid {
        let size = self.time(2, 12);
        Grid::Regular { size, slide: size, offset: self.time(0, size / self.scale - 2) }
    }

    /// The windows may overlap, or have holes between them.
    pub fn sliding(&mut self) -> Grid {
        let slide = self.time(6, 8);
        Grid::Regular {
            size: slide + self.scale * self.pick(&[-2, 2, 4, 8]),
            slide,
            offset: self.time(0, slide / self.scale - 2),
        }
    }

    /// A stream's third source, if it has one, is on either side or on none.
    pub fn join(&mut self) -> Join {
        self.pick(&[
            Join { left: &['A'], right: &['B'] },
            Join { left: &['B'], right: &['A'] },
            Join { left: &['A', 'C'], right: &['B'] },
            Join { left: &['A'], right: &['B', 'C'] },
        ])
    }

    /// Its size need not be a multiple of the first stage's, so a window of that stage may straddle two of its own.
    pub fn rollup(&mut self, revisions: Revisions, has_horizon: bool) -> Rollup {
        Rollup { size: self.time(4, 20), revisions, horizon: has_horizon.then(|| self.time(0, 8)) }
    }

    /// Every handler that can serve the query, each with parameters and a late policy of its own.
    pub fn settings(&mut self, pipeline: Pipeline) -> Vec<Setting> {
        let query = pipeline.query;
        let rules = self.rules().into_iter().filter(|&rule| serves(rule, pipeline));
        rules
            .map(|rule| Setting { rule, late: self.late(rule, query), dedupe: self.one_in(2), recomputes: false })
            .collect()
    }

    fn rules(&mut self) -> Vec<Rule> {
        vec![
            self.watermark(Scope::Key),
            self.watermark(Scope::Key),
            Rule::KSlack { slack: self.time(0, 10) },
            Rule::CountBuffer { capacity: self.pick(&[1, 2, 3, 6]) },
            Rule::MpKSlack,
            self.watermark(Scope::Stream),
            self.watermark(Scope::Source),
            self.watermark(Scope::Source),
            self.watermark(Scope::Input),
            self.watermark(Scope::Input),
            Rule::Timeout { wait: self.time(0, 8) },
            self.percentile(Measure::Disorder),
            self.percentile(Measure::Delay),
            Rule::Heartbeat { bound: self.time(0, 4), idle: self.perhaps(2, 12), strict: self.one_in(4) },
            Rule::Sequence { give_up: self.perhaps(2, 10) },
            Rule::Speculation { wait: self.time(0, 4), early: None, throttle: self.perhaps(2, 12) },
            Rule::Speculation { wait: self.time(0, 6), early: Some(self.time(2, 8)), throttle: self.perhaps(2, 12) },
            Rule::Histogram { wait: self.time(0, 8) },
            Rule::Lookback { every: self.time(2, 12), lookback: self.time(0, 12) },
            Rule::ProcessingTime,
            Rule::Spark { bound: self.time(0, 6), trigger: self.time(2, 8), mode: Mode::Append },
            Rule::Spark { bound: self.time(0, 6), trigger: self.time(2, 8), mode: Mode::Update },
        ]
    }

    fn watermark(&mut self, scope: Scope) -> Rule {
        Rule::Watermark(Watermark {
            bound: self.time(0, 6),
            scope,
            idle: self.perhaps(2, 12).filter(|_| scope != Scope::Stream),
            max_ahead: self.perhaps(0, 4),
            interval: self.perhaps(2, 8),
            strict: self.one_in(4),
        })
    }

    fn percentile(&mut self, of: Measure) -> Rule {
        Rule::Percentile { percent: self.pick(&[25, 50, 80, 90]), history: self.pick(&[1, 4, 5, 100]), of }
    }

    fn late(&mut self, rule: Rule, query: Query) -> Late {
        let correct = Late::Correct { horizon: self.perhaps(0, 10) };
        let quarantine = Late::Quarantine { reconcile: (!self.one_in(4)).then(|| self.time(2, 14)) };
        let can_forward = matches!(
            query,
            Query::Windows { grid, aggregate: Aggregate::Count | Aggregate::Sum } if grid.tumbles()
        );
        match rule {
            Rule::Lookback { .. } | Rule::Spark { .. } | Rule::ProcessingTime => Late::Drop,
            Rule::Speculation { .. } => correct,
            _ if can_forward && self.one_in(2) => Late::Forward,
            _ => self.pick(&[Late::Drop, correct, correct, quarantine, quarantine]),
        }
    }
}

fn serves(rule: Rule, Pipeline { query, rollup }: Pipeline) -> bool {
    match (rule, query) {
        (Rule::Watermark(Watermark { scope: Scope::Key, .. }), _) => rollup.is_none(),
        (Rule::Histogram { .. }, Query::Windows { aggregate, .. } | Query::Sessions { aggregate, .. }) => {
            !matches!(aggregate, Aggregate::First | Aggregate::Last | Aggregate::Ohlc | Aggregate::Distinct)
        }
        (
            Rule::Histogram { .. } | Rule::Speculation { early: Some(_), .. },
            Query::Pattern { .. } | Query::IntervalJoin { .. },
        ) => false,
        (Rule::Lookback { .. } | Rule::Spark { .. }, _) => query.grid().is_some(),
        (Rule::Watermark(Watermark { scope: Scope::Input, .. }), _) => query.join().is_some(),
        _ => true,
    }
}
