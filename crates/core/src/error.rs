//! The one error type, and the wording that all messages share.

use std::fmt;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. The text names the place, the cause and the remedy.
#[derive(Debug)]
pub struct Error {
    message: String,
    bad_input: bool,
    line: Option<Line>,
}

/// A line of a file, and what is wrong there.
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub file: String,
    /// From 1.
    pub number: u64,
    pub fault: String,
}

impl Error {
    pub fn input(message: impl Into<String>) -> Self {
        Self { message: message.into(), bad_input: true, line: None }
    }

    pub fn failure(message: impl Into<String>) -> Self {
        Self { message: message.into(), bad_input: false, line: None }
    }

    pub fn writing(path: &Path, cause: impl fmt::Display) -> Self {
        Self::failure(format!(
            "cannot write {}: {cause}. Check the free space and the permissions, or choose another place with --out",
            shown(path)
        ))
    }

    /// Bad input in a line of a file.
    pub fn at_line(file: &str, number: u64, fault: impl fmt::Display) -> Self {
        let message = format!("{file}, line {number}: {fault}");
        Self { line: Some(Line { file: file.into(), number, fault: fault.to_string() }), ..Self::input(message) }
    }

    /// Where the fault is, for an editor to mark.
    pub fn line(&self) -> Option<&Line> {
        self.line.as_ref()
    }

    /// Puts a sentence after the message.
    pub fn and(self, sentence: &str) -> Self {
        Self { message: format!("{}. {sentence}", self.message), ..self }
    }

    /// Puts a place in front of the message.
    pub fn within(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// Whether the scenario, the trace or an argument is at fault, and not the machine or a handler.
    pub fn is_bad_input(&self) -> bool {
        self.bad_input
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Users' text for a message: short, and without control characters that would reach a terminal.
pub fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, 60))
}

/// A path for a message. A file's name may hold any character, and some would steer a terminal.
pub fn shown(path: &Path) -> String {
    shortened(&path.to_string_lossy(), usize::MAX)
}

/// At most `length` printable characters of `text`.
pub fn shortened(text: &str, length: usize) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c });
    let mut short: String = chars.by_ref().take(length).collect();
    if chars.next().is_some() {
        short.pop();
        short.push('…');
    }
    short
}

/// The remedy for a wrong name: the nearest valid one, then all of them.
pub fn suggest<S: AsRef<str>>(wrong: &str, valid: &[S]) -> String {
    const LISTED: usize = 30;
    let wrong = shortened(wrong, 100).to_lowercase();
    let likeness = |name: &&S| strsim::jaro_winkler(&wrong, &shortened(name.as_ref(), 100).to_lowercase());
    let nearest = valid.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let Some(nearest) = nearest else { return "There is nothing to choose from here".into() };
    let names: Vec<_> = valid.iter().take(LISTED).map(|name| shortened(name.as_ref(), 60)).collect();
    let more = if valid.len() > LISTED { ", …" } else { "" };
    format!("Did you mean {}? The choices are: {}{more}", quoted(nearest.as_ref()), names.join(", "))
}

/// The value that `name` stands for in `choices`.
pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        format!("unknown {what} {}. {}", quoted(name), suggest(name, &names))
    })
}
