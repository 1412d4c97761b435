//! Runs a plan: every setting on every replication of every variant, in parallel.

mod causality;
pub mod detail;
pub mod findings;
mod layout;
mod scoreboard;
mod shard;
pub mod sketch;
mod spool;
mod summary;
mod trial;

use std::ops::Range;

use detail::{Detail, DetailFile, DetailWriter};
pub use layout::{Layout, SettingLayout, VariantLayout};
pub use scoreboard::{Run, Scoreboard};
use scoreboard::{Share, StreamBounds};
use serde::{Deserialize, Serialize};
pub use shard::{Merged, Shard, ShardFile};
use spool::Spool;
use straggler_core::error::{Error, Result};
use straggler_core::kind::FixedWait;
use straggler_core::score::{Block, Bounds, Scored, Sweep};
use straggler_host::{MEMORY, parallel};
pub use summary::{Summary, VariantSummary};
pub use trial::{Monitor, Trial};

use crate::scenario::{Footprint, Plan};

/// Several replications are held at once only while they take less memory than this in all.
const PARALLEL_BYTES: u64 = 4 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub detail: bool,
    /// Whether the detail is `windows.csv` alone.
    pub windows_only: bool,
    /// Whether the results may be asked for figures and a report.
    pub plots: bool,
    pub shard: Shard,
}

impl Options {
    /// A repeat keeps the detail of the recorded run, whose files it would otherwise delete.
    pub fn of(plan: &Plan, detail: bool, plots: bool, shard: Shard) -> Self {
        Self { detail: detail || plan.keeps_detail, windows_only: false, plots, shard }
    }

    pub fn detail_files(self) -> impl Iterator<Item = DetailFile> {
        let is_kept = move |file: &DetailFile| self.detail && (!self.windows_only || *file == DetailFile::Windows);
        DetailFile::ALL.into_iter().filter(is_kept)
    }
}

/// Some settings on one stream.
struct Job {
    variant: usize,
    replication: u32,
    settings: Range<usize>,
}

pub fn run(plan: &Plan, options: Options, monitor: &Monitor) -> Result<Scoreboard> {
    let mut board = Scoreboard::empty(Layout::of(plan), options);
    let own = options.shard.runs(board.layout.runs());
    let has_bars = board.layout.has_bars();
    let mut jobs = Vec::new();
    let mut first = 0;
    for (index, variant) in plan.variants.iter().enumerate() {
        let count = variant.entries.len() as u64;
        for replication in 0..variant.replications {
            let [start, end] = [own.start, own.end].map(|run| (run.clamp(first, first + count) - first) as usize);
            jobs.extend((start < end).then_some(Job { variant: index, replication, settings: start..end }));
            first += count;
        }
    }
    let spool = options.detail.then(Spool::new).transpose()?;
    let writer = spool.map(|spool| DetailWriter { spool, has_bars, windows_only: options.windows_only });
    let Parallelism { replications, threads } = Parallelism::that_fits(plan)?;
    parallel::on_at_most(threads, || {
        for batch in jobs.chunks(replications) {
            for share in parallel::map(batch, |job| job.run(plan, writer.as_ref(), monitor)) {
                board.absorb(share?);
            }
        }
        Ok(())
    })?;
    board.sort();
    Ok(board)
}

/// Does `work` on no more threads than there is memory for, if each runs a setting of this plan.
pub fn within_memory<T: Send>(plan: &Plan, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    parallel::on_at_most(Parallelism::that_fits(plan)?.threads, work)
}

/// How much is done at once. It changes the time that a comparison takes, and none of its numbers.
struct Parallelism {
    replications: usize,
    threads: usize,
}

impl Parallelism {
    /// The plan has checked that there is memory for one setting on one replication.
    fn that_fits(plan: &Plan) -> Result<Self> {
        let room = (MEMORY.room)().map_err(Error::input)?.bytes;
        let largest =
            |part: fn(Footprint) -> u64| plan.variants.iter().map(|each| part(each.footprint)).fold(1, u64::max);
        let (replication, setting) = (largest(|all| all.replication), largest(|all| all.setting));
        let threads = (room.saturating_sub(replication) / setting).clamp(1, parallel::thread_count() as u64);
        let replications = room.saturating_sub(threads * setting).min(PARALLEL_BYTES) / replication;
        Ok(Self { replications: replications.clamp(1, 4 * threads) as usize, threads: threads as usize })
    }
}

impl Job {
    fn run(&self, plan: &Plan, writer: Option<&DetailWriter>, monitor: &Monitor) -> Result<Share> {
        let variant = &plan.variants[self.variant];
        let trial = Trial::new(variant, self.replication)?;
        let stream = &*trial.stream;
        let truth = &trial.truth;
        let run = |setting, Scored { scores, breakdown }, detail| Run {
            variant: self.variant,
            setting,
            replication: self.replication,
            scores,
            blocks: if variant.replications == 1 { Block::all(&breakdown.periods) } else { Vec::new() },
            detail,
        };

        let can_sweep = writer.is_none() && Sweep::can_score(stream, &variant.query, truth);
        let wait_of = |setting: usize| variant.entries[setting].fixed_wait.filter(|_| can_sweep);
        let mut swept: Vec<_> =
            self.settings.clone().filter_map(|setting| Some((wait_of(setting)?, setting))).collect();
        swept.sort_unstable();
        let share = swept.len().div_ceil(parallel::thread_count()).max(32);
        let sweep_all = |chunk: &&[(FixedWait, usize)]| {
            let mut sweep = Sweep::new(stream, truth, variant.scoring.drain);
            let score = |&(wait, setting): &(FixedWait, usize)| {
                monitor.advance(Monitor::PER_RUN)?;
                Ok(run(setting, sweep.score(wait, trial.scope), Detail::default()))
            };
            chunk.iter().map(score).collect::<Vec<Result<Run>>>()
        };

        let replayed: Vec<_> = self.settings.clone().filter(|&setting| wait_of(setting).is_none()).collect();
        let replay = |&setting: &usize| {
            let entry = &variant.entries[setting];
            if let Some(writer) = writer {
                return writer.run(&trial, entry, monitor).map(|(scored, detail)| run(setting, scored, detail));
            }
            Ok(run(setting, trial.scored(entry, trial.simulate(entry)?, monitor, |_| Ok(()))?, Detail::default()))
        };

        // Whatever belongs to a whole stream is made by the shard that has its first setting.
        let leads = self.settings.start == 0;
        let ((sweeps, replays), hindsight) = parallel::join(
            || {
                parallel::join(
                    || parallel::map(&Vec::from_iter(swept.chunks(share)), sweep_all),
                    || parallel::map(&replayed, replay),
                )
            },
            || leads.then(|| Bounds::of(stream, truth, trial.scope)).flatten(),
        );
        let runs = sweeps.into_iter().flatten().chain(replays).collect::<Result<_>>()?;
        let hindsight =
            hindsight.map(|bounds| StreamBounds { variant: self.variant, replication: self.replication, bounds });
        let hindsight = hindsight.into_iter().collect();
        Ok(Share { runs, hindsight })
    }
}
