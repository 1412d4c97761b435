//! A checked scenario, and what running it gives.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use straggler::experiment::{self, Monitor, Options, Scoreboard, Shard, ShardFile};
use straggler::inputs::Inputs;
use straggler::report::{self, Illustrator};
use straggler::scenario::Plan;
use straggler::tools::explain::Question;
use straggler_core::error::Result;
use straggler_plot::Figure;

use crate::figure_size;
use crate::handler::Raised;
use crate::request::{Opened, ScenarioRequest};
use crate::work::{exception, interruptible};

#[pyclass(frozen, name = "Plan")]
pub struct PyPlan(Runner);

#[derive(Clone)]
struct Runner {
    plan: Arc<Plan>,
    raised: Raised,
    threads: usize,
}

impl Runner {
    /// An exception in a handler reaches the caller as itself, with its traceback.
    fn with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Plan, &Monitor) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let plan = Arc::clone(&self.plan);
        interruptible(py, self.threads, move |monitor| work(&plan, monitor))
            .map_err(|error| self.raised.take().unwrap_or(error))
    }

    fn results(&self, board: Scoreboard) -> PyResults {
        let illustrator = board.options.plots.then(|| Arc::new(Illustrator::new(Arc::clone(&self.plan))));
        PyResults { runner: self.clone(), board: Arc::new(board), illustrator }
    }
}

/// The figures are SVG.
#[derive(IntoPyObject)]
struct Explained {
    text: String,
    lanes: Option<String>,
    figures: Vec<String>,
}

#[pymethods]
impl PyPlan {
    #[new]
    fn new(py: Python<'_>, request: ScenarioRequest, threads: usize) -> PyResult<Self> {
        let Opened { scenario, registry, raised } = request.open().map_err(exception)?;
        let plan = interruptible(py, threads, move |_| Plan::new(&scenario, &registry))
            .map_err(|error| raised.take().unwrap_or(error))?;
        Ok(Self(Runner { plan: Arc::new(plan), raised, threads }))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.plan.remarks.warnings.clone()
    }

    fn notes(&self) -> Vec<String> {
        self.0.plan.remarks.notes.clone()
    }

    fn run(&self, py: Python<'_>, detail: bool, plots: bool) -> PyResult<PyResults> {
        let options = Options::of(&self.0.plan, detail, plots, Shard::WHOLE);
        self.0.with(py, move |plan, monitor| experiment::run(plan, options, monitor)).map(|board| self.0.results(board))
    }

    /// `windows.csv`, from a run that keeps no other detail.
    fn windows(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let options = Options { windows_only: true, ..Options::of(&self.0.plan, true, false, Shard::WHOLE) };
        let board = self.0.with(py, move |plan, monitor| experiment::run(plan, options, monitor))?;
        self.0.results(board).table(py, "windows.csv")
    }

    fn run_shard(&self, py: Python<'_>, detail: bool, plots: bool, shard: &str, folder: PathBuf) -> PyResult<()> {
        let options = Options::of(&self.0.plan, detail, plots, shard.parse().map_err(PyValueError::new_err)?);
        self.0.with(py, move |plan, monitor| {
            let board = experiment::run(plan, options, monitor)?;
            report::write_shard(&board, report::open_folder(&folder, options, true, &plan.inputs)?)
        })
    }

    fn merge(&self, py: Python<'_>, folders: Vec<PathBuf>) -> PyResult<PyResults> {
        self.0.with(py, move |_, _| Ok(ShardFile::merge(&folders)?.board)).map(|board| self.0.results(board))
    }

    fn check_causality(&self, py: Python<'_>) -> PyResult<()> {
        self.0.with(py, Plan::check_causality)
    }

    fn explain(
        &self,
        py: Python<'_>,
        setting: Option<String>,
        window: Option<String>,
        key: Option<String>,
    ) -> PyResult<Explained> {
        self.0.with(py, move |plan, monitor| {
            let answer = Question { setting, window, key }.answer(plan, monitor)?;
            let svg = |figure: &Figure| figure.svg(plan.plot.medium.size);
            let figures = answer.staircases.iter().map(svg).collect();
            Ok(Explained { lanes: answer.lanes.as_ref().map(svg), figures, text: answer.text })
        })
    }
}

#[pyclass(frozen, name = "Results")]
pub struct PyResults {
    runner: Runner,
    board: Arc<Scoreboard>,
    /// `None` after a run without plots.
    illustrator: Option<Arc<Illustrator>>,
}

impl PyResults {
    /// Recording for figures runs handlers again.
    fn with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Scoreboard, Option<&Illustrator>, &Monitor) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let board = Arc::clone(&self.board);
        let illustrator = self.illustrator.clone();
        self.runner.with(py, move |_, monitor| work(&board, illustrator.as_deref(), monitor))
    }
}

#[pymethods]
impl PyResults {
    fn text(&self) -> String {
        self.board.to_string()
    }

    fn warnings(&self) -> Vec<String> {
        self.board.warnings()
    }

    fn write(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        let plan = Arc::clone(&self.runner.plan);
        self.with(py, move |board, illustrator, monitor| {
            report::write_run(
                board,
                illustrator,
                report::open_folder(&folder, board.options, false, &plan.inputs)?,
                monitor,
            )
        })
    }

    /// The tables and the manifest, which is all that `compare` reads.
    fn write_tables(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        self.with(py, move |board, _, monitor| {
            report::write_run(
                board,
                None,
                report::open_folder(&folder, board.options, false, &Inputs::default())?,
                monitor,
            )
        })
    }

    fn figure_names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |board, illustrator, monitor| {
            let figures = illustrator.map(|illustrator| illustrator.figures(board, monitor)).transpose()?;
            Ok(figures.into_iter().flatten().map(|figure| figure.name).collect())
        })
    }

    /// As SVG, if there is one of this name.
    fn figure(&self, py: Python<'_>, name: String, size: Option<&str>) -> PyResult<Option<String>> {
        let size = size.map_or(Ok(self.board.layout.medium.size), figure_size)?;
        self.with(py, move |board, illustrator, monitor| {
            let found = illustrator.map(|illustrator| illustrator.figure(board, &name, monitor)).transpose()?;
            Ok(found.flatten().map(|found| found.figure.svg(size)))
        })
    }

    /// One of the CSV files. It raises `KeyError` if these results have none of that name.
    fn table(&self, py: Python<'_>, name: &str) -> PyResult<Vec<u8>> {
        py.detach(|| {
            report::with_tables(&self.board, |files| {
                let file = files.iter().find(|file| file.name == name);
                let mut bytes = Vec::new();
                (file.ok_or_else(|| PyKeyError::new_err(name.to_string()))?.write)(&mut bytes)?;
                Ok(bytes)
            })
        })
    }
}
