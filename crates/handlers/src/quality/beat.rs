//! Whether a source sends at regular times, such as every 500 ms.

use straggler_core::Nanos;

/// So many event times are sorted and looked at together; fewer at first, to have a guess soon.
const FIRST_SAMPLE: usize = 8;
const SAMPLE: usize = 32;
/// A source is regular if three gaps in four are this close to the median, as a share of it.
const STEADINESS: f64 = 0.1;
/// An event may be this many times further from its beat than most are.
const STRAY: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Beat {
    pub period: f64,
    /// How far from its time a beat may be.
    pub slack: f64,
}

#[derive(Default)]
pub(super) struct Metronome {
    pub beat: Option<Beat>,
    times: Vec<Nanos>,
    /// After each look it rests for as many events as it has seen, up to a limit, as a source seldom changes its ways.
    seen: usize,
    rest: usize,
}

impl Metronome {
    pub fn entries(&self) -> usize {
        self.times.len()
    }

    #[inline]
    pub fn is_resting(&mut self) -> bool {
        self.rest.checked_sub(1).map(|rest| self.rest = rest).is_some()
    }

    pub fn listen(&mut self, time: Nanos) {
        self.times.push(time);
        if self.seen == 0 && self.times.len() == FIRST_SAMPLE {
            self.beat = beat_of(self.times.clone());
        } else if self.times.len() == SAMPLE {
            self.beat = beat_of(std::mem::take(&mut self.times));
            self.rest = self.seen.min(8 * SAMPLE);
            self.seen += SAMPLE;
        }
    }
}

fn beat_of(mut times: Vec<Nanos>) -> Option<Beat> {
    times.sort_unstable();
    let mut gaps: Vec<_> = times.windows(2).map(|pair| pair[1].abs_diff(pair[0])).collect();
    gaps.sort_unstable();
    let period = gaps[gaps.len() / 2];
    gaps.iter_mut().for_each(|gap| *gap = gap.abs_diff(period));
    gaps.sort_unstable();
    let period = period as f64;
    let jitter = gaps[gaps.len() * 3 / 4] as f64;
    (jitter < STEADINESS * period).then_some(Beat { period, slack: STRAY * jitter })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_beat_is_found_through_disorder_and_losses_but_not_in_uneven_gaps() {
        let mut times: Vec<_> = (0..34).map(|beat| 500 * beat).filter(|time| ![2000, 9000].contains(time)).collect();
        times.reverse();
        assert_eq!(beat_of(times), Some(Beat { period: 500.0, slack: 0.0 }));
        assert_eq!(beat_of((0..32).map(|number| number * number).collect()), None);
        assert_eq!(beat_of(vec![7; 32]), None);
    }
}
