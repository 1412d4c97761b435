//! Times, durations and shares: how users write them and how they read them.

use crate::error::quoted;
use crate::time::{DAY, EARLIEST, MILLISECOND, Nanos, SECOND};

pub const UNITS: [(&str, Nanos); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("ms", MILLISECOND),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3_600 * SECOND),
    ("d", DAY),
    ("w", 7 * DAY),
];

/// A decimal number of `unit`s in nanoseconds, rounded to the nearest, without passing through a float.
/// `None` if it is no number; a number too large comes back too large for [`Nanos`].
pub fn decimal_nanos(text: &str, unit: Nanos) -> Option<i128> {
    let (negative, text) =
        text.strip_prefix('-').map_or((false, text.strip_prefix('+').unwrap_or(text)), |t| (true, t));
    let (digits, mut exponent) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, i64::from(exponent.parse::<i32>().ok()?)),
        None => (text, 0),
    };
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.len() + fraction.len() == 0 {
        return None;
    }
    exponent -= fraction.len() as i64;
    let mut mantissa = 0i128;
    for byte in whole.bytes().chain(fraction.bytes()) {
        let digit = i128::from(char::from(byte).to_digit(10)?);
        // Digits past the 22nd are far below a nanosecond, and the product with the unit must fit.
        if mantissa < 10i128.pow(22) { mantissa = mantissa * 10 + digit } else { exponent += 1 }
    }
    let scaled = mantissa * i128::from(unit);
    let power = 10i128.pow(exponent.unsigned_abs().min(38) as u32);
    let nanos = if exponent >= 0 { scaled.saturating_mul(power) } else { (scaled + power / 2) / power };
    Some(if negative { -nanos } else { nanos })
}

/// Reads `250ms`, `1.5s`, `1h30m`, `-2s` or `0`.
pub fn parse_duration(text: &str) -> Result<Nanos, String> {
    let advice = "Write a number and a unit (ns, us, ms, s, m, h, d, w), such as \"250ms\"";
    let trimmed = text.trim();
    if let Ok(number) = trimmed.parse::<f64>() {
        return if number == 0.0 { Ok(0) } else { Err(format!("{} has no unit. {advice}", quoted(text))) };
    }
    let invalid = || format!("{} is not a duration. {advice}", quoted(text));
    let (sign, mut rest) = trimmed.strip_prefix('-').map_or((1, trimmed), |rest| (-1, rest));
    let mut total = 0i128;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').ok_or_else(invalid)?);
        let tail = tail.trim_start();
        let (unit, tail) = tail.split_at(tail.find(|c: char| !c.is_alphabetic()).unwrap_or(tail.len()));
        let unit = match unit {
            "µs" | "μs" => "us",
            "min" => "m",
            unit => unit,
        };
        let unit = UNITS.iter().find(|known| known.0 == unit).ok_or_else(invalid)?.1;
        total = total.saturating_add(decimal_nanos(number, unit).ok_or_else(invalid)?);
        rest = tail.trim_start();
        if rest.is_empty() {
            return Nanos::try_from(sign * total)
                .ok()
                .filter(|nanos| *nanos != EARLIEST)
                .ok_or_else(|| format!("{} is past the limit of 292 years. Use a shorter duration", quoted(text)));
        }
    }
}

/// Reads `1%` or `0.01`, of any size and sign.
pub fn parse_ratio(text: &str) -> Result<f64, String> {
    // Moving the point in the text keeps "0.7%" and 0.007 the same float.
    let number = match text.trim().strip_suffix('%') {
        Some(percent) => format!("{}e-2", percent.trim_end()).parse::<f64>(),
        None => text.trim().parse(),
    };
    let number = number.ok().filter(|number| number.is_finite());
    number.ok_or_else(|| format!("{} is not a share. Write it as \"1%\" or 0.01", quoted(text)))
}

/// Reads a ratio from 0 to 1.
pub fn parse_share(text: &str) -> Result<f64, String> {
    let share = parse_ratio(text)?;
    if (0.0..=1.0).contains(&share) {
        return Ok(share);
    }
    Err(format!("{} is not between 0 and 1. Write a share as \"95%\" or 0.95", quoted(text)))
}

/// `nanos / unit` as an exact decimal, where `unit` is a power of ten.
pub fn decimal(nanos: impl Into<i128>, unit: Nanos) -> String {
    let nanos = nanos.into();
    let unit = u128::from(unit.unsigned_abs());
    let whole = nanos.unsigned_abs() / unit;
    let rest = nanos.unsigned_abs() % unit;
    let text = format!("{}{whole}.{rest:0width$}", if nanos < 0 { "-" } else { "" }, width = unit.ilog10() as usize);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// The exact duration, as a scenario would spell it.
pub fn exact_duration(nanos: Nanos) -> String {
    let whole = UNITS[4..7].iter().rev().find(|unit| nanos != 0 && nanos % unit.1 == 0);
    if let Some((name, unit)) = whole {
        return format!("{}{name}", nanos / unit);
    }
    let (name, unit) = UNITS[..4].iter().rev().find(|unit| nanos.unsigned_abs() >= unit.1 as u64).unwrap_or(&UNITS[3]);
    format!("{}{name}", decimal(nanos, *unit))
}

/// A number with `digits` significant digits at most, but never fewer than its whole part has.
pub fn rounded(number: f64, digits: i32) -> String {
    if number == 0.0 || !number.is_finite() {
        return (number + 0.0).to_string();
    }
    let magnitude = libm::floor(libm::log10(number.abs())) as i32;
    if !(-6..15).contains(&magnitude) {
        let text = format!("{number:.*e}", (digits - 1) as usize);
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        return format!("{}e{exponent}", mantissa.trim_end_matches('0').trim_end_matches('.'));
    }
    let text = format!("{number:.*}", (digits - 1 - magnitude).max(0) as usize);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// A duration for people: three digits and the unit that suits it.
pub fn human_duration(seconds: f64) -> String {
    const STEPS: [(f64, f64, &str); 7] = [
        (730.0 * 86_400.0, 365.25 * 86_400.0, "y"),
        (86_400.0, 86_400.0, "d"),
        (3_600.0, 3_600.0, "h"),
        (120.0, 60.0, "min"),
        (0.9995, 1.0, "s"),
        (0.9995e-3, 1e-3, "ms"),
        (0.9995e-6, 1e-6, "µs"),
    ];
    if seconds == 0.0 {
        return "0 s".into();
    }
    let (_, unit, name) = STEPS.into_iter().find(|step| seconds.abs() >= step.0).unwrap_or((0.0, 1e-9, "ns"));
    format!("{} {name}", rounded(seconds / unit, 3))
}

/// A share for people. Only the whole is ever shown as 100%.
pub fn percent(share: f64) -> String {
    percent_beside(share, 1.0)
}

/// The same, with as many digits as it takes to show that it falls short of a goal.
pub fn percent_beside(share: f64, goal: f64) -> String {
    let text = |share: f64, digits| rounded(share * 100.0, digits);
    let digits = (3..15).find(|&digits| {
        share >= goal || text(share, digits).parse().is_ok_and(|shown: f64| shown < goal * 100.0 * (1.0 - 1e-14))
    });
    format!("{}%", text(share, digits.unwrap_or(3)))
}

/// An amount of memory for people.
pub(crate) fn human_bytes(bytes: u64) -> String {
    let (shift, unit) = if bytes >= 1 << 30 { (30, "GiB") } else { (20, "MiB") };
    format!("{} {unit}", rounded(bytes as f64 / f64::from(1 << shift), 3))
}

/// A count with commas between the thousands.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// An estimated count: three digits, and zeros for the rest.
pub fn human_count(count: u64) -> String {
    let unit = 10u64.pow(count.checked_ilog10().unwrap_or(0).saturating_sub(2));
    grouped(count.saturating_add(unit / 2) / unit * unit)
}

/// `1 event`, `2,000 events`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `a, b and c`.
pub fn listed(names: &[String]) -> String {
    match names {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => names.concat(),
    }
}

/// A time for programs, in ISO 8601, which needs no unit to be read back.
pub fn stamp(time: Nanos) -> String {
    jiff::Timestamp::from_nanosecond(time.into()).map_or_else(|_| time.to_string(), |stamp| format!("{stamp:.9}"))
}

/// Whether a time is meant as a date. One within a year of zero counts from the stream's start.
pub(crate) fn has_date(time: Nanos) -> bool {
    time.unsigned_abs() >= 365 * DAY as u64
}

/// A time for people: a UTC date, or plain seconds for a stream that starts near zero.
pub fn instant(time: Nanos) -> String {
    match jiff::Timestamp::from_nanosecond(time.into()) {
        Ok(stamp) if has_date(time) => stamp.to_string(),
        _ => format!("{} s", decimal(time, SECOND)),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_share_is_not_rounded_up_to_a_goal_that_it_misses() {
        assert_eq!([0.9496, 0.9504, 0.91].map(|share| percent_beside(share, 0.95)), ["94.96%", "95%", "91%"]);
    }

    #[test]
    fn durations_are_read_exactly() {
        for (text, nanos) in [
            ("0", 0),
            ("250ms", 250_000_000),
            ("1.5 s", 1_500_000_000),
            ("1h30m", 5_400 * SECOND),
            ("-2s", -2 * SECOND),
            ("0.1us", 100),
            ("9223372036.854775807s", i64::MAX),
        ] {
            assert_eq!(parse_duration(text), Ok(nanos), "{text}");
        }
    }

    #[test]
    fn bad_durations_name_their_cause() {
        for (text, cause) in
            [("5", "no unit"), ("", "not a duration"), ("1M", "not a duration"), ("1s5", "not a"), ("20000w", "limit")]
        {
            assert!(parse_duration(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn decimals_keep_every_nanosecond() {
        assert_eq!(decimal_nanos("1700000000.123456789", SECOND), Some(1_700_000_000_123_456_789));
        assert_eq!(decimal_nanos("1.415624021690E+12", MILLISECOND), Some(1_415_624_021_690_000_000));
        assert_eq!(decimal_nanos("-0.0000000015", SECOND), Some(-2));
        assert_eq!(decimal_nanos("1e-999", SECOND), Some(0));
        assert_eq!(decimal_nanos(".", SECOND), None);
    }

    #[test]
    fn a_percentage_equals_its_fraction() {
        assert_eq!(parse_share("0.7%"), Ok(0.007));
        assert!(parse_share("95").is_err());
    }

    #[test]
    fn nearly_all_is_not_shown_as_all() {
        assert_eq!(percent(0.99996), "99.996%");
        assert_eq!(percent(1.0), "100%");
        assert_eq!(human_duration(0.012_345), "12.3 ms");
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]
        #[test]
        fn an_exact_duration_reads_back(nanos in -i64::MAX..=i64::MAX, shift in 0..63u32) {
            prop_assert_eq!(parse_duration(&exact_duration(nanos >> shift)), Ok(nanos >> shift));
        }
    }
}
