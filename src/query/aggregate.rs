//! What is computed of a window's events.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Aggregate {
    Count,
    Sum,
    Mean,
    Min,
    Max,
    Quantile(f64),
    First,
    Last,
    Ohlc,
}

impl Aggregate {
    pub const NAMED: [(&str, Self); 9] = [
        ("count", Self::Count),
        ("sum", Self::Sum),
        ("mean", Self::Mean),
        ("min", Self::Min),
        ("max", Self::Max),
        ("quantile", Self::Quantile(0.5)),
        ("first", Self::First),
        ("last", Self::Last),
        ("ohlc", Self::Ohlc),
    ];

    /// Whether a share of the events gives about that share of the value.
    pub fn is_additive(self) -> bool {
        matches!(self, Self::Count | Self::Sum)
    }
}

impl fmt::Display for Aggregate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Quantile(q) => write!(f, "the {q} quantile"),
            _ => f.write_str(Self::NAMED.iter().find(|named| named.1 == *self).map_or("", |named| named.0)),
        }
    }
}
