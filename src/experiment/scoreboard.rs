//! What running a plan gives: the scores of each run, and the hindsight bound of each stream.

use serde::{Deserialize, Serialize};
use straggler_core::score::{Block, Bounds, Scores};

use super::detail::Detail;
use super::{Layout, Options};

#[derive(Debug)]
pub struct Scoreboard {
    pub layout: Layout,
    pub options: Options,
    /// In scenario order: by variant, setting and replication.
    pub runs: Vec<Run>,
    /// By variant and replication.
    pub(super) hindsight: Vec<StreamBounds>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub variant: usize,
    pub setting: usize,
    pub replication: u32,
    pub scores: Scores,
    /// Only where there is one replication.
    pub blocks: Vec<Block>,
    pub detail: Detail,
}

/// The hindsight bounds of one stream.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct StreamBounds {
    pub variant: usize,
    pub replication: u32,
    pub bounds: Bounds,
}

/// What one job or one shard adds.
#[derive(Serialize, Deserialize)]
pub(super) struct Share {
    pub runs: Vec<Run>,
    pub hindsight: Vec<StreamBounds>,
}

impl Scoreboard {
    pub(super) fn empty(layout: Layout, options: Options) -> Self {
        Self { layout, options, runs: Vec::new(), hindsight: Vec::new() }
    }

    /// Takes in more runs. Their order does not matter once `sort` has been called.
    pub(super) fn absorb(&mut self, share: Share) {
        self.runs.extend(share.runs);
        self.hindsight.extend(share.hindsight);
    }

    pub(super) fn sort(&mut self) {
        self.runs.sort_by_key(|run| (run.variant, run.setting, run.replication));
        self.hindsight.sort_by_key(|entry| (entry.variant, entry.replication));
    }
}
