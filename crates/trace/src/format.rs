//! Tells a file's format by its contents, whatever it is called, and opens it.

use straggler_core::error::Result;

use crate::foreign;
use crate::infer::hints::Examples;
use crate::input::Input;
use crate::options::remedy;
use crate::reading::SelectedFile;
use crate::repeats::Digests;
use crate::selection::{Selection, Wanted};
use crate::sink::{RowSink, Visitor};
use crate::text::delimited::Delimited;
use crate::text::json;
use crate::text::lines::Lines;

pub(crate) const PARQUET: &[u8] = b"PAR1";
pub(crate) const ARROW_FILE: &[u8] = b"ARROW1\0\0";
pub(crate) const ARROW_STREAM: &[u8] = &[0xff; 4];
pub(crate) const ZIP: &[u8] = b"PK\x03\x04";

pub(crate) fn is_binary(head: &[u8]) -> bool {
    [PARQUET, ARROW_FILE, ARROW_STREAM, ZIP].iter().any(|magic| head.starts_with(magic))
}

pub(crate) trait Format: Send + Sync {
    /// Hands the rows to `sink`, from the first, until they end or it is done.
    fn visit(&self, file: &Opened, sink: &mut RowSink<'_>) -> Result<()>;

    /// Adds all the cells of the wanted rows. Visits will do, if the file's names are those of all its columns.
    fn digest(&self, table: &SelectedFile, digests: &mut Digests) -> Result<()> {
        digests.add_columns(table)
    }
}

/// How a visit has ended.
#[derive(PartialEq)]
pub(crate) enum Visited {
    All,
    /// The visitor has seen enough.
    Enough,
    /// The file has to be opened again, with the fields of all its records listed.
    NeedsFullListing,
}

/// A file whose columns are known.
pub(crate) struct Opened {
    pub input: Input,
    pub format: Box<dyn Format>,
    pub names: Vec<String>,
    /// For a file with structs, the steps to each column.
    pub paths: Vec<Vec<String>>,
    /// What its rows are counted as in messages.
    pub place: &'static str,
    /// The separator, if it is CSV or its kin.
    pub separator: Option<u8>,
    pub header_line: Option<u64>,
    /// The positions of columns that cannot be read, such as those of lists.
    pub unreadable: Vec<usize>,
    /// The first cells, if the format had to read them to learn the names.
    pub examples: Option<Examples>,
    /// Its form, if it is a JSON document.
    pub page: Option<json::Page>,
    pub notes: Vec<String>,
}

struct Empty;

impl Format for Empty {
    fn visit(&self, _: &Opened, _: &mut RowSink<'_>) -> Result<()> {
        Ok(())
    }
}

impl Opened {
    pub fn new(input: &Input, format: impl Format + 'static, names: Vec<String>, place: &'static str) -> Self {
        Self {
            input: input.clone(),
            format: Box::new(format),
            names,
            paths: Vec::new(),
            place,
            separator: None,
            header_line: None,
            unreadable: Vec::new(),
            examples: None,
            page: None,
            notes: Vec::new(),
        }
    }

    /// A file that has not even the names of columns.
    pub fn empty(input: &Input) -> Self {
        Self::new(input, Empty, Vec::new(), "line")
    }

    pub fn open(input: &Input, wanted: Wanted<'_>) -> Result<Self> {
        let head = input.head()?;
        if is_binary(&head) {
            return open_binary(input, &head, wanted);
        }
        foreign::refuse(input)?;
        if Lines::head(input)?.iter().take(4).any(|byte| *byte == 0) {
            return Err(input.error(format!(
                "it starts with zero bytes, as text does not. If it is UTF-16 with no byte-order mark, give {} or `utf-16be`",
                remedy("encoding", "utf-16le")
            )));
        }
        if json::starts_as_json(input)? {
            return json::open(input, wanted);
        }
        let delimited = Delimited::open(input, wanted);
        if delimited.as_ref().is_ok_and(|file| file.header_line.is_some() && wanted.times_among(&file.names) == 2) {
            return delimited;
        }
        json::open_prefixed(input, wanted)?.map_or(delimited, Ok)
    }

    pub fn visit(&self, selection: &Selection, visitor: &mut dyn Visitor, base: u64) -> Result<Visited> {
        let mut sink = RowSink::new(selection, visitor, base);
        if let Some(&position) = sink.positions.iter().flatten().find(|position| self.unreadable.contains(position)) {
            return Err(self.input.error(format!(
                "the column {} holds lists, or other things that are no time, number or name. Choose another",
                straggler_core::error::quoted(&self.names[position])
            )));
        }
        let visited = self.format.visit(self, &mut sink);
        // The rows before a fault come first: they may hold an earlier one.
        sink.flush()?;
        match sink.is_done {
            true if sink.needs_full_listing => Ok(Visited::NeedsFullListing),
            true => Ok(Visited::Enough),
            false => visited.map(|()| Visited::All),
        }
    }
}

#[cfg(feature = "files")]
fn open_binary(input: &Input, head: &[u8], wanted: Wanted<'_>) -> Result<Opened> {
    use crate::typed;
    if head.starts_with(PARQUET) {
        typed::parquet::open(input)
    } else if head.starts_with(ZIP) {
        typed::workbook::open(input, wanted)
    } else {
        typed::arrow_file::open(input, head.starts_with(ARROW_FILE))
    }
}

#[cfg(not(feature = "files"))]
fn open_binary(input: &Input, _: &[u8], _: Wanted<'_>) -> Result<Opened> {
    Err(input.error("only the `straggler` command reads Parquet, Arrow and Excel files. Save it as CSV"))
}
