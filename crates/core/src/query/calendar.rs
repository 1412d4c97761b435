//! Local days, weeks and months. A day on which the clocks change is not 24 hours long.

use std::sync::Mutex;

use jiff::civil::{Date, date};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::time::{DAY, EARLIEST, NEVER, Nanos};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CalendarUnit {
    Day,
    /// From Monday.
    Week,
    Month,
}

impl CalendarUnit {
    pub const NAMED: [(&str, Self); 3] = [("day", Self::Day), ("week", Self::Week), ("month", Self::Month)];

    pub fn name(self) -> &'static str {
        ["day", "week", "month"][self as usize]
    }

    /// How long it is at most, but for changes of the clocks.
    pub fn length(self) -> Nanos {
        [1, 7, 31][self as usize] * DAY
    }

    /// About how long it is on average.
    fn mean_length(self) -> Nanos {
        if self == Self::Month { DAY / 4800 * 146_097 } else { self.length() }
    }
}

/// Its windows are numbered from the one with 1 January 1970.
#[derive(Debug, PartialEq)]
pub struct Calendar {
    pub unit: CalendarUnit,
    zone: TimeZone,
}

impl Calendar {
    /// A [`Grid`](super::Grid) is copied freely, and so cannot own its calendar. Each is made once and kept.
    pub fn shared(unit: CalendarUnit, zone: TimeZone) -> &'static Self {
        static ALL: Mutex<Vec<&Calendar>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().expect("nothing below panics");
        let wanted = Self { unit, zone };
        all.iter().copied().find(|known| **known == wanted).unwrap_or_else(|| {
            all.push(Box::leak(Box::new(wanted)));
            all[all.len() - 1]
        })
    }

    pub fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }

    fn first_day(&self, window: i64) -> Option<Date> {
        let (origin, span) = match self.unit {
            CalendarUnit::Day => (date(1970, 1, 1), Span::new().try_days(window)),
            CalendarUnit::Week => (date(1969, 12, 29), Span::new().try_weeks(window)),
            CalendarUnit::Month => (date(1970, 1, 1), Span::new().try_months(window)),
        };
        origin.checked_add(span.ok()?).ok()
    }

    /// The first instant of a window. Past the ends of the clock, it is held there.
    #[inline(never)]
    pub fn start(&self, window: i64) -> Nanos {
        let first_instant = || {
            // Where midnight is skipped, this is the first time after the gap, and where it comes twice, the first.
            let midnight = self.zone.to_ambiguous_timestamp(self.first_day(window)?.at(0, 0, 0, 0));
            let (earlier, start) = (midnight.earlier().ok()?, midnight.compatible().ok()?);
            let change = || self.zone.following(earlier).next().map(|change| change.timestamp());
            let start: Timestamp = if earlier == start { start } else { change()? };
            Nanos::try_from(start.as_nanosecond()).ok()
        };
        first_instant().unwrap_or(if window < 0 { EARLIEST } else { NEVER })
    }

    /// The number of the window that contains `time`.
    #[inline(never)]
    pub fn window_at(&self, time: Nanos) -> i64 {
        let time = time.clamp(EARLIEST + 1, NEVER - 1);
        let mut window = time.div_euclid(self.unit.mean_length());
        while self.start(window) > time {
            window -= 1;
        }
        while self.start(window + 1) <= time {
            window += 1;
        }
        window
    }

    /// Such as `Sun 2024-03-10 (23 h)`, `the week from 2024-03-04` or `March 2024`.
    pub fn name_of(&self, start: Nanos) -> String {
        let window = self.window_at(start);
        let pattern = ["%a %F", "the week from %F", "%B %Y"][self.unit as usize];
        let name = self.first_day(window).map_or(String::new(), |day| day.strftime(pattern).to_string());
        match self.start(window + 1).saturating_sub(start) {
            length if self.unit == CalendarUnit::Day && length != DAY => {
                format!("{name} ({} h)", 24.0 * length as f64 / DAY as f64)
            }
            _ => name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn instant(text: &str) -> Nanos {
        text.parse::<Timestamp>().unwrap().as_nanosecond() as Nanos
    }

    #[track_caller]
    fn assert_window(unit: CalendarUnit, zone: &str, start: &str, end: &str) {
        let calendar = Calendar::shared(unit, crate::zone::find(zone).unwrap());
        let start = instant(start);
        let end = instant(end);
        let window = calendar.window_at(start);
        assert_eq!((calendar.start(window), calendar.start(window + 1)), (start, end));
        assert_eq!(calendar.window_at(end - 1), window);
        assert!(calendar.window_at(start - 1) < window && calendar.window_at(end) > window);
    }

    #[test]
    fn windows_follow_the_clocks_of_their_zone() {
        use CalendarUnit::*;
        assert_window(Day, "America/New_York", "2024-03-10T05:00Z", "2024-03-11T04:00Z");
        assert_window(Day, "America/New_York", "2024-11-03T04:00Z", "2024-11-04T05:00Z");
        // Here the clocks went from midnight to one, and here from one back to midnight.
        assert_window(Day, "America/Sao_Paulo", "2018-11-04T03:00Z", "2018-11-05T02:00Z");
        assert_window(Day, "America/Havana", "2024-11-03T04:00Z", "2024-11-04T05:00Z");
        // Samoa left out 30 December 2011.
        assert_window(Day, "Pacific/Apia", "2011-12-30T10:00Z", "2011-12-31T10:00Z");
        assert_window(Week, "Asia/Kolkata", "2024-03-03T18:30Z", "2024-03-10T18:30Z");
        assert_window(Month, "Europe/London", "2024-03-01T00:00Z", "2024-03-31T23:00Z");
        assert_window(Month, "UTC", "1900-02-01T00:00Z", "1900-03-01T00:00Z");
    }

    #[test]
    fn the_ends_of_the_clock_are_in_windows_too() {
        let calendar = Calendar::shared(CalendarUnit::Month, TimeZone::UTC);
        assert_eq!(calendar.start(calendar.window_at(EARLIEST)), EARLIEST);
        assert_eq!(calendar.start(calendar.window_at(NEVER) + 1), NEVER);
    }
}
