//! The operator, events and windows as Python sees them. `python/straggler/_native.pyi` documents them.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use rustc_hash::FxHashMap;
use straggler::{Context, Event, Grid, Interval, Nanos, Operator, Window};
use straggler_core::event::UnreadNumber;

#[pyclass(frozen, name = "Event", module = "straggler")]
pub(super) struct PyEvent {
    #[pyo3(get)]
    row: usize,
    #[pyo3(get)]
    time: Nanos,
    #[pyo3(get)]
    arrival: Nanos,
    #[pyo3(get)]
    delay: Nanos,
    #[pyo3(get)]
    value: f64,
    #[pyo3(get)]
    key: usize,
    #[pyo3(get)]
    source: usize,
    sequence: UnreadNumber,
}

impl PyEvent {
    pub fn of(event: &Event) -> Self {
        Self {
            row: event.row(),
            time: event.time(),
            arrival: event.arrival(),
            delay: event.delay(),
            value: event.value(),
            key: event.key(),
            source: event.source(),
            sequence: UnreadNumber::of(event),
        }
    }
}

#[pymethods]
impl PyEvent {
    #[getter]
    fn sequence(&self) -> Option<i64> {
        self.sequence.read()
    }

    fn __repr__(&self) -> String {
        format!("Event(row={}, time={}, arrival={}, value={})", self.row, self.time, self.arrival, self.value)
    }

    /// By event time, ties by arrival, so that events can go into a heap as they are.
    fn __lt__(&self, other: &Self) -> bool {
        (self.time, self.row) < (other.time, other.row)
    }
}

#[pyclass(frozen, eq, ord, hash, name = "Window", module = "straggler")]
#[derive(PartialEq, Eq, PartialOrd, Hash)]
pub(super) struct PyWindow(pub Window);

#[pymethods]
impl PyWindow {
    #[getter]
    fn key(&self) -> usize {
        self.0.key()
    }

    #[getter]
    fn start(&self) -> Nanos {
        self.0.start()
    }

    #[getter]
    fn end(&self) -> Nanos {
        self.0.end()
    }

    fn __repr__(&self) -> String {
        format!("Window(key={}, start={}, end={})", self.key(), self.start(), self.end())
    }
}

#[pyclass(frozen, get_all, name = "Load", module = "straggler")]
pub(super) struct PyLoad {
    busy: Nanos,
    elapsed: Nanos,
}

#[pyclass(name = "Operator", module = "straggler")]
pub(super) struct PyOperator {
    /// The real one during a call. Between calls, one that belongs to no run.
    pub operator: Operator,
    /// The events that the handler has been given and has not passed on, by row.
    pub held: FxHashMap<usize, Event>,
    grid: Result<Grid, String>,
    #[pyo3(get)]
    sources: Vec<String>,
    #[pyo3(get)]
    window: Option<(Nanos, Nanos)>,
    #[pyo3(get)]
    aggregate: Option<String>,
}

impl PyOperator {
    pub fn new(context: &Context<'_>) -> Self {
        Self {
            operator: context.idle_operator(),
            held: FxHashMap::default(),
            grid: context.grid("it asks for an event's windows, and only these are known in advance"),
            sources: context.sources().into(),
            window: context.window(),
            aggregate: context.aggregate().map(|aggregate| aggregate.name().into()),
        }
    }

    fn give_away(&mut self, event: &PyEvent, to: fn(&mut Operator, Event)) {
        match self.held.remove(&event.row) {
            Some(event) => to(&mut self.operator, event),
            None => self
                .operator
                .fail(format!("it gave away event #{}, which it does not hold. Pass each event once", event.row)),
        }
    }
}

/// Any whole number, held to the range of the clock. A float would round a time since 1970 to 256 ns.
pub(super) fn nanos(time: &Bound<'_, PyAny>) -> PyResult<Nanos> {
    let advice = || format!("a time is a whole number of nanoseconds, not {time}. Round a computed wait with int()");
    let whole = time.extract::<i128>().map_err(|_| PyTypeError::new_err(advice()))?;
    Ok(whole.clamp(Nanos::MIN.into(), Nanos::MAX.into()) as Nanos)
}

#[pymethods]
impl PyOperator {
    #[getter]
    fn now(&self) -> Nanos {
        self.operator.now()
    }

    #[getter]
    fn watermark(&self) -> Nanos {
        self.operator.watermark()
    }

    #[getter]
    fn load(&self) -> PyLoad {
        let load = self.operator.load();
        PyLoad { busy: load.busy, elapsed: load.elapsed }
    }

    fn pass_on(&mut self, event: &PyEvent) {
        self.give_away(event, Operator::pass);
    }

    fn discard(&mut self, event: &PyEvent) {
        self.give_away(event, Operator::discard);
    }

    fn advance(&mut self, #[pyo3(from_py_with = nanos)] watermark: Nanos) {
        self.operator.advance(watermark);
    }

    fn trail_clock(&mut self, #[pyo3(from_py_with = nanos)] wait: Nanos) {
        self.operator.trail_clock(wait);
    }

    fn advance_key(&mut self, key: usize, #[pyo3(from_py_with = nanos)] watermark: Nanos) {
        self.operator.advance_key(key, watermark);
    }

    fn key_watermark(&self, key: usize) -> Nanos {
        self.operator.key_watermark(key)
    }

    fn windows_of(&self, event: &PyEvent) -> PyResult<Vec<PyWindow>> {
        self.windows_at(event.time, event.key as u32)
    }

    #[pyo3(signature = (time, key=0))]
    fn windows_at(&self, #[pyo3(from_py_with = nanos)] time: Nanos, key: u32) -> PyResult<Vec<PyWindow>> {
        let grid = self.grid.clone().map_err(PyValueError::new_err)?;
        Ok(grid.windows(time).map(|number| PyWindow(grid.window(key, number))).collect())
    }

    #[pyo3(signature = (key=None))]
    fn open_windows(&self, key: Option<usize>) -> Vec<PyWindow> {
        self.operator.open_windows(key).map(PyWindow).collect()
    }

    fn value_of(&self, window: &PyWindow) -> Option<f64> {
        self.operator.value_of(&window.0).map(|value| value.number())
    }

    fn close(&mut self, window: &PyWindow) {
        self.operator.close(&window.0);
    }

    #[pyo3(signature = (window, value, low=None, high=None, confidence=0.95))]
    fn estimate(&mut self, window: &PyWindow, value: f64, low: Option<f64>, high: Option<f64>, confidence: f64) {
        if low.is_some() != high.is_some() {
            return self.operator.fail("it gave one end of an interval. Give both `low` and `high`, or neither");
        }
        self.operator.estimate(&window.0, value, low.zip(high).map(|(low, high)| Interval { low, high, confidence }));
    }

    fn wake_at(&mut self, #[pyo3(from_py_with = nanos)] time: Nanos) {
        self.operator.wake_at(time);
    }

    fn wake_window_at(&mut self, window: &PyWindow, #[pyo3(from_py_with = nanos)] time: Nanos) {
        self.operator.wake_window_at(&window.0, time);
    }

    fn publish(&mut self, window: &PyWindow) {
        self.operator.publish(&window.0);
    }

    fn publish_open(&mut self) {
        self.operator.publish_open();
    }

    fn scale_results(&mut self, factor: f64) {
        self.operator.scale_results(factor);
    }

    fn throttle(&mut self, #[pyo3(from_py_with = nanos)] pause: Nanos) {
        self.operator.throttle(pause);
    }

    fn use_histograms(&mut self, bins: usize) {
        self.operator.use_histograms(bins);
    }

    fn charge(&mut self, updates: u64) {
        self.operator.charge(updates);
    }

    fn charge_bookkeeping(&mut self, steps: u64) {
        self.operator.charge_bookkeeping(steps);
    }
}
