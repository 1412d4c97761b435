//! Reads `[processing]`.

use straggler_core::engine::Processing;
use straggler_core::error::Result;
use straggler_core::limits;

use super::feed::Feed;
use super::node::Node;
use super::stream::episodes;

/// A pause that changes nothing adds to `warnings`.
pub(super) fn processing(node: &Node, feed: &Feed, warnings: &mut Vec<String>) -> Result<Processing> {
    node.table(&["event", "update", "emission", "pause"])?;
    let time = |key| node.read(key, Node::duration).map(Option::unwrap_or_default);
    let pauses = episodes(node, "pause")?;
    for (pause, item) in pauses.iter().zip(node.list("pause")) {
        limits::EPISODES.check(pause.expected_count(feed.duration()) as u64).map_err(|refusal| item.error(refusal))?;
        let remedy = "this pause begins after the stream's end. `from` counts from the stream's start: make it shorter";
        warnings.extend((pause.from > feed.duration()).then(|| item.place.locate(remedy)));
    }
    Ok(Processing { event: time("event")?, update: time("update")?, emission: time("emission")?, pauses })
}
