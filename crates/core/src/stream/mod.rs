//! A stream of events in arrival order. It is generated, or read from a trace.

mod clocks;
mod merge;
mod names;
mod rows;
pub mod word;

use std::io::{self, Write};

pub use clocks::{Clock, FastClocks, Skew};
pub use merge::Named;
pub use names::{Keys, Names};
pub use rows::{Row, Rows};

use crate::collections::Keyed;
use crate::event::{Event, Incoming, Sample};
use crate::limits;
use crate::memory::Memory;
use crate::query::{Aggregate, Value};
use crate::time::{EARLIEST, Nanos, seconds};
use crate::units::counted;

/// Bytes for each event, for the sorted copy of a stream and its order.
const SORTED_EVENT: u64 = 40;

/// A heartbeat: a source's own clock, sent through the same network as its events.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Heartbeat {
    pub time: Nanos,
    pub arrival: Nanos,
    pub source: u32,
}

/// What a pipeline is configured with, and so all that a handler may know before the first event.
#[derive(Debug, Clone, Default)]
pub struct Schema {
    pub sources: Vec<String>,
    /// Each source's first sequence number. Empty if events are not numbered.
    pub first_sequence: Vec<i64>,
    pub has_heartbeats: bool,
    pub has_ids: bool,
    /// Whether some key comes from more than one source.
    pub shares_keys: bool,
}

impl Schema {
    /// Sources that send no heartbeats and no numbers, and may share keys.
    pub fn of_sources(names: &[&str]) -> Self {
        let sources = names.iter().map(|&name| name.into()).collect();
        Self { sources, shares_keys: names.len() > 1, ..Self::default() }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Stream {
    pub rows: Rows,
    /// This and the next five are empty or as long as `rows`.
    pub volumes: Vec<f64>,
    pub sequences: Vec<i64>,
    /// The sequence numbers of a generated stream that keeps them from its handlers. Its ids still need them.
    pub hidden_sequences: Vec<i64>,
    /// Positions in `id_names`. A generated stream has none: source and sequence number are its ids.
    pub ids: Vec<u32>,
    /// Whether an event with the same id arrived earlier.
    pub repeats: Vec<bool>,
    /// Where each event stands in its file, if that was asked for.
    pub lines: Vec<u64>,
    pub heartbeats: Vec<Heartbeat>,
    pub keys: Keys,
    pub id_names: Names,
    pub schema: Schema,
    pub clocks: FastClocks,
    /// Where warm-up and cool-down count from.
    pub begin: Nanos,
    pub finish: Nanos,
    pub out_of_order: u64,
    /// The least and the largest event time.
    pub extremes: Option<(Nanos, Nanos)>,
}

impl Stream {
    pub const NO_ID: u32 = u32::MAX;

    #[inline(always)]
    pub fn event(&self, row: usize) -> Event {
        let Row { time, arrival, value, key, source } = self.rows.at(row);
        let volume = self.volumes.get(row).copied().unwrap_or(1.0);
        let sequence = self.sequences.get(row).copied().unwrap_or(Event::UNNUMBERED);
        Event { sample: Sample { time, value, volume, row: row as u32, source }, arrival, key, sequence }
    }

    /// Its events in order of arrival, to push into a [`Pipeline`](crate::Pipeline).
    pub fn events(&self) -> impl Iterator<Item = Incoming> {
        self.rows.iter().enumerate().map(|(row, Row { time, arrival, value, key, source })| {
            let volume = self.volumes.get(row).copied().unwrap_or(1.0);
            Incoming { time, arrival, value, volume, key, source, sequence: self.sequences.get(row).copied() }
        })
    }

    /// The aggregate of the events in these rows, each id once. `None` if there are none.
    pub fn aggregated(&self, aggregate: Aggregate, rows: impl IntoIterator<Item = usize>) -> Option<Value> {
        let mut accumulator = aggregate.accumulator();
        let originals = rows.into_iter().filter(|&row| !self.is_repeat(row));
        let count = originals.map(|row| accumulator.add(&self.event(row))).count();
        (count > 0).then(|| accumulator.value())
    }

    #[inline]
    pub fn is_repeat(&self, row: usize) -> bool {
        self.repeats.get(row).is_some_and(|repeat| *repeat)
    }

    /// The events that repeat no earlier one, each with its row.
    #[inline]
    pub fn originals(&self) -> impl Iterator<Item = (usize, Row)> {
        self.rows.iter().enumerate().filter(|(row, _)| !self.is_repeat(*row))
    }

    pub fn has_id(&self, row: usize) -> bool {
        self.schema.has_ids && self.ids.get(row) != Some(&Self::NO_ID)
    }

    pub fn id(&self, row: usize) -> String {
        match self.ids.get(row) {
            _ if !self.has_id(row) => String::new(),
            Some(&id) => self.id_names.get(id).into(),
            None => format!(
                "{}:{}",
                self.source(row),
                self.sequences.get(row).unwrap_or_else(|| &self.hidden_sequences[row])
            ),
        }
    }

    pub fn source(&self, row: usize) -> &str {
        &self.schema.sources[self.rows.at(row).source as usize]
    }

    /// Each event's disorder, in arrival order.
    pub fn disorders(&self) -> impl Iterator<Item = i128> {
        disorders(self.rows.iter().map(|row| row.time))
    }

    /// Notes what the event times show, and gives whether the rows are in arrival order.
    fn survey(&mut self) -> bool {
        let mut oldest = Nanos::MAX;
        let mut newest = EARLIEST;
        let mut out_of_order = 0;
        let mut latest = EARLIEST;
        let mut is_sorted = true;
        self.rows.for_each_time(|time, arrival| {
            is_sorted &= std::mem::replace(&mut latest, arrival) <= arrival;
            out_of_order += u64::from(time < newest);
            oldest = oldest.min(time);
            newest = newest.max(time);
        });
        (self.out_of_order, self.extremes) = (out_of_order, (oldest <= newest).then_some((oldest, newest)));
        is_sorted
    }

    /// From the least event time to the largest.
    pub fn span(&self) -> Nanos {
        self.extremes.map_or(0, |(oldest, newest)| newest.saturating_sub(oldest))
    }

    /// The events and the heartbeats.
    pub fn messages(&self) -> usize {
        self.rows.len() + self.heartbeats.len()
    }

    /// The memory that its columns fill.
    pub fn bytes(&self) -> u64 {
        let numbers = size_of_val(&self.volumes[..]) + size_of_val(&self.sequences[..]) + size_of_val(&self.lines[..]);
        let ids = size_of_val(&self.ids[..])
            + size_of_val(&self.hidden_sequences[..])
            + size_of_val(&self.repeats[..])
            + self.id_names.bytes();
        (self.rows.bytes() + size_of_val(&self.heartbeats[..]) + numbers + ids) as u64
    }

    /// Fails if a stream that is being made, and had `before` messages when last asked, must not grow any further.
    #[inline]
    pub fn check_growth(&self, before: usize, memory: Memory) -> Result<(), String> {
        let now = self.messages();
        limits::EVENTS.check(now as u64)?;
        if now >> 19 == before >> 19 {
            return Ok(());
        }
        // A column grows by doubling.
        memory.check(self.bytes(), &format!("going on past {}", counted(now as u64, "event")), "Use a shorter stream")
    }

    /// Writes bytes that differ for any other events.
    pub fn write_identity(&self, sink: &mut impl Write) -> io::Result<()> {
        self.rows.write(sink)?;
        let marks = self.heartbeats.iter().flat_map(|mark| [mark.time, mark.arrival, mark.source.into()]);
        let volumes = self.volumes.iter().map(|volume| volume.to_bits().cast_signed());
        let numbers = self.sequences.iter().copied().chain(self.ids.iter().map(|&id| id.into()));
        marks.chain(volumes).chain(numbers).try_for_each(|number| sink.write_all(&number.to_le_bytes()))?;
        let names = self.keys.named().iter().chain(self.schema.sources.iter().map(String::as_str));
        names.chain(self.id_names.iter()).try_for_each(|name| write!(sink, "{}:{name}", name.len()))
    }

    /// Where `time` lies on a figure's axis: in seconds since its `begin`.
    pub fn since_begin(&self, time: Nanos) -> f64 {
        seconds(i128::from(time) - i128::from(self.begin))
    }

    /// The time at which the clock stops.
    pub fn stop(&self, drain: Nanos) -> Nanos {
        self.rows.last().map_or(0, |last| last.arrival).saturating_add(drain).min(Nanos::MAX - 1)
    }

    /// What had arrived by `time`. The schema is configuration, and survives the cut.
    pub fn cut(&self, time: Nanos) -> Self {
        let mut cut = self.clone();
        let length = self.rows.arrived_by(time);
        cut.rows.truncate(length);
        cut.volumes.truncate(length);
        cut.sequences.truncate(length);
        cut.hidden_sequences.truncate(length);
        cut.ids.truncate(length);
        cut.repeats.truncate(length);
        cut.lines.truncate(length);
        cut.heartbeats.retain(|mark| mark.arrival <= time);
        cut.survey();
        cut
    }

    /// Keeps these rows, in this order. The stream must then be [sealed](Self::seal).
    pub fn pick(&mut self, order: &[u32]) {
        self.rows = order.iter().map(|&index| self.rows.at(index as usize)).collect();
        reorder(&mut self.volumes, order);
        reorder(&mut self.sequences, order);
        reorder(&mut self.ids, order);
        reorder(&mut self.repeats, order);
        reorder(&mut self.lines, order);
    }

    /// Sorts by arrival, ties in the order given, and notes the repeats.
    pub fn seal(&mut self, memory: Memory) -> Result<(), String> {
        if !self.survey() {
            let events = self.rows.len() as u64;
            let what = format!("sorting {}", counted(events, "event"));
            memory.check(events * SORTED_EVENT, &what, "Use a shorter stream")?;
            let mut keyed: Vec<_> = self.rows.iter().zip(0u32..).map(|(row, index)| (row.arrival, index)).collect();
            keyed.sort_unstable();
            let order: Vec<u32> = keyed.iter().map(|entry| entry.1).collect();
            drop(keyed);
            self.pick(&order);
            self.survey();
        }
        self.heartbeats.sort_by_key(|mark| mark.arrival);
        let mut sources = Keyed::default();
        self.schema.shares_keys = self.schema.sources.len() > 1
            && self.rows.iter().any(|row| *sources.entry(row.key, || row.source).1 != row.source);
        if !self.ids.is_empty() {
            let mut seen = vec![false; self.id_names.len()];
            let repeat = |id: &u32| seen.get_mut(*id as usize).is_some_and(|seen| std::mem::replace(seen, true));
            self.repeats = self.ids.iter().map(repeat).collect();
        }
        if !self.repeats.contains(&true) {
            self.repeats = Vec::new();
        }
        Ok(())
    }
}

/// How far each event time is behind the newest so far.
pub fn disorders(times: impl Iterator<Item = Nanos>) -> impl Iterator<Item = i128> {
    times.scan(EARLIEST, |newest, time| {
        *newest = time.max(*newest);
        Some(i128::from(*newest) - i128::from(time))
    })
}

fn reorder<T: Copy>(column: &mut Vec<T>, order: &[u32]) {
    if !column.is_empty() {
        *column = order.iter().map(|&index| column[index as usize]).collect();
    }
}
