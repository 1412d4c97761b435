//! What `tune` is asked: the flags of the command, which are also the keywords in Python.

use jiff::tz::TimeZone;
use straggler_core::error::{Error, Result, choose, quoted};
use straggler_core::query::{Aggregate, Calendar, CalendarUnit, Grid, GridQuery, Query};
use straggler_core::score::Scoring;
use straggler_core::time::{Nanos, SECOND};
use straggler_core::units::{grouped, parse_duration, parse_share};
use straggler_core::{limits, zone};
use straggler_trace::{Purpose, Trace};

use super::{Advice, Current, Engine, Target, TuneRequest, text, tune};
use crate::scenario::value_use;
use crate::tools::{Audience, TraceRequest, profile};

#[derive(clap::Args)]
pub struct TuneOptions {
    /// The size of the windows, or day, week or month for those of the calendar
    #[arg(long, value_name = "DURATION", value_parser = window)]
    pub window: Option<WindowSize>,
    /// The time zone of a day, week or month, such as America/New_York [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = zone::find)]
    pub window_zone: Option<TimeZone>,
    /// Makes the windows sliding
    #[arg(long, value_name = "DURATION", value_parser = period)]
    pub slide: Option<Nanos>,
    /// Shifts the windows from the epoch: 4d starts weeks on Monday
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, allow_hyphen_values = true)]
    pub offset: Option<Nanos>,
    /// Session windows with this gap, in place of --window
    #[arg(long, value_name = "DURATION", value_parser = period)]
    pub gap: Option<Nanos>,
    /// count, sum, mean, min, max, first, last, ohlc, distinct, or quantile with --q [default: count]
    #[arg(long, value_parser = aggregate)]
    pub aggregate: Option<Aggregate>,
    /// Which quantile
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    pub q: Option<f64>,
    /// The relative error that a window may have [default: 1%]
    #[arg(long, value_name = "SHARE", value_parser = parse_share, help_heading = "The goal")]
    pub tolerance: Option<f64>,
    /// The share of windows that must be within the tolerance [default: 95%]
    #[arg(long, value_name = "SHARE", value_parser = parse_share, help_heading = "The goal")]
    pub confidence: Option<f64>,
    /// Instead: the share of events that may be lost
    #[arg(long, value_name = "SHARE", value_parser = parse_share, help_heading = "The goal")]
    pub loss: Option<f64>,
    /// Instead: a budget for the mean latency
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = "The goal")]
    pub latency: Option<Nanos>,
    /// flink, flink-sql, kafka-streams, spark or dbt [default: all, with Flink in full]
    #[arg(long, value_parser = engine)]
    pub engine: Option<Engine>,
    /// The bound or grace that you use now, to compare
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = "Your setting")]
    pub current: Option<Nanos>,
    /// The idle timeout that you use with it in Flink
    #[arg(long, value_name = "DURATION", value_parser = period, help_heading = "Your setting")]
    pub current_idle: Option<Nanos>,
    /// The lookback that you use now in dbt
    #[arg(long, value_name = "BATCHES", help_heading = "Your setting")]
    pub current_lookback: Option<u32>,
    /// Spark's processing-time trigger [default: 1s]
    #[arg(long, value_name = "DURATION", value_parser = period)]
    pub trigger: Option<Nanos>,
    /// The time between the runs of a batch job, which also sets dbt's batch size [default: the window, or a day for a calendar]
    #[arg(long, value_name = "DURATION", value_parser = period)]
    pub every: Option<Nanos>,
}

#[derive(Clone, Copy)]
pub enum WindowSize {
    Fixed(Nanos),
    Calendar(CalendarUnit),
}

pub fn window(text: &str) -> Result<WindowSize, String> {
    match CalendarUnit::NAMED.into_iter().find(|(name, _)| *name == text) {
        Some((_, unit)) => Ok(WindowSize::Calendar(unit)),
        None => period(text).map(WindowSize::Fixed).map_err(|why| format!("{why}. Or write day, week or month")),
    }
}

pub fn duration(text: &str) -> Result<Nanos, String> {
    Some(parse_duration(text)?).filter(|nanos| *nanos >= 0).ok_or("write a duration of zero or more".into())
}

pub fn period(text: &str) -> Result<Nanos, String> {
    Some(parse_duration(text)?)
        .filter(|nanos| (1..Nanos::MAX / 4).contains(nanos))
        .ok_or("write a duration above zero, within the limit of 73 years".into())
}

pub fn aggregate(name: &str) -> Result<Aggregate, String> {
    choose("aggregate", name, &Aggregate::NAMED)
}

pub fn engine(name: &str) -> Result<Engine, String> {
    choose("engine", name, &Engine::NAMED)
}

/// The advice, with what it was asked and of which trace.
pub struct Tuned {
    request: TuneRequest,
    trace: Trace,
    advice: Advice,
}

impl Tuned {
    pub fn text(&self) -> String {
        text::text(&self.request, &self.advice, &self.trace)
    }

    pub fn json(&self) -> serde_json::Value {
        text::json(&self.request, &self.advice, &self.trace)
    }

    /// Whether the current setting meets the goal on both halves. `None` if none was simulated.
    pub fn is_current_good(&self) -> Option<bool> {
        self.advice.is_current_good()
    }
}

impl TuneOptions {
    fn query(&self) -> Result<Query> {
        let aggregate = match (self.aggregate.unwrap_or(Aggregate::Count), self.q) {
            (Aggregate::Quantile(_), Some(q)) => Aggregate::Quantile(q),
            (Aggregate::Quantile(_), None) | (_, Some(_)) => {
                return Err(Error::input("--aggregate quantile and --q go together. Give both or neither"));
            }
            (aggregate, None) => aggregate,
        };
        if self.gap.is_some() && (self.window.is_some() || self.slide.or(self.offset).is_some()) {
            return Err(Error::input(
                "--gap makes sessions, and cannot be used with --window, --slide or --offset. Remove one",
            ));
        }
        let size = match (self.window, self.window_zone.clone()) {
            (Some(WindowSize::Calendar(_)), _) if self.slide.or(self.offset).is_some() => {
                return Err(Error::input(
                    "a calendar sets its own bounds. Remove --slide and --offset, or give --window a duration",
                ));
            }
            (Some(WindowSize::Calendar(unit)), zone) => {
                let grid = Grid::of_calendar(Calendar::shared(unit, zone.unwrap_or(TimeZone::UTC)));
                return Ok(Query::Grid(GridQuery::plain(grid, aggregate)));
            }
            (_, Some(_)) => {
                return Err(Error::input("--window-zone needs --window day, week or month. Write one of those"));
            }
            (Some(WindowSize::Fixed(size)), None) => size,
            (None, None) => {
                let gap = self
                    .gap
                    .ok_or_else(|| Error::input("the windows are not given. Give --window, or --gap for sessions"))?;
                return Ok(Query::Sessions { gap, aggregate });
            }
        };
        let grid = Grid::new(size, self.slide.unwrap_or(size), self.offset.unwrap_or(0));
        limits::WINDOWS_PER_EVENT
            .check(grid.windows_per_event())
            .map_err(|refusal| Error::input(refusal).within("--slide"))?;
        Ok(Query::Grid(GridQuery::plain(grid, aggregate)))
    }

    /// A setting that the engine does not have must not pass a check unseen.
    fn current(&self) -> Result<Current> {
        let Self { current: bound, current_idle: idle, current_lookback: lookback, .. } = *self;
        let mistake = match self.engine {
            _ if idle.is_some() && bound.is_none() => "--current-idle goes with a bound. Give --current too",
            Some(Engine::Dbt) if bound.is_some() && lookback.is_none() => "dbt has no bound. Give --current-lookback",
            Some(engine) if engine != Engine::Dbt && lookback.is_some() => "only dbt has a lookback. Give --current",
            Some(Engine::KafkaStreams | Engine::Spark | Engine::Dbt) if idle.is_some() => {
                "only Flink has an idle timeout. Remove --current-idle"
            }
            _ => return Ok(Current { bound, idle, lookback }),
        };
        Err(Error::input(mistake))
    }

    fn target(&self) -> Result<Target> {
        match (self.confidence, self.loss, self.latency) {
            (confidence, None, None) => Ok(Target::Accuracy(confidence.unwrap_or(Scoring::default().confidence))),
            (None, Some(1.0), None) => {
                Err(Error::input("--loss 1 allows every event to be lost. For one in a hundred, write --loss 1%"))
            }
            (None, Some(loss), None) => Ok(Target::Loss(loss)),
            (None, None, Some(latency)) => Ok(Target::Latency(latency)),
            _ => Err(Error::input(
                "--confidence, --loss and --latency are each a goal, and one cannot be used with another. Give one",
            )),
        }
    }

    pub fn tune(&self, trace: &TraceRequest, audience: &mut dyn Audience) -> Result<Tuned> {
        let request = TuneRequest {
            query: self.query()?,
            tolerance: self.tolerance.unwrap_or(Scoring::default().tolerance),
            target: self.target()?,
            engine: self.engine,
            current: self.current()?,
            trigger: self.trigger.unwrap_or(SECOND),
            every: self.every,
        };
        let mut trace = trace.read(Purpose::Tune, value_use(self.aggregate.unwrap_or(Aggregate::Count)))?;
        trace.warnings.extend(lone_keys(&trace));
        audience.tell(&trace.notes, &profile::warnings(&trace));
        let advice = tune(&trace.stream, &request).map_err(|error| error.within(&trace.name))?;
        Ok(Tuned { request, trace, advice })
    }
}

/// A Kafka dump's `key` is often an order's number, which nobody means to group by.
fn lone_keys(trace: &Trace) -> Option<String> {
    let column = trace.key_column.as_ref()?;
    let stream = &trace.stream;
    let mut events = vec![0u8; stream.keys.len()];
    let originals = stream.rows.iter().enumerate().filter(|(index, _)| !stream.is_repeat(*index));
    originals.for_each(|(_, row)| events[row.key as usize] = events[row.key as usize].saturating_add(1));
    let lone = events.iter().filter(|count| **count == 1).count();
    (lone >= 10 && lone * 10 >= events.len() * 9).then(|| {
        format!(
            "nearly every key occurs once: {} of the {} values of {} have one event. A window of one event is either \
             right or missing, which makes short bounds look good. If your job does not group by it, give --key ''",
            grouped(lone as u64),
            grouped(events.len() as u64),
            quoted(column)
        )
    })
}
