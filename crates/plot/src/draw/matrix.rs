//! A table of shaded cells, with a few columns of plain figures beside it.

use super::canvas::Canvas;
use super::room::{Drawn, Room};
use super::text::{Align, Type};
use crate::geometry::{Frame, xy};
use crate::style::{BLUE, Colour, INK, PALE, WHITE};

const GAP: f64 = 6.0;
const LONGEST_HEADING: f64 = 420.0;
const NAME_LINES: usize = 3;

pub struct Matrix {
    pub columns: Vec<String>,
    pub rows: Vec<MatrixRow>,
}

pub struct MatrixRow {
    pub name: String,
    pub colour: Colour,
    /// One for each column.
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub text: String,
    /// From 0 for white to 1 for the full colour. `None` for a plain figure.
    pub shade: Option<f64>,
    pub is_marked: bool,
}

impl Matrix {
    /// Columns that do not fit go on in another band, below.
    pub(super) fn draw(&self, canvas: &Canvas<'_>, room: Room) -> Drawn {
        let widest = self.rows.iter().map(|row| Type::SMALL.width(&row.name)).fold(0.0, f64::max);
        let names = widest.min(0.4 * room.width);
        let least_width = |column: usize| {
            self.rows.iter().map(|row| Type::SMALL.width(&row.cells[column].text)).fold(20.0, f64::max) + GAP / 1.5
        };
        let mut widths = Vec::from_iter((0..self.columns.len()).map(least_width));
        let (mut first, mut top) = (0, room.top);
        let free = room.width - names - GAP;
        while first < widths.len() {
            let ends = (first + 1..=widths.len()).take_while(|&end| widths[first..end].iter().sum::<f64>() <= free);
            let band = first..ends.last().unwrap_or(first + 1);
            let spare = (free - widths[band.clone()].iter().sum::<f64>()) / band.len() as f64;
            widths[band.clone()].iter_mut().for_each(|width| *width += spare.min(30.0));
            let mut left = room.left + names + GAP;
            let columns = Vec::from_iter(band.clone().map(|column| {
                left += widths[column];
                (column, Frame::new(xy(left - widths[column], top), widths[column], 0.0))
            }));
            top = self.draw_band(canvas, &columns, Frame::new(xy(room.left, top), names, 0.0)) + 2.0 * GAP;
            first = band.end;
        }
        Drawn { bottom: top - GAP, ..Drawn::default() }
    }

    /// Each column comes with its place. Gives where the band ends.
    fn draw_band(&self, canvas: &Canvas<'_>, columns: &[(usize, Frame)], names: Frame) -> f64 {
        let heading = |column: usize| Type::SMALL.fit(&self.columns[column], LONGEST_HEADING);
        let longest = columns.iter().map(|(column, _)| Type::SMALL.width(&heading(*column))).fold(0.0, f64::max);
        let mut top = names.top + longest + GAP;
        for (column, place) in columns {
            canvas.text(&heading(*column), xy(place.middle().x, top - GAP), Type { is_turned: true, ..Type::SMALL });
        }
        for row in &self.rows {
            let name = Type::SMALL.coloured(row.colour.for_text());
            let bottom = canvas.paragraph(&row.name, xy(names.left, top + 3.0), names.width(), name, NAME_LINES) + 3.0;
            for (column, place) in columns {
                let Cell { text, shade, is_marked } = &row.cells[*column];
                let frame = Frame { top, bottom, ..*place }.grown(-1.0);
                let shade = shade.inspect(|&shade| canvas.fill(frame, BLUE.tinted(shade)));
                let ink = if shade.is_some_and(|shade| shade > 0.75) { WHITE } else { INK };
                canvas.text(text, frame.middle(), Type::SMALL.coloured(ink).aligned(Align::Centre));
                if *is_marked {
                    canvas.stroke(
                        &[frame.left + 4.0, frame.right - 4.0].map(|x| xy(x, frame.middle().y + 9.0)),
                        ink,
                        1.5,
                    );
                }
            }
            let right = columns.last().map_or(names.right, |(_, place)| place.right);
            canvas.stroke(&[xy(names.left, bottom), xy(right, bottom)], PALE, 1.0);
            top = bottom;
        }
        top
    }
}
