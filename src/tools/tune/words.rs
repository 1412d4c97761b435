//! A setting and its figures, in words.

use straggler_core::time::{Nanos, SECOND, seconds};
use straggler_core::units::{exact_duration, human_duration};

use super::rule::Rule;
use super::tuner::Choice;

/// Exact, and in larger units too where that is hard to read.
pub(super) fn duration(nanos: Nanos) -> String {
    let exact = exact_duration(nanos);
    let is_plain = nanos < 600 * SECOND || exact.trim_end_matches(char::is_alphabetic).len() < 4;
    if is_plain { exact } else { format!("{exact} ({})", human_duration(seconds(nanos))) }
}

pub(super) fn dial_value(choice: &Choice) -> String {
    match choice.rule {
        Rule::Dbt(_) => (choice.bound / choice.rule.unit()).to_string(),
        _ => duration(choice.bound),
    }
}

/// Such as `bound of 2s with an idle timeout of 1m`.
pub(super) fn setting(choice: &Choice) -> String {
    let idle = choice.rule.idle().map(|idle| format!("an idle timeout of {}", duration(idle)));
    let lateness = Some(choice.rule.lateness()).filter(|lateness| *lateness > 0);
    let lateness = lateness.map(|lateness| format!("an allowed lateness of {}", duration(lateness)));
    let rest = Vec::from_iter(idle.into_iter().chain(lateness)).join(" and ");
    format!("{} of {}{}{rest}", choice.rule.dial(), dial_value(choice), if rest.is_empty() { "" } else { " with " })
}
