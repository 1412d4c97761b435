//! The pattern detector. An event is late when its time is behind the watermark.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Input, Store, boxed};
use crate::operator::late::{Fate, expiry};
use crate::operator::ledger::Ledger;
use crate::operator::output::Occasion;
use crate::query::{Candidate, Pattern, Stamp};
use crate::time::{NEVER, Nanos};

/// An event on its way to the detector. It sorts as the detector wants it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    stamp: Stamp,
    key: u32,
    source: u32,
}

/// What all keys' stores share.
struct Rule {
    pattern: Pattern,
    /// For each source, the steps that it can take.
    masks: Vec<u128>,
}

pub(super) struct PatternStore {
    rule: Arc<Rule>,
    /// Events ahead of the watermark.
    waiting: BinaryHeap<Reverse<Occurrence>>,
    /// For each key, the detected events that a new one could still stand next to, with their masks.
    detected: FxHashMap<u32, BTreeMap<Stamp, u128>>,
    set_aside: Vec<Occurrence>,
}

impl PatternStore {
    pub fn new(pattern: &Pattern, sources: &[String]) -> Self {
        Self::of(Arc::new(Rule { masks: pattern.masks(sources), pattern: pattern.clone() }))
    }

    fn of(rule: Arc<Rule>) -> Self {
        Self { rule, waiting: BinaryHeap::new(), detected: FxHashMap::default(), set_aside: Vec::new() }
    }

    /// Puts an event in its place: matches across that place are retracted, and matches with it are new.
    fn detect(&mut self, occurrence: Occurrence, watermark: Nanos, occasion: Occasion, ledger: &mut Ledger) {
        let Occurrence { stamp, key, source } = occurrence;
        let pattern = &self.rule.pattern;
        let mask = self.rule.masks[source as usize];
        let reach = pattern.steps.len() - 1;
        let detected = self.detected.entry(key).or_default();
        let candidate = |(&stamp, &mask): (&Stamp, &u128)| Candidate { stamp, mask };
        let mut around: Vec<_> = detected.range(..stamp).rev().take(reach).map(candidate).collect();
        around.reverse();
        let place = around.len();
        around.extend(detected.range(stamp..).take(reach).map(candidate));
        // Each later neighbour ends a run that has to be examined again.
        let is_recomputed = ledger.recomputes && place < around.len();
        ledger.costs.work += 1 + if is_recomputed { detected.len() } else { around.len() - place } as u64;
        pattern.matches(key, &around).for_each(|broken| ledger.retract(broken));
        around.insert(place, Candidate { stamp, mask });
        pattern.matches(key, &around).for_each(|found| ledger.publish_match(found, occasion));
        detected.insert(stamp, mask);

        let retention = ledger.late.retention();
        while detected.keys().nth(reach).is_some_and(|settled| expiry(settled.time, retention) <= watermark) {
            detected.pop_first();
            ledger.costs.entries -= 1;
        }
    }

    /// Hands the detector the events up to `until`, in order.
    fn release(&mut self, until: Nanos, watermark: Nanos, ledger: &mut Ledger) {
        while let Some(&Reverse(next)) = self.waiting.peek().filter(|Reverse(next)| next.stamp.time <= until) {
            self.waiting.pop();
            self.detect(next, watermark, Occasion::Update, ledger);
        }
    }
}

impl Store for PatternStore {
    fn take(&mut self, &Input { key, sample }: &Input, watermark: Nanos, ledger: &mut Ledger) -> Fate {
        let occurrence = Occurrence { stamp: Stamp { time: sample.time, row: sample.row }, key, source: sample.source };
        if sample.time >= watermark {
            ledger.costs.entries += 1;
            ledger.costs.bookkeeping += 1;
            self.waiting.push(Reverse(occurrence));
            return Fate::OnTime;
        }
        // An event is like a window that is one nanosecond long.
        let fate = ledger.judge_late(sample.time + 1, watermark);
        match fate {
            Fate::Corrected => {
                ledger.costs.entries += 1;
                self.detect(occurrence, watermark, Occasion::Update, ledger);
            }
            Fate::Quarantined if ledger.late.reconciles() => self.set_aside.push(occurrence),
            _ => {}
        }
        fate
    }

    fn due(&self) -> Nanos {
        self.waiting.peek().map_or(NEVER, |Reverse(next)| next.stamp.time)
    }

    fn settle(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        self.release(watermark, watermark, ledger);
    }

    fn reconcile(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        let first = ledger.output.emissions.len();
        for occurrence in std::mem::take(&mut self.set_aside) {
            self.detect(occurrence, watermark, Occasion::Reconciliation, ledger);
        }
        // A match that one late event made and the next one broke was never there for readers.
        let emitted = ledger.output.emissions.split_off(first);
        let mut mentions = FxHashMap::default();
        emitted.iter().for_each(|emission| *mentions.entry(emission.window.clone()).or_insert(0) += 1);
        ledger.output.emissions.extend(emitted.into_iter().filter(|emission| mentions[&emission.window] == 1));
    }

    fn flush(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        // Matches are flushed with the late events in place, or the flush would be retracted at once.
        self.reconcile(watermark, ledger);
        self.release(NEVER, watermark, ledger);
    }

    fn empty(&self) -> Box<dyn Store> {
        Box::new(Self::of(Arc::clone(&self.rule)))
    }

    fn split(&mut self) -> BTreeMap<u32, Box<dyn Store>> {
        let mut parts = BTreeMap::new();
        let new_part = || Self::of(Arc::clone(&self.rule));
        self.waiting
            .drain()
            .for_each(|Reverse(each)| parts.entry(each.key).or_insert_with(new_part).waiting.push(Reverse(each)));
        self.set_aside.drain(..).for_each(|each| parts.entry(each.key).or_insert_with(new_part).set_aside.push(each));
        self.detected
            .drain()
            .for_each(|(key, each)| _ = parts.entry(key).or_insert_with(new_part).detected.insert(key, each));
        boxed(parts)
    }
}
