//! Shows a time on the stream's own clock, without the parts that the whole stream shares.

use serde::{Deserialize, Serialize};

use crate::time::{DAY, Nanos, SECOND};
use crate::units::{decimal, has_date};

const HOUR: Nanos = 3600 * SECOND;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum TimeFormat {
    /// `62.5 s`, for a short stream that counts from zero.
    Seconds,
    /// `01:10`, and from the second day on `day 2 01:10`, for a long one.
    Elapsed,
    /// `09:30:40`, for a stream within the day that starts at `midnight`.
    TimeOfDay { midnight: Nanos },
    /// `Tue 23:58`, for the six days from `midnight` on.
    Weekday { midnight: Nanos },
    /// `2024-03-05 23:58`.
    Date,
}

impl TimeFormat {
    pub fn between(first: Nanos, last: Nanos) -> Self {
        let midnight = first.saturating_sub(first.rem_euclid(DAY));
        match last.saturating_sub(midnight) / DAY {
            _ if !has_date(first) && last.saturating_sub(first) <= HOUR => Self::Seconds,
            _ if !has_date(first) => Self::Elapsed,
            0 => Self::TimeOfDay { midnight },
            1..=5 => Self::Weekday { midnight },
            _ => Self::Date,
        }
    }

    /// What a reader needs to know to make sense of the times.
    pub fn key(self) -> String {
        match self {
            Self::Seconds => "Times count from the stream's start.".into(),
            Self::Elapsed => "Times are hours and minutes from the stream's start.".into(),
            Self::TimeOfDay { midnight } => format!("Times are UTC, on {}.", date(midnight, "%F")),
            Self::Weekday { midnight } => format!("Times are UTC, from {} on.", date(midnight, "%a %F")),
            Self::Date => "Times are UTC.".into(),
        }
    }

    /// The start of the day to which a bare time of day belongs, if there is one such day.
    pub fn midnight(self) -> Option<Nanos> {
        match self {
            Self::Seconds | Self::Elapsed => Some(0),
            Self::TimeOfDay { midnight } => Some(midnight),
            _ => None,
        }
    }

    pub fn show(self, time: Nanos) -> String {
        let of_day = time.rem_euclid(DAY);
        let mut clock = format!("{:02}:{:02}", of_day / HOUR, of_day / (60 * SECOND) % 60);
        if let rest @ 1.. = of_day % (60 * SECOND) {
            clock += &format!(":{}{}", if rest < 10 * SECOND { "0" } else { "" }, decimal(rest, SECOND));
        }
        let day_since = |midnight: Nanos| time.saturating_sub(midnight).div_euclid(DAY);
        match self {
            Self::Seconds => format!("{} s", decimal(time, SECOND)),
            Self::Elapsed if time < 0 => format!("-{}", self.show(time.saturating_neg())),
            Self::Elapsed if time < DAY => clock,
            Self::Elapsed => format!("day {} {clock}", time / DAY + 1),
            Self::TimeOfDay { midnight } if day_since(midnight) == 0 => clock,
            Self::Weekday { midnight } if (0..7).contains(&day_since(midnight)) => {
                format!("{} {clock}", date(time, "%a"))
            }
            _ => format!("{} {clock}", date(time, "%F")),
        }
    }

    /// From `start` up to `end`. A whole day is called by its name.
    pub fn span(self, start: Nanos, end: Nanos) -> String {
        let is_a_day = start.rem_euclid(DAY) == 0 && end.saturating_sub(start) == DAY;
        match self {
            Self::Seconds | Self::Elapsed if is_a_day && start >= 0 => format!("day {}", start / DAY + 1),
            Self::Seconds => format!("{} to {}", decimal(start, SECOND), self.show(end)),
            Self::Weekday { .. } if is_a_day => date(start, "%A"),
            Self::TimeOfDay { .. } | Self::Date if is_a_day => date(start, "%F"),
            _ => format!("{} to {}", self.show(start), self.show(end)),
        }
    }
}

fn date(time: Nanos, pattern: &str) -> String {
    let stamp = jiff::Timestamp::from_nanosecond(time.into()).expect("every time on the clock is a valid stamp");
    stamp.strftime(pattern).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_leaves_out_what_the_stream_shares() {
        // Tuesday, 5 March 2024.
        let tuesday = 19_787 * DAY;
        let shown = |first, last, time| TimeFormat::between(first, last).show(time);
        assert_eq!(shown(0, 600 * SECOND, 62 * SECOND + SECOND / 2), "62.5 s");
        assert_eq!(shown(0, 8 * HOUR, HOUR + 600 * SECOND), "01:10");
        assert_eq!(shown(0, 30 * HOUR, 26 * HOUR), "day 2 02:00");
        assert_eq!(shown(tuesday, tuesday + HOUR, tuesday + 9 * HOUR + 5 * SECOND), "09:00:05");
        assert_eq!(shown(tuesday, tuesday + HOUR, tuesday + DAY), "2024-03-06 00:00");
        assert_eq!(shown(tuesday, tuesday + DAY, tuesday + DAY - 120 * SECOND), "Tue 23:58");
        assert_eq!(TimeFormat::between(tuesday, tuesday + DAY).span(tuesday, tuesday + DAY), "Tuesday");
    }
}
