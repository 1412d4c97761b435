//! Parquet, as Arrow's arrays. Only the wanted columns are read.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Fields, Schema, TimeUnit};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::errors::Result as Parsed;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::ColumnDescriptor;
use straggler_core::error::Result;

use super::arrow::ColumnArray;
use super::{BATCH, check_rows, refuse_joined};
use crate::batch::{Batch, Column, SLOTS};
use crate::format::{Format, Opened};
use crate::input::{self, Input, InputReader, check_unpacked};
use crate::sink::RowSink;

const NAME: &str = "Parquet";

struct Parquet(ArrowReaderMetadata);

pub(crate) fn open(input: &Input) -> Result<Opened> {
    // The types are those of the file itself, whichever program wrote it.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let file = input.guarded(NAME, || Ok(ArrowReaderMetadata::load(input, options)?))?;
    let metadata = file.metadata();
    if input.guarded(NAME, || Ok(has_unexplained_bytes(input, metadata)?))? {
        refuse_joined(input, b"PAR1PAR1", NAME)?;
    }
    let columns = metadata.file_metadata().schema_descr().columns();
    let names = columns.iter().map(|column| column.path().string()).collect();
    let unreadable = (0..columns.len()).filter(|&position| !is_readable(&columns[position])).collect();
    let paths = columns.iter().map(|column| column.path().parts().to_vec()).collect();
    Ok(Opened { unreadable, paths, ..Opened::new(input, Parquet(file), names, "row") })
}

fn is_readable(column: &ColumnDescriptor) -> bool {
    column.max_rep_level() == 0 && column.converted_type() != ConvertedType::INTERVAL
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
    fn visit(&self, Opened { input, .. }: &Opened, sink: &mut RowSink<'_>) -> Result<()> {
        let positions = sink.positions;
        let mut rows = 0u64;
        let mut unpacked = 0u64;
        for group in self.0.metadata().row_groups() {
            rows = rows.saturating_add(group.num_rows().unsigned_abs());
            for chunk in positions.iter().flatten().filter_map(|&position| group.columns().get(position)) {
                unpacked = unpacked.saturating_add(chunk.uncompressed_size().unsigned_abs());
            }
        }
        check_unpacked(unpacked, input.size())
            .and_then(|()| check_rows(rows))
            .map_err(|refusal| input.error(refusal))?;

        let slots = (0..SLOTS).filter_map(|slot| Some((slot, positions[slot]?)));
        let open = |(slot, position)| ColumnReader::open(input, &self.0, position, slot);
        let mut readers = input.guarded(NAME, || Ok(slots.map(open).collect::<Parsed<Vec<_>>>()?))?;
        for before in (0..rows).step_by(BATCH) {
            let count = (rows - before).min(BATCH as u64);
            let mut batch = Batch { lines: (before + 1..=before + count).collect(), columns: Default::default() };
            for reader in &mut readers {
                batch.columns[reader.slot] = Some(input.guarded(NAME, || reader.read(count as usize))?);
            }
            sink.batch(batch)?;
            if sink.is_done {
                break;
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

struct ColumnReader {
    slot: usize,
    arrays: ParquetRecordBatchReader,
    /// For the twelve bytes that Spark writes for a time. Read as nanoseconds alone, the year 9999 would wrap around.
    whole_seconds: Option<ParquetRecordBatchReader>,
    is_uuid: bool,
}

impl ColumnReader {
    fn open(input: &Input, file: &ArrowReaderMetadata, position: usize, slot: usize) -> Parsed<Self> {
        let column = file.parquet_schema().column(position);
        let arrays = |typed: ArrowReaderMetadata| {
            ParquetRecordBatchReaderBuilder::new_with_metadata(input.clone(), typed)
                .with_projection(ProjectionMask::leaves(file.parquet_schema(), [position]))
                .with_batch_size(BATCH)
                .build()
        };
        let whole_seconds = (column.physical_type() == Type::INT96).then(|| {
            let schema = Arc::new(Schema::new(in_seconds(file.schema().fields())));
            let options = ArrowReaderOptions::new().with_schema(schema);
            arrays(ArrowReaderMetadata::try_new(Arc::clone(file.metadata()), options)?)
        });
        Ok(Self {
            slot,
            arrays: arrays(file.clone())?,
            whole_seconds: whole_seconds.transpose()?,
            is_uuid: column.logical_type_ref() == Some(&LogicalType::Uuid),
        })
    }

    fn read(&mut self, count: usize) -> input::Parsed<Column<'static>> {
        let next = |arrays: &mut ParquetRecordBatchReader| -> input::Parsed<RecordBatch> {
            let table = arrays.next().transpose()?.filter(|table| table.num_rows() == count);
            Ok(table.ok_or("a column has another number of rows than the file")?)
        };
        let array = ColumnArray::only(&next(&mut self.arrays)?, self.slot);
        Ok(match &mut self.whole_seconds {
            Some(seconds) => array.unwrapped_times(&ColumnArray::only(&next(seconds)?, self.slot)),
            None if self.is_uuid => array.uuids(),
            None => array.cells(0, count),
        })
    }
}

fn in_seconds(fields: &Fields) -> Fields {
    let retyped = |kind: &DataType| match kind {
        DataType::Struct(inner) => DataType::Struct(in_seconds(inner)),
        DataType::Timestamp(TimeUnit::Nanosecond, None) => DataType::Timestamp(TimeUnit::Second, None),
        other => other.clone(),
    };
    fields.iter().map(|field| field.as_ref().clone().with_data_type(retyped(field.data_type()))).collect()
}
