//! Fits an axis to its values, as a range of coordinates for plotters.

use std::ops::Range;
use std::sync::Arc;

use libm::{ceil, exp10, floor, log10};
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::{RangedCoordf64, RangedCoordi64};

/// On a log axis, values more than this factor below the largest lie in the linear band around zero.
const WIDEST_LOG: f64 = 1e9;
/// The width of that band, as a share of the log part.
const BAND: f64 = 0.1;
const MARGIN: f64 = 0.04;
const DAY: f64 = 86_400.0;

/// What is measured along an axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quantity {
    Seconds,
    /// From 0 to 1.
    Share,
    Number,
}

/// Gives an axis ticks of its own, such as times of day.
pub trait Ruler: Send + Sync {
    /// About `room` ticks from `low` to `high`.
    fn ticks(&self, low: f64, high: f64, room: usize) -> Vec<Tick>;

    /// The least room that a label needs on a horizontal axis.
    fn spacing(&self) -> f64;
}

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    pub quantity: Quantity,
    /// Writes a value for a reader.
    pub show: fn(f64) -> String,
    /// `None` makes it logarithmic if the values span a wide range.
    pub log: Option<bool>,
    /// The least and the largest value to show, in place of those of the data.
    pub limits: Option<[f64; 2]>,
    /// Whether a linear axis may leave out zero.
    pub is_position: bool,
    /// Names for the positions 0, 1, 2 and on, in place of numbers.
    pub names: Vec<String>,
    pub ruler: Option<Arc<dyn Ruler>>,
    /// Room for labels past the largest value, as a share of the range.
    pub headroom: f64,
}

#[derive(Clone)]
pub struct Tick {
    pub value: f64,
    pub label: String,
}

impl Axis {
    pub fn new(title: impl Into<String>, quantity: Quantity, show: fn(f64) -> String) -> Self {
        Self {
            title: title.into(),
            quantity,
            show,
            log: None,
            limits: None,
            is_position: false,
            names: Vec::new(),
            ruler: None,
            headroom: 0.0,
        }
    }

    /// The least room that the label of a tick needs on a horizontal axis.
    pub(super) fn tick_spacing(&self) -> f64 {
        self.ruler.as_ref().map_or(70.0, |ruler| ruler.spacing())
    }
}

/// The ranges of plotters cannot be logarithmic and hold 0. This one is linear in a band around 0.
#[derive(Clone, Copy)]
struct Logarithmic {
    /// The magnitude at which the band ends.
    edge: f64,
    /// The band's width, in decades.
    band: f64,
}

/// An axis fitted to its values.
#[derive(Clone)]
pub struct Scale {
    log: Option<Logarithmic>,
    low: f64,
    high: f64,
    pub(super) ticks: Vec<Tick>,
    pub(super) title: String,
}

/// plotters is given [places](Scale::place), and not values.
impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(0.0..1.0).map(place, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = self.ticks.iter().filter(|_| !hint.weight().allow_light_points());
        ticks.map(|tick| self.place(tick.value)).collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl Scale {
    /// An axis with no ticks.
    pub(super) const BLANK: Self = Self { log: None, low: 0.0, high: 1.0, ticks: Vec::new(), title: String::new() };

    /// `values` are the data, which choose the scale; `reach` also has to fit. `room` is the most ticks.
    pub(super) fn fit(axis: &Axis, values: &[f64], reach: &[f64], room: usize) -> Self {
        let within_limits = axis.limits.map(|[least, most]| {
            Vec::from_iter(values.iter().copied().filter(|value| (least..=most).contains(value)).chain([least, most]))
        });
        let (values, reach) = within_limits.as_ref().map_or((values, reach), |values| (values, &[]));
        let is_free = axis.limits.is_none();
        let all = || values.iter().chain(reach).copied();
        let (mut least, mut most) = (all().reduce(f64::min).unwrap_or(0.0), all().reduce(f64::max).unwrap_or(0.0));
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let smallest =
            values.iter().map(|value| value.abs()).filter(|size| *size > largest / WIDEST_LOG).fold(largest, f64::min);
        let is_log = largest > 0.0 && axis.names.is_empty() && axis.log.unwrap_or(largest > 25.0 * smallest);
        let mut scale = Self { title: axis.title.clone(), ..Self::BLANK };
        if is_log {
            // The band is needed only by data, or by an interval that reaches zero.
            let is_plain = least > largest / WIDEST_LOG;
            let edge = exp10(floor(log10(if is_plain { least } else { smallest })));
            scale.log = Some(Logarithmic { edge, band: BAND * log10(largest / edge).max(1.0) });
            if least > 0.0 && !is_plain {
                least = 0.0;
            } else if is_free && is_plain && most < 2.0 * least {
                (least, most) = (least / 1.5, most * 1.5);
                scale.log = Some(Logarithmic { edge: edge / 10.0, band: BAND });
            }
            scale.title += if is_plain { " (log scale)" } else { " (log scale, with 0)" };
        } else {
            if is_free && !axis.is_position && axis.names.is_empty() {
                (least, most) = (least.min(0.0), most.max(0.0));
            }
            // A share that hardly moves should not fill the panel with its noise.
            if is_free && axis.is_position && axis.quantity == Quantity::Share && most - least < 0.05 {
                (least, most) = ((least - 0.025).max(0.0), (most + 0.025).min(1.0));
            }
            if most - least <= 1e-12 * most.abs() {
                let above_zero = if axis.quantity == Quantity::Share { 0.01 } else { 1.0 };
                let spread = 0.05 * most.abs();
                (least, most) = if most == 0.0 { (0.0, above_zero) } else { (least - spread, most + spread) };
            }
        }
        let (low, high) = (scale.stretch(least), scale.stretch(most));
        let margin = if axis.names.is_empty() { MARGIN * (high - low) } else { 0.5 };
        (scale.low, scale.high) = (low - margin, high + margin + axis.headroom * (high - low));
        scale.ticks = match scale.log {
            _ if !axis.names.is_empty() => {
                (0..).zip(&axis.names).map(|(place, name)| Tick { value: place.into(), label: name.clone() }).collect()
            }
            Some(Logarithmic { edge, .. }) => scale.log_ticks(axis, edge, most.max(-least), room),
            None => {
                let ticks = |room| match &axis.ruler {
                    Some(ruler) => ruler.ticks(scale.low, scale.high, room),
                    None => linear_ticks(axis, scale.low, scale.high, room),
                };
                Some(ticks(room)).filter(|ticks| ticks.len() > 1).unwrap_or_else(|| ticks(room + 2))
            }
        };
        scale.ticks.sort_by(|a, b| a.value.total_cmp(&b.value));
        scale.ticks.retain(|tick| axis.quantity != Quantity::Share || tick.value <= 1.0 + 1e-9);
        scale
    }

    fn stretch(&self, value: f64) -> f64 {
        match self.log {
            Some(Logarithmic { edge, band }) if value.abs() >= edge => {
                (band + log10(value.abs() / edge)).copysign(value)
            }
            Some(Logarithmic { edge, band }) => band * value / edge,
            None => value,
        }
    }

    /// From 0 at the axis's start to 1 at its end.
    pub fn place(&self, value: f64) -> f64 {
        (self.stretch(value) - self.low) / (self.high - self.low)
    }

    /// Where to draw the break between zero and the log part.
    pub(super) fn breaks(&self) -> Vec<f64> {
        let halves = self.log.into_iter().flat_map(|Logarithmic { edge, .. }| [-edge / 2.0, edge / 2.0]);
        halves.map(|half| self.place(half)).filter(|place| (0.0..1.0).contains(place)).collect()
    }

    /// The roundest values first, then less round ones wherever there is room.
    fn log_ticks(&self, axis: &Axis, edge: f64, largest: f64, room: usize) -> Vec<Tick> {
        // From a minute on, times are round in minutes, hours, days and years.
        const ROUND_TIMES: &[f64] = &[60.0, 600.0, 3600.0, DAY, 10.0 * DAY, 100.0 * DAY, 365.25 * DAY, 3652.5 * DAY];
        const FINER_TIMES: &[f64] = &[180.0, 1200.0, 21_600.0, 3.0 * DAY, 30.0 * DAY];
        let is_time = axis.quantity == Quantity::Seconds;
        let decades = || (floor(log10(edge)) as i32..=ceil(log10(largest)) as i32).map(|power| exp10(power.into()));
        let is_plain = |value: &f64| !is_time || *value < 60.0 || *value > 1e9;
        let times = |factors: &'static [f64]| {
            decades().flat_map(move |decade| factors.iter().map(move |factor| factor * decade)).filter(is_plain)
        };
        let clock = |values: &'static [f64]| values.iter().copied().filter(move |_| is_time);
        let finer: &[f64] = if log10(largest / edge) > 2.2 { &[3.0] } else { &[2.0, 5.0] };
        let levels: [Vec<f64>; 3] = [
            [0.0].into_iter().chain(times(&[1.0])).chain(clock(ROUND_TIMES)).collect(),
            times(finer).chain(clock(FINER_TIMES)).collect(),
            times(if self.high - self.low < 1.0 { &[1.5, 3.0, 7.0, 1.2, 8.0, 4.0] } else { &[] }).collect(),
        ];
        let mut ticks = Vec::<Tick>::new();
        for level in levels {
            if ticks.len() * 2 > room + 1 {
                break;
            }
            let sizes = level.into_iter().filter(|size| *size == 0.0 || *size >= edge * 0.999);
            for value in sizes.flat_map(|size| [size, -size]) {
                let place = self.place(value);
                if (0.0..=1.0).contains(&place)
                    && ticks.iter().all(|tick| (self.place(tick.value) - place).abs() > 0.62 / room as f64)
                {
                    ticks.push(Tick { value, label: if value == 0.0 { "0".into() } else { (axis.show)(value) } });
                }
            }
        }
        ticks
    }
}

/// The least of 1, 2, 5, 10, 20 and so on, upwards and downwards, that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let decade = exp10(floor(log10(least)));
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade).find(|step| *step >= least).unwrap_or(10.0 * decade)
}

fn linear_ticks(axis: &Axis, low: f64, high: f64, room: usize) -> Vec<Tick> {
    const TIMES: [(f64, &str); 7] =
        [(DAY, " d"), (3600.0, " h"), (60.0, " min"), (1.0, " s"), (1e-3, " ms"), (1e-6, " µs"), (1e-9, " ns")];
    let largest = low.abs().max(high.abs());
    let least_step = (high - low) / room as f64;
    // One unit for the whole axis, and one in which a step is no tiny fraction.
    let (size, name) = match axis.quantity {
        Quantity::Seconds => {
            let suits = |time: &(f64, &str)| if time.0 > 1.0 { least_step >= 0.7 * time.0 } else { largest >= time.0 };
            TIMES.into_iter().find(suits).unwrap_or(TIMES[6])
        }
        Quantity::Share => (0.01, "%"),
        Quantity::Number => (1.0, ""),
    };
    // plotters chooses among whole multiples of a small quantum, as its ticks over floats can lose the last one.
    let quantum = exp10(floor(log10((high - low) / size)) - 3.0);
    let [first, last] = [ceil(low / size / quantum), floor(high / size / quantum)].map(|multiple| multiple as i64);
    let mut multiples = RangedCoordi64::from(first..last).key_points(room + 1);
    let step = multiples.get(1).map_or(1000, |second| second - multiples[0]) as f64 * quantum;
    // Below zero, it gives one too many.
    multiples.retain(|multiple| *multiple <= last);
    let decimals = (-floor(log10(step) + 1e-9)).max(0.0) as usize;
    let tick = |multiple: &i64| {
        let value = *multiple as f64 * quantum;
        let is_whole = axis.quantity == Quantity::Number && decimals == 0;
        let label = if is_whole { (axis.show)(value) } else { format!("{value:.decimals$}{name}") };
        Tick { value: value * size, label }
    };
    multiples.iter().map(tick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds() -> Axis {
        Axis::new("", Quantity::Seconds, |value| value.to_string())
    }

    #[test]
    fn a_log_axis_has_a_place_for_zero_and_for_negative_values() {
        let values = [-0.5, 0.0, 1e-17, 0.001, 20.0];
        let scale = Scale::fit(&Axis { log: Some(true), ..seconds() }, &values, &[], 8);
        let places = values.map(|value| scale.place(value));
        assert!(places.is_sorted() && places[0] > 0.0 && places[4] < 1.0 && places[3] - places[1] > 0.03, "{places:?}");
        assert!(scale.ticks.iter().any(|tick| tick.label == "0"));
    }

    #[test]
    fn a_linear_time_axis_keeps_one_unit() {
        let labels: Vec<_> = linear_ticks(&seconds(), -0.1, 2.1, 5).into_iter().map(|tick| tick.label).collect();
        assert_eq!(labels, ["0.0 s", "0.5 s", "1.0 s", "1.5 s", "2.0 s"]);
    }

    #[test]
    fn a_linear_axis_has_evenly_spaced_ticks_up_to_both_ends() {
        for (low, high) in
            [(-0.08, 2.08), (-37.0, -3.0), (-5.5, 130.0), (1e9, 1e9 + 0.01), (-1e-14, 3e-13), (0.0, 1e100)]
        {
            let ticks = linear_ticks(&Axis { quantity: Quantity::Number, ..seconds() }, low, high, 8);
            let step = ticks[1].value - ticks[0].value;
            let [before, after] = [ticks[0].value - low, high - ticks[ticks.len() - 1].value].map(|gap| gap / step);
            assert!(
                ticks.len() <= 9 && (-0.01..1.01).contains(&before) && (-0.01..1.01).contains(&after),
                "{low} to {high}"
            );
        }
    }
}
