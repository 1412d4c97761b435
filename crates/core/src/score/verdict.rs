//! Which of two settings is better. Tables, figures, searches and `compare` all ask here.

use std::cmp::Ordering;

use super::{Score, Scores};
use crate::kind::Family;
use crate::units::{percent, percent_beside, rounded};

/// Results are padded if they are too high, on average, by this share of the tolerance.
const PADDING: f64 = 0.25;

/// The goal of a scenario: the share `confidence` of results must be within `tolerance`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Criterion {
    pub tolerance: f64,
    pub confidence: f64,
}

/// The scores that a verdict goes by.
#[derive(Clone, Copy, PartialEq)]
pub struct Judged {
    pub within: Score,
    pub waiting: Score,
}

impl Judged {
    pub const FIRST: Self = Self { within: Score::FirstWithin, waiting: Score::WaitingMean };
    pub const FINAL: Self = Self { within: Score::FinalWithin, waiting: Score::FinalWaitingMean };

    /// A batch job publishes windows that are still filling, and nobody takes those for answers.
    pub fn of(family: Family) -> Self {
        if family == Family::Batch { Self::FINAL } else { Self::FIRST }
    }
}

/// What a setting has used besides the events' times and values. It can win where its rivals, with less, cannot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aid {
    Numbers,
    Heartbeats,
    Estimate,
}

impl Aid {
    /// The engine counts these, so a handler need not own up to them.
    pub fn all_of(scores: &Scores, family: Family) -> Vec<Self> {
        let has = |score| scores.count(score) > 0.0;
        // To move an event into another window tops that up, as scaling does. A baseline says that it ignores time.
        let estimates = has(Score::Compensated) || (has(Score::Restamped) && family != Family::Baseline);
        let used = [
            has(Score::NumbersRead).then_some(Self::Numbers),
            has(Score::HeartbeatsRead).then_some(Self::Heartbeats),
            estimates.then_some(Self::Estimate),
        ];
        used.into_iter().flatten().collect()
    }

    pub fn name(self) -> &'static str {
        ["numbers", "heartbeats", "estimate"][self as usize]
    }

    /// Explains the mark that [`Self::marked`] adds.
    pub fn meaning(self) -> String {
        let meaning = match self {
            Self::Numbers => "it reads the events' sequence numbers, which many streams lack",
            Self::Heartbeats => "it reads heartbeats, which the sources must send",
            Self::Estimate => "it compensates, by a guess, for the events still on their way",
        };
        format!("+ {}: {meaning}.", self.name())
    }

    /// Such as `quality + numbers`.
    pub fn marked(name: &str, aids: &[Self]) -> String {
        let marks = aids.iter().map(|aid| format!(" + {}", aid.name()));
        marks.filter(|mark| !name.contains(mark)).fold(name.into(), |name, mark| name + &mark)
    }
}

/// One setting's scores, set against the goal.
#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub scores: &'a Scores,
    pub family: Family,
    pub goal: Criterion,
}

impl Standing<'_> {
    pub fn judged(&self) -> Judged {
        Judged::of(self.family)
    }

    pub fn within(&self) -> Option<f64> {
        self.scores[self.judged().within]
    }

    /// In seconds.
    pub fn waiting(&self) -> Option<f64> {
        self.scores[self.judged().waiting]
    }

    /// Whether it meets the goal, in a run that neither stalled nor was overloaded.
    pub fn is_accurate(&self) -> bool {
        self.has_the_accuracy() && !self.scores.is_disqualified()
    }

    /// Whether it would meet the goal, if it were not overloaded.
    pub fn is_only_overloaded(&self) -> bool {
        self.scores.is_overloaded() && self.has_the_accuracy() && !self.scores.is_stalled()
    }

    fn has_the_accuracy(&self) -> bool {
        self.within().is_some_and(|within| within >= self.goal.confidence - 1e-12)
    }

    pub fn aids(&self) -> Vec<Aid> {
        Aid::all_of(self.scores, self.family)
    }

    /// What the goal alone says of it; less is better.
    ///
    /// Among settings that are accurate enough, the faster wins. Among others, the more accurate. But among overloaded
    /// ones, that which is nearest to keeping up.
    pub fn rank(&self) -> [f64; 3] {
        let is_accurate = self.is_accurate();
        let deciding = if is_accurate { self.judged().waiting } else { self.judged().within };
        if self.scores.is_overloaded() {
            return [2.0, (!self.is_only_overloaded()).into(), self.cost(Score::Load)];
        }
        [self.scores.is_stalled().into(), (!is_accurate).into(), self.cost(deciding)]
    }

    /// Puts the better setting first. When their ranks tie, final results decide.
    pub fn order(&self, other: &Standing<'_>) -> Ordering {
        use Score::*;
        let key = |standing: &Standing<'_>| {
            let tie_breaks = [FinalWithin, FinalError, FirstError, WaitingMean, FinalWaitingMean, Work];
            (standing.rank(), tie_breaks.map(|score| standing.cost(score)))
        };
        key(self).partial_cmp(&key(other)).unwrap_or(Ordering::Equal)
    }

    fn cost(&self, score: Score) -> f64 {
        self.scores[score].map_or(f64::INFINITY, |value| if score.more_is_better() { -value } else { value })
    }

    /// By how much its estimates are too high on average, if that is a fair part of the tolerance.
    ///
    /// Missing events only lower a count, so adding the tolerance to every result doubles the room for them.
    pub fn padding(&self) -> Option<f64> {
        let is_padded = |bias: &f64| *bias > PADDING * self.goal.tolerance && self.aids().contains(&Aid::Estimate);
        self.scores[Score::FirstBias].filter(is_padded)
    }

    /// Why its latency is not to be taken at face value, in a few words each.
    pub fn doubts(&self) -> Vec<String> {
        let scores = self.scores;
        let load = scores.count(Score::Load);
        let misses_goal = !self.has_the_accuracy() && !scores.is_stalled();
        let doubts = [
            scores.is_overloaded().then(|| format!("overloaded: a load of {}", percent(load))),
            scores.is_stalled().then(|| "stalled".into()),
            misses_goal.then(|| format!("misses the goal: {} accurate", self.goal.show(self.within().unwrap_or(0.0)))),
            scores.loses_windows().then(|| format!("{} of windows missing", percent(scores.missing_share()))),
            scores.neglected_key().map(|worst| format!("its worst key gets {}", percent(worst))),
            self.padding().map(|bias| format!("results run {} high", percent(bias))),
            (self.judged() == Judged::FINAL).then(|| "judged on final results".into()),
        ];
        doubts.into_iter().flatten().collect()
    }
}

impl Criterion {
    /// A share of results within the tolerance. One that misses the goal is never rounded up to it.
    pub fn show(self, within: f64) -> String {
        percent_beside(within, if within < self.confidence - 1e-12 { self.confidence } else { 1.0 })
    }

    /// Such as `95% of first results within 1%`.
    pub fn describe(self, judged: Judged) -> String {
        let results = if judged == Judged::FINAL { "final" } else { "first" };
        format!("{}% of {results} results {}", rounded(self.confidence * 100.0, 10), closeness(self.tolerance))
    }
}

/// Such as `within 1%`.
pub fn closeness(tolerance: f64) -> String {
    if tolerance == 0.0 { "exact".into() } else { format!("within {}", percent(tolerance)) }
}
