//! The exact quantile of the most recent values.

use super::nearest_rank;
use crate::collections::Tournament;

/// The values lie in a ring of slots, and are split between two tournaments that meet at the quantile.
///
/// With a high quantile, most new values are below it and replace one that was too. That moves nothing, so the
/// lower tournament is replayed only when it is needed.
pub struct SlidingQuantile {
    q: f64,
    history: usize,
    /// The values below the quantile, as complements, which reverses their order.
    lower: Tournament,
    /// The quantile and the values above it.
    upper: Tournament,
    len: usize,
    /// How many values `upper` has, and how many it should.
    upper_len: usize,
    upper_share: usize,
    /// The slot of the next value, and the first before it for which `lower` has not been replayed.
    next: usize,
    stale: usize,
}

impl SlidingQuantile {
    pub fn new(q: f64, history: usize) -> Self {
        let [lower, upper] = [(); 2].map(|()| Tournament::new(1, Tournament::ABSENT));
        Self { q, history: history.max(1), lower, upper, len: 0, upper_len: 0, upper_share: 0, next: 0, stale: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self) -> Option<i64> {
        (self.len > 0).then(|| self.upper.least())
    }

    #[inline]
    pub fn add(&mut self, value: i64) {
        let value = value.clamp(!Tournament::ABSENT + 1, Tournament::ABSENT - 1);
        let slot = self.next;
        if slot < self.len && (self.upper.get(slot) == Tournament::ABSENT) & (value <= self.upper.least()) {
            self.lower.put(slot, !value);
            self.next += 1;
        } else {
            self.add_and_balance(value);
        }
    }

    #[inline(never)]
    fn add_and_balance(&mut self, value: i64) {
        self.lower.replay(self.stale..self.next);
        let slot = if self.next == self.history { 0 } else { self.next };
        (self.next, self.stale) = (slot + 1, slot + 1);
        if slot == self.len {
            self.len += 1;
            self.upper_share = self.len + 1 - nearest_rank(self.q, self.len);
            self.lower.make_room(self.len);
            self.upper.make_room(self.len);
        }
        self.upper_len -= usize::from(self.upper.get(slot) != Tournament::ABSENT);
        self.enter(slot, value, value > self.upper.least());
        while self.upper_len < self.upper_share {
            self.enter(self.lower.winner(), !self.lower.least(), true);
        }
        while self.upper_len > self.upper_share {
            self.upper_len -= 1;
            self.enter(self.upper.winner(), self.upper.least(), false);
        }
    }

    #[inline]
    fn enter(&mut self, slot: usize, value: i64, is_upper: bool) {
        self.lower.set(slot, if is_upper { Tournament::ABSENT } else { !value });
        self.upper.set(slot, if is_upper { value } else { Tournament::ABSENT });
        self.upper_len += usize::from(is_upper);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]
        #[test]
        fn it_equals_sorting(values in prop::collection::vec(-20..20i64, 1..200), q in 0.0..=1.0, history in 1..30usize) {
            let mut sliding = SlidingQuantile::new(q, history);
            for (index, &value) in values.iter().enumerate() {
                sliding.add(value);
                let mut recent = values[(index + 1).saturating_sub(history)..=index].to_vec();
                recent.sort();
                prop_assert_eq!(sliding.get(), crate::stats::quantile(&recent, q));
            }
        }
    }
}
