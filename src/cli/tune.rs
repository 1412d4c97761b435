use jiff::tz::TimeZone;

use super::console::Audience;
use super::trace::TraceArgs;
use crate::error::{Error, Result, choose, quoted};
use crate::query::{Aggregate, Calendar, CalendarUnit, Grid, GridQuery, Query};
use crate::scenario::value_use;
use crate::score::Scoring;
use crate::time::{Nanos, SECOND};
use crate::tools::profile;
use crate::tools::tune::{Current, Engine, Request, Target, text, tune};
use crate::trace::{Dataset, Options, Trace};
use crate::units::{grouped, parse_duration, parse_share};
use crate::{limits, zone};

/// The exit status under `--check`.
const MISSES_GOAL: u8 = 3;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("now").multiple(true))]
pub(super) struct Args {
    #[command(flatten)]
    trace: TraceArgs,
    /// The size of the windows, or day, week or month for those of the calendar
    #[arg(long, value_name = "DURATION", value_parser = window, required_unless_present = "gap")]
    window: Option<WindowSize>,
    /// The time zone of a day, week or month, such as America/New_York [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = zone::find)]
    window_zone: Option<TimeZone>,
    /// Makes the windows sliding
    #[arg(long, value_name = "DURATION", value_parser = period)]
    slide: Option<Nanos>,
    /// Shifts the windows from the epoch: 4d starts weeks on Monday
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, allow_hyphen_values = true)]
    offset: Option<Nanos>,
    /// Session windows with this gap, in place of --window
    #[arg(long, value_name = "DURATION", value_parser = period, conflicts_with_all = ["window", "slide", "offset"])]
    gap: Option<Nanos>,
    /// count, sum, mean, min, max, first, last, ohlc, distinct, or quantile with --q
    #[arg(long, default_value = "count", value_parser = |name: &str| choose("aggregate", name, &Aggregate::NAMED))]
    aggregate: Aggregate,
    /// Which quantile
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    q: Option<f64>,
    /// The relative error that a window may have
    #[arg(long, value_name = "SHARE", value_parser = parse_share, default_value = "1%", help_heading = "The goal")]
    tolerance: f64,
    /// The share of windows that must be within the tolerance [default: 95%]
    #[arg(long, value_name = "SHARE", value_parser = parse_share, group = "goal", help_heading = "The goal")]
    confidence: Option<f64>,
    /// Instead: the share of events that may be lost
    #[arg(long, value_name = "SHARE", value_parser = parse_share, group = "goal", help_heading = "The goal")]
    loss: Option<f64>,
    /// Instead: a budget for the mean latency
    #[arg(long, value_name = "DURATION", value_parser = duration, group = "goal", help_heading = "The goal")]
    latency: Option<Nanos>,
    /// flink, flink-sql, kafka-streams, spark or dbt [default: all, with Flink in full]
    #[arg(long, value_parser = |name: &str| choose("engine", name, &Engine::NAMED))]
    engine: Option<Engine>,
    /// The bound or grace that you use now, to compare
    #[arg(long, value_name = "DURATION", value_parser = duration, group = "now", help_heading = "Your setting")]
    current: Option<Nanos>,
    /// The idle timeout that you use with it in Flink
    #[arg(long, value_name = "DURATION", value_parser = period, requires = "current", help_heading = "Your setting")]
    current_idle: Option<Nanos>,
    /// The lookback that you use now in dbt
    #[arg(long, value_name = "BATCHES", group = "now", help_heading = "Your setting")]
    current_lookback: Option<u32>,
    /// Exit with status 3 if your setting misses the goal on either half
    #[arg(long, requires = "now", help_heading = "Your setting")]
    check: bool,
    /// Spark's processing-time trigger [default: 1s]
    #[arg(long, value_name = "DURATION", value_parser = period)]
    trigger: Option<Nanos>,
    /// The time between the runs of a batch job, which also sets dbt's batch size [default: the window, or a day for a calendar]
    #[arg(long, value_name = "DURATION", value_parser = period)]
    every: Option<Nanos>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy)]
enum WindowSize {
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

impl Args {
    fn query(&self) -> Result<Query> {
        let aggregate = match (self.aggregate, self.q) {
            (Aggregate::Quantile(_), Some(q)) => Aggregate::Quantile(q),
            (Aggregate::Quantile(_), None) | (_, Some(_)) => {
                return Err(Error::input("--aggregate quantile and --q go together. Give both or neither"));
            }
            (aggregate, None) => aggregate,
        };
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
            (None, None) => return Ok(Query::Sessions { gap: self.gap.unwrap_or(SECOND), aggregate }),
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
            Some(Engine::Dbt) if bound.is_some() && lookback.is_none() => "dbt has no bound. Give --current-lookback",
            Some(engine) if engine != Engine::Dbt && lookback.is_some() => "only dbt has a lookback. Give --current",
            Some(Engine::KafkaStreams | Engine::Spark | Engine::Dbt) if idle.is_some() => {
                "only Flink has an idle timeout. Remove --current-idle"
            }
            _ => return Ok(Current { bound, idle, lookback }),
        };
        Err(Error::input(mistake))
    }

    /// Gives the exit status. `held` is read in place of the path.
    pub fn run(self, held: Option<Dataset>, audience: &mut dyn Audience) -> Result<u8> {
        let (query, current) = (self.query()?, self.current()?);
        if self.loss == Some(1.0) {
            return Err(Error::input("--loss 1 allows every event to be lost. For one in a hundred, write --loss 1%"));
        }
        let dataset = held.map_or_else(|| self.trace.dataset(), Ok)?;
        let mut trace = self.trace.read(
            &dataset,
            Options {
                skips_hash: true,
                values: value_use(self.aggregate),
                finds_duplicates: true,
                keeps_lines: true,
                ..Options::default()
            },
        )?;
        trace.warnings.extend(lone_keys(&trace));
        audience.tell(&trace.notes, &profile::warnings(&trace));
        let accuracy = Target::Accuracy(self.confidence.unwrap_or(Scoring::default().confidence));
        let request = Request {
            tolerance: self.tolerance,
            target: self.loss.map(Target::Loss).or(self.latency.map(Target::Latency)).unwrap_or(accuracy),
            engine: self.engine,
            current,
            trigger: self.trigger.unwrap_or(SECOND),
            every: self.every,
            query,
        };
        let advice = tune(&trace.stream, &request).map_err(|error| error.within(&dataset.name))?;
        audience.print(&if self.json {
            format!("{:#}\n", text::json(&request, &advice, &trace))
        } else {
            text::text(&request, &advice, &trace)
        })?;
        match advice.is_current_good() {
            _ if !self.check => Ok(0),
            Some(is_good) => Ok(if is_good { 0 } else { MISSES_GOAL }),
            None => {
                Err(Error::input("there is nothing to check, as the engine cannot run this query. Change the windows"))
            }
        }
    }
}

/// A Kafka dump's `key` is often an order's number, which nobody means to group by.
fn lone_keys(trace: &Trace) -> Option<String> {
    let (column, stream) = (trace.key_column.as_ref()?, &trace.stream);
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
