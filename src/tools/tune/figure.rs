//! The loss over time, as a figure and as a line of text.

use std::path::Path;

use straggler_core::error::Result;
use straggler_core::score::Unit;
use straggler_core::stats::Share;
use straggler_core::time::Nanos;
use straggler_core::time_format::TimeFormat;
use straggler_core::units::{capitalised, percent};
use straggler_plot::geometry::xy;
use straggler_plot::style::{BLUE, GREEN, GREY, Key, Style, VERMILION};
use straggler_plot::{Axis, Band, Figure, Label, Panel, Series};

use super::Advice;
use super::goal::Accuracy;
use super::tuner::Choice;
use super::words::{dial_value, setting};
use crate::figures::NamedFigure;
use crate::figures::axes::{self, AxisClock};
use crate::tools::TraceRequest;

/// Equal stretches of event time.
struct Slices {
    first: Nanos,
    length: Nanos,
    events: Vec<u64>,
}

impl Slices {
    /// An event outside them counts with the nearest.
    fn place(&self, time: Nanos) -> usize {
        (time.saturating_sub(self.first) / self.length).clamp(0, self.events.len() as Nanos - 1) as usize
    }

    fn start(&self, slice: usize) -> Nanos {
        self.first.saturating_add(self.length.saturating_mul(slice as Nanos))
    }

    fn lost(&self, choice: &Choice) -> Vec<f64> {
        let mut shares = Vec::from_iter(self.events.iter().map(|&all| Share { part: 0, all }));
        choice.losses.iter().for_each(|&time| shares[self.place(time)].part += 1);
        shares.into_iter().map(|share| share.value().unwrap_or(0.0)).collect()
    }
}

impl Advice {
    pub(super) fn clock(&self) -> TimeFormat {
        TimeFormat::between(self.trace.stream.begin, self.trace.stream.finish)
    }

    /// A few wild stamps must not squeeze the rest into a corner, so the outermost events do not set the ends.
    fn slices(&self, count: usize) -> Slices {
        let mut times = Vec::from_iter(self.trace.stream.originals().map(|(_, row)| row.time));
        let outer = times.len() / 1000;
        let [first, last] = [outer, times.len() - 1 - outer].map(|rank| *times.select_nth_unstable(rank).1);
        let first = first.max(self.first_time).min(last);
        let mut slices =
            Slices { first, length: last.saturating_sub(first) / count as Nanos + 1, events: vec![0; count] };
        for time in times {
            let place = slices.place(time);
            slices.events[place] += 1;
        }
        slices
    }

    /// Only if there is an incident to see.
    pub(super) fn sparkline(&self) -> Option<String> {
        let without = &self.answers[0].incident.as_ref()?.without;
        let lost = self.slices(40).lost(without);
        let worst = lost.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let bar = |share: &f64| ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(share / worst * 7.0).round() as usize];
        Some(format!("Loss over time with {}: {}", dial_value(without), lost.iter().map(bar).collect::<String>()))
    }

    fn figure(&self, name: &str) -> Option<Figure> {
        let answer = &self.answers[0];
        let main = answer.advised.as_ref().or(answer.edge.as_ref())?;
        let slices = self.slices((self.trace.stream.rows.len() / 50).clamp(10, 120));
        let clock = AxisClock { format: self.clock(), origin: slices.first };
        let up = Axis { log: Some(false), ..axes::of("Events lost", Unit::Share) };
        let mut panel = Panel::new("", axes::on_clock("When the events happened", clock), up);
        let without = answer.incident.as_ref().map(|incident| &incident.without);
        let is_new =
            |current: &&Choice| without.into_iter().chain([main]).all(|other| setting(other) != setting(current));
        let curves = [
            (without, "enough without the incident", VERMILION),
            (answer.current.as_ref().filter(is_new), "yours", GREEN),
            (Some(main), if answer.advised.is_some() { "advised" } else { "the nearest" }, BLUE),
        ];
        let mut legend = Vec::new();
        for (place, (choice, role, colour)) in curves.into_iter().enumerate() {
            let Some(choice) = choice else { continue };
            let steps =
                slices.lost(choice).into_iter().enumerate().flat_map(|(slice, share)| {
                    [slice, slice + 1].map(|edge| xy(clock.value(slices.start(edge)), share))
                });
            // The curves often coincide, so each is wider than the one above it.
            let style = Style { width: [5.0, 3.5, 2.0][place], ..Style::line(colour) };
            panel.series.push(Series::new(style, steps));
            let lost = choice.overall().lost().value().unwrap_or(0.0);
            legend.push(Key::new(style, format!("{}, {role}: loses {}", capitalised(&setting(choice)), percent(lost))));
        }
        if let Some(Accuracy::Loss(allowed)) = self.request.goal.accuracy {
            let ends = [0, slices.events.len()].map(|edge| xy(clock.value(slices.start(edge)), allowed));
            panel.series.push(Series::new(Style::guide(), ends));
            legend.push(Key::new(Style::guide(), format!("The goal: {} overall", percent(allowed))));
        }
        let title = match &answer.incident {
            Some(incident) => {
                let [from, to] = [incident.stretch.start, incident.stretch.end].map(|time| clock.value(time));
                panel.stripes.push(Band { from, to });
                let peak = slices.lost(&incident.without).into_iter().fold(0.0, f64::max);
                panel.labels.push(Label::at(xy(to, peak), "the incident", GREY));
                legend.push(Key::new(Style::BAND, self.stretch(incident)));
                let shorter = dial_value(&incident.without);
                format!("One incident calls for a {}. Without it, {shorter} would do", setting(main))
            }
            None => {
                let worst = slices.lost(main).into_iter().fold(0.0, f64::max);
                format!("A {} loses up to {} of the events at a time", setting(main), percent(worst))
            }
        };
        let mut figure = Figure::new(format!("{name} in {}", answer.engine.title()), title, vec![panel].into());
        figure.legend = legend;
        figure.notes.push(clock.format.key());
        Some(figure)
    }

    /// Gives whether there was anything to draw.
    pub fn write_figure(&self, trace: &TraceRequest, folder: &Path) -> Result<bool> {
        let Some(figure) = self.figure(&trace.name()) else { return Ok(false) };
        trace.write_plots(folder, "tuning", &[NamedFigure::new("loss", figure)]).map(|()| true)
    }
}
