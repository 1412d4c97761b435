//! CSV and its kin.
//!
//! The csv crate reads a quote that never closes as one long field, which would lose the rows after it.

use std::ops::Range;

use straggler_core::error::Result;
use straggler_core::limits;

use crate::format::{Format, Opened};
use crate::input::{Input, trimmed};
use crate::selection::Wanted;
use crate::sink::RowSink;
use crate::text::block::BlockSplitter;
use crate::text::header::{Body, Header, SEARCHED};
use crate::text::json::is_prefixed;
use crate::text::lines::Lines;

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// What starts a comment, whatever follows.
const COMMENT: &[u8] = b"# ";

pub(crate) struct Delimited {
    separator: u8,
    /// The rows come after this line.
    header_line: u64,
}

/// A line, split at one of the separators, that may be the header.
#[derive(Clone)]
struct Candidate {
    header: Header,
    separator: u8,
}

impl Candidate {
    fn new(text: &[u8], separator: u8, line: u64, titles: usize) -> Self {
        let mut splitter = Splitter::new(separator);
        splitter.feed(text);
        splitter.end_field();
        let cells = (0..splitter.fields.len()).map(|position| splitter.field(position));
        Self { header: Header::new(cells, line, titles), separator }
    }

    fn into_header(self, input: &Input) -> Opened {
        let format = Delimited { separator: self.separator, header_line: self.header.line };
        Opened { separator: Some(self.separator), ..self.header.open(input, format, "line") }
    }

    fn into_first_row(self, input: &Input) -> Opened {
        let format = Delimited { separator: self.separator, header_line: self.header.line - 1 };
        Opened { separator: Some(self.separator), ..self.header.open_as_row(input, format, "line") }
    }
}

impl Delimited {
    /// The header is the first line in which, with some separator, both times can be found.
    /// A comment is that only if the first other line is not. If there is none, this gives the likeliest.
    pub fn open(input: &Input, wanted: Wanted<'_>) -> Result<Opened> {
        let mut lines = Lines::new(input)?;
        let mut likeliest = None;
        let mut commented = None;
        let mut first = None::<Candidate>;
        let mut titles = 0;
        while titles < SEARCHED
            && let Some((number, line)) = lines.next()?
        {
            if line.trim_ascii().is_empty() {
                continue;
            }
            let is_comment = line.starts_with(COMMENT);
            let candidate = |separator| Candidate::new(line, separator, number, titles);
            let mut candidates = Vec::from(SEPARATORS.map(candidate));
            // Spaces separate only where nothing else does, and only in the first line but for comments: a title has them too.
            if first.is_some() || candidates[..4].iter().any(|candidate| candidate.header.names.len() > 1) {
                candidates.pop();
            }
            candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.header.names.len()));
            if first.is_none() && !is_comment {
                if candidates[0].header.is_asked_for_as_row(wanted) && commented.is_none() {
                    return Ok(candidates.swap_remove(0).into_first_row(input));
                }
                first = Some(candidates[0].clone());
            }
            for candidate in candidates.into_iter().filter(|_| !is_prefixed(line)) {
                if wanted.is_among(&candidate.header.names) {
                    if !is_comment {
                        return Ok(candidate.into_header(input));
                    }
                    commented = Some(candidate);
                    break;
                }
                let is_split = candidate.separator != b' ' && candidate.header.names.len() > 1;
                let likeness = (is_split, candidate.header.likeness(wanted));
                if likeliest.as_ref().is_none_or(|(best, _)| likeness > *best) {
                    likeliest = Some((likeness, candidate));
                }
            }
            if commented.is_some() && !is_comment {
                break;
            }
            titles += 1;
        }
        match (commented.or(likeliest.map(|(_, candidate)| candidate)), first) {
            (Some(best), _) if !best.header.looks_like_row(wanted) => Ok(best.into_header(input)),
            (_, Some(first)) => Ok(first.into_first_row(input)),
            _ => Ok(Opened::empty(input)),
        }
    }
}

impl Format for Delimited {
    fn visit(&self, Opened { input, names, .. }: &Opened, sink: &mut RowSink<'_>) -> Result<()> {
        let mut lines = Lines::new(input)?;
        while lines.number < self.header_line && lines.next()?.is_some() {}
        let mut rows = Rows { record: Splitter::new(self.separator), body: Body { names, positions: sink.positions } };
        let mut blocks = BlockSplitter::new(self.separator, names.len().max(1), sink.positions);
        while !sink.is_done {
            if let Some(batch) = lines.next_block(|text, line| blocks.split(text, line)) {
                sink.batch(batch)?;
                continue;
            }
            let Some((number, line)) = lines.next()? else { break };
            if line.starts_with(COMMENT) || rows.body.is_comment(line) {
                sink.ignored(number, "comment");
                continue;
            }
            rows.record.restart();
            rows.record.feed(line);
            rows.finish_record(number, &mut lines)?;
            rows.hand_over(number, sink)?;
        }
        Ok(())
    }
}

/// Reads the rows that make no block.
struct Rows<'a> {
    record: Splitter,
    body: Body<'a>,
}

impl Rows<'_> {
    /// Reads on while the record that began in line `number` has an open quote.
    fn finish_record(&mut self, number: u64, lines: &mut Lines<'_>) -> Result<()> {
        while self.record.state == State::Quoted {
            let unclosed = "a quote opens here and never closes. Close it, or double a quote that is part of the text";
            if let Err(refusal) = limits::LINE.check(self.record.text.len() as u64) {
                return Err(lines.error(number, format!("{unclosed}; {refusal}")));
            }
            let Some((_, line)) = lines.next()? else { return Err(lines.error(number, unclosed)) };
            self.record.text.push(b'\n');
            self.record.feed(line);
        }
        self.record.end_field();
        // Skipping a record of several lines might skip good rows with it.
        if lines.number > number && !(self.record.is_sound && self.fits()) {
            let cause = format!("a quote opens here and runs on to line {}", lines.number);
            return Err(lines.error(number, format!("{cause}. Close it, or double it if it is text")));
        }
        Ok(())
    }

    /// Separators at the end of a line do no harm.
    fn fits(&self) -> bool {
        self.record.fields.len() >= self.body.names.len() && self.record.is_blank_from(self.body.names.len())
    }

    fn hand_over(&self, number: u64, sink: &mut RowSink<'_>) -> Result<()> {
        if !self.record.is_sound {
            let why = "text follows a closing quote. Double the quotes inside a quoted field";
            return sink.unusable(number, why.into());
        }
        if self.record.is_blank_from(0) {
            return Ok(());
        }
        let field = |position: usize| self.record.field(position).trim_ascii();
        let fits = self.fits();
        let other =
            if fits { self.body.other_than_event(field) } else { field(0).starts_with(b"#").then_some("comment") };
        if let Some(what) = other {
            sink.ignored(number, what);
            return Ok(());
        }
        if !fits {
            let found = self.record.fields.len();
            let wanted = self.body.names.len();
            let advice = "Quote fields that contain the separator, and fill in those left out";
            return sink.unusable(number, format!("the header has {wanted} fields and this row has {found}. {advice}"));
        }
        for (slot, position) in self.body.positions.iter().enumerate() {
            position.inspect(|&position| sink.row.set(slot, self.record.field(position)));
        }
        sink.end_row(number)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Before,
    Bare,
    Quoted,
    /// Just past a quote inside quotes: it closes the field, unless another follows.
    Closing,
    After,
}

/// RFC 4180, but spaces around a field count only inside its quotes.
struct Splitter {
    separator: u8,
    state: State,
    /// Whether no text has followed a closing quote.
    is_sound: bool,
    text: Vec<u8>,
    fields: Vec<Range<usize>>,
}

impl Splitter {
    fn new(separator: u8) -> Self {
        Self { separator, state: State::Before, is_sound: true, text: Vec::new(), fields: Vec::new() }
    }

    fn restart(&mut self) {
        self.state = State::Before;
        self.is_sound = true;
        self.text.clear();
        self.fields.clear();
    }

    fn feed(&mut self, line: &[u8]) {
        for &byte in line {
            self.state = match (self.state, byte) {
                (State::Quoted, b'"') => State::Closing,
                (State::Quoted, _) | (State::Closing, b'"') => {
                    self.text.push(byte);
                    State::Quoted
                }
                (State::Before, b' ') => State::Before,
                _ if byte == self.separator => {
                    self.end_field();
                    State::Before
                }
                (State::Before, b'"') => State::Quoted,
                (State::Closing | State::After, _) => {
                    self.is_sound &= byte.is_ascii_whitespace();
                    State::After
                }
                _ => {
                    self.text.push(byte);
                    State::Bare
                }
            };
        }
    }

    fn end_field(&mut self) {
        let start = self.fields.last().map_or(0, |last| last.end);
        if self.state == State::Bare && trimmed(&self.text[start..]).len() < self.text.len() - start {
            let kept = trimmed(&self.text[start..]).to_vec();
            self.text.splice(start.., kept);
        }
        self.fields.push(start..self.text.len());
    }

    fn field(&self, position: usize) -> &[u8] {
        &self.text[self.fields[position].clone()]
    }

    fn is_blank_from(&self, first: usize) -> bool {
        (first..self.fields.len()).all(|position| self.field(position).trim_ascii().is_empty())
    }
}
