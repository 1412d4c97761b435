//! The frame of every figure: its point as a title, its body, and a legend and notes where they cover no data.

use super::bars::BarTable;
use super::canvas::Canvas;
use super::lanes::Lanes;
use super::matrix::Matrix;
use super::panel::{Panel, Panels};
use super::render::{pdf, png};
use super::room::Room;
use super::text::Type;
use crate::geometry::{Frame, Xy, xy};
use crate::style::Key;
use crate::{FigureSize, Format};

const SAMPLE: f64 = 40.0;
const MOST_IN_LEGEND: usize = 40;

struct Paper {
    inches: f64,
    /// This and the rest are in the figure's units.
    width: f64,
    margin: f64,
    title_size: f64,
}

impl Paper {
    /// A page and a column get so many units that the smallest text is 7.2 pt.
    fn of(size: FigureSize) -> Self {
        match size {
            FigureSize::Slide => Self { inches: 40.0 / 3.0, width: 1280.0, margin: 20.0, title_size: 27.0 },
            FigureSize::Page => Self { inches: 7.0, width: 1120.0, margin: 4.0, title_size: 22.0 },
            FigureSize::Column => Self { inches: 3.3, width: 528.0, margin: 4.0, title_size: 19.0 },
        }
    }
}

pub struct Figure {
    /// A small line above the title, which says what the figure is of.
    pub context: String,
    pub title: String,
    pub subtitle: String,
    pub legend: Vec<Key>,
    pub notes: Vec<String>,
    /// What is drawn in its place in a column, where room is short.
    pub in_column: Option<Box<Self>>,
    body: Body,
}

pub enum Body {
    Panels(Panels),
    Lanes(Lanes),
    Bars(BarTable),
    Matrix(Matrix),
}

impl From<Vec<Panel>> for Body {
    fn from(panels: Vec<Panel>) -> Self {
        Self::Panels(Panels { panels, are_alike: false })
    }
}

impl Figure {
    pub fn new(context: impl Into<String>, title: impl Into<String>, body: Body) -> Self {
        Self {
            context: context.into(),
            title: title.into(),
            subtitle: Default::default(),
            legend: Default::default(),
            notes: Default::default(),
            in_column: None,
            body,
        }
    }

    /// # Errors
    /// With the cause, if it cannot be turned into PNG or PDF.
    pub fn file(&self, size: FigureSize, format: Format) -> Result<Vec<u8>, String> {
        let svg = self.svg(size);
        match format {
            Format::Svg => Ok(svg.into_bytes()),
            Format::Png => png(&svg),
            Format::Pdf => pdf(&svg),
        }
    }

    pub fn svg(&self, size: FigureSize) -> String {
        let figure = self.in_column.as_deref().filter(|_| size == FigureSize::Column).unwrap_or(self);
        Canvas::svg(Paper::of(size).inches, |canvas| figure.draw(canvas, size))
    }

    /// Gives its lower right corner.
    fn draw(&self, canvas: &Canvas<'_>, size: FigureSize) -> Xy {
        let Paper { width, margin, title_size, .. } = Paper::of(size);
        let inner = width - 2.0 * margin;
        let mut top = margin;
        for (text, kind) in [
            (&self.context, Type::QUIET),
            (&self.title, Type { size: title_size, ..Type::BODY.bold() }),
            (&self.subtitle, if size == FigureSize::Slide { Type::BODY } else { Type::SMALL }),
        ] {
            top = canvas.paragraph(text, xy(margin, top), inner, kind, 5) + 3.0;
        }
        let room = Room { left: margin, top: top + 8.0, width: inner, size };
        let drawn = match &self.body {
            Body::Panels(panels) => panels.draw(canvas, room),
            Body::Lanes(lanes) => lanes.draw(canvas, room),
            Body::Bars(table) => table.draw(canvas, room),
            Body::Matrix(matrix) => matrix.draw(canvas, room),
        };
        let mut legend = Vec::<&Key>::new();
        for key in drawn.unlabelled.iter().chain(&self.legend) {
            legend
                .extend(legend.iter().all(|known| (known.style, &known.name) != (key.style, &key.name)).then_some(key));
        }
        let fits =
            |spare: &Frame| Canvas::measure(|canvas| footer(canvas, &legend, &self.notes, *spare)) <= spare.bottom;
        let place = drawn.spare.filter(fits).unwrap_or(Frame::new(xy(margin, drawn.bottom + 6.0), inner, 0.0));
        xy(width, (footer(canvas, &legend, &self.notes, place).max(drawn.bottom) + margin).ceil())
    }
}

/// Draws the legend and the notes from the top of `place` down, and gives where they end.
fn footer(canvas: &Canvas<'_>, legend: &[&Key], notes: &[String], place: Frame) -> f64 {
    let line = Type::SMALL.line_height() + 3.0;
    let mut at = xy(place.right, place.top);
    for Key { style, name } in legend.iter().take(MOST_IN_LEGEND) {
        let sample = if style.width > 0.0 { SAMPLE } else { 16.0 };
        let name = Type::SMALL.fit(name, place.width() - sample - 8.0);
        let length = sample + 8.0 + Type::SMALL.width(&name);
        if at.x + length > place.right {
            at = xy(place.left, at.y + line);
        }
        let middle = at.y - line / 2.0;
        canvas.line(&[xy(at.x, middle), xy(at.x + sample, middle)], style);
        canvas.marker(xy(at.x + sample / 2.0, middle), style);
        canvas.text(&name, xy(at.x + sample + 8.0, middle), Type::SMALL);
        at.x += length + 22.0;
    }
    let left_out = legend.len().saturating_sub(MOST_IN_LEGEND);
    let left_out = (left_out > 0).then(|| format!("The legend leaves out {left_out} more."));
    let notes = notes.iter().chain(&left_out);
    notes.fold(at.y, |top, note| canvas.paragraph(note, xy(place.left, top + 2.0), place.width(), Type::QUIET, 8))
}
