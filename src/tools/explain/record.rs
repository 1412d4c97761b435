//! Records what a setting did: every step of a small stream, or the story of one window.

use crate::engine::Step;
use crate::error::Result;
use crate::experiment::Trial;
use crate::experiment::replay::{Moment, Story, Walk, members};
use crate::operator::Handled;
use crate::query::Window;
use crate::scenario::Entry;
use crate::time::Nanos;

/// Of timers in a row that only move the watermark, so many are shown. A long gap in time may hold millions.
const MOST_IDLE_TIMERS: usize = 10;

/// Every step, but for timers that changed nothing.
pub(super) fn steps(trial: &Trial<'_>, entry: &Entry) -> Result<Vec<Moment>> {
    let (mut walk, mut moments, mut idle_timers) = (Walk::new(trial, entry, None)?, Vec::new(), 0);
    while let Some(moment) = walk.next()? {
        let is_idle = moment.step == Step::Timer && moment.emissions.is_empty() && moment.handled.is_empty();
        if is_idle && (moment.trails_clock || moment.watermark_before == moment.watermark) {
            continue;
        }
        idle_timers = if is_idle { idle_timers + 1 } else { 0 };
        if idle_timers > MOST_IDLE_TIMERS {
            // The last one stays, as the next step meets its watermark.
            moments.pop();
        }
        moments.push(moment);
    }
    Ok(moments)
}

/// A window's story, and the steps around it, thinned for a figure.
pub(super) struct Scene {
    pub story: Story,
    pub moments: Vec<Moment>,
}

pub(super) fn scene(trial: &Trial<'_>, entry: &Entry, window: Window) -> Result<Scene> {
    const MOST_MOMENTS: usize = 1500;
    let members = members(trial, &window);
    let arrival = |row: &usize| trial.stream.rows.at(*row).arrival;
    let (first_arrival, last_arrival) =
        (members.first().map_or(window.start, arrival), members.last().map_or(window.end, arrival));
    let margin = window.end.saturating_sub(window.start).max(1) / 2;
    let mut walk = Walk::new(trial, entry, Some(window.key))?;
    let mut story = Story::new(trial, window, &members);
    let earliest = story.window.end.max(story.due.saturating_sub(margin.saturating_mul(8)));
    let shown_from = first_arrival.min(earliest).saturating_sub(margin);
    let (mut moments, mut seen, mut stride) = (Vec::new(), 0usize, 1);
    while let Some(moment) = walk.next()? {
        story.see(trial, &moment);
        let shown_to =
            story.closed_by.as_ref().map_or(Nanos::MAX, |closer| closer.now.max(last_arrival).saturating_add(margin));
        if !(shown_from..=shown_to).contains(&moment.now) {
            continue;
        }
        let is_special = |moment: &Moment| {
            let was_missed = |event: &Handled| story.missed.iter().take(200).any(|missed| missed.row == event.row);
            moment.emissions.iter().any(|emission| story.is_about(emission)) || moment.handled.iter().any(was_missed)
        };
        seen += 1;
        if seen.is_multiple_of(stride) || is_special(&moment) {
            moments.push(moment);
        }
        if moments.len() > MOST_MOMENTS + story.emissions.len() {
            let mut keep = false;
            moments.retain(|moment| {
                keep = !keep;
                keep || is_special(moment)
            });
            stride *= 2;
        }
    }
    Ok(Scene { story, moments })
}
