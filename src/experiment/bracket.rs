//! Which value a search tries next.
//!
//! It tries both ends, and so learns which is the quick one. Then it halves the gap between the quickest value that
//! meets the goal and the one before, on a log scale. Last, it looks around its answer.

use straggler_core::kind::{Argument, Type};
use straggler_core::score::Score;
use straggler_core::score::verdict::{Aid, Standing};

use crate::scenario::{Dial, magnitude};

/// A gap is closed when the values on its sides, and their latencies, are within this factor.
const CLOSE: f64 = 1.01;
/// Latency may jump at some value. So a gap is also closed when it is this narrow.
const CLOSE_AT_A_JUMP: f64 = 1.002;
/// If two latencies are within this factor, the curve is taken to be flat between them, with no dip to look for.
const LEVEL: f64 = 1.001;
/// If no value meets the goal, so many are tried between the ends before it gives up.
const TRIES_IF_NONE_MEETS: usize = 10;
/// If the quick end meets it, so many are tried in case latency dips between the ends.
const TRIES_IF_THE_END_MEETS: usize = 3;
/// One value is tried between each two of these factors from the answer, towards the quick end. Accuracy need not rise
/// steadily, so one may meet the goal after all. The first two are also tried on the other side, for the intervals.
const RUNGS: [f64; 7] = [1.03, 1.15, 1.5, 2.2, 4.0, 8.0, 20.0];
const NEAR: f64 = 1.1;

/// What a tried value has given.
pub(super) struct Probe {
    value: Argument,
    meets_goal: bool,
    /// Whether it has at most [`NEAR`] times the misses that the goal allows.
    is_near: bool,
    estimates: bool,
    /// It left so many windows open that only a quicker value could meet the goal.
    is_too_slow: bool,
    /// Infinite if it left many windows open. 0 if it closed them all before any event came.
    waiting: f64,
    within: f64,
    /// Whether events waited for the worker. A value that waits too little may then be slow, through its revisions.
    has_queue: bool,
}

impl Probe {
    pub fn of(value: Argument, standing: Standing<'_>) -> Self {
        Self {
            value,
            meets_goal: standing.is_accurate(),
            is_near: 1.0 - standing.within().unwrap_or(0.0) <= NEAR * (1.0 - standing.goal.confidence),
            estimates: standing.aids().contains(&Aid::Estimate),
            is_too_slow: standing.scores.is_stalled(),
            waiting: if standing.scores.flushes_many() { f64::INFINITY } else { standing.waiting().unwrap_or(0.0) },
            within: standing.within().unwrap_or(1.0),
            has_queue: standing.scores.count(Score::QueueMean) > 0.0,
        }
    }
}

/// The line on which gaps are halved. For a share it is the odds, as 99% and 99.9% are far apart.
struct Scale<'a>(&'a Dial);

impl Scale<'_> {
    /// Keeps the odds of 0 and of 100% finite.
    const MARGIN: f64 = 1e-6;

    fn is_share(&self) -> bool {
        self.0.parameter.of == Type::Share
    }

    fn place(&self, value: Argument) -> f64 {
        let value = magnitude(value);
        if self.is_share() { (value + Self::MARGIN) / (1.0 - value + Self::MARGIN) } else { value }
    }

    /// The places of two values, the lower first. A log scale has no 0, so that stands ever further below the other.
    fn span(&self, a: &Probe, b: &Probe) -> [f64; 2] {
        let (a, b) = (self.place(a.value), self.place(b.value));
        let (low, high) = (a.min(b), a.max(b));
        let stride = (self.place(self.0.ends[1]) / high).clamp(8.0, 4096.0);
        [if low > 0.0 { low } else { high / stride / stride }, high]
    }

    /// A round value near the middle of a span, that lies between the ends and has not been tried.
    fn middle(&self, [low, high]: [f64; 2], tried: &[Probe]) -> Option<Argument> {
        let (middle, leeway) = ((low * high).sqrt(), libm::pow(high / low, 0.05));
        let target =
            if self.is_share() { (middle * (1.0 + Self::MARGIN) - Self::MARGIN) / (1.0 + middle) } else { middle };
        let values = Vec::from_iter(self.0.round_values(target));
        let is_near = |value: &&Argument| (middle / leeway..=middle * leeway).contains(&self.place(**value));
        let [first, last] = self.0.ends.map(magnitude);
        let is_new = |value: &Argument| {
            (first..last).contains(&magnitude(*value)) && tried.iter().all(|probe| probe.value != *value)
        };
        values.iter().find(is_near).or(values.last()).copied().filter(is_new)
    }

    /// The middle of the widest of `spans` that has one.
    fn widest(&self, mut spans: Vec<[f64; 2]>, tried: &[Probe]) -> Option<Argument> {
        spans.sort_by(|[a, b], [c, d]| (d / c).total_cmp(&(b / a)));
        spans.into_iter().find_map(|span| self.middle(span, tried))
    }

    /// A value between two neighbours, unless they are close enough.
    fn between(&self, quick: &Probe, careful: &Probe, tried: &[Probe]) -> Option<Argument> {
        let [low, high] = self.span(quick, careful);
        let is_settled = !careful.meets_goal || careful.waiting <= CLOSE * quick.waiting;
        let is_closed = high <= low * if is_settled { CLOSE } else { CLOSE_AT_A_JUMP };
        self.middle([low, high], tried).filter(|_| !is_closed)
    }

    /// A value beside the fastest that meets the goal, on either side. Behind a queue, latency falls and rises again.
    fn beside_the_fastest(&self, tried: &[Probe]) -> Option<Argument> {
        let meeting = (0..tried.len()).rev().filter(|&index| tried[index].meets_goal);
        let index = meeting.min_by(|&a, &b| tried[a].waiting.total_cmp(&tried[b].waiting))?;
        let fastest = &tried[index];
        let neighbours = || [index.wrapping_sub(1), index + 1].into_iter().filter_map(|index| tried.get(index));
        let mut quicker = neighbours().filter(|other| other.waiting < fastest.waiting);
        let slower = neighbours().filter(|other| other.waiting > LEVEL * fastest.waiting);
        let gaps = slower.map(|other| self.span(other, fastest)).filter(|[low, high]| *high > low * CLOSE);
        let at_the_goal = quicker.find_map(|other| self.between(other, fastest, tried));
        at_the_goal.or_else(|| self.widest(gaps.collect(), tried))
    }
}

/// `tried` is in order of the values. `None` ends the search.
pub(super) fn next(dial: &Dial, mut tried: Vec<Probe>) -> Option<Argument> {
    let [first, .., last] = &tried[..] else { return Some(dial.ends[1 - tried.len()]) };
    if tried.len() >= Dial::MOST_VALUES {
        return None;
    }
    let haste = |probe: &Probe| (probe.waiting, probe.within);
    let is_rising = haste(first) <= haste(last) || first.waiting.min(last.waiting).is_infinite();
    if !is_rising {
        tried.reverse();
    }
    let scale = Scale(dial);
    if tried.iter().any(|probe| probe.has_queue)
        && let Some(value) = scale.beside_the_fastest(&tried)
    {
        return Some(value);
    }
    let gap_before = |index: usize| scale.between(&tried[index.checked_sub(1)?], &tried[index], &tried);
    // With no gap to close, it halves the widest.
    let blind = |tries: usize| {
        let spans = tried.windows(2).map(|pair| scale.span(&pair[0], &pair[1]));
        scale.widest(spans.filter(|_| tried.len() < 2 + tries).collect(), &tried)
    };
    let answer = match tried.iter().position(|probe| probe.meets_goal) {
        None => {
            let too_slow = tried.iter().position(|probe| probe.is_too_slow);
            return too_slow.and_then(gap_before).or_else(|| blind(TRIES_IF_NONE_MEETS));
        }
        Some(0) => return blind(TRIES_IF_THE_END_MEETS),
        Some(answer) => answer,
    };
    let around = || {
        let place = scale.place(tried[answer].value);
        let quicker = RUNGS.windows(2).map(|rung| (rung, !is_rising));
        let span = |(rung, is_above): (&[f64], bool)| {
            if is_above { [place * rung[0], place * rung[1]] } else { [place / rung[1], place / rung[0]] }
        };
        let is_empty =
            |[low, high]: &[f64; 2]| tried.iter().all(|probe| !(*low..=*high).contains(&scale.place(probe.value)));
        quicker
            .chain(RUNGS[..3].windows(2).map(|rung| (rung, is_rising)))
            .map(span)
            .filter(is_empty)
            .find_map(|span| scale.middle(span, &tried))
    };
    // Where accuracy is jagged, as an estimate's is, the values that are left go to the widest gaps beside near misses.
    let in_the_rough = || {
        let is_jagged =
            tried[answer].estimates || tried[..=answer].windows(2).any(|pair| pair[1].within < pair[0].within);
        let near_misses = tried[..=answer].windows(2).filter(|pair| is_jagged && pair[1].is_near);
        let mut gaps = Vec::from_iter(near_misses.map(|pair| scale.span(&pair[0], &pair[1])));
        gaps.retain(|[low, high]| *high > low * CLOSE);
        scale.widest(gaps, &tried)
    };
    gap_before(answer).or_else(around).or_else(in_the_rough)
}
