//! From TOML to a checked plan.

mod feed;
mod handlers;
mod laws;
mod node;
mod overrides;
mod plan;
mod query;
mod stream;
mod sweep;
mod traces;

use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) use handlers::Entry;
use node::{Node, Place};
pub(crate) use plan::{Axis, Plan, Variant, Varied, group_by_curve};
pub(crate) use traces::Remarks;

use crate::error::{Error, Result, shortened};
use crate::limits;
use crate::stream::trace::decode;

/// The version of the scenario format and of result folders.
pub(crate) const FORMAT: u32 = 1;

/// A comparison to run: a stream, a query and the handlers.
#[derive(Debug, Clone)]
pub struct Scenario {
    root: Node,
    name: String,
    /// What the paths in it are relative to.
    folder: PathBuf,
}

impl Scenario {
    /// Reads a scenario file, or the `manifest.json` of an earlier run.
    ///
    /// # Errors
    /// If the file cannot be read or is not TOML. Its contents are checked when it is run.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let shown = path.display().to_string();
        if ["csv", "tsv", "jsonl", "ndjson", "parquet", "gz"]
            .iter()
            .any(|ending| path.extension() == Some(ending.as_ref()))
        {
            return Err(Error::input(format!(
                "{shown} is a trace and not a scenario. Write one for it with `straggler profile {shown} --scenario FILE`"
            )));
        }
        std::fs::File::open(path)
            .and_then(|file| file.take(limits::SCENARIO.most + 1).read_to_end(&mut bytes))
            .map_err(|cause| {
                Error::input(format!(
                    "cannot read {shown}: {cause}. Check the path, or start a scenario with `straggler new`"
                ))
            })?;
        limits::SCENARIO.check(bytes.len() as u64).map_err(|refusal| Error::input(refusal).within(&shown))?;
        let (text, folder) = (decode(&bytes), path.parent().unwrap_or(Path::new("")).into());
        let manifest =
            serde_json::from_str::<serde_json::Value>(&text).ok().filter(|json| json["program"] == "straggler");
        if let Some(manifest) = manifest {
            let name =
                manifest["name"].as_str().and_then(|name| Path::new(name).file_name()).unwrap_or("scenario".as_ref());
            return Ok(Self {
                name: name.to_string_lossy().into(),
                folder,
                ..Self::from_json(&shown, &manifest["scenario"])
            });
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Self { root: Node::from_toml(&shown, &text)?, name, folder })
    }

    /// Reads a scenario from text. Paths in it are relative to the working directory.
    ///
    /// # Errors
    /// If the text is not TOML.
    pub fn from_toml(text: &str) -> Result<Self> {
        Ok(Self { root: Node::from_toml("scenario", text)?, name: "scenario".into(), folder: PathBuf::new() })
    }

    pub(crate) fn from_json(origin: &str, json: &serde_json::Value) -> Self {
        Self {
            root: Node::from_json("the scenario", json, &Place::named(origin)),
            name: "scenario".into(),
            folder: PathBuf::new(),
        }
    }

    /// Changes one value, as `--set KEY=VALUE` does. `value` is TOML, or else plain text.
    ///
    /// # Errors
    /// If the dotted key leads nowhere.
    pub fn set(&mut self, key: &str, value: &str) -> Result<&mut Self> {
        let place =
            Place::named(format!("{}, --set {}", self.root.place.file(), shortened(&format!("{key}={value}"), 80)));
        overrides::set(&mut self.root, key, &Node::from_argument(key, value, place)?)?;
        Ok(self)
    }
}

#[cfg(feature = "python")]
impl Scenario {
    pub(crate) fn set_json(&mut self, key: &str, value: &serde_json::Value) -> Result<()> {
        overrides::set(&mut self.root, key, &Node::from_json(key, value, &Place::named(format!("set {key}"))))
    }

    /// Appends a list of `[[handler]]` tables.
    pub(crate) fn add_handlers(&mut self, handlers: &serde_json::Value) {
        let mut added = Node::from_json("handler", handlers, &Place::named("handlers"));
        if let (false, node::Data::Table(entries)) = (added.items().is_empty(), &mut self.root.data) {
            let own = entries.extract_if(.., |entry| entry.key == "handler").next();
            added.data = node::Data::List([own.as_ref().map_or(&[][..], Node::items), added.items()].concat());
            entries.push(added);
        }
    }
}
