//! The timers that a handler sets: its own, one for each window, and a watermark that follows the clock.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::query::Window;
use crate::time::{NEVER, Nanos};

/// Timers of one instant run in the order in which they were set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    at: Nanos,
    number: u64,
}

/// The kinds of timer that a run has used. Most runs are spared a look at the others for each event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum InUse {
    Alarm,
    AlarmAndTrail,
    /// Also those of windows, of a throttle, or of reconciliations.
    All,
}

#[derive(Default)]
pub(super) struct Timers {
    /// The handler's own timer; `NEVER` if it is not set.
    pub alarm: Nanos,
    /// How far behind the arrival clock the watermark follows, if it does.
    pub trail: Option<Nanos>,
    /// The same for a handler that moves the watermark itself. It is only shown.
    pub own_trail: Option<Nanos>,
    /// These two hold the same timers.
    queue: BTreeMap<Turn, Window>,
    turns: FxHashMap<Window, Turn>,
    set_so_far: u64,
}

impl Timers {
    pub fn new() -> Self {
        Self { alarm: NEVER, ..Self::default() }
    }

    pub fn entries(&self) -> usize {
        self.turns.len()
    }

    /// The handler's own timer or a window's, whichever comes first.
    #[inline]
    pub fn next(&self) -> Nanos {
        if self.turns.is_empty() { self.alarm } else { self.alarm.min(self.next_of_windows()) }
    }

    #[inline(never)]
    fn next_of_windows(&self) -> Nanos {
        self.queue.first_key_value().map_or(NEVER, |(turn, _)| turn.at)
    }

    pub fn set_for(&mut self, window: &Window, at: Nanos) {
        if let Some(earlier) = self.turns.remove(window) {
            self.queue.remove(&earlier);
        }
        if at < NEVER {
            self.set_so_far += 1;
            let turn = Turn { at, number: self.set_so_far };
            self.queue.insert(turn, window.clone());
            self.turns.insert(window.clone(), turn);
        }
    }

    /// Takes out the next window whose timer is due.
    pub fn pop_due(&mut self, now: Nanos) -> Option<Window> {
        let window = self.queue.first_entry().filter(|first| first.key().at <= now)?.remove();
        self.turns.remove(&window);
        Some(window)
    }
}
