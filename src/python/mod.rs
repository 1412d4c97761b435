//! The extension module behind the Python package, whose own code in `python/` gives the public API.

mod handler;

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use pyo3::exceptions::{PyKeyError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::experiment::{self, Monitor, Options, Results, Shard, ShardFile};
use crate::report::explain::Question;
use crate::report::{self, plot};
use crate::scenario::Plan;
use crate::{Registry, Scenario};
use handler::{Declaration, Raised};

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        if error.is_bad_input() {
            PyValueError::new_err(error.to_string())
        } else {
            PyRuntimeError::new_err(error.to_string())
        }
    }
}

/// Does `work` on threads of its own, so that this one can listen for Ctrl-C.
fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(&Monitor) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
    let (monitor, (sender, receiver)) = (Arc::new(Monitor::default()), mpsc::channel());
    let watched = Arc::clone(&monitor);
    std::thread::spawn(move || sender.send(pool.install(|| work(&watched))).is_ok());
    py.detach(move || {
        loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Ok(outcome) => return Ok(outcome?),
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("this is a bug in Straggler; please report it"));
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
            if let Err(interrupt) = Python::attach(|py| py.check_signals()) {
                monitor.cancelled.store(true, Relaxed);
                // A run stops within moments. Reading a trace does not, and is left to end by itself.
                let _ = receiver.recv_timeout(Duration::from_secs(1));
                return Err(interrupt);
            }
        }
    })
}

/// A checked scenario.
#[pyclass(frozen, name = "Plan")]
struct PyPlan {
    plan: Arc<Plan>,
    raised: Raised,
    threads: usize,
}

impl PyPlan {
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
}

#[pymethods]
impl PyPlan {
    /// `scenario` is JSON, or else `path` names a file. `handlers` is JSON too, and absent if only the stream is wanted.
    #[new]
    fn new(
        py: Python<'_>,
        path: Option<PathBuf>,
        scenario: &str,
        handlers: Option<&str>,
        overrides: Vec<(String, String)>,
        kinds: Vec<Declaration>,
        threads: usize,
    ) -> PyResult<Self> {
        let json = |text: &str| {
            serde_json::from_str::<serde_json::Value>(text)
                .map_err(|cause| PyValueError::new_err(format!("scenario: {cause}")))
        };
        let mut scenario = match path {
            Some(path) => Scenario::from_file(path)?,
            None => Scenario::from_json("scenario", &json(scenario)?),
        };
        match handlers {
            Some(handlers) => scenario.add_handlers(&json(handlers)?),
            None => scenario.for_its_stream()?,
        }
        overrides.iter().try_for_each(|(key, value)| scenario.set_json(key, &json(value)?).map_err(PyErr::from))?;
        let (mut registry, raised) = (Registry::default(), Raised::default());
        for kind in kinds {
            registry.add(kind.into_kind(&raised))?;
        }
        let plan = interruptible(py, threads, move |_| Plan::new(&scenario, &registry))
            .map_err(|error| raised.take().unwrap_or(error))?;
        Ok(Self { plan: Arc::new(plan), raised, threads })
    }

    fn warnings(&self) -> Vec<String> {
        self.plan.warnings.clone()
    }

    fn notes(&self) -> Vec<String> {
        self.plan.notes.clone()
    }

    fn run(&self, py: Python<'_>, detail: bool, plots: bool) -> PyResult<PyResults> {
        self.with(py, move |plan, monitor| {
            experiment::run(plan, Options { detail, plots, shard: Shard::WHOLE }, monitor)
        })
        .map(PyResults)
    }

    fn run_shard(&self, py: Python<'_>, detail: bool, plots: bool, shard: &str, folder: PathBuf) -> PyResult<()> {
        let options = Options { detail, plots, shard: shard.parse().map_err(PyValueError::new_err)? };
        self.with(py, move |plan, monitor| {
            experiment::run(plan, options, monitor)?.write_shard(report::open_folder(&folder, options, true)?)
        })
    }

    fn check_causality(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, Plan::check_causality)
    }

    /// The first replication's stream, as CSV.
    fn generate(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.with(py, |plan, _| {
            let mut csv = Vec::new();
            crate::stream::export::write(&*plan.variants[0].stream(0)?, &mut csv)
                .map_err(|cause| Error::failure(cause.to_string()))?;
            Ok(csv)
        })
    }

    /// The text, and each figure as SVG.
    fn explain(
        &self,
        py: Python<'_>,
        setting: Option<String>,
        window: Option<String>,
        key: Option<String>,
    ) -> PyResult<(String, Vec<String>)> {
        self.with(py, move |plan, _| {
            let (text, figures) = Question { setting, window, key }.answer(plan)?;
            Ok((text, figures.iter().map(|figure| figure.1.svg()).collect::<Result<_>>()?))
        })
    }
}

#[pyclass(frozen, name = "Results")]
struct PyResults(Results);

#[pymethods]
impl PyResults {
    fn text(&self) -> String {
        self.0.to_string()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn write(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        Ok(py.detach(|| self.0.write(folder))?)
    }

    /// The names of the files that `write` would write, but for the manifest.
    fn names(&self) -> Vec<String> {
        self.0.with_files(|files| files.iter().map(|file| file.0.clone()).collect())
    }

    fn file(&self, py: Python<'_>, name: &str) -> PyResult<Vec<u8>> {
        py.detach(|| {
            self.0.with_files(|files| {
                let mut bytes = Vec::new();
                files.iter().find(|file| file.0 == name).ok_or_else(|| PyKeyError::new_err(name.to_string()))?.1(
                    &mut bytes,
                )?;
                Ok(bytes)
            })
        })
    }
}

#[pyfunction]
fn merge(py: Python<'_>, folders: Vec<PathBuf>) -> PyResult<PyResults> {
    interruptible(py, 1, move |_| ShardFile::merge(&folders)).map(PyResults)
}

#[pyfunction]
fn png(py: Python<'_>, svg: &str) -> PyResult<Vec<u8>> {
    Ok(py.detach(|| plot::png(svg))?)
}

#[pyfunction]
fn command_line(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| crate::command_line(arguments, &Registry::default()))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::handler::{PyEvent, PyOperator};
    #[pymodule_export]
    use super::{PyPlan, PyResults, command_line, merge, png};
}
