//! A handler's best setting, with intervals that allow for its having been chosen on the same runs.
//!
//! Say that a timeout of 1.50 s is the least that gets 95%, give or take 1 point. Other streams might then have needed
//! the timeout that gets 94% on these, or the one that gets 96%. So those two bound its latency, as in Woodruff's
//! interval for a quantile. Their distance gives a price of accuracy in seconds. Each replication is charged that price
//! for what it falls short of the mean, and the intervals are Student's, over the latencies so charged.

use straggler_core::score::Scores;
use straggler_core::score::verdict::Standing;
use straggler_core::stats::mean_and_interval;

use super::folder::RecordedSetting;

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub mean: f64,
    /// Half the width of the 95% interval.
    pub interval: Option<f64>,
}

impl Estimate {
    /// The interval's half width, or 0 if there is none.
    pub fn half(self) -> f64 {
        self.interval.unwrap_or(0.0)
    }
}

pub(super) struct Choice {
    pub latency: Estimate,
    pub within: Estimate,
    /// Whether no setting meets the goal by more than chance could explain.
    pub is_narrow: bool,
    /// For each replication or block, the latency at which it would be as accurate as the mean.
    charged: Vec<Option<f64>>,
}

#[derive(Clone, Copy)]
struct Point {
    within: f64,
    latency: f64,
}

/// The settings that no faster one matches in accuracy, the fastest first.
struct Staircase {
    steps: Vec<Point>,
    /// Whether a search could have chosen any value between two steps.
    is_searched: bool,
}

impl Staircase {
    fn of(settings: &[&RecordedSetting], is_searched: bool) -> Self {
        let running =
            settings.iter().filter(|setting| !setting.mean.is_disqualified()).map(|setting| setting.standing());
        let point = |standing: Standing<'_>| Some(Point { within: standing.within()?, latency: standing.waiting()? });
        let mut steps: Vec<_> = running.filter_map(point).collect();
        steps.sort_by(|a, b| a.latency.total_cmp(&b.latency).then(b.within.total_cmp(&a.within)));
        steps.dedup_by(|slower, kept| slower.within <= kept.within);
        Self { steps, is_searched }
    }

    /// The latency that would be chosen if the goal were this share. `None` if no setting gets it.
    fn latency_for(&self, within: f64) -> Option<f64> {
        let next = self.steps.iter().position(|step| step.within >= within - 1e-12)?;
        let to = self.steps[next];
        let Some(from) = next.checked_sub(1).map(|before| self.steps[before]).filter(|_| self.is_searched) else {
            return Some(to.latency);
        };
        let share = (within - from.within) / (to.within - from.within);
        // A search spaces its values on a log scale.
        Some(if from.latency > 0.0 {
            from.latency * libm::pow(to.latency / from.latency, share)
        } else {
            to.latency * share
        })
    }
}

fn interval(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    mean_and_interval(values.into_iter().flatten()).1
}

impl Choice {
    /// `best` is the fastest of `settings` that meets the goal.
    pub fn of(best: &RecordedSetting, settings: &[&RecordedSetting], is_searched: bool) -> Option<Self> {
        let standing = best.standing();
        let (latency, within, judged) = (standing.waiting()?, standing.within()?, standing.judged());
        let chance = interval(best.samples.iter().map(|sample| sample[judged.within]));
        let staircase = Staircase::of(settings, is_searched);
        let margin = chance.unwrap_or(0.0);
        let goal = best.goal.confidence;
        let [lucky, unlucky] = [goal - margin, (goal + margin).min(1.0)].map(|within| staircase.latency_for(within));
        let reach = [lucky, unlucky].into_iter().flatten().map(|other| (other - latency).abs()).fold(0.0, f64::max);
        let price = if margin > 0.0 { reach / margin } else { 0.0 };
        let charge = |sample: &Scores| Some(sample[judged.waiting]? + price * (within - sample[judged.within]?));
        let charged: Vec<_> = best.samples.iter().map(charge).collect();
        Some(Self {
            latency: Estimate { mean: latency, interval: interval(charged.iter().copied()) },
            within: Estimate { mean: within, interval: chance },
            is_narrow: unlucky.is_none(),
            charged,
        })
    }

    /// The interval of its latency less `times` the other's. Both saw the same streams, so they are paired.
    fn paired(&self, other: &Self, times: f64) -> Option<f64> {
        interval(self.charged.iter().zip(&other.charged).map(|(own, other)| Some((*own)? - times * (*other)?)))
    }

    pub fn difference(&self, baseline: &Self) -> Estimate {
        Estimate { mean: self.latency.mean - baseline.latency.mean, interval: self.paired(baseline, 1.0) }
    }

    /// `None` if it waits and the baseline does not.
    pub fn ratio(&self, baseline: &Self) -> Option<Estimate> {
        let (own, base) = (self.latency.mean, baseline.latency.mean);
        if base == 0.0 {
            return (own == 0.0).then_some(Estimate { mean: 1.0, interval: None });
        }
        Some(Estimate { mean: own / base, interval: self.paired(baseline, own / base).map(|half| half / base) })
    }
}
