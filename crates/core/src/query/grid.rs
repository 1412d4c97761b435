//! Tumbling, sliding and calendar windows, numbered along the time axis.

use std::ops::Range;

use super::{Calendar, Window};
use crate::event::Event;
use crate::time::Nanos;
use crate::units::exact_duration;

/// The bounds of tumbling, sliding or calendar windows, from [`Context::grid`](crate::Context::grid).
///
/// The windows have numbers, which rise by one from each to the next. A number stands for that window of all keys.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grid {
    /// Window `n` is `[offset + n * slide, offset + n * slide + size)`.
    pub(crate) size: Nanos,
    pub(crate) slide: Nanos,
    /// From 0 up to `slide`.
    pub(crate) offset: Nanos,
    /// With one, that alone sets the bounds. The size and the slide are then its unit's usual length.
    pub(crate) calendar: Option<&'static Calendar>,
}

impl Grid {
    pub fn new(size: Nanos, slide: Nanos, offset: Nanos) -> Self {
        Self { size, slide, offset: offset.rem_euclid(slide), calendar: None }
    }

    pub fn of_calendar(calendar: &'static Calendar) -> Self {
        Self { calendar: Some(calendar), ..Self::new(calendar.unit.length(), calendar.unit.length(), 0) }
    }

    pub fn describe(&self) -> String {
        match self.calendar {
            Some(calendar) => format!("calendar {}s in {}", calendar.unit.name(), calendar.zone_name()),
            None if self.is_tumbling() => format!("{} tumbling windows", exact_duration(self.size)),
            None => format!("{} windows sliding by {}", exact_duration(self.size), exact_duration(self.slide)),
        }
    }

    pub fn is_tumbling(&self) -> bool {
        self.size == self.slide
    }

    pub fn window(&self, key: u32, number: i64) -> Window {
        Window::new(key, self.start(number), self.end(number))
    }

    /// The opposite of [`Self::window`]. `None` for a window of another query.
    pub(crate) fn number_of(&self, window: &Window) -> Option<i64> {
        self.windows(window.start).next_back().filter(|&number| self.window(window.key, number) == *window)
    }

    /// How long a window is. Calendar windows vary: for them it is 24 hours, 7 days or 31 days.
    pub fn size(&self) -> Nanos {
        self.size
    }

    /// The time between the starts of two windows.
    pub fn slide(&self) -> Nanos {
        self.slide
    }

    /// Where window 0 starts.
    pub fn offset(&self) -> Nanos {
        self.offset
    }

    pub fn calendar(&self) -> Option<&'static Calendar> {
        self.calendar
    }

    /// In how many windows an event can be at most.
    pub fn windows_per_event(&self) -> u64 {
        self.size.unsigned_abs().div_ceil(self.slide.unsigned_abs())
    }

    /// The windows that an event belongs in, oldest first.
    pub fn windows_of(&self, event: &Event) -> impl Iterator<Item = Window> + use<> {
        let grid = *self;
        let key = event.key;
        self.windows(event.time()).map(move |number| grid.window(key, number))
    }

    /// The numbers of the windows that contain `time`; none if it falls between windows.
    #[inline]
    pub fn windows(&self, time: Nanos) -> Range<i64> {
        if let Some(calendar) = self.calendar {
            let window = calendar.window_at(time);
            return window..window + 1;
        }
        let since = time.saturating_sub(self.offset);
        let after_last = since.div_euclid(self.slide).saturating_add(1);
        if self.is_tumbling() {
            return after_last - 1..after_last;
        }
        since.saturating_sub(self.size).div_euclid(self.slide).saturating_add(1)..after_last
    }

    /// The number of the first window that is still open at this watermark.
    pub fn first_open(&self, watermark: Nanos) -> i64 {
        if let Some(calendar) = self.calendar {
            return calendar.window_at(watermark);
        }
        let since = i128::from(watermark) - i128::from(self.offset) - i128::from(self.size);
        (since.div_euclid(self.slide.into()) + 1).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// The start of the window with this number.
    #[inline]
    pub fn start(&self, window: i64) -> Nanos {
        match self.calendar {
            Some(calendar) => calendar.start(window),
            None => window.saturating_mul(self.slide).saturating_add(self.offset),
        }
    }

    /// The end of the window with this number.
    #[inline]
    pub fn end(&self, window: i64) -> Nanos {
        match self.calendar {
            Some(calendar) => calendar.start(window.saturating_add(1)),
            None => self.start(window).saturating_add(self.size),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn starts(grid: Grid, time: Nanos) -> Vec<Nanos> {
        grid.windows(time).map(|window| grid.start(window)).collect()
    }

    #[test]
    fn windows_round_down_for_negative_times_too() {
        assert_eq!(starts(Grid::new(10, 10, 0), -1), [-10]);
        assert_eq!(starts(Grid::new(10, 10, -3), 6), [-3]);
        assert_eq!(starts(Grid::new(10, 10, -3), 7), [7]);
        assert_eq!(starts(Grid::new(10, 3, 0), -1), [-9, -6, -3]);
        assert_eq!(starts(Grid::new(10, 3, 0), 0), [-9, -6, -3, 0]);
        assert_eq!(starts(Grid::new(4, 10, 0), 4), [0; 0]);
    }

    #[test]
    fn a_window_closes_when_the_watermark_reaches_its_end() {
        assert_eq!([9, 10].map(|watermark| Grid::new(10, 10, 0).first_open(watermark)), [0, 1]);
    }
}
