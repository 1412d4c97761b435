//! Reads `[trace]`, and each trace once however many variants use it.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use straggler_core::error::{Result, quoted};
use straggler_core::stream::{Named, Stream};
use straggler_host::MEMORY;
use straggler_trace::{Dataset, Input, Options, Purpose, Trace, ValueUse};

use super::Scenario;
use super::node::Node;
use crate::inputs::Inputs;

pub(super) fn keys() -> Vec<&'static str> {
    ["path", "rows", "sources"].into_iter().chain(Options::keys()).collect()
}

/// The keys of `[trace]` that change its events, and not how they are read.
pub(super) const ADDED_DELAY: [&str; 2] = ["delay", "delay_share"];

/// What was inferred about a scenario's traces, and what is doubtful in it or in them.
#[derive(Debug, Default)]
pub struct Remarks {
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

/// Where the bytes of each trace can be had again, by the `path` that the scenario gives.
pub(super) type TraceFiles = IndexMap<String, Dataset>;

struct Loaded {
    /// The keys that say how it is read.
    description: serde_json::Value,
    values: ValueUse,
    trace: Arc<Trace>,
}

struct Merged {
    parts: Vec<Named>,
    stream: Arc<Stream>,
}

pub(super) struct Traces<'a> {
    scenario: &'a Scenario,
    loaded: Vec<Loaded>,
    merged: Vec<Merged>,
    /// The files of all that were loaded.
    pub inputs: Inputs,
    pub files: TraceFiles,
}

impl<'a> Traces<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self { scenario, loaded: Vec::new(), merged: Vec::new(), inputs: Inputs::default(), files: TraceFiles::new() }
    }

    /// Each once, though it is read again for each use of its values.
    pub fn all(&self) -> Vec<Arc<Trace>> {
        let is_first = |(position, own): &(usize, &Loaded)| {
            self.loaded[..*position].iter().all(|other| other.description != own.description)
        };
        self.loaded.iter().enumerate().filter(is_first).map(|(_, loaded)| Arc::clone(&loaded.trace)).collect()
    }

    /// One stream of these, which all variants share.
    pub fn merge(&mut self, parts: Vec<Named>) -> Result<Arc<Stream>, String> {
        let is_same = |(a, b): (&Named, &Named)| a.source == b.source && Arc::ptr_eq(&a.stream, &b.stream);
        let is_known =
            |known: &&Merged| known.parts.len() == parts.len() && known.parts.iter().zip(&parts).all(is_same);
        if let Some(known) = self.merged.iter().find(is_known) {
            return Ok(Arc::clone(&known.stream));
        }
        let stream = Arc::new(Stream::merged(&parts, MEMORY)?);
        self.merged.push(Merged { parts, stream: Arc::clone(&stream) });
        Ok(stream)
    }

    fn open(&mut self, node: &Node) -> Result<Dataset> {
        let paths = node.items().iter().map(Node::text).collect::<Result<Vec<_>>>()?;
        let given = paths.join("\n");
        let name = if self.scenario.has_disk { &given } else { given.rsplit(['/', '\\']).next().unwrap_or_default() };
        let dataset = match self.scenario.attached.get(name) {
            Some(attached) => attached.clone(),
            None if self.scenario.has_disk => self.find(node, &paths)?,
            None => {
                return Err(
                    node.error(format!("the page does not have the file {}. Drop it on the page", quoted(name)))
                );
            }
        };
        self.files.insert(given, dataset.clone());
        Ok(dataset)
    }

    fn find(&mut self, node: &Node, paths: &[&str]) -> Result<Dataset> {
        let paths = Vec::from_iter(paths.iter().map(PathBuf::from));
        let dataset = Dataset::find(&self.scenario.folder, &paths).map_err(|error| match self.scenario.recorded {
            Some(_) => node.error(format!(
                "{error}. A manifest records which trace was read, but not where it is: \
                 give its full path with --set trace.path=..."
            )),
            None => node.error(error),
        })?;
        self.inputs.add_trace(&dataset);
        Ok(dataset)
    }

    pub fn load(&mut self, node: &Node, values: ValueUse) -> Result<Arc<Trace>> {
        // Variants that add other delays share one reading.
        let mut description = node.to_json();
        let adds_delay = node.get("delay").is_some();
        ADDED_DELAY.iter().for_each(|key| description[key] = adds_delay.into());
        let is_same = |known: &&Loaded| known.description == description && known.values == values;
        if let Some(known) = self.loaded.iter().find(is_same) {
            return Ok(Arc::clone(&known.trace));
        }
        let mut options = Options::new(Purpose::Run, values);
        options.may_lack_arrivals = adds_delay;
        for entry in node.entries().iter().filter(|entry| Options::keys().any(|key| key == entry.key)) {
            let values = if entry.key == "where" { entry.items() } else { std::slice::from_ref(entry) };
            values.iter().try_for_each(|value| value.parse(|text| options.set(&entry.key, text)))?;
        }
        for source in node.list("sources") {
            options.sources.push(source.text()?.into());
        }
        let dataset = match (node.get("path"), node.get("rows")) {
            (Some(path), None) => self.open(path)?,
            (None, Some(rows)) => {
                node.forbid("encoding", "`rows` are part of the scenario, and have its encoding. Remove this key")?;
                options.purpose = Purpose::RunInline;
                // TOML drops the line break that follows the opening quotes.
                let opens = |line: &str| line.trim_end().ends_with("\"\"\"") || line.trim_end().ends_with("'''");
                let lines_before = rows.place.line().map_or(0, |(number, line)| number - usize::from(!opens(line)));
                Input::text(rows.place.file(), rows.text()?, lines_before as u64).into()
            }
            _ => return Err(node.error("a trace needs either `path` or `rows`. Give exactly one")),
        };
        let trace = Arc::new(straggler_trace::read(&dataset, &options)?);
        self.loaded.push(Loaded { description, values, trace: Arc::clone(&trace) });
        Ok(trace)
    }
}
