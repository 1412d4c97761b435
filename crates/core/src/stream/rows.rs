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
#[repr(C, packed(4))]
struct Narrow {
    time: i32,
    arrival: i32,
    value: f64,
    key: u16,
    source: u16,
}

impl Narrow {
    #[inline(always)]
    fn of(row: Row, origin: Nanos) -> Option<Self> {
        let millis = |time: Nanos| {
            let since = time.checked_sub(origin)?;
            i32::try_from(since / MILLISECOND).ok().filter(|_| since % MILLISECOND == 0)
        };
        let (key, source) = (row.key.try_into().ok()?, row.source.try_into().ok()?);
        Some(Self { time: millis(row.time)?, arrival: millis(row.arrival)?, value: row.value, key, source })
    }

    #[inline(always)]
    fn row(self, origin: Nanos) -> Row {
        let [time, arrival] = [self.time, self.arrival].map(|millis| origin + Nanos::from(millis) * MILLISECOND);
        Row { time, arrival, value: self.value, key: self.key.into(), source: self.source.into() }
    }
}

/// Fresh memory costs as much as parsing, so rows are kept narrow up to the first that does not fit.
#[derive(Debug, Clone, Default)]
pub struct Rows {
    origin: Nanos,
    narrow: Vec<Narrow>,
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
        size_of_val(&self.narrow[..]) + size_of_val(&self.rest[..])
    }

    /// The row at an index below the length.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Row {
        match self.narrow.get(index) {
            Some(narrow) => narrow.row(self.origin),
            None => self.rest[index - self.narrow.len()],
        }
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
        self.narrow.partition_point(|narrow| narrow.row(self.origin).arrival <= time)
            + self.rest.partition_point(|row| row.arrival <= time)
    }

    #[inline]
    pub fn push(&mut self, row: Row) {
        self.extend(&[row]);
    }

    #[inline]
    pub fn extend(&mut self, rows: &[Row]) {
        if let (true, [first, ..]) = (self.is_empty(), rows) {
            self.origin = first.arrival;
        }
        let (origin, before) = (self.origin, self.narrow.len());
        if self.rest.is_empty() {
            self.narrow.extend(rows.iter().map_while(|row| Narrow::of(*row, origin)));
        }
        self.rest.extend_from_slice(&rows[self.narrow.len() - before..]);
    }

    /// Writes bytes that differ for any other rows.
    pub fn write(&self, sink: &mut impl Write) -> io::Result<()> {
        sink.write_all(&[self.origin, self.narrow.len() as i64].map(i64::to_le_bytes).concat())?;
        for &Narrow { time, arrival, value, key, source } in &self.narrow {
            let (names, value) = (u32::from(key) << 16 | u32::from(source), value.to_bits());
            let words = [time.cast_unsigned(), arrival.cast_unsigned(), value as u32, (value >> 32) as u32, names];
            sink.write_all(words.map(u32::to_le_bytes).as_flattened())?;
        }
        self.rest.iter().try_for_each(|&Row { time, arrival, value, key, source }| {
            let words = [
                time.cast_unsigned(),
                arrival.cast_unsigned(),
                value.to_bits(),
                u64::from(key) << 32 | u64::from(source),
            ];
            sink.write_all(words.map(u64::to_le_bytes).as_flattened())
        })
    }

    pub fn truncate(&mut self, length: usize) {
        self.rest.truncate(length.saturating_sub(self.narrow.len()));
        self.narrow.truncate(length);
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
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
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
            let row = |&[a, b, key, source]: &[usize; 4]| Row { time: time(a), arrival: time(b), value: 0.1 * a as f64, key: number(key), source: number(source) };
            let mut plain: Vec<_> = fields.iter().map(row).collect();
            plain.sort_by_key(|row| row.arrival);
            let mut rows: Rows = plain.iter().copied().collect();
            prop_assert_eq!(rows.arrived_by(origin), plain.iter().filter(|row| row.arrival <= origin).count());
            rows.truncate(length);
            plain.truncate(length);
            prop_assert_eq!(rows.iter().collect::<Vec<_>>(), plain);
        }
    }
}
