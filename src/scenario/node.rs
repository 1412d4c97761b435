//! A scenario as a tree in which every value knows where it was written.

use std::sync::Arc;

use serde_json::Value as Json;
use straggler_core::error::{Error, Result, choose, quoted, shortened, suggest};
use straggler_core::limits;
use straggler_core::time::Nanos;
use straggler_core::units::{parse_duration, parse_ratio, parse_share};
use toml::de::{DeTable, DeValue};

#[derive(Debug)]
struct Origin {
    name: String,
    /// Empty for what has no lines, such as a flag.
    text: String,
}

#[derive(Debug, Clone)]
pub struct Place {
    origin: Arc<Origin>,
    offset: usize,
}

impl Place {
    pub fn named(name: impl Into<String>) -> Self {
        Self { origin: Arc::new(Origin { name: name.into(), text: String::new() }), offset: 0 }
    }

    pub fn file(&self) -> &str {
        &self.origin.name
    }

    /// The number of the line, and its text.
    pub fn line(&self) -> Option<(usize, &str)> {
        let text = Some(&self.origin.text).filter(|text| !text.is_empty())?;
        let number = text.bytes().take(self.offset).filter(|byte| *byte == b'\n').count();
        Some((number + 1, text.lines().nth(number).unwrap_or("")))
    }

    pub fn locate(&self, message: impl std::fmt::Display) -> String {
        match self.line() {
            Some((number, _)) => format!("{}, line {number}: {message}", self.file()),
            None => format!("{}: {message}", self.file()),
        }
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        match self.line() {
            Some((number, line)) => {
                let fault = format!("{message}\n  {number} | {}", shortened(line.trim(), 120));
                Error::at_line(self.file(), number as u64, fault)
            }
            None => Error::input(self.locate(message)),
        }
    }
}

#[derive(Debug, Clone)]
pub enum Data {
    Text(String),
    /// As written, so that nothing is rounded before its meaning is known.
    Number(String),
    Flag(bool),
    List(Vec<Node>),
    Table(Vec<Node>),
}

#[derive(Debug, Clone)]
pub struct Node {
    /// The key that it stands under; that of the list for an element.
    pub key: String,
    pub data: Data,
    pub place: Place,
}

impl Node {
    pub fn from_toml(name: &str, text: &str) -> Result<Self> {
        let place = Place { origin: Arc::new(Origin { name: name.into(), text: text.into() }), offset: 0 };
        let table = DeTable::parse(text).map_err(|error| {
            let place = Place { offset: error.span().map_or(0, |span| span.start), ..place.clone() };
            if error.message().contains("recurs") {
                return place.error(limits::NESTING.refusal());
            }
            let advice =
                "A duration, a share or a name needs straight quotes, as in \"250ms\", and a key may stand once";
            place.error(format!("this is not valid TOML: {}. {advice}", error.message().trim()))
        })?;
        Self::convert("the scenario", DeValue::Table(table.into_inner()), place, 0)
    }

    /// A TOML value, or else plain text, as given with `--set`.
    pub fn from_argument(key: &str, text: &str, place: Place) -> Result<Self> {
        let value =
            DeValue::parse(text.trim()).map_or_else(|_| DeValue::String(text.into()), toml::Spanned::into_inner);
        Self::convert(key, value, place, 0)
    }

    fn convert(key: &str, value: DeValue<'_>, place: Place, depth: u64) -> Result<Self> {
        limits::NESTING.check(depth).map_err(|refusal| place.error(refusal))?;
        let child = |key: &str, offset, value| Self::convert(key, value, Place { offset, ..place.clone() }, depth + 1);
        let data = match value {
            DeValue::String(text) => Data::Text(text.into_owned()),
            DeValue::Datetime(time) => Data::Text(time.to_string()),
            DeValue::Boolean(flag) => Data::Flag(flag),
            DeValue::Float(number) => Data::Number(number.as_str().into()),
            DeValue::Integer(number) => match i128::from_str_radix(number.as_str(), number.radix()) {
                Ok(number) => Data::Number(number.to_string()),
                Err(_) => return Err(place.error("this number is past the limit of 38 digits. Use a smaller one")),
            },
            DeValue::Array(items) => {
                let items = items.into_iter().map(|item| child(key, item.span().start, item.into_inner()));
                Data::List(items.collect::<Result<_>>()?)
            }
            DeValue::Table(entries) => {
                let entries =
                    entries.into_iter().map(|(key, value)| child(key.get_ref(), key.span().start, value.into_inner()));
                Data::Table(entries.collect::<Result<_>>()?)
            }
        };
        Ok(Self { key: key.into(), data, place })
    }

    /// A null leaves its key out.
    pub fn from_json(key: &str, json: &Json, place: &Place) -> Self {
        let data = match json {
            Json::Null => Data::Text(String::new()),
            Json::Bool(flag) => Data::Flag(*flag),
            Json::Number(number) => Data::Number(number.to_string()),
            Json::String(text) => Data::Text(text.clone()),
            Json::Array(items) => Data::List(items.iter().map(|item| Self::from_json(key, item, place)).collect()),
            Json::Object(entries) => {
                let given = entries.iter().filter(|entry| !entry.1.is_null());
                Data::Table(given.map(|(key, value)| Self::from_json(key, value, place)).collect())
            }
        };
        Self { key: key.into(), data, place: place.clone() }
    }

    pub fn to_json(&self) -> Json {
        match &self.data {
            Data::Text(text) => text.as_str().into(),
            Data::Number(text) => {
                serde_json::from_str(text.trim_start_matches('+')).unwrap_or_else(|_| text.as_str().into())
            }
            Data::Flag(flag) => (*flag).into(),
            Data::List(items) => items.iter().map(Self::to_json).collect(),
            Data::Table(entries) => entries.iter().map(|entry| (entry.key.clone(), entry.to_json())).collect(),
        }
    }

    /// The value on one line, for a label.
    pub fn show(&self) -> String {
        let joined = |nodes: &[Self], show: fn(&Self) -> String| nodes.iter().map(show).collect::<Vec<_>>().join(", ");
        match &self.data {
            Data::Text(text) | Data::Number(text) => text.clone(),
            Data::Flag(flag) => flag.to_string(),
            Data::List(items) => format!("[{}]", joined(items, Self::show)),
            Data::Table(entries) => {
                format!("{{{}}}", joined(entries, |entry| format!("{}={}", entry.key, entry.show())))
            }
        }
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.place.error(format!("{}: {message}", quoted(&self.key)))
    }

    pub fn is_table(&self) -> bool {
        matches!(self.data, Data::Table(_))
    }

    /// The entries of a table; none for anything else.
    pub fn entries(&self) -> &[Self] {
        if let Data::Table(entries) = &self.data { entries } else { &[] }
    }

    /// The elements of a list. Anything else is a list of one.
    pub fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { std::slice::from_ref(self) }
    }

    /// Checks that this is a table with none but these keys.
    pub fn table<S: AsRef<str>>(&self, keys: &[S]) -> Result<&Self> {
        if !self.is_table() {
            let example = keys.first().map_or("key", AsRef::as_ref);
            return Err(self.error(format!("{} is not a table. Write {{ {example} = ... }}", quoted(&self.show()))));
        }
        let is_unknown = |entry: &&Self| !keys.iter().any(|key| key.as_ref() == entry.key);
        let Some(Self { key, place, .. }) = self.entries().iter().find(is_unknown) else { return Ok(self) };
        Err(place.error(format!("unknown key {}. {}", quoted(key), suggest(key, keys))))
    }

    /// Checks a table whose `kind` says which other keys it may have, and gives the kind.
    pub fn tagged(&self, kinds: &[(&'static str, &[&str])], common: &[&str]) -> Result<&'static str> {
        let Some(tag) = self.get("kind") else {
            let any: Vec<_> = ["kind"].iter().chain(kinds.iter().flat_map(|kind| kind.1)).chain(common).collect();
            let names: Vec<_> = kinds.iter().map(|kind| kind.0).collect();
            return Err(self.table(&any)?.error(format!("`kind` is missing. Add one of: {}", names.join(", "))));
        };
        let (kind, keys) = tag.choice(&kinds.iter().map(|kind| (kind.0, *kind)).collect::<Vec<_>>())?;
        self.table(&["kind"].iter().chain(keys).chain(common).collect::<Vec<_>>())?;
        Ok(kind)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    /// The [items](Self::items) under a key that may be absent.
    pub fn list(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// Fails if the table has this key.
    pub fn forbid(&self, key: &str, why: &str) -> Result<()> {
        self.get(key).map_or(Ok(()), |entry| Err(entry.error(why)))
    }

    /// Removes an entry of a table.
    pub fn take(&mut self, key: &str) -> Option<Self> {
        let Data::Table(entries) = &mut self.data else { return None };
        entries.extract_if(.., |entry| entry.key == key).next()
    }

    /// Adds the items of `list` to the end of this table's list of the same key.
    pub fn append(&mut self, list: Self) {
        if list.items().is_empty() {
            return;
        }
        let items = [self.list(&list.key), list.items()].concat();
        self.take(&list.key);
        if let Data::Table(entries) = &mut self.data {
            entries.push(Self { data: Data::List(items), ..list });
        }
    }

    pub fn need(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing. Add it; `straggler new` shows an example")))
    }

    /// A part of the whole scenario, which has no line to point to.
    pub fn section(&self, key: &str, header: &str) -> Result<&Self> {
        let missing = || format!("there is no {header}. Add one; `straggler new` shows an example");
        self.get(key).ok_or_else(|| Place::named(self.place.file()).error(missing()))
    }

    /// Reads a key that may be absent.
    pub fn read<'a, T>(&'a self, key: &str, read: impl FnOnce(&'a Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// A single value as text.
    pub fn text(&self) -> Result<&str> {
        let one_value = "one value is wanted here. Only a handler's parameters take lists; for others, use [vary]";
        match &self.data {
            Data::Text(text) | Data::Number(text) => Ok(text),
            Data::Flag(flag) => Ok(if *flag { "true" } else { "false" }),
            _ => Err(self.error(one_value)),
        }
    }

    pub fn parse<T>(&self, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T> {
        parse(self.text()?).map_err(|cause| self.error(cause))
    }

    /// An error that says what is wanted in place of this value.
    pub fn refusal(&self, wanted: &str) -> Error {
        self.error(format!("{} will not do. Write {wanted}", quoted(&self.show())))
    }

    pub fn require(&self, holds: bool, wanted: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.refusal(wanted)) }
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        self.parse(|text| choose("value", text, choices))
    }

    pub fn flag(&self) -> Result<bool> {
        self.choice(&[("true", true), ("false", false)])
    }

    pub fn signed_duration(&self) -> Result<Nanos> {
        self.parse(parse_duration)
    }

    pub fn duration(&self) -> Result<Nanos> {
        let nanos = self.signed_duration()?;
        self.require(nanos >= 0, "a duration of zero or more").map(|()| nanos)
    }

    pub fn period(&self) -> Result<Nanos> {
        let nanos = self.signed_duration()?;
        self.require(nanos > 0, "a duration above zero").map(|()| nanos)
    }

    pub fn share(&self) -> Result<f64> {
        self.parse(parse_share)
    }

    pub fn ratio(&self) -> Result<f64> {
        self.parse(parse_ratio)
    }

    pub fn number(&self) -> Result<f64> {
        let number = self.text()?.parse().unwrap_or(f64::NAN);
        self.require(number.abs() <= limits::VALUE, "a number, within the limit of 1e100").map(|()| number)
    }

    pub fn non_negative(&self) -> Result<f64> {
        let number = self.number()?;
        self.require(number >= 0.0, "a number of zero or more").map(|()| number)
    }

    pub fn positive(&self) -> Result<f64> {
        let number = self.number()?;
        self.require(number > 0.0, "a number above zero").map(|()| number)
    }

    /// A whole number from 1 up to a limit.
    pub fn count(&self, limit: &limits::Limit) -> Result<u32> {
        let count = self.number()?;
        self.require(count >= 1.0 && count.fract() == 0.0, "a whole number of 1 or more")?;
        limit.check(count as u64).map_err(|refusal| self.error(refusal))?;
        Ok(count as u32)
    }
}
