//! When the pipeline is down.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::generate::{Episodes, seed_of};
use crate::limits;
use crate::time::{NEVER, Nanos};

/// From the first instant at which nothing can be done, to the first at which work goes on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pause {
    pub from: Nanos,
    pub until: Nanos,
}

type Series = std::iter::Peekable<Box<dyn Iterator<Item = Pause>>>;

/// The pauses in order of their starts. They may overlap. A backlog can outlast the stream, so they are drawn as needed.
pub struct Pauses {
    series: Vec<Series>,
    drawn: u64,
}

impl Pauses {
    /// `origin` is the time from which each `from` counts.
    pub fn new(episodes: &[Episodes], origin: Nanos, seed: u64, replication: u32) -> Self {
        let series = |(episodes, index): (&Episodes, u32)| {
            let spans = episodes.endless(ChaCha8Rng::from_seed(seed_of(seed, replication, "#pause", index)));
            let pause = move |(from, until)| Pause {
                from: origin.saturating_add(from),
                until: if until == NEVER { NEVER } else { origin.saturating_add(until) },
            };
            (Box::new(spans.map(pause)) as Box<dyn Iterator<Item = Pause>>).peekable()
        };
        Self { series: episodes.iter().zip(0..).map(series).collect(), drawn: 0 }
    }
}

impl Iterator for Pauses {
    type Item = Pause;

    fn next(&mut self) -> Option<Pause> {
        let heads = self.series.iter_mut().filter_map(|series| Some((*series.peek()?, series)));
        let pause = heads.min_by_key(|(head, _)| *head)?.1.next()?;
        self.drawn += 1;
        // Several series may leave no gap between them. To look for one any longer would be to hang.
        Some(if self.drawn > limits::EPISODES.most { Pause { until: NEVER, ..pause } } else { pause })
    }
}
