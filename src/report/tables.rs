//! The CSV files of a run.

use std::io::{self, Write};

use indexmap::IndexSet;
use straggler_core::score::verdict::Aid;
use straggler_core::score::{Block, Corner, Score};
use straggler_trace::table::{self, Table};

use crate::experiment::detail::DetailFile;
use crate::experiment::{Layout, Scoreboard, SettingLayout, Summary, VariantLayout, VariantSummary};

const LEAD: [&str; 5] = ["variant", "setting", "handler", "kind", "family"];

/// The columns of the swept parameters, in the order of their first use.
fn swept(layout: &Layout) -> IndexSet<&str> {
    let settings = layout.variants.iter().flat_map(|variant| &variant.settings);
    settings.flat_map(|setting| &setting.columns).map(|column| column.0.as_str()).collect()
}

fn lead(variant: &VariantLayout, setting: &SettingLayout) -> impl Iterator<Item = String> {
    let texts = [&variant.label, &setting.label, &setting.handler, &setting.kind, &setting.family.name()];
    texts.map(|text| table::text(text).into()).into_iter()
}

fn arguments<'a>(setting: &'a SettingLayout, swept: &'a IndexSet<&str>) -> impl Iterator<Item = String> {
    let column = |name: &&str| setting.columns.iter().find(|column| column.0 == *name);
    swept.iter().map(column).map(|column| column.map_or(String::new(), |column| column.1.clone()))
}

pub fn runs(board: &Scoreboard, sink: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::new(sink);
    let swept = swept(&board.layout);
    let scores = Score::ALL.iter().map(|score| score.name());
    table.row(LEAD.into_iter().chain(["replication"]).chain(swept.iter().copied()).chain(scores))?;
    for run in &board.runs {
        let variant = &board.layout.variants[run.variant];
        let setting = &variant.settings[run.setting];
        let scores = Score::ALL.iter().map(|&score| table::number(run.scores[score]));
        let lead = lead(variant, setting).chain([run.replication.to_string()]);
        table.row(lead.chain(arguments(setting, &swept)).chain(scores))?;
    }
    table.finish().map(drop)
}

pub fn summary(layout: &Layout, summaries: &[VariantSummary<'_>], sink: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::new(sink);
    let swept = swept(layout);
    let scores = Score::ALL.iter().flat_map(|score| [score.name().into(), format!("{}_ci", score.name())]);
    let last = ["frontier", "hindsight_latency_gap_s", "hindsight_error_gap", "stalled", "uses", "overloaded"]
        .map(String::from);
    table.row(LEAD.into_iter().chain(swept.iter().copied()).map(String::from).chain(scores).chain(last))?;
    for summary in summaries.iter().flat_map(|variant| &variant.settings) {
        let Summary { variant, setting, mean, interval, .. } = summary;
        let scores = Score::ALL.iter().flat_map(|&score| [mean[score], interval[score]]).map(table::number);
        let last = [
            summary.frontier.to_string(),
            table::number(summary.gaps.map(|gaps| gaps.latency)),
            table::number(summary.gaps.map(|gaps| gaps.error)),
            mean.is_stalled().to_string(),
            Vec::from_iter(summary.standing().aids().into_iter().map(Aid::name)).join(" "),
            mean.is_overloaded().to_string(),
        ];
        table.row(lead(variant, setting).chain(arguments(setting, &swept)).chain(scores).chain(last))?;
    }
    table.finish().map(drop)
}

/// The corners of the bound on `score`, which is the first error or the share within.
pub fn hindsight(summaries: &[VariantSummary<'_>], score: Score, sink: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::new(sink);
    table.row(["variant", Score::LatencyMean.name(), score.name()])?;
    for summary in summaries {
        let variant = table::text(&summary.variant.label);
        for Corner { latency, error } in summary.bound_on(score) {
            table.row([&*variant, &table::number(Some(latency)), &table::number(Some(error))])?;
        }
    }
    table.finish().map(drop)
}

pub fn blocks(board: &Scoreboard, sink: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::new(sink);
    table.row(["variant", "setting", "block"].into_iter().chain(Block::SCORES.map(Score::name)))?;
    for run in &board.runs {
        let variant = &board.layout.variants[run.variant];
        for (number, block) in run.blocks.iter().enumerate() {
            let labels = [&variant.label, &variant.settings[run.setting].label].map(|text| table::text(text).into());
            table.row(labels.into_iter().chain([number.to_string()]).chain(block.0.map(table::number)))?;
        }
    }
    table.finish().map(drop)
}

pub fn detail(board: &Scoreboard, file: DetailFile, sink: &mut dyn Write) -> io::Result<()> {
    writeln!(sink, "{}", file.header(board.layout.has_bars()))?;
    board.runs.iter().try_for_each(|run| run.detail.copy(file, sink))
}
