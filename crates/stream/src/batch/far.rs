//! The instances of far chunks, which are made once and never edited.

use super::{Batches, Instance, Spot, new_revision};
use rustc_hash::FxHashMap;
use tilecraft_grid::{KindTable, Loose};

impl Batches {
    /// The instances of a far chunk. Each is given by the low corner of its cell, which need not be a whole number,
    /// and with its [range](Instance::range), if it has one. Blocks are left out.
    pub fn of_far(kinds: &KindTable, all: impl IntoIterator<Item = ([f32; 3], Loose, Option<f32>)>) -> Self {
        // They all share the one spot, which no tile leads to.
        let mut batches = Self { spots: vec![Spot::default()], ..Self::default() };
        let (mut known, revision) = (FxHashMap::default(), new_revision());
        for (cell, loose, range) in all {
            let is_block = || kinds.get(loose.tile().kind()).is_some_and(|kind| kind.block().is_some());
            let part = known
                .entry(loose.tile())
                .or_insert_with(|| if is_block() { None } else { batches.parts(kinds, loose.tile()).pop() });
            let Some(part) = part else { continue };
            let ([x, y, z], half) =
                (loose.offset(), f32::from(loose.scale()) / f32::from(Loose::FULL_SIZE) / 2.0);
            let [x, y, z] = [x, y, z].map(|by| f32::from(by) / Loose::CELL as f32);
            let centre = [cell[0] + 0.5 + x, cell[1] + half + y, cell[2] + 0.5 + z];
            let batch = &mut batches.batches[part.batch as usize];
            batch.instances.push(Instance { centre, ..part.instance }.posed_as(loose).with_range(range));
            batch.owners.push(0);
            batch.grew(revision);
        }
        for batch in &mut batches.batches {
            batch.instances.shrink_to_fit();
            batch.owners.shrink_to_fit();
        }
        batches
    }
}
