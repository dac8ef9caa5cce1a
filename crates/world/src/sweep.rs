//! Going through a world along Z while only the last two rows of it stay in memory.

use crate::World;
use rustc_hash::FxHashSet;
use tilecraft_grid::ChunkKey;

/// Frees the chunks that were loaded since it began, and no others.
pub(crate) struct Sweep {
    were_loaded: FxHashSet<ChunkKey>,
}

impl Sweep {
    pub(crate) fn begin(world: &World) -> Self {
        Self { were_loaded: world.store().resident().map(|(_, key)| key).collect() }
    }

    /// After the row of patches whose keys have this `z`. The next row's brushes will read that one, so it
    /// stays for one more round.
    pub(crate) fn passed(&self, world: &mut World, z: i32) {
        let (size, behind) =
            (world.chunk_size(), i64::from(z) * i64::from(world.scene().canvas.grid.size.z()));
        world.unload(|key| size.origin(key)[2] < behind && !self.were_loaded.contains(&key));
    }

    pub(crate) fn end(self, world: &mut World) {
        world.unload(|key| !self.were_loaded.contains(&key));
    }
}
