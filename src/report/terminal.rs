//! The short table that answers the question.

use std::fmt;

use comfy_table::{CellAlignment, Row, Table, presets};
use straggler_core::error::shortened;
use straggler_core::score::{Score, Scores};
use straggler_core::units::percent;

use crate::experiment::Scoreboard;
use crate::experiment::findings::{Findings, shown_latency};

pub const WIDTH: usize = 100;

/// A table without rules, whose columns are two spaces apart.
pub fn plain_table(header: impl Into<Row>, rows: impl IntoIterator<Item = impl Into<Row>>) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
    }
    table
}

/// A plain table whose columns from `first_number` on are aligned to the right.
pub fn columns(
    header: impl IntoIterator<Item = impl ToString>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
    first_number: usize,
) -> String {
    let rows = rows.into_iter().map(|row| row.into_iter().map(|cell| shortened(&cell, 400)));
    let mut table = plain_table(header.into_iter().map(|name| name.to_string()), rows);
    table.column_iter_mut().skip(first_number).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}

/// Text in lines that fit a terminal.
pub fn wrapped(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation))
}

fn cell(scores: &Scores, score: Score) -> String {
    scores[score].map_or("-".into(), |value| score.unit().show(value))
}

/// What each handler's best setting does to the worker.
fn worker_table(findings: &Findings<'_>) -> String {
    let rows = findings.curves.iter().map(|curve| {
        let show = |score| cell(&curve.best.mean, score);
        [curve.shown_name(), show(Score::Load), show(Score::QueueMean), show(Score::PeakBacklog)]
    });
    columns(["handler", "worker's load", "mean wait in its queue", "most events waiting"], rows, 1)
}

/// How the intervals of each handler's best setting fare, if any has some.
fn interval_table(findings: &Findings<'_>) -> Option<String> {
    let curves = Vec::from_iter(findings.curves.iter().filter(|curve| curve.best.mean[Score::Coverage].is_some()));
    let rows = curves.iter().map(|curve| {
        let show = |score| cell(&curve.best.mean, score);
        [curve.shown_name(), show(Score::Coverage), show(Score::IntervalScore)]
    });
    (!curves.is_empty()).then(|| columns(["handler", "intervals that hold the truth", "interval score"], rows, 1))
}

/// Each handler's best setting.
fn main_table(findings: &Findings<'_>) -> String {
    let has_pairs = findings.summary.variant.has_pairs;
    let rows = findings.curves.iter().map(|curve| {
        let scores = &curve.best.mean;
        let show = |score| cell(scores, score);
        let within = |score: Score| scores[score].map_or("-".into(), |share| curve.best.goal.show(share));
        let padding = curve.best.standing().padding().map(|bias| format!(" ({} high)", percent(bias)));
        let mark = match scores.disqualification() {
            Some(why) => format!(" ! {why}"),
            None => if curve.is_accurate { "" } else { " *" }.into(),
        };
        let worst = scores.neglected_key().map(|worst| format!(" (worst key {})", percent(worst)));
        [
            curve.shown_name() + &mark,
            shortened(&curve.best.setting.tag, 40),
            shown_latency(curve.best),
            within(Score::FirstWithin) + &worst.unwrap_or_default(),
            show(if has_pairs { Score::Recall } else { Score::FirstError }) + &padding.unwrap_or_default(),
            within(Score::FinalWithin),
            show(Score::Dropped),
            show(Score::Revisions),
            show(Score::PeakState),
            show(Score::Work),
            show(Score::Bookkeeping),
        ]
    });
    let header = [
        "\nhandler",
        "\nsetting",
        "\nlatency",
        "first\nwithin",
        if has_pairs { "\nrecall" } else { "first\nerror" },
        "final\nwithin",
        "dropped\nevents",
        "\nrevisions",
        "peak\nstate",
        "\nwork",
        "book-\nkeeping",
    ];
    columns(header, rows, 2)
}

/// What the marks and the columns of the main table mean.
fn footnotes(findings: &Findings<'_>) -> Vec<String> {
    let marks = [
        (None, "* Never accurate enough; this is its most accurate setting."),
        (
            Some("overloaded"),
            "! Overloaded: its work takes longer than the stream lasts, so it falls ever further behind.",
        ),
        (
            Some("stalled"),
            "! Many of its windows were still waiting when the clock stopped. The overdue ones are misses.",
        ),
    ];
    let is_used =
        |why| findings.curves.iter().any(|curve| !curve.is_accurate && curve.best.mean.disqualification() == why);
    let mut notes: Vec<_> = marks.into_iter().filter(|(why, _)| is_used(*why)).map(|(_, note)| note.into()).collect();
    notes.extend(findings.notes());
    if findings.summary.variant.has_pairs {
        notes.push(
            "Recall is the share of true pairs that came out. `Within` also counts false pairs as misses.".into(),
        );
    }
    notes.push("Work leaves out sorting and the handlers' statistics. Bookkeeping counts those.".into());
    notes
}

impl fmt::Display for Scoreboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", shortened(&self.layout.title, 200))?;
        for summary in &self.summaries() {
            let findings = Findings::of(summary);
            writeln!(f, "\n{}", findings.subject())?;
            writeln!(f, "Of the settings tried, each handler's fastest with {}:\n", findings.goal())?;
            writeln!(f, "{}\n", main_table(&findings))?;
            if findings.shows_processing() {
                writeln!(f, "{}\n", worker_table(&findings))?;
            }
            interval_table(&findings).iter().try_for_each(|table| writeln!(f, "{table}\n"))?;
            writeln!(f, "{}\n\n{}", footnotes(&findings).join("\n"), findings.headline())?;
            findings.hindsight().iter().try_for_each(|sentence| writeln!(f, "{sentence}"))?;
            findings.coincidences().iter().try_for_each(|sentence| writeln!(f, "{sentence}"))?;
        }
        Ok(())
    }
}
