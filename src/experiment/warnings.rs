//! What a reader of a comparison should beware of.

use straggler_core::error::shortened;
use straggler_core::kind::Goal;
use straggler_core::score::Score;
use straggler_core::score::verdict::{Judged, closeness};
use straggler_core::units::{counted, percent};

use super::findings::{ALIKE_LATENCY, Curve, Findings, latency, shown_latency};
use super::{Role, Scoreboard, Summary, missed_goal};

/// Each says what is amiss with a setting, if that is so.
const CHECKS: [fn(&Summary<'_>) -> Option<String>; 6] =
    [overloaded, stalled, missed_goal::warning, never_catches_up, over_its_limit, over_its_budget];

impl Scoreboard {
    pub fn warnings(&self) -> Vec<String> {
        self.summaries().iter().flat_map(|summary| Findings::of(summary).warnings()).collect()
    }
}

impl Findings<'_> {
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let windows = |point: &Summary<'_>| point.mean.count(Score::Windows) + point.mean.count(Score::Flushed);
        if self.summary.settings.iter().all(|point| windows(point) == 0.0) {
            warnings.push(
                "no true window is scored. Shorten `warmup` and `cooldown`, or check that the query fits the stream"
                    .into(),
            );
        }
        // A slow key is the stream's, and most handlers neglect it alike. Far from the goal, keys differ by chance alone.
        let candidates = self.curves.iter().flat_map(|curve| {
            curve.points.iter().filter(|point| curve.is_best(point) || point.standing().is_accurate())
        });
        warnings.extend(warning(&Vec::from_iter(candidates.copied()), neglects_a_key));
        for curve in &self.curves {
            // A search goes too far on purpose. But if only overload keeps it from the goal, that is news.
            let mut points = curve.points.clone();
            points.retain(|point| {
                let is_the_obstacle = !curve.is_accurate && point.standing().is_only_overloaded();
                !point.setting.is_searched() || curve.is_best(point) || is_the_obstacle
            });
            warnings.extend(CHECKS.iter().filter_map(|check| warning(&points, check)));
            warnings.extend(warning(&[curve.best], |_| ends_at_its_range(curve)));
            warnings.extend(warning(&[curve.best], misses_by_overdue_windows));
            warnings.extend(warning(&[curve.best], answers_early));
        }
        let variant = &self.summary.variant.label;
        let place = if variant.is_empty() { String::new() } else { format!("{}: ", shortened(variant, 80)) };
        warnings.iter().map(|warning| format!("{place}{warning}")).collect()
    }
}

/// What `check` says of the first of `points` that it finds fault with. The others are only counted.
fn warning(points: &[&Summary<'_>], check: impl Fn(&Summary<'_>) -> Option<String>) -> Option<String> {
    let mut faulty = points.iter().filter_map(|point| Some((&point.setting.label, check(point)?)));
    let (label, fault) = faulty.next()?;
    Some(match faulty.count() as u64 {
        0 => format!("{}: {fault}", shortened(label, 80)),
        more => format!("{} (and {}): {fault}", shortened(label, 80), counted(more, "more setting")),
    })
}

fn neglects_a_key(point: &Summary<'_>) -> Option<String> {
    let worst = percent(point.mean.neglected_key()?);
    Some(format!(
        "it gets {} of all first results {}, but only {worst} for its worst key. To find that key, look in \
         windows.csv after `straggler run --detail`",
        point.goal.show(point.mean.count(Score::FirstWithin)),
        closeness(point.goal.tolerance),
    ))
}

fn overloaded(point: &Summary<'_>) -> Option<String> {
    point.mean.is_overloaded().then(|| {
        let load = percent(point.mean.count(Score::Load));
        let backlog = counted(point.mean.count(Score::PeakBacklog).round() as u64, "event");
        let remedy = overload_remedy(point);
        format!(
            "it is overloaded, and stays off the frontier: its load is {load}, and up to {backlog} waited. {remedy}"
        )
    })
}

fn stalled(Summary { setting, mean, .. }: &Summary<'_>) -> Option<String> {
    (mean.is_stalled() && !mean.is_overloaded()).then(|| {
        let sign = if mean.flushes_many() {
            format!("{} of windows were flushed when the clock stopped", percent(mean.flushed_share()))
        } else {
            let overdue = counted(mean.count(Score::Overdue).ceil() as u64, "window");
            format!("the clock stopped with {overdue} ({}) overdue", percent(mean.overdue_share()))
        };
        format!("it is stalled, and stays off the frontier: {sign}. {}", setting.stall_cause())
    })
}

fn never_catches_up(point: &Summary<'_>) -> Option<String> {
    let load = point.mean.count(Score::Load);
    (load > point.variant.uptime && !point.mean.is_overloaded()).then(|| {
        format!(
            "it never catches up: its load is {}, and the pipeline is up for only {} of the time. {}",
            percent(load),
            percent(point.variant.uptime),
            overload_remedy(point)
        )
    })
}

fn over_its_limit(Summary { setting, mean, .. }: &Summary<'_>) -> Option<String> {
    let (_, limit) = setting.arguments.iter().find(|(name, _)| name == "load" && setting.kind == "speculation")?;
    let load = mean.count(Score::Load);
    let remedy = "A longer wait saves revisions, but no other work. Raise `load`, or use a longer stream";
    (load > 1.05 * limit.parse::<f64>().ok()?)
        .then(|| format!("its load is {}, over its limit. {remedy}", percent(load)))
}

fn over_its_budget(point: &Summary<'_>) -> Option<String> {
    let Some(Goal::Latency(budget)) = point.setting.goal else { return None };
    let cause = "It has to wait for a window's first event, and on event time for the next. It cannot see that the \
                 senders' clocks are fast";
    (point.mean.count(Score::LatencyMean) > 1.05 * budget)
        .then(|| format!("its mean latency is {}, over its budget. {cause}", shown_latency(point)))
}

/// For a search whose answer is its least or its largest value, where there are values beyond.
fn ends_at_its_range(curve: &Curve<'_>) -> Option<String> {
    let Role::Tried { magnitude, value, .. } = &curve.best.setting.role else { return None };
    let is_at_an_end = [curve.points.first()?, curve.points.last()?].iter().any(|end| curve.is_best(end));
    let slower = curve.points.iter().filter(|point| latency(point) > ALIKE_LATENCY * latency(curve.best));
    let is_quickest = slower.count() + 1 == curve.points.len();
    let has_values_beyond = *magnitude > 0.0 && value != "100%";
    (curve.is_accurate && is_at_an_end && is_quickest && has_values_beyond && latency(curve.best) > 0.0).then(|| {
        "the search found its fastest value at an end of its range. Widen that, as a faster one may lie beyond".into()
    })
}

fn misses_by_overdue_windows(point: &Summary<'_>) -> Option<String> {
    let standing = point.standing();
    let without = standing.within().unwrap_or(0.0) / (1.0 - point.mean.overdue_share());
    (!standing.is_accurate() && !point.mean.is_disqualified() && without >= point.goal.confidence - 1e-12).then(|| {
        let overdue = counted(point.mean.count(Score::Overdue).ceil() as u64, "window");
        format!(
            "it misses the goal only because the clock stopped with {overdue} overdue. {}",
            point.setting.stall_cause()
        )
    })
}

fn answers_early(point: &Summary<'_>) -> Option<String> {
    let standing = point.standing();
    let is_early = !point.setting.answers_early && point.mean.count(Score::LatencyMean) < 0.0;
    let warning = "on average it answers before a window's end, which counts as no wait. If the senders' clocks are \
                   fast, its real wait is longer: correct the event times";
    (is_early && standing.is_accurate() && standing.judged() == Judged::FIRST).then(|| warning.into())
}

fn overload_remedy(point: &Summary<'_>) -> &'static str {
    if point.mean.count(Score::Revisions) > point.mean.count(Score::Windows) {
        "Most of what it publishes is revisions: wait longer, or use `speculation` with a `throttle` or a `load`"
    } else {
        "Its latency grows for as long as the stream lasts: it needs a faster worker, or less to do"
    }
}
