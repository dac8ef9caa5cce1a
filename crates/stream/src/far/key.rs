//! The squares that far chunks cover.

use tilecraft_grid::{CellBox, ChunkSize, StackKey};

/// Narrower chunks are taken several at a time, so that no far chunk is tiny.
const LEAST_WIDTH: u32 = 32;

/// Names a far chunk: a square of whole stacks, at every height. With chunks 32 cells wide, it is `2^level` stacks wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FarKey {
    /// From 1 to [`MAX_LEVEL`](Self::MAX_LEVEL). It shows one column in `2^level` along each side.
    pub level: u8,
    /// Of the stack at its low corner.
    pub x: i32,
    /// The same.
    pub z: i32,
}

impl FarKey {
    /// The coarsest level.
    pub const MAX_LEVEL: u8 = 8;

    /// How many stacks one of this level has along x and z.
    pub fn stacks(size: ChunkSize, level: u8) -> [i32; 2] {
        [size.x(), size.z()].map(|side| (LEAST_WIDTH.div_ceil(side) as i32) << level.min(Self::MAX_LEVEL))
    }

    /// The one of a level that has a stack.
    pub fn of(size: ChunkSize, level: u8, stack: StackKey) -> Self {
        let [wide, deep] = Self::stacks(size, level);
        let down = |at: i32, side: i32| at.saturating_sub(at.rem_euclid(side));
        Self { level, x: down(stack.x, wide), z: down(stack.z, deep) }
    }

    /// The stack at its low corner.
    pub fn corner(self) -> StackKey {
        StackKey::new(self.x, self.z)
    }

    /// Its columns, as the cells at y = 0; `None` if it reaches past the end of space.
    pub fn columns(self, size: ChunkSize) -> Option<CellBox> {
        let [[x, east], [z, south]] = self.ends(size).map(|[low, end]| [low, end - 1].map(i32::try_from));
        Some(CellBox::new([x.ok()?, 0, z.ok()?], [east.ok()?, 0, south.ok()?]))
    }

    /// Along x and z, its first cell and the first after it.
    pub(super) fn ends(self, size: ChunkSize) -> [[i64; 2]; 2] {
        let [wide, deep] = Self::stacks(size, self.level);
        [(self.x, wide, size.x()), (self.z, deep, size.z())]
            .map(|(low, count, side)| [0, count].map(|by| (i64::from(low) + i64::from(by)) * i64::from(side)))
    }

    /// Itself, and then each larger one that it lies in.
    pub(super) fn lineage(self, size: ChunkSize) -> impl Iterator<Item = Self> {
        (self.level..=Self::MAX_LEVEL).map(move |level| Self::of(size, level, self.corner()))
    }

    pub(super) fn quarters(self, size: ChunkSize) -> [Self; 4] {
        let (level, [wide, deep]) = (self.level - 1, Self::stacks(size, self.level - 1));
        [[0, 0], [wide, 0], [0, deep], [wide, deep]].map(|[dx, dz]| Self {
            level,
            x: self.x.saturating_add(dx),
            z: self.z.saturating_add(dz),
        })
    }
}
