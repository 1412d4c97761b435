//! How a handler says that time has moved on: watermarks, single windows and timers.

use super::Operator;
use super::store::AnyStore;
use super::timers::InUse;
use crate::query::{Value, Window};
use crate::time::{NEVER, Nanos};

/// Progress.
impl Operator {
    /// The arrival clock.
    #[inline]
    pub fn now(&self) -> Nanos {
        self.ledger.now
    }

    /// The stream's watermark; `Nanos::MIN` before the first claim.
    #[inline]
    pub fn watermark(&self) -> Nanos {
        self.claimed
    }

    /// Claims that nothing earlier than `watermark` is still to come. A lower claim than before is ignored.
    #[inline]
    pub fn advance(&mut self, watermark: Nanos) {
        self.claimed = self.claimed.max(watermark.min(NEVER - 1));
    }

    /// Lets the watermark follow the arrival clock at a distance of `wait`, until this is called again.
    pub fn trail_clock(&mut self, wait: Nanos) {
        self.timers.trail = Some(wait);
        self.timers_in_use = self.timers_in_use.max(InUse::AlarmAndTrail);
    }

    /// Tells replays that the handler itself keeps the watermark so far behind the arrival clock. It moves nothing.
    #[doc(hidden)]
    #[inline]
    pub fn show_trail(&mut self, wait: Nanos) {
        self.timers.own_trail = Some(wait);
    }

    /// Claims that nothing earlier than `watermark` is still to come for one key.
    ///
    /// A key's windows close on the higher of its own watermark and the stream's. Once this has been called, each
    /// key counts as one entry of state.
    ///
    /// ```
    /// use straggler_core::{Aggregate, Event, Handler, Incoming, Operator, Pipeline, Query, SECOND, Schema};
    ///
    /// struct ByKey;
    ///
    /// impl Handler for ByKey {
    ///     fn on_event(&mut self, event: Event, operator: &mut Operator) {
    ///         operator.advance_key(event.key(), event.time());
    ///         operator.pass(event);
    ///     }
    /// }
    ///
    /// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
    /// let mut pipeline = Pipeline::new(&query, &Schema::of_sources(&["till"]), ByKey)?;
    /// pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?;
    /// // An event of another key does not close the window. One of its own key does.
    /// let later = Incoming::new(12 * SECOND, 12 * SECOND, 6.0);
    /// assert_eq!(pipeline.push(Incoming { key: 1, ..later })?.len(), 0);
    /// assert_eq!(pipeline.push(later)?.len(), 1);
    /// # Ok::<(), straggler_core::Error>(())
    /// ```
    pub fn advance_key(&mut self, key: usize, watermark: Nanos) {
        let Ok(key) = u32::try_from(key) else {
            return self.fail(format!("it advanced the key {key}, which no event has"));
        };
        self.store.by_key(&mut self.ledger).advance(key, watermark.min(NEVER - 1), &mut self.ledger);
        self.follow_store(self.settled);
    }

    /// The watermark that holds for one key: the higher of its own and the stream's.
    pub fn key_watermark(&self, key: usize) -> Nanos {
        match (&self.store, u32::try_from(key)) {
            (AnyStore::ByKey(store), Ok(key)) => store.watermark_of(key).max(self.claimed),
            _ => self.claimed,
        }
    }

    /// A watermark below which no window closes or is forgotten: of one key, or with `None` of any.
    ///
    /// It is `Nanos::MAX` if there is nothing to wait for. A handler can sleep until its watermark would get there.
    #[inline]
    pub fn next_due(&mut self, key: Option<usize>) -> Nanos {
        self.settle();
        match (&self.store, key.map(u32::try_from)) {
            (AnyStore::ByKey(store), Some(Ok(key))) => store.due_of(key),
            _ => self.due,
        }
    }
}

/// Single windows.
impl Operator {
    /// The open windows that have an event: of one key, or with `None` of all. Each key's come oldest first.
    ///
    /// A pattern and an interval join have none. Under a rollup, these are the windows of the first stage.
    pub fn open_windows(&self, key: Option<usize>) -> impl Iterator<Item = Window> {
        self.store.get().open_windows(key.map(|key| u32::try_from(key).unwrap_or(u32::MAX)), self.claimed)
    }

    /// The value of what has been passed of a window. `None` if that is nothing, or if the window is forgotten.
    pub fn value_of(&self, window: &Window) -> Option<Value> {
        self.store.get().value_of(window)
    }

    /// Answers one window now, and leaves all others as they are. Its later events are late.
    ///
    /// Unlike [`advance`](Self::advance), it takes effect at once, after any watermark that was claimed before it.
    ///
    /// The window is remembered, and counts as state, until a watermark passes it. So go on moving one, far behind.
    /// Closing a closed window does nothing. A session has no fixed place to be remembered in. It is answered and
    /// dealt with as if the watermark had reached its end, but a later event may start a new one there.
    pub fn close(&mut self, window: &Window) {
        self.settle();
        self.with_store(|store, watermark, ledger| store.close(window, None, watermark, ledger));
    }
}

/// Timers.
impl Operator {
    /// Sets the handler's own timer, in place of any set before. It runs after all events that arrive at `time`.
    #[inline]
    pub fn wake_at(&mut self, time: Nanos) {
        self.timers.alarm = self.not_in_the_past(time);
    }

    /// Sets a window's timer, in place of any that it had. `Nanos::MAX` takes it away.
    ///
    /// It calls [`Handler::on_window_timer`](crate::Handler::on_window_timer), after the handler's own timer of the same instant, even if the window
    /// has closed since. Each timer counts as one entry of state, and setting it as one step of bookkeeping.
    ///
    /// ```
    /// use straggler_core::{Aggregate, Event, Handler, Incoming, Operator, Pipeline, Query, SECOND, Schema, Window};
    ///
    /// /// Answers each window a second after its end.
    /// struct Punctual;
    ///
    /// impl Handler for Punctual {
    ///     fn on_event(&mut self, event: Event, operator: &mut Operator) {
    ///         operator.pass(event);
    ///         for window in Vec::from_iter(operator.open_windows(None)) {
    ///             operator.wake_window_at(&window, window.end() + SECOND);
    ///         }
    ///     }
    ///
    ///     fn on_window_timer(&mut self, window: Window, operator: &mut Operator) {
    ///         operator.close(&window);
    ///     }
    /// }
    ///
    /// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
    /// let mut pipeline = Pipeline::new(&query, &Schema::of_sources(&["till"]), Punctual)?;
    /// pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?;
    /// assert_eq!(pipeline.advance_clock(60 * SECOND)?[0].at, 11 * SECOND);
    /// # Ok::<(), straggler_core::Error>(())
    /// ```
    pub fn wake_window_at(&mut self, window: &Window, time: Nanos) {
        let time = self.not_in_the_past(time);
        self.timers.set_for(window, time);
        self.timers_in_use = InUse::All;
        self.charge_bookkeeping(1);
    }

    #[inline]
    fn not_in_the_past(&self, time: Nanos) -> Nanos {
        time.max(self.ledger.now + Nanos::from(self.is_waking))
    }
}
