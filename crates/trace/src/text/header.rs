//! What CSV and a workbook's sheets have in common: a header under any titles, and rows that are no events.

use straggler_core::units::counted;

use crate::batch::Positions;
use crate::format::{Format, Opened};
use crate::infer::time_column::looks_like_time;
use crate::input::Input;
use crate::role::Role;
use crate::selection::Wanted;

/// The header is looked for in so many lines that are not empty.
pub(crate) const SEARCHED: usize = 100;

/// A line or a row that may be the header.
#[derive(Clone)]
pub(crate) struct Header {
    pub names: Vec<String>,
    pub line: u64,
    /// How many lines of text stand above it.
    pub titles: usize,
}

impl Header {
    pub fn new<'a>(cells: impl Iterator<Item = &'a [u8]>, line: u64, titles: usize) -> Self {
        let mut names: Vec<_> = cells.map(name_of).collect();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        Self { names, line, titles }
    }

    /// `format` reads the rows under it.
    pub fn open(self, input: &Input, format: impl Format + 'static, place: &'static str) -> Opened {
        let Self { names, line, titles } = self;
        let note = (titles > 0)
            .then(|| format!("the header is {place} {line}, under {} of other text", counted(titles as u64, place)));
        Opened { header_line: Some(line), notes: Vec::from_iter(note), ..Opened::new(input, format, names, place) }
    }

    /// A file that starts with a row has its columns named by their positions.
    pub fn open_as_row(self, input: &Input, format: impl Format + 'static, place: &'static str) -> Opened {
        let names = (1..=self.names.len()).map(|position| position.to_string()).collect();
        let notes = vec!["there is no header, so each column is named by its position".into()];
        Opened { notes, ..Opened::new(input, format, names, place) }
    }

    /// Whether the two times are asked for by position, and it has times or numbers there.
    pub fn is_asked_for_as_row(&self, wanted: Wanted<'_>) -> bool {
        let has_time = |given: &Option<String>| {
            let position = given.as_ref().and_then(|name| name.parse::<usize>().ok()?.checked_sub(1));
            let cell = position.and_then(|position| self.names.get(position));
            cell.is_some_and(|cell| cell.contains(|c: char| c.is_ascii_digit()))
        };
        Role::TIMES.iter().all(|&role| has_time(&wanted.options.columns[role])) && !wanted.is_among(&self.names)
    }

    /// Where no line has all that is wanted, the one that is greatest in this has the names that the user needs to see.
    pub fn likeness(&self, wanted: Wanted<'_>) -> impl Ord + use<> {
        // A date in an unknown spelling may be split into more cells than the header has.
        let figures = self.names.iter().filter(|name| name.starts_with(|c: char| c.is_ascii_digit())).count();
        (wanted.times_among(&self.names), !self.has_dates(), 2 * figures <= self.names.len(), self.names.len())
    }

    pub fn looks_like_row(&self, wanted: Wanted<'_>) -> bool {
        self.has_dates() && wanted.times_among(&self.names) == 0
    }

    fn has_dates(&self) -> bool {
        self.names.iter().any(|name| looks_like_time(name, None))
    }
}

fn name_of(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').into()
}

/// The columns of a file, and which of them are read.
pub(crate) struct Body<'a> {
    pub names: &'a [String],
    pub positions: Positions,
}

impl Body<'_> {
    /// What a row is, if it is no event. `cell` gives one for each name.
    pub fn other_than_event<'c>(&self, cell: impl Fn(usize) -> &'c [u8]) -> Option<&'static str> {
        let is_name = |(position, name): (usize, &String)| name_of(cell(position)).eq_ignore_ascii_case(name);
        if self.positions[0].is_some_and(|time| cell(time).first().is_some_and(u8::is_ascii_digit))
            && !self.is_comment(cell(0))
        {
            None
        } else if self.names.iter().enumerate().all(is_name) {
            Some("repeated header")
        } else {
            self.is_comment(cell(0)).then_some("comment")
        }
    }

    /// Unless the first column is a time, a row may start with a name such as `#general`.
    pub fn is_comment(&self, start: &[u8]) -> bool {
        // A spreadsheet writes `#N/A`, `#REF!` and their kin where it could not work out a cell.
        let word = start.split(|byte| b",;\t| ".contains(byte)).next().unwrap_or_default();
        let is_failed_cell =
            word == b"#N/A" || (matches!(word, [_, _, .., b'!' | b'?']) && word.to_ascii_uppercase() == word);
        start.starts_with(b"#") && self.positions[..2].contains(&Some(0)) && !is_failed_cell
    }
}
