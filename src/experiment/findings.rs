//! What a comparison found: each curve's best setting, which curves coincide, and what to beware of.

use straggler_core::error::shortened;
use straggler_core::kind::Goal;
use straggler_core::score::{Hindsight, Score, Scores, verdict};
use straggler_core::units::{counted, human_duration, listed, percent, percent_beside};
use straggler_plot::geometry::{Xy, coinciding_sets, xy};

use super::{Scoreboard, Summary, VariantSummary};

/// Two curves coincide where they are within this factor in latency, or this one in error.
const ALIKE_LATENCY: f64 = 1.06;
const ALIKE_ERROR: f64 = 1.2;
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
    Cost { score: Score::LatencyMean, title: "Latency", meaning: "mean wait for a first result" },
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
    pub fn compensates(&self) -> bool {
        self.points.iter().any(|point| point.mean.compensates())
    }

    pub fn shown_name(&self) -> String {
        with_compensation(&shortened(self.name, 60), self.compensates())
    }

    /// Such as `Buffer: k-slack`.
    pub fn full_name(&self) -> String {
        let family = self.best.setting.family.title();
        let name = self.shown_name();
        if family.eq_ignore_ascii_case(&name) { family } else { format!("{family}: {name}") }
    }
}

/// A name that says so if its results are estimates, as they win where others cannot.
pub fn with_compensation(name: &str, compensates: bool) -> String {
    if compensates && !name.contains("compensat") { format!("compensated {name}") } else { name.into() }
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
    summary.mean[Score::LatencyMean].unwrap_or(f64::INFINITY)
}

impl<'a> Findings<'a> {
    pub fn of(summary: &'a VariantSummary<'a>) -> Self {
        let curve = |positions: Vec<usize>| {
            let points: Vec<_> = positions.iter().map(|&position| &summary.settings[position]).collect();
            let confidence = summary.variant.confidence;
            let best = &summary.settings[summary.best_of(&positions)];
            Curve { name: &best.setting.curve, is_accurate: verdict::is_accurate(&best.mean, confidence), best, points }
        };
        let curves: Vec<_> = summary.curves().into_iter().map(curve).collect();
        let mut coinciding = coinciding_sets(&curves.iter().take(COMPARED_CURVES).map(shape).collect::<Vec<_>>());
        coinciding.retain(|set| set.len() > 1);
        Self { summary, curves, coinciding }
    }

    pub fn closeness(&self) -> String {
        verdict::closeness(self.summary.variant.tolerance)
    }

    pub fn goal(&self) -> String {
        verdict::goal(self.summary.variant.confidence, self.summary.variant.tolerance)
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
        self.answer(|curve| with_compensation(&shortened(&curve.best.setting.label, 80), curve.best.mean.compensates()))
    }

    /// The same for a figure, which names curves and not settings.
    pub fn caption(&self) -> String {
        self.answer(|curve| format!("“{}”", curve.full_name())).join(" ")
    }

    fn answer(&self, name_of: impl Fn(&Curve<'_>) -> String) -> Vec<String> {
        let confidence = self.summary.variant.confidence;
        let is_judged =
            |curve: &&Curve<'_>| curve.best.mean[Score::FirstWithin].is_some() && !curve.best.mean.is_stalled();
        let mut ranked: Vec<_> = self.curves.iter().filter(is_judged).collect();
        ranked.sort_by(|a, b| verdict::order(&a.best.mean, &b.best.mean, confidence));
        let Some(winner) = ranked.first() else {
            return vec!["No setting can be judged, as each stalled or closed no window.".into()];
        };
        let best = winner.best;
        let goal = self.goal();
        let name = name_of(winner);
        let mut sentences = vec![if winner.is_accurate {
            format!("{name} is the fastest to get {goal}, at a mean latency of {}.", shown_latency(best))
        } else {
            let among = if ranked.len() < self.curves.len() { "Of those that did not stall, " } else { "" };
            let share = percent_beside(best.mean.count(Score::FirstWithin), confidence);
            format!("No setting gets {goal}. {among}{name} is closest, with {share}.")
        }];
        let standing = |curve: &Curve<'_>| verdict::first_standing(&curve.best.mean, confidence);
        let final_within = |curve: &Curve<'_>| curve.best.mean.count(Score::FinalWithin);
        let beaten = ranked
            .iter()
            .find(|other| standing(other) == standing(winner) && final_within(other) < final_within(winner));
        sentences.extend(beaten.map(|other| {
            format!(
                "{} {}, but {} of its final results are {}, against {}.",
                if winner.is_accurate { "It is as fast as" } else { "Its first results tie with those of" },
                other.shown_name(),
                percent(final_within(winner)),
                self.closeness(),
                percent(final_within(other))
            )
        }));
        sentences
            .extend(best.mean.neglected_key().map(|worst| format!("But its worst key gets only {}.", percent(worst))));
        let slowest = ranked.iter().rfind(|curve| curve.is_accurate && latency(curve.best) > latency(best));
        sentences.extend(slowest.map(|curve| {
            let name = curve.shown_name();
            let needed = shown_latency(curve.best);
            if latency(curve.best) < ALIKE_LATENCY * latency(best) {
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
        for curve in &self.curves {
            let mut warn = |points: Vec<&&Summary<'_>>, what: &dyn Fn(&Summary<'_>) -> String| {
                let more = if points.len() > 1 {
                    format!(" (and {})", counted(points.len() as u64 - 1, "more setting"))
                } else {
                    String::new()
                };
                warnings.extend(
                    points
                        .first()
                        .map(|point| format!("{place}{}{more}: {}", shortened(&point.setting.label, 80), what(point))),
                );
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
            // Far from the goal, keys differ by chance alone.
            let is_a_candidate = |point: &Summary<'_>| {
                std::ptr::eq(point, curve.best) || verdict::is_accurate(&point.mean, self.summary.variant.confidence)
            };
            let neglects = |point: &&&Summary<'_>| is_a_candidate(point) && point.mean.neglected_key().is_some();
            warn(curve.points.iter().filter(neglects).collect(), &|point| {
                format!(
                    "it gets {} of all first results {}, but only {} for its worst key. Run with --detail, and look \
                     for that key in windows.csv",
                    percent(point.mean.count(Score::FirstWithin)),
                    self.closeness(),
                    percent(point.mean.count(Score::WorstKeyWithin))
                )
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
    marked_latency(point.mean[Score::LatencyMean], &point.mean)
}

/// The goal and what the setting gets, if that is less.
fn missed_goal(point: &Summary<'_>) -> Option<String> {
    let Some(Goal::Accuracy { tolerance, confidence }) = point.setting.goal else { return None };
    let got = point.mean[Score::GoalWithin].filter(|got| *got < confidence - 1e-9)?;
    Some(format!("{}, and gets {}", verdict::goal(confidence, tolerance), percent_beside(got, confidence)))
}

fn stall_cause<'a>(point: &Summary<'a>) -> &'a str {
    let usual = "The stream ended before they were due: use a longer stream or a shorter wait, or set `cooldown` or `drain` in [score]";
    point.setting.stall_remedy.as_deref().unwrap_or(usual)
}

/// A curve's first results, scaled so that points within a distance of 1 are alike.
fn shape(curve: &Curve<'_>) -> Vec<Xy> {
    let place = |point: &&Summary<'_>| {
        let (latency, error) = (point.mean[Score::LatencyMean]?, point.mean[Score::FirstError]?);
        Some(xy(
            libm::asinh(latency * 1e3) / libm::log(ALIKE_LATENCY),
            libm::log(error + 1e-4) / libm::log(ALIKE_ERROR),
        ))
    };
    let mut shape: Vec<_> =
        curve.points.iter().step_by(curve.points.len().div_ceil(COMPARED_POINTS)).filter_map(place).collect();
    shape.sort_by(|a, b| a.x.total_cmp(&b.x));
    shape
}
