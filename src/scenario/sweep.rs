//! Reads a parameter's value, list, range or search.

use straggler_core::error::Result;
use straggler_core::kind::{Argument, Parameter, Type};
use straggler_core::limits;
use straggler_core::score::Scoring;
use straggler_core::time::{Nanos, SECOND};
use straggler_core::units::{UNITS, rounded};

use super::node::{Node, Place};

/// Thousands of seconds are hard to read.
const LONG: Nanos = 1000 * SECOND;

/// A parameter whose fastest value that meets the goal is to be found.
#[derive(Clone)]
pub struct Dial {
    pub parameter: Parameter,
    /// The lower comes first.
    pub ends: [Argument; 2],
    pub(super) place: Place,
}

impl Dial {
    /// A search tries no more values than this. One is run twice, which makes 25 runs.
    pub const MOST_VALUES: usize = 24;

    /// `None` if the node is no search.
    pub(super) fn read(node: &Node, parameter: &Parameter) -> Result<Option<Self>> {
        let Some(list) = node.get("search") else { return Ok(None) };
        node.require(!matches!(parameter.of, Type::Flag | Type::Choice(_)), "a value or a list, as this is no number")?;
        node.table(&["search"])?;
        let mut ends =
            list.items().iter().map(|end| end.parse(|text| parameter.parse(text))).collect::<Result<Vec<_>>>()?;
        ends.sort_by(|a, b| magnitude(*a).total_cmp(&magnitude(*b)));
        list.require(ends.len() == 2 && ends[0] != ends[1], "the two ends of a range, such as [\"0s\", \"1m\"]")?;
        if magnitude(ends[0]) < 0.0 {
            return Err(list.error(
                "a search cannot go below zero, where every answer counts as equally fast. Start it at 0, or use a range",
            ));
        }
        Ok(Some(Self { parameter: parameter.clone(), ends: [ends[0], ends[1]], place: node.place.clone() }))
    }

    /// The values near `target` that a label can spell exactly, the roundest first.
    pub fn round_values(&self, target: f64) -> impl Iterator<Item = Argument> {
        let target = like(self.ends[0], target);
        (-2..16).filter_map(move |digits| self.parameter.parse(&label(target, &self.parameter, digits)).ok())
    }

    /// The shortest text that means just this value.
    pub fn spell(&self, value: Argument) -> String {
        let is_exact = |text: &String| self.parameter.parse(text) == Ok(value);
        let large = if let Argument::Duration(nanos @ LONG..) = value { Some(in_large_unit(nanos, 5)) } else { None };
        let plain = (4..17).map(|digits| label(value, &self.parameter, digits));
        large.into_iter().chain(plain).find(is_exact).unwrap_or_else(|| value.text())
    }

    /// What stands for the value in a label, until one is tried.
    pub(super) fn range(&self) -> String {
        self.ends.map(|end| self.spell(end)).join("..")
    }
}

/// `scoring` has the values that `score.tolerance` and `score.confidence` stand for.
pub(super) fn values(node: &Node, parameter: &Parameter, scoring: &Scoring) -> Result<Vec<Argument>> {
    node.require(!node.items().is_empty(), "at least one value")?;
    let mut values = Vec::new();
    for item in node.items() {
        if item.get("search").is_some() {
            return Err(item.error("a search cannot stand in a list. Give it alone, or in a [[handler]] of its own"));
        } else if item.is_table() {
            values.extend(range(item, parameter)?);
        } else {
            values.push(item.parse(|text| match text {
                "score.tolerance" => parameter.parse(&scoring.tolerance.to_string()),
                "score.confidence" => parameter.parse(&scoring.confidence.to_string()),
                _ => parameter.parse(text),
            })?);
        }
        limits::SETTINGS.check(values.len() as u64).map_err(|refusal| node.error(refusal))?;
    }
    Ok(values)
}

fn range(node: &Node, parameter: &Parameter) -> Result<Vec<Argument>> {
    node.require(!matches!(parameter.of, Type::Flag | Type::Choice(_)), "a value or a list, as this is no number")?;
    node.table(&["from", "to", "steps", "scale", "search"])?;
    let end = |key| node.need(key)?.parse(|text| parameter.parse(text));
    let from = end("from")?;
    let to = end("to")?;
    let steps = node.need("steps")?.count(&limits::SETTINGS)?;
    node.need("steps")?.require(steps > 1 || from == to, "2 steps or more, for the two ends")?;
    let log = node.read("scale", |scale| scale.choice(&[("linear", false), ("log", true)]))?.unwrap_or(false);
    let (low, high) = (magnitude(from), magnitude(to));
    if log && (low.min(high)..=low.max(high)).contains(&0.0) {
        return Err(node
            .error("a log range cannot reach zero. Start above it, and list 0 beside the range: [0, { from = ... }]"));
    }
    let between = |step: u32| {
        let share = f64::from(step) / f64::from(steps - 1);
        let value = if log { low * libm::pow(high / low, share) } else { low + (high - low) * share };
        // Twelve digits remove the float's noise, so that 0.1 to 0.3 passes through 0.2.
        let value: f64 = format!("{value:.11e}").parse().unwrap_or(value);
        match (from, to) {
            (Argument::Duration(from), Argument::Duration(to)) if !log => {
                let (from, to) = (i128::from(from), i128::from(to));
                Argument::Duration((from + (to - from) * i128::from(step) / i128::from(steps - 1)) as i64)
            }
            _ => like(from, value),
        }
    };
    let mut values: Vec<_> = [from].into_iter().chain((1..steps - 1).map(between)).chain([to]).collect();
    values.dedup();
    Ok(values)
}

/// The argument of this magnitude that has the type of `model`.
fn like(model: Argument, magnitude: f64) -> Argument {
    match model {
        Argument::Duration(_) => Argument::Duration(magnitude.round() as i64),
        Argument::Count(_) => Argument::Count(magnitude.round() as u64),
        _ => Argument::Number(magnitude),
    }
}

pub fn magnitude(argument: Argument) -> f64 {
    match argument {
        Argument::Duration(nanos) => nanos as f64,
        Argument::Number(number) => number,
        Argument::Count(count) => count as f64,
        Argument::Flag(_) | Argument::Choice(_) => 0.0,
    }
}

fn in_large_unit(nanos: Nanos, digits: i32) -> String {
    let (name, unit) = UNITS[4..7].iter().rfind(|unit| nanos >= unit.1).unwrap_or(&UNITS[4]);
    rounded(nanos as f64 / *unit as f64, digits) + name
}

/// A share gets three `digits` more, as those near 100% differ only in their last.
fn label(value: Argument, parameter: &Parameter, digits: i32) -> String {
    let (of_share, digits) = (digits + 3, digits.max(1));
    match value {
        Argument::Number(share) if parameter.of == Type::Share => format!("{}%", rounded(share * 100.0, of_share)),
        Argument::Number(number) => rounded(number, digits),
        Argument::Duration(nanos) if nanos >= LONG && value.text().ends_with('s') => in_large_unit(nanos, digits),
        Argument::Duration(_) => {
            let exact = value.text();
            let (number, unit) = exact.split_at(exact.find(char::is_alphabetic).unwrap_or(0));
            rounded(number.parse().unwrap_or(0.0), digits) + unit
        }
        _ => value.text(),
    }
}

/// The values for labels, with as few digits as tell them apart.
pub(super) fn labels(values: &[Argument], parameter: &Parameter) -> Vec<String> {
    let with = |digits| values.iter().map(|&value| label(value, parameter, digits)).collect::<Vec<_>>();
    let distinct = |labels: &Vec<String>| labels.iter().collect::<std::collections::BTreeSet<_>>().len();
    let wanted = distinct(&values.iter().map(|value| value.text()).collect());
    (4..16).map(with).find(|labels| distinct(labels) == wanted).unwrap_or_else(|| with(16))
}
