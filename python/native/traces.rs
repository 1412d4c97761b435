//! DataFrames as traces, and the two commands that read a trace without a scenario.

use std::path::PathBuf;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_pyarrow::FromPyArrow;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;
use straggler::tools::profile::{Profile, ProfileFiles};
use straggler::tools::tune::options::{self, TuneOptions};
use straggler::tools::{Audience, TraceRequest};
use straggler_core::error::{Error, Result, quoted, suggest};
use straggler_core::units::{parse_duration, parse_share};
use straggler_core::zone;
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
    known: Vec<&'static str>,
}

impl Keywords {
    fn take_all(&mut self, name: &'static str) -> Vec<String> {
        self.known.push(name);
        self.given.extract_if(.., |(keyword, _)| keyword == name).map(|(_, text)| text).collect()
    }

    fn take<T>(&mut self, name: &'static str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>> {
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

/// The remarks leave out the name of a DataFrame, as there is only one.
#[derive(Default, IntoPyObject)]
pub(super) struct Reply {
    json: String,
    warnings: Vec<String>,
}

impl Audience for Reply {
    fn tell(&mut self, _: &[String], warnings: &[String]) {
        let unnamed = warnings.iter().map(|text| text.strip_prefix(&format!("{FRAME}: ")).unwrap_or(text).to_string());
        self.warnings.extend(unnamed);
    }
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
        let mut reply = Reply { json: serde_json::json!(profile).to_string(), warnings: Vec::new() };
        reply.tell(&[], &profile.warnings);
        Ok(reply)
    })
}

#[pyfunction]
pub(super) fn tune(py: Python<'_>, trace: GivenTrace, keywords: Vec<(String, String)>) -> PyResult<Reply> {
    interruptible(py, 0, move |_| {
        let mut keywords = Keywords { given: keywords, known: Vec::new() };
        let options = TuneOptions {
            window: keywords.take("window", options::window)?,
            window_zone: keywords.take("window_zone", zone::find)?,
            slide: keywords.take("slide", options::period)?,
            offset: keywords.take("offset", parse_duration)?,
            gap: keywords.take("gap", options::period)?,
            aggregate: keywords.take("aggregate", options::aggregate)?,
            q: keywords.take("q", parse_share)?,
            tolerance: keywords.take("tolerance", parse_share)?,
            confidence: keywords.take("confidence", parse_share)?,
            loss: keywords.take("loss", parse_share)?,
            latency: keywords.take("latency", options::duration)?,
            engine: keywords.take("engine", options::engine)?,
            current: keywords.take("current", options::duration)?,
            current_idle: keywords.take("current_idle", options::period)?,
            current_lateness: keywords.take("current_lateness", options::duration)?,
            current_lookback: keywords.take("current_lookback", options::lookback)?,
            watermark_interval: keywords.take("watermark_interval", options::period)?,
            trigger: keywords.take("trigger", options::period)?,
            every: keywords.take("every", options::period)?,
            batch_size: keywords.take("batch_size", options::batch_size)?,
            run_offset: keywords.take("run_offset", options::duration)?,
        };
        let out = keywords.take("out", |text| Ok(PathBuf::from(text)))?;
        let request = keywords.into_request(trace)?;
        let mut reply = Reply::default();
        let advice = options.tune(&request, &mut reply)?;
        out.map(|folder| advice.write_figure(&request, &folder)).transpose()?;
        reply.json = advice.json().to_string();
        Ok(reply)
    })
}
