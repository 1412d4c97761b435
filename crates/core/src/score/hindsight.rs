//! The least mean error at each mean latency, if each window could choose its time knowing the future.

use serde::{Deserialize, Serialize};

use super::{Scope, Truth};
use crate::query::Value;
use crate::stream::Stream;

/// A curve with more segments than this is thinned, by joining those whose slopes are within [`ALIKE_SLOPES`].
const MOST_SEGMENTS: usize = 2000;
const ALIKE_SLOPES: f64 = 1.02;

/// A latency in seconds and an error: a corner of a bound, or the difference between two.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Corner {
    pub latency: f64,
    pub error: f64,
}

/// A falling convex curve that ends at zero error. Each segment adds latency and removes error, the steepest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hindsight(Vec<Corner>);

/// The bound for two measures of how wrong a result is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub error: Hindsight,
    /// Here a result counts 0 if it is within the tolerance, and else 1.
    pub misses: Hindsight,
}

impl Bounds {
    /// `None` without a history or without a window to score.
    pub fn of(stream: &Stream, truth: &Truth, scope: Scope) -> Option<Self> {
        let history = truth.history.as_ref()?;
        let mut segments = Vec::new();
        let mut hits = Vec::new();
        let mut hull = Vec::new();
        let mut count = 0.0;
        let mut arrivals = Vec::new();
        for cohort in history.cohorts.iter().filter(|cohort| scope.includes(&truth.windows[cohort.start].0)) {
            let end = stream.clocks.true_time(truth.windows[cohort.start].0.end);
            let first = history.steps(cohort.start).start;
            // The steps lie scattered over the rows, and are fetched faster apart from the hull's branches.
            let rows = &history.rows[first..history.steps(cohort.end - 1).end];
            arrivals.clear();
            arrivals.extend(rows.iter().map(|&row| stream.rows.at(row as usize).arrival));
            for window in cohort.clone() {
                count += 1.0;
                hull.clear();
                // A window's error just before a step is its error from the previous step's arrival on.
                let mut since = end;
                let mut first_hit = None;
                let mut offer = |since: i64, error| {
                    let latency = since.abs_diff(end) as f64 / 1e9;
                    first_hit = first_hit.or(Value::is_within(error, scope.tolerance).then_some(latency));
                    extend_hull(&mut hull, Corner { latency, error });
                };
                for step in history.steps(window) {
                    if arrivals[step - first] > since {
                        offer(since, history.errors[step]);
                        since = arrivals[step - first];
                    }
                }
                offer(since, 0.0);
                hits.extend(first_hit.filter(|latency| *latency > 0.0).map(|latency| Corner { latency, error: 1.0 }));
                segments.extend(hull.windows(2).map(|pair| Corner {
                    latency: pair[1].latency - pair[0].latency,
                    error: pair[0].error - pair[1].error,
                }));
            }
        }
        (count > 0.0).then(|| Self {
            error: Hindsight::from_segments(segments, count),
            misses: Hindsight::from_segments(hits, count),
        })
    }
}

impl Hindsight {
    /// The bound on the mean over replications, where one price holds for all.
    pub fn mean(curves: &[&Self]) -> Option<Self> {
        let segments = curves.iter().flat_map(|curve| &curve.0).copied().collect();
        (!curves.is_empty()).then(|| Self::from_segments(segments, curves.len() as f64))
    }

    fn from_segments(segments: Vec<Corner>, count: f64) -> Self {
        struct Sloped {
            slope: f64,
            segment: Corner,
        }
        let mut sloped: Vec<_> =
            segments.into_iter().map(|segment| Sloped { slope: segment.error / segment.latency, segment }).collect();
        // Positive floats sort as their bits do.
        sloped.sort_unstable_by_key(|each| {
            u128::from(!each.slope.to_bits()) << 64 | u128::from(each.segment.latency.to_bits())
        });
        let alike = if sloped.len() > MOST_SEGMENTS { ALIKE_SLOPES } else { 1.0 };
        sloped.dedup_by(|next, kept| {
            let joins = kept.slope <= next.slope * alike;
            if joins {
                kept.segment.latency += next.segment.latency;
                kept.segment.error += next.segment.error;
            }
            joins
        });
        let mean = |each: Sloped| Corner { latency: each.segment.latency / count, error: each.segment.error / count };
        Self(sloped.into_iter().map(mean).collect())
    }

    /// The mean latencies and mean errors, from zero latency to zero error.
    pub fn corners(&self) -> Vec<Corner> {
        let mut corners = vec![Corner::default(); self.0.len() + 1];
        for (index, segment) in self.0.iter().enumerate() {
            corners[index + 1].latency = corners[index].latency + segment.latency;
        }
        for (index, segment) in self.0.iter().enumerate().rev() {
            corners[index].error = corners[index + 1].error + segment.error;
        }
        corners
    }

    /// The least latency at which the curve through `corners` is down to `error`.
    pub fn least_latency(corners: &[Corner], error: f64) -> f64 {
        let next = corners.partition_point(|corner| corner.error > error);
        interpolate(corners, next, error, |corner| corner.error, |corner| corner.latency)
    }

    pub fn least_error(corners: &[Corner], latency: f64) -> f64 {
        let next = corners.partition_point(|corner| corner.latency < latency);
        interpolate(corners, next, latency, |corner| corner.latency, |corner| corner.error)
    }
}

/// The `y` at `at`, which lies on `x` just before the corner `next`. Beyond its ends the curve is flat.
fn interpolate(corners: &[Corner], next: usize, at: f64, x: fn(Corner) -> f64, y: fn(Corner) -> f64) -> f64 {
    match (next.checked_sub(1).map(|before| corners[before]), corners.get(next)) {
        (Some(from), Some(&to)) => y(from) + (y(to) - y(from)) * (at - x(from)) / (x(to) - x(from)),
        _ => y(corners[next.min(corners.len() - 1)]),
    }
}

/// Adds a later point to a falling lower convex hull.
fn extend_hull(hull: &mut Vec<Corner>, point: Corner) {
    if hull.last().is_some_and(|last| last.error <= point.error) {
        return;
    }
    while let [.., a, b] = hull[..]
        && (b.error - a.error) * (point.latency - a.latency) >= (point.error - a.error) * (b.latency - a.latency)
    {
        hull.pop();
    }
    hull.push(point);
}
