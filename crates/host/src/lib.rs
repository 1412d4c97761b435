//! What Straggler asks of the machine: threads, memory, shared files and their hashes.
//!
//! This crate serves `straggler`, and may change in any release.

pub mod digest;
mod memory;
pub mod parallel;
pub mod shared_file;

pub use memory::MEMORY;
