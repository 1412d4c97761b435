//! Dates and times as text: ISO 8601, the common spellings, or a strptime pattern.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use straggler_core::time::{Nanos, SECOND};
use straggler_core::units::decimal_nanos;

use crate::infer::number::plain_integer;

/// Which comes first in `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
}

impl Order {
    pub const BOTH: [Self; 2] = [Self::DayFirst, Self::MonthFirst];

    pub(crate) fn other(self) -> Self {
        if self == Self::DayFirst { Self::MonthFirst } else { Self::DayFirst }
    }
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

pub(crate) const UNKNOWN: &str = "is not a time in a known spelling";
pub(crate) const NO_DATE: &str = "is a time of day without a date";

/// A time as it is written.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stamp {
    /// Since the start of 1970: in UTC, or else on the clock of its zone. In 128 bits, so that a placeholder such as
    /// 9999-12-31 is refused for its size and not for its spelling.
    pub nanos: i128,
    pub zone: Zone,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Zone {
    /// It had an offset, which has been taken off.
    Utc,
    Unstated,
    /// As `Europe/Vienna`, or as `CET`.
    Named(String),
}

impl Stamp {
    fn new(civil: DateTime, offset: Option<Offset>) -> Self {
        let nanos = civil.duration_since(EPOCH).as_nanos();
        offset.map_or(Self { nanos, zone: Zone::Unstated }, |offset| Self {
            nanos: nanos - i128::from(offset.seconds()) * i128::from(SECOND),
            zone: Zone::Utc,
        })
    }
}

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// What a clock shows so long after the start of 1970.
pub(crate) fn civil(nanos: i128) -> Option<DateTime> {
    let (seconds, fraction) = (nanos.div_euclid(SECOND.into()), nanos.rem_euclid(SECOND.into()));
    EPOCH.checked_add(jiff::SignedDuration::new(seconds.try_into().ok()?, fraction as i32)).ok()
}

/// In ISO 8601.
pub(crate) fn spelt(nanos: i128, is_local: bool) -> String {
    civil(nanos)
        .map_or_else(|| format!("{nanos} ns after 1970"), |civil| format!("{civil}{}", if is_local { "" } else { "Z" }))
}

/// The time, or what is wrong with the text.
pub(crate) fn parse(text: &str, order: Order) -> Result<Stamp, &'static str> {
    let Some(colon) = text.find(':') else {
        // The basic form of ISO 8601, as in 20240131T120000Z.
        if text.as_bytes().get(8) == Some(&b'T') && !text.contains('[') {
            let absolute =
                text.parse().map(|time: jiff::Timestamp| Stamp { nanos: time.as_nanosecond(), zone: Zone::Utc });
            return absolute.or_else(|_| text.parse().map(|civil| Stamp::new(civil, None))).map_err(|_| UNKNOWN);
        }
        return Ok(Stamp::new(date(text, order)?.into(), None));
    };
    let (day, clock) = text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    if day.is_empty() {
        return Err(NO_DATE);
    }
    let day = date(
        day.strip_suffix(['T', 't']).filter(|day| day.ends_with(|c: char| c.is_ascii_digit())).unwrap_or(day),
        order,
    )?;
    let (time, zone) = time(clock).ok_or(UNKNOWN)?;
    let civil = day.to_datetime(time);
    let name = zone.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')']);
    let is_name =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_alphanumeric() || "/_+-".contains(c));
    match offset(zone) {
        _ if zone.trim().is_empty() => Ok(Stamp::new(civil, None)),
        Some(offset) => Ok(Stamp::new(civil, Some(offset))),
        None if is_name => Ok(Stamp { zone: Zone::Named(name.into()), ..Stamp::new(civil, None) }),
        None => Err("has a time zone that is neither an offset such as +01:00 nor a name such as Europe/Vienna"),
    }
}

/// A shortcut for what programs write: `2024-01-31T12:00:00`, or with a space, perhaps with a fraction and an offset.
///
/// It remembers the last minute, as the next stamp is mostly in the same one.
#[derive(Default)]
pub(crate) struct PlainStamps {
    last: Option<([u8; 16], Nanos)>,
}

/// A [`Stamp`] that is within the limits of the clock, and names no zone.
#[derive(Clone, Copy)]
pub(crate) struct PlainStamp {
    pub nanos: Nanos,
    pub is_local: bool,
}

impl PlainStamps {
    #[inline(always)]
    pub fn read(&mut self, cell: &[u8]) -> Option<PlainStamp> {
        const DIGIT: [Nanos; 10] = [0, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1];
        let (head, [b':', tens @ b'0'..=b'5', ones @ b'0'..=b'9', rest @ ..]) = cell.split_first_chunk::<16>()? else {
            return None;
        };
        let minute = match self.last {
            Some((last, nanos)) if last == *head => nanos,
            _ => self.last.insert((*head, minute(head)?)).1,
        };
        // The zone is taken from the end, so that the digits of the fraction need no counting.
        let sign = |byte: u8| if byte == b'-' { -1 } else { 1 };
        let two = |tens: u8, ones: u8, end: Nanos| plain_integer(&[tens, ones]).filter(|number| *number < end);
        let (fraction, minutes) = match *rest {
            [ref fraction @ .., b'Z'] | [ref fraction @ .., b' ', b'U', b'T', b'C'] => (fraction, Some(0)),
            [ref fraction @ .., mark @ (b'+' | b'-'), a, b] => (fraction, Some(sign(mark) * two(a, b, 24)? * 60)),
            [ref fraction @ .., mark @ (b'+' | b'-'), a, b, b':', c, d]
            | [ref fraction @ .., mark @ (b'+' | b'-'), a, b, c, d] => {
                (fraction, Some(sign(mark) * (two(a, b, 24)? * 60 + two(c, d, 60)?)))
            }
            _ => (rest, None),
        };
        let fraction = match fraction {
            [] => 0,
            [b'.', digits @ ..] => DIGIT.get(digits.len())? * plain_integer(digits)?,
            _ => return None,
        };
        let seconds = Nanos::from((tens - b'0') * 10 + (ones - b'0')) - minutes.unwrap_or(0) * 60;
        Some(PlainStamp { nanos: minute.checked_add(seconds * SECOND + fraction)?, is_local: minutes.is_none() })
    }
}

#[inline(never)]
fn minute(head: &[u8; 16]) -> Option<Nanos> {
    let [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', _, _] = head else { return None };
    let two = |start: usize| plain_integer(&head[start..start + 2]).map(|number| number as i8);
    let civil = DateTime::new(plain_integer(&head[..4])? as i16, two(5)?, two(8)?, two(11)?, two(14)?, 0, 0).ok()?;
    civil.duration_since(EPOCH).as_secs().checked_mul(SECOND)
}

/// A date that starts with its year, as a user gives one in a flag. No offset means UTC.
pub fn parse_iso(text: &str) -> Option<Nanos> {
    let stamp =
        parse(text, Order::DayFirst).ok().filter(|stamp| parse(text, Order::MonthFirst).as_ref() == Ok(stamp))?;
    stamp.nanos.try_into().ok().filter(|_| !matches!(stamp.zone, Zone::Named(_)))
}

pub(crate) fn parse_with(pattern: &str, text: &str) -> Result<Stamp, String> {
    let parts = jiff::fmt::strtime::parse(pattern, text).map_err(|cause| cause.to_string())?;
    if let Some(time) = parts.timestamp() {
        return Ok(Stamp { nanos: time.as_nanosecond(), zone: Zone::Utc });
    }
    // A pattern with no date at all is a time of day, on the first day of 1970.
    let is_dateless = parts.year().is_none() && parts.month().is_none() && parts.day().is_none();
    let day = if is_dateless { Ok(Date::constant(1970, 1, 1)) } else { parts.to_date() };
    let time = if parts.hour().is_none() && parts.minute().is_none() && parts.second().is_none() {
        Ok(Time::MIN)
    } else {
        parts.to_time()
    };
    let civil = day.and_then(|day| Ok(day.to_datetime(time?))).map_err(|cause| cause.to_string())?;
    let stamp = Stamp::new(civil, parts.offset());
    Ok(match parts.iana_time_zone().filter(|_| parts.offset().is_none()) {
        Some(name) => Stamp { zone: Zone::Named(name.into()), ..stamp },
        None => stamp,
    })
}

fn abbreviates(word: &str, name: &str) -> bool {
    word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

fn date(text: &str, order: Order) -> Result<Date, &'static str> {
    let is_filler = |word: &&str| {
        word.is_empty() || ["at", "@", "of"].contains(word) || WEEKDAYS.iter().any(|day| abbreviates(word, day))
    };
    let mut words = text.split(|c: char| c.is_whitespace() || "-/.,_".contains(c)).filter(|word| !is_filler(word));
    let (Some(first), Some(second), Some(third), None) = (words.next(), words.next(), words.next(), words.next())
    else {
        return Err(UNKNOWN);
    };
    let number =
        |word: &str| word.bytes().all(|byte| byte.is_ascii_digit()).then(|| word.parse::<i16>().ok()).flatten();
    let named = |word: &str| MONTHS.iter().position(|month| abbreviates(word, month)).map(|month| month as i16 + 1);
    let (year, month, day) = match order {
        _ if text.starts_with('-') => return Err(UNKNOWN),
        _ if first.len() == 4 && number(first).is_some() => (first, second, third),
        _ if named(first).is_some() => (third, first, second),
        Order::MonthFirst if named(second).is_none() => (third, first, second),
        _ => (third, second, first),
    };
    let day = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
    let (Some(year_number), Some(month), Some(day)) = (number(year), number(month).or(named(month)), number(day))
    else {
        return Err(UNKNOWN);
    };
    if year.len() != 4 {
        return Err("has no four-digit year, so the order of its parts is ambiguous");
    }
    let small = |part: i16| i8::try_from(part).unwrap_or(0);
    Date::new(year_number, small(month), small(day)).map_err(|_| "is not a date in the calendar")
}

/// The time of day, and the text after it.
fn time(text: &str) -> Option<(Time, &str)> {
    let (clock, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len()));
    let (clock, fraction) =
        clock.split_once(['.', ',']).map_or((clock, None), |(clock, fraction)| (clock, Some(fraction)));
    let mut parts = clock.split(':').map(|part| part.parse::<i8>().ok().filter(|_| part.len() <= 2));
    let mut hour = parts.next()??;
    let minute = parts.next()??;
    let second = parts.next();
    if parts.next().is_some() || (second.is_none() && fraction.is_some()) {
        return None;
    }
    let mut rest = rest.trim_start();
    // `America/Lima` starts with `am` too.
    let word = rest.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    if let Some(half) = ["am", "pm"].iter().position(|half| word.eq_ignore_ascii_case(half)) {
        hour = Some(hour).filter(|hour| (1..=12).contains(hour))? % 12 + 12 * half as i8;
        rest = rest[2..].trim_start();
    }
    let nanos = fraction.map_or(Some(0), |digits| decimal_nanos(&format!(".{digits}"), SECOND))?.min(999_999_999);
    // A leap second is read as the second before it, as the epoch count has no place for it.
    let second = second.unwrap_or(Some(0)).map(|second| if second == 60 { 59 } else { second })?;
    Some((Time::new(hour, minute, second, nanos as i32).ok()?, rest))
}

fn offset(text: &str) -> Option<Offset> {
    // A zone's name may follow its offset, which says all that is needed.
    let text = text.split_once(['[', '(']).filter(|parts| !parts.0.is_empty()).map_or(text, |parts| parts.0).trim();
    let text = ["UTC", "GMT", "Z", "z"].iter().find_map(|name| text.strip_prefix(name)).unwrap_or(text);
    if text.is_empty() {
        return Some(Offset::UTC);
    }
    let (sign, digits) =
        text.strip_prefix(['-', '−']).map(|rest| (-1, rest)).or(text.strip_prefix('+').map(|rest| (1, rest)))?;
    let digits =
        digits.split_once(' ').filter(|parts| parts.1.chars().all(char::is_alphabetic)).map_or(digits, |parts| parts.0);
    let (hours, minutes) =
        digits.split_once(':').or(digits.split_at_checked(2).filter(|_| digits.len() == 4)).unwrap_or((digits, "0"));
    let below =
        |part: &str, end| plain_integer(part.as_bytes()).filter(|number| *number < end).map(|number| number as i32);
    Offset::from_seconds(sign * (below(hours, 24)? * 3600 + below(minutes, 60)? * 60)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2014-11-10 12:53:41.690 UTC, which the UMTS traces give both as text and as a count.
    const MOMENT: i128 = 1_415_624_021_690_000_000;

    /// `None` for a stamp with a zone's name too, as that is not yet a moment.
    fn parse(text: &str, order: Order) -> Option<i128> {
        super::parse(text, order).ok().filter(|stamp| !matches!(stamp.zone, Zone::Named(_))).map(|stamp| stamp.nanos)
    }

    #[test]
    fn spellings_of_one_moment_agree() {
        for text in [
            "2014-11-10T13:53:41.690+0100",
            "2014-11-10 12:53:41,69",
            "2014-11-10T12:53:41.690Z",
            "2014-11-10 07:53:41.69-05",
            "2014-11-10 12:53:41.690 UTC",
            "2014-11-10T13:53:41.69+01:00[Europe/Vienna]",
            "20141110T125341.69Z",
            "2014/11/10 12:53:41.69",
            "10.11.2014 12:53:41.69",
            "Mon, 10 Nov 2014 18:23:41.69 +0530",
            "Nov 10, 2014 @ 12:53:41.690",
            "November 10th, 2014 at 12:53:41.69 PM",
        ] {
            assert_eq!(parse(text, Order::DayFirst), Some(MOMENT), "{text}");
        }
        assert_eq!(parse("11/10/2014 12:53:41.69 am", Order::MonthFirst), Some(MOMENT - 12 * 3600 * 1_000_000_000));
        assert_eq!(parse("1970-01-02", Order::MonthFirst), Some(86_400_000_000_000));
        assert_eq!(
            parse_with("%d|%m|%y %H.%M.%S%.f %z", "10|11|14 13.53.41.69 +0100"),
            Ok(Stamp { nanos: MOMENT, zone: Zone::Utc })
        );
    }

    #[test]
    fn the_shortcut_agrees_wherever_it_answers() {
        let mut stamps = PlainStamps::default();
        for end in [
            "12:53:41.69",
            "12:53:41.690000000Z",
            "13:53:41.690+01:00",
            "07:53:41.69-05",
            "18:23:41.69+0530",
            "12:53:41.69 UTC",
        ] {
            let text = format!("2014-11-10T{end}");
            assert_eq!(stamps.read(text.as_bytes()).map(|stamp| stamp.nanos.into()), Some(MOMENT));
            for (place, other) in
                (0..=text.len()).flat_map(|place| "0369-+:., TZx".chars().map(move |other| (place, other)))
            {
                let changed = format!("{}{other}{}", &text[..place], text.get(place + 1..).unwrap_or(""));
                let agrees = |PlainStamp { nanos, is_local }| {
                    let zone = if is_local { Zone::Unstated } else { Zone::Utc };
                    super::parse(&changed, Order::DayFirst) == Ok(Stamp { nanos: nanos.into(), zone })
                };
                assert!(stamps.read(changed.as_bytes()).is_none_or(agrees), "{changed}");
            }
        }
    }

    #[test]
    fn what_could_be_misread_is_refused() {
        for text in [
            "10/11/14",
            "2014-11-10 12:00 EST",
            "2014-02-30",
            "12:53:41",
            "2014-11-10T12:00[Europe/Vienna]",
            "2014-11-10 25:00",
            "2014-11-10 12:00+25:00",
            "2014-11-10 12:00+01:+5",
        ] {
            assert!(parse(text, Order::DayFirst).is_none(), "{text}");
        }
    }
}
