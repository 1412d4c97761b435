//! A file that several threads use, each at a place of its own.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Debug, Clone)]
pub struct SharedFile(Arc<Mutex<File>>);

impl SharedFile {
    pub fn new(file: File) -> Self {
        Self(Arc::new(Mutex::new(file)))
    }

    /// Whoever holds the lock may move the file's cursor.
    pub fn lock(&self) -> MutexGuard<'_, File> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read_from(&self, offset: u64) -> FileReader {
        FileReader { file: self.clone(), offset }
    }
}

pub struct FileReader {
    file: SharedFile,
    offset: u64,
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(self.offset))?;
        file.read(buffer).inspect(|length| self.offset += *length as u64)
    }
}

impl Seek for FileReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(self.offset))?;
        file.seek(to).inspect(|offset| self.offset = *offset)
    }
}

/// A file that has no name, and is gone once it is closed.
pub fn temporary_file() -> io::Result<File> {
    #[cfg(feature = "files")]
    return tempfile::tempfile();
    #[cfg(not(feature = "files"))]
    Err(io::Error::other("this build has no files"))
}
