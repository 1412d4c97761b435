//! Runs a plan: every setting on every replication of every variant, in parallel.

mod bracket;
mod causality;
pub mod detail;
pub mod findings;
mod layout;
mod missed_goal;
mod scoreboard;
mod search;
mod shard;
mod spool;
mod summary;
mod trial;
mod warnings;

use std::ops::Range;

use detail::{Detail, DetailFile, DetailWriter};
pub use layout::{Layout, Role, SettingLayout, VariantLayout};
pub use scoreboard::{Run, Scoreboard};
use scoreboard::{Share, StreamBounds};
use search::Searches;
use serde::{Deserialize, Serialize};
pub use shard::{Merged, Shard, ShardFile};
use spool::Spool;
use straggler_core::error::{Error, Result};
use straggler_core::kind::FixedWait;
use straggler_core::score::{Block, Bounds, Scored, Scores, Sweep};
use straggler_host::{MEMORY, parallel};
pub use summary::{Summary, VariantSummary};
pub use trial::{Monitor, Trial};

use crate::scenario::{Entry, Footprint, Plan, Variant};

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
    let runner = |variant: usize| Runner { plan, variant, writer: writer.as_ref(), monitor };
    parallel::on_at_most(threads, || {
        for batch in jobs.chunks(replications.min(4 * threads)) {
            for share in parallel::map(batch, |job| job.run(runner(job.variant))) {
                board.absorb(share?);
            }
        }
        for jobs in jobs.chunk_by(|a, b| a.variant == b.variant) {
            let runner = runner(jobs[0].variant);
            let own = jobs.iter().flat_map(|job| job.searches(runner.variant()));
            board.runs.extend(Searches::finished(runner, own, replications)?.into_runs());
        }
        Ok(())
    })?;
    board.sort();
    if options.shard == Shard::WHOLE {
        board.unfold_searches();
    }
    Ok(board)
}

/// One of a plan's variants, with the values that its searches try in their place. This runs the searches.
pub fn searched(plan: &Plan, variant: usize, monitor: &Monitor) -> Result<Variant> {
    let runner = Runner { plan, variant, writer: None, monitor };
    let planned = runner.variant();
    let Parallelism { replications, threads } = Parallelism::that_fits(plan)?;
    let searches =
        parallel::on_at_most(threads, || Searches::finished(runner, 0..planned.entries.len(), replications))?;
    let entries = (0..planned.entries.len()).flat_map(|position| searches.entries_at(position));
    Ok(planned.with_entries(entries.cloned().collect()))
}

/// Does `work` on no more threads than there is memory for, if each runs a setting of this plan.
pub fn within_memory<T: Send>(plan: &Plan, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    parallel::on_at_most(Parallelism::that_fits(plan)?.threads, work)
}

/// How much is done at once. It changes the time that a comparison takes, and none of its numbers.
struct Parallelism {
    /// How many there is memory for.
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
        Ok(Self { replications: replications.max(1) as usize, threads: threads as usize })
    }
}

impl Job {
    /// The searches that fall to it. Each needs all replications, so they are dealt out among those in turn.
    fn searches(&self, variant: &Variant) -> Vec<usize> {
        let all = (0..variant.entries.len()).filter(|&position| variant.entries[position].dial.is_some());
        let dealt = all.skip(self.replication as usize).step_by(variant.replications as usize);
        dealt.filter(|position| self.settings.contains(position)).collect()
    }

    fn run(&self, runner: Runner<'_>) -> Result<Share> {
        let variant = runner.variant();
        let entries = self.settings.clone().map(|position| (position, &variant.entries[position]));
        let (searches, listed): (Vec<_>, Vec<_>) = entries.partition(|(_, entry)| entry.dial.is_some());
        let trial = Trial::new(variant, self.replication)?;
        // Whatever belongs to a whole stream is made by the shard that has its first setting.
        let leads = self.settings.start == 0;
        let (runs, hindsight) = parallel::join(
            || runner.run(&trial, &listed),
            || leads.then(|| Bounds::of(&trial.stream, &trial.truth, trial.scope)).flatten(),
        );
        // These let `merge` check that a shard is complete.
        let placeholders = searches.iter().map(|&(position, _)| runner.blank(position, self.replication));
        let hindsight =
            hindsight.map(|bounds| StreamBounds { variant: self.variant, replication: self.replication, bounds });
        Ok(Share { runs: runs?.into_iter().chain(placeholders).collect(), hindsight: hindsight.into_iter().collect() })
    }
}

/// Runs settings of one variant.
#[derive(Clone, Copy)]
struct Runner<'a> {
    plan: &'a Plan,
    variant: usize,
    writer: Option<&'a DetailWriter>,
    monitor: &'a Monitor,
}

impl<'a> Runner<'a> {
    fn variant(self) -> &'a Variant {
        &self.plan.variants[self.variant]
    }

    fn blank(self, setting: usize, replication: u32) -> Run {
        let (scores, detail) = (Scores::default(), Detail::default());
        Run { variant: self.variant, setting, replication, scores, blocks: Vec::new(), detail, tried: None }
    }

    /// Each entry comes with its position. The runs are in no order.
    fn run(self, trial: &Trial<'_>, entries: &[(usize, &Entry)]) -> Result<Vec<Run>> {
        let Self { writer, monitor, .. } = self;
        let variant = self.variant();
        let run = |setting, Scored { scores, breakdown, .. }, detail| Run {
            scores,
            blocks: if variant.replications == 1 { Block::all(&breakdown.periods) } else { Vec::new() },
            detail,
            ..self.blank(setting, trial.replication)
        };

        let can_sweep = writer.is_none()
            && variant.processing.is_instant()
            && Sweep::can_score(&trial.stream, &variant.query, &trial.truth);
        let wait_of = |entry: &Entry| entry.fixed_wait.filter(|_| can_sweep);
        let mut swept: Vec<_> =
            entries.iter().filter_map(|&(setting, entry)| Some((wait_of(entry)?, setting))).collect();
        swept.sort_unstable();
        let share = swept.len().div_ceil(parallel::thread_count()).max(32);
        let sweep_all = |chunk: &&[(FixedWait, usize)]| {
            let mut sweep = Sweep::new(&trial.stream, &trial.truth, variant.scoring.drain);
            let score = |&(wait, setting): &(FixedWait, usize)| {
                monitor.advance(Monitor::PER_RUN)?;
                Ok(run(setting, sweep.score(wait, trial.scope), Detail::default()))
            };
            chunk.iter().map(score).collect::<Vec<Result<Run>>>()
        };

        let replayed: Vec<_> = entries.iter().copied().filter(|(_, entry)| wait_of(entry).is_none()).collect();
        let replay = |&(setting, entry): &(usize, &Entry)| {
            if let Some(writer) = writer {
                return writer.run(trial, entry, monitor).map(|(scored, detail)| run(setting, scored, detail));
            }
            Ok(run(setting, trial.scored(entry, trial.simulate(entry)?, monitor, |_| Ok(()))?, Detail::default()))
        };
        let (sweeps, replays) = parallel::join(
            || parallel::map(&Vec::from_iter(swept.chunks(share)), sweep_all),
            || parallel::map(&replayed, replay),
        );
        sweeps.into_iter().flatten().chain(replays).collect()
    }
}
