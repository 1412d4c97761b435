//! The state of an interval join. It keeps each event for as long as a partner could still come on time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::{Input, Store, boxed};
use crate::limits;
use crate::operator::late::{Fate, expiry};
use crate::operator::ledger::Ledger;
use crate::operator::output::Occasion;
use crate::query::{IntervalJoin, Side, Stamp};
use crate::time::{NEVER, Nanos};

/// An event. It sorts so that its partners are next to each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    key: u32,
    side: Side,
    stamp: Stamp,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Eviction {
    watermark: Nanos,
    member: Member,
}

pub(super) struct IntervalJoinStore {
    rule: IntervalJoin,
    kept: BTreeSet<Member>,
    evictions: BinaryHeap<Reverse<Eviction>>,
    set_aside: Vec<Member>,
}

impl IntervalJoinStore {
    pub fn new(rule: &IntervalJoin) -> Self {
        Self { rule: rule.clone(), kept: BTreeSet::new(), evictions: BinaryHeap::new(), set_aside: Vec::new() }
    }

    /// Publishes an event's pairs with those that are kept, and keeps it too.
    fn join(&mut self, member: Member, occasion: Occasion, ledger: &mut Ledger) {
        let Member { key, side, stamp } = member;
        let times = self.rule.partners(side, stamp.time);
        let bound = |time: &Nanos, row: u32| Member { key, side: side.other(), stamp: Stamp { time: *time, row } };
        for partner in self.kept.range(bound(times.start(), 0)..=bound(times.end(), u32::MAX)) {
            // The true pairs were counted beforehand. But duplicates make more, and so may a handler that restamps.
            ledger.costs.pairs += 1;
            if ledger.costs.pairs > limits::PAIRS.most {
                break;
            }
            ledger.costs.work += 1;
            ledger.publish_match(IntervalJoin::pair(key, side, stamp, partner.stamp), occasion);
        }
        ledger.costs.bookkeeping += 1;
        self.kept.insert(member);
        let watermark =
            expiry(stamp.time.saturating_add(self.rule.keeps(side)).saturating_add(1), ledger.late.retention());
        self.evictions.extend((watermark < NEVER).then_some(Reverse(Eviction { watermark, member })));
    }
}

impl Store for IntervalJoinStore {
    fn take(&mut self, &Input { key, sample }: &Input, watermark: Nanos, ledger: &mut Ledger) -> Fate {
        let side = self.rule.join.side(sample.source).expect("the operator passes on no event of another source");
        let member = Member { key, side, stamp: Stamp { time: sample.time, row: sample.row } };
        // An event is like a window that is one nanosecond long.
        let fate = if sample.time >= watermark { Fate::OnTime } else { ledger.judge_late(sample.time + 1, watermark) };
        match fate {
            Fate::OnTime | Fate::Corrected => {
                ledger.costs.entries += 1;
                self.join(member, Occasion::Update, ledger);
            }
            Fate::Quarantined if ledger.late.reconciles() => self.set_aside.push(member),
            _ => {}
        }
        fate
    }

    fn due(&self) -> Nanos {
        self.evictions.peek().map_or(NEVER, |Reverse(next)| next.watermark)
    }

    fn settle(&mut self, watermark: Nanos, ledger: &mut Ledger) {
        while let Some(Reverse(next)) = self.evictions.peek().filter(|Reverse(next)| next.watermark <= watermark) {
            self.kept.remove(&next.member);
            self.evictions.pop();
            ledger.costs.entries -= 1;
        }
    }

    fn reconcile(&mut self, _: Nanos, ledger: &mut Ledger) {
        for member in std::mem::take(&mut self.set_aside) {
            self.join(member, Occasion::Reconciliation, ledger);
        }
    }

    fn empty(&self) -> Box<dyn Store> {
        Box::new(Self::new(&self.rule))
    }

    fn split(&mut self) -> BTreeMap<u32, Box<dyn Store>> {
        let mut parts = BTreeMap::new();
        let new_part = || Self::new(&self.rule);
        for member in std::mem::take(&mut self.kept) {
            parts.entry(member.key).or_insert_with(new_part).kept.insert(member);
        }
        for Reverse(eviction) in self.evictions.drain() {
            parts.entry(eviction.member.key).or_insert_with(new_part).evictions.push(Reverse(eviction));
        }
        self.set_aside.drain(..).for_each(|each| parts.entry(each.key).or_insert_with(new_part).set_aside.push(each));
        boxed(parts)
    }
}
