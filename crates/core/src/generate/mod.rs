//! The seeded generator: what a scenario's `[stream]` describes.

mod added_delay;
mod channel;
mod episodes;
mod keys;
mod law;
mod schedule;
mod sender;
mod size;

pub use added_delay::AddedDelay;
pub use episodes::Episodes;
pub use keys::{KeyLaw, SourceKey};
pub use law::{DelayLaw, MarkovState, Shape, ValueLaw};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};
pub use size::GENERATED_EVENT;

use crate::memory::Memory;
use crate::stream::{Clock, FastClocks, Keys, Schema, Skew, Stream};
use crate::time::{NEVER, Nanos};

#[derive(Debug, Clone)]
pub struct Generator {
    pub duration: Nanos,
    pub keys: KeyLaw,
    pub sources: Vec<Source>,
    /// Whether handlers get the events' sequence numbers.
    pub is_numbered: bool,
}

/// One `[[stream.source]]`: `count` senders that are alike.
#[derive(Debug, Clone)]
pub struct Source {
    pub name: String,
    pub count: u32,
    pub key: SourceKey,
    pub regular: bool,
    /// What is added to the regular times.
    pub jitter: Option<DelayLaw>,
    /// In order; the first is from 0.
    pub phases: Vec<Phase>,
    /// The phases start over at each multiple of this.
    pub cycle: Option<Nanos>,
    pub volume: Option<ValueLaw>,
    pub value_per_delay: f64,
    pub drift: f64,
    pub outages: Vec<Episodes>,
    pub silences: Vec<Episodes>,
    pub bursts: Vec<Episodes>,
    pub loss: f64,
    /// The share of events sent twice, and how long after the first the second is sent.
    pub retry: Option<(f64, Nanos)>,
    pub in_order: bool,
    pub heartbeat: Option<Nanos>,
    pub files: Option<Nanos>,
}

#[derive(Debug, Clone)]
pub struct Phase {
    pub from: Nanos,
    pub rate: Rate,
    pub delay: DelayLaw,
    pub value: ValueLaw,
    pub skew: Nanos,
}

/// So many events in so long. Kept apart so that a regular source keeps exact time.
#[derive(Debug, Clone, Copy)]
pub struct Rate {
    pub events: f64,
    pub per: Nanos,
}

impl Source {
    /// One sender at random times, whose events have the value 1, and to which nothing else happens.
    pub fn new(name: &str, rate: Rate, delay: DelayLaw) -> Self {
        Self {
            name: name.into(),
            count: 1,
            key: SourceKey::Drawn,
            regular: false,
            jitter: None,
            phases: vec![Phase { from: 0, rate, delay, value: ValueLaw::Constant(1.0), skew: 0 }],
            cycle: None,
            volume: None,
            value_per_delay: 0.0,
            drift: 0.0,
            outages: Vec::new(),
            silences: Vec::new(),
            bursts: Vec::new(),
            loss: 0.0,
            retry: None,
            in_order: false,
            heartbeat: None,
            files: None,
        }
    }

    fn sender_name(&self, index: u32) -> String {
        if self.count == 1 { self.name.clone() } else { format!("{}#{}", self.name, index + 1) }
    }

    /// The phase in force at `time`, and when it ends.
    fn phase_at(&self, time: Nanos) -> (&Phase, Nanos) {
        let cycle = self.cycle.unwrap_or(NEVER);
        let into = time % cycle;
        let next = self.phases.partition_point(|phase| phase.from <= into);
        let until = self.phases.get(next).map_or(cycle, |phase| phase.from);
        (&self.phases[next - 1], time.saturating_add(until - into))
    }

    /// What a sender's own clock shows at `now`.
    fn stamp(&self, now: Nanos, phase: &Phase) -> Nanos {
        now.saturating_add(phase.skew).saturating_add((now as f64 * self.drift).round() as Nanos)
    }
}

impl Generator {
    /// Numbered events of one key.
    pub fn new(duration: Nanos, sources: Vec<Source>) -> Self {
        Self { duration, keys: KeyLaw::ONE, sources, is_numbered: true }
    }

    pub fn schema(&self) -> Schema {
        let sources: Vec<_> =
            self.sources.iter().flat_map(|source| (0..source.count).map(|index| source.sender_name(index))).collect();
        Schema {
            first_sequence: vec![0; if self.is_numbered { sources.len() } else { 0 }],
            has_heartbeats: self.sources.iter().all(|source| source.heartbeat.is_some()),
            has_ids: true,
            sources,
            ..Schema::default()
        }
    }

    pub fn clocks(&self) -> FastClocks {
        let clock = |source: &Source| Clock {
            skews: source.phases.iter().map(|phase| Skew { from: phase.from, ahead: phase.skew }).collect(),
            cycle: source.cycle,
            drift: source.drift,
        };
        FastClocks::of(self.sources.iter().map(clock).collect())
    }

    /// At most how many keys the stream has.
    pub fn key_count(&self) -> u64 {
        let own = |source: &Source| match source.key {
            SourceKey::Drawn => 0,
            SourceKey::Fixed(_) => 1,
            SourceKey::OfSender => u64::from(source.count),
        };
        u64::from(self.keys.count) + self.sources.iter().map(own).sum::<u64>()
    }

    /// The same `seed` and `replication` give the same stream on every machine.
    pub fn generate(&self, seed: u64, replication: u32, memory: Memory) -> Result<Stream, String> {
        let keys = Keys::generated(self.keys.count);
        let clocks = self.clocks();
        let mut stream = Stream { schema: self.schema(), keys, clocks, finish: self.duration, ..Stream::default() };
        let has_volume = self.sources.iter().any(|source| source.volume.is_some());
        let senders = self.sources.iter().flat_map(|source| (0..source.count).map(move |index| (source, index)));
        for (number, (source, index)) in (0..).zip(senders) {
            let random = sender::RandomStreams::new(seed, replication, &source.name, index);
            let key = match &source.key {
                SourceKey::Drawn => None,
                SourceKey::Fixed(name) => Some(stream.keys.intern(name)),
                SourceKey::OfSender => Some(stream.keys.intern(&source.sender_name(index))),
            };
            let identity = sender::Identity { number, index, key };
            sender::Sender::new(self, source, identity, random, has_volume).send(&mut stream, memory)?;
        }
        stream.seal(memory)?;
        if !self.is_numbered {
            stream.hidden_sequences = std::mem::take(&mut stream.sequences);
        }
        Ok(stream)
    }
}

/// Seeded by name and not by position, so that adding a source changes no other.
pub(crate) fn seed_of(seed: u64, replication: u32, source: &str, index: u32) -> [u8; 32] {
    Sha256::digest(format!("{seed}/{replication}/{index}/{source}")).into()
}

fn random_stream(seed: [u8; 32], number: u64) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::from_seed(seed);
    random.set_stream(number);
    random
}
