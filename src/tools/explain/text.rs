//! The table of steps and the story of a window, for a terminal of 100 columns.

use comfy_table::ContentArrangement;
use indexmap::IndexMap;
use straggler_core::engine::{Reads, Step};
use straggler_core::operator::Handled;
use straggler_core::units::counted;

use crate::replay::narration::{self, Deed};
use crate::replay::words::{Words, duration, fate, is_right};
use crate::replay::{Moment, Story};
use crate::report::terminal::{WIDTH, plain_table, wrapped};

const LISTED: usize = 20;

/// Cells that are too long for the terminal are folded.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    plain_table(header, rows).set_content_arrangement(ContentArrangement::Dynamic).set_width(WIDTH as u16).trim_fmt()
}

/// What the handler did at one step, and then what came out, a line each.
fn consequences(words: &Words<'_>, moment: &Moment) -> String {
    let (outputs, actions): (Vec<_>, Vec<_>) =
        narration::deeds(words, moment, true).into_iter().partition(|deed| matches!(deed, Deed::Publishes(_)));
    let [outputs, actions] = [outputs, actions]
        .map(|deeds| Vec::from_iter(deeds.iter().filter_map(|deed| deed.in_brief(words, moment.now))));
    (!actions.is_empty()).then(|| actions.join("; ")).into_iter().chain(outputs).collect::<Vec<_>>().join("\n")
}

pub(super) fn steps(words: &Words<'_>, moments: &[Moment]) -> String {
    let rows = moments.iter().map(|moment| {
        let (what, happened) = match moment.step {
            Step::Event(row) => (words.event_in_brief(row), words.time(words.stream.rows.at(row).time)),
            step => (words.step(step), String::new()),
        };
        [words.time(moment.now), what, happened, words.watermark(moment.watermark, moment), consequences(words, moment)]
    });
    let whose = if moments.iter().any(|moment| moment.key.is_some()) { "its key's watermark" } else { "watermark" };
    let clock = if words.trial.variant.processing.is_instant() { "arrival" } else { "clock" };
    let table = table([clock, "event", "happened", whose, "what follows"], rows);

    let mut last_words: IndexMap<_, _> =
        words.trial.truth.windows.iter().map(|(window, _)| (window.identity(), (window, None))).collect();
    for emission in moments.iter().flat_map(|moment| &moment.emissions) {
        let (_, last) = last_words.entry(emission.window.identity()).or_insert((&emission.window, None));
        *last = Some(emission);
    }
    last_words.retain(|_, (window, last)| {
        !is_right(last.and_then(|last| last.value.as_ref()), words.trial.truth.value(window))
    });
    let line = |&(window, last)| wrapped(&format!("- {}: {}.", words.window(window), words.ending(window, last)));
    let wrong = Vec::from_iter(last_words.values().map(line));
    if wrong.is_empty() {
        format!("{table}\n\nIn the end, every result is right.")
    } else {
        format!("{table}\n\nIn the end, these are wrong:\n{}", wrong.join("\n"))
    }
}

pub(super) fn story(words: &Words<'_>, story: &Story, reads: &Reads<'_>) -> String {
    let truth = story.truth.as_ref().map(|truth| format!(", truth {}", words.value(truth))).unwrap_or_default();
    let events = counted(story.events as u64, "event");
    let mut lines = vec![format!("Window {}: {events}{truth}.", words.window(&story.window))];
    lines.extend(narration::results(words, &Vec::from_iter(&story.emissions), |value| words.value(value)));
    lines.extend(narration::causes(words, story));
    let mut lines: Vec<_> = lines.iter().map(|line| wrapped(line)).collect();
    if story.missed.is_empty() {
        lines.push("It missed none of its events.".into());
        return lines.join("\n");
    }
    let rows = story.missed.iter().take(LISTED).map(|&Handled { row: index, fate: how }| {
        let row = words.stream.rows.at(index);
        let [happened, arrived] = [row.time, row.arrival].map(|time| words.time(time));
        let wait = i128::from(reads.time_of(index)) - i128::from(row.arrival);
        let waited =
            if wait > 0 { format!(", after it waited {} for the worker", duration(wait)) } else { String::new() };
        [words.event_in_brief(index), happened, arrived, duration(row.delay()), format!("{}{waited}", fate(how))]
    });
    let table = table(["event", "happened", "arrival", "delay", "fate"], rows);
    lines.push(format!("It missed {}:\n\n{table}", counted(story.missed.len() as u64, "event")));
    if let more @ 1.. = story.missed.len().saturating_sub(LISTED) {
        lines.push(format!("and {more} more; `run --detail` lists every event's fate"));
    }
    lines.join("\n")
}
