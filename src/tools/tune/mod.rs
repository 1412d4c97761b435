//! What to configure: chosen on the earlier half of a trace, and judged on the later half, under each engine's rule.

mod configuration;
mod course;
mod engine;
pub mod options;
mod partitions;
mod rule;
mod snippets;
mod text;
mod tuner;
mod verdict;

use std::borrow::Cow;

use course::Lateness;
pub use engine::Engine;
use partitions::Partitions;
use rule::{BatchSize, Rule};
use straggler_core::error::{Error, Result};
use straggler_core::query::Query;
use straggler_core::stream::Stream;
use straggler_core::time::{MILLISECOND, Nanos};
use straggler_host::parallel;
use tuner::{Choice, Half, Halves, Tuner};

use crate::scenario::judge_tuning;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Target {
    /// This share of first results is within the tolerance.
    Accuracy(f64),
    /// At most this share of events is lost.
    Loss(f64),
    Latency(Nanos),
}

/// What the user has configured now.
#[derive(Debug, Clone, Copy)]
pub struct Current {
    pub bound: Option<Nanos>,
    pub idle: Option<Nanos>,
    pub lookback: Option<u32>,
}

pub struct TuneRequest {
    pub query: Query,
    pub tolerance: f64,
    pub target: Target,
    /// `None` for all.
    pub engine: Option<Engine>,
    pub current: Current,
    /// Spark's trigger, and the time between batch runs if the user has given it.
    pub trigger: Nanos,
    pub every: Option<Nanos>,
}

/// What a trace says to one engine.
#[derive(Clone)]
struct EngineAdvice {
    engine: Engine,
    /// The rule of the chosen setting, or of the plainest if none is.
    rule: Rule,
    /// Why the engine cannot run this query. Then nothing has been simulated.
    refusal: Option<String>,
    /// `None` if no setting meets the goal on the earlier half.
    chosen: Option<Choice>,
    /// The setting to weigh if the chosen one fails on the later half: it meets the goal on both.
    safer: Option<Choice>,
    /// If none is chosen, the first of these is the shortest that can be set.
    neighbours: Vec<Choice>,
    current: Option<Choice>,
    /// The chosen bound without its idle timeout.
    without_idle: Option<Choice>,
    lateness: Option<Lateness>,
    /// The windows or events in the smaller half.
    evidence: u64,
}

pub struct Advice {
    /// The verdict and the table are of the first.
    answers: Vec<EngineAdvice>,
    /// A job of the user's own, under our `lookback`, if they have given its schedule.
    batch: Option<Choice>,
    partitions: Option<Partitions>,
    /// Whether a longer bound never makes a result worse, so that the search finds the least.
    is_monotonic: bool,
    dedupes: bool,
    shares_keys: bool,
    has_future_stamps: bool,
}

impl Target {
    /// How many windows, or events, it takes to show the allowed share of misses once.
    fn evidence_needed(self) -> u64 {
        let allowed = match self {
            Self::Accuracy(confidence) => 1.0 - confidence,
            Self::Loss(share) => share,
            Self::Latency(_) => 0.1,
        };
        if allowed > 0.0 { (1.0 / allowed).round().max(10.0) as u64 } else { 100 }
    }
}

impl EngineAdvice {
    fn new(engine: Engine, rule: Rule) -> Self {
        Self {
            engine,
            rule,
            refusal: Default::default(),
            chosen: Default::default(),
            safer: Default::default(),
            neighbours: Default::default(),
            current: Default::default(),
            without_idle: Default::default(),
            lateness: Default::default(),
            evidence: Default::default(),
        }
    }

    fn is_too_short(&self, request: &TuneRequest) -> bool {
        self.refusal.is_none() && self.evidence < request.target.evidence_needed()
    }

    /// Flink SQL's watermark is a millisecond ahead of the DataStream API's, so the same results take a bound that is
    /// a millisecond longer.
    fn for_sql(&self) -> Self {
        let shifted = |choice: &Choice| Choice { bound: choice.bound + MILLISECOND, ..choice.clone() };
        Self {
            chosen: self.chosen.as_ref().map(shifted),
            safer: self.safer.as_ref().map(shifted),
            neighbours: self.neighbours.iter().map(shifted).collect(),
            without_idle: self.without_idle.as_ref().map(shifted),
            evidence: self.evidence,
            ..Self::new(Engine::FlinkSql, self.rule)
        }
    }
}

impl Advice {
    /// The answers whose current setting the user has asked about: a bound is the first engine's, and a lookback dbt's.
    fn judged(&self) -> impl Iterator<Item = (&EngineAdvice, &Choice)> {
        let is_meant = |(place, answer): &(usize, &EngineAdvice)| *place == 0 || answer.engine == Engine::Dbt;
        let meant = self.answers.iter().enumerate().filter(is_meant);
        meant.filter_map(|(_, answer)| Some((answer, answer.current.as_ref()?)))
    }

    /// Whether the current setting meets the goal on both halves. `None` if none was simulated.
    pub fn is_current_good(&self) -> Option<bool> {
        self.judged().map(|(_, current)| current.passes_check()).reduce(|all, next| all && next)
    }
}

pub fn tune(trace: &Stream, request: &TuneRequest) -> Result<Advice> {
    judge_tuning(trace, &request.query).map_err(Error::input)?;
    // The pipeline is taken to remove repeats. They must not count among the events that it keeps, either.
    let dedupes = !trace.repeats.is_empty();
    let stream = &*if dedupes { Cow::Owned(partitions::without_repeats(trace)?) } else { Cow::Borrowed(trace) };
    let tuner = Tuner::new(stream, request);
    let partitions = Partitions::of(stream);
    let adviser = Adviser { request, tuner: &tuner, partitions: partitions.as_ref() };
    let answers = match request.engine {
        Some(engine) => vec![adviser.answer(engine, None)?],
        None => {
            let others = [Engine::KafkaStreams, Engine::Spark, Engine::Dbt];
            let (flink, others) = parallel::join(
                || adviser.answer(Engine::Flink, None),
                || others.into_iter().map(|engine| adviser.answer(engine, None)).collect::<Result<Vec<_>>>(),
            );
            let flink = flink?;
            let sql = adviser.answer(Engine::FlinkSql, Some(&flink))?;
            [flink, sql].into_iter().chain(others?).collect()
        }
    };
    let batch = match (request.engine, request.query.grid()) {
        (None, Some(_)) if request.every.is_some() => {
            tuner.choose(&[Rule::Lookback { every: rule::period(request) }], Halves::Earlier)?
        }
        _ => None,
    };
    Ok(Advice {
        answers,
        batch: batch.map(|found| found.choice).filter(|batch| batch.earlier.windows > 0),
        is_monotonic: tuner.is_monotonic(),
        dedupes,
        shares_keys: stream.schema.shares_keys,
        has_future_stamps: stream.rows.iter().any(|row| row.delay() < -i128::from(request.query.reach())),
        partitions,
    })
}

#[derive(Clone, Copy)]
struct Adviser<'a> {
    request: &'a TuneRequest,
    tuner: &'a Tuner<'a>,
    partitions: Option<&'a Partitions>,
}

impl Adviser<'_> {
    /// `flink` spares Flink SQL a search of its own.
    fn answer(self, engine: Engine, flink: Option<&EngineAdvice>) -> Result<EngineAdvice> {
        let request = self.request;
        let stream = self.tuner.stream;
        let rules = match (engine, self.partitions) {
            (Engine::Flink | Engine::FlinkSql, Some(partitions)) => {
                partitions.idle_timeouts().map(|idle| Rule::Partitions { idle }).collect()
            }
            (Engine::Flink | Engine::FlinkSql, None) => vec![Rule::Watermark],
            (Engine::KafkaStreams, _) => vec![Rule::KafkaStreams],
            (Engine::Spark, _) => vec![Rule::Spark { trigger: request.trigger }],
            (Engine::Dbt, _) => vec![Rule::Dbt(BatchSize::for_request(request))],
        };
        if let Some(refusal) = engine.refusal(request) {
            return Ok(EngineAdvice { refusal: Some(refusal), ..EngineAdvice::new(engine, rules[0]) });
        }
        if engine == Engine::KafkaStreams && stream.schema.shares_keys {
            let by_task = partitions::keyed_by_task(stream)?;
            return Adviser { tuner: &Tuner::new(&by_task, request), ..self }.answer(engine, None);
        }
        let mut answer = match (engine, flink.filter(|flink| flink.refusal.is_none())) {
            (Engine::FlinkSql, Some(flink)) => flink.for_sql(),
            (Engine::FlinkSql, None) => self.search(engine, &rules)?.for_sql(),
            _ => self.search(engine, &rules)?,
        };
        let Current { bound, idle, lookback } = request.current;
        let (rule, bound) = match rules[0] {
            Rule::Dbt(size) => (rules[0], lookback.map(|lookback| size.length().saturating_mul(lookback.into()))),
            Rule::Partitions { .. } => (Rule::Partitions { idle }, bound),
            rule => (rule, bound),
        };
        let lead = if engine == Engine::FlinkSql { MILLISECOND } else { 0 };
        let measure = |bound| self.tuner.measure(rule, bound - lead).map(|choice| Choice { bound, ..choice });
        answer.current = bound.map(measure).transpose()?;
        Ok(answer)
    }

    /// The first of the `rules` is the plainest.
    fn search(self, engine: Engine, rules: &[Rule]) -> Result<EngineAdvice> {
        let tuner = self.tuner;
        let found = self.tuner.choose(rules, Halves::Earlier)?;
        let mut answer = EngineAdvice::new(engine, found.as_ref().map_or(rules[0], |found| found.choice.rule));
        if let Some(found) = found {
            let chosen = found.choice;
            if !chosen.held_out.meets_goal {
                answer.safer = tuner.choose(rules, Halves::Both)?.map(|safer| safer.choice);
            }
            answer.without_idle =
                (chosen.rule != rules[0]).then(|| tuner.measure(rules[0], chosen.bound)).transpose()?;
            answer.lateness =
                found.course.filter(|_| engine == Engine::Flink).and_then(|course| course.lateness(chosen.bound));
            answer.chosen = Some(chosen);
        }
        let has_table = self.request.engine.is_some() || engine == Engine::Flink;
        let bounds = tuner.neighbours(answer.rule, answer.chosen.as_ref().map(|chosen| chosen.bound));
        let wanted = if has_table { bounds.len() } else { usize::from(answer.chosen.is_none()) };
        answer.neighbours =
            bounds.into_iter().take(wanted).map(|bound| tuner.measure(answer.rule, bound)).collect::<Result<_>>()?;
        let size =
            |half: &Half| if matches!(self.request.target, Target::Loss(_)) { half.events } else { half.windows };
        let sample = answer.chosen.as_ref().or(answer.neighbours.first());
        answer.evidence = sample.map_or(0, |sample| size(&sample.earlier).min(size(&sample.held_out)));
        Ok(answer)
    }
}
