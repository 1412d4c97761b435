//! A temporary file that runs on any thread append to.

use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::{Deserialize, Serialize};
use straggler_core::error::{Error, Result};
use straggler_host::shared_file::{SharedFile, temporary_file};

#[derive(Debug, Clone)]
pub struct Spool(SharedFile);

/// A stretch of a spool, in bytes.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Piece {
    pub offset: u64,
    pub length: u64,
}

impl Spool {
    pub fn new() -> Result<Self> {
        temporary_file().map(|file| Self(SharedFile::new(file))).map_err(spool_failed)
    }

    /// Appends all of `rows`, and gives where they are.
    pub fn append(&self, rows: &mut impl Read) -> io::Result<Piece> {
        let mut file = self.0.lock();
        let offset = file.seek(SeekFrom::End(0))?;
        Ok(Piece { offset, length: io::copy(rows, &mut *file)? })
    }

    pub fn copy(&self, piece: Piece, sink: &mut dyn Write) -> io::Result<()> {
        if io::copy(&mut self.0.read_from(piece.offset).take(piece.length), sink)? == piece.length {
            Ok(())
        } else {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
}

pub(super) fn spool_failed(cause: io::Error) -> Error {
    Error::failure(format!(
        "cannot keep the detail in a temporary file: {cause}. Free some space, set TMPDIR, or leave out --detail"
    ))
}

/// Appends to a spool, and remembers where.
pub(super) struct Appender<'a> {
    pub spool: &'a Spool,
    pub pieces: Vec<Piece>,
}

impl Write for Appender<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = self.spool.append(&mut { bytes })?;
        match self.pieces.last_mut() {
            Some(last) if last.offset + last.length == piece.offset => last.length += piece.length,
            _ => self.pieces.push(piece),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
