//! Keeps a least time between the emissions of a window.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::output::{Emission, EmissionKind};
use crate::query::{Value, Window};
use crate::time::{NEVER, Nanos};

pub(super) struct Throttle {
    pause: Nanos,
    resting: FxHashMap<Window, Rest>,
    /// When each rest ends, in order.
    ends: VecDeque<RestEnd>,
}

struct RestEnd {
    at: Nanos,
    window: Window,
}

struct Rest {
    published: Option<Value>,
    /// The newest correction held back.
    held: Option<Emission>,
}

impl Throttle {
    pub fn new(pause: Nanos) -> Self {
        Self { pause, resting: FxHashMap::default(), ends: VecDeque::new() }
    }

    pub fn entries(&self) -> usize {
        self.resting.len()
    }

    pub fn due(&self) -> Nanos {
        self.ends.front().map_or(NEVER, |end| end.at)
    }

    /// The emission, if it may go out now. A retraction always may.
    pub fn admit(&mut self, emission: Emission) -> Option<Emission> {
        if emission.kind == EmissionKind::Retraction {
            self.resting.remove(&emission.window);
            return Some(emission);
        }
        if let Some(rest) = self.resting.get_mut(&emission.window) {
            rest.held = (emission.value != rest.published).then_some(emission);
            return None;
        }
        self.resting.insert(emission.window.clone(), Rest { published: emission.value.clone(), held: None });
        self.ends.push_back(RestEnd { at: emission.at.saturating_add(self.pause), window: emission.window.clone() });
        Some(emission)
    }

    /// Lets out what was held in the rests that have ended.
    pub fn release(&mut self, now: Nanos, emissions: &mut Vec<Emission>) {
        while let Some(RestEnd { window, .. }) = self.ends.pop_front_if(|end| end.at <= now) {
            if let Some(held) = self.resting.remove(&window).and_then(|rest| rest.held) {
                emissions.extend(self.admit(Emission { at: now, ..held }));
            }
        }
    }

    pub fn flush(mut self, now: Nanos, emissions: &mut Vec<Emission>) {
        let held = self.ends.iter().filter_map(|end| self.resting.remove(&end.window)?.held);
        emissions.extend(held.map(|held| Emission { at: now, kind: EmissionKind::Flush, ..held }));
    }
}
