//! What a reader of a comparison should beware of.

use straggler_core::error::shortened;
use straggler_core::kind::Goal;
use straggler_core::score::Score;
use straggler_core::score::verdict::Judged;
use straggler_core::units::{counted, percent};

use super::findings::{ALIKE_LATENCY, Curve, Findings, latency, shown_latency};
use super::{Role, Scoreboard, Summary, missed_goal};

impl Scoreboard {
    pub fn warnings(&self) -> Vec<String> {
        self.summaries().iter().flat_map(|summary| Findings::of(summary).warnings()).collect()
    }
}

impl Findings<'_> {
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let variant = &self.summary.variant.label;
        let place = if variant.is_empty() { String::new() } else { format!("{}: ", shortened(variant, 80)) };
        if self
            .summary
            .settings
            .iter()
            .all(|point| point.mean.count(Score::Windows) + point.mean.count(Score::Flushed) == 0.0)
        {
            warnings.push(format!("{place}no true window is scored. Shorten `warmup` and `cooldown`, or check that the query fits the stream"));
        }
        let warning = |points: &[&&Summary<'_>], what: &dyn Fn(&Summary<'_>) -> String| {
            let [first, others @ ..] = points else { return None };
            let more = (!others.is_empty()).then(|| format!(" (and {})", counted(others.len() as u64, "more setting")));
            Some(format!("{place}{}{}: {}", shortened(&first.setting.label, 80), more.unwrap_or_default(), what(first)))
        };
        // A slow key is the stream's, and most handlers neglect it alike. Far from the goal, keys differ by chance alone.
        let candidates = self.curves.iter().flat_map(|curve| {
            curve.points.iter().filter(|point| std::ptr::eq(**point, curve.best) || point.standing().is_accurate())
        });
        let neglecting = Vec::from_iter(candidates.filter(|point| point.mean.neglected_key().is_some()));
        warnings.extend(warning(&neglecting, &|point| {
            format!(
                "it gets {} of all first results {}, but only {} for its worst key. To find that key, look in \
                 windows.csv after `straggler run --detail`",
                point.goal.show(point.mean.count(Score::FirstWithin)),
                self.closeness(),
                percent(point.mean.count(Score::WorstKeyWithin))
            )
        }));
        for curve in &self.curves {
            let mut warn = |mut points: Vec<&&Summary<'_>>, what: &dyn Fn(&Summary<'_>) -> String| {
                // A search goes too far on purpose. But if only overload keeps it from the goal, that is news.
                points.retain(|point| {
                    let is_the_obstacle = !curve.is_accurate && point.standing().is_only_overloaded();
                    !point.setting.is_searched() || std::ptr::eq(**point, curve.best) || is_the_obstacle
                });
                warnings.extend(warning(&points, what));
            };
            warn(curve.points.iter().filter(|point| point.mean.is_overloaded()).collect(), &|point| {
                format!(
                    "it is overloaded, and stays off the frontier: its load is {}, and up to {} waited. {}",
                    percent(point.mean.count(Score::Load)),
                    counted(point.mean.count(Score::PeakBacklog).round() as u64, "event"),
                    overload_remedy(point)
                )
            });
            warn(
                curve.points.iter().filter(|point| point.mean.is_stalled() && !point.mean.is_overloaded()).collect(),
                &|point| {
                    let scores = &point.mean;
                    let sign = if scores.flushes_many() {
                        format!("{} of windows were flushed when the clock stopped", percent(scores.flushed_share()))
                    } else {
                        let overdue = counted(scores.count(Score::Overdue).ceil() as u64, "window");
                        format!("the clock stopped with {overdue} ({}) overdue", percent(scores.overdue_share()))
                    };
                    format!("it is stalled, and stays off the frontier: {sign}. {}", stall_cause(point))
                },
            );
            let missed = |point: &Summary<'_>| missed_goal::warning(point, self.summary.variant);
            warn(curve.points.iter().filter(|point| missed(point).is_some()).collect(), &|point| {
                missed(point).unwrap_or_default()
            });
            let uptime = self.summary.variant.uptime;
            let lacks_time =
                |point: &&&Summary<'_>| point.mean.count(Score::Load) > uptime && !point.mean.is_overloaded();
            warn(curve.points.iter().filter(lacks_time).collect(), &|point| {
                format!(
                    "it never catches up: its load is {}, and the pipeline is up for only {} of the time. {}",
                    percent(point.mean.count(Score::Load)),
                    percent(uptime),
                    overload_remedy(point)
                )
            });
            warn(curve.points.iter().filter(|point| is_over_its_limit(point)).collect(), &|point| {
                format!(
                    "its load is {}, over its limit. A longer wait saves revisions, but no other work. Raise `load`, or use a longer stream",
                    percent(point.mean.count(Score::Load))
                )
            });
            let overspent = |point: &&&Summary<'_>| matches!(point.setting.goal, Some(Goal::Latency(budget)) if point.mean.count(Score::LatencyMean) > 1.05 * budget);
            warn(curve.points.iter().filter(overspent).collect(), &|point| {
                format!(
                    "its mean latency is {}, over its budget. It has to wait for a window's first event, and on \
                     event time for the next. It cannot see that the senders' clocks are fast",
                    shown_latency(point)
                )
            });
            warn(Vec::from_iter([&curve.best].into_iter().filter(|_| ends_at_its_range(curve))), &|_| {
                "the search found its fastest value at an end of its range. Widen that, as a faster one may lie beyond"
                    .into()
            });
            warn([&curve.best].into_iter().filter(|best| misses_by_overdue_windows(best)).collect(), &|point| {
                format!(
                    "it misses the goal only because the clock stopped with {} overdue. {}",
                    counted(point.mean.count(Score::Overdue).ceil() as u64, "window"),
                    stall_cause(point)
                )
            });
            let is_early = |point: &&&Summary<'_>| {
                let standing = point.standing();
                standing.is_accurate()
                    && standing.judged() == Judged::FIRST
                    && !point.setting.answers_early
                    && point.mean.count(Score::LatencyMean) < 0.0
            };
            warn([&curve.best].into_iter().filter(is_early).collect(), &|_| {
                "on average it answers before a window's end, which counts as no wait. If the senders' clocks are \
                 fast, its real wait is longer: correct the event times"
                    .into()
            });
        }
        warnings
    }
}

fn misses_by_overdue_windows(point: &Summary<'_>) -> bool {
    let standing = point.standing();
    let without = standing.within().unwrap_or(0.0) / (1.0 - point.mean.overdue_share());
    !standing.is_accurate() && !point.mean.is_disqualified() && without >= point.goal.confidence - 1e-12
}

/// Whether a search's answer is its least or its largest value, where there are values beyond.
fn ends_at_its_range(curve: &Curve<'_>) -> bool {
    let Role::Tried { magnitude, value, .. } = &curve.best.setting.role else { return false };
    let is_at_an_end =
        [curve.points.first(), curve.points.last()].into_iter().flatten().any(|end| std::ptr::eq(*end, curve.best));
    let is_slower = |point: &&&Summary<'_>| latency(point) > ALIKE_LATENCY * latency(curve.best);
    let is_quickest = curve.points.iter().filter(is_slower).count() + 1 == curve.points.len();
    curve.is_accurate && is_at_an_end && is_quickest && *magnitude > 0.0 && value != "100%" && latency(curve.best) > 0.0
}

fn is_over_its_limit(point: &Summary<'_>) -> bool {
    let limit = point.setting.arguments.iter().find(|(name, _)| name == "load" && point.setting.kind == "speculation");
    limit
        .and_then(|(_, limit)| limit.parse().ok())
        .is_some_and(|limit: f64| point.mean.count(Score::Load) > 1.05 * limit)
}

fn overload_remedy(point: &Summary<'_>) -> &'static str {
    if point.mean.count(Score::Revisions) > point.mean.count(Score::Windows) {
        "Most of what it publishes is revisions: wait longer, or use `speculation` with a `throttle` or a `load`"
    } else {
        "Its latency grows for as long as the stream lasts: it needs a faster worker, or less to do"
    }
}

pub(super) fn stall_cause<'a>(point: &Summary<'a>) -> &'a str {
    let usual = "The stream ended before they were due: use a longer stream or a shorter wait, or set `cooldown` or `drain` in [score]";
    point.setting.stall_remedy.as_deref().unwrap_or(usual)
}
