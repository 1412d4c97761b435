//! Arrow's arrays, from Parquet, an Arrow file or a DataFrame, as the columns of a batch.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::{DataType, Fields, Schema, TimeUnit};
use straggler_core::error::Result;
use straggler_core::time::{DAY, MILLISECOND, SECOND};
use straggler_host::digest::hexadecimal;

use super::{BATCH, binary, decimal, text, times, times_of_day, unsigned, widened};
use crate::batch::{Batch, Column, SLOTS, Values};
use crate::format::{Format, Opened};
use crate::infer::date;
use crate::input::Input;
use crate::sink::RowSink;

/// The columns of a schema, with each struct's fields in its place.
pub(super) struct Leaves(Vec<Leaf>);

struct Leaf {
    /// The name of its column, and then of its field in each struct.
    path: Vec<String>,
    /// The position of its column, and then of its field in each struct.
    steps: Vec<usize>,
    is_readable: bool,
}

impl Leaves {
    pub fn of(schema: &Schema) -> Self {
        fn add(fields: &Fields, outer: &[String], steps: &[usize], leaves: &mut Vec<Leaf>) {
            for (position, field) in fields.iter().enumerate() {
                let path = [outer, std::slice::from_ref(field.name())].concat();
                let steps = [steps, &[position]].concat();
                match field.data_type() {
                    DataType::Struct(inner) => add(inner, &path, &steps, leaves),
                    kind => leaves.push(Leaf { path, steps, is_readable: is_readable(kind) }),
                }
            }
        }
        let mut leaves = Vec::new();
        add(schema.fields(), &[], &[], &mut leaves);
        Self(leaves)
    }

    pub fn opened(&self, input: &Input, format: impl Format + 'static) -> Opened {
        let unreadable = (0..self.0.len()).filter(|&position| !self.0[position].is_readable).collect();
        Opened {
            unreadable,
            paths: self.0.iter().map(|leaf| leaf.path.clone()).collect(),
            ..Opened::new(input, format, self.0.iter().map(|leaf| leaf.path.join(".")).collect(), "row")
        }
    }

    /// Hands over the rows of `table`, the first of which has the number `line`.
    pub fn visit(&self, table: &RecordBatch, line: u64, sink: &mut RowSink<'_>) -> Result<()> {
        let slots =
            (0..SLOTS).filter_map(|slot| Some(ColumnArray::new(table, &self.0[sink.positions[slot]?].steps, slot)));
        let arrays = Vec::from_iter(slots);
        for start in (0..table.num_rows()).step_by(BATCH) {
            let first = line + start as u64;
            let count = BATCH.min(table.num_rows() - start);
            let mut batch = Batch { lines: (first..first + count as u64).collect(), columns: Default::default() };
            arrays.iter().for_each(|array| batch.columns[array.slot] = Some(array.cells(start, count)));
            sink.batch(batch)?;
            if sink.is_done {
                break;
            }
        }
        Ok(())
    }
}

/// What fills one slot.
pub(super) struct ColumnArray {
    slot: usize,
    array: ArrayRef,
    /// Its own nulls, and those of the structs around it.
    nulls: Option<NullBuffer>,
    /// If the array holds positions in a dictionary: that, converted once.
    dictionary: Option<Column<'static>>,
}

impl ColumnArray {
    fn new(table: &RecordBatch, steps: &[usize], slot: usize) -> Self {
        let mut array = table.column(steps[0]);
        let mut nulls = None;
        for &step in &steps[1..] {
            nulls = NullBuffer::union(nulls.as_ref(), array.nulls());
            array = array.as_struct().column(step);
        }
        let nulls = NullBuffer::union(nulls.as_ref(), array.logical_nulls().as_ref());
        let words = array.as_any_dictionary_opt().map(|dictionary| dictionary.values());
        let dictionary = words.map(|words| Column { values: values(words, slot), nulls: Vec::new() });
        Self { slot, array: array.clone(), nulls, dictionary }
    }

    /// Of a table that has one column, perhaps within structs.
    pub fn only(table: &RecordBatch, slot: usize) -> Self {
        Self::new(table, &Leaves::of(table.schema_ref()).0[0].steps, slot)
    }

    fn nulls(&self) -> Vec<bool> {
        self.nulls.iter().flatten().map(|is_valid| !is_valid).collect()
    }

    /// For times in UTC whose nanoseconds have wrapped around, with the help of their whole `seconds`.
    pub fn unwrapped_times(&self, seconds: &Self) -> Column<'static> {
        let [wrapped, seconds] = [self, seconds].map(|times| numbers::<i64, _>(&times.array, i64::from));
        let exact = wrapped.iter().zip(&seconds).map(|(wrapped, &seconds)| {
            i128::from(seconds) * i128::from(SECOND) + i128::from(wrapped.wrapping_sub(seconds.wrapping_mul(SECOND)))
        });
        let values = match exact.clone().map(i64::try_from).collect() {
            Ok(nanos) => Values::Times { nanos, is_local: false },
            Err(_) => text(exact.map(|nanos| date::spelt(nanos, false))),
        };
        Column { values, nulls: self.nulls() }
    }

    pub fn uuids(&self) -> Column<'static> {
        let spelt = |bytes: Option<&[u8]>| format!("0x{}", hexadecimal(bytes.unwrap_or_default()));
        Column { values: text(self.array.as_fixed_size_binary().iter().map(spelt)), nulls: self.nulls() }
    }

    pub fn cells(&self, start: usize, count: usize) -> Column<'static> {
        let nulls = self.nulls.as_ref().map(|nulls| nulls.slice(start, count)).filter(|nulls| nulls.null_count() > 0);
        let array = self.array.slice(start, count);
        let values = match &self.dictionary {
            // Its dictionary may be empty.
            _ if nulls.as_ref().is_some_and(|nulls| nulls.null_count() == count) => {
                text(std::iter::repeat_n("", count))
            }
            Some(words) => words.gather(&array.as_any_dictionary().normalized_keys()).values,
            None => values(&array, self.slot),
        };
        Column { values, nulls: nulls.iter().flatten().map(|is_valid| !is_valid).collect() }
    }
}

fn is_readable(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, words) => !matches!(**words, DataType::Dictionary(..)) && is_readable(words),
        DataType::Interval(_) | DataType::RunEndEncoded(..) => false,
        kind => !kind.is_nested(),
    }
}

/// The numbers of an array of any type that is stored as `T`.
fn numbers<T: ArrowNativeType, U>(array: &dyn Array, convert: impl Fn(T) -> U) -> Vec<U> {
    array.to_data().buffer::<T>(0)[..array.len()].iter().map(|number| convert(*number)).collect()
}

fn values(array: &dyn Array, slot: usize) -> Values<'static> {
    let nanos = |unit: &TimeUnit| match unit {
        TimeUnit::Second => SECOND,
        TimeUnit::Millisecond => MILLISECOND,
        TimeUnit::Microsecond => 1_000,
        TimeUnit::Nanosecond => 1,
    };
    let (short, long) = (|| numbers::<i32, i64>(array, i64::from), || numbers::<i64, i64>(array, i64::from));
    match array.data_type() {
        DataType::Boolean => text(array.as_boolean().values().iter().map(|flag| if flag { "true" } else { "false" })),
        DataType::Int8 => Values::Integers(numbers::<i8, _>(array, i64::from)),
        DataType::Int16 => Values::Integers(numbers::<i16, _>(array, i64::from)),
        DataType::Int32 => Values::Integers(short()),
        DataType::Int64 => Values::Integers(long()),
        DataType::UInt8 => Values::Integers(numbers::<u8, _>(array, i64::from)),
        DataType::UInt16 => Values::Integers(numbers::<u16, _>(array, i64::from)),
        DataType::UInt32 => Values::Integers(numbers::<u32, _>(array, i64::from)),
        DataType::UInt64 => unsigned(numbers::<u64, _>(array, u64::from)),
        DataType::Float16 => Values::Floats(numbers::<half::f16, _>(array, f64::from)),
        DataType::Float32 => Values::Floats(numbers(array, widened)),
        DataType::Float64 => Values::Floats(numbers::<f64, _>(array, f64::from)),
        DataType::Timestamp(unit, zone) => times(long(), nanos(unit), zone.is_none()),
        // A span counts as that long after the start of 1970.
        DataType::Duration(unit) => times(long(), nanos(unit), false),
        DataType::Date32 => times(short(), DAY, true),
        DataType::Date64 => times(long(), MILLISECOND, true),
        DataType::Time32(unit) => times_of_day(short(), nanos(unit)),
        DataType::Time64(unit) => times_of_day(long(), nanos(unit)),
        DataType::Decimal32(_, scale) => decimals::<Decimal32Type>(array, *scale, slot),
        DataType::Decimal64(_, scale) => decimals::<Decimal64Type>(array, *scale, slot),
        DataType::Decimal128(_, scale) => decimals::<Decimal128Type>(array, *scale, slot),
        DataType::Decimal256(_, scale) => decimals::<Decimal256Type>(array, *scale, slot),
        DataType::Utf8 => text(array.as_string::<i32>().iter().map(Option::unwrap_or_default)),
        DataType::LargeUtf8 => text(array.as_string::<i64>().iter().map(Option::unwrap_or_default)),
        DataType::Utf8View => text(array.as_string_view().iter().map(Option::unwrap_or_default)),
        DataType::Binary => binaries(array.as_binary::<i32>()),
        DataType::LargeBinary => binaries(array.as_binary::<i64>()),
        DataType::BinaryView => binaries(array.as_binary_view()),
        DataType::FixedSizeBinary(_) => binaries(array.as_fixed_size_binary()),
        // Nulls alone. No other type is asked for.
        _ => text(std::iter::repeat_n("", array.len())),
    }
}

fn decimals<T: DecimalType<Native: ToString>>(array: &dyn Array, scale: i8, slot: usize) -> Values<'static> {
    text(numbers::<T::Native, _>(array, |digits| decimal(digits, scale.into(), slot)))
}

fn binaries<'a>(cells: impl IntoIterator<Item = Option<&'a [u8]>>) -> Values<'static> {
    text(cells.into_iter().map(|cell| binary(cell.unwrap_or_default())))
}
