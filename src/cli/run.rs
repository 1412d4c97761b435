use std::path::{Path, PathBuf};
use std::sync::Arc;

use straggler_core::error::{Error, Result, quoted, shown};
use straggler_host::parallel;

use super::{Overrides, console};
use crate::experiment::{self, Monitor, Options, Scoreboard, Shard};
use crate::inputs::{Inputs, listed};
use crate::output::Folder;
use crate::report::Illustrator;
use crate::scenario::Plan;
use crate::{Registry, report};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A scenario's file, or a folder of them
    #[arg(required = true, value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    /// The folder for the files; with several scenarios, for a folder each [default: results/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write every emission, every event's fate, and each window as a reader ends up with it
    #[arg(long)]
    detail: bool,
    /// Write the tables alone, without plots or report
    #[arg(long)]
    no_plots: bool,
    /// How many threads to use; the results are the same [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// Run part I of N, counting from 0, for `merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    overrides: Overrides,
}

fn is_scenario(path: &Path) -> bool {
    // An editor or the system may leave a hidden twin.
    path.extension() == Some("toml".as_ref())
        && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

struct Job {
    plan: Plan,
    options: Options,
    target: PathBuf,
    folder: Folder,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let pool = parallel::thread_pool(self.threads.unwrap_or(0).into())?;
        // Every scenario and every folder is checked before any run takes its time.
        let paths = self.scenarios.iter().flat_map(|path| listed(path, is_scenario)).collect::<Vec<_>>();
        let is_alone = self.scenarios == paths && paths.len() == 1;
        let plans = paths.iter().map(|path| pool.install(|| self.overrides.plan(path, registry)));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let mut inputs = Inputs::default();
        plans.iter().for_each(|plan| inputs.extend(&plan.inputs));
        let mut jobs = Vec::<Job>::new();
        for plan in plans {
            let suffix = self.shard.map(|shard| format!("-shard-{}-of-{}", shard.index, shard.count));
            let name = plan.name.clone() + &suffix.unwrap_or_default();
            let target = match &self.out {
                Some(out) if is_alone => out.clone(),
                out => out.as_deref().unwrap_or(Path::new("results")).join(name),
            };
            if jobs.iter().any(|job| job.target == target) {
                return Err(Error::input(format!(
                    "two scenarios are named {}, and would share a folder. Rename one, or run them apart",
                    quoted(&plan.name)
                )));
            }
            let options = Options::of(&plan, self.detail, !self.no_plots, self.shard.unwrap_or(Shard::WHOLE));
            let folder = report::open_folder(&target, options, self.shard.is_some(), &inputs)?;
            jobs.push(Job { plan, options, target, folder });
        }
        for Job { plan, options, target, mut folder } in jobs {
            let runs = options.shard.runs(plan.runs());
            let board = console::with_progress((runs.end - runs.start) * plan.most_runs() / plan.runs(), |monitor| {
                pool.install(|| experiment::run(&plan, options, monitor))
            })?;
            if let Some(shard) = self.shard {
                if shard.index == 0 && options.plots {
                    plan.copy(|name, write| folder.add(name, write))?;
                }
                report::write_shard(&board, folder)?;
                console::say(&format!("wrote shard {shard} to {}", shown(&target)));
            } else {
                pool.install(|| present(&board, options.plots.then_some(plan), folder, &target))?;
            }
        }
        Ok(())
    }
}

/// With a `plan`, there are figures and a report. The files come first, so that a closed pipe cannot lose them.
pub(super) fn present(board: &Scoreboard, plan: Option<Plan>, folder: Folder, target: &Path) -> Result<()> {
    let illustrator = plan.map(|plan| Illustrator::new(Arc::new(plan)));
    report::write_run(board, illustrator.as_ref(), folder, &Monitor::default())?;
    console::print(&board.to_string())?;
    console::tell(&[], &board.warnings());
    let hint = if illustrator.is_some() { "; open report.html there" } else { "" };
    console::say(&format!("wrote {}{hint}", shown(target)));
    Ok(())
}
