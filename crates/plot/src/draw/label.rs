//! Puts labels next to what they name, where they cover nothing.

use super::canvas::Canvas;
use super::text::Type;
use crate::geometry::{Frame, Xy, xy};
use crate::style::{Colour, Key};

/// How far a label may be from its point. The nearest free place wins.
const REACHES: [f64; 7] = [11.0, 22.0, 38.0, 58.0, 84.0, 120.0, 170.0];
const DIRECTIONS: [[f64; 2]; 8] =
    [[0.7, 0.7], [-0.7, -0.7], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [0.7, -0.7], [-0.7, 0.7]];

pub struct Label {
    /// The points that it may stand at, in the units of the data.
    pub anchors: Vec<Xy>,
    /// Ways to put it, each as lines. A later one is used only if no earlier one finds a place.
    pub wordings: Vec<Vec<String>>,
    pub colour: Colour,
    pub is_bold: bool,
    /// Whether it must stay level with its point, as on a row of a chart.
    pub is_level: bool,
    /// What goes in the legend if there is no place at all.
    pub keys: Vec<Key>,
}

impl Label {
    pub fn at(anchor: Xy, text: impl Into<String>, colour: Colour) -> Self {
        let wordings = vec![vec![text.into()]];
        Self { anchors: vec![anchor], wordings, colour, is_bold: false, is_level: false, keys: Vec::new() }
    }

    pub fn beside(anchor: Xy, text: impl Into<String>, colour: Colour) -> Self {
        Self { is_level: true, ..Self::at(anchor, text, colour) }
    }

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }
}

struct Stroke {
    from: Xy,
    to: Xy,
    half_width: f64,
}

/// What is on a panel so far.
pub(super) struct Obstacles {
    frame: Frame,
    strokes: Vec<Stroke>,
    labels: Vec<Frame>,
}

impl Obstacles {
    pub fn within(frame: Frame) -> Self {
        Self { frame, strokes: Vec::new(), labels: Vec::new() }
    }

    pub fn add(&mut self, from: Xy, to: Xy, half_width: f64) {
        self.strokes.push(Stroke { from, to, half_width });
    }

    fn is_free(&self, place: Frame) -> bool {
        self.frame.contains(place)
            && !self.labels.iter().any(|label| label.overlaps(place.grown(2.0)))
            && self.strokes.iter().all(|stroke| place.grown(stroke.half_width).clip(stroke.from, stroke.to).is_none())
    }

    /// Draws a label at the first of `anchors` that has the nearest free place. Gives whether there was one.
    pub fn place(&mut self, canvas: &Canvas<'_>, label: &Label, anchors: &[Xy]) -> bool {
        let kind = Type { is_bold: label.is_bold, ..Type::SMALL.coloured(label.colour.for_text()) };
        for lines in &label.wordings {
            let width = lines.iter().map(|line| kind.width(line)).fold(0.0, f64::max);
            let height = lines.len() as f64 * kind.line_height() - 2.0;
            for reach in REACHES {
                for (anchor, [dx, dy]) in anchors.iter().flat_map(|anchor| DIRECTIONS.map(|way| (*anchor, way))) {
                    if label.is_level && dy != 0.0 {
                        continue;
                    }
                    let tip = xy(anchor.x + dx * reach, anchor.y + dy * reach);
                    let behind = |way: f64| if way == 0.0 { 0.5 } else { f64::from(way < 0.0) };
                    let place = Frame::new(xy(tip.x - width * behind(dx), tip.y - height * behind(dy)), width, height);
                    if self.is_free(place) && self.labels.iter().all(|other| other.clip(anchor, tip).is_none()) {
                        if reach > REACHES[0] {
                            canvas.stroke(&[anchor.towards(tip, 5.0 / reach), tip], label.colour, 1.0);
                            self.add(anchor, tip, 0.0);
                        }
                        for (line, number) in lines.iter().zip(0..) {
                            let middle = place.top + (f64::from(number) + 0.5) * kind.line_height() - 1.0;
                            canvas.text(line, xy(place.left, middle), kind);
                        }
                        self.labels.push(place);
                        return true;
                    }
                }
            }
        }
        false
    }
}
