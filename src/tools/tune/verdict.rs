//! What a trace says to one engine, in sentences.

use straggler_core::error::quoted;
use straggler_core::score::verdict::Criterion;
use straggler_core::time::{Nanos, SECOND, seconds};
use straggler_core::units::{counted, exact_duration, grouped, human_duration, percent};
use straggler_trace::Trace;

use super::rule::{BatchSize, Rule};
use super::tuner::{Choice, Half};
use super::{Advice, Engine, EngineAdvice, Target, TuneRequest};
use crate::experiment::findings::marked_latency;

pub(super) fn shown(value: Option<f64>, show: fn(f64) -> String) -> String {
    value.map_or("-".into(), show)
}

/// A share of windows within the tolerance. One that misses the goal is never rounded up to it.
pub(super) fn within(half: &Half, request: &TuneRequest) -> String {
    let confidence = if let Target::Accuracy(confidence) = request.target { confidence } else { 1.0 };
    half.first_within.map_or("-".into(), |share| Criterion { tolerance: request.tolerance, confidence }.show(share))
}

pub(super) fn latency(half: &Half) -> String {
    marked_latency(half.latency_mean_s, &half.scores)
}

/// Exact, and in larger units too where that is hard to read.
pub(super) fn duration(nanos: Nanos) -> String {
    let exact = exact_duration(nanos);
    let rough = human_duration(seconds(nanos));
    let is_plain = nanos < 600 * SECOND || exact.trim_end_matches(char::is_alphabetic).len() < 3;
    if is_plain { exact } else { format!("{exact} ({rough})") }
}

/// The engine's word for its dial.
pub(super) fn dial(rule: Rule) -> &'static str {
    match rule {
        Rule::KafkaStreams => "grace",
        Rule::Dbt(_) | Rule::Lookback { .. } => "lookback",
        _ => "bound",
    }
}

pub(super) fn dial_value(choice: &Choice) -> String {
    match choice.rule {
        Rule::Dbt(size) => (choice.bound / size.length()).to_string(),
        _ => duration(choice.bound),
    }
}

/// Such as `bound of 2s with an idle timeout of 1m`.
fn setting(choice: &Choice) -> String {
    let rest = match choice.rule {
        Rule::Partitions { idle: Some(idle) } => format!(" with an idle timeout of {}", duration(idle)),
        Rule::Partitions { idle: None } => " with no idle timeout".into(),
        Rule::Dbt(size) => format!(" with batches of one {}", size.name()),
        _ => String::new(),
    };
    format!("{} of {}{rest}", dial(choice.rule), dial_value(choice))
}

#[derive(Clone, Copy)]
pub(super) struct Verdict<'a> {
    pub request: &'a TuneRequest,
    pub advice: &'a Advice,
    pub trace: &'a Trace,
}

impl Verdict<'_> {
    /// The verdict of the first engine, most important first.
    pub fn lines(self) -> Vec<String> {
        let answer = &self.advice.answers[0];
        let mut lines: Vec<_> = self.advice.judged().map(|(answer, current)| self.current(answer, current)).collect();
        lines.extend(self.obstacles(answer));
        if let Some(chosen) = &answer.chosen {
            lines.push(self.recommendation(answer, chosen));
            lines.push(self.later_half(&chosen.held_out, chosen.rule));
            lines.extend(self.miss(answer, chosen));
            lines.extend(self.cautions(answer, chosen));
        }
        lines.extend(self.assumptions(answer));
        lines
    }

    /// The same in brief, for the lines under another engine's configuration.
    pub fn summary(self, answer: &EngineAdvice) -> Vec<String> {
        let mut lines = self.obstacles(answer);
        if let Some(chosen) = &answer.chosen {
            lines.push(format!("A {}. {}", setting(chosen), self.later_half(&chosen.held_out, chosen.rule)));
            lines.extend(self.miss(answer, chosen));
        }
        lines
    }

    fn unit(self) -> &'static str {
        if matches!(self.request.target, Target::Loss(_)) { "event" } else { "window" }
    }

    fn current(self, answer: &EngineAdvice, current: &Choice) -> String {
        let halves = [&current.earlier, &current.held_out];
        let [earlier, later] = halves.map(|half| match self.request.target {
            Target::Accuracy(_) => within(half, self.request),
            Target::Loss(_) => shown(half.events_lost, percent),
            Target::Latency(_) => shown(half.latency_mean_s, human_duration),
        });
        let figure = match self.request.target {
            Target::Accuracy(_) => format!("Windows within {}", percent(self.request.tolerance)),
            Target::Loss(_) => {
                let (lost, events) = (halves[0].lost + halves[1].lost, halves[0].events + halves[1].events);
                format!("It loses {} of {}", grouped(lost), counted(events, "event"))
            }
            Target::Latency(_) => "Mean latency".into(),
        };
        let outcome = match halves.map(|half| half.passes_check) {
            [true, true] => "meets the goal on both halves",
            [false, false] => "misses the goal on both halves",
            [false, true] => "misses the goal on the earlier half",
            [true, false] => "misses the goal on the later half",
        };
        let open = &current.held_out.scores;
        let stall = open
            .flushes_many()
            .then(|| format!(" It leaves {} of the later windows unanswered.", percent(open.flushed_share())));
        format!(
            "In {}, your current {} {outcome}. {figure}: {earlier} on the earlier half, {later} on the later.{}",
            answer.engine.title(),
            setting(current),
            stall.unwrap_or_default()
        )
    }

    /// Why there is no setting, or none to trust.
    fn obstacles(self, answer: &EngineAdvice) -> Vec<String> {
        if let Some(refusal) = &answer.refusal {
            return vec![format!("There is nothing to configure in {}: {refusal}.", answer.engine.title())];
        }
        let mut lines = Vec::new();
        let need = self.request.target.evidence_needed();
        let shortest = answer.neighbours.first().filter(|_| answer.chosen.is_none());
        if answer.rule.is_batch() && shortest.is_some_and(|shortest| shortest.earlier.scores.flushes_many()) {
            return vec!["The trace is too short for a job that runs so rarely. Export many more batches.".into()];
        }
        if answer.is_too_short(self.request) {
            lines.push(format!(
                "The trace is too short to support this goal: a half of it has {}, and it takes {} to see one miss at that rate. Export at least {} {}s.",
                counted(answer.evidence, self.unit()),
                grouped(need),
                grouped(need.saturating_mul(6)),
                self.unit()
            ));
        }
        if let Some(shortest) = shortest.filter(|_| answer.evidence > 0 || self.advice.has_future_stamps) {
            lines.push(format!("The goal is out of reach: {}.", self.cause(shortest)));
        }
        lines
    }

    fn cause(self, shortest: &Choice) -> String {
        let half = &shortest.earlier;
        if !matches!(self.request.target, Target::Latency(_)) {
            return if self.advice.has_future_stamps {
                "stamps from the future drag the watermark ahead. `straggler profile` names their rows; filter them and tune again".into()
            } else if half.scores.flushes_many() {
                format!(
                    "even a {} leaves over 10% of the earlier windows open. Export a longer trace",
                    setting(shortest)
                )
            } else {
                let dial = dial(shortest.rule);
                format!(
                    "a {dial} long enough would leave over 10% of this trace's windows open. Export a longer trace, relax the goal, or correct late results instead of waiting"
                )
            };
        }
        let why = match shortest.rule {
            Rule::Partitions { .. } => {
                "The watermark waits for the slowest partition, and no idle timeout makes up for that. Allow more"
            }
            Rule::Spark { .. } => "Spark's watermark lags by a batch or two. Allow more, or shorten --trigger",
            Rule::Dbt(BatchSize::Hour) => "A figure waits for the next run, and dbt has no shorter batch. Allow more",
            Rule::Dbt(_) | Rule::Lookback { .. } => "A figure waits for the next run. Allow more, or shorten --every",
            _ => {
                "A watermark moves only when an event arrives. Allow more, or close windows by the clock, as `timeout` does"
            }
        };
        format!(
            "even a {} has a mean latency of {}, and loses {}. {why}",
            setting(shortest),
            latency(half),
            counted(half.lost, "event")
        )
    }

    fn recommendation(self, answer: &EngineAdvice, chosen: &Choice) -> String {
        let is_a_guess = answer.is_too_short(self.request) || chosen.held_out.scores.flushes_many();
        let is_least =
            chosen.bound <= chosen.rule.shortest() || (self.advice.is_monotonic && chosen.earlier.flushed == 0);
        let which = match self.request.target {
            Target::Latency(_) => "the longest useful one within the budget on the earlier half",
            _ if answer.engine == Engine::FlinkSql && chosen.bound == chosen.rule.unit() => {
                "it meets the goal on the earlier half, and 0 would lose rows that come in order"
            }
            _ if is_least => "the least that meets the goal on the earlier half",
            _ => {
                "it meets the goal on the earlier half, and one step less does not. \
                 A shorter one may meet it by luck, as a window that takes more events can get further from the truth"
            }
        };
        format!("{} a {}: {which}.", if is_a_guess { "A first guess is" } else { "Configure" }, setting(chosen))
    }

    pub fn later_half(self, later: &Half, rule: Rule) -> String {
        let range = |ends: Option<(f64, f64)>, show: fn(f64) -> String| {
            ends.map_or(String::new(), |(low, high)| format!(" ({} to {})", show(low), show(high)))
        };
        format!(
            "On the later half, with 95% intervals: {}{} of windows {}within {}, {}{} of events lost, {} of windows wrong (not exact), {} {}{}.",
            within(later, self.request),
            range(later.first_within_interval, percent),
            if rule.is_batch() { "end up " } else { "" },
            percent(self.request.tolerance),
            shown(later.events_lost, percent),
            range(later.events_lost_interval, percent),
            shown(later.windows_wrong, percent),
            if rule.is_batch() { "mean time to the final figure" } else { "mean latency" },
            latency(later),
            range(later.latency_mean_s_interval, human_duration),
        )
    }

    /// Why the later half misses the goal, and what would meet it.
    fn miss(self, answer: &EngineAdvice, chosen: &Choice) -> Option<String> {
        let later = &chosen.held_out;
        let is_partitioned =
            self.advice.partitions.is_some() && !chosen.rule.is_batch() && answer.engine != Engine::Spark;
        let open = percent(later.scores.flushed_share());
        if is_partitioned && chosen.rule.idle().is_none() && later.scores.overdue_share() > 0.05 {
            let remedy = match (&answer.safer, answer.engine) {
                (_, Engine::KafkaStreams) => {
                    "Kafka Streams has no idle timeout: send each partition a record now and then".into()
                }
                (Some(safer), _) => format!("A {} meets the goal on both halves", setting(safer)),
                (None, _) => "Set an idle timeout too".into(),
            };
            return Some(format!(
                "A partition falls silent, so {open} of the later windows never close, and are not in these figures. {remedy}."
            ));
        }
        if later.scores.flushes_many() {
            return Some(format!(
                "The trace is short for such a {}: {open} of the later windows were still open at its end, and are not in these figures.",
                dial(chosen.rule)
            ));
        }
        let (goal, interval) = match self.request.target {
            _ if later.meets_goal => return None,
            Target::Accuracy(confidence) => (confidence, later.first_within_interval),
            Target::Loss(share) => (share, later.events_lost_interval),
            Target::Latency(budget) => (seconds(budget), later.latency_mean_s_interval),
        };
        let why = match self.request.target {
            _ if interval.is_some_and(|(low, high)| (low..=high).contains(&goal)) => "but by no more than chance would",
            Target::Latency(_) => "because the later half's windows wait longer for the events that close them",
            _ => "because more of the later half's events come too late",
        };
        Some(match &answer.safer {
            Some(safer) => format!(
                "That misses the goal, {why}. A {} meets it on both halves, but no data is left to test that one on.",
                setting(safer)
            ),
            None => format!("That misses the goal, {why}. No {} meets it on both halves.", dial(chosen.rule)),
        })
    }

    fn cautions(self, answer: &EngineAdvice, chosen: &Choice) -> Vec<String> {
        let mut lines = Vec::new();
        let later = &chosen.held_out;
        if let Some((without, partitions)) = answer.without_idle.as_ref().zip(self.advice.partitions.as_ref()) {
            lines.push(format!(
                "The idle timeout is needed because a silent partition holds the watermark back: {} is silent for up to {}. Without it, the later half's mean latency is {}.",
                quoted(&partitions.quietest),
                human_duration(seconds(partitions.longest_silence)),
                latency(&without.held_out)
            ));
        }
        lines.extend(answer.lateness.map(|lateness| {
            format!(
                "An allowed lateness of {} would win back {} of the {} that the later half loses. First results come no later, but readers must take corrections.",
                duration(lateness.allowed),
                grouped(lateness.won_back),
                counted(lateness.events_lost, "event")
            )
        }));
        if matches!(self.request.target, Target::Latency(_)) && later.first_within.is_some_and(|within| within < 0.5) {
            lines.push("Most results are wrong at this latency. Allow more, or correct them afterwards.".into());
        }
        if self.advice.has_future_stamps {
            lines.push("Some events are stamped in the future, which distorts all of this. See the warnings, put that right, and tune again.".into());
        }
        let usual = 10.0 * seconds(chosen.bound.saturating_add(self.request.query.reach()));
        if !chosen.rule.is_batch() && later.latency_mean_s.is_some_and(|latency| latency > usual) {
            let cause = if matches!(chosen.rule, Rule::Partitions { .. }) {
                "with the slowest partition"
            } else {
                "when an event arrives"
            };
            lines.push(format!(
                "The latency is far above the {}, as a watermark moves only {cause}.",
                dial(chosen.rule)
            ));
        }
        if !answer.is_too_short(self.request)
            && answer.evidence < self.request.target.evidence_needed().saturating_mul(3)
        {
            lines.push(format!(
                "The trace is short for this goal: with {} in a half, a few misses decide the {}.",
                counted(answer.evidence, self.unit()),
                dial(chosen.rule)
            ));
        }
        if matches!(self.request.target, Target::Accuracy(1.0) | Target::Loss(0.0)) {
            lines.push(
                "No trace can promise that nothing will ever be later. Count or keep the late events too.".into(),
            );
        }
        lines
    }

    fn assumptions(self, answer: &EngineAdvice) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(column) = &self.trace.key_column {
            let keys = counted(self.trace.stream.keys.len() as u64, "key");
            lines.push(format!(
                "This groups by {} ({keys}): each has its own windows. For one total, give --key ''.",
                quoted(column)
            ));
        }
        if let Some((partitions, column)) = self.advice.partitions.as_ref().zip(self.trace.source_column.as_ref())
            && matches!(answer.rule, Rule::Partitions { .. } | Rule::KafkaStreams)
        {
            lines.push(format!(
                "Each of the {} values of {} is taken for a partition with its own watermark. If your job has one watermark for all, give --source ''.",
                grouped(partitions.count as u64),
                quoted(column),
            ));
        }
        if self.advice.dedupes {
            lines.push("The trace repeats ids. These figures count each id once, and assume that the pipeline removes the repeats.".into());
        }
        lines
    }

    /// What was simulated for an engine, where a real job may differ.
    pub fn method(self, answer: &EngineAdvice) -> String {
        match answer.rule {
            _ if answer.engine == Engine::FlinkSql => {
                "Flink SQL's watermark is 1 ms ahead of the DataStream API's, so its bound is 1 ms longer.".into()
            }
            Rule::KafkaStreams if self.advice.shares_keys => {
                "Simulated with no repartition: each partition gives its own result for a window, and the figures are of those.".into()
            }
            Rule::KafkaStreams => "Simulated with no repartition, as with groupByKey.".into(),
            Rule::Spark { trigger } => format!("Simulated with a trigger of {} (--trigger).", exact_duration(trigger)),
            Rule::Dbt(size) => format!(
                "Simulated with a run at the start of each {} in UTC (--every). \
                 If a window spans batches, load the events here and aggregate in a later model.",
                size.name()
            ),
            _ => "Simulated with a watermark after every event. Flink's default of one every 200 ms waits that much longer.".into(),
        }
    }
}
