//! A stream's rows in memory.

use std::io::{self, Write};
use std::ops::Range;

use crate::time::{MILLISECOND, Nanos};

/// What every event has. The optional columns lie beside it, so that plain streams stay small.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Row {
    pub time: Nanos,
    pub arrival: Nanos,
    pub value: f64,
    pub key: u32,
    pub source: u32,
}

impl Row {
    pub fn delay(&self) -> i128 {
        i128::from(self.arrival) - i128::from(self.time)
    }
}

/// A row whose times are whole milliseconds within some weeks of an origin, as in most exports.
#[derive(Debug, Clone, Copy)]
struct Narrow {
    time: i32,
    arrival: i32,
    /// The upper half of the value's bits. That is all of a whole number up to two million.
    upper_value: u32,
    key: u16,
    source: u16,
}

impl Narrow {
    /// It is wrong for a row that does not [fit](Self::fits).
    #[inline(always)]
    fn of(row: Row, origin: Nanos) -> Self {
        let [time, arrival] = [row.time, row.arrival].map(|time| (time.wrapping_sub(origin) / MILLISECOND) as i32);
        let upper_value = (row.value.to_bits() >> 32) as u32;
        Self { time, arrival, upper_value, key: row.key as u16, source: row.source as u16 }
    }

    #[inline(always)]
    fn fits(self, row: Row, origin: Nanos) -> bool {
        let is_exact = |millis: i32, time| origin.checked_add(Nanos::from(millis) * MILLISECOND) == Some(time);
        is_exact(self.time, row.time) & is_exact(self.arrival, row.arrival) & ((row.key | row.source) >> 16 == 0)
    }

    #[inline(always)]
    fn row(self, origin: Nanos, lower_value: u32) -> Row {
        let [time, arrival] = [self.time, self.arrival].map(|millis| origin + Nanos::from(millis) * MILLISECOND);
        let value = f64::from_bits(u64::from(self.upper_value) << 32 | u64::from(lower_value));
        Row { time, arrival, value, key: self.key.into(), source: self.source.into() }
    }
}

/// Fresh memory costs as much as parsing, so rows are kept narrow up to the first that does not fit.
#[derive(Debug, Clone, Default)]
pub struct Rows {
    origin: Nanos,
    narrow: Vec<Narrow>,
    /// The lower half of each narrow row's value. Past its end they are all zero.
    lower_values: Vec<u32>,
    rest: Vec<Row>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.narrow.len() + self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.narrow[..]) + size_of_val(&self.lower_values[..]) + size_of_val(&self.rest[..])
    }

    /// The row at an index below the length.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Row {
        match self.narrow.get(index) {
            Some(narrow) => narrow.row(self.origin, self.lower_value(index)),
            None => self.rest[index - self.narrow.len()],
        }
    }

    #[inline(always)]
    fn lower_value(&self, index: usize) -> u32 {
        self.lower_values.get(index).copied().unwrap_or(0)
    }

    /// Calls `visit` with each row's event time and arrival. It is faster than [`Self::iter`].
    #[inline]
    pub(super) fn for_each_time(&self, mut visit: impl FnMut(Nanos, Nanos)) {
        let narrow = self.narrow.iter().map(|narrow| narrow.row(self.origin, 0));
        narrow.chain(self.rest.iter().copied()).for_each(|row| visit(row.time, row.arrival));
    }

    pub fn get(&self, index: usize) -> Option<Row> {
        (index < self.len()).then(|| self.at(index))
    }

    pub fn last(&self) -> Option<Row> {
        self.get(self.len().checked_sub(1)?)
    }

    pub fn range(&self, indices: Range<usize>) -> impl Iterator<Item = Row> {
        indices.map(|index| self.at(index))
    }

    pub fn iter(&self) -> impl Iterator<Item = Row> {
        self.range(0..self.len())
    }

    /// How many rows have arrived by `time`, once they are in arrival order.
    pub fn arrived_by(&self, time: Nanos) -> usize {
        self.narrow.partition_point(|narrow| narrow.row(self.origin, 0).arrival <= time)
            + self.rest.partition_point(|row| row.arrival <= time)
    }

    #[inline]
    pub fn push(&mut self, row: Row) {
        if self.rest.is_empty() { self.extend(&[row]) } else { self.rest.push(row) }
    }

    #[inline]
    pub fn extend(&mut self, rows: &[Row]) {
        if let (true, [first, ..]) = (self.is_empty(), rows) {
            self.origin = first.arrival;
        }
        let taken = if self.rest.is_empty() { self.extend_narrow(rows) } else { 0 };
        self.rest.extend_from_slice(&rows[taken..]);
    }

    /// Takes the rows up to the first that does not fit, and gives how many those are.
    #[inline]
    fn extend_narrow(&mut self, rows: &[Row]) -> usize {
        let origin = self.origin;
        let before = self.narrow.len();
        // A loop with no way out is much faster, so the rows that do not fit are taken back afterwards.
        let mut all_fit = true;
        let mut lower_bits = 0;
        self.narrow.extend(rows.iter().map(|&row| {
            let narrow = Narrow::of(row, origin);
            all_fit &= narrow.fits(row, origin);
            lower_bits |= row.value.to_bits() as u32;
            narrow
        }));
        let fits = |row: &&Row| Narrow::of(**row, origin).fits(**row, origin);
        let taken = if all_fit { rows.len() } else { rows.iter().take_while(fits).count() };
        self.narrow.truncate(before + taken);
        if lower_bits != 0 {
            self.lower_values.resize(before, 0);
            self.lower_values.extend(rows[..taken].iter().map(|row| row.value.to_bits() as u32));
        }
        taken
    }

    /// Writes bytes that differ for any other rows.
    pub fn write(&self, sink: &mut impl Write) -> io::Result<()> {
        sink.write_all(&[self.origin, self.narrow.len() as i64].map(i64::to_le_bytes).concat())?;
        for (index, &Narrow { time, arrival, upper_value, key, source }) in self.narrow.iter().enumerate() {
            let names = u32::from(key) << 16 | u32::from(source);
            let words = [time.cast_unsigned(), arrival.cast_unsigned(), self.lower_value(index), upper_value, names];
            sink.write_all(words.map(u32::to_le_bytes).as_flattened())?;
        }
        self.rest.iter().try_for_each(|&Row { time, arrival, value, key, source }| {
            let names = u64::from(key) << 32 | u64::from(source);
            let words = [time.cast_unsigned(), arrival.cast_unsigned(), value.to_bits(), names];
            sink.write_all(words.map(u64::to_le_bytes).as_flattened())
        })
    }

    pub fn truncate(&mut self, length: usize) {
        self.rest.truncate(length.saturating_sub(self.narrow.len()));
        self.narrow.truncate(length);
        self.lower_values.truncate(length);
    }
}

impl FromIterator<Row> for Rows {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut all = Self::default();
        rows.into_iter().for_each(|row| all.push(row));
        all
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(500))]
        #[test]
        fn rows_of_either_width_come_back_as_they_went_in(
            origin in prop::sample::select(&[Nanos::MIN, -7, 1_700_000_000_000_000_000, Nanos::MAX][..]),
            fields in prop::collection::vec([0..40usize, 0..40, 0..40, 0..40], 0..12),
            length in 0..12usize,
        ) {
            let edge = Nanos::from(i32::MAX) * MILLISECOND;
            let rare = [1, edge, edge + MILLISECOND, -edge - MILLISECOND, -edge - 2 * MILLISECOND, Nanos::MIN];
            let time = |pick: usize| origin.saturating_add(rare.get(pick).copied().unwrap_or((pick as Nanos - 20) * MILLISECOND));
            let number = |pick: usize| [65_535, 65_536].get(pick).copied().unwrap_or(pick as u32);
            let row = |&[a, b, key, source]: &[usize; 4]| Row { time: time(a), arrival: time(b), value: a as f64 / [1.0, 10.0][b % 2], key: number(key), source: number(source) };
            let mut plain: Vec<_> = fields.iter().map(row).collect();
            plain.sort_by_key(|row| row.arrival);
            let mut rows: Rows = plain.iter().copied().take(length / 2).collect();
            plain.get(length / 2..).unwrap_or_default().chunks(3).for_each(|chunk| rows.extend(chunk));
            prop_assert_eq!(rows.arrived_by(origin), plain.iter().filter(|row| row.arrival <= origin).count());
            rows.truncate(length);
            plain.truncate(length);
            prop_assert_eq!(rows.iter().collect::<Vec<_>>(), plain);
        }
    }
}
