//! Finds the rows that were sent twice.
//!
//! Rows that agree in the columns that were read may still differ in others. So the files are read once more for such
//! rows, and all their other cells are compared.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;

use rustc_hash::{FxBuildHasher, FxHashMap};
use straggler_core::error::Result;
use straggler_core::stream::Stream;
use straggler_core::units::counted;

use crate::batch::{Batch, SLOTS, holds_names};
use crate::infer::columns::is_below;
use crate::options::remedy;
use crate::reading::{Reading, SelectedFile};
use crate::role::Role;
use crate::selection::Selection;
use crate::text::json::{self, Lister};
use crate::{Partition, Places};

/// The events that repeat an earlier one.
#[derive(Clone, Copy)]
pub struct Duplicates {
    pub count: u64,
    pub first: Twin,
}

/// The positions of two events in a stream.
#[derive(Clone, Copy)]
pub struct Twin {
    pub original: usize,
    pub copy: usize,
}

struct Digest {
    line: u64,
    sum: u64,
}

/// For some rows, a hash of the cells that have no role. A format adds each cell, in any order.
pub(crate) struct Digests {
    /// In the order of their lines.
    rows: Vec<Digest>,
    /// The columns that have a role, in the file that is being read.
    read: Vec<String>,
    /// What is added to a line's number, to tell that file.
    base: u64,
}

impl Digests {
    fn find(&self, line: u64) -> Option<usize> {
        self.rows.binary_search_by_key(&line, |row| row.line).ok()
    }

    pub fn wants(&self, line: u64) -> bool {
        self.find(self.base + line).is_some()
    }

    /// An empty cell counts like an absent one. JSON text with a role inside it counts by its fields alone.
    pub fn of_cell(&self, column: &str, cell: &[u8]) -> u64 {
        if cell.is_empty() || self.read.iter().any(|read| read == column || is_below(read, column)) {
            return 0;
        }
        let mut hasher = DefaultHasher::new();
        (column, cell).hash(&mut hasher);
        hasher.finish()
    }

    /// The same, for a cell of a table, which may hold JSON.
    fn of_field(&self, column: &str, cell: &[u8]) -> u64 {
        let [b'{' | b'[', ..] = cell else { return self.of_cell(column, cell) };
        let mut sum = 0u64;
        let mut lister = Lister::new(|name, _, cell| sum = sum.wrapping_add(self.of_cell(name, cell)));
        let _ = json::walk_field(&mut lister, column, cell);
        sum
    }

    pub fn add(&mut self, line: u64, digest: u64) {
        if let Some(found) = self.find(self.base + line) {
            self.rows[found].sum = self.rows[found].sum.wrapping_add(digest);
        }
    }

    /// Those of the file that is being read.
    fn own_rows(&mut self) -> &mut [Digest] {
        let [start, end] =
            [self.base, self.base + Places::base(1)].map(|line| self.rows.partition_point(|row| row.line < line));
        &mut self.rows[start..end]
    }

    fn add_folders(&mut self, partitions: &[Partition]) {
        let cells = partitions.iter().map(|folder| self.of_cell(&folder.column, folder.value.as_bytes()));
        let sum = cells.fold(0, u64::wrapping_add);
        self.own_rows().iter_mut().for_each(|row| row.sum = sum);
    }

    /// Visits the file for a batch's worth of columns at a time.
    pub fn add_columns(&mut self, SelectedFile { file, selection }: &SelectedFile) -> Result<()> {
        let unread = Vec::from_iter((0..file.names.len()).filter(|&at| !self.read.contains(&file.names[at])));
        if unread.iter().any(|position| file.unreadable.contains(position)) {
            // Lists are not compared, so no row of this file is known to equal another.
            self.own_rows().iter_mut().for_each(|row| row.sum = row.line);
            return Ok(());
        }
        // The times keep their slots, as they tell a row from a comment.
        let times = &selection.positions()[..2];
        // Only a slot for names leaves a cell as it stands.
        let slots = Vec::from_iter((0..SLOTS).filter(|&slot| holds_names(slot)));
        for positions in unread.chunks(slots.len()) {
            let mut columns = [None; SLOTS];
            columns[..times.len()].copy_from_slice(times);
            positions.iter().zip(&slots).for_each(|(&at, &slot)| columns[slot] = Some(at));
            let selection = Selection::of_columns(&file.names, columns.into_iter());
            let mut digest = |batch: &Batch<'_>| {
                for (row, &line) in batch.lines.iter().enumerate() {
                    if self.wants(line) {
                        let cells = positions.iter().zip(&slots);
                        let digests = cells.map(|(&at, &slot)| self.of_field(&file.names[at], &batch.text(row, slot)));
                        self.add(line, digests.fold(0, u64::wrapping_add));
                    }
                }
                ControlFlow::Continue(())
            };
            file.visit(&selection, &mut digest, 0)?;
        }
        Ok(())
    }
}

/// Each of the events that has the same `identity` as an earlier one. `None` is no identity.
fn twins<T: Hash + Eq>(rows: impl Iterator<Item = usize>, identity: impl Fn(usize) -> Option<T>) -> Vec<Twin> {
    // To sort by a hash takes a fraction of the time and memory of a table of identities.
    let mut hashed = Vec::from_iter(rows.filter_map(|row| Some((FxBuildHasher.hash_one(identity(row)?), row))));
    hashed.sort_unstable();
    let (mut found, mut originals) = (Vec::new(), Vec::new());
    for alike in hashed.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
        originals.clear();
        for &(_, copy) in alike {
            match originals.iter().find(|&&original| identity(original) == identity(copy)) {
                Some(&original) => found.push(Twin { original, copy }),
                None => originals.push(copy),
            }
        }
    }
    found.sort_unstable_by_key(|twin| twin.copy);
    found
}

fn sharing_an_id(stream: &Stream) -> Vec<Twin> {
    // The stream knows already whether there are any, which spares the sorting.
    if stream.repeats.is_empty() {
        return Vec::new();
    }
    twins(0..stream.rows.len(), |row| stream.has_id(row).then(|| stream.ids[row]))
}

/// The events of the twins, in order.
fn rows_of(twins: &[Twin]) -> Vec<usize> {
    let mut rows = Vec::from_iter(twins.iter().flat_map(|twin| [twin.original, twin.copy]));
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// As [`twins`], for events that also agree in every column that was not read.
fn whole_twins<T: Hash + Eq>(
    reading: &Reading<'_>,
    stream: &Stream,
    rows: impl Iterator<Item = usize>,
    identity: impl Fn(usize) -> Option<T>,
) -> Result<Vec<Twin>> {
    let suspects = twins(rows, &identity);
    if suspects.is_empty() {
        return Ok(suspects);
    }
    let mut rows = rows_of(&suspects);
    rows.sort_unstable_by_key(|&row| stream.lines[row]);
    let blank = rows.iter().map(|&row| Digest { line: stream.lines[row], sum: 0 }).collect();
    let mut digests = Digests { rows: blank, read: Vec::new(), base: 0 };
    for position in 0..reading.dataset.files.len() {
        digests.base = Places::base(position);
        if !digests.own_rows().is_empty()
            && let Some(table) = reading.table(position)?
        {
            digests.read =
                Role::ALL.into_iter().filter_map(|role| table.selection.name(role)).map(Into::into).collect();
            digests.add_folders(&reading.dataset.files[position].partitions);
            table.file.format.digest(&table, &mut digests)?;
        }
    }
    let mut sums = vec![0; stream.rows.len()];
    rows.iter().zip(&digests.rows).for_each(|(&row, digest)| sums[row] = digest.sum);
    if suspects.iter().all(|twin| sums[twin.original] == sums[twin.copy]) {
        return Ok(suspects);
    }
    Ok(twins(rows.into_iter(), |row| Some((identity(row)?, sums[row]))))
}

/// All that was read of an event but its arrival.
fn contents(stream: &Stream, index: usize) -> impl Hash + Eq + use<> {
    let row = stream.rows.at(index);
    let volume = stream.volumes.get(index).copied().unwrap_or(1.0);
    (row.time, row.source, row.key, row.value.to_bits(), volume.to_bits())
}

/// Many tables have a column `id` that names something other than an event, such as an order or a device. So unless
/// the user has named it, rows that share it but differ in more than their arrival get ids of their own.
pub(crate) fn keep_apart(reading: &Reading<'_>, stream: &mut Stream) -> Result<Option<String>> {
    let sharing = sharing_an_id(stream);
    if sharing.is_empty() {
        return Ok(None);
    }
    let identity = |row: usize| Some((stream.ids[row], contents(stream, row), stream.sequences.get(row).copied()));
    let resent = whole_twins(reading, stream, rows_of(&sharing).into_iter(), identity)?;
    let originals = FxHashMap::from_iter(resent.iter().map(|twin| (twin.copy, twin.original)));
    for &Twin { copy: row, .. } in &sharing {
        stream.repeats[row] = originals.contains_key(&row);
        stream.ids[row] = match originals.get(&row) {
            Some(&original) => stream.ids[original],
            None => stream.id_names.push(&stream.id(row)),
        };
    }
    if resent.is_empty() {
        stream.repeats = Vec::new();
    }
    Ok(sharing.iter().find(|twin| !originals.contains_key(&twin.copy)).map(|first| {
        format!(
            "{} repeats in {}, the first at {}, but those are no plain copies, so each is an event of its own. \
             To count each id once, give {}",
            reading.column(Role::Id),
            counted((sharing.len() - resent.len()) as u64, "row"),
            reading.places.describe(stream.lines[first.copy]),
            remedy("id", reading.name(Role::Id))
        )
    }))
}

/// By the id. Without ids by the source's sequence number, and without either by the whole row.
pub(crate) fn duplicates(reading: &Reading<'_>, stream: &Stream) -> Result<Option<Duplicates>> {
    let rows = 0..stream.rows.len();
    let found = if !reading.options.purpose.warns_of_duplicates() {
        Vec::new()
    } else if stream.schema.has_ids {
        sharing_an_id(stream)
    } else if stream.sequences.is_empty() {
        whole_twins(reading, stream, rows, |row| Some(contents(stream, row)))?
    } else {
        whole_twins(reading, stream, rows, |row| Some((stream.rows.at(row).source, stream.sequences[row])))?
    };
    Ok(found.first().map(|&first| Duplicates { count: found.len() as u64, first }))
}
