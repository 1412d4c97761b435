//! A comparison as the viewer gets it, in the report and in the playground. TypeScript's types are made from these.

use std::collections::BTreeMap;

use serde::Serialize;
use straggler_core::Family;
use straggler_core::error::shortened;
use straggler_core::score::verdict::Aid;
use straggler_core::score::{Score, Scores, Unit};
use straggler_core::units::parse_ratio;
use straggler_plot::style::{Colour, Style};

use crate::experiment::findings::{Cost, Findings};
use crate::experiment::{Layout, Summary};
use crate::replay::{MOST_VARIANTS, Replay, first_shown};
use crate::scenario::ScoreAxis;
use crate::styles::{family_colour, styles};

/// With more settings than this, the viewer gets an even sample of them.
const MOST_SETTINGS: usize = 1500;
const MOST_CURVES: usize = 150;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Report<'a> {
    pub glossary: Glossary,
    pub comparison: Comparison,
    /// One for each variant.
    pub replays: &'a [Replay],
}

/// The names, units and colours that every comparison shares.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Glossary {
    scores: Vec<ScoreTerm>,
    families: BTreeMap<String, FamilyTerm>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct ScoreTerm {
    name: &'static str,
    title: &'static str,
    unit: Unit,
    more_is_better: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct FamilyTerm {
    title: String,
    colour: Colour,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Comparison {
    title: String,
    axes: [ScoreAxis; 2],
    is_sampled: bool,
    /// The first of `all_variants`.
    variants: Vec<Variant>,
    all_variants: usize,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Variant {
    label: String,
    subject: String,
    /// A sentence each. The first is the answer.
    headline: Vec<String>,
    goal: String,
    costs: Vec<Cost>,
    confidence: f64,
    winner: Option<usize>,
    /// The settings to replay first.
    shown: Vec<usize>,
    /// What the marks on the names mean.
    notes: Vec<String>,
    remarks: Vec<String>,
    warnings: Vec<String>,
    curves: Vec<Curve>,
    /// For each score that has a bound, its corners: a latency and that score.
    hindsight: BTreeMap<&'static str, Vec<[f64; 2]>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Curve {
    /// With its family.
    name: String,
    family: String,
    own_name: String,
    /// What its name is marked with, such as ` + numbers`.
    marks: String,
    /// The score that is its latency in a verdict.
    waiting: &'static str,
    style: Style,
    best: usize,
    points: Vec<Point>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Point {
    setting: usize,
    label: String,
    /// The numbers among its swept values, by which it sorts. By their labels, 1.024s would stand before 100ms.
    place: Vec<f64>,
    tag: String,
    mean: Scores,
    interval: Scores,
    meets_goal: bool,
    is_on_frontier: bool,
    is_doubtful: bool,
    doubts: Vec<String>,
}

impl Default for Glossary {
    fn default() -> Self {
        let score = |score: &Score| ScoreTerm {
            name: score.name(),
            title: score.title(),
            unit: score.unit(),
            more_is_better: score.more_is_better(),
        };
        let family =
            |family: Family| (family.name(), FamilyTerm { title: family.title(), colour: family_colour(family) });
        Self { scores: Score::ALL.iter().map(score).collect(), families: Family::ALL.map(family).into() }
    }
}

/// Seven digits are more than the viewer shows.
fn short(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.6e}").parse().unwrap_or(number) }
}

impl Point {
    fn of(summary: &Summary<'_>) -> Self {
        let [mean, interval] = [&summary.mean, &summary.interval].map(|scores| {
            let mut shortened = Scores::default();
            Score::ALL.iter().for_each(|&score| shortened[score] = scores[score].map(short));
            shortened
        });
        let standing = summary.standing();
        Self {
            setting: summary.position,
            label: Aid::marked(&shortened(&summary.setting.label, 120), &standing.aids()),
            place: summary.setting.columns.iter().filter_map(|(_, value)| parse_ratio(value).ok()).collect(),
            tag: shortened(&summary.setting.tag, 120),
            mean,
            interval,
            meets_goal: standing.is_accurate(),
            is_on_frontier: summary.frontier,
            is_doubtful: summary.mean.is_disqualified() || summary.mean.loses_windows(),
            doubts: standing.doubts(),
        }
    }
}

impl Variant {
    fn of(findings: &Findings<'_>, stride: usize) -> Self {
        let summary = findings.summary;
        let mut styles = styles(findings);
        // Curves that coincide are drawn as layers, widest first.
        for set in &findings.coinciding {
            set.iter().rev().enumerate().for_each(|(above, &curve)| styles[curve] = styles[curve].under(above));
        }
        let winner = summary.ranked_bests()[0];
        let curves = findings.curves.iter().zip(styles).enumerate();
        let curves = curves.filter(|(index, (curve, _))| *index < MOST_CURVES || curve.best.position == winner);
        let curves = curves.map(|(_, (curve, style))| {
            let kept =
                curve.points.iter().enumerate().filter(|(index, point)| index % stride == 0 || curve.is_best(point));
            Curve {
                name: curve.full_name(),
                family: curve.best.setting.family.title(),
                own_name: curve.shown_name(),
                marks: Aid::marked("", &curve.aids()),
                waiting: curve.best.standing().judged().waiting.name(),
                style,
                best: curve.best.position,
                points: kept.map(|(_, point)| Point::of(point)).collect(),
            }
        });
        let bound = |score: Score| {
            let corners = summary.bound_on(score);
            let kept = corners.iter().step_by(corners.len().div_ceil(150).max(1)).chain(corners.last());
            (score.name(), kept.map(|corner| [corner.latency, corner.error].map(short)).collect())
        };
        Self {
            label: shortened(&summary.variant.label, 120),
            subject: findings.subject(),
            headline: findings.headline_for_a_screen(),
            goal: findings.goal(),
            costs: findings.costs(),
            confidence: summary.variant.confidence,
            winner: summary.winner(),
            shown: first_shown(summary),
            notes: findings.notes(),
            remarks: findings.coincidences(),
            warnings: findings.warnings().into_iter().take(20).collect(),
            curves: curves.collect(),
            hindsight: [Score::FirstError, Score::FirstWithin].map(bound).into(),
        }
    }
}

impl Comparison {
    pub fn of(layout: &Layout, findings: &[Findings<'_>]) -> Self {
        let shown = &findings[..findings.len().min(MOST_VARIANTS)];
        let settings: usize = shown.iter().map(|findings| findings.summary.settings.len()).sum();
        let stride = settings.div_ceil(MOST_SETTINGS).max(1);
        let has_many_curves = shown.iter().any(|findings| findings.curves.len() > MOST_CURVES);
        Self {
            title: shortened(&layout.title, 600),
            axes: layout.axes,
            is_sampled: stride > 1 || has_many_curves,
            all_variants: findings.len(),
            variants: shown.iter().map(|findings| Variant::of(findings, stride)).collect(),
        }
    }
}
