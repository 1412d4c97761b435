//! A sequence of sources, to be matched by consecutive events of one key.

use super::{Stamp, Window};

#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    pub steps: Vec<String>,
}

impl Pattern {
    /// A step names a source, or all the senders `name#1`, `name#2` of a source with a count.
    pub fn names(step: &str, source: &str) -> bool {
        let is_number = |rest: &str| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit());
        source.strip_prefix(step).is_some_and(|rest| rest.is_empty() || rest.strip_prefix('#').is_some_and(is_number))
    }

    /// For each source, a bit for each step that it can take.
    pub fn masks(&self, sources: &[String]) -> Vec<u128> {
        let mask = |source: &String| {
            self.steps.iter().rev().fold(0, |mask, step| mask << 1 | u128::from(Self::names(step, source)))
        };
        sources.iter().map(mask).collect()
    }

    /// The matches among consecutive events of one key.
    pub fn matches(&self, key: u32, events: &[Candidate]) -> impl Iterator<Item = Window> {
        let fits = |run: &&[Candidate]| run.iter().enumerate().all(|(step, event)| event.mask >> step & 1 == 1);
        events.windows(self.steps.len()).filter(fits).map(move |run| Window {
            key,
            start: run[0].stamp.time,
            end: run[run.len() - 1].stamp.time,
            matched: Some(run.iter().map(|event| event.stamp.row).collect()),
        })
    }
}

/// An event, with a bit for each step of the pattern that it can take.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub stamp: Stamp,
    pub mask: u128,
}
