//! Finds the column for each role.

use straggler_core::error::quoted;
use straggler_core::time::Nanos;
use straggler_core::units::UNITS;

use crate::options::{Options, remedy};
use crate::role::Role;

/// Other names of the event time and of the arrival time, without case, spaces or punctuation.
const USUAL: [&[&str]; 2] = [
    &[
        "time",
        "timestamp",
        "ts",
        "datetime",
        "eventts",
        "eventtimestamp",
        "eventdate",
        "eventdatetime",
        "eventat",
        "occurredat",
        "occurred",
        "happenedat",
        "createdat",
        "created",
        "createtime",
        "sentat",
        "senttime",
        "clienttime",
        "clienttimestamp",
        "devicetime",
        "measuredat",
        "onsetdate",
        "onsetweek",
    ],
    &[
        "arrival",
        "arrivedat",
        "arrived",
        "arrivalts",
        "arrivaltimestamp",
        "arrivaldate",
        "receivedat",
        "received",
        "receivetime",
        "receivedtime",
        "receivedts",
        "ingesttime",
        "ingestiontime",
        "ingestedat",
        "ingested",
        "ingestts",
        "ingestionts",
        "ingestiontimestamp",
        "processingtime",
        "processedat",
        "proctime",
        "loadedat",
        "loadtime",
        "insertedat",
        "servertime",
        "servertimestamp",
        "logappendtime",
        "updated",
        "updatedat",
        "reportdate",
        "reportweek",
    ],
];

/// Why there is no column for a key.
pub(crate) enum Miss {
    Absent { key: &'static str, wanted: String },
    Other(String),
}

pub(crate) fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `path` leads on from `outer`, as `payload.at` does from `payload`.
pub(crate) fn is_below(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'))
}

/// Splits off the last word of `event_time_ms` or `Arrival (UTC)`, with the unit that it names.
fn split_unit(name: &str) -> (&str, Option<Nanos>) {
    let Some((stem, last)) = name.trim_end_matches([')', ']']).rsplit_once(|c: char| !c.is_alphanumeric()) else {
        return (name, None);
    };
    match UNITS[..4].iter().find(|unit| last.eq_ignore_ascii_case(unit.0)) {
        Some(unit) => (stem, Some(unit.1)),
        None => (if last.eq_ignore_ascii_case("utc") { stem } else { name }, None),
    }
}

pub(crate) fn unit_in(name: &str) -> Option<Nanos> {
    split_unit(name).1
}

/// Whether a name such as `order_id` or `userId` shows that its numbers are no times, however like them they look.
pub(crate) fn names_a_counter(name: &str) -> bool {
    let last = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or(name).to_lowercase();
    ["id", "offset", "partition", "sequence", "seq", "lsn"].contains(&last.as_str())
        || name.ends_with("Id")
        || name.ends_with("ID")
}

/// The roles that a column of their own name would take, if the file turned out to have one. A bit for each.
#[derive(Clone, Copy, Default)]
pub(crate) struct VacantRoles(u32);

impl VacantRoles {
    pub const OPTIONAL: Self = Self(!0b11);

    /// A name that is known and has no role, such as Debezium's object `source`, is no news.
    pub fn among(names: &[String], options: &Options) -> Self {
        let is_known =
            |role: Role| names.iter().any(|name| plain(name.split('.').next().unwrap_or(name)) == role.key());
        let is_vacant = |&role: &Role| {
            !role.is_time() && !options.lists_all_fields && options.columns[role].is_none() && !is_known(role)
        };
        Self(Role::ALL.into_iter().filter(is_vacant).map(|role| 1 << role.slot()).sum())
    }

    /// It compares as [`plain`] does, but takes no memory, as it is asked of most fields of most records.
    #[inline]
    pub fn would_take(self, name: &[u8]) -> bool {
        let letters =
            name.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).map(u8::to_ascii_lowercase);
        Role::ALL.into_iter().any(|role| self.0 >> role.slot() & 1 == 1 && letters.clone().eq(role.key().bytes()))
    }
}

/// Whether a field from outside the records would compete for a role that one of their `own` fields fills.
pub(crate) fn is_rival(name: &String, own: &[String], options: &Options) -> bool {
    let fills = |names: &[String], role| matches!(find_role(names, options, role), Ok(Some(_)));
    let mut roles = Role::ALL.into_iter().filter(|&role| fills(std::slice::from_ref(name), role)).peekable();
    roles.peek().is_some() && roles.all(|role| fills(own, role))
}

/// For each role, the position of its column.
pub(crate) fn find(names: &[String], options: &Options) -> Result<[Option<usize>; Role::COUNT], Miss> {
    let mut positions = [None; Role::COUNT];
    for role in Role::ALL {
        positions[role] = find_role(names, options, role)?;
    }
    if positions[Role::ArrivalTime].is_none() {
        positions[Role::ArrivalTime] = positions[Role::EventTime];
    } else if positions[Role::EventTime] == positions[Role::ArrivalTime]
        && !options.may_lack_arrivals
        && !options.names_both_times()
    {
        let name = positions[Role::EventTime].map_or("", |position| &names[position]);
        return Err(Miss::Other(format!(
            "{} would be both times. Name both, with {} and --arrival-time",
            quoted(name),
            remedy("event_time", "COLUMN")
        )));
    }
    Ok(positions)
}

pub(crate) fn find_role(names: &[String], options: &Options, role: Role) -> Result<Option<usize>, Miss> {
    let key = role.key();
    let is_optional = !role.is_time() || (role == Role::ArrivalTime && options.may_lack_arrivals);
    let found = match options.columns[role].as_deref() {
        Some("") if is_optional => return Ok(None),
        Some(given) => return find_named(names, key, given).map(Some),
        None => closest(names, key, key, USUAL.get(role.slot()).copied())?,
    };
    if role == Role::Source && found.is_none() {
        return closest(names, key, "partition", None);
    }
    // In a dump of a Kafka topic, `value` is the whole message.
    let has_fields = |&position: &usize| names.iter().any(|name| is_below(name, &names[position]));
    match found {
        Some(position) if role == Role::Value && has_fields(&position) => Ok(None),
        None if !is_optional => Err(Miss::Absent { key, wanted: key.into() }),
        found => Ok(found),
    }
}

/// The column that the user has named under `key`.
pub(crate) fn find_named(names: &[String], key: &'static str, wanted: &str) -> Result<usize, Miss> {
    closest(names, key, wanted, None)?.ok_or_else(|| Miss::Absent { key, wanted: wanted.into() })
}

/// The closest kind of likeness that any column has decides.
fn closest(names: &[String], key: &str, wanted: &str, guesses: Option<&[&str]>) -> Result<Option<usize>, Miss> {
    let stem = |name: &str| plain(split_unit(name).0);
    let likenesses: [&dyn Fn(&str) -> bool; 4] = [
        &|name| name == wanted,
        &|name| !plain(name).is_empty() && plain(name) == plain(wanted),
        &|name| guesses.is_some() && stem(name) == plain(wanted),
        &|name| guesses.is_some_and(|usual| usual.contains(&stem(name).as_str())),
    ];
    for alike in likenesses {
        let why = match Vec::from_iter(names.iter().enumerate().filter(|(_, name)| alike(name)).take(2))[..] {
            [] => continue,
            [(position, _)] => return Ok(Some(position)),
            [(_, first), (_, second), ..] if first == second => {
                format!("two columns are named {}, so `{key}` is ambiguous. Rename one", quoted(first))
            }
            [(_, first), (_, second), ..] => format!(
                "`{key}` is ambiguous: it could be {} or {}. Choose, as with {}",
                quoted(first),
                quoted(second),
                remedy(key, first)
            ),
        };
        return Err(Miss::Other(why));
    }
    Ok(None)
}
