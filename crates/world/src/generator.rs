//! Worlds whose base cells are computed.

use crate::{TileChunk, Transaction, World, WorldError, parallel};
use std::ops::RangeInclusive;
use tilecraft_brush::Rect;
use tilecraft_grid::{ChunkKey, ChunkSize, Map, Slot};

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

/// How many stacks are generated, and written, at a time.
const STACKS_AT_ONCE: usize = 64;
const MOST_STACKS: u128 = 1 << 24;

impl World {
    /// Writes all that a generator makes into the base cells, a few chunks at a time, so that under a
    /// [memory cap](Self::set_memory_cap) it may be more than fits. `progress` hears how many stacks of
    /// chunks are done, and of how many.
    ///
    /// # Errors
    /// If the generator covers more than 16 million stacks, or an edit fails. What was written stays.
    pub fn generate_blocking(
        &mut self,
        generator: &impl Generator,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<(), WorldError> {
        let (size, columns) = (self.chunk_size(), generator.columns());
        let flat = |column: tilecraft_brush::Column| column.at(0);
        let total =
            size.count_keys_in(tilecraft_grid::CellBox::new(flat(columns.min()), flat(columns.max())));
        if !columns.is_empty() && total > MOST_STACKS {
            return Err(WorldError::Boundless);
        }
        let (mut stacks, mut done) = (columns.stacks(size), 0);
        while let group @ [_, ..] = &Vec::from_iter(stacks.by_ref().take(STACKS_AT_ONCE))[..] {
            let key_y = |y: i32| size.key_of([0, y, 0].into()).y;
            let heights = group.iter().filter_map(|stack| {
                Some((stack, generator.heights(Rect::of_stack(*stack, size).intersection(columns))?))
            });
            let keys =
                heights.flat_map(|(stack, ys)| (key_y(*ys.start())..=key_y(*ys.end())).map(|y| stack.at(y)));
            let (keys, mut transaction) = (Vec::from_iter(keys), Transaction::new());
            for &slot in generator.slots() {
                let mut cells = Map::new(size);
                for (key, chunk) in parallel::map(&keys, |&key| (key, generator.generate(slot, key, size))) {
                    cells.insert_chunk(key, chunk)?;
                }
                transaction = transaction.overlay(slot, cells);
            }
            self.apply_blocking(&transaction)?;
            done += group.len() as u64;
            progress(done, total as u64);
        }
        Ok(())
    }
}
