//! What a consumer of the results meets: how long it waits, and what goes wrong as the stream goes by.

use straggler_core::score::{Breakdown, Period, Score, Unit};
use straggler_core::units::{human_duration, listed, percent, rounded};
use straggler_plot::geometry::xy;
use straggler_plot::style::Style;
use straggler_plot::{Axis, Figure, Panel, Series};

use super::FigureData;
use super::axes::{self, AxisClock};
use super::curves::{Line, framed, overlay};
use crate::experiment::Layout;
use crate::experiment::findings::{Curve, Findings};
use crate::styles::styles;

/// A curve's best setting, on the first replication.
pub(super) struct Shown<'a> {
    pub curve: &'a Curve<'a>,
    pub style: Style,
    /// How many curves of its family come before it.
    siblings: usize,
    breakdown: &'a Breakdown,
}

pub(super) fn shown<'a>(findings: &'a Findings<'a>, data: &'a FigureData) -> Vec<Shown<'a>> {
    let styled = styles(findings).into_iter().zip(&data.breakdowns).enumerate();
    let shown = |(index, (style, breakdown)): (usize, (Style, &'a Breakdown))| {
        let curve = &findings.curves[index];
        let is_sibling = |other: &&Curve<'_>| other.best.setting.family == curve.best.setting.family;
        let siblings = findings.curves[..index].iter().filter(is_sibling).count();
        Shown { curve, style: style.unmarked(siblings), siblings, breakdown }
    };
    styled.map(shown).collect()
}

impl Shown<'_> {
    pub fn line(&self, series: Series) -> Line {
        Line::new(self.curve, series).remarked(self.curve.best.mean.disqualification())
    }
}

/// A figure of the curves that are [`Shown`].
pub(super) fn of_shown(layout: &Layout, findings: &Findings<'_>, title: String, panels: Vec<Panel>) -> Figure {
    let mut figure = framed(layout, findings, title, panels.into());
    let replication = if findings.summary.variant.replications > 1 { " This is the first replication." } else { "" };
    let goal = findings.goal();
    let choice = format!("Each handler is at its fastest setting with {goal}, or else its most accurate.{replication}");
    figure.notes.insert(0, choice);
    let stalled: Vec<_> =
        findings.curves.iter().filter(|curve| curve.best.mean.is_stalled()).map(Curve::shown_name).collect();
    if !stalled.is_empty() {
        figure.notes.push(format!("{} stalled, and left windows open until the clock stopped.", listed(&stalled)));
    }
    figure.notes.extend(findings.notes());
    figure
}

/// The distribution of latency. A window that never got a result keeps its curve from reaching the top.
pub(super) fn latency(layout: &Layout, findings: &Findings<'_>, figure_data: &FigureData) -> Option<Figure> {
    let shown = shown(findings, figure_data);
    let line = |shown: &Shown<'_>| {
        let total = |part: fn(&Period) -> u64| shown.breakdown.periods.iter().map(part).sum::<u64>() as f64;
        let answered = total(|period| period.answered);
        let all = total(Period::true_windows);
        let quantiles = shown.breakdown.latencies.iter().zip(Breakdown::shares());
        shown.line(Series::new(shown.style, quantiles.map(|(latency, share)| xy(*latency, share * answered / all))))
    };
    let across = axes::of("Latency: wait after a window's end", Unit::Seconds);
    let mut panel = Panel::new("", across, axes::share("Share of windows answered by then"));
    overlay(&mut panel, &shown.iter().map(line).collect::<Vec<_>>());
    // Three shades of one hue are too close to tie a label to its line. A legend shows their dashes too.
    if shown.iter().any(|shown| shown.siblings >= 2) {
        panel.labels.iter_mut().for_each(|label| label.anchors.clear());
    }

    let spread = |shown: &&Shown<'_>| {
        let scores = &shown.curve.best.mean;
        scores.count(Score::LatencyP99) / scores.count(Score::LatencyP50).max(1e-3)
    };
    let widest = shown.iter().max_by(|a, b| spread(a).total_cmp(&spread(b)))?;
    let [mean, median, tail] = [Score::LatencyMean, Score::LatencyP50, Score::LatencyP99]
        .map(|score| human_duration(widest.curve.best.mean.count(score)));
    let title = if spread(&widest) > 2.0 {
        let name = widest.curve.shown_name();
        format!(
            "A mean of {mean} hides a wide spread: {name} gives half its results within {median}, but 1 in 100 takes {tail} or more"
        )
    } else {
        "How long each window waits for its first result".into()
    };
    Some(of_shown(layout, findings, title, vec![panel]))
}

struct Mishap {
    title: &'static str,
    axis: &'static str,
    unit: Unit,
    /// Of a period with so many events.
    rate: fn(&Period, u64) -> f64,
    /// What a handler does at this rate.
    claim: fn(f64) -> String,
}

fn per(count: u64, all: u64) -> f64 {
    count as f64 / all.max(1) as f64
}

const MISHAPS: [Mishap; 3] = [
    Mishap {
        title: "Corrections",
        axis: "Corrections per window",
        unit: Unit::Number,
        rate: |period, _| per(period.corrections, period.answered + period.missing),
        claim: |rate| {
            format!("publishes {} correction{} per window", rounded(rate, 2), if rate == 1.0 { "" } else { "s" })
        },
    },
    Mishap {
        title: "Dropped events",
        axis: "Share of events",
        unit: Unit::Share,
        rate: |period, events| per(period.dropped_events, events),
        claim: |rate| format!("drops {} of the events", percent(rate)),
    },
    Mishap {
        title: "Windows with no result",
        axis: "Share of windows",
        unit: Unit::Share,
        rate: |period, _| per(period.missing, period.answered + period.missing),
        claim: |rate| format!("gives {} of the windows no result", percent(rate)),
    },
];

/// Corrections, dropped events and missing windows over time.
pub(super) fn consumer(layout: &Layout, findings: &Findings<'_>, figure_data: &FigureData) -> Option<Figure> {
    let shown = Some(shown(findings, figure_data)).filter(|shown| !shown.is_empty())?;
    let clock = AxisClock { format: figure_data.time_format, origin: figure_data.period_ends[0] };
    let mut claims = Vec::new();
    let panels = MISHAPS.map(|mishap| {
        let line = |shown: &Shown<'_>| {
            let periods = shown.breakdown.periods.iter().zip(&figure_data.period_ends).zip(&figure_data.period_events);
            let points = periods.map(|((period, end), events)| xy(clock.value(*end), (mishap.rate)(period, *events)));
            let size = if figure_data.period_ends.len() < 5 { 5.0 } else { 0.0 };
            shown.line(Series::new(Style { size, ..shown.style }, points))
        };
        let lines: Vec<_> = shown.iter().map(line).collect();
        let peak = |line: &Line| line.series.points.iter().map(|point| point.at.y).fold(0.0, f64::max);
        let worst = lines.iter().filter(|line| peak(line) > 0.0).max_by(|a, b| peak(a).total_cmp(&peak(b)));
        claims.extend(worst.map(|line| format!("{} {}", line.name, (mishap.claim)(peak(line)))));
        let up = Axis { log: Some(false), ..axes::of(mishap.axis, mishap.unit) };
        let mut panel = Panel::new(mishap.title, axes::on_clock("End of the window", clock), up);
        overlay(&mut panel, &lines);
        panel
    });
    let title = match &claims[..] {
        [] => "A consumer meets no correction, no dropped event and no missing window".into(),
        _ => format!("At its worst, {}", claims.join("; ")),
    };
    Some(of_shown(layout, findings, title, panels.into()))
}
