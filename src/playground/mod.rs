//! What the playground asks of the engine, as JSON in and JSON out. `web/src/playground/engine.ts` is the other side.
//!
//! This is no part of the API.

mod challenge;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::error::{Error, Result};
use crate::experiment::replay::{self, MOST_LANES};
use crate::experiment::{self, Monitor, Options, Replay, Shard, Trial};
use crate::kind::{COMMON, Kind, Parameter};
use crate::report::findings::Findings;
use crate::report::{tables, view};
use crate::scenario::{Plan, Variant};
use crate::tools::profile::{Profile, starter};
use crate::trace::{self, Dataset, Input};
use crate::units::{human_count, parse_duration};
use crate::{Registry, Scenario};

/// A browser takes a minute or two for so many updates of a window.
const MOST_UPDATES: u64 = 1_000_000_000;
const MOST_EVENTS: u64 = 5_000_000;
/// A replay draws about so many events.
const DRAWN_EVENTS: usize = 100;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
enum Request {
    /// The scores, the families and the kinds of handler.
    Catalogue,
    /// A duration in seconds.
    Seconds {
        text: String,
    },
    /// Runs every setting.
    Compare {
        scenario: String,
    },
    /// Records some settings, by default the first few, on the first replication.
    Replay {
        scenario: String,
        variant: usize,
        shown: Option<Vec<usize>>,
        focus: Option<usize>,
    },
    /// Writes a scenario for an attached file, which is read with these `[trace]` keys.
    Start {
        file: String,
        keys: IndexMap<String, String>,
    },
    Challenge {
        seed: u32,
        attempt: challenge::Attempt,
    },
}

/// The engine, and the files that the user has dropped on the page.
#[derive(Default)]
pub struct Playground {
    registry: Registry,
    files: Vec<Dataset>,
}

impl Playground {
    /// Lets scenarios read this file, in place of the one before.
    pub fn attach(&mut self, name: &str, bytes: &[u8]) {
        self.files = vec![Input::text(name, bytes, 0).into()];
    }

    /// Gives `{"ok": ...}` or `{"error": ...}`. Meanwhile `progress` is told what share of a comparison is done.
    pub fn answer(&self, request: Json, progress: fn(f64)) -> Json {
        let request =
            serde_json::from_value(request).map_err(|cause| Error::input(format!("{cause}. Reload the page")));
        match request.and_then(|request| self.serve(request, progress)) {
            Ok(answer) => json!({ "ok": answer }),
            Err(error) => json!({ "error": { "message": error.to_string(), "columns": error.columns } }),
        }
    }

    fn serve(&self, request: Request, progress: fn(f64)) -> Result<Json> {
        match request {
            Request::Catalogue => Ok(self.catalogue()),
            Request::Seconds { text } => Ok(json!(parse_duration(&text).ok().map(crate::time::seconds))),
            Request::Compare { scenario } => compare(&self.plan(&scenario)?, progress),
            Request::Replay { scenario, variant, shown, focus } => {
                let plan = self.plan(&scenario)?;
                replay(&plan, plan.variants.get(variant).unwrap_or(&plan.variants[0]), shown, focus)
            }
            Request::Start { file, keys } => self.start(&file, &keys).map(Json::from),
            Request::Challenge { seed, attempt } => Ok(json!(attempt.judge(seed, &self.registry)?)),
        }
    }

    fn catalogue(&self) -> Json {
        let parameter = |parameter: &Parameter| json!({ "name": parameter.name, "type": parameter.of.describe(), "help": parameter.help, "default": parameter.default });
        let kind = |kind: &Arc<Kind>| {
            let parameters: Json = kind.parameters.iter().chain(&*COMMON).map(parameter).collect();
            json!({ "name": kind.name, "family": kind.family.name(), "summary": kind.summary, "parameters": parameters })
        };
        json!({ "glossary": view::glossary(), "kinds": self.registry.kinds.iter().map(kind).collect::<Json>() })
    }

    fn plan(&self, text: &str) -> Result<Plan> {
        let plan = Plan::new(&Scenario::from_toml(text)?.with_only(&self.files), &self.registry)?;
        let events = plan.variants.iter().map(|variant| variant.feed.expected_events()).max().unwrap_or(0);
        let updates = plan.variants.iter().map(updates).fold(0, u64::saturating_add);
        let excess = match () {
            () if events > MOST_EVENTS => format!("a stream of about {} events", human_count(events)),
            () if updates > MOST_UPDATES => format!("about {} updates of a window", human_count(updates)),
            () => return Ok(plan),
        };
        Err(Error::input(format!(
            "this is too large for a browser: it has {excess}. Make it smaller, or save the scenario and run \
             `straggler run scenario.toml`"
        )))
    }

    fn start(&self, file: &str, keys: &IndexMap<String, String>) -> Result<String> {
        let input = self.files.iter().find(|input| input.name == file);
        let input = input.ok_or_else(|| Error::input("the page no longer has that file. Drop it on the page again"))?;
        let mut options = trace::Options {
            values: trace::ValueUse::Unused,
            describes: true,
            keeps_lines: true,
            ..trace::Options::default()
        };
        keys.iter().try_for_each(|(key, value)| options.set(key, value)).map_err(Error::input)?;
        let trace = trace::read(input, &options)?;
        let given = keys.iter().map(|(key, value)| (key.as_str(), value.clone()));
        let keys: Vec<_> = [("path", file.into())].into_iter().chain(given).collect();
        Ok(starter::replaying(file, &keys, &Profile::of(&trace), &trace.stream))
    }
}

/// Roughly what it takes to run a variant. A swept setting costs a small part of one that is simulated.
fn updates(variant: &Variant) -> u64 {
    let swept = variant.entries.iter().filter(|entry| entry.fixed_wait.is_some()).count() as u64;
    let passes = 5 + variant.entries.len() as u64 - swept + swept / 20;
    let factors = [variant.feed.expected_events(), variant.query.windows_per_event(), variant.replications.into()];
    factors.into_iter().fold(passes, u64::saturating_mul)
}

fn compare(plan: &Plan, progress: fn(f64)) -> Result<Json> {
    let all = (plan.runs() * Monitor::PER_RUN) as f64;
    let monitor = Monitor { listener: Some(Box::new(move |done| progress(done as f64 / all))), ..Monitor::default() };
    let results = experiment::run(plan, Options::of(plan, false, false, Shard::WHOLE), &monitor)?;
    let (summaries, mut table) = (results.summaries(), Vec::new());
    tables::summary(&results.layout, &summaries, &mut table).map_err(|cause| Error::failure(cause.to_string()))?;
    Ok(json!({
        "comparison": view::comparison(&results.layout, &Vec::from_iter(summaries.iter().map(Findings::of))),
        "summary_csv": String::from_utf8_lossy(&table),
        "notes": plan.remarks.notes,
        "warnings": plan.remarks.warnings,
    }))
}

fn replay(plan: &Plan, variant: &Variant, shown: Option<Vec<usize>>, focus: Option<usize>) -> Result<Json> {
    // A link may name settings that an edit has since removed.
    let exists = |setting: &usize| *setting < variant.entries.len();
    let asked: IndexSet<_> = shown.into_iter().flatten().filter(exists).collect();
    let shown = if asked.is_empty() { (0..variant.entries.len()).collect() } else { asked };
    let shown: Vec<_> = shown.into_iter().take(MOST_LANES).collect();
    let handlers: IndexSet<_> = variant.entries.iter().map(|entry| &entry.handler).collect();
    let origin = |&setting: &usize| {
        let handler = &variant.entries[setting].handler;
        let siblings = variant.entries[..setting].iter().filter(|entry| entry.handler == *handler).count();
        json!({ "table": handlers.get_index_of(handler), "position": siblings })
    };
    let origins: Json = shown.iter().map(origin).collect();
    let request = replay::Request { shown, others: Vec::new(), focus, stretches: 1, events: DRAWN_EVENTS };
    let replay = Replay::record(&Trial::new(variant, 0)?, &request, &Monitor::default())?;
    Ok(
        json!({ "replay": replay, "origins": origins, "settings": variant.entries.len(), "warnings": plan.remarks.warnings }),
    )
}
