//! All that is seen in some columns.

use super::sorted;
use crate::{ComposedChunk, WorldError, WorldView};
use tilecraft_brush::Rect;
use tilecraft_grid::ChunkKey;

impl WorldView {
    /// Every chunk that may show something in these columns, at any height, as it is seen. They are sorted by key. It
    /// costs as much as the stacks that the columns touch.
    ///
    /// # Errors
    /// As for [`compose`](Self::compose).
    pub fn compose_columns(&self, columns: Rect) -> Result<Vec<(ChunkKey, ComposedChunk)>, WorldError> {
        let (scene, stacks) = (self.scene(), Vec::from_iter(columns.stacks(self.chunk_size())));
        let (stored, grid) = (scene.in_stacks(&stacks), scene.canvas.grid);
        let patches = sorted(stacks.iter().map(|stack| grid.key_of(stack.at(0))));
        if stored.iter().any(|need| scene.contents.lacks(*need)) {
            // This also asks for what the brushes will read.
            scene.require_columns(&Vec::from_iter(patches.iter().map(|patch| grid.columns(*patch))))?;
        }
        if patches.iter().any(|patch| scene.canvas.patch(*patch).is_none()) {
            scene.paint(&patches)?;
        }
        let painted = patches.iter().filter_map(|patch| scene.canvas.patch(*patch));
        let painted =
            painted.flat_map(|patch| patch.overlay.chunks()).filter(|key| stacks.contains(&(*key).into()));
        let mut keys =
            Vec::from_iter(stored.iter().filter(|need| need.0.has_tiles()).map(|need| need.1).chain(painted));
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().map(|key| Ok((key, self.compose(key)?))).collect()
    }
}
