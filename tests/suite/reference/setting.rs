//! A handler and its parameters.

use super::stream::Time;

#[derive(Debug, Clone, Copy)]
pub struct Setting {
    pub rule: Rule,
    pub late: Late,
    pub dedupe: bool,
    pub recomputes: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Rule {
    KSlack { slack: Time },
    CountBuffer { capacity: usize },
    MpKSlack,
    Watermark(Watermark),
    Timeout { wait: Time },
    Percentile { percent: usize, history: usize, of: Measure },
    Heartbeat { bound: Time, idle: Option<Time>, strict: bool },
    Sequence { give_up: Option<Time> },
    Speculation { wait: Time, early: Option<Time>, throttle: Option<Time> },
    Histogram { wait: Time },
    Lookback { every: Time, lookback: Time },
    ProcessingTime,
    Spark { bound: Time, trigger: Time, mode: Mode },
}

#[derive(Debug, Clone, Copy)]
pub struct Watermark {
    pub bound: Time,
    pub scope: Scope,
    pub idle: Option<Time>,
    pub max_ahead: Option<Time>,
    pub interval: Option<Time>,
    pub strict: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    Stream,
    Source,
    Key,
    Input,
}

#[derive(Debug, Clone, Copy)]
pub enum Measure {
    Disorder,
    Delay,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    Append,
    Update,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Late {
    Drop,
    Correct { horizon: Option<Time> },
    Quarantine { reconcile: Option<Time> },
    Forward,
}

impl Rule {
    pub fn kind(self) -> &'static str {
        match self {
            Self::KSlack { .. } => "k-slack",
            Self::CountBuffer { .. } => "count-buffer",
            Self::MpKSlack => "mp-k-slack",
            Self::Watermark(_) => "watermark",
            Self::Timeout { .. } => "timeout",
            Self::Percentile { .. } => "percentile",
            Self::Heartbeat { .. } => "heartbeat",
            Self::Sequence { .. } => "sequence",
            Self::Speculation { .. } => "speculation",
            Self::Histogram { .. } => "histogram",
            Self::Lookback { .. } => "lookback",
            Self::ProcessingTime => "processing-time",
            Self::Spark { .. } => "spark",
        }
    }

    pub fn is_strict(self) -> bool {
        matches!(self, Self::Watermark(Watermark { strict: true, .. }) | Self::Heartbeat { strict: true, .. })
    }
}

impl Late {
    /// Whether a window with this end can still take an event.
    pub fn keeps(self, end: Time, watermark: Time) -> bool {
        match self {
            Self::Correct { horizon } => horizon.is_none_or(|horizon| watermark < end + horizon),
            _ => watermark < end,
        }
    }
}
