//! When a column is not found: a look at the first rows, for the fields inside JSON text and for those that hold times.

use std::mem::replace;
use std::ops::ControlFlow;

use indexmap::IndexMap;
use straggler_core::error::{quoted, shortened, suggest};

use crate::batch::{Batch, SLOTS};
use crate::format::Opened;
use crate::infer::columns::{self, Miss, VacantRoles};
use crate::infer::number::{Decimal, is_missing};
use crate::infer::time_column::{is_zero, looks_like_time};
use crate::options::{Options, remedy};
use crate::role::Role;
use crate::selection::Selection;
use crate::text::json::{self, Fields, Lister};

const ROWS: usize = 1000;
const MOST_COLUMNS: usize = 2000;
const MOST_NAMES: usize = 10_000;
const CELLS: usize = 10;

/// The names of a file's fields, each with its first few cells.
#[derive(Default, Clone)]
pub(crate) struct Examples {
    cells: IndexMap<String, Vec<String>>,
    /// The steps to each field of JSON whose name has a dot.
    paths: IndexMap<String, Vec<String>>,
}

impl Examples {
    /// What adds the fields of JSON.
    pub fn lister(&mut self) -> impl Fields {
        Lister::new(|name, step_ends, text| {
            let known = self.cells.len();
            self.add(name, text);
            if self.cells.len() > known && name.contains('.') {
                let step = |start: &mut usize, &end: &usize| Some(name.get(replace(start, end + 1)..end)?.into());
                self.paths.insert(name.into(), step_ends.iter().scan(0, step).collect());
            }
        })
    }

    pub fn add(&mut self, name: &str, cell: &[u8]) {
        if !self.cells.contains_key(name)
            && (self.cells.len() < MOST_NAMES || VacantRoles::OPTIONAL.would_take(name.as_bytes()))
        {
            self.cells.insert(name.into(), Vec::new());
        }
        if let Some(cells) = self.cells.get_mut(name).filter(|cells| cells.len() < CELLS) {
            let text = String::from_utf8_lossy(cell);
            cells.extend(
                Some(text.trim()).filter(|text| !is_missing(text) && !is_zero(text)).map(|text| shortened(text, 100)),
            );
        }
    }

    /// Adds those of `others` that are new and wanted.
    pub fn extend(&mut self, others: Self, is_wanted: impl Fn(&String) -> bool) {
        for (name, cells) in others.cells.into_iter().filter(|(name, _)| is_wanted(name)) {
            self.cells.entry(name).or_insert(cells);
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.cells.keys()
    }

    /// The first few of a field's cells that are neither missing nor zero.
    pub fn cells(&self, name: &str) -> &[String] {
        self.cells.get(name).map_or(&[], Vec::as_slice)
    }

    /// The steps to a field. One that stands beside the records is taken to have no dot in a step.
    pub fn path(&self, name: &str) -> Vec<String> {
        self.paths.get(name).cloned().unwrap_or_else(|| name.split('.').map(Into::into).collect())
    }

    /// What cannot be read gives no examples. It is refused later, if it is wanted.
    pub fn of(file: &Opened) -> Self {
        if let Some(known) = &file.examples {
            return known.clone();
        }
        let mut examples = Self::default();
        let readable = (0..file.names.len()).filter(|position| !file.unreadable.contains(position));
        for positions in Vec::from_iter(readable.take(MOST_COLUMNS)).chunks(SLOTS) {
            let selection = Selection::of_columns(&file.names, positions.iter().copied().map(Some));
            let mut lister = examples.lister();
            let mut rows = 0;
            let mut sample = |batch: &Batch<'_>| {
                for (slot, &position) in positions.iter().enumerate() {
                    for row in 0..batch.len().min(ROWS) {
                        let _ = json::walk_field(&mut lister, &file.names[position], &batch.text(row, slot));
                    }
                }
                rows += batch.len();
                if rows >= ROWS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let _ = file.visit(&selection, &mut sample, 0);
        }
        examples
    }

    /// The fields in which most cells are numbers.
    pub fn number_columns(&self) -> impl Iterator<Item = &String> {
        let is_number = |cell: &&String| Decimal::BOTH.iter().any(|mark| mark.normalise(cell).is_some());
        self.cells
            .iter()
            .filter(move |(_, cells)| cells.iter().filter(is_number).count() * 2 > cells.len())
            .map(|(name, _)| name)
    }

    /// The fields in which most cells look like dates.
    pub fn time_columns(&self, options: &Options) -> Vec<String> {
        let holds_times = |(name, cells): &(&String, &Vec<String>)| {
            let times = cells.iter().filter(|cell| looks_like_time(cell, options.time_format.as_deref()));
            // The first item of an array stands for the others.
            let is_later_item = name.split('.').skip(1).any(|step| step.parse().is_ok_and(|index: u64| index > 0));
            times.count() * 2 > cells.len() && !columns::names_a_counter(name) && !is_later_item
        };
        self.cells.iter().filter(holds_times).map(|(name, _)| name.clone()).collect()
    }
}

/// Why the columns were not found, and what there is to choose from.
pub(crate) fn explain(miss: &Miss, names: &[String], times: &[String]) -> String {
    let (key, wanted) = match miss {
        Miss::Absent { key, wanted } => (*key, wanted),
        Miss::Other(why) => return why.clone(),
    };
    let listed = |names: &[String]| Vec::from_iter(names.iter().map(|name| shortened(name, 200))).join(", ");
    let choices = match times {
        _ if !Role::TIMES.map(Role::key).contains(&key) => suggest(wanted, names),
        [] => format!("No column looks like dates. {}", suggest(wanted, names)),
        [only] => format!(
            "Only {} looks like dates, and a trace needs two times: when each event happened, and when it arrived",
            quoted(only)
        ),
        _ => format!("The columns that hold times are: {}", listed(times)),
    };
    let example = if key == "where" { "COLUMN=VALUE" } else { "COLUMN" };
    format!("there is no column {}. Name the right one with {}. {choices}", quoted(wanted), remedy(key, example))
}
