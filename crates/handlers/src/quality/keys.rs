//! The fastest way to meet a goal for all keys together may be to sacrifice a slow one. So each key has a least wait.

use straggler_core::Nanos;

/// A key may miss so many times as often as the goal allows, and so many times besides, before its wait is raised.
const FAIR_SHARE: f64 = 1.3;
const GRACE: f64 = 4.0;
/// Each miss then raises the wait by this factor. Out of debt, it falls by about as much for each two allowed misses.
const RAISE: f64 = 1.5;

#[derive(Default)]
pub(super) struct Key {
    /// Its misses beyond its share.
    debt: f64,
    pub least_wait: Nanos,
}

impl Key {
    /// Books a judged window, where the goal allows this share of misses.
    pub fn add_window(&mut self, allowed: f64) {
        self.debt = (self.debt - FAIR_SHARE * allowed).max(0.0);
        if self.debt <= GRACE {
            self.least_wait -= (self.least_wait as f64 * allowed * (RAISE - 1.0) / 2.0).ceil() as Nanos;
        }
    }

    /// Books a miss after the wait `waited`. `blame` is 0 if all other keys missed too, and 1 if none did.
    pub fn add_miss(&mut self, blame: f64, waited: f64) {
        self.debt = (self.debt + blame).min(3.0 * GRACE);
        if self.debt > GRACE && blame > 0.0 {
            self.least_wait = self.least_wait.max((RAISE * waited) as Nanos);
        }
    }
}
