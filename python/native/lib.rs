//! The extension module behind the Python package, whose own code in `straggler/` gives the public API.
#![cfg(feature = "extension")]

mod handler;
mod operator;
mod request;
mod results;
mod traces;
mod work;

use std::path::PathBuf;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use request::{Opened, ScenarioRequest};
use straggler::Registry;
use straggler::experiment::Monitor;
use straggler::scenario::StreamPlan;
use straggler::tools::challenge::Attempt;
use straggler::tools::compare::Comparison;
use straggler_core::error::{Error, choose};
use straggler_plot::FigureSize;
use straggler_trace::{export, table};
use work::{exception, interruptible};

fn figure_size(name: &str) -> PyResult<FigureSize> {
    choose("size", name, &FigureSize::NAMES).map_err(PyValueError::new_err)
}

#[pyclass(frozen, name = "Comparison")]
struct PyComparison {
    comparison: Comparison,
    size: Option<FigureSize>,
}

#[pymethods]
impl PyComparison {
    #[new]
    fn new(folders: Vec<PathBuf>, baseline: Option<&str>, size: Option<&str>) -> PyResult<Self> {
        Ok(Self {
            size: size.map(figure_size).transpose()?,
            comparison: Comparison::of(&folders, baseline).map_err(exception)?,
        })
    }

    fn warnings(&self) -> Vec<String> {
        self.comparison.warnings.clone()
    }

    fn text(&self) -> String {
        self.comparison.text()
    }

    fn csv(&self) -> Vec<u8> {
        self.comparison.csv()
    }

    fn markdown(&self) -> String {
        self.comparison.markdown()
    }

    fn latex(&self) -> String {
        self.comparison.latex()
    }

    fn svg(&self) -> String {
        let (figure, usual) = self.comparison.figure();
        figure.svg(self.size.unwrap_or(usual))
    }

    fn write(&self, folder: PathBuf) -> PyResult<()> {
        self.comparison.write(&folder, self.size).map_err(exception)
    }
}

/// The first replication's stream as CSV, and the warnings.
#[pyfunction]
fn generate(py: Python<'_>, request: ScenarioRequest) -> PyResult<(Vec<u8>, Vec<String>)> {
    let Opened { scenario, registry, raised } = request.open().map_err(exception)?;
    let work = move |_: &Monitor| {
        let (StreamPlan { feed, remarks, .. }, mut csv) = (scenario.stream_plan(&registry)?, Vec::new());
        let stream = feed.stream(0)?;
        export::write(&stream, &mut csv).map_err(|cause| Error::failure(cause.to_string()))?;
        Ok((csv, remarks.warnings.into_iter().chain(export::caveat(&stream)).collect()))
    };
    interruptible(py, 1, work).map_err(|error| raised.or(error))
}

/// The points for an attempt at one of the playground's challenges, which is given as JSON. `None` if it is unfinished.
#[pyfunction]
fn challenge_points(py: Python<'_>, seed: u32, attempt: &str) -> PyResult<Option<u32>> {
    let attempt: Attempt = serde_json::from_str(attempt).map_err(|cause| PyValueError::new_err(cause.to_string()))?;
    interruptible(py, 0, move |_| Ok(attempt.judge(seed, &Registry::default())?.points))
}

/// A cell of one of Straggler's CSV files as the text that it stands for.
#[pyfunction]
fn plain_text(cell: &str) -> &str {
    table::plain_text(cell)
}

#[pyfunction]
fn png(py: Python<'_>, svg: &str) -> PyResult<Vec<u8>> {
    py.detach(|| straggler_plot::png(svg)).map_err(PyRuntimeError::new_err)
}

#[pyfunction]
fn pdf(py: Python<'_>, svg: &str) -> PyResult<Vec<u8>> {
    py.detach(|| straggler_plot::pdf(svg)).map_err(PyRuntimeError::new_err)
}

#[pyfunction]
fn command_line(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| straggler::command_line(arguments, &Registry::default()))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    use super::operator::{PyEvent, PyLoad, PyOperator, PyWindow};
    #[pymodule_export]
    use super::results::{PyPlan, PyResults};
    #[pymodule_export]
    use super::traces::{profile, tune};
    #[pymodule_export]
    use super::{PyComparison, challenge_points, command_line, generate, pdf, plain_text, png};
}
