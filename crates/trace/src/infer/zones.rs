//! From what a clock on the wall showed to the moment that it was.

use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use rustc_hash::FxHashMap;
use straggler_core::stream::Stream;
use straggler_core::time::{Nanos, SECOND, seconds};
use straggler_core::units::human_duration;
use straggler_core::zone;

use crate::Reading;
use crate::cell::Fault;
use crate::infer::date::{self, PlainStamp, Stamp, Zone};
use crate::infer::time_column::TimeColumn;
use crate::options::remedy;
use crate::role::Role;

/// The zones of one column.
#[derive(Default)]
pub(crate) struct Zones {
    /// That of the stamps that state none. Without it they are taken for UTC.
    given: Option<TimeZone>,
    /// Those that stamps have named.
    named: FxHashMap<String, TimeZone>,
    pub seen: Seen,
}

/// The kinds of stamp that a column has shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Seen {
    /// Those that state no zone, and those that state one.
    pub local: bool,
    pub absolute: bool,
    /// Those that abbreviate it.
    letters: bool,
}

impl Zones {
    pub fn new(given: Option<TimeZone>) -> Self {
        Self { given, ..Self::default() }
    }

    #[inline(always)]
    pub fn place_plain(&mut self, PlainStamp { nanos, is_local }: PlainStamp) -> Option<Nanos> {
        *if is_local { &mut self.seen.local } else { &mut self.seen.absolute } = true;
        match &self.given {
            Some(zone) if is_local => in_zone(nanos.into(), zone).ok(),
            _ => Some(nanos),
        }
    }

    pub fn place(&mut self, Stamp { nanos, zone }: Stamp) -> Result<Nanos, Fault> {
        *if zone == Zone::Unstated { &mut self.seen.local } else { &mut self.seen.absolute } |= nanos != 0;
        self.seen.letters |= matches!(&zone, Zone::Named(name) if !name.contains('/'));
        match (zone, &self.given) {
            (Zone::Utc, _) | (Zone::Unstated, None) => within_clock(nanos),
            (Zone::Unstated, Some(zone)) => in_zone(nanos, zone),
            (Zone::Named(name), _) if name.contains('/') => {
                if !self.named.contains_key(&name) {
                    let zone = zone::find(&name)
                        .map_err(|_| Fault::Unusable("names a time zone that there is not. Correct it".into()))?;
                    self.named.insert(name.clone(), zone);
                }
                in_zone(nanos, &self.named[&name])
            }
            (Zone::Named(letters), given) => {
                given.as_ref().and_then(|zone| abbreviated(nanos, &letters, zone)).ok_or_else(|| {
                    Fault::Unusable(format!(
                        "has a time zone that is only abbreviated, and such letters may mean several. \
                     Name the zone that uses them on that day, as with {}",
                        remedy("zone", "America/New_York")
                    ))
                })
            }
        }
    }
}

fn within_clock(nanos: i128) -> Result<Nanos, Fault> {
    nanos.try_into().map_err(|_| {
        Fault::Unusable(
            "is past the limit of the clock, the years 1678 to 2261. Check it, and the column's unit".into(),
        )
    })
}

#[inline(never)]
fn in_zone(local: i128, zone: &TimeZone) -> Result<Nanos, Fault> {
    let at = |offset: Offset| within_clock(local - i128::from(offset.seconds()) * i128::from(SECOND));
    let Some(civil) = date::civil(local) else { return within_clock(local) };
    match zone.to_ambiguous_timestamp(civil).offset() {
        AmbiguousOffset::Unambiguous { offset } => at(offset),
        AmbiguousOffset::Gap { before, .. } => Err(Fault::Skipped(at(before)?)),
        AmbiguousOffset::Fold { before, after } => Err(Fault::Repeated([at(before)?, at(after)?])),
    }
}

/// The moment at which `zone` showed this time and went by these letters, such as `EST`.
fn abbreviated(local: i128, letters: &str, zone: &TimeZone) -> Option<Nanos> {
    let moments = match in_zone(local, zone) {
        Ok(moment) => [moment; 2],
        Err(Fault::Repeated(both)) => both,
        Err(_) => return None,
    };
    let goes_by = |time| zone.to_offset_info(time).abbreviation().eq_ignore_ascii_case(letters);
    moments.into_iter().find(|&moment| jiff::Timestamp::from_nanosecond(moment.into()).is_ok_and(goes_by))
}

/// Chooses an event time and an arrival where the clocks showed either of them twice.
///
/// The least delay that is not negative wins. If both lie in the repeated hour, its first and its second run give the
/// same delay, and the one nearer to the arrival of the row before is taken.
pub(crate) fn likeliest(times: [Nanos; 2], arrivals: [Nanos; 2], previous: Option<Nanos>) -> [Nanos; 2] {
    let pairs = times.into_iter().flat_map(|time| arrivals.map(|arrival| [time, arrival]));
    let rank = |&[time, arrival]: &[Nanos; 2]| {
        (arrival < time, arrival.abs_diff(time), previous.map(|before| before.abs_diff(arrival)))
    };
    pairs.min_by_key(rank).unwrap_or([times[0], arrivals[0]])
}

/// Zones differ by a quarter of an hour at the least, and a clock may be a little off.
const LEAST_OFFSET: i128 = 14 * 60 * SECOND as i128;

/// A warning if the given zone did nothing.
pub(crate) fn idle_zone(reading: &Reading<'_>, clocks: &[TimeColumn; 2]) -> Option<String> {
    let is_used = clocks.iter().any(|clock| clock.zones.seen.local || clock.zones.seen.letters);
    (reading.options.zone.is_some() && !is_used)
        .then(|| "`zone` has no effect: every stamp has its own offset, or is a number".into())
}

/// Why it would be a guess to take the stamps that have no offset for UTC.
pub(crate) fn doubt(reading: &Reading<'_>, clocks: &[TimeColumn; 2], stream: &Stream) -> Option<String> {
    let mut locals = Role::TIMES.into_iter().filter(|&role| clocks[role].zones.seen.local);
    let local = locals.clone().next().filter(|_| reading.options.zone.is_none())?;
    let advice = format!("Name their zone, as with {}; if it is UTC, write UTC", remedy("zone", "America/New_York"));
    if let Some(mixed) = locals.find(|&role| clocks[role].has_absolute()) {
        let column = reading.column(mixed);
        return Some(format!("some stamps in {column} have an offset, and the others have none. {advice}"));
    }
    let least =
        clocks[local.other_time()].has_absolute().then(|| stream.rows.iter().map(|row| row.delay()).min())??;
    (least.abs() >= LEAST_OFFSET).then(|| {
        format!(
            "the stamps in {} have no offset, but those in {} are tied to UTC. If all are in UTC, the least delay is {}. \
             If they are local times, that delay is false. {advice}",
            reading.column(local),
            reading.column(local.other_time()),
            human_duration(seconds(least))
        )
    })
}
