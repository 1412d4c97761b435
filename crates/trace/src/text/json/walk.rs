//! Walks one JSON value. A nested field's name is its path, joined with dots, and a path goes on into a string that
//! holds JSON.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, Peek};
use straggler_core::limits;

use crate::batch::{BatchBuilder, SLOTS};
use crate::infer::columns::VacantRoles;
use crate::role::Role;

/// The fields in which dumps of a Kafka topic hold the message. A null there marks a deletion.
const MESSAGES: [&str; 2] = ["payload.", "value."];

pub(crate) enum Flaw {
    Syntax(JiterError),
    /// A string starts as JSON and does not go on so.
    InString(JiterError),
    TooDeep,
}

impl From<JiterError> for Flaw {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Syntax(error) => write!(f, "this is not valid JSON: {}. Correct it", error.error_type),
            Self::InString(error) => write!(f, "the JSON in a string is not valid: {}. Correct it", error.error_type),
            Self::TooDeep => f.write_str(&limits::NESTING.refusal()),
        }
    }
}

/// What takes the fields of a record.
pub(crate) trait Fields {
    /// Stands for the path to a value.
    type Path: Copy;
    /// Whether a string that is not the JSON that it seems to be is an error.
    const IS_STRICT: bool;

    fn root(&self) -> Self::Path;
    fn enter(&mut self, path: Self::Path, name: &[u8]) -> Self::Path;
    /// Whether anything at this path or below it is wanted.
    fn wants(&self, path: Self::Path) -> bool;
    fn wants_below(&self, path: Self::Path) -> bool;
    /// A number stays as it was written, so that nanosecond stamps keep their digits.
    fn leaf(&mut self, path: Self::Path, text: &[u8]);
    fn null(&mut self, path: Self::Path);
    /// An object or an array as it was written, after its fields.
    fn whole(&mut self, _path: Self::Path, _text: &[u8]) {}
}

pub(super) fn parser(text: &[u8]) -> Jiter<'_> {
    // Python writes NaN and Infinity.
    Jiter::new(text).with_allow_inf_nan()
}

/// Walks the value that comes next. `depth` counts the arrays and objects around it.
#[inline]
pub(super) fn walk<F: Fields>(json: &mut Jiter<'_>, fields: &mut F, depth: u64) -> Result<(), Flaw> {
    walk_at(json, fields, fields.root(), depth)
}

/// Walks text that must be one value and no more.
pub(super) fn walk_text<F: Fields>(text: &[u8], fields: &mut F, path: F::Path, depth: u64) -> Result<(), Flaw> {
    let mut json = parser(text);
    walk_at(&mut json, fields, path, depth)?;
    Ok(json.finish()?)
}

#[inline]
fn walk_at<F: Fields>(json: &mut Jiter<'_>, fields: &mut F, path: F::Path, depth: u64) -> Result<(), Flaw> {
    match json.peek()? {
        first @ (Peek::Object | Peek::Array) => {
            let start = json.current_index();
            walk_items(json, first, fields, path, depth + 1)?;
            fields.whole(path, json.slice_to_current(start));
        }
        Peek::String => {
            let text = json.known_bytes()?;
            if fields.wants(path) {
                string(fields, path, &unescaped(text), depth)?;
            }
        }
        Peek::Null => {
            json.known_null()?;
            fields.null(path);
        }
        flag @ (Peek::True | Peek::False) => fields.leaf(path, if json.known_bool(flag)? { b"true" } else { b"false" }),
        first => fields.leaf(path, json.known_number_bytes(first)?),
    }
    Ok(())
}

fn walk_items<F: Fields>(
    json: &mut Jiter<'_>,
    first: Peek,
    fields: &mut F,
    path: F::Path,
    depth: u64,
) -> Result<(), Flaw> {
    if depth > limits::NESTING.most {
        return Err(Flaw::TooDeep);
    }
    let is_wanted = fields.wants(path);
    if first == Peek::Object {
        let mut next = json.next_object_bytes()?;
        while let Some(name) = next {
            let inner = if is_wanted { fields.enter(path, name) } else { path };
            walk_at(json, fields, inner, depth)?;
            next = json.next_key_bytes()?;
        }
    } else {
        let mut next = json.known_array()?;
        let mut index = 0u64;
        while next.is_some() {
            let inner = if is_wanted { fields.enter(path, index.to_string().as_bytes()) } else { path };
            walk_at(json, fields, inner, depth)?;
            (next, index) = (json.array_step()?, index + 1);
        }
    }
    Ok(())
}

fn string<F: Fields>(fields: &mut F, path: F::Path, text: &[u8], depth: u64) -> Result<(), Flaw> {
    fields.leaf(path, text);
    if !fields.wants_below(path) || !matches!(text.trim_ascii_start(), [b'{' | b'[', ..]) {
        return Ok(());
    }
    match walk_text(text, fields, path, depth) {
        Err(_) if !F::IS_STRICT => Ok(()),
        Err(Flaw::Syntax(error)) => Err(Flaw::InString(error)),
        walked => walked,
    }
}

/// Walks a cell from outside JSON, as if it were a string in the field `name` of a record.
pub(crate) fn walk_field<F: Fields>(fields: &mut F, name: &str, text: &[u8]) -> Result<(), Flaw> {
    let path = fields.enter(fields.root(), name.replace('\\', "\\\\").replace('"', "\\\"").as_bytes());
    string(fields, path, text, 1)
}

/// What stood between two quotes, as the text that it stands for.
#[inline]
pub(super) fn unescaped(raw: &[u8]) -> Cow<'_, [u8]> {
    #[cold]
    fn unescape(raw: &[u8]) -> Option<Vec<u8>> {
        serde_json::from_str(&format!("\"{}\"", String::from_utf8_lossy(raw))).ok().map(String::into_bytes)
    }
    if raw.contains(&b'\\') { unescape(raw).map_or(raw.into(), Cow::Owned) } else { raw.into() }
}

/// Hands over every field: its name, where each step of the name ends, and its text. A step may have dots of its own.
pub(crate) struct Lister<F> {
    take: F,
    /// The path that it starts from, and then the last one entered, with a dot after each step.
    path: String,
    root: usize,
    step_ends: Vec<usize>,
}

impl<F: FnMut(&str, &[usize], &[u8])> Lister<F> {
    pub fn new(take: F) -> Self {
        Self::below("", take)
    }

    pub(super) fn below(path: &str, take: F) -> Self {
        Self { take, path: path.into(), root: path.len(), step_ends: Vec::new() }
    }
}

impl<F: FnMut(&str, &[usize], &[u8])> Fields for Lister<F> {
    /// Its length.
    type Path = usize;
    const IS_STRICT: bool = false;

    fn root(&self) -> usize {
        self.root
    }

    fn enter(&mut self, path: usize, name: &[u8]) -> usize {
        self.path.truncate(path);
        self.path.extend([&String::from_utf8_lossy(&unescaped(name)), "."]);
        self.step_ends.retain(|end| *end < path);
        self.step_ends.push(self.path.len() - 1);
        self.path.len()
    }

    fn wants(&self, _: usize) -> bool {
        true
    }

    fn wants_below(&self, _: usize) -> bool {
        true
    }

    fn leaf(&mut self, path: usize, text: &[u8]) {
        (self.take)(&self.path[..path.saturating_sub(1)], &self.step_ends, text);
    }

    fn null(&mut self, path: usize) {
        self.leaf(path, b"");
    }
}

/// The name of the field for each slot.
pub(crate) struct Picker {
    /// Each with a dot at its end.
    names: [Vec<u8>; SLOTS],
    /// The slots that have one, a bit for each.
    pub(super) all: u32,
    pub(super) vacant: VacantRoles,
}

impl Picker {
    pub fn new(names: [Option<&str>; SLOTS]) -> Self {
        let all = (0..SLOTS).filter(|&slot| names[slot].is_some()).map(|slot| 1 << slot).sum();
        Self {
            names: names.map(|name| name.map(|name| format!("{name}.").into_bytes()).unwrap_or_default()),
            all,
            vacant: VacantRoles::default(),
        }
    }

    /// What sets the cells of the next row from one record.
    pub fn filling<'a>(&'a self, row: &'a mut BatchBuilder) -> Filling<'a> {
        Filling { picker: self, row, is_tombstone: false, has_unlisted_column: false }
    }
}

pub(crate) struct Filling<'a> {
    picker: &'a Picker,
    row: &'a mut BatchBuilder,
    /// Whether a null stood in place of the message that holds a time.
    pub is_tombstone: bool,
    /// Whether a field would have had a role, had it been among the first records.
    pub has_unlisted_column: bool,
}

/// The slots whose names start with a path, a bit for each.
#[derive(Clone, Copy)]
pub(crate) struct Matches {
    /// Those whose names are the path.
    pub(super) here: u32,
    /// Those whose names go on.
    below: u32,
    /// That of the path, with a dot after each step.
    length: usize,
}

pub(super) fn slots(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(slot)
    })
}

impl Filling<'_> {
    #[inline(always)]
    fn matching(&self, path: Matches, name: &[u8]) -> Matches {
        let mut inner = Matches { here: 0, below: 0, length: path.length + name.len() + 1 };
        for slot in slots(path.below) {
            let wanted = &self.picker.names[slot];
            if wanted.get(inner.length - 1) == Some(&b'.') && wanted[path.length..inner.length - 1] == *name {
                *if wanted.len() == inner.length { &mut inner.here } else { &mut inner.below } |= 1 << slot;
            }
        }
        inner
    }
}

impl Fields for Filling<'_> {
    type Path = Matches;
    const IS_STRICT: bool = true;

    fn root(&self) -> Matches {
        Matches { here: 0, below: self.picker.all, length: 0 }
    }

    #[inline(always)]
    fn enter(&mut self, path: Matches, name: &[u8]) -> Matches {
        let inner = self.matching(path, name);
        if self.wants(inner) {
            return inner;
        }
        let plain = unescaped(name);
        self.has_unlisted_column |= path.length == 0 && self.picker.vacant.would_take(&plain);
        if matches!(plain, Cow::Borrowed(_)) { inner } else { self.matching(path, &plain) }
    }

    fn wants(&self, path: Matches) -> bool {
        path.here | path.below != 0
    }

    fn wants_below(&self, path: Matches) -> bool {
        path.below != 0
    }

    #[inline(always)]
    fn leaf(&mut self, path: Matches, text: &[u8]) {
        slots(path.here).for_each(|slot| self.row.set(slot, text));
    }

    /// A key may be an object in some records, and those must not all get the empty name.
    fn whole(&mut self, path: Matches, text: &[u8]) {
        self.leaf(path, text);
    }

    fn null(&mut self, path: Matches) {
        self.leaf(path, b"");
        let is_message = |slot: usize| {
            MESSAGES.iter().any(|name| self.picker.names[slot][..path.length].eq_ignore_ascii_case(name.as_bytes()))
        };
        self.is_tombstone |=
            slots(path.below).any(|slot| Role::of_slot(slot).is_some_and(Role::is_time) && is_message(slot));
    }
}
