//! What a comparison found: each curve's best setting, the winner, and which curves coincide.

use std::collections::BTreeSet;

use straggler_core::error::shortened;
use straggler_core::score::verdict::{self, Aid, Judged};
use straggler_core::score::{Hindsight, Score, Scores};
use straggler_core::units::{counted, human_duration, listed, percent};
use straggler_plot::geometry::{Xy, alike_sets, is_same, xy};

use super::{Summary, VariantSummary};

/// Two points are alike if they are within these factors in latency and in error, and this close in accuracy.
pub(super) const ALIKE_LATENCY: f64 = 1.06;
const ALIKE_ERROR: f64 = 1.2;
const ALIKE_WITHIN: f64 = 0.02;
/// Coincidence is looked for among so many curves and points, as every pair is compared.
const COMPARED_CURVES: usize = 24;
const COMPARED_POINTS: usize = 60;

/// A column of the scorecard.
#[derive(Clone, Copy, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Cost {
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub score: Score,
    pub title: &'static str,
    pub meaning: &'static str,
}

const COSTS: [Cost; 6] = [
    Cost { score: Score::WaitingMean, title: "Latency", meaning: "mean wait for a first result" },
    Cost { score: Score::FirstError, title: "First error", meaning: "mean error of first results" },
    Cost { score: Score::FinalError, title: "Final error", meaning: "mean error after any revisions" },
    Cost { score: Score::Revisions, title: "Revisions", meaning: "changes to results already published" },
    Cost { score: Score::PeakState, title: "Memory", meaning: "most entries held at once" },
    Cost { score: Score::Load, title: "Load", meaning: "share of the time that the worker is busy" },
];

pub struct Curve<'a> {
    pub name: &'a str,
    pub points: Vec<&'a Summary<'a>>,
    /// The fastest setting that is accurate enough, or else the most accurate.
    pub best: &'a Summary<'a>,
    pub is_accurate: bool,
}

impl Curve<'_> {
    pub fn is_best(&self, point: &Summary<'_>) -> bool {
        point.position == self.best.position
    }

    /// Those that any of its settings uses.
    pub fn aids(&self) -> Vec<Aid> {
        all_aids(self.points.iter().copied())
    }

    pub fn shown_name(&self) -> String {
        Aid::marked(&shortened(self.name, 60), &self.aids())
    }

    /// Such as `Buffer: k-slack`.
    pub fn full_name(&self) -> String {
        let family = self.best.setting.family.title();
        let name = self.shown_name();
        if family.eq_ignore_ascii_case(&name) { family } else { format!("{family}: {name}") }
    }
}

fn all_aids<'a>(settings: impl Iterator<Item = &'a Summary<'a>>) -> Vec<Aid> {
    BTreeSet::from_iter(settings.flat_map(|setting| setting.standing().aids())).into_iter().collect()
}

pub struct Findings<'a> {
    pub summary: &'a VariantSummary<'a>,
    pub curves: Vec<Curve<'a>>,
    /// Sets of curves, by position, whose first results are nearly the same.
    pub coinciding: Vec<Vec<usize>>,
}

pub(super) fn latency(summary: &Summary<'_>) -> f64 {
    summary.standing().waiting().unwrap_or(f64::INFINITY)
}

impl<'a> Findings<'a> {
    pub fn of(summary: &'a VariantSummary<'a>) -> Self {
        let curve = |positions: Vec<usize>| {
            let points: Vec<_> = positions.iter().map(|&position| &summary.settings[position]).collect();
            let best = &summary.settings[summary.best_of(&positions)];
            Curve { name: &best.setting.curve, is_accurate: best.standing().is_accurate(), best, points }
        };
        let curves: Vec<_> = summary.curves().into_iter().map(curve).collect();
        let mut coinciding = alike_sets(curves.len().min(COMPARED_CURVES), |a, b| coincide(&curves[a], &curves[b]));
        coinciding.retain(|set| set.len() > 1);
        Self { summary, curves, coinciding }
    }

    pub fn closeness(&self) -> String {
        verdict::closeness(self.summary.variant.tolerance)
    }

    pub fn goal(&self) -> String {
        let is_all_batch = self.curves.iter().all(|curve| curve.best.standing().judged() == Judged::FINAL);
        self.summary.variant.goal().describe(if is_all_batch { Judged::FINAL } else { Judged::FIRST })
    }

    /// What the marks on the names mean, and how batch handlers are judged.
    pub fn notes(&self) -> Vec<String> {
        let has_batch = self.curves.iter().any(|curve| curve.best.standing().judged() == Judged::FINAL);
        let batch = "A batch handler is judged on its final results, and its latency is the wait for those.";
        all_aids(self.summary.settings.iter())
            .into_iter()
            .map(Aid::meaning)
            .chain(has_batch.then(|| batch.into()))
            .collect()
    }

    /// The stream and the query, in a line.
    pub fn subject(&self) -> String {
        let variant = self.summary.variant;
        let scores = &self.summary.settings[0].mean;
        let (events, out_of_order) = (scores.count(Score::Events), scores.count(Score::OutOfOrder));
        let replications =
            if variant.replications > 1 { format!("; {} replications", variant.replications) } else { String::new() };
        let label =
            if variant.label.is_empty() { String::new() } else { format!("{}: ", shortened(&variant.label, 120)) };
        let stream = format!(
            "{}, {} out of order",
            counted(events.round() as u64, "event"),
            percent(out_of_order / events.max(1.0))
        );
        format!("{label}{}; {stream}{replications}", shortened(&variant.query, 100))
    }

    /// The answer, in a few sentences.
    pub fn headline(&self) -> String {
        let label = |best: &Summary<'_>| Aid::marked(&shortened(&best.setting.label, 80), &best.standing().aids());
        self.answer(|curve| label(curve.best)).join(" ")
    }

    /// The same for a reader who does not know a scenario's syntax. The first sentence is the answer itself.
    pub fn headline_for_a_screen(&self) -> Vec<String> {
        let mut sentences = self.answer(|curve| format!("“{}”", curve.full_name()));
        let winner = self.summary.winner();
        if let Some(curve) = self.curves.iter().find(|curve| Some(curve.best.position) == winner) {
            let family = curve.best.setting.family.title().to_lowercase();
            let name =
                Some(curve.shown_name()).filter(|name| !family.starts_with(name)).map(|name| format!(" “{name}”"));
            let (name, latency) = (name.unwrap_or_default(), shown_latency(curve.best));
            sentences[0] = format!("The {family} handler{name} meets the goal soonest, after {latency}.");
            sentences.push(format!("The goal is {}.", curve.best.goal.describe(curve.best.standing().judged())));
        }
        sentences
    }

    /// The same for a figure, which names curves and not settings.
    pub fn caption(&self) -> String {
        self.answer(|curve| format!("“{}”", curve.full_name())).join(" ")
    }

    /// What may have put a curve out of the race.
    fn failures(&self) -> &'static str {
        let any = |is: fn(&Scores) -> bool| self.curves.iter().any(|curve| is(&curve.best.mean));
        match any(Scores::is_overloaded) {
            true if any(|scores| scores.disqualification() == Some("stalled")) => "was overloaded or stalled",
            true => "was overloaded",
            false => "stalled",
        }
    }

    /// Whether any setting's steps took time, or its events had to wait.
    pub fn shows_processing(&self) -> bool {
        self.summary.settings.iter().any(|setting| setting.mean.shows_processing())
    }

    /// The columns of its scorecard.
    pub fn costs(&self) -> Vec<Cost> {
        COSTS.into_iter().filter(|cost| cost.score != Score::Load || self.shows_processing()).collect()
    }

    fn answer(&self, name_of: impl Fn(&Curve<'_>) -> String) -> Vec<String> {
        let is_judged =
            |curve: &&Curve<'_>| curve.best.mean[Score::FirstWithin].is_some() && !curve.best.mean.is_disqualified();
        let mut ranked: Vec<_> = self.curves.iter().filter(is_judged).collect();
        ranked.sort_by(|a, b| a.best.standing().order(&b.best.standing()));
        let Some(winner) = ranked.first() else {
            return vec![format!("No setting can be judged, as each {} or closed no window.", self.failures())];
        };
        let best = winner.best;
        let standing = best.standing();
        let goal = best.goal.describe(standing.judged());
        let name = name_of(winner);
        let mut sentences = vec![if winner.is_accurate {
            format!("{name} is the fastest to get {goal}, at a mean latency of {}.", shown_latency(best))
        } else {
            let left_out = format!("Leaving out each that {}, ", self.failures());
            let among = if ranked.len() < self.curves.len() { &left_out } else { "" };
            let share = best.goal.show(standing.within().unwrap_or(0.0));
            format!("No setting gets {goal}. {among}{name} is closest, with {share}.")
        }];
        let final_within = |curve: &Curve<'_>| curve.best.mean.count(Score::FinalWithin);
        let beaten = ranked.iter().find(|other| {
            other.best.standing().rank() == standing.rank() && final_within(other) < final_within(winner)
        });
        sentences.extend(beaten.map(|other| {
            format!(
                "{} {}, but {} of its final results are {}, against {}.",
                if winner.is_accurate { "It is as fast as" } else { "Its first results tie with those of" },
                other.shown_name(),
                best.goal.show(final_within(winner)),
                self.closeness(),
                best.goal.show(final_within(other))
            )
        }));
        sentences
            .extend(best.mean.neglected_key().map(|worst| format!("But its worst key gets only {}.", percent(worst))));
        sentences.extend(standing.padding().map(|bias| format!("But its results run {} high.", percent(bias))));
        let unaided = ranked.iter().find(|curve| curve.is_accurate && curve.best.standing().aids().is_empty());
        let unaided = unaided.filter(|curve| latency(curve.best) > latency(best));
        sentences.extend(unaided.map(|curve| {
            let (name, needed) = (curve.shown_name(), shown_latency(curve.best));
            format!("Of those that go by the events alone, the fastest is {name}, at {needed}.")
        }));
        let slowest = ranked.iter().rfind(|curve| curve.is_accurate && latency(curve.best) > latency(best));
        let slowest = slowest.filter(|slowest| unaided.is_none_or(|unaided| !unaided.is_best(slowest.best)));
        let is_close = |curve: &&&Curve<'_>| curve.is_accurate && latency(curve.best) < ALIKE_LATENCY * latency(best);
        let second = ranked.get(1).filter(is_close).filter(|_| beaten.is_none() && unaided.is_none());
        sentences.extend(second.filter(|_| slowest.is_some_and(|slowest| !is_close(&slowest))).map(|curve| {
            format!("That is nearly a tie with {}, at {}.", curve.shown_name(), shown_latency(curve.best))
        }));
        sentences.extend(slowest.map(|curve| {
            let name = curve.shown_name();
            let needed = shown_latency(curve.best);
            if is_close(&curve) {
                format!("That is nearly a tie: the slowest handler that gets there, {name}, needs only {needed}.")
            } else {
                format!("The slowest handler that gets there, {name}, needs {needed}.")
            }
        }));
        sentences
    }

    /// How fast the goal could be met by a handler that knew the future.
    pub fn hindsight(&self) -> Option<String> {
        let corners = Some(&self.summary.hindsight_misses).filter(|corners| !corners.is_empty())?;
        let latency = Hindsight::least_latency(corners, 1.0 - self.summary.variant.confidence);
        Some(format!("With each window's wait chosen in hindsight, the goal would take {}.", human_duration(latency)))
    }

    pub fn coincidences(&self) -> Vec<String> {
        let sentence = |set: &Vec<usize>| {
            let names: Vec<_> = set.iter().map(|&curve| self.curves[curve].shown_name()).collect();
            format!("{} coincide: their first results are nearly the same.", listed(&names))
        };
        self.coinciding.iter().map(sentence).collect()
    }
}

/// A latency, marked if many windows never got a result.
pub fn shown_latency(point: &Summary<'_>) -> String {
    let missing = point.mean.loses_windows().then(|| format!(" ({} missing)", percent(point.mean.missing_share())));
    point.standing().waiting().map_or("-".into(), human_duration) + &missing.unwrap_or_default()
}

/// Whether the first results of two curves are alike from end to end, in error and in accuracy, and at their best.
fn coincide(a: &Curve<'_>, b: &Curve<'_>) -> bool {
    let error = |scores: &Scores| Some(libm::log(scores[Score::FirstError]? + 1e-4) / libm::log(ALIKE_ERROR));
    let within = |scores: &Scores| Some(scores[Score::FirstWithin]? / ALIKE_WITHIN);
    let best = |curve: &Curve<'_>| curve.best.standing().within().unwrap_or(0.0);
    a.is_accurate == b.is_accurate
        && (best(a) - best(b)).abs() <= ALIKE_WITHIN
        && [error, within].into_iter().all(|up| is_same(&shape(a, up), &shape(b, up)))
}

/// A curve's first results, scaled so that points within a distance of 1 are alike.
fn shape(curve: &Curve<'_>, up: fn(&Scores) -> Option<f64>) -> Vec<Xy> {
    let place = |point: &&Summary<'_>| {
        Some(xy(libm::asinh(point.mean[Score::LatencyMean]? * 1e3) / libm::log(ALIKE_LATENCY), up(&point.mean)?))
    };
    let sample = curve.points.iter().step_by(curve.points.len().div_ceil(COMPARED_POINTS)).chain(curve.points.last());
    let mut shape: Vec<_> = sample.filter_map(place).collect();
    shape.sort_by(|a, b| a.x.total_cmp(&b.x));
    shape
}
