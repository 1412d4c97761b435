//! Gives each key a store and a watermark of its own, so that no other store has to know of keyed watermarks.

use std::collections::{BTreeMap, BTreeSet};

use super::{Input, Store, Windows};
use crate::collections::Keyed;
use crate::operator::late::Fate;
use crate::operator::ledger::{Estimate, Ledger};
use crate::query::{Value, Window};
use crate::time::{EARLIEST, NEVER, Nanos};

struct KeyStore {
    store: Box<dyn Store>,
    /// The key's watermark as the handler has claimed it, and as far as it has taken effect.
    claimed: Nanos,
    settled: Nanos,
    /// The `due` under which it stands in the schedule.
    scheduled: Nanos,
}

/// A part, by its position. Ties go by the order in which keys first came, as their numbers mean nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Appointment {
    due: Nanos,
    position: usize,
}

/// A key's windows close on the higher of its own watermark and the stream's.
///
/// A key costs one entry of state from its first event or claim on, for ever. Each step takes a time that grows with
/// the logarithm of the number of keys, but for reconciling and `publish_open`, which visit them all.
pub(in crate::operator) struct ByKey {
    parts: Keyed<KeyStore>,
    empty: Box<dyn Store>,
    /// When the stream's watermark would give each part something to do.
    schedule: BTreeSet<Appointment>,
    /// The parts that their own watermark may have given something to do.
    unsettled: Vec<usize>,
}

impl ByKey {
    /// Takes over all that `whole` holds.
    pub(super) fn new(whole: &mut dyn Store, ledger: &mut Ledger) -> Self {
        let empty = whole.empty();
        let mut by_key = Self { parts: Keyed::default(), empty, schedule: BTreeSet::new(), unsettled: Vec::new() };
        for (key, store) in whole.split() {
            let position = by_key.position(key, ledger);
            by_key.parts.at_mut(position).store = store;
            by_key.reschedule(position);
        }
        by_key
    }

    fn position(&mut self, key: u32, ledger: &mut Ledger) -> usize {
        let (position, _) = self.parts.entry(key, || {
            ledger.costs.entries += 1;
            KeyStore { store: self.empty.empty(), claimed: EARLIEST, settled: EARLIEST, scheduled: NEVER }
        });
        position
    }

    pub fn advance(&mut self, key: u32, watermark: Nanos, ledger: &mut Ledger) {
        let position = self.position(key, ledger);
        let part = self.parts.at_mut(position);
        if watermark > part.claimed {
            part.claimed = watermark;
            self.unsettled.push(position);
        }
    }

    pub fn watermark_of(&self, key: u32) -> Nanos {
        self.parts.get(key).map_or(EARLIEST, |part| part.claimed)
    }

    pub fn due_of(&self, key: u32) -> Nanos {
        self.parts.get(key).map_or(NEVER, |part| part.store.due())
    }

    fn reschedule(&mut self, position: usize) {
        let part = self.parts.at_mut(position);
        let due = part.store.due();
        if due != part.scheduled {
            self.schedule.remove(&Appointment { due: std::mem::replace(&mut part.scheduled, due), position });
            self.schedule.extend((due < NEVER).then_some(Appointment { due, position }));
        }
    }

    /// Lets a part's claim take effect, and gives the watermark that holds for it.
    fn settle_part(&mut self, position: usize, of_stream: Nanos, ledger: &mut Ledger) -> Nanos {
        let part = self.parts.at_mut(position);
        part.settled = part.claimed;
        let watermark = part.settled.max(of_stream);
        if part.store.due() <= watermark {
            part.store.settle(watermark, ledger);
            self.reschedule(position);
        }
        watermark
    }

    /// Does something with one key's store, under the watermark that holds for it.
    fn with_part<T>(
        &mut self,
        position: usize,
        of_stream: Nanos,
        ledger: &mut Ledger,
        act: impl FnOnce(&mut dyn Store, Nanos, &mut Ledger) -> T,
    ) -> T {
        let part = self.parts.at_mut(position);
        let watermark = if part.claimed > part.settled {
            self.settle_part(position, of_stream, ledger)
        } else {
            part.settled.max(of_stream)
        };
        let store = &mut *self.parts.at_mut(position).store;
        let outcome = act(store, watermark, ledger);
        if store.due() <= watermark {
            self.unsettled.push(position);
        }
        self.reschedule(position);
        outcome
    }
}

impl Store for ByKey {
    fn take(&mut self, input: &Input, watermark: Nanos, ledger: &mut Ledger) -> Fate {
        let position = self.position(input.key, ledger);
        self.with_part(position, watermark, ledger, |store, watermark, ledger| store.take(input, watermark, ledger))
    }

    fn due(&self) -> Nanos {
        if self.unsettled.is_empty() { self.schedule.first().map_or(NEVER, |first| first.due) } else { EARLIEST }
    }

    fn settle(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        for index in 0..self.unsettled.len() {
            self.settle_part(self.unsettled[index], watermark, ledger);
        }
        self.unsettled.clear();
        while let Some(first) = self.schedule.first().filter(|first| first.due <= watermark) {
            self.settle_part(first.position, watermark, ledger);
        }
    }

    fn publish_open(&mut self, ledger: &mut Ledger) {
        self.parts.values_mut().for_each(|part| part.store.publish_open(ledger));
    }

    fn publish(&mut self, window: &Window, ledger: &mut Ledger) {
        if let Some(position) = self.parts.position(window.key) {
            self.parts.at_mut(position).store.publish(window, ledger);
        }
    }

    fn reconcile(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        for position in 0..self.parts.len() {
            self.with_part(position, watermark, ledger, |store, watermark, ledger| store.reconcile(watermark, ledger));
        }
    }

    fn flush(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        self.parts.values_mut().for_each(|part| part.store.flush(part.claimed.max(watermark), ledger));
    }

    fn open_windows(&self, key: Option<u32>, watermark: Nanos) -> Windows<'_> {
        let parts = self.parts.positions(key).map(|position| self.parts.at(position));
        Box::new(parts.flat_map(move |part| part.store.open_windows(None, part.claimed.max(watermark))))
    }

    fn value_of(&self, window: &Window) -> Option<Value> {
        self.parts.get(window.key)?.store.value_of(window)
    }

    fn close(&mut self, window: &Window, estimate: Option<Estimate>, watermark: Nanos, ledger: &mut Ledger) {
        let position = self.position(window.key, ledger);
        self.with_part(position, watermark, ledger, |store, watermark, ledger| {
            store.close(window, estimate, watermark, ledger);
        });
    }

    fn empty(&self) -> Box<dyn Store> {
        self.empty.empty()
    }

    fn split(&mut self) -> BTreeMap<u32, Box<dyn Store>> {
        std::mem::take(&mut self.parts).into_iter().map(|(key, part)| (key, part.store)).collect()
    }
}
