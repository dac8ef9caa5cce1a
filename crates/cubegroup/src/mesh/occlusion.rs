//! Ambient occlusion: how many solid cubes crowd each corner of a face.

use super::block::PADDED;
use super::cull::{AFTER, BEFORE, Rows};
use super::quads::PackedQuad;
use tilecraft_grid::Face;

/// From the 3x3 cells in front of a face, bit `u + 3 * v`, to two bits for each corner `u + 2 * v`.
const CORNERS: [u8; 512] = {
    let mut table = [0; 512];
    let mut i = 0;
    while i < 512 * 4 {
        let (cells, corner) = (i / 4, i % 4);
        let (u, v) = (corner % 2 * 2, corner / 2 * 2);
        let sides = (cells >> (u + 3) & 1) + (cells >> (1 + 3 * v) & 1);
        // Two sides shut the corner, whatever is behind them.
        let level = if sides == 2 { 3 } else { sides + (cells >> (u + 3 * v) & 1) };
        table[cells] |= (level as u8) << (2 * corner);
        i += 1;
    }
    table
};

/// The solid cubes of a block and its border, as `[y][z]` with a bit for each x.
pub(super) struct Occluders([[u64; PADDED]; PADDED]);

impl Occluders {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self([[0; PADDED]; PADDED]))
    }

    #[inline(always)]
    pub(super) fn read(&mut self, rows: &Rows) {
        let sources = rows.solid.as_flattened().iter().zip(rows.ends.as_flattened());
        for (row, (solid, ends)) in self.0.as_flattened_mut().iter_mut().zip(sources) {
            *row = u64::from(ends & BEFORE) | u64::from(*solid) << 1 | u64::from(ends & AFTER) << 2;
        }
    }

    /// Gives each quad the occlusion of its first face, which its others share.
    #[inline(never)]
    pub(super) fn shade(&self, quads: &mut [PackedQuad]) {
        for quad in quads {
            *quad = quad.with_occlusion(self.at(quad.face(), quad.cell()));
        }
    }

    /// The occlusion of `face` of an inside cell: from 0 to 3 for each corner `u + 2 * v`.
    #[inline(always)]
    pub(super) fn at(&self, face: Face, [x, y, z]: [usize; 3]) -> u8 {
        let front = if face.is_positive() { 2 } else { 0 };
        let mut cells = 0;
        for v in 0..3 {
            let three = match face.axis() {
                0 => {
                    let bit = |u: usize| (self.0[y + u][z + v] >> (x + front) & 1) << u;
                    bit(0) | bit(1) | bit(2)
                }
                1 => self.0[y + front][z + v] >> x & 7,
                _ => self.0[y + v][z + front] >> x & 7,
            };
            cells |= three << (3 * v);
        }
        CORNERS[cells as usize % 512]
    }
}
