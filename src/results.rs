//! What a program gets back from running a scenario.

use std::fmt;
#[cfg(feature = "files")]
use std::path::Path;
use std::sync::Arc;

use straggler_core::error::Result;
use straggler_core::score::Score;
use straggler_core::stats;

use crate::experiment::{self, Monitor, Options, Scoreboard, Shard};
#[cfg(feature = "files")]
use crate::report::{Illustrator, open_folder, write_run};
use crate::scenario::Plan;
use crate::{Registry, Scenario};

/// The scores of a scenario's runs. Printing it gives the table that `straggler run` shows.
pub struct Results {
    plan: Arc<Plan>,
    board: Scoreboard,
}

impl Scenario {
    /// Checks the scenario and runs it, on all cores. The [crate's own page](crate) has an example.
    ///
    /// # Errors
    /// If the scenario or its trace is invalid, or a handler fails.
    pub fn run(&self, registry: &Registry) -> Result<Results> {
        let plan = Arc::new(Plan::new(self, registry)?);
        let board = experiment::run(&plan, Options::of(&plan, false, true, Shard::WHOLE), &Monitor::default())?;
        Ok(Results { plan, board })
    }
}

impl Results {
    /// The labels of each variant and setting, in the order of `summary.csv`.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        let variants = self.board.layout.variants.iter();
        variants.flat_map(|variant| variant.settings.iter().map(|setting| (&*variant.label, &*setting.label)))
    }

    /// A score's mean over the replications, by the names in `summary.csv`. `variant` is empty without `[vary]`.
    ///
    /// `None` if a name is unknown, or if the score is over no windows.
    pub fn mean(&self, variant: &str, setting: &str, score: &str) -> Option<f64> {
        let variant = self.board.layout.variants.iter().position(|known| known.label == variant)?;
        let setting = self.board.layout.variants[variant].settings.iter().position(|known| known.label == setting)?;
        let score = *Score::ALL.iter().find(|known| known.name() == score)?;
        let runs = self.board.runs.iter().filter(|run| (run.variant, run.setting) == (variant, setting));
        stats::mean(runs.filter_map(|run| run.scores[score]))
    }

    /// What was inferred about the trace, such as the unit of its times.
    pub fn notes(&self) -> Vec<String> {
        self.plan.remarks.notes.clone()
    }

    /// What a reader of these results should know, such as that rows were skipped or many windows left open.
    pub fn warnings(&self) -> Vec<String> {
        [self.plan.remarks.warnings.clone(), self.board.warnings()].concat()
    }

    /// Writes the tables, the plots and the report into a folder, whole or not at all.
    ///
    /// The plots and the report show some settings step by step, so those are run again.
    ///
    /// # Errors
    /// If the folder cannot be written, or another run is writing to it. Also if a file would be lost: one that
    /// Straggler did not write, or one that this run has read.
    #[cfg(feature = "files")]
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = open_folder(folder.as_ref(), self.board.options, false, &self.plan.inputs)?;
        write_run(&self.board, Some(&Illustrator::new(Arc::clone(&self.plan))), folder, &Monitor::default())
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.board, f)
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results").field("board", &self.board).finish_non_exhaustive()
    }
}
