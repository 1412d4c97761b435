//! An adaptive handler's wait, and the quality that it achieved, as the stream goes by.

use straggler_core::engine::Position;
use straggler_core::error::Result;
use straggler_core::kind::Goal;
use straggler_core::operator::Following;
use straggler_core::query::Value;
use straggler_core::time::{Nanos, seconds};
use straggler_core::units::human_duration;
use straggler_host::parallel;
use straggler_plot::geometry::{Xy, xy};

use crate::experiment::{Monitor, Scoreboard, Trial};
use crate::replay::{Focus, Moment, Recorder};

const MOST_HANDLERS: usize = 8;
const SAMPLES: i128 = 200;
/// Quality is shown for at most so many periods, each of at least so many windows.
const MOST_PERIODS: usize = 20;
const LEAST_WINDOWS: usize = 60;
/// So many spells of one rule are named, but none that is so many times shorter than the longest.
const MOST_SPELLS: usize = 3;
const BRIEF: usize = 8;

/// Times are in seconds since the stream began.
pub(super) struct Timeline {
    pub setting: usize,
    pub waits: Vec<Xy>,
    /// The share of first results within the scenario's tolerance.
    pub within: Vec<Xy>,
    choices: Vec<Choice>,
}

/// What a handler that chooses among rules followed at one time.
struct Choice {
    time: f64,
    following: Following,
}

impl Timeline {
    /// One for each adaptive curve.
    pub fn all(trial: &Trial<'_>, board: &Scoreboard, monitor: &Monitor) -> Result<Vec<Self>> {
        let stream = &*trial.stream;
        // A handler may have no wait before its first event.
        let first_arrival = Vec::from_iter(stream.rows.get(0).map(|_| Position::of_arrival(stream, 0)));
        let mut settings = Vec::new();
        for curve in trial.variant.curves() {
            let recorder = Recorder { trial, entry: &trial.variant.entries[curve[0]], focus: &Focus::NONE, monitor };
            let has_wait = recorder.moments(&first_arrival)?.iter().any(|moment| moment.wait.is_some());
            settings.extend(has_wait.then(|| Self::choose(trial, board, &curve)));
        }
        settings.truncate(MOST_HANDLERS);
        parallel::map(&settings, |&setting| Self::record(trial, setting, monitor)).into_iter().collect()
    }

    /// The longest spells in which the handler followed one rule, each with its setting half way through.
    pub fn spells(&self) -> Option<String> {
        let mut spells = Vec::from_iter(self.choices.chunk_by(|a, b| a.following.rule == b.following.rule));
        let count = spells.len();
        let longest = spells.iter().map(|spell| spell.len()).max()?;
        spells.sort_by_key(|spell| std::cmp::Reverse(spell.len()));
        spells.truncate(MOST_SPELLS);
        spells.retain(|spell| BRIEF * spell.len() > longest);
        spells.sort_by(|a, b| a[0].time.total_cmp(&b[0].time));
        let others = if spells.len() < count { ". Shorter spells are left out" } else { "" };
        let told = |spell: &&[Choice]| {
            let Following { rule, setting } = &spell[spell.len() / 2].following;
            let [from, until] = [0, spell.len() - 1].map(|end| human_duration(spell[end].time));
            format!("“{rule}” from {from} to {until} ({setting})")
        };
        Some(Vec::from_iter(spells.iter().map(told)).join("; ") + others)
    }

    /// The setting that aims at the scenario's own goal, or else the best on this stream.
    fn choose(trial: &Trial<'_>, board: &Scoreboard, curve: &[usize]) -> usize {
        let scoring = trial.variant.scoring;
        let goal = Some(Goal::Accuracy { tolerance: scoring.tolerance, confidence: scoring.confidence });
        let aiming = curve.iter().copied().find(|&setting| trial.variant.entries[setting].setting.goal() == goal);
        let runs = board.runs.iter().filter(|run| run.variant == 0 && run.replication == 0);
        let own = runs.filter(|run| curve.binary_search(&run.setting).is_ok());
        let layout = &board.layout.variants[0];
        let best = own.min_by(|a, b| layout.standing_of(a).order(&layout.standing_of(b)));
        aiming.or(best.map(|run| run.setting)).unwrap_or(curve[0])
    }

    fn record(trial: &Trial<'_>, setting: usize, monitor: &Monitor) -> Result<Self> {
        let stream = &*trial.stream;
        let entry = &trial.variant.entries[setting];
        let since = |time: Nanos| i128::from(time) - i128::from(stream.begin);
        let span = since(stream.finish).max(1);
        let next_arrival = |after: i128| {
            let row = stream.rows.arrived_by((i128::from(stream.begin) + after + span / SAMPLES).try_into().ok()?);
            stream.rows.get(row).filter(|next| since(next.arrival) <= span).map(|_| Position::of_arrival(stream, row))
        };
        let samples = Vec::from_iter(std::iter::successors(next_arrival(-1), |last| next_arrival(since(last.now))));
        let moments = Recorder { trial, entry, focus: &Focus::NONE, monitor }.moments(&samples)?;
        let waits = moments.iter().filter_map(|moment| Some(xy(stream.since_begin(moment.now), seconds(moment.wait?))));
        let choice = |moment: &Moment| {
            Some(Choice { time: stream.since_begin(moment.now), following: moment.following.clone()? })
        };
        let choices = moments.iter().filter_map(choice).collect();

        let scorer = trial.score_again(entry, monitor)?;
        let errors: Vec<_> = scorer.first_errors().collect();
        let periods = (errors.len() / LEAST_WINDOWS).clamp(1, MOST_PERIODS);
        let within = errors.chunks(errors.len().div_ceil(periods).max(1)).map(|period| {
            let hits = period.iter().filter(|(_, error)| Value::is_within(*error, trial.scope.tolerance)).count();
            let (middle, _) = period[period.len() / 2];
            xy(stream.since_begin(middle.end()), hits as f64 / period.len() as f64)
        });
        Ok(Self { setting, waits: waits.collect(), within: within.collect(), choices })
    }
}
