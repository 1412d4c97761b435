//! A trace's bytes, wherever they come from and however they are packed or encoded.
//!
//! An input can be read more than once, because its conventions are surveyed before its rows are taken.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use encoding_rs::Encoding;
use straggler_core::error::{Error, Result, shown};
use straggler_core::limits;
use straggler_host::digest;
use straggler_host::shared_file::{SharedFile, temporary_file};

use crate::format::is_binary;
use crate::text::decoding::TextEncoding;
use crate::text::packing::{GzipMembers, ZstdFrames};

/// What a crate gives for a binary format.
#[cfg(feature = "files")]
pub(crate) type Parsed<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy)]
pub(crate) enum Packing {
    Gzip,
    Zstd,
}

impl Packing {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second starts a frame that holds no data.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }
}

#[derive(Clone)]
enum Contents {
    File(SharedFile),
    Memory(Bytes),
}

/// An input's bytes as they are.
pub type InputReader = BufReader<Box<dyn Source>>;

pub trait Source: Read + Seek {}

impl<R: Read + Seek> Source for R {}

/// A reader, and a copy of the first bytes that it will give.
pub(crate) struct Peeked<'a> {
    pub head: Vec<u8>,
    pub reader: Box<dyn Read + 'a>,
}

#[derive(Clone)]
pub struct Input {
    pub name: String,
    contents: Contents,
    pub(crate) encoding: TextEncoding,
    /// The lines of the scenario above inline rows.
    pub(crate) lines_before: u64,
}

impl Input {
    pub(crate) const STANDARD: &str = "standard input";

    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let from_stdin = path == Path::new("-");
        let name = if from_stdin { Self::STANDARD.into() } else { shown(path) };
        let unreadable = |cause: io::Error| Error::input(format!("cannot read {name}: {cause}. Check the path"));
        let file = if from_stdin {
            spool(io::stdin().lock(), &name)?
        } else {
            let file = File::open(path).map_err(unreadable)?;
            if file.metadata().map_err(unreadable)?.is_file() { file } else { spool(file, &name)? }
        };
        let contents = Contents::File(SharedFile::new(file));
        Ok(Self { name, contents, encoding: TextEncoding::default(), lines_before: 0 })
    }

    pub fn text(name: &str, text: impl Into<Vec<u8>>, lines_before: u64) -> Self {
        let contents = Contents::Memory(text.into().into());
        Self { name: name.into(), contents, encoding: TextEncoding::default(), lines_before }
    }

    pub(crate) fn encoded_as(self, encoding: Option<&'static Encoding>) -> Self {
        Self { encoding: TextEncoding::new(encoding), ..self }
    }

    pub(crate) fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::input(format!("{}: {message}", self.name))
    }

    pub(crate) fn error_at(&self, line: u64, message: impl std::fmt::Display) -> Error {
        Error::at_line(&self.name, line, message)
    }

    /// Runs a crate's reader of a binary format. Some of them panic on a damaged file.
    #[cfg(feature = "files")]
    pub(crate) fn guarded<T>(&self, format: &str, read: impl FnOnce() -> Parsed<T>) -> Result<T> {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
            .unwrap_or_else(|_| Err("its data is inconsistent".into()));
        let codecs = if format == "Parquet" { ", with snappy, gzip, zstd or lz4" } else { "" };
        outcome.map_err(|cause| self.error(format!("cannot be read as {format}: {cause}. Export it again{codecs}")))
    }

    pub(crate) fn damaged(&self, cause: io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::FileTooLarge => self.error(cause),
            _ => self
                .error(format!("cannot be read to its end: {cause}. It may be damaged or cut short; export it again")),
        }
    }

    pub(crate) fn size(&self) -> u64 {
        match &self.contents {
            Contents::File(file) => file.lock().metadata().map_or(0, |metadata| metadata.len()),
            Contents::Memory(bytes) => bytes.len() as u64,
        }
    }

    pub(crate) fn read_from(&self, offset: u64) -> InputReader {
        BufReader::new(match &self.contents {
            Contents::File(file) => Box::new(file.read_from(offset)),
            Contents::Memory(bytes) => {
                let mut cursor = Cursor::new(bytes.clone());
                cursor.set_position(offset);
                Box::new(cursor)
            }
        })
    }

    /// A damaged file may ask for any length, so that is checked before memory is taken.
    pub(crate) fn bytes(&self, start: u64, length: u64) -> io::Result<Bytes> {
        if start.saturating_add(length) > self.size() {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it is cut short"));
        }
        let mut bytes = vec![0; length as usize];
        self.read_from(start).read_exact(&mut bytes).map(|()| bytes.into())
    }

    /// It stops short once the reading `is_given_up`, so that an error does not wait for a large file.
    pub(crate) fn sha256(&self, is_given_up: &AtomicBool) -> io::Result<String> {
        let mut reader = self.read_from(0);
        let mut buffer = vec![0; 1 << 16];
        digest::sha256(|sink| {
            while !is_given_up.load(Relaxed)
                && let length @ 1.. = reader.read(&mut buffer)?
            {
                sink.write_all(&buffer[..length])?;
            }
            Ok(())
        })
    }

    /// Its first bytes, as they are.
    pub(crate) fn head(&self) -> Result<Vec<u8>> {
        Ok(peek(self.read_from(0)).map_err(|cause| self.damaged(cause))?.head)
    }

    pub(crate) fn unpacked(&self) -> Result<Peeked<'static>> {
        let raw = peek(self.read_from(0)).map_err(|cause| self.damaged(cause))?;
        let packed = self.size();
        let reader: Box<dyn Read> = match Packing::of(&raw.head) {
            Some(Packing::Gzip) => Box::new(GzipMembers::new(BufReader::with_capacity(1 << 15, raw.reader))),
            Some(Packing::Zstd) => Box::new(ZstdFrames::new(BufReader::new(raw.reader))),
            None => return Ok(raw),
        };
        peek(Unpacking { reader, packed, unpacked: 0 }).map_err(|cause| self.damaged(cause))
    }
}

fn peek<'a>(mut reader: impl Read + 'a) -> io::Result<Peeked<'a>> {
    let mut head = Vec::new();
    reader.by_ref().take(512).read_to_end(&mut head)?;
    Ok(Peeked { head: head.clone(), reader: Box::new(Cursor::new(head).chain(reader)) })
}

/// A whole file as text.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    io::read_to_string(TextEncoding::default().reader(bytes, bytes))
}

/// A cell without the spaces around it, those that do not break included.
#[inline(always)]
pub(crate) fn trimmed(cell: &[u8]) -> &[u8] {
    #[cold]
    fn trim(cell: &[u8]) -> &[u8] {
        std::str::from_utf8(cell).map_or(cell, |text| text.trim().as_bytes())
    }
    if [cell.first(), cell.last()].iter().flatten().all(|byte| byte.is_ascii_graphic()) { cell } else { trim(cell) }
}

pub(crate) fn check_unpacked(unpacked: u64, packed: u64) -> Result<(), String> {
    limits::UNPACKED.check(unpacked)?;
    limits::EXPANSION.check(if unpacked > limits::FREE_EXPANSION { unpacked / packed.max(1) } else { 0 })
}

struct Unpacking<R> {
    reader: R,
    packed: u64,
    unpacked: u64,
}

impl<R: Read> Read for Unpacking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.unpacked += length as u64;
        check_unpacked(self.unpacked, self.packed)
            .map_err(|refusal| io::Error::new(io::ErrorKind::FileTooLarge, refusal))?;
        Ok(length)
    }
}

/// Copies a pipe to a file that has no name. An endless one meets a limit here.
fn spool(reader: impl Read, name: &str) -> Result<File> {
    let unreadable = |cause| Error::input(format!("cannot read {name}: {cause}. Give the path of a file"));
    let full = |cause| {
        Error::failure(format!("cannot keep a temporary copy of {name}: {cause}. Free some space, or set TMPDIR"))
    };
    let Peeked { head, mut reader } = peek(reader).map_err(unreadable)?;
    // All the records of JSON may stand on one line.
    let is_json = head.iter().find(|byte| byte.is_ascii_graphic()).is_some_and(|first| b"[{".contains(first));
    let has_lines = Packing::of(&head).is_none() && !is_binary(&head);
    let mut file = temporary_file().map_err(full)?;
    let mut buffer = vec![0; 1 << 16];
    let mut size = 0;
    let mut lines = 0;
    let mut since_break = 0;
    while let length @ 1.. = reader.read(&mut buffer).map_err(unreadable)? {
        let chunk = &buffer[..length];
        size += length as u64;
        if has_lines {
            lines += memchr::memchr_iter(b'\n', chunk).count() as u64;
            since_break = memchr::memrchr3(b'\n', b'\r', if is_json { b'}' } else { b'\n' }, chunk)
                .map_or(since_break + length, |last| length - last);
        }
        let within = limits::UNPACKED.check(size).and(limits::EVENTS.check(lines.saturating_sub(1000)));
        // UTF-16 takes two bytes a character.
        within.and(limits::LINE.check(since_break as u64 / 2)).map_err(|refusal| Error::input(refusal).within(name))?;
        file.write_all(chunk).map_err(full)?;
    }
    Ok(file)
}
