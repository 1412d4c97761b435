//! What the lanes show: the events of a few windows, and what each setting published for them.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use straggler_core::Interval;
use straggler_core::engine::Step;
use straggler_core::error::shortened;
use straggler_core::kind::Family;
use straggler_core::operator::{Emission, EmissionKind, Fate, Handled};
use straggler_core::query::{Aggregate, Query, Value, Window};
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

pub(super) fn lanes(name: &str, words: &Words<'_>, windows: &[Window], accounts: &[Account<'_>]) -> Option<Figure> {
    let clock = AxisClock { format: words.format, origin: windows.first()?.start() };
    let followed = |window: &Window| FollowedWindow::among(words.trial, window.clone(), 0..words.stream.rows.len());
    let members = windows.iter().flat_map(|window| followed(window).members).collect();
    let painter = Painter { words, clock, windows, accounts, members };
    let has_lines = painter.members.len() <= MOST_LINES;
    let lanes = Lanes {
        axis: axes::on_clock("", clock),
        windows: windows.iter().filter(|window| !window.is_match()).map(|window| painter.shaded(window)).collect(),
        events: if has_lines { painter.lines() } else { Vec::new() },
        sources: if has_lines { Vec::new() } else { painter.sources() },
        lanes: accounts.iter().map(|account| painter.lane(account)).collect(),
        events_key: match words.query.aggregate() {
            None => "number and kind",
            Some(Aggregate::Count) => "",
            Some(_) => "number: value",
        }
        .into(),
    };
    let has_drops = lanes.lanes.iter().flat_map(|lane| &lane.rows).any(|row| !row.drops.is_empty());
    let has_windows = !lanes.windows.is_empty() && painter.backfill().is_none();
    let keys = [
        (has_lines, happened_style(), "event happens"),
        (has_lines, arrived_style(), "event arrives"),
        (!has_lines, Style::line(arrived_style().colour), "arrivals of the window's events"),
        (!has_lines, Style::line(MIST), "other arrivals"),
        (lanes.events.iter().any(|event| !event.counts), Style::dots(SILVER, 0, 5.0), "other event"),
        (has_windows, Style { width: 8.0, ..Style::line(SILVER) }, "the window"),
        (true, Style::dots(INK, 1, 4.0), "result is published; struck out if it is replaced"),
        (has_drops, dropped_style(), "events are dropped"),
    ];
    let query = capitalised(&words.query.describe());
    let mut figure = Figure::new(format!("{query}. {}", words.format.key()), name, Body::Lanes(lanes));
    figure.subtitle = painter.truths();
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

    fn truths(&self) -> String {
        let truth = |window: &Window| {
            let name = self.words.window(window);
            let value = self.words.value(self.words.trial.truth.value(window)?);
            Some(if window.is_match() { format!("is {name}") } else { format!("for {name} is {value}") })
        };
        let truths: Vec<_> = self.windows.iter().filter_map(truth).collect();
        let mut sentences = Vec::new();
        if !truths.is_empty() {
            sentences.push(format!("The right answer {}.", truths.join(", and ")));
        }
        if let Some(delay) = self.backfill() {
            sentences.push(format!("This is old data: it arrives {} after it happened.", duration(delay)));
        }
        sentences.push("Each lane shows what one handler publishes, and when.".into());
        if self.words.is_large && self.accounts.len() > 1 {
            sentences.push("Of the many windows, this one shows how they differ.".into());
        }
        sentences.join(" ")
    }

    fn lines(&self) -> Vec<EventLine> {
        let rows = &self.words.stream.rows;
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
        let mut stories = self.accounts.iter().flat_map(|account| &account.stories);
        let Some(story) = stories.find(misses) else { return String::new() };
        let event = self.words.stream.rows.at(row);
        let comes = self.words.since_end(&story.window, event.arrival);
        match self.words.format {
            _ if self.words.is_pattern() => format!(" ({} late)", duration(event.delay())),
            TimeFormat::Seconds => format!(" (comes {comes})"),
            _ => format!(" (of {}; comes {comes})", self.words.time(event.time)),
        }
    }

    /// The least delay of the windows' events, if it dwarfs the windows, as when old data is read again.
    fn backfill(&self) -> Option<i128> {
        let rows = &self.words.stream.rows;
        let reach = i128::from(self.words.query.reach());
        self.members.iter().map(|&row| rows.at(row).delay()).min().filter(|least| reach > 0 && *least > 20 * reach)
    }

    /// Whether wrong windows at least add up to the right total.
    fn total(&self, account: &Account<'_>) -> Option<String> {
        let is_tumbling_total = matches!(self.words.query, Query::Grid(query) if query.is_a_tumbling_total());
        let got: f64 = account.stories.iter().filter_map(Story::last_value).map(Value::number).sum();
        let truth: f64 = account.stories.iter().filter_map(|story| story.truth.as_ref()).map(Value::number).sum();
        let has_wrong = !account.stories.iter().all(Story::ends_right);
        (is_tumbling_total && has_wrong && is_right(Some(&got.into()), Some(&truth.into())))
            .then(|| format!("Together they are still right: {}.", self.words.number(got)))
    }

    fn sources(&self) -> Vec<Arrivals> {
        let stream = self.words.stream;
        let aggregate = self.words.query.aggregate();
        let is_by_source = (2..=MOST_SOURCES).contains(&stream.schema.sources.len());
        let names = if is_by_source { stream.schema.sources.clone() } else { vec!["Events".into()] };
        let line = |(source, name): (usize, &String)| {
            let is_from_here = |row: &usize| !is_by_source || stream.rows.at(*row).source as usize == source;
            let (own, others): (Vec<_>, Vec<_>) =
                (0..stream.rows.len()).filter(is_from_here).partition(|row| self.members.contains(row));
            let mut total = format!("{} in the window", counted(own.len() as u64, "event"));
            if aggregate == Some(Aggregate::Sum) && is_by_source && self.words.query.join().is_none() {
                let sum = stream.aggregated(Aggregate::Sum, own.iter().copied()).unwrap_or(0.0.into());
                total += &format!(", which add up to {}", self.words.value(&sum));
            }
            let last_own = self.members.last().copied().unwrap_or(0);
            let earlier = others.iter().filter(|&&row| row <= last_own).map(|&row| stream.rows.at(row));
            let most_ahead = earlier.min_by_key(|row| row.delay());
            if let Some(row) = most_ahead.filter(|row| -row.delay() > self.words.query.reach().into()) {
                let ahead = duration(-row.delay());
                total = format!("At {} it sends an event stamped {ahead} in the future", self.words.time(row.arrival));
            }
            let arrivals =
                |rows: Vec<usize>| rows.into_iter().map(|row| self.clock.value(stream.rows.at(row).arrival)).collect();
            Arrivals { name: shortened(name, 40), total, own: arrivals(own), others: arrivals(others) }
        };
        names.iter().enumerate().map(line).collect()
    }

    fn lane(&self, account: &Account<'_>) -> Lane {
        let setting = &account.entry.setting;
        let family = setting.kind.family;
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
        let mut remarks = account.stories.first().map(|story| self.causes(story)).unwrap_or_default();
        if account.scores.count(Score::Compensated) > 0.0 {
            remarks.push("Its result is what has arrived, plus a guess at what is still on its way.".into());
        }
        remarks.extend(self.total(account));
        remarks.extend(whole_run(&account.scores, self.words).filter(|_| self.words.is_large));
        let rows = account.own_stories().map(|story| self.row(story, account)).collect();
        Lane { name, setting: detail, colour: family_colour(family), rows, remarks }
    }

    /// What made the window close when it did, and what the wait took, where that is out of the ordinary.
    fn causes(&self, story: &Story) -> Vec<String> {
        let words = self.words;
        let mut causes: Vec<_> = narration::holders(words, story).into_iter().take(1).collect();
        causes.extend(narration::queueing(story).pop());
        causes.extend(narration::rule(story));
        if let Some(closer) = story.closed_by.as_ref().filter(|closer| !closer.trails_clock())
            && let Step::Event(row) = closer.step
            && story.missed.len() * 4 > story.events
        {
            let sources = words.stream.schema.sources.len();
            let source = words.stream.rows.at(row).source as usize;
            let from = if sources > 1 { format!(" from {}", words.source(source)) } else { String::new() };
            let ahead = words.stamped_ahead(closer).map(|ahead| format!(", stamped {ahead} in the future,"));
            let is_news = ahead.is_some() || (2..=MOST_SOURCES).contains(&sources);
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
        let ending = self.words.ending(&story.window, story.emissions.last());
        WindowRow {
            window: self.span(&story.window),
            emissions: story.emissions.iter().enumerate().map(emission).collect(),
            drops: dropped.map(|event| self.clock.value(account.reads.time_of(event.row))).collect(),
            reason: self.reasons(story, account).join(" "),
            verdict: match self.windows.len() {
                1 => capitalised(&ending),
                _ => format!("{}: {ending}", self.words.window(&story.window)),
            },
            ends_right: self.words.is_good(story.last_value(), story.truth.as_ref()),
            interval: story.emissions.iter().find_map(|emission| self.interval(emission, story)),
        }
    }

    fn reasons(&self, story: &Story, account: &Account<'_>) -> Vec<String> {
        let emissions = if story.truth.is_some() { &story.emissions[..] } else { &[] };
        let mut reasons = Vec::from_iter(emissions.first().map(|first| self.words.first_result(first)));
        if account.most_held > 1 && account.entry.setting.kind.family == Family::Buffer {
            reasons.push(format!("Holds up to {}.", counted(account.most_held as u64, "event")));
        }
        if emissions.len() > 1 {
            reasons.push(format!("{}.", counted(emissions.len() as u64 - 1, "revision")));
        }
        [reasons, self.late_events(story)].concat()
    }

    /// Its marks are placed on a line that just reaches around the interval and the truth.
    fn interval(&self, emission: &Emission, story: &Story) -> Option<IntervalBar> {
        let band = Band::of(emission, self.words)?;
        let &Interval { low, high, .. } = emission.interval.as_deref()?;
        let truth = story.truth.as_ref();
        let from = truth.map_or(low, |truth| truth.number().min(low));
        let to = truth.map_or(high, |truth| truth.number().max(high));
        let mark =
            |number: f64, text| Mark { place: if to > from { (number - from) / (to - from) } else { 0.5 }, text };
        Some(IntervalBar {
            low: mark(low, band.low),
            high: mark(high, band.high),
            truth: truth.map(|truth| mark(truth.number(), format!("truth: {}", self.words.value(truth)))),
            holds: band.holds,
            caption: band.verdict,
        })
    }

    /// A sentence for each thing that became of the events which the first result lacks.
    fn late_events(&self, story: &Story) -> Vec<String> {
        let mut by_fate = IndexMap::<_, Vec<_>>::new();
        for &Handled { row, fate: how } in story.missed.iter().filter(|_| story.truth.is_some()) {
            let what = match how {
                Fate::OnTime if story.ends_right() => continue,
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
    let revisions = scores.count(Score::Revisions);
    parts.extend((revisions > 0.0).then(|| counted(revisions as u64, "revision")));
    parts.extend(scores.is_overloaded().then(|| "overloaded".into()));
    parts.extend(scores.is_stalled().then(|| "stalled with windows still open at the stop".into()));
    Some(format!("Whole run: {}.", parts.join(", ")))
}
