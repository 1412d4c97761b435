//! What is computed of a window's events.

use std::fmt;

use super::Accumulator;

/// What a query computes of each window's events, from [`Context::aggregate`](crate::Context::aggregate).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Aggregate {
    /// The number of events.
    Count,
    /// The sum of the values.
    Sum,
    /// The mean of the values.
    Mean,
    /// The least value.
    Min,
    /// The largest value.
    Max,
    /// The value at this share of the sorted values, by nearest rank.
    Quantile(f64),
    /// The value of the event that happened first.
    First,
    /// The value of the event that happened last.
    Last,
    /// A bar: the first, largest, least and last value, and the total volume.
    Ohlc,
    /// The number of different values.
    Distinct,
}

impl Aggregate {
    pub const NAMED: [(&str, Self); 10] = [
        ("count", Self::Count),
        ("sum", Self::Sum),
        ("mean", Self::Mean),
        ("min", Self::Min),
        ("max", Self::Max),
        ("quantile", Self::Quantile(0.5)),
        ("first", Self::First),
        ("last", Self::Last),
        ("ohlc", Self::Ohlc),
        ("distinct", Self::Distinct),
    ];

    /// As a scenario writes it.
    pub fn name(self) -> &'static str {
        let is_same = |known: &Self| std::mem::discriminant(known) == std::mem::discriminant(&self);
        Self::NAMED.iter().find(|(_, known)| is_same(known)).map_or("", |(name, _)| name)
    }

    /// Whether a window's state grows with its events.
    pub fn keeps_values(self) -> bool {
        matches!(self, Self::Quantile(_) | Self::Distinct)
    }

    /// Whether a share of the events gives about that share of the value.
    pub fn is_additive(self) -> bool {
        matches!(self, Self::Count | Self::Sum)
    }

    /// An empty accumulator that computes this exactly.
    pub fn accumulator(self) -> Accumulator {
        Accumulator::exact(self)
    }

    /// An empty accumulator that keeps at most `bins` entries: a histogram for a quantile, or else a running result.
    ///
    /// `None` with no bins, or if this depends on the order of the events or on each value, which a histogram forgets.
    pub fn histogram(self, bins: usize) -> Option<Accumulator> {
        match self {
            _ if bins == 0 => None,
            Self::First | Self::Last | Self::Ohlc | Self::Distinct => None,
            Self::Quantile(q) => Some(Accumulator::binned(q, bins)),
            Self::Count | Self::Sum | Self::Mean | Self::Min | Self::Max => Some(self.accumulator()),
        }
    }
}

impl fmt::Display for Aggregate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Quantile(q) => write!(f, "the {q} quantile"),
            _ => f.write_str(self.name()),
        }
    }
}
