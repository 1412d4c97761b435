//! Judges whether a job is within the limits and fits in memory. It is judged once, so `check` agrees with `run`.

use straggler_core::error::Result;
use straggler_core::query::Query;
use straggler_core::score::{Retention, Size, check_times};
use straggler_core::stream::Stream;
use straggler_core::time::Nanos;
use straggler_core::units::human_count;
use straggler_host::{MEMORY, parallel};

use super::feed::{Feed, Origin};
use super::plan::Plan;

/// Bytes for each run's scores, and for the copies made while they are sorted and written.
const RUN: u64 = 1500;
/// Bytes for each event, for the quantiles of delay in the plots and the fates in `--detail`.
const DESCRIBED_EVENT: u64 = 10;
/// So many events of a generated stream are enough to estimate its size to a fraction of a percent.
const SAMPLE: u64 = 1_000_000;

/// The memory that a variant's runs need, in bytes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Footprint {
    /// For each replication in progress: its events, unless they are in memory already, and its truth.
    pub replication: u64,
    /// For each setting in progress.
    pub setting: u64,
}

struct Job<'a> {
    query: &'a Query,
    retention: Retention,
    /// The bytes of events that are not in memory yet.
    stream_bytes: u64,
    /// The bytes that stay until the results are written.
    result_bytes: u64,
}

impl Job<'_> {
    fn footprint(&self, size: Size) -> Footprint {
        Footprint {
            replication: self.stream_bytes + size.events * DESCRIBED_EVENT + size.truth_bytes(self.query),
            setting: size.setting_bytes(self.query, self.retention),
        }
    }

    /// The exact size takes time to `count`, so that is done only if the `largest` possible would be tight.
    fn judge(&self, largest: Size, count: impl FnOnce() -> Result<Size, String>) -> Result<Footprint, String> {
        largest.check_updates(self.query)?;
        // Past the limit, the bytes could overflow.
        let worst = self.footprint(Size { windows: largest.windows.min(1 << 40), ..largest });
        let on_all_threads = (worst.replication + worst.setting).saturating_mul(parallel::thread_count() as u64);
        let is_roomy = MEMORY.check(on_all_threads.saturating_add(self.result_bytes), "", "").is_ok();
        if is_roomy && largest.check_windows(self.query).is_ok() {
            return Ok(worst);
        }
        let size = count()?;
        let size = Size { windows: size.windows.min(largest.windows), ..size };
        size.check_windows(self.query)?;
        let footprint = self.footprint(size);
        let results = if matches!(self.query, Query::IntervalJoin(_)) { "pairs" } else { "windows" };
        let what = format!("some {} events in {} {results}", human_count(size.events), human_count(size.windows));
        let remedy = "Use a shorter stream, fewer keys, a longer slide or fewer runs";
        MEMORY.check(footprint.replication + footprint.setting + self.result_bytes, &what, remedy)?;
        Ok(footprint)
    }

    fn judge_recorded(&self, stream: &Stream) -> Result<Footprint, String> {
        check_times(stream.extremes.into_iter().flat_map(<[_; 2]>::from), self.query)?;
        let largest = Size::at_most(stream.rows.len() as u64, stream.keys.len() as u64, stream.span(), self.query);
        self.judge(largest, || Size::of(stream, self.query, MEMORY))
    }

    fn judge_feed(&self, feed: &Feed) -> Result<Footprint, String> {
        let Origin::Generated { generator, .. } = &feed.origin else {
            return self.judge_recorded(&*feed.stream(0).map_err(|error| error.to_string())?);
        };
        let ([least, most], events) = (generator.event_times(), feed.expected_events());
        let jitter = generator.most_jitter();
        check_times([least.saturating_sub(jitter), most.saturating_add(jitter)], self.query)?;
        let largest = Size::at_most(events, generator.key_count(), most.saturating_sub(least), self.query);
        self.judge(largest, || {
            let (sample, factor) = generator.thinned(events.div_ceil(SAMPLE));
            let size = Size::of(&sample.generate(feed.seed, 0, MEMORY)?, self.query, MEMORY)?;
            let scaled = |count: u64| (count as f64 * factor) as u64;
            // Where each key lost events, each of those that are left lost partners too.
            let partners = factor * f64::from(sample.keys.count) / f64::from(generator.keys.count);
            let is_pairs = matches!(self.query, Query::IntervalJoin(_));
            let windows = if is_pairs { (size.windows as f64 * partners) as u64 } else { size.windows };
            Ok(Size { windows: scaled(windows), late_updates: scaled(size.late_updates), ..largest })
        })
    }
}

/// Gives each variant its footprint.
pub(super) fn judge(plan: &mut Plan) -> Result<()> {
    let result_bytes = plan.most_runs() * RUN;
    for variant in &mut plan.variants {
        let longest = |kept: fn(Retention) -> Nanos| variant.entries.iter().map(|entry| kept(entry.retention)).max();
        let retention = Retention {
            windows: longest(|kept| kept.windows).unwrap_or(0),
            events: longest(|kept| kept.events).unwrap_or(0),
        };
        let job = Job { query: &variant.query, retention, stream_bytes: variant.feed.bytes_to_make(), result_bytes };
        variant.footprint = job.judge_feed(&variant.feed).map_err(|refusal| variant.query_place.error(refusal))?;
    }
    Ok(())
}

/// For `tune`. It is judged like a run of up to three settings at once, with room for a copy of the stream.
pub fn judge_tuning(stream: &Stream, query: &Query) -> Result<(), String> {
    let job = Job { query, retention: Retention::default(), stream_bytes: stream.bytes(), result_bytes: 0 };
    let Footprint { replication, setting } = job.judge_recorded(stream)?;
    let settings = parallel::thread_count().min(3) as u64;
    MEMORY.check(replication * 3 / 2 + settings * setting, "tuning", "Use a shorter trace, or a longer slide")
}
