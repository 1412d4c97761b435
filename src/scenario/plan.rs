//! A checked scenario. After this, nothing is invalid.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use straggler_core::engine::{Processing, Simulation};
use straggler_core::error::Result;
use straggler_core::kind::{Argument, Context, Setting};
use straggler_core::limits;
use straggler_core::query::Query;
use straggler_core::score::{Scoring, Unit};
use straggler_core::stream::Stream;
use straggler_core::time::{Nanos, seconds};
use straggler_core::units::{parse_duration, parse_ratio};
use straggler_trace::Trace;

use super::feed::Feed;
use super::handlers::{self, Entry};
use super::node::{Node, Place};
use super::plot::Plot;
use super::processing::processing;
use super::size::Footprint;
use super::traces::{Remarks, TraceFiles, Traces};
use super::{FORMAT, Scenario, laws, overrides, query, repeat, size};
use crate::inputs::Inputs;
use crate::registry::Registry;

pub struct Plan {
    pub name: String,
    pub title: String,
    /// The scenario after `--set`, with no path of this machine.
    pub resolved: serde_json::Value,
    pub variants: Vec<Variant>,
    pub plot: Plot,
    pub traces: Vec<Arc<Trace>>,
    pub remarks: Remarks,
    pub inputs: Inputs,
    /// Whether it comes from the manifest of a run with `--detail`.
    pub keeps_detail: bool,
    /// As `resolved`, but with its paths as they were given, and the files that they lead to.
    pub(super) given: serde_json::Value,
    pub(super) files: TraceFiles,
}

/// What `generate` needs of a scenario: the first variant's events.
pub struct StreamPlan {
    pub feed: Feed,
    pub remarks: Remarks,
    pub inputs: Inputs,
}

/// The value that a variant gives to one key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Varied {
    pub key: String,
    pub text: String,
    /// Its place on an axis, if it is a quantity.
    pub quantity: Option<(f64, Unit)>,
}

#[derive(Clone)]
pub struct Variant {
    pub label: String,
    pub varied: Vec<Varied>,
    pub replications: u32,
    pub feed: Feed,
    pub query: Query,
    pub scoring: Scoring,
    pub processing: Processing,
    pub entries: Vec<Entry>,
    pub footprint: Footprint,
    /// Where to point when the job is too large.
    pub(super) query_place: Place,
}

impl Variant {
    /// The setting that the search at this `position` runs to try `value`.
    pub fn tried(&self, position: usize, value: Argument) -> Result<Entry> {
        let entry = &self.entries[position];
        let dial = entry.dial.as_ref().expect("only a search tries values");
        entry.at(dial, value, &self.entries, &Context::new(&self.query, &self.feed.schema()))
    }

    /// A fresh run of `setting` on the `stream` of this replication, or on a part of it.
    pub fn simulate<'a>(
        &self,
        setting: &'a Setting,
        stream: &'a Stream,
        replication: u32,
        drain: Nanos,
    ) -> Result<Simulation<'a>> {
        let worker = self.processing.worker(stream, self.feed.seed, replication);
        Ok(setting.simulate(stream, &self.query, drain)?.with_worker(worker))
    }

    pub fn with_entries(&self, entries: Vec<Entry>) -> Self {
        Self { entries, ..self.clone() }
    }

    /// How many settings it has once its searches have run, at most.
    pub fn most_settings(&self) -> u64 {
        self.entries.iter().map(Entry::most_settings).sum()
    }

    /// The positions of the settings on each curve.
    pub fn curves(&self) -> Vec<Vec<usize>> {
        group_by_curve(self.entries.iter().map(|entry| entry.curve.as_str()))
    }
}

/// The positions of equal names, in the order of each name's first use.
pub fn group_by_curve<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Vec<usize>> {
    let mut curves = indexmap::IndexMap::<_, Vec<_>>::new();
    names.enumerate().for_each(|(position, name)| curves.entry(name).or_default().push(position));
    curves.into_values().collect()
}

impl Plan {
    /// How many runs it takes, at most. A search may need fewer.
    pub fn most_runs(&self) -> u64 {
        self.variants.iter().map(|variant| variant.most_settings() * u64::from(variant.replications)).sum()
    }

    /// The runs that shards share out. A search counts as one setting.
    pub fn runs(&self) -> u64 {
        self.variants.iter().map(|variant| variant.entries.len() as u64 * u64::from(variant.replications)).sum()
    }

    /// Checks a scenario, and that its runs will fit in the limits and in memory.
    pub fn new(scenario: &Scenario, registry: &Registry) -> Result<Self> {
        let mut plan = Self::read(scenario, registry)?;
        size::judge(&mut plan)?;
        Ok(plan)
    }

    fn read(scenario: &Scenario, registry: &Registry) -> Result<Self> {
        let root = check_top(&scenario.root)?;
        let mut traces = Traces::new(scenario);
        let mut warnings = Vec::new();
        let mut variants = Vec::new();
        let (mut settings, mut runs) = (0, 0);
        for choice in overrides::variants(root.get("vary"))? {
            let varied = choice.iter().map(|(key, value)| varied(key, value)).collect();
            let variant = variant(&chosen(root, &choice)?, varied, registry, &mut traces, &mut warnings)?;
            settings += variant.most_settings();
            runs += variant.most_settings() * u64::from(variant.replications);
            limits::SETTINGS
                .check(settings)
                .and(limits::RUNS.check(runs))
                .map_err(|refusal| Place::named(root.place.file()).error(refusal))?;
            variants.push(variant);
        }
        let mut resolved = root.to_json();
        repeat::edit_paths(&mut resolved, &|path| *path = without_machine_path(path));
        let read = traces.all();
        let recorded = scenario.recorded.as_ref();
        warnings.extend(recorded.into_iter().flat_map(|recorded| recorded.warnings(root.place.file(), &read)));
        // A repeat may replace its manifest, as it writes the same record again.
        if !recorded.is_some_and(|recorded| recorded.is_repeated_by(&resolved, &read)) {
            scenario.add_to(&mut traces.inputs);
        }
        let answers_early =
            variants.iter().flat_map(|variant| &variant.entries).any(|entry| entry.setting.answers_early());
        let usual_title = recorded.and_then(|recorded| recorded.title.as_deref()).or(scenario.name.as_deref());
        Ok(Self {
            name: scenario.name.as_deref().unwrap_or("scenario").into(),
            title: root.read("title", Node::text)?.or(usual_title).unwrap_or("Latency against accuracy").into(),
            resolved,
            variants,
            plot: Plot::read(root.get("plot"), answers_early)?,
            remarks: Remarks::new(&read, warnings),
            traces: read,
            inputs: traces.inputs,
            keeps_detail: recorded.is_some_and(|recorded| recorded.has_detail),
            given: root.to_json(),
            files: traces.files,
        })
    }
}

impl Scenario {
    fn add_to(&self, inputs: &mut Inputs) {
        let role = match self.recorded {
            Some(_) => "the record of a run that this one does not repeat",
            None => "the scenario that this command reads",
        };
        self.file.iter().chain(&self.included).for_each(|file| inputs.add(file, role));
    }

    /// No query or handler is needed for this. What there is, is checked.
    pub fn stream_plan(&self, registry: &Registry) -> Result<StreamPlan> {
        let root = chosen(check_top(&self.root)?, &overrides::variants(self.root.get("vary"))?[0])?;
        let mut plan = if root.get("handler").is_some() {
            let Plan { mut variants, remarks, inputs, .. } = Plan::read(self, registry)?;
            StreamPlan { feed: variants.swap_remove(0).feed, remarks, inputs }
        } else {
            let mut traces = Traces::new(self);
            let feed = Feed::read(&root, &mut traces)?;
            root.read("query", |node| query::query(node, &feed.schema()))?;
            root.read("score", query::scoring)?;
            root.read("processing", |node| processing(node, &feed, &mut Vec::new()))?;
            Plot::read(root.get("plot"), false)?;
            StreamPlan { feed, remarks: Remarks::new(&traces.all(), Vec::new()), inputs: traces.inputs }
        };
        self.add_to(&mut plan.inputs);
        Ok(plan)
    }
}

/// The scenario with one variant's values.
fn chosen(root: &Node, choice: &overrides::Choice<'_>) -> Result<Node> {
    let mut tree = root.clone();
    choice.iter().try_for_each(|(key, value)| overrides::set(&mut tree, key, value))?;
    if let Some(lost) = overrides::overwritten(root, &tree) {
        return Err(lost.error("this has no effect, as [vary] sets the same key. Remove it, or set the list in `vary`"));
    }
    check_top(&tree)?;
    Ok(tree)
}

fn check_top(root: &Node) -> Result<&Node> {
    if let Some(format) = root.get("format") {
        let wanted = format!("{FORMAT}, or upgrade Straggler to read a later format");
        format.require(format.text()? == FORMAT.to_string(), &wanted)?;
    }
    root.forbid("include", "only a scenario that is read from a file can include another. Copy its handlers here")?;
    root.table(&[
        "title",
        "seed",
        "replications",
        "stream",
        "trace",
        "query",
        "score",
        "processing",
        "handler",
        "vary",
        "plot",
        "format",
        "include",
    ])
}

fn variant(
    root: &Node,
    varied: Vec<Varied>,
    registry: &Registry,
    traces: &mut Traces<'_>,
    warnings: &mut Vec<String>,
) -> Result<Variant> {
    let mut replications = root.read("replications", |count| count.count(&limits::RUNS))?.unwrap_or(1);
    let feed = Feed::read(root, traces)?;
    let processing = root.read("processing", |node| processing(node, &feed, warnings))?.unwrap_or_default();
    let is_random = feed.is_random() || processing.pauses.iter().any(|pause| pause.random);
    if let Some(count) = root.get("replications").filter(|_| replications > 1 && !is_random) {
        let why = "a trace is the same in every replication, so it is run once. Remove `replications`, or add a `delay` to [trace]";
        warnings.push(count.place.locate(why));
        replications = 1;
    }
    let schema = feed.schema();
    let query_node = root.section("query", "[query]")?;
    let query = query::query(query_node, &schema)?;
    let scoring = root.read("score", query::scoring)?.unwrap_or_default();
    if feed.has_fast_clocks() {
        let why = "every sender's clock is fast, so a window ends before the time on its stamps. Latency counts from its true end";
        warnings.push(Place::named(root.place.file()).locate(why));
    }
    let listed = root.section("handler", "[[handler]]")?;
    let entries = handlers::entries(listed, registry, &Context::new(&query, &schema), &scoring, warnings)?;
    let is_governed =
        |entry: &Entry| entry.setting.kind.name == "speculation" && entry.setting.arguments.is_given("load");
    if root.get("processing").is_none() && entries.iter().any(is_governed) {
        let why = "`load` never makes `speculation` wait, as nothing takes time. Add a [processing] table";
        warnings.push(Place::named(root.place.file()).locate(why));
    }
    Ok(Variant {
        label: varied.iter().map(|varied| format!("{}={}", varied.key, varied.text)).collect::<Vec<_>>().join(" "),
        varied,
        replications,
        feed,
        scoring,
        processing,
        entries,
        query,
        footprint: Footprint::default(),
        query_place: query_node.place.clone(),
    })
}

fn varied(key: &str, value: &Node) -> Varied {
    let text = without_machine_path(&value.show());
    let number =
        parse_ratio(&text).map(|number| (number, if text.ends_with('%') { Unit::Share } else { Unit::Number }));
    let duration = || parse_duration(&text).map(|nanos| (seconds(nanos), Unit::Seconds));
    let per_second = || laws::parse_rate(&text).map(|rate| (rate.events / seconds(rate.per), Unit::Number));
    Varied { key: key.into(), quantity: number.or_else(|_| duration()).or_else(|_| per_second()).ok(), text }
}

/// Cuts an absolute path down to its file name. The trace's hash says which file it was.
fn without_machine_path(text: &str) -> String {
    let path = std::path::Path::new(text);
    if path.is_absolute() { path.file_name().unwrap_or_default().to_string_lossy().into() } else { text.into() }
}
