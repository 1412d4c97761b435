//! Reads `[trace]`, or several `[[trace]]` that make one stream.

use std::sync::Arc;

use straggler_core::error::{Result, quoted};
use straggler_core::generate::AddedDelay;
use straggler_core::stream::Named;
use straggler_trace::Trace;

use super::feed::Origin;
use super::node::Node;
use super::traces::{self, Traces};
use super::{laws, query};

pub(super) fn origin(list: &Node, query: Option<&Node>, traces: &mut Traces<'_>) -> Result<Origin> {
    let nodes = list.items();
    list.require(!nodes.is_empty(), "at least one [[trace]]")?;
    let mut read = Vec::new();
    let mut parts = Vec::<Named>::new();
    let mut added = Vec::new();
    for node in nodes {
        node.table(&[&traces::keys()[..], &traces::ADDED_DELAY, &["name"]].concat())?;
        let name = node.read("name", Node::text)?;
        let trace = traces.load(node, query::use_of_values(query, name))?;
        if let Some(name) = name {
            let is_new = !name.is_empty() && parts.iter().all(|part| part.source != name);
            node.need("name")?.require(is_new, "a name that is not empty, and that no other trace has")?;
            check_one_source(node, &trace)?;
            parts.push(Named { source: name.into(), stream: Arc::clone(&trace.stream) });
        } else if nodes.len() > 1 {
            return Err(node.error("each of several traces needs a `name`, which is the source of its rows. Add one"));
        }
        let source = (nodes.len() > 1).then_some(read.len() as u32);
        added.extend(added_delay(node, &trace, source, traces)?);
        read.push(trace);
    }
    check_keys(nodes, &read)?;
    let stream = if parts.is_empty() {
        Arc::clone(&read[0].stream)
    } else {
        traces.merge(parts).map_err(|refusal| list.error(refusal))?
    };
    Ok(Origin::Recorded { stream, added })
}

fn added_delay(node: &Node, trace: &Trace, source: Option<u32>, traces: &mut Traces<'_>) -> Result<Option<AddedDelay>> {
    let Some(delay) = node.get("delay") else {
        return node.forbid("delay_share", "it has no effect here. Add a `delay`, or remove it").map(|()| None);
    };
    let share = node.read("delay_share", Node::share)?.unwrap_or(1.0);
    let added = AddedDelay { law: laws::delay(delay, traces)?, share, source };
    added.check(&trace.stream).map_err(|refusal| delay.error(refusal))?;
    Ok(Some(added))
}

/// Sequence numbers and heartbeats speak for the source that sent them, and would mislead if all had one name.
fn check_one_source(node: &Node, trace: &Trace) -> Result<()> {
    if let Some(rival) = node.get("source").filter(|_| trace.source_column.is_some()).or(node.get("sources")) {
        return Err(rival.error("`name` is the source of all this trace's rows. Keep one of the two"));
    }
    let stream = &trace.stream;
    let roles = [("sequence", !stream.sequences.is_empty()), ("heartbeat", stream.schema.has_heartbeats)];
    match roles.into_iter().find(|(_, is_read)| *is_read && stream.schema.sources.len() > 1) {
        Some((role, _)) => Err(node.need("name")?.error(format!(
            "this makes one source of the several in {}, whose `{role}` would then mislead. Add {role} = \"\"",
            trace.name
        ))),
        None => Ok(()),
    }
}

/// Events with no key would meet none of those that have one.
fn check_keys(nodes: &[Node], read: &[Arc<Trace>]) -> Result<()> {
    let keyless = nodes.iter().zip(read).find(|(node, trace)| trace.key_column.is_none() && node.get("key").is_none());
    match keyless.zip(read.iter().find_map(|trace| Some((trace, trace.key_column.as_ref()?)))) {
        Some(((node, trace), (other, column))) => Err(node.error(format!(
            "{} has no column for the key, but {} has {}. Name it with `key`, or write key = \"\" if it has none",
            trace.name,
            other.name,
            quoted(column)
        ))),
        None => Ok(()),
    }
}
