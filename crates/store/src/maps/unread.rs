//! The parts of a map's index that are still in the file.
//!
//! The index is read in *blocks* of stacks. Until its block is read, any chunk within the file's bounds counts as lacking,
//! and loading one reads the block. A list of keys has one such *stand-in* for each block, so a call that requires what
//! it lists cannot take an unread part for empty. A block that has been edited stays, so every save of a session has the
//! same keys in one that is unread.

use crate::Atlas;
use crate::residency::Origin;
use rustc_hash::FxHashSet;
use tilecraft_brush::{Column, Rect};
use tilecraft_codec::file::FileError;
use tilecraft_grid::{CellBox, ChunkKey, StackKey};

/// A block is this many bits of a stack's key wide.
const BITS: u32 = 4;
/// For more blocks than this, the whole index is read.
const MOST_BLOCKS: u64 = 1024;

/// Stands in for all of the index.
pub(crate) const WHOLE: ChunkKey = ChunkKey::new(i32::MAX, i32::MAX, i32::MAX);

pub(crate) fn block_of(key: ChunkKey) -> StackKey {
    StackKey::new(key.x >> BITS, key.z >> BITS)
}

/// The keys of a block's stacks.
pub(super) fn stacks_of(block: StackKey) -> Rect {
    let low = Column::new(block.x << BITS, block.z << BITS);
    Rect::new(low, low.offset((1 << BITS) - 1, (1 << BITS) - 1))
}

/// Its boxes and rectangles are of keys, and not of cells.
#[derive(Clone, Debug)]
pub(super) struct Unread {
    /// Around the chunks that were stored when the map was opened. All others are known.
    pub(super) bounds: CellBox,
    /// The blocks that have been read, each with whether it has been edited.
    pub(super) read: Atlas<StackKey, bool>,
}

impl Unread {
    pub(super) fn covers(&self, key: ChunkKey) -> bool {
        self.bounds.contains([key.x, key.y, key.z])
    }

    pub(super) fn has(&self, key: ChunkKey) -> bool {
        key == WHOLE || self.covers(key) && self.read.get(block_of(key)).is_none()
    }

    /// The part of `keys` in each block that is unread; `None` if they span too many.
    pub(super) fn parts(&self, keys: CellBox) -> Option<impl Iterator<Item = Rect> + use<'_>> {
        let stacks = keys.intersection(self.bounds).map_or(Rect::EMPTY, Rect::from);
        let [low, high] = [stacks.min(), stacks.max()].map(|corner| [corner.x >> BITS, corner.z >> BITS]);
        let blocks = if stacks.is_empty() { stacks } else { Rect::new(low, high) };
        let unread = blocks
            .columns()
            .map(|own| StackKey::new(own.x, own.z))
            .filter(|own| self.read.get(*own).is_none());
        (blocks.size().iter().product::<u64>() <= MOST_BLOCKS)
            .then(|| unread.map(move |block| stacks_of(block).intersection(stacks)))
    }

    pub(super) fn stand_ins(&self, keys: CellBox) -> impl Iterator<Item = ChunkKey> + use<'_> {
        let (parts, y) = (self.parts(keys), keys.min().y.max(self.bounds.min().y));
        let whole = parts.is_none().then_some(WHOLE);
        parts.into_iter().flatten().map(move |part| ChunkKey::new(part.min().x, y, part.min().z)).chain(whole)
    }
}

/// The part of a load that reads blocks of the index.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    /// `None` for all.
    pub(super) blocks: Option<FxHashSet<StackKey>>,
    /// What they have, once they are read.
    pub(crate) keys: FxHashSet<ChunkKey>,
}

impl Listing {
    /// For chunks whose blocks are unread.
    pub(crate) fn read(origin: &Origin, map: &str, wanted: &[ChunkKey]) -> Result<Self, FileError> {
        let blocks =
            (!wanted.contains(&WHOLE)).then(|| FxHashSet::from_iter(wanted.iter().copied().map(block_of)));
        let mut parts = blocks
            .as_ref()
            .map_or(vec![Rect::EVERYWHERE], |own| own.iter().copied().map(stacks_of).collect());
        let around: Rect = parts.iter().copied().collect();
        // Neighbours are read in one go.
        if around.size().map(|side| side >> BITS).iter().product::<u64>() <= 4 * parts.len() as u64 {
            parts = vec![around];
        }
        let mut keys = FxHashSet::default();
        for part in parts {
            keys.extend(origin.keys(map, part)?);
        }
        Ok(Self { blocks, keys })
    }
}
