//! What the frame of a figure and its body tell each other.

use crate::FigureSize;
use crate::geometry::Frame;
use crate::style::Key;

/// The room for a body, which may be as high as it needs.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub size: FigureSize,
}

#[derive(Default)]
pub(super) struct Drawn {
    pub bottom: f64,
    /// The curves that found no place for a label.
    pub unlabelled: Vec<Key>,
    /// An empty place, for the legend and the notes if they fit.
    pub spare: Option<Frame>,
}
