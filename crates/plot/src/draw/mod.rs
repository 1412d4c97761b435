//! Lays a figure out, and draws it. Each file uses only those that come before it in this list:
//! `text`, `canvas`, `axis`, `mesh`, `label`, `room`, then the bodies `panel`, `lanes`, `bars` and `matrix`, then
//! `figure`.

mod axis;
mod bars;
mod canvas;
mod figure;
mod label;
pub mod lanes;
mod matrix;
mod mesh;
mod panel;
mod render;
mod room;
mod text;

pub use axis::{Axis, Quantity, Ruler, Scale, Tick, round_step};
pub use bars::{Bar, BarColumn, BarRow, BarTable};
pub use figure::{Body, Figure};
pub use label::Label;
pub use matrix::{Cell, Matrix, MatrixRow};
pub use panel::{Band, Panel, Panels, Point, Series};
pub use render::{pdf, png};
