//! Each handler's latency less the baseline's, with its interval.

use straggler_core::error::shortened;
use straggler_core::kind::Family;
use straggler_core::score::Unit;
use straggler_core::units::counted;
use straggler_plot::geometry::xy;
use straggler_plot::style::{GREY, Style};
use straggler_plot::{Axis, Figure, Label, Panel, Point, Series};

use super::{Comparison, Group, tables};
use crate::figures::axes;
use crate::styles::curve_style;

const MOST_PANELS: usize = 12;

fn panel(group: &Group, baseline: &str) -> Panel {
    let across = Axis { log: Some(false), is_signed: true, ..axes::of("Difference in mean latency", Unit::Seconds) };
    let names = group.rows.iter().rev().map(|row| shortened(&row.handler, 18)).collect();
    let mut panel = Panel::new(group.name(), across, Axis { names, ..axes::of("", Unit::Number) });
    panel.subtitles.push(group.goal.clone());
    let last = group.rows.len() as f64 - 1.0;
    panel.series.push(Series::unseen([xy(0.0, 0.0), xy(0.0, last)]));
    panel.series.push(Series::guide(Style::guide(), [xy(0.0, -1.0), xy(0.0, last + 1.0)]));
    for (row, place) in group.rows.iter().rev().zip((0..).map(f64::from)) {
        let difference = row.best.as_ref().and_then(|best| best.difference);
        let at = xy(difference.map_or(0.0, |difference| difference.mean), place);
        if let Some(difference) = difference {
            let style = Style { size: 6.0, ..curve_style(Family::named(&row.family), &row.kind, 0) };
            let point = Point { at, spread: xy(difference.interval.unwrap_or(0.0), 0.0), is_doubtful: false };
            panel.series.push(Series { style, points: vec![point], is_guide: false });
        }
        let remark = if row.handler == baseline && row.note.is_empty() { "baseline" } else { &row.note };
        let brief = remark.split([':', ';']).next().unwrap_or(remark);
        let wordings = vec![vec![remark.into()], vec![brief.into()]];
        panel.labels.extend((!remark.is_empty()).then(|| Label { wordings, ..Label::beside(at, "", GREY) }));
    }
    panel
}

pub(super) fn figure(comparison: &Comparison) -> Figure {
    let baseline = shortened(&comparison.baseline, 60);
    let panels: Vec<_> =
        comparison.groups.iter().take(MOST_PANELS).map(|group| panel(group, &comparison.baseline)).collect();
    let mut figure = Figure::new("", format!("Left of the dotted line is faster than {baseline}"), panels.into());
    figure.notes.push(tables::method(comparison));
    if let more @ 1.. = comparison.groups.len().saturating_sub(MOST_PANELS) {
        figure.notes.push(format!("The tables have {}.", counted(more as u64, "more variant")));
    }
    figure
}
