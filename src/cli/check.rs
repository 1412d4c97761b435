use std::path::PathBuf;

use straggler_core::error::{Result, shown};
use straggler_core::units::counted;

use super::{Overrides, console};
use crate::Registry;
use crate::experiment::Monitor;

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(required = true, value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    /// Also run each setting on cuts of the stream, to catch results that depend on later events
    #[arg(long)]
    causality: bool,
    #[command(flatten)]
    overrides: Overrides,
}

impl Args {
    /// Goes through all scenarios, so that one run shows a fault in each.
    pub fn run(self, registry: &Registry) -> Result<()> {
        let mut outcome = Ok(());
        for path in &self.scenarios {
            let checked = self.overrides.plan(path, registry).and_then(|plan| {
                if self.causality {
                    plan.check_causality(&Monitor::default())?;
                }
                let settings = counted(plan.variants.iter().map(|variant| variant.most_settings()).sum(), "setting");
                let runs = counted(plan.most_runs(), "run");
                let bound = if plan.most_runs() > plan.runs() { "at most " } else { "" };
                console::print(&format!("{}: ok, {bound}{settings} and {runs}\n", shown(path)))
            });
            if checked.is_err()
                && let Err(earlier) = std::mem::replace(&mut outcome, checked)
            {
                console::say(&format!("error: {earlier}"));
            }
        }
        outcome
    }
}
