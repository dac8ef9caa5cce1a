//! Finds visible faces a row at a time.

use super::block::{Block, Masks, PADDED, SIDE, STRIDES, index, ones};
use super::simd::Simd;
use tilecraft_grid::Face;

/// A word for each row of a block and its border, as `[y][z]`.
pub(super) type PaddedMasks = [[u32; PADDED]; PADDED];

/// In [`Rows::ends`], the cells just before and after a row.
pub(super) const BEFORE: u32 = 1;
pub(super) const AFTER: u32 = 1 << 31;

const STREAM_WORDS: usize = PADDED * PADDED * PADDED / SIDE + 2;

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
    /// A bit for each cell in memory order, and room to read past the last.
    stream: [[u8; 4]; STREAM_WORDS],
}

impl Rows {
    pub(super) fn new() -> Box<Self> {
        let (masks, padded) = ([[0; SIDE]; SIDE], [[0; PADDED]; PADDED]);
        Box::new(Self {
            visible: [masks; 6],
            same: [masks; 3],
            solid: padded,
            ends: padded,
            stream: [[0; 4]; STREAM_WORDS],
        })
    }

    /// Marks every cell that is not 0 as solid, and says whether any index is above `limit`.
    ///
    /// Cells usually come from far in memory, so they are read as one stream, with no regard for
    /// rows, and the rows are cut out of the resulting bits.
    #[inline(always)]
    pub(super) fn scan(&mut self, simd: impl Simd, block: Block<'_>, limit: u16) -> bool {
        const AHEAD: usize = 1024;
        let layers = block.size()[1] + 2;
        let (groups, rest) = block.cells[..layers * STRIDES[1]].as_chunks();
        let mut last = [0; SIDE];
        last[..rest.len()].copy_from_slice(rest);
        let mut above = simd.above(&last, limit);
        for (group, bits) in groups.iter().zip(&mut self.stream) {
            simd.prefetch(group.as_ptr().wrapping_add(AHEAD));
            *bits = simd.above(group, 0).to_le_bytes();
            above |= simd.above(group, limit);
        }
        self.stream[groups.len()] = simd.above(&last, 0).to_le_bytes();

        // Four rows are 17 bytes, so within such a group every shift is a constant.
        let stream = self.stream.as_flattened();
        let rows = self.solid.as_flattened_mut().as_chunks_mut::<4>().0;
        let ends = self.ends.as_flattened_mut().as_chunks_mut::<4>().0;
        for (group, (rows, ends)) in rows.iter_mut().zip(ends).enumerate().take((layers * PADDED).div_ceil(4))
        {
            let bytes = &stream[17 * group..][..20];
            for i in 0..4 {
                let bits = u64::from_le_bytes(*bytes[4 * i..].first_chunk().expect("eight bytes")) >> (2 * i);
                rows[i] = (bits >> 1) as u32;
                ends[i] = bits as u32 & BEFORE | (bits >> 2) as u32 & AFTER;
            }
        }
        above != 0
    }

    /// Fills [`same`](Self::same) for the rows that have a visible face.
    #[inline(always)]
    pub(super) fn compare(&mut self, simd: impl Simd, block: Block<'_>) {
        for y in 0..block.size()[1] {
            let mut any = [0; SIDE];
            for visible in &self.visible {
                for z in 0..SIDE {
                    any[z] |= visible[y][z];
                }
            }
            for z in ones(simd.nonzero(&any)) {
                let at = index([0, y, z]);
                for (same, stride) in self.same.iter_mut().zip(STRIDES) {
                    same[y][z] = simd.equal(block.row(at), block.row(at + stride));
                }
            }
        }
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
