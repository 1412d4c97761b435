//! The side of the operator that only the engine works: the clock, settling, and the accounts.

use super::ledger::{Costs, Ledger};
use super::rollup::RollupStage;
use super::store::{AnyStore, Input, Store};
use super::throttle::Throttle;
use super::timers::{InUse, Timers};
use super::{Emission, EmissionKind, Fate, Handled, Handler, LatePolicy, Load, Operator};
use crate::query::{Query, Value, Window};
use crate::time::{EARLIEST, NEVER, Nanos};

impl Operator {
    pub(crate) fn new(query: &Query, sources: &[String], late: LatePolicy, now: Nanos) -> Self {
        Self {
            store: AnyStore::new(query, sources),
            rollup: query.rollup().map(|rollup| Box::new(RollupStage::new(rollup))),
            aggregate: query.aggregate(),
            grid: query.grid(),
            join: query.join().cloned(),
            ledger: Ledger::new(now, late, query),
            timers: Timers::new(),
            claimed: EARLIEST,
            settled: EARLIEST,
            due: NEVER,
            timers_in_use: if late.reconciles() { InUse::All } else { InUse::Alarm },
            is_waking: false,
            load: Load::default(),
            fates: [0; 8],
            handled: None,
        }
    }

    /// Every change to the store but the quickest goes through here, which keeps `due` up to date.
    #[inline(always)]
    pub(super) fn with_store<T>(&mut self, act: impl FnOnce(&mut dyn Store, Nanos, &mut Ledger) -> T) -> T {
        let outcome = act(self.store.get_mut(), self.settled, &mut self.ledger);
        self.follow_store(self.settled);
        outcome
    }

    /// Hands any rollup what the store has published since the watermark was at `before`.
    #[inline(always)]
    pub(super) fn follow_store(&mut self, before: Nanos) {
        self.due = self.store.get().due();
        if let Some(rollup) = &mut self.rollup {
            rollup.follow(before, self.settled, &mut self.ledger);
            self.due = self.due.min(rollup.due());
        }
    }

    /// A join takes no notice of the sources that are on neither side.
    #[inline(always)]
    pub(super) fn reads(&self, source: u32) -> bool {
        self.join.as_ref().is_none_or(|join| join.side(source).is_some())
    }

    #[inline(never)]
    pub(super) fn take(&mut self, input: &Input) -> Fate {
        self.with_store(|store, watermark, ledger| store.take(input, watermark, ledger))
    }

    /// Lets the claimed watermarks and any corrections take effect.
    #[inline]
    pub(crate) fn settle(&mut self) {
        let before = std::mem::replace(&mut self.settled, self.claimed);
        if self.due <= self.settled {
            self.settle_store(before);
        }
    }

    #[inline(never)]
    fn settle_store(&mut self, before: Nanos) {
        self.store.get_mut().settle(self.settled, &mut self.ledger);
        self.follow_store(before);
        debug_assert!(self.due > self.settled, "a store that is settled has nothing left to do");
    }

    /// Moves the clock to `now`, for something that arrives then.
    ///
    /// Timers run after the arrivals of their instant. So a watermark that follows the clock is still 1 ns short.
    #[inline(always)]
    pub(crate) fn move_clock_for_arrival(&mut self, now: Nanos) {
        self.move_clock_short_of(now, 1);
    }

    pub(crate) fn move_clock(&mut self, now: Nanos) {
        self.move_clock_short_of(now, 0);
    }

    #[inline(always)]
    fn move_clock_short_of(&mut self, now: Nanos, shortfall: Nanos) {
        debug_assert!(now >= self.ledger.now, "the clock never goes back");
        self.ledger.now = now;
        if let Some(wait) = self.timers.trail {
            self.advance(now.saturating_sub(wait).saturating_sub(shortfall));
            self.settle();
        }
    }

    /// When the next timer of any kind is due. That may be in the past, if a wait has just shrunk.
    #[inline(always)]
    pub(crate) fn next_timer(&self) -> Nanos {
        if self.timers_in_use == InUse::Alarm {
            return self.timers.alarm;
        }
        let closing = match self.timers.trail {
            Some(wait) if self.due < NEVER => self.due.saturating_add(wait),
            _ => NEVER,
        };
        if self.timers_in_use == InUse::AlarmAndTrail {
            return self.timers.alarm.min(closing);
        }
        let rest = self.ledger.output.throttle.as_ref().map_or(NEVER, Throttle::due);
        self.timers.next().min(closing).min(rest).min(self.ledger.next_reconciliation)
    }

    /// Calls the handler for each of its timers that is due.
    pub(crate) fn wake(&mut self, handler: &mut dyn Handler) {
        self.is_waking = true;
        if self.timers.alarm <= self.ledger.now {
            self.timers.alarm = NEVER;
            handler.on_timer(self);
        }
        while let Some(window) = self.timers.pop_due(self.ledger.now) {
            handler.on_window_timer(window, self);
        }
        self.is_waking = false;
    }

    /// Runs the operator's own timers: the throttle's, and the reconciliation.
    pub(crate) fn run_own_timers(&mut self) {
        let Ledger { now, output, costs, next_reconciliation, .. } = &mut self.ledger;
        if let Some(throttle) = &mut output.throttle {
            costs.work = costs.work.saturating_add(throttle.release(*now, &mut output.emissions));
        }
        if next_reconciliation <= now {
            self.reconcile();
        }
    }

    fn reconcile(&mut self) {
        self.with_store(|store, watermark, ledger| store.reconcile(watermark, ledger));
        self.ledger.next_reconciliation = NEVER;
    }

    /// From now on, whatever readers learn is a flush.
    pub(crate) fn stop_clock(&mut self) {
        self.ledger.output.has_stopped = true;
    }

    /// Emits whatever is still open, and reconciles a last time.
    pub(crate) fn flush(&mut self) {
        self.with_store(|store, watermark, ledger| store.flush(watermark, ledger));
        if let Some(rollup) = &mut self.rollup {
            rollup.flush(&mut self.ledger);
        }
        if let Some(throttle) = self.ledger.output.throttle.take() {
            let deferred = throttle.flush(self.ledger.now, &mut self.ledger.output.emissions);
            self.charge(deferred);
        }
        self.reconcile();
    }

    #[inline]
    pub(crate) fn record(&mut self, row: u32, fate: Fate) {
        self.fates[fate as usize] += 1;
        if let Some(handled) = &mut self.handled {
            handled.push(Handled { row: row as usize, fate });
        }
    }

    #[inline(always)]
    pub(crate) fn emissions(&mut self) -> &mut Vec<Emission> {
        &mut self.ledger.output.emissions
    }

    /// The emission at this `position` reaches its readers only at `time`.
    pub(crate) fn postpone_emission(&mut self, position: usize, time: Nanos) {
        let output = &mut self.ledger.output;
        let emission = &mut output.emissions[position];
        if emission.kind == EmissionKind::Result {
            output.answered.total_latency += i128::from(time) - i128::from(emission.at);
        }
        emission.at = time;
    }

    /// The work and the bookkeeping so far.
    #[inline(always)]
    pub(crate) fn updates(&self) -> u64 {
        self.ledger.costs.work.saturating_add(self.ledger.costs.bookkeeping)
    }

    /// Call it before the first event.
    pub(crate) fn recompute_corrections(&mut self) {
        self.ledger.recomputes = true;
    }

    /// The entries of state that the operator holds.
    #[inline]
    pub(crate) fn entries(&self) -> usize {
        let timers = || self.timers.entries() + self.ledger.output.throttle.as_ref().map_or(0, Throttle::entries);
        self.ledger.costs.entries + if self.timers_in_use == InUse::All { timers() } else { 0 }
    }

    pub(crate) fn costs(&self) -> Costs {
        self.ledger.costs
    }

    pub(crate) fn events_dealt_with(&self) -> usize {
        self.fates.iter().sum::<u64>() as usize
    }

    /// How far the watermark is behind the arrival clock, if it follows that.
    pub(crate) fn trail(&self) -> Option<Nanos> {
        self.timers.trail.or(self.timers.own_trail)
    }

    /// The open windows whose results will reach readers, of one key or of all, each with its value so far.
    pub(crate) fn running_results(&self, key: Option<u32>) -> Vec<(Window, Value)> {
        if let Some(rollup) = &self.rollup {
            return rollup.open(self.claimed);
        }
        let open = self.open_windows(key.map(|key| key as usize));
        open.filter_map(|window| self.value_of(&window).map(|value| (window, value))).collect()
    }

    pub(crate) fn has_key_watermarks(&self) -> bool {
        matches!(self.store, AnyStore::ByKey(_))
    }

    #[inline(always)]
    pub(crate) fn has_no_timer(&self) -> bool {
        self.timers_in_use == InUse::Alarm && self.timers.alarm == NEVER
    }

    /// Why the handler has ended the run, if it has.
    pub fn failure(&self) -> Option<&str> {
        self.ledger.failure.as_deref()
    }
}
