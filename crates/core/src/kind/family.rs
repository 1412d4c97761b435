//! The families of handlers.

/// A family of handlers. Each has its own hue in the plots.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Family {
    /// Holds events and releases them in order.
    Buffer,
    /// Passes events at once and claims that time has moved on.
    Punctuation,
    /// Answers early and revises.
    Speculation,
    /// Answers from a summary and estimates what is missing.
    Approximation,
    /// Finds the wait from a goal. A kind of this family states its goal in parameters named `tolerance` and
    /// `confidence`, or in one named `latency`. The score `goal_within` and the figure `quality` judge it by those.
    Quality,
    /// Recomputes on a schedule.
    Batch,
    /// Ignores event time.
    Baseline,
    /// Follows a real engine's rule.
    Engine,
    /// None of these.
    Custom,
}

impl Family {
    pub const ALL: [Self; 9] = {
        use Family::*;
        [Buffer, Punctuation, Speculation, Approximation, Quality, Batch, Baseline, Engine, Custom]
    };

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The opposite of [`Self::name`].
    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|family| family.name() == name).unwrap_or(Self::Custom)
    }

    /// Its name in a figure.
    pub fn title(self) -> String {
        if self == Self::Quality { "Quality-driven".into() } else { format!("{self:?}") }
    }
}
