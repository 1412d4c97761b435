//! A table of bars: what each handler pays to meet the goal.

use straggler_plot::style::{Colour, INK};
use straggler_plot::{Bar, BarColumn, BarRow, BarTable, Body, Figure};

use super::curves::{MOST_LABELLED, framed};
use crate::experiment::Layout;
use crate::experiment::findings::{Cost, Curve, Findings};
use crate::styles::styles;

pub(super) fn scorecard(layout: &Layout, findings: &Findings<'_>) -> Figure {
    let shown = || findings.curves.iter().take(MOST_LABELLED);
    let costs = findings.costs();
    let bar = |curve: &Curve<'_>, Cost { score, .. }: Cost, colour: Colour| {
        let cost_of = |curve: &Curve<'_>| curve.best.mean[curve.best.judged(score)];
        let largest = shown().filter_map(cost_of).fold(0.0, f64::max);
        let cost = cost_of(curve);
        Bar {
            text: cost.map_or("-".into(), |cost| score.unit().show(cost)),
            share: cost.filter(|_| largest > 0.0).map_or(0.0, |cost| cost.max(0.0) / largest),
            colour,
            note: String::new(),
            is_marked: false,
        }
    };
    let rows = shown().zip(styles(findings)).map(|(curve, style)| BarRow {
        name: curve.full_name(),
        detail: curve.best.setting.tag.clone(),
        warning: curve.best.standing().doubts().join("; "),
        colour: style.colour,
        bars: costs.iter().map(|&cost| bar(curve, cost, style.colour)).collect(),
    });
    let columns = costs
        .iter()
        .map(|&Cost { title, meaning, .. }| BarColumn { title: title.into(), meaning, colour: INK })
        .collect();
    let title = format!("What each handler pays to get {}", findings.goal());
    let mut figure = framed(layout, findings, title, Body::Bars(BarTable { columns, rows: rows.collect() }));
    let or_else =
        if findings.curves.iter().all(|curve| curve.is_accurate) { "" } else { ", or else its most accurate" };
    figure.subtitle = format!("Each is at its fastest setting that meets this goal{or_else}. Less is better.");
    figure.notes.push("A full bar is the largest in its column, however small that is.".into());
    figure.notes.extend(findings.notes());
    let left_out = findings.curves.len().saturating_sub(MOST_LABELLED);
    figure.notes.extend((left_out > 0).then(|| format!("It leaves out {left_out} more handlers; see summary.csv.")));
    figure
}
