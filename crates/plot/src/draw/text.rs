//! The type of a figure. Its font ships in the program, so a figure is laid out alike on every machine.

use std::sync::LazyLock;

use ttf_parser::Face;

use crate::style::{Colour, GREY, INK};

/// The regular face and the bold one.
static FACES: LazyLock<[Face<'static>; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()].map(|data| Face::parse(data, 0).expect("the font is built in"))
});

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Align {
    Left,
    Centre,
}

#[derive(Clone, Copy)]
pub(super) struct Type {
    pub size: f64,
    pub colour: Colour,
    pub is_bold: bool,
    pub align: Align,
    /// Whether it reads upwards.
    pub is_turned: bool,
}

impl Type {
    /// No text is smaller. The widths of [`Figure`](super::Figure) make this at least 7 pt on paper.
    pub const SMALL: Self = Self { size: 16.0, colour: INK, is_bold: false, align: Align::Left, is_turned: false };
    pub const QUIET: Self = Self { colour: GREY, ..Self::SMALL };
    pub const BODY: Self = Self { size: 18.0, ..Self::SMALL };

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }

    pub fn line_height(self) -> f64 {
        self.size * 1.25
    }

    pub fn width(self, text: &str) -> f64 {
        let face = &FACES[usize::from(self.is_bold)];
        // A character that the font lacks is drawn from another, and may be as wide as it is high.
        let advance = |c| face.glyph_index(c).and_then(|glyph| face.glyph_hor_advance(glyph));
        let units: f64 = text.chars().map(|c| f64::from(advance(c).unwrap_or(face.units_per_em()))).sum();
        units * self.size / f64::from(face.units_per_em())
    }

    /// Breaks text into at most `most` lines that fit.
    pub fn wrap(self, text: &str, width: f64, most: usize) -> Vec<String> {
        let mut lines = Vec::<String>::new();
        for word in printable(text, 1000).split(' ').flat_map(|word| self.pieces(word, width, most)) {
            let is_last = lines.len() >= most;
            match lines.last_mut() {
                Some(line) if is_last || self.width(&format!("{line} {word}")) <= width => *line += &format!(" {word}"),
                _ => lines.push(word),
            }
        }
        lines.iter().map(|line| self.fit(line, width)).collect()
    }

    /// A word that is wider than a line is broken, if there are more lines. Names may differ only at their ends.
    fn pieces(self, word: &str, width: f64, lines: usize) -> Vec<String> {
        let mut pieces = Vec::<String>::new();
        for letter in word.chars() {
            match pieces.last_mut() {
                Some(piece) if lines == 1 || self.width(&format!("{piece}{letter}")) <= width => piece.push(letter),
                _ => pieces.push(letter.into()),
            }
        }
        pieces
    }

    /// Cuts text down until it fits.
    pub fn fit(self, text: &str, width: f64) -> String {
        let lengths = (1..=text.chars().count().min(250)).rev();
        lengths.map(|length| printable(text, length)).find(|text| self.width(text) <= width).unwrap_or_default()
    }
}

/// At most `length` characters of `text`. Those that XML forbids become spaces.
pub(super) fn printable(text: &str, length: usize) -> String {
    let is_cut = text.chars().nth(length).is_some();
    let kept = text.chars().take(length - usize::from(is_cut));
    let kept = kept.map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c });
    kept.chain(is_cut.then_some('…')).collect()
}
