//! Which part of a stream to replay: a few windows, and some of the events around them.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use straggler_core::query::Window;
use straggler_core::time::Nanos;

use super::recorder::{Focus, OtherWindows, sample};
use super::story::FollowedWindow;
use super::view::Offer;
use super::words::{SMALL, Words};
use super::{ReplayScope, Survey};
use crate::experiment::Trial;

/// A stream of so few events and true windows is replayed whole.
const WHOLE_EVENTS: usize = 40;
const WHOLE_WINDOWS: usize = 16;
/// With more unscored windows than this, only the scored ones are replayed.
const MOST_UNSCORED: usize = 2;
/// With more keys than this, a stretch follows one.
const MOST_KEYS: usize = 2;

pub(super) struct Excerpt {
    /// The position of its middle among the true windows, and those of the stretches before and after it.
    pub focus: usize,
    pub earlier: Option<usize>,
    pub later: Option<usize>,
    /// Whether it has every scored window, and all their events.
    pub is_whole: bool,
    /// How many events of such a stream lie in its warm-up and its cool-down, and are not drawn.
    pub unscored_events: usize,
    /// The event times that it covers.
    pub times: RangeInclusive<Nanos>,
    /// How many events of the followed key arrive meanwhile. Those of `recorded` are drawn.
    pub events: usize,
    pub recorded: Focus,
}

/// What is replayed: the positions of its true windows, and the event times to draw.
struct Cut {
    windows: Vec<usize>,
    times: RangeInclusive<Nanos>,
}

fn times_of(trial: &Trial<'_>, windows: &[usize], more: impl IntoIterator<Item = Nanos>) -> RangeInclusive<Nanos> {
    let windows = windows.iter().map(|&position| &trial.truth.windows[position].0);
    let edges = Vec::from_iter(windows.flat_map(|window| [window.start(), window.end()]).chain(more));
    edges.iter().copied().min().unwrap_or(0)..=edges.iter().copied().max().unwrap_or(0)
}

impl Cut {
    /// That of a stream so small that every scored window can be replayed, with all its events.
    fn whole(trial: &Trial<'_>) -> Option<Self> {
        let (rows, truth) = (&trial.stream.rows, &trial.truth.windows);
        let all = || {
            let windows = Vec::from_iter(0..truth.len());
            let times = times_of(trial, &windows, trial.stream.extremes.into_iter().flat_map(<[_; 2]>::from));
            Self { windows, times }
        };
        if truth.is_empty() || rows.len() > SMALL {
            return truth.is_empty().then(all);
        }
        let fits = |whole: &Self| {
            let events = rows.iter().filter(|row| whole.times.contains(&row.time)).count();
            events <= WHOLE_EVENTS && whole.windows.len() <= WHOLE_WINDOWS
        };
        let scored = Vec::from_iter((0..truth.len()).filter(|&position| trial.scope.includes(&truth[position].0)));
        // The events of one more window are drawn, as it is they that close the last.
        let last = scored.last().map(|&last| &truth[last].0);
        let beyond = last.map(|last| last.end().saturating_add(last.end().saturating_sub(last.start())));
        let is_framed = beyond.is_some() && truth.len() - scored.len() > MOST_UNSCORED;
        Some(if is_framed { Self { times: times_of(trial, &scored, beyond), windows: scored } } else { all() })
            .filter(fits)
    }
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
fn shown_windows(trial: &Trial<'_>, focus: usize, count: usize) -> Vec<usize> {
    let end = |position: usize| trial.truth.windows[position].0.end();
    let mut near = neighbours(trial, focus, count - 1);
    let reach = trial.variant.query.reach().unsigned_abs();
    // One far-off window, as a stamp from the future makes, would squeeze the others into a corner.
    let length = end(focus).abs_diff(trial.truth.windows[focus].0.start()).max(reach);
    near.retain(|&other| reach == 0 || end(other).abs_diff(end(focus)) <= length.saturating_mul(count as u64 + 1));
    let first = near.partition_point(|&other| other < focus).saturating_sub(count / 2);
    near.iter().skip(first.min(near.len().saturating_sub(count))).take(count).copied().collect()
}

/// The stretches worth a look, the most telling first. None is part of an earlier one.
pub(super) fn offers(words: &Words<'_>, survey: &Survey<'_>, windows: usize) -> Vec<Offer> {
    let trial = words.trial;
    if Cut::whole(trial).is_some() {
        return vec![Offer { title: "The whole stream".into(), focus: 0 }];
    }
    let telling = if survey.scores.len() > 1 { "Where the handlers differ most" } else { "The hardest window" };
    let scored = |position: &usize| trial.scope.includes(&trial.truth.windows[*position].0);
    let most_telling = survey.most_telling(|_| true, false);
    let candidates = [
        ("Where the trouble begins", most_telling.and_then(|peak| survey.onset(peak))),
        (telling, most_telling),
        ("The longest wait", survey.slowest()),
        ("The start", (0..trial.truth.windows.len()).find(scored)),
        ("The worst result", survey.most_wrong()),
        ("The end", (0..trial.truth.windows.len()).rfind(scored)),
    ];
    let (mut offers, mut covered) = (Vec::new(), Vec::new());
    for (title, focus) in candidates {
        if let Some(focus) = focus.filter(|focus| !covered.contains(focus)) {
            covered.extend(shown_windows(trial, focus, windows));
            offers.push(Offer { title: format!("{title}: {}", words.window(&trial.truth.windows[focus].0)), focus });
        }
    }
    offers
}

impl Excerpt {
    /// `focus` is the position of a true window.
    pub fn around(trial: &Trial<'_>, survey: &Survey<'_>, focus: usize, scope: &ReplayScope) -> Self {
        let (rows, truth) = (&trial.stream.rows, &trial.truth.windows);
        let whole = Cut::whole(trial);
        let is_whole = whole.is_some();
        let Cut { windows: own, times } = whole.unwrap_or_else(|| {
            let windows = shown_windows(trial, focus, scope.windows);
            Cut { times: times_of(trial, &windows, None), windows }
        });
        let key = (!is_whole && trial.stream.keys.len() > MOST_KEYS).then(|| truth[focus].0.key_id());
        let key = key.filter(|key| *key != Window::NO_KEY);
        let is_inside = |position: &usize| {
            let window = &truth[*position].0;
            let is_another_key = key.is_none() && !is_whole && window.key_id() != truth[focus].0.key_id();
            is_another_key && times.contains(&window.start()) && times.contains(&window.end())
        };
        let positions: BTreeSet<_> =
            (0..truth.len()).filter(is_inside).take(2 * scope.windows).chain(own.clone()).collect();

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
            // A straggler from the warm-up would be an event with no window.
            let is_outside = |time| time > *times.end() || (time < *times.start() && !is_whole);
            range.filter(|&row| is_outside(rows.at(row).time)).filter(is_followed).collect()
        };
        let meanwhile = outside(first..filled);
        let afterwards = outside(filled..arrivals.end);
        let events = inside.len() + meanwhile.len() + afterwards.len();
        let [own_share, share_of_others] =
            if is_whole || events <= scope.events { [events; 2] } else { [scope.events * 2 / 3, scope.events / 6] };
        // An even sample would mostly leave out the stragglers, which are what the replay is about.
        let stragglers = windows.iter().filter_map(|window| window.members.last().copied());
        let others = sample(&meanwhile, share_of_others).chain(sample(&afterwards, share_of_others));
        let drawn = sample(&inside, own_share).chain(stragglers).chain(others).collect();

        let around = if is_whole { Vec::new() } else { neighbours(trial, focus, scope.windows) };
        let is_elsewhere = |position: &usize| !own.contains(position);
        let [earlier, later] = [around.first(), around.last()].map(|other| other.copied().filter(is_elsewhere));
        let unscored_events = if is_whole { rows.len() - events } else { 0 };
        let has_all = is_whole && own.len() == truth.len();
        let other_windows = if has_all { OtherWindows::All } else { OtherWindows::Spurious(times.clone()) };
        let recorded = Focus { key, windows, other_windows, arrivals, events: drawn };
        Self { focus, earlier, later, is_whole, unscored_events, times, events, recorded }
    }
}
