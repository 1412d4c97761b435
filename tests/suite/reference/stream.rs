//! Events and heartbeats.

/// Whole ticks, which are seconds but for calendar windows.
///
/// Every time in a trace or a setting is even, so an odd one stands for "between two instants".
pub type Time = i64;

/// A watermark that claims nothing yet. It leaves room to add and subtract durations.
pub const NO_WATERMARK: Time = Time::MIN / 2;

pub fn is_multiple(time: Time, period: Time) -> bool {
    time % period == 0
}

pub fn has_multiple(times: &std::ops::RangeInclusive<Time>, period: Time) -> bool {
    times.clone().any(|time| is_multiple(time, period))
}

#[derive(Debug, Clone, Copy)]
pub struct Event {
    /// Its place in the order of arrival.
    pub row: usize,
    pub time: Time,
    pub arrival: Time,
    pub source: char,
    pub key: char,
    pub value: f64,
    pub volume: f64,
    pub id: usize,
    pub sequence: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct Heartbeat {
    pub mark: Time,
    pub arrival: Time,
    pub source: char,
}

/// Both lists are in order of arrival.
pub struct Stream {
    pub sources: Vec<char>,
    pub keys: Vec<char>,
    pub events: Vec<Event>,
    pub heartbeats: Vec<Heartbeat>,
    pub drain: Time,
}

impl Stream {
    pub fn begin(&self) -> Time {
        self.heartbeats.iter().map(|heartbeat| heartbeat.arrival).fold(self.events[0].arrival, Time::min)
    }

    pub fn stop(&self) -> Time {
        self.events.last().unwrap().arrival + self.drain
    }

    /// Gives the events and heartbeats other times, in the same order.
    pub fn move_times(&mut self, to: impl Fn(Time) -> Time) {
        for event in &mut self.events {
            [event.time, event.arrival] = [event.time, event.arrival].map(&to);
        }
        for heartbeat in &mut self.heartbeats {
            [heartbeat.mark, heartbeat.arrival] = [heartbeat.mark, heartbeat.arrival].map(&to);
        }
    }

    pub fn is_duplicate(&self, event: &Event) -> bool {
        self.events[..event.row].iter().any(|earlier| earlier.id == event.id)
    }
}

/// By event time, ties by arrival.
pub fn in_time_order(events: &[Event]) -> Vec<Event> {
    let mut events = events.to_vec();
    events.sort_by_key(|event| (event.time, event.row));
    events
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fate {
    OnTime,
    Corrected,
    Quarantined,
    Forwarded,
    Dropped,
    Partial,
    Duplicate,
    Outside,
}

impl Fate {
    /// The fate of an event, from what each of its windows did with it.
    pub fn over_windows(fates: &[Fate]) -> Fate {
        let taken = |fate: &Fate| matches!(fate, Fate::OnTime | Fate::Corrected);
        match fates {
            [] => Fate::Outside,
            [first, rest @ ..] if rest.iter().all(|fate| fate == first) => *first,
            _ if fates.iter().all(taken) => Fate::Corrected,
            _ => Fate::Partial,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Fate::OnTime => "on_time",
            Fate::Corrected => "corrected",
            Fate::Quarantined => "quarantined",
            Fate::Forwarded => "forwarded",
            Fate::Dropped => "dropped",
            Fate::Partial => "partial",
            Fate::Duplicate => "duplicate",
            Fate::Outside => "outside",
        }
    }
}
