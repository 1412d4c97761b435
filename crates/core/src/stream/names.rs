//! Keys, sources and ids are stored once and referred to by number.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::word::word;

/// A name up to this long is its own fingerprint, so that finding it compares no text.
const SHORT: usize = 7;

/// Distinct names in one buffer, because a trace may have as many ids as events.
#[derive(Debug, Clone, Default)]
pub struct Names {
    text: String,
    ends: Vec<usize>,
    numbers: HashTable<(u64, u32)>,
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..]) + self.numbers.allocation_size()
    }

    pub fn get(&self, number: u32) -> &str {
        let number = number as usize;
        &self.text[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    #[inline(always)]
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        let print = fingerprint(name);
        let hash = FxBuildHasher.hash_one(print);
        let found = if name.len() <= SHORT {
            self.numbers.find(hash, |entry| entry.0 == print)
        } else {
            self.numbers.find(hash, |entry| entry.0 == print && self.get(entry.1).as_bytes() == name)
        };
        found.map(|entry| entry.1)
    }

    /// A new number for `name`, even if it has one. It is still found by its first.
    pub fn push(&mut self, name: &str) -> u32 {
        let number = self.len() as u32;
        if self.intern(name) != number {
            self.text.push_str(name);
            self.ends.push(self.text.len());
        }
        number
    }

    /// A name that no other number has.
    pub fn unique(&self, number: u32) -> Cow<'_, str> {
        let name = self.get(number);
        if self.find(name.as_bytes()) == Some(number) { name.into() } else { format!("{name}#{number}").into() }
    }

    /// The number of `name`, which is added if it is new.
    pub fn intern(&mut self, name: &str) -> u32 {
        self.find(name.as_bytes()).unwrap_or_else(|| {
            let entry = (fingerprint(name.as_bytes()), self.len() as u32);
            self.text.push_str(name);
            self.ends.push(self.text.len());
            self.numbers.insert_unique(FxBuildHasher.hash_one(entry.0), entry, |entry| FxBuildHasher.hash_one(entry.0));
            entry.1
        })
    }
}

impl<'a> FromIterator<&'a str> for Names {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let mut all = Self::default();
        for name in names {
            all.intern(name);
        }
        all
    }
}

/// The names of a stream's keys.
#[derive(Debug, Clone, Default)]
pub struct Keys {
    /// The first so many are `k0`, `k1` and so on. They are not stored, as most may never be drawn.
    numbered: u32,
    named: Names,
}

impl From<Names> for Keys {
    fn from(named: Names) -> Self {
        Self { numbered: 0, named }
    }
}

impl Keys {
    /// The key of a result that is over all keys.
    pub const NONE: u32 = u32::MAX;

    /// The keys that a generator draws from. A single one has no name.
    pub fn generated(count: u32) -> Self {
        if count == 1 { Names::from_iter([""]).into() } else { Self { numbered: count, named: Names::default() } }
    }

    pub fn len(&self) -> usize {
        self.numbered as usize + self.named.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// [`Self::NONE`] has the empty name. A key that a handler has made up is named by its number.
    pub fn get(&self, number: u32) -> Cow<'_, str> {
        match number.checked_sub(self.numbered) {
            _ if number == Self::NONE => "".into(),
            Some(rest) if (rest as usize) < self.named.len() => self.named.get(rest).into(),
            _ => format!("k{number}").into(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    /// Those that are stored, which in a trace are all.
    pub fn named(&self) -> &Names {
        &self.named
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        let numbered = name.strip_prefix('k').and_then(|digits| digits.parse().ok());
        let numbered = numbered.filter(|number| *number < self.numbered && self.get(*number) == name);
        numbered.or_else(|| Some(self.numbered + self.named.find(name.as_bytes())?))
    }

    /// The number of `name`, which is added if it is new.
    pub fn intern(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| self.numbered + self.named.intern(name))
    }
}

#[inline(always)]
fn fingerprint(name: &[u8]) -> u64 {
    match name.len() {
        0 => 0,
        length @ 1..=SHORT => word(name) | 1 << (8 * length),
        _ => FxBuildHasher.hash_one(name) | 1 << 63,
    }
}
