//! The one idea: a window will gain what the past windows that looked like it went on to gain.

use super::errors::Errors;

/// With fewer precedents there is no estimate.
const FEWEST: usize = 3;
/// A precedent counts a quarter as much if a clue is off by so many of its usual steps from one window to the next.
/// The scale gets more room, as it drifts.
const UNLIKE: Clues = [2.0, 2.0, 4.0];
/// It also counts a quarter as much if so many others have come since.
const STALE: f32 = 32.0;
/// An empty window may never get an event. It is answered only if this share of the votes are for a gain.
const AGREEMENT_IF_EMPTY: f64 = 0.75;
/// A precedent's error counts once this share of its gain has shown.
const MATURE: f32 = 0.5;
/// The share of all votes, but for rounding.
const ALL: f64 = 1.0 - 1e-9;

/// What can be seen of a window: how full it is beside its neighbours, how much the one before has just gained, and
/// its scale. The first two are square roots, which evens out the noise of counts. The scale is a logarithm.
pub(super) type Clues = [f32; 3];

fn is_empty([fullness, ..]: Clues) -> bool {
    fullness == 0.0
}

/// A past window, as it looked at the age of the one that is estimated.
pub(super) struct Precedent {
    pub clues: Clues,
    /// What it went on to gain. For a count or a sum, that is a share of its scale.
    pub gain: f64,
    /// The share of that gain that has shown so far, by what is usual. It is above 0.
    pub maturity: f32,
    /// How far off its own guess was, in units of that guess's spread.
    pub error: Option<f32>,
}

/// The window that is estimated.
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub clues: Clues,
    /// By how much each clue usually differs from one window to the next.
    pub steps: Clues,
    /// `None` unless it is a count or a sum. The gain is then taken as 0, and only the interval is wanted.
    pub scale: Option<f64>,
    pub is_count: bool,
    pub confidence: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Guess {
    pub gain: f64,
    /// How far the precedents' gains are from that, on average.
    pub spread: f64,
    /// The ends of the interval, less the guess.
    pub margins: [f64; 2],
}

struct Vote {
    gain: f64,
    weight: f64,
}

impl Question {
    /// An empty window may never get an event, so it is like other empty ones alone.
    fn admits(&self, precedent: &Precedent) -> bool {
        is_empty(precedent.clues) == is_empty(self.clues)
    }

    /// What this window would gain if it turned out like the precedent.
    fn gain(&self, precedent: &Precedent) -> f64 {
        let gain = precedent.gain * self.scale.unwrap_or(1.0);
        // A count never falls, so this rounds it, and sooner than `round` does.
        if self.is_count { (gain + 0.5) as i64 as f64 } else { gain }
    }

    /// `precedents` come oldest first. One weighs more if it is alike, recent and mature.
    pub fn guess(&self, precedents: &[Precedent]) -> Option<Guess> {
        let units: Clues = std::array::from_fn(|clue| 1.0 / (UNLIKE[clue] * self.steps[clue]).max(f32::EPSILON));
        let vote = |(precedent, since): (&Precedent, i32)| {
            let distances = (0..units.len()).map(|clue| (precedent.clues[clue] - self.clues[clue]) * units[clue]);
            let remoteness = distances.fold(1.0 + since as f32 / STALE, |sum, distance| sum + distance * distance);
            // Errors count as a share of the truth. So to guess too much costs more than to guess as much too little.
            let truth = self.scale.map_or(1.0, |_| 0.5 + precedent.gain.abs());
            let weight = f64::from(precedent.maturity) / (f64::from(remoteness) * f64::from(remoteness) * truth);
            Vote { gain: self.gain(precedent), weight: if self.admits(precedent) { weight } else { 0.0 } }
        };
        let mut votes: Vec<_> = precedents.iter().zip((1..precedents.len() as i32 + 1).rev()).map(vote).collect();
        votes.retain(|vote| vote.weight > 0.0);
        if votes.len() < FEWEST {
            return None;
        }
        let tally = Tally::of(&votes);
        let agrees = self.scale.is_some() && tally.agrees(is_empty(self.clues));
        let gain = if agrees { gain_at(&mut votes, tally.all / 2.0) } else { 0.0 };
        let (mut spread, mut furthest) = (0.0, 0.0);
        for vote in &votes {
            let distance = (vote.gain - gain).abs();
            spread += vote.weight * distance;
            furthest = if distance > furthest { distance } else { furthest };
        }
        let spread = spread / tally.all;

        // A precedent that had no guess of its own stands in with how far it is from this one.
        let error = |precedent: &Precedent| {
            precedent.error.map_or_else(|| self.gain(precedent) - gain, |error| f64::from(error) * spread)
        };
        let mut errors = Errors::new(precedents.len(), self.confidence);
        let is_telling = |precedent: &&Precedent| precedent.maturity >= MATURE && self.admits(precedent);
        precedents.iter().filter(is_telling).for_each(|precedent| errors.add(error(precedent)));
        if errors.count < FEWEST {
            errors = Errors::new(votes.len(), self.confidence);
            votes.iter().for_each(|vote| errors.add(vote.gain - gain));
        }
        // A surprise after a calm is a huge multiple of a tiny spread. No error is expected that no precedent suggests.
        Some(Guess { gain, spread, margins: errors.margins(furthest) })
    }
}

/// Sums of the votes' weights.
#[derive(Default)]
struct Tally {
    all: f64,
    squares: f64,
    for_a_rise: f64,
    for_a_fall: f64,
}

impl Tally {
    fn of(votes: &[Vote]) -> Self {
        let mut tally = Self::default();
        for &Vote { gain, weight } in votes {
            tally.all += weight;
            tally.squares += weight * weight;
            tally.for_a_rise += weight * f64::from(gain > 0.0);
            tally.for_a_fall += weight * f64::from(gain < 0.0);
        }
        tally
    }

    /// Whether a rise or a fall has more of a majority than chance would give it.
    fn agrees(&self, is_empty: bool) -> bool {
        // Two standard errors of a share of one half. So up to four equal votes must all agree, and of a hundred, 60.
        let chance = self.squares.sqrt() / self.all;
        let least = if is_empty { AGREEMENT_IF_EMPTY } else { 0.0 };
        self.for_a_rise.max(self.for_a_fall) / self.all >= (0.5 + chance).clamp(least, ALL)
    }
}

/// The least gain that has the `weight` at or below it.
fn gain_at(votes: &mut [Vote], weight: f64) -> f64 {
    let (below, middle, above) = votes.select_nth_unstable_by(votes.len() / 2, |a, b| a.gain.total_cmp(&b.gain));
    let weight_below: f64 = below.iter().map(|vote| vote.weight).sum();
    match weight - weight_below {
        ..=0.0 if !below.is_empty() => gain_at(below, weight),
        left if left > middle.weight && !above.is_empty() => gain_at(above, left - middle.weight),
        _ => middle.gain,
    }
}
