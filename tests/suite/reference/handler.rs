//! Each handler's rule for the watermark, and what the buffers release.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::aggregate::nearest_rank;
use super::join::Join;
use super::setting::{Measure, Rule, Scope, Watermark};
use super::stream::{Event, Heartbeat, NO_WATERMARK, Stream, Time, in_time_order, is_multiple};

pub struct Handler<'a> {
    rule: Rule,
    stream: &'a Stream,
    join: Option<Join>,
    /// The last instant whose timers have run. Events come before timers, so they find it one short of their arrival.
    clock: Time,
    seen: Vec<Event>,
    heartbeats: Vec<Heartbeat>,
    held: Vec<Event>,
    released: Vec<Event>,
    /// Each key's `W`. They differ only with `scope = "key"`.
    watermarks: BTreeMap<char, Time>,
    /// How many events it has put in order.
    pub sorted: usize,
}

fn newest<'a>(events: impl IntoIterator<Item = &'a Event>) -> Time {
    events.into_iter().map(|event| event.time).max().unwrap_or(NO_WATERMARK)
}

impl<'a> Handler<'a> {
    pub fn new(rule: Rule, stream: &'a Stream, join: Option<Join>) -> Self {
        let watermarks = stream.keys.iter().map(|&key| (key, NO_WATERMARK)).collect();
        let clock = NO_WATERMARK;
        Self {
            rule,
            stream,
            join,
            clock,
            seen: vec![],
            heartbeats: vec![],
            held: vec![],
            released: vec![],
            watermarks,
            sorted: 0,
        }
    }

    pub fn watermark(&self, key: char) -> Time {
        self.watermarks[&key]
    }

    /// The events that go on to the query. The watermark stays until `act`, so they meet it as it stood.
    pub fn admit(&mut self, event: Event) -> Vec<Event> {
        self.seen.push(event);
        let buffers = matches!(self.rule, Rule::KSlack { .. } | Rule::CountBuffer { .. } | Rule::MpKSlack);
        if !buffers || event.time < self.watermark(event.key) {
            return vec![event];
        }
        self.sorted += 1;
        self.held.push(event);
        self.held = in_time_order(&self.held);
        let beyond = |slack: Time| self.held.iter().filter(|held| held.time <= newest(&self.seen) - slack).count();
        let due = match self.rule {
            Rule::KSlack { slack } => beyond(slack),
            Rule::CountBuffer { capacity } => self.held.len().saturating_sub(capacity),
            _ => beyond(self.measured_slack()),
        };
        let release: Vec<Event> = self.held.drain(..due).collect();
        self.released.extend(&release);
        release
    }

    /// To any other handler, a source that sends only heartbeats is silent.
    pub fn hear(&mut self, heartbeat: Heartbeat) {
        if let Rule::Heartbeat { .. } = self.rule {
            self.heartbeats.push(heartbeat);
        }
    }

    /// Moves the watermark after an event or a heartbeat.
    pub fn act(&mut self) {
        if !matches!(self.rule, Rule::Watermark(Watermark { interval: Some(_), .. })) {
            self.raise();
        }
    }

    /// If it `takes_along`, an overdue tick knows of all that has fallen due since.
    pub fn run_timers(&mut self, due: &RangeInclusive<Time>, takes_along: bool) {
        let period = if let Rule::Watermark(rule) = self.rule { rule.interval.unwrap_or(1) } else { 1 };
        if let Some(tick) = due.clone().rfind(|&time| is_multiple(time, period)) {
            self.clock = if takes_along { *due.end() } else { tick };
            self.raise();
        }
        self.clock = *due.end();
    }

    pub fn hand_over(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.held)
    }

    fn raise(&mut self) {
        for &key in &self.stream.keys {
            self.watermarks.insert(key, self.watermark(key).max(self.claim(key)));
        }
    }

    /// What the rule says of `W` now, which may be less than it has said before.
    fn claim(&self, key: char) -> Time {
        match self.rule {
            Rule::KSlack { .. } | Rule::CountBuffer { .. } | Rule::MpKSlack => newest(&self.released),
            Rule::Watermark(rule) => self.newest_in_scope(rule, key) - rule.bound,
            Rule::Timeout { wait } | Rule::Histogram { wait } => self.clock - wait,
            Rule::ProcessingTime => self.clock,
            Rule::Speculation { wait, .. } => newest(&self.seen) - wait,
            Rule::Percentile { .. } if self.seen.is_empty() => NO_WATERMARK,
            Rule::Percentile { percent, history, of } => {
                let recent = self.seen.len().saturating_sub(history)..self.seen.len();
                match of {
                    Measure::Disorder => {
                        let disorders = recent.map(|i| newest(&self.seen[..=i]) - self.seen[i].time);
                        newest(&self.seen) - nearest_rank(disorders.collect(), percent)
                    }
                    Measure::Delay => {
                        let delays = self.seen[recent].iter().map(|event| event.arrival - event.time);
                        self.clock - nearest_rank(delays.collect(), percent)
                    }
                }
            }
            Rule::Heartbeat { bound, idle, .. } => {
                let newest_mark = |source| {
                    let own = self.heartbeats.iter().filter(|heartbeat| heartbeat.source == source);
                    own.map(|heartbeat| heartbeat.mark).max().unwrap_or(NO_WATERMARK)
                };
                self.least_over_sources(idle, newest_mark) - bound
            }
            Rule::Sequence { give_up } => self.least_over_sources(None, |source| self.end_of_run(source, give_up)),
            Rule::Lookback { .. } | Rule::Spark { .. } => unreachable!("batches have their own clock"),
        }
    }

    fn newest_in_scope(&self, rule: Watermark, key: char) -> Time {
        let believed =
            || self.seen.iter().filter(|event| rule.max_ahead.is_none_or(|most| event.time - event.arrival <= most));
        match rule.scope {
            Scope::Stream => newest(believed()),
            Scope::Source => {
                self.least_over_sources(rule.idle, |source| newest(believed().filter(|event| event.source == source)))
            }
            Scope::Input => {
                let is_awake =
                    |side: &&[char]| side.iter().any(|&source| !self.is_over(self.silent_since(source), rule.idle));
                let own = |side: &[char]| newest(believed().filter(|event| side.contains(&event.source)));
                self.join.unwrap().sides().into_iter().filter(is_awake).map(own).min().unwrap_or(NO_WATERMARK)
            }
            Scope::Key => match self.seen.iter().rfind(|event| event.key == key) {
                Some(last) if self.is_over(last.arrival, rule.idle) => newest(believed()),
                _ => newest(believed().filter(|event| event.key == key)),
            },
        }
    }

    /// Whether a timer that was set at `since` has run. One with no duration never does.
    fn is_over(&self, since: Time, duration: Option<Time>) -> bool {
        duration.is_some_and(|duration| since + duration <= self.clock)
    }

    fn least_over_sources(&self, idle: Option<Time>, own: impl Fn(char) -> Time) -> Time {
        let awake = self.stream.sources.iter().filter(|&&source| !self.is_over(self.silent_since(source), idle));
        awake.map(|&source| own(source)).min().unwrap_or(NO_WATERMARK)
    }

    /// A source that has never spoken counts from the first arrival, be it an event or a heartbeat.
    fn silent_since(&self, source: char) -> Time {
        let event = self.seen.iter().rfind(|event| event.source == source).map(|event| event.arrival);
        let heartbeat = self.heartbeats.iter().rfind(|beat| beat.source == source).map(|beat| beat.arrival);
        event.max(heartbeat).unwrap_or(self.stream.begin())
    }

    /// The largest event time in a source's gap-free run of numbers.
    fn end_of_run(&self, source: char, give_up: Option<Time>) -> Time {
        let own: Vec<&Event> = self.seen.iter().filter(|event| event.source == source).collect();
        let mut end = NO_WATERMARK;
        for number in 0.. {
            let first_later = || own.iter().find(|event| event.sequence > number);
            match own.iter().find(|event| event.sequence == number) {
                Some(event)
                    if first_later().zip(give_up).is_some_and(|(later, wait)| later.arrival + wait < event.arrival) => {
                }
                Some(event) => end = end.max(event.time),
                None if first_later().is_some_and(|later| self.is_over(later.arrival, give_up)) => {}
                None => break,
            }
        }
        end
    }

    /// The slack of `mp-k-slack` with no margin.
    fn measured_slack(&self) -> Time {
        let mut slack = 0;
        let mut largest = NO_WATERMARK;
        let mut since_rise = vec![];
        for event in &self.seen {
            since_rise.push(event.time);
            if event.time > largest {
                largest = event.time;
                slack = since_rise.drain(..).map(|time| largest - time).fold(slack, Time::max);
            }
        }
        slack
    }
}
