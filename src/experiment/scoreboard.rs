//! What running a plan gives: the scores of each run, and the hindsight bound of each stream.

use serde::{Deserialize, Serialize};
use straggler_core::score::{Block, Bounds, Scores};

use super::detail::Detail;
use super::layout::Role;
use super::{Layout, Options, SettingLayout};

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
    /// What a search has tried, until that takes the search's place in the layout.
    pub(super) tried: Option<Box<SettingLayout>>,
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
        let place = |run: &Run| match run.tried.as_ref().map(|tried| &tried.role) {
            Some(&Role::Tried { magnitude, .. }) => magnitude,
            _ => f64::NEG_INFINITY,
        };
        self.runs.sort_by(|a, b| {
            let by_setting = (a.variant, a.setting).cmp(&(b.variant, b.setting));
            by_setting.then(place(a).total_cmp(&place(b))).then(a.replication.cmp(&b.replication))
        });
        self.hindsight.sort_by_key(|entry| (entry.variant, entry.replication));
    }

    /// Once all runs are in and sorted, makes a setting of each value that a search has tried.
    pub(super) fn unfold_searches(&mut self) {
        let planned =
            Vec::from_iter(self.layout.variants.iter_mut().map(|variant| std::mem::take(&mut variant.settings)));
        self.runs.retain(|run| run.tried.is_some() || planned[run.variant][run.setting].role != Role::Search);
        for run in &mut self.runs {
            let tried = run.tried.take();
            let settings = &mut self.layout.variants[run.variant].settings;
            if run.replication == 0 {
                settings.push(tried.map_or_else(|| planned[run.variant][run.setting].clone(), |tried| *tried));
            }
            run.setting = settings.len().saturating_sub(1);
        }
    }
}
