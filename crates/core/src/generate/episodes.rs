//! Stretches of time in which a source is offline, silent or busy, or the pipeline is down.

use rand_chacha::ChaCha8Rng;

use super::law::exponential;
use super::schedule::Burst;
use crate::time::{NEVER, Nanos};

#[derive(Debug, Clone, Copy)]
pub struct Episodes {
    pub from: Nanos,
    pub lasts: Nanos,
    /// From one start to the next; `None` for a single episode.
    pub every: Option<Nanos>,
    /// Episodes and the pauses between them take exponential times with those means, apart for each source.
    pub random: bool,
    /// What it multiplies the number of events by: 0 for a silence, and 1 for an outage.
    pub factor: f64,
}

impl Episodes {
    pub fn expected_count(&self, duration: Nanos) -> f64 {
        self.every.map_or(1.0, |every| 1.0 + duration as f64 / every as f64)
    }

    /// A burst that has the effect on the number of events that these episodes have on average.
    pub(super) fn on_average(&self, duration: Nanos) -> Burst {
        if !self.random {
            return Burst { factor: self.factor, spans: Spans::union(self.spans(duration, |mean| mean).collect()) };
        }
        let lasts = self.lasts as f64;
        let span = (duration - self.from).max(1) as f64;
        // The mean of exp(-t / scale) over the span.
        let fading = |scale: f64| -libm::expm1(-span / scale) * scale / span;
        // A single episode is on at first. A series begins with a pause, and forgets that over time.
        let share_on = self.every.map_or(fading(lasts), |every| {
            let settled = lasts / every as f64;
            settled * (1.0 - fading(lasts * (1.0 - settled)))
        });
        Burst { factor: 1.0 + (self.factor - 1.0) * share_on, spans: Spans(vec![(self.from, NEVER)]) }
    }

    /// Each episode's start and end, up to `duration`.
    pub fn draw(&self, duration: Nanos, rng: &mut ChaCha8Rng) -> Vec<(Nanos, Nanos)> {
        self.spans(duration, |mean| self.length(mean, rng)).collect()
    }

    /// The same with no end, drawn as far as it is asked for.
    pub(crate) fn endless(self, mut rng: ChaCha8Rng) -> impl Iterator<Item = (Nanos, Nanos)> {
        self.spans(NEVER, move |mean| self.length(mean, &mut rng))
    }

    fn length(&self, mean: Nanos, rng: &mut ChaCha8Rng) -> Nanos {
        if self.random { (mean as f64 * exponential(rng)) as Nanos } else { mean }
    }

    /// `length` gives the length of an episode or a pause, from its mean.
    fn spans(self, duration: Nanos, mut length: impl FnMut(Nanos) -> Nanos) -> impl Iterator<Item = (Nanos, Nanos)> {
        let pause = self.every.map(|every| every - self.lasts);
        let mut next = Some(self.from.saturating_add(pause.filter(|_| self.random).map_or(0, &mut length)));
        std::iter::from_fn(move || {
            let start = next.filter(|start| *start < duration)?;
            let end = start.saturating_add(length(self.lasts).max(1));
            next = pause.map(|pause| end.saturating_add(length(pause)));
            Some((start, end))
        })
    }
}

/// Disjoint spans in order.
pub(super) struct Spans(Vec<(Nanos, Nanos)>);

impl Spans {
    pub fn union(mut spans: Vec<(Nanos, Nanos)>) -> Self {
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        Self(spans)
    }

    /// The end of the span that contains `time`.
    pub fn end_of(&self, time: Nanos) -> Option<Nanos> {
        let span = self.0.get(self.0.partition_point(|span| span.1 <= time))?;
        (span.0 <= time).then_some(span.1)
    }

    /// The first start or end after `time`.
    pub(crate) fn next_edge(&self, time: Nanos) -> Option<Nanos> {
        let span = self.0.get(self.0.partition_point(|span| span.1 <= time))?;
        Some(if span.0 > time { span.0 } else { span.1 })
    }
}
