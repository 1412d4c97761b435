//! Output appears whole or not at all, and replaces only what Straggler wrote and the command does not read.
//!
//! Everything is written to a hidden folder first, the `stage`, and renamed into place when it is complete. `folder`
//! does that for the many files of a run, and `file` for a single one.

mod file;
mod folder;
mod manifest;
mod stage;

use std::path::Path;

pub use file::{create_file, export_stream};
pub use folder::{Folder, NewFile};
pub use stage::abandon_and_exit;
use straggler_core::error::{Error, shown};

fn not_ours(path: &Path) -> Error {
    Error::input(format!(
        "{} exists and is not Straggler's to replace. Move it away, or choose another place",
        shown(path)
    ))
}

fn changed(path: &Path) -> Error {
    Error::input(format!(
        "{} has been changed since Straggler wrote it, and is not Straggler's to replace. \
         Move it away or delete it, or choose another place",
        shown(path)
    ))
}
