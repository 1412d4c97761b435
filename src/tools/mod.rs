//! What answers a question of its own, each with its logic and its words.

pub mod challenge;
#[cfg(feature = "files")]
pub mod compare;
#[cfg(feature = "files")]
pub mod explain;
pub mod profile;
mod trace;
#[cfg(feature = "cli")]
pub mod tune;

pub use trace::TraceRequest;
