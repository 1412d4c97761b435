//! One handler with one value for each parameter, and the late policy that goes with it.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::{Argument, Arguments, Context, Family, FixedWait, Kind, Parameter};
use crate::engine::{Compiled, Driver, Simulation};
use crate::error::{Error, Result, choose};
use crate::operator::LatePolicy;
use crate::query::Query;
use crate::stream::Stream;
use crate::time::{Nanos, seconds};

/// The parameters that every handler takes.
pub static COMMON: LazyLock<[Parameter; 5]> = LazyLock::new(|| {
    let policies = &["drop", "correct", "quarantine", "forward"];
    [
        Parameter::choice("late", policies, "What happens to an event whose window has closed; drop if not given")
            .optional(),
        Parameter::duration("horizon", "When correcting: how long a closed window is kept; for ever if not given")
            .optional(),
        Parameter::choice(
            "revise",
            &["update", "recompute"],
            "When correcting: add the late event, as if not given, or keep a window's events and work through them all",
        )
        .optional(),
        Parameter::period("reconcile", "Under quarantine: the period of the adjustments; never if not given")
            .optional(),
        Parameter::flag("dedupe", "Ignore an event whose id has been seen").default("false"),
    ]
});

#[derive(Clone)]
pub struct Setting {
    pub label: String,
    pub kind: Arc<Kind>,
    pub arguments: Arguments,
    pub dedupe: bool,
    /// Set if that is all it is.
    pub fixed_wait: Option<FixedWait>,
}

/// What a quality-driven handler was asked for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    Accuracy {
        tolerance: f64,
        confidence: f64,
    },
    /// In seconds.
    Latency(f64),
}

impl Goal {
    pub fn tolerance(self) -> Option<f64> {
        if let Self::Accuracy { tolerance, .. } = self { Some(tolerance) } else { None }
    }
}

impl Setting {
    /// `given` is completed with the defaults.
    pub fn new(label: String, kind: Arc<Kind>, mut given: Arguments) -> Result<Self, String> {
        for parameter in kind.parameters.iter().chain(&*COMMON) {
            match &parameter.default {
                _ if given.get(&parameter.name).is_some() => {}
                Some(text) => given.values.push((parameter.name.clone(), parameter.parse(text)?)),
                None if parameter.required => {
                    return Err(format!("it needs `{}` ({}). Add that key", parameter.name, parameter.of.describe()));
                }
                None => given.left_out.push(parameter.name.clone()),
            }
        }
        let fixed_wait = (kind.fixed_wait)(&given)?;
        if let Some(FixedWait::Bound(..0) | FixedWait::Timeout(..0)) = fixed_wait {
            return Err("its fixed wait is negative. Use one of zero or more".into());
        }
        Ok(Self { label, fixed_wait, kind, dedupe: given.flag("dedupe")?, arguments: given })
    }

    /// The same with another `value` for the parameter `name`, which it has been given.
    pub fn with(&self, label: String, name: &str, value: Argument) -> Result<Self, String> {
        let given = self.arguments.values().iter().filter(|(known, _)| self.arguments.is_given(known));
        let given = given.map(|(known, old)| (known.clone(), if known == name { value } else { *old }));
        Self::new(label, Arc::clone(&self.kind), Arguments::of(given.collect()))
    }

    /// Each of `arguments` is a parameter's name and its value, as a scenario would write it.
    pub fn parse(kind: &Kind, arguments: &[(&str, &str)]) -> Result<Self, String> {
        let parameters: Vec<_> =
            kind.parameters.iter().chain(&*COMMON).map(|each| (each.name.as_str(), each)).collect();
        let parse = |&(name, text): &(&str, &str)| {
            let value =
                choose("parameter", name, &parameters)?.parse(text).map_err(|why| format!("`{name}`: {why}"))?;
            Ok((name.to_string(), value))
        };
        let values = arguments.iter().map(parse).collect::<Result<_, String>>()?;
        Self::new(kind.name.clone(), Arc::new(kind.clone()), Arguments::of(values))
    }

    /// Whether it is told to answer before a window's end, by a negative duration.
    pub fn answers_early(&self) -> bool {
        self.arguments.values().iter().any(|(_, value)| matches!(value, Argument::Duration(..0)))
    }

    /// As [`Family::Quality`] says that it is stated.
    pub fn goal(&self) -> Option<Goal> {
        let arguments = Some(&self.arguments).filter(|_| self.kind.family == Family::Quality)?;
        match (arguments.number("tolerance"), arguments.number("confidence"), arguments.duration("latency")) {
            (Ok(tolerance), Ok(confidence), _) => Some(Goal::Accuracy { tolerance, confidence }),
            (.., Ok(latency)) => Some(Goal::Latency(seconds(latency))),
            _ => None,
        }
    }

    /// A fresh run of this setting. Its clock stops `drain` after the last arrival.
    pub fn simulate<'a>(&'a self, stream: &'a Stream, query: &Query, drain: Nanos) -> Result<Simulation<'a>> {
        let (driver, late) = self.build(&Context { query, schema: &stream.schema }).map_err(Error::input)?;
        let mut simulation = Simulation::new(stream, query, drain, &self.label, driver, late);
        if matches!(late, LatePolicy::Correct { .. }) && self.arguments.choice("revise") == Ok("recompute") {
            simulation = simulation.recomputing();
        }
        Ok(if self.dedupe { simulation.deduplicated() } else { simulation })
    }

    /// A fresh handler and its late policy, or why they cannot serve this query or stream.
    pub fn build(&self, context: &Context<'_>) -> Result<(Box<dyn Driver>, LatePolicy), String> {
        let driver = match self.fixed_wait {
            Some(wait) => Box::new(Compiled(wait)),
            None => (self.kind.build)(&self.arguments, context)?,
        };
        let horizon = self.arguments.optional("horizon", Arguments::duration)?;
        let reconcile = self.arguments.optional("reconcile", Arguments::duration)?;
        let chosen = self.arguments.optional("late", Arguments::choice)?.map(|late| match late {
            "correct" => LatePolicy::Correct { horizon },
            "quarantine" => LatePolicy::Quarantine { reconcile },
            "forward" => LatePolicy::Forward,
            _ => LatePolicy::Drop,
        });
        let late = match (driver.handler().late_policy(), chosen) {
            (Some(own), Some(chosen)) if own != chosen => {
                return Err("it has its own rule for late events. Remove `late`".into());
            }
            (own, chosen) => own.or(chosen).unwrap_or(LatePolicy::Drop),
        };
        late.check(context.query).map(|()| (driver, late))
    }
}
