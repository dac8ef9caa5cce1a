//! Shapes row by row, and the columns in which two shapes differ.

use super::shape::sides;
use crate::{Column, Rect, Selection, Shape};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Shapes are compared row by row only where that takes at most this many looks at a side.
const MOST_WORK: u64 = 1 << 18;

/// A stretch of a row: its first X, and the X after its last.
type Span = [i64; 2];

impl Shape {
    /// Its columns in the row at `z`, from left to right. The spans neither overlap nor touch. The shape must
    /// lie where areas may.
    pub(crate) fn row(&self, z: i32) -> SmallVec<[Span; 4]> {
        let row = Rect::new([i32::MIN, z], [i32::MAX, z]);
        let span = |run: Rect| [run.min().x.into(), i64::from(run.max().x) + 1];
        match self {
            Self::Polygon(outline) => polygon_row(outline, z),
            Self::Cells(selection) => selection.rows(row).map(span).collect(),
            Self::Rect(_) | Self::Circle { .. } => {
                Some(self.bounds_in(row)).filter(|run| !run.is_empty()).map(span).into_iter().collect()
            }
        }
    }

    /// Rectangles that cover every column that is in one of the two shapes but not in the other. Unless the
    /// shapes are huge, they cover no other.
    pub(crate) fn difference(&self, other: &Self) -> Vec<Rect> {
        let suspects = match (self, other) {
            _ if self == other => Vec::new(),
            (Self::Rect(a), Self::Rect(b)) => return a.without(*b).chain(b.without(*a)).collect(),
            (Self::Cells(a), Self::Cells(b)) => runs_only_in(a, b).chain(runs_only_in(b, a)).collect(),
            (Self::Polygon(a), Self::Polygon(b)) if self.bounds().intersects(other.bounds()) => {
                vec![around_unshared_sides(a, b)]
            }
            _ if self.bounds().intersects(other.bounds()) => vec![self.bounds().union(other.bounds())],
            _ => vec![self.bounds(), other.bounds()],
        };
        let side_count =
            |shape: &Self| if let Self::Polygon(outline) = shape { outline.len() as u64 } else { 4 };
        let most_rows = MOST_WORK / (side_count(self) + side_count(other)).max(1);
        let mut found = Vec::new();
        for suspect in suspects {
            if suspect.size()[1] > most_rows {
                found.push(suspect);
                continue;
            }
            for z in suspect.min().z..=suspect.max().z {
                // Each end of a span switches between agreeing and differing.
                let mut ends: SmallVec<[i64; 8]> =
                    self.row(z).into_iter().chain(other.row(z)).flatten().collect();
                ends.sort_unstable();
                let spans = ends.as_chunks().0.iter().filter(|[first, end]| first < end);
                let runs = spans.map(|&[first, end]| Rect::new([first as i32, z], [(end - 1) as i32, z]));
                found.extend(runs.map(|run| run.intersection(suspect)).filter(|run| !run.is_empty()));
            }
        }
        found
    }
}

fn runs_only_in<'a>(own: &'a Selection, other: &'a Selection) -> impl Iterator<Item = Rect> + 'a {
    let runs = own.runs.iter().filter(|run| other.runs.binary_search(run).is_err());
    runs.map(|&(z, first, last)| Rect::new([first, z], [last, z]))
}

/// The sides that two polygons do not share form closed loops, and the polygons agree outside those.
fn around_unshared_sides(a: &[Column], b: &[Column]) -> Rect {
    let mut surplus = FxHashMap::<_, i64>::default();
    for ([from, to], count) in sides(a).map(|side| (side, 1)).chain(sides(b).map(|side| (side, -1))) {
        *surplus.entry((from.min(to), from.max(to))).or_default() += count;
    }
    surplus.into_iter().filter(|(_, count)| *count != 0).map(|((from, to), _)| Rect::new(from, to)).collect()
}

fn polygon_row(outline: &[Column], z: i32) -> SmallVec<[Span; 4]> {
    let (mut spans, mut crossings) = (SmallVec::<[Span; 4]>::new(), SmallVec::<[i64; 8]>::new());
    for [a, b] in sides(outline).filter(|[a, b]| a.z.min(b.z) <= z && z <= a.z.max(b.z)) {
        if a.z == b.z {
            spans.push([a.x.min(b.x).into(), i64::from(a.x.max(b.x)) + 1]);
            continue;
        }
        let (low, high) = if a.z < b.z { (a, b) } else { (b, a) };
        let across = i64::from(z - low.z) * i64::from(high.x - low.x);
        let rows = i64::from(high.z - low.z);
        let x = i64::from(low.x) + across.div_euclid(rows);
        spans.extend((across % rows == 0).then_some([x, x + 1]));
        crossings.extend((z < high.z).then_some(x + 1));
    }
    crossings.sort_unstable();
    spans.extend(crossings.as_chunks().0.iter().copied().filter(|[first, end]| first < end));
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let joins = next[0] <= kept[1];
        if joins {
            kept[1] = kept[1].max(next[1]);
        }
        joins
    });
    spans
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dice;

    #[test]
    fn differences_and_bounds_agree_with_asking_each_column() {
        let mut roll = Dice::new(0, "shapes").roll(0, 0);
        let mut column = || Column::new(roll.below(17) as i32 - 8, roll.below(17) as i32 - 8);
        for round in 0..200 {
            let outline: Vec<_> = (0..3 + round % 5).map(|_| column()).collect();
            let shapes = [
                Shape::Polygon([&outline[1..], &[column()]].concat()),
                Shape::Polygon([&outline[..], &[column()]].concat()),
                Shape::Polygon(outline),
                Shape::rect(column(), column()),
                Shape::circle(column(), round % 7),
                Shape::Cells((0..150).map(|_| column()).collect()),
                Shape::Cells((0..150).map(|_| column()).collect()),
            ];
            let (all, window) = (Rect::new([-15, -15], [15, 15]), Rect::new(column(), column()));
            for (i, a) in shapes.iter().enumerate() {
                let bounds = a.bounds_in(window);
                assert!(window.columns().all(|c| !a.contains(c) || bounds.contains(c)), "{a} in {window:?}");
                for b in &shapes[..i] {
                    let found: Selection = a.difference(b).into_iter().flat_map(Rect::columns).collect();
                    let differing = all.columns().filter(|c| a.contains(*c) != b.contains(*c));
                    assert_eq!(found, differing.collect(), "{a} and {b}");
                }
            }
        }
    }
}
