//! When a window really ends, if the clocks that stamp its events are fast.

use crate::time::{NEVER, Nanos};

/// From this time on, a clock is so far ahead.
#[derive(Debug, Clone, Copy)]
pub struct Skew {
    pub from: Nanos,
    pub ahead: Nanos,
}

/// The clock of a generated source.
#[derive(Debug, Clone)]
pub struct Clock {
    /// In order; the first is from 0.
    pub skews: Vec<Skew>,
    /// The skews start over at each multiple of this.
    pub cycle: Option<Nanos>,
    pub drift: f64,
}

impl Clock {
    fn is_ever_fast(&self) -> bool {
        self.drift > 0.0 || self.skews.iter().any(|skew| skew.ahead > 0)
    }

    /// The last time at which it shows `stamp`. `None` if it jumps over that.
    fn last_shows(&self, stamp: Nanos) -> Option<Nanos> {
        let with = |skew: &Skew| {
            let shown = stamp.saturating_sub(skew.ahead);
            let time = shown.saturating_sub((shown as f64 * self.drift / (1.0 + self.drift)).round() as Nanos);
            let into = time.max(0) % self.cycle.unwrap_or(NEVER);
            (self.skews.iter().rfind(|then| then.from <= into)?.ahead == skew.ahead).then_some(time)
        };
        self.skews.iter().filter_map(with).max()
    }
}

/// The sources' clocks, if each of them is fast at some time. Nothing is known of a trace's, so it has none.
#[derive(Debug, Clone, Default)]
pub struct FastClocks(Vec<Clock>);

impl FastClocks {
    pub fn of(clocks: Vec<Clock>) -> Self {
        Self(if clocks.iter().all(Clock::is_ever_fast) { clocks } else { Vec::new() })
    }

    /// When the last of the clocks reaches `stamp`, if that is early. A window that ends there is then complete.
    #[inline]
    pub fn true_time(&self, stamp: Nanos) -> Nanos {
        let last = self.0.iter().map(|clock| clock.last_shows(stamp).unwrap_or(stamp)).max();
        last.map_or(stamp, |last| last.min(stamp))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(skews: &[(Nanos, Nanos)], drift: f64) -> Clock {
        Clock { skews: skews.iter().map(|&(from, ahead)| Skew { from, ahead }).collect(), cycle: None, drift }
    }

    #[test]
    fn a_window_ends_when_the_slowest_clock_gets_there() {
        let true_time = |clocks: &[Clock], stamp| FastClocks::of(clocks.into()).true_time(stamp);
        assert_eq!(true_time(&[clock(&[(0, 30)], 0.0), clock(&[(0, 10)], 0.0)], 100), 90);
        assert_eq!(true_time(&[clock(&[(0, 30)], 0.0), clock(&[(0, 0)], 0.0)], 100), 100);
        assert_eq!(true_time(&[clock(&[(0, 10)], 0.25)], 110), 80);
        // It is 30 ahead from 100 to 200. So it jumps over 110, and shows 210 at 180 and again at 210.
        let for_a_while = [clock(&[(0, 0), (100, 30), (200, 0)], 0.0)];
        assert_eq!([50, 110, 150, 210].map(|stamp| true_time(&for_a_while, stamp)), [50, 110, 120, 210]);
    }
}
