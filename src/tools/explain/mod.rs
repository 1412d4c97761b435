//! `explain`: why some settings did what they did, in words and in figures.

mod account;
mod lanes;
mod staircase;
mod text;

use account::Account;
use straggler_core::error::{Error, Result, quoted, shortened, suggest};
use straggler_core::time::{Nanos, SECOND};
use straggler_core::time_format::TimeFormat;
use straggler_core::units::parse_duration;
use straggler_plot::Figure;
use straggler_trace::parse_iso;

use crate::experiment::{self, Monitor, Trial};
use crate::replay::Survey;
use crate::replay::words::Words;
use crate::report::terminal::wrapped;
use crate::scenario::{Entry, Plan, Variant};

/// With more settings than this, only some of each curve are explained.
const FEW: usize = 8;

/// What to explain, as the user wrote it.
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct Question {
    /// The label of a setting, or a handler's name [default: all, or of many the ends or the middle of each curve]
    #[cfg_attr(feature = "cli", arg(long, value_name = "LABEL"))]
    pub setting: Option<String>,
    /// Explain the window that contains this time, such as 12s, 09:30 or 2024-01-31T09:00:00
    /// [default on a stream of over 200 events: the window on which the settings differ most]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TIME", allow_hyphen_values = true))]
    pub window: Option<String>,
    /// The key of that window
    #[cfg_attr(feature = "cli", arg(long))]
    pub key: Option<String>,
}

pub struct Explanation {
    pub text: String,
    /// All settings side by side. `None` if there is no window.
    pub lanes: Option<Figure>,
    /// One for each setting.
    pub staircases: Vec<Figure>,
}

/// Reads `12s`, `2024-01-31T09:00:00`, or a time of day as the text shows it.
fn parse_time(text: &str, format: TimeFormat) -> Result<Nanos> {
    let of_day = || {
        let time = text.parse::<jiff::civil::Time>().ok().filter(|_| text.find(':') == Some(2))?;
        let since_midnight = time.duration_since(jiff::civil::Time::MIN);
        format.midnight()?.checked_add(since_midnight.as_secs() * SECOND + Nanos::from(since_midnight.subsec_nanos()))
    };
    parse_duration(text).ok().or_else(|| parse_iso(text)).or_else(of_day).ok_or_else(|| {
        Error::input(format!("the window {} is not a time. Write one such as 12s or 2024-01-31T09:00:00", quoted(text)))
    })
}

impl Question {
    fn entries<'a>(&self, variant: &'a Variant) -> Result<Vec<&'a Entry>> {
        let all = &variant.entries;
        let Some(wanted) = &self.setting else {
            let curves = variant.curves();
            let picks = |curve: &Vec<usize>| match curve[..] {
                _ if all.len() <= FEW => curve.clone(),
                [first, .., last] if 2 * curves.len() <= FEW => vec![first, last],
                _ => vec![curve[curve.len() / 2]],
            };
            return Ok(curves.iter().flat_map(picks).take(2 * FEW).map(|position| &all[position]).collect());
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

    /// The answer is of the first replication of the first variant.
    pub fn answer(&self, plan: &Plan, monitor: &Monitor) -> Result<Explanation> {
        let variant = &experiment::searched(plan, 0, monitor)?;
        let entries = self.entries(variant)?;
        let trial = Trial::new(variant, 0)?;
        let words = Words::new(&trial);
        let time = self.window.as_deref().map(|text| parse_time(text, words.format)).transpose()?;
        // A large stream is explained by one window.
        let is_whole = !words.is_large && time.is_none() && self.key.is_none();
        let survey = Survey::of(&trial, &entries, monitor)?;
        let windows = if is_whole { survey.wrong_windows() } else { survey.one_window(time, self.key.as_deref())? };

        let which = if variant.label.is_empty() { String::new() } else { format!(" ({})", variant.label) };
        let heading = format!(
            "{}{which}: {}. {} Events are numbered in the order in which they happened.",
            shortened(&plan.title, 200),
            variant.query.describe(),
            words.format.key()
        );
        let mut text = wrapped(&shortened(&heading, 600)) + "\n";
        let mut accounts = Vec::new();
        let mut staircases = Vec::new();
        for (entry, scores) in entries.into_iter().zip(survey.scores) {
            let mut account = Account::new(&trial, entry, scores, monitor)?;
            windows.iter().try_for_each(|window| account.add_story(window))?;
            let steps = is_whole.then(|| account.every_step()).transpose()?;
            let body = match &steps {
                Some(steps) => text::steps(&words, steps),
                None => text::story(&words, &account.stories[0], &account.reads),
            };
            let title = wrapped(&format!("== {}", account.marked(&shortened(&entry.setting.label, 200))));
            text += &format!("\n{title}\n{body}\n");
            staircases.push(staircase::staircase(&plan.title, &words, &account, steps.as_deref()));
            accounts.push(account);
        }
        Ok(Explanation { text, lanes: lanes::lanes(&plan.title, &words, &windows, &accounts), staircases })
    }
}
