//! Records what the figures and the report show, once one of them is asked for.

use std::sync::{Arc, OnceLock};

use straggler_core::error::Result;

use super::html;
use crate::experiment::findings::Findings;
use crate::experiment::{self, Monitor, Scoreboard};
use crate::figures::{self, FigureData, NamedFigure};
use crate::replay::{self, Replay};
use crate::scenario::Plan;

/// Which settings won is known only once all have run. So those are run again, from the plan.
pub struct Illustrator {
    plan: Arc<Plan>,
    figure_data: OnceLock<FigureData>,
    replays: OnceLock<Vec<Replay>>,
}

impl Illustrator {
    pub fn new(plan: Arc<Plan>) -> Self {
        Self { plan, figure_data: OnceLock::new(), replays: OnceLock::new() }
    }

    fn recorded<'a, T: Send>(&self, kept: &'a OnceLock<T>, record: impl FnOnce() -> Result<T> + Send) -> Result<&'a T> {
        match kept.get() {
            Some(recorded) => Ok(recorded),
            None => experiment::within_memory(&self.plan, record).map(|recorded| kept.get_or_init(|| recorded)),
        }
    }

    pub fn figures(&self, board: &Scoreboard, monitor: &Monitor) -> Result<Vec<NamedFigure>> {
        let summaries = board.summaries();
        let findings: Vec<_> = summaries.iter().map(Findings::of).collect();
        let data = self.recorded(&self.figure_data, || {
            FigureData::record(&summaries[0].variant.as_run(&self.plan.variants[0])?, board, &summaries[0], monitor)
        })?;
        let mut figures = figures::of_scores(&board.layout, &findings);
        figures.extend(figures::of_first_stream(&board.layout, &findings, data));
        Ok(figures)
    }

    /// A figure that shows scores alone needs no record.
    pub fn figure(&self, board: &Scoreboard, name: &str, monitor: &Monitor) -> Result<Option<NamedFigure>> {
        let summaries = board.summaries();
        let findings: Vec<_> = summaries.iter().map(Findings::of).collect();
        let find = |figures: Vec<NamedFigure>| figures.into_iter().find(|figure| figure.name == name);
        match find(figures::of_scores(&board.layout, &findings)) {
            Some(figure) => Ok(Some(figure)),
            None => self.figures(board, monitor).map(find),
        }
    }

    /// `report.html`.
    pub fn page(&self, board: &Scoreboard, monitor: &Monitor) -> Result<String> {
        let summaries = board.summaries();
        let replays = self.recorded(&self.replays, || replay::for_report(&self.plan, &summaries, monitor))?;
        Ok(html::page(&board.layout, &Vec::from_iter(summaries.iter().map(Findings::of)), replays))
    }
}
