//! Which of two settings is better. The table, the figures and `compare` all ask here.

use std::cmp::Ordering;

use super::{Score, Scores};
use crate::units::{percent, percent_beside};

/// Whether at least the share `confidence` of first results is within the tolerance, in a run that did not stall.
pub fn is_accurate(scores: &Scores, confidence: f64) -> bool {
    scores[Score::FirstWithin].is_some_and(|within| within >= confidence - 1e-12) && !scores.is_stalled()
}

/// What first results alone say of a setting; less is better.
///
/// Among settings that are accurate enough, the faster wins. Among others, the more accurate.
pub fn first_standing(scores: &Scores, confidence: f64) -> [f64; 3] {
    let is_accurate = is_accurate(scores, confidence);
    let deciding = if is_accurate { Score::LatencyMean } else { Score::FirstWithin };
    [scores.is_stalled().into(), (!is_accurate).into(), cost(scores, deciding)]
}

/// Puts the better setting first. When first results tie, final ones decide.
pub fn order(a: &Scores, b: &Scores, confidence: f64) -> Ordering {
    use Score::*;
    let standing = |scores| {
        let tie_breaks =
            [FinalWithin, FinalError, FirstError, LatencyMean, SettleMean].map(|score| cost(scores, score));
        (first_standing(scores, confidence), tie_breaks)
    };
    standing(a).partial_cmp(&standing(b)).unwrap_or(Ordering::Equal)
}

fn cost(scores: &Scores, score: Score) -> f64 {
    scores[score].map_or(f64::INFINITY, |value| if score.more_is_better() { -value } else { value })
}

/// Such as `within 1%`.
pub fn closeness(tolerance: f64) -> String {
    if tolerance == 0.0 { "exact".into() } else { format!("within {}", percent(tolerance)) }
}

/// Such as `95% of first results within 1%`.
pub fn goal(confidence: f64, tolerance: f64) -> String {
    format!("{} of first results {}", percent(confidence), closeness(tolerance))
}

/// Why a setting's latency is not to be taken at face value, in a few words each.
pub fn doubts(scores: &Scores, confidence: f64) -> Vec<String> {
    let misses_goal = !is_accurate(scores, confidence) && !scores.is_stalled();
    let doubts = [
        scores.is_stalled().then(|| "stalled".into()),
        misses_goal.then(|| {
            format!(
                "misses the goal: {} accurate at best",
                percent_beside(scores.count(Score::FirstWithin), confidence)
            )
        }),
        scores.loses_windows().then(|| format!("{} of windows missing", percent(scores.missing_share()))),
        scores.neglected_key().map(|worst| format!("its worst key gets {}", percent(worst))),
    ];
    doubts.into_iter().flatten().collect()
}
