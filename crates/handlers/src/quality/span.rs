//! Counts the beats and the sequence numbers that one source has skipped in one window.

use straggler_core::Nanos;

use super::beat::Beat;

/// What has arrived of one window from one source.
#[derive(Clone, Copy)]
pub(super) struct Span {
    count: f64,
    times: Extent,
    numbers: Option<Extent>,
}

#[derive(Clone, Copy)]
struct Extent {
    first: i64,
    last: i64,
}

impl Extent {
    fn of(only: i64) -> Self {
        Self { first: only, last: only }
    }

    fn with(self, other: i64) -> Self {
        Self { first: self.first.min(other), last: self.last.max(other) }
    }

    fn width(self) -> f64 {
        self.last.abs_diff(self.first) as f64
    }
}

impl Span {
    pub fn new(time: Nanos, number: Option<i64>) -> Self {
        Self { count: 0.0, times: Extent::of(time), numbers: number.map(Extent::of) }
    }

    #[inline]
    pub fn add(&mut self, time: Nanos, number: Option<i64>) {
        self.count += 1.0;
        self.times = self.times.with(time);
        self.numbers = self.numbers.zip(number).map(|(numbers, number)| numbers.with(number));
    }
}

/// One source's part in a window, and in the windows before and after it.
pub(super) struct Part<'a> {
    pub start: Nanos,
    pub end: Nanos,
    pub before: Option<&'a Span>,
    pub own: Option<&'a Span>,
    pub after: Option<&'a Span>,
}

impl Part<'_> {
    pub fn missing_numbers(&self) -> f64 {
        let [before, own, after] = [self.before, self.own, self.after].map(|span| span?.numbers);
        let between = |earlier: Option<Extent>, later: Option<Extent>| {
            earlier.zip(later).map_or(0.0, |(earlier, later)| (later.first as f64 - earlier.last as f64 - 1.0).max(0.0))
        };
        // A number that is missing between two windows may belong to either.
        match own.zip(self.own) {
            Some((numbers, span)) => {
                (numbers.width() + 1.0 - span.count).max(0.0) + (between(before, own) + between(own, after)) / 2.0
            }
            None => between(before, after) / 3.0,
        }
    }

    pub fn missing_beats(&self, Beat { period, slack }: Beat, newest: Nanos) -> f64 {
        let (known, count) = self.own.map_or((Extent::of(newest), 0.0), |span| (span.times, span.count));
        // A beat at the very end may fall on either side, and is waited for until a later event has come.
        let slack_at_end = if newest < self.end { slack } else { -slack };
        let first = libm::ceil((self.start.saturating_sub(known.first) as f64 + slack) / period);
        let after_last = libm::ceil((self.end.saturating_sub(known.last) as f64 + slack_at_end) / period);
        let (first, after_last) = if count > 0.0 { (first.min(0.0), after_last.max(1.0)) } else { (first, after_last) };
        (libm::round(known.width() / period) + after_last - first - count).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(count: f64, first: i64, last: i64) -> Span {
        Span { count, times: Extent { first, last }, numbers: Some(Extent { first, last }) }
    }

    #[test]
    fn a_number_between_two_windows_counts_half() {
        // Of 12 to 19, two are missing. So are 11, and 20 to 22.
        let before = span(10.0, 1, 10);
        let own = span(6.0, 12, 19);
        let after = span(1.0, 23, 23);
        let part = Part { start: 0, end: 0, before: Some(&before), own: Some(&own), after: Some(&after) };
        assert_eq!(part.missing_numbers(), 2.0 + 4.0 / 2.0);
    }

    #[test]
    fn beats_are_counted_from_those_that_came() {
        let missing = |own: Option<Span>, newest: Nanos| {
            let part = Part { start: 1000, end: 2000, before: None, own: own.as_ref(), after: None };
            part.missing_beats(Beat { period: 250.0, slack: 10.0 }, newest)
        };
        // The beats are at 1100, 1350, 1600 and 1850.
        assert_eq!(missing(None, 850), 4.0);
        assert_eq!(missing(Some(span(2.0, 1100, 1600)), 1600), 2.0);
        assert_eq!(missing(Some(span(4.0, 1100, 1850)), 1850), 0.0);
        // The beat after 1755 may come before 2000, until it is seen not to.
        assert_eq!([1755, 2005].map(|newest| missing(Some(span(4.0, 1005, 1755)), newest)), [1.0, 0.0]);
    }
}
