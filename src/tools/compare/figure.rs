//! Each handler's latency as a ratio: with its interval for a few workloads, and as a shade for many.

use straggler_core::score::Unit;
use straggler_core::units::{human_duration, rounded};
use straggler_plot::geometry::xy;
use straggler_plot::style::{GREY, INK, SILVER, Style};
use straggler_plot::{Axis, Body, Cell, Figure, Label, Matrix, MatrixRow, Panel, Point, Quantity, Series};

use super::overview::{Outcome, Overview, Record, TOTALS};
use super::{Comparison, Estimate, Workload};
use crate::figures::axes;
use crate::styles::{curve_style, family_colour};

/// A handler that is twice as slow as the fastest keeps a third of the shade.
const FADING: f64 = 1.6;

fn times(ratio: f64) -> String {
    format!("{}×", rounded(ratio, 3))
}

fn panel(workload: &Workload) -> Panel {
    // The headroom is for the labels.
    let across = Axis { log: Some(true), headroom: 0.25, ..Axis::new("Latency ratio", Quantity::Number, times) };
    let rows = workload.ranked();
    let names = rows.iter().rev().map(|row| row.name()).collect();
    let mut panel = Panel::new(workload.full_name(), across, Axis { names, ..axes::of("", Unit::Number) });
    panel.subtitles.push(workload.goal.clone());
    let last = workload.rows.len() as f64 - 1.0;
    panel.series.push(Series::unseen([xy(1.0, 0.0), xy(1.0, last)]));
    panel.series.push(Series::guide(
        Style { colour: SILVER, dashes: None, ..Style::guide() },
        [xy(1.0, -1.0), xy(1.0, last + 1.0)],
    ));
    for (row, place) in rows.iter().rev().zip((0..).map(f64::from)) {
        let ratio = workload.ratio(row);
        let at = xy(ratio.map_or(1.0, |ratio| ratio.mean), place);
        // On a log axis, an interval that came near zero would flatten all else.
        let spread = xy(ratio.map_or(0.0, Estimate::half).min(0.9 * at.x), 0.0);
        if ratio.is_some() {
            let style = Style { size: 6.0, ..curve_style(row.family, &row.kind, 0) };
            let point = Point { at, spread, is_doubtful: !row.doubts.is_empty() };
            panel.series.push(Series { style, points: vec![point], is_guide: false });
        }
        let wordings = match (row.choice().map(|choice| human_duration(choice.latency.mean)), ratio) {
            (Some(latency), Some(ratio)) => vec![format!("{}, {latency}", times(ratio.mean)), times(ratio.mean)],
            (Some(latency), None) => vec![latency],
            (None, _) => row
                .doubts
                .iter()
                .take(1)
                .flat_map(|doubt| [doubt, doubt.split(':').next().unwrap_or(doubt), "misses"])
                .map(Into::into)
                .collect(),
        };
        let wordings = wordings.into_iter().map(|wording| vec![wording]).collect();
        // Beside the interval's end, a label needs no line to its point, which would look like a longer interval.
        let anchors = [spread.x, -spread.x].map(|by| xy(at.x + by, place)).into();
        panel.labels.push(Label {
            wordings,
            anchors,
            ..Label::beside(at, "", if ratio.is_some() { INK } else { GREY })
        });
    }
    panel
}

pub(super) fn panels(comparison: &Comparison) -> Figure {
    let panels: Vec<_> = comparison.workloads.iter().map(panel).collect();
    let has_doubts =
        panels.iter().flat_map(|panel| &panel.series).flat_map(|series| &series.points).any(|point| point.is_doubtful);
    let mut figure = Figure::new("", format!("Latency over that of {}", comparison.reference()), panels.into());
    figure.notes.push("Each at its best setting. Bars are 95% intervals.".into());
    figure.notes.extend(comparison.notes());
    figure.notes.extend(has_doubts.then(|| "✕ has a caveat, which the table gives.".into()));
    figure
}

/// The mean's interval is left to the table.
fn in_figure([ratio, _, memory, revisions]: &[String; 4]) -> [String; 3] {
    [ratio, memory, revisions].map(Clone::clone)
}

pub(super) fn matrix(overview: Overview) -> Figure {
    let shaded = |outcome: &Outcome| Cell {
        text: outcome.brief.clone(),
        shade: outcome.lag.map(|lag| libm::pow(lag, -FADING)),
        is_marked: outcome.is_fastest,
    };
    let plain = |text: &String| Cell { text: text.clone(), shade: None, is_marked: false };
    let row = |row: &Record| MatrixRow {
        name: row.name.clone(),
        colour: family_colour(row.family),
        cells: row.outcomes.iter().map(shaded).chain(in_figure(&row.totals).iter().map(plain)).collect(),
    };
    let matrix = Matrix {
        columns: [overview.workloads.clone(), in_figure(&TOTALS.map(String::from)).into()].concat(),
        rows: overview.rows.iter().map(row).collect(),
    };
    let mut figure = Figure::new("", &overview.title, Body::Matrix(matrix));
    figure.notes = overview.footer("Darker is faster, and a name has its family's colour. Underlined");
    figure
}
