//! Which part of a stream to replay: a few windows, and some of the events around them.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use straggler_core::query::Window;
use straggler_core::time::Nanos;

use super::Survey;
use super::recorder::{Focus, OtherWindows, sample};
use super::story::FollowedWindow;
use super::view::Offer;
use super::words::Words;
use crate::experiment::Trial;

/// A stream of so few events and true windows is replayed whole.
const WHOLE_EVENTS: usize = 40;
const WHOLE_WINDOWS: usize = 16;
/// Of a longer stream, a stretch has so many windows of one key.
const WINDOWS: usize = 5;
/// With more keys than this, a stretch follows one.
const MOST_KEYS: usize = 2;

pub(super) struct Excerpt {
    /// The position of its middle among the true windows, and those of the stretches before and after it.
    pub focus: usize,
    pub earlier: Option<usize>,
    pub later: Option<usize>,
    pub is_whole: bool,
    /// The event times that it covers.
    pub times: RangeInclusive<Nanos>,
    /// How many events of the followed key arrive meanwhile. Those of `recorded` are drawn.
    pub events: usize,
    pub recorded: Focus,
}

fn is_whole(trial: &Trial<'_>) -> bool {
    trial.stream.rows.len() <= WHOLE_EVENTS && trial.truth.windows.len() <= WHOLE_WINDOWS
}

/// The position of a true window, and those of its key's windows around it, in order.
fn neighbours(trial: &Trial<'_>, focus: usize, each_side: usize) -> Vec<usize> {
    let windows = &trial.truth.windows;
    let is_of_key = |position: &usize| windows[*position].0.key_id() == windows[focus].0.key_id();
    let mut found: Vec<_> = (0..focus).rev().filter(is_of_key).take(each_side).collect();
    found.reverse();
    found.extend((focus..windows.len()).filter(is_of_key).take(each_side + 1));
    found
}

/// The true windows of the focus's key that its stretch shows.
fn shown_windows(trial: &Trial<'_>, focus: usize) -> Vec<usize> {
    let end = |position: usize| trial.truth.windows[position].0.end();
    let mut near = neighbours(trial, focus, WINDOWS - 1);
    let reach = trial.variant.query.reach().unsigned_abs();
    // One far-off window, as a stamp from the future makes, would squeeze the others into a corner.
    let length = end(focus).abs_diff(trial.truth.windows[focus].0.start()).max(reach);
    near.retain(|&other| reach == 0 || end(other).abs_diff(end(focus)) <= length.saturating_mul(WINDOWS as u64 + 1));
    let first = near.partition_point(|&other| other < focus).saturating_sub(WINDOWS / 2);
    near.iter().skip(first.min(near.len().saturating_sub(WINDOWS))).take(WINDOWS).copied().collect()
}

/// The stretches worth a look, the most telling first. None is part of an earlier one.
pub(super) fn offers(words: &Words<'_>, survey: &Survey<'_>) -> Vec<Offer> {
    let trial = words.trial;
    if is_whole(trial) || trial.truth.windows.is_empty() {
        return vec![Offer { title: "The whole stream".into(), focus: 0 }];
    }
    let telling = if survey.scores.len() > 1 { "Where the handlers differ most" } else { "The hardest window" };
    let scored = |position: &usize| trial.scope.includes(&trial.truth.windows[*position].0);
    let candidates = [
        (telling, survey.most_telling(|_| true, false)),
        ("The longest wait", survey.slowest()),
        ("The start", (0..trial.truth.windows.len()).find(scored)),
        ("The worst result", survey.most_wrong()),
        ("The end", (0..trial.truth.windows.len()).rfind(scored)),
    ];
    let (mut offers, mut covered) = (Vec::new(), Vec::new());
    for (title, focus) in candidates {
        if let Some(focus) = focus.filter(|focus| !covered.contains(focus)) {
            covered.extend(shown_windows(trial, focus));
            offers.push(Offer { title: format!("{title}: {}", words.window(&trial.truth.windows[focus].0)), focus });
        }
    }
    offers
}

impl Excerpt {
    /// `focus` is the position of a true window. About `most_drawn` events are drawn.
    pub fn around(trial: &Trial<'_>, survey: &Survey<'_>, focus: usize, most_drawn: usize) -> Self {
        let (rows, truth) = (&trial.stream.rows, &trial.truth.windows);
        let is_whole = is_whole(trial) || truth.is_empty();
        let own = if is_whole { (0..truth.len()).collect() } else { shown_windows(trial, focus) };
        let key = (!is_whole && trial.stream.keys.len() > MOST_KEYS).then(|| truth[focus].0.key_id());
        let key = key.filter(|key| *key != Window::NO_KEY);
        let of_events = trial.stream.extremes.filter(|_| is_whole).into_iter().flat_map(<[_; 2]>::from);
        let edges =
            own.iter().flat_map(|&position| [truth[position].0.start(), truth[position].0.end()]).chain(of_events);
        let times = edges.clone().min().unwrap_or(0)..=edges.max().unwrap_or(0);
        let is_inside = |position: &usize| {
            let window = &truth[*position].0;
            let is_another_key = key.is_none() && !is_whole && window.key_id() != truth[focus].0.key_id();
            is_another_key && times.contains(&window.start()) && times.contains(&window.end())
        };
        let positions: BTreeSet<_> = (0..truth.len()).filter(is_inside).take(2 * WINDOWS).chain(own.clone()).collect();

        let is_followed = |row: &usize| key.is_none_or(|key| rows.at(*row).key == key);
        let inside: Vec<_> =
            (0..rows.len()).filter(|&row| times.contains(&rows.at(row).time)).filter(is_followed).collect();
        let true_window =
            |&position: &usize| FollowedWindow::among(trial, truth[position].0.clone(), inside.iter().copied());
        let windows: Vec<_> = positions.iter().map(true_window).collect();

        let first = inside.first().map_or(0, |row| *row);
        let filled = inside.last().map_or(0, |row| row + 1);
        let answered = positions.iter().filter_map(|&position| survey.last_first_result(position)).max();
        let arrivals = first..answered.map_or(0, |time| rows.arrived_by(time)).max(filled);
        let outside = |range: Range<usize>| -> Vec<_> {
            range.filter(|&row| !times.contains(&rows.at(row).time)).filter(is_followed).collect()
        };
        let meanwhile = outside(first..filled);
        let afterwards = outside(filled..arrivals.end);
        let events = inside.len() + meanwhile.len() + afterwards.len();
        let [own_share, share_of_others] =
            if events <= most_drawn { [events; 2] } else { [most_drawn * 2 / 3, most_drawn / 6] };
        // An even sample would mostly leave out the stragglers, which are what the replay is about.
        let stragglers = windows.iter().filter_map(|window| window.members.last().copied());
        let others = sample(&meanwhile, share_of_others).chain(sample(&afterwards, share_of_others));
        let drawn = sample(&inside, own_share).chain(stragglers).chain(others).collect();

        let around = if is_whole { Vec::new() } else { neighbours(trial, focus, WINDOWS) };
        let is_elsewhere = |position: &usize| !own.contains(position);
        let [earlier, later] = [around.first(), around.last()].map(|other| other.copied().filter(is_elsewhere));
        let other_windows = if is_whole { OtherWindows::All } else { OtherWindows::Spurious(times.clone()) };
        let recorded = Focus { key, windows, other_windows, arrivals, events: drawn };
        Self { focus, earlier, later, is_whole, times, events, recorded }
    }
}
