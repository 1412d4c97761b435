//! Where a trace has its event times and how it writes them, for code that is to read them too.

use straggler_core::time::Nanos;

use crate::Reading;
use crate::infer::record::Record;
use crate::infer::survey::Survey;
use crate::infer::time_column::TimeColumn;
use crate::role::Role;

#[derive(Debug, Clone)]
pub struct TimeField {
    /// The steps to it in the record that a job reads. A name with a dot is one step.
    pub path: Vec<String>,
    /// Whether it is the timestamp that Kafka keeps beside a record's value, and no field of that.
    pub is_record_timestamp: bool,
    pub spelling: Spelling,
    /// Whether the file gives the column the type of a timestamp, where others have text or numbers.
    pub is_typed: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Spelling {
    /// A number of this unit.
    Count(Nanos),
    /// ISO 8601 with an offset, or a timestamp in UTC.
    Instant,
    /// ISO 8601 or a timestamp with no offset, in the zone of this name.
    Local(String),
    Other,
}

impl TimeField {
    pub(crate) fn of(reading: &Reading<'_>, record: &Record<'_>, clock: &TimeColumn, survey: &Survey<'_>) -> Self {
        let example = survey.first_event_time();
        let place = record.place(Role::EventTime).unwrap_or_default();
        let zone = reading.options.zone.as_ref().and_then(|zone| zone.iana_name()).unwrap_or("UTC");
        let spelling = match (clock.unit, after_iso_time(example).map(str::as_bytes)) {
            _ if place.is_within_text || clock.pattern.is_some() || clock.counts_spreadsheet_days => Spelling::Other,
            (_, Some([])) => Spelling::Local(zone.into()),
            (_, Some([b'Z'] | [b'+' | b'-', _, _, b':', _, _])) => Spelling::Instant,
            (Some(unit), _) if example.parse::<f64>().is_ok() => Spelling::Count(unit),
            _ => Spelling::Other,
        };
        let is_record_timestamp = record.is_timestamp(Role::EventTime);
        Self { path: place.path, is_record_timestamp, spelling, is_typed: survey.has_typed_event_times }
    }
}

/// What follows the date and time in such as `2024-01-31T14:00:00.5`.
fn after_iso_time(text: &str) -> Option<&str> {
    matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', ..])
        .then(|| text[14..].trim_start_matches(|c: char| c.is_ascii_digit() || ":.".contains(c)))
}
