//! Measures the settings of one rule on one trace.

use std::cell::Cell;
use std::ops::Range;

use serde::Serialize;
use straggler_core::error::Result;
use straggler_core::query::Query;
use straggler_core::score::Truth;
use straggler_core::stream::Stream;
use straggler_core::time::{Nanos, seconds};

use super::TuneRequest;
use super::course::Course;
use super::goal::{Accuracy, Goal};
use super::half::{Blocks, Division, Half};
use super::outcome::{Cohort, Outcome, Replay};
use super::rule::Rule;

/// A setting, and how it does.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Choice {
    #[serde(skip)]
    pub rule: Rule,
    #[serde(rename = "bound_s", serialize_with = "as_seconds")]
    pub bound: Nanos,
    pub earlier: Half,
    #[serde(rename = "held_out")]
    pub later: Half,
    /// The event times of what it loses.
    #[serde(skip)]
    pub losses: Vec<Nanos>,
}

pub(super) fn as_seconds<S: serde::Serializer>(nanos: &Nanos, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(seconds(*nanos))
}

impl Choice {
    pub fn halves(&self) -> [&Half; 2] {
        [&self.earlier, &self.later]
    }

    /// The figures of the whole trace.
    pub fn overall(&self) -> Blocks<'_> {
        Blocks([&self.earlier.blocks, &self.later.blocks])
    }

    pub fn is_accurate(&self, accuracy: Accuracy) -> bool {
        self.halves().iter().all(|half| half.is_accurate(accuracy))
    }

    pub fn is_in_time(&self, goal: Goal) -> bool {
        self.halves().iter().all(|half| half.is_in_time(goal))
    }

    pub fn misses(&self, goal: Goal) -> bool {
        self.halves().iter().any(|half| half.misses(goal))
    }

    pub fn stalls(&self) -> bool {
        self.halves().iter().any(|half| half.stalls())
    }

    /// Whether the trace ends before the bound lets most of its later windows close.
    pub fn outlasts_trace(&self) -> bool {
        self.later.overall().open() > 0.5
    }
}

enum Method<'a> {
    Course(Course<'a>),
    Replay(Box<Replay<'a>>),
}

pub(super) struct Tuner<'a> {
    pub request: &'a TuneRequest,
    pub stream: &'a Stream,
    pub rule: Rule,
    pub division: Division<'a>,
    method: Method<'a>,
    /// The room of the last outcome's cohorts. Fresh memory for each step of a search would cost more than the step.
    spare: Cell<Vec<Cohort>>,
    /// No longer bound changes a result.
    pub longest: Nanos,
}

impl<'a> Tuner<'a> {
    /// It serves the bounds from `shortest` on.
    pub fn new(
        request: &'a TuneRequest,
        stream: &'a Stream,
        division: &Division<'a>,
        rule: Rule,
        shortest: Nanos,
    ) -> Result<Self> {
        let query = &request.query;
        let tolerance = request.goal.tolerance;
        let method = match query {
            Query::Grid(grid) => Method::Course(Course::of(rule, stream, grid, tolerance, shortest)?),
            _ => Method::Replay(Replay { stream, query, truth: Truth::of(stream, query), tolerance }.into()),
        };
        let lag = match &method {
            Method::Course(course) => course.lags(0..stream.rows.len()).max().map(i128::from),
            Method::Replay(_) => stream.disorders().max(),
        };
        let longest = lag.unwrap_or(0).min((Nanos::MAX / 4).into()) as Nanos + rule.unit() + rule.lead();
        Ok(Self { request, stream, rule, division: division.clone(), method, spare: Cell::default(), longest })
    }

    /// A goal for the loss needs no windows, and is far quicker to judge without them.
    pub fn outcome(&self, bound: Nanos, with_windows: bool) -> Result<Outcome> {
        let limit = bound - self.rule.lead();
        match &self.method {
            Method::Course(course) => Ok(Outcome {
                lost: course.lost(limit.saturating_add(self.rule.lateness())),
                cohorts: if with_windows { course.cohorts(limit, self.spare.take()) } else { Vec::new() },
            }),
            Method::Replay(replay) => replay.outcome(self.rule, bound),
        }
    }

    fn choice(&self, bound: Nanos, mut outcome: Outcome) -> Choice {
        let [earlier, later] = self.division.halves(&outcome, self.rule, bound, self.request.goal);
        outcome.cohorts.clear();
        self.spare.set(outcome.cohorts);
        Choice { rule: self.rule, bound, earlier, later, losses: Vec::new() }
    }

    pub fn measure(&self, bound: Nanos) -> Result<Choice> {
        let outcome = self.outcome(bound, true)?;
        Ok(Choice { losses: self.times(&outcome.lost), ..self.choice(bound, outcome) })
    }

    /// The same, with only the figures that `accuracy` is judged by.
    pub fn measure_for(&self, accuracy: Accuracy, bound: Nanos) -> Result<Choice> {
        Ok(self.choice(bound, self.outcome(bound, matches!(accuracy, Accuracy::Within(_)))?))
    }

    pub fn times(&self, rows: &[u32]) -> Vec<Nanos> {
        rows.iter().map(|&row| self.stream.rows.at(row as usize).time).collect()
    }

    /// How far past their windows' ends the watermark of a bound of 0 was, when these rows came. Sessions have none.
    pub fn lags(&self, rows: Range<usize>) -> Vec<Nanos> {
        if let Method::Course(course) = &self.method { course.lags(rows).collect() } else { Vec::new() }
    }
}
