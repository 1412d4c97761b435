//! Laws of delay and of value.
//!
//! Every draw is plain arithmetic and `libm` on uniform numbers. rand_distr's own laws call the platform's
//! `exp` and `ln`, whose last bits differ between machines.

use std::sync::Arc;

use libm::{exp, log, pow};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Open01, UnitDisc};

use super::channel::{Channel, Departure};
use crate::limits;
use crate::time::{NEVER, Nanos};

#[derive(Debug, Clone)]
pub struct DelayLaw {
    pub shape: Shape,
    pub shift: Nanos,
    pub cap: Nanos,
}

#[derive(Debug, Clone)]
pub enum Shape {
    Constant(Nanos),
    Uniform {
        min: Nanos,
        max: Nanos,
    },
    Exponential {
        mean: Nanos,
    },
    Normal {
        mean: Nanos,
        sd: Nanos,
    },
    LogNormal {
        median: Nanos,
        sigma: f64,
    },
    Pareto {
        min: Nanos,
        alpha: f64,
    },
    Weibull {
        scale: Nanos,
        shape: f64,
    },
    Gamma {
        scale: Nanos,
        shape: f64,
    },
    /// Parts with their weights.
    Mixture(Vec<(f64, DelayLaw)>),
    Empirical(Arc<[Nanos]>),
    /// The sender goes round the states.
    Markov(Arc<[MarkovState]>),
    /// The law of the time that the sender's queue takes over each event.
    Queue(Box<DelayLaw>),
}

#[derive(Debug, Clone)]
pub struct MarkovState {
    pub delay: DelayLaw,
    /// The mean of the exponential time for which the sender stays in it.
    pub lasts: Nanos,
}

impl From<Shape> for DelayLaw {
    fn from(shape: Shape) -> Self {
        Self { shape, ..Self::NONE }
    }
}

impl DelayLaw {
    pub const NONE: Self = Self { shape: Shape::Constant(0), shift: 0, cap: NEVER };

    /// The laws that it is made of.
    fn parts(&self) -> Vec<&Self> {
        match &self.shape {
            Shape::Mixture(parts) => parts.iter().map(|(_, law)| law).collect(),
            Shape::Markov(states) => states.iter().map(|state| &state.delay).collect(),
            Shape::Queue(service) => vec![service],
            _ => Vec::new(),
        }
    }

    pub fn has_queue(&self) -> bool {
        matches!(self.shape, Shape::Queue(_)) || self.parts().into_iter().any(Self::has_queue)
    }

    /// How often one sender changes state in so long.
    pub(crate) fn expected_stays(&self, duration: Nanos) -> f64 {
        let own = match &self.shape {
            Shape::Markov(states) => {
                states.len() as f64 * duration as f64 / states.iter().map(|state| state.lasts as f64).sum::<f64>()
            }
            _ => 0.0,
        };
        own + self.parts().into_iter().map(|part| part.expected_stays(duration)).sum::<f64>()
    }

    /// A draw too long for the clock saturates, as a float does when it is cast.
    pub fn draw(&self, rng: &mut ChaCha8Rng, channel: &mut Channel, departure: Departure) -> Nanos {
        let times = |scale: &Nanos, factor: f64| (*scale as f64 * factor).round() as Nanos;
        let drawn = match &self.shape {
            Shape::Constant(value) => *value,
            Shape::Uniform { min, max } => rng.random_range(*min..=*max),
            Shape::Exponential { mean } => times(mean, exponential(rng)),
            Shape::Normal { mean, sd } => mean.saturating_add(times(sd, normal(rng))).max(0),
            Shape::LogNormal { median, sigma } => times(median, exp(sigma * normal(rng))),
            Shape::Pareto { min, alpha } => times(min, exp(exponential(rng) / alpha)),
            Shape::Weibull { scale, shape } => times(scale, pow(exponential(rng), 1.0 / shape)),
            Shape::Gamma { scale, shape } => times(scale, gamma(rng, *shape)),
            Shape::Mixture(parts) => {
                let mut left = uniform(rng) * parts.iter().map(|part| part.0).sum::<f64>();
                let chosen = parts.iter().find(|part| {
                    left -= part.0;
                    left < 0.0
                });
                chosen.or(parts.last()).map_or(0, |part| part.1.draw(rng, channel, departure))
            }
            Shape::Empirical(delays) => delays[rng.random_range(0..delays.len() as u64) as usize],
            Shape::Markov(states) => states[channel.state(states, departure.at)].delay.draw(rng, channel, departure),
            Shape::Queue(service) => {
                let service = service.draw(rng, channel, departure);
                channel.queue(departure, service)
            }
        };
        drawn.saturating_add(self.shift).min(self.cap)
    }
}

#[derive(Debug, Clone, Copy)]
pub enum ValueLaw {
    Constant(f64),
    Uniform { min: f64, max: f64 },
    Integer { min: i64, max: i64 },
    Normal { mean: f64, sd: f64 },
    LogNormal { median: f64, sigma: f64 },
    RandomWalk { start: f64, step: f64 },
}

impl ValueLaw {
    /// `walked` is how far this source's random walk has come.
    pub fn draw(&self, rng: &mut ChaCha8Rng, walked: &mut f64) -> f64 {
        let value = match *self {
            Self::Constant(value) => value,
            Self::Uniform { min, max } => min + (max - min) * uniform(rng),
            Self::Integer { min, max } => rng.random_range(min..=max) as f64,
            Self::Normal { mean, sd } => mean + sd * normal(rng),
            Self::LogNormal { median, sigma } => median * exp(sigma * normal(rng)),
            Self::RandomWalk { start, step } => start + std::mem::replace(walked, *walked + step * normal(rng)),
        };
        value.clamp(-limits::VALUE, limits::VALUE)
    }
}

pub(super) fn uniform(rng: &mut ChaCha8Rng) -> f64 {
    Open01.sample(rng)
}

pub(super) fn exponential(rng: &mut ChaCha8Rng) -> f64 {
    -log(uniform(rng))
}

/// Marsaglia's polar method.
fn normal(rng: &mut ChaCha8Rng) -> f64 {
    loop {
        let [x, y]: [f64; 2] = UnitDisc.sample(rng);
        let square = x * x + y * y;
        if square > 0.0 {
            return x * (-2.0 * log(square) / square).sqrt();
        }
    }
}

/// Marsaglia and Tsang's method, for a scale of 1.
fn gamma(rng: &mut ChaCha8Rng, shape: f64) -> f64 {
    if shape < 1.0 {
        return gamma(rng, shape + 1.0) * pow(uniform(rng), 1.0 / shape);
    }
    let d = shape - 1.0 / 3.0;
    loop {
        let x = normal(rng);
        let root = 1.0 + x / (9.0 * d).sqrt();
        let cube = root * root * root;
        if cube > 0.0 && log(uniform(rng)) < x * x / 2.0 + d * (1.0 - cube + log(cube)) {
            return d * cube;
        }
    }
}
