//! The files that a command reads, which nothing that it writes may replace.

use std::path::{Path, PathBuf};

use straggler_core::error::{Error, Result, shown};
use straggler_trace::Dataset;

#[derive(Debug, Clone, Default)]
pub struct Inputs(Vec<InputFile>);

#[derive(Debug, Clone)]
struct InputFile {
    /// With links and `..` resolved, so that a file has one name however it was reached.
    path: PathBuf,
    /// What it is to the command, as in "the trace that this command reads".
    role: &'static str,
}

impl Inputs {
    pub fn add(&mut self, path: &Path, role: &'static str) {
        self.0.extend(path.canonicalize().map(|path| InputFile { path, role }));
    }

    /// Standard input counts too, as the shell may have opened a file for it.
    pub fn add_trace(&mut self, trace: &Dataset) {
        for path in trace.paths().chain(trace.folders.iter().map(AsRef::as_ref)) {
            let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
            self.add(path, "the trace that this command reads");
        }
    }

    /// Results inside a folder that is read would be taken for a part of the trace the next time.
    pub fn keep_out(&self, path: &Path) -> Result<()> {
        let Ok(absolute) = std::path::absolute(path) else { return Ok(()) };
        let real = absolute.ancestors().find_map(|above| above.canonicalize().ok());
        if real.is_some_and(|real| self.0.iter().any(|input| real.starts_with(&input.path) && input.path.is_dir())) {
            return Err(Error::input(format!(
                "{} is inside the folder that is read as the trace. Choose another place with --out",
                shown(path)
            )));
        }
        Ok(())
    }

    pub fn extend(&mut self, more: &Self) {
        self.0.extend_from_slice(&more.0);
    }

    /// Fails if `path` is one of the inputs.
    pub fn spare(&self, path: &Path) -> Result<()> {
        let input = path.canonicalize().ok().and_then(|real| self.0.iter().find(|input| input.path == real));
        let Some(InputFile { role, .. }) = input else { return Ok(()) };
        Err(Error::input(format!("{} is {role}, and would be lost. Choose another place with --out", shown(path))))
    }
}

/// What is `wanted` in the folder `path`, in order of the names. With nothing of that, or for a file, it is `path`.
pub fn listed(path: &Path, wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.map(|entry| entry.path()).filter(|path| wanted(path)).collect();
    found.sort();
    if found.is_empty() { vec![path.into()] } else { found }
}
