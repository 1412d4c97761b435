//! Lists the fields of the records at one place.

use straggler_core::error::{Error, Result};

use super::records::{Found, Next, Records, Target};
use super::walk::walk;
use crate::infer::hints::Examples;
use crate::input::Input;
use crate::selection::Wanted;

/// Field names are gathered from so many records at least.
const SEARCHED: u64 = 1000;

/// Whether the names seen in so many records will do, until a later one shows otherwise.
pub(super) fn has_seen_enough(records: u64, examples: &Examples, wanted: Wanted<'_>) -> bool {
    let is_time_to_ask = records.is_multiple_of(SEARCHED) && (records / SEARCHED).is_power_of_two();
    is_time_to_ask && wanted.is_settled_by(&Vec::from_iter(examples.names().cloned()))
}

#[derive(Default)]
pub(super) struct Listing {
    pub target: Target,
    pub examples: Examples,
    /// The fields of the documents around the records.
    pub beside: Examples,
    pub records: u64,
    /// Whether two begin on one line, so that a line's number would not tell them apart.
    pub shares_lines: bool,
    /// Whether some document has nothing at the target.
    pub has_bare_documents: bool,
    pub first_fault: Option<Error>,
}

impl Listing {
    pub fn of(input: &Input, target: Target, wanted: Wanted<'_>) -> Result<Self> {
        let mut listing = Self { target: target.clone(), ..Self::default() };
        let mut records = Records::new(input, &target)?;
        let mut last_line = None;
        let mut is_enough = false;
        // A document's own fields may follow its records, so it is read to its end.
        while !(is_enough && target == Target::Top)
            && let Some(next) = records.next()?
        {
            let found = match next {
                Next::Record if is_enough => records.record(|json, _| Ok(json.next_skip()?))?,
                Next::Record => records.record(|json, depth| walk(json, &mut listing.examples.lister(), depth))?,
                Next::Beside(leaves) => {
                    leaves.iter().for_each(|leaf| listing.beside.add(&leaf.name, &leaf.text));
                    continue;
                }
                Next::DocumentEnd { is_bare } => {
                    listing.has_bare_documents |= is_bare;
                    continue;
                }
                Next::Other(found) => found,
            };
            match found {
                Found::Record => {
                    listing.records += 1;
                    listing.shares_lines |= last_line.replace(records.line) == Some(records.line);
                    is_enough |= has_seen_enough(listing.records, &listing.examples, wanted);
                }
                Found::Ignored(_) => {}
                Found::Unusable(why) => {
                    _ = listing.first_fault.get_or_insert_with(|| input.error_at(records.line, why))
                }
            }
        }
        Ok(listing)
    }
}
