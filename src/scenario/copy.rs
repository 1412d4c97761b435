//! A copy of a scenario and of the traces that it reads, from which its plan can be made again on another machine.
//!
//! The first shard of a run holds one, because `merge` replays the settings that won.

use std::io::{self, Write};
use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use straggler_core::error::{Error, Result, shown};
use straggler_trace::{Dataset, DatasetFile, Location, Partition};

use super::{Plan, Scenario};
use crate::registry::Registry;

const INDEX: &str = "shard-scenario.json";

#[derive(Serialize, Deserialize)]
struct Index {
    scenario: serde_json::Value,
    /// For each `path` in the scenario, the partitions of each of its files.
    traces: IndexMap<String, Vec<Vec<Partition>>>,
}

fn file_name(trace: usize, part: usize) -> String {
    format!("shard-trace-{trace}-{part}")
}

impl Plan {
    /// `add` gets the name of each file of the copy, and what writes it.
    pub fn copy(
        &self,
        mut add: impl FnMut(&str, &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()>,
    ) -> Result<()> {
        let mut index = Index { scenario: self.given.clone(), traces: IndexMap::new() };
        for (trace, (path, dataset)) in self.files.iter().enumerate() {
            for (position, part) in dataset.files.iter().enumerate() {
                add(&file_name(trace, position), &|sink| part.copy_to(sink))?;
            }
            index.traces.insert(path.clone(), dataset.files.iter().map(|part| part.partitions.clone()).collect());
        }
        add(INDEX, &|sink| Ok(serde_json::to_writer(sink, &index)?))
    }

    pub fn from_copy(folder: &Path, registry: &Registry) -> Result<Self> {
        let path = folder.join(INDEX);
        let read = std::fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        let damaged = |cause| Error::input(format!("{}: this shard is damaged: {cause}. Run it again", shown(&path)));
        let index: Index = read.map_err(damaged)?;
        let mut scenario = Scenario::from_json(&shown(&path), &index.scenario);
        for (trace, (given, parts)) in index.traces.into_iter().enumerate() {
            let part = |(position, partitions)| {
                let path = folder.join(file_name(trace, position));
                DatasetFile { name: shown(&path), location: Location::Disk(path), partitions }
            };
            let files = parts.into_iter().enumerate().map(part).collect();
            scenario.attached.insert(given, Dataset::new(shown(folder), files));
        }
        Self::new(&scenario, registry)
    }
}
