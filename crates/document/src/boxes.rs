//! Cells that changed alike, gathered into few boxes.

use super::chunks::{Cell, Dense};
use rustc_hash::FxHashMap;
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize};

/// Boxes of cells, by the two values that the cells have in two worlds.
#[derive(Default)]
pub(crate) struct Patches(FxHashMap<[Option<Cell>; 2], Vec<CellBox>>);

impl Patches {
    /// The cells of a chunk for which `pair` gives the numbers of two values.
    pub(crate) fn in_chunk<const N: usize>(
        dense: &Dense<N>,
        (size, key): (ChunkSize, ChunkKey),
        pair: impl Fn([u32; N]) -> Option<[u32; 2]>,
    ) -> Self {
        let mut runs: FxHashMap<_, Vec<_>> = FxHashMap::default();
        dense.runs(pair, |run, pair| {
            let ends = size.join(key, run.min()).zip(size.join(key, run.max()));
            runs.entry(pair).or_default().extend(ends.map(|(min, max)| CellBox::new(min, max)));
        });
        let values = |pair: [u32; 2]| pair.map(|number| dense.value(number).cloned());
        Self(runs.into_iter().map(|(pair, runs)| (values(pair), joined(runs))).collect())
    }

    pub(crate) fn add(&mut self, other: Self) {
        other.0.into_iter().for_each(|(pair, boxes)| self.0.entry(pair).or_default().extend(boxes));
    }

    /// Each pair of values with its boxes, all in order of place.
    pub(crate) fn finish(self) -> Vec<([Option<Cell>; 2], Vec<CellBox>)> {
        let mut groups: Vec<_> = self.0.into_iter().map(|(pair, boxes)| (pair, joined(boxes))).collect();
        groups.sort_unstable_by_key(|(_, boxes)| boxes.first().map(place));
        groups
    }
}

fn place(area: &CellBox) -> [i32; 3] {
    [area.min().z, area.min().y, area.min().x]
}

/// Joins boxes that share a whole face, along each axis in turn.
fn joined(mut boxes: Vec<CellBox>) -> Vec<CellBox> {
    for axis in [0, 2, 1, 0, 2] {
        let face = |area: &CellBox| {
            let (mut min, mut max) = (area.min().to_array(), area.max().to_array());
            (min[axis], max[axis]) = (0, 0);
            (min, max)
        };
        boxes.sort_unstable_by_key(|area| (face(area), area.min().to_array()[axis]));
        boxes.dedup_by(|next, kept| {
            let touch = kept.max().to_array()[axis].checked_add(1) == Some(next.min().to_array()[axis]);
            let joins = touch && face(kept) == face(next);
            *kept = if joins { kept.union(*next) } else { *kept };
            joins
        });
    }
    boxes.sort_unstable_by_key(place);
    boxes
}
