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

#[pyclass(frozen, skip_from_py_object, name = "Plan")]
#[derive(Clone)]
pub struct PyPlan {
    plan: Arc<Plan>,
    raised: Raised,
    threads: usize,
}

impl PyPlan {
    fn with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Plan, &Monitor) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let plan = Arc::clone(&self.plan);
        interruptible(py, self.threads, move |monitor| work(&plan, monitor)).map_err(|error| self.raised.or(error))
    }

    fn results(&self, board: Scoreboard) -> PyResults {
        let illustrator = board.options.plots.then(|| Arc::new(Illustrator::new(Arc::clone(&self.plan))));
        PyResults { source: self.clone(), board: Arc::new(board), illustrator }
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
        let plan = interruptible(py, threads, move |_| Plan::new(&scenario, &registry));
        Ok(Self { plan: Arc::new(plan.map_err(|error| raised.or(error))?), raised, threads })
    }

    fn warnings(&self) -> Vec<String> {
        self.plan.remarks.warnings.clone()
    }

    fn notes(&self) -> Vec<String> {
        self.plan.remarks.notes.clone()
    }

    fn run(&self, py: Python<'_>, detail: bool, plots: bool) -> PyResult<PyResults> {
        let options = Options::of(&self.plan, detail, plots, Shard::WHOLE);
        self.with(py, move |plan, monitor| experiment::run(plan, options, monitor)).map(|board| self.results(board))
    }

    /// `windows.csv`, from a run that keeps no other detail.
    fn windows(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let options = Options { windows_only: true, ..Options::of(&self.plan, true, false, Shard::WHOLE) };
        let board = self.with(py, move |plan, monitor| experiment::run(plan, options, monitor))?;
        self.results(board).table(py, "windows.csv")
    }

    fn run_shard(&self, py: Python<'_>, detail: bool, plots: bool, shard: &str, folder: PathBuf) -> PyResult<()> {
        let options = Options::of(&self.plan, detail, plots, shard.parse().map_err(PyValueError::new_err)?);
        self.with(py, move |plan, monitor| {
            let board = experiment::run(plan, options, monitor)?;
            report::write_shard(&board, report::open_folder(&folder, options, true, &plan.inputs)?)
        })
    }

    fn merge(&self, py: Python<'_>, folders: Vec<PathBuf>) -> PyResult<PyResults> {
        self.with(py, move |_, _| Ok(ShardFile::merge(&folders)?.board)).map(|board| self.results(board))
    }

    fn check_causality(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, Plan::check_causality)
    }

    fn explain(
        &self,
        py: Python<'_>,
        setting: Option<String>,
        window: Option<String>,
        key: Option<String>,
    ) -> PyResult<Explained> {
        self.with(py, move |plan, monitor| {
            let answer = Question { setting, window, key }.answer(plan, monitor)?;
            let svg = |figure: &Figure| figure.svg(plan.plot.medium.size);
            let figures = answer.staircases.iter().map(svg).collect();
            Ok(Explained { lanes: answer.lanes.as_ref().map(svg), figures, text: answer.text })
        })
    }
}

#[pyclass(frozen, name = "Results")]
pub struct PyResults {
    source: PyPlan,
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
        self.source.with(py, move |_, monitor| work(&board, illustrator.as_deref(), monitor))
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
        let plan = Arc::clone(&self.source.plan);
        self.with(py, move |board, illustrator, monitor| {
            let folder = report::open_folder(&folder, board.options, false, &plan.inputs)?;
            report::write_run(board, illustrator, folder, monitor)
        })
    }

    /// The tables and the manifest, which is all that `compare` reads.
    fn write_tables(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        self.with(py, move |board, _, monitor| {
            let folder = report::open_folder(&folder, board.options, false, &Inputs::default())?;
            report::write_run(board, None, folder, monitor)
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
