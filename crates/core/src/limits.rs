//! Sizes past which input is refused before memory is spent. `docs/limits.md` lists them.

use crate::units::{grouped, human_count};

pub struct Limit {
    pub most: u64,
    pub of: &'static str,
    remedy: &'static str,
}

impl Limit {
    const fn new(most: u64, of: &'static str, remedy: &'static str) -> Self {
        Self { most, of, remedy }
    }

    #[inline]
    pub fn check(&self, amount: u64) -> Result<(), String> {
        if amount <= self.most { Ok(()) } else { Err(self.refusal()) }
    }

    /// As [`Self::check`], for an amount that the user cannot see in the input, and so is told.
    pub(crate) fn check_estimate(&self, amount: u64) -> Result<(), String> {
        self.check(amount).map_err(|refusal| format!("there would be about {}; {refusal}", human_count(amount)))
    }

    #[cold]
    pub fn refusal(&self) -> String {
        format!("this is past the limit of {} {}. {}", grouped(self.most), self.of, self.remedy)
    }
}

pub const EVENTS: Limit = Limit::new(200_000_000, "events in a stream", "Use a shorter or thinner stream");
pub const DRAWS: Limit =
    Limit::new(2_000_000_000, "generated events, with those silenced or lost", "Use a phase with a lower rate");
pub const SOURCES: Limit = Limit::new(1_000_000, "generated sources", "Use fewer, each with a higher rate");
pub const KEYS: Limit = Limit::new(10_000_000, "generated keys", "Use fewer keys");
pub const EPISODES: Limit =
    Limit::new(50_000_000, "phases and episodes over all sources", "Let them repeat less often");
pub const WINDOWS_PER_EVENT: Limit = Limit::new(100_000, "windows per event", "Use a longer slide");
pub const WINDOWS: Limit = Limit::new(50_000_000, "sliding windows", "Use a longer slide or a shorter stream");
pub const UPDATES: Limit =
    Limit::new(5_000_000_000, "events times windows per event", "Use a longer slide or a shorter stream");
pub const KEPT_VALUES: Limit =
    Limit::new(1_000_000_000, "values kept for quantiles or `distinct`", "Use a longer slide or a shorter stream");
pub const PATTERN: Limit = Limit::new(100, "steps in a pattern", "Use a shorter pattern");
pub const PAIRS: Limit =
    Limit::new(20_000_000, "pairs in an interval join", "Use a narrower interval, more keys or a shorter stream");
pub const SETTINGS: Limit = Limit::new(100_000, "settings over all variants", "Use fewer steps or shorter lists");
pub const VARIANTS: Limit = Limit::new(1_000, "variants", "Use shorter lists in [vary]");
pub const RUNS: Limit = Limit::new(5_000_000, "settings times replications", "Use fewer of either");
pub const LINE: Limit = Limit::new(8 << 20, "bytes in a line or a JSON record", "Check that each holds just one event");
pub const FILTERED: Limit = Limit::new(7, "columns that `where` tests", "Filter the export itself");
pub const NESTING: Limit = Limit::new(64, "levels of nesting", "Export the needed fields alone");
pub const SCENARIO: Limit = Limit::new(64 << 20, "bytes in a scenario file", "Keep a long trace in a file of its own");
pub const UNPACKED: Limit = Limit::new(256 << 30, "bytes in an unpacked trace", "Export the needed columns alone");
pub const EXPANSION: Limit =
    Limit::new(200, "times the packed size when unpacked", "If the file is genuine, unpack it first");

/// So much may always be unpacked, because small regular files pack very well.
pub const FREE_EXPANSION: u64 = 128 << 20;

/// The largest magnitude of a value. Sums and squares of such values stay finite.
pub const VALUE: f64 = 1e100;
