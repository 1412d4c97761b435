//! The handlers that ship with Straggler. They use only what an outside author has: the public API of `straggler-core`.
//!
//! Each can run on a live stream. Here `speculation` answers as soon as a window has ended, and revises it later.
//!
//! ```
//! use straggler_core::{Aggregate, EmissionKind, Incoming, Pipeline, Query, SECOND, Schema};
//!
//! let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
//! let kind = straggler_handlers::kind("speculation")?;
//! let mut pipeline = Pipeline::of_kind(&query, &Schema::of_sources(&["till"]), &kind, &[("wait", "0s")])?;
//!
//! pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?;
//! let first = pipeline.push(Incoming::new(12 * SECOND, 12 * SECOND, 6.0))?;
//! let second = pipeline.push(Incoming::new(2 * SECOND, 13 * SECOND, 7.0))?;
//! assert_eq!((first[0].kind, &first[0].value), (EmissionKind::Result, &Some(5.0.into())));
//! assert_eq!((second[0].kind, &second[0].value), (EmissionKind::Correction, &Some(12.0.into())));
//! # Ok::<(), straggler_core::Error>(())
//! ```

mod approximation;
mod buffer;
mod cursor;
mod dbt;
mod kafka_streams;
mod lookback;
mod processing_time;
mod punctuation;
mod quality;
#[doc(hidden)]
pub mod schedule;
mod spark;
mod speculation;

use straggler_core::error::choose;
use straggler_core::{Error, Kind};

/// The kind with this name, such as `watermark`.
///
/// # Errors
/// If there is none.
pub fn kind(name: &str) -> Result<Kind, Error> {
    let kinds = kinds();
    let named: Vec<_> = kinds.iter().map(|kind| (kind.name.as_str(), kind)).collect();
    choose("handler kind", name, &named).cloned().map_err(Error::input)
}

/// In the order in which `straggler handlers` lists them.
pub fn kinds() -> Vec<Kind> {
    vec![
        buffer::k_slack::kind(),
        buffer::count_buffer::kind(),
        buffer::mp_k_slack::kind(),
        buffer::dynamic_buffer::kind(),
        punctuation::watermark::kind(),
        punctuation::timeout::kind(),
        punctuation::percentile::kind(),
        punctuation::adwin_watermark::kind(),
        punctuation::heartbeat::kind(),
        punctuation::sequence::kind(),
        speculation::kind(),
        approximation::histogram::kind(),
        quality::aq_k_slack::kind(),
        quality::handler::kind(),
        lookback::kind(),
        dbt::kind(),
        cursor::kind(),
        processing_time::kind(),
        spark::kind(),
        kafka_streams::kind(),
    ]
}
