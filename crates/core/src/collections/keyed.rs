//! A value for each key of one window.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// Keys are looked up in an array while it is at most this many times as long as there are keys.
const SPARSEST: usize = 16;
const ABSENT: u32 = u32::MAX;

/// Keys keep the order of their first event, which no later event can change.
pub struct Keyed<T> {
    entries: Vec<(u32, T)>,
    /// The positions of the keys below its length; the map has the others.
    dense: Vec<u32>,
    sparse: FxHashMap<u32, u32>,
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), dense: Vec::new(), sparse: FxHashMap::default() }
    }
}

impl<T> Keyed<T> {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|(_, value)| value)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().map(|(_, value)| value)
    }

    pub fn get(&self, key: u32) -> Option<&T> {
        self.position(key).map(|position| self.at(position))
    }

    pub fn key_at(&self, position: usize) -> u32 {
        let (key, _) = self.entries[position];
        key
    }

    pub fn at(&self, position: usize) -> &T {
        let (_, value) = &self.entries[position];
        value
    }

    #[inline]
    pub fn at_mut(&mut self, position: usize) -> &mut T {
        let (_, value) = &mut self.entries[position];
        value
    }

    /// The position of one key, or without one, of every key.
    pub fn positions(&self, key: Option<u32>) -> Range<usize> {
        key.map_or(0..self.len(), |key| self.position(key).map_or(0..0, |found| found..found + 1))
    }

    #[inline]
    pub fn position(&self, key: u32) -> Option<usize> {
        let position = *self.dense.get(key as usize).or_else(|| self.sparse_position(key))?;
        (position != ABSENT).then_some(position as usize)
    }

    #[inline(never)]
    fn sparse_position(&self, key: u32) -> Option<&u32> {
        self.sparse.get(&key)
    }

    /// The position and the value of `key`, made if need be.
    #[inline]
    pub fn entry(&mut self, key: u32, make: impl FnOnce() -> T) -> (usize, &mut T) {
        let position = self.position(key).unwrap_or_else(|| self.insert(key, make()));
        (position, self.at_mut(position))
    }

    #[cold]
    fn insert(&mut self, key: u32, value: T) -> usize {
        let position = self.entries.len();
        // Sparse streams have many windows of one key, which should not each take room for four.
        if position == 0 {
            self.entries.reserve_exact(1);
        }
        self.entries.push((key, value));
        if (self.dense.len()..SPARSEST * (position + 1)).contains(&(key as usize)) {
            self.dense.resize((key as usize + 1).next_power_of_two(), ABSENT);
            self.sparse
                .retain(|&key, position| self.dense.get_mut(key as usize).map(|place| *place = *position).is_none());
        }
        match self.dense.get_mut(key as usize) {
            Some(place) => *place = position as u32,
            None => drop(self.sparse.insert(key, position as u32)),
        }
        position
    }
}

impl<T> IntoIterator for Keyed<T> {
    type Item = (u32, T);
    type IntoIter = std::vec::IntoIter<(u32, T)>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(100))]
        #[test]
        fn each_key_keeps_the_position_of_its_first_use(keys in prop::collection::vec(0..400u32, 0..100)) {
            let mut keyed = Keyed::default();
            let mut seen = indexmap::IndexSet::new();
            for key in keys {
                prop_assert_eq!(keyed.entry(key, || key), (seen.insert_full(key).0, &mut { key }));
            }
        }
    }
}
