//! How handlers meet a goal: over time, against what was asked, and as the scenario varies.

use std::collections::BTreeSet;

use straggler_core::error::shortened;
use straggler_core::kind::Goal;
use straggler_core::score::verdict::Aid;
use straggler_core::score::{Score, Unit};
use straggler_core::units::human_duration;
use straggler_plot::geometry::{Xy, xy};
use straggler_plot::style::{GREY, Key, PALE, Style};
use straggler_plot::{Axis, Figure, Panel, Point, Series};

use super::curves::{Line, OVERLOADED, caveats, framed, overlay, point};
use super::tradeoff::FAR;
use super::{FigureData, axes};
use crate::experiment::findings::{Curve, Findings};
use crate::experiment::{Layout, Summary};
use crate::styles::styles;

pub(super) fn timeline(layout: &Layout, findings: &Findings<'_>, figure_data: &FigureData) -> Option<Figure> {
    let timelines = Some(&figure_data.timelines).filter(|timelines| !timelines.is_empty())?;
    let variant = findings.summary.variant;
    let styles = styles(findings);
    let time = || axes::time("Time since the stream began");
    let mut waits = Panel::new("The wait that each handler chose", time(), axes::of("Wait", Unit::Seconds));
    let share = axes::share(format!("Share of first results {}", findings.closeness()));
    let mut within = Panel::new("The quality that it got", time(), share);
    within.series.push(Series::guide(Style::guide(), [xy(-FAR, variant.confidence), xy(FAR, variant.confidence)]));
    let mut wait_lines = Vec::new();
    let mut within_lines = Vec::new();
    let mut labels = Vec::new();
    let mut aids = BTreeSet::new();
    let mut rules = Vec::new();
    for timeline in timelines {
        let setting = variant.settings.get(timeline.setting)?;
        let index = findings.curves.iter().position(|curve| curve.name == setting.curve)?;
        let curve = &findings.curves[index];
        let series = |points: &[Xy], size| Series::new(Style { size, ..styles[index] }, points.iter().copied());
        wait_lines.push(Line::new(curve, series(&timeline.waits, 0.0)));
        within_lines.push(Line::new(curve, series(&timeline.within, 4.0)));
        within.series.push(Series::unseen(timeline.within.first().map(|first| xy(first.x, variant.confidence))));
        labels.push(&*setting.label);
        rules.extend(timeline.spells().map(|spells| format!("{} followed {spells}.", curve.shown_name())));
        aids.extend(curve.aids());
    }
    let delays = Style { width: 9.0, ..Style::line(PALE) };
    waits.series.push(Series::guide(delays, figure_data.sketch.periods.iter().map(|&[time, _, high]| xy(time, high))));
    overlay(&mut waits, &wait_lines);
    // These cross too often for labels.
    let keys = Vec::from_iter(within_lines.iter().map(|line| Key::new(line.series.style, &line.name)));
    within.series.extend(within_lines.into_iter().map(|line| line.series));
    let chosen = |line: &Line| line.series.places().into_iter().map(|at| at.y);
    let mean = |line: &Line| chosen(line).sum::<f64>() / line.series.points.len() as f64;
    let quickest =
        wait_lines.iter().filter(|line| !line.series.points.is_empty()).min_by(|a, b| mean(a).total_cmp(&mean(b)));
    let title = quickest.map_or("The wait over time".into(), |line| {
        let least = human_duration(chosen(line).fold(f64::INFINITY, f64::min));
        let most = human_duration(chosen(line).fold(0.0, f64::max));
        format!("A handler that adapts follows the delays: {} waits from {least} to {most}", line.name)
    });
    let mut figure = framed(layout, findings, title, vec![waits, within].into());
    figure.legend =
        vec![Key::new(delays, "the delay that 99% of events stay under"), Key::new(Style::guide(), "the goal")];
    figure.legend.extend(keys);
    rules.push(format!("The first replication, with these settings: {}.", labels.join("; ")));
    figure.notes.splice(..0, rules);
    figure.notes.extend(aids.into_iter().map(Aid::meaning));
    Some(figure)
}

/// What one setting was asked for, and what it achieved.
struct Promise {
    panel: usize,
    wanted: f64,
    achieved: Point,
    is_kept: bool,
}

fn promises(curve: &Curve<'_>) -> Vec<Promise> {
    let confidence = |summary: &Summary<'_>| match summary.setting.goal {
        Some(Goal::Accuracy { confidence, .. }) => confidence,
        _ => 0.0,
    };
    let sweeps_confidence = curve.points.iter().any(|summary| confidence(summary) != confidence(curve.best));
    let promise = |summary: &&Summary<'_>| {
        let (panel, x, wanted, score) = match summary.setting.goal? {
            Goal::Accuracy { confidence, .. } if sweeps_confidence => (1, confidence, confidence, Score::GoalWithin),
            Goal::Accuracy { tolerance, confidence } => (0, tolerance, confidence, Score::GoalWithin),
            Goal::Latency(budget) => (2, budget, budget, Score::LatencyMean),
        };
        let got = point(summary, score, score)?;
        let shortfall = if score.more_is_better() { wanted - got.at.y } else { got.at.y - wanted };
        let achieved = Point { at: xy(x, got.at.y), spread: xy(0.0, got.spread.y), ..got };
        Some(Promise { panel, wanted, achieved, is_kept: shortfall <= got.spread.y + 1e-12 })
    };
    curve.points.iter().filter_map(promise).collect()
}

pub(super) fn quality(layout: &Layout, findings: &Findings<'_>) -> Option<Figure> {
    let achieved = || axes::share("Achieved: share within the tolerance");
    let seconds = |title| axes::of(title, Unit::Seconds);
    let mut panels = [
        Panel::new("By tolerance", axes::of("Requested tolerance", Unit::Share), achieved()),
        Panel::new("By confidence", axes::share("Requested share of first results"), achieved()),
        Panel::new("By latency budget", seconds("Requested mean latency"), seconds("Achieved mean latency")),
    ];
    let (mut claims, mut legend) = (Vec::new(), Vec::new());
    for (curve, style) in findings.curves.iter().zip(styles(findings)) {
        let promises = promises(curve);
        let Some(panel) = promises.first().map(|first| &mut panels[first.panel]) else { continue };
        let style_of_request =
            if promises.len() > 1 { Style::guide() } else { Style { filled: false, ..Style::dots(GREY, 0, 8.0) } };
        let requested =
            Series::new(style_of_request, promises.iter().map(|promise| xy(promise.achieved.at.x, promise.wanted)));
        let points = promises.iter().map(|promise| promise.achieved).collect();
        let line = Line::new(curve, Series { style, points, is_guide: false });
        legend.push(Key::new(style_of_request, "requested"));
        panel.labels.push(line.label());
        panel.series.push(Series { style: Style { width: 0.0, ..style }, ..line.series.clone() });
        panel.series.insert(0, requested);
        panel.series.push(line.series);
        let kept = promises.iter().filter(|promise| promise.is_kept).count();
        claims.push(format!("{} keeps {kept} of {}", curve.shown_name(), promises.len()));
    }
    let panels: Vec<_> = panels.into_iter().filter(|panel| !panel.series.is_empty()).collect();
    let mut figure = framed(layout, findings, format!("Promises kept: {}", claims.join("; ")), panels.into());
    figure.subtitle =
        "A handler is asked to get a share of its first results (the confidence) within some error (the tolerance)."
            .into();
    figure.legend = legend;
    let rule = "Each point is one request. It counts as kept if the result, or its 95% interval, reaches it.";
    figure.notes.insert(0, rule.into());
    figure.notes.extend(caveats(findings));
    (!claims.is_empty()).then_some(figure)
}

pub(super) fn vary<'a>(layout: &Layout, all: &'a [Findings<'a>]) -> Option<Figure> {
    let first = all.first().filter(|first| !first.summary.variant.varied.is_empty())?;
    let varied = |findings: &'a Findings<'a>| &findings.summary.variant.varied[..];
    let quantity = |findings| if let [one] = varied(findings) { one.quantity } else { None };
    let quantities: Option<Vec<_>> = all.iter().map(quantity).collect();
    let keys: Vec<_> = varied(first).iter().map(|varied| &*varied.key).collect();
    let unit = quantities.iter().flatten().map(|&(_, unit)| unit).find(|unit| *unit != Unit::Number);
    let mut axis = Axis { is_position: true, ..axes::of(keys.join(", "), unit.unwrap_or(Unit::Number)) };
    let mut notes = Vec::new();
    let places: Vec<f64> = if let Some(quantities) = quantities {
        quantities.iter().map(|&(value, _)| value).collect()
    } else {
        let name = |findings| Vec::from_iter(varied(findings).iter().map(|varied| &*varied.text)).join(", ");
        axis.names = all.iter().map(name).collect();
        if axis.names.iter().any(|name| name.len() * all.len() > 40) {
            let numbered = axis.names.iter().zip(1..=12);
            notes.extend(numbered.map(|(name, number)| format!("{number}: {}", shortened(name, 150))));
            axis.names = (1..=all.len()).map(|number| number.to_string()).collect();
        }
        (0..all.len()).map(|index| index as f64).collect()
    };

    let mut lines = Vec::new();
    let mut marked = Vec::new();
    for (curve, style) in first.curves.iter().zip(styles(first)) {
        let reached = |(findings, &x): (&'a Findings<'a>, &f64)| {
            let best = findings.curves.iter().find(|other| other.name == curve.name)?.best;
            let best =
                Some(best).filter(|best| best.standing().is_accurate() || best.standing().is_only_overloaded())?;
            marked.push(&best.mean);
            let waiting = best.judged(Score::WaitingMean);
            let got = point(best, waiting, waiting)?;
            Some(Point { at: xy(x, got.at.y), spread: xy(0.0, got.spread.y), ..got })
        };
        let mut points: Vec<_> = all.iter().zip(&places).filter_map(reached).collect();
        points.sort_by(|a, b| a.at.x.total_cmp(&b.at.x));
        if points.len() < all.len() {
            let name = shortened(curve.name, 60);
            let missed = all.len() - points.len();
            notes
                .push(format!("{name} misses the goal in {missed} of {} variants, and has no point there.", all.len()));
        }
        lines.push(Line::new(curve, Series { style, points, is_guide: false }));
    }
    notes.extend(marked.iter().any(|scores| scores.is_overloaded()).then(|| OVERLOADED.into()));
    let losing = "✕ marks a setting that never answered over 5% of the windows. Its latency leaves those out.";
    notes.extend(marked.iter().any(|scores| scores.loses_windows()).then(|| losing.into()));
    let mut panel = Panel::new("", axis, axes::of(Score::WaitingMean.title(), Unit::Seconds));
    overlay(&mut panel, &lines);
    let mut figure = Figure::new("", &layout.title, vec![panel].into());
    figure.subtitle = format!("The least latency at which each handler gets {}.", first.goal());
    figure.notes = notes.into_iter().chain(first.notes()).collect();
    Some(figure)
}
