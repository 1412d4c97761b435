//! Answers the page's requests.

use std::cell::RefCell;

use indexmap::IndexSet;
use straggler::experiment::findings::Findings;
use straggler::experiment::{self, Monitor, Options, Shard, Trial};
use straggler::replay::{MOST_LANES, Replay, ReplayScope, USUAL_WINDOWS};
use straggler::report::tables;
use straggler::report::view::{Comparison, Glossary};
use straggler::scenario::{Plan, Variant};
use straggler::{Registry, Scenario};
use straggler_core::error::{Error, Result};
use straggler_core::kind::{COMMON, Type};
use straggler_core::time::seconds;
use straggler_core::units::{capitalised, human_count, parse_duration};
use straggler_trace::{Dataset, Input};

use crate::messages::{
    Answer, Catalogue, Compared, FaultyLine, Kind, Origin, Parameter, Problem, Recorded, Refusal, Request,
};
use crate::{document, file};

/// A browser takes a minute or two for so many updates of a window.
const MOST_UPDATES: u64 = 1_000_000_000;
const MOST_EVENTS: u64 = 5_000_000;
/// A replay draws about so many events.
const DRAWN_EVENTS: usize = 100;

/// The engine, and the file that the user has dropped on the page.
#[derive(Default)]
pub struct Playground {
    registry: Registry,
    file: Option<Dataset>,
    /// The variant last replayed, as its searches take long. With its scenario and its position.
    searched: RefCell<Option<(String, usize, Variant)>>,
}

impl Playground {
    /// Lets scenarios read this file, in place of the one before.
    pub fn attach(&mut self, name: &str, bytes: &[u8]) {
        self.file = Some(Input::text(name, bytes, 0).into());
        self.searched.take();
    }

    /// JSON in and JSON out. Meanwhile `progress` is told what share of a comparison is done.
    pub fn answer(&self, request: &[u8], progress: fn(f64)) -> Vec<u8> {
        let request = serde_json::from_slice(request);
        let request = request.map_err(|cause| Error::input(format!("{cause}. Reload the page")));
        match request.and_then(|request| self.serve(request, progress)) {
            Ok(answer) => serde_json::to_vec(&answer),
            Err(error) => serde_json::to_vec(&Refusal { error: self.problem(error) }),
        }
        .expect("its keys are text")
    }

    fn problem(&self, error: Error) -> Problem {
        let message = error.to_string();
        let starts_with_file = self.file.as_ref().is_some_and(|file| message.starts_with(&file.name));
        let line = error.line().filter(|line| line.file == "scenario");
        Problem {
            message: if starts_with_file { message } else { capitalised(&message) },
            at: line.map(|line| FaultyLine { number: line.number, fault: line.fault.lines().take(1).collect() }),
        }
    }

    fn serve(&self, request: Request, progress: fn(f64)) -> Result<Answer> {
        Ok(match request {
            Request::Catalogue => Answer::Catalogue(self.catalogue()),
            Request::Seconds { text } => Answer::Seconds(parse_duration(&text).ok().map(seconds)),
            Request::Read { scenario } => Answer::Read(document::read(&scenario)),
            Request::Edit { scenario, edits } => Answer::Edit(document::edited(&scenario, &edits)),
            Request::Check { scenario } => Answer::Check(self.plan(&scenario).err().map(|error| {
                error.line().map_or_else(|| error.to_string(), |line| line.fault.lines().take(1).collect())
            })),
            Request::Compare { scenario } => Answer::Compare(self.compare(&scenario, progress)?),
            Request::Replay { scenario, variant, shown, focus, windows } => {
                let plan = self.plan(&scenario)?;
                Answer::Replay(replay(&plan, &self.as_run(&plan, scenario, variant)?, shown, focus, windows)?)
            }
            Request::Start { file, keys } => {
                let gone = || Error::input("the page no longer has that file. Drop it on the page again");
                Answer::Start(file::reading(self.file.as_ref().filter(|own| own.name == file).ok_or_else(gone)?, &keys))
            }
            Request::Challenge { seed, attempt } => {
                Answer::Challenge(attempt.judge(seed, &self.registry).map_err(|error| error.and("Start again"))?)
            }
        })
    }

    fn catalogue(&self) -> Catalogue {
        let parameter = |parameter: &straggler::Parameter| Parameter {
            name: parameter.name.clone(),
            choices: match parameter.of {
                Type::Flag => &["true", "false"],
                Type::Choice(choices) => choices,
                _ => &[],
            },
            help: parameter.help.clone(),
            default: parameter.default.clone(),
        };
        let kind = |kind: &straggler::Kind| Kind {
            name: kind.name.clone(),
            family: kind.family.name(),
            summary: kind.summary.clone(),
            parameters: kind.parameters.iter().chain(&*COMMON).map(parameter).collect(),
        };
        Catalogue { glossary: Glossary::default(), kinds: self.registry.kinds().map(kind).collect() }
    }

    fn plan(&self, text: &str) -> Result<Plan> {
        let plan = Plan::new(&Scenario::from_toml(text)?.with_only(self.file.as_slice()), &self.registry)?;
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

    fn as_run(&self, plan: &Plan, scenario: String, position: usize) -> Result<Variant> {
        // A link may name a variant that an edit has since removed.
        let position = if position < plan.variants.len() { position } else { 0 };
        let known = self.searched.take().filter(|(text, known, _)| *text == scenario && *known == position);
        let variant = known
            .map_or_else(|| experiment::searched(plan, position, &Monitor::default()), |(.., variant)| Ok(variant))?;
        self.searched.replace(Some((scenario, position, variant.clone())));
        Ok(variant)
    }

    fn compare(&self, scenario: &str, progress: fn(f64)) -> Result<Compared> {
        let plan = self.plan(scenario)?;
        let doubts = self.file.as_ref().map_or(Ok(Vec::new()), |file| file::doubts(file, scenario))?;
        let all = (plan.most_runs() * Monitor::PER_RUN) as f64;
        let monitor =
            Monitor { listener: Some(Box::new(move |done| progress(done as f64 / all))), ..Monitor::default() };
        let board = experiment::run(&plan, Options::of(&plan, false, false, Shard::WHOLE), &monitor)?;
        let summaries = board.summaries();
        let mut table = Vec::new();
        tables::summary(&board.layout, &summaries, &mut table).map_err(|cause| Error::failure(cause.to_string()))?;
        Ok(Compared {
            comparison: Comparison::of(&board.layout, &Vec::from_iter(summaries.iter().map(Findings::of))),
            summary_csv: String::from_utf8_lossy(&table).into(),
            notes: plan.remarks.notes,
            warnings: [plan.remarks.warnings, doubts].concat(),
        })
    }
}

/// Roughly what it takes to run a variant. A swept setting costs a small part of one that is simulated.
fn updates(variant: &Variant) -> u64 {
    let swept = variant.entries.iter().filter(|entry| entry.fixed_wait.is_some() && variant.processing.is_instant());
    let swept: u64 = swept.map(|entry| entry.most_settings()).sum();
    let passes = 5 + variant.most_settings() - swept + swept / 20;
    let factors = [variant.feed.expected_events(), variant.query.windows_per_event(), variant.replications.into()];
    factors.into_iter().fold(passes, u64::saturating_mul)
}

fn replay(
    plan: &Plan,
    variant: &Variant,
    shown: Option<Vec<usize>>,
    focus: Option<usize>,
    windows: usize,
) -> Result<Recorded> {
    // A link may name settings that an edit has since removed.
    let exists = |setting: &usize| *setting < variant.entries.len();
    let asked: IndexSet<_> = shown.into_iter().flatten().filter(exists).collect();
    let shown = if asked.is_empty() { (0..variant.entries.len()).collect() } else { asked };
    let shown: Vec<_> = shown.into_iter().take(MOST_LANES).collect();
    let handlers: IndexSet<_> = variant.entries.iter().map(|entry| &entry.handler).collect();
    let origin = |&setting: &usize| {
        let handler = &variant.entries[setting].handler;
        let position = variant.entries[..setting].iter().filter(|entry| entry.handler == *handler).count();
        Origin { table: handlers.get_index_of(handler).unwrap_or(0), position }
    };
    let origins = shown.iter().map(origin).collect();
    let events = DRAWN_EVENTS * windows / USUAL_WINDOWS;
    let scope = ReplayScope { shown, others: Vec::new(), focus, stretches: 1, windows, events };
    let replay = Replay::record(&Trial::new(variant, 0)?, &scope, &Monitor::default())?;
    Ok(Recorded { replay, origins, settings: variant.entries.len(), warnings: plan.remarks.warnings.clone() })
}
