//! Cells that changed alike, gathered into few boxes.

use super::chunks::{Cell, Dense};
use rustc_hash::FxHashMap;
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize};

/// Cells that lie in more boxes than this are only counted, so that two worlds that differ everywhere take little memory.
const MOST_KEPT: usize = 256;

/// Some cells, and the box around them.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub(crate) area: CellBox,
    pub(crate) cells: u128,
}

impl Patch {
    fn of(area: CellBox) -> Self {
        Self { area, cells: area.volume() }
    }

    fn with(self, other: Self) -> Self {
        Self { area: self.area.union(other.area), cells: self.cells + other.cells }
    }
}

#[derive(Default)]
struct Alike {
    boxes: Vec<CellBox>,
    /// Those that are only counted, and the place of the first.
    counted: Option<([i32; 3], Patch)>,
}

impl Alike {
    /// Joins the boxes, and counts them if they are still more than `most`.
    fn settle(&mut self, most: usize) {
        if self.counted.is_none() {
            self.boxes = joined(std::mem::take(&mut self.boxes));
        }
        if self.counted.is_some() || self.boxes.len() > most {
            let own = std::mem::take(&mut self.boxes).into_iter().map(|area| (place(&area), Patch::of(area)));
            self.counted = own.chain(self.counted).reduce(|a, b| (a.0.min(b.0), a.1.with(b.1)));
        }
    }

    fn place(&self) -> Option<[i32; 3]> {
        self.counted.map(|own| own.0).or(self.boxes.first().map(place))
    }
}

/// Cells, by the two values that they have in two worlds.
#[derive(Default)]
pub(crate) struct Patches(FxHashMap<[Option<Cell>; 2], Alike>);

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
        Self(
            runs.into_iter()
                .map(|(pair, runs)| (values(pair), Alike { boxes: joined(runs), counted: None }))
                .collect(),
        )
    }

    /// Takes in those of another chunk.
    pub(crate) fn add(&mut self, chunk: Self) {
        for (pair, Alike { boxes, .. }) in chunk.0 {
            let own = self.0.entry(pair).or_default();
            own.boxes.extend(boxes);
            if own.boxes.len() > 2 * MOST_KEPT {
                own.settle(MOST_KEPT);
            }
        }
    }

    /// Each pair of values with its cells, all in order of place. Those that lie in more than `most` boxes are one patch.
    pub(crate) fn finish(self, most: usize) -> Vec<([Option<Cell>; 2], Vec<Patch>)> {
        let mut groups = Vec::from_iter(self.0);
        groups.iter_mut().for_each(|(_, own)| own.settle(most.min(MOST_KEPT)));
        groups.sort_unstable_by_key(|(_, own)| own.place());
        let patches =
            |own: Alike| own.boxes.into_iter().map(Patch::of).chain(own.counted.map(|own| own.1)).collect();
        groups.into_iter().map(|(pair, own)| (pair, patches(own))).collect()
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
