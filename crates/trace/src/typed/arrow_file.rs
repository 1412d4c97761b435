//! Arrow's file format, also called Feather, and its stream format.
//!
//! The crate decodes each message. They are found and measured here first, because it takes the memory that a message
//! asks for without a doubt.

use std::sync::Arc;

use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{FileDecoder, read_footer_length};
use arrow_ipc::{Block, Message, MetadataVersion, root_as_footer, root_as_message};
use arrow_schema::{Schema, SchemaRef};
use straggler_core::error::Result;
use straggler_host::MEMORY;

use super::arrow::Leaves;
use super::{check_rows, joined, refuse_joined};
use crate::format::{ARROW_STREAM, Format, Opened};
use crate::input::{Input, Parsed, check_unpacked};
use crate::sink::RowSink;

const NAME: &str = "Arrow";

struct ArrowFile {
    schema: SchemaRef,
    version: MetadataVersion,
    /// Where its dictionaries and tables are, in the order in which they are to be decoded.
    blocks: Vec<Block>,
    /// Where the last thing that it speaks of ends, and where it should.
    known: u64,
    expected: u64,
}

pub(crate) fn open(input: &Input, has_footer: bool) -> Result<Opened> {
    let file = input.guarded(NAME, || if has_footer { from_footer(input) } else { from_messages(input) })?;
    match file.known < file.expected {
        true if has_footer => refuse_joined(input, b"ARROW1ARROW1", NAME)?,
        true => return Err(joined(input, NAME)),
        false => {}
    }
    Ok(Leaves::of(&file.schema).opened(input, file))
}

/// The end of the messages is marked by eight bytes.
const END: u64 = 8;

fn end_of(block: &Block) -> u64 {
    [block.offset(), block.metaDataLength().into(), block.bodyLength()]
        .map(i64::unsigned_abs)
        .into_iter()
        .fold(0, u64::saturating_add)
}

fn schema_of(schema: Option<arrow_ipc::Schema<'_>>) -> Parsed<Schema> {
    Ok(try_fb_to_schema(schema.ok_or("it has no schema")?)?)
}

fn from_footer(input: &Input) -> Parsed<ArrowFile> {
    let tail = input.size().saturating_sub(10);
    let length = read_footer_length(input.bytes(tail, 10)?[..].try_into()?)? as u64;
    let start = tail.checked_sub(length).ok_or("its footer is longer than the file")?;
    let bytes = input.bytes(start, length)?;
    let footer = root_as_footer(&bytes).map_err(|cause| cause.to_string())?;
    let blocks =
        Vec::from_iter([footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten().copied());
    let known = blocks.iter().map(end_of).max().unwrap_or(0).saturating_add(END);
    let schema = Arc::new(schema_of(footer.schema())?);
    Ok(ArrowFile { schema, version: footer.version(), blocks, known, expected: start })
}

fn from_messages(input: &Input) -> Parsed<ArrowFile> {
    let mut head = None;
    let mut blocks = Vec::new();
    let mut offset = 0;
    while offset < input.size() {
        let length = u32::from_le_bytes(input.bytes(offset + 4, 4)?[..].try_into()?);
        if length == 0 {
            offset += END;
            break;
        }
        let bytes = input.bytes(offset, 8 + u64::from(length))?;
        let message = message(&bytes)?;
        let block = Block::new(offset.try_into()?, bytes.len().try_into()?, message.bodyLength());
        offset = end_of(&block);
        match head {
            None => head = Some((schema_of(message.header_as_schema())?, message.version())),
            Some(_) => blocks.push(block),
        }
    }
    let (schema, version) = head.ok_or("it has no schema")?;
    Ok(ArrowFile { schema: Arc::new(schema), version, blocks, known: offset, expected: input.size() })
}

fn message(bytes: &[u8]) -> Parsed<Message<'_>> {
    let start = if bytes.starts_with(ARROW_STREAM) { 8 } else { 4 };
    Ok(root_as_message(bytes.get(start..).unwrap_or_default()).map_err(|cause| cause.to_string())?)
}

/// What a message says of itself.
struct Claim {
    is_dictionary: bool,
    rows: u64,
    unpacked: u64,
}

fn claim(bytes: &[u8], block: &Block) -> Parsed<Claim> {
    let message = message(bytes)?;
    let dictionary = message.header_as_dictionary_batch();
    let table =
        dictionary.map_or(message.header_as_record_batch(), |words| words.data()).ok_or("a message has no table")?;
    let body = bytes.get(usize::try_from(block.metaDataLength())?..).unwrap_or_default();
    // A packed buffer starts with its unpacked size.
    let packed =
        table.buffers().into_iter().flatten().filter(|buffer| table.compression().is_some() && buffer.length() > 0);
    let sizes = packed.filter_map(|buffer| body.get(usize::try_from(buffer.offset()).ok()?..)?.first_chunk());
    let lengths = table.nodes().into_iter().flatten().filter(|_| dictionary.is_some()).map(|node| node.length());
    Ok(Claim {
        is_dictionary: dictionary.is_some(),
        rows: lengths.chain([table.length()]).map(i64::unsigned_abs).max().unwrap_or(0),
        unpacked: sizes.map(|size| i64::from_le_bytes(*size).max(0) as u64).fold(0, u64::saturating_add),
    })
}

impl Format for ArrowFile {
    fn visit(&self, Opened { input, .. }: &Opened, sink: &mut RowSink<'_>) -> Result<()> {
        let leaves = Leaves::of(&self.schema);
        let mut decoder = FileDecoder::new(self.schema.clone(), self.version);
        let (mut rows, mut unpacked) = (0u64, 0u64);
        for block in &self.blocks {
            let start = block.offset().unsigned_abs();
            let bytes = input.guarded(NAME, || Ok(Buffer::from(input.bytes(start, end_of(block) - start)?)))?;
            let claim = input.guarded(NAME, || claim(&bytes, block))?;
            unpacked = unpacked.saturating_add(claim.unpacked);
            check_unpacked(unpacked, input.size())
                .and_then(|()| check_rows(claim.rows))
                .and_then(|()| MEMORY.check(claim.unpacked, "unpacking a part of it", "Write it in smaller batches"))
                .map_err(|refusal| input.error(refusal))?;
            if claim.is_dictionary {
                input.guarded(NAME, || Ok(decoder.read_dictionary(block, &bytes)?))?;
            } else if let Some(table) = input.guarded(NAME, || Ok(decoder.read_record_batch(block, &bytes)?))? {
                leaves.visit(&table, rows + 1, sink)?;
                rows += table.num_rows() as u64;
            }
            if sink.is_done {
                break;
            }
        }
        Ok(())
    }
}
