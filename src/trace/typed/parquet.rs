//! Parquet. Only the wanted columns are read.

use std::io::Read;
use std::sync::Arc;

use arrow_buffer::i256;
use bytes::Bytes;
use parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, DataType, Int96};
use parquet::errors::{ParquetError, Result as Parsed};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescriptor;

use super::{BATCH, binary, check_rows, decimal, refuse_joined, text, times, times_of_day, unsigned, widened};
use crate::digest::hexadecimal;
use crate::error::Result;
use crate::limits;
use crate::time::{DAY, MILLISECOND, Nanos};
use crate::trace::batch::{Batch, Column, SLOTS, Values};
use crate::trace::date;
use crate::trace::format::{Format, Opened};
use crate::trace::input::{Input, InputReader, check_unpacked};
use crate::trace::packing::ZstdFrames;
use crate::trace::sieve::Sieve;

const NAME: &str = "Parquet";

struct Parquet(ParquetMetaData);

pub(in crate::trace) fn open(input: &Input) -> Result<Opened> {
    let metadata = input.guarded(NAME, || Ok(ParquetMetaDataReader::new().parse_and_finish(input)?))?;
    if input.guarded(NAME, || Ok(has_unexplained_bytes(input, &metadata)?))? {
        refuse_joined(input, b"PAR1PAR1", NAME)?;
    }
    let columns = metadata.file_metadata().schema_descr().columns();
    let names = columns.iter().map(|column| column.path().string()).collect();
    let unreadable = (0..columns.len()).filter(|&position| columns[position].max_rep_level() > 0).collect();
    Ok(Opened { unreadable, ..Opened::new(input, Parquet(metadata), names, "row") })
}

/// Whether there is more before the footer than the footer speaks of.
fn has_unexplained_bytes(input: &Input, metadata: &ParquetMetaData) -> std::io::Result<bool> {
    let footer = input.bytes(input.size() - 8, 4)?;
    let footer = u32::from_le_bytes([footer[0], footer[1], footer[2], footer[3]]);
    let sizes = metadata.row_groups().iter().flat_map(|group| group.columns()).map(|chunk| {
        let indexes = [chunk.column_index_length(), chunk.offset_index_length(), chunk.bloom_filter_length()];
        i128::from(chunk.compressed_size()) + indexes.into_iter().flatten().map(i128::from).sum::<i128>()
    });
    // The magic word twice, and the footer's length.
    Ok(sizes.sum::<i128>() + i128::from(footer) + 12 < input.size().into())
}

impl Format for Parquet {
    fn visit(&self, input: &Input, _: &[String], sieve: &mut Sieve<'_>) -> Result<()> {
        let (positions, mut rows, mut unpacked) = (sieve.positions, 0u64, 0u64);
        for group in self.0.row_groups() {
            rows = rows.saturating_add(group.num_rows().unsigned_abs());
            for chunk in positions.iter().flatten().filter_map(|&position| group.columns().get(position)) {
                unpacked = unpacked.saturating_add(chunk.uncompressed_size().unsigned_abs());
            }
        }
        check_unpacked(unpacked, input.size())
            .and_then(|()| check_rows(rows))
            .map_err(|refusal| input.error(refusal))?;

        let mut line = 1;
        for group in self.0.row_groups() {
            let mut left = group.num_rows().max(0) as usize;
            let slots = (0..SLOTS).filter_map(|slot| Some((slot, positions[slot]?)));
            let open = |(slot, position)| Chunk::open(input, group.column(position), left, slot);
            let mut chunks = input.guarded(NAME, || Ok(slots.map(open).collect::<Parsed<Vec<_>>>()?))?;
            while left > 0 {
                let count = left.min(BATCH);
                let mut batch = Batch { lines: (line..line + count as u64).collect(), columns: Default::default() };
                for chunk in &mut chunks {
                    batch.columns[chunk.slot] = Some(input.guarded(NAME, || Ok(chunk.read(count)?))?);
                }
                (left, line) = (left - count, line + count as u64);
                sieve.batch(batch)?;
                if sieve.is_done {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

impl Length for Input {
    fn len(&self) -> u64 {
        self.size()
    }
}

impl ChunkReader for Input {
    type T = InputReader;

    fn get_read(&self, start: u64) -> Parsed<InputReader> {
        Ok(self.read_from(start))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Parsed<Bytes> {
        Ok(self.bytes(start, length as u64)?)
    }
}

/// One column of one group of rows.
struct Chunk<'a> {
    slot: usize,
    descriptor: &'a ColumnDescriptor,
    reader: ColumnReader,
}

impl<'a> Chunk<'a> {
    fn open(input: &Input, chunk: &'a ColumnChunkMetaData, rows: usize, slot: usize) -> Parsed<Self> {
        let is_zstd = matches!(chunk.compression(), Compression::ZSTD(_));
        let codec = if is_zstd { Compression::UNCOMPRESSED } else { chunk.compression() };
        let told = chunk.clone().into_builder().set_compression(codec).build()?;
        let pages: Box<dyn PageReader> =
            Box::new(SerializedPageReader::new(Arc::new(input.clone()), &told, rows, None)?);
        let pages = if is_zstd { Box::new(ZstdPages(pages)) } else { pages };
        Ok(Self { slot, descriptor: chunk.column_descr(), reader: get_column_reader(chunk.column_descr_ptr(), pages) })
    }

    fn read(&mut self, count: usize) -> Parsed<Column<'static>> {
        let (column, slot) = (self.descriptor, self.slot);
        let mut cells = Cells { count, defined: column.max_def_level(), nulls: Vec::new() };
        let values = match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => text(cells.read(reader)?.iter().map(bool::to_string)),
            ColumnReader::Int32ColumnReader(reader) => {
                integers(cells.read(reader)?.into_iter().map(i64::from).collect(), column, slot)
            }
            ColumnReader::Int64ColumnReader(reader) => integers(cells.read(reader)?, column, slot),
            ColumnReader::Int96ColumnReader(reader) => legacy_times(&cells.read(reader)?),
            ColumnReader::FloatColumnReader(reader) => {
                Values::Floats(cells.read(reader)?.into_iter().map(widened).collect())
            }
            ColumnReader::DoubleColumnReader(reader) => Values::Floats(cells.read(reader)?),
            ColumnReader::ByteArrayColumnReader(reader) => strings(cells.read(reader)?.iter(), column, slot),
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                strings(cells.read(reader)?.iter().map(|bytes| &**bytes), column, slot)
            }
        };
        Ok(cells.spread(values))
    }
}

/// The file stores no value for a null, and says apart which rows have one.
struct Cells {
    count: usize,
    /// The level of a row that has a value.
    defined: i16,
    nulls: Vec<bool>,
}

impl Cells {
    /// The values that are there.
    fn read<T: DataType>(&mut self, reader: &mut ColumnReaderImpl<T>) -> Parsed<Vec<T::T>> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        if reader.read_records(self.count, Some(&mut levels), None, &mut values)?.0 != self.count {
            return Err(ParquetError::General("a column has fewer rows than the file".into()));
        }
        if values.len() < self.count {
            self.nulls = levels.iter().map(|level| *level != self.defined).collect();
        }
        Ok(values)
    }

    fn spread(self, values: Values<'static>) -> Column<'static> {
        let present = Column { values, nulls: Vec::new() };
        if self.nulls.is_empty() {
            return present;
        }
        if !self.nulls.contains(&false) {
            return Column { values: text(self.nulls.iter().map(|_| "")), nulls: self.nulls };
        }
        // A null repeats the value before it.
        let rows = self.nulls.iter().scan(0usize, |seen, is_null| {
            *seen += usize::from(!is_null);
            Some(seen.saturating_sub(1))
        });
        Column { values: present.gather(&Vec::from_iter(rows)).values, nulls: self.nulls }
    }
}

fn integers(numbers: Vec<i64>, column: &ColumnDescriptor, slot: usize) -> Values<'static> {
    use ConvertedType::*;
    let nanos = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => MILLISECOND,
        TimeUnit::MICROS => 1_000,
        TimeUnit::NANOS => 1,
    };
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(stamp)), _) => times(numbers, nanos(&stamp.unit), !stamp.is_adjusted_to_u_t_c),
        (Some(LogicalType::Time(time)), _) => times_of_day(numbers, nanos(&time.unit)),
        (_, TIMESTAMP_MILLIS) => times(numbers, MILLISECOND, false),
        (_, TIMESTAMP_MICROS) => times(numbers, 1_000, false),
        (_, TIME_MILLIS) => times_of_day(numbers, MILLISECOND),
        (_, TIME_MICROS) => times_of_day(numbers, 1_000),
        (_, DATE) => times(numbers, DAY, true),
        (_, DECIMAL) if column.type_scale() != 0 => {
            text(numbers.iter().map(|digits| decimal(digits, column.type_scale(), slot)))
        }
        (_, UINT_32) => Values::Integers(numbers.into_iter().map(|number| (number as u32).into()).collect()),
        (_, UINT_64) => unsigned(numbers.into_iter().map(i64::cast_unsigned).collect()),
        _ => Values::Integers(numbers),
    }
}

/// The twelve bytes that Spark writes for a time in UTC: nanoseconds since midnight, and the Julian day.
fn legacy_times(stamps: &[Int96]) -> Values<'static> {
    let nanos = stamps.iter().map(|stamp| {
        let [low, high, julian_day] = [0, 1, 2].map(|word| i128::from(stamp.data()[word]));
        (julian_day - 2_440_588) * i128::from(DAY) + (high << 32 | low)
    });
    match nanos.clone().map(Nanos::try_from).collect() {
        Ok(nanos) => Values::Times { nanos, is_local: false },
        Err(_) => text(nanos.map(|nanos| date::spelt(nanos, false))),
    }
}

fn strings<'a>(cells: impl Iterator<Item = &'a ByteArray>, column: &ColumnDescriptor, slot: usize) -> Values<'static> {
    let cells = cells.map(ByteArray::data);
    match (column.logical_type_ref(), column.converted_type()) {
        (_, ConvertedType::DECIMAL) => text(cells.map(|bytes| match big_endian(bytes) {
            Some(digits) => decimal(digits, column.type_scale(), slot),
            None => "a decimal of over 76 digits".into(),
        })),
        (Some(LogicalType::Float16), _) => Values::Floats(
            cells.map(|bytes| bytes.try_into().map_or(f64::NAN, |two| half::f16::from_le_bytes(two).into())).collect(),
        ),
        (Some(LogicalType::Uuid), _) => text(cells.map(|bytes| format!("0x{}", hexadecimal(bytes)))),
        (_, ConvertedType::NONE) => text(cells.map(binary)),
        _ => {
            text(cells.map(|bytes| {
                if bytes.is_ascii() || str::from_utf8(bytes).is_ok() { bytes.into() } else { binary(bytes) }
            }))
        }
    }
}

fn big_endian(bytes: &[u8]) -> Option<i256> {
    let mut whole = [(bytes.first()?.cast_signed() >> 7).cast_unsigned(); 32];
    whole[32usize.checked_sub(bytes.len())?..].copy_from_slice(bytes);
    Some(i256::from_be_bytes(whole))
}

/// Unpacks pages that the parquet crate was told are not packed.
struct ZstdPages(Box<dyn PageReader>);

impl PageReader for ZstdPages {
    fn get_next_page(&mut self) -> Parsed<Option<Page>> {
        let Some(mut page) = self.0.get_next_page()? else { return Ok(None) };
        let (buffer, plain) = match &mut page {
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(Some(page)),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        let (levels, packed) = buffer.split_at(plain.min(buffer.len()));
        let mut unpacked = levels.to_vec();
        ZstdFrames::new(packed).take(limits::PAGE.most + 1).read_to_end(&mut unpacked)?;
        limits::PAGE.check(unpacked.len() as u64).map_err(ParquetError::General)?;
        *buffer = unpacked.into();
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Parsed<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Parsed<()> {
        self.0.skip_next_page()
    }
}

impl Iterator for ZstdPages {
    type Item = Parsed<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
