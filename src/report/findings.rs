//! What a comparison found: each curve's best setting, which curves coincide, and what to beware of.

use crate::error::shortened;
use crate::experiment::{Goal, Summary, VariantSummary};
use crate::scenario::group_by_curve;
use crate::score::{Score, Scores};
use crate::units::{counted, human_duration, percent};

/// Two curves coincide where they are within this factor in latency, or this one in error.
const ALIKE: (f64, f64) = (1.06, 1.2);
/// Coincidence is looked for among so many curves and points, as every pair is compared.
const COMPARED: (usize, usize) = (24, 60);

pub(crate) struct Curve<'a> {
    pub name: &'a str,
    pub points: Vec<&'a Summary<'a>>,
    /// The fastest setting that is accurate enough, or else the most accurate.
    pub best: &'a Summary<'a>,
    pub is_accurate: bool,
}

pub(crate) struct Findings<'a> {
    pub summary: &'a VariantSummary<'a>,
    pub curves: Vec<Curve<'a>>,
    /// Sets of curves, by position, whose first results are nearly the same.
    pub coinciding: Vec<Vec<usize>>,
}

fn latency(summary: &Summary<'_>) -> f64 {
    summary.mean[Score::LatencyMean].unwrap_or(f64::INFINITY)
}

impl<'a> Findings<'a> {
    pub fn of(summary: &'a VariantSummary<'a>) -> Self {
        let curve = |positions: Vec<usize>| {
            let points: Vec<_> = positions.iter().map(|&position| &summary.settings[position]).collect();
            let within = |point: &Summary<'_>| point.mean[Score::FirstWithin].unwrap_or(-1.0);
            let is_accurate =
                |point: &Summary<'_>| within(point) >= summary.variant.confidence - 1e-12 && !point.mean.is_stalled();
            let rank = |point: &Summary<'_>| {
                let shortfall = if is_accurate(point) {
                    (0.0, 0.0)
                } else {
                    (2.0 - within(point), point.mean.count(Score::FirstError))
                };
                (point.mean.is_stalled(), shortfall, latency(point))
            };
            let best = points.iter().fold(points[0], |best, point| if rank(point) < rank(best) { point } else { best });
            Curve { name: &best.setting.curve, is_accurate: is_accurate(best), best, points }
        };
        let curves: Vec<_> = group_by_curve(summary.settings.iter().map(|point| point.setting.curve.as_str()))
            .into_iter()
            .map(curve)
            .collect();
        let shapes: Vec<_> = curves.iter().take(COMPARED.0).map(shape).collect();
        let mut coinciding = Vec::<Vec<usize>>::new();
        for (index, shape) in shapes.iter().enumerate() {
            match coinciding.iter_mut().find(|set| set.iter().all(|&other| coincide(shape, &shapes[other]))) {
                Some(set) => set.push(index),
                None => coinciding.push(vec![index]),
            }
        }
        coinciding.retain(|set| set.len() > 1);
        Self { summary, curves, coinciding }
    }

    pub fn goal(&self) -> String {
        let variant = self.summary.variant;
        let close =
            if variant.tolerance == 0.0 { "exact".into() } else { format!("within {}", percent(variant.tolerance)) };
        format!("{} of first results {close}", percent(variant.confidence))
    }

    /// The stream and the query, in a line.
    pub fn subject(&self) -> String {
        let (variant, scores) = (self.summary.variant, &self.summary.settings[0].mean);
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

    /// The answer, in a sentence or two.
    pub fn headline(&self) -> String {
        let mut accurate: Vec<_> = self
            .curves
            .iter()
            .filter(|curve| curve.is_accurate && latency(curve.best).is_finite())
            .map(|curve| curve.best)
            .collect();
        accurate.sort_by(|a, b| latency(a).total_cmp(&latency(b)));
        let named = |point: &Summary<'_>| shortened(&point.setting.label, 80);
        let (Some(first), Some(last)) = (accurate.first(), accurate.last()) else {
            let within = |point: &Summary<'_>| point.mean[Score::FirstWithin].filter(|_| !point.mean.is_stalled());
            let scored = self.curves.iter().rev().filter_map(|curve| Some((within(curve.best)?, curve.best)));
            return match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((share, point)) => format!(
                    "No setting gets {}. Of those that closed enough windows, {} is closest, with {}.",
                    self.goal(),
                    named(point),
                    percent(share)
                ),
                None => "No setting closed enough windows to be judged.".into(),
            };
        };
        let mut text = format!(
            "{} is the fastest to get {}, at a mean latency of {}.",
            named(first),
            self.goal(),
            shown_latency(first)
        );
        if latency(last) > latency(first) {
            text += &format!(
                " The slowest handler that gets there, {}, needs {}.",
                shortened(&last.setting.curve, 60),
                shown_latency(last)
            );
        }
        text
    }

    pub fn coincidences(&self) -> Vec<String> {
        let sentence = |set: &Vec<usize>| {
            let names: Vec<_> = set.iter().map(|&curve| shortened(self.curves[curve].name, 40)).collect();
            format!(
                "{} and {} coincide: their first results are nearly the same.",
                names[..names.len() - 1].join(", "),
                names[names.len() - 1]
            )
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
                format!(
                    "{} of windows were flushed when the clock stopped, so it stays off the frontier. {}",
                    percent(point.mean.flushed_share()),
                    stall_cause(point)
                )
            });
            let overspent = |point: &&&Summary<'_>| matches!(point.setting.goal, Some(Goal::Latency(budget)) if point.mean.count(Score::LatencyMean) > 1.05 * budget);
            warn(curve.points.iter().filter(overspent).collect(), &|point| {
                format!(
                    "its mean latency is {}, over its budget. The base \"punctuation\" needs no event to answer",
                    shown_latency(point)
                )
            });
        }
        warnings
    }
}

/// A latency, marked if many windows never got a result.
pub(super) fn marked_latency(latency: Option<f64>, scores: &Scores) -> String {
    let missing = scores.loses_windows().then(|| format!(" ({} missing)", percent(scores.missing_share())));
    latency.map_or("-".into(), human_duration) + &missing.unwrap_or_default()
}

pub(super) fn shown_latency(point: &Summary<'_>) -> String {
    marked_latency(point.mean[Score::LatencyMean], &point.mean)
}

fn stall_cause(point: &Summary<'_>) -> &'static str {
    let has = |name: &str, value: Option<&str>| {
        point.setting.arguments.iter().any(|given| given.0 == name && value.is_none_or(|value| given.1 == value))
    };
    let by_clock = has("of", Some("delay")) || has("base", Some("punctuation")) || has("base", Some("approximation"));
    match point.setting.kind.as_str() {
        "sequence" if !has("give_up", None) => {
            "A lost event or a silent source holds the watermark back, or the stream is short: set `give_up`"
        }
        kind if (kind == "heartbeat" || has("scope", Some("source"))) && !has("idle", None) => {
            "A silent source holds the watermark back, or the stream is short: set `idle`, or use a longer stream"
        }
        kind if by_clock || ["timeout", "histogram", "processing-time", "lookback"].contains(&kind) => {
            "The clock stopped before they were due: set `drain` in [score], or use a longer stream"
        }
        _ => {
            "No later event came to move the watermark past them: use a longer stream, a shorter wait, or `cooldown` in [score]"
        }
    }
}

/// A curve's first results, scaled so that points within a distance of 1 are alike.
fn shape(curve: &Curve<'_>) -> Vec<(f64, f64)> {
    let place = |point: &&Summary<'_>| {
        let (latency, error) = (point.mean[Score::LatencyMean]?, point.mean[Score::FirstError]?);
        Some((libm::asinh(latency * 1e3) / libm::log(ALIKE.0), libm::log(error + 1e-4) / libm::log(ALIKE.1)))
    };
    let mut shape: Vec<_> =
        curve.points.iter().step_by(curve.points.len().div_ceil(COMPARED.1)).filter_map(place).collect();
    shape.sort_by(|a, b| a.0.total_cmp(&b.0));
    shape
}

/// Whether nearly all points of each curve that lie within the other's range of latency lie on the other.
fn coincide(a: &[(f64, f64)], b: &[(f64, f64)]) -> bool {
    let follows = |points: &[(f64, f64)], line: &[(f64, f64)]| {
        let (Some(first), Some(last)) = (line.first(), line.last()) else { return false };
        let shared: Vec<_> = points.iter().filter(|point| (first.0 - 1.0..=last.0 + 1.0).contains(&point.0)).collect();
        let segments = || line.iter().zip(line.iter().skip(1).chain([last]));
        let near =
            shared.iter().filter(|point| segments().any(|(from, to)| distance(***point, *from, *to) <= 1.0)).count();
        shared.len() * 2 >= points.len() && near * 10 >= shared.len() * 9
    };
    follows(a, b) && follows(b, a)
}

/// From a point to a segment.
pub(super) fn distance(point: (f64, f64), from: (f64, f64), to: (f64, f64)) -> f64 {
    let (along, off) = ((to.0 - from.0, to.1 - from.1), (point.0 - from.0, point.1 - from.1));
    let share =
        ((off.0 * along.0 + off.1 * along.1) / (along.0 * along.0 + along.1 * along.1).max(1e-12)).clamp(0.0, 1.0);
    libm::hypot(off.0 - share * along.0, off.1 - share * along.1)
}
