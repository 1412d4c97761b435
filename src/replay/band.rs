//! An estimate's interval, set against the truth. Each figure draws it as a band on a short line of values.

use serde::Serialize;
use straggler_core::operator::Emission;
use straggler_core::query::Value;
use straggler_core::units::percent;

use super::words::Words;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Band {
    pub low: String,
    pub high: String,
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
        let truth = words.trial.truth.value(&emission.window).map(Value::number);
        let [low, high] = [interval.low, interval.high].map(|end| words.spelling(&[], None).of(&end.into()));
        let holds = truth.is_some_and(|truth| interval.holds(truth));
        let name = format!("Its {} interval", percent(interval.confidence));
        let outcome = if holds { "holds the truth" } else { "misses the truth" };
        let verdict = format!("{name} {outcome}");
        let sentence = format!("{name}, {low} to {high}, {outcome}.");
        let centre = truth.unwrap_or(interval.low.midpoint(interval.high));
        Some(Self { low, high, offsets: [interval.low - centre, interval.high - centre], holds, verdict, sentence })
    }
}
