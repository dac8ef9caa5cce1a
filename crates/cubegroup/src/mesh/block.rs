//! The unit of meshing: up to 32³ cells and their border, at fixed strides.

use super::Palette;
use tilecraft_grid::{Face, LocalBox, LocalPos};

/// Cells along a block's side, and bits in a row mask.
pub(super) const SIDE: usize = 32;
/// The same with the border.
pub(super) const PADDED: usize = SIDE + 2;
/// From a cell to the next along x, y and z.
pub(super) const STRIDES: [usize; 3] = [1, PADDED * PADDED, PADDED];

/// Palette indices: x runs fastest, then z, then y.
pub(super) type Cells = [u16; PADDED * PADDED * PADDED];

/// A mask for each row of a block's inside, as `[y][z]` with a bit for each x.
pub(super) type Masks = [[u32; SIDE]; SIDE];

pub(super) fn new_cells() -> Box<Cells> {
    vec![0; size_of::<Cells>() / 2].try_into().expect("the length is that of the array")
}

/// Where a position that counts the border as 0 lies in [`Cells`].
#[inline(always)]
pub(super) const fn padded_index([x, y, z]: [usize; 3]) -> usize {
    x + y * STRIDES[1] + z * STRIDES[2]
}

/// Where an inside cell lies in [`Cells`].
#[inline(always)]
pub(super) const fn index([x, y, z]: [usize; 3]) -> usize {
    padded_index([x + 1, y + 1, z + 1])
}

/// The index of the cell across `face`.
#[inline(always)]
pub(super) const fn across(index: usize, face: Face) -> usize {
    if face.is_positive() { index + STRIDES[face.axis()] } else { index - STRIDES[face.axis()] }
}

/// The two axes that a face spans, in the order x, y, z. They are called u and v.
#[inline(always)]
pub(super) const fn plane_axes(face: Face) -> [usize; 2] {
    [[1, 2], [0, 2], [0, 1]][face.axis()]
}

/// A face's corners as `u + 2 * v`, anticlockwise seen from outside.
#[inline(always)]
pub(super) const fn winding(face: Face) -> [usize; 4] {
    if matches!(face, Face::PosX | Face::NegY | Face::PosZ) { [0, 1, 3, 2] } else { [0, 2, 3, 1] }
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub(super) fn ones(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize % SIDE);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    /// Zero beyond the border, where the block is smaller than the array.
    pub(super) cells: &'a Cells,
    /// Which cells of the chunk are its inside.
    pub(super) area: LocalBox,
}

impl<'a> Block<'a> {
    #[inline(always)]
    pub(super) fn size(self) -> [usize; 3] {
        self.area.size().map(|cells| (cells as usize).min(SIDE))
    }

    /// Whether `palette` has every index.
    #[inline(always)]
    pub(super) fn fits(self, palette: &Palette) -> bool {
        usize::from(self.cells.iter().fold(0, |highest, cell| highest.max(*cell))) < palette.entries.len()
    }

    /// The 32 cells from `index` on.
    #[inline(always)]
    pub(super) fn row(self, index: usize) -> &'a [u16; SIDE] {
        self.cells[index..].first_chunk().expect("rows lie inside the array")
    }
}

/// Cuts `area` into blocks along multiples of [`SIDE`], within a chunk that ends at `last`.
pub(crate) fn blocks(area: LocalBox, last: LocalPos) -> impl Iterator<Item = LocalBox> {
    const STEP: u32 = SIDE as u32;
    let [first, end] = [area.min(), area.max()].map(|pos| pos.to_array().map(|v| v / STEP));
    LocalBox::new(first, end).iter().map(move |block| {
        let min = block.to_array().map(|v| v * STEP);
        LocalBox::new(min, last.min_each(min.map(|v| v + STEP - 1).into()))
    })
}
