//! Reads a parameter's value, list or range.

use straggler_core::error::Result;
use straggler_core::kind::{Argument, Parameter, Type};
use straggler_core::limits;
use straggler_core::time::SECOND;
use straggler_core::units::{UNITS, rounded};

use super::node::Node;

pub(super) fn values(node: &Node, parameter: &Parameter) -> Result<Vec<Argument>> {
    node.require(!node.items().is_empty(), "at least one value")?;
    let mut values = Vec::new();
    for item in node.items() {
        if item.is_table() {
            values.extend(range(item, parameter)?);
        } else {
            values.push(item.parse(|text| parameter.parse(text))?);
        }
        limits::SETTINGS.check(values.len() as u64).map_err(|refusal| node.error(refusal))?;
    }
    Ok(values)
}

fn range(node: &Node, parameter: &Parameter) -> Result<Vec<Argument>> {
    node.require(!matches!(parameter.of, Type::Flag | Type::Choice(_)), "a value or a list, as this is no number")?;
    node.table(&["from", "to", "steps", "scale"])?;
    let end = |key| node.need(key)?.parse(|text| parameter.parse(text));
    let from = end("from")?;
    let to = end("to")?;
    let steps = node.need("steps")?.count(&limits::SETTINGS)?;
    node.need("steps")?.require(steps > 1 || from == to, "2 steps or more, for the two ends")?;
    let log = node.read("scale", |scale| scale.choice(&[("linear", false), ("log", true)]))?.unwrap_or(false);
    let (low, high) = (magnitude(from), magnitude(to));
    if log && (low == 0.0 || high == 0.0) {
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
                Argument::Duration(from + (i128::from(to - from) * i128::from(step) / i128::from(steps - 1)) as i64)
            }
            (Argument::Duration(_), _) => Argument::Duration(value.round() as i64),
            (Argument::Count(_), _) => Argument::Count(value.round() as u64),
            _ => Argument::Number(value),
        }
    };
    let mut values: Vec<_> = [from].into_iter().chain((1..steps - 1).map(between)).chain([to]).collect();
    values.dedup();
    Ok(values)
}

fn magnitude(argument: Argument) -> f64 {
    match argument {
        Argument::Duration(nanos) => nanos as f64,
        Argument::Number(number) => number,
        Argument::Count(count) => count as f64,
        Argument::Flag(_) | Argument::Choice(_) => 0.0,
    }
}

/// The values for labels, with as few digits as tell them apart.
pub(super) fn labels(values: &[Argument], parameter: &Parameter) -> Vec<String> {
    let label = |value: Argument, digits| match value {
        Argument::Number(share) if parameter.of == Type::Share => format!("{}%", rounded(share * 100.0, digits + 3)),
        Argument::Number(number) => rounded(number, digits),
        // Thousands of seconds are hard to read.
        Argument::Duration(nanos) if nanos >= 1000 * SECOND && value.text().ends_with('s') => {
            let (name, unit) = UNITS[4..7].iter().rfind(|unit| nanos >= unit.1).unwrap_or(&UNITS[4]);
            rounded(nanos as f64 / *unit as f64, digits) + name
        }
        Argument::Duration(_) => {
            let exact = value.text();
            let (number, unit) = exact.split_at(exact.find(char::is_alphabetic).unwrap_or(0));
            rounded(number.parse().unwrap_or(0.0), digits) + unit
        }
        _ => value.text(),
    };
    let with = |digits| values.iter().map(|&value| label(value, digits)).collect::<Vec<_>>();
    let distinct = |labels: &Vec<String>| labels.iter().collect::<std::collections::BTreeSet<_>>().len();
    let wanted = distinct(&values.iter().map(|value| value.text()).collect());
    (4..16).map(with).find(|labels| distinct(labels) == wanted).unwrap_or_else(|| with(16))
}
