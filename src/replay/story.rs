//! The story of one window under one setting: what it published, what it missed, and what closed it.

use std::collections::BTreeMap;
use std::ops::Range;

use straggler_core::engine::Step;
use straggler_core::operator::{Emission, Fate, Following, Handled};
use straggler_core::query::{Query, Value, Window};
use straggler_core::time::Nanos;

use super::walk::Moment;
use super::words::is_right;
use crate::experiment::Trial;

pub struct Story {
    pub window: Window,
    /// `None` for a spurious window.
    pub truth: Option<Value>,
    /// How many events belong in it.
    pub events: usize,
    pub emissions: Vec<Emission>,
    /// Its events that the first result lacks, and the repeats that it has.
    pub missed: Vec<Handled>,
    pub repeats: Vec<usize>,
    /// The step at which the watermark reached its end.
    pub closed_by: Option<Moment>,
    /// The rule that answered it or gave up on it, if the handler chooses among several.
    pub following: Option<Following>,
    /// How long past its end each source held the watermark back.
    pub held_by: BTreeMap<usize, Nanos>,
    /// From when someone may be waiting for it. In a backfill, that is long after its end.
    pub due: Nanos,
    holder: Option<Holder>,
    /// From the first of its events to arrive, to the last.
    rows: Range<usize>,
}

/// The source that holds the watermark back.
#[derive(Clone, Copy)]
struct Holder {
    source: usize,
    since: Nanos,
}

/// A window, true or not, with the rows of the events that belong in it, repeats too.
pub struct FollowedWindow {
    pub window: Window,
    pub members: Vec<usize>,
}

impl FollowedWindow {
    /// Its members are looked for among these rows, which are in order.
    pub fn among(trial: &Trial<'_>, window: Window, rows: impl IntoIterator<Item = usize>) -> Self {
        Self { members: rows.into_iter().filter(|&row| belongs(trial, &window, row)).collect(), window }
    }
}

fn belongs(trial: &Trial<'_>, window: &Window, index: usize) -> bool {
    let row = trial.stream.rows.at(index);
    if let Query::Grid(query) = &trial.variant.query {
        if !query.reads(row.source) {
            return false;
        } else if let Some(rollup) = query.rollup {
            let goes_there = |first_stage| rollup.window(rollup.number_for(query.grid.end(first_stage))) == *window;
            return query.grid.windows(row.time).any(goes_there);
        }
    }
    match window.matched_rows() {
        None => row.key == window.key_id() && (window.start()..window.end()).contains(&row.time),
        Some(rows) => rows.contains(&(index as u32)),
    }
}

impl Story {
    /// A story that has not begun.
    pub(super) fn new(trial: &Trial<'_>, FollowedWindow { window, members }: &FollowedWindow) -> Self {
        let first_arrival = members.first().map_or(window.start(), |&row| trial.stream.rows.at(row).arrival);
        Self {
            truth: trial.truth.value(window).cloned(),
            events: members.iter().filter(|&&row| !trial.stream.is_repeat(row)).count(),
            due: window.end().max(first_arrival),
            window: window.clone(),
            rows: members.first().map_or(0, |row| *row)..members.last().map_or(0, |row| row + 1),
            emissions: Vec::new(),
            missed: Vec::new(),
            repeats: Vec::new(),
            closed_by: None,
            following: None,
            held_by: BTreeMap::new(),
            holder: None,
        }
    }

    pub fn last_value(&self) -> Option<&Value> {
        self.emissions.last()?.value.as_ref()
    }

    pub fn ends_right(&self) -> bool {
        is_right(self.last_value(), self.truth.as_ref())
    }

    /// Whether it has closed, or has had a result.
    pub(super) fn is_answered(&self) -> bool {
        self.closed_by.is_some() || !self.emissions.is_empty()
    }

    /// Takes in steps that are not looked at one by one: those before its events come, or after it is answered.
    pub(super) fn skim(&mut self, trial: &Trial<'_>, handled: &[Handled], emissions: &[Emission]) {
        self.take(trial, handled, emissions, self.is_answered());
    }

    fn take(&mut self, trial: &Trial<'_>, handled: &[Handled], emissions: &[Emission], is_answered: bool) {
        let own =
            handled.iter().filter(|event| self.rows.contains(&event.row) && belongs(trial, &self.window, event.row));
        for &Handled { row, fate } in own {
            match (trial.stream.is_repeat(row), is_answered || matches!(fate, Fate::Dropped | Fate::Duplicate)) {
                (false, true) => self.missed.push(Handled { row, fate }),
                (true, false) => self.repeats.push(row),
                _ => {}
            }
        }
        self.emissions.extend(emissions.iter().filter(|emission| self.window.is_same_as(&emission.window)).cloned());
    }

    /// Takes in the next step of the simulation.
    pub(super) fn see(&mut self, trial: &Trial<'_>, moment: &Moment) {
        // With a watermark for each key, another key's says nothing of this window.
        let is_own_watermark = moment.key.is_none_or(|key| key == self.window.key_id());
        let late_from = self.window.end().saturating_add(i64::from(self.window.is_match()));
        let is_late = self.is_answered() || (is_own_watermark && moment.watermark_before >= late_from);
        self.take(trial, &moment.handled, &moment.emissions, is_late);
        if !is_late && self.following.is_none() && (self.is_answered() || !self.missed.is_empty()) {
            self.following = moment.following.clone().filter(|_| moment.step != Step::Stop);
        }
        if self.closed_by.is_none() {
            if let Some(Holder { source, since }) = self.holder.filter(|_| moment.now > self.due) {
                let held = self.held_by.entry(source).or_default();
                *held = held.saturating_add(moment.now.saturating_sub(self.due.max(since)));
            }
            self.holder = moment.held_by.map(|source| Holder { source, since: moment.now });
            self.closed_by = (is_own_watermark && moment.watermark >= self.window.end()).then(|| moment.clone());
        }
    }
}
