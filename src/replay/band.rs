//! An estimate's interval, set against the truth. Each figure draws it as a band on a short line of values.

use serde::Serialize;
use straggler_core::operator::Emission;
use straggler_core::query::Value;
use straggler_core::units::percent;

use super::words::Words;

/// For a figure, a *place* is a share of a line that just reaches around the interval and the truth.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Band {
    pub low: String,
    pub high: String,
    #[serde(skip)]
    pub low_place: f64,
    #[serde(skip)]
    pub high_place: f64,
    /// It is `None` if this is not a true window.
    #[serde(skip)]
    pub truth_place: Option<f64>,
    /// How far each end is above the truth, or else above the interval's middle. The viewer has one scale for all.
    pub offsets: [f64; 2],
    pub holds: bool,
    /// Such as `Its 95% interval holds the truth`.
    #[serde(skip)]
    pub verdict: String,
    /// Such as `Its 95% interval, 49 to 56, holds the truth.`
    pub sentence: String,
}

impl Band {
    pub fn of(emission: &Emission, words: &Words<'_>) -> Option<Self> {
        let interval = emission.interval.as_deref()?;
        let truth = words.trial.truth.value(&emission.window);
        let truth = truth.map(Value::number);
        let from = truth.map_or(interval.low, |truth| truth.min(interval.low));
        let to = truth.map_or(interval.high, |truth| truth.max(interval.high));
        let place = |number: f64| if to > from { (number - from) / (to - from) } else { 0.5 };
        let [low, high] = [interval.low, interval.high].map(|end| words.spelling(&[], None).of(&end.into()));
        let holds = truth.is_some_and(|truth| interval.holds(truth));
        let name = format!("Its {} interval", percent(interval.confidence));
        let outcome = if holds { "holds the truth" } else { "misses the truth" };
        let (verdict, sentence) = (format!("{name} {outcome}"), format!("{name}, {low} to {high}, {outcome}."));
        let [low_place, high_place] = [interval.low, interval.high].map(place);
        let offsets = [interval.low, interval.high].map(|end| end - truth.unwrap_or(from.midpoint(to)));
        Some(Self {
            low,
            high,
            low_place,
            high_place,
            truth_place: truth.map(place),
            offsets,
            holds,
            verdict,
            sentence,
        })
    }
}
