//! A table whose cells are bars.

use super::canvas::Canvas;
use super::room::{Drawn, Room};
use super::text::Type;
use crate::FigureSize;
use crate::geometry::{Frame, xy};
use crate::style::{Colour, PALE, WRONG};

pub struct BarTable {
    pub columns: Vec<BarColumn>,
    pub rows: Vec<BarRow>,
}

pub struct BarColumn {
    pub title: String,
    pub meaning: &'static str,
    pub colour: Colour,
}

pub struct BarRow {
    pub name: String,
    pub detail: String,
    /// Why its figures are not to be taken at face value.
    pub warning: String,
    /// Of its name.
    pub colour: Colour,
    /// One for each column.
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub text: String,
    /// How full it is, from 0 to 1.
    pub share: f64,
    pub colour: Colour,
    /// A line under it.
    pub note: String,
    /// Whether it stands out, on a ground of its own colour.
    pub is_marked: bool,
}

impl BarTable {
    pub(super) fn draw(&self, canvas: &Canvas<'_>, room: Room) -> Drawn {
        // A column has no room for names beside the bars, so they go above.
        let is_narrow = room.size == FigureSize::Column;
        let names = if is_narrow { 0.0 } else { 0.31 * room.width };
        let width = (room.width - names) / self.columns.len() as f64;
        let left_of = |column: usize| room.left + names + column as f64 * width;
        let plain = if is_narrow { Type::SMALL } else { Type::BODY };
        let heading = |colour: Colour| plain.bold().coloured(colour.for_text());
        let mut top = room.top;
        for (index, column) in self.columns.iter().enumerate() {
            let below = canvas.paragraph(&column.title, xy(left_of(index), room.top), width, heading(column.colour), 1);
            let meaning = if is_narrow { "" } else { column.meaning };
            top = top.max(canvas.paragraph(meaning, xy(left_of(index), below), width - 18.0, Type::QUIET, 3) + 6.0);
        }
        for row in &self.rows {
            canvas.stroke(&[xy(room.left, top), xy(room.left + room.width, top)], PALE, 1.5);
            let room_for_names = if is_narrow { room.width } else { names - 12.0 };
            let mut below = top + 7.0;
            for (text, kind) in [
                (&*row.name, heading(row.colour)),
                (&row.detail, Type::QUIET),
                (&row.warning, Type::SMALL.coloured(WRONG)),
            ] {
                below = canvas.paragraph(text, xy(room.left, below), room_for_names, kind, 2);
            }
            let bars = if is_narrow { below } else { top + 7.0 };
            for (index, Bar { text, share, colour, note, is_marked }) in row.bars.iter().enumerate() {
                let left = left_of(index);
                if *is_marked {
                    canvas.fill(Frame::new(xy(left - 8.0, bars - 5.0), width, 67.0), colour.tinted(0.3));
                }
                canvas.paragraph(text, xy(left, bars), width - 2.0, Type { is_bold: *is_marked, ..plain }, 1);
                let bar = |share: f64| Frame::new(xy(left, bars + 24.0), share * (width - 16.0), 13.0);
                canvas.fill(bar(1.0), PALE);
                canvas.fill(bar(*share), *colour);
                below = below.max(canvas.paragraph(note, xy(left, bars + 38.0), width - 12.0, Type::SMALL, 1));
            }
            top = below.max(bars + 38.0) + 9.0;
        }
        Drawn { bottom: top, ..Drawn::default() }
    }
}
