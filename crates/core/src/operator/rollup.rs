//! The state of a rollup. It takes what the first stage publishes, and only its own results reach readers.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::late::expiry;
use super::ledger::Ledger;
use super::output::{Emission, EmissionKind, Occasion};
use crate::query::{Revisions, Rollup, Total, Value, Window};
use crate::time::{NEVER, Nanos};

#[derive(Default)]
struct Pane {
    total: Total,
    /// To replace a value it must know the one before. Each is an entry of state.
    parts: FxHashMap<Window, f64>,
    published: Option<Value>,
    /// Whether a reconciliation has changed it since it closed.
    is_adjusted: bool,
}

pub(super) struct RollupStage {
    rollup: Rollup,
    panes: BTreeMap<i64, Pane>,
    changed: BTreeSet<i64>,
    /// After the flush, no window waits for a watermark.
    is_flushed: bool,
}

impl RollupStage {
    pub fn new(rollup: Rollup) -> Self {
        Self { rollup, panes: BTreeMap::new(), changed: BTreeSet::new(), is_flushed: false }
    }

    fn expiry(&self, number: i64) -> Nanos {
        expiry(self.rollup.grid.end(number), self.rollup.horizon)
    }

    /// The least watermark at which it has something to do.
    pub fn due(&self) -> Nanos {
        let closing = self.changed.first().map_or(NEVER, |first| self.rollup.grid.end(*first));
        closing.min(self.panes.first_key_value().map_or(NEVER, |(first, _)| self.expiry(*first)))
    }

    /// Takes what the first stage has published while the watermark went from `before` to `watermark`, and then
    /// follows that watermark.
    pub fn follow(&mut self, before: Nanos, watermark: Nanos, ledger: &mut Ledger) {
        for result in ledger.output.first_stage.as_mut().map(std::mem::take).unwrap_or_default() {
            self.take(result, before, ledger);
        }
        self.publish(if self.is_flushed { NEVER } else { watermark }, ledger);
        while let Some((&first, _)) = self.panes.first_key_value()
            && self.expiry(first) <= watermark
            && let Some(pane) = self.panes.remove(&first)
        {
            ledger.costs.entries -= 1 + pane.parts.len();
        }
    }

    fn take(&mut self, Emission { window, kind, value, .. }: Emission, watermark: Nanos, ledger: &mut Ledger) {
        let number = self.rollup.number_for(window.end);
        let value = value.map(|value| value.main);
        if self.expiry(number) <= watermark {
            return;
        }
        let pane = self.panes.entry(number).or_insert_with(|| {
            ledger.costs.entries += 1;
            Pane::default()
        });
        if self.rollup.revisions == Revisions::Replace {
            let earlier = match value {
                Some(value) => pane.parts.insert(window, value),
                None => pane.parts.remove(&window),
            };
            ledger.costs.entries = ledger.costs.entries + usize::from(value.is_some()) - usize::from(earlier.is_some());
            pane.total.add(-earlier.unwrap_or(0.0));
        }
        pane.total.add(value.unwrap_or(0.0));
        pane.is_adjusted =
            kind == EmissionKind::Adjustment && (self.is_flushed || self.rollup.grid.end(number) <= watermark);
        ledger.costs.work += 1;
        self.changed.insert(number);
    }

    /// Publishes the changed windows that end by `limit`.
    pub fn publish(&mut self, limit: Nanos, ledger: &mut Ledger) {
        while let Some(&number) = self.changed.first().filter(|first| self.rollup.grid.end(**first) <= limit) {
            self.changed.pop_first();
            let pane = self.panes.get_mut(&number).expect("a window is published before it is forgotten");
            // Its only parts may have been estimates of empty windows, which are retracted.
            let is_void = self.rollup.revisions == Revisions::Replace && pane.parts.is_empty();
            let value = (!is_void).then(|| Value::from(pane.total.get()));
            if pane.published != value {
                let occasion = if pane.is_adjusted { Occasion::Reconciliation } else { Occasion::Update };
                let kind =
                    ledger.output.kind(occasion, std::mem::replace(&mut pane.published, value.clone()).is_none());
                let kind = if is_void { EmissionKind::Retraction } else { kind };
                let window = self.rollup.window(number);
                ledger.output.send(Emission { window, at: ledger.now, kind, value, interval: None });
            }
        }
    }

    pub fn flush(&mut self, ledger: &mut Ledger) {
        self.is_flushed = true;
        self.publish(NEVER, ledger);
    }

    /// Its open windows, each with its value so far.
    pub fn open(&self, watermark: Nanos) -> Vec<(Window, Value)> {
        let open = self.panes.range(self.rollup.grid.first_open(watermark)..);
        open.map(|(number, pane)| (self.rollup.window(*number), pane.total.get().into())).collect()
    }
}
