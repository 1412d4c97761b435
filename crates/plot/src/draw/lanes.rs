//! A few events, and under them a lane for each handler with what it publishes as time goes by.

use super::axis::{Axis, Scale};
use super::canvas::Canvas;
use super::mesh;
use super::room::{Drawn, Room};
use super::text::{Align, Type};
use crate::FigureSize;
use crate::geometry::{Frame, Xy, xy};
use crate::style::{BLUE, Colour, INK, MIST, ORANGE, PALE, RIGHT, SILVER, Style, WRONG};

const EVENT_ROW: f64 = 21.0;
const CHIP: f64 = 24.0;

/// All times are values on `axis`.
pub struct Lanes {
    pub axis: Axis,
    pub windows: Vec<Span>,
    /// Either each event has its own line, or each source has one for all its events.
    pub events: Vec<EventLine>,
    /// How to read their labels.
    pub events_key: String,
    pub sources: Vec<Arrivals>,
    pub lanes: Vec<Lane>,
}

#[derive(Clone)]
pub struct Span {
    pub start: f64,
    pub end: f64,
    pub name: String,
}

/// A line from when an event happened to when it arrived.
pub struct EventLine {
    /// `None` if that is too long ago for the axis.
    pub happened: Option<f64>,
    pub arrived: f64,
    pub label: String,
    /// Whether it belongs to one of the windows.
    pub counts: bool,
}

pub struct Arrivals {
    pub name: String,
    pub total: String,
    /// Of the events that belong to the window, and of others.
    pub own: Vec<f64>,
    pub others: Vec<f64>,
}

pub struct Lane {
    pub name: String,
    pub setting: String,
    pub colour: Colour,
    pub rows: Vec<WindowRow>,
    pub remarks: Vec<String>,
}

/// What one handler made of one window.
pub struct WindowRow {
    pub window: Span,
    pub emissions: Vec<Published>,
    /// When an event of the window was dropped.
    pub drops: Vec<f64>,
    pub verdict: String,
    pub ends_right: bool,
    pub reason: String,
    pub interval: Option<IntervalBar>,
}

/// An estimate's interval and the truth, on a short line of values.
pub struct IntervalBar {
    pub low: Mark,
    pub high: Mark,
    pub truth: Option<Mark>,
    pub holds: bool,
    pub caption: String,
}

pub struct Mark {
    /// As a share of the line.
    pub place: f64,
    pub text: String,
}

/// One emission. Without a text it is only a dot.
pub struct Published {
    pub at: f64,
    pub text: String,
    pub is_right: bool,
    pub is_replaced: bool,
}

pub fn happened_style() -> Style {
    Style { filled: false, ..Style::dots(BLUE, 0, 4.0) }
}

pub fn arrived_style() -> Style {
    Style::dots(BLUE, 0, 5.0)
}

pub fn dropped_style() -> Style {
    Style::cross(WRONG, 6.5)
}

/// The three columns: names, the time line, and verdicts. In a narrow figure they lie under each other.
struct Sheet {
    room: Room,
    is_narrow: bool,
    scale: Scale,
    left: f64,
    right: f64,
    /// The right edge of the last column.
    edge: f64,
}

impl Sheet {
    fn x(&self, time: f64) -> f64 {
        self.left + (self.right - self.left) * self.scale.place(time).clamp(0.0, 1.0)
    }

    fn rule(&self, canvas: &Canvas<'_>, y: f64) {
        canvas.stroke(&[xy(self.room.left, y), xy(self.edge, y)], SILVER, 1.0);
    }

    /// Writes a name with a line under it. Gives where it ends, and where the time line beside it may start.
    fn name(&self, canvas: &Canvas<'_>, top: f64, [name, detail]: [&str; 2], colour: Colour) -> (f64, f64) {
        let width = if self.is_narrow { self.room.width } else { self.left - self.room.left - 12.0 };
        let below =
            canvas.paragraph(name, xy(self.room.left, top), width, Type::BODY.bold().coloured(colour.for_text()), 4);
        let below = canvas.paragraph(detail, xy(self.room.left, below), width, Type::QUIET, 4);
        (below, if self.is_narrow { below } else { top })
    }

    /// The left edge and the width of the text that goes with a time line.
    fn aside(&self) -> (f64, f64) {
        let left = if self.is_narrow { self.room.left } else { self.right + 16.0 };
        (left, self.edge - left)
    }
}

impl Lanes {
    fn times(&self) -> Vec<f64> {
        let rows = || self.lanes.iter().flat_map(|lane| &lane.rows);
        let lines = self.events.iter().flat_map(|event| event.happened.into_iter().chain([event.arrived]));
        let arrivals = self.sources.iter().flat_map(|source| source.own.iter().copied());
        let emissions = rows().flat_map(|row| &row.emissions).map(|emission| emission.at);
        let mut times: Vec<_> = lines.chain(arrivals).chain(emissions).collect();
        // A window that lies far from all that happens to it, as in a backfill, would squeeze the rest into a corner.
        let first = times.iter().copied().fold(f64::MAX, f64::min);
        let last = times.iter().copied().fold(f64::MIN, f64::max);
        for window in &self.windows {
            let reach = 3.0 * (last - first).max(window.end - window.start);
            let is_near = |edge: &f64| (first - reach..=last + reach).contains(edge);
            times.extend([window.start, window.end].into_iter().filter(is_near));
        }
        times
    }

    pub(super) fn draw(&self, canvas: &Canvas<'_>, room: Room) -> Drawn {
        let is_narrow = room.size == FigureSize::Column;
        let (names, verdicts) = if is_narrow { (0.0, 0.0) } else { (0.2 * room.width, 0.3 * room.width) };
        let left = room.left + names;
        let edge = room.left + room.width;
        let right = edge - verdicts;
        let scale = Scale::fit(&self.axis, &self.times(), &[], ((right - left) / self.axis.tick_spacing()) as usize);
        let sheet = Sheet { room, is_narrow, scale, left, right, edge };

        // The shade lies behind the events, and is as high as they turn out to be.
        let bottom = Canvas::measure(|canvas| self.draw_events(canvas, &sheet, room.top));
        let mut top = self.draw_events(canvas, &sheet, bottom);
        let outer = Frame { left: room.left, top, right: edge, bottom: top };
        mesh::draw(canvas, Frame { left, right, ..outer }, outer, &sheet.scale, None);
        top += 33.0;
        for lane in &self.lanes {
            sheet.rule(canvas, top);
            let (below_name, mut below) = sheet.name(canvas, top + 6.0, [&lane.name, &lane.setting], lane.colour);
            for row in &lane.rows {
                below = draw_row(canvas, &sheet, row, below);
            }
            below = canvas.paragraph(&lane.remarks.join(" "), xy(left, below), edge - left, Type::SMALL, 6);
            top = below.max(below_name) + 7.0;
        }
        sheet.rule(canvas, top);
        Drawn { bottom: top, ..Drawn::default() }
    }

    /// The events, over the shaded windows. Gives where they end.
    fn draw_events(&self, canvas: &Canvas<'_>, sheet: &Sheet, shaded_to: f64) -> f64 {
        let top = sheet.room.top;
        let (mut below_name, mut first) = (top, top);
        if self.sources.is_empty() {
            (below_name, first) = sheet.name(canvas, top, ["Events", &self.events_key], INK);
        }
        let mut spans: Vec<_> =
            self.windows.iter().filter(|window| sheet.x(window.end) > sheet.x(window.start)).collect();
        spans.sort_by(|a, b| a.start.total_cmp(&b.start));
        spans.dedup_by(|next, kept| next.start < kept.end);
        // The name of a narrow window reaches over the next, whose name then goes a line lower.
        let name_end = |span: &Span| sheet.x(span.start) + Type::SMALL.width(&span.name) + 10.0;
        let is_crowded = spans.windows(2).any(|pair| name_end(pair[0]) > sheet.x(pair[1].start));
        let heading = if spans.is_empty() { 0.0 } else { 24.0 + if is_crowded { 20.0 } else { 0.0 } };
        let shades = || spans.iter().zip([false, true].into_iter().cycle());
        for (span, is_second) in shades() {
            let frame = Frame { left: sheet.x(span.start), top: first, right: sheet.x(span.end), bottom: shaded_to };
            canvas.fill(frame, if is_second { ORANGE.paled() } else { PALE });
        }
        for (span, is_second) in shades() {
            let left = sheet.x(span.start) + 4.0;
            let name = Type::SMALL.fit(&span.name, sheet.edge - left);
            canvas.text(&name, xy(left, first + if is_second && is_crowded { 32.0 } else { 12.0 }), Type::QUIET);
        }
        let mut below = self.draw_event_lines(canvas, sheet, first + heading);
        for source in &self.sources {
            let (named, line) = sheet.name(canvas, below, [&source.name, ""], INK);
            let (left, width) = sheet.aside();
            let of_others = if source.own.is_empty() { INK } else { MIST };
            for (times, colour, half) in [(&source.others, of_others, 5.0), (&source.own, BLUE, 10.0)] {
                let inside = times.iter().filter(|time| (0.0..=1.0).contains(&sheet.scale.place(**time)));
                let mut places: Vec<_> = inside.map(|time| sheet.x(*time).round()).collect();
                places.dedup();
                places
                    .into_iter()
                    .for_each(|x| canvas.stroke(&[xy(x, line + 12.0 - half), xy(x, line + 12.0 + half)], colour, 1.3));
            }
            let top = if sheet.is_narrow { line + 24.0 } else { line };
            below =
                canvas.paragraph(&source.total, xy(left, top), width, Type::SMALL, 2).max(named).max(line + 24.0) + 6.0;
        }
        below.max(below_name) + 4.0
    }

    /// Each event goes in the first row that has room for it. Gives where the rows end.
    fn draw_event_lines(&self, canvas: &Canvas<'_>, sheet: &Sheet, top: f64) -> f64 {
        let mut rows = Vec::<Vec<Frame>>::new();
        for event in &self.events {
            let from = sheet.x(event.happened.unwrap_or(event.arrived));
            let to = sheet.x(event.arrived);
            let [left, right] = [from.min(to), from.max(to)];
            let (kind, colour) = if event.counts { (Type::SMALL, BLUE) } else { (Type::QUIET, SILVER) };
            let width = kind.width(&event.label);
            let is_after = right + 9.0 + width <= sheet.edge;
            let beside = if is_after { right + 9.0 } else { left - 9.0 - width };
            // A label that fits on neither side goes above its line, and the two take a row each.
            let is_above = beside < sheet.room.left;
            let (start, height) = if is_above { ((right - width).max(sheet.room.left), 2) } else { (beside, 1) };
            let taken =
                Frame { left: left.min(start) - 7.0, top: 0.0, right: right.max(start + width) + 7.0, bottom: 1.0 };
            let is_free =
                |row: &usize| !rows.iter().skip(*row).take(height).flatten().any(|other| other.overlaps(taken));
            let row = (0..rows.len()).find(is_free).unwrap_or(rows.len());
            rows.resize_with(rows.len().max(row + height), Vec::new);
            rows[row..row + height].iter_mut().for_each(|row| row.push(taken));
            let [label_y, y] = [row, row + height - 1].map(|row| top + (row as f64 + 0.5) * EVENT_ROW);
            canvas.stroke(&[xy(from, y), xy(to, y)], colour, 1.8);
            canvas.marker(xy(from, y), &Style { colour, ..happened_style() });
            canvas.marker(xy(to, y), &Style { colour, ..arrived_style() });
            canvas.text(&event.label, xy(start, label_y), kind);
        }
        top + rows.len() as f64 * EVENT_ROW
    }
}

/// Gives where the row ends.
fn draw_row(canvas: &Canvas<'_>, sheet: &Sheet, row: &WindowRow, top: f64) -> f64 {
    let line = top + CHIP + 11.0;
    canvas.stroke(&[xy(sheet.left, line), xy(sheet.right, line)], PALE, 1.5);
    let [start, end] = [row.window.start, row.window.end].map(|edge| sheet.x(edge));
    canvas.fill(Frame { left: start, top: line - 4.0, right: end, bottom: line + 4.0 }, SILVER);
    let mut drops: Vec<_> = row.drops.iter().map(|time| sheet.x(*time)).collect();
    drops.dedup_by(|next, kept| *next - *kept < 7.0);
    drops.into_iter().for_each(|x| canvas.marker(xy(x, line), &dropped_style()));

    // Each chip is over its dot if it can be. Otherwise it gives way to the one before, and then to the right edge.
    let kind = Type::SMALL.bold().aligned(Align::Centre);
    let mut chips = Vec::new();
    let mut free_from = sheet.left;
    for emission in row.emissions.iter().filter(|emission| !emission.text.is_empty()) {
        let width = kind.width(&emission.text) + 12.0;
        let chip = Frame::new(xy((sheet.x(emission.at) - width / 2.0).max(free_from), top), width, CHIP);
        free_from = chip.right + 4.0;
        chips.push((emission, chip));
    }
    let mut free_to = sheet.right;
    for (_, chip) in chips.iter_mut().rev() {
        *chip = Frame::new(xy(chip.left.min(free_to - chip.width()), top), chip.width(), CHIP);
        free_to = chip.left - 4.0;
    }
    let colour = |emission: &Published| if emission.is_right { RIGHT } else { WRONG };
    for (emission, chip) in chips {
        let dot = xy(sheet.x(emission.at), line);
        let colour = colour(emission);
        canvas.stroke(&[dot, xy(dot.x.clamp(chip.left + 5.0, chip.right - 5.0), chip.bottom)], colour, 1.3);
        canvas.plate(chip, colour);
        canvas.text(&emission.text, chip.middle(), Type { is_bold: !emission.is_replaced, ..kind.coloured(colour) });
        if emission.is_replaced {
            canvas.stroke(&[xy(chip.left + 2.0, chip.bottom - 5.0), xy(chip.right - 2.0, chip.top + 5.0)], colour, 1.1);
        }
    }
    for emission in &row.emissions {
        canvas.marker(xy(sheet.x(emission.at), line), &Style::dots(colour(emission), 1, 4.0));
    }

    let (left, width) = sheet.aside();
    let (mark, colour) = if row.ends_right { ("✓", RIGHT) } else { ("✗", WRONG) };
    let verdict = format!("{mark} {}", row.verdict);
    let corner = xy(left, if sheet.is_narrow { line + 9.0 } else { top });
    let below = canvas.paragraph(&verdict, corner, width, Type::SMALL.bold().coloured(colour), 3);
    let below = row.interval.iter().fold(below, |top, bar| draw_interval(canvas, bar, xy(left, top), width));
    canvas.paragraph(&row.reason, xy(left, below), width, Type::QUIET, 3).max(line + 8.0) + 4.0
}

/// Gives where it ends.
fn draw_interval(canvas: &Canvas<'_>, bar: &IntervalBar, corner: Xy, width: f64) -> f64 {
    let colour = if bar.holds { RIGHT } else { WRONG };
    let kind = Type::SMALL.coloured(colour);
    let top = canvas.paragraph(&bar.caption, corner, width, kind, 3);
    let room = kind.width(&bar.low.text).max(kind.width(&bar.high.text)) + 8.0;
    let x = |place: f64| corner.x + room + place * (width - 2.0 * room).max(0.0);
    let (from, to, middle) = (x(bar.low.place), x(bar.high.place), top + 12.0);
    canvas.fill(Frame { left: from - 2.0, top: middle - 6.0, right: to + 2.0, bottom: middle + 6.0 }, colour);
    canvas.text(&bar.low.text, xy(from - 8.0 - kind.width(&bar.low.text), middle), kind);
    canvas.text(&bar.high.text, xy(to + 8.0, middle), kind);
    let Some(truth) = &bar.truth else { return middle + 12.0 };
    // The tick starts under the numbers, unless it is on the band.
    let at = x(truth.place);
    canvas.stroke(&[xy(at, middle + if bar.holds { -10.0 } else { 8.0 }), xy(at, middle + 16.0)], INK, 2.5);
    let half = Type::SMALL.width(&truth.text) / 2.0;
    let centre = at.min(corner.x + width - half).max(corner.x + half);
    canvas.text(&truth.text, xy(centre, middle + 26.0), Type::SMALL.aligned(Align::Centre));
    middle + 38.0
}
