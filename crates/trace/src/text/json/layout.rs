//! Lines of JSON that differ only in their values, split many at a time. Their cells stay where they are.
//!
//! One program wrote them all, so most lines of a file have the same fields in the same order. One such line is
//! parsed, and the next are only compared with it. A line that differs in any other way is left to the parser.

use super::walk::{Fields, Filling, Matches, Picker, slots, walk_text};
use crate::batch::{Batch, BatchBuilder, SLOTS, Texts};
use crate::text::block::{Block, MOST_LINES};

/// A shorter block costs more than it saves.
const WORTHWHILE: usize = 8;
/// After two short blocks in a row, so many records go to the parser before a layout is learned again.
const PAUSE: usize = 256;
/// For each slot, where its cell starts, and where a further one would.
const STRIDE: usize = 2 * SLOTS;

/// A value, with the text that stands between it and the one before.
struct Piece {
    before: Vec<u8>,
    is_string: bool,
    /// The slots that take the value, a bit for each.
    slots: u32,
}

#[derive(Default)]
struct Layout {
    pieces: Vec<Piece>,
    /// From the last value to the start of the next line.
    after: Vec<u8>,
}

pub(super) struct LayoutSplitter<'a> {
    picker: &'a Picker,
    layout: Option<Layout>,
    /// How many tries in a row have given no worthwhile block, and 2 before the first.
    failures: usize,
    edges: Vec<usize>,
}

impl<'a> LayoutSplitter<'a> {
    pub fn new(picker: &'a Picker) -> Self {
        Self { picker, layout: None, failures: 2, edges: Vec::new() }
    }

    /// The block at the start of `text`, if there is one.
    pub fn split<'b>(&'b mut self, text: &'b [u8], first_line: u64) -> Option<Block<'b>> {
        self.failures += 1;
        if self.failures % PAUSE == 3 {
            self.layout = Layout::learn(text, self.picker);
            // A slot that the layout never fills has empty cells.
            self.edges = [0, 1].repeat(MOST_LINES * SLOTS);
        } else if self.failures > 2 {
            return None;
        }
        let layout = self.layout.as_ref()?;
        let mut start = 0;
        let mut lines = 0;
        for edges in self.edges.chunks_exact_mut(STRIDE) {
            let Some(next) = layout.split_line(text, start, edges) else { break };
            (start, lines) = (next, lines + 1);
        }
        if lines >= WORTHWHILE {
            self.failures = 0;
        }
        (lines > 0).then(|| {
            let lines = (first_line..first_line + lines as u64).collect();
            let mut batch = Batch { lines, columns: Default::default() };
            for slot in slots(self.picker.all) {
                batch.columns[slot] = Some(Texts::exact(text, &self.edges[2 * slot..], STRIDE).into());
            }
            Block { batch, bytes: start }
        })
    }
}

impl Layout {
    /// That of the first line, if it is one plain record.
    fn learn(text: &[u8], picker: &Picker) -> Option<Self> {
        let whole = &text[..=memchr::memchr(b'\n', text)?];
        let line = whole.strip_suffix(b"\r\n").unwrap_or(&whole[..whole.len() - 1]);
        if !line.starts_with(b"{") || line.iter().any(|byte| ends_plain_string(*byte) && *byte != b'"') {
            return None;
        }
        let mut unused = BatchBuilder::new([]);
        let mut learner = Learner { paths: picker.filling(&mut unused), line, end: 0, layout: Some(Self::default()) };
        let root = learner.root();
        walk_text(line, &mut learner, root, 0).ok()?;
        if learner.paths.has_unlisted_column {
            return None;
        }
        Some(Self { after: whole[learner.end..].to_vec(), ..learner.layout? })
    }

    /// Fills `edges` for the line at `start`, and gives the start of the next. `None` if it has another layout.
    #[inline(always)]
    fn split_line(&self, text: &[u8], start: usize, edges: &mut [usize]) -> Option<usize> {
        let mut rest = &text[start..];
        for piece in &self.pieces {
            rest = rest.strip_prefix(&piece.before[..])?;
            let length = if piece.is_string {
                rest.iter().position(|byte| ends_plain_string(*byte))?
            } else {
                plain_number(rest)?
            };
            let start = text.len() - rest.len();
            slots(piece.slots).for_each(|slot| (edges[2 * slot], edges[2 * slot + 1]) = (start, start + length + 1));
            rest = &rest[length..];
        }
        Some(text.len() - rest.strip_prefix(&self.after[..])?.len())
    }
}

#[inline(always)]
fn ends_plain_string(byte: u8) -> bool {
    byte == b'"' || byte == b'\\' || byte < b' '
}

/// The length of a number such as `-12.5`. An exponent is left over, and then fits no layout.
#[inline(always)]
fn plain_number(text: &[u8]) -> Option<usize> {
    let digits = |from: usize| {
        Some(text[from..].iter().take(40).position(|byte| !byte.is_ascii_digit())?).filter(|count| *count > 0)
    };
    let sign = usize::from(*text.first()? == b'-');
    let whole = sign + digits(sign).filter(|count| *count == 1 || text[sign] != b'0')?;
    if text[whole] == b'.' { Some(whole + 1 + digits(whole + 1)?) } else { Some(whole) }
}

/// Notes where the values of one line stand.
struct Learner<'a> {
    paths: Filling<'a>,
    line: &'a [u8],
    /// Where the last value ended.
    end: usize,
    /// `None` once the line has shown something that only the parser can deal with.
    layout: Option<Layout>,
}

impl Fields for Learner<'_> {
    type Path = Matches;
    const IS_STRICT: bool = true;

    fn root(&self) -> Matches {
        self.paths.root()
    }

    fn enter(&mut self, path: Matches, name: &[u8]) -> Matches {
        self.paths.enter(path, name)
    }

    fn wants(&self, _: Matches) -> bool {
        true
    }

    fn wants_below(&self, _: Matches) -> bool {
        false
    }

    fn leaf(&mut self, path: Matches, text: &[u8]) {
        // `true` and `false` are no slices of the line.
        if !self.line.as_ptr_range().contains(&text.as_ptr()) || self.paths.wants_below(path) {
            return self.null(path);
        }
        let start = text.as_ptr().addr() - self.line.as_ptr().addr();
        let before = self.line[self.end..start].to_vec();
        let piece = Piece { is_string: before.ends_with(b"\""), before, slots: path.here };
        self.end = start + text.len();
        if let Some(layout) = &mut self.layout {
            layout.pieces.push(piece);
        }
    }

    fn whole(&mut self, path: Matches, _: &[u8]) {
        if path.here != 0 {
            self.layout = None;
        }
    }

    /// If no slot takes it, it is part of the text between the values.
    fn null(&mut self, path: Matches) {
        if self.paths.wants(path) {
            self.layout = None;
        }
    }
}
