use std::path::{Path, PathBuf};

use super::{Overrides, console};
use crate::error::{Error, Result, quoted};
use crate::experiment::{self, Options, Results, Shard};
use crate::report::folder::Folder;
use crate::{Registry, report};

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(required = true, value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    /// The folder for the files; with several scenarios, for a folder each [default: results/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write every emission and every event's fate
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

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build();
        let pool = pool.map_err(|cause| {
            Error::failure(format!("cannot start the threads: {cause}. Ask for fewer with --threads"))
        })?;
        let options = Options { detail: self.detail, plots: !self.no_plots, shard: self.shard.unwrap_or(Shard::WHOLE) };
        // Every scenario and every folder is checked before any run takes its time.
        let mut jobs = Vec::<(_, PathBuf, _)>::new();
        for path in &self.scenarios {
            let plan = pool.install(|| self.overrides.plan(path, registry))?;
            let name = self
                .shard
                .map_or(plan.name.clone(), |shard| format!("{}-shard-{}-of-{}", plan.name, shard.index, shard.count));
            let target = match &self.out {
                Some(out) if self.scenarios.len() == 1 => out.clone(),
                out => out.as_deref().unwrap_or(Path::new("results")).join(name),
            };
            if jobs.iter().any(|job| job.1 == target) {
                return Err(Error::input(format!(
                    "two scenarios are named {}, and would share a folder. Rename one, or run them apart",
                    quoted(&plan.name)
                )));
            }
            let folder = report::open_folder(&target, options, self.shard.is_some())?;
            jobs.push((plan, target, folder));
        }
        for (plan, target, folder) in jobs {
            let runs = options.shard.runs(plan.runs());
            let results = console::with_progress(runs.end - runs.start, |monitor| {
                pool.install(|| experiment::run(&plan, options, monitor))
            })?;
            if let Some(shard) = self.shard {
                results.write_shard(folder)?;
                console::say(&format!("wrote shard {shard} to {}", target.display()));
            } else {
                pool.install(|| present(&results, folder, &target))?;
            }
        }
        Ok(())
    }
}

/// The files come first, so that a closed pipe cannot lose them.
pub(super) fn present(results: &Results, folder: Folder, target: &Path) -> Result<()> {
    results.write_to(folder)?;
    console::print(&results.to_string())?;
    console::tell(&[], &results.warnings());
    console::say(&format!(
        "wrote {}{}",
        target.display(),
        if results.options.plots { "; open report.html or tradeoff.png there" } else { "" }
    ));
    Ok(())
}
