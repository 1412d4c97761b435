//! Writes a single file: a scenario, which never replaces anything, or an export, which may replace an earlier one.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use straggler_core::error::{Error, Result};
use straggler_core::stream::Stream;
use straggler_host::digest::sha256_of_file;
use straggler_trace::export;

use super::stage::Stage;
use super::{changed, not_ours};
use crate::inputs::Inputs;

/// The hidden file or folder beside `path`: `.NAME` and then `ending`.
fn beside(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(OsString::from_iter([".".as_ref(), path.file_name().unwrap_or_default(), ending.as_ref()]))
}

fn stage_for(path: &Path) -> Result<Stage> {
    let stage = Stage::claim(beside(path, ".straggler-writing"), path)?;
    stage.begin().map_err(|cause| Error::writing(path, cause))?;
    Ok(stage)
}

fn put(stage: &Stage, name: &str, path: &Path) -> io::Result<()> {
    fs::rename(stage.paths.new_files().join(name), path)
}

pub fn create_file(path: &Path, text: &str) -> Result<()> {
    let stage = stage_for(path)?;
    if path.symlink_metadata().is_ok() {
        return Err(not_ours(path));
    }
    let written = stage.write("file", |file| file.write_all(text.as_bytes()));
    written.and_then(|_| put(&stage, "file", path)).map_err(|cause| Error::writing(path, cause))
}

/// A CSV file has no room to say who wrote it, so a hidden record beside it holds its SHA-256.
pub fn export_stream(stream: &Stream, path: &Path, inputs: &Inputs) -> Result<()> {
    inputs.spare(path)?;
    inputs.keep_out(path)?;
    let stage = stage_for(path)?;
    let record = beside(path, ".straggler");
    if record.symlink_metadata().is_ok_and(|file| !file.is_file()) {
        return Err(not_ours(&record));
    }
    let failed = |cause| Error::writing(path, cause);
    let new = stage.write("file", |file| export::write(stream, file)).map_err(failed)?;
    let old = match path.symlink_metadata() {
        Err(_) => None,
        Ok(file) if !file.is_file() => return Err(not_ours(path)),
        Ok(file) if file.len() == 0 => None,
        Ok(_) => Some(sha256_of_file(path).map_err(failed)?),
    };
    if let Some(old) = old.as_ref().filter(|old| **old != new) {
        match fs::read_to_string(&record) {
            Ok(hashes) if hashes.lines().any(|hash| hash == old) => {}
            Ok(_) => return Err(changed(path)),
            Err(_) => return Err(not_ours(path)),
        }
    }
    // The record comes first and keeps the old hash too, so it is right wherever the process is killed.
    let hashes = |file: &mut dyn Write| [&new].into_iter().chain(&old).try_for_each(|hash| writeln!(file, "{hash}"));
    stage.write("record", hashes).map_err(failed)?;
    put(&stage, "record", &record).and_then(|()| put(&stage, "file", path)).map_err(failed)
}
