//! The query as a handler sees it. `docs/engine.md` follows one event through this folder.

mod handler;
mod late;
mod ledger;
mod output;
mod progress;
mod results;
mod rollup;
mod stepping;
mod store;
mod throttle;
mod timers;

pub use handler::{Following, Handler};
pub use late::{Fate, Handled, LatePolicy};
use ledger::Ledger;
pub use ledger::Load;
pub use output::{Answered, Emission, EmissionKind};
use rollup::RollupStage;
use store::{AnyStore, Input};
use timers::{InUse, Timers};

use crate::event::Event;
use crate::query::{Aggregate, Grid, Join};
use crate::time::Nanos;

/// The query that a [`Handler`] feeds, with the clock, the watermarks and the timers.
///
/// A window closes in one of three ways: the stream's watermark reaches its end ([`advance`](Self::advance)), its
/// key's watermark does ([`advance_key`](Self::advance_key)), or the handler closes it alone
/// ([`close`](Self::close)). From then on its events are late, and the scenario's [`LatePolicy`] deals with them.
///
/// The operator shows nothing of the truth, or of events still to come.
pub struct Operator {
    store: AnyStore,
    rollup: Option<Box<RollupStage>>,
    aggregate: Option<Aggregate>,
    grid: Option<Grid>,
    join: Option<Join>,
    ledger: Ledger,
    timers: Timers,
    /// The stream's watermark as the handler has claimed it, and as far as it has taken effect.
    ///
    /// A claim takes effect at the next `pass`, or when the handler returns.
    claimed: Nanos,
    settled: Nanos,
    /// The `due` of the store and the rollup, kept here so that most events need not ask.
    due: Nanos,
    timers_in_use: InUse,
    /// Whether timers are running. One that they set for this instant runs at the next, so that the clock can move.
    is_waking: bool,
    /// The worker keeps this up to date.
    pub(crate) load: Load,
    /// How many events have met each [`Fate`].
    pub(crate) fates: [u64; 8],
    /// The events dealt with, if someone is watching.
    pub(crate) handled: Option<Vec<Handled>>,
}

/// Events.
impl Operator {
    /// Hands an event to the query. If its window has closed, the late policy deals with it.
    #[inline(always)]
    pub fn pass(&mut self, event: Event) {
        if self.claimed > self.settled {
            self.settle();
        }
        let Event { sample, key, .. } = event;
        let fate = if !self.reads(sample.source) {
            Fate::Outside
        } else if let AnyStore::Grid(store) = &mut self.store
            && store.take_quickly(key, &sample, &mut self.ledger.costs)
        {
            Fate::OnTime
        } else {
            self.take(&Input { key, sample })
        };
        self.record(sample.row, fate);
    }

    /// Drops an event, whatever the state of its window.
    pub fn discard(&mut self, event: Event) {
        let is_in_a_window = self.grid.is_none_or(|grid| !grid.windows(event.time()).is_empty());
        let fate = if is_in_a_window && self.reads(event.sample.source) { Fate::Dropped } else { Fate::Outside };
        self.record(event.sample.row, fate);
    }
}

/// Costs and failure.
impl Operator {
    /// Adds the handler's own accumulator updates to the score `work`.
    pub fn charge(&mut self, updates: u64) {
        // The stores add to it unchecked, so half of the range is left to them.
        let room = (u64::MAX / 2).saturating_sub(self.ledger.costs.work);
        self.ledger.costs.work += updates.min(room);
    }

    /// Adds to the score `bookkeeping`: one step for each item put in order, and for each sample added to a statistic.
    /// A count that the handler keeps for each window is such a statistic.
    #[inline]
    pub fn charge_bookkeeping(&mut self, steps: u64) {
        self.ledger.costs.bookkeeping = self.ledger.costs.bookkeeping.saturating_add(steps);
    }

    /// How busy the worker has been so far. Without `[processing]`, and in a [`Pipeline`](crate::Pipeline), it is all 0.
    #[inline]
    pub fn load(&self) -> Load {
        self.load
    }

    /// For a handler that has no [`Handler::on_heartbeat`] of its own.
    #[doc(hidden)]
    pub fn ignore_heartbeat(&mut self) {
        self.ledger.costs.heartbeats_ignored += 1;
    }

    /// Ends the run with an error.
    pub fn fail(&mut self, reason: impl Into<String>) {
        self.ledger.fail(reason);
    }
}
