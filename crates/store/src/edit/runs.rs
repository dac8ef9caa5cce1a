//! Dividing space so that each part has few enough chunks to be in memory together.

use crate::Store;
use std::collections::BTreeMap;
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize};

/// An edit holds a chunk as it was and as it becomes, and both again by name. Even a noisy one seldom takes half a byte a cell.
const BYTES_PER_CELL: usize = 2;
const FEWEST_CHUNKS: usize = 16;

/// A stack's z and x. Runs follow this order.
type Place = [i32; 2];

const START: Place = [i32::MIN; 2];
const END: Place = [i32::MAX; 2];

/// Stacks that follow one another, by z and then by x.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    start: Place,
    end: Place,
    size: ChunkSize,
}

/// How many chunks a job has in each stack.
#[derive(Default)]
pub(super) struct Census(BTreeMap<Place, usize>);

impl Census {
    pub(super) fn count(&mut self, key: ChunkKey) {
        *self.0.entry([key.z, key.x]).or_default() += 1;
    }

    pub(super) fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// Runs that have about `most_chunks` each, and together cover all of space.
    pub(super) fn runs(self, most_chunks: usize, size: ChunkSize) -> Vec<Run> {
        let (mut runs, mut start, mut chunks) = (Vec::new(), START, 0);
        for (place, count) in self.0 {
            if chunks > 0 && chunks + count > most_chunks {
                runs.push(Run { start, end: place, size });
                (start, chunks) = (place, 0);
            }
            chunks += count;
        }
        runs.push(Run { start, end: END, size });
        runs
    }
}

impl Store {
    /// How many chunks a job should work on at a time to keep to the memory cap. `None` with no cap, and for a replica, which
    /// cannot wait for chunks and would lose some while it asks for the next.
    pub fn chunks_at_a_time(&self) -> Option<usize> {
        let cap = self.memory_cap().filter(|_| self.storage.remote.is_none())?;
        Some((cap / (BYTES_PER_CELL * self.contents.chunk_size().volume())).max(FEWEST_CHUNKS))
    }

    /// All of space, in runs whose chunks in `area` fit under the cap. It counts the open maps, as far as their index is
    /// loaded.
    pub fn runs_over(&self, area: CellBox) -> Vec<Run> {
        let (mut census, most) = (Census::default(), self.chunks_at_a_time());
        for (_, index) in self.contents.maps_in_use().filter(|_| most.is_some()) {
            index.keys_in(area).for_each(|key| census.count(key));
        }
        census.runs(most.unwrap_or(usize::MAX), self.contents.chunk_size())
    }
}

impl Run {
    /// Whether a chunk is in this run or a later one.
    pub(super) fn starts_by(&self, key: ChunkKey) -> bool {
        self.start <= [key.z, key.x]
    }

    /// The parts of a box in it: the rest of a row, whole rows, and the start of a row.
    pub fn parts_of(&self, area: CellBox) -> impl Iterator<Item = CellBox> + use<> {
        let Self { start, end, size } = *self;
        let [[z0, x0], [z1, x1]] = [start, end].map(|place| place.map(i64::from));
        let (low, high) = (i64::from(i32::MIN), 1 << 31);
        // The last run ends with space, also where a chunk is one cell wide.
        let x1 = if end == END { high } else { x1 };
        let rows = match z0 == z1 {
            true => vec![(z0..z0 + 1, x0..x1)],
            false => vec![(z0..z0 + 1, x0..high), (z0 + 1..z1, low..high), (z1..z1 + 1, low..x1)],
        };
        rows.into_iter().filter_map(move |(zs, xs)| {
            let (mut min, mut max) = (area.min().to_array(), area.max().to_array());
            for (axis, stacks) in [(0, xs), (2, zs)] {
                let side = i64::from(size.to_array()[axis]);
                let (first, last) = (
                    (stacks.start * side).max(min[axis].into()),
                    (stacks.end * side - 1).min(max[axis].into()),
                );
                (min[axis], max[axis]) = (first <= last).then_some((first as i32, last as i32))?;
            }
            Some(CellBox::new(min, max))
        })
    }
}
