//! Where a variant's events come from.

use std::borrow::Cow;
use std::sync::Arc;

use straggler_core::error::{Error, Result};
use straggler_core::generate::{AddedDelay, GENERATED_EVENT, Generator};
use straggler_core::stream::{Schema, Stream};
use straggler_core::time::Nanos;
use straggler_host::MEMORY;

use super::node::{Node, Place};
use super::traces::Traces;
use super::{recorded, stream};

#[derive(Clone)]
pub struct Feed {
    pub seed: u64,
    pub(super) origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    Generated {
        generator: Generator,
        expected_events: u64,
        /// Where to point if chance makes a stream far larger than expected.
        place: Place,
    },
    Recorded {
        stream: Arc<Stream>,
        /// At most one for each trace.
        added: Vec<AddedDelay>,
    },
}

impl Feed {
    pub(super) fn read(root: &Node, traces: &mut Traces<'_>) -> Result<Self> {
        let origin = match (root.get("stream"), root.get("trace")) {
            (Some(_), Some(trace)) => return Err(trace.error("a scenario has either [stream] or [trace]. Remove one")),
            (None, Some(trace)) => recorded::origin(trace, root.get("query"), traces)?,
            _ => {
                let node = root.section("stream", "[stream] or [trace]")?;
                let generator = stream::generator(node, traces)?;
                let expected_events = generator.expected_events(MEMORY).map_err(|refusal| node.error(refusal))?;
                Origin::Generated { generator, expected_events, place: node.place.clone() }
            }
        };
        let seed = |seed: &Node| seed.text()?.parse().map_err(|_| seed.refusal("a whole number of zero or more"));
        Ok(Self { seed: root.read("seed", seed)?.unwrap_or(1), origin })
    }

    pub(super) fn schema(&self) -> Schema {
        match &self.origin {
            Origin::Generated { generator, .. } => generator.schema(),
            Origin::Recorded { stream, .. } => stream.schema.clone(),
        }
    }

    /// The share of its events that are duplicates. Of generated sources, it is that of the one with the most.
    pub fn duplicate_share(&self) -> f64 {
        match &self.origin {
            Origin::Generated { generator, .. } => {
                generator.sources.iter().filter_map(|source| source.retry).fold(0.0, |most, (share, _)| share.max(most))
            }
            Origin::Recorded { stream, .. } => {
                stream.repeats.iter().filter(|is_repeat| **is_repeat).count() as f64 / stream.rows.len().max(1) as f64
            }
        }
    }

    /// Whether its last window really ends before its stamps say.
    pub(super) fn has_fast_clocks(&self) -> bool {
        matches!(&self.origin, Origin::Generated { generator, .. }
            if generator.clocks().true_time(generator.duration) < generator.duration)
    }

    /// From its `begin` to its `finish`.
    pub(super) fn duration(&self) -> Nanos {
        match &self.origin {
            Origin::Generated { generator, .. } => generator.duration,
            Origin::Recorded { stream, .. } => stream.finish.saturating_sub(stream.begin),
        }
    }

    pub fn expected_events(&self) -> u64 {
        match &self.origin {
            Origin::Generated { expected_events, .. } => *expected_events,
            Origin::Recorded { stream, .. } => stream.rows.len() as u64,
        }
    }

    /// The memory that a stream takes, beyond what is in use already.
    pub(super) fn bytes_to_make(&self) -> u64 {
        if self.is_random() { self.expected_events() * GENERATED_EVENT } else { 0 }
    }

    /// Whether replications differ.
    pub(super) fn is_random(&self) -> bool {
        !matches!(&self.origin, Origin::Recorded { added, .. } if added.is_empty())
    }

    pub fn stream(&self, replication: u32) -> Result<Cow<'_, Stream>> {
        match &self.origin {
            Origin::Generated { generator, place, .. } => {
                generator.generate(self.seed, replication, MEMORY).map(Cow::Owned).map_err(|why| place.error(why))
            }
            Origin::Recorded { stream, added } => added.iter().try_fold(Cow::Borrowed(&**stream), |stream, added| {
                added.apply(&stream, self.seed, replication, MEMORY).map(Cow::Owned).map_err(Error::input)
            }),
        }
    }
}
