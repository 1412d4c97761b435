//! What a trace's `path` names: one file, or the many of a folder, a glob or a list.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use straggler_core::error::{Error, Result, shown};
use straggler_host::digest;

use crate::format::Opened;
use crate::input::Input;
use crate::selection::Wanted;
use crate::text::json::{self, Page};

/// A folder's name such as `year=2024`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Partition {
    pub column: String,
    pub value: String,
}

#[derive(Clone)]
pub enum Location {
    /// It is opened only while it is read, as there may be more files than a process can hold open.
    Disk(PathBuf),
    /// What came through a pipe, or is in memory.
    Held(Input),
    #[cfg(feature = "files")]
    Frame(crate::Frame),
}

#[derive(Clone)]
pub struct DatasetFile {
    pub name: String,
    pub location: Location,
    pub partitions: Vec<Partition>,
}

impl DatasetFile {
    pub fn new(name: String, location: Location) -> Self {
        Self { name, location, partitions: Vec::new() }
    }

    pub fn of_path(path: &Path) -> Result<Self> {
        // A file is opened here too, so that a wrong path is told at the line that gives it.
        let input = Input::open(path)?;
        let is_on_disk = path != Path::new("-") && path.is_file();
        Ok(Self::new(input.name.clone(), if is_on_disk { Location::Disk(path.into()) } else { Location::Held(input) }))
    }

    fn input(&self) -> Result<Input> {
        match &self.location {
            Location::Disk(path) => Input::open(path),
            Location::Held(input) => Ok(input.clone()),
            #[cfg(feature = "files")]
            Location::Frame(frame) => frame.as_file(&self.name),
        }
    }

    /// `page` is the form of another file of the dataset, if that is a JSON document.
    pub(crate) fn open(&self, options: &crate::Options, page: Option<&Page>) -> Result<Opened> {
        #[cfg(feature = "files")]
        if let Location::Frame(frame) = &self.location {
            return frame.open(&self.name);
        }
        let input = self.input()?.encoded_as(options.encoding);
        let wanted = Wanted { options, partitions: &self.partitions };
        let opened = Opened::open(&input, wanted);
        let page = page
            .filter(|_| !opened.as_ref().is_ok_and(|file| file.page.is_some() && wanted.times_among(&file.names) == 2));
        page.and_then(|page| json::open_like(&input, page, wanted)).map_or(opened, Ok)
    }

    /// Whether it may be a page of JSON with too few events to be understood by itself.
    pub(crate) fn may_be_short_page(&self) -> bool {
        self.input().is_ok_and(|input| input.size() < 1 << 16 && json::starts_as_json(&input).unwrap_or(false))
    }

    /// Writes its bytes as they are.
    pub fn copy_to(&self, sink: &mut dyn Write) -> io::Result<()> {
        io::copy(&mut self.input().map_err(io::Error::other)?.read_from(0), sink).map(drop)
    }
}

#[derive(Clone)]
pub struct Dataset {
    /// Its path, as messages give it.
    pub name: String,
    /// At least one, in the order in which they are read.
    pub files: Vec<DatasetFile>,
    /// The folders that were read whole.
    pub folders: Vec<PathBuf>,
    pub notes: Vec<String>,
}

impl std::fmt::Debug for Dataset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl From<DatasetFile> for Dataset {
    fn from(part: DatasetFile) -> Self {
        Self::new(part.name.clone(), vec![part])
    }
}

impl From<Input> for Dataset {
    fn from(input: Input) -> Self {
        DatasetFile::new(input.name.clone(), Location::Held(input)).into()
    }
}

impl Dataset {
    pub fn new(name: String, files: Vec<DatasetFile>) -> Self {
        Self { name, files, folders: Vec::new(), notes: Vec::new() }
    }

    /// Finds the files. `paths` are relative to `folder`, and `-` is standard input.
    pub fn find(folder: &Path, paths: &[PathBuf]) -> Result<Self> {
        let full = |path: &PathBuf| if path == Path::new("-") { path.clone() } else { folder.join(path) };
        let name = match paths {
            [] => return Err(Error::input("the list is empty. Name a file, a folder or a glob")),
            [path] if !full(path).is_dir() && (full(path).exists() || !is_glob(path)) => {
                #[cfg(feature = "files")]
                if path != Path::new("-") {
                    crate::table_folders::TableFolders::default().refuse(&full(path))?;
                }
                return DatasetFile::of_path(&full(path)).map(Self::from);
            }
            [path] => shown(&full(path)),
            [first, rest @ ..] => format!("{} and {} more", shown(&full(first)), rest.len()),
        };
        #[cfg(feature = "files")]
        return crate::listing::list(name, folder, paths);
        #[cfg(not(feature = "files"))]
        Err(Error::input("this build reads one file at a time").within(name))
    }

    /// The files on disk, and `-` for one that came through a pipe.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|part| if let Location::Disk(path) = &part.location { path } else { Path::new("-") })
    }

    pub(crate) fn is_frame(&self) -> bool {
        #[cfg(feature = "files")]
        if let [DatasetFile { location: Location::Frame(_), .. }] = self.files[..] {
            return true;
        }
        false
    }

    /// That of the file, or else of a list with each file's hash and partitions. Where the files lie is no part of it.
    pub fn sha256(&self) -> Result<String> {
        self.sha256_unless(&AtomicBool::new(false))
    }

    pub(crate) fn sha256_unless(&self, is_given_up: &AtomicBool) -> Result<String> {
        let mut list = String::new();
        for part in &self.files {
            let input = part.input()?;
            list += &input.sha256(is_given_up).map_err(|cause| input.damaged(cause))?;
            if self.files.len() == 1 && part.partitions.is_empty() {
                return Ok(list);
            }
            list += &format!(" {}\n", serde_json::json!(part.partitions));
        }
        Ok(digest::sha256_of(list.as_bytes()))
    }
}

pub(crate) fn is_glob(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '['])
}

/// Says where a row stands. A row's number holds the position of its file above the number of its line.
#[derive(Debug, Clone)]
pub struct Places {
    files: Vec<String>,
    /// What rows are counted as: "line", "row" or "record".
    place: &'static str,
    is_one_file: bool,
}

impl Places {
    const LINE_BITS: u32 = 40;

    pub(crate) fn new(dataset: &Dataset, place: &'static str) -> Self {
        let files: Vec<_> = dataset.files.iter().map(|part| part.name.clone()).collect();
        Self { is_one_file: files == [dataset.name.as_str()], files, place }
    }

    /// What is added to the lines of the file at this position.
    pub(crate) fn base(part: usize) -> u64 {
        (part as u64) << Self::LINE_BITS
    }

    fn file(&self, row: u64) -> &str {
        &self.files[(row >> Self::LINE_BITS) as usize]
    }

    fn line(&self, row: u64) -> String {
        format!("{} {}", self.place, row % (1 << Self::LINE_BITS))
    }

    /// As in "line 5", or "line 5 of parts/a.csv". Line 0 of one file among others stands for all of it.
    pub fn describe(&self, row: u64) -> String {
        match self.is_one_file {
            true => self.line(row),
            false if row.is_multiple_of(Self::base(1)) => self.file(row).into(),
            false => format!("{} of {}", self.line(row), self.file(row)),
        }
    }

    pub(crate) fn error(&self, row: u64, message: impl std::fmt::Display) -> Error {
        match self.place {
            "line" => Error::at_line(self.file(row), row % Self::base(1), message),
            _ => Error::input(format!("{}, {}: {message}", self.file(row), self.line(row))),
        }
    }
}
