//! What people and scripts get of a run: tables, the report and the folder that holds them.

#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
mod html;
#[cfg(feature = "files")]
mod illustrator;
pub mod reference;
pub mod tables;
pub mod terminal;
pub mod view;

#[cfg(feature = "files")]
pub use files::{BLOCKS, figure_files, open_folder, with_tables, write_run, write_shard};
#[cfg(feature = "files")]
pub use illustrator::Illustrator;
