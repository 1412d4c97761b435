//! Turns the record of a run into what the viewer gets.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use straggler_core::engine::{Position, Step};
use straggler_core::error::shortened;
use straggler_core::operator::{Emission, Fate, Handled};
use straggler_core::query::{Aggregate, Value, Window};
use straggler_core::score::verdict::Aid;
use straggler_core::time::{EARLIEST, Nanos, SECOND, seconds};
use straggler_core::time_format::TimeFormat;
use straggler_core::units::counted;

use super::{
    Clock, Frame, MissedEvent, OpenWindow, Phrase, ReplayStep, StreamEvent, Stretch, Track, TrackEmission, TrackWindow,
};
use crate::replay::band::Band;
use crate::replay::narration::{self, Deed};
use crate::replay::stretch::Excerpt;
use crate::replay::words::{Spelling, Words, duration, fate, is_right};
use crate::replay::{Moment, Outline, Story};

/// So many of a window's missed events are listed.
const MOST_MISSED: usize = 8;
const MOST_SOURCES: usize = 4;
/// A track follows so many windows. Past that come only false matches, and sessions on their way to the true ones.
const MOST_WINDOWS: usize = 120;

/// The record of one setting in one stretch.
pub(in crate::replay) struct RecordedLane {
    pub setting: usize,
    pub outline: Outline,
    pub own_steps: BTreeSet<Position>,
    pub moments: Vec<Moment>,
}

impl RecordedLane {
    fn emissions(&self) -> impl Iterator<Item = &Emission> {
        self.moments.iter().flat_map(|moment| &moment.emissions)
    }
}

struct Writer<'a> {
    words: &'a Words<'a>,
    excerpt: &'a Excerpt,
    origin: Nanos,
    /// For each window, the same in all tracks, so that their results can be compared.
    spellings: HashMap<&'a Window, Spelling>,
}

/// A window of a track, with its emissions so far.
struct Seen<'a> {
    window: &'a Window,
    story: Option<&'a Story>,
    emissions: Vec<&'a Emission>,
}

/// The window's position among those `seen`, which go by their identities. A new one joins them.
fn position_of<'a>(window: &'a Window, seen: &mut IndexMap<Window, Seen<'a>>) -> usize {
    let entry = seen.entry(window.identity());
    let position = entry.index();
    entry.or_insert(Seen { window, story: None, emissions: Vec::new() });
    position
}

impl Stretch {
    pub fn of(words: &Words<'_>, excerpt: &Excerpt, lanes: &[RecordedLane]) -> Self {
        let stream = words.stream;
        let start = *excerpt.times.start();
        let origin = if words.format == TimeFormat::Seconds { 0 } else { start / SECOND * SECOND };
        let mut results = HashMap::<_, Vec<_>>::new();
        for emission in lanes.iter().flat_map(RecordedLane::emissions) {
            results.entry(&emission.window).or_default().extend(&emission.value);
        }
        let spell = |(window, values): (_, Vec<_>)| (window, words.spelling(&values, words.trial.truth.value(window)));
        let writer = Writer { words, excerpt, origin, spellings: results.into_iter().map(spell).collect() };
        let steps =
            Vec::from_iter(lanes.iter().take(1).flat_map(|lane| &lane.moments).map(|moment| writer.step(moment)));
        let sources = stream.schema.sources.iter().filter(|_| writer.tells_sources());
        Self {
            focus: excerpt.focus,
            earlier: excerpt.earlier,
            later: excerpt.later,
            is_whole: excerpt.is_whole,
            unscored_events: excerpt.unscored_events,
            origin: origin / SECOND,
            clock: match words.format {
                TimeFormat::Seconds => Clock::Seconds,
                TimeFormat::Elapsed => Clock::Elapsed,
                TimeFormat::TimeOfDay { .. } => Clock::TimeOfDay,
                TimeFormat::Weekday { .. } => Clock::Weekday,
                TimeFormat::Date => Clock::Date,
            },
            clock_note: words.format.key(),
            key: excerpt.recorded.key.map(|key| shortened(&stream.keys.get(key), 30)),
            keys: stream.keys.len(),
            sources: sources.map(|name| shortened(name, 30)).collect(),
            face_meaning: writer.has_bars().then(|| if writer.shows_volumes() { "volume" } else { "price" }),
            start: writer.since(start),
            end: writer.since(*excerpt.times.end()),
            arrivals: excerpt.events,
            // An event that made a window close is drawn, even if it is not in the sample.
            events: steps.iter().filter_map(|step| Some(writer.event(step.row?))).collect(),
            steps,
            tracks: lanes.iter().map(|lane| writer.track(lane)).collect(),
        }
    }
}

impl Writer<'_> {
    fn since(&self, time: Nanos) -> f64 {
        seconds(i128::from(time) - i128::from(self.origin))
    }

    fn tells_sources(&self) -> bool {
        (2..=MOST_SOURCES).contains(&self.words.stream.schema.sources.len())
    }

    fn has_bars(&self) -> bool {
        self.words.query.aggregate() == Some(Aggregate::Ohlc)
    }

    /// Where the results are volumes, the events show theirs, so that the figure adds up.
    fn shows_volumes(&self) -> bool {
        let is_volume = |spelling: &Spelling| spelling.field_name() == Some("volume");
        self.has_bars() && !self.words.stream.volumes.is_empty() && self.spellings.values().all(is_volume)
    }

    fn spelling(&self, window: &Window) -> Spelling {
        self.spellings.get(window).copied().unwrap_or_else(|| self.words.spelling(&[], None))
    }

    fn step(&self, &Moment { step, now, arrived, .. }: &Moment) -> ReplayStep {
        let row = if let Step::Event(row) = step { Some(row) } else { None };
        let occasion = narration::occasion(self.words, step, now);
        ReplayStep { at: self.since(now), arrived, row, is_stop: step == Step::Stop, occasion }
    }

    fn event(&self, index: usize) -> StreamEvent {
        let stream = self.words.stream;
        let row = stream.rows.at(index);
        StreamEvent {
            row: index,
            line: stream.lines.get(index).copied(),
            number: self.words.event_number(index),
            name: self.words.event_in_full(index),
            face: match self.words.query.aggregate() {
                None => shortened(stream.source(index), 4),
                Some(Aggregate::Count) => String::new(),
                Some(_) if self.shows_volumes() => self.words.number(stream.volumes[index]),
                Some(_) => self.words.number(row.value),
            },
            source: self.tells_sources().then_some(row.source),
            is_followed: self.excerpt.recorded.events.contains(&index),
            time: self.since(row.time),
            arrival: self.since(row.arrival),
        }
    }

    fn track(&self, lane: &RecordedLane) -> Track {
        let entry = &self.words.trial.variant.entries[lane.setting];
        let Outline { stories, aids, has_key_watermarks, .. } = &lane.outline;
        let mut windows = IndexMap::new();
        for story in stories {
            let position = position_of(&story.window, &mut windows);
            windows[position].story = Some(story);
        }
        let frames = lane.moments.iter().map(|moment| self.frame(lane, moment, &mut windows)).collect();
        let compensates = aids.contains(&Aid::Estimate);
        let (label, kind) = (&entry.setting.label, &entry.setting.kind);
        Track {
            setting: lane.setting,
            label: shortened(label, 120),
            handler: shortened(&entry.handler, 120),
            family: kind.family.name(),
            kind: kind.name.clone(),
            arguments: shortened(entry.written[kind.name.len()..].trim(), 120),
            marks: Aid::marked(label, aids)[label.len()..].into(),
            has_key_watermarks: *has_key_watermarks,
            leaves_out_windows: windows.len() > MOST_WINDOWS,
            windows: windows.values().take(MOST_WINDOWS).map(|seen| self.window(seen, compensates)).collect(),
            frames,
        }
    }

    fn window(&self, &Seen { window, story, ref emissions }: &Seen<'_>, compensates: bool) -> TrackWindow {
        let trial = self.words.trial;
        let missed = story.map_or(&[][..], |story| &story.missed);
        let listed = |&Handled { row: index, fate: how }: &Handled| {
            let row = trial.stream.rows.at(index);
            MissedEvent {
                row: index,
                name: self.words.event_in_full(index),
                time: self.since(row.time),
                arrival: self.since(row.arrival),
                delay: duration(row.delay()),
                fate: if how == Fate::OnTime { "counted later, or elsewhere" } else { fate(how) },
            }
        };
        let spelling = self.spelling(window);
        TrackWindow {
            name: self.words.window(window),
            short_names: self.words.short_names(window),
            key: shortened(&trial.stream.keys.get(window.key_id()), 20),
            start: self.since(window.start()),
            end: self.since(window.end()),
            field: spelling.field_name().filter(|_| self.has_bars()),
            truth: trial.truth.value(window).map(|truth| spelling.unnamed(truth)),
            is_scored: trial.scope.includes(window),
            account: narration::account(self.words, window, emissions, story, compensates, spelling),
            missed_count: missed.len(),
            missed: missed.iter().take(MOST_MISSED).map(listed).collect(),
        }
    }

    fn frame<'a>(&self, lane: &RecordedLane, moment: &'a Moment, windows: &mut IndexMap<Window, Seen<'a>>) -> Frame {
        let mut latest = IndexMap::new();
        for emission in &moment.emissions {
            let position = position_of(&emission.window, windows);
            latest.insert(position, (emission, windows[position].emissions.len()));
            windows[position].emissions.push(emission);
        }
        latest.retain(|position, _| *position < MOST_WINDOWS);
        let open = moment.open.iter().filter_map(|(window, value)| {
            let position = Some(position_of(window, windows)).filter(|position| *position < MOST_WINDOWS)?;
            Some(OpenWindow { window: position, value: self.spelling(window).unnamed(value) })
        });
        let sources = &self.words.stream.schema.sources;
        let is_own = lane.own_steps.contains(&moment.position());
        Frame {
            is_own,
            watermark: (moment.watermark > EARLIEST).then(|| self.since(moment.watermark)),
            trail: moment.trail.map(seconds),
            held: moment.held,
            waits_for: moment.held_by.map(|source| shortened(&sources[source], 30)),
            fates: moment.handled.clone(),
            open: open.collect(),
            deeds: if is_own { self.phrases(moment, &latest) } else { Vec::new() },
            emissions: latest
                .iter()
                .map(|(&window, &(last, revision))| self.emission(window, last, revision))
                .collect(),
        }
    }

    fn emission(&self, window: usize, emission: &Emission, revision: usize) -> TrackEmission {
        let got = emission.value.as_ref();
        let truth = self.words.trial.truth.value(&emission.window);
        TrackEmission {
            window,
            kind: emission.kind,
            at: self.since(emission.at),
            revision,
            value: got.map(|value| self.spelling(&emission.window).unnamed(value)),
            is_good: self.words.is_good(got, truth),
            is_exact: is_right(got, truth),
            band: Band::of(emission, self.words),
        }
    }

    /// Of the emissions, only the `latest` of each window are told, and more than two are only counted.
    fn phrases(&self, moment: &Moment, latest: &IndexMap<usize, (&Emission, usize)>) -> Vec<Phrase> {
        let spell = |window: &Window, value: &Value| self.spelling(window).of(value);
        let is_followed = matches!(moment.step, Step::Event(row) if self.excerpt.recorded.events.contains(&row));
        let is_told = |deed: &&Deed<'_>| match deed {
            Deed::Publishes(emission) => {
                latest.len() <= 2 && latest.values().any(|(kept, _)| std::ptr::eq(*kept, *emission))
            }
            _ => true,
        };
        let phrase = |deed: &Deed<'_>| Phrase {
            text: deed.in_full(self.words, self.excerpt.is_whole, &spell),
            judgement: deed.judgement(self.words, &spell),
            is_aside: matches!(deed, Deed::MovesWatermark(_)),
        };
        let many = (latest.len() > 2).then(|| format!("publishes {}", counted(latest.len() as u64, "result")));
        let many = many.map(|text| Phrase { text, judgement: None, is_aside: false });
        narration::deeds(self.words, moment, is_followed).iter().filter(is_told).map(phrase).chain(many).collect()
    }
}
