//! What the accuracy goal keeps of each window: what it was owed and when, and how its answer turned out.

use straggler_core::Nanos;

/// The share of a window that is owed, in half octaves above the tolerance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Grade {
    pub is_of_silence: bool,
    pub size: i32,
}

#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub grade: Grade,
    pub lag: Nanos,
}

/// How an answered window has turned out so far.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Outcome {
    /// The last lag at which an answer would have missed.
    pub needed: Option<Nanos>,
    pub missed: bool,
    pub is_excused: bool,
    /// 1 if the answer is a hit only with compensation, and -1 if only without.
    pub gain: f64,
}

#[derive(Default)]
pub(in crate::quality) struct Notes {
    /// Each grade of owed events that the window has had, with when it first had it.
    pub(super) sightings: Vec<Sighting>,
    /// The lag of the last look.
    pub(super) looked: Option<Nanos>,
    /// Of skipped beats and numbers, and of what silent sources would have sent.
    pub(super) shortfall: Option<Shortfall>,
    pub(super) silence: Option<Shortfall>,
    pub(super) outcome: Option<Outcome>,
}

impl Notes {
    /// The lag from which waits count. What a silent source had stored only sets out when it is back.
    pub fn origin(&self) -> Nanos {
        self.silence.and_then(|silence| silence.until).unwrap_or(0)
    }

    pub fn since_origin(&self, lag: Nanos) -> Nanos {
        if lag >= self.origin() { lag - self.origin() } else { lag }
    }
}

/// The latest stretch in which a window was owed too much to be answered.
#[derive(Clone, Copy)]
pub(super) struct Shortfall {
    /// The lags of the looks before and after it. There is none after it if the window was given up on.
    pub after: Option<Nanos>,
    pub until: Option<Nanos>,
}

impl Shortfall {
    /// Carries `latest` on to a look at `lag`, where the look before was at `after`.
    pub fn follow(latest: &mut Option<Self>, is_short: bool, after: Option<Nanos>, lag: Nanos) {
        match latest.as_mut().filter(|shortfall| shortfall.until.is_none()) {
            Some(shortfall) if !is_short => shortfall.until = Some(lag),
            None if is_short => *latest = Some(Self { after, until: None }),
            _ => {}
        }
    }

    pub fn covers(&self, lag: Nanos) -> bool {
        self.after < Some(lag) && self.until.is_none_or(|until| lag <= until)
    }
}
