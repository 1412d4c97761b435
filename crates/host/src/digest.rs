//! The SHA-256 of a file, which tells whether it is still the same.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};

/// Passes bytes on to a sink, and hashes them on the way.
pub struct Hashing<W> {
    sink: W,
    hasher: Sha256,
}

impl<W: Write> Hashing<W> {
    pub fn new(sink: W) -> Self {
        Self { sink, hasher: Sha256::new() }
    }

    /// The hash of all that was written, in hexadecimal.
    pub fn finish(self) -> String {
        hexadecimal(&self.hasher.finalize())
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes).inspect(|length| self.hasher.update(&bytes[..*length]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The hash of what `write` writes.
pub fn sha256(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<String> {
    let mut hashing = Hashing::new(io::sink());
    write(&mut hashing).map(|()| hashing.finish())
}

pub fn sha256_of(bytes: &[u8]) -> String {
    hexadecimal(&Sha256::digest(bytes))
}

pub fn sha256_of_file(path: &Path) -> io::Result<String> {
    sha256(|sink| io::copy(&mut File::open(path)?, sink).map(drop))
}

/// A hash that is worked out when it is first read. A run that writes no files never needs its trace's.
#[derive(Debug, Clone)]
pub struct LazyHash(Arc<LazyLock<String, Box<dyn FnOnce() -> String + Send>>>);

impl LazyHash {
    pub fn new(work_out: impl FnOnce() -> String + Send + 'static) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(work_out))))
    }

    pub fn known(hash: String) -> Self {
        Self::new(|| hash)
    }

    pub fn get(&self) -> &str {
        &self.0
    }
}

impl Serialize for LazyHash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.get())
    }
}

impl<'de> Deserialize<'de> for LazyHash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::known)
    }
}
