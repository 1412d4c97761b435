//! `compare`: each handler at its best, over the result folders of earlier runs.

mod choice;
mod figure;
mod folder;
mod markup;
mod overview;
mod tables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use choice::{Choice, Estimate};
use folder::{RecordedRun, RecordedSetting, RecordedVariant};
use overview::Overview;
use serde_json::json;
use straggler_core::error::{Error, Result, quoted, shortened, shown, suggest};
use straggler_core::kind::Family;
use straggler_core::score::Score;
use straggler_core::score::verdict::{Aid, Judged};
use straggler_plot::{Figure, FigureSize, Format, Medium};

use crate::figures::NamedFigure;
use crate::inputs::{Inputs, listed};
use crate::output::{Folder, NewFile};
use crate::report::figure_files;
use crate::scenario::group_by_curve;

/// With more workloads than this, a table and a panel for each would not fit on a page.
const MOST_PANELS: usize = 4;
/// The one doubt that speaks for a handler.
const OVERSHOOT: &str = "more accurate than asked";

pub struct Comparison {
    /// Without one, each workload's fastest handler stands in.
    baseline: Option<String>,
    workloads: Vec<Workload>,
    inputs: Inputs,
    /// The scenarios that were scored by other rules than today's.
    other_rules: Vec<String>,
    pub warnings: Vec<String>,
}

/// One variant of one scenario.
struct Workload {
    scenario: String,
    title: String,
    variant: String,
    goal: String,
    /// What the intervals are over, such as `10 replications`. `None` if there are no intervals.
    samples: Option<String>,
    rows: Vec<Contender>,
    /// The position among `rows` of the handler that the others are set against.
    baseline: Option<usize>,
}

struct Contender {
    handler: String,
    family: Family,
    kind: String,
    aids: Vec<Aid>,
    is_overloaded: bool,
    /// Its fastest setting that is accurate enough, if it has one.
    best: Option<Best>,
    /// What a reader must know besides the figures.
    doubts: Vec<String>,
}

struct Best {
    setting: String,
    /// The label, without the handler's name.
    parameters: String,
    choice: Choice,
    peak_state: f64,
    revisions: f64,
}

impl Contender {
    /// `settings` are all those of one handler.
    fn of(settings: &[&RecordedSetting], variant: &RecordedVariant) -> Self {
        let best = settings.iter().min_by(|a, b| a.standing().order(&b.standing())).expect("a handler has a setting");
        let standing = best.standing();
        let is_searched = variant.searched.contains(&best.handler);
        let choice = Choice::of(best, settings, is_searched).filter(|_| standing.is_accurate());
        let is_narrow = choice.as_ref().is_some_and(|choice| choice.is_narrow);
        // A search ends at the goal, unless its dial cannot get there.
        let spare_misses = |within: f64| (1.0 - within) < (1.0 - best.goal.confidence) / 2.0;
        let overshoots = is_searched && choice.as_ref().is_some_and(|choice| spare_misses(choice.within.mean));
        let overshoot = overshoots.then(|| OVERSHOOT.into());
        let is_held_back = choice.is_none() && settings.iter().any(|setting| setting.standing().is_only_overloaded());
        let held_back =
            (is_held_back && !best.mean.is_overloaded()).then(|| "overloaded: at each accurate setting".into());
        let narrow = is_narrow.then(|| "may meet the goal by chance".into());
        Self {
            handler: best.handler.clone(),
            family: best.family,
            kind: best.kind.clone(),
            aids: standing.aids(),
            is_overloaded: best.mean.is_overloaded() || is_held_back,
            doubts: held_back.into_iter().chain(standing.doubts()).chain(narrow).chain(overshoot).collect(),
            best: choice.map(|choice| Best {
                setting: best.label.clone(),
                parameters: best.label.strip_prefix(&best.handler).unwrap_or(&best.label).trim().into(),
                peak_state: best.mean.count(Score::PeakState),
                revisions: best.mean.count(Score::Revisions),
                choice,
            }),
        }
    }

    fn name(&self) -> String {
        Aid::marked(&shortened(&self.handler, 100), &self.aids)
    }

    fn choice(&self) -> Option<&Choice> {
        self.best.as_ref().map(|best| &best.choice)
    }
}

impl Workload {
    fn of(scenario: &str, run: &RecordedRun, variant: &RecordedVariant, baseline: Option<&str>) -> Self {
        let contender = |positions: Vec<usize>| {
            Contender::of(&Vec::from_iter(positions.into_iter().map(|position| &variant.settings[position])), variant)
        };
        let handlers = group_by_curve(variant.settings.iter().map(|setting| &*setting.handler));
        let rows: Vec<_> = handlers.into_iter().map(contender).collect();
        let latencies = rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.choice()?.latency.mean)));
        let fastest = latencies.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(index, _)| index);
        let first = variant.settings.first();
        let is_all_batch = rows.iter().all(|row| Judged::of(row.family) == Judged::FINAL);
        let judged = if is_all_batch { Judged::FINAL } else { Judged::FIRST };
        Self {
            scenario: scenario.into(),
            title: run.title.clone().filter(|title| *title != run.name).unwrap_or_default(),
            variant: variant.label.clone(),
            goal: first.map(|first| first.goal.describe(judged)).unwrap_or_default(),
            samples: match (variant.replications, first.map_or(0, |first| first.samples.len())) {
                (1, ..2) => None,
                (1, blocks) => Some(format!("{blocks} consecutive blocks")),
                (replications, _) => Some(format!("{replications} replications")),
            },
            baseline: baseline.map_or(fastest, |baseline| rows.iter().position(|row| row.handler == baseline)),
            rows,
        }
    }

    fn name(&self) -> String {
        shortened(format!("{}, {}", self.scenario, self.variant).trim_end_matches(", "), 200)
    }

    /// With its scenario's title.
    fn full_name(&self) -> String {
        if self.title.is_empty() { self.name() } else { format!("{} ({})", shortened(&self.title, 200), self.name()) }
    }

    /// The fastest first, and last those that miss the goal.
    fn ranked(&self) -> Vec<&Contender> {
        let latency = |row: &Contender| row.choice().map_or(f64::INFINITY, |choice| choice.latency.mean);
        let mut rows = Vec::from_iter(&self.rows);
        rows.sort_by(|a, b| latency(a).total_cmp(&latency(b)));
        rows
    }

    fn baseline(&self) -> Option<&Choice> {
        self.rows[self.baseline?].choice()
    }

    fn ratio(&self, row: &Contender) -> Option<Estimate> {
        row.choice()?.ratio(self.baseline()?)
    }
}

/// Why a folder's verdicts may not be those that this version would give.
fn other_rules(path: &Path, run: &RecordedRun) -> Option<String> {
    let made = format!("{}: Straggler {} made it", shown(path), shortened(&run.version, 20));
    if run.has_old_rules {
        let rules = "overdue windows were no misses, early answers lowered the mean wait, and `quality` read sequence \
                     numbers unasked";
        Some(format!("{made}, under other rules: {rules}. For a fair comparison, run it again"))
    } else {
        let now = env!("CARGO_PKG_VERSION");
        (run.version != now).then(|| format!("{made}, and this is version {now}. Its rules may differ: run it again"))
    }
}

impl Comparison {
    /// A folder that holds result folders stands for them all.
    pub fn of(folders: &[PathBuf], baseline: Option<&str>) -> Result<Self> {
        let has_results = |folder: &Path| folder.join("runs.csv").exists();
        let inside = |path: &PathBuf| if has_results(path) { vec![path.clone()] } else { listed(path, has_results) };
        let folders: Vec<_> = folders.iter().flat_map(inside).collect();
        let mut inputs = Inputs::default();
        let runs = folders.iter().map(|path| folder::read(path, &mut inputs)).collect::<Result<Vec<_>>>()?;
        let mut warnings: Vec<_> = folders.iter().zip(&runs).filter_map(|(path, run)| other_rules(path, run)).collect();
        let mut workloads = Vec::new();
        let mut other_rules = Vec::new();
        for (index, (path, run)) in folders.iter().zip(&runs).enumerate() {
            // Two runs of one scenario, such as with other seeds, are numbered in the order of their folders.
            let scenario = match runs[..index].iter().filter(|other| other.name == run.name).count() {
                0 => run.name.clone(),
                earlier => format!("{} #{}", run.name, earlier + 1),
            };
            other_rules.extend(run.has_old_rules.then(|| scenario.clone()));
            for variant in &run.variants {
                let workload = Workload::of(&scenario, run, variant, baseline);
                if let Some(baseline) = baseline.filter(|_| workload.baseline.is_none()) {
                    let names: Vec<_> = workload.rows.iter().map(|row| &row.handler).collect();
                    let advice = suggest(baseline, &names);
                    let fault = format!("there is no handler {} to be the baseline. {advice}", quoted(baseline));
                    return Err(Error::input(fault).within(shown(path)));
                }
                let place = format!("{} {}", quoted(&scenario), variant.label).trim().to_string();
                if workload.baseline().is_none() {
                    let who = if baseline.is_some() { "the baseline is never" } else { "no handler is" };
                    warnings.push(format!(
                        "{place}: {who} accurate enough, so there are no ratios. Run it with longer waits, or on a longer stream"
                    ));
                }
                if workload.samples.is_none() {
                    warnings.push(format!("{place}: there are no intervals, as it has neither replications nor blocks. Run it again, on a longer stream if it is short"));
                }
                workloads.push(workload);
            }
        }
        if workloads.is_empty() {
            return Err(Error::input("there is nothing to compare. Give the folder of at least one run"));
        }
        Ok(Self { baseline: baseline.map(Into::into), workloads, inputs, other_rules, warnings })
    }

    /// What the ratios are over.
    fn reference(&self) -> String {
        self.baseline.as_ref().map_or("the fastest handler".into(), |baseline| shortened(baseline, 100))
    }

    /// What a table or a figure must say, so as not to mislead.
    fn notes(&self) -> Vec<String> {
        let aids =
            BTreeSet::from_iter(self.workloads.iter().flat_map(|each| &each.rows).flat_map(|row| row.aids.clone()));
        let old = Some(&self.other_rules).filter(|names| !names.is_empty());
        let old = old.map(|names| format!("Scored by the other rules of an earlier version: {}.", names.join(", ")));
        aids.into_iter().map(Aid::meaning).chain(old).collect()
    }

    /// One table of handlers by workloads, where that is wanted.
    fn overview(&self) -> Option<Overview> {
        let most_apart = if self.baseline.is_some() { MOST_PANELS } else { 1 };
        (self.workloads.len() > most_apart).then(|| Overview::of(self))
    }

    pub fn csv(&self) -> Vec<u8> {
        tables::csv(self)
    }

    pub fn markdown(&self) -> String {
        self.overview().map_or_else(|| tables::markdown(self), |overview| overview.markdown())
    }

    pub fn latex(&self) -> String {
        self.overview().map_or_else(|| tables::latex(self), |overview| overview.latex())
    }

    pub fn text(&self) -> String {
        self.overview().map_or_else(|| tables::text(self), |overview| overview.text())
    }

    /// The figure, and the size that suits it.
    pub fn figure(&self) -> (Figure, FigureSize) {
        match self.overview() {
            Some(overview) => (figure::matrix(overview), FigureSize::Page),
            None => (figure::panels(self), FigureSize::Column),
        }
    }

    /// Writes the tables and the figure, whole or not at all.
    pub fn write(&self, target: &Path, size: Option<FigureSize>) -> Result<()> {
        let mut folder = Folder::open(target, "compare", &[], &self.inputs)?;
        let (figure, usual) = self.figure();
        let figures = [NamedFigure::new("comparison", figure)];
        let medium = Medium { size: size.unwrap_or(usual), formats: vec![Format::Svg, Format::Png, Format::Pdf] };
        let mut files = vec![
            NewFile::new("comparison.csv", |sink| sink.write_all(&self.csv())),
            NewFile::new("comparison.md", |sink| sink.write_all(self.markdown().as_bytes())),
            NewFile::new("comparison.tex", |sink| sink.write_all(self.latex().as_bytes())),
        ];
        files.extend(figure_files(&figures, &medium));
        folder.add_all(&files)?;
        folder.commit(json!({ "baseline": self.baseline }))
    }
}
