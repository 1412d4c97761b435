//! What a handler gets to see of the stream.

use std::cell::Cell;

use crate::time::Nanos;

/// What a handler has done with its events that a fair comparison must mention.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct EventUses {
    pub numbers_read: u64,
    pub restamped: u64,
}

thread_local! {
    /// An event has no way back to its run, and a handler need never pass it on. So the thread keeps count.
    static USES: Cell<EventUses> = const { Cell::new(EventUses { numbers_read: 0, restamped: 0 }) };
}

impl EventUses {
    /// Adds the uses that are made during `steps`.
    pub(crate) fn count<T>(&mut self, steps: impl FnOnce() -> T) -> T {
        let outer = USES.replace(*self);
        let outcome = steps();
        *self = USES.replace(outer);
        outcome
    }
}

/// An event's sequence number, which counts as read only once it is looked at.
#[derive(Debug, Clone, Copy)]
pub struct UnreadNumber(i64);

impl UnreadNumber {
    pub fn of(event: &Event) -> Self {
        Self(event.sequence)
    }

    #[inline]
    pub fn read(self) -> Option<i64> {
        (self.0 != Event::UNNUMBERED).then(|| {
            let uses = USES.get();
            USES.set(EventUses { numbers_read: uses.numbers_read + 1, ..uses });
            self.0
        })
    }
}

/// One event as it arrives.
///
/// An event can be neither made nor copied, so a handler can pass it to the query once at most.
///
/// ```compile_fail,E0382
/// fn pass_twice(event: straggler_core::Event, operator: &mut straggler_core::Operator) {
///     operator.pass(event);
///     operator.pass(event);
/// }
/// ```
#[derive(Debug)]
pub struct Event {
    pub(crate) sample: Sample,
    pub(crate) arrival: Nanos,
    pub(crate) key: u32,
    pub(crate) sequence: i64,
}

/// An event on its way into a [`Pipeline`](crate::Pipeline). The handler gets it as an [`Event`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Incoming {
    /// When it happened, by its source's clock.
    pub time: Nanos,
    /// When it reached the pipeline.
    pub arrival: Nanos,
    pub value: f64,
    /// What `ohlc` adds up.
    pub volume: f64,
    /// Number the keys from 0, with no gaps: a handler may keep a list as long as the largest number.
    pub key: u32,
    /// A position in [`Schema::sources`](crate::Schema::sources).
    pub source: u32,
    /// Its number among its source's events.
    pub sequence: Option<i64>,
}

impl Incoming {
    /// An event of the first key from the first source, with a volume of 1 and no number.
    pub fn new(time: Nanos, arrival: Nanos, value: f64) -> Self {
        Self { time, arrival, value, volume: 1.0, key: 0, source: 0, sequence: None }
    }

    pub(crate) fn into_event(self, row: u32) -> Event {
        let Self { time, arrival, value, volume, key, source, sequence } = self;
        let sample = Sample { time, value, volume, row, source };
        Event { sample, arrival, key, sequence: sequence.unwrap_or(Event::UNNUMBERED) }
    }
}

/// The part of an event that aggregates use.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    pub time: Nanos,
    pub value: f64,
    pub volume: f64,
    pub row: u32,
    pub source: u32,
}

impl Event {
    pub(crate) const UNNUMBERED: i64 = i64::MIN;

    /// Its place in the order of arrival, from 0.
    pub fn row(&self) -> usize {
        self.sample.row as usize
    }

    /// The event time: when it happened, by its source's clock.
    #[inline]
    pub fn time(&self) -> Nanos {
        self.sample.time
    }

    /// The arrival time, which is the simulation's clock. If the event had to wait for the worker, it is when it was read.
    #[inline]
    pub fn arrival(&self) -> Nanos {
        self.arrival
    }

    /// Arrival time minus event time. It is negative when clocks disagree.
    #[inline]
    pub fn delay(&self) -> Nanos {
        self.arrival.saturating_sub(self.sample.time)
    }

    /// The value that the query aggregates.
    #[inline]
    pub fn value(&self) -> f64 {
        self.sample.value
    }

    /// A number that stands for the key.
    #[inline]
    pub fn key(&self) -> usize {
        self.key as usize
    }

    /// The position of its source in [`Context::sources`](crate::Context::sources).
    #[inline]
    pub fn source(&self) -> usize {
        self.sample.source as usize
    }

    /// Its number among its source's events, if the stream has such numbers.
    ///
    /// A setting that reads one is marked `+ numbers` wherever it is shown.
    #[inline]
    pub fn sequence(&self) -> Option<i64> {
        UnreadNumber::of(self).read()
    }

    /// The same event with another event time. The truth keeps the real one.
    #[must_use]
    pub fn restamped(mut self, time: Nanos) -> Self {
        let uses = USES.get();
        USES.set(EventUses { restamped: uses.restamped + u64::from(time != self.sample.time), ..uses });
        self.sample.time = time;
        self
    }
}
