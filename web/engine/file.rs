//! The file that the user has dropped on the page: how it reads, and what in it could mislead.

use indexmap::IndexMap;
use straggler::tools::profile::{self, Profile, starter};
use straggler_core::error::{Error, Result};
use straggler_core::units::{counted, human_duration, percent};
use straggler_trace::{Dataset, Options, Purpose, Trace, ValueUse};

use crate::messages::FileReading;

/// Entries of `[trace]`.
pub type Keys = IndexMap<String, String>;

/// The purpose keeps each row's line for the warnings, and refuses all that a run would.
fn options(keys: &Keys) -> Result<Options> {
    let is_summed = keys.get("value").is_some_and(|column| !column.is_empty());
    let mut options = Options::new(Purpose::Tune, if is_summed { ValueUse::Numbers } else { ValueUse::Unused });
    keys.iter().try_for_each(|(key, value)| options.set(key, value)).map_err(Error::input)?;
    Ok(options)
}

/// A race on such times would run, and name a winner that means nothing.
fn check_times(trace: &Trace) -> Result<()> {
    let rows = &trace.stream.rows;
    let early = rows.iter().filter(|row| row.delay() < 0).count();
    let delayed = rows.iter().filter(|row| row.delay() > 0).count();
    let why = match () {
        () if early > delayed => format!(
            "{} of its events arrive before they happen. The two time columns are probably swapped, or in different \
             time zones",
            percent(early as f64 / rows.len() as f64)
        ),
        () if delayed == 0 => "its two times are equal in every row, so no event can be late. Choose one column for \
                               when an event happened, and another for when it arrived"
            .into(),
        () => return Ok(()),
    };
    Err(Error::input(why).within(&trace.name))
}

pub fn reading(file: &Dataset, keys: &Keys) -> FileReading {
    let columns = options(keys).or_else(|_| options(&Keys::new()));
    let columns = columns.ok().and_then(|options| straggler_trace::columns(file, &options)).unwrap_or_default();
    let read = || {
        let trace = straggler_trace::read(file, &options(keys)?)?;
        check_times(&trace)?;
        let profile = Profile::of(&trace);
        let given = keys.iter().map(|(key, value)| (key.as_str(), value.clone()));
        let entries = Vec::from_iter([("path", file.name.clone())].into_iter().chain(given));
        let delays = profile.overall.delay_s;
        let summary = format!(
            "It has {}. Half of them arrive within {}, and the slowest takes {}",
            counted(profile.overall.events, "event"),
            human_duration(delays.p50),
            human_duration(delays.max)
        );
        Ok(FileReading {
            scenario: Some(starter::replaying(&file.name, &entries, &profile, &trace.stream)),
            notes: [summary].into_iter().chain(profile.inferred).collect(),
            warnings: profile.warnings,
            ..FileReading::default()
        })
    };
    let outcome = read()
        .unwrap_or_else(|error: Error| FileReading { refusal: Some(error.to_string()), ..FileReading::default() });
    let taken = columns.taken.into_iter().collect();
    FileReading { columns: columns.all, number_columns: columns.numbers, taken, ..outcome }
}

/// What in the file could reverse the result of a scenario, if that reads the file and adds no delays of its own.
pub fn doubts(file: &Dataset, scenario: &str) -> Result<Vec<String>> {
    let root = crate::document::read(scenario).unwrap_or_default();
    let table = root.get("trace").and_then(toml::Value::as_table);
    let Some(table) = table.filter(|table| table.contains_key("path") && !table.contains_key("delay")) else {
        return Ok(Vec::new());
    };
    let mut options = Options::new(Purpose::Profile, ValueUse::Unused);
    for (key, value) in Options::keys().filter_map(|key| Some((key, table.get(key)?))) {
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            options.set(key, &item.as_str().map_or_else(|| item.to_string(), Into::into)).map_err(Error::input)?;
        }
    }
    let trace = straggler_trace::read(file, &options)?;
    check_times(&trace)?;
    Ok(profile::warnings(&trace).split_off(trace.warnings.len()))
}
