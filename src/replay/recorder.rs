//! The one recorder. `explain`, the timeline, the report and the playground all read what it makes.
//!
//! A run has too many steps to keep. So it is first *outlined*, which finds the positions that matter. Then it is run
//! again, and a [`Moment`] is kept at each position that the reader wants. Lanes that are shown together are recorded at
//! the same positions, so none of them is ever behind another.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use straggler_core::engine::{Position, Step, Turn};
use straggler_core::error::Result;
use straggler_core::operator::{Emission, EmissionKind, Handled};
use straggler_core::query::Window;
use straggler_core::score::verdict::Aid;
use straggler_core::time::Nanos;

use super::story::{FollowedWindow, Story};
use super::walk::{Moment, Walk};
use crate::experiment::{Monitor, Trial};
use crate::scenario::Entry;

/// Of timers in a row that only move the watermark, so many matter. A long gap in time may hold millions.
const MOST_IDLE_TIMERS: usize = 10;

/// The part of a run that a reader looks at.
pub struct Focus {
    /// The one key that is followed, if not all are.
    pub key: Option<u32>,
    /// Each gets a story.
    pub windows: Vec<FollowedWindow>,
    pub other_windows: OtherWindows,
    /// The rows that arrive while those windows are filling or waiting.
    pub arrivals: Range<usize>,
    /// The rows of the events whose fates are kept.
    pub events: BTreeSet<usize>,
}

/// The windows whose emissions are kept, though they get no story.
#[derive(PartialEq)]
pub enum OtherWindows {
    None,
    /// Those that are not in the truth, and overlap these event times.
    Spurious(RangeInclusive<Nanos>),
    All,
}

impl Focus {
    /// For a reader of the handler's own state alone.
    pub const NONE: Self = Self {
        key: None,
        windows: Vec::new(),
        other_windows: OtherWindows::None,
        arrivals: 0..0,
        events: BTreeSet::new(),
    };

    fn shows(&self, trial: &Trial<'_>, window: &Window) -> bool {
        let is_followed = || self.windows.iter().any(|own| own.window.is_same_as(window));
        match &self.other_windows {
            OtherWindows::None => is_followed(),
            OtherWindows::All => true,
            OtherWindows::Spurious(times) => {
                let overlaps = window.start() <= *times.end() && *times.start() <= window.end();
                let is_near = overlaps && self.key.is_none_or(|key| key == window.key_id());
                is_near && (is_followed() || trial.truth.find(window).is_none())
            }
        }
    }

    fn has_windows(&self) -> bool {
        !self.windows.is_empty() || self.other_windows != OtherWindows::None
    }

    /// The positions at which its events arrive.
    pub fn arrivals_of_events<'a>(&'a self, trial: &'a Trial<'_>) -> impl Iterator<Item = Position> {
        self.events.iter().map(|&row| Position::of_arrival(&trial.stream, row))
    }
}

/// What one setting made of the windows in focus, and where to look.
#[derive(Default)]
pub struct Outline {
    pub stories: Vec<Story>,
    /// The steps that a reader must see: a window's first and last word, a retraction, a closing, and the stop.
    major: BTreeSet<Position>,
    /// The other timers and heartbeats that changed something, in order.
    minor: Vec<Position>,
    pub aids: Vec<Aid>,
    pub has_key_watermarks: bool,
}

impl Outline {
    /// The major steps, and an even sample of the minor ones.
    pub fn positions(&self, most_minor: usize) -> impl Iterator<Item = Position> {
        self.major.iter().copied().chain(sample(&self.minor, most_minor))
    }
}

/// At most `count` of `items`, evenly spread.
pub fn sample<T: Copy>(items: &[T], count: usize) -> impl Iterator<Item = T> {
    items.iter().copied().step_by(items.len().div_ceil(count.max(1)).max(1))
}

/// One setting on one stream, and what to keep of it.
#[derive(Clone, Copy)]
pub struct Recorder<'a> {
    pub trial: &'a Trial<'a>,
    pub entry: &'a Entry,
    pub focus: &'a Focus,
    pub monitor: &'a Monitor,
}

impl<'a> Recorder<'a> {
    fn walk(self) -> Result<Walk<'a>> {
        Walk::new(self.trial, self.entry, self.focus.key, self.monitor)
    }

    pub fn outline(self) -> Result<Outline> {
        let mut walk = self.walk()?;
        let mut outliner = Outliner::new(self);
        walk.skip_to(self.focus.arrivals.start, |handled, emissions| outliner.skim(&handled, &emissions))?;
        // A stamp from the future closes a window long before its events come, and that step belongs in its story.
        if self.focus.windows.iter().any(|own| walk.watermark_of(own.window.key_id()) >= own.window.end()) {
            (walk, outliner) = (self.walk()?, Outliner::new(self));
        }
        while outliner.needs_each_step(walk.simulation.events_read())
            && let Some(moment) = walk.step_until(None)?
        {
            outliner.see(&moment);
        }
        // An adjustment or a batch may still change a window, however much later.
        walk.skip_to(usize::MAX, |handled, emissions| outliner.skim(&handled, &emissions))?;
        let Outliner { mut outline, last_words, .. } = outliner;
        outline.major.extend(last_words.into_values());
        outline.aids = Aid::all_of(&walk.simulation.accounts().scores(), self.entry.setting.kind.family);
        outline.has_key_watermarks = walk.simulation.has_key_watermarks();
        Ok(outline)
    }

    /// A moment for each of `positions`, which must be in order. They may be those of another setting's steps.
    pub fn moments(self, positions: &[Position]) -> Result<Vec<Moment>> {
        let Self { trial, focus, .. } = self;
        let mut walk = self.walk()?;
        let record = |&position: &Position| {
            let (mut handled, mut emissions) = (Vec::new(), Vec::new());
            let mut keep = |events: Vec<Handled>, published: Vec<Emission>| {
                handled.extend(events.into_iter().filter(|event| focus.events.contains(&event.row)));
                emissions.extend(published.into_iter().filter(|emission| focus.shows(trial, &emission.window)));
            };
            let read_before = walk.simulation.events_read();
            walk.skip_to(position.arrived.saturating_sub(1), &mut keep)?;
            let (mut watermark_met, mut waited) = (None, 0);
            while let Some(moment) = walk.step_until(Some(position))? {
                if moment.position() == position && watermark_met.is_none() {
                    (watermark_met, waited) = (Some(moment.watermark_before), moment.waited);
                }
                keep(moment.handled, moment.emissions);
            }
            let mut open = if focus.has_windows() { walk.simulation.running_results(focus.key) } else { Vec::new() };
            open.retain(|(window, _)| focus.shows(trial, window));
            let state = walk.at_rest(position);
            let watermark_before = watermark_met.unwrap_or(state.watermark);
            Ok(Moment { watermark_before, read_before, waited, open, handled, emissions, ..state })
        };
        positions.iter().map(record).collect()
    }
}

struct Outliner<'a> {
    recorder: Recorder<'a>,
    outline: Outline,
    /// For each shown window that has an emission, where its latest is.
    last_words: BTreeMap<Window, Position>,
    idle_timers: usize,
}

impl<'a> Outliner<'a> {
    fn new(recorder: Recorder<'a>) -> Self {
        let stories = recorder.focus.windows.iter().map(|own| Story::new(recorder.trial, own)).collect();
        let outline = Outline { stories, ..Outline::default() };
        Self { recorder, outline, last_words: BTreeMap::new(), idle_timers: 0 }
    }

    /// Whether the focus is still being played out, once so many events have been read.
    fn is_playing(&self, read: usize) -> bool {
        let Focus { arrivals, other_windows, .. } = self.recorder.focus;
        *other_windows == OtherWindows::All
            || read < arrivals.end
            || !self.outline.stories.iter().all(Story::is_answered)
    }

    fn needs_each_step(&self, read: usize) -> bool {
        self.is_playing(read) || self.outline.stories.iter().any(|story| story.closed_by.is_none())
    }

    /// Gives whether the emission is of a shown window.
    fn note(&mut self, emission: &Emission, position: impl FnOnce() -> Position) -> bool {
        if !self.recorder.focus.shows(self.recorder.trial, &emission.window) {
            return false;
        }
        let position = position();
        let is_first = self.last_words.insert(emission.window.identity(), position).is_none();
        self.outline.major.extend((is_first || emission.value.is_none()).then_some(position));
        true
    }

    /// Takes in many steps at once. Their emissions are placed after all that arrives at the same instant.
    fn skim(&mut self, handled: &[Handled], emissions: &[Emission]) {
        let trial = self.recorder.trial;
        self.outline.stories.iter_mut().for_each(|story| story.skim(trial, handled, emissions));
        for emission in emissions {
            let step = if emission.kind == EmissionKind::Flush { Step::Stop } else { Step::Timer };
            self.note(emission, || Position::at_the_end_of(&trial.stream, emission.at, step));
        }
    }

    fn see(&mut self, moment: &Moment) {
        let Recorder { trial, focus, .. } = self.recorder;
        let position = moment.position();
        let read_before = moment.read_before;
        let is_playing = read_before >= focus.arrivals.start && self.is_playing(read_before);
        let closed = |stories: &[Story]| stories.iter().filter(|story| story.closed_by.is_some()).count();
        let closed_before = closed(&self.outline.stories);
        self.outline.stories.iter_mut().for_each(|story| story.see(trial, moment));
        let published = moment.emissions.iter().filter(|emission| self.note(emission, || position)).count();
        if !is_playing {
            return;
        }
        let has_acted = published > 0 || moment.handled.iter().any(|event| focus.events.contains(&event.row));
        let has_moved = moment.watermark > moment.watermark_before && !moment.trails_clock();
        if moment.step == Step::Stop || closed(&self.outline.stories) > closed_before {
            self.outline.major.insert(position);
        }
        match moment.step {
            Step::Timer if !has_acted && !has_moved => {}
            Step::Timer if !has_acted => {
                self.idle_timers += 1;
                // The last one stays, as the next step meets its watermark.
                if self.idle_timers > MOST_IDLE_TIMERS {
                    self.outline.minor.pop();
                }
                self.outline.minor.push(position);
            }
            step => {
                self.idle_timers = 0;
                let is_worth_a_look = match step {
                    // The reader looks at the arrivals anyway.
                    Step::Event(_) => has_acted && moment.turn != Turn::Prompt,
                    _ => has_acted || has_moved,
                };
                self.outline.minor.extend(is_worth_a_look.then_some(position));
            }
        }
    }
}
