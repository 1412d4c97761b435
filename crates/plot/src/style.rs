//! Okabe and Ito's colour-blind-safe hues, with markers and dashes that tell curves apart in greyscale.

use serde::Serialize;

/// Red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Colour(pub [u8; 3]);

pub const INK: Colour = Colour([0x22; 3]);
pub const GREY: Colour = Colour([0x66; 3]);
pub const SILVER: Colour = Colour([0xbb; 3]);
pub const PALE: Colour = Colour([0xe8; 3]);
pub const WHITE: Colour = Colour([0xff; 3]);
pub const BLUE: Colour = Colour([0x00, 0x72, 0xb2]);
pub const VERMILION: Colour = Colour([0xd5, 0x5e, 0x00]);
pub const GREEN: Colour = Colour([0x00, 0x9e, 0x73]);
pub const ORANGE: Colour = Colour([0xe6, 0x9f, 0x00]);
pub const MIST: Colour = Colour([0xb5, 0xd5, 0xe8]);
pub const PURPLE: Colour = Colour([0xcc, 0x79, 0xa7]);
pub const SKY: Colour = Colour([0x56, 0xb4, 0xe9]);
pub const INDIGO: Colour = Colour([0x33, 0x22, 0x88]);
/// The verdict on a result. A tick or a cross always goes with them.
pub const RIGHT: Colour = Colour([0x11, 0x66, 0x33]);
pub const WRONG: Colour = Colour([0xb2, 0x18, 0x2b]);

impl Colour {
    pub fn darkened(self, factor: f64) -> Self {
        Self(self.0.map(|part| (f64::from(part) * factor) as u8))
    }

    /// The same hue, dark enough to be read as text on white.
    pub fn for_text(self) -> Self {
        let [red, green, blue] = self.0.map(f64::from);
        self.darkened((118.0 / (0.3 * red + 0.59 * green + 0.11 * blue)).min(1.0))
    }

    /// From white at 0 to itself at 1.
    pub fn tinted(self, share: f64) -> Self {
        Self(self.0.map(|part| 255 - (f64::from(255 - part) * share).round() as u8))
    }

    pub fn paled(self) -> Self {
        Self(self.0.map(|part| 255 - (255 - part) / 10))
    }
}

/// The lengths of a line's dashes and gaps, in line widths.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dashes {
    pub dash: f64,
    pub gap: f64,
}

const DASHES: [Option<Dashes>; 4] = [
    None,
    Some(Dashes { dash: 3.5, gap: 2.0 }),
    Some(Dashes { dash: 1.0, gap: 2.0 }),
    Some(Dashes { dash: 8.0, gap: 2.0 }),
];

/// Corners on a circle of radius 1; none for a circle.
type Shape = &'static [[f64; 2]];
const MARKERS: [Shape; 8] = [
    &[],
    &[[-0.85, -0.85], [0.85, -0.85], [0.85, 0.85], [-0.85, 0.85]],
    &[[0.0, -1.2], [1.1, 0.8], [-1.1, 0.8]],
    &[[0.0, -1.25], [1.1, 0.0], [0.0, 1.25], [-1.1, 0.0]],
    &[[0.0, 1.2], [1.1, -0.8], [-1.1, -0.8]],
    &[[0.0, -1.4], [0.4, -0.4], [1.4, 0.0], [0.4, 0.4], [0.0, 1.4], [-0.4, 0.4], [-1.4, 0.0], [-0.4, -0.4]],
    &[[1.2, 0.0], [-0.8, 1.1], [-0.8, -1.1]],
    &[[-1.2, 0.0], [0.8, 1.1], [0.8, -1.1]],
];
#[rustfmt::skip]
const CROSS: Shape = &[
    [0.0, -0.22], [0.8, -1.0], [1.0, -0.8], [0.22, 0.0], [1.0, 0.8], [0.8, 1.0],
    [0.0, 0.22], [-0.8, 1.0], [-1.0, 0.8], [-0.22, 0.0], [-1.0, -0.8], [-0.8, -1.0],
];

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Style {
    pub colour: Colour,
    /// Zero for no line.
    pub width: f64,
    #[serde(skip)]
    pub dashes: Option<Dashes>,
    pub marker: Shape,
    /// The marker's radius; zero for none.
    pub size: f64,
    pub filled: bool,
}

impl Style {
    /// A pale area behind the data.
    pub const BAND: Self = Self { width: 16.0, ..Self::line(PALE) };

    pub const fn line(colour: Colour) -> Self {
        Self { colour, width: 2.5, dashes: None, marker: &[], size: 0.0, filled: true }
    }

    pub fn dots(colour: Colour, marker: usize, size: f64) -> Self {
        Self { width: 0.0, marker: MARKERS[marker % MARKERS.len()], size, ..Self::line(colour) }
    }

    pub fn cross(colour: Colour, size: f64) -> Self {
        Self { marker: CROSS, ..Self::dots(colour, 0, size) }
    }

    /// A goal, a bound or another line to judge the data by.
    pub fn guide() -> Self {
        Self { width: 2.0, dashes: DASHES[2], ..Self::line(GREY) }
    }

    pub fn dashed(self) -> Self {
        Self { dashes: DASHES[1], ..self }
    }

    /// The same curve without markers. Dashes then tell it from its `siblings`.
    pub fn unmarked(self, siblings: usize) -> Self {
        Self { size: 0.0, dashes: DASHES[siblings % DASHES.len()], ..self }
    }

    /// The style of one of several things that have no family.
    pub fn nth(index: usize) -> Self {
        let colour = [BLUE, GREEN, PURPLE, INDIGO, SKY, ORANGE, VERMILION, GREY][index % 8];
        Self { width: 2.5, dashes: DASHES[index % DASHES.len()], ..Self::dots(colour, index, 0.0) }
    }

    /// For a curve that lies under `above` others: wider, with larger and hollow markers, so that it shows around them.
    pub fn under(self, above: usize) -> Self {
        let grown = above.min(3) as f64;
        Self { width: self.width + 1.5 * grown, size: self.size + 3.0 * grown, filled: above == 0, ..self }
    }
}

/// What a style stands for, in a legend.
#[derive(Clone)]
pub struct Key {
    pub style: Style,
    pub name: String,
}

impl Key {
    pub fn new(style: Style, name: impl Into<String>) -> Self {
        Self { style, name: name.into() }
    }
}
