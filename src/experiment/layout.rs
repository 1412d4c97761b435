//! What a comparison consists of, in words and numbers alone. Reports and shards need nothing else of the plan.

use serde::{Deserialize, Serialize};
use straggler_core::error::{Error, Result};
use straggler_core::kind::{Argument, Family, Goal};
use straggler_core::query::{Aggregate, Query};
use straggler_core::score::Score;
use straggler_core::score::verdict::{Criterion, Standing};
use straggler_core::time::SECOND;
use straggler_core::units::decimal;
use straggler_host::digest::LazyHash;
use straggler_plot::Medium;

use super::Run;
use crate::scenario::{Entry, Plan, ScoreAxis, Variant, Varied};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Layout {
    pub name: String,
    pub title: String,
    pub scenario: serde_json::Value,
    pub traces: Vec<TraceLayout>,
    pub axes: [ScoreAxis; 2],
    pub medium: Medium,
    pub variants: Vec<VariantLayout>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TraceLayout {
    pub sha256: Option<LazyHash>,
    pub events: u64,
    pub skipped_rows: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct VariantLayout {
    pub label: String,
    pub varied: Vec<Varied>,
    pub seed: u64,
    pub replications: u32,
    pub query: String,
    pub has_bars: bool,
    /// Whether its results are the pairs of an interval join.
    pub has_pairs: bool,
    pub tolerance: f64,
    pub confidence: f64,
    /// The share of the time that repeated pauses leave to the worker.
    pub uptime: f64,
    /// The share of events that are duplicates, or 0 if those change no result.
    pub duplicate_share: f64,
    pub is_quantile: bool,
    pub settings: Vec<SettingLayout>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SettingLayout {
    pub label: String,
    pub handler: String,
    pub curve: String,
    pub tag: String,
    pub kind: String,
    pub gist: String,
    pub family: Family,
    /// Every parameter's value, defaults included.
    pub arguments: Vec<(String, String)>,
    /// The cells of the swept parameters' columns. A duration also has a column in seconds.
    pub columns: Vec<(String, String)>,
    pub goal: Option<Goal>,
    pub answers_early: bool,
    pub stall_remedy: Option<String>,
    pub role: Role,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// The scenario lists its values.
    Listed,
    /// It holds the place of a search.
    Search,
    /// The search at this position among the variant's entries has tried this value.
    Tried { search: usize, value: String, magnitude: f64 },
}

impl VariantLayout {
    pub fn goal(&self) -> Criterion {
        Criterion { tolerance: self.tolerance, confidence: self.confidence }
    }

    pub fn standing_of<'a>(&self, run: &'a Run) -> Standing<'a> {
        Standing { scores: &run.scores, family: self.settings[run.setting].family, goal: self.goal() }
    }

    /// The variant that was `planned`, with these settings: each search gives way to the values that it tried.
    pub fn as_run(&self, planned: &Variant) -> Result<Variant> {
        let mut listed = planned.entries.iter().filter(|entry| entry.dial.is_none());
        let unknown = || Error::input("these results are not those of the scenario. Run it again");
        let entry = |setting: &SettingLayout| match &setting.role {
            Role::Tried { search, value, .. } => {
                let dial = planned.entries.get(*search).and_then(|entry| entry.dial.as_ref()).ok_or_else(unknown)?;
                planned.tried(*search, dial.parameter.parse(value).map_err(Error::input)?)
            }
            _ => listed.next().cloned().ok_or_else(unknown),
        };
        Ok(planned.with_entries(self.settings.iter().map(entry).collect::<Result<_>>()?))
    }
}

impl SettingLayout {
    pub fn is_searched(&self) -> bool {
        self.role != Role::Listed
    }

    /// Why it may have left windows open, and what to do about that.
    pub(super) fn stall_cause(&self) -> &str {
        let usual = "The stream ended before they were due: use a longer stream or a shorter wait, or set `cooldown` or `drain` in [score]";
        self.stall_remedy.as_deref().unwrap_or(usual)
    }
}

impl Layout {
    pub fn of(plan: &Plan) -> Self {
        let traces = plan.traces.iter().map(|trace| TraceLayout {
            sha256: trace.sha256.clone(),
            events: trace.stream.rows.len() as u64,
            skipped_rows: trace.skipped,
        });
        Self {
            name: plan.name.clone(),
            title: plan.title.clone(),
            scenario: plan.resolved.clone(),
            traces: traces.collect(),
            axes: plan.plot.axes,
            medium: plan.plot.medium.clone(),
            variants: plan.variants.iter().map(variant).collect(),
        }
    }

    pub fn runs(&self) -> u64 {
        self.variants.iter().map(|variant| variant.settings.len() as u64 * u64::from(variant.replications)).sum()
    }

    pub fn has_bars(&self) -> bool {
        self.variants.iter().any(|variant| variant.has_bars)
    }
}

fn variant(variant: &Variant) -> VariantLayout {
    VariantLayout {
        label: variant.label.clone(),
        varied: variant.varied.clone(),
        seed: variant.feed.seed,
        replications: variant.replications,
        query: variant.query.describe(),
        has_bars: variant.query.aggregate() == Some(Aggregate::Ohlc),
        has_pairs: matches!(variant.query, Query::IntervalJoin(_)),
        tolerance: variant.scoring.tolerance,
        confidence: variant.scoring.confidence,
        uptime: variant.processing.uptime(),
        duplicate_share: match variant.query.aggregate() {
            Some(Aggregate::Min | Aggregate::Max | Aggregate::First | Aggregate::Last | Aggregate::Distinct) => 0.0,
            _ => variant.feed.duplicate_share(),
        },
        is_quantile: matches!(variant.query.aggregate(), Some(Aggregate::Quantile(_))),
        settings: variant.entries.iter().map(setting).collect(),
    }
}

/// A table with two columns of one name would be misread, so a parameter such as `load` gives way to the score.
fn column_name(parameter: String) -> String {
    if Score::ALL.iter().any(|score| score.name() == parameter) { parameter + "_parameter" } else { parameter }
}

pub(super) fn setting(entry: &Entry) -> SettingLayout {
    let mut columns = Vec::new();
    for (name, value) in &entry.swept {
        columns.push((column_name(name.clone()), value.text()));
        if let Argument::Duration(nanos) = value {
            columns.push((column_name(format!("{name}_s")), decimal(*nanos, SECOND)));
        }
    }
    SettingLayout {
        label: entry.setting.label.clone(),
        handler: entry.handler.clone(),
        curve: entry.curve.clone(),
        tag: entry.tag.clone(),
        kind: entry.setting.kind.name.clone(),
        gist: entry.setting.kind.gist.clone(),
        family: entry.setting.kind.family,
        arguments: entry.setting.arguments.values().iter().map(|(name, value)| (name.clone(), value.text())).collect(),
        columns,
        goal: entry.setting.goal(),
        answers_early: entry.setting.answers_early(),
        stall_remedy: entry.stall_remedy.map(Into::into),
        role: if entry.dial.is_some() { Role::Search } else { Role::Listed },
    }
}
