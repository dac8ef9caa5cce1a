//! The columns of one edge, in closed form, so that any part of a long edge is found at once.

use crate::{Column, ParseError, Rect};
use std::{fmt, ops::Range, str::FromStr};

/// No line is cut into more rectangles than this.
const MOST_PARTS: u64 = 1024;
/// No more runs than this are told apart in one place.
const MOST_PIECES: u64 = 32;

/// How an edge whose ends share neither X nor Z gets from one to the other.
///
/// It prints and parses as `stairs`, `bend-x` or `bend-z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Course {
    /// A staircase that leaves both ends along the longer axis. The style's `step` sizes its steps.
    #[default]
    Stairs,
    /// One bend: from the end with the lower X, first along X.
    BendX,
    /// One bend: from the end with the lower X, first along Z.
    BendZ,
}

impl fmt::Display for Course {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stairs => "stairs",
            Self::BendX => "bend-x",
            Self::BendZ => "bend-z",
        })
    }
}

impl FromStr for Course {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let found = [Self::Stairs, Self::BendX, Self::BendZ].into_iter().find(|c| c.to_string() == text);
        found.ok_or_else(|| ParseError::new(text, "a course: `stairs`, `bend-x` or `bend-z`"))
    }
}

/// A chain of straight runs from `start` to `end`. X never falls along it, and Z never turns back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Line {
    pub(crate) start: Column,
    pub(crate) end: Column,
    x_first: bool,
    /// 1 is straight, 2 is a bend, and `2n + 1` is a staircase of `n` steps.
    runs: u64,
}

impl Line {
    /// The same line whichever of `a` and `b` comes first.
    pub(crate) fn new(a: Column, b: Column, course: Course, step: u32) -> Self {
        let (start, end) = (a.min(b), a.max(b));
        let (dx, dz) = (start.x.abs_diff(end.x), start.z.abs_diff(end.z));
        let (x_first, runs) = match course {
            _ if dx == 0 || dz == 0 => (dz == 0, 1),
            Course::BendX => (true, 2),
            Course::BendZ => (false, 2),
            // Exact diagonals turn like a pinwheel, so that four of them can leave one node.
            Course::Stairs => {
                (dx > dz || dx == dz && end.z > start.z, 2 * u64::from(dx.min(dz) / step.max(1)).max(1) + 1)
            }
        };
        Self { start, end, x_first, runs }
    }

    /// The number of moves from one end to the other.
    pub(crate) fn length(&self) -> u64 {
        self.start.steps_to(self.end)
    }

    /// Its corner, if it has just one.
    pub(crate) fn bend(&self) -> Option<Column> {
        (self.runs == 2).then(|| self.corner(1))
    }

    /// Where run `k` begins; `k == runs` gives the end.
    fn corner(&self, k: u64) -> Column {
        if k == 0 || k >= self.runs {
            return if k == 0 { self.start } else { self.end };
        }
        let steps = self.runs / 2;
        let first = if self.runs == 2 { (1, 1) } else { ((k - 1) | 1, 2 * steps) };
        let second = (k / 2, steps);
        // Nodes are less than 2^31 apart, so the product fits.
        let part = |from: i32, to: i32, (share, of): (u64, u64)| {
            let distance = (u64::from(from.abs_diff(to)) * share / of) as i64;
            (i64::from(from) + if to < from { -distance } else { distance }) as i32
        };
        let (x, z) = if self.x_first { (first, second) } else { (second, first) };
        Column::new(part(self.start.x, self.end.x, x), part(self.start.z, self.end.z, z))
    }

    /// The first corner for which `passed` holds, given that it holds for all later ones.
    fn first_corner(&self, passed: impl Fn(Column) -> bool) -> u64 {
        let (mut low, mut high) = (0, self.runs + 1);
        while low < high {
            let middle = low.midpoint(high);
            if passed(self.corner(middle)) { high = middle } else { low = middle + 1 }
        }
        low
    }

    /// The numbers of the runs that may have a column in `rect`.
    fn run_numbers(&self, rect: Rect) -> Range<u64> {
        if self.runs <= 3 {
            return 0..self.runs;
        }
        let (min, max, rises) = (rect.min(), rect.max(), self.end.z >= self.start.z);
        let enters = self.first_corner(|c| c.x >= min.x && if rises { c.z >= min.z } else { c.z <= max.z });
        let leaves = self.first_corner(|c| c.x > max.x || if rises { c.z > max.z } else { c.z < min.z });
        enters.saturating_sub(1)..leaves.min(self.runs)
    }

    /// The two ends of each run that has a column in `rect`, in order from the start.
    pub(crate) fn runs_in(&self, rect: Rect) -> impl DoubleEndedIterator<Item = (Column, Column)> + use<> {
        let line = *self;
        (self.run_numbers(rect).map(move |k| (line.corner(k), line.corner(k + 1))))
            .filter(move |(a, b)| Rect::new(*a, *b).intersects(rect))
    }

    /// The smallest rectangle around its columns in `rect`.
    pub(crate) fn bounds_in(&self, rect: Rect) -> Rect {
        let mut runs = self.runs_in(rect).map(|(a, b)| Rect::new(a, b).intersection(rect));
        runs.next().into_iter().chain(runs.next_back()).collect()
    }

    /// Whether it has few enough runs to look at each.
    pub(crate) fn is_short(&self) -> bool {
        self.runs <= MOST_PARTS
    }

    /// The runs that have a column in `rect`, each whole, or if they are many one rectangle around them.
    pub(crate) fn pieces_in(&self, rect: Rect) -> impl Iterator<Item = Rect> + use<> {
        let (line, Range { start, end }) = (*self, self.run_numbers(rect));
        let each = if end > start + MOST_PIECES { end - start } else { 1 };
        let piece = move |k: u64| Rect::new(line.corner(k), line.corner(k + each));
        (start..end).step_by(each as usize).map(piece).filter(move |piece| piece.intersects(rect))
    }

    /// Whether the line passes through `column`.
    pub(crate) fn contains(&self, column: Column) -> bool {
        self.runs_in(Rect::single(column)).next().is_some()
    }

    /// The column `distance` moves from the start, which is at most the length.
    pub(crate) fn column_at(&self, distance: u64) -> Column {
        let k = self.first_corner(|c| self.start.steps_to(c) >= distance).min(self.runs);
        let (from, to) = (self.corner(k.saturating_sub(1)), self.corner(k));
        let back = (self.start.steps_to(to) - distance) as i32;
        to.offset(from.x.cmp(&to.x) as i32 * back, from.z.cmp(&to.z) as i32 * back)
    }

    /// Its column nearest to `column`, if one is within `radius`.
    pub(crate) fn nearest(&self, column: Column, radius: u32) -> Option<Column> {
        (self.runs_in(Rect::single(column).grown(radius)).map(|(a, b)| Rect::new(a, b).clamp(column)))
            .min_by_key(|near| (near.distance_squared(column), *near))
            .filter(|near| near.distance_squared(column) <= u64::from(radius).pow(2))
    }

    /// Rectangles that cover the line closely.
    pub(crate) fn cover(&self) -> impl Iterator<Item = Rect> + use<> {
        let narrow = self.start.x.abs_diff(self.end.x).min(self.start.z.abs_diff(self.end.z));
        let parts = (u64::from(narrow) / 16 + 1).min(self.runs).min(MOST_PARTS);
        let corner = |line: &Self, part: u64| line.corner(part * line.runs / parts);
        let corners: smallvec::SmallVec<[Column; 4]> = (0..=parts).map(|part| corner(self, part)).collect();
        (1..corners.len()).map(move |i| Rect::new(corners[i - 1], corners[i]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_connected_and_found_by_any_window() {
        for course in [Course::Stairs, Course::BendX, Course::BendZ] {
            for (end, step) in Rect::new([-9, -9], [9, 9]).columns().flat_map(|end| [(end, 1), (end, 3)]) {
                let start = Column::new(-1, 2);
                let line = Line::new(start, end, course, step);
                assert_eq!(line, Line::new(end, start, course, step));
                let columns: Vec<_> = (0..=line.length()).map(|i| line.column_at(i)).collect();
                assert_eq!((columns[0], columns[columns.len() - 1]), (line.start, line.end));
                assert!(columns.windows(2).all(|pair| pair[0].steps_to(pair[1]) == 1));
                for column in Rect::new(start, end).grown(1).columns() {
                    assert_eq!(line.contains(column), columns.contains(&column), "{line:?} at {column}");
                }
                assert!(columns.iter().all(|column| line.cover().any(|rect| rect.contains(*column))));
            }
        }
    }
}
