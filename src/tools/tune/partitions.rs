//! A trace's sources as the partitions of a topic.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use straggler_core::error::{Error, Result};
use straggler_core::stream::{Row, Schema, Stream};
use straggler_core::time::{Nanos, SECOND};
use straggler_core::units::listed;
use straggler_host::MEMORY;
use straggler_trace::Trace;

/// The idle timeouts that are tried, in seconds.
const IDLE_TIMEOUTS: [Nanos; 17] =
    [1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 21_600, 43_200, 86_400, 604_800];

pub(super) struct Partitions {
    /// The partition with the longest silence, and that silence.
    pub quietest: String,
    pub longest_silence: Nanos,
    /// The mean time between the events of the busiest partition.
    pub usual_gap: Nanos,
}

impl Partitions {
    /// `None` for one source.
    pub fn of(stream: &Stream) -> Option<Self> {
        let sources = &stream.schema.sources;
        let first = stream.rows.get(0)?.arrival;
        let last = stream.rows.last()?.arrival;
        if sources.len() < 2 {
            return None;
        }
        #[derive(Clone)]
        struct Activity {
            events: Nanos,
            last_spoke: Nanos,
            silence: Nanos,
        }
        let mut all = vec![Activity { events: 0, last_spoke: first, silence: 0 }; sources.len()];
        for row in stream.rows.iter() {
            let own = &mut all[row.source as usize];
            own.silence = own.silence.max(row.arrival.saturating_sub(own.last_spoke));
            (own.events, own.last_spoke) = (own.events + 1, row.arrival);
        }
        let silences = all.iter().map(|own| own.silence.max(last.saturating_sub(own.last_spoke)));
        let (longest_silence, quietest) = silences.zip(sources).max()?;
        let usual_gap = last.saturating_sub(first) / all.iter().map(|own| own.events).max()?;
        Some(Self { quietest: quietest.clone(), longest_silence, usual_gap })
    }

    /// Those that could matter, shortest first. One that even the busiest partition often runs into would only turn
    /// the partitions' watermarks into one.
    pub fn idle_timeouts(&self) -> impl Iterator<Item = Nanos> {
        let useful = self.usual_gap.saturating_mul(2)..self.longest_silence;
        IDLE_TIMEOUTS.into_iter().map(|seconds| seconds * SECOND).filter(move |idle| useful.contains(idle))
    }
}

/// Kafka numbers a topic's partitions without gaps. One that has no row in the export still holds a watermark back.
pub(super) fn add_empty(trace: &mut Trace) -> Option<String> {
    trace.source_column.as_ref().filter(|column| column.eq_ignore_ascii_case("partition"))?;
    let numbers =
        trace.stream.schema.sources.iter().map(|name| name.parse().ok()).collect::<Option<BTreeSet<u32>>>()?;
    let all = *numbers.first()?..*numbers.last()?;
    // Numbers that lie far apart are names of another kind, such as dates.
    let all = Some(all).filter(|all| all.len() <= 2 * numbers.len())?;
    let empty = Vec::from_iter(all.filter(|number| !numbers.contains(number)).map(|number| number.to_string()));
    if empty.is_empty() {
        return None;
    }
    let missing = format!("{} has no row of partition {}", trace.name, listed(&empty));
    Arc::make_mut(&mut trace.stream).schema.sources.extend(empty);
    Some(format!("{missing}, so that is taken to be silent. If the export left it out, export it too"))
}

/// The stream with these of its rows, and only what an engine's rule looks at.
fn rebuilt(stream: &Stream, rows: impl Iterator<Item = (usize, Row)>) -> Result<Stream> {
    let schema = Schema { sources: stream.schema.sources.clone(), ..Schema::default() };
    let mut rebuilt = Stream { schema, ..Stream::default() };
    for (index, row) in rows {
        rebuilt.rows.push(row);
        rebuilt.volumes.extend(stream.volumes.get(index));
    }
    rebuilt.seal(MEMORY).map_err(Error::input)?;
    Ok(rebuilt)
}

pub(super) fn without_repeats(stream: &Stream) -> Result<Stream> {
    rebuilt(stream, stream.originals())
}

/// Each task of Kafka Streams has windows of its own, even for a key that other tasks have too.
pub(super) fn keyed_by_task(stream: &Stream) -> Result<Stream> {
    let mut keys = FxHashMap::default();
    let rekeyed = stream.rows.iter().map(|row| {
        let next = keys.len() as u32;
        Row { key: *keys.entry((row.source, row.key)).or_insert(next), ..row }
    });
    rebuilt(stream, rekeyed.enumerate())
}

/// After a repartition, the records of all partitions meet in one.
pub(super) fn as_one(stream: &Stream) -> Result<Stream> {
    let mut merged = rebuilt(stream, stream.rows.iter().map(|row| Row { source: 0, ..row }).enumerate())?;
    merged.schema.sources.truncate(1);
    Ok(merged)
}
