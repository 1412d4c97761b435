//! A stream as a CSV trace that reads back to the same events.

use std::io::{self, Write};

use straggler_core::error::quoted;
use straggler_core::stream::Stream;
use straggler_core::units::{counted, stamp};

use crate::role::Role;
use crate::table::{self, Table};

/// A warning if the file will not show all sources, for which some handlers wait.
pub fn caveat(stream: &Stream) -> Option<String> {
    let mut is_shown = vec![false; stream.schema.sources.len()];
    let marks = stream.heartbeats.iter().map(|mark| mark.source);
    stream.rows.iter().map(|row| row.source).chain(marks).for_each(|source| is_shown[source as usize] = true);
    let mut silent = stream.schema.sources.iter().zip(is_shown).filter(|source| !source.1);
    let first = quoted(silent.next()?.0);
    Some(format!(
        "the file has no row of {}, the first {first}. For the same results, list all sources under `sources` in [trace]",
        counted(silent.count() as u64 + 1, "source")
    ))
}

pub fn write(stream: &Stream, sink: &mut dyn Write) -> io::Result<()> {
    let schema = &stream.schema;
    let has_heartbeats = schema.has_heartbeats || !stream.heartbeats.is_empty();
    let optional = [!stream.volumes.is_empty(), schema.has_ids, !stream.sequences.is_empty(), has_heartbeats];
    let mut table = Table::new(sink);
    let mut write = |cells: [&str; 9]| {
        table.row(cells.into_iter().zip([true; 5].into_iter().chain(optional)).filter(|cell| cell.1).map(|cell| cell.0))
    };
    // Events that share an id may differ only in a column that the export does not have.
    let id = |row: usize| match stream.ids.get(row) {
        Some(&id) if stream.has_id(row) => stream.id_names.unique(id),
        _ => stream.id(row).into(),
    };
    write(Role::ALL.map(Role::key))?;
    let mut marks = stream.heartbeats.iter().peekable();
    for index in 0..=stream.rows.len() {
        let row = stream.rows.get(index);
        while let Some(mark) = marks.next_if(|mark| row.is_none_or(|row| mark.arrival < row.arrival)) {
            let source = table::text(&schema.sources[mark.source as usize]);
            write([&stamp(mark.time), &stamp(mark.arrival), &source, "", "", "", "", "", "true"])?;
        }
        let Some(row) = row else { break };
        write([
            &stamp(row.time),
            &stamp(row.arrival),
            &table::text(stream.source(index)),
            &table::text(&stream.keys.get(row.key)),
            &table::number(Some(row.value)),
            &table::number(stream.volumes.get(index).copied()),
            &table::text(&id(index)),
            &stream.sequences.get(index).map_or(String::new(), i64::to_string),
            "false",
        ])?;
    }
    table.finish()?.flush()
}
