//! Reads `[trace]`, and each trace once however many variants use it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::node::Node;
use crate::error::Result;
use crate::stream::trace::{self, Input, Options, Trace};

pub(super) fn keys() -> Vec<&'static str> {
    ["path", "rows", "sources"].into_iter().chain(Options::keys()).collect()
}

/// What was inferred about a scenario's traces, and what is doubtful in it or in them.
#[derive(Debug, Default)]
pub(crate) struct Remarks {
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Remarks {
    pub(super) fn new(traces: &[Arc<Trace>], warnings: Vec<String>) -> Self {
        let warnings = warnings.into_iter().chain(traces.iter().flat_map(|trace| trace.warnings.clone()));
        Self {
            notes: traces.iter().flat_map(|trace| trace.notes.clone()).collect(),
            warnings: IndexSet::<String>::from_iter(warnings).into_iter().collect(),
        }
    }
}

pub(super) struct Traces {
    /// What paths are relative to.
    folder: PathBuf,
    loaded: RefCell<Vec<(serde_json::Value, Arc<Trace>)>>,
}

impl Traces {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), loaded: RefCell::default() }
    }

    pub fn all(self) -> Vec<Arc<Trace>> {
        self.loaded.into_inner().into_iter().map(|loaded| loaded.1).collect()
    }

    pub fn load(&self, node: &Node) -> Result<Arc<Trace>> {
        let description = node.to_json();
        if let Some((_, trace)) = self.loaded.borrow().iter().find(|loaded| loaded.0 == description) {
            return Ok(Arc::clone(trace));
        }
        let mut options = Options::default();
        for entry in node.entries().iter().filter(|entry| Options::keys().any(|key| key == entry.key)) {
            entry.parse(|text| options.set(&entry.key, text))?;
        }
        for source in node.get("sources").map_or(&[][..], Node::items) {
            options.sources.push(source.text()?.into());
        }
        let input = match (node.get("path"), node.get("rows")) {
            (Some(path), None) if path.text()? == "-" => Input::open(Path::new("-"))?,
            (Some(path), None) => Input::open(&self.folder.join(path.text()?)).map_err(|error| path.error(error))?,
            (None, Some(rows)) => {
                // TOML drops the line break that follows the opening quotes.
                let opens = |line: &str| line.trim_end().ends_with("\"\"\"") || line.trim_end().ends_with("'''");
                let lines_before = rows.place.line().map_or(0, |(number, line)| number - usize::from(!opens(line)));
                Input::text(rows.place.file(), rows.text()?, lines_before as u64)
            }
            _ => return Err(node.error("a trace needs either `path` or `rows`. Give exactly one")),
        };
        let trace = Arc::new(trace::read(&input, &options)?);
        self.loaded.borrow_mut().push((description, Arc::clone(&trace)));
        Ok(trace)
    }
}
