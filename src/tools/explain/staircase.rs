//! One setting's event time against arrival time, with the watermark's staircase, the windows and the results.

use straggler_core::engine::Reads;
use straggler_core::error::shortened;
use straggler_core::operator::Fate;
use straggler_core::time::{EARLIEST, Nanos};
use straggler_core::units::capitalised;
use straggler_plot::geometry::{Xy, xy};
use straggler_plot::style::{GREY, INK, Key, ORANGE, RIGHT, Style, WRONG};
use straggler_plot::{Band, Figure, Label, Panel, Series};

use super::Account;
use crate::figures::axes;
use crate::figures::axes::AxisClock;
use crate::replay::words::{WATERMARK, Words, fate};
use crate::replay::{Moment, Story};

/// With more events than this, they get no labels.
const MOST_LABELLED: usize = 24;
const MOST_SOURCES: usize = 6;
const MOST_BANDS: usize = 60;
/// Of a window with more emissions than this, only the first and the last get a label.
const MOST_RESULTS: usize = 5;

struct Staircase<'a> {
    words: &'a Words<'a>,
    clock: AxisClock,
    moments: &'a [Moment],
    panel: Panel,
    legend: Vec<Key>,
}

/// Without `every_step` of the run, it shows the steps around the first window of `account`.
pub(super) fn staircase(name: &str, words: &Words<'_>, account: &Account<'_>, every_step: Option<&[Moment]>) -> Figure {
    let moments = every_step.unwrap_or(&account.moments);
    let clock = AxisClock { format: words.format, origin: moments.first().map_or(0, |first| first.now) };
    let is_instant = words.trial.variant.processing.is_instant();
    let across =
        if is_instant { "Arrival time: when the event came in" } else { "Processing time: when the event was read" };
    let [across, up] = [across, "Event time: when it happened"].map(|title| axes::on_clock(title, clock));
    let mut staircase = Staircase { words, clock, moments, panel: Panel::new("", across, up), legend: Vec::new() };
    let stories = Vec::from_iter(account.own_stories());
    staircase.add_windows(&stories, every_step.is_some());
    stories.iter().for_each(|story| staircase.add_results(story));
    staircase.add_events(&account.reads);
    staircase.add_watermark(stories.first().map(|story| story.window.key_id()));

    let outcome = |story: &&Story| {
        let ending = words.ending(&story.window, story.emissions.last());
        format!("{}: {ending}.", capitalised(&words.window(&story.window)))
    };
    let context = format!("{name}. {}. {}", capitalised(&words.query.describe()), words.format.key());
    let label = account.marked(&account.entry.setting.label);
    let mut figure =
        Figure::new(context, format!("What “{label}” makes of these events"), vec![staircase.panel].into());
    figure.subtitle = stories.iter().map(outcome).collect::<Vec<_>>().join(" ");
    figure.legend = staircase.legend;
    figure.notes.extend([WATERMARK.into()].into_iter().chain(words.query_note()));
    figure
}

impl Staircase<'_> {
    fn at(&self, arrival: Nanos, time: Nanos) -> Xy {
        xy(self.clock.value(arrival), self.clock.value(time))
    }

    fn add(&mut self, series: Series, name: &str) {
        if !series.points.is_empty() {
            let size = if series.style.size > 0.0 { series.style.size.clamp(5.0, 7.0) } else { 0.0 };
            self.legend.push(Key::new(Style { size, ..series.style }, name));
            self.panel.series.push(series);
        }
    }

    fn add_windows(&mut self, stories: &[&Story], is_whole: bool) {
        let all = self.words.trial.truth.windows.iter().map(|(window, _)| window).filter(|_| is_whole);
        let mut windows: Vec<_> =
            all.chain(stories.iter().map(|story| &story.window)).filter(|window| !window.is_match()).collect();
        windows.sort();
        windows.dedup_by_key(|window| (window.start(), window.end()));
        for window in windows.into_iter().take(MOST_BANDS) {
            let [from, to] = [window.start(), window.end()].map(|edge| self.clock.value(edge));
            self.panel.bands.push(Band { from, to });
            self.panel.series.push(Series::unseen([xy(0.0, from), xy(0.0, to)]));
        }
        self.legend.extend(self.panel.bands.first().map(|_| Key::new(Style::BAND, "window")));
        let ends = [self.moments.first(), self.moments.last()].into_iter().flatten();
        let diagonal = Series::guide(Style::guide(), ends.map(|moment| self.at(moment.now, moment.now)));
        self.add(diagonal, "no delay");
    }

    /// Each emission stands at its time and at its window's end.
    fn add_results(&mut self, story: &Story) {
        let words = self.words;
        let window = &story.window;
        let count = story.emissions.len();
        let fields =
            Words::wrong_fields(story.emissions.iter().filter_map(|each| each.value.as_ref()), story.truth.as_ref());
        let key = shortened(&words.stream.keys.get(window.key_id()), 20);
        let drawn = story.emissions.iter().enumerate().filter(|(index, _)| *index < 500 || index + 1 == count);
        for (index, emission) in drawn {
            let is_good = words.is_good(emission.value.as_ref(), story.truth.as_ref());
            let (mark, colour, name) =
                if is_good { ("✓", RIGHT, "right result") } else { ("✗", WRONG, "wrong result") };
            let at = self.at(emission.at, window.end());
            match emission.value {
                None => self.add(Series::new(Style::cross(colour, 9.0), [at]), "result taken back"),
                Some(_) => self.add(Series::new(Style { filled: false, ..Style::dots(colour, 1, 13.0) }, [at]), name),
            }
            if count <= MOST_RESULTS || index == 0 || index + 1 == count {
                let what = match &emission.value {
                    Some(value) if !window.is_match() => format!("{key} {}", words.chosen_fields(value, &fields)),
                    _ => words.window(window),
                };
                let text = format!("{mark} {}: {}", emission.kind.name(), what.trim());
                self.panel.labels.push(Label::at(at, text, colour).bold());
            }
        }
        if let (true, Some(last)) = (story.emissions.is_empty(), self.moments.last()) {
            let at = self.at(last.now, window.start().midpoint(window.end()));
            self.panel.series.push(Series::unseen([at]));
            let text = format!("✗ {}: {}", words.window(window), words.ending(window, None));
            self.panel.labels.push(Label::at(at, text, WRONG).bold());
        }
    }

    fn add_events(&mut self, reads: &Reads<'_>) {
        let stream = self.words.stream;
        let handled = self.moments.iter().flat_map(|moment| &moment.handled).map(|event| (event.row, event.fate));
        let handled: Vec<_> = handled.filter(|&(row, _)| reads.time_of(row) >= self.clock.origin).collect();
        let size = if handled.len() < 100 { 5.5 } else { 2.8 };
        let places = |is_wanted: &dyn Fn(usize, Fate) -> bool| {
            let rows = handled.iter().filter(|&&(row, how)| is_wanted(row, how));
            rows.map(|&(row, _)| self.at(reads.time_of(row), stream.rows.at(row).time)).collect::<Vec<_>>()
        };
        let ring = |colour| Style { filled: false, ..Style::dots(colour, 0, 1.9 * size) };
        let is_ignored = |how| matches!(how, Fate::Duplicate | Fate::Outside);
        let late = Series::new(ring(WRONG), places(&|_, how| how != Fate::OnTime && !is_ignored(how)));
        let ignored = Series::new(ring(GREY), places(&|_, how| is_ignored(how)));
        let mut layers = vec![(late, "late event".to_string()), (ignored, "duplicate, or in no window".into())];
        let dots = |index| Style::dots(Style::nth(index).colour, [0, 2, 3, 4, 6, 7][index], size);
        if (2..=MOST_SOURCES).contains(&stream.schema.sources.len()) {
            layers.extend(stream.schema.sources.iter().enumerate().map(|(source, name)| {
                let own = places(&|row, _| stream.rows.at(row).source as usize == source);
                (Series::new(dots(source), own), format!("event from {name}"))
            }));
        } else {
            layers.push((Series::new(dots(0), places(&|_, _| true)), "event".into()));
        }
        layers.into_iter().for_each(|(series, name)| self.add(series, &name));
        let mut labelled = if handled.len() <= MOST_LABELLED { handled } else { Vec::new() };
        labelled.sort_by_key(|(_, how)| *how == Fate::OnTime);
        for (index, how) in labelled {
            let row = stream.rows.at(index);
            let name = self.words.event_in_brief(index);
            let label = Label::at(self.at(reads.time_of(index), row.time), &name, INK);
            let [happened, arrived] = [row.time, row.arrival].map(|time| self.words.time(time));
            let lines = vec![format!("{name}, {}", fate(how)), format!("happened {happened}, arrived {arrived}")];
            // Events that lie too close to be labelled are listed under the figure.
            let keys = vec![Key::new(Style::dots(INK, 0, 3.0), format!("{name}, {}", lines[1]))];
            self.panel.labels.push(if how == Fate::OnTime {
                Label { keys, ..label }
            } else {
                Label { keys, wordings: vec![lines], colour: WRONG, ..label }
            });
        }
    }

    /// If keys have their own watermarks, it is that of the `wanted` key.
    fn add_watermark(&mut self, wanted: Option<u32>) {
        let key = self.moments.iter().find_map(|moment| moment.key).map(|first| wanted.unwrap_or(first));
        let name = key.map_or("watermark".into(), |key| format!("watermark of {}", self.words.stream.keys.get(key)));
        let own = self.moments.iter().filter(|moment| moment.key == key);
        let marks = own.flat_map(|moment| [moment.watermark_before, moment.watermark].map(|mark| (moment.now, mark)));
        let corners: Vec<_> =
            marks.filter(|(_, mark)| *mark > EARLIEST).map(|(now, mark)| self.at(now, mark)).collect();
        let style = Style { width: 3.0, ..Style::line(ORANGE) };
        // An engine's first watermark may lie decades before the events. As a guide, it cannot squash them.
        let series = Series::guide(style, corners);
        self.legend.extend(series.points.first().map(|_| Key::new(style, name)));
        self.panel.series.insert(0, series);
    }
}
