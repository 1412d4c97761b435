//! The files that `profile` can write.

use std::path::{Component, Path, PathBuf};

use straggler_core::error::{Error, Result};
use straggler_plot::Medium;
use straggler_trace::Trace;

use super::{Profile, SourceProfile, delays, starter, text};
use crate::figures::sketch::{StreamSketch, tail};
use crate::figures::{self, NamedFigure};
use crate::inputs::Inputs;
use crate::output::{Folder, create_file};
use crate::report::figure_files;
use crate::tools::TraceRequest;

pub struct ProfileFiles<'a> {
    pub request: &'a TraceRequest,
    pub trace: &'a Trace,
    pub profile: &'a Profile,
}

impl TraceRequest {
    /// Writes figures of this trace. `contents` is what messages call them.
    pub(crate) fn write_plots(&self, folder: &Path, contents: &'static str, figures: &[NamedFigure]) -> Result<()> {
        let mut inputs = Inputs::default();
        inputs.add_trace(&self.dataset);
        let mut folder = Folder::open(folder, contents, &[], &inputs)?;
        folder.add_all(&figure_files(figures, &Medium::default()))?;
        folder.commit(serde_json::json!({ "name": self.name(), "traces": [{ "sha256": self.dataset.sha256()? }] }))
    }
}

impl ProfileFiles<'_> {
    pub fn write_plots(&self, folder: &Path) -> Result<()> {
        let Self { request, trace, profile } = self;
        let name = request.name();
        let stream = figures::stream(&name, &text::subject(profile), &StreamSketch::of(&trace.stream));
        let mut figures = vec![NamedFigure::new("stream", stream)];
        if profile.sources.len() > 1 {
            let own_tail = |source: &SourceProfile| (source.source.clone(), tail(&delays(&trace.stream, &source.rows)));
            let busiest = Vec::from_iter(profile.sources.iter().take(12).map(own_tail));
            figures.push(NamedFigure::new("sources", figures::source_tails(&name, &busiest)));
        }
        request.write_plots(folder, "profile", &figures)
    }

    /// A scenario that compares handlers on this trace. One that exists is never replaced.
    pub fn write_scenario(&self, path: &Path) -> Result<()> {
        let TraceRequest { paths, keys, .. } = self.request;
        // `trace=` takes the place of this path when Python runs the scenario.
        let paths = if paths.is_empty() { &["-".into()][..] } else { paths };
        let paths = paths.iter().map(|trace| Ok(("path", relative(trace, path)?)));
        let mut all = paths.collect::<std::io::Result<Vec<_>>>().map_err(|cause| Error::writing(path, cause))?;
        all.extend_from_slice(keys);
        create_file(path, &starter::replaying(&self.request.name(), &all, self.profile, &self.trace.stream))
    }

    /// A scenario that generates a stream like this trace.
    pub fn write_lookalike(&self, path: &Path) -> Result<()> {
        create_file(path, &starter::resembling(&self.request.name(), self.profile, &self.trace.stream))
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
