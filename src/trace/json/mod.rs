//! JSON in all its forms. The columns are the fields of the records, and those that stand beside them in a document.
//!
//! To list the fields of every record would double the time. So the first records are listed, and the others are watched
//! as they are read. If one has a field that should have had a role, all are listed and the reading starts again.

mod arrays;
mod layout;
mod listing;
mod prefixed;
mod records;
mod walk;

use std::ops::Range;

pub(super) use arrays::{is_of_an_item, refuse_first_items};
use indexmap::IndexSet;
use layout::LayoutSplitter;
use listing::{Listing, has_seen_enough};
pub(super) use prefixed::{is_prefixed, open as open_prefixed};
use records::{Found, Leaf, Next, Records, Target};
use rustc_hash::FxHashMap;
use walk::{Fields, walk};
pub(super) use walk::{Lister, Picker, walk_field};

use super::columns;
use super::format::{Format, Opened};
use super::input::Input;
use super::lines::Lines;
use super::options::Role;
use super::repeats::Digests;
use super::selection::Wanted;
use super::sieve::Sieve;
use crate::error::{Result, quoted};

pub(super) fn starts_as_json(input: &Input) -> Result<bool> {
    let head = Lines::head(input)?;
    // A record separator, and the byte-order marks of files that were joined, may come first.
    let mut start = head.iter().filter(|byte| !byte.is_ascii_whitespace() && !b"\x1e\xef\xbb\xbf".contains(byte));
    // A line of other text, or a tombstone, may stand above the objects.
    let has_objects = head.split(|byte| *byte == b'\n').take(3).any(|line| line.starts_with(b"{\""));
    let starts_with_tombstone = head.starts_with(b"null\n") || head.starts_with(b"null\r");
    Ok(has_objects
        || starts_with_tombstone
        || matches!((start.next(), start.next()), (Some(b'{'), _) | (Some(b'['), Some(b'{' | b'[' | b']'))))
}

/// The form of a document, by which the other pages of an export are known if they have one event or none.
pub(super) struct Page {
    records: String,
    beside: Vec<String>,
    /// The columns after so many stand beside the records.
    pub own_columns: usize,
}

pub(super) fn open(input: &Input, wanted: Wanted<'_>) -> Result<Opened> {
    let listing = match wanted.options.records.as_deref() {
        Some("") => Listing::of(input, Target::Top, wanted)?,
        Some(path) => arrays::named(input, path, wanted)?,
        None => arrays::find(input, wanted)?,
    };
    opened(input, listing, wanted)
}

/// `None` unless the file is a document like `page`.
pub(super) fn open_like(input: &Input, page: &Page, wanted: Wanted<'_>) -> Option<Opened> {
    starts_as_json(input).ok().filter(|is_json| *is_json)?;
    let listing = Listing::of(input, Target::At(page.records.clone()), wanted).ok()?;
    // Some programs leave out a list that is empty. But two numbers or dates that no page has may be an event's times.
    let fields = &listing.beside;
    let times =
        IndexSet::<String>::from_iter(fields.number_columns().cloned().chain(fields.time_columns(wanted.options)));
    let is_like = !listing.has_bare_documents || times.iter().filter(|name| !page.beside.contains(name)).count() < 2;
    opened(input, Some(listing).filter(|_| is_like)?, wanted).ok()
}

fn opened(input: &Input, listing: Listing, wanted: Wanted<'_>) -> Result<Opened> {
    let Listing { target, mut examples, beside, records, shares_lines, first_fault, .. } = listing;
    if records == 0 {
        return first_fault.map_or_else(|| Ok(Opened::empty(input)), Err);
    }
    let own = Vec::from_iter(examples.names().cloned());
    let page = match &target {
        Target::At(path) => {
            Some(Page { records: path.clone(), beside: beside.names().cloned().collect(), own_columns: own.len() })
        }
        _ => None,
    };
    examples.extend(beside, |name| !columns::is_rival(name, &own, wanted.options));
    let notes = page.iter().filter(|_| wanted.options.records.is_none());
    let notes = notes.map(|page| format!("the events are the items of {}", quoted(&page.records))).collect();
    let beside_names = page.as_ref().map(|page| page.beside.clone()).unwrap_or_default();
    let format = Json { target, own_columns: own.len(), beside_names, counts_records: shares_lines };
    let file =
        Opened::new(input, format, examples.names().cloned().collect(), if shares_lines { "record" } else { "line" });
    Ok(Opened { examples: Some(examples), notes, page, ..file })
}

struct Json {
    target: Target,
    /// The other columns stand beside the records.
    own_columns: usize,
    beside_names: Vec<String>,
    counts_records: bool,
}

/// For the slots whose columns are `among` these.
fn picker(names: &[String], among: Range<usize>, sieve: &Sieve<'_>) -> Picker {
    let name = |position: Option<usize>| Some(names[position.filter(|position| among.contains(position))?].as_str());
    let mut picker = Picker::new(sieve.positions.map(name));
    picker.vacant = sieve.vacant_roles();
    picker
}

impl Json {
    /// What `add` makes of the fields beside the records, for each object on the way to them. They may come after the
    /// records, so this is a pass of its own.
    fn beside<T: Default>(&self, input: &Input, mut add: impl FnMut(&mut T, Leaf)) -> Result<FxHashMap<u64, T>> {
        let (mut records, mut objects) = (Records::new(input, &self.target)?, FxHashMap::default());
        while self.target != Target::Top
            && let Some(next) = records.next()?
        {
            match (next, records.enclosing().last()) {
                (Next::Record, _) => drop(records.record(|json, _| Ok(json.next_skip()?))?),
                (Next::Beside(leaves), Some(object)) => {
                    leaves.into_iter().for_each(|leaf| add(objects.entry(object).or_default(), leaf))
                }
                _ => {}
            }
        }
        Ok(objects)
    }

    fn add_digests(&self, input: &Input, digests: &mut Digests) -> Result<()> {
        let beside =
            self.beside(input, |sum: &mut u64, leaf| *sum = sum.wrapping_add(digests.of_cell(&leaf.name, &leaf.text)))?;
        let (mut records, mut count) = (Records::new(input, &self.target)?, 0);
        while let Some(next) = records.next()? {
            count += u64::from(next.is_counted());
            if matches!(next, Next::Record) {
                let (line, mut sum) = (if self.counts_records { count } else { records.line }, 0u64);
                records.record(|json, depth| {
                    if !digests.wants(line) {
                        return Ok(json.next_skip()?);
                    }
                    sum = 0;
                    walk(
                        json,
                        &mut Lister::new(|name, cell| sum = sum.wrapping_add(digests.of_cell(name, cell))),
                        0,
                        depth,
                    )
                })?;
                let outer = records.enclosing().filter_map(|object| beside.get(&object).copied());
                digests.add(line, outer.fold(sum, u64::wrapping_add));
            }
        }
        Ok(())
    }
}

impl Format for Json {
    fn visit(&self, input: &Input, names: &[String], sieve: &mut Sieve<'_>) -> Result<()> {
        let (positions, picker) = (sieve.positions, picker(names, 0..self.own_columns, sieve));
        // An event with no source or key of its own has that of its document.
        let is_inherited = |slot, name| {
            [Role::Source as usize, Role::Key as usize].contains(&slot) && self.beside_names.contains(name)
        };
        let outer = Vec::from_iter(positions.iter().enumerate().filter_map(|(slot, position)| {
            Some((
                slot,
                &names[position
                    .filter(|position| *position >= self.own_columns || is_inherited(slot, &names[*position]))?],
            ))
        }));
        let keep = |cells: &mut Vec<(usize, Vec<u8>)>, leaf: Leaf| {
            cells.extend(
                outer.iter().filter(|(_, name)| **name == leaf.name).map(|(slot, _)| (*slot, leaf.text.clone())),
            )
        };
        let beside = if outer.is_empty() { FxHashMap::default() } else { self.beside(input, keep)? };
        let (mut records, mut blocks) = (Records::new(input, &self.target)?, LayoutSplitter::new(&picker));
        let (mut count, mut last_line) = (0, None);
        // Whether the document itself has each of the two times.
        let mut has_times = [false; 2];
        while !sieve.is_done {
            if !self.counts_records
                && let Some(batch) = records.next_block(&mut blocks)?
            {
                if last_line == Some(batch.lines[0]) {
                    sieve.ask_for_full_listing();
                }
                sieve.batch(batch)?;
                continue;
            }
            let Some(next) = records.next()? else { break };
            count += u64::from(next.is_counted());
            let line = if self.counts_records { count.max(1) } else { records.line };
            let found = match next {
                Next::Beside(leaves) => {
                    let has = |position: Option<usize>| {
                        position.is_some_and(|at| leaves.iter().any(|leaf| leaf.name == names[at]))
                    };
                    has_times = [0, 1].map(|slot| has_times[slot] || has(positions[slot]));
                    continue;
                }
                Next::DocumentEnd { is_bare } => match (is_bare, std::mem::take(&mut has_times)) {
                    (false, _) => continue,
                    (true, [true, true]) => Found::Unusable(
                        "this object has both times, and stands outside the list of events. Move it into one".into(),
                    ),
                    (true, _) => Found::Ignored("eventless document"),
                },
                Next::Other(found) => found,
                Next::Record => {
                    for (slot, cell) in records.enclosing().filter_map(|object| beside.get(&object)).flatten() {
                        sieve.row.set(*slot, cell);
                    }
                    let mut fields = picker.filling(&mut sieve.row);
                    let root = fields.root();
                    let found = records.record(|json, depth| walk(json, &mut fields, root, depth))?;
                    let found = if fields.is_tombstone { Found::Ignored("tombstone") } else { found };
                    // A line that turns out to hold two records no longer tells them apart.
                    if fields.has_unlisted_column
                        || (matches!(found, Found::Record) && last_line.replace(line) == Some(line))
                    {
                        sieve.ask_for_full_listing();
                    }
                    found
                }
            };
            hand_over(found, line, sieve)?;
        }
        Ok(())
    }

    fn digest(&self, input: &Input, digests: &mut Digests) -> Option<Result<()>> {
        Some(self.add_digests(input, digests))
    }
}

#[inline]
fn hand_over(found: Found, line: u64, sieve: &mut Sieve<'_>) -> Result<()> {
    if !matches!(found, Found::Record) {
        sieve.row.forget_row();
    }
    match found {
        Found::Record => sieve.end_row(line)?,
        Found::Ignored(what) => sieve.ignored(line, what),
        Found::Unusable(why) => sieve.unusable(line, why)?,
    }
    Ok(())
}
