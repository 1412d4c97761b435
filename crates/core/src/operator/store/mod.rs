//! The state of a query. There is a store for each kind of query, and one that keeps another for each key.

mod by_key;
mod grid;
mod interval_join;
mod pattern;
mod sessions;

use std::collections::BTreeMap;

pub(super) use by_key::ByKey;
pub(super) use grid::GridStore;
use interval_join::IntervalJoinStore;
use pattern::PatternStore;
use sessions::SessionStore;

use super::late::Fate;
use super::ledger::{Estimate, Ledger};
use crate::event::Sample;
use crate::query::{Query, Value, Window};
use crate::time::Nanos;

/// An event as the query sees it.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub key: u32,
    pub sample: Sample,
}

pub(super) type Windows<'a> = Box<dyn Iterator<Item = Window> + 'a>;

/// A store does not keep the watermark. It is told it, and may count on being settled once that has reached
/// [`due`](Self::due), before it gets an event under a higher one.
///
/// The defaults serve a pattern and an interval join. They have no windows, and a match goes out as soon as it is made.
pub(super) trait Store: Send + Sync {
    /// Adds an event to its windows. Where one has closed, it asks [`Ledger::judge_late`].
    fn take(&mut self, input: &Input, watermark: Nanos, ledger: &mut Ledger) -> Fate;

    /// The least watermark at which it has something to do. That may be too low, but never too high.
    fn due(&self) -> Nanos;

    /// Publishes corrections, closes the windows that `watermark` has reached, and forgets those past the horizon.
    fn settle(&mut self, watermark: Nanos, ledger: &mut Ledger);

    /// Publishes the running value of each open window that has changed.
    fn publish_open(&mut self, _ledger: &mut Ledger) {}

    /// Publishes the running value of one window, if it has changed.
    fn publish(&mut self, _window: &Window, _ledger: &mut Ledger) {}

    /// Adds the events that were set aside, and publishes what they change.
    fn reconcile(&mut self, watermark: Nanos, ledger: &mut Ledger);

    /// Publishes whatever readers have not been told, as the clock has stopped.
    fn flush(&mut self, _watermark: Nanos, _ledger: &mut Ledger) {}

    /// The open windows that have an event, of one key or of all. Each key's come oldest first.
    fn open_windows(&self, _key: Option<u32>, _watermark: Nanos) -> Windows<'_> {
        Box::new(std::iter::empty())
    }

    /// What has arrived of a window that is still kept.
    fn value_of(&self, _window: &Window) -> Option<Value> {
        None
    }

    /// Closes one window ahead of the watermark. Only a grid's can have an estimate for its answer.
    fn close(&mut self, _window: &Window, _estimate: Option<Estimate>, _watermark: Nanos, ledger: &mut Ledger) {
        ledger.fail("it closed one window, but a pattern or an interval join has none. Use `advance_key`");
    }

    /// A store for the same query that holds nothing.
    fn empty(&self) -> Box<dyn Store>;

    /// Moves all that it holds into a store for each key.
    fn split(&mut self) -> BTreeMap<u32, Box<dyn Store>>;
}

fn boxed<S: Store + 'static>(parts: BTreeMap<u32, S>) -> BTreeMap<u32, Box<dyn Store>> {
    parts.into_iter().map(|(key, part)| (key, Box::new(part) as Box<dyn Store>)).collect()
}

/// The operator's store. Two kinds are named, as it has more to ask of them than [`Store`] offers.
pub(super) enum AnyStore {
    Grid(GridStore),
    ByKey(ByKey),
    Other(Box<dyn Store>),
}

impl AnyStore {
    pub fn new(query: &Query, sources: &[String]) -> Self {
        match query {
            Query::Grid(query) => Self::Grid(GridStore::new(query.grid)),
            Query::IntervalJoin(rule) => Self::Other(Box::new(IntervalJoinStore::new(rule))),
            Query::Sessions { gap, .. } => Self::Other(Box::new(SessionStore::new(*gap))),
            Query::Pattern(pattern) => Self::Other(Box::new(PatternStore::new(pattern, sources))),
        }
    }

    pub fn get(&self) -> &dyn Store {
        match self {
            Self::Grid(store) => store,
            Self::ByKey(store) => store,
            Self::Other(store) => &**store,
        }
    }

    pub fn get_mut(&mut self) -> &mut dyn Store {
        match self {
            Self::Grid(store) => store,
            Self::ByKey(store) => store,
            Self::Other(store) => &mut **store,
        }
    }

    /// From the first call on, each key has a store of its own.
    pub fn by_key(&mut self, ledger: &mut Ledger) -> &mut ByKey {
        if !matches!(self, Self::ByKey(_)) {
            *self = Self::ByKey(ByKey::new(self.get_mut(), ledger));
        }
        let Self::ByKey(store) = self else { unreachable!("it has just been made so") };
        store
    }
}
