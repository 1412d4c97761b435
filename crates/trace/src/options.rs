//! How to read a trace: the keys of `[trace]`, which are also the flags of `profile` and `tune`.

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use straggler_core::error::{choose, quoted};
use straggler_core::time::Nanos;
use straggler_core::units::UNITS;
use straggler_core::zone;

use crate::infer::date::Order;
use crate::infer::number::Decimal;
use crate::role::Role;
use crate::stretch::Moment;
use crate::values::ValueUse;

/// Why a trace is read.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    /// To run handlers over it. The manifest needs its hash.
    #[default]
    Run,
    /// The same, for rows that are written in the scenario. The playground edits an event in its line.
    RunInline,
    /// To describe it. Doubtful times are then among the findings, and no error.
    Profile,
    Tune,
}

impl Purpose {
    pub(crate) fn warns_of_duplicates(self) -> bool {
        matches!(self, Self::Profile | Self::Tune)
    }

    pub(crate) fn keeps_lines(self) -> bool {
        self != Self::Run
    }

    pub(crate) fn needs_hash(self) -> bool {
        matches!(self, Self::Run | Self::RunInline)
    }
}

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
pub struct Options {
    /// The column named for each role. An empty name turns an optional role off.
    pub(crate) columns: [Option<String>; Role::COUNT],
    pub(crate) unit: Option<Nanos>,
    /// For the event time and the arrival time, before `unit`.
    pub(crate) units: [Option<Nanos>; 2],
    pub(crate) time_format: Option<String>,
    pub(crate) date_order: Option<Order>,
    pub(crate) decimal: Option<Decimal>,
    pub(crate) encoding: Option<&'static Encoding>,
    /// That of the stamps that have none.
    pub(crate) zone: Option<TimeZone>,
    /// The path of the array of events in a JSON document, or the name of a workbook's sheet.
    pub(crate) records: Option<String>,
    pub(crate) conditions: Vec<Condition>,
    /// The column that gives the order of each source's rows. An empty name turns the usual one off.
    pub(crate) order: Option<String>,
    pub(crate) from: Option<Moment>,
    pub(crate) until: Option<Moment>,
    pub(crate) skip_bad_rows: bool,
    pub(crate) first_sequence: Option<i64>,
    /// Sources that are known even if the file has no event of theirs.
    pub sources: Vec<String>,
    pub values: ValueUse,
    pub purpose: Purpose,
    /// Whether, with no column for it, an event arrives at its own time.
    pub may_lack_arrivals: bool,
    /// Whether the first records of JSON have been found not to show all of its columns.
    pub(crate) lists_all_fields: bool,
}

impl Options {
    pub fn new(purpose: Purpose, values: ValueUse) -> Self {
        Self { purpose, values, ..Self::default() }
    }

    pub fn keys() -> impl Iterator<Item = &'static str> {
        Role::ALL.map(Role::key).into_iter().chain([
            "unit",
            "event_unit",
            "arrival_unit",
            "time_format",
            "date_order",
            "decimal",
            "encoding",
            "zone",
            "records",
            "order",
            "where",
            "from",
            "until",
            "bad_rows",
            "first_sequence",
        ])
    }

    pub(crate) fn names_both_times(&self) -> bool {
        Role::TIMES.iter().all(|&role| self.columns[role].is_some())
    }

    /// Whether it would be a guess to take every value for 1. `value = ""` asks for that.
    pub(crate) fn lacks_needed_values(&self, has_column: bool) -> bool {
        matches!(self.values, ValueUse::Numbers | ValueUse::Names) && !has_column && self.columns[Role::Value].is_none()
    }

    /// Each `where` adds to the others.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let unit = || choose("unit", text, &UNITS).map(Some);
        match key {
            "unit" => self.unit = unit()?,
            "event_unit" => self.units[Role::EventTime] = unit()?,
            "arrival_unit" => self.units[Role::ArrivalTime] = unit()?,
            "time_format" => self.time_format = Some(text.into()),
            "date_order" => {
                self.date_order = Some(choose("order", text, &[("dmy", Order::DayFirst), ("mdy", Order::MonthFirst)])?)
            }
            "decimal" => {
                self.decimal =
                    Some(choose("decimal mark", text, &[("point", Decimal::Point), ("comma", Decimal::Comma)])?)
            }
            "encoding" => {
                let advice = "Write one such as utf-8, utf-16le, windows-1252 or shift_jis";
                let unknown = || format!("unknown encoding {}. {advice}", quoted(text));
                self.encoding = Some(Encoding::for_label_no_replacement(text.as_bytes()).ok_or_else(unknown)?)
            }
            "zone" => self.zone = Some(zone::find(text)?),
            "records" => self.records = Some(text.into()),
            "where" => self.conditions.push(Condition::parse(text)?),
            "order" => self.order = Some(text.into()),
            "from" => self.from = Some(Moment::parse(text)?),
            "until" => self.until = Some(Moment::parse(text)?),
            "bad_rows" => self.skip_bad_rows = choose("choice", text, &[("error", false), ("skip", true)])?,
            "first_sequence" => self.first_sequence = Some(text.parse().map_err(|_| "write a whole number")?),
            role => {
                self.columns[choose("key", role, &Role::ALL.map(|role| (role.key(), role)))?] = Some(text.into());
            }
        }
        Ok(())
    }
}

/// A remedy, as a flag and as a scenario key.
pub(crate) fn remedy(key: &str, value: &str) -> String {
    let value = straggler_core::error::shortened(value, 200);
    format!("--{} {} (in a scenario: {key} = {})", key.replace('_', "-"), shell_word(&value), serde_json::json!(value))
}

/// Text as one word of a shell command.
pub(crate) fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_./=@:".contains(c));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
