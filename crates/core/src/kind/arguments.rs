//! The values of one setting's parameters.

use crate::time::Nanos;
use crate::units::exact_duration;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Argument {
    Duration(Nanos),
    Number(f64),
    Count(u64),
    Flag(bool),
    Choice(&'static str),
}

impl Argument {
    /// The exact value, as a scenario would spell it.
    pub fn text(self) -> String {
        match self {
            Self::Duration(nanos) => exact_duration(nanos),
            Self::Number(number) => number.to_string(),
            Self::Count(count) => count.to_string(),
            Self::Flag(flag) => flag.to_string(),
            Self::Choice(choice) => choice.into(),
        }
    }
}

/// One value for each parameter. Each reader fails, with a message, if the parameter has no value of that type.
#[derive(Debug, Clone)]
pub struct Arguments {
    pub(crate) values: Vec<(String, Argument)>,
    /// The optional parameters that the scenario leaves out.
    pub(crate) left_out: Vec<String>,
    /// How many of the values the scenario gives. The defaults follow them.
    given: usize,
}

impl Arguments {
    pub fn get(&self, name: &str) -> Option<Argument> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| *value)
    }

    /// Each parameter that has a value, by name.
    pub fn values(&self) -> &[(String, Argument)] {
        &self.values
    }

    pub fn of(values: Vec<(String, Argument)>) -> Self {
        Self { given: values.len(), values, left_out: Vec::new() }
    }

    /// The value of an optional parameter, by one of the readers below. A misspelt name is an error, and not `None`.
    pub fn optional<T>(&self, name: &str, read: fn(&Self, &str) -> Result<T, String>) -> Result<Option<T>, String> {
        if self.left_out.iter().any(|known| known == name) { Ok(None) } else { read(self, name).map(Some) }
    }

    /// Whether the scenario gives this parameter a value. A default does not count.
    pub fn is_given(&self, name: &str) -> bool {
        self.values[..self.given].iter().any(|(known, _)| known == name)
    }

    fn read<T>(&self, name: &str, pick: impl Fn(Argument) -> Option<T>) -> Result<T, String> {
        self.get(name).and_then(pick).ok_or_else(|| format!("it needs a value for `{name}`. Add one"))
    }

    /// The value of a duration.
    pub fn duration(&self, name: &str) -> Result<Nanos, String> {
        self.read(name, |value| if let Argument::Duration(nanos) = value { Some(nanos) } else { None })
    }

    /// The value of a number or a share.
    pub fn number(&self, name: &str) -> Result<f64, String> {
        self.read(name, |value| if let Argument::Number(number) = value { Some(number) } else { None })
    }

    /// The value of a count.
    pub fn count(&self, name: &str) -> Result<usize, String> {
        let fit = |count| usize::try_from(count).unwrap_or(usize::MAX);
        self.read(name, |value| if let Argument::Count(count) = value { Some(fit(count)) } else { None })
    }

    /// The value of a flag.
    pub fn flag(&self, name: &str) -> Result<bool, String> {
        self.read(name, |value| if let Argument::Flag(flag) = value { Some(flag) } else { None })
    }

    /// The value of a choice.
    pub fn choice(&self, name: &str) -> Result<&'static str, String> {
        self.read(name, |value| if let Argument::Choice(choice) = value { Some(choice) } else { None })
    }
}
