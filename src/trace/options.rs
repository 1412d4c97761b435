//! How to read a trace: the keys of `[trace]`, which are also the flags of `profile` and `tune`.

use encoding_rs::Encoding;
use jiff::tz::TimeZone;

use super::date::Order;
use super::number::Decimal;
use super::values::ValueUse;
use crate::error::{choose, quoted};
use crate::time::Nanos;
use crate::units::UNITS;
use crate::zone;

/// What a column can be for. A row's cells come in this order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    EventTime,
    ArrivalTime,
    Source,
    Key,
    Value,
    Volume,
    Id,
    Sequence,
    Heartbeat,
}

pub(crate) const ROLES: [&str; 9] =
    ["event_time", "arrival_time", "source", "key", "value", "volume", "id", "sequence", "heartbeat"];

/// One test of `where`, such as `op!=r`.
#[derive(Debug, Clone)]
pub(crate) struct Condition {
    pub column: String,
    pub is_equal: bool,
    pub value: String,
}

impl Condition {
    fn parse(text: &str) -> Result<Self, String> {
        let invalid = || format!("{} is no condition. Write COLUMN=VALUE or COLUMN!=VALUE", quoted(text));
        let (left, value) = text.split_once('=').ok_or_else(invalid)?;
        let column = left.strip_suffix('!').unwrap_or(left);
        if column.trim().is_empty() || column.ends_with(['<', '>']) {
            return Err(invalid());
        }
        // In `op = c` the spaces are layout, and in `key= a` one is part of the name.
        let value = if column.ends_with(' ') { value.trim() } else { value };
        Ok(Self { column: column.trim().into(), is_equal: column == left, value: value.into() })
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Options {
    /// The column named for each role. An empty name turns an optional role off.
    pub columns: [Option<String>; ROLES.len()],
    pub unit: Option<Nanos>,
    /// For the event time and the arrival time, before `unit`.
    pub units: [Option<Nanos>; 2],
    pub time_format: Option<String>,
    pub date_order: Option<Order>,
    pub decimal: Option<Decimal>,
    pub encoding: Option<&'static Encoding>,
    /// That of the stamps that have none.
    pub zone: Option<TimeZone>,
    /// The path of the array of events in a JSON document, or the name of a workbook's sheet.
    pub records: Option<String>,
    pub conditions: Vec<Condition>,
    pub skip_bad_rows: bool,
    pub first_sequence: Option<i64>,
    /// Sources that are known even if the file has no event of theirs.
    pub sources: Vec<String>,
    pub values: ValueUse,
    /// Whether the caller warns of duplicates.
    pub finds_duplicates: bool,
    pub keeps_lines: bool,
    /// Whether the caller writes no manifest, and so needs no hash.
    pub skips_hash: bool,
    /// Whether, with no column for it, an event arrives at its own time.
    pub may_lack_arrivals: bool,
    /// Whether the caller only describes the file, so that doubtful times are among its findings and no error.
    pub describes: bool,
    /// Whether the first records of JSON have been found not to show all of its columns.
    pub lists_all_fields: bool,
}

impl Options {
    pub fn keys() -> impl Iterator<Item = &'static str> {
        ROLES.into_iter().chain([
            "unit",
            "event_unit",
            "arrival_unit",
            "time_format",
            "date_order",
            "decimal",
            "encoding",
            "zone",
            "records",
            "where",
            "bad_rows",
            "first_sequence",
        ])
    }

    /// Whether it would be a guess to take every value for 1. `value = ""` asks for that.
    pub(super) fn lacks_needed_values(&self, has_column: bool) -> bool {
        matches!(self.values, ValueUse::Numbers | ValueUse::Names)
            && !has_column
            && self.columns[Role::Value as usize].is_none()
    }

    /// Each `where` adds to the others.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let unit = || choose("unit", text, &UNITS).map(Some);
        match key {
            "unit" => self.unit = unit()?,
            "event_unit" => self.units[0] = unit()?,
            "arrival_unit" => self.units[1] = unit()?,
            "time_format" => self.time_format = Some(text.into()),
            "date_order" => {
                self.date_order = Some(choose("order", text, &[("dmy", Order::DayFirst), ("mdy", Order::MonthFirst)])?)
            }
            "decimal" => {
                self.decimal =
                    Some(choose("decimal mark", text, &[("point", Decimal::Point), ("comma", Decimal::Comma)])?)
            }
            "encoding" => {
                let unknown = || {
                    format!(
                        "unknown encoding {}. Write one such as utf-8, utf-16le, windows-1252 or shift_jis",
                        quoted(text)
                    )
                };
                self.encoding = Some(Encoding::for_label_no_replacement(text.as_bytes()).ok_or_else(unknown)?)
            }
            "zone" => self.zone = Some(zone::find(text)?),
            "records" => self.records = Some(text.into()),
            "where" => self.conditions.push(Condition::parse(text)?),
            "bad_rows" => self.skip_bad_rows = choose("choice", text, &[("error", false), ("skip", true)])?,
            "first_sequence" => self.first_sequence = Some(text.parse().map_err(|_| "write a whole number")?),
            role => {
                let roles: Vec<_> = ROLES.into_iter().zip(0..).collect();
                self.columns[choose::<usize>("key", role, &roles)?] = Some(text.into());
            }
        }
        Ok(())
    }
}

/// A remedy, as a flag and as a scenario key.
pub(super) fn remedy(key: &str, value: &str) -> String {
    let value = crate::error::shortened(value, 200);
    format!("--{} {} (in a scenario: {key} = {})", key.replace('_', "-"), shell_word(&value), serde_json::json!(value))
}

/// Text as one word of a shell command.
pub(super) fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_./=@:".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
