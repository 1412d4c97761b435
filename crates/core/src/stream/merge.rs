//! Makes one stream of several, each of which becomes a source.

use std::sync::Arc;

use super::{Heartbeat, Keys, Names, Row, Stream};
use crate::limits;
use crate::memory::Memory;
use crate::units::counted;

/// A stream, and the name that all its events get for their source.
pub struct Named {
    pub source: String,
    pub stream: Arc<Stream>,
}

impl Stream {
    /// Events that arrive at the same instant keep the order of the parts.
    pub fn merged(parts: &[Named], memory: Memory) -> Result<Self, String> {
        let streams = || parts.iter().map(|part| &part.stream);
        let messages = streams().map(|stream| stream.messages() as u64).sum();
        limits::EVENTS.check(messages)?;
        let what = format!("joining {}", counted(messages, "event"));
        memory.check(streams().map(|stream| stream.bytes()).sum(), &what, "Use shorter traces")?;

        let mut all = Self::default();
        let mut keys = Names::default();
        all.schema.has_ids = streams().any(|stream| stream.schema.has_ids);
        all.schema.has_heartbeats = streams().all(|stream| stream.schema.has_heartbeats);
        let has_volumes = streams().any(|stream| !stream.volumes.is_empty());
        // A handler that goes by sequence numbers needs them of every source.
        let is_numbered = streams().all(|stream| !stream.sequences.is_empty());
        for (Named { source: name, stream }, source) in parts.iter().zip(0..) {
            all.schema.sources.push(name.clone());
            let own_keys = Vec::from_iter(stream.keys.iter().map(|key| keys.intern(&key)));
            stream.rows.iter().for_each(|row| all.rows.push(Row { key: own_keys[row.key as usize], source, ..row }));
            all.heartbeats.extend(stream.heartbeats.iter().map(|mark| Heartbeat { source, ..*mark }));
            if has_volumes {
                all.volumes.extend(&stream.volumes);
                all.volumes.resize(all.rows.len(), 1.0);
            }
            if is_numbered {
                all.sequences.extend(&stream.sequences);
                all.schema.first_sequence.push(stream.schema.first_sequence[0]);
            }
            if all.schema.has_ids {
                // Each export numbers its own rows, so the same id in two of them is two events.
                let first = all.id_names.len() as u32;
                stream.id_names.iter().for_each(|id| _ = all.id_names.push(&format!("{name}:{id}")));
                all.ids.extend(stream.ids.iter().map(|&id| if id == Self::NO_ID { id } else { first + id }));
                all.ids.resize(all.rows.len(), Self::NO_ID);
            }
        }
        all.keys = Keys::from(keys);
        all.seal(memory)?;
        (all.begin, all.finish) = (all.rows.at(0).arrival, all.stop(0));
        Ok(all)
    }
}
