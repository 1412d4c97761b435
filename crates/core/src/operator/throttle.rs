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
    /// The work of recomputing the window, which is done when the rest ends.
    deferred: u64,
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
        let rest = Rest { published: emission.value.clone(), held: None, deferred: 0 };
        self.resting.insert(emission.window.clone(), rest);
        self.ends.push_back(RestEnd { at: emission.at.saturating_add(self.pause), window: emission.window.clone() });
        Some(emission)
    }

    /// Takes over the `work` of recomputing a window, if that is resting. It replaces any that was taken over before.
    pub fn defers(&mut self, window: &Window, work: u64) -> bool {
        self.resting.get_mut(window).map(|rest| rest.deferred = work).is_some()
    }

    /// Lets out what was held in the rests that have ended, and gives the work that was deferred in them.
    pub fn release(&mut self, now: Nanos, emissions: &mut Vec<Emission>) -> u64 {
        let mut work = 0;
        while let Some(RestEnd { window, .. }) = self.ends.pop_front_if(|end| end.at <= now) {
            let Some(Rest { held, deferred, .. }) = self.resting.remove(&window) else { continue };
            work += deferred;
            emissions.extend(held.and_then(|held| self.admit(Emission { at: now, ..held })));
        }
        work
    }

    /// The same for all rests, when the clock has stopped.
    pub fn flush(mut self, now: Nanos, emissions: &mut Vec<Emission>) -> u64 {
        let work = self.resting.values().map(|rest| rest.deferred).sum();
        let held = self.ends.iter().filter_map(|end| self.resting.remove(&end.window)?.held);
        emissions.extend(held.map(|held| Emission { at: now, kind: EmissionKind::Flush, ..held }));
        work
    }
}
