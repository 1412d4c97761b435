//! What then: the one decision on an event whose window has closed.

use crate::query::Query;
use crate::time::{NEVER, Nanos};

/// What happens to an event whose window has closed.
///
/// ```
/// use straggler_core::{Aggregate, Event, Handler, Incoming, LatePolicy, Operator, Pipeline, Query, SECOND, Schema};
///
/// struct Correcting;
///
/// impl Handler for Correcting {
///     fn on_event(&mut self, event: Event, operator: &mut Operator) {
///         operator.advance(event.time());
///         operator.pass(event);
///     }
///
///     fn late_policy(&self) -> Option<LatePolicy> {
///         Some(LatePolicy::Correct { horizon: None })
///     }
/// }
///
/// let query = Query::tumbling(10 * SECOND, Aggregate::Sum)?;
/// let mut pipeline = Pipeline::new(&query, &Schema::of_sources(&["till"]), Correcting)?;
/// pipeline.push(Incoming::new(SECOND, SECOND, 5.0))?;
/// assert_eq!(pipeline.push(Incoming::new(12 * SECOND, 12 * SECOND, 6.0))?[0].value, Some(5.0.into()));
/// assert_eq!(pipeline.push(Incoming::new(2 * SECOND, 13 * SECOND, 7.0))?[0].value, Some(12.0.into()));
/// # Ok::<(), straggler_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LatePolicy {
    /// It is dropped and counted.
    Drop,
    /// The window's whole new value is emitted.
    Correct {
        /// A window is kept until the watermark is this far past its end; `None` is for ever.
        horizon: Option<Nanos>,
    },
    /// It is set aside.
    Quarantine {
        /// The period of the adjustments; `None` is never.
        reconcile: Option<Nanos>,
    },
    /// It is booked into the window that contains the watermark.
    Forward,
}

impl LatePolicy {
    /// The fate of an event whose window, which ends at `end`, has closed.
    pub(super) fn decide(self, end: Nanos, watermark: Nanos) -> Fate {
        match self {
            Self::Correct { .. } if expiry(end, self.horizon()) > watermark => Fate::Corrected,
            Self::Correct { .. } | Self::Drop => Fate::Dropped,
            Self::Quarantine { .. } => Fate::Quarantined,
            Self::Forward => Fate::Forwarded,
        }
    }

    /// How long past its end a window still takes events at once.
    pub(crate) fn horizon(self) -> Nanos {
        match self {
            Self::Correct { horizon } => horizon.unwrap_or(NEVER),
            _ => 0,
        }
    }

    /// How long past its end a window must be kept, for corrections or for adjustments.
    pub fn retention(self) -> Nanos {
        if self.reconciles() { NEVER } else { self.horizon() }
    }

    /// Fails if it cannot serve this query.
    pub(crate) fn check(self, query: &Query) -> Result<(), String> {
        let keeps_totals = matches!(query, Query::Grid(query) if query.is_a_tumbling_total());
        match self {
            Self::Forward if !keeps_totals => Err(format!(
                "`forward` keeps totals right only for a tumbling `count` or `sum`, not for {}. Choose another late policy",
                query.describe()
            )),
            Self::Quarantine { reconcile: Some(..=0) } | Self::Correct { horizon: Some(..0) } => {
                Err("its late policy has a negative horizon or a period that is not above zero".into())
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn reconciles(self) -> bool {
        matches!(self, Self::Quarantine { reconcile: Some(_) })
    }
}

/// The watermark at which `horizon` has passed for something that ends at `end`.
pub(super) fn expiry(end: Nanos, horizon: Nanos) -> Nanos {
    if horizon == NEVER { NEVER } else { end.saturating_add(horizon) }
}

/// What became of an event. Each has exactly one fate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    OnTime,
    Corrected,
    Quarantined,
    Forwarded,
    Dropped,
    Partial,
    Duplicate,
    Outside,
}

impl Fate {
    pub const NAMES: [&str; 8] =
        ["on_time", "corrected", "quarantined", "forwarded", "dropped", "partial", "duplicate", "outside"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The fate of an event that has met these two in two of its windows.
    pub(super) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Outside, _) => other,
            _ if self == other => self,
            (Self::OnTime, Self::Corrected) | (Self::Corrected, Self::OnTime) => Self::Corrected,
            _ => Self::Partial,
        }
    }
}

/// An event, by its row in the stream, with its fate.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Handled {
    pub row: usize,
    pub fate: Fate,
}
