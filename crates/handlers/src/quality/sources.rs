//! How many events a window's sources still owe it. There are three signs: a source has been silent for longer than
//! its rate explains, a regular source has skipped a beat, or sequence numbers are missing.

use straggler_core::time::{EARLIEST, NEVER};
use straggler_core::{Event, Nanos};

use super::beat::Metronome;
use super::span::Part;

/// Until more is known, nearly all events are taken to arrive within this many levels.
pub(super) const USUAL_TAIL: f64 = 8.0;
/// A source is silent after so many of its mean gaps. By chance, that follows one Poisson event in nine million.
const SILENT_GAPS: f64 = 16.0;
/// The mean gap remembers about so many events.
const GAP_MEMORY: f64 = 256.0;
/// A silent source is taken for dead after so many levels, so many of its gaps, and so many times the longest outage.
const DEAD_LEVELS: f64 = 256.0;
const DEAD_GAPS: f64 = 2.0 * SILENT_GAPS;
const DEAD_OUTAGES: f64 = 4.0;

/// Numbers of events, or their shares of a window.
#[derive(Default, Clone, Copy)]
pub(super) struct Owed {
    /// Beats and numbers that have not come.
    pub skipped: f64,
    /// What silent sources would have sent.
    pub silent: f64,
    /// Whether the sources that have spoken are all regular.
    pub is_counted: bool,
}

/// What an event's source says of it.
pub(super) struct Arrival {
    /// Its delay, less the time for which its source was cut off.
    pub delay: Nanos,
    /// Whether it is from a silence that went on for longer than was waited.
    pub was_given_up: bool,
}

/// A time in which a source said nothing.
#[derive(Clone, Copy)]
struct Silence {
    /// The newest event time before it, and the clock at its end.
    from: Nanos,
    until: Nanos,
    /// The mean gap before it.
    gap: f64,
    was_given_up: bool,
}

struct SourceLearner {
    events: f64,
    /// The mean distance between its event times.
    gap: f64,
    /// The mean time between its arrivals, where those of one instant count as one, and how many of those it has had.
    pause: f64,
    pauses: f64,
    newest: Nanos,
    /// The clock at its last event.
    heard: Nanos,
    silence: Silence,
    metronome: Metronome,
    /// The key of all its events, if they have had only one.
    key: Option<usize>,
}

impl SourceLearner {
    fn silence_until(&self, clock: Nanos, patience: f64) -> Silence {
        let was_given_up = clock.saturating_sub(self.heard) as f64 > patience.max(DEAD_GAPS * self.gap);
        Silence { from: self.newest, until: clock, gap: self.gap, was_given_up }
    }

    #[inline]
    fn is_silent(&self, clock: Nanos, level: f64) -> bool {
        let usual =
            self.metronome.beat.map_or(SILENT_GAPS * self.gap.max(self.pause), |beat| beat.period + 2.0 * level);
        // Delays alone can make a pause of about their own length.
        self.pauses > SILENT_GAPS && clock.saturating_sub(self.heard) as f64 > usual.max(2.0 * level)
    }
}

/// The share of the newest of so many samples in a fading mean.
#[inline]
fn weight(samples: f64) -> f64 {
    if samples < GAP_MEMORY { 1.0 / samples } else { 1.0 / GAP_MEMORY }
}

pub(super) struct Sources {
    all: Vec<SourceLearner>,
    /// The stream's level as of the last look.
    pub level: f64,
    /// The longest silence after which the events of that time still came.
    longest_outage: f64,
    /// Whether any source has shown numbers or a beat.
    pub has_marks: bool,
    entries: usize,
}

impl Sources {
    pub fn new(count: usize) -> Self {
        let source = |_| SourceLearner {
            events: 0.0,
            gap: 0.0,
            pause: 0.0,
            pauses: 0.0,
            newest: EARLIEST,
            heard: NEVER,
            silence: Silence { from: EARLIEST, until: EARLIEST, gap: 0.0, was_given_up: false },
            metronome: Metronome::default(),
            key: None,
        };
        Self {
            all: (0..count).map(source).collect(),
            level: f64::INFINITY,
            longest_outage: 0.0,
            has_marks: false,
            entries: count,
        }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn entries(&self) -> usize {
        self.entries
    }

    /// How long a silent source is waited for.
    pub fn patience(&self) -> f64 {
        (DEAD_LEVELS * self.level).max(DEAD_OUTAGES * self.longest_outage)
    }

    /// Whether this source has sent a fair number of events, and all under this key.
    pub fn sends_only(&self, source: usize, key: usize) -> bool {
        self.all[source].key == Some(key) && self.all[source].events > SILENT_GAPS
    }

    #[inline]
    pub fn observe(&mut self, event: &Event, is_numbered: bool) -> Arrival {
        let clock = event.arrival();
        let patience = self.patience();
        let source = &mut self.all[event.source()];
        let time = event.time();
        if source.is_silent(clock, self.level) {
            source.silence = source.silence_until(clock, patience);
        }
        if source.events == 0.0 {
            (source.newest, source.key) = (time, Some(event.key()));
        } else {
            source.gap += weight(source.events) * (time.saturating_sub(source.newest).max(0) as f64 - source.gap);
            if clock > source.heard {
                source.pauses += 1.0;
                source.pause += weight(source.pauses) * (clock.abs_diff(source.heard) as f64 - source.pause);
            }
            source.key = source.key.filter(|key| *key == event.key());
        }
        (source.events, source.newest, source.heard) = (source.events + 1.0, source.newest.max(time), clock);
        if !source.metronome.is_resting() {
            self.entries -= source.metronome.entries();
            source.metronome.listen(time);
            self.entries += source.metronome.entries();
            self.has_marks |= source.metronome.beat.is_some() || is_numbered;
        }
        let Silence { from, until, was_given_up, .. } = source.silence;
        if (from..until).contains(&time) {
            if time.abs_diff(from) < until.abs_diff(time) {
                self.longest_outage = self.longest_outage.max(until.abs_diff(from) as f64);
            }
            return Arrival { delay: clock.saturating_sub(until), was_given_up };
        }
        Arrival { delay: clock.saturating_sub(time), was_given_up: false }
    }

    #[inline]
    pub fn is_regular(&self, source: usize) -> bool {
        self.all[source].metronome.beat.is_some()
    }

    /// How many events one source still owes a window.
    pub fn owed(&self, source: usize, part: &Part<'_>, clock: Nanos) -> Owed {
        let source = &self.all[source];
        let present = source.is_silent(clock, self.level).then(|| source.silence_until(clock, self.patience()));
        if source.events == 0.0 || present.is_some_and(|silence| silence.was_given_up) {
            return Owed { is_counted: true, ..Owed::default() };
        }
        // Just after a silence, what the source had stored is still on its way.
        let past =
            Some(source.silence).filter(|past| (clock.saturating_sub(past.until) as f64) < USUAL_TAIL * self.level);
        let events_in = |Silence { from, until, gap, .. }: Silence| {
            until.min(part.end).saturating_sub(from.max(part.start)).max(0) as f64 / gap.max(1.0)
        };
        let silent: f64 = present.into_iter().chain(past).map(events_in).sum();
        let beats = source.metronome.beat.map(|beat| part.missing_beats(beat, source.newest));
        Owed {
            skipped: part.missing_numbers().max(beats.unwrap_or(0.0)),
            silent: beats.map_or(silent, |beats| beats.min(silent)),
            is_counted: beats.is_some(),
        }
    }
}
