//! Reads a batch a column at a time, as far as its cells are plain.

use std::ops::Range;

use straggler_core::limits;
use straggler_core::stream::{Names, Row};
use straggler_core::time::Nanos;

use crate::batch::{Batch, Column, Values};
use crate::cell;
use crate::infer::date::PlainStamp;
use crate::infer::number::Decimal;
use crate::infer::survey::Marks;
use crate::infer::time_column::TimeColumn;
use crate::role::Role;

/// The numbers of a batch. Names come later, because giving one a number cannot be taken back.
pub(crate) struct PlainRows {
    pub rows: Vec<Row>,
    /// This and the next are empty without a column.
    pub volumes: Vec<f64>,
    pub sequences: Vec<i64>,
    /// The rows, in order, that have a cell that needs a closer look. Their numbers here mean nothing.
    pub doubtful: Vec<usize>,
}

impl PlainRows {
    pub fn read(batch: &Batch<'_>, clocks: &mut [TimeColumn; 2], marks: &Marks, are_values_names: bool) -> Self {
        let length = |role| batch.column(role).map_or(0, |_| batch.len());
        let mut rows = vec![Row { time: 0, arrival: 0, value: 1.0, key: 0, source: 0 }; batch.len()];
        let mut volumes = vec![0.0; length(Role::Volume)];
        let mut sequences = vec![0; length(Role::Sequence)];
        let mut reader = Reader { batch, marks, doubtful: Vec::new() };
        reader.times(Role::EventTime, &mut clocks[0], rows.iter_mut().map(|row| &mut row.time));
        reader.times(Role::ArrivalTime, &mut clocks[1], rows.iter_mut().map(|row| &mut row.arrival));
        if are_values_names {
            reader.names_as_values(rows.iter_mut().map(|row| &mut row.value));
        } else {
            reader.values(Role::Value, rows.iter_mut().map(|row| &mut row.value));
        }
        reader.values(Role::Volume, volumes.iter_mut());
        reader.sequences(sequences.iter_mut());
        reader.heartbeats();
        let mut doubtful = reader.doubtful;
        doubtful.sort_unstable();
        doubtful.dedup();
        Self { rows, volumes, sequences, doubtful }
    }
}

struct Reader<'a> {
    batch: &'a Batch<'a>,
    marks: &'a Marks,
    doubtful: Vec<usize>,
}

impl<'a> Reader<'a> {
    /// The values of a role's column. Its nulls are in doubt.
    fn column(&mut self, role: Role) -> Option<&'a Values<'a>> {
        let column = self.batch.column(role)?;
        self.doubtful.extend((0..column.nulls.len()).filter(|&row| column.nulls[row]));
        Some(&column.values)
    }

    #[inline(always)]
    fn fill<'t, T: 't>(&mut self, targets: impl Iterator<Item = &'t mut T>, read: impl Iterator<Item = Option<T>>) {
        for (row, (target, read)) in targets.zip(read).enumerate() {
            match read {
                Some(read) => *target = read,
                None => self.doubt(row),
            }
        }
    }

    #[cold]
    fn doubt(&mut self, row: usize) {
        self.doubtful.push(row);
    }

    fn times<'t>(&mut self, role: Role, clock: &mut TimeColumn, targets: impl Iterator<Item = &'t mut Nanos>) {
        // A zero is counted.
        let plain = |time: Option<Nanos>| time.filter(|time| *time != 0);
        match self.column(role) {
            Some(Values::Text(texts)) => {
                self.fill(targets, texts.cells(0..self.batch.len()).map(|cell| plain(clock.read_plain(cell))))
            }
            Some(Values::Integers(counts)) => {
                let read = clock.count_reader();
                self.fill(targets, counts.iter().map(|&count| plain(read(count))))
            }
            Some(Values::Floats(numbers)) => {
                self.fill(targets, numbers.iter().map(|&number| plain(clock.read_float(number))))
            }
            Some(&Values::Times { ref nanos, is_local }) => self.fill(
                targets,
                nanos.iter().map(|&nanos| plain(clock.zones.place_plain(PlainStamp { nanos, is_local }))),
            ),
            None => {}
        }
    }

    fn values<'t>(&mut self, role: Role, targets: impl Iterator<Item = &'t mut f64>) {
        let mark: Option<Decimal> = self.marks[role];
        match self.column(role) {
            Some(Values::Text(texts)) => {
                self.fill(targets, texts.cells(0..self.batch.len()).map(|cell| cell::value(cell, mark).ok()))
            }
            Some(Values::Integers(numbers)) => self.fill(targets, numbers.iter().map(|&number| Some(number as f64))),
            Some(Values::Floats(numbers)) => {
                self.fill(targets, numbers.iter().map(|&number| (number.abs() <= limits::VALUE).then_some(number)))
            }
            Some(Values::Times { .. }) => self.doubtful.extend(0..self.batch.len()),
            None => {}
        }
    }

    fn names_as_values<'t>(&mut self, targets: impl Iterator<Item = &'t mut f64>) {
        let batch = self.batch;
        let slot = Role::Value.slot();
        let mark = self.marks[slot];
        if self.column(Role::Value).is_some() {
            self.fill(targets, (0..batch.len()).map(|row| cell::name_as_value(&batch.text(row, slot), mark).ok()));
        }
    }

    fn sequences<'t>(&mut self, targets: impl Iterator<Item = &'t mut i64>) {
        let batch = self.batch;
        let slot = Role::Sequence.slot();
        let mark = self.marks[slot];
        match self.column(Role::Sequence) {
            Some(Values::Integers(numbers)) => {
                self.fill(targets, numbers.iter().map(|&number| (number > i64::MIN).then_some(number)))
            }
            Some(_) => {
                self.fill(targets, (0..batch.len()).map(|row| cell::sequence(&batch.text(row, slot), mark).ok()))
            }
            None => {}
        }
    }

    /// A heartbeat is no event, and so is taken by itself.
    fn heartbeats(&mut self) {
        if let Some(column) = self.batch.column(Role::Heartbeat) {
            let is_event = |row: usize| matches!(cell::flag(&column.text(row, Role::Heartbeat.slot())), Ok(false));
            self.doubtful.extend((0..self.batch.len()).filter(|&row| !is_event(row)));
        }
    }
}

/// Gives each name a number, in the order in which they first come.
#[derive(Default)]
pub(crate) struct Numbering {
    pub names: Names,
    /// For a name that is a small whole number: its number, once it has one. It saves spelling it out.
    small: Vec<Option<u32>>,
}

impl Numbering {
    const SMALL: usize = 1 << 20;

    #[inline(always)]
    pub fn of_text(&mut self, cell: &[u8]) -> u32 {
        self.names.find(cell).unwrap_or_else(|| self.names.intern(&String::from_utf8_lossy(cell)))
    }

    #[inline(always)]
    fn of_integer(&mut self, name: i64) -> u32 {
        self.small.get(name as usize).copied().flatten().unwrap_or_else(|| self.of_new_integer(name))
    }

    fn of_new_integer(&mut self, name: i64) -> u32 {
        let number = self.of_text(name.to_string().as_bytes());
        if let Ok(name @ ..Self::SMALL) = usize::try_from(name) {
            self.small.resize(self.small.len().max(name + 1), None);
            self.small[name] = Some(number);
        }
        number
    }

    /// Without a column, every row has the empty name.
    #[inline]
    pub fn number<'t>(
        &mut self,
        column: Option<&Column<'_>>,
        rows: Range<usize>,
        targets: impl Iterator<Item = &'t mut u32>,
    ) {
        match column {
            Some(Column { values: Values::Text(texts), nulls }) if nulls.is_empty() => {
                targets.zip(texts.names(rows)).for_each(|(target, cell)| *target = self.of_text(cell))
            }
            Some(Column { values: Values::Integers(names), nulls }) if nulls.is_empty() => {
                targets.zip(&names[rows]).for_each(|(target, name)| *target = self.of_integer(*name))
            }
            Some(column) => {
                targets.zip(rows).for_each(|(target, row)| *target = self.of_text(&column.text(row, Role::Key.slot())))
            }
            None => {
                let blank = self.names.intern("");
                targets.for_each(|target| *target = blank);
            }
        }
    }
}
