//! How text and figures name times, events, windows and outcomes.

use straggler_core::engine::Step;
use straggler_core::error::{quoted, shortened};
use straggler_core::operator::{Emission, EmissionKind, Fate};
use straggler_core::query::{Aggregate, GridQuery, Query, Revisions, Value, Window};
use straggler_core::score::verdict::closeness;
use straggler_core::stream::Stream;
use straggler_core::time::{EARLIEST, MILLISECOND, Nanos, SECOND, seconds};
use straggler_core::time_format::TimeFormat;
use straggler_core::units::{exact_duration, grouped, human_duration, rounded};

use super::Moment;
use crate::experiment::Trial;

/// A stream with more events than this is too large to be checked by hand.
pub const SMALL: usize = 200;
const BAR_FIELDS: [&str; 5] = ["open", "high", "low", "close", "volume"];

pub struct Words<'a> {
    pub trial: &'a Trial<'a>,
    pub stream: &'a Stream,
    pub query: &'a Query,
    pub format: TimeFormat,
    /// Whether there are so many events that nobody checks their values digit by digit.
    pub is_large: bool,
    /// Whether times are cut to milliseconds. An adaptive wait has digits that mean nothing.
    is_rounded: bool,
    /// Whether a whole minute is `09:30:00`, as on the axis of a replay, and not `09:30`.
    shows_seconds: bool,
    /// For each row, its event's number. Events count from 1 in the order in which they happened.
    /// If this is empty, they count in the order in which they arrived.
    numbers: Vec<u32>,
}

/// How the results of one window are written where room is short.
#[derive(Clone, Copy)]
pub struct Spelling {
    /// Which of a bar's fields are shown.
    fields: [bool; 5],
    digits: i32,
}

impl Spelling {
    fn number(self, number: f64) -> String {
        let text = rounded(number, self.digits);
        let whole: String = text.trim_start_matches('-').chars().take_while(char::is_ascii_digit).collect();
        text.replacen(&whole, &whole.parse().map_or(whole.clone(), grouped), 1)
    }

    pub fn of(self, value: &Value) -> String {
        written(value, &self.fields, |number| self.number(number))
    }

    fn only_field(self) -> Option<usize> {
        let mut shown = (0..self.fields.len()).filter(|&field| self.fields[field]);
        shown.next().filter(|_| shown.next().is_none())
    }

    /// For a bar of which one field is shown: that field's name.
    pub fn field_name(self) -> Option<&'static str> {
        self.only_field().map(|field| BAR_FIELDS[field])
    }

    /// As [`Self::of`], without that name.
    pub fn unnamed(self, value: &Value) -> String {
        match self.only_field().filter(|_| value.bar().is_some()) {
            Some(field) => self.number(fields(value)[field]),
            None => self.of(value),
        }
    }
}

/// A bar has five fields. The `chosen` ones are named and shown.
fn written(value: &Value, chosen: &[bool], number: impl Fn(f64) -> String) -> String {
    if value.bar().is_none() {
        return number(value.number());
    }
    let named = BAR_FIELDS.iter().zip(fields(value)).zip(chosen).filter(|(_, is_chosen)| **is_chosen);
    named.map(|((name, field), _)| format!("{name} {}", number(field))).collect::<Vec<_>>().join(", ")
}

fn fields(value: &Value) -> Vec<f64> {
    match value.bar() {
        Some([open, high, low, volume]) => vec![open, high, low, value.number(), volume],
        None => vec![value.number()],
    }
}

pub fn is_right(got: Option<&Value>, truth: Option<&Value>) -> bool {
    match (got, truth) {
        (Some(got), Some(truth)) => Value::is_exact(got.error(truth)),
        _ => got.is_none() && truth.is_none(),
    }
}

pub fn duration(nanos: i128) -> String {
    human_duration(seconds(nanos))
}

impl<'a> Words<'a> {
    pub fn new(trial: &'a Trial<'a>) -> Self {
        let stream = &*trial.stream;
        let mut rows: Vec<_> = (0..stream.rows.len() as u32).collect();
        rows.sort_by_key(|&row| stream.rows.at(row as usize).time);
        let mut numbers = vec![0; rows.len()];
        rows.into_iter().zip(1..).for_each(|(row, number)| numbers[row as usize] = number);
        Self::numbering(trial, numbers)
    }

    /// A replay names few of a large stream's events, which is not worth sorting them all.
    pub fn for_replay(trial: &'a Trial<'a>) -> Self {
        let words = if trial.stream.rows.len() > SMALL { Self::numbering(trial, Vec::new()) } else { Self::new(trial) };
        let shows_seconds = words.format != TimeFormat::Seconds && trial.variant.query.reach() < 600 * SECOND;
        Self { shows_seconds, is_rounded: words.is_rounded || trial.stream.span() > SECOND, ..words }
    }

    fn numbering(trial: &'a Trial<'a>, numbers: Vec<u32>) -> Self {
        let stream = &*trial.stream;
        let is_large = stream.rows.len() > SMALL;
        let is_coarse = stream.rows.iter().all(|row| row.time % MILLISECOND == 0 && row.arrival % MILLISECOND == 0);
        let is_rounded = (is_large || is_coarse) && stream.span() > 10 * SECOND;
        let query = &trial.variant.query;
        Self { trial, stream, query, format: trial.time_format(), is_large, is_rounded, shows_seconds: false, numbers }
    }

    pub fn time(&self, time: Nanos) -> String {
        let time = if self.is_rounded { time.saturating_sub(time.rem_euclid(MILLISECOND)) } else { time };
        self.format.show(time) + if self.shows_seconds && time % (60 * SECOND) == 0 { ":00" } else { "" }
    }

    pub fn number(&self, number: f64) -> String {
        let whole = rounded(number, 12);
        if self.is_large || whole.len() > 11 { rounded(number, 4) } else { whole }
    }

    /// Whether a result is within the tolerance, or there rightly is none.
    pub fn is_good(&self, got: Option<&Value>, truth: Option<&Value>) -> bool {
        let within = |(got, truth): (&Value, &Value)| Value::is_within(got.error(truth), self.trial.scope.tolerance);
        got.zip(truth).map_or(is_right(got, truth), within)
    }

    /// Whether its results are sets of events, as a pattern's matches and an interval join's pairs are.
    pub fn is_pattern(&self) -> bool {
        self.query.aggregate().is_none()
    }

    /// What one such result is called.
    pub fn match_word(&self) -> &'static str {
        if self.query.join().is_some() { "pair" } else { "match" }
    }

    pub fn short_query(&self) -> String {
        match self.query {
            Query::Grid(plain) if plain.join.is_none() && plain.rollup.is_none() => match plain.grid {
                grid if grid.is_tumbling() && grid.calendar().is_none() => {
                    format!("{}, {} windows", plain.aggregate, exact_duration(grid.size()))
                }
                grid => format!("{}, {}", plain.aggregate, grid.describe()),
            },
            query => query.describe(),
        }
    }

    /// What a newcomer has to be told of the query.
    pub fn query_note(&self) -> Option<String> {
        let note = match self.query {
            Query::Pattern(_) => {
                "A match is events that follow each other in the order in which they happened, with no other between."
            }
            Query::IntervalJoin(_) => {
                "A pair is one event of each side, with the same key and close enough in time. It goes out as soon as both are there. An event behind the watermark is late."
            }
            Query::Grid(GridQuery { rollup: Some(rollup), .. }) if rollup.revisions == Revisions::Add => {
                "Each result is the sum of those of many short windows. When one of those is revised, its whole new value is added, so its old value counts twice."
            }
            Query::Grid(GridQuery { rollup: Some(_), .. }) => {
                "Each result is the sum of those of many short windows. When one of those is revised, its new value replaces the old."
            }
            Query::Grid(GridQuery { join: Some(_), .. }) => {
                "In each window, every event of one side pairs with every event of the other that has its key. So one missed event loses many pairs."
            }
            query if query.aggregate() == Some(Aggregate::Ohlc) => {
                "Each result is a bar (ohlc) with five fields: the open, high, low and close price, and the total volume."
            }
            _ => return None,
        };
        Some(note.into())
    }

    pub fn source(&self, source: usize) -> String {
        quoted(&self.stream.schema.sources[source])
    }

    pub fn event_number(&self, row: usize) -> String {
        format!("#{}", self.numbers.get(row).map_or(row + 1, |number| *number as usize))
    }

    /// Its number, and its source and key where they tell it apart, such as `#3 apples`.
    fn event_and_origin(&self, index: usize) -> String {
        let stream = self.stream;
        let from = if self.is_pattern() { "" } else { "from " };
        let key = stream.keys.get(stream.rows.at(index).key);
        let names = [
            (stream.schema.sources.len() > 1).then(|| format!("{from}{}", shortened(stream.source(index), 20))),
            (key != stream.source(index)).then(|| shortened(&key, 20)),
        ];
        let names = names.iter().flatten().filter(|name| !name.is_empty());
        self.event_number(index) + &String::from_iter(names.map(|name| format!(" {name}")))
    }

    /// What the query sees of an event. `name` goes before a lone value.
    fn event_value(&self, index: usize, name: &str) -> Option<String> {
        let value = self.number(self.stream.rows.at(index).value);
        match (self.query.aggregate()?, self.stream.volumes.get(index)) {
            (Aggregate::Count, _) => None,
            (Aggregate::Ohlc, Some(volume)) => Some(format!("price {value}, volume {}", self.number(*volume))),
            _ => Some(format!("{name}{value}")),
        }
    }

    /// For a table or a label, such as `#3 apples: 12`.
    pub fn event_in_brief(&self, index: usize) -> String {
        self.event_and_origin(index) + &self.event_value(index, "").map_or(String::new(), |value| format!(": {value}"))
    }

    /// For a sentence, such as `#3 apples (value 12)`.
    pub fn event_in_full(&self, index: usize) -> String {
        let value = self.event_value(index, "value ");
        self.event_and_origin(index) + &value.map_or(String::new(), |value| format!(" ({value})"))
    }

    pub fn event(&self, row: usize) -> String {
        format!("{} (happened {})", self.event_in_brief(row), self.time(self.stream.rows.at(row).time))
    }

    pub fn step(&self, step: Step) -> String {
        match step {
            Step::Event(row) => self.event(row),
            Step::Heartbeat(mark) => {
                let mark = self.stream.heartbeats[mark];
                format!("heartbeat {} from {}", self.time(mark.time), self.source(mark.source as usize))
            }
            Step::Timer => "timer".into(),
            Step::Stop => "the clock stops".into(),
        }
    }

    /// A calendar window goes by its local date.
    pub fn calendar_name(&self, window: &Window) -> Option<String> {
        let calendar = self.query.grid()?.calendar().filter(|_| window.key_id() != Window::NO_KEY)?;
        Some(calendar.name_of(window.start()))
    }

    pub fn window(&self, window: &Window) -> String {
        let key = shortened(&self.stream.keys.get(window.key_id()), 20);
        let spells_times = self.shows_seconds || (self.is_rounded && matches!(self.query, Query::Sessions { .. }));
        let span = match window.matched_rows() {
            None if let Some(name) = self.calendar_name(window) => name,
            None if spells_times => format!("{} to {}", self.time(window.start()), self.time(window.end())),
            None => self.format.span(window.start(), window.end()),
            Some(rows) => {
                let numbers = Vec::from_iter(rows.iter().map(|&row| self.event_number(row as usize)));
                format!("{} {}", self.match_word(), numbers.join(" "))
            }
        };
        if key.is_empty() { span } else { format!("{key}, {span}") }
    }

    /// For a box that is too narrow for [`Self::window`]: ever shorter names.
    pub fn short_names(&self, window: &Window) -> Vec<String> {
        if window.is_match() {
            return vec![self.match_word().into()];
        }
        let start = self.calendar_name(window).unwrap_or_else(|| self.time(window.start()));
        vec![self.window(window).replace(" to ", "–"), start]
    }

    pub fn value(&self, value: &Value) -> String {
        self.chosen_fields(value, &[true; 5])
    }

    pub fn chosen_fields(&self, value: &Value, chosen: &[bool]) -> String {
        written(value, chosen, |number| self.number(number))
    }

    /// The shortest spelling in which no result that is too far from the truth looks like it.
    pub fn spelling(&self, results: &[&Value], truth: Option<&Value>) -> Spelling {
        // A bar that lacks an event always lacks its volume. So that field alone is shown, if no other is further off.
        let volume = |bar: &Value| Value::from(fields(bar).pop().unwrap_or_default());
        let is_worst = |got: &&Value| {
            truth.is_none_or(|truth| Value::is_within(got.error(truth), volume(got).error(&volume(truth))))
        };
        let wrong = Self::wrong_fields(results.iter().copied(), truth);
        let fields = if results.iter().all(is_worst) { [false, false, false, false, true] } else { wrong };
        let misleads = |spelling: &Spelling| {
            let looks_right = |got: &&Value| truth.is_some_and(|truth| spelling.of(got) == spelling.of(truth));
            results.iter().any(|got| looks_right(got) && !self.is_good(Some(got), truth))
        };
        let mut spellings = (4..17).map(|digits| Spelling { fields, digits });
        spellings.find(|spelling| !misleads(spelling)).unwrap_or(Spelling { fields, digits: 17 })
    }

    /// The fields in which any of `values` is wrong, or else the close.
    pub fn wrong_fields<'v>(values: impl Iterator<Item = &'v Value>, truth: Option<&Value>) -> [bool; 5] {
        let mut wrong = [false; 5];
        for (got, truth) in values.zip(truth.into_iter().cycle()) {
            for (field, (got, truth)) in fields(got).into_iter().zip(fields(truth)).enumerate() {
                wrong[field] |= !is_right(Some(&got.into()), Some(&truth.into()));
            }
        }
        wrong[3] |= wrong == [false; 5];
        wrong
    }

    /// How a window ends up, if `last` is its last emission.
    pub fn ending(&self, window: &Window, last: Option<&Emission>) -> String {
        let got = last.and_then(|last| last.value.as_ref());
        let truth = self.trial.truth.value(window);
        let is_right = is_right(got, truth);
        match (got, truth) {
            (None, None) if !window.is_match() => "not a true window, and taken back".into(),
            (None, None) => "false, and taken back".into(),
            (Some(_), None) if window.is_match() => "false, and never taken back".into(),
            (Some(got), None) => format!("{}, but no such window has events", self.value(got)),
            (None, Some(_)) if window.is_match() => "missed".into(),
            (None, Some(truth)) => format!("no result, instead of {}", self.value(truth)),
            (Some(_), Some(_)) if window.is_match() => "found".into(),
            (Some(got), Some(_)) if is_right && got.bar().is_some() => "right in every field".into(),
            (Some(got), Some(_)) if is_right => format!("{} is right", self.value(got)),
            (Some(got), Some(truth)) if self.value(got) == self.value(truth) => {
                format!("almost exactly {}", self.value(got))
            }
            (Some(got), Some(truth)) => {
                let wrong = Self::wrong_fields([got].into_iter(), Some(truth));
                let rest = match () {
                    () if self.is_good(Some(got), Some(truth)) => {
                        format!(", which is {}", closeness(self.trial.scope.tolerance))
                    }
                    () if got.bar().is_some() && wrong.contains(&false) => "; the other fields are right".into(),
                    () => String::new(),
                };
                format!("{} instead of {}{rest}", self.chosen_fields(got, &wrong), self.chosen_fields(truth, &wrong))
            }
        }
    }

    /// Such as `12 s after the end`.
    pub fn since_end(&self, window: &Window, time: Nanos) -> String {
        let end = if window.is_match() { "its last event" } else { "the end" };
        match i128::from(time) - i128::from(window.end()) {
            0 => format!("at {end}"),
            late @ 1.. => format!("{} after {end}", duration(late)),
            early => format!("{} before {end}", duration(-early)),
        }
    }

    pub fn first_result(&self, first: &Emission) -> String {
        let what = if first.kind == EmissionKind::Flush { "Flushed when the clock stopped," } else { "First result" };
        format!("{what} {}.", self.since_end(&first.window, first.at))
    }

    /// How far ahead of its arrival the event of this step is stamped, if it is.
    pub fn stamped_ahead(&self, moment: &Moment) -> Option<String> {
        let Step::Event(row) = moment.step else { return None };
        Some(-self.stream.rows.at(row).delay()).filter(|ahead| *ahead > 0).map(duration)
    }

    pub fn watermark(&self, watermark: Nanos, moment: &Moment) -> String {
        match watermark {
            EARLIEST => "none".into(),
            // An arrival meets the watermark of 1 ns earlier.
            _ if moment.trails_clock() && watermark.rem_euclid(1000) == 999 => {
                format!("<{}", self.time(watermark.saturating_add(1)))
            }
            _ => self.time(watermark),
        }
    }
}

/// What became of a late event, to follow the word "was".
pub fn fate(fate: Fate) -> &'static str {
    match fate {
        Fate::OnTime => "on time",
        Fate::Corrected => "added late",
        Fate::Quarantined => "set aside",
        Fate::Forwarded => "booked forward",
        Fate::Dropped => "dropped",
        Fate::Partial => "dropped by some windows",
        Fate::Duplicate => "ignored as a duplicate",
        Fate::Outside => "in no window",
    }
}

pub const WATERMARK: &str = "A watermark is a handler's claim that nothing earlier is still to come. When it passes a window's end, the window closes.";
