//! Lines that need no unquoting, split many at a time. Their cells stay where they are.

use wide::u8x32;

use crate::batch::{Batch, Positions, Texts};
use crate::role::Role;

/// So many lines are split at once. Their edges stay in the processor's first cache.
pub(crate) const MOST_LINES: usize = 512;

pub(crate) struct BlockSplitter {
    separator: u8,
    positions: Positions,
    stride: usize,
    /// For each line, where each field starts, and where a further one would.
    edges: Vec<usize>,
}

/// Consecutive lines that were split at once.
pub(crate) struct Block<'a> {
    pub batch: Batch<'a>,
    pub bytes: usize,
}

impl BlockSplitter {
    pub fn new(separator: u8, columns: usize, positions: Positions) -> Self {
        // Spaces run together, so lines that they separate make no block.
        let lines = if separator == b' ' { 0 } else { MOST_LINES.min(1 + (1 << 16) / columns) };
        Self { separator, positions, stride: columns + 1, edges: vec![0; lines * (columns + 1)] }
    }

    /// The block at the start of `text`, if there is one. Each of its lines has one field for each column and a digit at
    /// the start of its event time, and is no comment.
    pub fn split<'a>(&'a mut self, text: &'a [u8], first_line: u64) -> Option<Block<'a>> {
        let mut start = 0;
        let mut lines = 0;
        let time = self.positions[Role::EventTime].unwrap_or(0);
        for edges in self.edges.chunks_exact_mut(self.stride) {
            match split_line(text, start, self.separator, edges) {
                Some(next) if text[edges[time]].is_ascii_digit() && text[start] != b'#' => {
                    (start, lines) = (next, lines + 1)
                }
                _ => break,
            }
        }
        (lines > 0).then(|| {
            let column = |position: usize| Texts::bare(text, &self.edges[position..], self.stride).into();
            let columns = self.positions.map(|position| position.map(column));
            Block { batch: Batch { lines: (first_line..first_line + lines).collect(), columns }, bytes: start }
        })
    }
}

/// Fills `edges` for the line at `start`, and gives the start of the next. `None` if the line has a quote or another
/// number of fields, or may not be whole.
#[inline(always)]
fn split_line(text: &[u8], start: usize, separator: u8, edges: &mut [usize]) -> Option<usize> {
    let mut offset = start;
    let mut fields = 1;
    edges[0] = start;
    loop {
        let bytes = u8x32::from_array(*text.get(offset..)?.first_chunk()?);
        let is = |byte| bytes.simd_eq(u8x32::splat(byte));
        let stops = (is(b'\n') | is(b'\r') | is(b'"')).to_bitmask();
        let mut separators = is(separator).to_bitmask() & !stops & stops.wrapping_sub(1);
        while separators != 0 {
            *edges.get_mut(fields)? = offset + separators.trailing_zeros() as usize + 1;
            (fields, separators) = (fields + 1, separators & (separators - 1));
        }
        if stops != 0 {
            let end = offset + stops.trailing_zeros() as usize;
            let [last] = &mut edges[fields..] else { return None };
            *last = end + 1;
            return match text[end..] {
                [b'\n', ..] => Some(end + 1),
                [b'\r', b'\n', ..] => Some(end + 2),
                _ => None,
            };
        }
        offset += 32;
    }
}
