//! A handler at work on events that its user pushes, one at a time.

use crate::engine::{Compiled, Driver, Engine};
use crate::error::{Error, Result};
use crate::event::Incoming;
use crate::kind::{Context, Kind, Setting};
use crate::limits;
use crate::operator::{Emission, Handler, LatePolicy, Operator};
use crate::query::Query;
use crate::score::check_times;
use crate::stream::{Heartbeat, Schema};
use crate::time::{NEVER, Nanos};
use crate::units::instant;

/// A handler with its query. Push events into it in order of arrival, and it gives what they make it publish.
///
/// It reads no clock: time moves only with what you give it. It takes the same steps as a simulation of those events.
///
/// ```
/// use straggler_core::{Aggregate, FixedWait, Incoming, Pipeline, Query, SECOND, Schema};
///
/// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
/// let mut pipeline = Pipeline::new(&query, &Schema::of_sources(&["till"]), FixedWait::Timeout(3 * SECOND))?;
///
/// assert!(pipeline.push(Incoming::new(4 * SECOND, 5 * SECOND, 2.5))?.is_empty());
/// // No more events come. The window ends at 10 s, and its timeout runs 3 s later.
/// let emissions = pipeline.advance_clock(20 * SECOND)?;
/// assert_eq!((emissions[0].at, &emissions[0].value), (13 * SECOND, &Some(2.5.into())));
/// # Ok::<(), straggler_core::Error>(())
/// ```
pub struct Pipeline {
    query: Query,
    schema: Schema,
    label: String,
    driver: Box<dyn Driver>,
    late: LatePolicy,
    /// It starts at the first time that is given.
    engine: Option<Engine>,
    pushed: u32,
}

impl Pipeline {
    /// Late events are dropped, unless the handler has a [late policy](Handler::late_policy) of its own.
    ///
    /// # Errors
    /// If that policy cannot serve the query.
    pub fn new<H: Handler + 'static>(query: &Query, schema: &Schema, handler: H) -> Result<Self> {
        let late = handler.late_policy().unwrap_or(LatePolicy::Drop);
        late.check(query).map_err(Error::input)?;
        Ok(Self::of_driver(query, schema, std::any::type_name::<H>(), Box::new(Compiled(handler)), late))
    }

    /// A handler of this kind. `arguments` are the keys and values of its `[[handler]]`, such as `("late", "correct")`.
    ///
    /// # Errors
    /// If an argument is wrong or missing, or the handler cannot serve the query.
    pub fn of_kind(query: &Query, schema: &Schema, kind: &Kind, arguments: &[(&str, &str)]) -> Result<Self> {
        let refuse = |why: String| Error::input(why).within(format_args!("the handler `{}`", kind.name));
        let setting = Setting::parse(kind, arguments).map_err(refuse)?;
        if setting.dedupe {
            return Err(refuse("pushed events have no ids, so it cannot `dedupe`. Remove the repeats before".into()));
        }
        let (driver, late) = setting.build(&Context::new(query, schema)).map_err(refuse)?;
        Ok(Self::of_driver(query, schema, &kind.name, driver, late))
    }

    fn of_driver(query: &Query, schema: &Schema, label: &str, driver: Box<dyn Driver>, late: LatePolicy) -> Self {
        Self {
            query: query.clone(),
            schema: schema.clone(),
            label: label.into(),
            driver,
            late,
            engine: None,
            pushed: 0,
        }
    }

    /// Runs the timers that are due before the event arrives, and then gives it to the handler.
    ///
    /// # Errors
    /// If the handler fails. Also if the event arrives before the last time given, has an unknown source, or has a time
    /// or a value out of range. Such an event changes nothing.
    pub fn push(&mut self, event: Incoming) -> Result<Vec<Emission>> {
        self.check_source(event.source)?;
        check_times([event.time], &self.query).map_err(Error::input)?;
        let is_in_range = |number: f64| number.abs() <= limits::VALUE;
        if let Some(number) = [event.value, event.volume].into_iter().find(|number| !is_in_range(*number)) {
            return Err(Error::input(format!("{number} is no value. Give one within {:e} of zero", limits::VALUE)));
        }
        let row = self.pushed;
        let next =
            row.checked_add(1).ok_or_else(|| Error::input("a pipeline takes under 2^32 events. Start another"))?;
        let emissions = self.step_at(event.arrival, |engine, handler| engine.push(event.into_event(row), handler))?;
        self.pushed = next;
        Ok(emissions)
    }

    /// The same for a heartbeat, which says what its source's clock showed.
    ///
    /// # Errors
    /// As for [`push`](Self::push).
    pub fn push_heartbeat(&mut self, Heartbeat { time, arrival, source }: Heartbeat) -> Result<Vec<Emission>> {
        self.check_source(source)?;
        self.step_at(arrival, |engine, handler| engine.push_heartbeat(arrival, source as usize, time, handler))
    }

    /// Runs the timers that are due by `now`. On a live stream, call it whenever no event has come for a while.
    ///
    /// # Errors
    /// If the handler fails, or `now` is before the last time given.
    pub fn advance_clock(&mut self, now: Nanos) -> Result<Vec<Emission>> {
        self.step_at(now, |engine, handler| {
            run_timers(engine, now, handler);
            engine.operator.move_clock(now);
        })
    }

    /// Stops the clock, and publishes what is still open.
    ///
    /// # Errors
    /// If the handler fails.
    pub fn stop(mut self) -> Result<Vec<Emission>> {
        let Some(now) = self.engine.as_ref().map(|engine| engine.operator.now()) else { return Ok(Vec::new()) };
        self.step_at(now, |engine, handler| {
            run_timers(engine, now, handler);
            engine.stop(now, handler);
        })
    }

    fn check_source(&self, source: u32) -> Result<()> {
        if (source as usize) < self.schema.sources.len() {
            return Ok(());
        }
        Err(Error::input(format!("there is no source number {source}. List every source in the schema")))
    }

    fn step_at(&mut self, now: Nanos, step: impl FnOnce(&mut Engine, &mut dyn Handler)) -> Result<Vec<Emission>> {
        if now == NEVER {
            return Err(Error::input("that time is past the limit of the clock. To end the stream, call `stop`"));
        }
        let handler = self.driver.handler_mut();
        let engine = self.engine.get_or_insert_with(|| {
            Engine::start(Operator::new(&self.query, &self.schema.sources, self.late, now), handler)
        });
        if now < engine.operator.now() {
            let [now, clock] = [now, engine.operator.now()].map(instant);
            return Err(Error::input(format!(
                "the clock is at {clock}, and cannot go back to {now}. Push in order of arrival"
            )));
        }
        // The timers of an instant run after its arrivals.
        run_timers(engine, now.saturating_sub(1), handler);
        step(engine, handler);
        engine.check(&self.label)?;
        Ok(std::mem::take(engine.operator.emissions()))
    }
}

fn run_timers(engine: &mut Engine, until: Nanos, handler: &mut dyn Handler) {
    while engine.next_timer() <= until {
        engine.run_timers(engine.next_timer(), handler);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Aggregate, FixedWait, SECOND};

    #[test]
    fn an_event_that_is_refused_changes_nothing() {
        let query = Query::tumbling(10 * SECOND, Aggregate::Sum).unwrap();
        let mut pipeline = Pipeline::new(&query, &Schema::of_sources(&["a"]), FixedWait::Bound(0)).unwrap();
        let good = Incoming::new(SECOND, 5 * SECOND, 2.0);
        pipeline.push(good).unwrap();
        for (bad, cause) in [
            (Incoming { arrival: 4 * SECOND, ..good }, "order of arrival"),
            (Incoming { arrival: NEVER, ..good }, "limit of the clock"),
            (Incoming { time: Nanos::MAX - 5, ..good }, "limit of the clock"),
            (Incoming { source: 1, ..good }, "no source number 1"),
            (Incoming { value: f64::NAN, ..good }, "NaN is no value"),
        ] {
            let error = pipeline.push(bad).unwrap_err();
            assert!(error.is_bad_input() && error.to_string().contains(cause), "{error}");
        }
        pipeline.push(good).unwrap();
        assert_eq!(pipeline.stop().unwrap()[0].value, Some(4.0.into()));
    }
}
