//! The world at one moment, for any thread.

use crate::compose::{Canvas, Scene};
use crate::{ComposedChunk, TileChunk, WorldError};
use std::fmt;
use std::sync::Arc;
use tilecraft_grid::{CellPos, ChunkKey, ChunkSize, Slot, Tile};
use tilecraft_store::Contents;

/// A [`World`](crate::World) at one moment, with the same reads. It is cheap to take and to clone, any number of
/// threads can read it at once, and it stays as it was while the world is edited.
///
/// ```
/// use tilecraft::{Slot, World, script};
///
/// let mut world = World::new();
/// script::run_blocking(&mut world, "fill 0,0,0 20,0,9 grass\npath main road 0,4 20,4")?;
/// let view = world.view();
/// let worker = std::thread::spawn(move || view.composed(Slot::Body, [10, 1, 4]));
///
/// world.edit_brushes(|edit| edit.remove("main"))?;
/// assert_eq!(world.composed(Slot::Body, [10, 1, 4])?, None);
/// assert!(worker.join().unwrap()?.is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// It loads nothing. Where it fails with [`WorldError::NotLoaded`], [load](crate::World::load_blocking) those chunks
/// in the world and take another view. It keeps its chunks in memory, whatever the world's cap, until it is dropped.
#[derive(Clone)]
pub struct WorldView {
    contents: Arc<Contents>,
    canvas: Arc<Canvas>,
}

impl WorldView {
    pub(crate) fn new(contents: Arc<Contents>, canvas: Arc<Canvas>) -> Self {
        Self { contents, canvas }
    }

    #[inline(always)]
    pub(crate) fn scene(&self) -> Scene<'_> {
        Scene { contents: &self.contents, canvas: &self.canvas }
    }
}

impl AsRef<Contents> for WorldView {
    fn as_ref(&self) -> &Contents {
        &self.contents
    }
}

impl fmt::Debug for WorldView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WorldView").field(&self.contents).finish()
    }
}

/// Reads a world or a view, and remembers the chunk that it read last. Each thread makes its own.
#[derive(Clone)]
pub struct WorldCursor<'a> {
    scene: Scene<'a>,
    size: ChunkSize,
    composed: Option<(ChunkKey, &'a ComposedChunk)>,
    base: Option<(ChunkKey, Slot, Option<&'a TileChunk>)>,
}

impl<'a> WorldCursor<'a> {
    pub(crate) fn new(scene: Scene<'a>) -> Self {
        Self { scene, size: scene.contents.chunk_size(), composed: None, base: None }
    }

    /// One tile as it is seen.
    ///
    /// # Errors
    /// As for [`WorldView::compose`].
    #[inline(always)]
    pub fn composed(&mut self, slot: Slot, pos: impl Into<CellPos>) -> Result<Option<Tile>, WorldError> {
        let (key, local) = self.size.split(pos.into());
        let chunk = match self.composed {
            Some((own, chunk)) if own == key => chunk,
            _ => self.composed.insert((key, &self.scene.seen(key)?.tiles)).1,
        };
        Ok(chunk.tile(slot, local))
    }

    /// One base tile. Brushes have no part in it.
    ///
    /// # Errors
    /// As for [`WorldView::get`].
    #[inline(always)]
    pub fn get(&mut self, slot: Slot, pos: impl Into<CellPos>) -> Result<Option<Tile>, WorldError> {
        let (key, local) = self.size.split(pos.into());
        let chunk = match self.base {
            Some((own, own_slot, chunk)) if own == key && own_slot == slot => chunk,
            _ => self.base.insert((key, slot, self.scene.contents.chunk(slot, key)?.map(|chunk| &**chunk))).2,
        };
        Ok(chunk.and_then(|chunk| *chunk.cell(local)))
    }
}

impl fmt::Debug for WorldCursor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldCursor").finish_non_exhaustive()
    }
}
