//! The least mean error at each mean latency, if each window could choose its time knowing the future.

use serde::{Deserialize, Serialize};

use super::{Scope, Truth};
use crate::stream::Stream;

/// A curve with more segments than this is thinned, by joining those whose slopes are within the factor.
const THINNING: (usize, f64) = (2000, 1.02);

/// A falling convex curve that ends at zero error: (added latency, removed error), steepest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hindsight(Vec<(f64, f64)>);

impl Hindsight {
    /// `None` without a history or without a window to score.
    pub fn of(stream: &Stream, truth: &Truth, scope: Scope) -> Option<Self> {
        let history = truth.history.as_ref()?;
        let (mut segments, mut hull, mut count) = (Vec::new(), Vec::<(f64, f64)>::new(), 0.0);
        let mut arrivals = Vec::new();
        for cohort in history.cohorts.iter().filter(|cohort| scope.includes(&truth.windows[cohort.start].0)) {
            let (end, first) = (truth.windows[cohort.start].0.end, history.steps(cohort.start).start);
            // The steps lie scattered over the rows, and are fetched faster apart from the hull's branches.
            let rows = &history.rows[first..history.steps(cohort.end - 1).end];
            arrivals.clear();
            arrivals.extend(rows.iter().map(|&row| stream.rows.at(row as usize).arrival));
            for window in cohort.clone() {
                count += 1.0;
                hull.clear();
                // A window's error just before a step is its error from the previous step's arrival on.
                let mut since = end;
                for step in history.steps(window) {
                    if arrivals[step - first] > since {
                        extend_hull(&mut hull, (since.abs_diff(end) as f64 / 1e9, history.errors[step]));
                        since = arrivals[step - first];
                    }
                }
                extend_hull(&mut hull, (since.abs_diff(end) as f64 / 1e9, 0.0));
                segments.extend(hull.windows(2).map(|pair| (pair[1].0 - pair[0].0, pair[0].1 - pair[1].1)));
            }
        }
        (count > 0.0).then(|| Self::from_segments(segments, count))
    }

    /// The bound on the mean over replications, where one price holds for all.
    pub fn mean(curves: &[&Self]) -> Option<Self> {
        let segments = curves.iter().flat_map(|curve| &curve.0).copied().collect();
        (!curves.is_empty()).then(|| Self::from_segments(segments, curves.len() as f64))
    }

    fn from_segments(segments: Vec<(f64, f64)>, count: f64) -> Self {
        let mut sloped: Vec<_> =
            segments.into_iter().map(|(latency, error)| (error / latency, latency, error)).collect();
        // Positive floats sort as their bits do.
        sloped.sort_unstable_by_key(|segment| u128::from(!segment.0.to_bits()) << 64 | u128::from(segment.1.to_bits()));
        let alike = if sloped.len() > THINNING.0 { THINNING.1 } else { 1.0 };
        sloped.dedup_by(|next, kept| {
            let joins = kept.0 <= next.0 * alike;
            if joins {
                (kept.1, kept.2) = (kept.1 + next.1, kept.2 + next.2);
            }
            joins
        });
        Self(sloped.into_iter().map(|(_, latency, error)| (latency / count, error / count)).collect())
    }

    /// The corners as (mean latency in seconds, mean error), from zero latency to zero error.
    pub fn points(&self) -> Vec<(f64, f64)> {
        let mut points = vec![(0.0, 0.0); self.0.len() + 1];
        self.0.iter().enumerate().for_each(|(index, segment)| points[index + 1].0 = points[index].0 + segment.0);
        self.0.iter().enumerate().rev().for_each(|(index, segment)| points[index].1 = points[index + 1].1 + segment.1);
        points
    }

    /// How far a point lies from the curve through `points`: to its right, and above it.
    pub fn gaps(points: &[(f64, f64)], latency: f64, error: f64) -> (f64, f64) {
        let between =
            |next: usize, x: f64, pick: fn((f64, f64)) -> (f64, f64)| match (next.checked_sub(1), points.get(next)) {
                (Some(before), Some(&after)) => {
                    let (from, to) = (pick(points[before]), pick(after));
                    from.1 + (to.1 - from.1) * (x - from.0) / (to.0 - from.0)
                }
                _ => pick(points[next.min(points.len() - 1)]).1,
            };
        let least_latency = between(points.partition_point(|point| point.1 > error), error, |(x, y)| (y, x));
        let least_error = between(points.partition_point(|point| point.0 < latency), latency, |point| point);
        (latency - least_latency, error - least_error)
    }
}

/// Adds a later point to a falling lower convex hull.
fn extend_hull(hull: &mut Vec<(f64, f64)>, point: (f64, f64)) {
    if hull.last().is_some_and(|last| last.1 <= point.1) {
        return;
    }
    while let [.., a, b] = hull[..]
        && (b.1 - a.1) * (point.0 - a.0) >= (point.1 - a.1) * (b.0 - a.0)
    {
        hull.pop();
    }
    hull.push(point);
}
