//! A scenario as Python hands it over.

use std::path::PathBuf;

use pyo3::prelude::*;
use straggler::{Registry, Scenario};
use straggler_core::error::{Error, Result};

use crate::handler::{HandlerClass, Raised};
use crate::traces::HeldTrace;

/// The attributes of `_request.Request`.
#[derive(FromPyObject)]
pub struct ScenarioRequest {
    path: Option<PathBuf>,
    /// Without a path, the scenario itself. This, the handlers and each override's value are JSON.
    scenario: String,
    /// More `[[handler]]` tables.
    handlers: String,
    overrides: Vec<(String, String)>,
    classes: Vec<HandlerClass>,
    frame: Option<HeldTrace>,
}

pub struct Opened {
    pub scenario: Scenario,
    pub registry: Registry,
    pub raised: Raised,
}

impl ScenarioRequest {
    pub fn open(self) -> Result<Opened> {
        let json = |text: &str| {
            serde_json::from_str::<serde_json::Value>(text).map_err(|cause| Error::input(format!("scenario: {cause}")))
        };
        let mut scenario = match self.path {
            Some(path) => Scenario::from_file(path)?,
            None => Scenario::from_json("scenario", &json(&self.scenario)?),
        };
        scenario.add_handlers(&json(&self.handlers)?);
        self.overrides.iter().try_for_each(|(key, value)| scenario.set_json(key, &json(value)?))?;
        self.frame.map_or(Ok(()), |HeldTrace(trace)| scenario.attach(trace))?;
        let mut registry = Registry::default();
        let raised = Raised::default();
        for class in self.classes {
            registry.add(class.into_kind(&raised))?;
        }
        Ok(Opened { scenario, registry, raised })
    }
}
