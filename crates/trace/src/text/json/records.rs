//! Finds the records in JSON text of any length: objects one after another, the items of an array, or what stands at
//! one path in each document. Only one record at a time has to fit in memory.

use jiter::Jiter;
use straggler_core::error::{Error, Result};
use straggler_core::limits;

use super::layout::LayoutSplitter;
use super::walk::{Flaw, Lister, Picker, parser, unescaped, walk};
use crate::batch::{Batch, BatchBuilder};
use crate::input::Input;
use crate::text::lines::Lines;

/// In a path, it stands for any one name.
pub(super) const ANY: &str = "*";

/// Where the records are.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Target {
    /// They are the objects at the top, or in an array at the top.
    #[default]
    Top,
    /// Those objects are documents, and the records are at this path. It leads through every item of an array.
    At(String),
    /// That is not known yet, so every field is handed over.
    Nowhere,
}

pub(super) enum Found {
    Record,
    /// Something that is plainly no event.
    Ignored(&'static str),
    Unusable(String),
}

pub(super) enum Next {
    /// It is to be read with [`Records::record`].
    Record,
    /// A field outside the records, and those of any JSON inside its text.
    Beside(Vec<Leaf>),
    /// It is bare if it had nothing at the target, not even an empty list.
    DocumentEnd {
        is_bare: bool,
    },
    Other(Found),
}

pub(super) struct Leaf {
    pub name: String,
    pub text: Vec<u8>,
}

/// Where a value stands in relation to the target.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    At,
    OnTheWay,
    Aside,
    /// Aside, and not to be handed over.
    Skipped,
}

/// An object or an array that has begun.
#[derive(Clone, Copy)]
struct Open {
    is_array: bool,
    place: Place,
    /// The length of its path, with a dot after each step.
    path: usize,
    /// Of an array, the items so far. Of an object, how many others began before it.
    number: u64,
}

/// An object that a field is in.
pub(super) struct Around {
    /// The names that lead to it, without the positions in arrays. A name may have dots of its own.
    pub steps: Vec<String>,
    pub is_item: bool,
    /// Where its own part of the field's name starts.
    pub own_name: usize,
}

pub(super) struct Records<'a> {
    lines: Lines<'a>,
    target: &'a Target,
    open: Vec<Open>,
    path: String,
    objects: u64,
    /// Whether the latest document has anything at the target, if only an empty list.
    has_reached: bool,
    /// The line on which the last record began.
    pub line: u64,
    /// How many things have stood where a record should.
    pub count: u64,
    /// Whether a record has run over several lines, so that the end of a line is no place to start again.
    is_pretty: bool,
}

impl<'a> Records<'a> {
    pub fn new(input: &'a Input, target: &'a Target) -> Result<Self> {
        let lines = Lines::new(input)?;
        Ok(Self {
            lines,
            target,
            open: Vec::new(),
            path: String::new(),
            objects: 0,
            has_reached: false,
            line: 0,
            count: 0,
            is_pretty: false,
        })
    }

    /// The next records, if they are at the top and make a block.
    #[inline]
    pub fn next_block<'b>(&'b mut self, splitter: &'b mut LayoutSplitter<'_>) -> Result<Option<Batch<'b>>> {
        if !self.open.is_empty() || *self.target != Target::Top || self.peek()?.is_none() {
            return Ok(None);
        }
        Ok(self.lines.next_block(|text, line| splitter.split(text, line)))
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Next>> {
        loop {
            let Some(byte) = self.peek()? else {
                let why = "the file ends inside an array or an object. It may be cut short; export it again";
                return if self.open.is_empty() { Ok(None) } else { Err(self.error(why)) };
            };
            self.line = self.lines.number + 1;
            let next = match self.open.last().copied() {
                None if byte == b'{' || (byte == b'[' && self.starts_array()) => {
                    self.path.clear();
                    self.value(if *self.target == Target::Top { Place::At } else { Place::OnTheWay }, byte)?
                }
                None => Some(Next::Other(self.stray()?)),
                Some(open) if byte == if open.is_array { b']' } else { b'}' } => self.end(open),
                Some(open) if open.is_array => self.item(open, byte)?,
                Some(open) => self.field(open)?,
            };
            if next.is_some() {
                self.count += u64::from(matches!(next, Some(Next::Record | Next::Other(_))));
                return Ok(next);
            }
        }
    }

    /// The objects on the way to the latest record or field, by their numbers. Their other fields stand beside it.
    pub fn enclosing(&self) -> impl Iterator<Item = u64> {
        self.open.iter().filter(|open| !open.is_array && open.place == Place::OnTheWay).map(|open| open.number)
    }

    /// The objects that the latest field is in, from the outermost below the document.
    pub fn around(&self) -> Vec<Around> {
        let (mut steps, mut objects) = (Vec::new(), Vec::new());
        for pair in self.open.windows(2) {
            if !pair[0].is_array {
                steps.push(self.path[pair[0].path..pair[1].path - 1].to_string());
            }
            if !pair[1].is_array && !steps.is_empty() {
                objects.push(Around { steps: steps.clone(), is_item: pair[0].is_array, own_name: pair[1].path });
            }
        }
        objects
    }

    /// Passes over what is left of the innermost array.
    pub fn skip_array(&mut self) {
        let innermost = self.open.iter_mut().rfind(|open| open.is_array && open.place == Place::Aside);
        innermost.into_iter().for_each(|array| array.place = Place::Skipped);
    }

    /// Has `read` walk the record that comes next. That gets the record's depth, and is called again if the record
    /// turns out to be longer than the text in memory.
    #[inline]
    pub fn record(&mut self, mut read: impl FnMut(&mut Jiter<'_>, u64) -> Result<(), Flaw>) -> Result<Found> {
        let depth = self.open.len() as u64;
        let flaw = match attempt(&mut self.lines, |json| read(json, depth))? {
            Ok(()) => {
                self.is_pretty |= self.lines.number >= self.line;
                return Ok(Found::Record);
            }
            Err(flaw) => flaw,
        };
        match flaw {
            Flaw::InString(_) => self.skip_value().map(|()| Found::Unusable(flaw.to_string())),
            Flaw::Syntax(_) if self.open.is_empty() && !self.is_pretty => self.skip_line(flaw.to_string()),
            _ => Err(self.error(flaw)),
        }
    }

    /// What stands where a record should, and is no object.
    #[cold]
    fn stray(&mut self) -> Result<Found> {
        let unread = self.lines.unread();
        if unread.starts_with(b"null") && !unread.get(4).is_some_and(u8::is_ascii_alphanumeric) {
            self.lines.consume(4);
            return Ok(Found::Ignored("tombstone"));
        }
        let why = "this is not a JSON object, as each event must be. Correct it".to_string();
        if self.open.is_empty() { self.skip_line(why) } else { self.skip_value().map(|()| Found::Unusable(why)) }
    }

    /// A broken line can be skipped only if no other record goes with it.
    fn skip_line(&mut self, why: String) -> Result<Found> {
        let rest = self.lines.next()?.map_or(&[][..], |(_, line)| line.trim_ascii());
        let is_alone = rest != b"{" && !rest.windows(2).any(|pair| pair == b"}{");
        if is_alone { Ok(Found::Unusable(why)) } else { Err(self.error(why)) }
    }

    /// A line of a log may start with a bracket too.
    fn starts_array(&self) -> bool {
        let rest = self.lines.unread()[1..].trim_ascii_start();
        matches!(rest, [] | [b'{' | b'[' | b']', ..]) || rest.starts_with(b"null")
    }

    fn end(&mut self, open: Open) -> Option<Next> {
        self.lines.consume(1);
        self.open.pop();
        let is_document = !open.is_array && open.path == 0;
        is_document.then(|| Next::DocumentEnd { is_bare: !std::mem::take(&mut self.has_reached) })
    }

    fn item(&mut self, array: Open, first: u8) -> Result<Option<Next>> {
        self.path.truncate(array.path);
        match array.place {
            Place::Skipped => {
                let skipped = attempt(&mut self.lines, |json| Ok(json.next_skip()?))?;
                return skipped.map(|()| None).map_err(|flaw| self.error(flaw));
            }
            Place::Aside => {
                self.path += &format!("{}.", array.number);
                self.open.last_mut().into_iter().for_each(|array| array.number += 1);
            }
            _ if b"{[".contains(&first) => {}
            Place::OnTheWay if self.has_wildcard() => return self.skip_value().map(|()| None),
            _ => return self.stray().map(|found| Some(Next::Other(found))),
        }
        self.value(array.place, first)
    }

    fn field(&mut self, object: Open) -> Result<Option<Next>> {
        let mut name = String::new();
        let read = attempt(&mut self.lines, |json| {
            name = String::from_utf8_lossy(&unescaped(json.next_bytes()?)).into();
            Ok(())
        })?;
        read.map_err(|flaw| self.error(flaw))?;
        self.path.truncate(object.path);
        self.path.extend([&name, "."]);
        if self.peek()? != Some(b':') {
            return Err(self.error("this is not valid JSON: expected `:`. Correct it"));
        }
        self.lines.consume(1);
        let Some(first) = self.peek()? else { return Ok(None) };
        self.line = self.lines.number + 1;
        let is_nested = b"{[".contains(&first);
        let may_lead_on = object.place == Place::OnTheWay && (is_nested || !self.has_wildcard());
        let place = if may_lead_on { self.follow_target(object, &name) } else { Place::Aside };
        self.has_reached |= place == Place::At;
        // This is how programs that turn XML into JSON write a list of nothing.
        let is_nothing = [&b"null"[..], b"\"\"", b"{}"].iter().any(|nothing| self.lines.unread().starts_with(nothing));
        match place {
            Place::At if is_nothing => self.skip_value().map(|()| None),
            Place::At if !is_nested => self.stray().map(|found| Some(Next::Other(found))),
            _ => self.value(place, first),
        }
    }

    fn has_wildcard(&self) -> bool {
        matches!(self.target, Target::At(target) if target.split('.').any(|step| step == ANY))
    }

    /// Where a field of an object on the way stands. If it fits a `*`, the path is spelt with that, so that a field beside
    /// the records has one name.
    fn follow_target(&mut self, object: Open, name: &str) -> Place {
        let Target::At(target) = self.target else { return Place::Aside };
        let after = |step: &str| {
            target[object.path..].strip_prefix(step).filter(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let Some(rest) = after(ANY).or_else(|| after(name)) else { return Place::Aside };
        self.path = format!("{}.", &target[..target.len() - rest.len()]);
        if rest.is_empty() { Place::At } else { Place::OnTheWay }
    }

    fn value(&mut self, place: Place, first: u8) -> Result<Option<Next>> {
        match first {
            b'{' if place == Place::At => return Ok(Some(Next::Record)),
            b'{' | b'[' => {}
            _ => return self.leaves().map(|leaves| Some(Next::Beside(leaves))),
        }
        let is_array = first == b'[';
        self.objects += u64::from(!is_array);
        let number = if is_array { 0 } else { self.objects };
        self.lines.consume(1);
        self.open.push(Open { is_array, place, path: self.path.len(), number });
        limits::NESTING.check(self.open.len() as u64).map(|()| None).map_err(|refusal| self.error(refusal))
    }

    fn leaves(&mut self) -> Result<Vec<Leaf>> {
        let mut leaves = Vec::new();
        let path = &self.path;
        let depth = self.open.len() as u64;
        let read = attempt(&mut self.lines, |json| {
            leaves.clear();
            let add = |name: &str, _: &[usize], text: &[u8]| leaves.push(Leaf { name: name.into(), text: text.into() });
            walk(json, &mut Lister::below(path, add), depth)
        })?;
        read.map(|()| leaves).map_err(|flaw| self.error(flaw))
    }

    fn skip_value(&mut self) -> Result<()> {
        let nothing = Picker::new(Default::default());
        let mut row = BatchBuilder::new([]);
        let depth = self.open.len() as u64;
        let mut fields = nothing.filling(&mut row);
        attempt(&mut self.lines, |json| walk(json, &mut fields, depth))?.map_err(|flaw| self.error(flaw))
    }

    /// The next byte past what may stand between values. Files that were joined have byte-order marks there.
    #[inline]
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.lines.unread() {
                unread if unread.len() < LOOKAHEAD && !self.lines.has_ended() => self.lines.refill()?,
                [b' ' | b'\t' | b'\n' | b'\r' | b',' | RECORD_SEPARATOR, ..] => self.lines.consume(1),
                unread @ [0xef, ..] if unread.starts_with(BYTE_ORDER_MARK) => self.lines.consume(BYTE_ORDER_MARK.len()),
                unread => return Ok(unread.first().copied()),
            }
        }
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        self.lines.error(self.line, message)
    }
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What `jq --seq` puts before each value.
const RECORD_SEPARATOR: u8 = 0x1e;

/// A parser that stops this near the end of the text in memory may have stopped for lack of more.
const LOOKAHEAD: usize = 16;

/// Has `read` parse the start of the unread text, with more of it each time until it has enough.
#[inline]
fn attempt(
    lines: &mut Lines<'_>,
    mut read: impl FnMut(&mut Jiter<'_>) -> Result<(), Flaw>,
) -> Result<Result<(), Flaw>> {
    loop {
        let mut json = parser(lines.unread());
        let outcome = read(&mut json);
        let end = if let Err(Flaw::Syntax(error)) = &outcome { error.index } else { json.current_index() };
        if end + LOOKAHEAD <= lines.unread().len() || lines.has_ended() {
            if outcome.is_ok() {
                lines.consume(end);
            }
            return Ok(outcome);
        }
        lines.refill()?;
    }
}
