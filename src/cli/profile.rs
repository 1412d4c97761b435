use std::path::{Component, Path, PathBuf};

use super::console::{self, Audience};
use super::new::create_scenario;
use super::trace::TraceArgs;
use crate::error::{Error, Result, shown};
use crate::experiment::StreamSketch;
use crate::inputs::Inputs;
use crate::report::output::Folder;
use crate::report::{self, plot};
use crate::tools::profile::{Profile, starter};
use crate::trace::{Dataset, Options, ValueUse};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    trace: TraceArgs,
    /// Print JSON. Plots are then written only with --out
    #[arg(long)]
    json: bool,
    /// The folder for the plots [default: results/NAME-profile]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write no plots
    #[arg(long, conflicts_with = "out")]
    no_plots: bool,
    /// Write a scenario that compares handlers on this trace
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Write a scenario that generates a stream like this trace
    #[arg(long, value_name = "FILE")]
    lookalike: Option<PathBuf>,
}

impl Args {
    /// `held` is read in place of the path.
    pub fn run(self, held: Option<Dataset>, audience: &mut dyn Audience) -> Result<()> {
        let (dataset, name) = (held.map_or_else(|| self.trace.dataset(), Ok)?, self.trace.name());
        let usual = (!self.json && !self.no_plots).then(|| Path::new("results").join(format!("{name}-profile")));
        let target = self.out.or(usual);
        let options = Options {
            values: ValueUse::Unused,
            finds_duplicates: true,
            keeps_lines: true,
            describes: true,
            skips_hash: target.is_none(),
            ..Options::default()
        };
        let trace = self.trace.read(&dataset, options)?;
        let profile = Profile::of(&trace);
        audience.tell(&profile.inferred, &[]);
        audience.print(&if self.json {
            format!("{:#}\n", serde_json::json!(profile))
        } else {
            crate::tools::profile::text::text(&profile)
        })?;
        audience.tell(&[], &profile.warnings);

        if let Some(target) = target {
            let mut figures = vec![(
                "stream".into(),
                plot::stream(&name, &crate::tools::profile::text::subject(&profile), &StreamSketch::of(&trace.stream)),
            )];
            figures.extend(
                (profile.sources.len() > 1)
                    .then(|| ("sources".into(), plot::source_tails(&name, &profile.source_tails(&trace.stream)))),
            );
            let mut inputs = Inputs::default();
            dataset.paths().chain(dataset.folders.iter().map(AsRef::as_ref)).for_each(|path| inputs.add_trace(path));
            let mut folder = Folder::open(&target, "profile", &[], &inputs)?;
            folder.add_all(&report::figure_files(&figures, &crate::scenario::Medium::default()))?;
            folder.commit(serde_json::json!({ "name": name, "traces": [{ "sha256": trace.sha256 }] }))?;
            console::say(&format!("wrote plots to {}", shown(&target)));
        }
        if let Some(path) = &self.scenario {
            let paths = self.trace.trace.iter().map(|trace| Ok(("path", relative(trace, path)?)));
            let mut keys = paths.collect::<std::io::Result<Vec<_>>>().map_err(|cause| Error::writing(path, cause))?;
            keys.extend(self.trace.given());
            create_scenario(path, &starter::replaying(&name, &keys, &profile, &trace.stream))?;
        }
        self.lookalike
            .map_or(Ok(()), |path| create_scenario(&path, &starter::resembling(&name, &profile, &trace.stream)))
    }
}

/// The path of `trace` as seen from the folder of `scenario`.
fn relative(trace: &Path, scenario: &Path) -> std::io::Result<String> {
    if trace == Path::new("-") || trace.is_absolute() {
        return Ok(trace.display().to_string());
    }
    let folder = Path::new(".").join(scenario.parent().unwrap_or(Path::new("")));
    std::fs::create_dir_all(&folder)?;
    // Only the steps of a glob before its first wildcard exist.
    let existing = trace.ancestors().find(|above| above.exists()).unwrap_or(Path::new(""));
    let pattern = trace.components().skip(existing.components().count());
    let trace: PathBuf = Path::new(".").join(existing).canonicalize()?.components().chain(pattern).collect();
    let folder = folder.canonicalize()?;
    let shared = trace.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let steps: PathBuf = up.chain(trace.components().skip(shared)).collect();
    Ok(if steps.as_os_str().is_empty() { ".".into() } else { steps.display().to_string() })
}
