//! By how much to scale a count or a sum, for the events still on their way.

use straggler_core::{Event, Grid, Nanos, Operator, Side};

use super::chain_ladder::ChainLadder;

/// A join's pairs grow with each of its sides. So each side has a ladder, and their factors multiply.
pub(crate) struct Compensation {
    /// For all events, or for the left side.
    first: ChainLadder,
    join: Option<Box<RightSide>>,
}

struct RightSide {
    sides: Vec<Option<Side>>,
    ladder: ChainLadder,
}

impl Compensation {
    /// It will be asked about ages from `first_age` on.
    pub fn new(grid: Grid, first_age: Nanos, sides: Option<&[Option<Side>]>) -> Self {
        let right =
            |sides: &[_]| Box::new(RightSide { sides: sides.to_vec(), ladder: ChainLadder::new(grid, first_age) });
        Self { first: ChainLadder::new(grid, first_age), join: sides.map(right) }
    }

    #[inline]
    pub fn entries(&self) -> usize {
        self.first.entries() + self.join.as_ref().map_or(0, |right| right.ladder.entries())
    }

    #[inline]
    pub fn observe(&mut self, event: &Event, operator: &mut Operator) {
        let ladder = match &mut self.join {
            None => &mut self.first,
            Some(right) => match right.sides[event.source()] {
                Some(Side::Left) => &mut self.first,
                Some(Side::Right) => &mut right.ladder,
                None => return,
            },
        };
        ladder.observe(event, operator);
    }

    /// By how much a window of this age can be expected to grow.
    #[inline]
    pub fn factor(&self, age: Nanos) -> f64 {
        self.first.factor(age) * self.join.as_ref().map_or(1.0, |right| right.ladder.factor(age))
    }

    /// The same for the age at which answers are given, which seldom changes from one event to the next.
    #[inline]
    pub fn answer_factor(&mut self, age: Nanos) -> f64 {
        self.first.answer_factor(age) * self.join.as_mut().map_or(1.0, |right| right.ladder.answer_factor(age))
    }
}
