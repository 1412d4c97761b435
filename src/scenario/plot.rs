//! Reads `[plot]`: what the tradeoff shows, and what the figures are made for.

use serde::{Deserialize, Serialize};
use straggler_core::error::Result;
use straggler_core::score::{Score, Unit};
use straggler_core::time::seconds;
use straggler_plot::{FigureSize, Format, Medium};

use super::node::Node;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScoreAxis {
    #[cfg_attr(feature = "typescript", ts(type = "string"))]
    pub score: Score,
    /// `None` leaves it to the data.
    pub log: Option<bool>,
    /// The least and the largest value that the figure shows. `None` leaves that to the data too.
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub limits: Option<[f64; 2]>,
}

pub struct Plot {
    pub axes: [ScoreAxis; 2],
    pub medium: Medium,
}

fn limits(list: &Node, unit: Unit) -> Result<[f64; 2]> {
    let end = |end: &Node| if unit == Unit::Seconds { end.signed_duration().map(seconds) } else { end.ratio() };
    let ends = list.items().iter().map(end).collect::<Result<Vec<_>>>()?;
    match ends[..] {
        [least, largest] if least < largest => Ok([least, largest]),
        _ => Err(list.refusal("the least and then the largest value, such as [\"1s\", \"5s\"]")),
    }
}

impl Plot {
    /// If some setting `answers_early`, the usual x axis would put all such settings at 0.
    pub(super) fn read(table: Option<&Node>, answers_early: bool) -> Result<Self> {
        let latency = if answers_early { Score::LatencyMean } else { Score::WaitingMean };
        let axes = [latency, Score::FirstError].map(|score| ScoreAxis { score, log: None, limits: None });
        let mut plot = Self { axes, medium: Medium::default() };
        let Some(table) = table else { return Ok(plot) };
        table.table(&["x", "y", "x_scale", "y_scale", "x_limits", "y_limits", "size", "formats"])?;
        let scores: Vec<_> = Score::ALL.iter().map(|&score| (score.name(), score)).collect();
        for (axis, key) in plot.axes.iter_mut().zip(["x", "y"]) {
            axis.score = table.read(key, |score| score.choice(&scores))?.unwrap_or(axis.score);
            axis.log =
                table.read(&format!("{key}_scale"), |scale| scale.choice(&[("linear", false), ("log", true)]))?;
            axis.limits = table.read(&format!("{key}_limits"), |list| limits(list, axis.score.unit()))?;
        }
        plot.medium.size = table.read("size", |size| size.choice(&FigureSize::NAMES))?.unwrap_or(plot.medium.size);
        if let Some(list) = table.get("formats") {
            list.require(!list.items().is_empty(), "at least one of svg, png and pdf")?;
            let listed = list.items().iter().map(|item| item.choice(&Format::NAMES)).collect::<Result<Vec<_>>>()?;
            let all = Format::NAMES.into_iter().map(|(_, format)| format);
            plot.medium.formats = all.filter(|format| listed.contains(format)).collect();
        }
        Ok(plot)
    }
}
