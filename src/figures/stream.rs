//! The stream itself: its two clocks, and the tails of delay and disorder.

use straggler_core::score::Unit;
use straggler_core::stats::quantile;
use straggler_core::units::human_duration;
use straggler_plot::geometry::xy;
use straggler_plot::style::{BLUE, GREEN, INK, Key, Style, VERMILION};
use straggler_plot::{Axis, Figure, Panel, Series};

use super::curves::{Line, overlay};
use super::sketch::StreamSketch;
use crate::figures::axes;

fn tail_panel(title: &str, of: &str) -> Panel {
    let share = Axis { log: Some(true), ..axes::of("Share of events at or above", Unit::Share) };
    Panel::new(title, axes::of(of, Unit::Seconds), share)
}

/// A tail is flat between the values that occur.
fn tail(style: Style, points: &[(f64, f64)]) -> Series {
    let points: Vec<_> = points.iter().map(|&(value, share)| xy(value, share)).collect();
    let corners = points.windows(2).flat_map(|pair| [xy(pair[1].x, pair[0].y), pair[1]]);
    let style = if points.len() == 1 { Style { size: 5.0, ..style } } else { style };
    Series::new(style, points.first().copied().into_iter().chain(corners))
}

fn add_named(panel: &mut Panel, name: &str, series: Series) {
    let line = Line::named(name, series);
    panel.labels.push(line.label());
    panel.series.push(line.series);
}

pub fn stream(name: &str, subject: &str, sketch: &StreamSketch) -> Figure {
    let size = if sketch.stretch.len() < 100 { 5.0 } else { 2.5 };
    let (in_order, out_of_order) = (Style::dots(BLUE, 0, size), Style::dots(VERMILION, 2, size));
    let mut clocks = Panel::new("Two clocks, mid-stream", axes::time("Arrival time"), axes::time("Event time"));
    let mut delays: Vec<_> = sketch.stretch.iter().map(|&(time, arrival, _)| arrival - time).collect();
    delays.sort_by(f64::total_cmp);
    let median = quantile(&delays, 0.5).map(human_duration);
    clocks.subtitles.extend(median.map(|median| format!("Here the median delay is {median}")));
    let ends = [sketch.stretch.first(), sketch.stretch.last()].into_iter().flatten();
    clocks.series.push(Series::guide(Style::guide(), ends.map(|&(_, arrival, _)| xy(arrival, arrival))));
    for (style, wanted) in [(out_of_order, true), (in_order, false)] {
        let events = sketch.stretch.iter().filter(|&&(_, _, is_out_of_order)| is_out_of_order == wanted);
        clocks.series.push(Series::new(style, events.map(|&(time, arrival, _)| xy(arrival, time))));
    }

    let mut tails = tail_panel("How many are how late", "Delay or disorder");
    add_named(&mut tails, "delay", tail(Style::line(INK), &sketch.delay_tail));
    add_named(&mut tails, "disorder", tail(Style::line(VERMILION).dashed(), &sketch.disorder_tail));

    let mut drift = Panel::new("Delay over time", axes::time("Arrival time"), axes::of("Delay", Unit::Seconds));
    let size = if sketch.periods.len() < 10 { 4.0 } else { 0.0 };
    for (name, colour, field) in [("99th percentile", GREEN, 2), ("median", BLUE, 1)] {
        let points = sketch.periods.iter().map(|period| xy(period[0], period[field]));
        add_named(&mut drift, name, Series::new(Style { size, ..Style::line(colour) }, points));
    }

    let reached_by =
        |share: f64| sketch.delay_tail.iter().find(|&&(_, above)| above >= share).map_or(0.0, |&(delay, _)| delay);
    let [usual, longest] = [reached_by(0.5), reached_by(0.0)].map(human_duration);
    let title = format!("A typical event arrives {usual} after it happened, and the slowest {longest} after");
    let mut figure = Figure::new(format!("{name}: {subject}"), title, vec![clocks, tails, drift].into());
    figure.legend = vec![
        Key::new(Style { size: 5.0, ..in_order }, "in order"),
        Key::new(Style { size: 5.0, ..out_of_order }, "out of order"),
        Key::new(Style::guide(), "no delay"),
    ];
    figure.notes.push(format!(
        "Delay is arrival time minus event time. Disorder is how far an event is behind the newest so far. Times count from {}.",
        sketch.origin
    ));
    figure
}

pub fn source_tails(name: &str, tails: &[(String, Vec<(f64, f64)>)]) -> Figure {
    let mut panel = tail_panel("", "Delay");
    let lines =
        tails.iter().enumerate().map(|(index, (name, points))| Line::named(name, tail(Style::nth(index), points)));
    overlay(&mut panel, &Vec::from_iter(lines));
    Figure::new(name, "The tail of delay, by source", vec![panel].into())
}
