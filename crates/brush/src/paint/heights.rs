//! Sets of cells, as runs of heights in each column. A tall column costs no more than a short one.

use crate::{Column, Rect};
use smallvec::SmallVec;

/// Some heights, as runs that include both ends. They are sorted, and neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Heights(SmallVec<[[i32; 2]; 2]>);

impl Heights {
    pub(super) fn between(low: i32, high: i32) -> Self {
        Self((low <= high).then_some([low, high]).into_iter().collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The lowest and the highest.
    pub(super) fn ends(&self) -> Option<[i32; 2]> {
        Some([self.0.first()?[0], self.0.last()?[1]])
    }

    pub(super) fn contains(&self, y: i32) -> bool {
        self.0.get(self.0.partition_point(|run| run[1] < y)).is_some_and(|run| run[0] <= y)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = i32> {
        self.0.iter().flat_map(|&[low, high]| low..=high)
    }

    #[inline]
    pub(super) fn add(&mut self, low: i32, high: i32) {
        match self.0.last_mut() {
            Some(last) if (last[0]..=last[1] + 1).contains(&low) => last[1] = last[1].max(high),
            _ => {
                let first = self.0.partition_point(|run| run[1] + 1 < low);
                let end = self.0.partition_point(|run| run[0] <= high + 1);
                let joined =
                    self.0.drain(first..end).fold([low, high], |[a, b], [c, d]| [a.min(c), b.max(d)]);
                self.0.insert(first, joined);
            }
        }
    }

    pub(super) fn add_all(&mut self, other: &Self) {
        other.0.iter().for_each(|&[low, high]| self.add(low, high));
    }

    /// Those `y` for which `y + up` is in `other`, or is not.
    pub(super) fn filtered(&self, other: &Self, up: i32, is_in: bool) -> Self {
        let mut kept = SmallVec::new();
        for &[mut from, high] in &self.0 {
            let later = &other.0[other.0.partition_point(|run| run[1] - up < from)..];
            for [a, b] in later.iter().map(|run| run.map(|y| y - up)).take_while(|run| run[0] <= high) {
                if is_in {
                    kept.push([a.max(from), b.min(high)]);
                } else if from < a {
                    kept.push([from, a - 1]);
                }
                from = b + 1;
            }
            if !is_in && from <= high {
                kept.push([from, high]);
            }
        }
        Self(kept)
    }
}

/// Some cells within a rectangle of columns.
pub(super) struct CellSet {
    rect: Rect,
    /// Empty until a cell is added.
    columns: Vec<Heights>,
    nothing: Heights,
}

impl CellSet {
    pub(super) fn new(rect: Rect) -> Self {
        Self { rect, columns: Vec::new(), nothing: Heights::default() }
    }

    /// Whether no column has ever been written to.
    pub(super) fn is_untouched(&self) -> bool {
        self.columns.is_empty()
    }

    #[inline]
    pub(super) fn at(&self, column: Column) -> &Heights {
        let own = self.rect.contains(column).then(|| self.columns.get(self.rect.index_of(column)));
        own.flatten().unwrap_or(&self.nothing)
    }

    /// `column` must lie in its rectangle.
    #[inline]
    pub(super) fn at_mut(&mut self, column: Column) -> &mut Heights {
        if self.columns.is_empty() {
            self.columns.resize(self.rect.area() as usize, Heights::default());
        }
        &mut self.columns[self.rect.index_of(column)]
    }

    /// Adds as much of a box as lies in its rectangle.
    pub(super) fn add(&mut self, columns: Rect, low: i32, high: i32) {
        columns.intersection(self.rect).columns().for_each(|column| self.at_mut(column).add(low, high));
    }

    /// The columns that have cells, by Z and X.
    pub(super) fn columns(&self) -> impl Iterator<Item = (Column, &Heights)> {
        self.rect.columns().zip(&self.columns).filter(|(_, heights)| !heights.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_agree_with_a_set_of_bits() {
        let of = |bits: u32| {
            let mut heights = Heights::default();
            [3, 0, 5, 1, 4, 2].into_iter().filter(|y| bits >> y & 1 == 1).for_each(|y| heights.add(y, y));
            heights
        };
        for (a, b) in (0..64).flat_map(|a| (0..64).map(move |b| (a, b))) {
            assert_eq!(of(a).iter().map(|y| 1 << y).sum::<u32>(), a);
            assert_eq!(of(a).filtered(&of(b), 1, true), of(a & b >> 1));
            assert_eq!(of(a).filtered(&of(b), -1, false), of(a & !(b << 1)));
            let mut both = of(a);
            both.add_all(&of(b));
            assert_eq!(both, of(a | b));
        }
    }
}
