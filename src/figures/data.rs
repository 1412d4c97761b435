//! What the figures show of the first replication of the first variant, beyond its scores.

use straggler_core::error::Result;
use straggler_core::score::Breakdown;
use straggler_core::time::Nanos;
use straggler_core::time_format::TimeFormat;
use straggler_host::parallel;

use super::backlog::Backlogs;
use super::curves::MOST_LABELLED;
use super::sketch::StreamSketch;
use super::timeline::Timeline;
use crate::experiment::{Monitor, Scoreboard, Trial, VariantSummary};
use crate::scenario::Variant;

pub struct FigureData {
    pub(super) sketch: StreamSketch,
    pub(super) timelines: Vec<Timeline>,
    /// That of the best setting of each of the first few curves.
    pub(super) breakdowns: Vec<Breakdown>,
    /// The same settings' backlogs. `None` if nothing takes time.
    pub(super) backlogs: Option<Backlogs>,
    pub(super) time_format: TimeFormat,
    /// For each period of a [`Breakdown`], the end of its last window and the number of its events.
    pub(super) period_ends: Vec<Nanos>,
    pub(super) period_events: Vec<u64>,
}

impl FigureData {
    pub fn record(
        variant: &Variant,
        board: &Scoreboard,
        summary: &VariantSummary<'_>,
        monitor: &Monitor,
    ) -> Result<Self> {
        let trial = Trial::new(variant, 0)?;
        let bests: Vec<_> = summary.curves().iter().take(MOST_LABELLED).map(|curve| summary.best_of(curve)).collect();
        let breakdown = |&setting: &usize| {
            let entry = &trial.variant.entries[setting];
            let scored =
                trial.scored(entry, trial.simulate(entry)?.watched(), &Monitor::default(), |_| monitor.advance(0));
            scored.map(|scored| scored.breakdown)
        };
        let mut period_events = vec![0; trial.periods.ends.len()];
        let periods = trial.stream.rows.iter().filter_map(|row| trial.periods.of_event(&trial.variant.query, row.time));
        periods.for_each(|period| period_events[period] += 1);
        Ok(Self {
            sketch: StreamSketch::of(&trial.stream),
            timelines: Timeline::all(&trial, board, monitor)?,
            breakdowns: parallel::map(&bests, breakdown).into_iter().collect::<Result<_>>()?,
            backlogs: Backlogs::record(&trial, &bests, monitor)?,
            time_format: trial.time_format(),
            period_ends: trial.periods.ends.clone(),
            period_events,
        })
    }
}
