//! Takes off the apostrophes that Straggler's own CSV files put before names such as `=b`.

use straggler_core::stream::{Keys, Names, Row, Stream};

use crate::table::{is_formula, plain_text};

/// Whether these are the columns of an export or of `events.csv`.
pub(crate) fn is_own_header(names: &[String]) -> bool {
    names.windows(3).any(|names| names == ["source", "key", "value"])
}

/// The plain names, in the same order. `None` unless the column was written with apostrophes.
///
/// A column that has a bare `=b` was not, and its `'=b` is another name. So no two names of a column become one.
fn unguarded<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Option<Names> {
    let is_guarded = names.clone().any(|name| plain_text(name) != name) && !names.clone().any(is_formula);
    is_guarded.then(|| names.map(plain_text).collect())
}

/// Gives whether there were any. The first `listed` sources are from the scenario, and stand as they are.
pub(crate) fn remove(stream: &mut Stream, listed: usize) -> bool {
    let keys = unguarded(stream.keys.named().iter());
    let ids = unguarded(stream.id_names.iter());
    let (known, found) = stream.schema.sources.split_at(listed);
    let sources = unguarded(found.iter().map(String::as_str));
    let had_any = keys.is_some() || ids.is_some() || sources.is_some();
    if let Some(sources) = sources {
        // A source that was found under its guarded name may also be listed under its plain one.
        let mut all: Names = known.iter().map(String::as_str).collect();
        let numbers: Vec<u32> = (0..listed as u32).chain(sources.iter().map(|name| all.intern(name))).collect();
        stream.rows = stream.rows.iter().map(|row| Row { source: numbers[row.source as usize], ..row }).collect();
        stream.heartbeats.iter_mut().for_each(|mark| mark.source = numbers[mark.source as usize]);
        stream.schema.sources = all.iter().map(Into::into).collect();
    }
    if let Some(keys) = keys {
        stream.keys = Keys::from(keys);
    }
    if let Some(ids) = ids {
        stream.id_names = ids;
    }
    had_any
}
