//! The `quality` handler's own copy of a window. It goes on taking events after the answer, and so learns what each
//! other wait would have given.

use straggler_core::{Accumulator, Event, Nanos, Value, Window};

use super::curve::bin;
use super::pace::Delays;

/// What an answer would have been just before an event, which came `lag` after the window's end.
pub(super) struct Step {
    pub lag: Nanos,
    pub value: Value,
    /// What compensation would have made of it.
    pub estimate: Option<f64>,
}

impl Step {
    pub fn answer(&self, compensates: bool) -> Value {
        self.estimate.filter(|_| compensates).map_or_else(|| self.value.clone(), Value::from)
    }
}

/// How a window was answered.
pub(super) struct Answer {
    pub step: Step,
    pub compensated: bool,
    pub level: f64,
    pub class: usize,
    /// How far memory had faded by then.
    pub faded: f64,
}

/// `Notes` is what the goal keeps of each window.
pub(super) struct Shadow<Notes> {
    pub window: Window,
    accumulator: Accumulator,
    pub delays: Delays,
    pub steps: Vec<Step>,
    pub answer: Option<Answer>,
    /// Whether it has taken an event since it was last judged.
    pub is_changed: bool,
    /// Whether it has taken an event from a source that had been taken for dead. No sensible wait would have caught that.
    pub is_excused: bool,
    pub notes: Notes,
}

impl<Notes: Default> Shadow<Notes> {
    pub fn new(window: Window, accumulator: Accumulator) -> Self {
        Self {
            window,
            accumulator,
            delays: Default::default(),
            steps: Default::default(),
            answer: None,
            is_changed: false,
            is_excused: false,
            notes: Default::default(),
        }
    }

    pub fn entries(&self) -> usize {
        self.accumulator.entries() + self.steps.len()
    }

    /// Whether it could be answered. A join's window needs an event of each side.
    #[inline]
    pub fn has_result(&self) -> bool {
        self.delays.count > 0.0 && self.accumulator.has_result()
    }

    /// What has arrived so far. In time, that is the truth.
    pub fn value(&self) -> Value {
        self.accumulator.value()
    }

    /// Notes what an answer at `lag` would be, and gives by how many entries the state grew.
    ///
    /// There is no answer before the first event, and so no step. Steps that a curve could not tell apart are one.
    pub fn note_step(&mut self, lag: Nanos, estimate: impl FnOnce(&Window) -> Option<f64>) -> usize {
        if !self.has_result() {
            return 0;
        }
        match self.steps.last_mut() {
            Some(last) if self.is_changed && bin(last.lag as f64) == bin(lag as f64) => {
                last.lag = lag;
                0
            }
            _ => {
                self.steps.push(Step { lag, value: self.value(), estimate: estimate(&self.window) });
                1
            }
        }
    }

    /// Adds an event with its delay in octaves, and gives by how many entries the state grew.
    #[inline]
    pub fn add(&mut self, event: &Event, delay: f64) -> usize {
        self.is_changed = true;
        self.delays.add(delay);
        self.accumulator.add(event)
    }
}
