//! How many events wait for the worker as the stream goes by.

use straggler_core::engine::Reads;
use straggler_core::error::Result;
use straggler_core::score::{Score, Unit};
use straggler_core::stream::Stream;
use straggler_core::time::Nanos;
use straggler_core::units::{counted, percent};
use straggler_host::parallel;
use straggler_plot::geometry::{Xy, xy};
use straggler_plot::style::{Key, Style};
use straggler_plot::{Axis, Band, Figure, Panel, Series};

use super::consumer::{Shown, of_shown, shown};
use super::curves::overlay;
use super::{FigureData, axes};
use crate::experiment::findings::Findings;
use crate::experiment::{Layout, Monitor, Trial};

/// The stream is cut into so many slices of time, and each gives one point.
const SLICES: i128 = 400;
/// More pauses than this would shade the whole figure.
const MOST_PAUSES: usize = 60;

/// Times are in seconds since the stream began.
pub(super) struct Backlogs {
    /// One for each setting: the most events that waited at once in each slice.
    curves: Vec<Vec<Xy>>,
    /// The start and the end of each.
    pauses: Vec<[f64; 2]>,
}

/// Stragglers may come long after a stream's `finish`, and a backlog that shrinks only then has not been coped with.
fn slices(stream: &Stream) -> impl Iterator<Item = Nanos> {
    let length = i128::from(stream.finish) - i128::from(stream.begin);
    (1..=SLICES).map(move |slice| (i128::from(stream.begin) + length * slice / SLICES) as Nanos)
}

fn curve(stream: &Stream, reads: &Reads<'_>) -> Vec<Xy> {
    let (mut arrived, mut read) = (0, 0);
    let mut waiting = |arrived: usize, time: Nanos| {
        read += (read..arrived).take_while(|&row| reads.time_of(row) <= time).count();
        arrived - read
    };
    let point = |end: Nanos| {
        let rows = std::mem::replace(&mut arrived, stream.rows.arrived_by(end))..arrived;
        // A backlog grows only when an event arrives.
        let peak = rows.map(|row| waiting(row + 1, stream.rows.at(row).arrival)).max();
        xy(stream.since_begin(end), peak.unwrap_or_else(|| waiting(arrived, end)) as f64)
    };
    slices(stream).map(point).collect()
}

impl Backlogs {
    pub fn record(trial: &Trial<'_>, settings: &[usize], monitor: &Monitor) -> Result<Option<Self>> {
        let (stream, variant) = (&*trial.stream, trial.variant);
        if variant.processing.is_instant() {
            return Ok(None);
        }
        let record = |&setting: &usize| Ok(curve(stream, &trial.reads(&variant.entries[setting], monitor)?));
        let pauses = variant.processing.pauses(stream, variant.feed.seed, trial.replication);
        let pauses = pauses.take_while(|pause| pause.from < stream.finish).take(MOST_PAUSES + 1);
        let pauses = pauses.map(|pause| [pause.from, pause.until.min(stream.finish)].map(|at| stream.since_begin(at)));
        Ok(Some(Self {
            curves: parallel::map(settings, record).into_iter().collect::<Result<_>>()?,
            pauses: Some(Vec::from_iter(pauses)).filter(|pauses| pauses.len() <= MOST_PAUSES).unwrap_or_default(),
        }))
    }
}

/// What the backlog of a pause costs the handler that loses most, and the one that loses least.
fn losses(shown: &[Shown<'_>]) -> Option<String> {
    let dropped = |shown: &Shown<'_>| {
        let scores = &shown.curve.best.mean;
        scores.count(Score::Dropped) / scores.count(Score::Events).max(1.0)
    };
    let order = |a: &&Shown<'_>, b: &&Shown<'_>| dropped(a).total_cmp(&dropped(b));
    let [most, least] = [shown.iter().max_by(order)?, shown.iter().min_by(order)?];
    let [loser, keeper] = [most, least].map(|shown| shown.curve.shown_name());
    let [much, little] = [most, least].map(|shown| percent(dropped(shown)));
    (much != little).then(|| format!("“{loser}” drops {much} of all events as late, and “{keeper}” {little}."))
}

pub(super) fn backlog(layout: &Layout, findings: &Findings<'_>, data: &FigureData) -> Option<Figure> {
    let Backlogs { curves, pauses } = data.backlogs.as_ref()?;
    let shown = shown(findings, data);
    let up = Axis { log: Some(false), ..axes::of("Backlog: events waiting for the worker", Unit::Number) };
    let mut panel = Panel::new("", axes::time("Time since the stream began"), up);
    panel.stripes = pauses.iter().map(|&[from, to]| Band { from, to }).collect();
    let line = |(shown, points): (&Shown<'_>, &Vec<Xy>)| shown.line(Series::new(shown.style, points.iter().copied()));
    overlay(&mut panel, &Vec::from_iter(shown.iter().zip(curves).map(line)));

    let peak = |points: &[Xy]| points.iter().map(|point| point.y as u64).max().unwrap_or(0);
    let (worst, points) = shown.iter().zip(curves).max_by_key(|(_, points)| peak(points))?;
    let least = curves.iter().map(|points| peak(points)).min()?;
    let (name, most) = (worst.curve.shown_name(), counted(peak(points), "event"));
    let title = match peak(points) {
        _ if worst.curve.best.mean.is_overloaded() => format!("“{name}” cannot keep up: its backlog grows to {most}"),
        0 => "No event has to wait for the worker".into(),
        peak if peak * 10 <= least * 11 => {
            format!("The backlog peaks at {most}, and is much the same for all handlers")
        }
        _ => format!("“{name}” has the largest backlog: up to {most}"),
    };
    let mut figure = of_shown(layout, findings, title, vec![panel]);
    if !pauses.is_empty() {
        figure.subtitle = losses(&shown).unwrap_or_default();
        figure.legend.push(Key::new(Style::BAND, "the pipeline is down"));
    }
    Some(figure)
}
