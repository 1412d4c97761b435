//! `from` and `until`: keeps the rows that arrive in a stretch of time.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use straggler_core::error::{Result, quoted};
use straggler_core::stream::Stream;
use straggler_core::time::{EARLIEST, NEVER, Nanos};
use straggler_core::units::{counted, decimal_nanos, instant, parse_duration};

use crate::reading::Reading;

/// One end of the stretch. What it stands for may depend on the trace's zone or unit.
#[derive(Debug, Clone)]
pub(crate) enum Moment {
    Exact(Nanos),
    Local(DateTime),
    Number(String),
}

impl Moment {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if decimal_nanos(text, 1).is_some() {
            return Ok(Self::Number(text.into()));
        }
        let stamp = text.parse::<jiff::Timestamp>().ok().map(|stamp| held(stamp.as_nanosecond()));
        let exact = stamp.or_else(|| parse_duration(text).ok()).map(Self::Exact);
        exact
            .or_else(|| text.parse().ok().map(Self::Local))
            .ok_or_else(|| format!("{} is no time. Write one such as 2024-03-05 or 2024-03-05T14:00:00Z", quoted(text)))
    }

    /// `unit` is that of the arrival times, if they are numbers.
    fn resolve(&self, zone: &TimeZone, unit: Option<Nanos>) -> Result<Nanos, String> {
        match self {
            Self::Exact(time) => Ok(*time),
            Self::Local(local) => {
                zone.to_timestamp(*local).map(|stamp| held(stamp.as_nanosecond())).map_err(|cause| cause.to_string())
            }
            Self::Number(number) => unit.and_then(|unit| decimal_nanos(number, unit)).map(held).ok_or_else(|| {
                format!("{number} is a number, and the arrival times are not. Write a date such as 2024-03-05")
            }),
        }
    }
}

fn held(nanos: i128) -> Nanos {
    nanos.clamp(EARLIEST.into(), NEVER.into()) as Nanos
}

pub(crate) fn keep(reading: &Reading<'_>, unit: Option<Nanos>, stream: &mut Stream) -> Result<Option<String>> {
    let options = reading.options;
    if options.from.is_none() && options.until.is_none() {
        return Ok(None);
    }
    let zone = options.zone.clone().unwrap_or(TimeZone::UTC);
    let end = |key: &str, moment: &Option<Moment>, open: Nanos| {
        let resolved = moment.as_ref().map_or(Ok(open), |moment| moment.resolve(&zone, unit));
        resolved.map_err(|why| reading.error_in_all(format!("`{key}`: {why}")))
    };
    let stretch = end("from", &options.from, EARLIEST)?..end("until", &options.until, NEVER)?;
    let arrivals = || stream.rows.iter().map(|row| row.arrival);
    let kept = Vec::from_iter(arrivals().zip(0..).filter(|(arrival, _)| stretch.contains(arrival)).map(|(_, row)| row));
    if kept.is_empty() {
        let [first, last] = [arrivals().min(), arrivals().max()].map(|time| instant(time.unwrap_or(0)));
        return Err(reading.error_in_all(format!(
            "`from` and `until` keep no row, as the rows arrive from {first} to {last}. Choose a stretch of that"
        )));
    }
    let left_out = counted((stream.rows.len() - kept.len()) as u64, "row");
    stream.pick(&kept);
    stream.heartbeats.retain(|mark| stretch.contains(&mark.arrival));
    Ok(Some(format!("`from` and `until` left out {left_out}")))
}
