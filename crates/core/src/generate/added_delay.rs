//! Delays that are added to a trace, so that any data set with a timestamp becomes a workload.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::channel::{Channel, Departure};
use super::law::{DelayLaw, uniform};
use super::seed_of;
use crate::limits;
use crate::memory::Memory;
use crate::stream::{Row, Stream};
use crate::time::{NEVER, Nanos};

#[derive(Debug, Clone)]
pub struct AddedDelay {
    pub law: DelayLaw,
    /// The share of arrivals that get it.
    pub share: f64,
    /// The one source that it delays, if the stream is of several traces.
    pub source: Option<u32>,
}

/// One random stream says whether an arrival is delayed, and another by how much. So a larger share delays the same
/// arrivals by the same amounts, and some more.
struct Draws {
    choice: ChaCha8Rng,
    delay: ChaCha8Rng,
}

impl AddedDelay {
    pub fn check(&self, trace: &Stream) -> Result<(), String> {
        let stays = self.law.expected_stays(trace.finish.saturating_sub(trace.begin));
        limits::EPISODES.check((stays * trace.schema.sources.len() as f64) as u64)
    }

    pub fn apply(&self, trace: &Stream, seed: u64, replication: u32, memory: Memory) -> Result<Stream, String> {
        let channel =
            |source: &String| Channel::new(seed_of(seed, replication, source, 0), 0, trace.begin..=trace.finish);
        let mut channels: Vec<_> = trace.schema.sources.iter().map(channel).collect();
        let [mut of_events, mut of_heartbeats] = ["#events", "#heartbeats"].map(|name| {
            let name = &format!("{}{name}", self.source.map_or("", |source| &trace.schema.sources[source as usize]));
            let [choice, delay] =
                [0, 1].map(|purpose| ChaCha8Rng::from_seed(seed_of(seed, replication, name, purpose)));
            Draws { choice, delay }
        });
        let mut delayed = |arrival: Nanos, source: u32, draws: &mut Draws, is_event: bool| {
            if self.source.is_some_and(|own| own != source) {
                return arrival;
            }
            let is_delayed = uniform(&mut draws.choice) < self.share;
            let departure = Departure { at: arrival, takes_a_turn: is_event && is_delayed };
            let delay = self.law.draw(&mut draws.delay, &mut channels[source as usize], departure);
            if is_delayed { arrival.saturating_add(delay).min(NEVER - 1) } else { arrival }
        };
        // An event's line no longer says when it arrives.
        let mut stream = Stream { lines: Vec::new(), ..trace.clone() };
        let mut heartbeats = stream.heartbeats.iter_mut().peekable();
        let rows = trace.rows.iter().map(|row| {
            while let Some(mark) = heartbeats.next_if(|mark| mark.arrival < row.arrival) {
                mark.arrival = delayed(mark.arrival, mark.source, &mut of_heartbeats, false);
            }
            Row { arrival: delayed(row.arrival, row.source, &mut of_events, true), ..row }
        });
        stream.rows = rows.collect();
        heartbeats.for_each(|mark| mark.arrival = delayed(mark.arrival, mark.source, &mut of_heartbeats, false));
        // Warm-up and cool-down still count from the trace's own ends, so that all replications score the same windows.
        stream.seal(memory)?;
        Ok(stream)
    }
}
