//! Lists the files of folders and globs, as Spark, Hive and their kin write them.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use glob::Pattern;
use percent_encoding::percent_decode;
use straggler_core::error::{Error, Result, shown};
use straggler_core::units::counted;
use walkdir::WalkDir;

use crate::dataset::{Dataset, DatasetFile, Partition, is_glob};
use crate::table_folders::TableFolders;

/// What Windows and macOS put into folders unasked.
const SYSTEM_NAMES: [&str; 6] =
    ["desktop.ini", "thumbs.db", "icon\r", "$recycle.bin", "system volume information", "lost+found"];

pub(crate) fn list(name: String, folder: &Path, paths: &[PathBuf]) -> Result<Dataset> {
    let mut dataset = Dataset::new(name, Vec::new());
    let mut walk = Walk::default();
    let mut tables = TableFolders::default();
    for given in paths {
        let path = folder.join(given);
        let is_pattern = is_glob(given) && !path.exists();
        let matches = if is_pattern { matching(folder, given)? } else { vec![path.clone()] };
        if matches.is_empty() {
            return Err(Error::input(format!("no file matches {}. Check the pattern", shown(&path))));
        }
        // A shell makes a list of `parts/*`, so the last step of a listed file counts as not written out.
        let written = path.ancestors().find(|above| above.is_dir()).map_or(0, |above| above.components().count());
        for each in matches {
            tables.refuse(&each)?;
            if each.iter().skip(written).any(marks_as_no_data) {
                walk.passed.push(each);
                continue;
            }
            dataset.folders.extend(each.is_dir().then(|| each.clone()));
            if each.is_symlink() {
                walk.links.push_back(each);
            } else {
                walk.enter(&each)?;
            }
        }
    }
    while let Some(link) = walk.links.pop_front() {
        walk.enter(&link)?;
    }
    let Walk { mut files, mut passed, .. } = walk;
    files.sort();
    passed.sort();
    passed.dedup();
    for path in &files {
        tables.refuse(path)?;
        let folders = path.strip_prefix(folder).unwrap_or(path).parent().into_iter().flatten();
        let partitions = folders.filter_map(partition).collect();
        dataset.files.push(DatasetFile { partitions, ..DatasetFile::of_path(path)? });
    }
    if files.is_empty() {
        let why = "there is no file with data here. Empty files, and names that start with `.` or `_`, are passed over";
        return Err(Error::input(why).within(dataset.name));
    }
    let mut note = format!("read {}", counted(files.len() as u64, "file"));
    if let Some(first) = passed.first() {
        let count = counted(passed.len() as u64, "hidden, empty or system file");
        note += &format!(", and passed over {count}, the first {}", shown(first));
    }
    dataset.notes.push(note);
    Ok(dataset)
}

/// Finds each file once, however many links lead to it.
#[derive(Default)]
struct Walk {
    files: Vec<PathBuf>,
    passed: Vec<PathBuf>,
    /// Files and folders, with their links resolved.
    seen: HashSet<PathBuf>,
    /// They are followed last, so that a file keeps its own path, which may name its partition.
    links: VecDeque<PathBuf>,
}

impl Walk {
    fn enter(&mut self, root: &Path) -> Result<()> {
        if !root.is_dir() {
            self.add_file(root);
            return Ok(());
        }
        let mut entries = WalkDir::new(root).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(unwalkable)?;
            let path = entry.path();
            let kind = entry.file_type();
            let is_root = entry.depth() == 0;
            let mut is_entered = false;
            if !is_root && marks_as_no_data(entry.file_name()) {
                self.passed.push(path.into());
            } else if is_root || kind.is_dir() {
                is_entered = self.seen.insert(resolved(path));
            } else if kind.is_file() {
                self.add_file(path);
            } else if !kind.is_symlink() {
                // To open a pipe would be to wait for ever.
                self.passed.push(path.into());
            } else if !path.parent().is_some_and(|here| resolved(here).starts_with(resolved(path))) {
                // A link to a folder above itself leads in a circle, by way of files that were not asked for.
                self.links.push_back(path.into());
            }
            if !is_entered && (is_root || kind.is_dir()) {
                entries.skip_current_dir();
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path) {
        if self.seen.insert(resolved(path)) {
            let is_empty = path.metadata().is_ok_and(|about| about.is_file() && about.len() == 0);
            if is_empty { &mut self.passed } else { &mut self.files }.push(path.into());
        }
    }
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn unwalkable(cause: walkdir::Error) -> Error {
    let path = shown(cause.path().unwrap_or(Path::new("")));
    let cause = cause.io_error().map(io::Error::to_string).unwrap_or_default();
    Error::input(format!("cannot read {path}: {cause}. Check the permissions"))
}

/// The glob crate's own search leaves out names that are not UTF-8, and follows links in circles.
fn matching(folder: &Path, pattern: &Path) -> Result<Vec<PathBuf>> {
    let mut matches = vec![folder.to_path_buf()];
    for step in pattern {
        if !is_glob(step.as_ref()) {
            matches =
                matches.iter().map(|path| path.join(step)).filter(|path| path.symlink_metadata().is_ok()).collect();
            continue;
        }
        let names = Pattern::new(&step.to_string_lossy())
            .map_err(|cause| Error::input(format!("{} is not a glob: {}. Correct it", shown(pattern), cause.msg)))?;
        for above in std::mem::take(&mut matches) {
            // An empty path is the working directory, and gives its files no `./`.
            let start = Path::new(".").join(&above);
            if !start.is_dir() {
                continue;
            }
            let below = WalkDir::new(&start).sort_by_file_name();
            let is_deep = step == "**";
            for entry in if is_deep { below } else { below.min_depth(1).max_depth(1) } {
                let entry = entry.map_err(unwalkable)?;
                let fits =
                    if is_deep { entry.path().is_dir() } else { names.matches(&entry.file_name().to_string_lossy()) };
                if fits {
                    matches.push(above.join(entry.path().strip_prefix(&start).unwrap_or(entry.path())));
                }
            }
        }
    }
    Ok(matches)
}

/// As `_SUCCESS`, `.part-0.crc`, Excel's `~$a.xlsx` and an editor's `a.csv~` do. `_day=5` is a partition.
fn marks_as_no_data(step: &OsStr) -> bool {
    let step = step.to_string_lossy().to_lowercase();
    (step.starts_with('.') && step != "..")
        || (step.starts_with('_') && !step.contains('='))
        || step.starts_with("~$")
        || step.ends_with('~')
        || step.ends_with(":zone.identifier")
        || SYSTEM_NAMES.contains(&step.as_str())
}

fn partition(step: &OsStr) -> Option<Partition> {
    let bytes = step.as_encoded_bytes();
    let (column, value) = bytes.split_at(bytes.iter().position(|byte| *byte == b'=')?);
    // Bytes that are no UTF-8 are spelt out, so that no two names become one.
    let decoded = |bytes: &[u8]| -> String {
        let bytes = Vec::from_iter(percent_decode(bytes));
        bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
    };
    let value = if value == b"=__HIVE_DEFAULT_PARTITION__" { String::new() } else { decoded(&value[1..]) };
    Some(Partition { column: decoded(column), value })
}
