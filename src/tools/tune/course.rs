//! The course of a watermark whose bound is 0. Under most rules any other bound only shifts it, so that one replay
//! tells when each window closes, and which events are lost, for every bound.

use serde::Serialize;
use straggler_core::error::Result;
use straggler_core::query::Query;
use straggler_core::score::Closing;
use straggler_core::stream::Stream;
use straggler_core::time::{EARLIEST, MILLISECOND, Nanos};

use super::rule::Rule;

struct Rise {
    watermark: Nanos,
    closing: Closing,
}

pub(super) struct WatermarkCourse {
    rises: Vec<Rise>,
    /// For each half, sorted: how far the watermark was past the end of an event's first window when the event came.
    lags: [Vec<Nanos>; 2],
}

/// What Flink's `allowedLateness` would win back of the later half's lost events.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Lateness {
    #[serde(rename = "allowed_lateness_s", serialize_with = "super::tuner::as_seconds")]
    pub allowed: Nanos,
    pub events_lost: u64,
    pub won_back: u64,
}

impl WatermarkCourse {
    /// `None` where a bound does more than shift one watermark. The earlier half has the first `split` rows.
    pub fn of(rule: Rule, stream: &Stream, query: &Query, split: usize) -> Result<Option<Self>> {
        let is_a_shift = match rule {
            Rule::Watermark | Rule::Partitions { .. } => true,
            Rule::KafkaStreams => stream.schema.sources.len() < 2,
            // Its watermark starts at 0, whatever the bound.
            Rule::Spark { .. } => stream.extremes.is_some_and(|(oldest, _)| oldest >= 0),
            Rule::Dbt(_) | Rule::Lookback { .. } => false,
        };
        let Some(grid) = query.grid().filter(|_| is_a_shift) else { return Ok(None) };
        let setting = rule.setting(0)?;
        let mut simulation = setting.simulate(stream, query, 0)?;
        let mut rises = Vec::new();
        let mut lags = [Vec::new(), Vec::new()];
        let mut passed = 0;
        let mut before = EARLIEST;
        let mut note_passed = |until: usize, watermark: Nanos| {
            for row in std::mem::replace(&mut passed, until)..until {
                let time = stream.rows.at(row).time;
                if time < watermark
                    && let Some(first) = grid.windows(time).next().filter(|&first| grid.end(first) <= watermark)
                {
                    lags[usize::from(row >= split)].push(watermark.saturating_sub(grid.end(first)));
                }
            }
        };
        while simulation.step().is_some() {
            let watermark = simulation.operator().watermark();
            if watermark > before {
                let rows = simulation.events_dealt_with();
                note_passed(rows, std::mem::replace(&mut before, watermark));
                rises.push(Rise { watermark, closing: Closing { at: simulation.now(), rows: rows as u32 } });
                simulation.take_emissions();
            }
        }
        note_passed(stream.rows.len(), before);
        lags.iter_mut().for_each(|lags| lags.sort_unstable());
        Ok(Some(Self { rises, lags }))
    }

    pub fn closing(&self, bound: Nanos, end: Nanos) -> Option<Closing> {
        let first = self.rises.partition_point(|rise| rise.watermark.saturating_sub(bound) < end);
        self.rises.get(first).map(|rise| rise.closing)
    }

    /// How many events of a half some window of theirs never takes.
    pub fn lost(&self, half: usize, bound: Nanos) -> u64 {
        (self.lags[half].len() - self.lags[half].partition_point(|lag| *lag < bound)) as u64
    }

    /// The least that wins back all of the earlier half's losses, or if it has none, the later half's.
    pub fn lateness(&self, bound: Nanos) -> Option<Lateness> {
        let worst = self.lags.iter().find_map(|lags| lags.last().filter(|worst| **worst >= bound))?;
        let allowed = ((worst - bound) / MILLISECOND + 1).saturating_mul(MILLISECOND);
        let events_lost = Some(self.lost(1, bound)).filter(|lost| *lost > 0)?;
        Some(Lateness { allowed, events_lost, won_back: events_lost - self.lost(1, bound.saturating_add(allowed)) })
    }
}
