//! Worlds whose base cells are computed.

use crate::TileChunk;
use std::ops::RangeInclusive;
use tilecraft_brush::Rect;
use tilecraft_grid::{ChunkKey, ChunkSize, Slot};

/// Computes the base tiles of a [generated world](crate::World::generated), a chunk at a time and on any
/// thread. Each answer must be the same every time, since chunks are freed and made again.
///
/// ```
/// use std::ops::RangeInclusive;
/// use tilecraft::brush::Rect;
/// use tilecraft::grid::Chunk;
/// use tilecraft::*;
///
/// /// One chunk's depth of ground, for ever.
/// struct Plain(Tile);
///
/// impl Generator for Plain {
///     fn heights(&self, _: Rect) -> Option<RangeInclusive<i32>> {
///         Some(-1..=-1)
///     }
///
///     fn generate(&self, _: Slot, _: ChunkKey, size: ChunkSize) -> TileChunk {
///         let mut chunk = TileChunk::new(size);
///         chunk.fill(size.local_box(), Some(&self.0));
///         chunk
///     }
/// }
///
/// let tileset = Tileset::starter();
/// let grass = Tile::new(tileset.kinds().find("grass").unwrap());
/// let mut world = World::generated(Settings::default(), tileset, Plain(grass))?;
/// assert_eq!(world.blocking(|world| world.composed(Slot::Body, [1 << 30, -1, 7]))?, Some(grass));
/// # Ok::<(), WorldError>(())
/// ```
pub trait Generator: Send + Sync + 'static {
    /// The lowest and highest y at which there may be a tile in `columns`; `None` if there is none. Only
    /// the chunks that this touches are generated. It is asked often and on the host's thread, so prefer a
    /// quick, loose answer to a slow, tight one.
    fn heights(&self, columns: Rect) -> Option<RangeInclusive<i32>>;

    /// One slot of one chunk. Its tiles have the kind ids of the world's tileset.
    fn generate(&self, slot: Slot, key: ChunkKey, size: ChunkSize) -> TileChunk;

    /// The slots that it fills; by default only the body.
    fn slots(&self) -> &[Slot] {
        &[Slot::Body]
    }

    /// Only the chunks that touch these columns are generated; by default, all are.
    fn columns(&self) -> Rect {
        Rect::EVERYWHERE
    }
}
