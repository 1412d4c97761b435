//! The short table that answers the question.

use std::fmt;

use comfy_table::{CellAlignment, Table, presets};
use straggler_core::error::shortened;
use straggler_core::score::{Score, Scores};
use straggler_core::units::percent;

use crate::experiment::Scoreboard;
use crate::experiment::findings::{Findings, shown_latency};

pub const WIDTH: usize = 100;

/// A table without rules, whose columns from `first_number` on are aligned to the right.
pub fn columns(
    header: impl IntoIterator<Item = impl ToString>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
    first_number: usize,
) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header.into_iter().map(|name| name.to_string()))
        .add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| shortened(&cell, 400))));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if index == 0 { 0 } else { 2 }, 0));
        if index >= first_number {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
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

impl fmt::Display for Scoreboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", shortened(&self.layout.title, 200))?;
        for summary in &self.summaries() {
            let findings = Findings::of(summary);
            let has_pairs = summary.variant.has_pairs;
            writeln!(
                f,
                "\n{}\nOf the settings tried, each handler's fastest with {}:\n",
                findings.subject(),
                findings.goal()
            )?;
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
            writeln!(f, "{}\n", columns(header, rows, 2))?;
            if findings.shows_processing() {
                writeln!(f, "{}\n", worker_table(&findings))?;
            }
            interval_table(&findings).iter().try_for_each(|table| writeln!(f, "{table}\n"))?;
            let short = findings.curves.iter().filter(|curve| !curve.is_accurate);
            let marks = Vec::from_iter(short.map(|curve| curve.best.mean.disqualification()));
            if marks.contains(&None) {
                writeln!(f, "* Never accurate enough; this is its most accurate setting.")?;
            }
            if marks.contains(&Some("overloaded")) {
                writeln!(
                    f,
                    "! Overloaded: its work takes longer than the stream lasts, so it falls ever further behind."
                )?;
            }
            if marks.contains(&Some("stalled")) {
                writeln!(
                    f,
                    "! Many of its windows were still waiting when the clock stopped. The overdue ones are misses."
                )?;
            }
            findings.notes().iter().try_for_each(|note| writeln!(f, "{note}"))?;
            if has_pairs {
                writeln!(
                    f,
                    "Recall is the share of true pairs that came out. `Within` also counts false pairs as misses."
                )?;
            }
            writeln!(f, "Work leaves out sorting and the handlers' statistics. Bookkeeping counts those.\n")?;
            writeln!(f, "{}", findings.headline())?;
            findings.hindsight().iter().try_for_each(|sentence| writeln!(f, "{sentence}"))?;
            findings.coincidences().iter().try_for_each(|sentence| writeln!(f, "{sentence}"))?;
        }
        Ok(())
    }
}
