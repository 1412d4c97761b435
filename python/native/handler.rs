//! A Python object as a [`Handler`].
//!
//! Python could keep a reference past its call. So its `Operator` is an object of its own, into which the real
//! operator is moved for the length of each call.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use straggler::{Event, Family, Handler, Kind, Nanos, Operator, Parameter, Window};
use straggler_core::engine::{Compiled, Driver, Playback, Step};
use straggler_core::kind::{Argument, Type};

use super::operator::{PyEvent, PyOperator, PyWindow, nanos};

/// The first exception that a handler raised.
#[derive(Clone, Default)]
pub(super) struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    fn keep(&self, error: PyErr) -> String {
        let text = error.to_string();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
        text
    }

    /// An exception in a handler reaches the caller as itself, with its traceback, in place of the `error` that it caused.
    pub fn or(&self, error: PyErr) -> PyErr {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or(error)
    }
}

/// The attributes of `_handler.HandlerClass`.
#[derive(FromPyObject)]
pub(super) struct HandlerClass {
    kind: String,
    #[pyo3(attribute("cls"))]
    class: Py<PyAny>,
    parameters: Vec<ClassParameter>,
    /// The methods that it has of its own.
    overridden: Vec<String>,
}

#[derive(FromPyObject)]
struct ClassParameter {
    name: String,
    of: String,
    is_required: bool,
    /// As a scenario would write it.
    default: Option<String>,
}

impl HandlerClass {
    pub fn into_kind(self, raised: &Raised) -> Kind {
        let Self { kind: name, class, parameters, overridden } = self;
        let raised = raised.clone();
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let kind = Kind::of_driver(&name, Family::Custom, "A handler written in Python", move |arguments, context| {
            let build = |py: Python<'_>| {
                let keywords = PyDict::new(py);
                for (name, value) in arguments.values().iter().filter(|(name, _)| names.contains(name)) {
                    match *value {
                        Argument::Duration(nanos) => keywords.set_item(name, nanos),
                        Argument::Number(number) => keywords.set_item(name, number),
                        Argument::Count(count) => keywords.set_item(name, count),
                        Argument::Flag(flag) => keywords.set_item(name, flag),
                        Argument::Choice(choice) => keywords.set_item(name, choice),
                    }?;
                }
                let handler = PyHandler {
                    object: class.call(py, (), Some(&keywords))?,
                    operator: Py::new(py, PyOperator::new(context))?,
                    overridden: overridden.clone(),
                    state: 0,
                    wait: None,
                    raised: raised.clone(),
                };
                Ok(Box::new(Attached(Compiled(handler))) as Box<dyn Driver>)
            };
            Python::attach(build).map_err(|error| raised.keep(error))
        });
        parameters.into_iter().fold(kind, |kind, ClassParameter { name, of, is_required, default }| {
            let of = match of.as_str() {
                "duration" => Type::Duration,
                "share" => Type::Share,
                "count" => Type::Count,
                "flag" => Type::Flag,
                _ => Type::Number,
            };
            let parameter = Parameter::new(&name, of, "");
            kind.with(match default {
                Some(default) => parameter.default(&default),
                None if is_required => parameter,
                None => parameter.optional(),
            })
        })
    }
}

/// Attaching a thread to the interpreter costs far more than a call, so it is done once for many steps.
struct Attached(Compiled<PyHandler>);

impl Driver for Attached {
    fn handler(&self) -> &dyn Handler {
        self.0.handler()
    }

    fn handler_mut(&mut self) -> &mut dyn Handler {
        self.0.handler_mut()
    }

    fn take_steps(&mut self, playback: &mut Playback<'_>, count: usize) -> Option<Step> {
        Python::attach(|_| self.0.take_steps(playback, count))
    }
}

struct PyHandler {
    object: Py<PyAny>,
    operator: Py<PyOperator>,
    overridden: Vec<String>,
    /// What it said after its last call.
    state: usize,
    wait: Option<Nanos>,
    raised: Raised,
}

impl PyHandler {
    fn overrides(&self, method: &str) -> bool {
        self.overridden.iter().any(|name| name == method)
    }

    /// Calls a method, if the class has its own, with the real operator lent to Python.
    fn call(
        &mut self,
        method: &str,
        operator: &mut Operator,
        call: impl FnOnce(&Bound<'_, PyAny>, &Bound<'_, PyOperator>) -> PyResult<()>,
    ) {
        if operator.failure().is_some() || !self.overrides(method) {
            return;
        }
        let outcome = Python::attach(|py| {
            let object = self.object.bind(py);
            let lent = self.operator.bind(py);
            std::mem::swap(&mut lent.try_borrow_mut()?.operator, operator);
            let outcome = object.getattr(method).and_then(|method| call(&method, lent)).and_then(|()| self.ask(object));
            let mut lent = lent.try_borrow_mut()?;
            std::mem::swap(&mut lent.operator, operator);
            outcome.map(|(state, wait)| (lent.held.len() + state.min(usize::MAX / 4), wait))
        });
        match outcome {
            Ok((state, wait)) => (self.state, self.wait) = (state, wait),
            Err(error) => operator.fail(self.raised.keep(error)),
        }
    }

    /// Its own state, and its present wait.
    fn ask(&self, object: &Bound<'_, PyAny>) -> PyResult<(usize, Option<Nanos>)> {
        let answer = |method| self.overrides(method).then(|| object.call_method0(method)).transpose();
        let state = answer("state")?.map_or(Ok(0), |state| state.extract())?;
        Ok((state, answer("current_wait")?.filter(|wait| !wait.is_none()).map(|wait| nanos(&wait)).transpose()?))
    }

    fn notify(&mut self, method: &str, operator: &mut Operator) {
        self.call(method, operator, |method, lent| method.call1((lent,)).map(drop));
    }
}

impl Handler for PyHandler {
    fn on_event(&mut self, event: Event, operator: &mut Operator) {
        self.call("on_event", operator, |method, lent| {
            let copy = PyEvent::of(&event);
            lent.try_borrow_mut()?.held.insert(event.row(), event);
            method.call1((copy, lent)).map(drop)
        });
    }

    fn on_start(&mut self, operator: &mut Operator) {
        self.notify("on_start", operator);
    }

    fn on_heartbeat(&mut self, source: usize, time: Nanos, operator: &mut Operator) {
        if !self.overrides("on_heartbeat") {
            operator.ignore_heartbeat();
        }
        self.call("on_heartbeat", operator, |method, lent| method.call1((source, time, lent)).map(drop));
    }

    fn on_timer(&mut self, operator: &mut Operator) {
        self.notify("on_timer", operator);
    }

    fn on_window_timer(&mut self, window: Window, operator: &mut Operator) {
        self.call("on_window_timer", operator, |method, lent| method.call1((PyWindow(window), lent)).map(drop));
    }

    fn on_stop(&mut self, operator: &mut Operator) {
        self.notify("on_stop", operator);
    }

    fn state(&self) -> usize {
        self.state
    }

    fn current_wait(&self) -> Option<Nanos> {
        self.wait
    }
}
