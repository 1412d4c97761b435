//! What a folder's manifest says of the files beside it, which is how the next run knows what it may replace.

use std::fs;
use std::path::Path;

use serde_json::Value as Json;
use straggler_core::error::{Error, Result, shown};
use straggler_host::digest::sha256_of_file;

use super::changed;

pub(super) const MANIFEST: &str = "manifest.json";

pub(super) struct Manifest {
    /// Null where the folder has no manifest of Straggler's.
    json: Json,
}

impl Manifest {
    pub fn of(folder: &Path) -> Self {
        let json = fs::read(folder.join(MANIFEST)).ok().and_then(|bytes| serde_json::from_slice::<Json>(&bytes).ok());
        Self { json: json.filter(|json| json["program"] == "straggler").unwrap_or_default() }
    }

    pub fn exists(&self) -> bool {
        !self.json.is_null()
    }

    /// The command whose files these are.
    pub fn contents(&self) -> Option<&str> {
        self.json["contents"].as_str()
    }

    /// The names of the other files. A name that leads out of the folder is none.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let names = self.json["files"].as_array().into_iter().flatten().filter_map(Json::as_str);
        names.filter(|name| Path::new(name).file_name() == Some(name.as_ref()) && *name != MANIFEST)
    }

    /// Fails unless the listed file `name` in `folder` is as Straggler wrote it.
    ///
    /// Only the hash can tell: copying a folder or moving a file into it leaves any order of modification times.
    pub fn check_unchanged(&self, folder: &Path, name: &str) -> Result<()> {
        let path = folder.join(name);
        match self.json["sha256"][name].as_str() {
            Some(recorded) if sha256_of_file(&path).is_ok_and(|found| found == recorded) => Ok(()),
            Some(_) => Err(changed(&path)),
            None => Err(Error::input(format!(
                "{} may have been changed since Straggler wrote it: its manifest has no hash to tell by. \
                 Move the folder away or delete it, or choose another place",
                shown(&path)
            ))),
        }
    }
}
