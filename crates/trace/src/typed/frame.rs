//! A DataFrame that Python has lent through Arrow's stream interface. Its memory is read where it lies.

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, SchemaRef};
use straggler_core::error::{Error, Result};

use super::arrow::Leaves;
use super::check_rows;
use crate::format::{Format, Opened};
use crate::input::Input;
use crate::sink::RowSink;

#[derive(Clone)]
pub struct Frame {
    schema: SchemaRef,
    tables: Arc<[RecordBatch]>,
}

impl Frame {
    pub fn take(stream: impl RecordBatchReader) -> Result<Self, ArrowError> {
        Ok(Self { schema: stream.schema(), tables: stream.collect::<Result<_, _>>()? })
    }

    pub(crate) fn open(&self, name: &str) -> Result<Opened> {
        let input = Input::text(name, Vec::new(), 0);
        check_rows(self.tables.iter().map(|table| table.num_rows() as u64).sum())
            .map_err(|refusal| input.error(refusal))?;
        Ok(Leaves::of(&self.schema).opened(&input, self.clone()))
    }

    /// The same rows as a file, for a shard to keep.
    pub(crate) fn as_file(&self, name: &str) -> Result<Input> {
        let write = || {
            let mut writer = StreamWriter::try_new(Vec::new(), &self.schema)?;
            self.tables.iter().try_for_each(|table| writer.write(table))?;
            writer.into_inner()
        };
        Ok(Input::text(name, write().map_err(|cause| Error::failure(format!("cannot copy {name}: {cause}")))?, 0))
    }
}

impl Format for Frame {
    /// Rows count from 0, as in `iloc`.
    fn visit(&self, _: &Opened, sink: &mut RowSink<'_>) -> Result<()> {
        let leaves = Leaves::of(&self.schema);
        let mut line = 0;
        for table in self.tables.iter() {
            leaves.visit(table, line, sink)?;
            line += table.num_rows() as u64;
            if sink.is_done {
                break;
            }
        }
        Ok(())
    }
}
