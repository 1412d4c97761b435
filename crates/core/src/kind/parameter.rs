//! Parameters are declared once. Checking, sweeping, `straggler handlers` and the reference all follow from that.

use super::Argument;
use crate::error::{choose, quoted};
use crate::units::{parse_duration, parse_share};

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Duration,
    /// A duration above zero.
    Period,
    /// A duration that may be negative.
    Offset,
    Share,
    Number,
    Count,
    Flag,
    Choice(&'static [&'static str]),
}

impl Type {
    pub fn describe(&self) -> String {
        match self {
            Self::Duration | Self::Period | Self::Offset => "duration".into(),
            Self::Share => "share".into(),
            Self::Number => "number".into(),
            Self::Count => "count".into(),
            Self::Flag => "true or false".into(),
            Self::Choice(choices) => choices.join(", "),
        }
    }
}

/// The declaration of one parameter of a [`Kind`](crate::Kind). It is required unless it has a default or is optional.
#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: String,
    pub of: Type,
    pub help: String,
    pub default: Option<String>,
    pub required: bool,
    pub condition: Option<Condition>,
}

/// A parameter has an effect only while another has one of these choices.
#[derive(Debug, Clone)]
pub struct Condition {
    pub other: String,
    pub choices: &'static [&'static str],
}

impl Parameter {
    pub fn new(name: &str, of: Type, help: &str) -> Self {
        Self { name: name.into(), of, help: help.into(), default: None, required: true, condition: None }
    }

    /// A duration of zero or more, such as `"250ms"`.
    pub fn duration(name: &str, help: &str) -> Self {
        Self::new(name, Type::Duration, help)
    }

    /// A duration above zero, such as the time between two runs. Read it with [`Arguments::duration`](crate::Arguments::duration).
    pub fn period(name: &str, help: &str) -> Self {
        Self::new(name, Type::Period, help)
    }

    /// A share from 0 to 1, such as `"95%"`. Read it with [`Arguments::number`](crate::Arguments::number).
    pub fn share(name: &str, help: &str) -> Self {
        Self::new(name, Type::Share, help)
    }

    /// A number of zero or more.
    pub fn number(name: &str, help: &str) -> Self {
        Self::new(name, Type::Number, help)
    }

    /// A whole number of zero or more.
    pub fn count(name: &str, help: &str) -> Self {
        Self::new(name, Type::Count, help)
    }

    /// `true` or `false`.
    pub fn flag(name: &str, help: &str) -> Self {
        Self::new(name, Type::Flag, help)
    }

    /// One of a few words.
    pub fn choice(name: &str, choices: &'static [&'static str], help: &str) -> Self {
        Self::new(name, Type::Choice(choices), help)
    }

    /// The value when the scenario gives none, written as a scenario would.
    #[must_use]
    pub fn default(self, value: &str) -> Self {
        Self { default: Some(value.into()), ..self.optional() }
    }

    /// Lets a scenario leave it out. Read it with [`Arguments::optional`](crate::Arguments::optional).
    #[must_use]
    pub fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    /// Says that it has an effect only if the parameter `other` has one of these `choices`. A scenario that sets it
    /// in vain gets a warning.
    #[must_use]
    pub fn only_with(self, other: &str, choices: &'static [&'static str]) -> Self {
        Self { condition: Some(Condition { other: other.into(), choices }), ..self }
    }

    pub fn parse(&self, text: &str) -> Result<Argument, String> {
        let expected = |what: &str| format!("{} will not do. Write {what}", quoted(text));
        match self.of {
            Type::Duration | Type::Period => match parse_duration(text)? {
                0 if self.of == Type::Period => Err(expected("a duration above zero")),
                nanos if nanos < 0 => Err(expected("a duration of zero or more")),
                nanos => Ok(Argument::Duration(nanos)),
            },
            Type::Offset => parse_duration(text).map(Argument::Duration),
            Type::Share => parse_share(text).map(Argument::Number),
            Type::Number => {
                let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
                number.map(Argument::Number).ok_or_else(|| expected("a number of zero or more"))
            }
            Type::Count => text.parse().map(Argument::Count).map_err(|_| expected("a whole number of zero or more")),
            Type::Flag => text.parse().map(Argument::Flag).map_err(|_| expected("true or false")),
            Type::Choice(choices) => {
                let choices: Vec<_> = choices.iter().map(|&choice| (choice, Argument::Choice(choice))).collect();
                choose("choice", text, &choices)
            }
        }
    }
}
