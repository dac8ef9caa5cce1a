//! One quad for each visible face.
//!
//! A loop over the bits of a row ends at a point that the CPU cannot predict, and most rows hold a
//! few faces. So rows, and then faces, are first written out as lists with no branches.

use super::block::{Block, Masks, SIDE, index};
use super::palette::Palette;
use super::quads::PackedQuad;
use super::simd::Simd;
use tilecraft_grid::Face;

pub(super) struct FaceList {
    rows: Vec<u32>,
    /// A face's index in the block's cells in the upper half, and its packed position in the lower.
    faces: Vec<u32>,
}

impl FaceList {
    pub(super) fn new() -> Self {
        Self { rows: vec![0; SIDE * SIDE + 2 * SIDE], faces: vec![0; SIDE * SIDE * SIDE + 2 * SIDE] }
    }

    #[inline(always)]
    fn list(&mut self, simd: impl Simd, visible: &Masks) -> &[u32] {
        let (rows, faces) = (&mut self.rows[..], &mut self.faces[..]);
        let (mut row_count, mut face_count) = (0, 0);
        for (y, layer) in visible.iter().enumerate() {
            row_count += simd.list_bits(simd.nonzero(layer), (y * SIDE) as u32, &mut rows[row_count..]);
        }
        for row in &rows[..row_count] {
            let (y, z) = (*row as usize / SIDE % SIDE, *row as usize % SIDE);
            let first = index([0, y, z]) << 16 | PackedQuad::position([0, y, z]);
            face_count += simd.list_bits(visible[y][z], first as u32, &mut faces[face_count..]);
        }
        &faces[..face_count]
    }

    #[inline(always)]
    pub(super) fn emit(
        &mut self,
        simd: impl Simd,
        (block, palette): (Block<'_>, &Palette),
        visible: &[Masks; 6],
        out: &mut Vec<PackedQuad>,
    ) {
        for (face, visible) in Face::ALL.into_iter().zip(visible) {
            push_quads(self.list(simd, visible), face, block, palette, out);
        }
    }
}

/// Apart from its caller, this loop has the registers to itself.
#[inline(never)]
fn push_quads(listed: &[u32], face: Face, block: Block<'_>, palette: &Palette, out: &mut Vec<PackedQuad>) {
    let materials = &palette.materials[..];
    out.extend(listed.iter().map(move |&item| {
        let cell = block.cells[item as usize >> 16];
        PackedQuad::new(item & 0xFFFF, face, materials[usize::from(cell)][face.index()])
    }));
}
