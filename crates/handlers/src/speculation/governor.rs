//! Finds the least wait at which the worker's load stays under a limit.
//!
//! It does not know what a correction costs, or which part of the load a wait could save. It goes by feedback alone, so
//! it serves any query. After each *round* of events, it waits longer if the worker was too busy, and less if not.
//!
//! An event's *excess* is its disorder beyond the wait. To wait longer by the mean excess leaves about 1/e of the
//! corrections. So the step is that mean, times the logarithm of the load over what the worker can afford.

use straggler_core::{Load, Nanos};

/// It aims at this share of the limit, as the load of a round scatters.
const AIM: f64 = 0.98;
/// Fewer events say too little of the load.
const LEAST_EVENTS: u32 = 30;
/// Time that was spent over the aim is saved again within about so many rounds.
const REPAYMENT_ROUNDS: f64 = 12.0;
/// A quiet stretch must not pay for an overload after it. So it keeps at most this many rounds' time in credit.
const MOST_CREDIT: f64 = 0.5;
/// Once it has found its level, it takes only this share of each step, so as not to follow chance.
const LEAST_GAIN: f64 = 0.15;

/// All times are in nanoseconds.
#[derive(Default)]
pub(super) struct Governor {
    aim: f64,
    /// Corrections come in a burst after each window's end. So a round must span the time from one end to the next.
    slide: Nanos,
    wait: Nanos,
    round: Round,
    /// How much longer the worker has been busy than the aim allows.
    debt: f64,
    gain: f64,
    was_too_busy: bool,
    /// The handler's clock at the first event.
    first_read: Option<Nanos>,
}

#[derive(Default)]
struct Round {
    start: Load,
    events: u32,
    largest_disorder: Nanos,
    /// How many events had an excess, and the sum of the bit lengths of those excesses.
    beyond_the_wait: u32,
    bits: u64,
}

impl Round {
    /// From the logarithms, which no single straggler can move far. It is about right for an exponential tail.
    fn mean_excess(&self) -> Option<f64> {
        (self.beyond_the_wait > 0).then(|| 1.25 * libm::exp2(self.bits as f64 / f64::from(self.beyond_the_wait)))
    }
}

impl Governor {
    pub fn new(limit: f64, slide: Nanos) -> Self {
        let aim = (AIM * limit).max(f64::MIN_POSITIVE);
        Self { aim, slide, gain: 1.0, was_too_busy: true, ..Self::default() }
    }

    /// Takes in an event that is this far behind the newest and is read `now`. Gives the wait.
    #[inline]
    pub fn observe(&mut self, disorder: Nanos, now: Nanos, load: Load) -> Nanos {
        let round = &mut self.round;
        let excess = (disorder - self.wait).max(0);
        round.events = round.events.saturating_add(1);
        round.largest_disorder = round.largest_disorder.max(disorder);
        round.beyond_the_wait = round.beyond_the_wait.saturating_add((excess > 0).into());
        round.bits += u64::from(Nanos::BITS - excess.leading_zeros());
        let first_read = *self.first_read.get_or_insert(now);
        // What a change of the wait does to the load shows only once the watermark has moved that far.
        if round.events >= LEAST_EVENTS && load.elapsed - round.start.elapsed > self.slide.max(self.wait / 2) {
            self.steer(load, now.saturating_sub(first_read).saturating_sub(load.elapsed));
        }
        self.wait
    }

    /// The worker is `behind` the stream by so long.
    #[inline(never)]
    fn steer(&mut self, load: Load, behind: Nanos) {
        let round = std::mem::replace(&mut self.round, Round { start: load, ..Round::default() });
        let busy = (load.busy - round.start.busy) as f64;
        let allowed = self.aim * (load.elapsed - round.start.elapsed) as f64;
        self.debt = (self.debt + busy - allowed).max(-MOST_CREDIT * allowed);
        // A pause leaves a backlog and no debt, and that must be worked off too.
        let owed = self.debt.max(behind as f64 - allowed);
        let affordable = (allowed - owed / REPAYMENT_ROUNDS).max(allowed / 3.0);

        // It takes longer steps while it errs on one side, and shorter ones once it has overshot.
        let is_too_busy = busy > affordable;
        let has_overshot = is_too_busy != std::mem::replace(&mut self.was_too_busy, is_too_busy);
        self.gain = if self.wait == 0 { 1.0 } else { self.gain * if has_overshot { 0.6 } else { 1.2 } };
        self.gain = self.gain.clamp(LEAST_GAIN, 1.0);
        let step = match round.mean_excess() {
            Some(excess) => self.gain * excess * libm::log(busy / affordable).max(-1.0),
            None => (round.largest_disorder - self.wait) as f64 / 2.0,
        };
        self.wait = (self.wait.saturating_add(step as Nanos)).clamp(0, round.largest_disorder.max(self.wait));
        if is_too_busy && round.beyond_the_wait == 0 {
            // No wait could repay the debt, and it would keep the wait up long after its cause.
            self.debt = self.debt.min(REPAYMENT_ROUNDS * allowed / 2.0);
        }
    }
}
