//! What the figures of a run share: each curve's style and name, and a way to draw curves that may coincide.

use std::fmt::Display;

use straggler_core::score::{Score, Scores};
use straggler_core::units::{counted, listed};
use straggler_plot::geometry::{Xy, alike_sets, is_same, overlap, xy};
use straggler_plot::style::{GREY, Key, Style};
use straggler_plot::{Body, Figure, Label, Panel, Point, Series};

use crate::experiment::findings::{Curve, Findings};
use crate::experiment::{Layout, Summary};

/// Curves coincide on a panel where they are within this share of its width and height.
const ALIKE: f64 = 0.015;
/// With more curves than this, labels would crowd out the data, and a legend names them.
pub(super) const MOST_LABELLED: usize = 12;

pub(super) const OVERLOADED: &str =
    "✕ marks an overloaded setting: its work takes longer than the stream lasts, so it falls ever further behind.";

pub(super) fn is_doubtful(summary: &Summary<'_>) -> bool {
    summary.mean.loses_windows() || summary.mean.is_disqualified()
}

/// A search may try waits from 0 to a year. Those far from its answer would stretch the axes for nothing.
fn is_drawn(curve: &Curve<'_>, summary: &Summary<'_>) -> bool {
    let [own, best] = [summary, curve.best].map(|each| each.standing().waiting().unwrap_or(f64::INFINITY));
    let is_near = best == 0.0 || (best / 50.0..=best * 10.0).contains(&own);
    !summary.setting.is_searched()
        || !curve.is_accurate
        || std::ptr::eq(summary, curve.best)
        || (is_near && !is_doubtful(summary))
}

pub(super) fn point(summary: &Summary<'_>, x: Score, y: Score) -> Option<Point> {
    Some(Point {
        at: xy(summary.mean[x]?, summary.mean[y]?),
        spread: xy(summary.interval.count(x), summary.interval.count(y)),
        is_doubtful: is_doubtful(summary),
    })
}

/// A curve on one panel.
#[derive(Clone)]
pub(super) struct Line {
    pub series: Series,
    /// With its family, and without.
    pub full_name: String,
    pub name: String,
}

impl Line {
    pub fn new(curve: &Curve<'_>, series: Series) -> Self {
        Self { series, full_name: curve.full_name(), name: curve.shown_name() }
    }

    pub fn named(name: &str, series: Series) -> Self {
        Self { series, full_name: name.into(), name: name.into() }
    }

    /// The same, with `remark` in brackets after its name.
    pub fn remarked(self, remark: Option<impl Display>) -> Self {
        let remark = remark.map(|remark| format!(" ({remark})")).unwrap_or_default();
        Self { full_name: self.full_name + &remark, name: self.name + &remark, ..self }
    }

    pub fn of_scores(curve: &Curve<'_>, style: Style, x: Score, y: Score) -> Self {
        let drawn = curve.points.iter().filter(|summary| is_drawn(curve, summary));
        let points = drawn.filter_map(|summary| point(summary, x, y)).collect();
        Self::new(curve, Series { style, points, is_guide: false })
    }

    /// Its points, and the middles between them.
    pub fn anchors(&self) -> Vec<Xy> {
        let places = self.series.places();
        let middles = places.windows(2).map(|pair| pair[0].towards(pair[1], 0.5));
        let is_straight = |middle: &Xy| places.iter().any(|place| place.y == middle.y);
        places.iter().copied().chain(middles.filter(is_straight)).collect()
    }

    pub fn label(&self) -> Label {
        let family = self.full_name.strip_suffix(&self.name).unwrap_or("").trim();
        let in_two_lines =
            if family.is_empty() { vec![self.name.clone()] } else { vec![family.into(), self.name.clone()] };
        Label {
            anchors: self.anchors(),
            wordings: vec![vec![self.full_name.clone()], in_two_lines, vec![self.name.clone()]],
            colour: self.series.style.colour,
            is_bold: true,
            is_level: false,
            keys: vec![Key::new(self.series.style, &self.full_name)],
        }
    }
}

/// The positions of `lines`, in sets that would be `alike` on this panel, which does not have them yet.
pub(super) fn coinciding(panel: &mut Panel, lines: &[&Line], alike: fn(&[Xy], &[Xy]) -> bool) -> Vec<Vec<usize>> {
    let before = panel.series.len();
    panel.series.extend(lines.iter().map(|line| line.series.clone()));
    let [x, y] = panel.scales(8, 8);
    panel.series.truncate(before);
    let shape = |line: &&Line| {
        let points = line.series.points.iter().step_by(line.series.points.len().div_ceil(100).max(1));
        let mut shape: Vec<_> =
            points.map(|point| xy(x.place(point.at.x) / ALIKE, y.place(point.at.y) / ALIKE)).collect();
        shape.sort_by(|a, b| a.x.total_cmp(&b.x));
        shape
    };
    // A curve of settings ends where its sweep did. A line without marks is a distribution, and its end is its tail.
    let tail = |index: usize| match &lines[index].series {
        Series { style, points, .. } if style.size == 0.0 => points.last().map_or(0.0, |last| x.place(last.at.x)),
        _ => 0.0,
    };
    let by_tail = |set: Vec<usize>| {
        let (alike, apart): (Vec<_>, Vec<_>) = set.iter().partition(|&&line| (tail(line) - tail(set[0])).abs() < 0.2);
        std::iter::once(alike).chain(apart.into_iter().map(|line| vec![line]))
    };
    let shapes: Vec<_> = lines.iter().map(shape).collect();
    alike_sets(shapes.len(), |a, b| alike(&shapes[a], &shapes[b])).into_iter().flat_map(by_tail).collect()
}

/// Adds labelled lines to a panel. Those that coincide are drawn in grey, with one label for them all.
pub(super) fn overlay(panel: &mut Panel, lines: &[Line]) {
    if lines.len() > MOST_LABELLED {
        panel.series.extend(lines.iter().map(|line| line.series.clone()));
        panel.labels.extend(lines.iter().map(|line| Label { anchors: Vec::new(), ..line.label() }));
        return;
    }
    let drawn = lines.iter().filter(|line| !line.series.points.is_empty());
    let (zeros, others): (Vec<_>, Vec<_>) = drawn.partition(|line| line.series.places().iter().all(|at| at.y == 0.0));
    panel.series.extend(zeros.iter().map(|line| Series::unseen(line.series.places())));
    let is_all_the_same = coinciding(panel, &others, is_same).len() <= 1;
    let sets =
        coinciding(panel, &others, overlap).into_iter().map(|set| set.iter().map(|&index| others[index]).collect());
    let mut sets: Vec<Vec<&Line>> = sets.chain((!zeros.is_empty()).then(|| zeros.clone())).collect();
    sets.sort_by_key(|set| std::cmp::Reverse(set.len()));
    let is_alone = sets.len() == 1 && is_all_the_same;
    for set in sets {
        if let [line] = set[..] {
            panel.series.push(line.series.clone());
            panel.labels.push(line.label());
            continue;
        }
        let is_a_point = set.iter().all(|line| line.series.points.len() == 1);
        let style = Style { size: if is_a_point { 5.0 } else { 0.0 }, ..Style::line(GREY) };
        panel.series.extend(set.iter().map(|line| Series { style, ..line.series.clone() }));
        let names: Vec<_> = set.iter().map(|line| line.name.clone()).collect();
        if zeros.iter().any(|zero| std::ptr::eq(*zero, set[0])) {
            let meaning = if is_alone { "None, for any handler" } else { "The grey line at 0 is all the others" };
            panel.subtitles.push(meaning.into());
            continue;
        }
        let wordings =
            if is_alone { vec![vec!["the same for all".into()]] } else { vec![vec![listed(&names)], names.clone()] };
        let anchors = set.iter().flat_map(|line| line.anchors()).collect();
        // Grey stands for other curves on other panels.
        let place = if panel.title.is_empty() { String::new() } else { format!("{}: ", panel.title) };
        let keys = vec![Key::new(style, place + &listed(&names))];
        panel.labels.push(Label { anchors, wordings, colour: GREY, is_bold: true, is_level: false, keys });
    }
}

/// A figure of one variant, which says what stream and query it is of.
pub(super) fn framed(layout: &Layout, findings: &Findings<'_>, title: String, body: Body) -> Figure {
    let mut figure = Figure::new(&layout.title, title, body);
    figure.notes.push(format!("{}.", straggler_core::units::capitalised(&findings.subject())));
    figure
}

/// What a reader must know of a figure that has a point for each setting.
pub(super) fn caveats(findings: &Findings<'_>) -> Vec<String> {
    let settings = &findings.summary.settings;
    let listed = settings.iter().filter(|summary| !summary.setting.is_searched());
    let unscored = listed.filter(|summary| summary.mean[Score::LatencyMean].is_none()).count() as u64;
    let is_marked = |is: fn(&Scores) -> bool| {
        findings.curves.iter().any(|curve| curve.points.iter().any(|point| is(&point.mean) && is_drawn(curve, point)))
    };
    let notes = [
        is_marked(|scores| scores.loses_windows() || scores.is_stalled()).then(|| {
            "✕ marks a setting that stalled, or never answered over 5% of the windows. Its latency leaves those out.".into()
        }),
        is_marked(Scores::is_overloaded).then(|| OVERLOADED.into()),
        (unscored > 0).then(|| format!("Not drawn: {} with no result before the clock stopped.", counted(unscored, "setting"))),
    ];
    notes.into_iter().flatten().collect()
}
