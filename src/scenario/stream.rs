//! Reads `[stream]`.

use std::collections::BTreeSet;

use straggler_core::error::{Result, quoted};
use straggler_core::generate::{DelayLaw, Episodes, Generator, KeyLaw, Phase, Source, SourceKey, ValueLaw};
use straggler_core::limits;
use straggler_core::time::Nanos;

use super::laws;
use super::node::Node;
use super::traces::Traces;

const SOURCE_KEYS: [&str; 23] = [
    "name",
    "count",
    "rate",
    "timing",
    "jitter",
    "delay",
    "value",
    "volume",
    "phase",
    "cycle",
    "outage",
    "silence",
    "burst",
    "skew",
    "drift",
    "retry",
    "loss",
    "in_order",
    "heartbeat",
    "files",
    "value_per_delay",
    "key",
    "key_per_sender",
];

pub(super) fn generator(node: &Node, traces: &mut Traces<'_>) -> Result<Generator> {
    node.table(&["duration", "keys", "source", "numbered"])?;
    let duration = node.need("duration")?.period()?;
    let mut sources = Vec::new();
    let mut names = BTreeSet::new();
    let listed = node.need("source")?;
    listed.require(!listed.items().is_empty(), "at least one [[stream.source]]")?;
    for (index, item) in listed.items().iter().enumerate() {
        let source = source(item, index, traces)?;
        if !names.insert(source.name.clone()) {
            return Err(item.error(format!("two sources are named {}. Rename one", quoted(&source.name))));
        }
        sources.push(source);
    }
    let keys = node.read("keys", key_law)?;
    let is_numbered = node.read("numbered", Node::flag)?;
    Ok(Generator { duration, keys: keys.unwrap_or(KeyLaw::ONE), sources, is_numbered: is_numbered.unwrap_or(true) })
}

fn key_law(node: &Node) -> Result<KeyLaw> {
    if !node.is_table() {
        return Ok(KeyLaw { count: node.count(&limits::KEYS)?, zipf: 0.0 });
    }
    node.table(&["count", "zipf"])?;
    let count = node.need("count")?.count(&limits::KEYS)?;
    Ok(KeyLaw { count, zipf: node.read("zipf", Node::non_negative)?.unwrap_or(0.0) })
}

fn source_key(node: &Node) -> Result<SourceKey> {
    match (node.get("key"), node.read("key_per_sender", Node::flag)?) {
        (Some(key), Some(true)) => Err(key.error("`key_per_sender` also sets the key. Keep one of the two")),
        (Some(key), _) => Ok(SourceKey::Fixed(key.text()?.into())),
        (None, Some(true)) => Ok(SourceKey::OfSender),
        (None, _) => Ok(SourceKey::Drawn),
    }
}

fn source(node: &Node, index: usize, traces: &mut Traces<'_>) -> Result<Source> {
    node.table(&SOURCE_KEYS)?;
    let rate = node.need("rate")?.parse(laws::parse_rate)?;
    let plain = Phase { from: 0, rate, delay: DelayLaw::NONE, value: ValueLaw::Constant(1.0), skew: 0 };
    let mut phases = vec![phase(node, &plain, traces)?];
    let cycle = node.read("cycle", Node::period)?;
    for (index, item) in node.list("phase").iter().enumerate() {
        let from = item.table(&["from", "rate", "delay", "value", "skew"])?.need("from")?;
        let start = from.duration()?;
        let before = &phases[index];
        from.require(start > before.from || index == 0, "the phases in order, each later than the one before")?;
        from.require(cycle.is_none_or(|cycle| start < cycle), "a time within `cycle`")?;
        phases.push(Phase { from: start, ..phase(item, before, traces)? });
    }
    let name = node.read("name", |name| match name.text()? {
        text if !text.is_empty() && text.trim() == text && !text.contains('#') => Ok(text.to_string()),
        _ => Err(name.refusal("a name without `#` or spaces around it")),
    })?;
    let drift =
        node.read("drift", |drift| drift.require(drift.ratio()?.abs() < 1.0, "a share below 100%").and(drift.ratio()))?;
    let regular =
        node.read("timing", |timing| timing.choice(&[("poisson", false), ("regular", true)]))?.unwrap_or(false);
    if let Some(jitter) = node.get("jitter").filter(|_| !regular) {
        return Err(jitter.error("only regular times can be shaken. Add timing = \"regular\", or remove it"));
    }
    Ok(Source {
        name: name.unwrap_or_else(|| format!("source{}", index + 1)),
        count: node.read("count", |count| count.count(&limits::SOURCES))?.unwrap_or(1),
        key: source_key(node)?,
        regular,
        jitter: node.read("jitter", |jitter| laws::delay(jitter, traces))?,
        phases,
        cycle,
        volume: node.read("volume", laws::value)?,
        value_per_delay: node.read("value_per_delay", Node::number)?.unwrap_or(0.0),
        drift: drift.unwrap_or(0.0),
        outages: episodes(node, "outage")?,
        silences: episodes(node, "silence")?,
        bursts: episodes(node, "burst")?,
        loss: node.read("loss", Node::share)?.unwrap_or(0.0),
        retry: node.read("retry", retry)?,
        in_order: node.read("in_order", Node::flag)?.unwrap_or(false),
        heartbeat: node.read("heartbeat", Node::period)?,
        files: node.read("files", Node::period)?,
    })
}

/// What a phase does not name stays as it was.
fn phase(node: &Node, before: &Phase, traces: &mut Traces<'_>) -> Result<Phase> {
    Ok(Phase {
        from: before.from,
        rate: node.read("rate", |rate| rate.parse(laws::parse_rate))?.unwrap_or(before.rate),
        delay: node.read("delay", |delay| laws::delay(delay, traces))?.unwrap_or_else(|| before.delay.clone()),
        value: node.read("value", laws::value)?.unwrap_or(before.value),
        skew: node.read("skew", Node::signed_duration)?.unwrap_or(before.skew),
    })
}

fn retry(node: &Node) -> Result<(f64, Nanos)> {
    node.table(&["share", "after"])?;
    Ok((node.need("share")?.share()?, node.need("after")?.duration()?))
}

pub(super) fn episodes(source: &Node, key: &str) -> Result<Vec<Episodes>> {
    let read = |node: &Node| {
        let keys = ["lasts", "from", "every", "random", "factor"];
        node.table(&keys[..if key == "burst" { 5 } else { 4 }])?;
        let lasts = node.need("lasts")?.period()?;
        let every = node.read("every", |every| {
            every.require(every.period()? > lasts, "a time longer than `lasts`").and(every.period())
        })?;
        Ok(Episodes {
            from: node.read("from", Node::duration)?.unwrap_or(0),
            lasts,
            every,
            random: node.read("random", Node::flag)?.unwrap_or(false),
            factor: match key {
                "burst" => node.need("factor")?.non_negative()?,
                "silence" => 0.0,
                _ => 1.0,
            },
        })
    };
    source.list(key).iter().map(read).collect()
}
