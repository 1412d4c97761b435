//! Turns rows into the events of a stream.

use std::ops::{ControlFlow, Range};

use indexmap::IndexSet;
use straggler_core::error::{Result, quoted};
use straggler_core::limits;
use straggler_core::stream::{Heartbeat, Keys, Names, Row, Stream};
use straggler_core::time::Nanos;
use straggler_core::units::counted;
use straggler_host::MEMORY;

use crate::batch::{Batch, Cells, quoted_cell};
use crate::cell::{self, Fault};
use crate::infer::number::is_missing;
use crate::infer::survey::Marks;
use crate::infer::time_column::{TimeColumn, unit_name};
use crate::infer::zones::{self, Seen};
use crate::irregularities::Irregularities;
use crate::options::{Purpose, remedy};
use crate::plain_rows::{Numbering, PlainRows};
use crate::role::Role;
use crate::sink::Visitor;
use crate::text::apostrophes;
use crate::values::ValueUse;
use crate::{Offsets, Reading, order, repeats, stretch};

pub(crate) struct Collector<'a> {
    reading: &'a Reading<'a>,
    clocks: [TimeColumn; 2],
    decimals: Marks,
    stream: Stream,
    keys: Numbering,
    sources: Numbering,
    ids: Numbering,
    keeps_lines: bool,
    notes: IndexSet<String>,
    irregularities: Irregularities,
    /// The line at which it stopped, because the survey has to reach it first.
    pub unsurveyed: Option<u64>,
}

pub(crate) struct Collected {
    pub stream: Stream,
    pub skipped: u64,
    pub offsets: Option<Offsets>,
    pub has_tombstones: bool,
}

impl Visitor for Collector<'_> {
    /// A column at a time is much faster. The rows that are in any doubt are taken one by one, in their turn.
    fn batch(&mut self, batch: &Batch<'_>) -> Result<ControlFlow<()>> {
        let seen = self.stamps_seen();
        let mut plain =
            PlainRows::read(batch, &mut self.clocks, &self.decimals, self.reading.options.values == ValueUse::Names);
        let mut doubtful = std::mem::take(&mut plain.doubtful);
        // A row that is then skipped must not count as evidence of its column's zones.
        let may_mislead = !doubtful.is_empty() && self.stamps_seen() != seen;
        if may_mislead || (self.stream.messages() + batch.len()) as u64 > limits::EVENTS.most {
            self.forget_stamps_since(seen);
            doubtful = (0..batch.len()).collect();
        }
        let mut start = 0;
        for row in doubtful.into_iter().chain([batch.len()]) {
            let before = self.stream.messages();
            self.take_plain(batch, &mut plain, start..row);
            if let Some(&line) = batch.lines.get(row) {
                let cells = batch.cells(row);
                let seen = self.stamps_seen();
                if let Err((role, fault)) = self.take(line, &cells) {
                    self.forget_stamps_since(seen);
                    self.refuse(line, role, &cells[role], fault)?;
                }
            }
            let line = batch.lines.get(row).or(batch.lines.last()).copied().unwrap_or(0);
            self.stream.check_growth(before, MEMORY).map_err(|refusal| self.reading.error(line, refusal))?;
            if self.unsurveyed.is_some() {
                return Ok(ControlFlow::Break(()));
            }
            start = row + 1;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn unusable(&mut self, line: u64, why: String) -> Result<()> {
        if !self.reading.options.skip_bad_rows {
            return Err(self.reading.unusable(line, &why));
        }
        self.irregularities.skipped.add(line, || why);
        Ok(())
    }

    fn ignored(&mut self, line: u64, what: &'static str) {
        self.irregularities.ignored.entry(what).or_default().add(line, String::new);
    }

    fn note(&mut self, note: String) {
        self.notes.insert(note);
    }

    fn left_out(&mut self, line: u64, cell: &dyn Fn() -> String) {
        self.irregularities.left_out.add(line, cell);
    }
}

impl<'a> Collector<'a> {
    pub fn new(reading: &'a Reading<'a>, clocks: [TimeColumn; 2], decimals: Marks) -> Result<Self> {
        let mut sources = Numbering::default();
        sources.names = reading.options.sources.iter().map(String::as_str).collect();
        // Rows that may be repeats, or have offsets, are found again by their lines.
        let keeps_lines = reading.options.purpose.keeps_lines() || reading.has(Role::Id) || order::is_wanted(reading)?;
        Ok(Self {
            reading,
            clocks,
            decimals,
            stream: Default::default(),
            keys: Default::default(),
            sources,
            ids: Default::default(),
            keeps_lines,
            notes: Default::default(),
            irregularities: Default::default(),
            unsurveyed: None,
        })
    }

    fn stamps_seen(&self) -> [Seen; 2] {
        self.clocks.each_ref().map(|clock| clock.zones.seen)
    }

    fn forget_stamps_since(&mut self, before: [Seen; 2]) {
        self.clocks.iter_mut().zip(before).for_each(|(clock, seen)| clock.zones.seen = seen);
    }

    fn take_plain(&mut self, batch: &Batch<'_>, plain: &mut PlainRows, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let rows = &mut plain.rows[range.clone()];
        self.keys.number(batch.column(Role::Key), range.clone(), rows.iter_mut().map(|row| &mut row.key));
        self.sources.number(batch.column(Role::Source), range.clone(), rows.iter_mut().map(|row| &mut row.source));
        self.stream.rows.extend(rows);
        self.stream.volumes.extend(plain.volumes.get(range.clone()).unwrap_or_default());
        self.stream.sequences.extend(plain.sequences.get(range.clone()).unwrap_or_default());
        if self.keeps_lines {
            self.stream.lines.extend(&batch.lines[range.clone()]);
        }
        if self.reading.has(Role::Id) {
            range.for_each(|row| self.take_id(&batch.text(row, Role::Id.slot())));
        }
    }

    fn take_id(&mut self, cell: &[u8]) {
        let is_blank = is_missing(String::from_utf8_lossy(cell).trim());
        self.stream.ids.push(if is_blank { Stream::NO_ID } else { self.ids.of_text(cell) });
    }

    /// Reads every cell before it keeps any, so that a skipped row leaves nothing behind.
    fn take(&mut self, line: u64, cells: &Cells<'_>) -> Result<(), (Role, Fault)> {
        let cell = |role: Role| &*cells[role];
        let reading = self.reading;
        let times = self.time(line, Role::EventTime, cell(Role::EventTime))?;
        let arrivals = self.time(line, Role::ArrivalTime, cell(Role::ArrivalTime))?;
        let [time, arrival] = zones::likeliest(times, arrivals, self.stream.rows.last().map(|last| last.arrival));
        if reading.has(Role::Heartbeat)
            && cell::flag(cell(Role::Heartbeat)).map_err(|fault| (Role::Heartbeat, fault))?
        {
            self.stream.heartbeats.push(Heartbeat { time, arrival, source: self.sources.of_text(cell(Role::Source)) });
            return Ok(());
        }
        let value = self.value(line, Role::Value, cell(Role::Value))?;
        let volume = self.value(line, Role::Volume, cell(Role::Volume))?;
        if reading.has(Role::Sequence) {
            let number = cell::sequence(cell(Role::Sequence), self.decimals[Role::Sequence]);
            self.stream.sequences.push(number.map_err(|fault| (Role::Sequence, fault))?);
        }
        if reading.has(Role::Volume) {
            self.stream.volumes.push(volume);
        }
        if reading.has(Role::Id) {
            self.take_id(cell(Role::Id));
        }
        if self.keeps_lines {
            self.stream.lines.push(line);
        }
        if time == 0 || arrival == 0 {
            let role = if time == 0 { Role::EventTime } else { Role::ArrivalTime };
            self.irregularities
                .stamped_zero
                .add(line, || format!("{}!={}", reading.name(role), String::from_utf8_lossy(cell(role))));
        }
        let key = self.keys.of_text(cell(Role::Key));
        let source = self.sources.of_text(cell(Role::Source));
        self.stream.rows.push(Row { time, arrival, value, key, source });
        Ok(())
    }

    /// The earliest and the latest moment that a cell may mean.
    ///
    /// A unit that the user gave stands. One that was inferred does not decide against a row in silence.
    fn time(&mut self, line: u64, role: Role, cell: &[u8]) -> Result<[Nanos; 2], (Role, Fault)> {
        let clock = &mut self.clocks[role];
        let irregularities = &mut self.irregularities;
        let which = || format!("{} in {}", quoted(&String::from_utf8_lossy(cell)), self.reading.column(role));
        let stray =
            |unit, taken| format!("{} looks like {}, and was read as {}", which(), unit_name(unit), unit_name(taken));
        let time = match clock.read(cell) {
            Ok(time) => time,
            Err(Fault::StrayUnit { as_column: Some(time), unit, .. }) if !clock.is_inferred => {
                irregularities.stray_units.add(line, || stray(unit, clock.unit.unwrap_or(unit)));
                time
            }
            Err(Fault::StrayUnit { as_own, unit, .. }) if self.reading.options.purpose == Purpose::Profile => {
                irregularities.stray_units.add(line, || stray(unit, unit));
                as_own
            }
            Err(Fault::Rounded(time)) => {
                irregularities.rounded.add(line, which);
                time
            }
            Err(Fault::Skipped(time)) => {
                irregularities.in_skipped_hour.add(line, which);
                time
            }
            Err(Fault::Repeated(both)) => {
                irregularities.in_repeated_hour.add(line, which);
                return Ok(both);
            }
            Err(fault) => return Err((role, fault)),
        };
        Ok([time; 2])
    }

    fn value(&mut self, line: u64, role: Role, cell: &[u8]) -> Result<f64, (Role, Fault)> {
        if !self.reading.has(role) {
            return Ok(1.0);
        }
        let options = self.reading.options;
        let read =
            if role == Role::Value && options.values == ValueUse::Names { cell::name_as_value } else { cell::value };
        read(cell, self.decimals[role]).or_else(|fault| match fault {
            Fault::Missing if options.values == ValueUse::Unused && !options.skip_bad_rows => {
                self.irregularities.valueless.add(line, || format!("{} is empty", self.reading.column(role)));
                // A description leaves it out. A handler needs some number, though it only counts the event.
                Ok(if options.purpose == Purpose::Profile { f64::NAN } else { 1.0 })
            }
            fault => Err((role, fault)),
        })
    }

    fn refuse(&mut self, line: u64, role: Role, cell: &[u8], fault: Fault) -> Result<()> {
        let text = quoted_cell(&String::from_utf8_lossy(cell));
        let column = self.reading.column(role);
        let why = match fault {
            Fault::Missing if cell.is_empty() => format!("{column} is missing. Fill it in"),
            Fault::Missing => format!("{column} is missing ({text}). Fill it in"),
            Fault::Unsurveyed => {
                self.unsurveyed = Some(line);
                return Ok(());
            }
            Fault::Rounded(_) | Fault::Repeated(_) | Fault::Skipped(_) => {
                unreachable!("such a time is taken, with a remark")
            }
            Fault::Unusable(cause) => format!("{text} in {column} {cause}"),
            Fault::Conflict(cause) => return Err(self.reading.error(line, format!("{text} in {column} {cause}"))),
            Fault::StrayUnit { unit, .. } => format!(
                "mixed units: {text} in {column} looks like {}, unlike the rest of the column. Convert it",
                unit_name(unit)
            ),
        };
        self.unusable(line, why)
    }

    /// Where each source's numbers start is configuration, like the list of sources. Unless it is given, they count
    /// from 0 or from 1 if the file has that number, and else from each source's least, as in an excerpt of a log.
    fn first_sequence(&self, notes: &mut Vec<String>) -> Vec<i64> {
        let mut least = vec![i64::MAX; self.stream.schema.sources.len()];
        for (row, &number) in self.stream.rows.iter().zip(&self.stream.sequences) {
            least[row.source as usize] = number.min(least[row.source as usize]);
        }
        let given = self.reading.options.first_sequence;
        let usual = least.iter().copied().min().filter(|least| (0..=1).contains(least));
        if given.is_none() && usual != Some(0) {
            let start = usual.map_or("each source's least".into(), |first| first.to_string());
            notes.push(format!("sequence numbers are taken to start at {start}; `first_sequence` sets that"));
        }
        given.or(usual).map_or(least, |first| vec![first; self.stream.schema.sources.len()])
    }

    pub fn finish(mut self, notes: &mut Vec<String>, warnings: &mut Vec<String>) -> Result<Collected> {
        let reading = self.reading;
        if self.stream.rows.is_empty() {
            return Err(reading.error_in_all(self.irregularities.why_no_events(&reading.places)));
        }
        notes.extend(std::mem::take(&mut self.notes));
        self.irregularities.tell(&reading.places, notes, warnings);
        let offsets = order::apply(reading, &mut self.stream, notes)?;
        notes.extend(stretch::keep(reading, self.clocks[Role::ArrivalTime].unit, &mut self.stream)?);
        if !self.stream.heartbeats.is_empty() {
            let rows = counted(self.stream.heartbeats.len() as u64, "row");
            let column = reading.column(Role::Heartbeat);
            notes.push(format!("{column} marks {rows} as heartbeats and not events"));
        }
        for (role, names) in [(Role::Source, &self.sources.names), (Role::Key, &self.keys.names)] {
            let is_padded = |name: &&str| name.trim() != *name && names.find(name.trim().as_bytes()).is_some();
            warnings.extend(names.iter().find(is_padded).map(|name| {
                let [padded, plain, column] = [name, name.trim(), reading.name(role)].map(quoted);
                format!(
                    "{padded} and {plain} in {column} are two names, as spaces count. If they are one, trim the column"
                )
            }));
        }
        self.stream.schema.sources = self.sources.names.iter().map(Into::into).collect();
        self.stream.keys = Keys::from(std::mem::take(&mut self.keys.names));
        self.stream.id_names = std::mem::take(&mut self.ids.names);
        let listed = Names::from_iter(reading.options.sources.iter().map(String::as_str)).len();
        if reading.may_be_own_csv() && apostrophes::remove(&mut self.stream, listed) {
            notes.push(
                "a name such as `'=b` is read as `=b`: the apostrophe only keeps a spreadsheet from running it".into(),
            );
        }
        self.stream.schema.has_ids = reading.has(Role::Id);
        self.stream.schema.has_heartbeats = reading.has(Role::Heartbeat);
        if reading.has(Role::Sequence) {
            self.stream.schema.first_sequence = self.first_sequence(notes);
        }
        let mut stream = self.stream;
        stream.seal(MEMORY).map_err(|refusal| reading.error_in_all(refusal))?;
        if reading.has(Role::Id) && reading.options.columns[Role::Id].is_none() {
            notes.extend(repeats::keep_apart(reading, &mut stream)?);
        }
        if let repeats @ 1.. = stream.repeats.iter().filter(|repeat| **repeat).count() {
            let rows = counted(repeats as u64, "row");
            let said = format!("{} repeats in {rows}, and the truth counts each id once", reading.column(Role::Id));
            if repeats * 2 > stream.rows.len() {
                warnings
                    .push(format!("{said}. If it is not the id of an event, turn it off with {}", remedy("id", "")));
            } else {
                notes.push(said);
            }
        }
        // A unit that the user gave says that these numbers are times as they stand.
        let has_given_unit = self.clocks.iter().any(|clock| clock.unit.is_some() && !clock.is_inferred);
        let mut doubts = Vec::from_iter(self.irregularities.zeros(reading, &stream));
        if has_given_unit {
            warnings.append(&mut doubts);
        }
        doubts.extend(zones::doubt(reading, &self.clocks, &stream));
        if let Some(doubt) = doubts.first().filter(|_| reading.options.purpose != Purpose::Profile) {
            return Err(reading.error_in_all(doubt.clone()));
        }
        warnings.extend(doubts.into_iter().chain(zones::idle_zone(reading, &self.clocks)));
        (stream.begin, stream.finish) = (stream.rows.at(0).arrival, stream.stop(0));
        let has_tombstones = self.irregularities.ignored.contains_key("tombstone");
        Ok(Collected { stream, skipped: self.irregularities.skipped.rows, offsets, has_tombstones })
    }
}
