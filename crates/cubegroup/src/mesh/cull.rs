//! Finds visible faces a row at a time.

use super::block::{Block, Masks, PADDED, SIDE, STRIDES, padded_index};
use super::simd::Simd;
use tilecraft_grid::Face;

/// A word for each row of a block and its border, as `[y][z]`.
pub(super) type PaddedMasks = [[u32; PADDED]; PADDED];

/// In [`Rows::ends`], the cells just before and after a row.
pub(super) const BEFORE: u32 = 1;
pub(super) const AFTER: u32 = 1 << 31;

/// A block as bits.
#[repr(align(64))]
pub(super) struct Rows {
    /// By face: which faces show.
    pub(super) visible: [Masks; 6],
    /// By axis: which cells equal the next one along it.
    pub(super) same: [Masks; 3],
    /// Cubes that hide every face against them.
    pub(super) solid: PaddedMasks,
    /// The same for the border in x.
    pub(super) ends: PaddedMasks,
}

impl Rows {
    pub(super) fn new() -> Box<Self> {
        let (masks, padded) = ([[0; SIDE]; SIDE], [[0; PADDED]; PADDED]);
        Box::new(Self { visible: [masks; 6], same: [masks; 3], solid: padded, ends: padded })
    }

    /// Marks every cell that is not 0 as solid, fills [`same`](Self::same) if asked to, and returns
    /// the highest index in the block. One pass, since the cells usually come from far in memory.
    #[inline(always)]
    pub(super) fn scan<const SAME: bool>(&mut self, simd: impl Simd, block: Block<'_>) -> u16 {
        let [_, size_y, size_z] = block.size();
        let mut highest = [0; SIDE];
        let mut highest_end = 0;
        for y in 0..size_y + 2 {
            for z in 0..size_z + 2 {
                let at = padded_index([1, y, z]);
                let (before, row, after) = (block.cells[at - 1], block.row(at), block.cells[at + SIDE]);
                for x in 0..SIDE {
                    highest[x] = highest[x].max(row[x]);
                }
                highest_end = highest_end.max(before.max(after));
                self.solid[y][z] = simd.above(row, 0);
                self.ends[y][z] = u32::from(before != 0) * BEFORE + u32::from(after != 0) * AFTER;
                if SAME && y > 0 && z > 0 {
                    // Looking back keeps to cells that are in the cache already.
                    let (y, z) = (y - 1, z - 1);
                    if y < SIDE && z < SIDE {
                        self.same[0][y][z] = simd.equal(row, block.row(at + 1));
                    }
                    if y > 0 && z < SIDE {
                        self.same[1][y - 1][z] = simd.equal(row, block.row(at - STRIDES[1]));
                    }
                    if y < SIDE && z > 0 {
                        self.same[2][y][z - 1] = simd.equal(row, block.row(at - STRIDES[2]));
                    }
                }
            }
        }
        highest.into_iter().fold(highest_end, u16::max)
    }

    /// Shows the faces of the solid cubes, and of those in `also`, that no solid cube hides.
    #[inline(always)]
    pub(super) fn cull(&mut self, block: Block<'_>, also: Option<&Masks>) {
        let [size_x, size_y, size_z] = block.size();
        let mut inside = [0; SIDE];
        inside[..size_z].fill(u32::MAX >> (SIDE - size_x));
        for y in 0..SIDE {
            if y == size_y {
                inside = [0; SIDE];
            }
            let (below, layer, above) = (&self.solid[y], &self.solid[y + 1], &self.solid[y + 2]);
            let also = also.map_or(&[0; SIDE], |also| &also[y]);
            for z in 0..SIDE {
                let (row, ends) = (layer[z + 1], self.ends[y + 1][z + 1]);
                let cubes = (row | also[z]) & inside[z];
                self.visible[Face::NegX.index()][y][z] = cubes & !(row << 1 | ends & BEFORE);
                self.visible[Face::PosX.index()][y][z] = cubes & !(row >> 1 | ends & AFTER);
                self.visible[Face::NegY.index()][y][z] = cubes & !below[z + 1];
                self.visible[Face::PosY.index()][y][z] = cubes & !above[z + 1];
                self.visible[Face::NegZ.index()][y][z] = cubes & !layer[z];
                self.visible[Face::PosZ.index()][y][z] = cubes & !layer[z + 2];
            }
        }
    }
}

/// Turns `[y][z]` with a bit for each x into `[x][z]` with a bit for each y, so that the faces
/// across x lie along bits like the others. The 32 matrices, one for each z, go side by side.
#[inline(always)]
pub(super) fn transpose(masks: &mut Masks) {
    swap_quarters::<16>(masks, 0x0000_FFFF);
    swap_quarters::<8>(masks, 0x00FF_00FF);
    swap_quarters::<4>(masks, 0x0F0F_0F0F);
    swap_quarters::<2>(masks, 0x3333_3333);
    swap_quarters::<1>(masks, 0x5555_5555);
}

/// Swaps the two off-diagonal quarters of every square of side `2 * HALF` along the diagonal.
#[inline(always)]
fn swap_quarters<const HALF: usize>(masks: &mut Masks, low_bits: u32) {
    for square in masks.chunks_exact_mut(2 * HALF) {
        let (upper, lower) = square.split_at_mut(HALF);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            for z in 0..SIDE {
                let differing = (upper[z] >> HALF ^ lower[z]) & low_bits;
                upper[z] ^= differing << HALF;
                lower[z] ^= differing;
            }
        }
    }
}
