//! Why a quality-driven handler has missed its goal.

use straggler_core::kind::Goal;
use straggler_core::score::Score;
use straggler_core::score::verdict::{Criterion, Judged};
use straggler_core::units::{counted, rounded};

use super::Summary;

/// `None` if the setting has no goal of accuracy, or meets it.
pub(super) fn warning(point: &Summary<'_>) -> Option<String> {
    let Some(Goal::Accuracy { tolerance, confidence }) = point.setting.goal else { return None };
    // In a search, its goal is only a dial.
    let got = point.mean[Score::GoalWithin].filter(|got| *got < confidence - 1e-9 && !point.setting.is_searched())?;
    let goal = Criterion { tolerance, confidence };
    let cause = cause(point, goal, got);
    Some(format!("it misses its goal of {}, and gets {}. {cause}", goal.describe(Judged::FIRST), goal.show(got)))
}

/// The handler makes up for the misses that it sees. So those that it cannot see are looked for first.
fn cause(point: &Summary<'_>, goal: Criterion, got: f64) -> String {
    let Summary { variant, setting, mean, .. } = point;
    let count = |score: Score| mean.count(score);
    let is_set = |name: &str, to: &str| setting.arguments.iter().any(|(own, value)| own == name && value == to);
    let windows = count(Score::Windows);
    let too_many = (goal.confidence - got) * windows;
    // Whether there are enough of these events to spoil that many windows, and so many in one that it would show.
    let could_explain =
        |events: f64| events >= too_many && (events + windows) / count(Score::Events) > goal.tolerance / 2.0;
    if mean.is_overloaded() {
        "The cause is that it is overloaded".into()
    } else if count(Score::Overdue) >= too_many {
        format!("The cause is the windows that were still open when the clock stopped. {}", setting.stall_cause())
    } else if !is_set("dedupe", "true") && could_explain(variant.duplicate_share * count(Score::Events)) {
        "The stream has duplicates. It counts them like any other event, and no wait can mend that: set `dedupe = true`"
            .into()
    } else if could_explain(count(Score::Forwarded)) {
        "Late events are forwarded, so each spoils a later window too, which it cannot see: use another `late`".into()
    } else if variant.is_quantile && is_set("base", "approximation") {
        "It reads the quantile from a histogram, and cannot see the error of the bins: use another `base`".into()
    } else {
        let misses = (1.0 - got) * windows;
        let reason = if setting.kind == "quality" {
            "The stream ended before it had made up for the misses of learning, which come with its first windows, a \
             first outage or a rise in the delays: use a longer stream, or ask for more than you need"
        } else {
            "It keeps no count of its misses, and so does not make up for them: ask for more than you need"
        };
        let [misses, allowed] = [misses, misses - too_many].map(|windows| rounded(windows, 3));
        format!(
            "That is {misses} misses in {}, where {allowed} are allowed. {reason}",
            counted(windows.round() as u64, "window")
        )
    }
}
