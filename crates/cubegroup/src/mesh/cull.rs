//! Finds visible faces a row at a time.

use super::block::{Block, Masks, PADDED, SIDE, STRIDES, index, ones};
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
    /// Room for transposed masks, for the faces across x.
    pub(super) across_x: [Masks; 3],
    /// Cubes that hide every face against them.
    pub(super) solid: PaddedMasks,
    /// The same for the border in x.
    pub(super) ends: PaddedMasks,
}

impl Rows {
    pub(super) fn new() -> Box<Self> {
        let (masks, padded) = ([[0; SIDE]; SIDE], [[0; PADDED]; PADDED]);
        Box::new(Self {
            visible: [masks; 6],
            same: [masks; 3],
            across_x: [masks; 3],
            solid: padded,
            ends: padded,
        })
    }

    /// Marks every cell that is not 0 as solid, and returns the highest index.
    #[inline(always)]
    pub(super) fn scan(&mut self, simd: impl Simd, block: Block<'_>) -> u16 {
        const AHEAD: usize = 1024;
        let rows = &block.cells.as_chunks::<PADDED>().0[..(block.size()[1] + 2) * PADDED];
        let (solid, ends) = (self.solid.as_flattened_mut(), self.ends.as_flattened_mut());
        let mut highest = [0; SIDE];
        for ((row, solid), ends) in rows.iter().zip(solid).zip(&mut *ends) {
            simd.prefetch(row.as_ptr().wrapping_add(AHEAD));
            let inside: [u16; SIDE] = *row[1..].first_chunk().expect("a row is longer than its inside");
            for x in 0..SIDE {
                highest[x] = highest[x].max(inside[x]);
            }
            *ends = u32::from(row[0]) | u32::from(row[PADDED - 1]) << 16;
            *solid = simd.equal(&inside, &[0; SIDE]);
        }
        let mut highest = u32::from(highest.into_iter().fold(0, u16::max));
        for (ends, solid) in ends[..rows.len()].iter_mut().zip(self.solid.as_flattened_mut()) {
            let (before, after) = (*ends & 0xFFFF, *ends >> 16);
            highest = highest.max(before).max(after);
            *ends = (u32::from(before != 0) * BEFORE) | (u32::from(after != 0) * AFTER);
            *solid = !*solid;
        }
        highest as u16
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
            let layers = &block.cells[index([0, y, 0])..][..STRIDES[1] + SIDE * PADDED];
            let row = |at: usize| layers[at..].first_chunk().expect("rows lie inside the layers");
            for z in ones(simd.nonzero(&any)) {
                let at = z * PADDED;
                let along_x = simd.equal(row(at), row(at + STRIDES[0]));
                let along_y = simd.equal(row(at), row(at + STRIDES[1]));
                let along_z = simd.equal(row(at), row(at + STRIDES[2]));
                (self.same[0][y][z], self.same[1][y][z], self.same[2][y][z]) = (along_x, along_y, along_z);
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
