//! Figures, drawn with plotters. This crate knows nothing of streams: it is given points, lanes, bars and words.
//!
//! A `Figure` has a title and a body, and is written as SVG. PNG and PDF are made from that. plotters draws every
//! shape, and each axis with its ticks and its mesh. Where text and labels go is worked out here.
//!
//! This crate serves `straggler`, and may change in any release.

#[cfg(feature = "draw")]
mod draw;
pub mod geometry;
mod medium;
pub mod style;

#[cfg(feature = "draw")]
pub use draw::*;
pub use medium::{FigureSize, Format, Medium};
