//! Sets of columns that are described by rectangles.

use crate::Rect;
use rustc_hash::FxHashSet;
use tilecraft_grid::{ChunkSize, StackKey};

/// A new rectangle is compared with this many before it, which keeps adding one O(1).
const RECENT: usize = 16;
/// This many needless columns cost less than one more rectangle does.
const FEW: f64 = 16.0;

/// What decides whether two rectangles, neither of them empty, are joined. Floats are exact for all but vast ones, and several
/// times as fast here as the 128 bits that those would need.
struct Areas {
    each: [f64; 2],
    shared: f64,
    around: f64,
}

impl Areas {
    #[inline]
    fn of(a: Rect, b: Rect) -> Self {
        let sides = |[a, b]: [[i32; 2]; 2]| {
            let side = |low: i32, high: i32| (i64::from(high) - i64::from(low) + 1).max(0) as f64;
            [
                side(a[0], a[1]),
                side(b[0], b[1]),
                side(a[0].max(b[0]), a[1].min(b[1])),
                side(a[0].min(b[0]), a[1].max(b[1])),
            ]
        };
        let x = sides([a, b].map(|own| [own.min().x, own.max().x]));
        let z = sides([a, b].map(|own| [own.min().z, own.max().z]));
        Self { each: [x[0] * z[0], x[1] * z[1]], shared: x[2] * z[2], around: x[3] * z[3] }
    }
}

/// Some columns, as rectangles that may overlap. Its size does not depend on their area.
///
/// Rectangles that mostly overlap are joined, so it may hold a few more columns than were added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region {
    rects: Vec<Rect>,
}

impl Region {
    /// Whether it has no columns.
    pub fn is_empty(&self) -> bool {
        self.rects.is_empty()
    }

    /// Its rectangles, none of them empty.
    pub fn rects(&self) -> &[Rect] {
        &self.rects
    }

    /// Whether it has a column in `rect`.
    pub fn intersects(&self, rect: Rect) -> bool {
        self.rects.iter().any(|own| own.intersects(rect))
    }

    /// The smallest rectangle around its columns in `rect`.
    pub fn bounds_in(&self, rect: Rect) -> Rect {
        self.rects.iter().map(|own| own.intersection(rect)).collect()
    }

    /// The stacks that it touches, each once. A boundless forest has very many, so a host with few
    /// stacks in memory does better to ask [`intersects`](Self::intersects) for each.
    pub fn stacks(&self, size: ChunkSize) -> impl Iterator<Item = StackKey> {
        let mut seen = FxHashSet::default();
        self.rects.iter().flat_map(move |rect| rect.stacks(size)).filter(move |stack| seen.insert(*stack))
    }

    /// Adds the columns of `rect`.
    pub fn add(&mut self, rect: Rect) {
        self.add_joining(rect, |a, b| a.union(b).area() <= a.area() + b.area());
    }

    /// Adds the columns of `rect` and hardly any others, at the price of more rectangles.
    pub(crate) fn add_closely(&mut self, rect: Rect) {
        if self.rects.iter().rev().take(RECENT).any(|own| own.encloses(rect)) {
            return;
        }
        self.add_joining(rect, |a, b| {
            let Areas { each: [a, b], shared, around } = Areas::of(a, b);
            around + shared - a - b <= FEW.max(a.min(b) / 4.0)
        });
    }

    /// Adds the columns of `rect`, and makes one rectangle of any two for which `joins` holds.
    pub(crate) fn add_joining(&mut self, mut rect: Rect, joins: impl Fn(Rect, Rect) -> bool) {
        if rect.is_empty() {
            return;
        }
        while let Some(i) =
            (self.rects.len().saturating_sub(RECENT)..self.rects.len()).find(|&i| joins(self.rects[i], rect))
        {
            rect = rect.union(self.rects.remove(i));
        }
        self.rects.push(rect);
    }

    /// The same columns in rectangles that do not overlap. It costs the square of their number.
    pub(crate) fn disjoint(mut self) -> Vec<Rect> {
        // The small ones are cut, so that the large ones stay whole.
        self.rects.sort_by_key(|rect| std::cmp::Reverse(rect.area()));
        let mut apart: Vec<Rect> = Vec::new();
        for rect in self.rects {
            let cut =
                |parts: Vec<Rect>, hole: &Rect| parts.iter().flat_map(|part| part.without(*hole)).collect();
            let parts = apart.iter().filter(|hole| hole.intersects(rect)).fold(vec![rect], cut);
            apart.extend(parts);
        }
        apart
    }
}

impl Extend<Rect> for Region {
    fn extend<I: IntoIterator<Item = Rect>>(&mut self, rects: I) {
        rects.into_iter().for_each(|rect| self.add(rect));
    }
}

impl FromIterator<Rect> for Region {
    fn from_iter<I: IntoIterator<Item = Rect>>(rects: I) -> Self {
        let mut region = Self::default();
        region.extend(rects);
        region
    }
}
