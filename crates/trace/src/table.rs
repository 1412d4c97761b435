//! CSV as Straggler writes it.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

/// Whether a spreadsheet would run this text.
pub fn is_formula(text: &str) -> bool {
    (text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']))
        && !text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// Users' text as a cell. A formula gets an apostrophe, which makes it text: `=b` becomes `'=b`.
///
/// `'=b` gets one too, or the two could not be told apart.
pub fn text(text: &str) -> Cow<'_, str> {
    if is_formula(text.trim_start_matches('\'')) { format!("'{text}").into() } else { text.into() }
}

/// The opposite of [`text`].
pub fn plain_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest.trim_start_matches('\''))).unwrap_or(cell)
}

/// A number with all its digits, or an empty cell.
pub fn number(number: Option<f64>) -> String {
    match number {
        Some(number) if number != 0.0 && !(1e-7..1e18).contains(&number.abs()) => format!("{number:e}"),
        Some(number) => (number + 0.0).to_string(),
        None => String::new(),
    }
}

/// The csv crate cannot be told to quote a cell for the spaces around it, which are lost without quotes.
pub struct Table<W: Write>(BufWriter<W>);

impl<W: Write> Table<W> {
    pub fn new(sink: W) -> Self {
        Self(BufWriter::new(sink))
    }

    pub fn row<S: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = S>) -> io::Result<()> {
        for (position, cell) in cells.into_iter().enumerate() {
            let cell = cell.as_ref();
            if position > 0 {
                self.0.write_all(b",")?;
            }
            if cell.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r')) || cell.trim().len() < cell.len() {
                write!(self.0, "\"{}\"", cell.replace('"', "\"\""))?;
            } else {
                self.0.write_all(cell.as_bytes())?;
            }
        }
        self.0.write_all(b"\n")
    }

    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(io::IntoInnerError::into_error)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let cells = ["=1+1", " @SUM(A1)", "-2+3", "-inf", "-5", "a=b", "'=b", "'b"].map(text);
        assert_eq!(cells, ["'=1+1", "' @SUM(A1)", "'-2+3", "'-inf", "-5", "a=b", "''=b", "'b"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]
        #[test]
        fn any_text_comes_back_through_the_csv_crate(texts in prop::collection::vec("['=\\-5a ,\"\n\t]{0,4}", 2..4)) {
            let mut table = Table::new(Vec::new());
            table.row(texts.iter().map(|each| text(each))).unwrap();
            let bytes = table.finish().unwrap();
            let record = csv::ReaderBuilder::new().has_headers(false).from_reader(&bytes[..]).records().next().unwrap().unwrap();
            prop_assert!(!record.iter().any(is_formula));
            prop_assert_eq!(record.iter().map(plain_text).collect::<Vec<_>>(), texts);
        }
    }
}
