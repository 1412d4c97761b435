//! From TOML to a checked plan.

mod copy;
mod feed;
mod handlers;
mod laws;
mod node;
mod overrides;
mod plan;
mod plot;
mod processing;
mod query;
mod recorded;
mod repeat;
mod size;
mod stream;
mod sweep;
mod traces;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use handlers::Entry;
use indexmap::IndexMap;
use node::{Node, Place};
pub use plan::{Plan, StreamPlan, Variant, Varied, group_by_curve};
pub use plot::ScoreAxis;
pub use query::value_use;
use repeat::Recorded;
pub use size::{Footprint, judge_tuning};
use straggler_core::error::{Error, Result, shortened, shown};
use straggler_core::limits;
use straggler_trace::{Dataset, decode};
pub use sweep::{Dial, magnitude};
pub use traces::Remarks;

/// The version of the scenario format and of result folders.
pub const FORMAT: u32 = 1;

/// A comparison to run: a stream, a query and the handlers.
#[derive(Debug, Clone)]
pub struct Scenario {
    root: Node,
    /// The file that it was read from, with links resolved. `None` for text or a Python dict.
    file: Option<PathBuf>,
    /// The file that it takes handlers from.
    included: Option<PathBuf>,
    /// The file's name without its ending.
    name: Option<String>,
    /// What the paths in it are relative to.
    folder: PathBuf,
    /// Set if the file is a manifest.
    recorded: Option<Recorded>,
    /// Traces that are at hand, by the `path` that stands for each.
    attached: IndexMap<String, Dataset>,
    /// Without one, the attached traces are all that it can read, and it knows each by its file's name alone.
    has_disk: bool,
}

fn read_text(path: &Path) -> Result<String> {
    let shown = shown(path);
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(limits::SCENARIO.most + 1).read_to_end(&mut bytes));
    let remedy = "Check the path, or start a scenario with `straggler new`";
    read.map_err(|cause| Error::input(format!("cannot read {shown}: {cause}. {remedy}")))?;
    limits::SCENARIO.check(bytes.len() as u64).map_err(|refusal| Error::input(refusal).within(&shown))?;
    decode(&bytes).map_err(|_| Error::input("it is not text throughout. Save it as UTF-8").within(&shown))
}

impl Scenario {
    /// Reads a scenario file, or the `manifest.json` of an earlier run.
    ///
    /// # Errors
    /// If the file cannot be read or is not TOML. Its contents are checked when it is run.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let shown = shown(path);
        let of_traces = ["csv", "tsv", "jsonl", "ndjson", "parquet", "arrow", "feather", "xlsx", "gz", "zst"];
        if of_traces.iter().any(|ending| path.extension() == Some(ending.as_ref())) {
            return Err(Error::input(format!(
                "{shown} is a trace and not a scenario. Write one for it with `straggler profile {shown} --scenario FILE`"
            )));
        }
        let text = read_text(path)?;
        let recorded = Recorded::read(path, &text)?;
        let (root, name) = match &recorded {
            Some(recorded) => (Self::from_json(&shown, &recorded.scenario).root, recorded.name.clone()),
            None => (Node::from_toml(&shown, &text)?, path.file_stem().unwrap_or_default().to_string_lossy().into()),
        };
        let folder = path.parent().unwrap_or(Path::new("")).into();
        Self { file: path.canonicalize().ok(), name: Some(name), folder, recorded, ..Self::without_file(root) }
            .with_included()
    }

    /// Puts the handlers of the file that `include` names before its own.
    fn with_included(mut self) -> Result<Self> {
        let Some(include) = self.root.take("include") else { return Ok(self) };
        let path = self.folder.join(include.text()?);
        let text = read_text(&path).map_err(|cause| include.error(cause))?;
        let other = Node::from_toml(&shown(&path), &text)?;
        let handlers = other.table(&["handler"])?.section("handler", "[[handler]]")?;
        let own = self.root.take("handler");
        self.root.append(handlers.clone());
        own.into_iter().for_each(|own| self.root.append(own));
        Ok(Self { included: path.canonicalize().ok(), ..self })
    }

    /// Reads a scenario from text. Paths in it are relative to the working directory.
    ///
    /// # Errors
    /// If the text is not TOML.
    pub fn from_toml(text: &str) -> Result<Self> {
        Node::from_toml("scenario", text).map(Self::without_file)
    }

    fn without_file(root: Node) -> Self {
        Self {
            root,
            file: None,
            included: None,
            name: None,
            folder: PathBuf::new(),
            recorded: None,
            attached: IndexMap::new(),
            has_disk: true,
        }
    }

    /// Changes one value, as `--set KEY=VALUE` does. `value` is TOML, or else plain text.
    ///
    /// # Errors
    /// If the dotted key leads nowhere.
    ///
    /// ```
    /// use straggler::{Registry, Scenario};
    ///
    /// let mut scenario = Scenario::from_toml(r#"
    ///     stream = { duration = "10s", source = [{ rate = "5/s", timing = "regular" }] }
    ///     query = { window = { kind = "tumbling", size = "1s" }, aggregate = "count" }
    ///     handler = [{ kind = "timeout", wait = "3s" }]
    /// "#)?;
    /// let results = scenario.set("handler.0.wait", "500ms")?.run(&Registry::default())?;
    /// assert_eq!(results.mean("", "timeout wait=500ms", "latency_mean_s"), Some(0.5));
    /// # Ok::<(), straggler::Error>(())
    /// ```
    pub fn set(&mut self, key: &str, value: &str) -> Result<&mut Self> {
        let place =
            Place::named(format!("{}, --set {}", self.root.place.file(), shortened(&format!("{key}={value}"), 80)));
        overrides::set(&mut self.root, key, &Node::from_argument(key, value, place)?)?;
        Ok(self)
    }
}

/// For the Python package and the playground.
impl Scenario {
    pub fn from_json(origin: &str, json: &serde_json::Value) -> Self {
        Self::without_file(Node::from_json("the scenario", json, &Place::named(origin)))
    }

    /// A scenario that reads no file but these, each of which it knows by its name alone.
    pub fn with_only(self, files: &[Dataset]) -> Self {
        Self { attached: files.iter().map(|file| (file.name.clone(), file.clone())).collect(), has_disk: false, ..self }
    }

    pub fn set_json(&mut self, key: &str, value: &serde_json::Value) -> Result<()> {
        overrides::set(&mut self.root, key, &Node::from_json(key, value, &Place::named(format!("set {key}"))))
    }

    /// Makes it replay this trace.
    pub fn attach(&mut self, trace: Dataset) -> Result<()> {
        // It has no path, and this is the name that manifests record for it.
        const PATH: &str = "DataFrame";
        self.attached.insert(PATH.into(), trace);
        self.set_json("trace.path", &PATH.into())
    }

    /// Appends a list of `[[handler]]` tables.
    pub fn add_handlers(&mut self, handlers: &serde_json::Value) {
        self.root.append(Node::from_json("handler", handlers, &Place::named("handlers")));
    }
}
