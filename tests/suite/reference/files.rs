//! What the product wrote, and how it differs from what the model says.

use std::collections::{BTreeMap, BTreeSet};

use super::aggregate::Value;
use super::clock::Outcome;
use super::pipeline::NO_KEY;
use super::query::{Table, Window};
use super::scenario::word;
use super::scores::{Scores, scores};
use super::stream::{Stream, Time};
use super::worker::Timesheet;
use crate::common::{Row, Run, of};

/// What the product wrote for all settings of a scenario.
pub struct Files {
    emissions: BySetting,
    events: BySetting,
    runs: BySetting,
    tick_seconds: i64,
}

struct BySetting(BTreeMap<String, Vec<Row>>);

impl BySetting {
    fn read(run: &Run, table: &str) -> Self {
        let mut settings = BTreeMap::<_, Vec<_>>::new();
        for row in run.table(table) {
            settings.entry(row.text("setting").into()).or_default().push(row);
        }
        Self(settings)
    }

    fn of(&self, label: &str) -> Vec<&Row> {
        self.0.get(label).into_iter().flatten().collect()
    }
}

/// What the files show of a window. Two matches may share it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Bounds {
    key: String,
    start: Time,
    end: Time,
}

#[derive(Debug, PartialEq)]
pub struct LastWord {
    bounds: Bounds,
    value: Option<f64>,
}

impl LastWord {
    pub fn all_of(truth: &Table) -> Vec<Self> {
        truth.iter().map(|(window, value)| Self { bounds: Bounds::of(window), value: Some(value[0]) }).collect()
    }
}

/// Each window's emissions, in order.
type Stories = BTreeMap<Bounds, Vec<String>>;

fn line(at: Time, kind: &str, value: &Value, truth: Option<f64>) -> String {
    // Adding 0 turns -0 into 0.
    let value: Value = value.iter().map(|field| field + 0.0).collect();
    format!("{kind} {value:?} at {at}, truth {:?}", truth.map(|truth| truth + 0.0))
}

fn optional(row: &Row, column: &str) -> Option<f64> {
    row.get(column).filter(|text| !text.is_empty()).map(|_| row.number(column))
}

impl Bounds {
    fn of(window: &Window) -> Self {
        let key = if window.key == NO_KEY { String::new() } else { window.key.into() };
        Self { key, start: window.start, end: window.end }
    }
}

impl Files {
    pub fn of(run: &Run, tick_seconds: i64) -> Self {
        let [emissions, events, runs] = ["emissions", "events", "runs"].map(|table| BySetting::read(run, table));
        Self { emissions, events, runs, tick_seconds }
    }

    /// Dates in nanoseconds have too many digits for a floating-point number.
    fn time(&self, row: &Row, column: &str) -> Time {
        let [nanoseconds, tick] = [row.text(column).parse().unwrap(), self.tick_seconds * 1_000_000_000];
        assert_eq!(nanoseconds % tick, 0, "{row:?}");
        nanoseconds / tick
    }

    fn bounds(&self, row: &Row) -> Bounds {
        Bounds { key: row.text("key").into(), start: self.time(row, "start_ns"), end: self.time(row, "end_ns") }
    }

    /// `date` gives the time that is told for an emission that left at some time.
    fn stories(&self, label: &str, date: impl Fn(Time) -> Time) -> Stories {
        let mut stories = Stories::new();
        for row in self.emissions.of(label) {
            let at = date(self.time(row, "at_ns"));
            let value = ["value", "open", "high", "low", "volume"].iter().filter_map(|column| optional(row, column));
            let bounds = self.bounds(row);
            stories.entry(bounds).or_default().push(line(
                at,
                row.text("kind"),
                &value.collect(),
                optional(row, "truth"),
            ));
        }
        stories
    }

    /// The last value of each row of `windows.csv`, in order. Pairs that share their bounds have one each.
    pub fn last_words(&self, windows: &[Row], label: &str) -> Vec<LastWord> {
        let mut words = vec![];
        for row in of(windows, label) {
            words.push(LastWord { bounds: self.bounds(row), value: optional(row, "final_value") });
        }
        words.sort_by(|a, b| a.bounds.cmp(&b.bounds));
        words
    }

    pub fn differences(&self, label: &str, stream: &Stream, model: &Outcome, truth: &Table) -> Vec<String> {
        let mut differences = self.differences_in_course(label, stream, model, truth, |at| at);
        differences.extend(self.differences_in_scores(label, scores(&model.emissions, truth, self.tick_seconds)));
        differences
    }

    /// The manual gives no order to one step's emissions. So each is told with the time at which the last of them left.
    pub fn differences_in_time(
        &self,
        label: &str,
        stream: &Stream,
        (mut model, timesheet): (Outcome, Timesheet),
        truth: &Table,
    ) -> Vec<String> {
        let departures = timesheet.departures.concat();
        let step_of = |at: Time| timesheet.departures.iter().find(|step| step.contains(&at));
        let last_of_step = |at: Time| step_of(at).map_or(at, |step| step[step.len() - 1]);
        model.emissions.iter_mut().zip(&departures).for_each(|(emission, at)| emission.at = last_of_step(*at));
        let mut differences = self.differences_in_course(label, stream, &model, truth, last_of_step);
        for (rows, column, expected) in
            [(&self.emissions, "at_ns", &departures), (&self.events, "processed_ns", &timesheet.reads)]
        {
            let got = Vec::from_iter(rows.of(label).iter().map(|row| self.time(row, column)));
            differences
                .extend((got != *expected).then(|| format!("{column}\n  product {got:?}\n  model   {expected:?}")));
        }
        differences.extend(self.differences_in_scores(label, timesheet.scores(stream).into()));
        differences
    }

    fn differences_in_course(
        &self,
        label: &str,
        stream: &Stream,
        model: &Outcome,
        truth: &Table,
        date: impl Fn(Time) -> Time,
    ) -> Vec<String> {
        let mut differences = vec![];
        let [got, expected] = [self.stories(label, date), model_stories(model, truth)];
        for bounds in got.keys().chain(expected.keys()).collect::<BTreeSet<_>>() {
            let [got, expected] = [got.get(bounds), expected.get(bounds)];
            if got != expected {
                differences.push(format!("{bounds:?}\n  product {got:?}\n  model   {expected:?}"));
            }
        }

        let events = self.events.of(label);
        assert_eq!(events.len(), stream.events.len());
        for (row, event) in events.iter().zip(&stream.events) {
            let [got, expected] = [row.text("fate"), model.fates[event.row].name()];
            if got != expected {
                differences.push(format!("{event:?}: product {got}, model {expected}"));
            }
        }
        differences
    }

    fn differences_in_scores(&self, label: &str, scores: Scores) -> Vec<String> {
        let mut differences = vec![];
        let run = self.runs.of(label)[0];
        for (score, expected) in scores {
            let got = optional(run, score);
            if !got.zip(expected).map_or(got == expected, |(got, expected)| (got - expected).abs() < 1e-9) {
                differences.push(format!("{score}: product {got:?}, model {expected:?}"));
            }
        }
        differences
    }
}

fn model_stories(model: &Outcome, truth: &Table) -> Stories {
    let mut stories = Stories::new();
    for emission in &model.emissions {
        let window = &emission.window;
        let bounds = Bounds::of(window);
        let truth = truth.iter().find(|(known, _)| known.is(window)).map(|(_, value)| value[0]);
        stories.entry(bounds).or_default().push(line(emission.at, &word(emission.kind), &emission.value, truth));
    }
    stories
}
