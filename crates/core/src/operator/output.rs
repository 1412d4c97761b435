//! What readers are told, and when.

use serde::{Deserialize, Serialize};

use super::throttle::Throttle;
use crate::query::{Interval, Value, Window};
use crate::time::Nanos;

/// Why readers are told of a window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum EmissionKind {
    /// Its first value.
    Result,
    /// A new value, in place of the one before.
    Correction,
    /// A new value, after events that were set aside have been added.
    Adjustment,
    /// It is no window after all, as when two sessions merge.
    Retraction,
    /// Its value when the clock stopped.
    Flush,
}

impl EmissionKind {
    pub fn name(self) -> &'static str {
        ["result", "correction", "adjustment", "retraction", "flush"][self as usize]
    }
}

/// What readers are told of one window.
#[derive(Debug, Clone, PartialEq)]
pub struct Emission {
    pub window: Window,
    /// When they are told, on the arrival clock.
    pub at: Nanos,
    pub kind: EmissionKind,
    /// `None` for a retraction.
    pub value: Option<Value>,
    /// Only an [estimate](crate::Operator::estimate) has one.
    pub interval: Option<Box<Interval>>,
}

/// Why a store publishes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// The window closes. Only then is it scaled.
    Closing,
    /// Its value has changed, or the handler has asked for it.
    Update,
    /// Events that were set aside have been added.
    Reconciliation,
}

/// The first results that a handler has given so far, from [`Operator::answered`](crate::Operator::answered).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answered {
    /// How many there are.
    pub count: u64,
    /// The sum of their latencies, in nanoseconds.
    pub total_latency: i128,
}

#[derive(Default)]
pub(super) struct Output {
    /// In order of time, until someone takes them.
    pub emissions: Vec<Emission>,
    /// Under a rollup: what the first stage has published, until the rollup takes it.
    pub first_stage: Option<Vec<Emission>>,
    pub throttle: Option<Throttle>,
    /// What the handler multiplies closing windows by.
    pub scale: f64,
    pub answered: Answered,
    /// Once the clock has stopped, what readers still learn is a flush.
    pub has_stopped: bool,
}

impl Output {
    pub fn new(has_rollup: bool) -> Self {
        Self { first_stage: has_rollup.then(Vec::new), scale: 1.0, ..Self::default() }
    }

    pub fn kind(&self, occasion: Occasion, is_first: bool) -> EmissionKind {
        match occasion {
            Occasion::Reconciliation => EmissionKind::Adjustment,
            _ if self.has_stopped => EmissionKind::Flush,
            _ if is_first => EmissionKind::Result,
            _ => EmissionKind::Correction,
        }
    }

    #[inline]
    pub fn emit(&mut self, emission: Emission) {
        match &mut self.first_stage {
            Some(results) => results.push(emission),
            None => self.send(emission),
        }
    }

    /// Tells the readers.
    #[inline]
    pub fn send(&mut self, emission: Emission) {
        if emission.kind == EmissionKind::Result {
            self.answered.count += 1;
            self.answered.total_latency += i128::from(emission.at) - i128::from(emission.window.end);
        }
        match &mut self.throttle {
            Some(throttle) => self.emissions.extend(throttle.admit(emission)),
            None => self.emissions.push(emission),
        }
    }
}
