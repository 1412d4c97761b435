use std::fs::File;
use std::path::{Path, PathBuf};

use straggler_core::error::{Error, Result, shown};
use straggler_core::units::counted;
use straggler_trace::export;

use super::{Overrides, console};
use crate::scenario::StreamPlan;
use crate::{Registry, output};

const OTHER_FORMATS: [&str; 10] =
    ["arrow", "feather", "gz", "json", "jsonl", "ndjson", "parquet", "tsv", "xlsx", "zst"];

#[derive(clap::Args)]
pub(super) struct Args {
    scenario: PathBuf,
    /// The CSV file to write; `-` is standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let ending = self.out.extension().unwrap_or_default();
        if OTHER_FORMATS.iter().any(|other| ending.eq_ignore_ascii_case(other)) {
            return Err(Error::input(format!(
                "{} would hold plain CSV under the name of another format. End its name in .csv",
                shown(&self.out)
            )));
        }
        let StreamPlan { feed, remarks, inputs } = self.overrides.scenario(&self.scenario)?.stream_plan(registry)?;
        console::tell(&remarks.notes, &remarks.warnings);
        let stream = feed.stream(0)?;
        console::tell(&[], &Vec::from_iter(export::caveat(&stream)));
        if [Path::new("-"), Path::new("/dev/stdout")].contains(&self.out.as_path()) {
            return console::stream(|out| export::write(&stream, out));
        }
        // A device or a pipe is written to, not replaced.
        if self.out.metadata().is_ok_and(|target| !target.is_file() && !target.is_dir()) {
            let written =
                File::options().write(true).open(&self.out).and_then(|mut sink| export::write(&stream, &mut sink));
            return written.map_err(|cause| Error::writing(&self.out, cause));
        }
        output::export_stream(&stream, &self.out, &inputs)?;
        console::say(&format!("wrote {} to {}", counted(stream.rows.len() as u64, "event"), shown(&self.out)));
        Ok(())
    }
}
