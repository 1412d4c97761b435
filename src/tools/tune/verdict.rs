//! What a trace says to one engine, in sentences.

use straggler_core::error::quoted;
use straggler_core::time::{SECOND, next_multiple, seconds};
use straggler_core::time_format::TimeFormat;
use straggler_core::units::{counted, exact_duration, grouped, human_duration, percent, percent_beside};

use super::adviser::{self, Answer};
use super::goal::Accuracy;
use super::incident::Incident;
use super::rule::{Flink, Rule};
use super::tuner::Choice;
use super::words::{dial_value, setting};
use super::{Advice, Gate, doubts};

/// The schedule of a batch job decides everything, so it is named beside the engine.
fn job(answer: &Answer) -> String {
    let title = answer.engine.title();
    match answer.rule {
        Rule::Dbt(schedule) => {
            let size = schedule.batch_size.name();
            let every = schedule.every.map_or(size.into(), exact_duration);
            format!("{title}, with batches of one {size} and a run every {every}")
        }
        Rule::Cursor { every, .. } => format!("{title} that runs every {}", exact_duration(every)),
        _ => title.into(),
    }
}

/// How accurate a setting is, in the terms of the goal.
fn accuracy_of(choice: &Choice, accuracy: Accuracy, tolerance: f64) -> String {
    let [earlier, later] = choice.halves().map(|half| half.overall().misses(accuracy).value().unwrap_or(0.0));
    let worse = earlier.max(later);
    if let Accuracy::Within(confidence) = accuracy {
        let within = percent_beside(1.0 - worse, confidence);
        return format!("{within} of windows are within {} in the export's worse half", percent(tolerance));
    }
    let lost = choice.overall().lost();
    let is_hidden = !choice.is_accurate(accuracy) && lost.value().is_some_and(|all| all <= accuracy.allowed());
    let half = if is_hidden { format!(" ({} in one half of the export)", percent(worse)) } else { String::new() };
    format!("it loses {} of {}{half}", grouped(lost.part), counted(lost.all, "event"))
}

impl Advice {
    /// The answer for one engine, and what could reverse it. The most important comes first.
    pub(super) fn verdict(&self, answer: &Answer, judged: &[&Answer]) -> Vec<String> {
        let currents = judged.iter().filter_map(|each| self.current(each));
        if let Some(refusal) = answer.refusal {
            let refused = format!("There is nothing to configure in {}: {refusal}.", answer.engine.title());
            return [refused].into_iter().chain(currents).collect();
        }
        let mut lines: Vec<String> = Vec::new();
        let mut flaws = Vec::new();
        for doubt in judged.iter().flat_map(|each| &each.current_doubts).chain(&answer.doubts) {
            let is_said =
                lines.contains(&doubt.words) || (doubt.flaw == doubts::Flaw::TooShort && flaws.contains(&doubt.flaw));
            lines.extend((!is_said).then(|| doubt.words.clone()));
            flaws.push(doubt.flaw);
        }
        if self.has_future_stamps && answer.advised.is_some() {
            lines.push(
                "Some events are stamped in the future, which distorts all of this. \
                 Filter them in the job and in the export, and tune again."
                    .into(),
            );
        }
        lines.extend(currents);
        let is_judged = judged.iter().any(|each| each.engine == answer.engine);
        match (&answer.advised, &answer.edge) {
            (Some(advised), Some(edge)) => {
                lines.push(self.recommendation(answer, advised, is_judged));
                let is_plain = answer.doubts.is_empty() && answer.incident.is_none();
                lines.extend(self.margin(advised, edge).filter(|_| is_plain));
                lines.extend(self.cautions(answer, advised));
            }
            (None, Some(edge)) => {
                lines.extend(answer.incident.as_ref().map(|incident| self.incident(incident)));
                lines.push(format!("In {}, the goal is out of reach: {}.", job(answer), self.obstacle(edge)));
            }
            _ => {}
        }
        lines
    }

    fn current(&self, answer: &Answer) -> Option<String> {
        let goal = self.request.goal;
        let current = answer.current.as_ref()?;
        let mut figures = Vec::from_iter(goal.accuracy.map(|accuracy| accuracy_of(current, accuracy, goal.tolerance)));
        let slower = current.halves().into_iter().filter_map(|half| half.latency_mean_s).reduce(f64::max);
        let slower = goal.budget.and(slower).map(human_duration);
        figures.extend(slower.map(|slower| format!("its mean latency is up to {slower}")));
        let outcome = match answer.gate(goal)? {
            Gate::Misses if current.stalls() => format!("stalls: {}", self.stall(current)),
            Gate::Misses => format!("misses the goal: {}", figures.join(", and ")),
            Gate::Meets => format!("meets the goal: {}", figures.join(", and ")),
            Gate::CannotShow => "cannot be judged on this export".into(),
        };
        Some(format!("In {}, your current {} {outcome}.", job(answer), setting(current)))
    }

    fn silence(&self) -> String {
        let Some(partitions) = &self.partitions else { return String::new() };
        let silence = human_duration(seconds(partitions.longest_silence));
        format!("partition {} is silent for up to {silence}", quoted(&partitions.quietest))
    }

    fn stall(&self, choice: &Choice) -> String {
        let share = choice.overall().held_up().value().map_or("-".into(), percent);
        format!("{share} of the windows are held up, as {}", self.silence())
    }

    fn recommendation(&self, answer: &Answer, advised: &Choice, is_judged: bool) -> String {
        let goal = self.request.goal;
        let setting = setting(advised);
        let current = answer.current.as_ref().filter(|_| is_judged);
        let wait = |choice: &Choice| choice.overall().latency().unwrap_or(0.0);
        match current {
            _ if !answer.doubts.is_empty() && is_judged => format!("A first guess is a {setting}."),
            _ if !answer.doubts.is_empty() => format!("In {}, a first guess is a {setting}.", job(answer)),
            None => format!("In {}, set a {setting}, for {}.", job(answer), goal.describe()),
            Some(_) if answer.gate(goal) != Some(Gate::Meets) => format!("Set a {setting}, for {}.", goal.describe()),
            Some(current) if (current.rule, current.bound) == (advised.rule, advised.bound) => "Keep it.".into(),
            Some(current) if !current.has_margin(goal) => {
                format!("It has no margin, so it may miss on another day. Set a {setting}.")
            }
            Some(current) if current.bound > advised.bound || wait(current) > 1.1 * wait(advised) => {
                format!("A {setting} would do too.")
            }
            Some(_) => format!("Keep it. For a new job, set a {setting}."),
        }
    }

    /// What the margin costs.
    fn margin(&self, advised: &Choice, edge: &Choice) -> Option<String> {
        let goal = self.request.goal;
        if !advised.has_margin(goal) {
            return Some("There is no room for a margin, so it may miss the goal on another day.".into());
        }
        let [slow, fast] = [advised, edge].map(|choice| choice.overall().latency().unwrap_or(0.0));
        let [more, fewer] = [advised, edge].map(|choice| choice.overall().lost().part);
        let cost = match advised.rule {
            _ if advised.bound < edge.bound => format!("loses {} more", counted(more.saturating_sub(fewer), "event")),
            Rule::Dbt(schedule) => {
                let batches = (advised.bound - edge.bound) / advised.rule.unit();
                format!("makes each run rebuild {} more", counted(batches.unsigned_abs(), schedule.batch_size.name()))
            }
            Rule::Cursor { .. } => {
                format!("makes each run read {} more", human_duration(seconds(advised.bound - edge.bound)))
            }
            _ if slow <= fast => "adds no latency here".into(),
            _ => format!("adds {} of latency", human_duration(slow - fast)),
        };
        let just = format!("Here a {} of {} just meets the goal", edge.rule.dial(), dial_value(edge));
        (advised.bound != edge.bound).then(|| format!("{just}. The margin for other days {cost}."))
    }

    pub(super) fn stretch(&self, incident: &Incident) -> String {
        let format = self.clock();
        let unit = if incident.stretch.end - incident.stretch.start > 600 * SECOND { 60 * SECOND } else { SECOND };
        let start = incident.stretch.start - incident.stretch.start.rem_euclid(unit);
        let end = next_multiple(incident.stretch.end - 1, unit);
        let has_dates = !matches!(format, TimeFormat::Seconds | TimeFormat::Elapsed);
        let [start, end] = [start, end].map(|time| if has_dates { TimeFormat::Date } else { format }.show(time));
        let same_day = end.split_once(' ').filter(|(day, _)| has_dates && start.starts_with(day));
        format!("{start} to {}{}", same_day.map_or(&*end, |(_, time)| time), if has_dates { " UTC" } else { "" })
    }

    fn incident(&self, incident: &Incident) -> String {
        let losses = &incident.without.losses;
        let inside = losses.iter().filter(|time| incident.stretch.contains(time)).count();
        let part = if inside == losses.len() { "all".into() } else { format!("{} of them", grouped(inside as u64)) };
        format!(
            "One incident decides this, from {}. Without it, a {} would do. That loses {}, {part} in the incident.",
            self.stretch(incident),
            setting(&incident.without),
            counted(losses.len() as u64, "event"),
        )
    }

    /// Why no setting meets the goal. `edge` comes nearest.
    fn obstacle(&self, edge: &Choice) -> String {
        let goal = self.request.goal;
        let dial = edge.rule.dial();
        let is_slow = !edge.is_in_time(goal);
        if edge.stalls() {
            let remedy = match edge.rule {
                Rule::KafkaStreams { .. } => "Kafka Streams has no idle timeout, so send",
                _ => "No idle timeout meets the goal, so send",
            };
            return format!("{}. {remedy} each partition a record now and then", self.stall(edge));
        }
        if self.has_future_stamps && !is_slow {
            return "stamps from the future drag the job ahead. `straggler profile` names their rows. Filter them"
                .into();
        }
        if !is_slow {
            return format!(
                "a {dial} that is long enough would leave too many windows open at the export's end. \
                 Export a longer time, relax the goal, or correct late results instead of waiting"
            );
        }
        let could_be_shorter = edge.bound > edge.rule.shortest();
        let remedy = match edge.rule {
            _ if could_be_shorter => "Relax one of the two, or correct late results instead of waiting".into(),
            Rule::Flink(Flink { interval, .. }) if goal.budget.is_some_and(|budget| budget < 2 * interval) => format!(
                "Flink moves its watermark only every {}. Allow more, or shorten --watermark-interval",
                exact_duration(interval)
            ),
            Rule::Flink(Flink { is_partitioned: true, .. }) => {
                "The watermark waits for the slowest partition, and no idle timeout makes up for that. Allow more"
                    .into()
            }
            Rule::Spark { .. } => "Spark's watermark lags by a batch or two. Allow more, or shorten --trigger".into(),
            Rule::Dbt(_) | Rule::Cursor { .. } => {
                "A figure waits for the next run. Allow more, or shorten --every".into()
            }
            _ => "A watermark moves only when an event arrives. Allow more".into(),
        };
        let slower = edge.halves().into_iter().filter_map(|half| half.latency_mean_s).fold(0.0, f64::max);
        let subject = match could_be_shorter {
            true => format!("the accuracy takes a {}, which", setting(edge)),
            false => format!("even a {}", setting(edge)),
        };
        format!("{subject} has a mean latency of {}. {remedy}", human_duration(slower))
    }

    /// What could reverse the advice.
    fn cautions(&self, answer: &Answer, advised: &Choice) -> Vec<String> {
        let goal = self.request.goal;
        let mut lines = Vec::from_iter(answer.incident.as_ref().map(|incident| self.incident(incident)));
        if let Some(other) = answer.other_job.as_ref().filter(|other| other.bound != advised.bound) {
            let setting = setting(other);
            lines.push(match other.rule.is_partitioned() {
                true => format!(
                    "Keys span partitions, so this is for groupBy, which repartitions. \
                     With groupByKey and a result for each partition, a {setting} would do."
                ),
                false => format!(
                    "This is for groupByKey. A groupBy repartitions, and needs a {setting}: for that job, give --key."
                ),
            });
        }
        if let Rule::Spark { dedupes: true, .. } = advised.rule {
            lines.push(
                "Ids repeat, so this is for a job that dedupes. Spark then drops every row behind the watermark, \
                 even in an open window. For a job that does not, give --id ''."
                    .into(),
            );
        }
        if let Rule::Dbt(schedule) = advised.rule
            && let usual = adviser::batch_within(self.request.query.reach())
            && self.request.options.batch_size.is_none()
            && usual != schedule.batch_size
        {
            lines.push(format!("If your batch is one {0}, give --batch-size {0}.", usual.name()));
        }
        // A partition's own watermark goes by its offsets alone. Any other rule also compares one partition with another.
        let compares_partitions = !advised.rule.is_partitioned() || advised.rule.idle().is_some();
        if self.partitions.is_some()
            && compares_partitions
            && answer.doubts.is_empty()
            && doubts::has_producer_stamps(&self.trace)
        {
            lines.push("The producers' own stamps can hide a slow partition, which would lose more.".into());
        }
        lines.extend(doubts::updates(&self.trace.stream, &self.request).filter(|_| self.request.names_id));
        if advised.rule.idle().is_some() && !answer.current.as_ref().is_some_and(Choice::stalls) {
            lines.push(format!("It needs the idle timeout, as {}.", self.silence()));
        }
        if goal.accuracy.is_none() && advised.overall().missed().value().is_some_and(|missed| missed > 0.5) {
            lines.push("Most results are wrong at this latency. Allow more, or correct them afterwards.".into());
        }
        lines
    }
}
