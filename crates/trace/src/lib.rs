//! Recorded traces, read as people save them.
//!
//! A `dataset` is one file or many. `format` opens each as `text` or as `typed` columns, and `selection` finds the
//! wanted columns in it. The format hands its rows to a `sink`, which passes them on a `batch` at a time. They are read
//! twice: first to `infer` how they are written, and then to `collect` their events. `repeats` looks again at the rows
//! that may have been sent twice, and `order` at their offsets.
//!
//! This crate serves `straggler`, and may change in any release.

mod batch;
mod cell;
mod collect;
mod dataset;
pub mod export;
mod foreign;
mod format;
mod infer;
mod input;
mod irregularities;
#[cfg(feature = "files")]
mod listing;
mod options;
mod order;
mod plain_rows;
mod reading;
mod repeats;
mod role;
mod selection;
mod sink;
mod stretch;
pub mod table;
#[cfg(feature = "files")]
mod table_folders;
mod text;
#[cfg(feature = "files")]
mod typed;
mod values;

use std::io::{BufWriter, Write};
use std::sync::Arc;

use collect::{Collected, Collector};
pub use dataset::{Dataset, DatasetFile, Location, Partition, Places};
use format::Visited;
pub use infer::date::parse_iso;
use infer::record::Record;
use infer::survey::Survey;
pub use infer::time_field::{Spelling, TimeField};
pub use input::{Input, decode};
pub use options::{Options, Purpose};
pub use order::Offsets;
use reading::Reading;
pub use repeats::{Duplicates, Twin};
use role::Role;
pub use selection::Columns;
use selection::Wanted;
use straggler_core::error::{Error, Result};
use straggler_core::stream::Stream;
use straggler_host::digest::{self, LazyHash};
#[cfg(feature = "files")]
pub use typed::frame::Frame;
pub use values::ValueUse;

pub struct Trace {
    /// Its path, as messages give it.
    pub name: String,
    pub stream: Arc<Stream>,
    /// Only if it was read to be run.
    pub sha256: Option<LazyHash>,
    pub skipped: u64,
    /// What the stream's `lines` stand for.
    pub places: Places,
    pub event_time: TimeField,
    /// The names of the columns that were taken for the key and the source.
    pub key_column: Option<String>,
    pub source_column: Option<String>,
    /// The steps to the id, in the record that a job reads.
    pub id_path: Option<Vec<String>>,
    pub offsets: Option<Offsets>,
    /// Whether it says that its arrival times are those that Kafka's producers set.
    pub has_producer_stamps: bool,
    pub has_tombstones: bool,
    /// Only for `profile` and `tune`.
    pub duplicates: Option<Duplicates>,
    /// What was inferred.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn read(dataset: &Dataset, options: &Options) -> Result<Trace> {
    if let Some(trace) = read_as_listed(dataset, options)? {
        return Ok(trace);
    }
    let trace = read_as_listed(dataset, &Options { lists_all_fields: true, ..options.clone() })?;
    trace.ok_or_else(|| Error::input("it changed while it was read. Read a copy of it").within(&dataset.name))
}

/// `None` if the first file cannot be opened.
pub fn columns(dataset: &Dataset, options: &Options) -> Option<Columns> {
    let first = dataset.files.first()?;
    Some(Wanted { options, partitions: &first.partitions }.columns(&first.open(options, None).ok()?))
}

/// `None` if the first records of some JSON file have not shown all of its columns.
fn read_as_listed(dataset: &Dataset, options: &Options) -> Result<Option<Trace>> {
    let reading = Reading::new(dataset, options)?;
    values::require_column(&reading)?;
    let record = Record::of(&reading.first);
    // Each new attempt has settled the decimal mark of one more column.
    let mut through = 0;
    loop {
        let mut notes = reading.notes();
        let mut warnings = Vec::new();
        let mut survey = Survey::new(&reading, through);
        if reading.visit(&mut survey)? == Visited::NeedsFullListing {
            return Ok(None);
        }
        let marks = survey.decimals(&mut notes)?;
        let clocks = survey.clocks(&marks, &mut notes, &mut warnings)?;
        let event_time = TimeField::of(&reading, &record, &clocks[Role::EventTime], &survey);
        let mut collector = Collector::new(&reading, clocks, marks)?;
        let (visited, sha256) = reading.collect(&mut collector)?;
        if visited == Visited::NeedsFullListing {
            return Ok(None);
        }
        if let Some(line) = collector.unsurveyed {
            through = line;
            continue;
        }
        let Collected { mut stream, skipped, offsets, has_tombstones } = collector.finish(&mut notes, &mut warnings)?;
        let duplicates = repeats::duplicates(&reading, &stream)?;
        if !options.purpose.keeps_lines() {
            stream.lines = Vec::new();
        }
        let stream = Arc::new(stream);
        // A column that is both times has been spoken of twice.
        notes.dedup();
        let with_name = |texts: Vec<String>| texts.iter().map(|text| format!("{}: {text}", dataset.name)).collect();
        let column = |role| reading.first.selection.name(role).map(String::from);
        let hash = || sha256.map_or_else(|| hash_of_events(&stream), LazyHash::known);
        return Ok(Some(Trace {
            name: dataset.name.clone(),
            sha256: options.purpose.needs_hash().then(hash),
            stream,
            skipped,
            event_time,
            key_column: column(Role::Key),
            source_column: column(Role::Source),
            id_path: record.place(Role::Id).map(|place| place.path),
            offsets,
            has_producer_stamps: record.has_producer_stamps(),
            has_tombstones,
            duplicates,
            notes: with_name(notes),
            warnings: with_name(warnings),
            places: reading.places,
        }));
    }
}

/// A DataFrame has no bytes to hash.
fn hash_of_events(stream: &Arc<Stream>) -> LazyHash {
    let stream = Arc::clone(stream);
    LazyHash::new(move || {
        let hash = digest::sha256(|sink| {
            let mut sink = BufWriter::with_capacity(1 << 16, sink);
            stream.write_identity(&mut sink).and_then(|()| sink.flush())
        });
        hash.expect("hashing writes nowhere")
    })
}

/// So many cases of a property test, the same on each run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config { cases, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SAMPLES: [&str; 5] = [
        "{\"n\": 1, \"events\": [\n{\"ts\": 1.7e9, \"received\": \"2024-11-03 01:30 America/New_York\"}, null]}",
        "CreateTime:1705140000\tk\t{\"received\": 1705140001, \"a\": \"{\\\"b\\\": NaN}\"}\n",
        "Title\nevent_time;arrival_time;key;value;sequence\r\n1705140000;\"13.01.2024 10:00\";\"a \"\"b\"\"\n\";1,5;1\n",
        "ts,received,id\n2024-01-13T10:00:02.5+01:00,\"Sat, 13 Jan 2024 1:00 PM\",x\n",
        "{\"event_time\": 1.7e9, \"arrival_time\": \"2024-01-13\", \"key\": \"\\u00fc\", \"a\": [{\"b\": null}]}\n",
    ];

    const CELLS: [&str; 12] = [
        "",
        "5",
        " 5",
        "5 ",
        "05",
        "-5",
        "2.5",
        "1e3",
        "NA",
        "# a",
        "9223372036854775807",
        "a name that runs on past 32 bytes ü",
    ];

    const JSON_VALUES: [&str; 18] = [
        "0",
        "05",
        "-5",
        "-",
        "2.5",
        "2.",
        "1e3",
        "NaN",
        "null",
        "true",
        "\"\"",
        "\"5\"",
        "\"a\\\"ü\"",
        "\"a\tb\"",
        "{\"value\": 4}",
        "{\"value\": null}",
        "\"{\\\"value\\\": 6}\"",
        "5,\"key\":8",
    ];

    proptest! {
        #![proptest_config(crate::seeded(1500))]

        #[test]
        fn a_damaged_trace_is_read_or_refused_by_name(sample in prop::sample::select(&SAMPLES[..]), damage in prop::collection::vec((0..200usize, any::<u8>()), 1..5)) {
            let mut bytes = sample.as_bytes().to_vec();
            for (place, byte) in damage {
                bytes[place % sample.len()] = if byte < 200 { sample.as_bytes()[usize::from(byte) % sample.len()] } else { byte };
            }
            match read(&Input::text("t.csv", bytes, 0).into(), &Options::default()) {
                Ok(trace) => prop_assert!(!trace.stream.rows.is_empty()),
                Err(error) => prop_assert!(error.is_bad_input() && error.to_string().starts_with("t.csv")),
            }
        }

        /// Quoted fields make no blocks, so this holds the two ways of reading to each other.
        #[test]
        fn quotes_change_nothing(
            rows in prop::collection::vec((prop::array::uniform5(prop::sample::select(&CELLS[..])), 0..12usize), 1..25),
            (ending, skips) in (prop::sample::select(&["\n", "\r\n", "\r"][..]), any::<bool>()),
        ) {
            let options = Options { unit: Some(1_000_000), skip_bad_rows: skips, purpose: Purpose::RunInline, ..Options::default() };
            let [plain, quoted] = ["", "\""].map(|quote| {
                let lines = rows.iter().enumerate().map(|(index, (odd, place))| {
                    let mut cells = [format!("{}", 1000 - index), format!("{}", index / 2), odd[2].into(), "7".into(), odd[4].into(), String::new()];
                    cells.iter_mut().zip(odd).skip(*place).take(1).for_each(|(cell, odd)| *cell = odd.to_string());
                    let kept = &cells[..match place { 5 => 4, 6 => 6, _ => 5 }];
                    // Quotes keep the spaces of a name, so those stay outside them.
                    kept.iter().map(|cell| cell.replace(cell.trim(), &format!("{quote}{}{quote}", cell.trim()))).collect::<Vec<_>>().join(",") + ending
                });
                let text = format!("event_time,arrival_time,key,value,source\n{}", lines.collect::<String>());
                read(&Input::text("t.csv", text, 0).into(), &options).map_err(|error| error.to_string()).map(|Trace { stream, warnings, notes, .. }| {
                    let keys: Vec<_> = stream.keys.iter().map(String::from).collect();
                    (stream.rows.iter().collect::<Vec<_>>(), stream.lines.clone(), keys, stream.schema.sources.clone(), warnings, notes)
                })
            });
            prop_assert_eq!(plain, quoted);
        }

        /// Lines that end in CR alone make no blocks, so this holds the two ways of reading JSON to each other.
        #[test]
        fn line_endings_change_nothing_in_json(
            rows in prop::collection::vec((prop::sample::select(&JSON_VALUES[..]), 0..60usize), 1..30),
            (ending, skips) in (prop::sample::select(&["\n", "\r\n"][..]), any::<bool>()),
        ) {
            let mut options = Options { unit: Some(1_000_000), skip_bad_rows: skips, purpose: Purpose::RunInline, ..Options::default() };
            options.columns[Role::Value] = Some("in.value".into());
            let [in_blocks, parsed] = [ending, "\r"].map(|ending| {
                let lines = rows.iter().enumerate().map(|(index, (odd, place))| {
                    let mut cells = [&(1000 - index).to_string(), "7", "\" k\"", "[true, \"x\"]", "{\"value\": -2.5}", "3"].map(String::from);
                    cells.iter_mut().skip(*place).take(1).for_each(|cell| *cell = odd.to_string());
                    let [time, arrival, key, other, inner, source] = cells;
                    format!("{{\"event_time\":{time},\"arrival_time\": {arrival},\"key\":{key},\"other\":{other},\"in\":{inner},\"source\":{source}}}{ending}")
                });
                let text = lines.collect::<String>();
                read(&Input::text("t.jsonl", text, 0).into(), &options).map_err(|error| error.to_string()).map(|Trace { stream, warnings, notes, .. }| {
                    let keys: Vec<_> = stream.keys.iter().map(String::from).collect();
                    (stream.rows.iter().collect::<Vec<_>>(), stream.lines.clone(), keys, stream.schema.sources.clone(), warnings, notes)
                })
            });
            prop_assert_eq!(in_blocks, parsed);
        }

        #[test]
        fn what_the_csv_crate_writes_is_read_back(
            rows in prop::collection::vec((any::<i64>(), "[a,;\"\n ü|]{0,6}", -1e9..1e9f64), 1..6),
            quotes_all in any::<bool>(),
            separator in prop::sample::select(&b",;\t|"[..]),
        ) {
            let quoting = if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
            let is_quoted = |key: &str| quotes_all || key.contains(['"', '\n', separator.into()]);
            let mut writer = csv::WriterBuilder::new().quote_style(quoting).delimiter(separator).from_writer(Vec::new());
            writer.write_record(["event_time", "arrival_time", "key", "value"]).unwrap();
            rows.iter().for_each(|(time, key, value)| writer.serialize((time, 0, key, value)).unwrap());
            let options = Options { unit: Some(1), ..Options::default() };
            let stream = read(&Input::text("t.csv", writer.into_inner().unwrap(), 0).into(), &options).unwrap().stream;
            let got: Vec<_> = stream.rows.iter().map(|row| (row.time, stream.keys.get(row.key), row.value)).collect();
            prop_assert_eq!(got, rows.iter().map(|(time, key, value)| (*time, if is_quoted(key) { key } else { key.trim() }.into(), *value)).collect::<Vec<_>>());
        }
    }
}
