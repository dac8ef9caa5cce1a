//! Which neighbouring faces look alike, where comparing their cells does not tell.

use super::block::{Block, Masks, SIDE, index, ones};
use super::occlusion::Occluders;
use super::palette::Palette;
use super::quads::PackedQuad;
use super::simd::Simd;
use tilecraft_grid::Face;

/// The faces of one block that look one way, across axis `AXIS`.
#[derive(Clone, Copy)]
pub(super) struct Faces<'a, S, const AXIS: usize> {
    pub(super) simd: S,
    pub(super) block: Block<'a>,
    pub(super) palette: &'a Palette,
    pub(super) shade: Option<&'a Occluders>,
    pub(super) positive: bool,
}

impl<S: Simd, const AXIS: usize> Faces<'_, S, AXIS> {
    #[inline(always)]
    fn face(self) -> Face {
        Face::on_axis(AXIS, self.positive)
    }

    #[inline(always)]
    fn cell(outer: usize, inner: usize, bit: usize) -> [usize; 3] {
        if AXIS == 0 { [outer, bit, inner] } else { [bit, outer, inner] }
    }

    /// All that tells one face from another: its material and its occlusion.
    #[inline(always)]
    fn look(self, cell: [usize; 3]) -> u32 {
        let material = self.palette.material(self.block.cells[index(cell)], self.face());
        match self.shade {
            Some(occluders) => PackedQuad::look(material, occluders.at(self.face(), cell)),
            None => PackedQuad::look(material, 0),
        }
    }

    /// Marks the visible faces that look like the next along u, and like the next along v. Bits for
    /// other faces are arbitrary. The masks lie as [`merge`](super::merge) describes.
    #[inline(always)]
    pub(super) fn compare_looks(self, visible: &Masks, same_u: &mut Masks, same_v: &mut Masks) {
        let mut last_rows = [[0; SIDE]; SIDE];
        for (outer, layer) in visible.iter().enumerate() {
            for inner in ones(self.simd.nonzero(layer)) {
                let last_row = &mut last_rows[if AXIS == 2 { inner } else { outer }];
                let (mut last, mut like_last, mut like_last_row) = (0, 0, 0);
                for bit in ones(layer[inner]) {
                    let look = self.look(Self::cell(outer, inner, bit));
                    like_last |= u32::from(look == last) << bit;
                    like_last_row |= u32::from(look == last_row[bit]) << bit;
                    (last, last_row[bit]) = (look, look);
                }
                same_u[outer][inner] = like_last >> 1;
                match AXIS {
                    2 if outer > 0 => same_v[outer - 1][inner] = like_last_row,
                    0 | 1 if inner > 0 => same_v[outer][inner - 1] = like_last_row,
                    _ => {}
                }
            }
        }
    }
}
