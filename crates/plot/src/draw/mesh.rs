//! A pair of axes with their ticks and their mesh, drawn by plotters.

use plotters::prelude::ChartBuilder;

use super::axis::{Scale, Tick};
use super::canvas::{Canvas, INFALLIBLE, TEXT_DROP, pen, pixels, text_style};
use super::text::{Align, Type, printable};
use crate::geometry::{Frame, Xy, xy};
use crate::style::{INK, PALE};

const TICK: f64 = 5.0;
/// plotters leaves so much room between an axis and its labels.
pub(super) const LABEL_GAP: f64 = 2.0 * TICK;

/// Draws the axes along the bottom and the left of `frame`. The labels stay within `outer`.
pub(super) fn draw(canvas: &Canvas<'_>, frame: Frame, outer: Frame, x: &Scale, y: Option<&Scale>) {
    let centred = centred_labels(canvas, frame, outer, x);
    let label = |scale: &Scale, ticks: &[Tick], place: &f64| {
        let tick = ticks.iter().find(|tick| scale.place(tick.value) == *place);
        tick.map_or(String::new(), |tick| printable(&tick.label, 600))
    };
    let up = y.cloned().unwrap_or(Scale::BLANK);
    let [below, beside] = [LABEL_GAP, if y.is_some() { LABEL_GAP } else { 0.0 }].map(pixels);
    let corner = (pixels(frame.left) - beside, pixels(frame.top));
    let area = canvas.area.clone().shrink(corner, (pixels(frame.width()) + beside, pixels(frame.height()) + below));
    let mut chart = ChartBuilder::on(&area)
        .x_label_area_size(below)
        .y_label_area_size(beside)
        .build_cartesian_2d(x.clone(), up.clone())
        .expect(INFALLIBLE);
    chart
        .configure_mesh()
        .bold_line_style(pen(PALE, 1.0))
        .axis_style(pen(INK, 1.2))
        .set_all_tick_mark_size(pixels(TICK))
        .label_style(text_style(Type::SMALL))
        .y_label_offset(pixels(TEXT_DROP * Type::SMALL.size))
        .x_label_formatter(&|place| label(x, &centred, place))
        .y_label_formatter(&|place| label(&up, &up.ticks, place))
        .draw()
        .expect(INFALLIBLE);
    for place in x.breaks() {
        draw_break(canvas, xy(frame.left + frame.width() * place, frame.bottom), xy(2.5, 0.0));
    }
    for place in up.breaks() {
        draw_break(canvas, xy(frame.left, frame.bottom - frame.height() * place), xy(0.0, 2.5));
    }
}

/// The ticks whose labels have room under them. One that would run off the edge is moved in, and drawn here.
fn centred_labels(canvas: &Canvas<'_>, frame: Frame, outer: Frame, x: &Scale) -> Vec<Tick> {
    let kind = Type::SMALL.aligned(Align::Centre);
    let mut centred = Vec::new();
    let mut free_from = outer.left;
    for tick in &x.ticks {
        let at = frame.left + frame.width() * x.place(tick.value);
        let half = kind.width(&tick.label) / 2.0;
        let middle = at.min(outer.right - half).max(outer.left + half);
        if middle - half < free_from {
            continue;
        }
        free_from = middle + half + 6.0;
        if middle == at {
            centred.push(tick.clone());
        } else {
            canvas.text(&tick.label, xy(middle, frame.bottom + 16.6), kind);
        }
    }
    centred
}

fn draw_break(canvas: &Canvas<'_>, at: Xy, apart: Xy) {
    for at in [xy(at.x - apart.x, at.y - apart.y), xy(at.x + apart.x, at.y + apart.y)] {
        canvas.stroke(&[xy(at.x - 4.0, at.y + 4.0), xy(at.x + 4.0, at.y - 4.0)], INK, 1.2);
    }
}
