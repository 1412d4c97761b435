//! The least of a row of numbers that change.

use std::ops::Range;

/// Node `n` is the lesser of nodes `2n` and `2n + 1`, and the slots are the second half of the nodes.
pub struct Tournament(Vec<i64>);

impl Tournament {
    /// What a slot that takes no part holds.
    pub const ABSENT: i64 = i64::MAX;

    /// One slot or more, each with this value.
    pub fn new(slots: usize, value: i64) -> Self {
        Self(vec![value; 2 * slots])
    }

    #[inline]
    pub fn slots(&self) -> usize {
        self.0.len() / 2
    }

    /// Adds absent slots, if there are fewer than `slots`.
    pub(crate) fn make_room(&mut self, slots: usize) {
        if slots > self.slots() {
            let mut wider = Self::new(slots.next_power_of_two(), Self::ABSENT);
            (0..self.slots()).for_each(|slot| wider.put(slot, self.get(slot)));
            wider.replay(0..self.slots());
            *self = wider;
        }
    }

    #[inline]
    pub fn get(&self, slot: usize) -> i64 {
        self.0[self.slots() + slot]
    }

    #[inline]
    pub fn least(&self) -> i64 {
        self.0[1]
    }

    /// A slot that holds the least.
    #[inline]
    pub fn winner(&self) -> usize {
        let mut node = 1;
        while node < self.slots() {
            node = 2 * node + usize::from(self.0[2 * node] != self.least());
        }
        node - self.slots()
    }

    #[inline]
    pub fn set(&mut self, slot: usize, mut value: i64) {
        let mut node = self.slots() + slot;
        if self.0[node] == value {
            return;
        }
        while node > 0 {
            self.0[node] = value;
            value = value.min(self.0[node ^ 1]);
            node /= 2;
        }
    }

    /// Changes a slot, and leaves the least as it was until that slot is replayed.
    #[inline]
    pub fn put(&mut self, slot: usize, value: i64) {
        let node = self.slots() + slot;
        self.0[node] = value;
    }

    pub fn replay(&mut self, slots: Range<usize>) {
        let mut first = self.slots() + slots.start;
        let mut last = self.slots() + slots.end - 1;
        while !slots.is_empty() && last > 1 {
            (first, last) = ((first / 2).max(1), last / 2);
            for node in (first..last + 1).rev() {
                self.0[node] = self.0[2 * node].min(self.0[2 * node + 1]);
            }
        }
    }
}
