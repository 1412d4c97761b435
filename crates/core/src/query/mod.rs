//! What is computed: windows with an aggregate, a pattern, or a join.

mod accumulator;
mod aggregate;
mod calendar;
mod grid;
mod histogram;
mod interval;
mod join;
mod pattern;
mod rollup;
mod total;
mod value;

pub use accumulator::Accumulator;
pub use aggregate::Aggregate;
pub use calendar::{Calendar, CalendarUnit};
pub use grid::Grid;
pub use interval::Interval;
pub use join::{IntervalJoin, Join, Side};
pub use pattern::{Candidate, Pattern};
pub use rollup::{Revisions, Rollup};
pub use total::Total;
pub use value::Value;

use crate::error::{Error, Result};
use crate::time::Nanos;
use crate::units::exact_duration;

/// What is computed. [`Query::tumbling`] makes the commonest.
#[derive(Debug, Clone, PartialEq)]
pub enum Query {
    Grid(GridQuery),
    Sessions { gap: Nanos, aggregate: Aggregate },
    Pattern(Pattern),
    IntervalJoin(IntervalJoin),
}

/// Tumbling, sliding or calendar windows.
#[derive(Debug, Clone, PartialEq)]
pub struct GridQuery {
    pub grid: Grid,
    pub aggregate: Aggregate,
    /// With one, the aggregate is over each window's pairs.
    pub join: Option<Join>,
    pub rollup: Option<Rollup>,
}

impl GridQuery {
    pub fn plain(grid: Grid, aggregate: Aggregate) -> Self {
        Self { grid, aggregate, join: None, rollup: None }
    }

    pub fn accumulator(&self) -> Accumulator {
        self.join
            .as_ref()
            .map_or_else(|| self.aggregate.accumulator(), |join| Accumulator::of_pairs(self.aggregate, join))
    }

    /// Whether it takes any notice of this source's events.
    #[inline]
    pub fn reads(&self, source: u32) -> bool {
        self.join.as_ref().is_none_or(|join| join.side(source).is_some())
    }

    /// Whether its results add up to the same, whichever window an event is put in.
    pub fn is_a_tumbling_total(&self) -> bool {
        self.grid.is_tumbling() && self.aggregate.is_additive() && self.join.is_none()
    }

    fn describe(&self) -> String {
        let pairs = self.join.as_ref().map_or(String::new(), |join| format!(" of the pairs of {}", join.describe()));
        let rollup = self.rollup.map_or(String::new(), |Rollup { grid, revisions, .. }| {
            let verb = if revisions == Revisions::Add { "added" } else { "replacing" };
            format!(", rolled up to {} with revisions {verb}", exact_duration(grid.size))
        });
        format!("{}{pairs} over {}{rollup}", self.aggregate, self.grid.describe())
    }
}

impl Query {
    /// An aggregate over windows of one size, which start at the multiples of that.
    ///
    /// # Errors
    /// If the size is not above zero.
    pub fn tumbling(size: Nanos, aggregate: Aggregate) -> Result<Self> {
        if size <= 0 {
            let size = exact_duration(size);
            return Err(Error::input(format!("windows of {size} hold no event. Give a size above zero")));
        }
        Ok(Self::Grid(GridQuery::plain(Grid::new(size, size, 0), aggregate)))
    }

    pub fn aggregate(&self) -> Option<Aggregate> {
        match self {
            Self::Grid(GridQuery { aggregate, .. }) | Self::Sessions { aggregate, .. } => Some(*aggregate),
            Self::Pattern(_) | Self::IntervalJoin(_) => None,
        }
    }

    /// What each window starts from.
    pub fn accumulator(&self) -> Option<Accumulator> {
        match self {
            Self::Grid(query) => Some(query.accumulator()),
            _ => self.aggregate().map(Aggregate::accumulator),
        }
    }

    /// The windows that events go into, if they are known in advance.
    pub fn grid(&self) -> Option<Grid> {
        if let Self::Grid(query) = self { Some(query.grid) } else { None }
    }

    pub fn join(&self) -> Option<&Join> {
        match self {
            Self::Grid(query) => query.join.as_ref(),
            Self::IntervalJoin(rule) => Some(&rule.join),
            Self::Sessions { .. } | Self::Pattern(_) => None,
        }
    }

    pub fn rollup(&self) -> Option<Rollup> {
        if let Self::Grid(query) = self { query.rollup } else { None }
    }

    /// In how many windows an event can be at most.
    pub fn windows_per_event(&self) -> u64 {
        self.grid().map_or(1, |grid| grid.windows_per_event())
    }

    /// How far a window can reach from an event in it, but for changes of the clocks.
    pub fn reach(&self) -> Nanos {
        match self {
            Self::Grid(GridQuery { grid, rollup, .. }) => {
                grid.size.max(grid.slide).saturating_add(rollup.map_or(0, |rollup| rollup.grid.size))
            }
            Self::Sessions { gap, .. } => *gap,
            Self::Pattern(_) => 0,
            Self::IntervalJoin(rule) => rule.keeps(Side::Left).max(rule.keeps(Side::Right)),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Grid(query) => query.describe(),
            Self::Sessions { gap, aggregate } => {
                format!("{aggregate} over sessions with a gap of {}", exact_duration(*gap))
            }
            Self::Pattern(pattern) => format!("the pattern {}", pattern.steps.join("-")),
            Self::IntervalJoin(IntervalJoin { join, lower, upper }) => {
                let [lower, upper] = [*lower, *upper].map(exact_duration);
                format!("the pairs of {} from {lower} to {upper} apart", join.describe())
            }
        }
    }
}

/// Where an event stands in the order of event time. Its row, which is its place in arrival order, breaks ties.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub time: Nanos,
    pub row: u32,
}

/// One key's window: the event times from its start up to, but not including, its end.
///
/// Get one from [`Grid::windows_of`] or [`Operator::open_windows`](crate::Operator::open_windows). Windows sort by
/// their ends.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Window {
    pub(crate) end: Nanos,
    pub(crate) start: Nanos,
    pub(crate) key: u32,
    /// For a pattern's match or a join's pair: the rows of its events. It runs from the first of them to the last.
    pub(crate) matched: Option<Box<[u32]>>,
}

impl Window {
    /// The key of a rollup's windows.
    pub const NO_KEY: u32 = crate::stream::Keys::NONE;

    /// The key, as [`Event::key`](crate::Event::key) gives it.
    pub fn key(&self) -> usize {
        self.key as usize
    }

    /// The first time that it contains.
    pub fn start(&self) -> Nanos {
        self.start
    }

    /// The first time that it no longer contains. Latency counts from here.
    pub fn end(&self) -> Nanos {
        self.end
    }

    pub(crate) fn new(key: u32, start: Nanos, end: Nanos) -> Self {
        Self { key, start, end, matched: None }
    }

    /// What makes two results answers to the same question. A match is its events, however they were stamped.
    pub fn identity(&self) -> Self {
        if self.is_match() { Self { start: 0, end: 0, ..self.clone() } } else { self.clone() }
    }

    /// Whether two results answer the same question.
    pub fn is_same_as(&self, other: &Self) -> bool {
        if self.is_match() { self.key == other.key && self.matched == other.matched } else { self == other }
    }

    /// Whether it is a pattern's match or a join's pair, and not a span of time.
    pub fn is_match(&self) -> bool {
        self.matched.is_some()
    }

    /// For a match or a pair: its events, by their [rows](crate::Event::row).
    pub fn matched_rows(&self) -> Option<&[u32]> {
        self.matched.as_deref()
    }

    /// The key, as a stream's rows have it.
    pub fn key_id(&self) -> u32 {
        self.key
    }
}
