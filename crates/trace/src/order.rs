//! Puts each partition's rows in the order of their offsets, which is the order in which a job reads them.
//!
//! The offsets take a pass of their own. It also sees the rows that `where` leaves out, which would look like gaps.

use std::ops::ControlFlow;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use straggler_core::error::{Result, quoted};
use straggler_core::stream::{Row, Stream};
use straggler_core::time::{EARLIEST, Nanos};
use straggler_core::units::counted;

use crate::batch::{Batch, quoted_cell};
use crate::cell;
use crate::dataset::Places;
use crate::options::{Purpose, remedy};
use crate::plain_rows::Numbering;
use crate::reading::{Reading, SelectedFile};
use crate::role::Role;
use crate::selection::{Selection, Wanted};
use crate::sink::Visitor;

/// The slots of this pass. The two times keep theirs, as they tell a row from a comment.
const TOPIC: Role = Role::Key;
const PARTITION: Role = Role::Source;
const OFFSET: Role = Role::Sequence;

/// What the offsets of an export say about it.
#[derive(Debug, Clone, Default)]
pub struct Offsets {
    pub column: String,
    /// Whether the rows were put in their order. An `offset` with no `partition` is only searched for gaps.
    pub gives_order: bool,
    /// How many rows were stamped earlier than the row before them.
    pub stamped_backwards: u64,
    /// If rows are missing all through the export: the share that is there.
    pub sampled_share: Option<f64>,
}

/// The columns of one file.
struct Columns {
    selection: Selection,
    gives_order: bool,
}

impl Columns {
    fn of(reading: &Reading<'_>, position: usize, table: &SelectedFile) -> Result<Option<Self>> {
        let options = reading.options;
        let wanted = Wanted { options, partitions: &reading.dataset.files[position].partitions };
        let usual = wanted.usual_field(&table.file, "offset");
        let offset = match options.order.as_deref() {
            Some("") => None,
            Some(name) => Some(wanted.named_field(&table.file, "order", name)?),
            // Added delays would be undone by an order that was recorded without them.
            None => usual.clone().filter(|_| !reading.has_one_time() || options.columns[Role::ArrivalTime].is_some()),
        };
        let Some(offset) = offset else { return Ok(None) };
        // Kafka counts offsets in each partition of a topic, whatever is taken for the source.
        let is_usual = usual.is_some_and(|usual| usual.name == offset.name);
        let partition = wanted.usual_field(&table.file, "partition").filter(|_| is_usual);
        let gives_order = options.order.is_some() || partition.is_some();
        let mut selection = Selection::default();
        selection.fields[..2].clone_from_slice(&table.selection.fields[..2]);
        selection.fields[TOPIC] = partition.as_ref().and_then(|_| wanted.usual_field(&table.file, "topic"));
        selection.fields[PARTITION] = partition.or_else(|| table.selection.fields[Role::Source].clone());
        selection.fields[OFFSET] = Some(offset);
        Ok((gives_order || options.purpose == Purpose::Tune).then_some(Self { selection, gives_order }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    offset: i64,
    /// Its place among the stream's rows; [`NO_EVENT`] for a row that is not there.
    row: u32,
}

const NO_EVENT: u32 = u32::MAX;

/// Gathers the entries of each partition.
#[derive(Default)]
struct Gatherer<'a> {
    /// The line of each of the stream's rows, which are still in the order of the files.
    lines: &'a [u64],
    next_row: usize,
    topics: Numbering,
    partitions: Numbering,
    logs: IndexMap<[u32; 2], Vec<Entry>, FxBuildHasher>,
    /// Tombstones and the like. Each may have had an offset.
    unread: u64,
    first_fault: Option<Fault>,
}

struct Fault {
    line: u64,
    cell: String,
}

impl Visitor for Gatherer<'_> {
    fn batch(&mut self, batch: &Batch<'_>) -> Result<ControlFlow<()>> {
        let mut logs = vec![[0; 2]; batch.len()];
        self.topics.number(batch.column(TOPIC), 0..batch.len(), logs.iter_mut().map(|log| &mut log[0]));
        self.partitions.number(batch.column(PARTITION), 0..batch.len(), logs.iter_mut().map(|log| &mut log[1]));
        for (index, (&line, log)) in batch.lines.iter().zip(logs).enumerate() {
            let is_event = self.lines.get(self.next_row) == Some(&line);
            let row = if is_event { self.next_row as u32 } else { NO_EVENT };
            self.next_row += usize::from(is_event);
            let text = batch.text(index, OFFSET.slot());
            match cell::sequence(&text, None) {
                Ok(offset) => self.logs.entry(log).or_default().push(Entry { offset, row }),
                Err(_) if is_event => {
                    self.first_fault = Some(Fault { line, cell: quoted_cell(&String::from_utf8_lossy(&text)) });
                    return Ok(ControlFlow::Break(()));
                }
                Err(_) => self.unread += 1,
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// It has been refused or counted already.
    fn unusable(&mut self, _: u64, _: String) -> Result<()> {
        self.unread += 1;
        Ok(())
    }

    fn ignored(&mut self, _: u64, _: &'static str) {
        self.unread += 1;
    }
}

/// The logs must be sorted. A transaction's marker takes one offset, so only wider gaps count. And one long gap does not
/// thin a stream, so it is their number that counts.
fn sampled_share(logs: &[Vec<Entry>], unread: u64, is_of_kafka: bool) -> Option<f64> {
    let steps = || logs.iter().flat_map(|log| log.windows(2)).map(|pair| pair[1].offset.abs_diff(pair[0].offset));
    let count = steps().count() as u64;
    let gaps = steps().filter(|step| *step > 2).count() as u64;
    // Elsewhere, an offset may count bytes, or be that of a time zone.
    let counts_rows = is_of_kafka || steps().min().is_some_and(|least| (1..=10).contains(&least));
    let is_sample = counts_rows && gaps.saturating_sub(unread) * 20 > count.max(20);
    is_sample.then(|| (count + unread) as f64 / steps().map(|step| step as f64).sum::<f64>())
}

/// Lets no row arrive before the one before it, and gives how many did.
fn put_in_order(stream: &mut Stream, logs: Vec<Vec<Entry>>) -> u64 {
    let mut arrivals: Vec<Nanos> = stream.rows.iter().map(|row| row.arrival).collect();
    let mut order = Vec::from_iter(0..arrivals.len() as u32);
    let mut moved = 0;
    for mut log in logs {
        log.retain(|entry| entry.row != NO_EVENT);
        let mut latest = EARLIEST;
        // A record that was delivered twice held up the others only until its first delivery.
        for copies in log.chunk_by(|a, b| a.offset == b.offset) {
            latest = latest.max(copies.iter().map(|copy| arrivals[copy.row as usize]).min().unwrap_or(latest));
            for copy in copies {
                let arrival = &mut arrivals[copy.row as usize];
                moved += u64::from(*arrival < latest);
                *arrival = latest.max(*arrival);
            }
        }
        // Rows that arrive together stay in the order given, so a partition's rows swap places among themselves.
        let mut places = Vec::from_iter(log.iter().map(|entry| entry.row));
        places.sort_unstable();
        places.into_iter().zip(log).for_each(|(place, entry)| order[place as usize] = entry.row);
    }
    if moved > 0 {
        stream.rows = stream.rows.iter().zip(arrivals).map(|(row, arrival)| Row { arrival, ..row }).collect();
    }
    if !order.is_sorted() {
        stream.pick(&order);
    }
    moved
}

/// Whether [`apply`] will need the lines of the stream.
pub(crate) fn is_wanted(reading: &Reading<'_>) -> Result<bool> {
    Ok(Columns::of(reading, reading.position, &reading.first)?.is_some())
}

/// The stream's rows must be in the order of the files. `None` if there are no offsets.
pub(crate) fn apply(reading: &Reading<'_>, stream: &mut Stream, notes: &mut Vec<String>) -> Result<Option<Offsets>> {
    let Some(Columns { selection, gives_order }) = Columns::of(reading, reading.position, &reading.first)? else {
        return Ok(None);
    };
    let column = selection.name(OFFSET).unwrap_or_default().to_string();
    let turn_off = format!("To go by the arrival times alone, give {}", remedy("order", ""));
    let mut gatherer = Gatherer { lines: &stream.lines, ..Gatherer::default() };
    for position in 0..reading.dataset.files.len() {
        let Some(table) = reading.table(position)? else { continue };
        match Columns::of(reading, position, &table)? {
            Some(own) => _ = table.file.visit(&own.selection, &mut gatherer, Places::base(position))?,
            None if !gives_order => return Ok(None),
            None => {
                let first = &reading.first.file.input.name;
                return Err(table.file.input.error(format!("it lacks the offsets that {first} has. {turn_off}")));
            }
        }
        match gatherer.first_fault {
            Some(_) if !gives_order => return Ok(None),
            Some(Fault { line, cell }) => {
                let why = format!("{cell} in {} is not a whole number, so it gives no order", quoted(&column));
                return Err(reading.error(line, format!("{why}. {turn_off}")));
            }
            None => {}
        }
    }
    let Gatherer { logs, unread, .. } = gatherer;
    let mut logs = Vec::from_iter(logs.into_values());
    logs.iter_mut().for_each(|log| log.sort_unstable());
    // A column that the user has named need only rise, as a position in a database's log does.
    let is_named = reading.options.order.as_ref().is_some_and(|name| !name.eq_ignore_ascii_case("offset"));
    let sampled_share = sampled_share(&logs, unread, gives_order).filter(|_| !is_named);
    let stamped_backwards = if gives_order { put_in_order(stream, logs) } else { 0 };
    if stamped_backwards > 0 {
        notes.push(format!(
            "rows are read in the order of {}, so {} later than {} says. {turn_off}",
            quoted(&column),
            counted(stamped_backwards, "row") + if stamped_backwards == 1 { " arrives" } else { " arrive" },
            reading.column(Role::ArrivalTime)
        ));
    }
    Ok(Some(Offsets { column, gives_order, stamped_backwards, sampled_share }))
}
