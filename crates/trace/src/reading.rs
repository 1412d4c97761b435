//! The files of a dataset, each with its wanted columns, for every pass over them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use straggler_core::error::{Error, Result, quoted};
use straggler_host::parallel;

use crate::dataset::{Dataset, DatasetFile, Places};
use crate::format::{Opened, Visited};
use crate::infer::columns;
use crate::options::Options;
use crate::role::Role;
use crate::selection::{Selection, Wanted};
use crate::sink::Visitor;
use crate::text::apostrophes;
use crate::text::json::Page;
use crate::{collect, options};

/// A file of the dataset, and its wanted columns.
pub(crate) struct SelectedFile {
    pub file: Opened,
    pub selection: Selection,
}

impl SelectedFile {
    /// `None` for a file that has not even the names of columns, as JSON with no records has not.
    fn open(dataset: &Dataset, part: &DatasetFile, options: &Options, page: Option<&Page>) -> Result<Option<Self>> {
        let open = || {
            let file = part.open(options, page)?;
            if file.names.is_empty() {
                return Ok(None);
            }
            let selection = Wanted { options, partitions: &part.partitions }.select(&file)?;
            Ok(Some(Self { file, selection }))
        };
        open().map_err(|error: Error| match dataset.files.len() {
            1 => error,
            _ => error.and(
                "If this file is no part of the trace, choose the files with a glob such as 'parts/*.parquet'. \
                 If it has other columns than the rest, give it a [[trace]] of its own in a scenario",
            ),
        })
    }
}

/// What all passes over a trace know.
pub(crate) struct Reading<'a> {
    pub dataset: &'a Dataset,
    pub options: &'a Options,
    /// The first file that has columns, and its position. The others must be like it.
    pub first: Arc<SelectedFile>,
    pub position: usize,
    pub places: Places,
}

impl<'a> Reading<'a> {
    pub fn new(dataset: &'a Dataset, options: &'a Options) -> Result<Self> {
        let mut failure = None;
        for (position, part) in dataset.files.iter().enumerate() {
            match SelectedFile::open(dataset, part, options, None) {
                Ok(Some(first)) => {
                    let places = Places::new(dataset, first.file.place);
                    return Ok(Self { dataset, options, first: first.into(), position, places });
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

    /// What was inferred in finding the files and their columns.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = [&self.dataset.notes[..], &self.first.file.notes].concat();
        if self.has_one_time() && self.options.columns[Role::ArrivalTime].is_none() {
            notes.push("there is no arrival time, so each event arrives at its own time plus the added delay".into());
        }
        for role in Role::TIMES.into_iter().filter(|&role| role == Role::EventTime || !self.has_one_time()) {
            if self.options.columns[role].is_none() && self.name(role) != role.key() {
                notes.push(format!("{} is taken for the {}", self.column(role), role.key().replace('_', " ")));
            }
        }
        notes
    }

    pub fn table(&self, position: usize) -> Result<Option<Arc<SelectedFile>>> {
        if position == self.position {
            return Ok(Some(Arc::clone(&self.first)));
        }
        let part = &self.dataset.files[position];
        let page = self.first.file.page.as_ref();
        Ok(SelectedFile::open(self.dataset, part, self.options, page)?.map(Arc::new))
    }

    pub fn visit(&self, visitor: &mut dyn Visitor) -> Result<Visited> {
        for position in 0..self.dataset.files.len() {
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

    fn check_alike(&self, table: &SelectedFile) -> Result<()> {
        let names = |role: Role| [&self.first, table].map(|table| table.selection.name(role));
        let differs = |&role: &Role| {
            let [there, here] = names(role).map(|name| name.map(columns::plain));
            there != here
        };
        let Some(role) = Role::ALL.into_iter().find(differs) else { return Ok(()) };
        let [there, here] = names(role).map(|name| name.map_or("no column".into(), quoted));
        let remedy = if role.is_time() {
            "Rename one, or give each a [[trace]] of its own in a scenario".into()
        } else {
            format!("Make them agree, or give {}", options::remedy(role.key(), ""))
        };
        Err(table.file.input.error(format!(
            "it has {here} for `{}`, but {} has {there}. {remedy}",
            role.key(),
            self.first.file.input.name
        )))
    }

    /// Collects the rows, and meanwhile works out the SHA-256 of the files.
    pub fn collect(&self, collector: &mut collect::Collector<'_>) -> Result<(Visited, Option<String>)> {
        let is_given_up = AtomicBool::new(false);
        let collect = || {
            let visited = self.visit(collector);
            is_given_up.store(!matches!(visited, Ok(Visited::All)), Relaxed);
            visited
        };
        let has_hash = self.options.purpose.needs_hash() && !self.dataset.is_frame();
        let (visited, sha256) = parallel::join(collect, || has_hash.then(|| self.dataset.sha256_unless(&is_given_up)));
        Ok((visited?, sha256.transpose()?))
    }

    pub fn has(&self, role: Role) -> bool {
        self.first.selection.name(role).is_some()
    }

    pub fn name(&self, role: Role) -> &str {
        self.first.selection.name(role).unwrap_or(role.key())
    }

    pub fn has_one_time(&self) -> bool {
        self.first.selection.has_one_time()
    }

    /// Whether Straggler may have written it.
    pub fn may_be_own_csv(&self) -> bool {
        self.first.file.separator.is_some() && apostrophes::is_own_header(&self.first.file.names)
    }

    pub fn column(&self, role: Role) -> String {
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
