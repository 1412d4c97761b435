//! The files of a dataset, each with its wanted columns, for every pass over them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::dataset::{Dataset, Part, Places};
use super::format::{Opened, Visited};
use super::json::Page;
use super::options::{self, Options, ROLES};
use super::selection::{Selection, Wanted};
use super::sieve::Visitor;
use super::{apostrophes, collect, columns};
use crate::error::{Error, Result, quoted};
use crate::parallel;

/// A file of the dataset, and its wanted columns.
pub(super) struct Table {
    pub file: Opened,
    pub selection: Selection,
}

impl Table {
    /// `None` for a file that has not even the names of columns, as JSON with no records has not.
    fn open(dataset: &Dataset, part: &Part, options: &Options, page: Option<&Page>) -> Result<Option<Self>> {
        let open = || {
            let file = part.open(options, page)?;
            if file.names.is_empty() {
                return Ok(None);
            }
            let selection = Wanted { options, partitions: &part.partitions }.select(&file)?;
            Ok(Some(Self { file, selection }))
        };
        open().map_err(|error: Error| match dataset.parts.len() {
            1 => error,
            _ => error.and(
                "If this file is no part of the trace, choose the files with a glob such as 'parts/*.parquet'. \
                 If it has other columns than the rest, give it a [[trace]] of its own in a scenario",
            ),
        })
    }
}

/// What all passes over a trace know.
pub(super) struct Reading<'a> {
    pub dataset: &'a Dataset,
    pub options: &'a Options,
    /// The first file that has columns, and its position. The others must be like it.
    pub first: Arc<Table>,
    position: usize,
    pub places: Places,
    /// Whether the file may come from where 1.234 is a thousand and more.
    pub may_group_with_points: bool,
}

impl<'a> Reading<'a> {
    pub fn new(dataset: &'a Dataset, options: &'a Options) -> Result<Self> {
        let mut failure = None;
        for (position, part) in dataset.parts.iter().enumerate() {
            match Table::open(dataset, part, options, None) {
                Ok(Some(first)) => {
                    let places = Places::new(dataset, first.file.place);
                    let may_group_with_points = first.file.separator == Some(b';');
                    return Ok(Self { dataset, options, first: first.into(), position, places, may_group_with_points });
                }
                Ok(None) => {}
                // It is opened again, once a fuller page has shown their form.
                Err(error) if part.may_be_short_page() => _ = failure.get_or_insert(error),
                Err(error) => return Err(error),
            }
        }
        let empty = || Error::input("it is empty, so there are no events. Export some").within(&dataset.name);
        Err(failure.unwrap_or_else(empty))
    }

    pub fn table(&self, position: usize) -> Result<Option<Arc<Table>>> {
        if position == self.position {
            return Ok(Some(Arc::clone(&self.first)));
        }
        let (part, page) = (&self.dataset.parts[position], self.first.file.page.as_ref());
        Ok(Table::open(self.dataset, part, self.options, page)?.map(Arc::new))
    }

    pub fn visit(&self, visitor: &mut dyn Visitor) -> Result<Visited> {
        for position in 0..self.dataset.parts.len() {
            let Some(table) = self.table(position)? else {
                visitor.ignored(Places::base(position), "eventless file");
                continue;
            };
            match self.check_alike(&table) {
                Err(_) if !self.options.lists_all_fields => return Ok(Visited::NeedsFullListing),
                checked => checked?,
            }
            let visited = table.file.visit(&table.selection, visitor, Places::base(position))?;
            table.file.input.encoding.note().into_iter().for_each(|note| visitor.note(note));
            if visited != Visited::All {
                return Ok(visited);
            }
        }
        Ok(Visited::All)
    }

    fn check_alike(&self, table: &Table) -> Result<()> {
        let names = |role: usize| [&self.first, table].map(|table| table.selection.name(role));
        let differs =
            |&role: &usize| names(role).map(|name| name.map(columns::plain)).windows(2).any(|two| two[0] != two[1]);
        let Some(role) = (0..ROLES.len()).find(differs) else { return Ok(()) };
        let [there, here] = names(role).map(|name| name.map_or("no column".into(), quoted));
        let remedy = if role < 2 {
            "Rename one, or give each a [[trace]] of its own in a scenario".into()
        } else {
            format!("Make them agree, or give {}", options::remedy(ROLES[role], ""))
        };
        Err(table.file.input.error(format!(
            "it has {here} for `{}`, but {} has {there}. {remedy}",
            ROLES[role], self.first.file.input.name
        )))
    }

    /// Collects the rows, and meanwhile works out the SHA-256 of the files.
    pub fn collect(&self, collector: &mut collect::Collector<'_>) -> Result<(Visited, String)> {
        let is_given_up = AtomicBool::new(false);
        let collect = || {
            let visited = self.visit(collector);
            is_given_up.store(!matches!(visited, Ok(Visited::All)), Relaxed);
            visited
        };
        let has_hash = !self.options.skips_hash && !self.dataset.is_frame();
        let (visited, sha256) = parallel::join(collect, || has_hash.then(|| self.dataset.sha256(&is_given_up)));
        Ok((visited?, sha256.transpose()?.unwrap_or_default()))
    }

    pub fn has(&self, role: options::Role) -> bool {
        self.first.selection.name(role as usize).is_some()
    }

    pub fn name(&self, role: usize) -> &str {
        self.first.selection.name(role).unwrap_or(ROLES[role])
    }

    pub fn has_one_time(&self) -> bool {
        self.first.selection.has_one_time()
    }

    /// Whether Straggler may have written it.
    pub fn may_be_own_csv(&self) -> bool {
        self.first.file.separator.is_some() && apostrophes::is_own_header(&self.first.file.names)
    }

    pub fn column(&self, role: usize) -> String {
        quoted(self.name(role))
    }

    pub fn error(&self, line: u64, message: impl std::fmt::Display) -> Error {
        self.places.error(line, message)
    }

    pub fn error_in_all(&self, message: String) -> Error {
        Error::input(message).within(&self.dataset.name)
    }

    pub fn unusable(&self, line: u64, why: &str) -> Error {
        self.error(line, format!("{why}, or skip and count such rows with {}", options::remedy("bad_rows", "skip")))
    }
}
