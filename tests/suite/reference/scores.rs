//! The main scores, from the emissions and the truth.

use std::collections::{BTreeMap, BTreeSet};

use super::aggregate::Value;
use super::query::{Table, Window};
use super::readers::{Emission, Kind};

/// By the name of the column. A score over no windows is `None`.
pub type Scores = BTreeMap<&'static str, Option<f64>>;

/// A retraction has no value, and is wholly wrong about a true window.
fn error(got: &Value, truth: &Value) -> f64 {
    let field = |(got, truth): (&f64, &f64)| if got == truth { 0.0 } else { ((got - truth) / truth).abs().min(1.0) };
    got.iter().zip(truth).map(field).reduce(f64::max).unwrap_or(1.0)
}

fn bias(got: &Value, truth: &Value) -> Option<f64> {
    let (got, truth) = (got.first()?, truth.first()?);
    Some(if got == truth { 0.0 } else { ((got - truth) / truth.abs()).clamp(-1.0, 1.0) })
}

fn mean(samples: &[f64]) -> Option<f64> {
    (!samples.is_empty()).then(|| samples.iter().sum::<f64>() / samples.len() as f64)
}

pub fn scores(emissions: &[Emission], truth: &Table, tick_seconds: i64) -> Scores {
    let [mut windows, mut flushed, mut missing, mut spurious, mut revisions] = [0; 5];
    let [mut latencies, mut first_errors, mut final_errors] = [vec![], vec![], vec![]];
    let (mut open, mut biases) = (vec![], vec![]);
    let emitted = emissions.iter().map(|emission| &emission.window);
    let untrue = emitted.filter(|window| !truth.keys().any(|known| known.is(window)));
    let all: BTreeSet<&Window> = truth.keys().chain(untrue).collect();
    for window in all {
        let story: Vec<&Emission> = emissions.iter().filter(|emission| emission.window.is(window)).collect();
        let (Some(first), Some(last)) = (story.first(), story.last()) else {
            windows += 1;
            missing += 1;
            first_errors.push(1.0);
            final_errors.push(1.0);
            continue;
        };
        revisions += story.len() - 1;
        if first.kind == Kind::Flush {
            flushed += 1;
            open.push((((first.at - window.end) * tick_seconds) as f64, truth.contains_key(window)));
        } else if let Some(truth) = truth.get(window) {
            windows += 1;
            latencies.push(((first.at - window.end) * tick_seconds) as f64);
            biases.extend(bias(&first.value, truth));
            first_errors.push(error(&first.value, truth));
            final_errors.push(error(&last.value, truth));
        } else {
            spurious += 1;
            first_errors.push(1.0);
            if last.kind != Kind::Retraction {
                final_errors.push(1.0);
            }
        }
    }
    latencies.sort_by(f64::total_cmp);
    let waits: Vec<f64> = latencies.iter().map(|latency| latency.max(0.0)).collect();
    let p99 = waits.get((waits.len() * 99).div_ceil(100).saturating_sub(1)).copied().unwrap_or(0.0);
    let is_overdue = |waited: f64| waited > p99 || waited * waits.len() as f64 > 10.0 * waits.iter().sum::<f64>();
    let overdue: Vec<bool> =
        open.iter().filter(|(waited, _)| is_overdue(*waited)).map(|(_, is_true)| *is_true).collect();
    for is_true in &overdue {
        *if *is_true { &mut windows } else { &mut spurious } += 1;
        first_errors.push(1.0);
        final_errors.push(1.0);
    }
    let is_single = truth.values().all(|value| value.len() == 1);
    let bias = is_single.then(|| ("first_bias", mean(&biases)));
    let scores = [
        ("overdue", Some(overdue.len() as f64)),
        ("waiting_mean_s", mean(&waits)),
        ("windows", Some(windows as f64)),
        ("flushed", Some(flushed as f64)),
        ("missing", Some(missing as f64)),
        ("recall", (windows > 0).then(|| latencies.len() as f64 / windows as f64)),
        ("spurious", Some(spurious as f64)),
        ("revisions", Some(revisions as f64)),
        ("latency_mean_s", mean(&latencies)),
        ("first_error", mean(&first_errors)),
        ("final_error", mean(&final_errors)),
    ];
    scores.into_iter().chain(bias).collect()
}
