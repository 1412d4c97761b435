//! DataFrames as traces, and the two commands that read a trace without a scenario.

use std::path::PathBuf;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_pyarrow::FromPyArrow;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use straggler::tools::TraceRequest;
use straggler::tools::profile::{Profile, ProfileFiles};
use straggler::tools::tune::options::TuneOptions;
use straggler_core::error::{Error, Result, quoted, suggest};
use straggler_trace::{Dataset, DatasetFile, Frame, Location, Options, Purpose, ValueUse};

use crate::work::interruptible;

const FRAME: &str = "the DataFrame";

/// Any object with Arrow's stream interface.
pub(super) struct HeldTrace(pub Dataset);

impl FromPyObject<'_, '_> for HeldTrace {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let frame = Frame::take(RecordBatchStreamReader::from_pyarrow_bound(&object)?).map_err(|cause| {
            PyValueError::new_err(format!("cannot read {FRAME}: {cause}. Keep only the columns that are needed"))
        })?;
        Ok(Self(DatasetFile::new(FRAME.into(), Location::Frame(frame)).into()))
    }
}

pub(super) enum GivenTrace {
    Paths(Vec<PathBuf>),
    Frame(HeldTrace),
}

impl FromPyObject<'_, '_> for GivenTrace {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyList>() {
            object.extract().map(Self::Paths)
        } else {
            object.extract().map(Self::Frame)
        }
    }
}

/// Keywords with their values as text. One whose value was a list is there once for each item.
struct Keywords {
    given: Vec<(String, String)>,
    /// Those that have been asked for, to suggest in place of an unknown one.
    known: Vec<String>,
}

impl Keywords {
    fn take_all(&mut self, name: &str) -> Vec<String> {
        self.known.push(name.into());
        self.given.extract_if(.., |(keyword, _)| keyword == name).map(|(_, text)| text).collect()
    }

    fn take<T>(&mut self, name: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>> {
        let refuse = |why: String| Error::input(format!("`{name}`: {why}"));
        match &self.take_all(name)[..] {
            [] => Ok(None),
            [text] => parse(text).map(Some).map_err(refuse),
            _ => Err(refuse("it has several values. Give one".into())),
        }
    }

    /// The keywords that are left must say how to read the trace.
    fn into_request(mut self, trace: GivenTrace) -> Result<TraceRequest> {
        let mut keys = Vec::new();
        for key in Options::keys() {
            let values = if key == "where" {
                self.take_all(key)
            } else {
                Vec::from_iter(self.take(key, |text| Ok(text.into()))?)
            };
            keys.extend(values.into_iter().map(|value| (key, value)));
        }
        if let Some((unknown, _)) = self.given.first() {
            let advice = suggest(unknown, &self.known);
            return Err(Error::input(format!("unknown keyword {}. {advice}", quoted(unknown))));
        }
        match trace {
            GivenTrace::Paths(paths) => TraceRequest::of_files(paths, keys),
            GivenTrace::Frame(HeldTrace(dataset)) => Ok(TraceRequest { dataset, paths: Vec::new(), keys }),
        }
    }
}

#[derive(IntoPyObject)]
pub(super) struct Reply {
    json: String,
    warnings: Vec<String>,
}

/// Leaves out the name of a DataFrame, as there is only one.
fn unnamed(warnings: &[String]) -> Vec<String> {
    warnings.iter().map(|text| text.strip_prefix(&format!("{FRAME}: ")).unwrap_or(text).to_string()).collect()
}

#[pyfunction]
pub(super) fn profile(py: Python<'_>, trace: GivenTrace, keywords: Vec<(String, String)>) -> PyResult<Reply> {
    interruptible(py, 0, move |_| {
        let mut keywords = Keywords { given: keywords, known: Vec::new() };
        let mut path = |name| keywords.take(name, |text| Ok(PathBuf::from(text)));
        let [out, scenario, lookalike] = [path("out")?, path("scenario")?, path("lookalike")?];
        let request = keywords.into_request(trace)?;
        let trace = request.read(Purpose::Profile, ValueUse::Unused)?;
        let profile = Profile::of(&trace);
        let files = ProfileFiles { request: &request, trace: &trace, profile: &profile };
        out.map_or(Ok(()), |folder| files.write_plots(&folder))?;
        scenario.map_or(Ok(()), |path| files.write_scenario(&path))?;
        lookalike.map_or(Ok(()), |path| files.write_lookalike(&path))?;
        Ok(Reply { json: serde_json::json!(profile).to_string(), warnings: unnamed(&profile.warnings) })
    })
}

#[pyfunction]
pub(super) fn tune(py: Python<'_>, trace: GivenTrace, keywords: Vec<(String, String)>) -> PyResult<Reply> {
    interruptible(py, 0, move |_| {
        let mut keywords = Keywords { given: keywords, known: Vec::new() };
        let mut options = TuneOptions::default();
        for name in TuneOptions::keywords() {
            keywords.take(&name, |text| options.set(&name, text))?;
        }
        let out = keywords.take("out", |text| Ok(PathBuf::from(text)))?;
        let request = keywords.into_request(trace)?;
        let mut warnings = Vec::new();
        let advice = options.tune(&request, |_, doubts| warnings = unnamed(doubts))?;
        out.map(|folder| advice.write_figure(&request, &folder)).transpose()?;
        Ok(Reply { json: advice.json().to_string(), warnings })
    })
}
