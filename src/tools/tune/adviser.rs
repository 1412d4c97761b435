//! Works out which job the user has in each engine, and what a trace says to it.

use std::borrow::Cow;

use serde::Serialize;
use straggler_core::error::{Error, Result};
use straggler_core::stream::Stream;
use straggler_core::time::{DAY, MILLISECOND, Nanos, SECOND};
use straggler_handlers::schedule::{BatchSize, Schedule};
use straggler_host::parallel;
use straggler_trace::Trace;

use super::doubts::{self, Doubt, Flaw};
use super::half::Division;
use super::incident::{self, Incident};
use super::options::Lookback;
use super::partitions::{self, Partitions};
use super::rule::{Flink, Rule};
use super::search::{Searched, round_durations};
use super::stall::Progress;
use super::tuner::{Choice, Tuner};
use super::{Advice, Engine, TuneRequest};
use crate::scenario::judge_tuning;

/// The default of Flink's `pipeline.auto-watermark-interval`.
const WATERMARK_INTERVAL: Nanos = 200 * MILLISECOND;
/// A shorter idle timeout gives up on a slow partition sooner, so it must be this much better to be chosen.
const WORTHWHILE: f64 = 0.05;

/// What Flink's `allowedLateness` would win back of the later half's lost events.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Lateness {
    #[serde(rename = "allowed_lateness_s", serialize_with = "super::tuner::as_seconds")]
    pub allowed: Nanos,
    pub events_lost: u64,
    pub won_back: u64,
}

/// What a trace says to one engine.
pub(super) struct Answer {
    pub engine: Engine,
    /// The job, with no idle timeout.
    pub rule: Rule,
    /// Why the engine cannot run this query. Then nothing has been simulated.
    pub refusal: Option<&'static str>,
    pub edge: Option<Choice>,
    /// `None` if no setting meets the goal.
    pub advised: Option<Choice>,
    pub doubts: Vec<Doubt>,
    /// Round bounds on both sides of the advised one, or else from the shortest on.
    pub neighbours: Vec<Choice>,
    pub incident: Option<Incident>,
    /// Where keys span partitions: the advice for the job of Kafka Streams that was not taken for the user's.
    pub other_job: Option<Choice>,
    pub lateness: Option<Lateness>,
    pub current: Option<Choice>,
    pub current_doubts: Vec<Doubt>,
}

impl Answer {
    pub fn is_too_short(&self) -> bool {
        self.doubts.iter().any(|doubt| doubt.flaw == Flaw::TooShort)
    }
}

/// dbt's longest batch that fits into a period, or else its shortest.
pub(super) fn batch_within(period: Nanos) -> BatchSize {
    let sizes = BatchSize::NAMED.into_iter().map(|(_, size)| size);
    sizes.take_while(|size| size.length() <= period).last().unwrap_or(BatchSize::Hour)
}

pub(super) fn advise(trace: Trace, request: TuneRequest) -> Result<Advice> {
    judge_tuning(&trace.stream, &request.query).map_err(Error::input)?;
    // The pipeline is taken to remove repeats. They must not count among the events that it keeps, either.
    let whole = &*trace.stream;
    let stream =
        if whole.repeats.is_empty() { Cow::Borrowed(whole) } else { Cow::Owned(partitions::without_repeats(whole)?) };
    let partitions = Partitions::of(&stream);
    let progress = partitions.as_ref().map(|all| Progress::of(&stream, all, request.query.reach())).unwrap_or_default();
    let adviser = Adviser {
        request: &request,
        trace: &trace,
        stream: &stream,
        division: &Division::of(&stream, &progress),
        partitions: partitions.as_ref(),
    };
    let engines = request.options.engine.map_or(Engine::NAMED.map(|(_, each)| each).to_vec(), |engine| vec![engine]);
    let answers = parallel::map(&engines, |&engine| adviser.answer(engine)).into_iter().collect::<Result<_>>()?;
    let reach = i128::from(request.query.reach());
    let has_future_stamps = stream.rows.iter().any(|row| row.delay() < -reach);
    let first_time = adviser.division.first_time;
    Ok(Advice { request, trace, partitions, has_future_stamps, first_time, answers })
}

#[derive(Clone, Copy)]
struct Adviser<'a> {
    request: &'a TuneRequest,
    trace: &'a Trace,
    stream: &'a Stream,
    division: &'a Division<'a>,
    partitions: Option<&'a Partitions>,
}

impl<'a> Adviser<'a> {
    fn rule(self, engine: Engine) -> Rule {
        let TuneRequest { options, query, .. } = self.request;
        let offset = options.run_offset.unwrap_or(0);
        let is_partitioned = self.partitions.is_some();
        match engine {
            Engine::Flink | Engine::FlinkSql => Rule::Flink(Flink {
                is_sql: engine == Engine::FlinkSql,
                interval: options.watermark_interval.unwrap_or(WATERMARK_INTERVAL),
                is_partitioned,
                idle: None,
                lateness: 0,
            }),
            Engine::KafkaStreams => {
                // An export with no keys does not say what is grouped. That is usually the key of the record.
                let is_grouped = self.request.names_key || self.trace.key_column.is_some();
                Rule::KafkaStreams { is_partitioned: is_partitioned && !(is_grouped && self.stream.schema.shares_keys) }
            }
            Engine::Spark => Rule::Spark {
                trigger: options.trigger.unwrap_or(SECOND),
                dedupes: !self.trace.stream.repeats.is_empty(),
            },
            Engine::Dbt => {
                let batch_size = options.batch_size.unwrap_or(batch_within(options.every.unwrap_or(query.reach())));
                Rule::Dbt(Schedule { batch_size, every: options.every, offset })
            }
            Engine::Cursor => {
                let has_calendar = query.grid().is_some_and(|grid| grid.calendar().is_some());
                Rule::Cursor { every: options.every.unwrap_or(if has_calendar { DAY } else { query.reach() }), offset }
            }
        }
    }

    /// The stream as the job's windows see it.
    fn stream_for(self, rule: Rule) -> Result<Cow<'a, Stream>> {
        Ok(match rule {
            Rule::KafkaStreams { is_partitioned: true } if self.stream.schema.shares_keys => {
                Cow::Owned(partitions::keyed_by_task(self.stream)?)
            }
            // Only a replay of the handler looks at the sources.
            Rule::KafkaStreams { is_partitioned: false } if self.request.query.grid().is_none() => {
                Cow::Owned(partitions::as_one(self.stream)?)
            }
            _ => Cow::Borrowed(self.stream),
        })
    }

    fn searched(self, stream: &'a Stream, rule: Rule) -> Result<Searched<'a>> {
        Tuner::new(self.request, stream, self.division, rule, rule.shortest())?.search()
    }

    /// Tries the idle timeouts from the shortest up, until they only make things worse.
    fn with_best_idle(self, plain: Searched<'a>) -> Result<Searched<'a>> {
        let (Rule::Flink(flink), Some(partitions)) = (plain.tuner.rule, self.partitions) else { return Ok(plain) };
        let cost = |searched: &Searched<'_>| match searched.advised.as_ref().map(Choice::overall) {
            Some(all) if self.request.goal.accuracy.is_none() => [all.lost().part as f64, all.latency().unwrap_or(0.0)],
            Some(all) => [all.latency().unwrap_or(f64::MAX), 0.0],
            None => [f64::INFINITY; 2],
        };
        let raised = |cost: [f64; 2], share: f64| cost.map(|cost| cost + share * cost.abs());
        let mut least = [f64::INFINITY; 2];
        let mut best = None;
        for idle in partitions.idle_timeouts() {
            let searched = self.searched(self.stream, Rule::Flink(Flink { idle: Some(idle), ..flink }))?;
            let own = cost(&searched);
            if own > raised(least, 1.0) {
                break;
            }
            least = if own < least { own } else { least };
            if searched.advised.is_some() && own <= raised(least, WORTHWHILE) {
                best = Some(searched);
            }
        }
        Ok(best.filter(|_| cost(&plain) > raised(least, WORTHWHILE)).unwrap_or(plain))
    }

    fn current(self, tuner: &Tuner<'_>) -> Result<Option<Choice>> {
        let options = &self.request.options;
        let lateness = options.current_lateness.unwrap_or(0);
        let rule = match tuner.rule {
            Rule::Flink(flink) if flink.is_sql && options.current_lateness.is_some() => return Ok(None),
            Rule::Flink(flink) => Rule::Flink(Flink { idle: options.current_idle, lateness, ..flink }),
            rule => rule,
        };
        let bound = match (rule, options.current_lookback) {
            (Rule::Dbt(_), Some(Lookback::Batches(batches))) => Some(rule.unit().saturating_mul(batches.into())),
            (Rule::Dbt(_), _) => None,
            (_, Some(Lookback::Time(time))) => Some(time),
            // A cursor's lookback of 0 needs no unit, and so reads as a number of batches.
            (_, Some(Lookback::Batches(0))) if options.engine == Some(Engine::Cursor) => Some(0),
            _ => options.current,
        };
        let measure = |bound| match rule == tuner.rule && bound >= rule.shortest() {
            true => tuner.measure(bound),
            false => Tuner::new(self.request, tuner.stream, self.division, rule, bound)?.measure(bound),
        };
        bound.map(measure).transpose()
    }

    fn answer(self, engine: Engine) -> Result<Answer> {
        let rule = self.rule(engine);
        let mut answer = Answer {
            engine,
            rule,
            refusal: engine.refusal(self.request),
            edge: None,
            advised: None,
            doubts: Vec::new(),
            neighbours: Vec::new(),
            incident: None,
            other_job: None,
            lateness: None,
            current: None,
            current_doubts: Vec::new(),
        };
        if answer.refusal.is_some() {
            return Ok(answer);
        }
        if let Rule::KafkaStreams { is_partitioned } = rule
            && self.stream.schema.shares_keys
        {
            let other = Rule::KafkaStreams { is_partitioned: !is_partitioned };
            answer.other_job = self.searched(&*self.stream_for(other)?, other)?.advised;
        }
        let stream = self.stream_for(rule)?;
        let Searched { mut tuner, edge, advised } = self.with_best_idle(self.searched(&stream, rule)?)?;
        answer.doubts = doubts::all(self.trace, self.request, advised.as_ref().unwrap_or(&edge));
        answer.current = self.current(&tuner)?;
        answer.current_doubts =
            answer.current.iter().flat_map(|current| doubts::all(self.trace, self.request, current)).collect();
        if doubts::has_one_arrival(self.stream) {
            return Ok(answer);
        }
        if let Some(accuracy) = self.request.goal.accuracy.filter(|accuracy| edge.is_accurate(*accuracy)) {
            answer.incident = incident::find(&mut tuner, accuracy, edge.bound)?;
        }
        if engine == self.request.options.engine.unwrap_or(Engine::Flink) {
            answer.neighbours = neighbours(&tuner, advised.as_ref())?;
        }
        answer.lateness = advised.as_ref().filter(|_| engine == Engine::Flink).and_then(|each| lateness(&tuner, each));
        Ok(Answer { edge: Some(edge), advised, ..answer })
    }
}

fn neighbours(tuner: &Tuner<'_>, advised: Option<&Choice>) -> Result<Vec<Choice>> {
    let round = tuner.round_bounds();
    let mut places = match advised.map(|advised| round.partition_point(|bound| *bound < advised.bound)) {
        Some(place) => vec![place.saturating_sub(3), place.saturating_sub(1), place + 1, place + 3],
        None => vec![0, round.len().saturating_sub(10), round.len().saturating_sub(7)],
    };
    places.dedup();
    let bounds = places.into_iter().filter_map(|place| round.get(place).copied());
    let others = bounds.filter(|bound| advised.is_none_or(|advised| advised.bound != *bound));
    others.map(|bound| tuner.measure(bound)).collect()
}

/// A round lateness that covers the earlier half's losses, or if it has none, the later half's.
fn lateness(tuner: &Tuner<'_>, advised: &Choice) -> Option<Lateness> {
    let split = tuner.division.earlier_rows;
    let [earlier, later] = [0..split, split..tuner.stream.rows.len()].map(|rows| {
        Vec::from_iter(tuner.lags(rows).into_iter().filter(|lag| *lag >= advised.bound).map(|lag| lag - advised.bound))
    });
    let worst = earlier.iter().max().or(later.iter().max())?;
    let allowed = round_durations().find(|allowed| allowed > worst)?;
    let won_back = later.iter().filter(|excess| **excess < allowed).count() as u64;
    (won_back > 0).then_some(Lateness { allowed, events_lost: later.len() as u64, won_back })
}
