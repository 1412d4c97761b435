//! What every store writes to: the output, the costs, and the decision on late events.

use super::late::{Fate, LatePolicy};
use super::output::{Emission, EmissionKind, Occasion, Output};
use crate::query::{Accumulator, Interval, Query, Value, Window};
use crate::time::{NEVER, Nanos, next_multiple};

/// See the scores of the same names in `docs/model.md`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Costs {
    /// The entries of state that the stores hold now.
    pub entries: usize,
    pub work: u64,
    pub bookkeeping: u64,
    pub compensated: u64,
    pub heartbeats_ignored: u64,
    /// How many pairs an interval join has made. It makes no more once they are past the limit.
    pub pairs: u64,
}

/// How busy the worker has been, from [`Operator::load`](crate::Operator::load).
///
/// For the load over a stretch of the stream, keep an earlier one, and divide the differences.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// The time that its steps have taken.
    pub busy: Nanos,
    /// From the first event's real arrival to that of the latest that it has read. Under overload, `busy` grows faster.
    pub elapsed: Nanos,
}

/// One key's window: what has arrived, and what its readers were last told.
pub(super) struct Pane {
    pub accumulator: Accumulator,
    pub published: Option<Value>,
    /// Whether it has taken an event since it was last published.
    pub is_changed: bool,
    /// Whether it is known to have closed. One that the watermark has passed may not know it yet.
    pub is_closed: bool,
    /// A handler may close a window before its first event.
    pub is_empty: bool,
    /// How many events it keeps for recomputing. Only their cost matters, so they are counted and not stored.
    pub kept_events: u32,
}

/// What a handler expects a window to come to.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub value: f64,
    pub interval: Option<Interval>,
}

impl Pane {
    /// Whether the events that it has taken give a result.
    pub fn has_result(&self) -> bool {
        !self.is_empty && self.accumulator.has_result()
    }

    pub fn entries(&self) -> usize {
        self.accumulator.entries() + self.kept_events as usize
    }
}

pub(super) struct Ledger {
    /// The arrival clock.
    pub now: Nanos,
    pub output: Output,
    pub costs: Costs,
    pub late: LatePolicy,
    /// Whether a correction works through all of its window's events.
    pub recomputes: bool,
    /// When the events that were set aside are next added; `NEVER` while there are none.
    pub next_reconciliation: Nanos,
    /// What a new window starts from.
    pub empty: Option<Accumulator>,
    /// Why the run must end.
    pub failure: Option<String>,
}

impl Ledger {
    pub fn new(now: Nanos, late: LatePolicy, query: &Query) -> Self {
        Self {
            now,
            output: Output::new(query.rollup().is_some()),
            costs: Costs::default(),
            late,
            recomputes: false,
            next_reconciliation: NEVER,
            empty: query.accumulator(),
            failure: None,
        }
    }

    pub fn new_pane(&self) -> Pane {
        let accumulator = self.empty.clone().expect("only a query with an aggregate has panes");
        Pane { accumulator, published: None, is_changed: false, is_closed: false, is_empty: true, kept_events: 0 }
    }

    /// Publishes a window's value, if readers do not know it yet.
    pub fn publish(&mut self, window: Window, pane: &mut Pane, occasion: Occasion) {
        if !pane.accumulator.has_result() {
            pane.is_closed |= occasion == Occasion::Closing;
            pane.is_changed = false;
            return;
        }
        let mut value = pane.accumulator.value();
        if occasion == Occasion::Closing && !std::mem::replace(&mut pane.is_closed, true) {
            value.main *= self.output.scale;
            self.costs.compensated += u64::from(self.output.scale != 1.0);
        }
        pane.is_changed = false;
        if pane.published.as_ref() != Some(&value) {
            let kind = self.output.kind(occasion, pane.published.replace(value.clone()).is_none());
            self.output.emit(Emission { window, at: self.now, kind, value: Some(value), interval: None });
        }
    }

    /// Closes a window with a handler's estimate in place of its value.
    pub fn publish_estimate(&mut self, window: Window, pane: &mut Pane, Estimate { value, interval }: Estimate) {
        let value = Value::from(value);
        self.costs.compensated += u64::from(!pane.has_result() || pane.accumulator.value() != value);
        pane.is_closed = true;
        pane.is_changed = false;
        if interval.is_some() || pane.published.as_ref() != Some(&value) {
            let kind = self.output.kind(Occasion::Closing, pane.published.replace(value.clone()).is_none());
            let interval = interval.map(Box::new);
            self.output.emit(Emission { window, at: self.now, kind, value: Some(value), interval });
        }
    }

    pub fn publish_match(&mut self, window: Window, occasion: Occasion) {
        let kind = self.output.kind(occasion, true);
        self.output.emit(Emission { window, at: self.now, kind, value: Some(1.0.into()), interval: None });
    }

    pub fn retract(&mut self, window: Window) {
        let kind = EmissionKind::Retraction;
        self.output.emit(Emission { window, at: self.now, kind, value: None, interval: None });
    }

    /// Decides on an event whose window, which ends at `end`, has closed.
    ///
    /// The store then carries out the fate. It keeps a quarantined event only if the policy reconciles.
    pub fn judge_late(&mut self, end: Nanos, watermark: Nanos) -> Fate {
        let fate = self.late.decide(end, watermark);
        if fate == Fate::Quarantined {
            self.costs.entries += 1;
            self.expect_reconciliation();
        }
        fate
    }

    /// Pays for a late event in a window that now keeps so many `events`.
    #[inline]
    pub fn pay_for_correction(&mut self, window: &Window, events: u32) {
        if !self.recomputes {
            self.costs.work += 1;
        } else if !self.output.throttle.as_mut().is_some_and(|throttle| throttle.defers(window, events.into())) {
            self.costs.work = self.costs.work.saturating_add(events.into());
        }
    }

    pub fn expect_reconciliation(&mut self) {
        if let LatePolicy::Quarantine { reconcile: Some(period) } = self.late {
            self.next_reconciliation = next_multiple(self.now, period);
        }
    }

    pub fn fail(&mut self, reason: impl Into<String>) {
        self.failure.get_or_insert_with(|| reason.into());
    }
}
