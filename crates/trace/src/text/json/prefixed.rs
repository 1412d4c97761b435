//! Lines with some fields before their JSON, as Kafka's console consumer and many logs write them:
//!
//! ```text
//! LogAppendTime:1741082400400 <tab> Partition:0 <tab> order-7 <tab> {"ordered_at": 1741082400000}
//! 2025-03-04 10:00:00.400 INFO {"ordered_at": 1741082400000}
//! ```
//!
//! Such a field is named by its position from 1, and by the label before its colon.

use straggler_core::error::Result;

use super::listing::has_seen_enough;
use super::records::Found;
use super::rows::{hand_over, picker};
use super::walk::{Fields, Flaw, Lister, parser, walk_field, walk_text};
use crate::format::{Format, Opened};
use crate::infer::hints::Examples;
use crate::infer::time_column::looks_like_time;
use crate::input::Input;
use crate::reading::SelectedFile;
use crate::repeats::Digests;
use crate::selection::Wanted;
use crate::sink::RowSink;
use crate::text::lines::Lines;

/// The form is told from so many lines.
const JUDGED: usize = 20;

struct Line<'a> {
    fields: Vec<&'a str>,
    /// The JSON object, or `null`.
    message: Option<&'a str>,
}

impl<'a> Line<'a> {
    /// Tabs separate the fields if there are any, and else spaces do.
    fn split(line: &'a str) -> Self {
        let start = line.find('{').unwrap_or(line.len());
        let (mut fields, mut message): (Vec<_>, _) = if line[..start].contains('\t') {
            (line.split('\t').map(str::trim).collect(), None)
        } else {
            (line[..start].split_whitespace().collect(), Some(line[start..].trim()).filter(|json| !json.is_empty()))
        };
        if message.is_none() {
            message = fields.pop_if(|last| last.starts_with('{') || *last == "null");
        }
        Self { fields, message }
    }

    fn has_object(&self) -> bool {
        let is_object = |json: &str| parser(json.as_bytes()).next_object_bytes().is_ok_and(|key| key.is_some());
        !self.fields.is_empty() && self.message.is_some_and(is_object)
    }

    /// Whether it starts as `CreateTime:1741082400400` does.
    fn has_labelled_time(&self) -> bool {
        self.fields.first().and_then(|field| labelled(field)).is_some_and(|(_, value)| looks_like_time(value, None))
    }

    fn walk<F: Fields>(&self, fields: &mut F) -> Result<Found, Flaw> {
        for (index, field) in self.fields.iter().enumerate() {
            let label = labelled(field);
            let mut value = label.map_or(*field, |(_, value)| value).to_string();
            // A space between a date and its time of day, or before its offset, separates nothing.
            for next in self.fields[index + 1..].iter().take(2) {
                let is_part = match next.as_bytes() {
                    [b'0'..=b'9', b'0'..=b'9', b':', ..] => !value.contains(':'),
                    [b'+' | b'-', b'0'..=b'9', ..] => value.contains(':'),
                    _ => false,
                };
                if !is_part || !looks_like_time(bare(&format!("{value} {next}")), None) {
                    break;
                }
                value = format!("{value} {next}");
            }
            let value = if looks_like_time(bare(&value), None) { bare(&value) } else { &value };
            walk_field(fields, &(index + 1).to_string(), value.as_bytes())?;
            label.map_or(Ok(()), |(name, _)| walk_field(fields, name, value.as_bytes()))?;
        }
        match self.message {
            Some("null") => return Ok(Found::Ignored("tombstone")),
            Some(message) => walk_text(message.as_bytes(), fields, fields.root(), 0)?,
            None => {}
        }
        Ok(Found::Record)
    }
}

/// Without the brackets around it, or the mark after it.
fn bare(field: &str) -> &str {
    field.trim_start_matches('[').trim_end_matches([']', ':', ','])
}

fn labelled(field: &str) -> Option<(&str, &str)> {
    let (label, value) = field.split_once(':')?;
    let is_label =
        label.starts_with(char::is_alphabetic) && label.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    (is_label && !value.trim().is_empty()).then_some((label, value.trim()))
}

/// Whether a line has this form, and so is no header.
pub(crate) fn is_prefixed(line: &[u8]) -> bool {
    let text = String::from_utf8_lossy(line);
    let line = Line::split(&text);
    !text.starts_with('#') && (line.has_object() || line.has_labelled_time())
}

/// `None` unless most of the first lines have this form.
pub(crate) fn open(input: &Input, wanted: Wanted<'_>) -> Result<Option<Opened>> {
    let mut lines = Lines::new(input)?;
    let mut first = Vec::new();
    while first.len() < JUDGED
        && let Some((_, line)) = lines.next()?
    {
        first.extend(
            Some(line.to_vec()).filter(|line| !line.trim_ascii().is_empty() && !line.trim_ascii().ends_with(b"null")),
        );
    }
    // Rows of a table may end in JSON too, but they stand under a header.
    let separators =
        |line: &[u8]| line.iter().take_while(|byte| **byte != b'{').filter(|byte| b",;\t|".contains(byte)).count();
    let has_header = matches!(&first[..], [head, row, ..] if !is_prefixed(head) && separators(head) > 0 && separators(head) == separators(row));
    if has_header || first.is_empty() || first.iter().filter(|line| is_prefixed(line)).count() * 2 < first.len() {
        return Ok(None);
    }
    let mut lines = Lines::new(input)?;
    let mut examples = Examples::default();
    while let Some((number, line)) = lines.next()? {
        let _ = Line::split(&String::from_utf8_lossy(line)).walk(&mut examples.lister());
        if has_seen_enough(number, &examples, wanted) {
            break;
        }
    }
    let names = examples.names().cloned().collect();
    Ok(Some(Opened { examples: Some(examples), ..Opened::new(input, Prefixed, names, "line") }))
}

struct Prefixed;

impl Format for Prefixed {
    fn visit(&self, Opened { input, names, .. }: &Opened, sink: &mut RowSink<'_>) -> Result<()> {
        let mut lines = Lines::new(input)?;
        let picker = picker(names, sink);
        while !sink.is_done
            && let Some((number, line)) = lines.next()?
        {
            if line.trim_ascii().is_empty() {
                continue;
            }
            let mut fields = picker.filling(&mut sink.row);
            let found = match Line::split(&String::from_utf8_lossy(line)).walk(&mut fields) {
                Ok(found) => found,
                Err(flaw @ Flaw::TooDeep) => return Err(input.error_at(number, flaw)),
                Err(flaw) => Found::Unusable(flaw.to_string()),
            };
            if fields.has_unlisted_column {
                sink.ask_for_full_listing();
            }
            hand_over(found, number, sink)?;
        }
        Ok(())
    }

    fn digest(&self, table: &SelectedFile, digests: &mut Digests) -> Result<()> {
        let mut lines = Lines::new(&table.file.input)?;
        while let Some((number, line)) = lines.next()? {
            if digests.wants(number) {
                let mut add = Lister::new(|name, _, cell| digests.add(number, digests.of_cell(name, cell)));
                let _ = Line::split(&String::from_utf8_lossy(line)).walk(&mut add);
            }
        }
        Ok(())
    }
}
