//! What a file does not say of itself: which column is which, and how its times and numbers are written.

pub mod columns;
pub mod date;
pub mod hints;
pub mod number;
pub mod record;
pub mod survey;
pub mod time_column;
pub mod time_field;
pub mod zones;
