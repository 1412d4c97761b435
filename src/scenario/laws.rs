//! Reads laws of delay and of value, and rates.

use straggler_core::error::{Result, quoted};
use straggler_core::generate::{DelayLaw, MarkovState, Rate, Shape, ValueLaw};
use straggler_core::time::{NEVER, Nanos};
use straggler_core::units::parse_duration;
use straggler_trace::ValueUse;

use super::node::Node;
use super::traces::{self, Traces};

/// A plain duration is a constant delay.
pub(super) fn delay(node: &Node, traces: &mut Traces<'_>) -> Result<DelayLaw> {
    delay_with(node, &["shift", "cap"], traces)
}

fn delay_with(node: &Node, common: &[&str], traces: &mut Traces<'_>) -> Result<DelayLaw> {
    if !node.is_table() {
        return Ok(DelayLaw { shape: Shape::Constant(node.signed_duration()?), ..DelayLaw::NONE });
    }
    let kinds: &[(_, &[_])] = &[
        ("constant", &["value"]),
        ("uniform", &["min", "max"]),
        ("exponential", &["mean"]),
        ("normal", &["mean", "sd"]),
        ("lognormal", &["median", "sigma"]),
        ("pareto", &["min", "alpha"]),
        ("weibull", &["scale", "shape"]),
        ("gamma", &["scale", "shape"]),
        ("mixture", &["parts"]),
        ("markov", &["states"]),
        ("queue", &["service"]),
        ("empirical", &traces::keys()),
    ];
    let kind = node.tagged(kinds, common)?;
    let (duration, positive) = (|key| node.need(key)?.duration(), |key| node.need(key)?.positive());
    let shape = match kind {
        "constant" => Shape::Constant(node.need("value")?.signed_duration()?),
        "uniform" => {
            let (min, max) = (node.need("min")?.signed_duration()?, node.need("max")?.signed_duration()?);
            node.need("max")?.require(min <= max, "a `max` of at least `min`")?;
            Shape::Uniform { min, max }
        }
        "exponential" => Shape::Exponential { mean: duration("mean")? },
        "normal" => Shape::Normal { mean: duration("mean")?, sd: duration("sd")? },
        "lognormal" => Shape::LogNormal { median: duration("median")?, sigma: node.need("sigma")?.non_negative()? },
        "pareto" => Shape::Pareto { min: node.need("min")?.period()?, alpha: positive("alpha")? },
        "weibull" => Shape::Weibull { scale: duration("scale")?, shape: positive("shape")? },
        "gamma" => Shape::Gamma { scale: duration("scale")?, shape: positive("shape")? },
        "mixture" => mixture(node.need("parts")?, traces)?,
        "markov" => markov(node.need("states")?, traces)?,
        "queue" => {
            let service = delay(node.need("service")?, traces)?;
            node.need("service")?
                .require(!service.has_queue(), "a law with no queue of its own, as a sender has only one")?;
            Shape::Queue(Box::new(service))
        }
        _ => {
            let trace = traces.load(node, ValueUse::Unused)?;
            Shape::Empirical(trace.stream.rows.iter().map(|row| row.arrival.saturating_sub(row.time)).collect())
        }
    };
    let shift = node.read("shift", Node::signed_duration)?.unwrap_or(0);
    Ok(DelayLaw { shape, shift, cap: node.read("cap", Node::signed_duration)?.unwrap_or(NEVER) })
}

fn markov(states: &Node, traces: &mut Traces<'_>) -> Result<Shape> {
    states.require(!states.items().is_empty(), "a list of states, such as [{ delay = \"10ms\", lasts = \"1m\" }]")?;
    let state = |state: &Node| {
        state.table(&["delay", "lasts"])?;
        Ok(MarkovState { delay: delay(state.need("delay")?, traces)?, lasts: state.need("lasts")?.period()? })
    };
    Ok(Shape::Markov(states.items().iter().map(state).collect::<Result<_>>()?))
}

fn mixture(parts: &Node, traces: &mut Traces<'_>) -> Result<Shape> {
    let part = |part: &Node| {
        let weight = part.need("weight")?;
        weight.require(weight.ratio()? >= 0.0, "a weight of zero or more")?;
        Ok((weight.ratio()?, delay_with(part, &["weight", "shift", "cap"], traces)?))
    };
    let weighted = parts.items().iter().map(part).collect::<Result<Vec<_>>>()?;
    let total: f64 = weighted.iter().map(|part| part.0).sum();
    parts.require(total > 0.0 && total.is_finite(), "at least one part with a weight above zero")?;
    Ok(Shape::Mixture(weighted))
}

/// A plain number is a constant value.
pub(super) fn value(node: &Node) -> Result<ValueLaw> {
    if !node.is_table() {
        return node.number().map(ValueLaw::Constant);
    }
    let kinds: &[(_, &[_])] = &[
        ("constant", &["value"]),
        ("uniform", &["min", "max"]),
        ("integer", &["min", "max"]),
        ("normal", &["mean", "sd"]),
        ("lognormal", &["median", "sigma"]),
        ("random-walk", &["start", "step"]),
    ];
    let (number, spread) = (|key| node.need(key)?.number(), |key| node.need(key)?.non_negative());
    Ok(match node.tagged(kinds, &[])? {
        "constant" => ValueLaw::Constant(number("value")?),
        "uniform" => {
            node.need("max")?.require(number("min")? <= number("max")?, "a `max` of at least `min`")?;
            ValueLaw::Uniform { min: number("min")?, max: number("max")? }
        }
        "integer" => {
            let whole = |bound: &Node| bound.text()?.parse().map_err(|_| bound.refusal("a whole number"));
            let (min, max) = (whole(node.need("min")?)?, whole(node.need("max")?)?);
            node.need("max")?.require(min <= max, "a `max` of at least `min`")?;
            for (key, bound) in [("min", min), ("max", max)] {
                // Past that, a float takes neighbours for equal.
                node.need(key)?.require(i64::unsigned_abs(bound) <= 1 << 53, "a number within the limit of 2^53")?;
            }
            ValueLaw::Integer { min, max }
        }
        "normal" => ValueLaw::Normal { mean: number("mean")?, sd: spread("sd")? },
        "lognormal" => ValueLaw::LogNormal { median: node.need("median")?.positive()?, sigma: spread("sigma")? },
        _ => ValueLaw::RandomWalk { start: number("start")?, step: spread("step")? },
    })
}

/// Reads `10/s`, `0.5/h` or `1/5m`.
pub(super) fn parse_rate(text: &str) -> Result<Rate, String> {
    let read = || {
        let (events, per) = text.split_once('/')?;
        let events = events.trim().parse().ok().filter(|events: &f64| events.is_finite() && *events >= 0.0)?;
        let per = per.trim();
        let per: Nanos =
            parse_duration(&if per.starts_with(char::is_alphabetic) { format!("1{per}") } else { per.into() }).ok()?;
        (per > 0).then_some(Rate { events, per })
    };
    read().ok_or_else(|| format!("{} is not a rate. Write events per time, such as \"10/s\" or \"1/5m\"", quoted(text)))
}
