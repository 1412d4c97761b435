//! Finds the bound that only just meets a goal, and a round one that will go on meeting it.

use straggler_core::error::Result;
use straggler_core::time::{DAY, MILLISECOND, Nanos, SECOND};

use super::goal::{Accuracy, Goal};
use super::rule::Rule;
use super::tuner::{Choice, Tuner};

/// Margins, in standard deviations. An ample one fails on about one fresh trace in fifty, and a fair one on one in six.
const AMPLE: f64 = 2.5;
const FAIR: f64 = 1.4;

/// The round durations, in rising order, up to 100 years.
pub(super) fn round_durations() -> impl Iterator<Item = Nanos> {
    const UNITS: [Nanos; 6] = [MILLISECOND, SECOND, 60 * SECOND, DAY / 24, DAY, 36_500 * DAY];
    UNITS.windows(2).flat_map(|pair| {
        // 75 seconds are rounder than 72.
        let second = if pair[0] > SECOND { 125 } else { 120 };
        let hundredths = [1, 10, 100, 1_000, 10_000].into_iter().flat_map(move |scale: Nanos| {
            [100, if scale == 1 { second } else { 120 }, 150, 200, 250, 300, 400, 500, 600, 800]
                .map(|each| each * scale)
        });
        let values = hundredths.map(|hundredths| hundredths.saturating_mul(pair[0] / 100));
        values.take_while(|value| *value < pair[1]).filter(|value| value % MILLISECOND == 0)
    })
}

/// The first of so many that passes, if all after it do too.
fn first_passing(count: usize, mut passes: impl FnMut(usize) -> Result<bool>) -> Result<Option<usize>> {
    let mut unknown = 0..count;
    while !unknown.is_empty() {
        let middle = unknown.start + unknown.len() / 2;
        if passes(middle)? { unknown.end = middle } else { unknown.start = middle + 1 }
    }
    Ok((unknown.end < count).then_some(unknown.end))
}

impl Choice {
    /// Whether it can be expected to meet the goal on most other days.
    pub fn has_margin(&self, goal: Goal) -> bool {
        goal.accuracy.is_none_or(|accuracy| self.overall().has_spare_accuracy(accuracy, FAIR))
            && goal.budget.is_none_or(|budget| self.overall().has_spare_time(budget, FAIR))
    }
}

/// A search, with what it was made on.
pub(super) struct Searched<'a> {
    pub tuner: Tuner<'a>,
    /// The bound that only just meets the goal: the shortest that is accurate enough, or the longest within a budget.
    /// If none meets it, this is one that shows why.
    pub edge: Choice,
    pub advised: Option<Choice>,
}

impl<'a> Tuner<'a> {
    /// The bounds that may be advised, from the shortest to some way past the longest that is of use.
    pub fn round_bounds(&self) -> Vec<Nanos> {
        let shortest = self.rule.shortest();
        if let Rule::Dbt(_) = self.rule {
            return (1..=self.longest / shortest + 1).map(|batches| batches * shortest).collect();
        }
        let most = self.longest.saturating_mul(2).max(10 * MILLISECOND);
        [shortest].into_iter().chain(round_durations().filter(|bound| (shortest + 1..=most).contains(bound))).collect()
    }

    /// A bound that passes, where one unit less does not.
    fn least(&self, mut passes: impl FnMut(Nanos) -> Result<bool>) -> Result<Option<Nanos>> {
        let round = self.round_bounds();
        let Some(first) = first_passing(round.len(), |place| passes(round[place]))? else { return Ok(None) };
        let Some(failing) = first.checked_sub(1).map(|place| round[place]) else { return Ok(Some(round[0])) };
        let unit = self.rule.unit();
        let between = |place: usize| failing + (place as Nanos + 1) * unit;
        let count = ((round[first] - failing) / unit - 1) as usize;
        Ok(Some(first_passing(count, |place| passes(between(place)))?.map_or(round[first], between)))
    }

    pub fn least_accurate(&self, accuracy: Accuracy) -> Result<Option<Nanos>> {
        self.least(|bound| Ok(self.measure_for(accuracy, bound)?.is_accurate(accuracy)))
    }

    /// The shortest round bound that leaves room for another day's chance, and a tenth more for what no trace shows.
    pub fn with_margin(&self, accuracy: Accuracy, least: Nanos) -> Result<Nanos> {
        // A batch of dbt is too large a step to add on a guess.
        let tenth = if matches!(self.rule, Rule::Dbt(_)) { 0 } else { (least - self.rule.shortest()) / 10 };
        let mut round = self.round_bounds();
        round.retain(|bound| *bound >= least + tenth);
        let spares = |bound, deviations| {
            let choice = self.measure_for(accuracy, bound)?;
            Ok(choice.is_accurate(accuracy) && choice.overall().has_spare_accuracy(accuracy, deviations))
        };
        let ample = first_passing(round.len(), |place| spares(round[place], AMPLE))?.map(|place| round[place]);
        // In a long tail the last bit of safety is dear. It is not worth twice the wait.
        Ok(match round.iter().rfind(|bound| **bound < least.saturating_mul(2).max(1)) {
            Some(&cheap) if ample.is_none_or(|ample| ample > cheap) && spares(cheap, FAIR)? => cheap,
            _ => ample.unwrap_or(least),
        })
    }

    /// The longest round bound up to `most` that `fits`.
    fn longest_that(&self, most: Nanos, fits: impl Fn(&Choice) -> bool) -> Result<Option<Choice>> {
        if let Some(choice) = Some(self.measure(most)?).filter(&fits) {
            return Ok(Some(choice));
        }
        let mut round = self.round_bounds();
        round.retain(|bound| *bound < most);
        let too_long = first_passing(round.len(), |place| Ok(!fits(&self.measure(round[place])?)))?;
        too_long.unwrap_or(round.len()).checked_sub(1).map(|place| self.measure(round[place])).transpose()
    }

    pub fn search(self) -> Result<Searched<'a>> {
        let goal = self.request.goal;
        let shortest = self.rule.shortest();
        // With a budget alone, a longer bound is better until nothing is lost.
        let accuracy = goal.accuracy.unwrap_or(Accuracy::Loss(0.0));
        let Some(least) = self.least_accurate(accuracy)?.or(goal.accuracy.is_none().then_some(self.longest)) else {
            return Ok(Searched { edge: self.measure(shortest)?, advised: None, tuner: self });
        };
        // The windows that a long bound leaves open are not judged, which flatters it.
        let fits = |choice: &Choice| {
            choice.is_in_time(goal) && choice.earlier.overall().open() <= 0.1 && !choice.outlasts_trace()
        };
        let edge = match goal.accuracy {
            Some(_) => least,
            None => {
                let too_long = self.least(|bound| Ok(bound > least || !fits(&self.measure(bound)?)))?;
                too_long.map_or(least, |bound| (bound - self.rule.unit()).max(shortest))
            }
        };
        let edge = self.measure(edge)?;
        if edge.misses(goal) || !fits(&edge) {
            return Ok(Searched { edge, advised: None, tuner: self });
        }
        let roomy = self.with_margin(accuracy, least)?;
        for deviations in [AMPLE, 0.0] {
            let spares =
                |choice: &Choice| goal.budget.is_none_or(|budget| choice.overall().has_spare_time(budget, deviations));
            let found = self.longest_that(roomy, |choice| fits(choice) && spares(choice))?;
            if let Some(advised) = found.filter(|choice| !choice.misses(goal)) {
                return Ok(Searched { edge, advised: Some(advised), tuner: self });
            }
        }
        Ok(Searched { advised: Some(edge.clone()), edge, tuner: self })
    }
}

#[cfg(test)]
mod tests {
    use straggler_core::units::exact_duration;

    use super::*;

    #[test]
    fn round_durations_are_those_that_people_write() {
        let some = round_durations().filter(|each| (40 * SECOND..=180 * SECOND).contains(each)).map(exact_duration);
        assert_eq!(Vec::from_iter(some), ["40s", "50s", "1m", "75s", "90s", "2m", "150s", "3m"]);
        let all = Vec::from_iter(round_durations().skip_while(|each| *each < 3 * MILLISECOND));
        assert!(all.windows(2).all(|pair| pair[0] < pair[1] && pair[1] <= pair[0] + pair[0] / 3 + 1));
    }
}
