//! Finds the one stretch of a trace that decides the bound, if there is such a stretch.

use std::ops::Range;

use straggler_core::error::Result;
use straggler_core::time::Nanos;

use super::goal::Accuracy;
use super::half::sorted_sample;
use super::tuner::{Choice, Tuner};

/// Fewer misses than this fall together by chance.
const LEAST_MISSES: usize = 5;

#[derive(Clone)]
pub(super) struct Incident {
    /// Its event times.
    pub stretch: Range<Nanos>,
    /// What would be advised without it, and how that does on the whole trace.
    pub without: Choice,
}

struct Burst {
    stretch: Range<Nanos>,
    misses: usize,
    /// Its share of the misses, less twice its share of the events.
    excess: f64,
}

/// The event times of what a bound misses, in the order of their starts.
fn misses(tuner: &Tuner<'_>, accuracy: Accuracy, bound: Nanos) -> Result<Vec<Range<Nanos>>> {
    let outcome = tuner.outcome(bound, matches!(accuracy, Accuracy::Within(_)))?;
    let mut misses: Vec<_> = match accuracy {
        Accuracy::Loss(_) => tuner.times(&outcome.lost).into_iter().map(|time| time..time.saturating_add(1)).collect(),
        Accuracy::Within(_) => {
            let cohorts = outcome.cohorts.iter();
            cohorts.flat_map(|cohort| std::iter::repeat_n(cohort.start..cohort.end, cohort.missed as usize)).collect()
        }
    };
    misses.retain(|miss| miss.start.midpoint(miss.end) >= tuner.division.first_time);
    misses.sort_unstable_by_key(|miss| miss.start);
    Ok(misses)
}

/// The run of misses with the largest excess. `times` is a sorted sample of all event times.
fn worst_burst(misses: &[Range<Nanos>], times: &[Nanos]) -> Option<Burst> {
    let excess = |count: usize, time: Nanos| {
        count as f64 / misses.len() as f64
            - 2.0 * times.partition_point(|each| *each < time) as f64 / times.len() as f64
    };
    let mut worst: Option<Burst> = None;
    let mut first = 0;
    let mut lowest = f64::INFINITY;
    for (last, miss) in misses.iter().enumerate() {
        let before = excess(last, miss.start);
        if before < lowest {
            first = last;
            lowest = before;
        }
        let excess = excess(last + 1, miss.end) - lowest;
        if worst.as_ref().is_none_or(|worst| excess > worst.excess) {
            worst = Some(Burst { stretch: misses[first].start..miss.end, misses: last + 1 - first, excess });
        }
    }
    worst
}

/// `least` is the shortest bound that is accurate enough. Without an incident, half of that must do.
pub(super) fn find(tuner: &mut Tuner<'_>, accuracy: Accuracy, least: Nanos) -> Result<Option<Incident>> {
    let unit = tuner.rule.unit();
    let half = least / 2 / unit * unit;
    if half < tuner.rule.shortest() || half == least {
        return Ok(None);
    }
    let times = sorted_sample(tuner.stream, |row| row.time);
    let stands_out = |burst: &Burst| burst.misses >= LEAST_MISSES && burst.excess >= 0.4;
    let Some(Burst { mut stretch, .. }) = worst_burst(&misses(tuner, accuracy, half)?, &times).filter(stands_out)
    else {
        return Ok(None);
    };
    let whole = tuner.division.clone();
    let mut shorter = least;
    // A shorter bound shows more of the incident, such as the milder hours at its end.
    loop {
        let probe = (shorter / 4 / unit * unit).max(tuner.rule.shortest());
        let wider = worst_burst(&misses(tuner, accuracy, probe)?, &times).map(|burst| burst.stretch);
        if let Some(wider) = wider.filter(|wider| wider.start < stretch.end && stretch.start < wider.end) {
            stretch = wider.start.min(stretch.start)..wider.end.max(stretch.end);
        }
        tuner.division = whole.without(stretch.clone());
        let found = tuner.least_accurate(accuracy)?.unwrap_or(least);
        if found >= std::mem::replace(&mut shorter, found) / 10 * 9 {
            break;
        }
    }
    let advised = (shorter <= half).then(|| tuner.with_margin(accuracy, shorter)).transpose();
    tuner.division = whole;
    let without = advised?.filter(|bound| *bound < least).map(|bound| tuner.measure(bound)).transpose()?;
    Ok(without.map(|without| Incident { stretch, without }))
}
