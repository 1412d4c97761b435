//! Reads `[query]` and `[score]`.

use straggler_core::error::{Result, quoted, suggest};
use straggler_core::query::{
    Aggregate, Calendar, CalendarUnit, Grid, GridQuery, IntervalJoin, Join, Pattern, Query, Revisions, Rollup,
};
use straggler_core::score::Scoring;
use straggler_core::stream::Schema;
use straggler_core::time::NEVER;
use straggler_core::{limits, zone};
use straggler_trace::ValueUse;

use super::node::Node;

pub(super) fn query(node: &Node, schema: &Schema) -> Result<Query> {
    node.table(&["window", "aggregate", "pattern", "join", "rollup"])?;
    let alone = |own: &str, what: &str| match node.entries().iter().find(|entry| entry.key != own) {
        Some(extra) => Err(extra.error(format!("{what}. Remove this key, or `{own}`"))),
        None => Ok(()),
    };
    if let Some(steps) = node.get("pattern") {
        alone("pattern", "a pattern has no windows and no aggregate, and is neither joined nor rolled up")?;
        return pattern(steps, schema);
    }
    let join = node.read("join", |node| join(node, schema))?;
    if let (Some(join), Some(rule)) = (join.clone(), node.get("join")) {
        if rule.get("lower").or(rule.get("upper")).is_some() {
            alone("join", "a join with `lower` and `upper` gives single pairs, with no windows and no aggregate")?;
            let (lower, upper) = (rule.need("lower")?.signed_duration()?, rule.need("upper")?.signed_duration()?);
            rule.need("upper")?.require(lower <= upper, "an `upper` of at least `lower`")?;
            return Ok(Query::IntervalJoin(IntervalJoin { join, lower, upper }));
        }
        if node.get("window").is_none() {
            let why = "a join needs to know which events pair. Give it `lower` and `upper`, or add a `window`";
            return Err(rule.error(why));
        }
    }
    let window = node.need("window")?;
    let kinds: &[(_, &[_])] = &[
        ("tumbling", &["size", "offset"]),
        ("sliding", &["size", "slide", "offset"]),
        ("session", &["gap"]),
        ("calendar", &["unit", "zone"]),
    ];
    let kind = window.tagged(kinds, &[])?;
    let aggregate = aggregate(node.need("aggregate")?)?;
    if let Some(extra) = node.get("join").or(node.get("rollup")) {
        let key = &extra.key;
        window.require(kind != "session", &format!("tumbling, sliding or calendar windows, or remove `{key}`"))?;
        node.need("aggregate")?.require(aggregate.is_additive(), &format!("`count` or `sum`, or remove `{key}`"))?;
    }
    if kind == "session" {
        return Ok(Query::Sessions { gap: window.need("gap")?.period()?, aggregate });
    }
    Ok(Query::Grid(GridQuery { grid: grid(window, kind)?, aggregate, join, rollup: node.read("rollup", rollup)? }))
}

pub fn value_use(aggregate: Aggregate) -> ValueUse {
    match aggregate {
        Aggregate::Count => ValueUse::Unused,
        Aggregate::Distinct => ValueUse::Names,
        _ => ValueUse::Numbers,
    }
}

/// What the query makes of the values of a trace, which may be that of one `source`.
///
/// The query is checked against the trace, and so after it. Here a mistake in it asks for nothing.
pub(super) fn use_of_values(query: Option<&Node>, source: Option<&str>) -> ValueUse {
    let Some(query) = query else { return ValueUse::Copied };
    // A join adds up the values of its left side alone.
    let left = query.get("join").and_then(|join| join.get("left")?.text().ok());
    let is_used = left.zip(source).is_none_or(|(left, source)| Pattern::names(left, source));
    query.get("aggregate").filter(|_| is_used).and_then(|node| aggregate(node).ok()).map_or(ValueUse::Unused, value_use)
}

fn grid(window: &Node, kind: &str) -> Result<Grid> {
    if kind == "calendar" {
        let zone = window.read("zone", |name| name.parse(zone::find))?.unwrap_or(jiff::tz::TimeZone::UTC);
        return Ok(Grid::of_calendar(Calendar::shared(window.need("unit")?.choice(&CalendarUnit::NAMED)?, zone)));
    }
    let size = window.need("size")?.period()?;
    let slide = if kind == "sliding" { window.need("slide")?.period()? } else { size };
    let grid = Grid::new(size, slide, window.read("offset", Node::signed_duration)?.unwrap_or(0));
    limits::WINDOWS_PER_EVENT.check(grid.windows_per_event()).map_err(|refusal| window.error(refusal))?;
    Ok(grid)
}

fn join(node: &Node, schema: &Schema) -> Result<Join> {
    node.table(&["left", "right", "lower", "upper"])?;
    let names = [source(node.need("left")?, schema)?, source(node.need("right")?, schema)?];
    let is_on_both = |source: &&String| names.iter().all(|name| Pattern::names(name, source));
    if let Some(shared) = schema.sources.iter().find(is_on_both) {
        return Err(node.need("right")?.error(format!("{} would be on both sides. Name two sources", quoted(shared))));
    }
    Ok(Join::new(names, &schema.sources))
}

fn rollup(node: &Node) -> Result<Rollup> {
    node.table(&["size", "revisions", "horizon"])?;
    let size = node.need("size")?.period()?;
    let choices = [("replace", Revisions::Replace), ("add", Revisions::Add)];
    Ok(Rollup {
        grid: Grid::new(size, size, 0),
        revisions: node.read("revisions", |revisions| revisions.choice(&choices))?.unwrap_or(Revisions::Replace),
        horizon: node.read("horizon", Node::duration)?.unwrap_or(NEVER),
    })
}

/// The name of a source, or of all the senders of one with a count.
fn source(node: &Node, schema: &Schema) -> Result<String> {
    node.parse(|name| match schema.sources.iter().any(|source| Pattern::names(name, source)) {
        true => Ok(name.to_string()),
        false if schema.sources == [""] => {
            Err("the trace has no sources. Name their column with `source` in [trace], or give each file a [[trace]] with a `name`".into())
        }
        false => Err(format!("no source is named {}. {}", quoted(name), suggest(name, &schema.sources))),
    })
}

fn aggregate(node: &Node) -> Result<Aggregate> {
    let name = if node.is_table() { node.table(&["kind", "q"])?.need("kind")? } else { node };
    match (name.choice(&Aggregate::NAMED)?, node.get("q")) {
        (Aggregate::Quantile(_), Some(q)) => q.share().map(Aggregate::Quantile),
        (Aggregate::Quantile(_), None) => {
            Err(node.error("a quantile needs `q`. Write { kind = \"quantile\", q = 0.99 }"))
        }
        (_, Some(q)) => Err(q.error("only a quantile has this key. Remove it")),
        (aggregate, None) => Ok(aggregate),
    }
}

fn pattern(node: &Node, schema: &Schema) -> Result<Query> {
    node.require(!node.items().is_empty(), "a list of source names, such as [\"A\", \"B\", \"A\"]")?;
    limits::PATTERN.check(node.items().len() as u64).map_err(|refusal| node.error(refusal))?;
    Ok(Query::Pattern(Pattern { steps: node.items().iter().map(|step| source(step, schema)).collect::<Result<_>>()? }))
}

pub(super) fn scoring(node: &Node) -> Result<Scoring> {
    node.table(&["tolerance", "confidence", "warmup", "cooldown", "drain"])?;
    let usual = Scoring::default();
    let duration = |key| Ok(node.read(key, Node::duration)?.unwrap_or(0));
    Ok(Scoring {
        tolerance: node.read("tolerance", Node::share)?.unwrap_or(usual.tolerance),
        confidence: node.read("confidence", Node::share)?.unwrap_or(usual.confidence),
        warmup: duration("warmup")?,
        cooldown: duration("cooldown")?,
        drain: duration("drain")?,
    })
}
