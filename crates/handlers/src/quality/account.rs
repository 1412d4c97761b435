//! Counts the misses against those that the goal allows, and so makes up for whatever the race has got wrong.

/// To aim at all of the allowed misses would fail the goal every other run. So it spares this share of them.
const MARGIN: f64 = 0.05;
/// While few have been allowed, chance counts for more, and it spares this over the root of their number.
const RESERVE: f64 = 0.4;
/// The unit of credit is so many standard deviations of the number of misses that the race remembers.
const DEVIATIONS: f64 = 4.0;
/// That number is taken to be at least this.
const FEWEST_MISSES: f64 = 32.0;
/// What a calm stretch has saved is not all spent later.
const MOST_CREDIT: f64 = 3.0;
/// Misses within about so many windows are one burst.
const BURST_WINDOWS: f64 = 8.0;

#[derive(Default)]
pub(super) struct Account {
    pub tolerance: f64,
    /// The share of misses that the goal allows, and how many that has come to.
    pub allowed: f64,
    allowance: f64,
    /// The misses that it aimed at so far, less those that there were.
    credit: f64,
    /// The share of misses that the race may choose.
    pub risk: f64,
    /// The size of the present burst so far, and the mean of that over all misses.
    burst: f64,
    pub mean_burst: f64,
    misses: f64,
}

impl Account {
    pub fn new(tolerance: f64, confidence: f64) -> Self {
        let allowed = 1.0 - confidence;
        Self { tolerance, allowed, risk: allowed, mean_burst: 1.0, misses: 1.0, ..Self::default() }
    }

    /// Books so many more judged `windows` and `misses`, where the race has `remembered` so many windows.
    pub fn book(&mut self, windows: f64, misses: f64, remembered: f64) {
        self.allowance += self.allowed * windows;
        let aim = self.allowed * (1.0 - MARGIN.max(RESERVE / (1.0 + self.allowance).sqrt()));
        let unit = DEVIATIONS * (self.allowed * remembered).max(FEWEST_MISSES).sqrt();
        self.credit = (self.credit + (aim * windows - misses) / unit).min(MOST_CREDIT);
        self.risk = aim * if self.credit < 0.0 { libm::exp(self.credit) } else { 1.0 + self.credit };
        let misses = misses.max(0.0);
        self.burst = self.burst * libm::exp(-windows / BURST_WINDOWS) + misses;
        self.misses += misses;
        self.mean_burst += (self.burst - self.mean_burst) * misses / self.misses;
    }
}
