//! Points, frames and segments. On a canvas, `y` grows downwards.

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Xy {
    pub x: f64,
    pub y: f64,
}

pub fn xy(x: f64, y: f64) -> Xy {
    Xy { x, y }
}

impl Xy {
    /// The point that is this `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        xy(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }

    pub fn distance(self, other: Self) -> f64 {
        libm::hypot(other.x - self.x, other.y - self.y)
    }

    pub fn distance_to_segment(self, from: Self, to: Self) -> f64 {
        let (along, off) = (xy(to.x - from.x, to.y - from.y), xy(self.x - from.x, self.y - from.y));
        let share = (off.x * along.x + off.y * along.y) / (along.x * along.x + along.y * along.y).max(1e-12);
        self.distance(from.towards(to, share.clamp(0.0, 1.0)))
    }

    /// A line of one point is that point. One of none is infinitely far away.
    pub fn distance_to_line(self, line: &[Self]) -> f64 {
        let segments = line.iter().zip(line.iter().skip(1).chain(line.last()));
        segments.map(|(from, to)| self.distance_to_segment(*from, *to)).fold(f64::INFINITY, f64::min)
    }
}

/// Whether two lines, each in order of `x`, stay within a distance of 1 over most of the range that they share.
pub fn overlap(a: &[Xy], b: &[Xy]) -> bool {
    let follows = |points: &[Xy], line: &[Xy]| {
        let (Some(first), Some(last)) = (line.first(), line.last()) else { return false };
        let shared: Vec<_> = points.iter().filter(|point| (first.x - 1.0..=last.x + 1.0).contains(&point.x)).collect();
        let near = shared.iter().filter(|point| point.distance_to_line(line) <= 1.0).count();
        shared.len() * 2 >= points.len() && near * 10 >= shared.len() * 9
    };
    follows(a, b) && follows(b, a)
}

/// Whether each point of either line is within a distance of 1 of the other line.
pub fn is_same(a: &[Xy], b: &[Xy]) -> bool {
    let follows = |points: &[Xy], line: &[Xy]| points.iter().all(|point| point.distance_to_line(line) <= 1.0);
    !a.is_empty() && follows(a, b) && follows(b, a)
}

/// The positions up to `count`, in sets whose members are all alike. One that is like no other is a set of one.
pub fn alike_sets(count: usize, are_alike: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut sets = Vec::<Vec<usize>>::new();
    for index in 0..count {
        match sets.iter_mut().find(|set| set.iter().all(|&other| are_alike(index, other))) {
            Some(set) => set.push(index),
            None => sets.push(vec![index]),
        }
    }
    sets
}

#[derive(Debug, Clone, Copy)]
pub struct Frame {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Frame {
    pub fn new(corner: Xy, width: f64, height: f64) -> Self {
        Self { left: corner.x, top: corner.y, right: corner.x + width, bottom: corner.y + height }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn middle(self) -> Xy {
        xy(self.left, self.top).towards(xy(self.right, self.bottom), 0.5)
    }

    pub fn grown(self, by: f64) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn contains(self, inner: Self) -> bool {
        self.left <= inner.left && self.top <= inner.top && inner.right <= self.right && inner.bottom <= self.bottom
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }

    /// The ends of the part of a segment that lies inside.
    pub fn clip(self, from: Xy, to: Xy) -> Option<[Xy; 2]> {
        let mut enter = 0.0f64;
        let mut leave = 1.0f64;
        for (start, end, low, high) in [(from.x, to.x, self.left, self.right), (from.y, to.y, self.top, self.bottom)] {
            if start != end {
                let (a, b) = ((low - start) / (end - start), (high - start) / (end - start));
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if !(low..=high).contains(&start) {
                return None;
            }
        }
        (enter <= leave).then(|| [enter, leave].map(|share| from.towards(to, share)))
    }
}
