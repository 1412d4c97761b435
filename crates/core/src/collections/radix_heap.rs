//! A priority queue for keys that never fall below the last one taken: a radix heap.

use std::collections::VecDeque;

const BITS: u32 = 6;
const LEVELS: usize = u64::BITS.div_ceil(BITS) as usize;
/// An emptied bucket keeps room for so many items, so that memory follows the items held.
const KEPT_ROOM: usize = 1024;

/// Items leave in order of key, ties in the order in which they came.
///
/// An item lies in the bucket of the highest digit in which its key differs from the last one taken. The first bucket
/// is spread over the lower ones when its turn comes, so an item moves a few times and is compared with no other.
pub struct RadixHeap<T> {
    /// Keys are kept as their distance from this, so that small numbers need few buckets.
    origin: i64,
    last: u64,
    /// The items with the last key.
    due: VecDeque<T>,
    buckets: Vec<Bucket<T>>,
    /// For each level, a bit for each bucket that has items.
    filled: [u64; LEVELS],
    least: Option<u64>,
    len: usize,
}

struct Bucket<T> {
    least: u64,
    items: Vec<(u64, T)>,
}

impl<T> RadixHeap<T> {
    /// For keys from `origin` on.
    pub fn new(origin: i64) -> Self {
        Self { origin, last: 0, due: VecDeque::new(), buckets: Vec::new(), filled: [0; LEVELS], least: None, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The least key.
    #[inline]
    pub fn peek(&self) -> Option<i64> {
        self.least.map(|least| self.origin.wrapping_add_unsigned(least))
    }

    #[inline(always)]
    pub fn push(&mut self, key: i64, item: T) {
        let key = key.abs_diff(self.origin);
        debug_assert!(key >= self.last);
        self.least = Some(self.least.unwrap_or(key).min(key));
        self.len += 1;
        self.place(key, item);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        if self.due.is_empty() {
            self.spread_first();
        }
        let item = self.due.pop_front()?;
        self.len -= 1;
        if self.due.is_empty() {
            self.least = self.first().map(|first| self.buckets[first].least);
        }
        Some(item)
    }

    #[inline(always)]
    fn place(&mut self, key: u64, item: T) {
        let Some(highest) = (key ^ self.last).checked_ilog2() else { return self.due.push_back(item) };
        let level = highest / BITS;
        let digit = (key >> (level * BITS)) % (1 << BITS);
        let index = (level << BITS) as usize + digit as usize;
        if index >= self.buckets.len() {
            self.buckets.resize_with(index + 1, || Bucket { least: u64::MAX, items: Vec::new() });
        }
        let bucket = &mut self.buckets[index];
        bucket.least = bucket.least.min(key);
        bucket.items.push((key, item));
        self.filled[level as usize] |= 1 << digit;
    }

    fn first(&self) -> Option<usize> {
        let level = self.filled.iter().position(|filled| *filled != 0)?;
        Some((level << BITS) + self.filled[level].trailing_zeros() as usize)
    }

    #[inline(never)]
    fn spread_first(&mut self) {
        let Some(first) = self.first() else { return };
        self.filled[first >> BITS] &= !(1 << (first % (1 << BITS)));
        self.last = std::mem::replace(&mut self.buckets[first].least, u64::MAX);
        let mut items = std::mem::take(&mut self.buckets[first].items);
        items.drain(..).for_each(|(key, item)| self.place(key, item));
        if items.capacity() <= KEPT_ROOM {
            self.buckets[first].items = items;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn it_equals_a_sorted_set(
            origin in prop::sample::select(&[i64::MIN, -70, 0, i64::MAX - 99][..]),
            steps in prop::collection::vec(prop::option::weighted(0.6, (0..4u64, 0..63u32)), 0..200),
        ) {
            let mut queue = RadixHeap::new(origin);
            let mut set = BTreeSet::new();
            let mut last = origin;
            for (number, step) in steps.into_iter().enumerate() {
                if let Some((digit, shift)) = step {
                    let key = last.saturating_add_unsigned(digit << shift);
                    queue.push(key, number);
                    set.insert((key, number));
                } else {
                    let least = set.pop_first();
                    last = least.map_or(last, |least| least.0);
                    prop_assert_eq!(queue.pop(), least.map(|least| least.1));
                }
                prop_assert_eq!((queue.len(), queue.peek()), (set.len(), set.first().map(|least| least.0)));
            }
        }
    }
}
