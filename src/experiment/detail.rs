//! The rows of the files that `--detail` adds. They may outgrow memory, so runs leave them in a spool file.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use straggler_core::error::Result;
use straggler_core::operator::{Emission, EmissionKind, Fate};
use straggler_core::query::{Value, Window};
use straggler_core::score::Scored;
use straggler_core::time::Nanos;
use straggler_trace::table::{self, Table};

use super::spool::{Appender, Piece, Spool, spool_failed};
use super::trial::{Monitor, Trial};
use crate::scenario::Entry;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DetailFile {
    Emissions,
    Events,
    Windows,
}

impl DetailFile {
    pub const ALL: [Self; 3] = [Self::Emissions, Self::Events, Self::Windows];

    pub fn name(self) -> &'static str {
        ["emissions.csv", "events.csv", "windows.csv"][self as usize]
    }

    /// A bar has more fields than its close, and its error is that of the worst.
    pub fn header(self, has_bars: bool) -> String {
        let (columns, of_bars) = match self {
            Self::Emissions => ("key,start_ns,end_ns,at_ns,kind,revision,value,truth", ",open,high,low,volume"),
            Self::Events => {
                ("row,event_time_ns,arrival_time_ns,source,key,value,volume,id,sequence,fate,processed_ns", "")
            }
            Self::Windows => (
                "key,start_ns,end_ns,scored,first_at_ns,first_value,final_value,truth,correction_count,last_corrected_ns,overdue",
                ",first_error,final_error",
            ),
        };
        let interval = match self {
            // A bar has no interval, and has these two columns already.
            Self::Emissions if !has_bars => ",low,high",
            Self::Emissions | Self::Events => "",
            Self::Windows => ",first_low,first_high",
        };
        format!("variant,setting,replication,{columns}{}{interval}", if has_bars { of_bars } else { "" })
    }
}

/// Where in a spool one run's rows of each [`DetailFile`] are.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Detail {
    pub pieces: [Vec<Piece>; 3],
    #[serde(skip)]
    pub spool: Option<Spool>,
}

impl Detail {
    pub fn copy(&self, file: DetailFile, sink: &mut dyn Write) -> io::Result<()> {
        let pieces = &self.pieces[file as usize];
        self.spool.iter().try_for_each(|spool| pieces.iter().try_for_each(|piece| spool.copy(*piece, sink)))
    }
}

/// How the runs of a comparison keep their detail.
pub(super) struct DetailWriter {
    pub spool: Spool,
    pub has_bars: bool,
    pub windows_only: bool,
}

/// What a consumer has been told of one window.
struct Received {
    first: Emission,
    final_value: Option<Value>,
    corrections: u64,
    last_at: Nanos,
}

impl DetailWriter {
    /// Scores a setting, and spools each emission, each event's fate and each window's outcome.
    pub fn run(&self, trial: &Trial<'_>, entry: &Entry, monitor: &Monitor) -> Result<(Scored, Detail)> {
        let lead = [&trial.variant.label, &entry.setting.label, &trial.replication.to_string()];
        let mut rows = RunRows {
            trial,
            has_bars: self.has_bars,
            lead: lead.map(|cell| table::text(cell).into()),
            tables: DetailFile::ALL.map(|_| Table::new(Appender { spool: &self.spool, pieces: Vec::new() })),
        };
        let mut fates = vec![Fate::Dropped; trial.stream.rows.len()];
        let mut received = IndexMap::<Window, Received>::new();
        let scored = trial.scored(entry, trial.simulate(entry)?.watched(), monitor, |progress| {
            progress.handled.iter().for_each(|event| fates[event.row] = event.fate);
            for emission in progress.emissions {
                let window = received.entry(emission.window.identity()).and_modify(|window| window.corrections += 1);
                let window = window.or_insert_with(|| Received {
                    first: emission.clone(),
                    final_value: None,
                    corrections: 0,
                    last_at: emission.at,
                });
                (window.final_value, window.last_at) = (emission.value.clone(), emission.at);
                if !self.windows_only {
                    rows.add_emission(emission, window.corrections)?;
                }
            }
            Ok(())
        })?;
        for (window, truth) in &trial.truth.windows {
            rows.add_window(window, Some(truth), received.get(&window.identity()), &scored)?;
        }
        for spurious in received.values().filter(|received| trial.truth.find(&received.first.window).is_none()) {
            rows.add_window(&spurious.first.window, None, Some(spurious), &scored)?;
        }
        if !self.windows_only {
            let reads = trial.reads(entry, monitor)?;
            for (row, fate) in fates.into_iter().enumerate() {
                rows.add_event(row, fate, reads.time_of(row))?;
            }
        }
        let [emissions, events, windows] = rows.tables.map(|table| table.finish().map_err(spool_failed));
        let pieces = [emissions?.pieces, events?.pieces, windows?.pieces];
        Ok((scored, Detail { pieces, spool: Some(self.spool.clone()) }))
    }
}

/// One run's rows, with a table for each [`DetailFile`].
struct RunRows<'a> {
    trial: &'a Trial<'a>,
    has_bars: bool,
    lead: [String; 3],
    tables: [Table<Appender<'a>>; 3],
}

impl RunRows<'_> {
    fn add<'c>(&mut self, file: DetailFile, cells: impl IntoIterator<Item = &'c String>) -> Result<()> {
        // Mapping shortens the cells' lifetime to that of the lead.
        let cells = cells.into_iter().map(|cell| cell.as_str());
        self.tables[file as usize].row(self.lead.iter().map(String::as_str).chain(cells)).map_err(spool_failed)
    }

    fn add_emission(&mut self, emission: &Emission, revision: u64) -> Result<()> {
        let window = &emission.window;
        let value = emission.value.as_ref();
        let cells = [
            emission.at.to_string(),
            emission.kind.name().into(),
            revision.to_string(),
            main_cell(value),
            main_cell(self.trial.truth.value(window)),
        ];
        let [low, high] = interval_cells(Some(emission));
        let last = match value.and_then(Value::bar) {
            Some(bar) => bar.map(|field| table::number(Some(field))).into(),
            None if self.has_bars => vec![String::new(), high, low, String::new()],
            None => vec![low, high],
        };
        self.add(DetailFile::Emissions, window_cells(self.trial, window).iter().chain(&cells).chain(&last))
    }

    fn add_window(
        &mut self,
        window: &Window,
        truth: Option<&Value>,
        received: Option<&Received>,
        scored: &Scored,
    ) -> Result<()> {
        let Self { trial, has_bars, .. } = *self;
        let is_flushed = received.is_some_and(|received| received.first.kind == EmissionKind::Flush);
        let is_long_open = trial.truth.latency(window.end(), scored.stopped_at) > scored.overdue_after;
        let is_overdue = is_flushed && trial.scope.includes(window) && is_long_open;
        let first = received.and_then(|received| received.first.value.as_ref());
        let last = received.and_then(|received| received.final_value.as_ref());
        let time = |time: Option<Nanos>| time.map(|time| time.to_string()).unwrap_or_default();
        let cells = [
            (is_overdue || (trial.scope.includes(window) && !is_flushed)).to_string(),
            time(received.map(|received| received.first.at)),
            main_cell(first),
            main_cell(last),
            main_cell(truth),
            received.map_or(0, |received| received.corrections).to_string(),
            time(received.filter(|received| received.corrections > 0).map(|received| received.last_at)),
            is_overdue.to_string(),
        ];
        let errors = [first, last].map(|got| match (got, truth) {
            (Some(got), Some(truth)) if !is_overdue => table::number(Some(got.error(truth))),
            (None, None) => String::new(),
            _ => "1".into(),
        });
        let errors = errors.iter().filter(|_| has_bars);
        let interval = interval_cells(received.map(|received| &received.first));
        self.add(DetailFile::Windows, window_cells(trial, window).iter().chain(&cells).chain(errors).chain(&interval))
    }

    fn add_event(&mut self, index: usize, fate: Fate, read_at: Nanos) -> Result<()> {
        let stream = &*self.trial.stream;
        let row = stream.rows.at(index);
        let cells = [
            index.to_string(),
            row.time.to_string(),
            row.arrival.to_string(),
            table::text(stream.source(index)).into(),
            table::text(&stream.keys.get(row.key)).into(),
            table::number(Some(row.value)),
            table::number(stream.volumes.get(index).copied()),
            table::text(&stream.id(index)).into(),
            stream.sequences.get(index).map_or(String::new(), i64::to_string),
            fate.name().into(),
            read_at.to_string(),
        ];
        self.add(DetailFile::Events, &cells)
    }
}

fn main_cell(value: Option<&Value>) -> String {
    table::number(value.map(|value| value.number()))
}

fn interval_cells(emission: Option<&Emission>) -> [String; 2] {
    let interval = emission.and_then(|emission| emission.interval.as_deref());
    [interval.map(|interval| interval.low), interval.map(|interval| interval.high)].map(table::number)
}

fn window_cells(trial: &Trial<'_>, window: &Window) -> [String; 3] {
    [table::text(&trial.stream.keys.get(window.key_id())).into(), window.start().to_string(), window.end().to_string()]
}
