//! What `profile` and `tune` share: the trace that they are asked about.

use std::path::{Path, PathBuf};

use straggler_core::error::{Error, Result};
use straggler_trace::{Dataset, Options, Purpose, Trace, ValueUse};

pub struct TraceRequest {
    pub dataset: Dataset,
    /// As they were given. A trace in memory has none.
    pub paths: Vec<PathBuf>,
    /// The keys of `[trace]`, with their values.
    pub keys: Vec<(&'static str, String)>,
}

impl TraceRequest {
    pub fn of_files(paths: Vec<PathBuf>, keys: Vec<(&'static str, String)>) -> Result<Self> {
        Ok(Self { dataset: Dataset::find(Path::new(""), &paths)?, paths, keys })
    }

    pub fn read(&self, purpose: Purpose, values: ValueUse) -> Result<Trace> {
        let mut options = Options::new(purpose, values);
        for (key, value) in &self.keys {
            options.set(key, value).map_err(|why| Error::input(why).within(format!("--{}", key.replace('_', "-"))))?;
        }
        straggler_trace::read(&self.dataset, &options)
    }

    /// The name of the file without its endings, or that of the folder of a glob.
    pub fn name(&self) -> String {
        let is_written_out = |path: &&Path| path.exists() && (self.paths.len() == 1 || path.is_dir());
        let found = self.paths.first().and_then(|first| first.ancestors().find(is_written_out));
        let name = found.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        name.split('.').find(|part| !["", "-"].contains(part)).unwrap_or("trace").into()
    }
}
