use std::path::{Path, PathBuf};

use straggler_core::error::{Result, shown};
use straggler_trace::{Purpose, ValueUse};

use super::console;
use super::new::announce_scenario;
use super::trace::TraceArgs;
use crate::tools::profile::{Profile, ProfileFiles, text};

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
    pub fn run(self) -> Result<()> {
        let request = self.trace.request()?;
        let trace = request.read(Purpose::Profile, ValueUse::Unused)?;
        let profile = Profile::of(&trace);
        console::tell(&profile.inferred, &[]);
        console::print(&if self.json { format!("{:#}\n", serde_json::json!(profile)) } else { text::text(&profile) })?;
        console::tell(&[], &profile.warnings);

        let files = ProfileFiles { request: &request, trace: &trace, profile: &profile };
        let usual =
            (!self.json && !self.no_plots).then(|| Path::new("results").join(format!("{}-profile", request.name())));
        if let Some(folder) = self.out.or(usual) {
            files.write_plots(&folder)?;
            console::say(&format!("wrote plots to {}", shown(&folder)));
        }
        if let Some(path) = &self.scenario {
            files.write_scenario(path).map(|()| announce_scenario(path))?;
        }
        self.lookalike.map_or(Ok(()), |path| files.write_lookalike(&path).map(|()| announce_scenario(&path)))
    }
}
