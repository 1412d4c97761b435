//! The engine of Straggler. It does no I/O, and reads no clock.
//!
//! A *handler* decides when a window of out-of-order events is answered. A [`Pipeline`] runs one: you push events into
//! it one at a time, and take what it publishes. These events are generated, but they could as well be live.
//!
//! ```
//! use straggler_core::generate::{Generator, Rate, Shape, Source};
//! use straggler_core::{Aggregate, FixedWait, Memory, Pipeline, Query, SECOND};
//!
//! // Ten events a second for a minute, each up to 2 s late.
//! let rate = Rate { events: 10.0, per: SECOND };
//! let source = Source::new("sensor", rate, Shape::Uniform { min: 0, max: 2 * SECOND }.into());
//! let stream = Generator::new(60 * SECOND, vec![source]).generate(1, 0, Memory::UNLIMITED)?;
//!
//! // Count them in windows of 10 s, with a watermark that stays 2 s behind the newest event.
//! let query = Query::tumbling(10 * SECOND, Aggregate::Count)?;
//! let mut pipeline = Pipeline::new(&query, &stream.schema, FixedWait::Bound(2 * SECOND))?;
//!
//! let mut emissions = Vec::new();
//! for event in stream.events() {
//!     emissions.extend(pipeline.push(event)?);
//! }
//! emissions.extend(pipeline.stop()?);
//!
//! // The watermark waited long enough, so the six windows have all the events.
//! let counts: Vec<f64> = emissions.iter().filter_map(|emission| Some(emission.value.as_ref()?.number())).collect();
//! assert_eq!((counts.len(), counts.iter().sum::<f64>()), (6, stream.rows.len() as f64));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To write a handler, implement [`Handler`]. The crate `straggler-handlers` has those that ship, and `straggler`
//! compares them.
//!
//! The modules also serve those crates. What is in them alone, and in no example, may change in any release.

pub mod collections;
pub mod engine;
pub mod error;
pub mod event;
pub mod generate;
pub mod kind;
pub mod limits;
pub mod memory;
pub mod operator;
mod pipeline;
pub mod query;
pub mod score;
pub mod stats;
pub mod stream;
pub mod time;
pub mod time_format;
pub mod units;
pub mod zone;

pub use error::Error;
pub use event::{Event, Incoming};
pub use kind::{Arguments, Context, Family, FixedWait, Kind, Parameter};
pub use memory::Memory;
pub use operator::{Answered, Emission, EmissionKind, Following, Handler, LatePolicy, Load, Operator};
pub use pipeline::Pipeline;
pub use query::{Accumulator, Aggregate, Grid, Interval, Query, Side, Value, Window};
pub use stream::Schema;
pub use time::{MILLISECOND, Nanos, SECOND};

/// So many cases of a property test, the same on each run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config { cases, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() }
}
