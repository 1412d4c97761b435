//! One sheet of a workbook. A number stays a number, and a merged cell stands in every row that it spans.

use std::collections::BTreeMap;
use std::ops::Range;

use calamine::{DataRef, Dimensions, Xlsx};
use straggler_core::error::{Result, quoted};
use straggler_core::time::{DAY, MILLISECOND};

use crate::batch::{holds_names, without_mark};
use crate::format::{Format, Opened};
use crate::infer::date;
use crate::input::{Input, InputReader, Parsed, check_unpacked};
use crate::role::Role;
use crate::selection::Wanted;
use crate::sink::RowSink;
use crate::text::header::{Body, Header, SEARCHED};

/// A sheet has no more columns than this.
const MOST_COLUMNS: u32 = 1 << 14;

/// Rows and columns count from 0.
struct Cell {
    row: u32,
    column: u32,
    /// Where it is spelt out in the sheet's text.
    text: Range<usize>,
    is_number: bool,
}

#[derive(Default)]
pub(crate) struct Sheet {
    text: Vec<u8>,
    /// Those that are not empty, in order. A whole grid would take memory for every empty cell too.
    cells: Vec<Cell>,
    merged: Vec<Dimensions>,
    /// The rows that stand above the events.
    rows_above: u64,
}

impl Sheet {
    pub fn read(workbook: &mut Xlsx<InputReader>, name: &str, packed: u64) -> Parsed<Self> {
        let mut sheet = Self { merged: workbook.merge_cells_by_sheet_name(name)?, ..Self::default() };
        let mut cells = workbook.worksheet_cells_reader(name)?;
        while let Some(cell) = cells.next_cell()? {
            let ((row, column), text) = (cell.get_position(), spelt(cell.get_value()));
            if column >= MOST_COLUMNS || sheet.cells.last().is_some_and(|last| (last.row, last.column) >= (row, column))
            {
                return Err("its cells are out of order".into());
            }
            // Nobody sees the spaces around a cell, and saved as CSV it would lose them.
            let text = text.trim();
            if !text.is_empty() {
                let start = sheet.text.len();
                sheet.text.extend(text.as_bytes());
                check_unpacked(sheet.text.len() as u64, packed)?;
                let is_number = matches!(cell.get_value(), DataRef::Float(_));
                sheet.cells.push(Cell { row, column, text: start..sheet.text.len(), is_number });
            }
        }
        Ok(sheet)
    }

    /// The header is the first row in which all that is wanted can be found. If there is none, it is the likeliest.
    pub fn open(self, input: &Input, wanted: Wanted<'_>) -> Opened {
        let header = |(titles, row)| self.header(row, titles);
        let rows = Vec::from_iter(self.rows().take(SEARCHED).enumerate().map(header));
        let likeliest =
            || rows.iter().rev().max_by_key(|row| row.likeness(wanted)).filter(|row| !row.looks_like_row(wanted));
        let Some(first) = rows.first() else { return Opened::empty(input) };
        match rows.iter().find(|row| wanted.is_among(&row.names)).or_else(likeliest) {
            Some(header) if !first.is_asked_for_as_row(wanted) => {
                header.clone().open(input, Self { rows_above: header.line, ..self }, "row")
            }
            _ => first.clone().open_as_row(input, self, "row"),
        }
    }

    /// A header is as tall as its tallest merged cell, and a column's name is the lowest in it.
    fn header(&self, row: &[Cell], titles: usize) -> Header {
        let top = row[0].row;
        let bottom =
            self.merged.iter().filter(|area| area.start.0 == top).fold(top, |bottom, area| bottom.max(area.end.0));
        let rest = &self.cells[self.cells.partition_point(|cell| cell.row < top)..];
        let mut names = Vec::new();
        for cell in rest.iter().take_while(|cell| cell.row <= bottom) {
            names.resize(names.len().max(cell.column as usize + 1), &[][..]);
            names[cell.column as usize] = self.text_of(cell);
        }
        Header::new(names.into_iter(), u64::from(bottom) + 1, titles)
    }

    fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|a, b| a.row == b.row)
    }

    fn text_of(&self, cell: &Cell) -> &[u8] {
        &self.text[cell.text.clone()]
    }

    fn text_at(&self, row: &[Cell], column: usize) -> &[u8] {
        find(row, (row[0].row, column as u32)).map_or(&[], |cell| self.text_of(cell))
    }

    /// The merged cells under the header that reach into a column, by their first rows.
    fn merged_in(&self, column: usize) -> BTreeMap<u32, &Dimensions> {
        let spans = |area: &&Dimensions| (area.start.1..=area.end.1).contains(&(column as u32));
        let areas = self.merged.iter().filter(|area| u64::from(area.start.0) >= self.rows_above).filter(spans);
        areas.map(|area| (area.start.0, area)).collect()
    }
}

fn find(cells: &[Cell], place: (u32, u32)) -> Option<&Cell> {
    cells.binary_search_by_key(&place, |cell| (cell.row, cell.column)).ok().map(|found| &cells[found])
}

impl Format for Sheet {
    fn visit(&self, Opened { names, .. }: &Opened, sink: &mut RowSink<'_>) -> Result<()> {
        let body = Body { names, positions: sink.positions };
        let merged = body.positions.map(|column| column.map(|column| self.merged_in(column)).unwrap_or_default());
        for row in self.rows().skip_while(|row| u64::from(row[0].row) < self.rows_above) {
            let index = row[0].row;
            let line = u64::from(row[0].row) + 1;
            if let Some(what) = body.other_than_event(|column| self.text_at(row, column)) {
                sink.ignored(line, what);
                continue;
            }
            let mut shared_amount = None;
            for (slot, column) in body.positions.into_iter().enumerate() {
                let Some(column) = column else { continue };
                let area =
                    merged[slot].range(..=index).next_back().map(|(_, area)| area).filter(|area| area.end.0 >= index);
                let is_amount =
                    sink.selection.has_amounts && matches!(Role::of_slot(slot), Some(Role::Value | Role::Volume));
                if is_amount && area.is_some_and(|area| area.start.0 < index) {
                    shared_amount = Some(&names[column]);
                }
                match area.map_or_else(|| find(row, (index, column as u32)), |area| find(&self.cells, area.start)) {
                    Some(cell) if cell.is_number && !holds_names(slot) => {
                        sink.row.set(slot, without_mark(&String::from_utf8_lossy(self.text_of(cell))).as_bytes())
                    }
                    Some(cell) => sink.row.set(slot, self.text_of(cell)),
                    None => {}
                }
            }
            if let Some(name) = shared_amount {
                sink.row.forget_row();
                let why = "is a merged cell, whose amount may be for each of its rows or for all together";
                sink.unusable(line, format!("{} {why}. Unmerge it and fill it in", quoted(name)))?;
            } else {
                sink.end_row(line)?;
            }
            if sink.is_done {
                break;
            }
        }
        Ok(())
    }
}

fn spelt(cell: &DataRef<'_>) -> String {
    match cell {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => text.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(span) if span.is_duration() => date::spelt(
            (span.as_f64() * (DAY / MILLISECOND) as f64).round() as i64 as i128 * i128::from(MILLISECOND),
            false,
        ),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let day = if time.as_f64() < 1.0 { String::new() } else { format!("{year:04}-{month:02}-{day:02} ") };
            format!("{day}{hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
    }
}
