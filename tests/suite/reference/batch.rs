//! `lookback` and `spark`, which work in batches and have their own rules for late events.

use std::collections::BTreeMap;

use super::clock::Outcome;
use super::outlet::Outlet;
use super::pipeline::Pipeline;
use super::query::{Query, Window};
use super::setting::Mode;
use super::stream::{Event, Fate, Stream, Time, is_multiple};

struct Job {
    query: Query,
    events: BTreeMap<Window, Vec<Event>>,
    outlet: Outlet,
    fates: Vec<Fate>,
}

impl Job {
    /// An event that is never taken was removed as a duplicate.
    fn new(stream: &Stream, pipeline: Pipeline) -> Self {
        let fates = vec![Fate::Duplicate; stream.events.len()];
        Self { query: pipeline.query, events: BTreeMap::new(), outlet: Outlet::new(pipeline.rollup, None), fates }
    }

    fn take(&mut self, event: Event, fate_by_end: impl Fn(Time) -> Fate) {
        let mut fates = vec![];
        for window in self.query.group(&[event]).into_keys() {
            let fate = fate_by_end(window.end);
            if fate != Fate::Dropped {
                self.events.entry(window).or_default().push(event);
            }
            fates.push(fate);
        }
        self.fates[event.row] = Fate::over_windows(&fates);
    }

    fn publish(&mut self, now: Time, chosen_by_end: impl Fn(Time) -> bool) {
        self.outlet.readers.now = now;
        self.outlet.step(|readers| {
            for (window, events) in self.events.iter().filter(|(window, _)| chosen_by_end(window.end)) {
                if let Some(value) = self.query.value(events) {
                    readers.tell(window, value);
                }
            }
        });
    }

    fn stop(mut self, now: Time) -> Outcome {
        self.outlet.readers.stopped = true;
        self.publish(now, |_| true);
        self.outlet.publish_open_rollup();
        self.outlet.outcome(self.fates)
    }
}

fn arrivals(stream: &Stream, dedupe: bool, now: Time) -> impl Iterator<Item = Event> {
    stream.events.iter().copied().filter(move |event| event.arrival == now && !(dedupe && stream.is_duplicate(event)))
}

pub fn lookback(stream: &Stream, pipeline: Pipeline, dedupe: bool, every: Time, lookback: Time) -> Outcome {
    let mut job = Job::new(stream, pipeline);
    for now in stream.begin()..=stream.stop() {
        let next_run = (now..).find(|&time| is_multiple(time, every)).unwrap();
        let previous_run = next_run - every;
        for event in arrivals(stream, dedupe, now) {
            job.take(event, |end| match end {
                _ if end > previous_run => Fate::OnTime,
                _ if end > previous_run - lookback => Fate::Corrected,
                _ => Fate::Dropped,
            });
        }
        if now == next_run {
            job.publish(now, |end| previous_run - lookback < end && end <= now);
            // The manual names no watermark for `lookback`. A run answers for the windows that end by its own time.
            job.outlet.close_rollup(now);
        }
    }
    job.stop(stream.stop())
}

pub fn spark(stream: &Stream, pipeline: Pipeline, dedupe: bool, bound: Time, trigger: Time, mode: Mode) -> Outcome {
    let mut job = Job::new(stream, pipeline);
    let mut waiting: Vec<Event> = vec![];
    // The watermarks of the last batch and of the next.
    let mut previous = 0;
    let mut next = 0;
    // Each input has a watermark of its own, and the least counts.
    let inputs = pipeline.query.join().map_or(vec![None], |join| vec![Some(join.left), Some(join.right)]);
    let mut own = vec![0; inputs.len()];
    let fate = |end: Time, previous: Time| if end <= previous { Fate::Dropped } else { Fate::OnTime };
    for now in stream.begin()..=stream.stop() {
        if is_multiple(now, trigger) && (!waiting.is_empty() || next > previous) {
            let watermark = next;
            for event in waiting.drain(..) {
                job.take(event, |end| fate(end, previous));
                for (own, _) in
                    own.iter_mut().zip(&inputs).filter(|(_, side)| side.is_none_or(|side| side.contains(&event.source)))
                {
                    *own = (event.time - bound).max(*own);
                }
            }
            next = *own.iter().min().unwrap();
            job.publish(now, |end| mode == Mode::Update || end <= watermark);
            job.outlet.close_rollup(watermark);
            if mode == Mode::Update {
                job.outlet.publish_open_rollup();
            }
            previous = watermark;
        }
        // A batch takes only what arrived before its moment.
        waiting.extend(arrivals(stream, dedupe, now));
    }
    for event in waiting {
        job.take(event, |end| fate(end, previous));
    }
    job.stop(stream.stop())
}
