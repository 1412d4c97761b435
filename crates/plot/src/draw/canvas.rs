//! A drawing area of plotters, in the figure's own units. In those, small text is 16 high.

use plotters::coord::Shift;
use plotters::element::{DashedPathElement, Drawable, PointCollection};
use plotters::prelude::{
    Circle, Color, DrawingArea, FontDesc, FontStyle, FontTransform, IntoDrawingArea, PathElement, Polygon, RGBColor,
    Rectangle, SVGBackend, ShapeStyle, TextStyle,
};
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::text::{Align, Type, printable};
use crate::geometry::{Frame, Xy, xy};
use crate::style::{Colour, Dashes, Style, WHITE};

/// plotters has whole-number coordinates. So it draws at this multiple of the size, and the `viewBox` scales that back.
const MULTIPLE: f64 = 10.0;
/// No figure reaches this far. Its real height is known only once it has been drawn.
const EXTENT: f64 = 100_000.0;
/// plotters divides a font's size by this.
const FONT_DIVISOR: f64 = 1.24;
/// It centres text on its small letters. This share of the size further down, capitals and digits are centred.
pub(super) const TEXT_DROP: f64 = 0.09;
pub(super) const INFALLIBLE: &str = "drawing into memory cannot fail";

pub(super) struct Canvas<'a> {
    pub area: DrawingArea<SVGBackend<'a>, Shift>,
}

pub(super) fn pixels(length: f64) -> i32 {
    (length.clamp(-EXTENT, EXTENT) * MULTIPLE).round() as i32
}

fn pixel(at: &Xy) -> (i32, i32) {
    (pixels(at.x), pixels(at.y))
}

fn rgb(Colour([red, green, blue]): Colour) -> RGBColor {
    RGBColor(red, green, blue)
}

pub(super) fn pen(colour: Colour, width: f64) -> ShapeStyle {
    rgb(colour).stroke_width(pixels(width).unsigned_abs())
}

pub(super) fn text_style(kind: Type) -> TextStyle<'static> {
    let weight = if kind.is_bold { FontStyle::Bold } else { FontStyle::Normal };
    let font = FontDesc::new("DejaVu Sans, Verdana, sans-serif".into(), kind.size * MULTIPLE * FONT_DIVISOR, weight);
    let font = if kind.is_turned { font.transform(FontTransform::Rotate270) } else { font };
    let align = match kind.align {
        Align::Left => HPos::Left,
        Align::Centre => HPos::Center,
    };
    font.color(&rgb(kind.colour)).pos(Pos::new(align, VPos::Center))
}

impl Canvas<'_> {
    fn draw_into<T>(svg: &mut String, draw: impl FnOnce(&Canvas<'_>) -> T) -> T {
        let side = pixels(EXTENT).unsigned_abs();
        draw(&Canvas { area: SVGBackend::with_string(svg, (side, side)).into_drawing_area() })
    }

    /// What `draw` gives, without what it draws. This tells where something would end.
    pub fn measure<T>(draw: impl FnOnce(&Canvas<'_>) -> T) -> T {
        Self::draw_into(&mut String::new(), draw)
    }

    /// An SVG file that is so many inches wide, on white. `draw` gives the lower right corner of what it has drawn.
    pub fn svg(inches: f64, draw: impl FnOnce(&Canvas<'_>) -> Xy) -> String {
        let mut drawn = String::new();
        let corner = Self::draw_into(&mut drawn, draw);
        let (width, height) = pixel(&corner);
        // The opening tag of plotters has no unit of length, and was written before the height was known.
        let (_, elements) = drawn.split_once('>').expect("a drawing starts with its tag");
        // It puts a text's tags on lines of their own, where a search of the file would not find the text in them.
        let with_break = |line: &str| line.to_string() + if line.starts_with("<text") { "" } else { "\n" };
        let elements = elements.lines().map(with_break).collect::<String>().replace("\n</text>", "</text>");
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{inches:.3}in\" height=\"{:.3}in\" \
             viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#FFFFFF\"/>{elements}",
            inches * corner.y / corner.x,
        )
    }
}

impl<'a> Canvas<'a> {
    fn add<E>(&self, element: E)
    where
        for<'e> &'e E: PointCollection<'e, (i32, i32)>,
        E: Drawable<SVGBackend<'a>>,
    {
        self.area.draw(&element).expect(INFALLIBLE);
    }

    /// Text with its vertical middle at `at`.
    pub fn text(&self, text: &str, at: Xy, kind: Type) {
        let drop = TEXT_DROP * kind.size;
        let at = if kind.is_turned { xy(at.x + drop, at.y) } else { xy(at.x, at.y + drop) };
        self.area.draw_text(&printable(text, 600), &text_style(kind), pixel(&at)).expect(INFALLIBLE);
    }

    /// Text in at most `most` lines, below `corner`. Gives where it ends.
    pub fn paragraph(&self, text: &str, corner: Xy, width: f64, kind: Type, most: usize) -> f64 {
        kind.wrap(text, width, most).iter().fold(corner.y, |top, line| {
            self.text(line, xy(corner.x, top + kind.line_height() / 2.0), kind);
            top + kind.line_height()
        })
    }

    pub fn fill(&self, Frame { left, top, right, bottom }: Frame, colour: Colour) {
        let corners = [xy(left, top), xy(right.max(left), bottom.max(top))];
        self.add(Rectangle::new(corners.each_ref().map(pixel), rgb(colour).filled()));
    }

    /// A rounded box with a pale inside.
    pub fn plate(&self, frame: Frame, colour: Colour) {
        const RADIUS: f64 = 5.0;
        let Frame { left, top, right, bottom } = frame.grown(-RADIUS);
        let centres = [xy(right, bottom), xy(left, bottom), xy(left, top), xy(right, top)];
        let arc = |(centre, quarter): (Xy, u8)| {
            (0..=3).map(move |third| {
                let angle = (f64::from(quarter) + f64::from(third) / 3.0) * std::f64::consts::FRAC_PI_2;
                xy(centre.x + RADIUS * libm::cos(angle), centre.y + RADIUS * libm::sin(angle))
            })
        };
        let corners: Vec<_> = centres.into_iter().zip(0..).flat_map(arc).collect();
        self.polygon(&corners, colour.paled());
        self.outline(&corners, colour, 1.5);
    }

    fn polygon(&self, corners: &[Xy], colour: Colour) {
        self.add(Polygon::new(Vec::from_iter(corners.iter().map(pixel)), rgb(colour).filled()));
    }

    fn outline(&self, corners: &[Xy], colour: Colour, width: f64) {
        // Going on to the second corner joins the first like the others.
        self.stroke(&[corners, &corners[..2]].concat(), colour, width);
    }

    pub fn stroke(&self, line: &[Xy], colour: Colour, width: f64) {
        self.line(line, &Style { width, ..Style::line(colour) });
    }

    pub fn line(&self, line: &[Xy], style: &Style) {
        let points = Vec::from_iter(line.iter().map(pixel));
        let pen = pen(style.colour, style.width);
        match style.dashes {
            _ if style.width == 0.0 || line.len() < 2 => {}
            Some(Dashes { dash, gap }) => {
                let [dash, gap] = [dash, gap].map(|widths| pixels(widths * style.width));
                self.add(DashedPathElement::new(points, dash, gap, pen));
            }
            None => self.add(PathElement::new(points, pen)),
        }
    }

    pub fn marker(&self, at: Xy, style: &Style) {
        const RIM: f64 = 1.8;
        let Style { colour, size, filled, .. } = *style;
        if size == 0.0 {
            return;
        }
        // A large hollow marker is a ring around something else, which must show.
        let inside = if filled { Some(colour) } else { (size <= 5.0).then_some(WHITE) };
        let rim = (!filled).then_some(colour);
        if style.marker.is_empty() {
            let paints =
                inside.map(|colour| rgb(colour).filled()).into_iter().chain(rim.map(|colour| pen(colour, RIM)));
            paints.for_each(|paint| self.add(Circle::new(pixel(&at), pixels(size), paint)));
        } else {
            let corners: Vec<_> = style.marker.iter().map(|[x, y]| xy(at.x + size * x, at.y + size * y)).collect();
            inside.inspect(|&colour| self.polygon(&corners, colour));
            rim.inspect(|&colour| self.outline(&corners, colour, RIM));
        }
    }
}
