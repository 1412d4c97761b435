//! What a comparison found: each curve's best setting, which curves coincide, and what to beware of.

use std::collections::BTreeSet;

use straggler_core::error::shortened;
use straggler_core::kind::Goal;
use straggler_core::score::verdict::{self, Aid, Criterion, Judged};
use straggler_core::score::{Hindsight, Score, Scores};
use straggler_core::units::{counted, human_duration, listed, percent};
use straggler_plot::geometry::{Xy, alike_sets, is_same, xy};

use super::{Role, Scoreboard, Summary, VariantSummary};

/// Two points are alike if they are within these factors in latency and in error, and this close in accuracy.
const ALIKE_LATENCY: f64 = 1.06;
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

pub const COSTS: [Cost; 5] = [
    Cost { score: Score::WaitingMean, title: "Latency", meaning: "mean wait for a first result" },
    Cost { score: Score::FirstError, title: "First error", meaning: "mean error of first results" },
    Cost { score: Score::FinalError, title: "Final error", meaning: "mean error after any revisions" },
    Cost { score: Score::Revisions, title: "Revisions", meaning: "changes to results already published" },
    Cost { score: Score::PeakState, title: "Memory", meaning: "most entries held at once" },
];

pub struct Curve<'a> {
    pub name: &'a str,
    pub points: Vec<&'a Summary<'a>>,
    /// The fastest setting that is accurate enough, or else the most accurate.
    pub best: &'a Summary<'a>,
    pub is_accurate: bool,
}

impl Curve<'_> {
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

/// What a reader of these scores should beware of.
pub fn warnings(board: &Scoreboard) -> Vec<String> {
    board.summaries().iter().flat_map(|summary| Findings::of(summary).warnings()).collect()
}

fn latency(summary: &Summary<'_>) -> f64 {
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
        self.headline_sentences().join(" ")
    }

    /// The first is the answer itself.
    pub fn headline_sentences(&self) -> Vec<String> {
        self.answer(|curve| Aid::marked(&shortened(&curve.best.setting.label, 80), &curve.best.standing().aids()))
    }

    /// The same for a figure, which names curves and not settings.
    pub fn caption(&self) -> String {
        self.answer(|curve| format!("“{}”", curve.full_name())).join(" ")
    }

    fn answer(&self, name_of: impl Fn(&Curve<'_>) -> String) -> Vec<String> {
        let is_judged =
            |curve: &&Curve<'_>| curve.best.mean[Score::FirstWithin].is_some() && !curve.best.mean.is_stalled();
        let mut ranked: Vec<_> = self.curves.iter().filter(is_judged).collect();
        ranked.sort_by(|a, b| a.best.standing().order(&b.best.standing()));
        let Some(winner) = ranked.first() else {
            return vec!["No setting can be judged, as each stalled or closed no window.".into()];
        };
        let best = winner.best;
        let standing = best.standing();
        let goal = best.goal.describe(standing.judged());
        let name = name_of(winner);
        let mut sentences = vec![if winner.is_accurate {
            format!("{name} is the fastest to get {goal}, at a mean latency of {}.", shown_latency(best))
        } else {
            let among = if ranked.len() < self.curves.len() { "Of those that did not stall, " } else { "" };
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
        let slowest = slowest.filter(|slowest| unaided.is_none_or(|unaided| !std::ptr::eq(*unaided, **slowest)));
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

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let variant = &self.summary.variant.label;
        let place = if variant.is_empty() { String::new() } else { format!("{}: ", shortened(variant, 80)) };
        if self
            .summary
            .settings
            .iter()
            .all(|point| point.mean.count(Score::Windows) + point.mean.count(Score::Flushed) == 0.0)
        {
            warnings.push(format!("{place}no true window is scored. Shorten `warmup` and `cooldown`, or check that the query fits the stream"));
        }
        let warning = |points: &[&&Summary<'_>], what: &dyn Fn(&Summary<'_>) -> String| {
            let [first, others @ ..] = points else { return None };
            let more = (!others.is_empty()).then(|| format!(" (and {})", counted(others.len() as u64, "more setting")));
            Some(format!("{place}{}{}: {}", shortened(&first.setting.label, 80), more.unwrap_or_default(), what(first)))
        };
        // A slow key is the stream's, and most handlers neglect it alike. Far from the goal, keys differ by chance alone.
        let candidates = self.curves.iter().flat_map(|curve| {
            curve.points.iter().filter(|point| std::ptr::eq(**point, curve.best) || point.standing().is_accurate())
        });
        let neglecting = Vec::from_iter(candidates.filter(|point| point.mean.neglected_key().is_some()));
        warnings.extend(warning(&neglecting, &|point| {
            format!(
                "it gets {} of all first results {}, but only {} for its worst key. Run with --detail, and look for \
                 that key in windows.csv",
                point.goal.show(point.mean.count(Score::FirstWithin)),
                self.closeness(),
                percent(point.mean.count(Score::WorstKeyWithin))
            )
        }));
        for curve in &self.curves {
            let mut warn = |mut points: Vec<&&Summary<'_>>, what: &dyn Fn(&Summary<'_>) -> String| {
                // A search goes too far on purpose.
                points.retain(|point| !point.setting.is_searched() || std::ptr::eq(**point, curve.best));
                warnings.extend(warning(&points, what));
            };
            warn(curve.points.iter().filter(|point| point.mean.is_stalled()).collect(), &|point| {
                let scores = &point.mean;
                let sign = if scores.flushes_many() {
                    format!("{} of windows were flushed when the clock stopped", percent(scores.flushed_share()))
                } else {
                    let overdue = counted(scores.count(Score::Overdue).ceil() as u64, "window");
                    format!("the clock stopped with {overdue} ({}) overdue", percent(scores.overdue_share()))
                };
                format!("it is stalled, and stays off the frontier: {sign}. {}", stall_cause(point))
            });
            warn(curve.points.iter().filter(|point| missed_goal(point).is_some()).collect(), &|point| {
                format!(
                    "it misses its goal of {}. Delays that it has not yet seen take it by surprise: \
                     give it a longer stream or a `warmup`, ask for more than you need, or correct late results",
                    missed_goal(point).unwrap_or_default()
                )
            });
            let overspent = |point: &&&Summary<'_>| matches!(point.setting.goal, Some(Goal::Latency(budget)) if point.mean.count(Score::LatencyMean) > 1.05 * budget);
            warn(curve.points.iter().filter(overspent).collect(), &|point| {
                format!(
                    "its mean latency is {}, over its budget. Unless it answers by the clock, it has to wait for the next event",
                    shown_latency(point)
                )
            });
            warn(Vec::from_iter([&curve.best].into_iter().filter(|_| ends_at_its_range(curve))), &|_| {
                "the search found its fastest value at an end of its range. Widen that, as a faster one may lie beyond"
                    .into()
            });
            warn([&curve.best].into_iter().filter(|best| misses_by_overdue_windows(best)).collect(), &|point| {
                format!(
                    "it misses the goal only because the clock stopped with {} overdue. {}",
                    counted(point.mean.count(Score::Overdue).ceil() as u64, "window"),
                    stall_cause(point)
                )
            });
            let is_early = |point: &&&Summary<'_>| {
                let standing = point.standing();
                standing.is_accurate()
                    && standing.judged() == Judged::FIRST
                    && point.mean.count(Score::LatencyMean) < 0.0
            };
            warn([&curve.best].into_iter().filter(is_early).collect(), &|_| {
                "on average it answers before a window's end, which counts as no wait. If the senders' clocks are \
                 fast, its real wait is longer: correct the event times"
                    .into()
            });
        }
        warnings
    }
}

/// A latency, marked if many windows never got a result.
pub fn marked_latency(latency: Option<f64>, scores: &Scores) -> String {
    let missing = scores.loses_windows().then(|| format!(" ({} missing)", percent(scores.missing_share())));
    latency.map_or("-".into(), human_duration) + &missing.unwrap_or_default()
}

pub fn shown_latency(point: &Summary<'_>) -> String {
    marked_latency(point.standing().waiting(), &point.mean)
}

/// The goal and what the setting gets, if that is less.
fn missed_goal(point: &Summary<'_>) -> Option<String> {
    let Some(Goal::Accuracy { tolerance, confidence }) = point.setting.goal else { return None };
    // In a search, its goal is only a dial.
    let got = point.mean[Score::GoalWithin].filter(|got| *got < confidence - 1e-9 && !point.setting.is_searched())?;
    let goal = Criterion { tolerance, confidence };
    Some(format!("{}, and gets {}", goal.describe(Judged::FIRST), goal.show(got)))
}

fn misses_by_overdue_windows(point: &Summary<'_>) -> bool {
    let standing = point.standing();
    let without = standing.within().unwrap_or(0.0) / (1.0 - point.mean.overdue_share());
    !standing.is_accurate() && !point.mean.is_stalled() && without >= point.goal.confidence - 1e-12
}

/// Whether a search's answer is its least or its largest value, where there are values beyond.
fn ends_at_its_range(curve: &Curve<'_>) -> bool {
    let Role::Tried { magnitude, value, .. } = &curve.best.setting.role else { return false };
    let is_at_an_end =
        [curve.points.first(), curve.points.last()].into_iter().flatten().any(|end| std::ptr::eq(*end, curve.best));
    let is_slower = |point: &&&Summary<'_>| latency(point) > ALIKE_LATENCY * latency(curve.best);
    let is_quickest = curve.points.iter().filter(is_slower).count() + 1 == curve.points.len();
    curve.is_accurate && is_at_an_end && is_quickest && *magnitude > 0.0 && value != "100%" && latency(curve.best) > 0.0
}

fn stall_cause<'a>(point: &Summary<'a>) -> &'a str {
    let usual = "The stream ended before they were due: use a longer stream or a shorter wait, or set `cooldown` or `drain` in [score]";
    point.setting.stall_remedy.as_deref().unwrap_or(usual)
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
