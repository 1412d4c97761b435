//! The batches of a dbt model, and when it is run.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use straggler_core::Nanos;
use straggler_core::time::{DAY, EARLIEST, NEVER};

/// Batches are in UTC, and are numbered along the time axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BatchSize {
    Hour,
    Day,
    Month,
    Year,
}

impl BatchSize {
    pub const NAMED: [(&str, Self); 4] =
        [("hour", Self::Hour), ("day", Self::Day), ("month", Self::Month), ("year", Self::Year)];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// How long a batch is at the least.
    pub fn length(self) -> Nanos {
        [DAY / 24, DAY, 28 * DAY, 365 * DAY][self as usize]
    }

    fn months(self) -> Option<i64> {
        [None, None, Some(1), Some(12)][self as usize]
    }

    /// The batch that `time` is in.
    #[inline]
    pub fn at(self, time: Nanos) -> i64 {
        let Some(months) = self.months() else { return time.div_euclid(self.length()) };
        let instant = Timestamp::from_nanosecond(time.into()).expect("the clock ends within 300 years");
        let date = Offset::UTC.to_datetime(instant);
        (i64::from(date.year()) * 12 + i64::from(date.month()) - 1) / months
    }

    /// Past the ends of the clock, it is held there.
    pub fn start(self, batch: i64) -> Nanos {
        let Some(months) = self.months() else { return batch.saturating_mul(self.length()) };
        let month = batch.saturating_mul(months);
        let first_instant = || {
            let day = Date::new((month / 12).try_into().ok()?, (month % 12 + 1) as i8, 1).ok()?;
            Offset::UTC.to_timestamp(day.at(0, 0, 0, 0)).ok()?.as_nanosecond().try_into().ok()
        };
        first_instant().unwrap_or(if batch < self.at(0) { EARLIEST } else { NEVER })
    }
}

/// A run starts `offset` after each multiple of `every`, or else after each batch boundary. It has the number of that.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Schedule {
    pub batch_size: BatchSize,
    pub every: Option<Nanos>,
    pub offset: Nanos,
}

impl Schedule {
    /// The first run that is due at or after `time`.
    pub fn run_from(&self, time: Nanos) -> i64 {
        let before = time.saturating_sub(self.offset).saturating_sub(1);
        self.every.map_or_else(|| self.batch_size.at(before), |every| before.div_euclid(every)) + 1
    }

    pub fn start_of(&self, run: i64) -> Nanos {
        let multiple = self.every.map_or_else(|| self.batch_size.start(run), |every| run.saturating_mul(every));
        multiple.saturating_add(self.offset)
    }
}
