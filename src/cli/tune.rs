use straggler_core::error::{Error, Result};

use super::console;
use super::trace::TraceArgs;
use crate::tools::tune::options::TuneOptions;

/// The exit status under `--check`.
const MISSES_GOAL: u8 = 3;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    trace: TraceArgs,
    #[command(flatten)]
    options: TuneOptions,
    /// Exit with status 3 if your setting misses the goal on either half
    #[arg(long, help_heading = "Your setting")]
    check: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    /// Gives the exit status.
    pub fn run(self) -> Result<u8> {
        if self.check && self.options.current.is_none() && self.options.current_lookback.is_none() {
            return Err(Error::input("--check needs your setting. Give --current or --current-lookback"));
        }
        let tuned = self.options.tune(&self.trace.request()?, &mut console::Terminal)?;
        console::print(&if self.json { format!("{:#}\n", tuned.json()) } else { tuned.text() })?;
        match tuned.is_current_good() {
            _ if !self.check => Ok(0),
            Some(is_good) => Ok(if is_good { 0 } else { MISSES_GOAL }),
            None => {
                Err(Error::input("there is nothing to check, as the engine cannot run this query. Change the windows"))
            }
        }
    }
}
