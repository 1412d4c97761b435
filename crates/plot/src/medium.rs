//! What a figure is made for: how wide it is shown, and in which kinds of file.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Svg,
    Png,
    Pdf,
}

impl Format {
    pub const NAMES: [(&str, Self); 3] = [("svg", Self::Svg), ("png", Self::Png), ("pdf", Self::Pdf)];

    pub fn extension(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// How wide a figure is shown or printed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FigureSize {
    Slide,
    Page,
    Column,
}

impl FigureSize {
    pub const NAMES: [(&str, Self); 3] = [("slide", Self::Slide), ("page", Self::Page), ("column", Self::Column)];
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Medium {
    pub size: FigureSize,
    pub formats: Vec<Format>,
}

impl Default for Medium {
    fn default() -> Self {
        Self { size: FigureSize::Slide, formats: vec![Format::Svg, Format::Png] }
    }
}
