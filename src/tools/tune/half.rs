//! How a setting does on each half of a trace. A goal must hold on both, so that a good morning cannot hide a bad evening.

use std::ops::Range;

use serde::Serialize;
use straggler_core::stats::{Moments, Share, mean_and_interval, share_interval};
use straggler_core::stream::{Row, Stream};
use straggler_core::time::{Nanos, seconds};

use super::goal::{Accuracy, Goal};
use super::outcome::{Cohort, Outcome};
use super::rule::Rule;
use super::stall::Progress;

/// Each half is cut into so many, to see how much the figures vary.
const BLOCKS: usize = 10;
/// A job stalls if a partition holds up more than this share of a half's windows.
const MOST_HELD_UP: f64 = 0.05;

/// Each interval is a 95% one.
#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct Half {
    pub windows: u64,
    pub flushed: u64,
    pub missing: u64,
    pub first_within: Option<f64>,
    pub first_within_interval: Option<(f64, f64)>,
    /// The share of windows whose value is not exact.
    pub windows_wrong: Option<f64>,
    pub latency_mean_s: Option<f64>,
    pub latency_mean_s_interval: Option<(f64, f64)>,
    pub events: u64,
    /// The events that some window of theirs never took, and their share.
    pub lost: u64,
    pub events_lost: Option<f64>,
    pub events_lost_interval: Option<(f64, f64)>,
    pub meets_goal: bool,
    #[serde(skip)]
    pub blocks: [Block; BLOCKS],
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Block {
    lost: Share,
    missed: Share,
    inexact: u64,
    answered: u64,
    /// The sum over the answered windows, in seconds.
    latency: f64,
    /// Of all true windows: those that a partition kept waiting, and the others that the trace's end left open.
    held_up: Share,
    open: Share,
    /// How many ends of windows it saw closed.
    closings: u64,
}

/// Figures over the blocks of one half, or of both.
#[derive(Clone, Copy)]
pub(super) struct Blocks<'a>(pub [&'a [Block]; 2]);

impl Blocks<'_> {
    fn each(self) -> impl Iterator<Item = Block> + Clone {
        self.0.into_iter().flatten().copied()
    }

    pub fn lost(self) -> Share {
        self.each().map(|block| block.lost).sum()
    }

    pub fn missed(self) -> Share {
        self.each().map(|block| block.missed).sum()
    }

    pub fn held_up(self) -> Share {
        self.each().map(|block| block.held_up).sum()
    }

    pub fn open(self) -> f64 {
        self.each().map(|block| block.open).sum::<Share>().value().unwrap_or(0.0)
    }

    pub fn closings(self) -> u64 {
        self.each().map(|block| block.closings).sum()
    }

    pub fn latency(self) -> Option<f64> {
        let answered = self.each().map(|block| block.answered).sum::<u64>();
        (answered > 0).then(|| self.each().map(|block| block.latency).sum::<f64>() / answered as f64)
    }

    fn latencies(self) -> impl Iterator<Item = f64> {
        self.each().filter(|block| block.answered > 0).map(|block| block.latency / block.answered as f64)
    }

    fn misses_of_each(self, accuracy: Accuracy) -> impl Iterator<Item = Share> + Clone {
        self.each().map(move |block| if matches!(accuracy, Accuracy::Loss(_)) { block.lost } else { block.missed })
    }

    pub fn misses(self, accuracy: Accuracy) -> Share {
        self.misses_of_each(accuracy).sum()
    }

    /// Whether a half of another such trace would be accurate enough, with so many standard deviations to spare.
    pub fn has_spare_accuracy(self, accuracy: Accuracy, deviations: f64) -> bool {
        let whole = self.misses(accuracy);
        let Some(rate) = whole.value().filter(|rate| *rate > 0.0) else { return true };
        let blocks = self.misses_of_each(accuracy).filter(|block| block.all > 0);
        let surprise = |block: Share| (block.part as f64 - rate * block.all as f64).powi(2) / (rate * block.all as f64);
        // Misses that come in runs vary more than independent ones, whose dispersion is 1. Twenty blocks give only a
        // rough figure, so one below 1 is believed only if it is far below.
        let seen = blocks.clone().map(surprise).sum::<f64>() / (blocks.count() - 1).max(1) as f64;
        let dispersion = seen.max((2.5 * seen).min(1.0));
        let expected = whole.part as f64 / 2.0;
        // The new half varies, and so did the two that the rate was taken from.
        let deviation = (1.5 * dispersion * expected).sqrt();
        expected + deviations * deviation <= (accuracy.allowed() * whole.all as f64 / 2.0 + 1e-9).floor() + 0.5
    }

    /// The same for its latency.
    pub fn has_spare_time(self, budget: Nanos, deviations: f64) -> bool {
        let mut means = Moments::default();
        self.latencies().for_each(|mean| means.add(mean));
        let deviation = (1.5 * means.variance() / BLOCKS as f64).sqrt();
        self.latency().is_some_and(|latency| latency + deviations * deviation <= seconds(budget))
    }
}

/// A half with nothing to judge has not missed anything.
impl Half {
    pub fn overall(&self) -> Blocks<'_> {
        Blocks([&self.blocks, &[]])
    }

    pub fn is_accurate(&self, accuracy: Accuracy) -> bool {
        self.overall().misses(accuracy).value().is_none_or(|share| share <= accuracy.allowed() + 1e-12)
    }

    pub fn is_in_time(&self, goal: Goal) -> bool {
        self.latency_mean_s.zip(goal.budget).is_none_or(|(latency, budget)| latency <= seconds(budget))
    }

    pub fn stalls(&self) -> bool {
        self.overall().held_up().value().is_some_and(|share| share > MOST_HELD_UP)
    }

    pub fn misses(&self, goal: Goal) -> bool {
        goal.accuracy.is_some_and(|accuracy| !self.is_accurate(accuracy)) || !self.is_in_time(goal) || self.stalls()
    }

    /// The events or windows that the goal is judged on.
    pub fn evidence(&self, goal: Goal) -> u64 {
        if matches!(goal.accuracy, Some(Accuracy::Loss(_))) { self.events } else { self.windows }
    }

    fn summed(mut self, goal: Goal, least_latency: f64) -> Self {
        let [lost, missed] = [self.overall().lost(), self.overall().missed()];
        let hits = |share: Share| Share { part: share.all - share.part, ..share };
        self.first_within = hits(missed).value();
        self.first_within_interval = share_interval(&self.blocks.map(|block| hits(block.missed)));
        self.windows_wrong = Share { part: self.blocks.iter().map(|block| block.inexact).sum(), ..missed }.value();
        self.latency_mean_s = self.overall().latency();
        let spread = self.latency_mean_s.zip(mean_and_interval(self.overall().latencies()).1);
        self.latency_mean_s_interval = spread.map(|(mean, by)| ((mean - by).max(least_latency), mean + by));
        self.events = lost.all;
        self.lost = lost.part;
        self.events_lost = lost.value();
        self.events_lost_interval = share_interval(&self.blocks.map(|block| block.lost));
        Self { meets_goal: self.evidence(goal) > 0 && !self.misses(goal), ..self }
    }
}

/// A figure of a few thousand evenly spaced rows, which stand for all.
pub(super) fn sorted_sample(stream: &Stream, figure: impl Fn(Row) -> Nanos) -> Vec<Nanos> {
    let rows = &stream.rows;
    let mut sample = Vec::from_iter((0..rows.len()).step_by(rows.len().div_ceil(4096)).map(|row| figure(rows.at(row))));
    sample.sort_unstable();
    sample
}

/// Where a trace is cut. Windows are split at the median event time, and events at the median arrival.
#[derive(Clone)]
pub(super) struct Division<'a> {
    stream: &'a Stream,
    median_time: Nanos,
    pub earlier_rows: usize,
    progress: &'a Progress,
    /// Most events from before this time had arrived when the export began. It has only their stragglers.
    pub first_time: Nanos,
    /// The event times that are not counted, and how many of each block's events are.
    left_out: Range<Nanos>,
    events: [u64; 2 * BLOCKS],
}

impl<'a> Division<'a> {
    pub fn of(stream: &'a Stream, progress: &'a Progress) -> Self {
        let middle = (stream.rows.len() - 1) / 2;
        let mut times = Vec::from_iter(stream.rows.iter().map(|row| row.time));
        let begin = stream.rows.at(0).arrival;
        let delays = sorted_sample(stream, |row| row.arrival.saturating_sub(row.time));
        let mut division = Self {
            progress,
            first_time: begin.saturating_sub(delays[delays.len() / 2]),
            stream,
            median_time: *times.select_nth_unstable(middle).1,
            earlier_rows: stream.rows.arrived_by(stream.rows.at(middle).arrival),
            left_out: 0..0,
            events: Default::default(),
        };
        division.events = std::array::from_fn(|block| division.rows(block).len() as u64);
        division
    }

    pub fn without(&self, left_out: Range<Nanos>) -> Self {
        let counted = |block| self.stream.rows.range(self.rows(block)).filter(|row| !left_out.contains(&row.time));
        let events = std::array::from_fn(|block| counted(block).count() as u64);
        Self { left_out, events, ..self.clone() }
    }

    fn rows(&self, block: usize) -> Range<usize> {
        let half = if block < BLOCKS { 0..self.earlier_rows } else { self.earlier_rows..self.stream.rows.len() };
        let edge = |place: usize| half.start + half.len() * place / BLOCKS;
        edge(block % BLOCKS)..edge(block % BLOCKS + 1)
    }

    /// Whether a window's true value is in the trace, and is wanted.
    fn counts(&self, cohort: &Cohort) -> bool {
        let is_left_out =
            !self.left_out.is_empty() && cohort.end > self.left_out.start && cohort.start < self.left_out.end;
        cohort.start.midpoint(cohort.end) >= self.first_time && !is_left_out
    }

    pub fn halves(&self, outcome: &Outcome, rule: Rule, bound: Nanos, goal: Goal) -> [Half; 2] {
        let latencies = outcome.latencies();
        let is_held_up = self.progress.holds_up(&latencies, rule, bound);
        let (earlier, later) =
            outcome.cohorts.split_at(outcome.cohorts.partition_point(|cohort| cohort.end <= self.median_time));
        [0, 1].map(|side| {
            let cohorts = [earlier, later][side];
            let mut half = Half::default();
            let mut last_closed = None;
            for (place, block) in half.blocks.iter_mut().enumerate() {
                block.lost = self.lost(&outcome.lost, side * BLOCKS + place);
                let own = &cohorts[cohorts.len() * place / BLOCKS..cohorts.len() * (place + 1) / BLOCKS];
                for cohort in own.iter().filter(|cohort| self.counts(cohort)) {
                    let windows = u64::from(cohort.windows);
                    let answerable = windows - u64::from(cohort.missing);
                    let open = if cohort.latency.is_none() { answerable } else { 0 };
                    let is_held_up = is_held_up(cohort);
                    // An overdue window is a miss. One that only the trace's end has left open is not judged.
                    let overdue = if is_held_up { open } else { 0 };
                    let judged = windows - open + overdue;
                    let all = judged.max(cohort.missed.into());
                    block.missed.all += all;
                    block.missed.part += (u64::from(cohort.missed) + overdue).min(all);
                    block.inexact += (u64::from(cohort.inexact) + overdue).min(all);
                    block.answered += answerable - open;
                    block.latency += cohort.latency.unwrap_or(0.0) * (answerable - open) as f64;
                    block.held_up.all += windows;
                    block.held_up.part += if is_held_up { answerable } else { 0 };
                    block.open.all += windows;
                    block.open.part += open - overdue;
                    block.closings +=
                        u64::from(answerable > open && last_closed.replace(cohort.end) != Some(cohort.end));
                    half.windows += judged;
                    half.flushed += open;
                    half.missing += u64::from(cohort.missing);
                }
            }
            half.summed(goal, latencies.least)
        })
    }

    fn lost(&self, lost: &[u32], block: usize) -> Share {
        let rows = self.rows(block);
        let [first, last] = [rows.start, rows.end].map(|edge| lost.partition_point(|row| (*row as usize) < edge));
        let is_counted = |row: &&u32| !self.left_out.contains(&self.stream.rows.at(**row as usize).time);
        let part =
            if self.left_out.is_empty() { last - first } else { lost[first..last].iter().filter(is_counted).count() };
        Share { part: part as u64, all: self.events[block] }
    }
}
