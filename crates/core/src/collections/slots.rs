//! Storage by window number, whose size follows the non-empty windows alone.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The cache has two places for each window in use. It starts small, as each key may have a map of its own.
const CACHED: RangeInclusive<usize> = 4..=1 << 18;
const NOTHING: Cached = Cached { window: 0, place: usize::MAX };

#[derive(Clone, Copy)]
struct Cached {
    window: i64,
    place: usize,
}

/// An ordered map from window numbers, with a cache because most events fall in a few recent windows.
pub struct Slots<T> {
    places: BTreeMap<i64, usize>,
    values: Vec<T>,
    free: Vec<usize>,
    /// Windows with their places. Its length is a power of two.
    cache: Vec<Cached>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { places: BTreeMap::new(), values: Vec::new(), free: Vec::new(), cache: vec![NOTHING; *CACHED.start()] }
    }
}

impl<T: Default> Slots<T> {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The slot of `window`, made if need be.
    #[inline]
    pub fn entry(&mut self, window: i64) -> &mut T {
        let place = self.place(window);
        self.at(place)
    }

    /// Where that slot is, until it is popped.
    #[inline]
    pub fn place(&mut self, window: i64) -> usize {
        let Cached { window: cached, place } = *self.cached(window);
        if cached == window && place != NOTHING.place { place } else { self.look_up(window) }
    }

    #[inline]
    pub fn at(&mut self, place: usize) -> &mut T {
        &mut self.values[place]
    }

    #[inline]
    fn cached(&mut self, window: i64) -> &mut Cached {
        let mask = self.cache.len() - 1;
        &mut self.cache[window as usize & mask]
    }

    #[cold]
    fn look_up(&mut self, window: i64) -> usize {
        let place = *self.places.entry(window).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.values.push(T::default());
                self.values.len() - 1
            })
        });
        if self.cache.len() < (2 * self.len()).min(*CACHED.end()) {
            self.cache = vec![NOTHING; 2 * self.cache.len()];
        }
        *self.cached(window) = Cached { window, place };
        place
    }

    pub fn get(&self, window: i64) -> Option<&T> {
        self.places.get(&window).map(|&place| &self.values[place])
    }

    /// The windows from `first` on, in order.
    pub(crate) fn iter_from(&self, first: i64) -> impl Iterator<Item = (i64, &T)> {
        self.places.range(first..).map(|(&window, &place)| (window, &self.values[place]))
    }

    pub fn get_mut(&mut self, window: i64) -> Option<&mut T> {
        self.places.get(&window).map(|&place| &mut self.values[place])
    }

    pub fn first(&self) -> Option<i64> {
        self.places.first_key_value().map(|(window, _)| *window)
    }

    pub fn first_from(&self, window: i64) -> Option<i64> {
        self.places.range(window..).next().map(|(window, _)| *window)
    }

    pub fn pop_first(&mut self) -> Option<(i64, T)> {
        let (window, place) = self.places.pop_first()?;
        *self.cached(window) = NOTHING;
        self.free.push(place);
        Some((window, std::mem::take(&mut self.values[place])))
    }
}
