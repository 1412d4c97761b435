//! Searches a rule's bound, and measures a setting on the two halves of a trace.

use serde::Serialize;
use straggler_core::error::Result;
use straggler_core::operator::Fate;
use straggler_core::query::{Aggregate, Value};
use straggler_core::score::{Scope, Score, Scorer, Scores, Sweep, Truth};
use straggler_core::stats::{mean_and_interval, share_interval};
use straggler_core::stream::Stream;
use straggler_core::time::{MILLISECOND, Nanos, seconds};

use super::course::WatermarkCourse;
use super::rule::Rule;
use super::{Target, TuneRequest};

/// A shorter idle timeout gives up on a slow partition sooner, so it must be this much better to be chosen.
const WORTHWHILE: f64 = 0.05;

/// How a setting does on one half of the trace. Each interval is a 95% one.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Half {
    pub windows: u64,
    pub flushed: u64,
    pub missing: u64,
    pub first_within: Option<f64>,
    pub first_within_interval: Option<(f64, f64)>,
    /// The share of windows whose value is not exact.
    pub windows_wrong: Option<f64>,
    pub latency_mean_s: Option<f64>,
    pub latency_mean_s_interval: Option<(f64, f64)>,
    pub events: u64,
    /// The events that some window of theirs never took, and their share.
    pub lost: u64,
    pub events_lost: Option<f64>,
    pub events_lost_interval: Option<(f64, f64)>,
    pub meets_goal: bool,
    /// The same, but a long bound is not blamed for the windows that the trace's end leaves open.
    #[serde(skip)]
    pub passes_check: bool,
    #[serde(skip)]
    pub scores: Scores,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Choice {
    #[serde(skip)]
    pub rule: Rule,
    #[serde(rename = "bound_s", serialize_with = "as_seconds")]
    pub bound: Nanos,
    pub earlier: Half,
    pub held_out: Half,
}

pub(super) fn as_seconds<S: serde::Serializer>(nanos: &Nanos, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(seconds(*nanos))
}

impl Choice {
    pub fn passes_check(&self) -> bool {
        self.earlier.passes_check && self.held_out.passes_check
    }
}

/// Where the goal must be met.
#[derive(Clone, Copy)]
pub(super) enum Halves {
    Earlier = 1,
    Both = 2,
}

pub(super) struct Found {
    pub choice: Choice,
    pub course: Option<WatermarkCourse>,
}

/// What a search needs to know of a bound.
#[derive(Clone, Copy)]
struct Standing {
    meets_goal: bool,
    is_exact: bool,
}

pub(super) struct Tuner<'a> {
    request: &'a TuneRequest,
    pub stream: &'a Stream,
    truth: Truth,
    /// Windows are split at the median event time, and events at the median arrival.
    scopes: [Scope; 2],
    earlier_rows: usize,
    /// No larger bound changes a result.
    longest: Nanos,
}

impl<'a> Tuner<'a> {
    pub fn new(stream: &'a Stream, request: &'a TuneRequest) -> Self {
        let middle = (stream.rows.len() - 1) / 2;
        let tolerance = request.tolerance;
        let split = *stream.rows.iter().map(|row| row.time).collect::<Vec<_>>().select_nth_unstable(middle).1;
        let lags = stream.disorders().chain(stream.rows.iter().map(|row| row.delay()));
        Self {
            request,
            stream,
            truth: Truth::of(stream, &request.query),
            scopes: [
                Scope { from: Nanos::MIN, to: split, tolerance },
                Scope { from: split, to: Nanos::MAX, tolerance },
            ],
            earlier_rows: stream.rows.arrived_by(stream.rows.at(middle).arrival),
            longest: lags.max().unwrap_or(0).min((Nanos::MAX / 4).into()) as Nanos + MILLISECOND,
        }
    }

    /// Whether a window that takes one more event is never further from the goal.
    pub fn is_monotonic(&self) -> bool {
        let grows = match self.request.query.aggregate() {
            Some(Aggregate::Count | Aggregate::Distinct) => true,
            Some(Aggregate::Sum) => self.stream.rows.iter().all(|row| row.value >= 0.0),
            _ => false,
        };
        self.request.query.grid().is_some() && (grows || matches!(self.request.target, Target::Loss(_)))
    }

    /// The best setting under any of these rules. A later rule has to be clearly better than the earlier ones.
    pub fn choose(&self, rules: &[Rule], halves: Halves) -> Result<Option<Found>> {
        let cost = |found: &Found| match (self.request.target, &found.choice.earlier) {
            (Target::Latency(_), half) => [
                1.0 - half.first_within.unwrap_or(0.0),
                half.events_lost.unwrap_or(1.0),
                half.latency_mean_s.unwrap_or(0.0),
            ],
            (_, half) => [half.latency_mean_s.unwrap_or(f64::INFINITY), 0.0, 0.0],
        };
        let mut best: Option<Found> = None;
        for &rule in rules {
            let course = WatermarkCourse::of(rule, self.stream, &self.request.query, self.earlier_rows)?;
            let Some(bound) = self.search(rule, course.as_ref(), halves)? else { continue };
            let found = Found { choice: self.measure(rule, bound)?, course };
            if best.as_ref().is_none_or(|best| cost(&found) < cost(best).map(|cost| cost - WORTHWHILE * cost.abs())) {
                best = Some(found);
            }
        }
        Ok(best)
    }

    /// Bounds to show beside the chosen one, in rising order. If none is chosen, they start with the shortest.
    pub fn neighbours(&self, rule: Rule, chosen: Option<Nanos>) -> Vec<Nanos> {
        let unit = rule.unit();
        let centre = chosen.unwrap_or(self.longest / 4);
        let step = if centre > 0 { centre } else { self.longest / 8 };
        let around = [centre / 2, centre - centre / 4, centre.saturating_add(step / 2), centre.saturating_add(step)];
        let all = chosen.is_none().then_some(0).into_iter().chain(around);
        let mut bounds: Vec<_> = all.map(|bound| (bound / unit * unit).max(rule.shortest())).collect();
        bounds.dedup();
        bounds.retain(|bound| chosen != Some(*bound));
        bounds
    }

    /// Whether the figure that the goal names is good enough.
    fn reaches(&self, rule: Rule, scores: &Scores, lost: Option<f64>) -> bool {
        match self.request.target {
            Target::Accuracy(confidence) => {
                scores[rule.judged().within].is_some_and(|within| within >= confidence - 1e-12)
            }
            Target::Loss(share) => lost.is_some_and(|lost| lost <= share + 1e-12),
            Target::Latency(budget) => scores[rule.judged().latency].is_some_and(|latency| latency <= seconds(budget)),
        }
    }

    /// A bound so long that it leaves many windows open meets no goal. Nor does a watermark that a partition stops
    /// before the middle of the trace.
    fn meets(&self, rule: Rule, half: usize, scores: &Scores, lost: Option<f64>) -> bool {
        let has_stopped = half == 0 && matches!(rule, Rule::Partitions { .. }) && scores.hangs();
        self.reaches(rule, scores, lost) && !scores.flushes_many() && !has_stopped
    }

    /// A bound that meets the goal where one unit less does not. Within a budget, the longest that is of use.
    fn search(&self, rule: Rule, course: Option<&WatermarkCourse>, halves: Halves) -> Result<Option<Nanos>> {
        let can_sweep = Sweep::can_score(self.stream, &self.request.query, &self.truth);
        let mut shortcut = course.filter(|_| can_sweep).map(|course| (course, Sweep::new(self.stream, &self.truth, 0)));
        let (unit, shortest) = (rule.unit(), rule.shortest());
        let mut judge = |bound: Nanos| -> Result<Standing> {
            let outcome = |meets_goal, scores: &Scores| Standing {
                meets_goal,
                is_exact: scores[rule.judged().exact] == Some(1.0),
            };
            let outcomes: Vec<_> = if let Some((course, sweep)) = &mut shortcut {
                let events = [self.earlier_rows, self.stream.rows.len() - self.earlier_rows];
                let of_half = |half: usize| {
                    let scores = sweep.score_closings(&|end| course.closing(bound, end), self.scopes[half]).scores;
                    let lost = course.lost(half, bound) as f64 / events[half] as f64;
                    outcome(self.meets(rule, half, &scores, Some(lost)), &scores)
                };
                (0..halves as usize).map(of_half).collect()
            } else {
                let Choice { earlier, held_out, .. } = self.measure(rule, bound)?;
                [earlier, held_out]
                    .iter()
                    .take(halves as usize)
                    .map(|half| outcome(half.meets_goal, &half.scores))
                    .collect()
            };
            Ok(Standing {
                meets_goal: outcomes.iter().all(|half| half.meets_goal),
                is_exact: outcomes.iter().all(|half| half.is_exact),
            })
        };
        let has_budget = matches!(self.request.target, Target::Latency(_));
        let ends_search = |bound| {
            judge(shortest + bound)
                .map(|Standing { meets_goal, is_exact }| if has_budget { is_exact || !meets_goal } else { meets_goal })
        };
        Ok(match least(unit, self.longest, ends_search)?.map(|bound| shortest + bound) {
            found if !has_budget => found,
            None => Some(shortest + self.longest / unit * unit),
            Some(enough) if judge(enough)?.meets_goal => Some(enough),
            Some(too_slow) => (too_slow > shortest).then(|| too_slow - unit),
        })
    }

    /// Replays the trace. Every figure that is printed comes from here.
    pub fn measure(&self, rule: Rule, bound: Nanos) -> Result<Choice> {
        let setting = rule.setting(bound)?;
        let mut lost = vec![false; self.stream.rows.len()];
        let simulation = setting.simulate(self.stream, &self.request.query, 0)?.watched();
        let mut scorer = Scorer::run(&self.truth, self.scopes[0], simulation, |progress| {
            for event in progress.handled {
                lost[event.row] = matches!(event.fate, Fate::Dropped | Fate::Partial);
            }
            Ok(())
        })?;
        let (before, after) = lost.split_at(self.earlier_rows);
        let [earlier, held_out] = [0, 1].map(|half| {
            let scope = self.scopes[half];
            let lost = [before, after][half];
            let judged = rule.judged();
            scorer.set_scope(scope);
            let scores = scorer.finish(None).scores;
            let hits = scorer.first_errors().map(|(_, error)| Value::is_within(error, scope.tolerance));
            let hits: Vec<_> = hits.chain(std::iter::repeat_n(false, scores.count(Score::Spurious) as usize)).collect();
            let latencies: Vec<_> = scorer.latencies().map(|(_, latency)| seconds(latency)).collect();
            let blocks = latencies
                .chunks(latencies.len().div_ceil(10).max(1))
                .map(|block| block.iter().sum::<f64>() / block.len() as f64);
            let count = lost.iter().filter(|lost| **lost).count();
            let latency = scores[judged.latency];
            let events_lost = (!lost.is_empty()).then(|| count as f64 / lost.len() as f64);
            let is_stall_a_miss = !matches!(self.request.target, Target::Loss(_)) && scores.hangs() && !rule.is_batch();
            Half {
                windows: scores.count(Score::Windows) as u64,
                flushed: scores.count(Score::Flushed) as u64,
                missing: scores.count(Score::Missing) as u64,
                first_within: scores[judged.within],
                first_within_interval: share_interval(&hits).filter(|_| !rule.is_batch()),
                windows_wrong: scores[judged.exact].map(|exact| 1.0 - exact),
                latency_mean_s: latency,
                latency_mean_s_interval: latency.zip(mean_and_interval(blocks).1).filter(|_| !rule.is_batch()).map(
                    |(mean, half)| ((mean - half).max(latencies.iter().copied().fold(mean, f64::min)), mean + half),
                ),
                events: lost.len() as u64,
                lost: count as u64,
                events_lost,
                events_lost_interval: share_interval(lost),
                meets_goal: self.meets(rule, half, &scores, events_lost),
                passes_check: self.reaches(rule, &scores, events_lost) && !(is_stall_a_miss && scores.flushes_many()),
                scores,
            }
        });
        Ok(Choice { rule, bound, earlier, held_out })
    }
}

/// A multiple of `unit` that passes where the one before does not, up to the first at or past `longest`: in growing
/// steps, then by halving.
fn least(unit: Nanos, longest: Nanos, mut passes: impl FnMut(Nanos) -> Result<bool>) -> Result<Option<Nanos>> {
    let mut failing = -1;
    let mut passing = 0;
    let last = longest / unit + 1;
    while !passes(passing * unit)? {
        if passing >= last {
            return Ok(None);
        }
        // Half as much again and not twice, as the range between too short and too long for the trace can be narrow.
        (failing, passing) = (passing, (passing + 1 + passing / 2).min(last));
    }
    while passing - failing > 1 {
        let middle = failing + (passing - failing) / 2;
        if passes(middle * unit)? { passing = middle } else { failing = middle }
    }
    Ok(Some(passing * unit))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use straggler_core::query::{Grid, GridQuery, Query};
    use straggler_core::stream::{Row, Schema};
    use straggler_core::time::SECOND;

    use super::*;
    use crate::tools::tune::Current;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn the_shortcut_of_the_search_gives_the_figures_of_a_replay(
            events in prop::collection::vec((0..40i64, 0..9i64, 0..3u32), 2..40),
            slide in prop::sample::select(&[2, 4, 6][..]),
            bound in 0..7i64,
        ) {
            let row = |&(time, delay, source): &(i64, i64, u32)| {
                Row { time: time * SECOND, arrival: (time + delay) * SECOND, value: 1.0, key: source % 2, source }
            };
            let schema = Schema { sources: ["a", "b", "c"].map(Into::into).into(), ..Schema::default() };
            let mut stream = Stream { rows: events.iter().map(row).collect(), schema, ..Stream::default() };
            stream.seal(straggler_core::Memory::UNLIMITED).unwrap();
            let query = Query::Grid(GridQuery::plain(Grid::new(4 * SECOND, slide * SECOND, 0), Aggregate::Count));
            let current = Current { bound: None, idle: None, lookback: None };
            let request = TuneRequest { query, tolerance: 0.0, target: Target::Loss(0.0), engine: None, current, trigger: SECOND, every: None };
            let tuner = Tuner::new(&stream, &request);
            let bound = bound * SECOND;
            let [never, soon] = [None, Some(3 * SECOND)].map(|idle| Rule::Partitions { idle });
            for rule in [Rule::Watermark, never, soon, Rule::Spark { trigger: 3 * SECOND }] {
                let course = WatermarkCourse::of(rule, &stream, &request.query, tuner.earlier_rows).unwrap().unwrap();
                let replay = tuner.measure(rule, bound).unwrap();
                let mut sweep = Sweep::new(&stream, &tuner.truth, 0);
                for (half, replayed) in [replay.earlier, replay.held_out].into_iter().enumerate() {
                    prop_assert_eq!(course.lost(half, bound), replayed.lost, "{:?}", rule);
                    let swept = sweep.score_closings(&|end| course.closing(bound, end), tuner.scopes[half]).scores;
                    for score in [Score::FirstWithin, Score::LatencyMean, Score::Flushed, Score::Overdue] {
                        prop_assert_eq!(swept[score], replayed.scores[score], "{} under {:?}", score.name(), rule);
                    }
                }
            }
        }
    }
}
