//! What `tune` is asked: the flags of the command, which are also the keywords in Python.

use std::error::Error as _;

use clap::{CommandFactory, Parser};
use jiff::tz::TimeZone;
use straggler_core::error::{Error, Result, choose, quoted};
use straggler_core::query::{Aggregate, Calendar, CalendarUnit, Grid, GridQuery, Query};
use straggler_core::score::Scoring;
use straggler_core::time::Nanos;
use straggler_core::units::{grouped, parse_duration, parse_share};
use straggler_core::{limits, zone};
use straggler_handlers::schedule::BatchSize;
use straggler_trace::{Purpose, Trace};

use super::adviser::advise;
use super::goal::{Accuracy, Goal};
use super::{Advice, Engine, TuneRequest, partitions};
use crate::scenario::value_use;
use crate::tools::{TraceRequest, profile};

#[derive(Clone, Default, Parser)]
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
    /// A budget for the mean latency, alone or beside one of those
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = "The goal")]
    pub latency: Option<Nanos>,
    /// flink, flink-sql, kafka-streams, spark, dbt or cursor [default: all, with Flink in full]
    #[arg(long, value_parser = engine)]
    pub engine: Option<Engine>,
    /// The bound, the grace or the cursor's lookback that you use now, to compare
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = "Your setting")]
    pub current: Option<Nanos>,
    /// The idle timeout that you use with it in Flink
    #[arg(long, value_name = "DURATION", value_parser = period, help_heading = "Your setting")]
    pub current_idle: Option<Nanos>,
    /// The allowed lateness that you use with it in Flink
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = "Your setting")]
    pub current_lateness: Option<Nanos>,
    /// The lookback that you use now: batches in dbt, or a duration for a cursor
    #[arg(long, value_name = "LOOKBACK", value_parser = lookback, help_heading = "Your setting")]
    pub current_lookback: Option<Lookback>,
    /// Flink's pipeline.auto-watermark-interval [default: 200ms]
    #[arg(long, value_name = "DURATION", value_parser = period, help_heading = "Your job")]
    pub watermark_interval: Option<Nanos>,
    /// Spark's processing-time trigger [default: 1s]
    #[arg(long, value_name = "DURATION", value_parser = period, help_heading = "Your job")]
    pub trigger: Option<Nanos>,
    /// The time between the runs of a batch job [default: dbt's batch; for a cursor, the window]
    #[arg(long, value_name = "DURATION", value_parser = period, help_heading = "Your job")]
    pub every: Option<Nanos>,
    /// dbt's batch: hour, day, month or year [default: the longest that fits into --every, or else into the window]
    #[arg(long, value_name = "SIZE", value_parser = batch_size, help_heading = "Your job")]
    pub batch_size: Option<BatchSize>,
    /// How long after each multiple of --every a run starts, in UTC [default: 0s]
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = "Your job")]
    pub run_offset: Option<Nanos>,
}

#[derive(Clone, Copy)]
pub enum Lookback {
    Batches(u32),
    Time(Nanos),
}

#[derive(Clone, Copy)]
pub enum WindowSize {
    Fixed(Nanos),
    Calendar(CalendarUnit),
}

fn window(text: &str) -> Result<WindowSize, String> {
    match CalendarUnit::NAMED.into_iter().find(|(name, _)| *name == text) {
        Some((_, unit)) => Ok(WindowSize::Calendar(unit)),
        None => period(text).map(WindowSize::Fixed).map_err(|why| format!("{why}. Or write day, week or month")),
    }
}

fn duration(text: &str) -> Result<Nanos, String> {
    Some(parse_duration(text)?).filter(|nanos| *nanos >= 0).ok_or("write a duration of zero or more".into())
}

fn period(text: &str) -> Result<Nanos, String> {
    Some(parse_duration(text)?)
        .filter(|nanos| (1..Nanos::MAX / 4).contains(nanos))
        .ok_or("write a duration above zero, within the limit of 73 years".into())
}

fn aggregate(name: &str) -> Result<Aggregate, String> {
    choose("aggregate", name, &Aggregate::NAMED)
}

fn engine(name: &str) -> Result<Engine, String> {
    choose("engine", name, &Engine::NAMED)
}

fn batch_size(name: &str) -> Result<BatchSize, String> {
    choose("batch size", name, &BatchSize::NAMED)
}

fn lookback(text: &str) -> Result<Lookback, String> {
    let time = || duration(text).map(Lookback::Time);
    let either = text.parse().map(Lookback::Batches).or_else(|_| time());
    either.map_err(|_| "write a whole number of batches, or for a cursor a duration such as 2h".into())
}

fn refuse<T>(mistake: &str) -> Result<T> {
    Err(Error::input(mistake))
}

impl TuneOptions {
    /// The flags as keywords, such as `window_zone`.
    pub fn keywords() -> Vec<String> {
        Self::command().get_arguments().map(|flag| flag.get_id().to_string()).collect()
    }

    /// Reads the value of one of the [`Self::keywords`] as the command would.
    pub fn set(&mut self, keyword: &str, text: &str) -> Result<(), String> {
        let flag = format!("--{}={text}", keyword.replace('_', "-"));
        self.try_update_from(["tune", &flag]).map_err(|refusal| refusal.source().unwrap_or(&refusal).to_string())
    }

    fn query(&self) -> Result<Query> {
        let aggregate = match (self.aggregate.unwrap_or(Aggregate::Count), self.q) {
            (Aggregate::Quantile(_), Some(q)) => Aggregate::Quantile(q),
            (Aggregate::Quantile(_), None) | (_, Some(_)) => {
                return refuse("--aggregate quantile and --q go together. Give both or neither");
            }
            (aggregate, None) => aggregate,
        };
        if self.gap.is_some() && (self.window.is_some() || self.slide.or(self.offset).is_some()) {
            return refuse("--gap makes sessions, and cannot be used with --window, --slide or --offset. Remove one");
        }
        // What a batch job loses does not depend on any window.
        let is_a_load =
            matches!(self.engine, Some(Engine::Dbt | Engine::Cursor)) && self.loss.is_some() && self.gap.is_none();
        let of_a_run = self.every.filter(|_| is_a_load).map(WindowSize::Fixed);
        let size = match (self.window.or(of_a_run), self.window_zone.clone()) {
            (Some(WindowSize::Calendar(_)), _) if self.slide.or(self.offset).is_some() => {
                return refuse(
                    "a calendar sets its own bounds. Remove --slide and --offset, or give --window a duration",
                );
            }
            (Some(WindowSize::Calendar(unit)), zone) => {
                let grid = Grid::of_calendar(Calendar::shared(unit, zone.unwrap_or(TimeZone::UTC)));
                return Ok(Query::Grid(GridQuery::plain(grid, aggregate)));
            }
            (_, Some(_)) => {
                return refuse("--window-zone needs --window day, week or month. Write one of those");
            }
            (Some(WindowSize::Fixed(size)), None) => size,
            (None, None) => match self.gap {
                Some(gap) => return Ok(Query::Sessions { gap, aggregate }),
                None => return refuse("the windows are not given. Give --window, or --gap for sessions"),
            },
        };
        let grid = Grid::new(size, self.slide.unwrap_or(size), self.offset.unwrap_or(0));
        limits::WINDOWS_PER_EVENT
            .check(grid.windows_per_event())
            .map_err(|refusal| Error::input(refusal).within("--slide"))?;
        Ok(Query::Grid(GridQuery::plain(grid, aggregate)))
    }

    /// A setting that the engine does not have must not pass a check unseen. Another flag that it has no use for is
    /// only warned of.
    fn unused_flags(&self) -> Result<Vec<String>> {
        use Engine::*;
        let flags: [(&str, bool, &[Engine]); 8] = [
            ("--current-idle", self.current_idle.is_some(), &[Flink, FlinkSql]),
            ("--current-lateness", self.current_lateness.is_some(), &[Flink]),
            ("--current-lookback", self.current_lookback.is_some(), &[Dbt, Cursor]),
            ("--watermark-interval", self.watermark_interval.is_some(), &[Flink, FlinkSql]),
            ("--trigger", self.trigger.is_some(), &[Spark]),
            ("--every", self.every.is_some(), &[Dbt, Cursor]),
            ("--run-offset", self.run_offset.is_some(), &[Dbt, Cursor]),
            ("--batch-size", self.batch_size.is_some(), &[Dbt]),
        ];
        let mut warnings = Vec::new();
        for (flag, is_given, engines) in flags {
            if is_given && self.engine.is_some_and(|engine| !engines.contains(&engine)) {
                let engines = Vec::from_iter(engines.iter().map(|engine| engine.flag())).join(" or ");
                let mistake = format!("{flag} is only for --engine {engines}. Remove it, or change the engine");
                if flag.starts_with("--current") {
                    return refuse(&mistake);
                }
                warnings.push(mistake);
            }
        }
        Ok(warnings)
    }

    fn check_current(&self) -> Result<()> {
        let is_cursor = self.engine == Some(Engine::Cursor);
        let has_bound = self.current.is_some();
        refuse(match self.current_lookback {
            _ if !has_bound && self.current_idle.or(self.current_lateness).is_some() => {
                "--current-idle and --current-lateness go with a bound. Give --current too"
            }
            None if self.engine == Some(Engine::Dbt) && has_bound => "dbt has no bound. Give --current-lookback",
            Some(_) if is_cursor && has_bound => "a cursor has one lookback. Remove --current",
            Some(Lookback::Batches(1..)) if is_cursor => "a cursor's lookback is a duration. Give it a unit, as in 2h",
            Some(Lookback::Time(_)) if !is_cursor => {
                "dbt's lookback is a number of batches. Write one, or give --engine cursor"
            }
            _ => return Ok(()),
        })
    }

    fn goal(&self) -> Result<Goal> {
        let usual = Scoring::default();
        let accuracy = match (self.confidence, self.loss) {
            (None, None) if self.latency.is_some() => None,
            (confidence, None) => Some(Accuracy::Within(confidence.unwrap_or(usual.confidence))),
            (None, Some(1.0)) => {
                return refuse("--loss 1 allows every event to be lost. For one in a hundred, write --loss 1%");
            }
            (None, Some(loss)) => Some(Accuracy::Loss(loss)),
            (Some(_), Some(_)) => {
                return refuse("--confidence cannot be used with --loss, as each is a goal for accuracy. Give one");
            }
        };
        Ok(Goal { accuracy, budget: self.latency, tolerance: self.tolerance.unwrap_or(usual.tolerance) })
    }

    /// `tell` gets the notes and the warnings. They come before the answer, which may take long or fail.
    pub fn tune(&self, trace: &TraceRequest, tell: impl FnOnce(&[String], &[String])) -> Result<Advice> {
        let unused = self.unused_flags()?;
        let names = |role: &str| trace.keys.iter().any(|(key, _)| *key == role);
        let request = TuneRequest {
            options: self.clone(),
            query: self.query()?,
            goal: self.goal()?,
            names_key: names("key"),
            names_id: names("id"),
            filters_rows: names("where"),
        };
        self.check_current()?;
        let mut trace = trace.read(Purpose::Tune, value_use(self.aggregate.unwrap_or(Aggregate::Count)))?;
        let empty = if request.filters_rows { None } else { partitions::add_empty(&mut trace) };
        trace.warnings.extend(unused.into_iter().chain(lone_keys(&trace)).chain(empty));
        tell(&trace.notes, &profile::warnings(&trace));
        let name = trace.name.clone();
        advise(trace, request).map_err(|error| error.within(&name))
    }
}

/// A Kafka dump's `key` is often an order's number, which nobody means to group by.
fn lone_keys(trace: &Trace) -> Option<String> {
    let column = trace.key_column.as_ref()?;
    let stream = &trace.stream;
    let mut events = vec![0u8; stream.keys.len()];
    stream.originals().for_each(|(_, row)| events[row.key as usize] = events[row.key as usize].saturating_add(1));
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
