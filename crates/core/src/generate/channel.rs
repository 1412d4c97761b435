//! What a sender's way to the receiver remembers, for the laws under which one delay depends on the last.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rand_chacha::ChaCha8Rng;

use super::law::{MarkovState, exponential};
use super::random_stream;
use crate::time::{EARLIEST, Nanos};

/// A message sets out.
#[derive(Clone, Copy)]
pub struct Departure {
    pub at: Nanos,
    /// Whether it holds up those behind it in a queue. A heartbeat or a copy does not, so that it changes no event.
    pub takes_a_turn: bool,
}

/// When one Markov law changes state. It is drawn as far as it is asked for, whatever the order of the questions.
struct Timeline {
    states: Arc<[MarkovState]>,
    /// When each stay ends.
    ends: Vec<Nanos>,
    random: ChaCha8Rng,
}

pub struct Channel {
    seed: [u8; 32],
    /// The number of the first random stream that is its own.
    first_stream: u64,
    /// No state changes outside this.
    span: RangeInclusive<Nanos>,
    /// When the queue will be empty.
    free_at: Nanos,
    timelines: Vec<Timeline>,
}

impl Channel {
    pub fn new(seed: [u8; 32], first_stream: u64, span: RangeInclusive<Nanos>) -> Self {
        Self { seed, first_stream, span, free_at: EARLIEST, timelines: Vec::new() }
    }

    /// The time in the queue, and in its own service.
    pub(super) fn queue(&mut self, departure: Departure, service: Nanos) -> Nanos {
        let served = departure.at.max(self.free_at).saturating_add(service.max(0));
        if departure.takes_a_turn {
            self.free_at = served;
        }
        served.saturating_sub(departure.at)
    }

    /// The position of the state in which a law is at `time`.
    pub(super) fn state(&mut self, states: &Arc<[MarkovState]>, time: Nanos) -> usize {
        let known = self.timelines.iter().position(|known| Arc::ptr_eq(&known.states, states));
        let position = known.unwrap_or(self.timelines.len());
        if known.is_none() {
            let random = random_stream(self.seed, self.first_stream + position as u64);
            self.timelines.push(Timeline { states: Arc::clone(states), ends: Vec::new(), random });
        }
        let (Timeline { ends, random, .. }, time) = (&mut self.timelines[position], time.min(*self.span.end()));
        while ends.last().is_none_or(|end| *end <= time && *end < Nanos::MAX) {
            let stay = states[ends.len() % states.len()].lasts as f64 * exponential(random);
            ends.push(ends.last().unwrap_or(self.span.start()).saturating_add((stay as Nanos).max(1)));
        }
        ends.partition_point(|end| *end <= time) % states.len()
    }
}
