use std::path::{Path, PathBuf};

use straggler_core::error::{Result, shown};

use super::console;
use crate::output;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The file to create [default: standard output]
    file: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let text = include_str!("new.toml");
        let create = |path: PathBuf| output::create_file(&path, text).map(|()| announce_scenario(&path));
        self.file.map_or_else(|| console::print(text), create)
    }
}

pub(super) fn announce_scenario(path: &Path) {
    console::say(&format!("wrote {0}; try: straggler run {0}", shown(path)));
}
