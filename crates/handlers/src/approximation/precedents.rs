//! The one idea: a window will gain what the past windows that looked like it went on to gain.

/// With fewer precedents there is no estimate.
const FEWEST: usize = 3;
/// A precedent counts a quarter as much if a sign is off by so many of its usual steps from one window to the next.
/// The size gets more room, as it drifts.
const UNLIKE: Signs = [2.0, 2.0, 4.0];
/// It also counts a quarter as much if so many others have come since.
const STALE: f64 = 32.0;
/// The share of all votes, but for rounding.
const ALL: f64 = 1.0 - 1e-9;
/// An empty window may never get an event. It is answered only if this share of its precedents agree on a gain.
const AGREEMENT_IF_EMPTY: f64 = 0.75;

/// What can be seen of a window: how full it is beside its neighbours, how much the one before has just gained, and
/// its size. Each is a square root, which evens out the noise of counts.
pub(super) type Signs = [f64; 3];

/// A past window, as it looked at the age of the one that is estimated.
pub(super) struct Precedent {
    pub signs: Signs,
    /// What it went on to gain, scaled to the size of the window that is estimated.
    pub gain: f64,
    /// The share of its late events that has come, by what is usual. A young window's gain is partly a guess.
    pub maturity: f64,
    /// How far off its own guess was, in units of that guess's spread.
    pub error: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct Guess {
    pub gain: f64,
    /// How far the precedents' gains are from that, on average.
    pub spread: f64,
    /// The ends of the interval, less the guess.
    pub margins: [f64; 2],
}

/// What a guess is for.
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub signs: Signs,
    pub size: f64,
    pub is_empty: bool,
    /// If not, the gain is taken as 0, and only the interval is wanted.
    pub wants_gain: bool,
    pub confidence: f64,
}

struct Vote {
    gain: f64,
    weight: f64,
}

/// `precedents` come oldest first.
pub(super) fn guess(question: Question, precedents: &[Precedent]) -> Option<Guess> {
    let votes = votes(&question.signs, precedents);
    if votes.len() < FEWEST {
        return None;
    }
    let gain = if question.wants_gain { agreed_gain(&votes, question) } else { 0.0 };
    let spread = votes.iter().map(|vote| vote.weight * (vote.gain - gain).abs()).sum();
    // A precedent that had no guess of its own stands in with how far it is from this one.
    let error = |precedent: &Precedent| precedent.error.map_or(precedent.gain - gain, |error| error * spread);
    let mature: Vec<_> = precedents.iter().filter(|precedent| precedent.maturity >= 0.5).map(error).collect();
    let errors = if mature.len() < FEWEST { votes.iter().map(|vote| vote.gain - gain).collect() } else { mature };
    Some(Guess { gain, spread, margins: margins(errors, question.confidence) })
}

/// The gains, with weights that add up to 1. A precedent weighs more if it is alike, recent and mature.
fn votes(signs: &Signs, precedents: &[Precedent]) -> Vec<Vote> {
    let mut steps = Signs::default();
    let mut next = signs;
    for precedent in precedents.iter().rev() {
        (0..steps.len()).for_each(|sign| steps[sign] += (precedent.signs[sign] - next[sign]).abs());
        next = &precedent.signs;
    }
    let count = precedents.len() as f64;
    let scales: Signs =
        std::array::from_fn(|sign| if steps[sign] > 0.0 { count / (UNLIKE[sign] * steps[sign]) } else { 0.0 });
    let vote = |(place, precedent): (usize, &Precedent)| {
        let distances = (0..scales.len()).map(|sign| (precedent.signs[sign] - signs[sign]) * scales[sign]);
        let remoteness =
            1.0 + distances.map(|distance| distance * distance).sum::<f64>() + (count - place as f64) / STALE;
        Vote { gain: precedent.gain, weight: precedent.maturity / (remoteness * remoteness) }
    };
    normalised(precedents.iter().enumerate().map(vote).filter(|vote| vote.weight > 0.0).collect())
}

fn normalised(mut votes: Vec<Vote>) -> Vec<Vote> {
    let total: f64 = votes.iter().map(|vote| vote.weight).sum();
    votes.iter_mut().for_each(|vote| vote.weight /= total);
    votes
}

/// The median gain, or 0 if the votes for its sign could be a majority by chance.
fn agreed_gain(votes: &[Vote], question: Question) -> f64 {
    // Errors count as a share of the truth. So to guess too much costs more than to guess as much too little.
    let relative = |vote: &Vote| Vote { weight: vote.weight / (question.size / 2.0 + vote.gain.abs()), ..*vote };
    let mut votes = normalised(votes.iter().map(relative).collect());
    // Two standard errors of a share of one half. So up to four votes must all agree, and of a hundred, 60.
    let chance = votes.iter().map(|vote| vote.weight * vote.weight).sum::<f64>().sqrt();
    let needed = (0.5 + chance).clamp(if question.is_empty { AGREEMENT_IF_EMPTY } else { 0.0 }, ALL);
    let share = |sign: f64| votes.iter().filter(|vote| vote.gain * sign > 0.0).map(|vote| vote.weight).sum::<f64>();
    if share(1.0).max(share(-1.0)) < needed {
        return 0.0;
    }
    votes.sort_unstable_by(|a, b| a.gain.total_cmp(&b.gain));
    let mut below = 0.0;
    let median = votes.iter().find(|vote| {
        below += vote.weight;
        below >= 0.5
    });
    median.map_or(0.0, |median| median.gain)
}

/// The range that holds the share `confidence` of errors like these. It also holds an error of 0.
fn margins(mut errors: Vec<f64>, confidence: f64) -> [f64; 2] {
    // Of n errors, the next is below the k-th least with the chance k / (n + 1).
    let rank = (errors.len() + 1) as f64 * (1.0 - confidence) / 2.0;
    if rank < 1.0 {
        // There are too few to show so rare an error. The worst is stretched, the more the fewer they are.
        let worst = errors.iter().fold(0.0, |worst, error| error.abs().max(worst)) / rank.sqrt().sqrt();
        return [-worst, worst];
    }
    [1.0, -1.0].map(|side| {
        let (_, outer, rest) =
            errors.select_nth_unstable_by(rank as usize - 1, |a, b| (side * a).total_cmp(&(side * b)));
        let outer = side * *outer;
        let inner = rest.iter().map(|error| side * error).reduce(f64::min).unwrap_or(outer);
        side * (outer + (inner - outer) * rank.fract()).min(0.0)
    })
}
