//! Formats that are text: CSV and its kin, and JSON. The text may be packed, and in any encoding.

pub mod apostrophes;
pub mod block;
pub mod decoding;
pub mod delimited;
pub mod header;
pub mod json;
pub mod lines;
pub mod packing;
