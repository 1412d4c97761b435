//! Estimates the windows of any key. Each key learns from its own past alone.

use straggler_core::collections::Keyed;
use straggler_core::time::NEVER;
use straggler_core::{Aggregate, Arguments, Context, Event, Grid, Nanos, Operator, Window};

use super::estimate::Estimate;
use super::rules::{MEMORY, Rules};
use super::series::{Part, Series};

/// A key is forgotten once it has been silent for so many times the memory.
const PATIENCE: i64 = 4;

/// When windows will be estimated. A window's *age* is the time since its end.
pub(crate) enum Ages {
    Only(Nanos),
    /// From 0 on. It costs a look at each window for each doubling of the age.
    Any,
}

pub(crate) struct Estimator {
    rules: Rules,
    keys: Keyed<Series>,
    /// The window at which silent keys are next forgotten.
    next_clearing: i64,
    /// That of the latest value other than zero. A zero counts for as much, as it too shows that events are coming.
    magnitude: f64,
    pub entries: usize,
}

impl Estimator {
    pub fn new(
        ages: Ages,
        bins: usize,
        confidence: f64,
        arguments: &Arguments,
        context: &Context<'_>,
    ) -> Result<Self, String> {
        let aggregate = super::served_aggregate(context)?;
        if aggregate.is_additive() && arguments.optional("late", Arguments::choice)? == Some("forward") {
            return Err("compensation and `forward` would both count the late events. Drop one of them".into());
        }
        let grid = context.grid("compensation compares windows at equal ages, and a session's end moves")?;
        let empty = if aggregate.keeps_values() { aggregate.histogram(bins) } else { context.accumulator() };
        let ages = match ages {
            Ages::Only(age) => vec![age],
            Ages::Any => {
                let doubled = |age: &Nanos| (*age < NEVER).then(|| age.saturating_mul(2).max(grid.size() / 16 + 1));
                std::iter::successors(Some(0), doubled).collect()
            }
        };
        let rules = Rules {
            grid,
            aggregate,
            empty: empty.ok_or("it needs an aggregate")?,
            sides: context.sides().map(Vec::from),
            ages,
            confidence,
            has_negatives: false,
        };
        Ok(Self { rules, keys: Keyed::default(), next_clearing: i64::MIN, magnitude: 1.0, entries: 0 })
    }

    #[inline]
    pub fn grid(&self) -> Grid {
        self.rules.grid
    }

    /// Learns from an event. If that shows its key to fill window after window, it gives the number of the last window
    /// that is worth estimating even if it is empty.
    #[inline(always)]
    pub fn observe(&mut self, event: &Event, operator: &mut Operator) -> Option<i64> {
        let side =
            self.rules.sides.as_ref().map_or(Some(0), |sides| sides[event.source()].map(|side| side as usize))?;
        let weighs = self.rules.aggregate == Aggregate::Sum && side == 0;
        if weighs && event.value() != 0.0 {
            self.magnitude = event.value().abs();
        }
        let part = Part { side, amount: if weighs { self.magnitude } else { 1.0 } };
        self.rules.has_negatives |= weighs & (event.value() < 0.0);
        let (_, series) = self.keys.entry(event.key() as u32, Series::new);
        let mut expected = None;
        for number in self.rules.grid.windows(event.time()) {
            operator.charge(1);
            if self.rules.aggregate.keeps_values() || !series.add_quickly(number, event, part) {
                let before = series.entries();
                expected = expected.max(series.add(number, event, part, &self.rules, operator));
                self.entries = self.entries + series.entries() - before;
            }
        }
        expected
    }

    /// What the window will come to, judged now. `None` while it knows too little, or expects no result.
    pub fn estimate(&mut self, window: &Window, operator: &mut Operator) -> Option<Estimate> {
        let number = self.rules.grid.first_open(window.end()) - 1;
        if number >= self.next_clearing {
            self.forget_silent_keys(number);
        }
        let series = self.keys.at_mut(self.keys.position(window.key_id())?);
        let before = series.entries();
        let estimate = series.estimate(number, &self.rules, operator);
        self.entries = self.entries + series.entries() - before;
        estimate
    }

    fn forget_silent_keys(&mut self, number: i64) {
        self.next_clearing = number.saturating_add(MEMORY as i64);
        for (key, series) in std::mem::take(&mut self.keys) {
            if series.silence(number) > PATIENCE * MEMORY as i64 {
                self.entries -= series.entries();
            } else {
                self.keys.entry(key, || series);
            }
        }
    }
}
