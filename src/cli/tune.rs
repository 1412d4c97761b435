use std::path::{Path, PathBuf};

use straggler_core::error::{Error, Result, shown};

use super::console;
use super::trace::TraceArgs;
use crate::tools::tune::Gate;
use crate::tools::tune::options::TuneOptions;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    trace: TraceArgs,
    #[command(flatten)]
    options: TuneOptions,
    /// Exit with status 3 if your setting misses the goal or stalls, and with 4 if this export cannot show that it meets it
    #[arg(long, help_heading = "Your setting")]
    check: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The folder for a figure of the loss over time [default: results/NAME-tune, if there is an incident to see]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Args {
    /// Gives the exit status.
    pub fn run(self) -> Result<u8> {
        if self.check && self.options.current.is_none() && self.options.current_lookback.is_none() {
            return Err(Error::input("--check needs your setting. Give --current or --current-lookback"));
        }
        let trace = self.trace.request()?;
        let advice = self.options.tune(&trace, console::tell)?;
        console::print(&if self.json { format!("{:#}\n", advice.json()) } else { advice.text() })?;
        let usual = (advice.has_incident() && !self.json).then(|| Path::new("results").join(trace.name() + "-tune"));
        if let Some(folder) = self.out.as_ref().or(usual.as_ref()) {
            match advice.write_figure(&trace, folder) {
                Ok(true) => console::say(&format!("wrote the loss over time to {}", shown(folder))),
                Ok(false) => console::tell(&[], &["no setting was tried, so there is no figure".into()]),
                // A figure that nobody asked for must not fail a check.
                Err(error) if self.out.is_none() => console::tell(&[], &[format!("there is no figure: {error}")]),
                Err(error) => return Err(error),
            }
        }
        match advice.gate() {
            _ if !self.check => Ok(0),
            Some(Gate::Meets) => Ok(0),
            Some(Gate::Misses) => Ok(3),
            Some(Gate::CannotShow) => Ok(4),
            None => {
                Err(Error::input("there is nothing to check, as the engine cannot run this query. Change the windows"))
            }
        }
    }
}
