//! Joins pair the events of two sides that have the same key.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Pattern, Stamp, Window};
use crate::time::Nanos;

/// One of the two inputs of a join, from [`Context::sides`](crate::Context::sides).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// The side whose values a `sum` adds up.
    Left,
    /// The other side.
    Right,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Join {
    /// As the scenario names the two sides.
    pub names: [String; 2],
    /// For each source, the side that it is on, if any.
    pub sides: Arc<[Option<Side>]>,
}

impl Join {
    /// No source may be on both sides.
    pub fn new(names: [String; 2], sources: &[String]) -> Self {
        let side = |source: &String| {
            [Side::Left, Side::Right].into_iter().find(|side| Pattern::names(&names[*side as usize], source))
        };
        Self { sides: sources.iter().map(side).collect(), names }
    }

    #[inline]
    pub fn side(&self, source: u32) -> Option<Side> {
        self.sides[source as usize]
    }

    pub fn describe(&self) -> String {
        self.names.join(" and ")
    }
}

/// A pair has `lower <= right.t - left.t <= upper`.
#[derive(Debug, Clone, PartialEq)]
pub struct IntervalJoin {
    pub join: Join,
    pub lower: Nanos,
    pub upper: Nanos,
}

impl IntervalJoin {
    /// The times of the other side's events that an event pairs with.
    pub fn partners(&self, side: Side, time: Nanos) -> RangeInclusive<Nanos> {
        match side {
            Side::Left => time.saturating_add(self.lower)..=time.saturating_add(self.upper),
            Side::Right => time.saturating_sub(self.upper)..=time.saturating_sub(self.lower),
        }
    }

    /// How long after its own time an event of this side must be kept.
    pub fn keeps(&self, side: Side) -> Nanos {
        (*self.partners(side, 0).end()).max(0)
    }

    /// A pair runs from its earlier event to its later, and its rows are the left and the right.
    pub fn pair(key: u32, side: Side, own: Stamp, other: Stamp) -> Window {
        let rows = if side == Side::Left { [own.row, other.row] } else { [other.row, own.row] };
        Window { key, start: own.time.min(other.time), end: own.time.max(other.time), matched: Some(rows.into()) }
    }
}
