//! The one narration: what happened at a step, and why a window ended as it did.
//!
//! `explain` prints these words, and the report and the playground show them.

use straggler_core::engine::Step;
use straggler_core::error::shortened;
use straggler_core::operator::{Emission, EmissionKind, Fate, Following, Handled};
use straggler_core::query::{Query, Value, Window};
use straggler_core::score::verdict::closeness;
use straggler_core::time::Nanos;
use straggler_core::units::{counted, percent};

use super::band::Band;
use super::words::{Spelling, Words, duration, fate, is_right};
use super::{Moment, Story};

/// One thing that a handler did at a step.
pub enum Deed<'a> {
    /// What became of the event that arrived. `None` if the handler holds it.
    Meets(Option<Fate>),
    /// The event that arrived has to wait for the worker, behind so many others.
    Queues(usize),
    /// The step waited so long for the worker.
    Waited(Nanos),
    /// It read and dealt with events that had waited for the worker.
    CatchesUp(Vec<Handled>),
    /// It passed on events that it had held.
    Releases(Vec<Handled>),
    MovesWatermark(Nanos),
    WaitsFor(usize),
    /// The rule by which it has just answered.
    Follows(&'a Following),
    Publishes(&'a Emission),
}

/// `is_followed` says whether the fate of the event that arrived, if one did, has been recorded.
pub fn deeds<'a>(words: &Words<'_>, moment: &'a Moment, is_followed: bool) -> Vec<Deed<'a>> {
    let takes_time = !words.trial.variant.processing.is_instant();
    let own = if let Step::Event(row) = moment.step { Some(row) } else { None };
    let (met, released): (Vec<Handled>, Vec<_>) = moment.handled.iter().partition(|event| Some(event.row) == own);
    let had_waited = |event: &Handled| takes_time && event.row >= moment.read_before;
    let (caught_up, released): (Vec<_>, Vec<_>) = released.into_iter().partition(had_waited);
    let has_moved = moment.watermark != moment.watermark_before;
    let meeting = |row: usize| match row.checked_sub(moment.read) {
        Some(ahead) => Deed::Queues(ahead),
        None => Deed::Meets(met.first().map(|event| event.fate)),
    };
    let answers = moment.emissions.iter().any(|emission| emission.kind == EmissionKind::Result);
    let deeds = [
        (moment.waited > 0 && moment.step != Step::Stop).then_some(Deed::Waited(moment.waited)),
        (!caught_up.is_empty()).then_some(Deed::CatchesUp(caught_up)),
        own.filter(|_| is_followed).map(meeting),
        (!released.is_empty()).then_some(Deed::Releases(released)),
        (has_moved && !moment.trails_clock()).then_some(Deed::MovesWatermark(moment.watermark)),
        moment.held_by.filter(|_| !has_moved).map(Deed::WaitsFor),
        moment.following.as_ref().filter(|_| answers).map(Deed::Follows),
    ];
    deeds.into_iter().flatten().chain(moment.emissions.iter().map(Deed::Publishes)).collect()
}

impl Deed<'_> {
    /// For a table, which has a column of its own for the watermark, and one for the time, `now`.
    pub fn in_brief(&self, words: &Words<'_>, now: Nanos) -> Option<String> {
        Some(match self {
            Self::Meets(how) => how.map_or("held", fate).into(),
            Self::Waited(time) => format!("waited {} for the worker", duration((*time).into())),
            // A table has a row for each event, where that is read.
            Self::Queues(_) | Self::CatchesUp(_) | Self::MovesWatermark(_) => return None,
            Self::Releases(events) => {
                let named = events.iter().map(|event| match event.fate {
                    Fate::OnTime => words.event_number(event.row),
                    how => format!("{} ({})", words.event_number(event.row), fate(how)),
                });
                format!("releases {}", Vec::from_iter(named).join(" "))
            }
            Self::WaitsFor(source) => format!("waits for {}", words.source(*source)),
            Self::Follows(following) => follows(following),
            Self::Publishes(emission) => emission_in_brief(words, emission, now),
        })
    }

    /// To follow a handler's name. `spell` writes a result. With `is_whole`, every event of the stream is drawn.
    pub fn in_full(&self, words: &Words<'_>, is_whole: bool, spell: &dyn Fn(&Window, &Value) -> String) -> String {
        match self {
            Self::Meets(how) => how.map_or("holds it", meeting).into(),
            Self::Queues(0) => "cannot read it yet".into(),
            Self::Queues(ahead) => format!("cannot read it yet, with {} before it", counted(*ahead as u64, "event")),
            Self::Waited(time) => format!("gets to it after {}", duration((*time).into())),
            Self::CatchesUp(_) if !is_whole => "works through waiting events".into(),
            Self::CatchesUp(events) => match events[..] {
                [only] => format!("gets to {}, and {}", words.event_number(only.row), meeting(only.fate)),
                _ => format!("gets to {}", counted(events.len() as u64, "waiting event")),
            },
            Self::Releases(_) if !is_whole => "releases older events".into(),
            Self::Releases(events) => match events[..] {
                [only] if words.is_pattern() => format!("releases {}", words.event_number(only.row)),
                [only] => format!("releases the event of {}", words.time(words.stream.rows.at(only.row).time)),
                _ => format!("releases {}", counted(events.len() as u64, "older event")),
            },
            Self::MovesWatermark(watermark) => format!("moves its watermark to {}", words.time(*watermark)),
            Self::WaitsFor(source) => format!("waits for “{}”", shortened(&words.stream.schema.sources[*source], 30)),
            Self::Follows(following) => follows(following),
            Self::Publishes(Emission { window, kind, value, .. }) => match (value, kind) {
                (None, _) => format!("takes back {}", words.window(window)),
                (Some(_), _) if window.is_match() => format!("reports {}", words.window(window)),
                (Some(value), EmissionKind::Correction | EmissionKind::Adjustment) => {
                    format!("revises {} to {}", words.window(window), spell(window, value))
                }
                (Some(value), _) => format!("publishes {} for {}", spell(window, value), words.window(window)),
            },
        }
    }

    /// What follows [`Self::in_full`] if the result is wrong. A challenge keeps it from the player.
    pub fn judgement(&self, words: &Words<'_>, spell: &dyn Fn(&Window, &Value) -> String) -> Option<String> {
        let Self::Publishes(Emission { window, value: Some(got), .. }) = self else { return None };
        match words.trial.truth.value(window) {
            truth if words.is_good(Some(got), truth) => None,
            _ if window.is_match() => Some(", which is false".into()),
            None => Some(" (not a true window)".into()),
            Some(truth) => Some(format!(" (the truth is {})", spell(window, truth))),
        }
    }
}

fn follows(Following { rule, setting }: &Following) -> String {
    format!("follows the rule “{rule}” ({setting})")
}

/// The rule that decided a window, if the handler chooses among several.
pub fn rule(story: &Story) -> Option<String> {
    let Following { rule, setting } = story.following.as_ref()?;
    Some(if story.emissions.is_empty() {
        "Its first event came so late that the handler had given up on it.".into()
    } else {
        format!("The handler followed the rule “{rule}”, set to {setting}.")
    })
}

fn meeting(fate: Fate) -> &'static str {
    match fate {
        Fate::OnTime => "takes it",
        Fate::Corrected => "takes it, though its window has closed",
        Fate::Quarantined => "sets it aside as late",
        Fate::Forwarded => "books it into a later window",
        Fate::Dropped => "drops it as late",
        Fate::Partial => "takes it for its open windows alone",
        Fate::Duplicate => "ignores it as a duplicate",
        Fate::Outside => "has no window for it",
    }
}

fn emission_in_brief(words: &Words<'_>, emission: &Emission, now: Nanos) -> String {
    let Emission { window, at, kind, value, .. } = emission;
    let truth = words.trial.truth.value(window);
    let judged = value.as_ref().map(|got| {
        let value = if window.is_match() { String::new() } else { format!(" = {}", words.value(got)) };
        let band = Band::of(emission, words);
        let value = value + &band.map_or(String::new(), |band| format!(" ({} to {})", band.low, band.high));
        match truth {
            Some(_) if is_right(Some(got), truth) => format!("{value}, right"),
            Some(truth) => {
                let wrong = Words::wrong_fields([got].into_iter(), Some(truth));
                format!("{value}, but the truth is {}", words.chosen_fields(truth, &wrong))
            }
            None => format!("{value}, not in the truth"),
        }
    });
    let left = if *at > now { format!(" at {}", words.time(*at)) } else { String::new() };
    format!("{}{left}: {}{}", kind.name(), words.window(window), judged.unwrap_or_default())
}

/// What set a step off.
pub fn occasion(words: &Words<'_>, step: Step, now: Nanos) -> String {
    let what = match step {
        Step::Event(index) => {
            let row = words.stream.rows.at(index);
            let happened = words.time(row.time);
            let when = match row.delay() {
                0 => "It has just happened".into(),
                delay @ 1.. => format!("It happened at {happened}, {} ago", duration(delay)),
                delay => format!("It is stamped {happened}, which is {} in the future", duration(-delay)),
            };
            format!("event {} arrives. {when}", words.event_in_full(index))
        }
        Step::Heartbeat(_) => "a heartbeat arrives, with the time on its sender’s clock".into(),
        Step::Timer => "a wait is over".into(),
        Step::Stop => "the stream ends. What is still open is published as it stands".into(),
    };
    format!("At {}, {what}.", words.time(now))
}

/// A window's first result and its last, each with how good it was. `spell` writes a result.
pub fn results(words: &Words<'_>, emissions: &[&Emission], spell: impl Fn(&Value) -> String) -> Vec<String> {
    let told = |revisions: usize| {
        let Emission { window, at, kind, value, .. } = emissions[revisions];
        let time = words.time(*at);
        let Some(got) = value else { return format!("It was taken back at {time}.") };
        let stop = if *kind == EmissionKind::Flush { " when the clock stopped," } else { "" };
        let when = format!("{stop} at {time}, {}", words.since_end(window, *at));
        if window.is_match() {
            return format!("It was reported{when}.");
        }
        let verdict = match words.trial.truth.value(window) {
            truth if is_right(Some(got), truth) => "right".into(),
            truth if words.is_good(Some(got), truth) => {
                format!("not exact, but {}", closeness(words.trial.scope.tolerance))
            }
            Some(truth) => format!("wrong: an error of {}", percent(got.error(truth))),
            None => "wrong".into(),
        };
        let got = spell(got);
        let band = Band::of(emissions[revisions], words);
        let verdict = format!("That is {verdict}.{}", band.map_or(String::new(), |band| format!(" {}", band.sentence)));
        match revisions {
            0 => format!("The first result was {got},{when}. {verdict}"),
            _ => format!("After {} it was {got}, at {time}. {verdict}", counted(revisions as u64, "revision")),
        }
    };
    match emissions.len() {
        0 => vec!["It never got a result.".into()],
        1 => vec![told(0)],
        count => vec![told(0), told(count - 1)],
    }
}

/// All that there is to say of a window under one setting, a sentence each. Only a true window has a `story`.
pub fn account(
    words: &Words<'_>,
    window: &Window,
    emissions: &[&Emission],
    story: Option<&Story>,
    compensates: bool,
    spelling: Spelling,
) -> Vec<String> {
    let truth = words.trial.truth.value(window);
    let noun = if window.is_match() { words.match_word() } else { "window" };
    let mut sentences = vec![match truth {
        None => format!("With all events in their order, there is no such {noun}."),
        Some(_) if window.is_match() => format!("This {noun} is true."),
        Some(truth) => format!("The truth is {}.", spelling.of(truth)),
    }];
    sentences.extend(results(words, emissions, |value| spelling.of(value)));
    sentences.extend(story.filter(|_| !window.is_match()).into_iter().flat_map(|story| causes(words, story)));
    let is_wrong = emissions.first().is_some_and(|first| !is_right(first.value.as_ref(), truth));
    if is_wrong && compensates {
        sentences.push("This handler guesses: it may add to what has arrived, for the events that it expects to be still on their way.".into());
    }
    if is_wrong && story.is_some_and(|story| story.missed.is_empty()) {
        sentences.push("It missed none of its own events. So the error is that of an estimate, or of events that do not belong here.".into());
    }
    if !words.trial.scope.includes(window) {
        sentences.push("It is not scored, as it is too near the start or the end of the stream.".into());
    }
    sentences
}

fn closing(words: &Words<'_>, story: &Story) -> String {
    if matches!(words.query, Query::IntervalJoin(_)) {
        return "A pair does not wait for the watermark. That only says which events are late.".into();
    }
    let Some(closer) = &story.closed_by else {
        return if story.emissions.iter().any(|emission| emission.kind != EmissionKind::Flush) {
            "It was answered before the watermark reached its end.".into()
        } else {
            "The watermark never reached its end.".into()
        };
    };
    let now = words.time(closer.now);
    if closer.trails_clock() {
        return format!("The watermark follows the arrival clock, and had passed its end at {now}.");
    }
    let [before, after] = [closer.watermark_before, closer.watermark].map(|time| words.watermark(time, closer));
    if closer.watermark_before >= story.window.end() {
        return format!("The watermark was past its end, at {before}, before any of its events arrived.");
    }
    let ahead = words.stamped_ahead(closer).map(|ahead| format!(" That event is stamped {ahead} in the future."));
    let cause = match closer.step {
        Step::Event(row) => {
            let stream = words.stream;
            let from =
                (stream.schema.sources.len() > 1).then(|| format!(" from {}", shortened(stream.source(row), 20)));
            let happened = words.time(stream.rows.at(row).time);
            format!("event {}{}, which happened at {happened}", words.event_number(row), from.unwrap_or_default())
        }
        Step::Heartbeat(_) => format!("the {}", words.step(closer.step)),
        Step::Timer => "a timer".into(),
        Step::Stop => "the end of the stream".into(),
    };
    let moved = format!("At {now} the watermark moved from {before} to {after}, past its end.");
    format!("{moved} It was moved by {cause}.{}", ahead.unwrap_or_default())
}

/// What closed the window, what kept it waiting, and what it counted twice.
pub fn causes(words: &Words<'_>, story: &Story) -> Vec<String> {
    let mut causes = vec![rule(story).unwrap_or_else(|| closing(words, story))];
    causes.extend(queueing(story));
    causes.extend(holders(words, story).into_iter().take(3));
    let repeats = counted(story.repeats.len() as u64, "duplicate");
    causes.extend(story.repeats.first().map(|&row| format!("It counted {repeats}, first {}.", words.event(row))));
    causes
}

/// What the worker's queue did to the window.
pub fn queueing(story: &Story) -> Vec<String> {
    let Some(closer) = &story.closed_by else { return Vec::new() };
    let what = if closer.step == Step::Timer { "The timer" } else { "The step" };
    let waited = format!("{what} that closed it had waited {} for the worker.", duration(closer.waited.into()));
    // A handler that goes by event time would have missed those events with no queue too.
    let goes_by_the_clock = closer.step == Step::Timer || closer.trails_clock();
    let queued = story.missed.iter().filter(|event| (closer.read..closer.arrived).contains(&event.row)).count() as u64;
    let unread = format!("It closed with {} of its own still unread in the queue.", counted(queued, "event"));
    let sentences = [(closer.waited > 0).then_some(waited), (queued > 0 && goes_by_the_clock).then_some(unread)];
    sentences.into_iter().flatten().collect()
}

/// The sources that kept the window waiting, the longest first.
pub fn holders(words: &Words<'_>, story: &Story) -> Vec<String> {
    let mut holders: Vec<_> = story.held_by.iter().filter(|(_, time)| **time > 0).collect();
    holders.sort_by_key(|(_, time)| std::cmp::Reverse(**time));
    let sentence = |(&source, &time): (&usize, &Nanos)| {
        format!("Source {} held the watermark back for {}.", words.source(source), duration(time.into()))
    };
    holders.into_iter().map(sentence).collect()
}
