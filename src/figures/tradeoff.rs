//! Latency against accuracy. Curves that would hide each other get a panel each, with the others in grey.

use straggler_core::Family;
use straggler_core::score::verdict::{Aid, Judged};
use straggler_core::score::{Score, Unit};
use straggler_core::units::{counted, grouped, human_duration};
use straggler_plot::geometry::{Xy, overlap, xy};
use straggler_plot::style::{GREY, INK, Key, PALE, Style};
use straggler_plot::{Axis, Body, Figure, Label, Panel, Panels, Series};

use super::curves::{Line, MOST_LABELLED, caveats, coinciding, framed, overlay, point};
use crate::experiment::Layout;
use crate::experiment::findings::{Curve, Findings};
use crate::figures::axes;
use crate::scenario;
use crate::styles::{family_colour, styles};

const MOST_PANELS: usize = 9;
const MOST_IN_A_COLUMN: usize = 7;
/// On a panel with more curves than this, only the best has its latency written.
const MOST_TIMED: usize = 3;
/// Further than any axis reaches.
pub(super) const FAR: f64 = 1e12;
const GOAL: Style = Style { width: 1.2, ..Style::line(INK) };

struct Tradeoff<'a> {
    findings: &'a Findings<'a>,
    axes: [scenario::ScoreAxis; 2],
    /// For each curve, its first results, and its final ones where they are better.
    firsts: Vec<Line>,
    finals: Vec<Option<Line>>,
    bound: Vec<Xy>,
}

/// The score that says of final results what `score` says of first ones.
fn of_final_results(score: Score) -> Option<Score> {
    match score {
        Score::LatencyMean => Some(Score::SettleMean),
        Score::WaitingMean => Some(Score::FinalWaitingMean),
        Score::FirstError => Some(Score::FinalError),
        Score::FirstWithin => Some(Score::FinalWithin),
        Score::FirstExact => Some(Score::FinalExact),
        _ => None,
    }
}

impl<'a> Tradeoff<'a> {
    fn new(findings: &'a Findings<'a>, axes: [scenario::ScoreAxis; 2]) -> Self {
        let [x, y] = axes.map(|axis| axis.score);
        let styled = || findings.curves.iter().zip(styles(findings));
        let is_over_latency = matches!(x, Score::LatencyMean | Score::WaitingMean);
        let last = of_final_results(x).zip(of_final_results(y)).filter(|_| is_over_latency);
        let finals = styled().map(|(curve, style)| {
            let (settle, last) =
                last.filter(|&(_, last)| curve.points.iter().any(|point| point.mean[last] != point.mean[y]))?;
            let size = if curve.points.len() > 1 { 0.0 } else { style.size };
            Some(Line::of_scores(curve, Style { size, filled: false, ..style.dashed() }, settle, last))
        });
        let corners = if is_over_latency { findings.summary.bound_on(y) } else { Vec::new() };
        // A bound that ends far to the left of every setting is off the panel.
        let least =
            findings.summary.settings.iter().filter_map(|summary| summary.mean[x]).fold(f64::INFINITY, f64::min);
        let corners = if corners.last().is_some_and(|last| last.latency < 0.8 * least) { Vec::new() } else { corners };
        let corners: Vec<_> = corners.iter().map(|corner| xy(corner.latency, corner.error)).collect();
        // The bound is straight between its corners, which a log axis bends.
        let steps = if corners.len() < 100 { 16 } else { 1 };
        let between = |pair: &[Xy]| {
            Vec::from_iter((0..=steps).map(|step| pair[0].towards(pair[1], f64::from(step) / f64::from(steps))))
        };
        Self {
            findings,
            axes,
            firsts: styled().map(|(curve, style)| Line::of_scores(curve, style, x, y)).collect(),
            finals: finals.collect(),
            bound: corners.windows(2).flat_map(between).collect(),
        }
    }

    fn has_finals(&self) -> bool {
        self.finals.iter().any(Option::is_some)
    }

    fn has_goal(&self) -> bool {
        self.axes[1].score == Score::FirstWithin
    }

    fn axis(&self, axis: scenario::ScoreAxis) -> Axis {
        let results = if self.has_finals() { "results" } else { "first results" };
        let title = match axis.score {
            Score::LatencyMean | Score::WaitingMean => "Latency: mean wait after a window's end".into(),
            Score::FirstError => format!("Mean error of {results}"),
            Score::FirstWithin => format!("Share of {results} {}", self.findings.closeness()),
            Score::FirstExact => format!("Share of {results} exact"),
            score => score.title().into(),
        };
        let is_a_share_of_hits = axis.score.unit() == Unit::Share && axis.score.more_is_better();
        let usual = if is_a_share_of_hits { axes::share(title) } else { axes::of(title, axis.score.unit()) };
        Axis {
            log: axis.log.or(usual.log),
            limits: axis.limits,
            headroom: if is_a_share_of_hits && self.has_finals() { 0.12 } else { 0.0 },
            ..usual
        }
    }

    /// A panel with the guides, whose axes reach every curve.
    fn empty_panel(&self) -> Panel {
        let mut panel = Panel::new("", self.axis(self.axes[0]), self.axis(self.axes[1]));
        let all = self.firsts.iter().chain(self.finals.iter().flatten());
        panel.series.extend(all.map(|line| Series { style: Style::dots(PALE, 0, 0.0), ..line.series.clone() }));
        panel.series.push(Series::guide(Style::guide(), self.bound.clone()));
        if self.has_goal() {
            let goal = self.findings.summary.variant.confidence;
            panel.series.push(Series::guide(GOAL, [xy(-FAR, goal), xy(FAR, goal)]));
            let any = self.firsts.iter().find_map(|line| line.series.points.first());
            panel.series.push(Series::unseen(any.map(|point| xy(point.at.x, goal))));
        }
        panel
    }

    /// Marks the curve's fastest setting that meets the goal, and gives the label for it.
    fn mark_best(&self, panel: &mut Panel, curve: &Curve<'_>, style: Style) -> Option<Label> {
        let standing = curve.best.standing();
        let is_final = standing.judged() == Judged::FINAL;
        let [x, y] = self.axes.map(|axis| of_final_results(axis.score).filter(|_| is_final).unwrap_or(axis.score));
        let at = point(curve.best, x, y).filter(|_| curve.is_accurate)?.at;
        panel.series.push(Series::new(Style::dots(INK, 0, 8.5), [at]));
        panel.series.push(Series::new(Style::dots(style.colour, 0, 6.0), [at]));
        Some(Label::at(at, human_duration(standing.waiting()?), INK).bold())
    }

    fn add_final(&self, panel: &mut Panel, curve: usize, text: String) {
        if let Some(line) = &self.finals[curve] {
            panel.series.push(line.series.clone());
            let keys = vec![Key::new(line.series.style, format!("Final results of {}", line.name))];
            panel.labels.push(Label { wordings: vec![vec![text]], is_bold: false, keys, ..line.label() });
        }
    }

    fn frontier(&self) -> Series {
        let on_frontier = self.findings.summary.settings.iter().filter(|summary| summary.frontier);
        let [x, y] = self.axes.map(|axis| axis.score);
        let mut frontier: Vec<_> = on_frontier.filter_map(|summary| Some(point(summary, x, y)?.at)).collect();
        frontier.sort_by(|a, b| a.x.total_cmp(&b.x));
        Series::guide(Style::BAND, frontier)
    }

    /// The keys of the guides.
    fn guides(&self, is_brief: bool) -> impl Iterator<Item = Key> {
        let key = |style, full, brief| Key::new(style, if is_brief { brief } else { full });
        let has_best = self.findings.curves.iter().any(|curve| curve.is_accurate);
        let ring = Style { filled: false, ..Style::dots(INK, 0, 7.0) };
        let guides = [
            has_best.then(|| key(ring, "fastest setting that meets the goal", "fastest at the goal")),
            self.has_goal().then(|| key(GOAL, "the goal", "goal")),
            (!self.bound.is_empty()).then(|| key(Style::guide(), "hindsight: knowing the future", "hindsight")),
        ];
        guides.into_iter().flatten()
    }

    /// The curves that a column has room to tell apart: the user's own, and then each family's best before any second.
    fn foremost(&self) -> Vec<usize> {
        let curves = &self.findings.curves;
        let family = |curve: usize| curves[curve].best.setting.family;
        let mut ranked = Vec::from_iter(0..curves.len());
        ranked.sort_by(|&a, &b| curves[a].best.standing().order(&curves[b].best.standing()));
        let place_in_family = |curve: usize| {
            ranked.iter().take_while(|&&other| other != curve).filter(|&&other| family(other) == family(curve)).count()
        };
        let mut foremost = ranked.clone();
        foremost.sort_by_cached_key(|&curve| (place_in_family(curve), family(curve) != Family::Custom));
        foremost.truncate(MOST_IN_A_COLUMN);
        foremost.sort_unstable();
        foremost
    }

    /// One panel, and no words that a paper's caption can say.
    fn in_column(&self, title: &str) -> Figure {
        let shown = self.foremost();
        let mut panel = self.empty_panel();
        let others = (0..self.firsts.len()).filter(|index| !shown.contains(index));
        let others =
            Vec::from_iter(others.map(|index| Series { is_guide: true, ..self.firsts[index].series.in_background() }));
        let mut lines = Vec::from_iter(shown.iter().map(|&index| self.firsts[index].clone()));
        let mut keys = Vec::from_iter(lines.iter().map(|line| Key::new(line.series.style, &line.name)));
        keys.extend(others.first().map(|other| Key::new(other.style, "others")));
        panel.series.extend(others);
        // Curves that would hide each other are drawn as layers, widest first.
        for set in coinciding(&mut panel, &Vec::from_iter(&lines), overlap) {
            for (above, &index) in set.iter().rev().enumerate() {
                lines[index].series.style = lines[index].series.style.under(above.min(2));
            }
        }
        let finals =
            Vec::from_iter(shown.iter().filter_map(|&index| Some(self.finals[index].as_ref()?.series.clone())));
        keys.extend((!finals.is_empty()).then(|| Key::new(Style::line(GREY).dashed(), "final results")));
        panel.series.extend(lines.iter().map(|line| line.series.clone()).chain(finals));
        for (&index, line) in shown.iter().zip(&lines) {
            self.mark_best(&mut panel, &self.findings.curves[index], line.series.style);
        }
        let mut figure = Figure::new("", title, vec![panel].into());
        figure.legend = keys.into_iter().chain(self.guides(true)).collect();
        figure.notes = caveats(self.findings);
        figure
    }

    fn together(&self) -> Panel {
        let mut panel = self.empty_panel();
        panel.series.insert(0, self.frontier());
        let with_latency = |(curve, line): (&Curve<'_>, &Line)| {
            let latency = curve.best.standing().waiting().filter(|_| curve.is_accurate);
            line.clone().remarked(latency.map(human_duration))
        };
        overlay(&mut panel, &self.findings.curves.iter().zip(&self.firsts).map(with_latency).collect::<Vec<_>>());
        for (index, (curve, line)) in self.findings.curves.iter().zip(&self.firsts).enumerate().take(MOST_LABELLED) {
            self.mark_best(&mut panel, curve, line.series.style);
            self.add_final(&mut panel, index, format!("Final results of {}", line.name));
        }
        panel
    }

    /// The curves of each panel: those of one family, unless they coincide. `None` if one panel will do, or has to.
    fn groups(&self) -> Option<Vec<Vec<usize>>> {
        let lines: Vec<_> = self.firsts.iter().take(MOST_LABELLED + 1).collect();
        let sets = coinciding(&mut self.empty_panel(), &lines, overlap);
        let family = |curve: usize| self.findings.curves[curve].best.setting.family;
        let mut groups = Vec::<Vec<usize>>::new();
        for curve in 0..lines.len() {
            let hides = |other: &usize| sets.iter().any(|set| set.contains(other) && set.contains(&curve));
            match groups.iter_mut().find(|group| family(group[0]) == family(curve) && !group.iter().any(hides)) {
                Some(group) => group.push(curve),
                None => groups.push(vec![curve]),
            }
        }
        (sets.len() < lines.len() && groups.len() <= MOST_PANELS && lines.len() <= MOST_LABELLED).then_some(groups)
    }

    fn apart(&self, group: &[usize]) -> Panel {
        let mut panel = self.empty_panel();
        let first = &self.findings.curves[group[0]];
        let family = first.best.setting.family;
        panel.colour = family_colour(family);
        panel.title = if group.len() == 1 { first.full_name() } else { family.title() };
        panel.series.extend(self.firsts.iter().map(|line| line.series.in_background()));
        panel.series.extend(group.iter().map(|&index| self.firsts[index].series.clone()));
        let curves = &self.findings.curves;
        let best = group.iter().min_by(|&&a, &&b| curves[a].best.standing().order(&curves[b].best.standing()));
        panel.subtitles.extend(best.map(|&best| curves[best].best.setting.gist.clone()));
        panel.subtitles.extend(best.map(|&best| other_costs(&curves[best], group.len() > 1)));
        for &index in group {
            let label = self.mark_best(&mut panel, &curves[index], self.firsts[index].series.style);
            panel.labels.extend(label.filter(|_| group.len() <= MOST_TIMED || best == Some(&index)));
        }
        for &index in group {
            let line = &self.firsts[index];
            let of_which = if group.len() > 1 { format!(" of {}", line.name) } else { String::new() };
            self.add_final(&mut panel, index, format!("Final results{of_which}"));
            if group.len() > 1 {
                let wordings = vec![vec![line.name.clone()], line.name.split(' ').map(Into::into).collect()];
                let keys = vec![Key::new(line.series.style, &line.name)];
                panel.labels.push(Label { wordings, keys, ..line.label() });
            } else if self.finals[index].is_some() {
                let wordings = vec![vec!["First results".into()]];
                panel.labels.push(Label { wordings, is_bold: false, keys: Vec::new(), ..line.label() });
            }
        }
        panel
    }
}

/// Curves that look alike differ in these.
fn other_costs(curve: &Curve<'_>, is_named: bool) -> String {
    let [memory, revisions] =
        [Score::PeakState, Score::Revisions].map(|score| curve.best.mean.count(score).round() as u64);
    let revisions = if revisions > 0 { format!("; {}", counted(revisions, "revision")) } else { String::new() };
    let name = if is_named { format!(" ({})", curve.shown_name()) } else { String::new() };
    format!("memory {}{revisions}{name}", grouped(memory))
}

pub(super) fn tradeoff(layout: &Layout, findings: &Findings<'_>) -> Figure {
    let tradeoff = Tradeoff::new(findings, layout.axes);
    let groups = tradeoff.groups();
    let panels = match &groups {
        Some(groups) => groups.iter().map(|group| tradeoff.apart(group)).collect(),
        None => vec![tradeoff.together()],
    };
    let body = Body::Panels(Panels { panels, are_alike: groups.is_some() });
    let mut figure = framed(layout, findings, layout.title.clone(), body);
    figure.context = figure.notes.remove(0);
    figure.subtitle = findings.caption();
    figure.legend.extend(tradeoff.guides(false));
    figure.legend.push(match groups {
        Some(_) => Key::new(Series::new(Style::line(GREY), []).in_background().style, "the other handlers"),
        None => Key::new(Style::BAND, "frontier: settings that no other beats"),
    });
    figure.in_column = Some(tradeoff.in_column(&layout.title).into());
    let [x, y] = layout.axes.map(|axis| axis.score.more_is_better());
    let corner = format!("{} {}", if y { "Upper" } else { "Lower" }, if x { "right" } else { "left" });
    let has_intervals = findings.summary.variant.replications > 1;
    let intervals = if has_intervals { ", with 95% intervals where they are wide enough to see" } else { "" };
    let memory = if groups.is_some() { " Memory is the entries that the marked setting holds." } else { "" };
    figure.notes.push(format!("{corner} is better. Points are settings{intervals}.{memory}"));
    if tradeoff.has_finals() {
        figure.notes.push("Final results are drawn at the mean time that a window takes to stop changing.".into());
    }
    if layout.axes[1].score == Score::FirstError {
        let note = "The goal is about how many results are close enough, which mean error does not show.";
        figure.notes.push(note.into());
    }
    if !tradeoff.bound.is_empty() && findings.curves.iter().any(|curve| curve.aids().contains(&Aid::Estimate)) {
        figure.notes.push("An estimate can beat hindsight, which only reports what has arrived.".into());
    }
    figure.notes.extend(findings.notes());
    figure.notes.extend(caveats(findings));
    figure
}
