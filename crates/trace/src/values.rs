//! What the query makes of the events' values, and what that asks of the trace.

use straggler_core::error::{Result, shortened};

use crate::Reading;
use crate::infer::columns;
use crate::infer::hints::Examples;
use crate::options::remedy;
use crate::role::Role;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ValueUse {
    /// They are passed on, if there is a column of them.
    #[default]
    Copied,
    /// The query counts events, so a missing value spoils no row.
    Unused,
    /// The query computes with them.
    Numbers,
    /// The query only tells them apart, so they may be any text.
    Names,
}

/// Fails if the query needs values, and the trace has none.
pub(crate) fn require_column(reading: &Reading<'_>) -> Result<()> {
    let options = reading.options;
    let table = &reading.first;
    if !options.lacks_needed_values(reading.has(Role::Value)) {
        return Ok(());
    }
    let examples = Examples::of(&table.file);
    let has_role = |name: &String, roles: &[Role]| roles.iter().any(|role| table.selection.name(*role) == Some(name));
    let (what, mut columns) = match options.values {
        ValueUse::Names => ("other columns", Vec::from_iter(examples.names())),
        _ => ("columns of numbers", examples.number_columns().collect()),
    };
    columns.retain(|name| !has_role(name, &[Role::EventTime, Role::ArrivalTime, Role::Sequence]));
    // The first is the example, and nobody adds up ids.
    columns.sort_by_key(|name| options.values == ValueUse::Numbers && columns::names_a_counter(name));
    let listed = Vec::from_iter(columns.iter().take(30).map(|name| shortened(name, 200))).join(", ");
    let choices = match columns.first() {
        Some(first) => format!("Name one, as with {}. The {what} are: {listed}", remedy("value", first)),
        None => format!("It has no {what}. To count its events, use the aggregate `count`"),
    };
    Err(table.file.input.error(format!(
        "the aggregate needs a value for each event, and no column is named `value`. {choices}. \
         To take every value for 1, give {}",
        remedy("value", "")
    )))
}
