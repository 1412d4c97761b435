//! JSON in all its forms. The columns are the fields of the records, and those that stand beside them in a document.
//!
//! To list the fields of every record would double the time. So the first records are listed, and the others are watched
//! as they are read. If one has a field that should have had a role, all are listed and the reading starts again.

mod arrays;
mod layout;
mod listing;
mod prefixed;
mod records;
mod rows;
mod walk;

pub(crate) use arrays::{is_of_an_item, refuse_first_items};
use indexmap::IndexSet;
use listing::Listing;
pub(crate) use prefixed::{is_prefixed, open as open_prefixed};
use records::Target;
use rows::Json;
use straggler_core::error::{Result, quoted};
pub(crate) use walk::{Fields, Lister, Picker, walk_field};

use crate::format::Opened;
use crate::infer::columns;
use crate::input::Input;
use crate::selection::Wanted;
use crate::text::lines::Lines;

pub(crate) fn starts_as_json(input: &Input) -> Result<bool> {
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
pub(crate) struct Page {
    records: String,
    beside: Vec<String>,
    /// The columns after so many stand beside the records.
    pub own_columns: usize,
}

pub(crate) fn open(input: &Input, wanted: Wanted<'_>) -> Result<Opened> {
    let listing = match wanted.options.records.as_deref() {
        Some("") => Listing::of(input, Target::Top, wanted)?,
        Some(path) => arrays::named(input, path, wanted)?,
        None => arrays::find(input, wanted)?,
    };
    opened(input, listing, wanted)
}

/// `None` unless the file is a document like `page`.
pub(crate) fn open_like(input: &Input, page: &Page, wanted: Wanted<'_>) -> Option<Opened> {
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
    let format = Json { target, counts_records: shares_lines };
    let file =
        Opened::new(input, format, examples.names().cloned().collect(), if shares_lines { "record" } else { "line" });
    Ok(Opened { examples: Some(examples), notes, page, ..file })
}
