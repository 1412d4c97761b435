//! A replay as the viewer gets it. TypeScript's types are made from these.
//!
//! Every result is spelt out, judged and told here, so that the viewer only draws.

mod writer;

use serde::Serialize;
use straggler_core::operator::{EmissionKind, Handled};
use straggler_core::score::Scores;
pub(super) use writer::RecordedLane;

use super::band::Band;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Replay {
    pub(super) query: String,
    pub(super) short_query: String,
    pub(super) query_note: Option<String>,
    pub(super) is_pattern: bool,
    /// What makes a result good, such as `within 1%`. It is null if only an exact one is.
    pub(super) closeness: Option<String>,
    pub(super) confidence: f64,
    /// The settings to show first, and what each scored on this stream.
    pub(super) shown: Vec<usize>,
    pub(super) scores: Vec<Scores>,
    pub(super) offers: Vec<Offer>,
    pub(super) stretches: Vec<Stretch>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Offer {
    pub title: String,
    pub focus: usize,
}

/// All times in it are seconds since `origin`, as JavaScript's numbers cannot hold a date in nanoseconds.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Stretch {
    focus: usize,
    earlier: Option<usize>,
    later: Option<usize>,
    /// Whether it has every scored window, and all their events.
    is_whole: bool,
    /// How many events of such a stream lie in its warm-up and its cool-down, and are not drawn.
    unscored_events: usize,
    /// In seconds on the stream's clock.
    origin: i64,
    clock: Clock,
    clock_note: String,
    /// The key that is followed, if not all are.
    key: Option<String>,
    keys: usize,
    /// Empty unless there are a few, which can be told apart by colour.
    sources: Vec<String>,
    /// What an event's face shows, if that is not simply its value.
    face_meaning: Option<&'static str>,
    start: f64,
    end: f64,
    /// How many events arrive meanwhile, drawn or not.
    arrivals: usize,
    events: Vec<StreamEvent>,
    /// Each track has a frame for each.
    steps: Vec<ReplayStep>,
    tracks: Vec<Track>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
enum Clock {
    Seconds,
    Elapsed,
    TimeOfDay,
    Weekday,
    Date,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
struct StreamEvent {
    row: usize,
    /// Its line in the scenario, if it is written there.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    number: String,
    name: String,
    /// What the query sees of it, in a few characters.
    face: String,
    /// Its position among the stretch's sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<u32>,
    /// If not, it is there for what its arrival set off, and no track has its fate.
    is_followed: bool,
    time: f64,
    arrival: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
struct ReplayStep {
    at: f64,
    arrived: usize,
    /// The row of the event that arrives, if one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<usize>,
    /// Whether it is the end of the stream, which may be long after the last event.
    is_stop: bool,
    /// What sets it off.
    occasion: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Track {
    setting: usize,
    label: String,
    /// The name that the scenario gives its handler, or else its kind.
    handler: String,
    family: String,
    /// Its kind and all its parameters, as the scenario gives them.
    kind: String,
    arguments: String,
    /// What it uses besides the events, such as ` + numbers`, unless its name says so.
    marks: String,
    has_key_watermarks: bool,
    leaves_out_windows: bool,
    windows: Vec<TrackWindow>,
    frames: Vec<Frame>,
}

/// A window under one setting.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct TrackWindow {
    name: String,
    /// For narrow boxes, the longest first.
    short_names: Vec<String>,
    key: String,
    start: f64,
    end: f64,
    /// If its values are one field of a bar, that field's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    field: Option<&'static str>,
    /// It is null if it is not a true window.
    truth: Option<String>,
    is_scored: bool,
    /// What became of it and why, a sentence each.
    account: Vec<String>,
    missed_count: usize,
    missed: Vec<MissedEvent>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct MissedEvent {
    row: usize,
    name: String,
    time: f64,
    arrival: f64,
    delay: String,
    fate: &'static str,
}

/// The state of a track after a step, and what has happened since the step before.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Frame {
    /// Whether this track has a reason to stop here. If not, the step is there for another's sake.
    is_own: bool,
    watermark: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    trail: Option<f64>,
    held: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    waits_for: Option<String>,
    fates: Vec<Handled>,
    open: Vec<OpenWindow>,
    /// The latest of each window.
    emissions: Vec<TrackEmission>,
    deeds: Vec<Phrase>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct OpenWindow {
    /// Its position among the track's windows.
    window: usize,
    value: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct TrackEmission {
    window: usize,
    kind: EmissionKind,
    at: f64,
    revision: usize,
    /// It is null for a retraction.
    value: Option<String>,
    /// Within the tolerance, and exact.
    is_good: bool,
    is_exact: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    band: Option<Band>,
}

/// Something that a handler did, to follow its name.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
struct Phrase {
    text: String,
    /// It follows the text, unless the truth is hidden.
    #[serde(skip_serializing_if = "Option::is_none")]
    judgement: Option<String>,
    /// With many lanes, it is too much to tell.
    is_aside: bool,
}
