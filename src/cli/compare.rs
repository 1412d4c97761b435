use std::path::PathBuf;

use straggler_core::error::{Result, choose, shown};
use straggler_plot::FigureSize;

use super::console;
use crate::tools::compare::Comparison;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Folders that `run` or `merge` wrote, or a folder of those
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The handler to compare the others with, as the column `handler` names it [default: the fastest]
    #[arg(long, value_name = "HANDLER")]
    baseline: Option<String>,
    /// The folder for the tables and the figure
    #[arg(long, value_name = "DIR", default_value = "results/comparison")]
    out: PathBuf,
    /// The figure's width: slide, page (7 inches) or column (3.3) [default: column, or page for many workloads]
    #[arg(long, value_parser = |text: &str| choose("size", text, &FigureSize::NAMES))]
    size: Option<FigureSize>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let comparison = Comparison::of(&self.folders, self.baseline.as_deref())?;
        comparison.write(&self.out, self.size)?;
        console::print(&comparison.text())?;
        console::tell(&[], &comparison.warnings);
        console::say(&format!("wrote {}", shown(&self.out)));
        Ok(())
    }
}
