//! Sets of columns that are described by rectangles.

use crate::Rect;
use rustc_hash::FxHashSet;
use tilecraft_grid::{ChunkSize, StackKey};

/// A new rectangle is compared with this many before it, which keeps adding one O(1).
const RECENT: usize = 16;
/// This many needless columns cost less than one more rectangle does.
const FEW: u128 = 16;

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
            let waste = a.union(b).area() + a.intersection(b).area() - a.area() - b.area();
            waste <= FEW.max(a.area().min(b.area()) / 4)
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
