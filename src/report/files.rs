//! The files of a run.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use serde_json::{Value as Json, json};
use straggler_core::error::Result;
use straggler_core::score::Score;
use straggler_core::zone;
use straggler_plot::Medium;

use super::{Illustrator, tables};
use crate::experiment::detail::DetailFile;
use crate::experiment::{Layout, Monitor, Options, Scoreboard, ShardFile};
use crate::figures::NamedFigure;
use crate::inputs::Inputs;
use crate::output::{Folder, NewFile};

const TABLES: [&str; 4] = ["runs.csv", "summary.csv", "hindsight.csv", "hindsight_within.csv"];
pub const BLOCKS: &str = "blocks.csv";
const REPORT: &str = "report.html";

/// Checks the place for a run's results, before the run spends any time.
pub fn open_folder(path: &Path, options: Options, is_shard: bool, inputs: &Inputs) -> Result<Folder> {
    if is_shard {
        return Folder::open(path, "run --shard", &[ShardFile::NAME, ShardFile::DETAIL], inputs);
    }
    let mut names = Vec::from_iter(TABLES.into_iter().chain(options.detail_files().map(DetailFile::name)));
    if options.plots {
        names.extend([REPORT, "tradeoff.svg", "tradeoff.png", "cost.svg", "cost.png", "stream.svg", "stream.png"]);
    }
    Folder::open(path, "run", &names, inputs)
}

/// Each figure in each format.
pub fn figure_files<'a>(figures: &'a [NamedFigure], medium: &'a Medium) -> Vec<NewFile<'a>> {
    let in_each_format = |NamedFigure { name, figure }: &'a NamedFigure| {
        medium.formats.iter().map(move |&format| {
            NewFile::new(format!("{name}.{}", format.extension()), move |sink| {
                let failed = |why| io::Error::other(format!("{why}. --no-plots gives the tables alone"));
                sink.write_all(&figure.file(medium.size, format).map_err(failed)?)
            })
        })
    };
    figures.iter().flat_map(in_each_format).collect()
}

/// Calls `use_them` with the CSV files of a run.
pub fn with_tables<T>(board: &Scoreboard, use_them: impl FnOnce(Vec<NewFile<'_>>) -> T) -> T {
    let summaries = board.summaries();
    let [runs, summary, hindsight, hindsight_within] = TABLES;
    let mut files = vec![
        NewFile::new(runs, |sink| tables::runs(board, sink)),
        NewFile::new(summary, |sink| tables::summary(&board.layout, &summaries, sink)),
        NewFile::new(hindsight, |sink| tables::hindsight(&summaries, Score::FirstError, sink)),
        NewFile::new(hindsight_within, |sink| tables::hindsight(&summaries, Score::FirstWithin, sink)),
    ];
    let has_blocks = board.runs.iter().any(|run| !run.blocks.is_empty());
    files.extend(has_blocks.then(|| NewFile::new(BLOCKS, |sink| tables::blocks(board, sink))));
    let detail = board.options.detail_files();
    files.extend(detail.map(|which| NewFile::new(which.name(), move |sink| tables::detail(board, which, sink))));
    use_them(files)
}

/// Without an `illustrator`, there are only the tables.
pub fn write_run(
    board: &Scoreboard,
    illustrator: Option<&Illustrator>,
    mut folder: Folder,
    monitor: &Monitor,
) -> Result<()> {
    with_tables(board, |tables| folder.add_all(&tables))?;
    if let Some(illustrator) = illustrator {
        folder.add_all(&figure_files(&illustrator.figures(board, monitor)?, &board.layout.medium))?;
        let page = illustrator.page(board, monitor)?;
        folder.add(REPORT, |sink| sink.write_all(page.as_bytes()))?;
    }
    folder.commit(manifest(&board.layout))
}

pub fn write_shard(board: &Scoreboard, mut folder: Folder) -> Result<()> {
    let mut packed = None;
    folder.add(ShardFile::DETAIL, |sink| ShardFile::pack(board, sink).map(|file| packed = Some(file)))?;
    folder.add(ShardFile::NAME, |sink| Ok(serde_json::to_writer(sink, &packed)?))?;
    let Layout { name, scenario, .. } = &board.layout;
    folder.commit(json!({ "shard": board.options.shard.to_string(), "name": name, "scenario": scenario }))
}

fn manifest(layout: &Layout) -> Json {
    let variants = layout.variants.iter().map(|variant| {
        let settings = variant.settings.iter().map(|setting| {
            let arguments = setting.arguments.iter().map(|(name, value)| format!(" {name}={value}"));
            (setting.label.clone(), setting.kind.clone() + &arguments.collect::<String>())
        });
        json!({
            "variant": variant.label,
            "seed": variant.seed,
            "replications": variant.replications,
            "tolerance": variant.tolerance,
            "confidence": variant.confidence,
            "searched": variant.settings.iter().filter(|setting| setting.is_searched()).map(|setting| &setting.handler).collect::<BTreeSet<_>>(),
            "settings": settings.collect::<Json>(),
        })
    });
    json!({ "name": layout.name, "title": layout.title, "scenario": layout.scenario, "traces": layout.traces, "zone_database": zone::database_version(), "variants": variants.collect::<Json>() })
}
