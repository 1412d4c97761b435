use std::path::PathBuf;

use straggler_core::error::Result;

use crate::experiment::{Merged, ShardFile};
use crate::inputs::Inputs;
use crate::scenario::Plan;
use crate::{Registry, report};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folders that `run --shard` wrote
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the joined results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let Merged { board, first_folder } = ShardFile::merge(&self.shards)?;
        let plan = board.options.plots.then(|| Plan::from_copy(first_folder, registry)).transpose()?;
        let folder = report::open_folder(&self.out, board.options, false, &Inputs::default())?;
        super::run::present(&board, plan, folder, &self.out)
    }
}
