//! The small mode: arithmetic coding of each row and cell, by what its earlier neighbours hold.
//!
//! A plane is coded in blocks of up to 32 cells a side, which bounds the working memory whatever the
//! chunk's size.

use super::arithmetic::{Decoder, Encoder};
use super::model::{MARGIN, Model, SIDE};
use super::plane::{Budget, Plane, PlaneView, brick_counts};
use tilecraft_grid::{BRICK_CELLS, Brick, ChunkSize};

/// Where a block lies in its chunk.
struct Block {
    /// Its first brick.
    corner: [usize; 3],
    /// In cells.
    size: [usize; 3],
    counts: [usize; 3],
}

impl Block {
    fn all(chunk: ChunkSize) -> impl Iterator<Item = Self> {
        let (cells, counts) = (chunk.to_array().map(|cells| cells as usize), brick_counts(chunk));
        boxed(cells.map(|cells| cells.div_ceil(SIDE))).map(move |at| Self {
            corner: at.map(|at| at * SIDE / 8),
            size: [0, 1, 2].map(|axis| SIDE.min(cells[axis] - at[axis] * SIDE)),
            counts,
        })
    }

    /// The number of each brick in the chunk, and its first cell in the block.
    fn bricks(&self) -> impl Iterator<Item = (usize, [usize; 3])> {
        boxed(self.size.map(|cells| cells.div_ceil(8))).map(|at| {
            let [x, y, z] = [0, 1, 2].map(|axis| self.corner[axis] + at[axis]);
            ((y * self.counts[2] + z) * self.counts[0] + x, at.map(|at| at * 8))
        })
    }
}

/// Every position in a box: x runs fastest, then z, then y.
fn boxed([x, y, z]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..y).flat_map(move |y| (0..z).flat_map(move |z| (0..x).map(move |x| [x, y, z])))
}

/// Appends the plane to `out`, and returns how many bricks of the [`Budget`] it takes.
pub(super) fn encode(plane: &PlaneView<'_>, used: &mut [bool; 256], out: &mut Vec<u8>) -> usize {
    let (mut model, mut cost) = (Model::new(Encoder::new(out), plane.max), 0);
    let mut renumber = |index: u8| {
        used[usize::from(index)] = true;
        plane.renumber[usize::from(index)]
    };
    for block in Block::all(plane.size) {
        let first = block.bricks().map(|(number, _)| plane.bricks[number]).next();
        let uniform = match first {
            Some(Brick::Uniform(index)) => block
                .bricks()
                .all(|(number, _)| plane.bricks[number] == Brick::Uniform(index))
                .then_some(index),
            _ => None,
        };
        if model.uniform(uniform.map(&mut renumber)).is_some() {
            continue;
        }
        for (number, [x, y, z]) in block.bricks() {
            let cells = match plane.bricks[number] {
                Brick::Uniform(index) => [renumber(index); BRICK_CELLS],
                Brick::Mixed(cells) => cells.map(&mut renumber),
            };
            for (i, row) in cells.as_chunks::<8>().0.iter().enumerate() {
                model.rows[(y + i / 8) * SIDE + z + i % 8][MARGIN + x..][..8].copy_from_slice(row);
            }
            cost += 1;
        }
        model.block(block.size);
    }
    model.coder.finish();
    cost
}

pub(super) fn decode(
    bytes: &[u8],
    size: ChunkSize,
    max: u8,
    budget: &mut Budget,
) -> Result<Plane, &'static str> {
    let (mut model, mut plane) = (Model::new(Decoder::new(bytes), max), Plane::new(size));
    for block in Block::all(size) {
        if let Some(index) = model.uniform(None) {
            block.bricks().for_each(|(number, _)| plane.set_uniform(number..number + 1, index));
            continue;
        }
        budget.spend(block.bricks().count())?;
        model.block(block.size);
        for (number, [x, y, z]) in block.bricks() {
            let mut cells = [0; BRICK_CELLS];
            let inside = u64::MAX >> (8 * (x + 8).saturating_sub(block.size[0]));
            for (i, out) in cells.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                if y + i / 8 < block.size[1] && z + i % 8 < block.size[2] {
                    let row = model.rows[(y + i / 8) * SIDE + z + i % 8][MARGIN + x..].as_chunks().0[0];
                    *out = (u64::from_le_bytes(row) & inside).to_le_bytes();
                }
            }
            plane.set(number, &cells);
        }
    }
    Ok(plane)
}
