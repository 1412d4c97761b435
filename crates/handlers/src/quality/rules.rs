//! The simple rules that `quality` can follow. Each has one dial, and says when to answer a window.

use straggler_core::units::{human_duration, rounded};
use straggler_core::{Following, Nanos};

/// A source is given up once it is so many windows behind the clock. Each makes a rule of its own.
pub(super) const PATIENCE: [Nanos; 4] = [256, 64, 16, 4];

/// What can be seen of a window from `lag` on. A *lag* is a time since the window's end.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub lag: Nanos,
    /// The typical delay of its events, and the longest.
    pub typical: f64,
    pub longest: f64,
    /// How far the nearest source that has not passed the window's end has come, as a lag. It is 0 or less.
    pub laggard: Option<Nanos>,
    /// The lag since which that has been so.
    pub since: Nanos,
    /// Whether more beats or numbers are missing than the tolerance allows.
    pub has_gaps: bool,
}

/// What a dial counts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Unit {
    Nanosecond,
    TypicalDelay,
    LongestDelay,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    /// The dial is a wait from the window's end.
    Wait,
    /// The dial is a wait from when every source has passed the end, or is behind by more than the `patience`.
    AfterSources { patience: Nanos },
    /// It answers as soon as every source has passed the end. The dial is the patience.
    Complete { minds_gaps: bool },
}

/// What the handler follows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Setting {
    pub rule: Rule,
    pub unit: Unit,
    pub dial: f64,
    pub estimates: bool,
    /// A window whose first event comes after this lag gets no result.
    pub give_up: Option<f64>,
}

impl Setting {
    pub fn new(rule: Rule, unit: Unit, dial: f64) -> Self {
        Self { rule, unit, dial, estimates: false, give_up: None }
    }

    /// One for each rule and unit. Of those that have done about equally well, the first is followed.
    pub fn all(slide: Nanos, reads_evidence: bool) -> Vec<Self> {
        let mut rules = vec![Rule::Wait];
        if reads_evidence {
            rules.extend([true, false].map(|minds_gaps| Rule::Complete { minds_gaps }));
            rules.extend(PATIENCE.map(|windows| Rule::AfterSources { patience: slide.saturating_mul(windows) }));
        }
        let both = |rule| [Unit::TypicalDelay, Unit::Nanosecond].map(|unit| Self::new(rule, unit, 0.0));
        let longest = reads_evidence.then(|| Self::new(Rule::Wait, Unit::LongestDelay, 0.0));
        rules.into_iter().flat_map(both).chain(longest).collect()
    }

    /// The lag from which the dial counts.
    #[inline]
    pub fn origin(&self, look: &Look) -> f64 {
        let laggard = look.laggard.map_or(f64::NEG_INFINITY, |lag| lag as f64);
        match self.rule {
            Rule::Wait => 0.0,
            Rule::AfterSources { patience } => (laggard + patience as f64).max(look.since as f64),
            Rule::Complete { minds_gaps: true } if look.has_gaps => 0.0,
            Rule::Complete { .. } => laggard,
        }
    }

    /// The length of the dial's unit.
    #[inline]
    pub fn scale(&self, look: &Look) -> f64 {
        match self.unit {
            Unit::Nanosecond => 1.0,
            Unit::TypicalDelay => look.typical,
            Unit::LongestDelay => look.longest,
        }
    }

    /// The lag at which it answers, unless a new look comes first.
    pub fn due(&self, look: &Look) -> Nanos {
        (self.origin(look) + self.dial * self.scale(look)) as Nanos
    }

    /// `has_gaps` says whether any source has skipped a beat or a number.
    pub fn describe(&self, has_gaps: bool) -> Following {
        let time = |nanos: f64| human_duration(nanos / 1e9);
        let multiple = |of| ("a multiple of the delays", format!("{} times the {of} delay", rounded(self.dial, 2)));
        let (waiting, dial) = match self.unit {
            _ if self.dial == 0.0 => ("a fixed wait", "0 s".into()),
            Unit::Nanosecond => ("a fixed wait", time(self.dial)),
            Unit::TypicalDelay => multiple("typical"),
            Unit::LongestDelay => multiple("longest"),
        };
        let (rule, mut setting) = match self.rule {
            Rule::Wait => (waiting, dial),
            Rule::AfterSources { patience } => {
                ("a wait after the slowest source", format!("{dial}, with a patience of {}", time(patience as f64)))
            }
            Rule::Complete { minds_gaps } => {
                let rule = if minds_gaps && has_gaps { "the last beat or number" } else { "the slowest source" };
                (rule, format!("a patience of {dial}"))
            }
        };
        setting.extend(self.estimates.then_some(", and an estimate of what is missing"));
        setting
            .extend(self.give_up.map(|lag| format!(", and no result if the first event is over {} late", time(lag))));
        Following { rule, setting }
    }
}
