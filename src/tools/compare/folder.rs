//! Reads the scores back from a result folder, of this release or an earlier one.

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use straggler_core::error::{Error, Result, quoted, shown};
use straggler_core::kind::Family;
use straggler_core::score::verdict::{Criterion, Standing};
use straggler_core::score::{Score, Scores};
use straggler_trace::table::plain_text;

use crate::inputs::Inputs;
use crate::report::BLOCKS;

#[derive(Deserialize)]
pub(super) struct RecordedRun {
    pub name: String,
    /// Release 0.1.0 recorded none.
    pub title: Option<String>,
    #[serde(default)]
    pub version: String,
    pub variants: Vec<RecordedVariant>,
    /// Whether it is from before overdue windows were misses, and waits were held at 0.
    #[serde(skip)]
    pub has_old_rules: bool,
}

#[derive(Deserialize)]
pub(super) struct RecordedVariant {
    #[serde(rename = "variant")]
    pub label: String,
    pub replications: u32,
    pub tolerance: f64,
    pub confidence: f64,
    /// The handlers whose settings come from a search.
    #[serde(default)]
    pub searched: Vec<String>,
    #[serde(skip)]
    pub settings: Vec<RecordedSetting>,
}

pub(super) struct RecordedSetting {
    pub label: String,
    pub handler: String,
    pub kind: String,
    pub family: Family,
    pub goal: Criterion,
    pub mean: Scores,
    /// One for each replication in order, or with one replication, for each block.
    pub samples: Vec<Scores>,
}

impl RecordedSetting {
    pub fn standing(&self) -> Standing<'_> {
        Standing { scores: &self.mean, family: self.family, goal: self.goal }
    }
}

/// A row of `runs.csv` or `blocks.csv`.
struct Observation {
    /// The handler, its kind and its family, which only a run has.
    names: [String; 3],
    /// Of its replication or its block.
    number: u64,
    scores: Scores,
}

/// The rows of each variant and setting.
#[derive(Default)]
struct Rows {
    by_setting: IndexMap<[String; 2], Vec<Observation>>,
    has_waits: bool,
}

fn damaged(place: impl std::fmt::Display, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("{cause}. Give a folder that `run` or `merge` wrote, or run the scenario again")).within(place)
}

/// `numbered_by` is the column that tells one setting's rows apart.
fn read_rows(path: &Path, numbered_by: &str, inputs: &mut Inputs) -> Result<Rows> {
    inputs.add(path, "a file that this command reads");
    let unreadable = |cause: csv::Error| damaged(shown(path), format!("it cannot be read: {cause}"));
    let mut reader = csv::Reader::from_path(path).map_err(unreadable)?;
    let header = reader.headers().map_err(unreadable)?.clone();
    // In a folder of release 0.2.0, a swept parameter may have a score's name, and the scores come last.
    let column = |name: &str| Vec::from_iter(&header).iter().rposition(|cell| *cell == name);
    let needed = |name: &str| {
        column(name).ok_or_else(|| damaged(format!("{}, line 1", shown(path)), format!("it has no column `{name}`")))
    };
    let variant = needed("variant")?;
    let setting = needed("setting")?;
    let number = needed(numbered_by)?;
    needed(Score::LatencyMean.name()).and(needed(Score::FirstWithin.name()))?;
    let names = ["handler", "kind", "family"].map(column);
    let score_columns: Vec<_> = Score::ALL.iter().filter_map(|&score| Some((score, column(score.name())?))).collect();

    let has_waits = column(Score::WaitingMean.name()).is_some();
    let mut rows = IndexMap::<_, Vec<_>>::new();
    for record in reader.records() {
        let record = record.map_err(unreadable)?;
        let text = |column: usize| plain_text(&record[column]).to_string();
        let no_number = |column: usize| {
            let line = record.position().map_or(0, csv::Position::line);
            damaged(
                format!("{}, line {line}", shown(path)),
                format!("{} in {} is not a number", quoted(&record[column]), quoted(&header[column])),
            )
        };
        let mut scores = Scores::default();
        for &(score, column) in score_columns.iter().filter(|(_, column)| !record[*column].is_empty()) {
            scores[score] = Some(
                record[column].parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| no_number(column))?,
            );
        }
        // Without these scores, the mean itself is the nearest thing that can be held at 0.
        for (waiting, latency) in
            [(Score::WaitingMean, Score::LatencyMean), (Score::FinalWaitingMean, Score::SettleMean)]
        {
            scores[waiting] = scores[waiting].or(scores[latency].map(|latency| latency.max(0.0)));
        }
        let number = record[number].parse().map_err(|_| no_number(number))?;
        let row = Observation { names: names.map(|column| column.map(text).unwrap_or_default()), number, scores };
        rows.entry([text(variant), text(setting)]).or_default().push(row);
    }
    rows.values_mut().for_each(|rows| rows.sort_by_key(|row| row.number));
    Ok(Rows { by_setting: rows, has_waits })
}

pub(super) fn read(folder: &Path, inputs: &mut Inputs) -> Result<RecordedRun> {
    let manifest = folder.join("manifest.json");
    let runs = folder.join("runs.csv");
    let blocks = folder.join(BLOCKS);
    inputs.add(&manifest, "a file that this command reads");
    let bytes =
        std::fs::read(&manifest).map_err(|cause| damaged(shown(&manifest), format!("it cannot be read: {cause}")))?;
    let mut run: RecordedRun = serde_json::from_slice(&bytes)
        .map_err(|cause| damaged(shown(&manifest), format!("it is not the record of a run: {cause}")))?;
    // Release 0.1.0 wrote no blocks.
    let blocks = if blocks.exists() { read_rows(&blocks, "block", inputs)? } else { Rows::default() };
    let Rows { by_setting, has_waits } = read_rows(&runs, "replication", inputs)?;
    run.has_old_rules = !has_waits;
    for (labels, rows) in by_setting {
        let [variant, label] = &labels;
        let variant = run.variants.iter_mut().find(|known| known.label == *variant);
        let variant = variant.filter(|variant| rows.iter().map(|row| row.number).eq(0..variant.replications.into()));
        let variant = variant.ok_or_else(|| {
            damaged(shown(&runs), format!("its rows of {} are not those of the manifest", quoted(label)))
        })?;
        let [handler, kind, family] = rows[0].names.clone();
        variant.settings.push(RecordedSetting {
            label: label.clone(),
            handler,
            kind,
            family: Family::named(&family),
            goal: Criterion { tolerance: variant.tolerance, confidence: variant.confidence },
            mean: Scores::mean_of(rows.iter().map(|row| &row.scores)),
            samples: blocks.by_setting.get(&labels).unwrap_or(&rows).iter().map(|row| row.scores.clone()).collect(),
        });
    }
    Ok(run)
}
