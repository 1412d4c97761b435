//! Reads a time by its column's conventions.

use std::ops::Range;

use straggler_core::time::{DAY, MILLISECOND, Nanos};
use straggler_core::units::{UNITS, decimal_nanos};

use crate::cell::{Fault, normalise};
use crate::infer::date::{self, Order, PlainStamps, Stamp, Zone};
use crate::infer::number::{Decimal, is_missing, plain_integer};
use crate::infer::zones::Zones;
use crate::options::remedy;

/// The years 1980 to 2099. They span less than a factor of 1000, so one unit at most puts a number among them.
pub(crate) const PLAUSIBLE: Range<i128> = 315_532_800_000_000_000..4_102_444_800_000_000_000;

pub(crate) fn gives_date(number: &str, unit: Nanos) -> bool {
    decimal_nanos(number, unit).is_some_and(|time| PLAUSIBLE.contains(&time))
}

pub(crate) fn plausible_unit(number: &str) -> Option<Nanos> {
    UNITS[..4].iter().map(|unit| unit.1).find(|&unit| gives_date(number, unit))
}

pub(crate) fn unit_name(unit: Nanos) -> &'static str {
    UNITS.iter().find(|known| known.1 == unit).map_or("", |known| known.0)
}

/// A spreadsheet shows 1415624021690 as 1.41562E+12, and saves what it shows. So does awk, with a small `e`.
pub(crate) fn looks_rounded(text: &str) -> bool {
    text.split_once('+').is_some_and(|(digits, power)| {
        digits.len() <= 8 && digits.ends_with(['e', 'E']) && power.parse().is_ok_and(|power: u8| power >= 9)
    })
}

/// A spreadsheet counts days from the end of 1899. This is its number for the first day of 1970.
const SPREADSHEET_1970: Nanos = 25_569;

/// Whether a number is a spreadsheet's for a plausible date.
pub(crate) fn is_spreadsheet_day(number: &str) -> bool {
    decimal_nanos(number, DAY)
        .is_some_and(|time| PLAUSIBLE.contains(&time.saturating_sub((SPREADSHEET_1970 * DAY).into())))
}

/// What many programs write where they have no time.
pub(crate) fn is_zero(text: &str) -> bool {
    decimal_nanos(text, DAY) == Some(0)
}

/// Whether a cell is a date, or is meant as one, to judge by itself alone.
pub(crate) fn looks_like_time(text: &str, pattern: Option<&str>) -> bool {
    let is_plausible = |pattern| date::parse_with(pattern, text).is_ok_and(|stamp| PLAUSIBLE.contains(&stamp.nanos));
    let is_date = |order| match date::parse(text, order) {
        Ok(_) => true,
        // Without a time of day or a slash, three short numbers are more likely a version.
        Err(cause) => cause != date::UNKNOWN && text.contains([':', '/']),
    };
    let is_count = |mark: Decimal| mark.normalise(text).is_some_and(|number| plausible_unit(&number).is_some());
    Decimal::BOTH.into_iter().any(is_count)
        || Order::BOTH.into_iter().any(is_date)
        || pattern.is_some_and(|pattern| date::parse_with(pattern, text).is_ok())
        || [(8, "%Y%m%d"), (14, "%Y%m%d%H%M%S")]
            .into_iter()
            .any(|(length, pattern)| text.len() == length && is_plausible(pattern))
}

/// How a column of times is written.
#[derive(Default)]
pub(crate) struct TimeColumn {
    pub pattern: Option<String>,
    pub unit: Option<Nanos>,
    pub order: Option<Order>,
    pub decimal: Option<Decimal>,
    /// Whether its numbers count from the epoch, and not from the start of a recording.
    pub holds_dates: bool,
    pub counts_spreadsheet_days: bool,
    pub is_inferred: bool,
    pub zones: Zones,
    pub shortcut: PlainStamps,
}

impl TimeColumn {
    /// The commonest cells, quickly. `None` leaves a cell to [`Self::read`].
    #[inline(always)]
    pub fn read_plain(&mut self, cell: &[u8]) -> Option<Nanos> {
        match self.unit {
            _ if self.pattern.is_some() => self.read(cell).ok(),
            Some(_) if let Some(count) = plain_integer(cell) => self.count_reader()(count),
            _ => match self.shortcut.read(cell) {
                Some(stamp) => self.zones.place_plain(stamp),
                None => self.read(cell).ok(),
            },
        }
    }

    /// Reads a whole number of the column's unit, if that is all that there is to it.
    #[inline(always)]
    pub fn count_reader(&self) -> impl Fn(i64) -> Option<Nanos> + use<> {
        let unit = self.unit;
        let is_plain = self.plainness();
        move |count| count.checked_mul(unit?).filter(&is_plain)
    }

    /// A float, if it is the nearest to a decimal of at most six places. That decimal is what was meant.
    #[inline]
    pub fn read_float(&self, number: f64) -> Option<Nanos> {
        let unit = self.unit?;
        [1, 1_000, 1_000_000].into_iter().find_map(|scale| {
            let digits = (number * scale as f64).round();
            let is_exact = digits.abs() < (1u64 << 52) as f64 && digits / scale as f64 == number && unit % scale == 0;
            (digits as i64).checked_mul(unit / scale).filter(|_| is_exact).filter(self.plainness())
        })
    }

    /// Tells whether a time that was read from a number needs no closer look. It holds copies of what it needs, which a
    /// loop can keep in registers.
    #[inline(always)]
    fn plainness(&self) -> impl Fn(&Nanos) -> bool + use<> {
        let is_count = self.pattern.is_none() && !self.counts_spreadsheet_days;
        let holds_dates = self.holds_dates;
        move |&time| is_count && (!holds_dates || PLAUSIBLE.contains(&time.into()))
    }

    #[inline(never)]
    pub fn read(&mut self, cell: &[u8]) -> Result<Nanos, Fault> {
        let text = String::from_utf8_lossy(cell);
        let text = text.trim();
        if is_missing(text) {
            return Err(Fault::Missing);
        }
        let stamp = if let Some(pattern) = &self.pattern {
            date::parse_with(pattern, text)
                .map_err(|cause| Fault::Unusable(format!("does not fit the time format: {cause}. Correct it")))?
        } else if let Some(number) = (!text.contains(':')).then(|| normalise(self.decimal, text)).transpose()?.flatten()
        {
            self.read_number(&number)?
        } else {
            self.read_date(text)?
        };
        let time = self.zones.place(stamp)?;
        match looks_rounded(text) {
            true if text.contains('E') => Err(Fault::Unusable(
                "has lost its last digits, as happens in a spreadsheet. Export the column as whole numbers or as text"
                    .into(),
            )),
            true => Err(Fault::Rounded(time)),
            false => Ok(time),
        }
    }

    /// Whether any of its times says which moment it is, in any zone.
    pub fn has_absolute(&self) -> bool {
        self.zones.seen.absolute || self.holds_dates
    }

    fn read_number(&self, number: &str) -> Result<Stamp, Fault> {
        let Some(time) = self.unit.and_then(|unit| decimal_nanos(number, unit)) else {
            return Err(Fault::Unusable(format!(
                "is a number among dates. Correct it, or give {}",
                remedy("unit", "ms")
            )));
        };
        if self.counts_spreadsheet_days && time != 0 {
            // A spreadsheet keeps times to the millisecond. Further digits come from the fraction of a day.
            let millis = time
                .saturating_add(i128::from(MILLISECOND / 2 - SPREADSHEET_1970 * DAY))
                .div_euclid(MILLISECOND.into());
            return Ok(Stamp { nanos: millis * i128::from(MILLISECOND), zone: Zone::Unstated });
        }
        if self.holds_dates
            && !PLAUSIBLE.contains(&time)
            && let Some(unit) = plausible_unit(number)
        {
            let as_own = decimal_nanos(number, unit).unwrap_or(0) as Nanos;
            return Err(Fault::StrayUnit { as_column: time.try_into().ok(), as_own, unit });
        }
        Ok(Stamp { nanos: time, zone: Zone::Utc })
    }

    fn read_date(&self, text: &str) -> Result<Stamp, Fault> {
        let order = self.order.unwrap_or(Order::DayFirst);
        let time = date::parse(text, order);
        let starts_with_year = text.as_bytes().get(..4).is_some_and(|start| start.iter().all(u8::is_ascii_digit));
        if !starts_with_year
            && (self.order.is_none() || time.is_err())
            && date::parse(text, order.other()).is_ok_and(|other| time != Ok(other))
        {
            return Err(Fault::Conflict(format!(
                "does not follow the order of day and month in the rest of the column. Make them agree, or give {}",
                remedy("date_order", "dmy")
            )));
        }
        time.map_err(|cause| {
            let pattern = if cause == date::NO_DATE { "%H:%M:%S%.f" } else { "%d/%m/%y %H:%M" };
            Fault::Unusable(format!(
                "{cause}. Correct it, or give a pattern such as {}",
                remedy("time_format", pattern)
            ))
        })
    }
}
