//! What readers have been told.

use super::aggregate::Value;
use super::query::{Table, Window};
use super::stream::Time;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Result,
    Correction,
    Adjustment,
    Retraction,
    Flush,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Emission {
    pub window: Window,
    pub at: Time,
    pub kind: Kind,
    /// Empty for a retraction.
    pub value: Value,
}

#[derive(Default)]
pub struct Readers {
    pub now: Time,
    /// The last instant whose timers have run. A throttle ends by a timer, and so after the events of its instant.
    pub timers_ran: Time,
    throttle: Option<Time>,
    /// From the stop on, results and corrections are flushes.
    pub stopped: bool,
    pub emissions: Vec<Emission>,
    /// The last word on each window that has not been retracted.
    table: Table,
    /// What the throttle holds back.
    waiting: Table,
}

impl Readers {
    pub fn new(throttle: Option<Time>) -> Self {
        Self { throttle, ..Self::default() }
    }

    /// Emits a window's value, unless readers have it or the throttle holds it back.
    pub fn tell(&mut self, window: &Window, value: Value) {
        self.waiting.remove(window);
        match self.table.get(window) {
            Some(known) if *known == value => {}
            _ if self.stopped => self.emit(window, Kind::Flush, value),
            None => self.emit(window, Kind::Result, value),
            Some(_) if self.is_throttled(window) => drop(self.waiting.insert(window.clone(), value)),
            Some(_) => self.emit(window, Kind::Correction, value),
        }
    }

    pub fn adjust(&mut self, window: &Window, value: Value) {
        if self.table.get(window) != Some(&value) {
            self.emit(window, Kind::Adjustment, value);
        }
    }

    /// Takes a window back, if readers have it.
    pub fn retract(&mut self, window: &Window) {
        self.waiting.remove(window);
        if self.table.remove(window).is_some() {
            self.emissions.push(Emission {
                window: window.clone(),
                at: self.now,
                kind: Kind::Retraction,
                value: vec![],
            });
        }
    }

    pub fn retract_all_but(&mut self, key: char, standing: &Table) {
        for window in self.table.clone().keys().filter(|window| window.key == key && !standing.contains_key(window)) {
            self.retract(window);
        }
    }

    pub fn release_throttled(&mut self) {
        for (window, value) in std::mem::take(&mut self.waiting) {
            self.tell(&window, value);
        }
    }

    fn is_throttled(&self, window: &Window) -> bool {
        let last = || self.emissions.iter().rfind(|emission| emission.window == *window).unwrap();
        self.throttle.is_some_and(|throttle| self.timers_ran < last().at + throttle)
    }

    fn emit(&mut self, window: &Window, kind: Kind, value: Value) {
        self.table.insert(window.clone(), value.clone());
        self.emissions.push(Emission { window: window.clone(), at: self.now, kind, value });
    }
}
