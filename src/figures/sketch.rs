//! What a stream looks like, in few enough numbers to plot.

use straggler_core::stats::{quantile, sorted_seconds};
use straggler_core::stream::Stream;
use straggler_core::units::instant;

const SHOWN_EVENTS: usize = 600;
const PERIODS: usize = 60;

/// Times are in seconds since `origin`.
pub struct StreamSketch {
    pub origin: String,
    /// Events from the middle of the stream: event time, arrival time, and whether it is out of order.
    pub stretch: Vec<(f64, f64, bool)>,
    /// Values with the share of events at or above each.
    pub delay_tail: Vec<(f64, f64)>,
    pub disorder_tail: Vec<(f64, f64)>,
    /// For equal numbers of arrivals: their middle time, and their median and 99th percentile of delay.
    pub periods: Vec<[f64; 3]>,
}

impl StreamSketch {
    pub fn of(stream: &Stream) -> Self {
        let first = stream.rows.len().saturating_sub(SHOWN_EVENTS) / 2;
        let stretch = stream.rows.iter().zip(stream.disorders()).skip(first).take(SHOWN_EVENTS);
        let count = stream.rows.len();
        let size = stream.rows.len().div_ceil(PERIODS).max(1);
        let periods = (0..count).step_by(size).map(|start| {
            let length = size.min(count - start);
            let delays = sorted_seconds(stream.rows.range(start..start + length).map(|row| row.delay()));
            [
                stream.since_begin(stream.rows.at(start + length / 2).arrival),
                quantile(&delays, 0.5).unwrap_or(0.0),
                quantile(&delays, 0.99).unwrap_or(0.0),
            ]
        });
        Self {
            origin: instant(stream.begin),
            stretch: stretch
                .map(|(row, disorder)| (stream.since_begin(row.time), stream.since_begin(row.arrival), disorder > 0))
                .collect(),
            delay_tail: tail(&sorted_seconds(stream.rows.iter().map(|row| row.delay()))),
            disorder_tail: tail(&sorted_seconds(stream.disorders())),
            periods: periods.collect(),
        }
    }
}

/// Points that are about evenly spaced on a log scale of the share, from the largest value to the least.
pub fn tail(sorted: &[f64]) -> Vec<(f64, f64)> {
    let counts = std::iter::successors(Some(1), |&count| {
        (count < sorted.len()).then(|| (count + 1 + count / 16).min(sorted.len()))
    });
    let values = counts.filter_map(|count| sorted.get(sorted.len().checked_sub(count)?));
    let share = |value: f64| 1.0 - sorted.partition_point(|other| *other < value) as f64 / sorted.len() as f64;
    let mut points: Vec<_> = values.map(|&value| (value, share(value))).collect();
    points.dedup();
    points
}
