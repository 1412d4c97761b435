//! Pairs of axes with their curves and labels, alone or in a grid.

use super::axis::{Axis, Quantity, Scale};
use super::canvas::Canvas;
use super::label::{Label, Obstacles};
use super::mesh;
use super::room::{Drawn, Room};
use super::text::{Align, Type};
use crate::FigureSize;
use crate::geometry::{Frame, Xy, xy};
use crate::style::{Colour, INK, Key, ORANGE, PALE, SILVER, Style};

/// Along a line, a point closer than this to the last marker gets no marker and no interval.
const MARKER_SPACING: f64 = 28.0;
const AXIS_TITLE: f64 = 26.0;
/// The names of rows take at most this share of a panel's width, and so many lines each.
const NAMES_SHARE: f64 = 0.42;
const NAME_LINES: usize = 4;
const HEADING_LINES: usize = 3;

#[derive(Debug, Clone, Copy, Default)]
pub struct Point {
    pub at: Xy,
    /// Half the width of the interval along each axis.
    pub spread: Xy,
    /// Drawn with a cross, as a point not to be taken at face value.
    pub is_doubtful: bool,
}

#[derive(Clone)]
pub struct Series {
    pub style: Style,
    pub points: Vec<Point>,
    /// A guide may run off the panel. Everything else is given room.
    pub is_guide: bool,
}

impl Series {
    pub fn new(style: Style, points: impl IntoIterator<Item = Xy>) -> Self {
        Self { style, points: points.into_iter().map(|at| Point { at, ..Point::default() }).collect(), is_guide: false }
    }

    pub fn guide(style: Style, points: impl IntoIterator<Item = Xy>) -> Self {
        Self { is_guide: true, ..Self::new(style, points) }
    }

    /// Draws nothing, and makes the axes reach these points.
    pub fn unseen(points: impl IntoIterator<Item = Xy>) -> Self {
        Self::new(Style::dots(PALE, 0, 0.0), points)
    }

    /// The same curve as a thin grey line, for comparison.
    pub fn in_background(&self) -> Self {
        let size = if self.points.len() == 1 { 3.5 } else { 0.0 };
        Self { style: Style { width: 1.3, size, ..Style::line(SILVER) }, ..self.clone() }
    }

    pub fn places(&self) -> Vec<Xy> {
        self.points.iter().map(|point| point.at).collect()
    }
}

/// A stretch of an axis to shade.
pub struct Band {
    pub from: f64,
    pub to: f64,
}

pub struct Panel {
    pub title: String,
    pub subtitles: Vec<String>,
    pub colour: Colour,
    pub x: Axis,
    pub y: Axis,
    /// Stretches of the vertical axis, and of the horizontal one.
    pub bands: Vec<Band>,
    pub stripes: Vec<Band>,
    /// Drawn in this order.
    pub series: Vec<Series>,
    /// In order of importance, as each takes room from the later ones.
    pub labels: Vec<Label>,
}

pub struct Panels {
    pub panels: Vec<Panel>,
    /// Whether all have the same axes, whose titles are then written once.
    pub are_alike: bool,
}

impl Panels {
    pub(super) fn draw(&self, canvas: &Canvas<'_>, room: Room) -> Drawn {
        let count = self.panels.len().max(1);
        let has_rows = self.panels.iter().any(|panel| !panel.y.names.is_empty());
        let columns = match room.size {
            FigureSize::Column => 1 + usize::from(self.are_alike && count > 1),
            _ if count == 4 || (has_rows && count > 1) => 2,
            _ => count.min(3),
        };
        let rows = count.div_ceil(columns);
        let height = match (room.size, rows) {
            (FigureSize::Column, 1) => 470.0,
            (FigureSize::Column, _) if self.are_alike => 250.0,
            (FigureSize::Column, _) => 270.0,
            (FigureSize::Slide, 1) => 490.0,
            (FigureSize::Page, 1) => 420.0,
            _ if self.are_alike => 280.0,
            _ => 300.0,
        };
        let shared = if self.are_alike { AXIS_TITLE } else { 0.0 };
        let width = (room.width - shared) / columns as f64;
        let for_rows = self.panels.iter().map(|panel| panel.height_of_rows(width)).reduce(f64::max);
        let height = for_rows.filter(|height| *height > 0.0).unwrap_or(height);
        let grid = Frame::new(xy(room.left + shared, room.top), room.width - shared, rows as f64 * height);
        let cell = |index: usize| {
            let corner = xy(grid.left + (index % columns) as f64 * width, grid.top + (index / columns) as f64 * height);
            Frame::new(corner, width, height - if self.are_alike { 0.0 } else { 6.0 })
        };
        let mut unlabelled = Vec::new();
        for (index, panel) in self.panels.iter().enumerate() {
            unlabelled.extend(panel.draw(canvas, cell(index), !self.are_alike));
        }
        if let Some(first) = self.panels.first().filter(|_| self.are_alike) {
            let [x, y] = first.scales(8, 8);
            axis_titles(canvas, [&x, &y], Frame { left: room.left, bottom: grid.bottom + shared, ..grid }, grid);
        }
        let spare = (count < rows * columns).then(|| Frame { left: cell(count).left + 14.0, ..cell(count) });
        Drawn { bottom: grid.bottom + shared, unlabelled, spare }
    }
}

/// Writes the titles along the left and the bottom of `outer`, each centred on `inner`.
fn axis_titles(canvas: &Canvas<'_>, [x, y]: [&Scale; 2], outer: Frame, inner: Frame) {
    let kind = Type::SMALL.aligned(Align::Centre);
    let middle = inner.middle();
    let fitted = |scale: &Scale, room: f64| {
        let brief = scale.title.replace(" scale, with 0)", ")").replace(" scale)", ")");
        kind.fit(if kind.width(&scale.title) <= room { &scale.title } else { &brief }, room)
    };
    let (across, up) = (fitted(x, outer.width()), fitted(y, outer.height()));
    canvas.text(&across, xy(middle.x.min(outer.right - kind.width(&across) / 2.0), outer.bottom - 14.0), kind);
    let at = xy(outer.left + 10.0, middle.y.max(outer.top + kind.width(&up) / 2.0));
    canvas.text(&up, at, Type { is_turned: true, ..kind });
}

/// The ends of an interval. A share or a count cannot leave its range.
fn interval(quantity: Quantity, value: f64, spread: f64) -> [f64; 2] {
    match quantity {
        _ if spread == 0.0 || value < 0.0 => [value - spread, value + spread],
        Quantity::Share => [(value - spread).max(0.0), (value + spread).min(1.0)],
        _ => [(value - spread).max(0.0), value + spread],
    }
}

impl Panel {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            subtitles: Default::default(),
            colour: INK,
            x,
            y,
            bands: Default::default(),
            stripes: Default::default(),
            series: Default::default(),
            labels: Default::default(),
        }
    }

    /// The interval across and the one up.
    fn intervals(&self, Point { at, spread, .. }: &Point) -> [[f64; 2]; 2] {
        [interval(self.x.quantity, at.x, spread.x), interval(self.y.quantity, at.y, spread.y)]
    }

    /// Both axes fitted to the data, with at most so many ticks.
    pub fn scales(&self, across: usize, up: usize) -> [Scale; 2] {
        let points = || self.series.iter().filter(|series| !series.is_guide).flat_map(|series| &series.points);
        let scale = |axis, index: usize, room| {
            let values: Vec<_> = points().map(|point| [point.at.x, point.at.y][index]).collect();
            let reach: Vec<_> = points().flat_map(|point| self.intervals(point)[index]).collect();
            Scale::fit(axis, &values, &reach, room)
        };
        [scale(&self.x, 0, across), scale(&self.y, 1, up)]
    }

    /// The lines of each row's name, in a panel of this `width`.
    fn names(&self, width: f64) -> Vec<Vec<String>> {
        self.y.names.iter().map(|name| Type::SMALL.wrap(name, NAMES_SHARE * width, NAME_LINES)).collect()
    }

    /// How high it must be for each row to show its name; 0 if it has no rows.
    fn height_of_rows(&self, width: f64) -> f64 {
        let names = self.names(width);
        let Some(lines) = names.iter().map(Vec::len).max() else { return 0.0 };
        let heading = Canvas::measure(|canvas| self.draw_heading(canvas, Frame::new(xy(0.0, 0.0), width, 0.0)));
        heading + 76.0 + names.len() as f64 * (lines as f64 * Type::SMALL.line_height() + 6.0)
    }

    /// Gives where it ends. Only a panel of rows, which is as high as it needs, has room for long ones.
    fn draw_heading(&self, canvas: &Canvas<'_>, outer: Frame) -> f64 {
        let lines = if self.y.names.is_empty() { 1 } else { HEADING_LINES };
        let heading = Type::BODY.bold().coloured(self.colour.for_text());
        let room = outer.width() - 12.0;
        let heading =
            if heading.width(&self.title) > room { Type { size: Type::SMALL.size, ..heading } } else { heading };
        let top = canvas.paragraph(&self.title, xy(outer.left, outer.top), room, heading, lines);
        let below = |top, line: &String| canvas.paragraph(line, xy(outer.left, top), room, Type::SMALL, lines);
        self.subtitles.iter().fold(top, below)
    }

    fn draw(&self, canvas: &Canvas<'_>, outer: Frame, has_axis_titles: bool) -> Vec<Key> {
        let top = self.draw_heading(canvas, outer) + 10.0;
        let titles = if has_axis_titles { AXIS_TITLE } else { 0.0 };
        let bottom = outer.bottom - 34.0 - titles;
        let up = ((bottom - top) / 42.0).max(3.0) as usize;
        let [_, mut y] = self.scales(2, up);
        // plotters writes a label on one line, so the names of rows are written here.
        let names = self.names(outer.width());
        y.ticks.iter_mut().take(names.len()).for_each(|tick| tick.label.clear());
        let labels = y.ticks.iter().map(|tick| &tick.label).chain(names.iter().flatten());
        let indent = labels.map(|label| Type::SMALL.width(label)).fold(24.0, f64::max);
        let frame = Frame {
            left: outer.left + if names.is_empty() { titles } else { 0.0 } + indent + mesh::LABEL_GAP + 1.0,
            top,
            right: outer.right - 18.0,
            bottom,
        };
        let [x, _] = self.scales((frame.width() / self.x.tick_spacing()).max(2.0) as usize, up);
        let place = |at: Xy| xy(frame.left + frame.width() * x.place(at.x), bottom - frame.height() * y.place(at.y));

        for (band, colour) in self.bands.iter().zip([PALE, ORANGE.paled()].into_iter().cycle()) {
            let [bottom, top] = [band.from, band.to].map(|edge| place(xy(0.0, edge)).y.clamp(top, bottom));
            canvas.fill(Frame { top, bottom, ..frame }, colour);
        }
        for stripe in &self.stripes {
            let [left, right] =
                [stripe.from, stripe.to].map(|edge| place(xy(edge, 0.0)).x.clamp(frame.left, frame.right));
            canvas.fill(Frame { left, right, ..frame }, PALE);
        }
        mesh::draw(canvas, frame, outer, &x, Some(&y));
        for (lines, row) in names.iter().zip(0..) {
            let top = place(xy(0.0, row.into())).y - lines.len() as f64 * Type::SMALL.line_height() / 2.0;
            canvas.paragraph(&lines.join(" "), xy(outer.left, top), indent, Type::SMALL, NAME_LINES);
        }
        if has_axis_titles {
            axis_titles(canvas, [&x, &y], Frame { top, ..outer }, frame);
        }
        let mut obstacles =
            Obstacles::within(Frame { left: frame.left + 4.0, right: outer.right - 2.0, top: top - 8.0, ..frame });
        let lines: Vec<_> =
            self.series.iter().map(|series| draw_line(canvas, series, &place, frame, &mut obstacles)).collect();
        for series in self.series.iter().filter(|series| series.style.size > 0.0) {
            self.draw_markers(canvas, series, &place, frame, &mut obstacles);
        }
        if names.is_empty() && self.series.iter().all(|series| series.is_guide || series.points.is_empty()) {
            canvas.text("No window was scored", frame.middle(), Type::QUIET.aligned(Align::Centre));
        }
        let mut unlabelled = Vec::new();
        for label in &self.labels {
            let inside = |at: &Xy| frame.grown(1.0).contains(Frame::new(*at, 0.0, 0.0));
            let anchors: Vec<_> = label.anchors.iter().copied().map(place).filter(inside).collect();
            if !obstacles.place(canvas, label, &loneliest(anchors, &lines)) {
                unlabelled.extend(label.keys.iter().cloned());
            }
        }
        unlabelled
    }

    fn draw_markers(
        &self,
        canvas: &Canvas<'_>,
        series: &Series,
        place: &dyn Fn(Xy) -> Xy,
        frame: Frame,
        obstacles: &mut Obstacles,
    ) {
        let mut last = None::<Xy>;
        for point in &series.points {
            let at = place(point.at);
            let is_crowded = series.style.width > 0.0 && last.is_some_and(|last| last.distance(at) < MARKER_SPACING);
            if (is_crowded && !point.is_doubtful) || !frame.grown(1.0).contains(Frame::new(at, 0.0, 0.0)) {
                continue;
            }
            last = Some(at);
            let [across, up] = self.intervals(point);
            let bars = [across.map(|x| place(xy(x, point.at.y))), up.map(|y| place(xy(point.at.x, y)))];
            for [from, to] in bars.into_iter().filter_map(|[from, to]| frame.clip(from, to)) {
                if from.distance(to) > series.style.size {
                    canvas.stroke(&[from, to], series.style.colour, 1.5);
                    obstacles.add(from, to, 1.0);
                }
            }
            canvas.marker(at, &series.style);
            obstacles.add(at, at, series.style.size);
            if point.is_doubtful {
                canvas.marker(at, &Style::cross(INK, 9.0));
            }
        }
    }
}

/// Gives the line as drawn. Labels may cover one that is in the background.
fn draw_line(
    canvas: &Canvas<'_>,
    series: &Series,
    place: &dyn Fn(Xy) -> Xy,
    frame: Frame,
    obstacles: &mut Obstacles,
) -> Vec<Xy> {
    let points: Vec<_> = series.points.iter().map(|point| place(point.at)).collect();
    // A line that leaves the panel and comes back is in several pieces.
    let mut pieces = Vec::<Vec<Xy>>::new();
    for [from, to] in points.windows(2).filter_map(|pair| frame.clip(pair[0], pair[1])) {
        match pieces.last_mut().filter(|piece| piece.last().is_some_and(|last| last.distance(from) < 0.01)) {
            Some(piece) => piece.push(to),
            None => pieces.push(vec![from, to]),
        }
    }
    let is_obstacle = series.style.width > 0.0 && ![SILVER, PALE].contains(&series.style.colour);
    for piece in &mut pieces {
        piece.dedup_by(|next, kept| series.is_guide && next.distance(*kept) < 1.5);
        canvas.line(piece, &series.style);
        for pair in piece.windows(2).filter(|_| is_obstacle) {
            obstacles.add(pair[0], pair[1], series.style.width / 2.0 + 1.0);
        }
    }
    match points[..] {
        _ if !is_obstacle => Vec::new(),
        [_] => points,
        _ => pieces.concat(),
    }
}

/// The points of a curve at which a label cannot be taken for another curve's, best first.
fn loneliest(anchors: Vec<Xy>, lines: &[Vec<Xy>]) -> Vec<Xy> {
    const TRIED: usize = 24;
    const ENOUGH: f64 = 45.0;
    // The nearest line is the anchor's own.
    let clearance = |anchor: &Xy| {
        let mut distances: Vec<_> = lines.iter().map(|line| anchor.distance_to_line(line).min(ENOUGH)).collect();
        distances.sort_by(f64::total_cmp);
        distances.get(1).copied().unwrap_or(ENOUGH)
    };
    let tried = anchors.iter().step_by(anchors.len().div_ceil(TRIED).max(1));
    let mut ranked: Vec<_> = tried.map(|anchor| (clearance(anchor), *anchor)).collect();
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let best = ranked.first().map_or(0.0, |(clearance, _)| *clearance);
    ranked.into_iter().filter(|(clearance, _)| *clearance >= 0.3 * best).map(|(_, anchor)| anchor).collect()
}
