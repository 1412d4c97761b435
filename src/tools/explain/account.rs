//! What `explain` asks of the recorder: the stories of some windows, and the steps to show with them.

use std::collections::BTreeSet;

use straggler_core::engine::Reads;
use straggler_core::error::Result;
use straggler_core::query::Window;
use straggler_core::score::Scores;
use straggler_core::score::verdict::Aid;
use straggler_core::time::Nanos;

use crate::experiment::{Monitor, Trial};
use crate::replay::{Focus, FollowedWindow, Moment, OtherWindows, Recorder, Story, sample};
use crate::scenario::Entry;

/// A figure has room for about so many arrivals, and for so many other steps.
const MOST_ARRIVALS: usize = 1200;
const MOST_MINOR_STEPS: usize = 300;
/// So many of a window's missed events are drawn, whether or not the sample has them.
const MOST_MISSED: usize = 200;

/// What one setting made of the stream, and of each window that is explained.
pub(super) struct Account<'a> {
    trial: &'a Trial<'a>,
    monitor: &'a Monitor,
    pub entry: &'a Entry,
    pub scores: Scores,
    pub reads: Reads<'a>,
    pub stories: Vec<Story>,
    /// The most events that it held around those windows.
    pub most_held: usize,
    /// The steps around the first of them, thinned for a figure.
    pub moments: Vec<Moment>,
}

impl<'a> Account<'a> {
    pub fn new(trial: &'a Trial<'a>, entry: &'a Entry, scores: Scores, monitor: &'a Monitor) -> Result<Self> {
        let reads = trial.reads(entry, monitor)?;
        Ok(Self { trial, monitor, entry, scores, reads, stories: Vec::new(), most_held: 0, moments: Vec::new() })
    }

    /// A `name` of the setting that says what it uses besides the events.
    pub fn marked(&self, name: &str) -> String {
        Aid::marked(name, &Aid::all_of(&self.scores, self.entry.setting.kind.family))
    }

    /// All but those of spurious windows that only other settings published.
    pub fn own_stories(&self) -> impl Iterator<Item = &Story> {
        self.stories.iter().filter(|story| story.truth.is_some() || !story.emissions.is_empty())
    }

    /// Every step, but for timers that changed nothing.
    pub fn every_step(&self) -> Result<Vec<Moment>> {
        let Self { trial, entry, monitor, ref reads, .. } = *self;
        let arrivals = 0..trial.stream.rows.len();
        let focus =
            Focus { other_windows: OtherWindows::All, events: arrivals.clone().collect(), arrivals, ..Focus::NONE };
        let recorder = Recorder { trial, entry, focus: &focus, monitor };
        let events = focus.events.iter().map(|&row| reads.position_of(row));
        let outline = recorder.outline()?;
        let positions = outline.positions(usize::MAX).chain(events).chain(reads.positions_of_heartbeats());
        recorder.moments(&Vec::from_iter(BTreeSet::from_iter(positions)))
    }

    pub fn add_story(&mut self, window: &Window) -> Result<()> {
        let Self { trial, entry, monitor, ref reads, .. } = *self;
        let rows = &trial.stream.rows;
        let followed = FollowedWindow::among(trial, window.clone(), 0..rows.len());
        let first_arrival = followed.members.first().map_or(window.start(), |&row| rows.at(row).arrival);
        let last_arrival = followed.members.last().map_or(window.end(), |&row| rows.at(row).arrival);
        let margin = window.end().saturating_sub(window.start()).max(1) / 2;
        // In a backfill, the window's end lies long before anything that happens to it.
        let earliest = window.end().max(first_arrival.saturating_sub(margin.saturating_mul(8)));
        let from = first_arrival.min(earliest).saturating_sub(margin);
        let arrivals_until =
            |to: Nanos| rows.arrived_by(from.saturating_sub(1))..rows.arrived_by(to.saturating_add(margin));

        let arrivals = arrivals_until(last_arrival.max(window.end()));
        let mut focus = Focus { key: Some(window.key_id()), windows: vec![followed], arrivals, ..Focus::NONE };
        let mut outline = Recorder { trial, entry, focus: &focus, monitor }.outline()?;
        let story = outline.stories.remove(0);

        let closing = story.closed_by.as_ref().map(Moment::position);
        let last_read = focus.windows[0].members.last().map_or(last_arrival, |&row| reads.time_of(row));
        let last = closing.map_or(Nanos::MAX, |closing| closing.now.max(last_read));
        let missed = story.missed.iter().take(MOST_MISSED).map(|event| event.row);
        let read = arrivals_until(last).take_while(|&row| reads.time_of(row) <= last.saturating_add(margin));
        focus.events = sample(&Vec::from_iter(read), MOST_ARRIVALS).chain(missed).collect();
        let events = focus.events.iter().map(|&row| reads.position_of(row));
        let positions = outline.positions(MOST_MINOR_STEPS).chain(closing).chain(events);
        let shown = BTreeSet::from_iter(positions.filter(|at| (from..=last.saturating_add(margin)).contains(&at.now)));
        let moments = Recorder { trial, entry, focus: &focus, monitor }.moments(&Vec::from_iter(shown))?;
        self.most_held = moments.iter().map(|moment| moment.held).fold(self.most_held, usize::max);
        if self.stories.is_empty() {
            self.moments = moments;
        }
        self.stories.push(story);
        Ok(())
    }
}
