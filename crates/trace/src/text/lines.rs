//! Splits text into numbered lines of bounded length, ended by LF, CRLF or CR.

use std::io::{self, Read};

use straggler_core::error::{Error, Result};
use straggler_core::limits;

use crate::batch::Batch;
use crate::input::{Input, Peeked};
use crate::text::block::Block;
use crate::text::decoding::Decoding;

pub(crate) struct Lines<'a> {
    input: &'a Input,
    reader: Decoding<Box<dyn Read>>,
    buffer: Vec<u8>,
    /// The unread part of the buffer.
    start: usize,
    end: usize,
    ended: bool,
    /// The number of the last line that has been passed.
    pub number: u64,
}

impl<'a> Lines<'a> {
    pub fn new(input: &'a Input) -> Result<Self> {
        let Peeked { head, reader } = input.unpacked()?;
        let reader = input.encoding.reader(&head, reader);
        Ok(Self { input, reader, buffer: vec![0; 1 << 16], start: 0, end: 0, ended: false, number: input.lines_before })
    }

    /// The first few hundred bytes of the text.
    pub fn head(input: &'a Input) -> Result<Vec<u8>> {
        let mut lines = Self { buffer: vec![0; 512], ..Self::new(input)? };
        lines.refill()?;
        Ok(lines.unread().to_vec())
    }

    pub fn error(&self, line: u64, message: impl std::fmt::Display) -> Error {
        self.input.error_at(line, message)
    }

    /// The next lines, if `split` makes a block of them. It gets the unread text and the number of its first line.
    pub fn next_block<'b>(&'b mut self, split: impl FnOnce(&'b [u8], u64) -> Option<Block<'b>>) -> Option<Batch<'b>> {
        let Block { batch, bytes } = split(&self.buffer[self.start..self.end], self.number + 1)?;
        self.number += batch.len() as u64;
        self.start += bytes;
        Some(batch)
    }

    /// The text that is in memory. More comes with [`Self::refill`].
    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Passes over so many unread bytes, and counts the lines that end in them.
    #[inline]
    pub fn consume(&mut self, length: usize) {
        let unread = &self.buffer[self.start..self.end];
        // Looking for any control character is the quicker test.
        if unread[..length].iter().fold(false, |found, byte| found | (*byte < b' ')) {
            let ends_line =
                |&at: &usize| unread[at] == b'\n' || (unread[at] == b'\r' && unread.get(at + 1) != Some(&b'\n'));
            self.number += (0..length).filter(ends_line).count() as u64;
        }
        self.start += length;
    }

    /// The next line's number and bytes.
    pub fn next(&mut self) -> Result<Option<(u64, &[u8])>> {
        loop {
            let unread = &self.buffer[self.start..self.end];
            let (length, skip) = match memchr::memchr2(b'\n', b'\r', unread) {
                Some(length) if unread[length] == b'\n' => (length, 1),
                // The LF of a CRLF may be still to come.
                Some(length) if length + 1 < unread.len() => (length, 1 + usize::from(unread[length + 1] == b'\n')),
                Some(length) if self.ended => (length, 1),
                None if self.ended && unread.is_empty() => return Ok(None),
                None if self.ended => (unread.len(), 0),
                _ => {
                    self.refill()?;
                    continue;
                }
            };
            self.number += 1;
            self.start += length + skip;
            return Ok(Some((self.number, &self.buffer[self.start - skip - length..][..length])));
        }
    }

    #[cold]
    pub fn refill(&mut self) -> Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        limits::LINE.check(self.end as u64).map_err(|refusal| self.error(self.number + 1, refusal))?;
        if self.end == self.buffer.len() {
            self.buffer.resize((2 * self.end).min(limits::LINE.most as usize + 1), 0);
        }
        while self.end < self.buffer.len() && !self.ended {
            let length = self.reader.read(&mut self.buffer[self.end..]).map_err(|cause| self.unreadable(cause))?;
            self.end += length;
            self.ended = length == 0;
        }
        Ok(())
    }

    fn unreadable(&mut self, cause: io::Error) -> Error {
        if self.reader.is_malformed {
            self.consume(self.end - self.start);
            return self.error(self.number + 1, cause);
        }
        self.input.damaged(cause)
    }
}
