//! Follows a run step by step: for `explain` and the timeline, and for the replays of the report and the playground.
//!
//! `recorder` makes the record, `narration` tells it in the `words` of its stream, and `view` hands it to the viewer.

pub mod band;
pub mod narration;
mod recorder;
mod story;
mod stretch;
mod survey;
mod view;
mod walk;
pub mod words;

use std::collections::BTreeSet;

pub use recorder::{Focus, OtherWindows, Outline, Recorder, sample};
pub use story::{FollowedWindow, Story};
use straggler_core::engine::{Position, Step, Turn};
use straggler_core::error::Result;
use straggler_core::score::verdict::closeness;
use straggler_host::parallel;
use stretch::Excerpt;
pub use survey::Survey;
pub use view::Replay;
use view::{RecordedLane, Stretch};
pub use walk::Moment;
use words::Words;

use crate::experiment::{Monitor, Trial, VariantSummary};
use crate::scenario::{Plan, Variant};

/// A lane has so many steps for a heartbeat, a timer or a revision alone. In a long stream, the lanes share twice that.
const MOST_MINOR_STEPS: usize = 60;
/// So many settings are replayed together.
pub const MOST_LANES: usize = 5;
/// A stretch has so many windows of one key, unless the screen is narrow.
pub const USUAL_WINDOWS: usize = 5;
/// The report shows so many variants.
pub const MOST_VARIANTS: usize = 40;

/// What to record of one stream.
pub struct ReplayScope {
    /// Positions among the variant's settings. The stretches are those in which the `shown` ones differ.
    pub shown: Vec<usize>,
    pub others: Vec<usize>,
    /// The position among the true windows of the one to record. Without it, the first `stretches` on offer are.
    pub focus: Option<usize>,
    pub stretches: usize,
    /// Each stretch has so many windows of one key, and about so many events are drawn in it.
    pub windows: usize,
    pub events: usize,
}

impl Replay {
    pub fn record(trial: &Trial<'_>, scope: &ReplayScope, monitor: &Monitor) -> Result<Self> {
        let entries = &trial.variant.entries;
        let survey = Survey::of(trial, &Vec::from_iter(scope.shown.iter().map(|&setting| &entries[setting])), monitor)?;
        let words = Words::for_replay(trial);
        let offers = stretch::offers(&words, &survey, scope.windows);
        let focuses: Vec<_> = match scope.focus.filter(|focus| *focus < trial.truth.windows.len()) {
            Some(focus) => vec![focus],
            None => offers.iter().take(scope.stretches).map(|offer| offer.focus).collect(),
        };
        let settings = [&scope.shown[..], &scope.others].concat();
        let record = |&focus: &usize| {
            let excerpt = Excerpt::around(trial, &survey, focus, scope);
            Ok(Stretch::of(&words, &excerpt, &record_lanes(trial, &settings, &excerpt, monitor)?))
        };
        Ok(Self {
            stretches: focuses.iter().map(record).collect::<Result<_>>()?,
            query: words.query.describe(),
            short_query: words.short_query(),
            query_note: words.query_note(),
            is_pattern: words.is_pattern(),
            closeness: (trial.scope.tolerance > 0.0).then(|| closeness(trial.scope.tolerance)),
            confidence: trial.variant.scoring.confidence,
            shown: scope.shown.clone(),
            scores: survey.scores,
            offers,
        })
    }
}

/// Each lane is recorded at the steps of all, so that it is up to date whichever of them the viewer shows.
fn record_lanes(
    trial: &Trial<'_>,
    settings: &[usize],
    excerpt: &Excerpt,
    monitor: &Monitor,
) -> Result<Vec<RecordedLane>> {
    let focus = &excerpt.recorded;
    let recorder = |setting: usize| Recorder { trial, entry: &trial.variant.entries[setting], focus, monitor };
    let outlines = parallel::map(settings, |&setting| recorder(setting).outline());
    let outlines = outlines.into_iter().collect::<Result<Vec<_>>>()?;
    let most_minor =
        MOST_MINOR_STEPS.min(if excerpt.is_whole { usize::MAX } else { 2 * MOST_MINOR_STEPS / settings.len() });
    // Each lane has its own worker, so a step that waited is told by its time alone.
    let on_the_clock = |position: Position| match position.turn {
        Turn::Prompt => position,
        Turn::Delayed(_) => Position::at_the_end_of(&trial.stream, position.now, Step::Timer),
    };
    let own_steps = |outline: &Outline| {
        BTreeSet::from_iter(outline.positions(most_minor).map(on_the_clock).chain(focus.arrivals_of_events(trial)))
    };
    let all_steps = Vec::from_iter(BTreeSet::from_iter(outlines.iter().flat_map(own_steps)));
    let moments = parallel::map(settings, |&setting| recorder(setting).moments(&all_steps));
    let lane = |((&setting, outline), moments): ((&usize, Outline), Result<Vec<Moment>>)| {
        Ok(RecordedLane { setting, own_steps: own_steps(&outline), outline, moments: moments? })
    };
    settings.iter().zip(outlines).zip(moments).map(lane).collect()
}

/// The settings to replay first: all if they are few, or else the best of each curve. Each family comes before any
/// gets a second lane. The winner has the first.
pub fn first_shown(summary: &VariantSummary<'_>) -> Vec<usize> {
    let is_few = summary.settings.len() <= MOST_LANES;
    let mut shown = if is_few { (0..summary.settings.len()).collect() } else { bests_to_show(summary) };
    let winner = summary.winner();
    shown.sort_unstable_by_key(|&setting| (Some(setting) != winner, setting));
    shown
}

fn bests_to_show(summary: &VariantSummary<'_>) -> Vec<usize> {
    let ranked = summary.ranked_bests();
    let family = |rank: usize| summary.settings[ranked[rank]].setting.family;
    let mut ranks: Vec<_> = (0..ranked.len()).collect();
    ranks.sort_by_cached_key(|&rank| (0..rank).any(|better| family(better) == family(rank)));
    let mut shown: Vec<_> = ranks.into_iter().take(MOST_LANES).map(|rank| ranked[rank]).collect();
    // A best setting alone teaches little: beside it goes one that waits less.
    for curve in summary.curves() {
        if shown.len() < 3 && !shown.contains(&curve[0]) {
            shown.push(curve[0]);
        }
    }
    shown
}

impl ReplayScope {
    /// The report stays a few megabytes in size, and its recordings take a few seconds at most, but for huge streams.
    fn for_report(variant: &Variant, summary: &VariantSummary<'_>, variants: usize) -> Self {
        const DRAWN_EVENTS: usize = 6000;
        const SIMULATED_EVENTS: u64 = 30_000_000;
        const MOST_SETTINGS: usize = 18;
        let shown = first_shown(summary);
        let by_time = SIMULATED_EVENTS / variants as u64 / variant.feed.expected_events().max(1);
        let tracks = (DRAWN_EVENTS / variants / 100).min(by_time as usize);
        let stretches = (tracks / shown.len()).clamp(1, 4);
        let spread =
            summary.curves().into_iter().flat_map(|curve| [0, 2, 1].map(|half| curve[half * (curve.len() - 1) / 2]));
        let all = (0..summary.settings.len()).filter(|_| summary.settings.len() <= MOST_SETTINGS);
        let wanted = shown.iter().copied().chain(summary.ranked_bests()).chain(all).chain(spread);
        let wanted = indexmap::IndexSet::<usize>::from_iter(wanted).into_iter();
        let others = wanted.take((tracks / stretches).min(MOST_SETTINGS)).skip(shown.len()).collect();
        let events = (DRAWN_EVENTS / variants / shown.len()).clamp(40, 100);
        Self { shown, others, focus: None, stretches, windows: USUAL_WINDOWS, events }
    }
}

/// The first replication of each variant that the report shows.
pub fn for_report(plan: &Plan, summaries: &[VariantSummary<'_>], monitor: &Monitor) -> Result<Vec<Replay>> {
    let count = plan.variants.len().min(MOST_VARIANTS);
    let record = |(planned, summary): (&Variant, &VariantSummary<'_>)| {
        let variant = &summary.variant.as_run(planned)?;
        Replay::record(&Trial::new(variant, 0)?, &ReplayScope::for_report(variant, summary, count), monitor)
    };
    plan.variants.iter().zip(summaries).take(count).map(record).collect()
}
