//! Windows are compared with past ones of about the same level and size, as those need about the same wait.

use std::collections::BTreeMap;

use super::pace::octaves;

/// A class learns alone once it remembers so many windows. Until then it goes by all windows together.
const ENOUGH_WINDOWS: f64 = 64.0;
/// A plan is made again once this share of what it rests on has changed.
const STALE: f64 = 1.0 / 64.0;
/// The class of all windows.
pub(super) const ALL: usize = 0;

/// What a goal learns of each class.
pub(super) trait Lessons: Default {
    fn fade(&mut self, kept: f64);
    fn entries(&self) -> usize;
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Likeness {
    level: i32,
    size: i32,
    is_counted: bool,
}

impl Likeness {
    /// `level` is in octaves, and `size` is the key's usual number of events in a window that has any.
    pub fn new(level: f64, size: f64, is_counted: bool) -> Self {
        // A key with 1.1 events in a window seldom has a second on its way, and one with 1.9 often has.
        Self { level: (level / 2.0) as i32, size: (octaves(size - 0.75) + 2.0) as i32, is_counted }
    }
}

#[derive(Default)]
pub(super) struct Class<L> {
    /// How many windows it remembers. Old ones count for less than one.
    pub windows: f64,
    pub lessons: L,
    /// Whether all sources of its windows are regular. Those are like no others, as it is known what each should hold.
    pub is_counted: bool,
    faded: f64,
    changes: f64,
}

/// Memory fades by `exp(-faded)`, where `faded` only grows. Each class catches up with that when it is used.
pub(super) struct Classes<L> {
    positions: BTreeMap<Likeness, usize>,
    pub all: Vec<Class<L>>,
    pub faded: f64,
    entries: usize,
}

impl<L: Lessons> Classes<L> {
    pub fn new() -> Self {
        Self { positions: BTreeMap::new(), all: vec![Class::default()], faded: 0.0, entries: 0 }
    }

    pub fn entries(&self) -> usize {
        self.all.len() + self.entries
    }

    pub fn position(&mut self, likeness: Likeness) -> usize {
        *self.positions.entry(likeness).or_insert_with(|| {
            self.all.push(Class { faded: self.faded, is_counted: likeness.is_counted, ..Class::default() });
            self.all.len() - 1
        })
    }

    /// The class whose lessons hold for this one.
    pub fn teacher(&self, class: usize) -> usize {
        if self.all[class].windows >= ENOUGH_WINDOWS || self.all[class].is_counted { class } else { ALL }
    }

    /// Whether enough has changed in a class that its plan should be made again. That is then taken as done.
    pub fn take_stale(&mut self, position: usize) -> bool {
        let class = &self.all[position];
        let is_stale = class.changes > STALE * class.windows || self.faded - class.faded > STALE;
        if is_stale {
            self.catch_up(position);
            self.all[position].changes = 0.0;
        }
        is_stale
    }

    pub fn catch_up(&mut self, position: usize) {
        let class = &mut self.all[position];
        let kept = libm::exp(std::mem::replace(&mut class.faded, self.faded) - self.faded);
        self.entries -= class.lessons.entries();
        class.lessons.fade(kept);
        class.windows *= kept;
        self.entries += class.lessons.entries();
    }

    /// Changes what a class and the class of all have learned from a window that was answered at `faded`.
    ///
    /// `change` gets the weight that the window has by now.
    pub fn learn(&mut self, class: usize, faded: f64, is_new: bool, change: impl Fn(&mut L, f64)) {
        for position in [class, ALL] {
            if self.faded - self.all[position].faded > 1.0 {
                self.catch_up(position);
            }
            let class = &mut self.all[position];
            let weight = libm::exp(faded - class.faded);
            self.entries -= class.lessons.entries();
            change(&mut class.lessons, weight);
            self.entries += class.lessons.entries();
            class.windows += if is_new { weight } else { 0.0 };
            class.changes += 1.0;
        }
    }
}
