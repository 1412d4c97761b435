//! The command line: a file per command.

mod check;
mod compare;
mod console;
mod explain;
mod generate;
mod merge;
mod new;
mod profile;
mod run;
mod trace;
mod tune;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use clap::{Parser, Subcommand};
use straggler_core::error::{Error, Result};

use crate::report::reference;
use crate::scenario::Plan;
use crate::{Registry, Scenario, output};

/// Shows what each way of handling out-of-order events costs.
#[derive(Parser)]
#[command(
    name = "straggler",
    bin_name = "straggler",
    version,
    after_help = "Start with: straggler new first.toml && straggler run first.toml"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compare handlers, and write tables, plots and a report
    Run(run::Args),
    /// Set each handler's best setting against a baseline, with intervals and a LaTeX table
    Compare(compare::Args),
    /// Check scenarios without running them
    Check(check::Args),
    /// Start a commented scenario
    New(new::Args),
    /// List the kinds of handler and their parameters
    Handlers {
        /// Print the list as Markdown, for the manual
        #[arg(long, hide = true)]
        markdown: bool,
    },
    /// Write the first replication's stream as CSV
    Generate(generate::Args),
    /// Show a run step by step, or why one window is wrong or slow
    Explain(explain::Args),
    /// Describe the delay and disorder in a trace
    Profile(Box<profile::Args>),
    /// Find the setting to configure in your engine, from a trace
    Tune(Box<tune::Args>),
    /// Join the shards of a run
    Merge(merge::Args),
}

/// The `--set` flag of every command that reads a scenario.
#[derive(clap::Args)]
struct Overrides {
    /// Change a value, as in stream.duration=1h or handler.0.bound=2s
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_override)]
    set: Vec<(String, String)>,
}

fn parse_override(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("write KEY=VALUE, such as seed=2")
}

impl Overrides {
    fn scenario(&self, path: &Path) -> Result<Scenario> {
        let mut scenario = Scenario::from_file(path)?;
        self.set.iter().try_for_each(|(key, value)| scenario.set(key, value).map(drop))?;
        Ok(scenario)
    }

    /// Checks a scenario, and passes on what was inferred and what is doubtful.
    fn plan(&self, path: &Path, registry: &Registry) -> Result<Plan> {
        let plan = Plan::new(&self.scenario(path)?, registry)?;
        console::tell(&plan.remarks.notes, &plan.remarks.warnings);
        Ok(plan)
    }
}

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Runs the `straggler` command with the handlers of `registry`, and gives its exit status.
///
/// `arguments` begin with the program's name. This is meant to be the whole of a `main`: it takes over Ctrl-C and
/// the panic hook.
pub fn command_line(arguments: impl IntoIterator<Item = OsString>, registry: &Registry) -> u8 {
    let arguments = Vec::from_iter(arguments);
    let has_controls = arguments.iter().any(|each| each.to_string_lossy().contains(char::is_control));
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        // The message quotes the arguments, and clap would print them as they are.
        Err(usage) if usage.use_stderr() && has_controls => {
            console::say(&usage.to_string());
            return 2;
        }
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    // Without the handler an interrupt still spares earlier results, and only leaves a hidden folder for the next run.
    let _ = ctrlc::set_handler(|| {
        console::say("interrupted; no result is left half written");
        output::abandon_and_exit(1)
    });
    // A panic that is caught, such as on a damaged Parquet file, must not be printed.
    std::panic::set_hook(Box::new(|panic| {
        *LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) = panic.to_string()
    }));
    let mut status = 0;
    let outcome = catch_unwind(AssertUnwindSafe(|| match cli.command {
        Command::Run(args) => args.run(registry),
        Command::Compare(args) => args.run(),
        Command::Check(args) => args.run(registry),
        Command::New(args) => args.run(),
        Command::Handlers { markdown } => console::print(&reference::handlers(registry, markdown)),
        Command::Generate(args) => args.run(registry),
        Command::Explain(args) => args.run(registry),
        Command::Profile(args) => args.run(),
        Command::Tune(args) => args.run().map(|checked| status = checked),
        Command::Merge(args) => args.run(registry),
    }));
    let bug = |_| {
        let panic = LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
        Err(Error::failure(format!("this is a bug; please report it with the input: {panic}")))
    };
    match outcome.unwrap_or_else(bug) {
        Ok(()) => status,
        Err(error) => {
            console::say(&format!("error: {error}"));
            if error.is_bad_input() { 2 } else { 1 }
        }
    }
}
