//! Answers each window with an estimate, when the arrival clock reaches its end plus a wait.

use straggler_core::collections::Keyed;
use straggler_core::time::NEVER;
use straggler_core::{Event, Nanos, Operator, Window};

use super::Estimator;

/// It does what [`Operator::trail_clock`] does, but with a timer, as it has to come to each window before that closes.
pub(crate) struct ByClock {
    pub estimator: Estimator,
    /// The keys whose next windows are looked at even if they are empty, each with the last such window.
    expected: Keyed<i64>,
    /// The end of the next window; `NEVER` if no key is expected.
    expected_end: Nanos,
    /// The watermark at which there is next something to do.
    due: Nanos,
}

impl ByClock {
    pub fn new(estimator: Estimator) -> Self {
        Self { estimator, expected: Keyed::default(), expected_end: NEVER, due: NEVER }
    }

    #[inline]
    pub fn entries(&self) -> usize {
        self.estimator.entries + self.expected.len()
    }

    #[inline(always)]
    pub fn pass(&mut self, event: Event, wait: Nanos, operator: &mut Operator) {
        // An event of the very instant of an answer is still in time for it.
        self.answer_until(operator.now().saturating_sub(wait).saturating_sub(1), operator);
        if let Some(last) = self.estimator.observe(&event, operator) {
            let (_, until) = self.expected.entry(event.key() as u32, || last);
            *until = last.max(*until);
            let grid = self.estimator.grid();
            self.expected_end = grid.end(grid.first_open(operator.watermark()));
        }
        operator.pass(event);
        self.sleep(wait, operator);
    }

    pub fn wake(&mut self, wait: Nanos, operator: &mut Operator) {
        self.answer_until(operator.now().saturating_sub(wait), operator);
        self.sleep(wait, operator);
    }

    #[inline(always)]
    fn sleep(&mut self, wait: Nanos, operator: &mut Operator) {
        self.due = operator.next_due(None).min(self.expected_end);
        operator.show_trail(wait);
        operator.wake_at(if self.due < NEVER { self.due.saturating_add(wait) } else { NEVER });
    }

    #[inline(always)]
    fn answer_until(&mut self, watermark: Nanos, operator: &mut Operator) {
        while self.due <= watermark && self.due < NEVER {
            self.answer(self.due, operator);
            operator.advance(self.due);
            self.due = operator.next_due(None).min(self.expected_end);
        }
        operator.advance(watermark);
    }

    /// Answers the windows with this `end`.
    #[inline(never)]
    fn answer(&mut self, end: Nanos, operator: &mut Operator) {
        let grid = self.estimator.grid();
        let open: Vec<Window> = operator.open_windows(None).take_while(|window| window.end() <= end).collect();
        for window in &open {
            self.estimator.estimate(window, operator).inspect(|estimate| estimate.publish(window, operator));
        }
        if end < self.expected_end {
            return;
        }
        let number = grid.first_open(end) - 1;
        for (key, mut last) in std::mem::take(&mut self.expected) {
            let window = grid.window(key, number);
            if operator.value_of(&window).is_none()
                && let Some(estimate) = self.estimator.estimate(&window, operator)
            {
                estimate.publish(&window, operator);
                last = last.max(number + 1);
            }
            if last > number {
                self.expected.entry(key, || last);
            }
        }
        self.expected_end = if self.expected.is_empty() { NEVER } else { grid.end(number + 1) };
    }
}
