//! A scenario that comes from a manifest: what was recorded of the run, and how this one differs from it.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value as Json;
use straggler_core::error::{Error, Result, quoted, shown};
use straggler_host::digest::LazyHash;
use straggler_trace::Trace;

/// The run that a manifest records.
#[derive(Debug, Clone)]
pub(super) struct Recorded {
    pub name: String,
    /// `None` in the manifests of release 0.1.0.
    pub title: Option<String>,
    pub scenario: Json,
    pub has_detail: bool,
    version: String,
    /// The SHA-256 of each trace. `None` in a manifest of figures or of a shard.
    traces: Option<Vec<String>>,
}

impl Recorded {
    /// `None` if the text is no manifest.
    pub fn read(path: &Path, text: &str) -> Result<Option<Self>> {
        let Some(manifest) = serde_json::from_str::<Json>(text).ok().filter(|json| json["program"] == "straggler")
        else {
            return Ok(None);
        };
        let text = |json: &Json| json.as_str().map(String::from);
        if !manifest["scenario"].is_object() {
            return Err(Error::input(format!(
                "{} lists the files of {}, and has no scenario to repeat. Give the manifest that `straggler run` wrote",
                shown(path),
                quoted(manifest["contents"].as_str().unwrap_or("another command"))
            )));
        }
        // The name becomes that of a folder, and must not lead out of `results`.
        let name = manifest["name"].as_str().and_then(|name| Path::new(name).file_name());
        let hashes = |traces: &Vec<Json>| traces.iter().filter_map(|trace| text(&trace["sha256"])).collect();
        Ok(Some(Self {
            name: name.map_or("scenario".into(), |name| name.to_string_lossy().into()),
            title: text(&manifest["title"]),
            scenario: manifest["scenario"].clone(),
            has_detail: manifest["files"].as_array().is_some_and(|files| files.contains(&"emissions.csv".into())),
            version: text(&manifest["version"]).unwrap_or_default(),
            traces: manifest["traces"].as_array().map(hashes),
        }))
    }

    /// The traces that the recorded run did not read.
    fn strangers<'a>(&self, traces: &'a [Arc<Trace>]) -> Vec<&'a Trace> {
        let Some(recorded) = &self.traces else { return Vec::new() };
        let is_stranger = |(position, trace): &(usize, &Arc<Trace>)| {
            recorded.get(*position).map(String::as_str) != trace.sha256.as_ref().map(LazyHash::get)
        };
        traces.iter().enumerate().filter(is_stranger).map(|(_, trace)| &**trace).collect()
    }

    /// Why a run over `traces` may not give the recorded results.
    pub fn warnings(&self, manifest: &str, traces: &[Arc<Trace>]) -> Vec<String> {
        let version = (self.version != env!("CARGO_PKG_VERSION")).then(|| {
            format!(
                "{manifest} was written by version {} of Straggler, and this is version {}. The results may differ; \
                 for the same bytes, run it with that version",
                quoted(&self.version),
                env!("CARGO_PKG_VERSION")
            )
        });
        let strangers = self.strangers(traces).into_iter().map(|trace| {
            format!(
                "{} is not the recorded trace: its SHA-256 hash differs from the one in {manifest}. \
                 So this run does not repeat the recorded one",
                trace.name
            )
        });
        version.into_iter().chain(strangers).collect()
    }

    /// Whether this is the same scenario over the same data, wherever its files are now.
    pub fn is_repeated_by(&self, scenario: &Json, traces: &[Arc<Trace>]) -> bool {
        let [then, now] = [&self.scenario, scenario].map(|scenario| {
            let mut scenario = scenario.clone();
            edit_paths(&mut scenario, &String::clear);
            scenario
        });
        then == now && self.strangers(traces).is_empty()
    }
}

/// Applies `edit` to each path in a scenario, those in `[vary]` too.
pub(super) fn edit_paths(scenario: &mut Json, edit: &dyn Fn(&mut String)) {
    fn walk(json: &mut Json, is_path: bool, edit: &dyn Fn(&mut String)) {
        match json {
            Json::String(path) if is_path => edit(path),
            Json::Array(items) => items.iter_mut().for_each(|item| walk(item, is_path, edit)),
            Json::Object(entries) => {
                entries.iter_mut().for_each(|(key, value)| walk(value, key.ends_with("path"), edit))
            }
            _ => {}
        }
    }
    walk(scenario, false, edit);
}
