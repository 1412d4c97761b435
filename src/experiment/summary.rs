//! Means and intervals over replications, the frontier, and each setting's distance from hindsight.

use straggler_core::score::verdict::{Criterion, Standing};
use straggler_core::score::{Bounds, Corner, Hindsight, Score, Scores};
use straggler_core::stats::mean_and_interval;

use super::{Run, Scoreboard, SettingLayout, VariantLayout};
use crate::scenario::{ScoreAxis, group_by_curve};

pub struct Summary<'a> {
    pub variant: &'a VariantLayout,
    /// Among the variant's settings.
    pub position: usize,
    pub setting: &'a SettingLayout,
    pub mean: Scores,
    /// Half the width of the 95% interval.
    pub interval: Scores,
    pub goal: Criterion,
    pub frontier: bool,
    /// How much later than the hindsight bound at the same error, and how much more error at the same latency.
    pub gaps: Option<Corner>,
}

impl<'a> Summary<'a> {
    /// `runs` are those of one setting.
    fn of(variant: &'a VariantLayout, runs: &[Run], hindsight: &[Corner]) -> Self {
        let (mut mean, mut interval) = (Scores::default(), Scores::default());
        for &score in Score::ALL {
            (mean[score], interval[score]) = mean_and_interval(runs.iter().filter_map(|run| run.scores[score]));
        }
        let point = mean[Score::WaitingMean].zip(mean[Score::FirstError]).filter(|_| !hindsight.is_empty());
        let gaps = point.map(|(latency, error)| Corner {
            latency: latency - Hindsight::least_latency(hindsight, error),
            error: error - Hindsight::least_error(hindsight, latency),
        });
        let position = runs[0].setting;
        let setting = &variant.settings[position];
        Self { variant, position, setting, mean, interval, goal: variant.goal(), frontier: false, gaps }
    }

    pub fn standing(&self) -> Standing<'_> {
        Standing { scores: &self.mean, family: self.setting.family, goal: self.goal }
    }

    /// The score that stands for `score` in a verdict on it.
    pub fn judged(&self, score: Score) -> Score {
        if score == Score::WaitingMean { self.standing().judged().waiting } else { score }
    }
}

pub struct VariantSummary<'a> {
    pub variant: &'a VariantLayout,
    pub settings: Vec<Summary<'a>>,
    /// The corners of the hindsight bound; none for sessions and patterns.
    pub hindsight: Vec<Corner>,
    /// The same, where the error is the share of results that are not within the tolerance.
    pub hindsight_misses: Vec<Corner>,
}

impl VariantSummary<'_> {
    /// The positions of the settings on each curve.
    pub fn curves(&self) -> Vec<Vec<usize>> {
        group_by_curve(self.settings.iter().map(|point| point.setting.curve.as_str()))
    }

    fn order(&self, a: usize, b: usize) -> std::cmp::Ordering {
        self.settings[a].standing().order(&self.settings[b].standing())
    }

    /// The position of a curve's fastest setting that is accurate enough, or else of its most accurate.
    pub fn best_of(&self, curve: &[usize]) -> usize {
        curve.iter().copied().min_by(|&a, &b| self.order(a, b)).expect("a curve has a point")
    }

    /// The position of the fastest setting that meets the goal.
    pub fn winner(&self) -> Option<usize> {
        Some(self.ranked_bests()[0]).filter(|&best| self.settings[best].standing().is_accurate())
    }

    /// The position of each curve's best setting, the best of them first.
    pub fn ranked_bests(&self) -> Vec<usize> {
        let mut bests: Vec<_> = self.curves().iter().map(|curve| self.best_of(curve)).collect();
        bests.sort_by(|&a, &b| self.order(a, b));
        bests
    }

    /// The corners of the hindsight bound, with `score` in place of the error. None if that score has no bound.
    pub fn bound_on(&self, score: Score) -> Vec<Corner> {
        match score {
            Score::FirstError => self.hindsight.clone(),
            Score::FirstWithin => {
                let within = |corner: &Corner| Corner { error: (1.0 - corner.error).max(0.0), ..*corner };
                self.hindsight_misses.iter().map(within).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Scoreboard {
    pub fn summaries(&self) -> Vec<VariantSummary<'_>> {
        let mut summaries = Vec::new();
        for runs in self.runs.chunk_by(|a, b| a.variant == b.variant) {
            let variant = &self.layout.variants[runs[0].variant];
            let bound = |pick: fn(&Bounds) -> &Hindsight| {
                let streams = self.hindsight.iter().filter(|stream| stream.variant == runs[0].variant);
                let curves: Vec<_> = streams.map(|stream| pick(&stream.bounds)).collect();
                Hindsight::mean(&curves).map(|curve| curve.corners()).unwrap_or_default()
            };
            let (hindsight, hindsight_misses) = (bound(|bounds| &bounds.error), bound(|bounds| &bounds.misses));
            let of_settings = runs.chunk_by(|a, b| a.setting == b.setting);
            let mut settings: Vec<_> = of_settings.map(|runs| Summary::of(variant, runs, &hindsight)).collect();
            mark_frontier(&mut settings, self.layout.axes);
            summaries.push(VariantSummary { variant, settings, hindsight, hindsight_misses });
        }
        summaries
    }
}

/// Marks the settings that no other matches on both axes and beats on one.
fn mark_frontier(settings: &mut [Summary<'_>], axes: [ScoreAxis; 2]) {
    let cost = |summary: &Summary<'_>, axis: ScoreAxis| {
        summary.mean[axis.score].map(|value| if axis.score.more_is_better() { 0.0 - value } else { value })
    };
    let running = settings.iter().enumerate().filter(|(_, summary)| !summary.mean.is_disqualified());
    let mut points: Vec<_> = running
        .filter_map(|(index, summary)| Some((cost(summary, axes[0])?, cost(summary, axes[1])?, index)))
        .collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut best = (f64::NAN, f64::INFINITY);
    for (x, y, index) in points {
        if y < best.1 || (x, y) == best {
            best = (x, y);
            settings[index].frontier = true;
        }
    }
}
