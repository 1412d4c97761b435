//! What each figure of a run shows. `straggler-plot` draws them.

mod adaptive;
pub mod axes;
mod backlog;
mod consumer;
mod cost;
mod curves;
mod data;
mod scorecard;
pub mod sketch;
mod stream;
mod timeline;
mod tradeoff;

pub use data::FigureData;
use straggler_plot::Figure;
pub use stream::{source_tails, stream};

use crate::experiment::Layout;
use crate::experiment::findings::Findings;

/// So many variants get plots of their own.
const MOST_VARIANTS: usize = 12;

pub struct NamedFigure {
    /// Its file's name, without the ending.
    pub name: String,
    pub figure: Figure,
}

impl NamedFigure {
    pub fn new(name: impl Into<String>, figure: Figure) -> Self {
        Self { name: name.into(), figure }
    }
}

/// The figures that need nothing but the scores.
pub fn of_scores(layout: &Layout, findings: &[Findings<'_>]) -> Vec<NamedFigure> {
    let mut figures = Vec::new();
    for (index, findings) in findings.iter().enumerate().take(MOST_VARIANTS) {
        let suffix = if index == 0 { String::new() } else { format!("-{}", index + 1) };
        let named = |name: &str, figure| NamedFigure::new(format!("{name}{suffix}"), figure);
        figures.push(named("tradeoff", tradeoff::tradeoff(layout, findings)));
        figures.push(named("scorecard", scorecard::scorecard(layout, findings)));
        figures.push(named("cost", cost::cost(layout, findings)));
        figures.extend(adaptive::quality(layout, findings).map(|figure| named("quality", figure)));
    }
    figures.extend(adaptive::vary(layout, findings).map(|figure| NamedFigure::new("vary", figure)));
    figures
}

/// The figures of the first replication of the first variant.
pub fn of_first_stream(layout: &Layout, findings: &[Findings<'_>], data: &FigureData) -> Vec<NamedFigure> {
    let first = &findings[0];
    let figures = [
        ("stream", Some(stream(&layout.title, &first.subject(), &data.sketch))),
        ("latency", consumer::latency(layout, first, data)),
        ("consumer", consumer::consumer(layout, first, data)),
        ("backlog", backlog::backlog(layout, first, data)),
        ("timeline", adaptive::timeline(layout, first, data)),
    ];
    figures.into_iter().filter_map(|(name, figure)| Some(NamedFigure::new(name, figure?))).collect()
}
