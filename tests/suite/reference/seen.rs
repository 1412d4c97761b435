//! What occurred in a test's cases, so that it cannot pass for want of hard ones.

use std::collections::BTreeSet;

use super::aggregate::Aggregate;
use super::calendar::DAY;
use super::clock::Outcome;
use super::grid::Grid;
use super::query::{Query, Table};
use super::readers::Kind;
use super::scenario::word;
use super::setting::{Rule, Setting};
use super::stream::{Fate, Stream};

/// The kinds of emission and the fates that occurred, the handlers that gave a result, and some rarer things.
#[derive(Default)]
pub struct Seen(BTreeSet<String>);

impl Seen {
    #[track_caller]
    pub fn includes(&self, words: &[&str]) {
        for word in words {
            assert!(self.0.contains(*word), "no case had {word}");
        }
    }

    fn note(&mut self, words: &str, occurred: bool) {
        if occurred {
            self.0.insert(words.into());
        }
    }

    pub fn note_case(&mut self, stream: &Stream, query: Query, truth: &Table) {
        if let Some(join) = query.join() {
            let senders = |side: &[char]| side.iter().filter(|source| stream.sources.contains(source)).count();
            self.note("two senders on a side", join.sides().into_iter().any(|side| senders(side) > 1));
            self.note("a source on no side", stream.events.iter().any(|event| !join.takes(event)));
        }
        if let Some(Grid::Calendar(calendar)) = query.grid() {
            for window in truth.keys() {
                let unit = word(calendar.unit);
                let past_whole_days = (window.end - window.start) % DAY;
                self.note(&format!("a short {unit}"), past_whole_days > DAY / 2);
                self.note(&format!("a long {unit}"), (1..DAY / 2).contains(&past_whole_days));
                self.note(calendar.zone.name, true);
                self.note("an event on the edge", stream.events.iter().any(|event| event.time == window.start));
            }
        }
        match query {
            Query::Windows { grid, aggregate: Aggregate::Distinct } => {
                let counts = Query::Windows { grid, aggregate: Aggregate::Count }.truth(stream);
                self.note("a repeated value", counts != *truth);
            }
            Query::WindowJoin { .. } => {
                let mut windows = stream.events.iter().flat_map(|&event| query.group(&[event]).into_keys());
                self.note("an empty side", windows.any(|window| !truth.contains_key(&window)));
            }
            Query::IntervalJoin { interval, .. } => {
                self.note("right always first", interval.upper < 0 && !truth.is_empty());
                self.note("left always first", interval.lower > 0 && !truth.is_empty());
            }
            _ => {}
        }
    }

    pub fn note_run(&mut self, setting: Setting, model: &Outcome, truth: &Table) {
        self.0.extend(model.emissions.iter().map(|emission| word(emission.kind)));
        self.0.extend(model.fates.iter().map(|fate| fate.name().to_string()));
        let answered = model.emissions.iter().any(|emission| emission.kind == Kind::Result);
        self.note(setting.rule.kind(), answered);
        if let Rule::Watermark(rule) = setting.rule {
            let idle = if rule.idle.is_some() { " with idle" } else { "" };
            self.note(&format!("scope {}{idle}", word(rule.scope)), answered);
        }
        self.note("a recomputed window", setting.recomputes && model.fates.contains(&Fate::Corrected));
        self.note("a result past the rollup's horizon", model.rollup_ignored_some);
        let is_missing = |window| !model.emissions.iter().any(|emission| emission.window.is(window));
        self.note("missing", truth.keys().any(is_missing));
    }
}
