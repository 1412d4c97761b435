//! `compare`: each handler at its best against a baseline, over the result folders of earlier runs.

mod figure;
mod folder;
mod tables;

use std::path::{Path, PathBuf};

use folder::{RecordedSetting, RecordedVariant, Sample};
use serde_json::json;
use straggler_core::error::{Error, Result, quoted, shown, suggest};
use straggler_core::score::{Score, Scores, verdict};
use straggler_core::stats::mean_and_interval;
use straggler_plot::{Figure, FigureSize, Format, Medium};

use crate::figures::NamedFigure;
use crate::inputs::Inputs;
use crate::output::{Folder, NewFile};
use crate::report::figure_files;
use crate::scenario::group_by_curve;

pub struct Comparison {
    baseline: String,
    groups: Vec<Group>,
    inputs: Inputs,
    pub warnings: Vec<String>,
}

/// One variant of one scenario.
struct Group {
    scenario: String,
    variant: String,
    goal: String,
    /// What the intervals are over, such as `10 replications`. `None` if there are no intervals.
    samples: Option<String>,
    rows: Vec<Contender>,
}

struct Contender {
    handler: String,
    family: String,
    kind: String,
    /// Its fastest setting that is accurate enough, if it has one.
    best: Option<Best>,
    /// What a reader must know besides the figures.
    note: String,
}

struct Best {
    setting: String,
    /// The label, without the handler's name.
    parameters: String,
    latency: Estimate,
    within: Estimate,
    /// Its latency less the baseline's.
    difference: Option<Estimate>,
}

#[derive(Clone, Copy)]
struct Estimate {
    mean: f64,
    /// Half the width of the 95% interval.
    interval: Option<f64>,
}

impl Comparison {
    pub fn of(folders: &[PathBuf], baseline: &str) -> Result<Self> {
        let mut comparison =
            Self { baseline: baseline.into(), groups: Vec::new(), inputs: Inputs::default(), warnings: Vec::new() };
        let runs = folders.iter().map(|path| folder::read(path, &mut comparison.inputs)).collect::<Result<Vec<_>>>()?;
        for (index, (path, run)) in folders.iter().zip(&runs).enumerate() {
            // Two runs of one scenario, such as with other seeds, are numbered in the order of their folders.
            let scenario = match runs[..index].iter().filter(|other| other.name == run.name).count() {
                0 => run.name.clone(),
                earlier => format!("{} #{}", run.name, earlier + 1),
            };
            for variant in &run.variants {
                let group = comparison.group(&scenario, variant).map_err(|error| error.within(shown(path)))?;
                comparison.groups.push(group);
            }
        }
        if comparison.groups.is_empty() {
            return Err(Error::input("there is nothing to compare. Give the folder of at least one run"));
        }
        Ok(comparison)
    }

    fn group(&mut self, scenario: &str, variant: &RecordedVariant) -> Result<Group> {
        let best_of = |positions: Vec<usize>| {
            let settings = positions.into_iter().map(|position| &variant.settings[position]);
            settings.min_by(|a, b| verdict::order(&a.mean, &b.mean, variant.confidence))
        };
        let handlers = group_by_curve(variant.settings.iter().map(|setting| &*setting.handler));
        let bests: Vec<_> = handlers.into_iter().filter_map(best_of).collect();
        let baseline = bests.iter().find(|best| best.handler == self.baseline).ok_or_else(|| {
            let names: Vec<_> = bests.iter().map(|best| &best.handler).collect();
            Error::input(format!(
                "there is no handler {} to be the baseline. {}",
                quoted(&self.baseline),
                suggest(&self.baseline, &names)
            ))
        })?;
        let is_accurate = |setting: &RecordedSetting| verdict::is_accurate(&setting.mean, variant.confidence);
        let place = format!("{} {}", quoted(scenario), variant.label).trim().to_string();
        if !is_accurate(baseline) {
            self.warnings.push(format!(
                "{place}: the baseline is never accurate enough, so there are no differences. Run it with longer waits, or choose another"
            ));
        }
        let samples = match (variant.replications, baseline.samples.len()) {
            (1, ..2) => None,
            (1, blocks) => Some(format!("{blocks} consecutive blocks")),
            (replications, _) => Some(format!("{replications} replications")),
        };
        if samples.is_none() {
            self.warnings.push(format!("{place}: there are no intervals, as it has neither replications nor blocks. Run it again, on a longer stream if it is short"));
        }
        let row = |setting: &&RecordedSetting| Contender {
            handler: setting.handler.clone(),
            family: setting.family.clone(),
            kind: setting.kind.clone(),
            best: is_accurate(setting)
                .then(|| best(setting, Some(*baseline).filter(|baseline| is_accurate(baseline))))
                .flatten(),
            note: note(&setting.mean, variant.confidence),
        };
        Ok(Group {
            scenario: scenario.into(),
            variant: variant.label.clone(),
            goal: verdict::goal(variant.confidence, variant.tolerance),
            samples,
            rows: bests.iter().map(row).collect(),
        })
    }

    pub fn csv(&self) -> Vec<u8> {
        tables::csv(self)
    }

    pub fn markdown(&self) -> String {
        tables::markdown(self)
    }

    pub fn latex(&self) -> String {
        tables::latex(self)
    }

    pub fn text(&self) -> String {
        tables::text(self)
    }

    pub fn figure(&self) -> Figure {
        figure::figure(self)
    }

    /// Writes the tables and the figure, whole or not at all.
    pub fn write(&self, target: &Path, size: FigureSize) -> Result<()> {
        let mut folder = Folder::open(target, "compare", &[], &self.inputs)?;
        let figures = [NamedFigure::new("comparison", self.figure())];
        let medium = Medium { size, formats: vec![Format::Svg, Format::Png, Format::Pdf] };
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

fn best(setting: &RecordedSetting, baseline: Option<&RecordedSetting>) -> Option<Best> {
    let estimate = |score, part: fn(&Sample) -> Option<f64>| {
        let (_, interval) = mean_and_interval(setting.samples.iter().filter_map(part));
        Some(Estimate { mean: setting.mean[score]?, interval })
    };
    let latency = estimate(Score::LatencyMean, |sample| sample.latency)?;
    // Both settings saw the same streams, so pairing takes out what the streams alone do to latency.
    let difference = baseline.and_then(|baseline| {
        let pairs = setting.samples.iter().zip(&baseline.samples);
        let (_, interval) = mean_and_interval(pairs.filter_map(|(own, base)| Some(own.latency? - base.latency?)));
        Some(Estimate { mean: latency.mean - baseline.mean[Score::LatencyMean]?, interval })
    });
    Some(Best {
        setting: setting.label.clone(),
        parameters: setting.label.strip_prefix(&setting.handler).unwrap_or(&setting.label).trim().into(),
        latency,
        within: estimate(Score::FirstWithin, |sample| sample.within)?,
        difference,
    })
}

fn note(scores: &Scores, confidence: f64) -> String {
    let compensation = scores.compensates().then(|| "compensated".into());
    compensation.into_iter().chain(verdict::doubts(scores, confidence)).collect::<Vec<_>>().join("; ")
}
