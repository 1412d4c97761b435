//! Which key each generated event has.

use libm::{exp, floor, log, pow};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::law::uniform;

/// The keys that events draw from: `k0`, `k1` and so on.
#[derive(Debug, Clone, Copy)]
pub struct KeyLaw {
    pub count: u32,
    /// The key of rank `r`, from 1, is drawn in proportion to `r` to the minus this. With 0, all are alike.
    pub zipf: f64,
}

/// Where a source's events get their key.
#[derive(Debug, Clone, PartialEq)]
pub enum SourceKey {
    Drawn,
    Fixed(String),
    OfSender,
}

impl KeyLaw {
    pub const ONE: Self = Self { count: 1, zipf: 0.0 };

    pub(super) fn draw(self, rng: &mut ChaCha8Rng) -> u32 {
        match self {
            Self { count: 1, .. } => 0,
            Self { count, zipf: 0.0 } => rng.random_range(0..count),
            _ => self.draw_rank(rng) - 1,
        }
    }

    /// By rejection, as a table of ten million keys would take longer to make than most streams.
    ///
    /// The proposal has the density 1 up to 1, and `x` to the minus `zipf` from there to the count. Rounded up, it
    /// gives each rank at least its due.
    fn draw_rank(self, rng: &mut ChaCha8Rng) -> u32 {
        let count = f64::from(self.count);
        let power = 1.0 - self.zipf;
        let is_harmonic = power.abs() < 1e-9;
        let area = 1.0 + if is_harmonic { log(count) } else { (pow(count, power) - 1.0) / power };
        loop {
            let x = match uniform(rng) * area {
                ..1.0 => return 1,
                part if is_harmonic => exp(part - 1.0),
                part => pow(1.0 + (part - 1.0) * power, 1.0 / power),
            };
            let rank = floor(x) + 1.0;
            if rank <= count && uniform(rng) < pow(x / rank, self.zipf) {
                return rank as u32;
            }
        }
    }
}
