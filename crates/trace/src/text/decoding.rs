//! A file's bytes as UTF-8, in one encoding from its first byte to its last.

use std::io::{self, Cursor, Read};
use std::sync::{Arc, OnceLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use indexmap::IndexSet;

use crate::options::remedy;

/// The encoding is guessed from about so many bytes after the first that is not ASCII.
const SAMPLE: u64 = 1 << 20;
/// So many are decoded at once, which stay in the processor's cache.
const CHUNK: u64 = 1 << 15;

/// A file's encoding. It is open until the user names it or the file needs one, and then holds for every later pass.
#[derive(Clone, Default)]
pub(crate) struct TextEncoding {
    given: Option<&'static Encoding>,
    guessed: Arc<OnceLock<&'static Encoding>>,
}

impl TextEncoding {
    pub fn new(given: Option<&'static Encoding>) -> Self {
        Self { given, ..Self::default() }
    }

    pub fn note(&self) -> Option<String> {
        let name = self.guessed.get().filter(|guess| **guess != UTF_8)?.name();
        Some(format!("a file that is not UTF-8 is read as {name}; `encoding` sets that"))
    }

    /// `head` is a copy of the first of the `bytes`.
    pub fn reader<R: Read>(&self, head: &[u8], bytes: R) -> Decoding<R> {
        let known = Encoding::for_bom(head).map(|(marked, _)| marked).or(self.given);
        Decoding {
            bytes,
            decoder: known.map(Encoding::new_decoder),
            encoding: self.clone(),
            undecoded: Vec::new(),
            text: Cursor::default(),
            has_ended: false,
            is_malformed: false,
        }
    }
}

fn guess(sample: &[u8], is_whole: bool) -> &'static Encoding {
    // The detector is made for prose. A table has the same few names in every row, which would pass for strong evidence.
    let words = sample.split(|byte| *byte < b'0' || *byte == b';').filter(|word| !word.is_ascii());
    let words = Vec::from_iter(IndexSet::<&[u8]>::from_iter(words));
    // Other encodings hardly ever spell UTF-8 by chance. To take damaged UTF-8 for one would garble all its good names.
    if words.iter().filter(|word| str::from_utf8(word).is_ok()).count() * 2 >= words.len() {
        return UTF_8;
    }
    let mut text = words.join(&b' ');
    text.extend((is_whole || sample.last().is_some_and(|last| *last < b'0')).then_some(b' '));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&text, false);
    // Any domain of western Europe makes it prefer Windows-1252, by far the commonest in exports.
    detector.guess(Some(b"fr"), Utf8Detection::Allow)
}

/// Bytes that are no text are an error, as a replacement character would make different names one.
pub(crate) struct Decoding<R> {
    bytes: R,
    /// `None` while all has been ASCII, which reads the same whatever the guess. So a guess needs no pass of its own.
    decoder: Option<Decoder>,
    encoding: TextEncoding,
    /// Bytes that have been read and not decoded, and text that has not been handed on.
    undecoded: Vec<u8>,
    text: Cursor<Vec<u8>>,
    has_ended: bool,
    /// Reading fails only once the text before the fault has been read, so its reader knows the line.
    pub is_malformed: bool,
}

impl<R: Read> Decoding<R> {
    fn decode_more(&mut self) -> io::Result<()> {
        let wanted = if self.decoder.is_none() && self.encoding.guessed.get().is_none() { SAMPLE } else { CHUNK };
        self.has_ended = (self.bytes.by_ref().take(wanted).read_to_end(&mut self.undecoded)? as u64) < wanted;
        let guessed = || self.encoding.guessed.get_or_init(|| guess(&self.undecoded, self.has_ended));
        let decoder = self.decoder.get_or_insert_with(|| guessed().new_decoder_without_bom_handling());
        let room = decoder.max_utf8_buffer_length_without_replacement(self.undecoded.len());
        let mut text = String::with_capacity(room.ok_or(io::ErrorKind::OutOfMemory)?);
        let (outcome, _) = decoder.decode_to_string_without_replacement(&self.undecoded, &mut text, self.has_ended);
        self.is_malformed = outcome != DecoderResult::InputEmpty;
        self.text = Cursor::new(text.into_bytes());
        self.undecoded.clear();
        Ok(())
    }
}

impl<R: Read> Read for Decoding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoder.is_none() {
            let length = self.bytes.read(buffer)?;
            if buffer[..length].is_ascii() {
                return Ok(length);
            }
            self.undecoded = buffer[..length].to_vec();
        }
        loop {
            match (self.text.read(buffer)?, &self.decoder) {
                (0, Some(decoder)) if self.is_malformed => {
                    return Err(io::Error::other(format!(
                        "this is not {} text. Correct it, or name the file's encoding, as with {}",
                        decoder.encoding().name(),
                        remedy("encoding", "windows-1252")
                    )));
                }
                (0, _) if !self.has_ended => self.decode_more()?,
                (length, _) => return Ok(length),
            }
        }
    }
}
