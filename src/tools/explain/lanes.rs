//! What the lanes show: the events of a few windows, and what each setting published for them.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use straggler_core::engine::Step;
use straggler_core::error::shortened;
use straggler_core::kind::Family;
use straggler_core::operator::{Emission, EmissionKind, Fate, Handled};
use straggler_core::query::{Aggregate, Query, Window};
use straggler_core::score::{Score, Scores, verdict};
use straggler_core::time_format::TimeFormat;
use straggler_core::units::{capitalised, counted, human_duration, percent};
use straggler_plot::lanes::{
    Arrivals, EventLine, IntervalBar, Lane, Lanes, Mark, Published, Span, WindowRow, arrived_style, dropped_style,
    happened_style,
};
use straggler_plot::style::{INK, Key, MIST, SILVER, Style};
use straggler_plot::{Body, Figure};

use super::Account;
use crate::figures::axes;
use crate::figures::axes::AxisClock;
use crate::replay::band::Band;
use crate::replay::words::{WATERMARK, Words, duration, fate, is_right};
use crate::replay::{FollowedWindow, Story, narration};
use crate::styles::family_colour;

/// With more events than this, each source gets one line for all of its own.
const MOST_LINES: usize = 30;
/// A stream of so few events is shown whole.
const WHOLE_STREAM: usize = 14;
const MOST_SOURCES: usize = 4;
/// Of more emissions than this, only the first and the last are written out.
const MOST_CHIPS: usize = 5;

struct Painter<'a> {
    words: &'a Words<'a>,
    clock: AxisClock,
    windows: &'a [Window],
    accounts: &'a [Account<'a>],
    /// The rows of the windows' events.
    members: BTreeSet<usize>,
}

/// `is_one_of_many` says that the windows are a small part of the stream.
pub(super) fn lanes(
    name: &str,
    words: &Words<'_>,
    windows: &[Window],
    accounts: &[Account<'_>],
    is_one_of_many: bool,
) -> Option<Figure> {
    let clock = AxisClock { format: words.format, origin: windows.first()?.start() };
    let members = windows
        .iter()
        .flat_map(|window| FollowedWindow::among(words.trial, window.clone(), 0..words.trial.stream.rows.len()).members)
        .collect();
    let painter = Painter { words, clock, windows, accounts, members };
    let has_lines = painter.members.len() <= MOST_LINES;
    let lanes = Lanes {
        axis: axes::on_clock("", clock),
        windows: windows.iter().filter(|window| !window.is_match()).map(|window| painter.shaded(window)).collect(),
        events: if has_lines { painter.lines() } else { Vec::new() },
        sources: if has_lines { Vec::new() } else { painter.sources() },
        lanes: accounts.iter().map(|account| painter.lane(account, is_one_of_many)).collect(),
        events_key: match words.trial.variant.query.aggregate() {
            None => "number and kind",
            Some(Aggregate::Count) => "",
            Some(_) => "number: value",
        }
        .into(),
    };
    let has_drops = lanes.lanes.iter().flat_map(|lane| &lane.rows).any(|row| !row.drops.is_empty());
    let keys = [
        (has_lines, happened_style(), "event happens"),
        (has_lines, arrived_style(), "event arrives"),
        (!has_lines, Style::line(arrived_style().colour), "arrivals of the window's events"),
        (!has_lines, Style::line(MIST), "other arrivals"),
        (lanes.events.iter().any(|event| !event.counts), Style::dots(SILVER, 0, 5.0), "other event"),
        (
            !lanes.windows.is_empty() && painter.backfill().is_none(),
            Style { width: 8.0, ..Style::line(SILVER) },
            "the window",
        ),
        (true, Style::dots(INK, 1, 4.0), "result is published; struck out if it is replaced"),
        (has_drops, dropped_style(), "events are dropped"),
    ];
    let query = capitalised(&words.trial.variant.query.describe());
    let mut figure = Figure::new(format!("{query}. {}", words.format.key()), name, Body::Lanes(lanes));
    figure.subtitle = painter.truths(is_one_of_many);
    figure.legend =
        keys.into_iter().filter(|(is_drawn, ..)| *is_drawn).map(|(_, style, name)| Key::new(style, name)).collect();
    let families: Vec<_> = accounts.iter().map(|account| account.entry.setting.kind.family).collect();
    let has_many_families =
        families.len() > 3 && (1..families.len()).all(|index| !families[..index].contains(&families[index]));
    let examples = "Each handler has one setting here. With a longer wait, any of them would miss fewer events.";
    figure.notes.extend(words.query_note());
    figure.notes.extend(has_many_families.then(|| examples.into()));
    figure.notes.extend((!has_many_families && families.contains(&Family::Punctuation)).then(|| WATERMARK.into()));
    Some(figure)
}

impl Painter<'_> {
    fn span(&self, window: &Window) -> Span {
        let start = if window.is_match() { window.end() } else { window.start() };
        Span { start: self.clock.value(start), end: self.clock.value(window.end()), name: self.words.window(window) }
    }

    fn shaded(&self, window: &Window) -> Span {
        let name =
            self.words.calendar_name(window).unwrap_or_else(|| self.words.format.span(window.start(), window.end()));
        Span { name, ..self.span(window) }
    }

    fn truths(&self, is_one_of_many: bool) -> String {
        let truth = |window: &Window| {
            let name = self.words.window(window);
            let value = self.words.value(self.words.trial.truth.value(window)?);
            Some(if window.is_match() { format!("is {name}") } else { format!("for {name} is {value}") })
        };
        let truths: Vec<_> = self.windows.iter().filter_map(truth).collect();
        let truths =
            if truths.is_empty() { String::new() } else { format!("The right answer {}. ", truths.join(", and ")) };
        let chosen = if is_one_of_many && self.accounts.len() > 1 {
            " Of the many windows, this one shows how they differ."
        } else {
            ""
        };
        let old = self
            .backfill()
            .map(|delay| format!("This is old data: it arrives {} after it happened. ", duration(delay)));
        let truths = truths + &old.unwrap_or_default();
        format!("{truths}Each lane shows what one handler publishes, and when.{chosen}")
    }

    fn lines(&self) -> Vec<EventLine> {
        let rows = &self.words.trial.stream.rows;
        let mut shown: Vec<_> =
            if rows.len() <= WHOLE_STREAM { (0..rows.len()).collect() } else { self.members.iter().copied().collect() };
        shown.sort_by_key(|&row| rows.at(row).time);
        let is_backfill = self.backfill().is_some();
        let line = |&row: &usize| EventLine {
            happened: (!is_backfill).then(|| self.clock.value(rows.at(row).time)),
            arrived: self.clock.value(rows.at(row).arrival),
            label: self.words.event_in_brief(row) + &self.lateness(row),
            counts: self.members.contains(&row),
        };
        shown.iter().map(line).collect()
    }

    /// How late an event is that some handler missed, as that may be too little to see.
    fn lateness(&self, row: usize) -> String {
        let misses = |story: &&Story| story.truth.is_some() && story.missed.iter().any(|missed| missed.row == row);
        let event = self.words.trial.stream.rows.at(row);
        match self.accounts.iter().flat_map(|account| &account.stories).find(misses) {
            Some(_) if self.words.is_pattern() => format!(" ({} late)", duration(event.delay())),
            Some(story) if self.words.format != TimeFormat::Seconds => {
                format!(
                    " (of {}; comes {})",
                    self.words.time(event.time),
                    self.words.since_end(&story.window, event.arrival)
                )
            }
            Some(story) => format!(" (comes {})", self.words.since_end(&story.window, event.arrival)),
            None => String::new(),
        }
    }

    /// The least delay of the windows' events, if it dwarfs the windows, as when old data is read again.
    fn backfill(&self) -> Option<i128> {
        let rows = &self.words.trial.stream.rows;
        let reach = i128::from(self.words.trial.variant.query.reach());
        self.members.iter().map(|&row| rows.at(row).delay()).min().filter(|least| reach > 0 && *least > 20 * reach)
    }

    /// Whether wrong windows at least add up to the right total.
    fn total(&self, account: &Account<'_>) -> Option<String> {
        let last = |story: &Story| story.emissions.last().and_then(|last| last.value.clone());
        let is_tumbling_total =
            matches!(&self.words.trial.variant.query, Query::Grid(query) if query.is_a_tumbling_total());
        let got: f64 = account.stories.iter().filter_map(last).map(|value| value.number()).sum();
        let truth: f64 =
            account.stories.iter().filter_map(|story| story.truth.as_ref()).map(|value| value.number()).sum();
        let has_wrong = account.stories.iter().any(|story| !is_right(last(story).as_ref(), story.truth.as_ref()));
        (is_tumbling_total && has_wrong && is_right(Some(&got.into()), Some(&truth.into())))
            .then(|| format!("Together they are still right: {}.", self.words.number(got)))
    }

    fn sources(&self) -> Vec<Arrivals> {
        let stream = &*self.words.trial.stream;
        let aggregate = self.words.trial.variant.query.aggregate();
        let is_by_source = (2..=MOST_SOURCES).contains(&stream.schema.sources.len());
        let names = if is_by_source { stream.schema.sources.clone() } else { vec!["Events".into()] };
        let line = |(source, name): (usize, &String)| {
            let is_from_here = |row: &usize| !is_by_source || stream.rows.at(*row).source as usize == source;
            let (own, others): (Vec<_>, Vec<_>) =
                (0..stream.rows.len()).filter(is_from_here).partition(|row| self.members.contains(row));
            let mut total = format!("{} in the window", counted(own.len() as u64, "event"));
            if aggregate == Some(Aggregate::Sum) && is_by_source && self.words.trial.variant.query.join().is_none() {
                let sum = stream.aggregated(Aggregate::Sum, own.iter().copied()).unwrap_or(0.0.into());
                total += &format!(", which add up to {}", self.words.value(&sum));
            }
            let last_own = self.members.last().copied().unwrap_or(0);
            let most_ahead = others
                .iter()
                .filter(|&&row| row <= last_own)
                .map(|&row| stream.rows.at(row))
                .min_by_key(|row| row.delay());
            if let Some(row) = most_ahead.filter(|row| -row.delay() > self.words.trial.variant.query.reach().into()) {
                total = format!(
                    "At {} it sends an event stamped {} in the future",
                    self.words.time(row.arrival),
                    duration(-row.delay())
                );
            }
            let arrivals =
                |rows: Vec<usize>| rows.into_iter().map(|row| self.clock.value(stream.rows.at(row).arrival)).collect();
            Arrivals { name: shortened(name, 40), total, own: arrivals(own), others: arrivals(others) }
        };
        names.iter().enumerate().map(line).collect()
    }

    fn lane(&self, account: &Account<'_>, is_one_of_many: bool) -> Lane {
        let setting = &account.entry.setting;
        let family = account.entry.setting.kind.family;
        let label = account.marked(&setting.label);
        let is_named = account.entry.handler != setting.kind.name;
        let is_sole_of_family =
            self.accounts.iter().filter(|other| other.entry.setting.kind.family == family).count() == 1;
        let written = account.marked(&account.entry.written);
        let gist = &setting.kind.gist;
        let (name, detail) = match () {
            () if is_named => (label, format!("{}: {}", family.title(), account.entry.written)),
            () if is_sole_of_family => (family.title(), format!("{gist} ({written})")),
            () => (label, format!("{}: {gist}", family.title())),
        };
        let shown = account.stories.iter().filter(|story| story.truth.is_some() || !story.emissions.is_empty());
        let mut remarks: Vec<_> = account.stories.first().map(|story| self.causes(story)).unwrap_or_default();
        remarks.extend(
            (account.scores.count(Score::Compensated) > 0.0)
                .then(|| "Its result is what has arrived, plus a guess at what is still on its way.".into()),
        );
        remarks.extend(self.total(account));
        remarks.extend(is_one_of_many.then(|| whole_run(&account.scores, self.words)).flatten());
        Lane {
            name,
            setting: detail,
            colour: family_colour(family),
            rows: shown.map(|story| self.row(story, account)).collect(),
            remarks,
        }
    }

    /// What made the window close when it did, and what the wait took, where that is out of the ordinary.
    fn causes(&self, story: &Story) -> Vec<String> {
        let words = self.words;
        let stream = &*self.words.trial.stream;
        let mut causes: Vec<_> = narration::holders(words, story).into_iter().take(1).collect();
        causes.extend(narration::queueing(story).pop());
        causes.extend(narration::rule(story));
        if let Some(closer) = story.closed_by.as_ref().filter(|closer| !closer.trails_clock())
            && let Step::Event(row) = closer.step
            && story.missed.len() * 4 > story.events
        {
            let from = if stream.schema.sources.len() > 1 {
                format!(" from {}", words.source(stream.rows.at(row).source as usize))
            } else {
                String::new()
            };
            let ahead = words.stamped_ahead(closer).map(|ahead| format!(", stamped {ahead} in the future,"));
            let is_news = ahead.is_some() || (2..=MOST_SOURCES).contains(&stream.schema.sources.len());
            let cause =
                format!("An event{from}{} closed the window at {}.", ahead.unwrap_or_default(), words.time(closer.now));
            causes.extend((is_news && story.events > MOST_LINES && story.held_by.is_empty()).then_some(cause));
        }
        causes
    }

    fn row(&self, story: &Story, account: &Account<'_>) -> WindowRow {
        let all =
            self.accounts.iter().flat_map(|account| &account.stories).filter(|other| other.window == story.window);
        let values = all.flat_map(|other| &other.emissions).filter_map(|emission| emission.value.as_ref());
        let fields = Words::wrong_fields(values, story.truth.as_ref());
        let count = story.emissions.len();
        let emission = |(index, emission): (usize, &Emission)| {
            let text = match (&emission.value, emission.kind) {
                _ if count > MOST_CHIPS && index > 0 && index + 1 < count => String::new(),
                (None, _) => "taken back".into(),
                _ if story.window.is_match() => self.words.window(&story.window),
                (Some(value), EmissionKind::Adjustment) => {
                    format!("adjusted to {}", self.words.chosen_fields(value, &fields))
                }
                (Some(value), _) => self.words.chosen_fields(value, &fields),
            };
            let is_right = self.words.is_good(emission.value.as_ref(), story.truth.as_ref());
            Published { at: self.clock.value(emission.at), text, is_right, is_replaced: index + 1 < count }
        };
        let dropped = story.missed.iter().filter(|event| event.fate == Fate::Dropped);
        let outcome = self.words.ending(&story.window, story.emissions.last());
        let first =
            story.emissions.first().filter(|_| story.truth.is_some()).map(|first| self.words.first_result(first));
        let revisions =
            (count > 1 && story.truth.is_some()).then(|| format!("{}.", counted(count as u64 - 1, "revision")));
        let held =
            Some(account.most_held).filter(|held| *held > 1 && account.entry.setting.kind.family == Family::Buffer);
        let held = held.map(|held| format!("Holds up to {}.", counted(held as u64, "event")));
        WindowRow {
            window: self.span(&story.window),
            emissions: story.emissions.iter().enumerate().map(emission).collect(),
            drops: dropped.map(|event| self.clock.value(account.reads.time_of(event.row))).collect(),
            reason: first
                .into_iter()
                .chain(held)
                .chain(revisions)
                .chain(self.late_events(story, outcome.is_right))
                .collect::<Vec<_>>()
                .join(" "),
            verdict: match self.windows.len() {
                1 => capitalised(&outcome.text),
                _ => format!("{}: {}", self.words.window(&story.window), outcome.text),
            },
            ends_right: outcome.is_good,
            interval: story.emissions.iter().find_map(|emission| self.interval(emission, story)),
        }
    }

    fn interval(&self, emission: &Emission, story: &Story) -> Option<IntervalBar> {
        let band = Band::of(emission, self.words)?;
        let truth = story.truth.as_ref().zip(band.truth_place);
        Some(IntervalBar {
            low: Mark { place: band.low_place, text: band.low },
            high: Mark { place: band.high_place, text: band.high },
            truth: truth.map(|(truth, place)| Mark { place, text: format!("truth: {}", self.words.value(truth)) }),
            holds: band.holds,
            caption: band.verdict,
        })
    }

    /// A sentence for each thing that became of the events which the first result lacks.
    fn late_events(&self, story: &Story, ends_right: bool) -> Vec<String> {
        let mut by_fate = IndexMap::<_, Vec<_>>::new();
        for &Handled { row, fate: how } in story.missed.iter().filter(|_| story.truth.is_some()) {
            let what = match how {
                Fate::OnTime if ends_right => continue,
                Fate::OnTime => "counted elsewhere, with no sign of it",
                how => fate(how),
            };
            by_fate.entry(what).or_default().push(self.words.event_number(row));
        }
        let sentence = |(what, numbers): (&str, Vec<String>)| match numbers.len() {
            ..=3 if self.members.len() <= MOST_LINES => format!("{} {what}.", numbers.join(", ")),
            count => format!("{} {what}.", counted(count as u64, "event")),
        };
        by_fate.into_iter().map(sentence).collect()
    }
}

/// Keeps one window from being taken for the whole.
fn whole_run(scores: &Scores, words: &Words<'_>) -> Option<String> {
    let goal = words.trial.variant.scoring.goal();
    let closeness = if words.is_pattern() { "right".into() } else { verdict::closeness(words.trial.scope.tolerance) };
    let mut parts = vec![format!("{} of first results are {closeness}", goal.show(scores[Score::FirstWithin]?))];
    if scores[Score::FinalWithin] != scores[Score::FirstWithin] {
        parts.extend(scores[Score::FinalWithin].map(|share| format!("{} of final ones", goal.show(share))));
    }
    let error = scores[Score::FirstError].filter(|error| *error > 0.01 && !words.is_pattern());
    parts.extend(error.map(|error| format!("mean first error {}", percent(error))));
    parts.extend(scores[Score::LatencyMean].map(|latency| format!("mean latency {}", human_duration(latency))));
    let dropped = scores.count(Score::Dropped) / scores.count(Score::Events);
    parts.extend((dropped > 0.0).then(|| format!("{} of events dropped", percent(dropped))));
    parts.extend(
        (scores.count(Score::Revisions) > 0.0).then(|| counted(scores.count(Score::Revisions) as u64, "revision")),
    );
    parts.extend(scores.is_overloaded().then(|| "overloaded".into()));
    parts.extend(scores.is_stalled().then(|| "stalled with windows still open at the stop".into()));
    Some(format!("Whole run: {}.", parts.join(", ")))
}
