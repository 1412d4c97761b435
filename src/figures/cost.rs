//! What each setting costs besides latency.

use straggler_core::score::{Score, Unit};
use straggler_core::units::grouped;
use straggler_plot::{Figure, Panel};

use super::curves::{Line, caveats, framed, overlay};
use crate::experiment::Layout;
use crate::experiment::findings::{Curve, Findings};
use crate::figures::axes;
use crate::styles::styles;

pub(super) fn cost(layout: &Layout, findings: &Findings<'_>) -> Figure {
    let costs = [
        (Score::PeakState, "Memory", "Entries, at most"),
        (Score::Revisions, "Revisions of published results", "Revisions"),
        (Score::Work, "Work, without sorting or statistics", "Updates"),
        (Score::Bookkeeping, "Bookkeeping: sorting and statistics", "Steps"),
    ];
    let panels = costs.map(|(score, title, unit)| {
        let latency = axes::of(Score::WaitingMean.title(), Unit::Seconds);
        let mut panel = Panel::new(title, latency, axes::of(unit, Unit::Number));
        let styled = findings.curves.iter().zip(styles(findings));
        let lines: Vec<_> =
            styled.map(|(curve, style)| Line::of_scores(curve, style, Score::WaitingMean, score)).collect();
        overlay(&mut panel, &lines);
        panel
    });
    let mut figure = framed(layout, findings, title(findings), Vec::from(panels).into());
    figure.subtitle = format!("The goal is {}.", findings.goal());
    figure.notes.push("An entry is one thing kept: a window's total, a value, a bin or a held event.".into());
    figure.notes.extend(findings.notes());
    figure.notes.extend(caveats(findings));
    figure
}

/// Compares the curves that meet the goal, at their best settings.
fn title(findings: &Findings<'_>) -> String {
    let cost = |curve: &Curve<'_>, score| curve.best.mean.count(score).round() as u64;
    let accurate = || findings.curves.iter().filter(|curve| curve.is_accurate);
    let least = accurate().min_by_key(|curve| cost(curve, Score::PeakState));
    let most = accurate().max_by_key(|curve| cost(curve, Score::PeakState));
    let Some((least, most)) = least.zip(most).filter(|(least, most)| !std::ptr::eq(*least, *most)) else {
        return "What a shorter or longer wait costs".into();
    };
    let [few, many] = [least, most].map(|curve| grouped(cost(curve, Score::PeakState)));
    let reviser =
        accurate().max_by_key(|curve| cost(curve, Score::Revisions)).filter(|curve| cost(curve, Score::Revisions) > 0);
    let revisions = reviser.map(|curve| format!("; {} pays in revisions", curve.shown_name())).unwrap_or_default();
    let [largest, smallest] = [most, least].map(Curve::shown_name);
    format!("To meet the goal, {largest} holds {many} entries and {smallest} only {few}{revisions}")
}
