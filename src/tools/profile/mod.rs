//! What disorder a trace has: overall, by source and over time.

mod checks;
#[cfg(feature = "files")]
mod files;
pub mod starter;
pub mod text;

use std::ops::Range;

#[cfg(feature = "files")]
pub use files::ProfileFiles;
use serde::Serialize;
use straggler_core::stats::{quantile, sorted_seconds};
use straggler_core::stream::Stream;
use straggler_core::time::{Nanos, seconds};
use straggler_core::units::stamp;
use straggler_trace::Trace;

const PERIODS: usize = 6;

/// Nearest-rank quantiles, in seconds.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Spread {
    pub min: f64,
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub p999: f64,
    pub max: f64,
}

impl Spread {
    fn of(sorted: &[f64]) -> Self {
        let [min, p50, p90, p99, p999, max] =
            [0.0, 0.5, 0.9, 0.99, 0.999, 1.0].map(|q| quantile(sorted, q).unwrap_or(0.0));
        Self { min, p50, p90, p99, p999, max }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Disorder {
    pub events: u64,
    pub out_of_order: u64,
    #[serde(serialize_with = "as_stamp")]
    pub first_arrival: Nanos,
    #[serde(serialize_with = "as_stamp")]
    pub last_arrival: Nanos,
    pub delay_s: Spread,
    pub disorder_s: Spread,
}

fn as_stamp<S: serde::Serializer>(time: &Nanos, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&stamp(*time))
}

impl Disorder {
    /// Of some rows, in arrival order, with the disorder of each.
    fn of(stream: &Stream, rows: &[u32], disorders: impl Iterator<Item = i128>) -> Self {
        let disorders = sorted_seconds(disorders);
        let arrival = |row: Option<&u32>| row.map_or(0, |&row| stream.rows.at(row as usize).arrival);
        Self {
            events: rows.len() as u64,
            out_of_order: (disorders.len() - disorders.partition_point(|disorder| *disorder <= 0.0)) as u64,
            first_arrival: arrival(rows.first()),
            last_arrival: arrival(rows.last()),
            delay_s: Spread::of(&delays(stream, rows)),
            disorder_s: Spread::of(&disorders),
        }
    }
}

/// A source's disorder is measured against its own newest event.
#[derive(Debug, Clone, Serialize)]
pub struct SourceProfile {
    pub source: String,
    #[serde(flatten)]
    pub disorder: Disorder,
    #[serde(skip)]
    rows: Vec<u32>,
}

/// A source that has events, and their rows.
struct Sender<'a> {
    name: &'a str,
    rows: Vec<u32>,
}

/// Busiest first.
fn senders(stream: &Stream) -> Vec<Sender<'_>> {
    let mut all: Vec<_> = stream.schema.sources.iter().map(|name| Sender { name, rows: Vec::new() }).collect();
    stream.rows.iter().zip(0..).for_each(|(row, index)| all[row.source as usize].rows.push(index));
    all.retain(|sender| !sender.rows.is_empty());
    all.sort_by(|a, b| (b.rows.len(), a.name).cmp(&(a.rows.len(), b.name)));
    all
}

/// Equal numbers of arrivals, in order.
fn periods(stream: &Stream) -> impl Iterator<Item = Range<usize>> {
    let events = stream.rows.len();
    let size = events.div_ceil(PERIODS).max(20);
    (0..events).step_by(size).map(move |first| first..events.min(first + size))
}

/// What in the trace would trip up a watermark. This is far quicker than a whole profile.
pub fn warnings(trace: &Trace) -> Vec<String> {
    trace.warnings.iter().cloned().chain(checks::all(trace, &senders(&trace.stream))).collect()
}

#[derive(Debug, Clone, Serialize)]
pub struct Profile {
    #[serde(flatten)]
    pub overall: Disorder,
    pub span_s: f64,
    pub keys: usize,
    pub skipped_rows: u64,
    /// Busiest first.
    pub sources: Vec<SourceProfile>,
    /// Equal numbers of arrivals, in order.
    pub periods: Vec<Disorder>,
    pub inferred: Vec<String>,
    pub warnings: Vec<String>,
}

fn delays(stream: &Stream, rows: &[u32]) -> Vec<f64> {
    sorted_seconds(rows.iter().map(|&row| stream.rows.at(row as usize).delay()))
}

impl Profile {
    pub fn of(trace: &Trace) -> Self {
        let stream = &trace.stream;
        let all: Vec<_> = (0..stream.rows.len() as u32).collect();
        let source = |Sender { name, rows }| {
            let own = straggler_core::stream::disorders(rows.iter().map(|&row| stream.rows.at(row as usize).time));
            SourceProfile { source: name.into(), disorder: Disorder::of(stream, &rows, own), rows }
        };
        let mut disorders = stream.disorders();
        Self {
            overall: Disorder::of(stream, &all, stream.disorders()),
            span_s: seconds(stream.finish.abs_diff(stream.begin)),
            keys: stream.keys.len(),
            skipped_rows: trace.skipped,
            periods: periods(stream)
                .map(|rows| Disorder::of(stream, &all[rows.clone()], disorders.by_ref().take(rows.len())))
                .collect(),
            inferred: trace.notes.clone(),
            warnings: warnings(trace),
            sources: senders(stream).into_iter().map(source).collect(),
        }
    }
}
