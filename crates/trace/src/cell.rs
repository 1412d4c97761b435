//! Reads one number or flag by its column's conventions.

use std::borrow::Cow;

use sha2::{Digest, Sha256};
use straggler_core::limits;
use straggler_core::time::Nanos;
use straggler_core::units::decimal_nanos;

use crate::infer::number::{Decimal, is_missing, plain_integer};
use crate::options::remedy;

/// Why a cell gives no value. The texts follow the cell in a sentence.
pub(crate) enum Fault {
    Missing,
    Unusable(String),
    /// It follows another convention than earlier cells. Those may be the misread ones, so skipping is no remedy.
    Conflict(String),
    /// It has the first decimal mark of its column, which the survey did not reach.
    Unsurveyed,
    /// A time that may have lost its last digits.
    Rounded(Nanos),
    /// A local time that occurred twice, because the clocks went back: the earlier moment and the later.
    Repeated([Nanos; 2]),
    /// A local time that never occurred, because the clocks went forward. It is read by the offset from before.
    Skipped(Nanos),
    /// A date in another unit than its column's: the time in the column's unit if it has one, and in its own.
    StrayUnit {
        as_column: Option<Nanos>,
        as_own: Nanos,
        unit: Nanos,
    },
}

/// `None` if it is no number with either decimal mark. `decimal` is `None` for a column that has shown no mark.
pub(crate) fn normalise(decimal: Option<Decimal>, text: &str) -> Result<Option<Cow<'_, str>>, Fault> {
    let Some(decimal) = decimal else {
        let number = Decimal::Point.normalise(text);
        return if number == Decimal::Comma.normalise(text) {
            Ok(number.map(Cow::Owned))
        } else {
            Err(Fault::Unsurveyed)
        };
    };
    let is_digits = |part: &str| plain_integer(part.as_bytes()).is_some();
    if decimal == Decimal::Point && text.split_once('.').is_some_and(|parts| is_digits(parts.0) && is_digits(parts.1)) {
        return Ok(Some(text.into()));
    }
    match decimal.normalise(text) {
        None if decimal.other().normalise(text).is_some() => Err(Fault::Conflict(format!(
            "has another decimal mark than the rest of the column. Make them agree, or give {} or `point`",
            remedy("decimal", "comma")
        ))),
        number => Ok(number.map(Cow::Owned)),
    }
}

#[inline(always)]
pub(crate) fn value(cell: &[u8], decimal: Option<Decimal>) -> Result<f64, Fault> {
    plain_integer(cell).map_or_else(|| written_value(cell, decimal), |number| Ok(number as f64))
}

#[inline(never)]
fn written_value(cell: &[u8], decimal: Option<Decimal>) -> Result<f64, Fault> {
    let text = String::from_utf8_lossy(cell);
    let takes_point = decimal.map_or_else(|| !text.contains('.'), |decimal| decimal == Decimal::Point);
    let is_plain = |number: &f64| takes_point && number.is_finite();
    let number = match text.parse().ok().filter(is_plain) {
        Some(number) => number,
        None if is_missing(text.trim()) => return Err(Fault::Missing),
        None if text.starts_with('{') => {
            return Err(Fault::Unusable(format!(
                "is JSON and not a number. Name a field in it, as with {}",
                remedy("value", "value.amount")
            )));
        }
        None => normalise(decimal, text.trim())?
            .and_then(|number| number.parse().ok())
            .ok_or_else(|| Fault::Unusable("is not a number. Write it with no unit or currency sign".into()))?,
    };
    if number.abs() <= limits::VALUE {
        Ok(number)
    } else {
        Err(Fault::Unusable("is past the limit of 1e100 for a value. Rescale the column".into()))
    }
}

/// A float tells all whole numbers below this apart.
const EXACT: f64 = (1u64 << 53) as f64;

/// A value that is only compared with others, such as a user's id. It is its number if a float can hold that.
/// Any other text gets a number from 60 bits of its hash, between 2^53 and 2^309, where no cell has its own.
pub(crate) fn name_as_value(cell: &[u8], decimal: Option<Decimal>) -> Result<f64, Fault> {
    let digits = || cell.iter().take_while(|byte| !b"eE".contains(byte)).filter(|byte| byte.is_ascii_digit());
    // The postal codes 00501 and 501 differ.
    let is_code = matches!(cell, [b'0', b'0'..=b'9', ..]);
    match value(cell, decimal) {
        Ok(number)
            if !is_code && number.abs() < EXACT && digits().skip_while(|digit| **digit == b'0').count() <= 17 =>
        {
            Ok(number)
        }
        Err(fault @ (Fault::Missing | Fault::Unsurveyed)) => Err(fault),
        _ => {
            let bits = Sha256::digest(cell.trim_ascii())[..8].iter().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
            Ok(f64::from_bits(EXACT.to_bits() + (bits >> 4)))
        }
    }
}

pub(crate) fn sequence(cell: &[u8], decimal: Option<Decimal>) -> Result<i64, Fault> {
    if let Some(number) = plain_integer(cell) {
        return Ok(number);
    }
    let is_whole = value(cell, decimal)?.fract() == 0.0;
    let number = normalise(decimal, String::from_utf8_lossy(cell).trim())?.and_then(|number| decimal_nanos(&number, 1));
    let number = number.and_then(|number| i64::try_from(number).ok()).filter(|number| is_whole && *number > i64::MIN);
    number.ok_or_else(|| {
        Fault::Unusable(
            "is not a whole number, as a sequence number must be. Correct it, or choose another column".into(),
        )
    })
}

pub(crate) fn flag(cell: &[u8]) -> Result<bool, Fault> {
    match String::from_utf8_lossy(cell).to_lowercase().trim() {
        "true" | "yes" | "1" => Ok(true),
        "false" | "no" | "0" => Ok(false),
        text if is_missing(text) => Ok(false),
        _ => Err(Fault::Unusable(
            "is neither true nor false. Correct it, or turn the role off with an empty name".into(),
        )),
    }
}
