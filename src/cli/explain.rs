use std::path::{Path, PathBuf};

use straggler_core::error::{Result, shown};

use super::{Overrides, console};
use crate::experiment::Monitor;
use crate::figures::NamedFigure;
use crate::output::Folder;
use crate::tools::explain::Question;
use crate::{Registry, report};

#[derive(clap::Args)]
pub(super) struct Args {
    scenario: PathBuf,
    #[command(flatten)]
    question: Question,
    /// The folder for the figures [default: results/NAME-explain]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write no figures
    #[arg(long, conflicts_with = "out")]
    no_plots: bool,
    #[command(flatten)]
    overrides: Overrides,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let plan = self.overrides.plan(&self.scenario, registry)?;
        let answer = self.question.answer(&plan, &Monitor::default())?;
        console::print(&answer.text)?;
        if !self.no_plots {
            let target = self.out.unwrap_or_else(|| Path::new("results").join(format!("{}-explain", plan.name)));
            let mut folder = Folder::open(&target, "explain", &[], &plan.inputs)?;
            let name = |number| if number == 1 { "explain".into() } else { format!("explain-{number}") };
            let lanes = answer.lanes.map(|figure| NamedFigure::new("lanes", figure));
            let staircases = (1..).map(name).zip(answer.staircases).map(|(name, figure)| NamedFigure { name, figure });
            let figures: Vec<_> = lanes.into_iter().chain(staircases).collect();
            folder.add_all(&report::figure_files(&figures, &plan.plot.medium))?;
            folder.commit(serde_json::json!({ "name": plan.name, "scenario": plan.resolved }))?;
            console::say(&format!("wrote figures to {}; the lanes there show all settings together", shown(&target)));
        }
        Ok(())
    }
}
