//! A family keeps its colour everywhere, and a kind of handler its marker: in the figures, the report and the playground.

use std::sync::LazyLock;

use straggler_core::Family;
use straggler_plot::style::{BLUE, Colour, GREEN, GREY, INDIGO, INK, ORANGE, PURPLE, SKY, Style, VERMILION};

use crate::experiment::findings::Findings;

pub fn family_colour(family: Family) -> Colour {
    match family {
        Family::Buffer => BLUE,
        Family::Punctuation => ORANGE,
        Family::Speculation => PURPLE,
        Family::Approximation => GREEN,
        Family::Quality => VERMILION,
        Family::Batch => SKY,
        Family::Baseline => GREY,
        Family::Engine => INDIGO,
        _ => INK,
    }
}

/// Each of the family's curves before this one, its `siblings`, changes the shade.
pub fn curve_style(family: Family, kind: &str, siblings: usize) -> Style {
    static BUILT_IN: LazyLock<Vec<String>> =
        LazyLock::new(|| straggler_handlers::kinds().into_iter().map(|kind| kind.name).collect());
    let marker = BUILT_IN.iter().position(|known| known == kind).unwrap_or(siblings);
    let colour = match (family, siblings % 3) {
        // Darkened, this hue would turn the same brown as punctuation's.
        (Family::Quality, 1) => Colour([0x9e, 0x00, 0x1e]),
        (_, shade) => family_colour(family).darkened([1.0, 0.55, 0.78][shade]),
    };
    Style { width: 2.5, filled: siblings.is_multiple_of(2), ..Style::dots(colour, marker, 5.0) }
}

/// The style of each curve.
pub fn styles(findings: &Findings<'_>) -> Vec<Style> {
    let settings: Vec<_> = findings.curves.iter().map(|curve| curve.best.setting).collect();
    let style = |index: usize| {
        let family = settings[index].family;
        let siblings = settings[..index].iter().filter(|other| other.family == family).count();
        curve_style(family, &settings[index].kind, siblings)
    };
    (0..settings.len()).map(style).collect()
}
