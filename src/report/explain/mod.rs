//! The answer of `explain`: which settings and which window, with their words and figures.

mod narrator;

use super::plot::{Figure, staircase};
use crate::error::{Error, Result, quoted, shortened, suggest};
use crate::experiment::{Trial, explain};
use crate::scenario::{Entry, Plan, Variant};
use crate::stream::trace::parse_iso;
use crate::units::parse_duration;
use narrator::Narrator;

/// A stream with more events than this is explained by one window.
const SMALL: usize = 200;
/// With more settings than this, one of each curve is explained.
const FEW: usize = 8;

/// What to explain, as the user wrote it.
pub(crate) struct Question {
    pub setting: Option<String>,
    pub window: Option<String>,
    pub key: Option<String>,
}

impl Question {
    fn entries<'a>(&self, variant: &'a Variant) -> Result<Vec<&'a Entry>> {
        let all = &variant.entries;
        let Some(wanted) = &self.setting else {
            let middles = || variant.curves().iter().map(|curve| &all[curve[curve.len() / 2]]).take(2 * FEW).collect();
            return Ok(if all.len() <= FEW { all.iter().collect() } else { middles() });
        };
        let of_handler: Vec<_> =
            all.iter().filter(|entry| entry.handler == *wanted || entry.curve == *wanted).collect();
        let found =
            all.iter().find(|entry| entry.setting.label == *wanted).or(of_handler.get(of_handler.len() / 2).copied());
        found.map(|entry| vec![entry]).ok_or_else(|| {
            let labels: Vec<_> = all.iter().map(|entry| &entry.setting.label).collect();
            Error::input(format!("there is no setting {}. {}", quoted(wanted), suggest(wanted, &labels)))
        })
    }

    /// The text, and a figure for each setting with the stem of its file name. It is of the first replication.
    pub fn answer(&self, plan: &Plan) -> Result<(String, Vec<(String, Figure)>)> {
        let time = self.window.as_deref().map(|text| {
            let advice = || {
                Error::input(format!(
                    "the window {} is not a time. Write one such as 12s or 2024-01-31T09:00:00",
                    quoted(text)
                ))
            };
            parse_duration(text).ok().or_else(|| parse_iso(text)).ok_or_else(advice)
        });
        let (time, variant) = (time.transpose()?, &plan.variants[0]);
        let (entries, trial) = (self.entries(variant)?, Trial::new(variant, 0)?);
        let (narrator, mut figures) = (Narrator::new(&trial), Vec::new());
        let which = if variant.label.is_empty() { String::new() } else { format!(" ({})", variant.label) };
        let mut text =
            shortened(&format!("{}{which}: {}. {}", plan.title, variant.query.describe(), narrator.key()), 400) + "\n";
        for (entry, number) in entries.into_iter().zip(1..) {
            let label = &entry.setting.label;
            let (words, moments, focus) = if trial.stream.rows.len() <= SMALL && time.is_none() && self.key.is_none() {
                let moments = explain::steps(&trial, entry)?;
                (narrator.steps(&moments), moments, None)
            } else {
                let story = explain::story(&trial, entry, explain::choose(&trial, entry, time, self.key.as_deref())?)?;
                (narrator.story(&story), story.moments, Some(story.window))
            };
            text += &format!("\n== {}\n{words}\n", shortened(label, 200));
            let name = if number == 1 { "explain".into() } else { format!("explain-{number}") };
            figures.push((name, staircase(&plan.title, label, &trial, &moments, focus.as_ref())));
        }
        Ok((text, figures))
    }
}
