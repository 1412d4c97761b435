//! How a handler shapes what is published.

use super::ledger::Estimate;
use super::throttle::Throttle;
use super::timers::InUse;
use super::{Answered, Operator};
use crate::query::{Aggregate, Interval, Window};
use crate::time::Nanos;

/// Results.
impl Operator {
    /// Publishes the running value of each open window that changed since it was last published.
    pub fn publish_open(&mut self) {
        self.settle();
        self.with_store(|store, _, ledger| store.publish_open(ledger));
        if let Some(rollup) = &mut self.rollup {
            rollup.publish(Nanos::MAX, &mut self.ledger);
        }
    }

    /// Publishes the running value of one open window, if that has changed. The window stays open.
    pub fn publish(&mut self, window: &Window) {
        self.settle();
        self.with_store(|store, _, ledger| store.publish(window, ledger));
    }

    /// Answers one window now with a guess at its truth, and the `interval` in which that should lie.
    ///
    /// It [closes](Self::close) the window, which need not have an event yet. If that is closed already, it does nothing.
    /// An estimated count is rounded to a whole number. It serves tumbling, sliding and calendar windows, but not `ohlc`.
    ///
    /// ```
    /// use straggler_core::{Aggregate, Event, Handler, Incoming, Interval, Operator, Pipeline, Query, SECOND, Schema};
    ///
    /// /// Answers a window at its first event, and takes it that two to four more like that will come.
    /// struct Hasty;
    ///
    /// impl Handler for Hasty {
    ///     fn on_event(&mut self, event: Event, operator: &mut Operator) {
    ///         let value = event.value();
    ///         operator.pass(event);
    ///         for window in Vec::from_iter(operator.open_windows(None)) {
    ///             let interval = Interval { low: 3.0 * value, high: 5.0 * value, confidence: 0.9 };
    ///             operator.estimate(&window, 4.0 * value, Some(interval));
    ///         }
    ///     }
    /// }
    ///
    /// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
    /// let mut pipeline = Pipeline::new(&query, &Schema::of_sources(&["till"]), Hasty)?;
    /// let told = pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?;
    /// assert_eq!(told[0].value, Some(20.0.into()));
    /// assert_eq!(told[0].interval.as_ref().map(|interval| interval.high), Some(25.0));
    /// # Ok::<(), straggler_core::Error>(())
    /// ```
    pub fn estimate(&mut self, window: &Window, value: f64, interval: Option<Interval>) {
        let value = match self.aggregate {
            _ if !value.is_finite() => return self.fail(format!("it gave the estimate {value}. Give a finite number")),
            Some(Aggregate::Ohlc) => return self.fail("it estimated one number, but a bar has five. Use `close`"),
            Some(Aggregate::Count | Aggregate::Distinct) => value.round(),
            _ => value,
        };
        if let Some(fault) = interval.and_then(|interval| interval.fault()) {
            return self.fail(format!("it gave an interval {fault}"));
        }
        self.settle();
        if self.grid.is_none() {
            return self.fail(
                "it gave an estimate, which needs windows that are known in advance. Use tumbling or sliding windows",
            );
        }
        let estimate = Some(Estimate { value, interval });
        self.with_store(|store, watermark, ledger| store.close(window, estimate, watermark, ledger));
    }

    /// Multiplies the result of each tumbling or sliding window that closes from now on, to make up for what is
    /// still in flight.
    ///
    /// ```
    /// use straggler_core::{Aggregate, Event, Handler, Incoming, Operator, Pipeline, Query, SECOND, Schema};
    ///
    /// /// Takes it that half of each window is still on its way.
    /// struct Doubling;
    ///
    /// impl Handler for Doubling {
    ///     fn on_event(&mut self, event: Event, operator: &mut Operator) {
    ///         operator.scale_results(2.0);
    ///         operator.advance(event.time());
    ///         operator.pass(event);
    ///     }
    /// }
    ///
    /// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
    /// let mut pipeline = Pipeline::new(&query, &Schema::of_sources(&["till"]), Doubling)?;
    /// pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?;
    /// assert_eq!(pipeline.push(Incoming::new(12 * SECOND, 12 * SECOND, 6.0))?[0].value, Some(10.0.into()));
    /// # Ok::<(), straggler_core::Error>(())
    /// ```
    pub fn scale_results(&mut self, factor: f64) {
        if factor.is_finite() {
            self.ledger.output.scale = factor;
        } else {
            self.fail("it scaled results by a factor that is not a finite number");
        }
    }

    /// Keeps a least time between two emissions of a window. When it is over, the newest correction goes out.
    ///
    /// Call it from [`Handler::on_start`](crate::Handler::on_start). Once an event has been dealt with, it ends the run with an error.
    ///
    /// ```
    /// use straggler_core::{Aggregate, Event, Handler, Incoming, Operator, Pipeline, Query, SECOND, Schema};
    ///
    /// struct Chatty;
    ///
    /// impl Handler for Chatty {
    ///     fn on_start(&mut self, operator: &mut Operator) {
    ///         operator.throttle(15 * SECOND);
    ///     }
    ///
    ///     fn on_event(&mut self, event: Event, operator: &mut Operator) {
    ///         operator.pass(event);
    ///         operator.publish_open();
    ///     }
    /// }
    ///
    /// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
    /// let mut pipeline = Pipeline::new(&query, &Schema::of_sources(&["till"]), Chatty)?;
    /// assert_eq!(pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?.len(), 1);
    /// // The correction of second 3 waits until second 16.
    /// assert_eq!(pipeline.push(Incoming::new(2 * SECOND, 3 * SECOND, 7.0))?.len(), 0);
    /// assert_eq!(pipeline.advance_clock(60 * SECOND)?[0].at, 16 * SECOND);
    /// # Ok::<(), straggler_core::Error>(())
    /// ```
    pub fn throttle(&mut self, pause: Nanos) {
        if self.is_starting("throttle") {
            self.ledger.output.throttle = (pause > 0).then(|| Throttle::new(pause));
            if pause > 0 {
                self.timers_in_use = InUse::All;
            }
        }
    }

    /// Makes each window of a quantile keep a histogram of at most `bins` bins, in place of its values.
    ///
    /// Call it from [`Handler::on_start`](crate::Handler::on_start). Once an event has been dealt with, it ends the run with an error. So it
    /// does for a query that [a histogram cannot answer](crate::Aggregate::histogram).
    pub fn use_histograms(&mut self, bins: usize) {
        match self.aggregate.and_then(|aggregate| aggregate.histogram(bins)) {
            _ if !self.is_starting("use_histograms") => {}
            // A join keeps two totals, which no histogram could make smaller.
            Some(_) if self.join.is_some() => {}
            Some(empty) => self.ledger.empty = Some(empty),
            None => self.fail("it asked for histograms, which need a bin and a query that needs no order of events"),
        }
    }

    fn is_starting(&mut self, method: &str) -> bool {
        let is_starting = self.events_dealt_with() == 0;
        if !is_starting {
            self.fail(format!("it called `{method}` after the first event. Call it from `on_start`"));
        }
        is_starting
    }

    /// The first results so far, for a handler that steers by its own latency.
    pub fn answered(&self) -> Answered {
        self.ledger.output.answered
    }
}
