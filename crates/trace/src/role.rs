//! What a column can be for.

use std::ops::{Index, IndexMut};

/// A row's cells come in this order, so a role also picks from a list that has an item for each.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Role {
    EventTime,
    ArrivalTime,
    Source,
    Key,
    Value,
    Volume,
    Id,
    Sequence,
    Heartbeat,
}

impl Role {
    pub const ALL: [Self; 9] = {
        use Role::*;
        [EventTime, ArrivalTime, Source, Key, Value, Volume, Id, Sequence, Heartbeat]
    };
    pub const COUNT: usize = Self::ALL.len();
    pub const TIMES: [Self; 2] = [Self::EventTime, Self::ArrivalTime];

    /// Its key in `[trace]`, which is also the name of the column that takes it by default.
    pub fn key(self) -> &'static str {
        ["event_time", "arrival_time", "source", "key", "value", "volume", "id", "sequence", "heartbeat"][self]
    }

    pub fn is_time(self) -> bool {
        Self::TIMES.contains(&self)
    }

    pub fn other_time(self) -> Self {
        if self == Self::EventTime { Self::ArrivalTime } else { Self::EventTime }
    }

    /// Its place in a batch.
    pub fn slot(self) -> usize {
        self as usize
    }

    /// `None` for the slot of a column that `where` tests.
    pub fn of_slot(slot: usize) -> Option<Self> {
        Self::ALL.get(slot).copied()
    }
}

impl<T> Index<Role> for [T] {
    type Output = T;

    fn index(&self, role: Role) -> &T {
        &self[role.slot()]
    }
}

impl<T> IndexMut<Role> for [T] {
    fn index_mut(&mut self, role: Role) -> &mut T {
        &mut self[role.slot()]
    }
}
