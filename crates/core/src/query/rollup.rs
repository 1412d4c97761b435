//! A second stage, which sums the results of the first over all keys.

use super::{Grid, Window};
use crate::time::Nanos;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Revisions {
    /// A revision takes the place of its window's earlier value.
    Replace,
    /// It is counted again.
    Add,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rollup {
    /// Tumbling.
    pub grid: Grid,
    pub revisions: Revisions,
    /// How long past its end a window takes results; `NEVER` is for ever.
    pub horizon: Nanos,
}

impl Rollup {
    /// The number of the window that takes the results of first-stage windows with this end.
    pub fn number_for(&self, end: Nanos) -> i64 {
        self.grid.windows(end.saturating_sub(1)).start
    }

    pub fn window(&self, number: i64) -> Window {
        self.grid.window(Window::NO_KEY, number)
    }
}
