//! The small mode: arithmetic coding of each row and cell, by what its earlier neighbours hold.
//!
//! A plane is coded in blocks of up to 32 cells a side, which bounds the working memory whatever the
//! chunk's size. The encoder and the decoder run the same code over a [`Coder`].

use super::arithmetic::{Coder, Decoder, Encoder};
use super::model::{Counter, Mixer};
use super::plane::{Budget, Plane, PlaneView, brick_counts};
use tilecraft_grid::{BRICK_CELLS, Brick, ChunkSize};

const SIDE: usize = 32;
/// A row's cells start here. The margins repeat its ends, so that every cell has neighbours.
const MARGIN: usize = 2;
type Row = [u8; SIDE + 2 * MARGIN];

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

/// The rows around the one being coded. One outside the block is replaced by one inside.
struct Around {
    behind: Row,
    behind_twice: Row,
    below: Row,
    below_twice: Row,
    below_behind: Row,
    below_ahead: Row,
    /// Bit 0 at y = 0, and bit 1 at z = 0.
    edge: u32,
}

struct Model<C> {
    coder: C,
    index_bits: u32,
    max: u32,
    rows: Vec<Row>,
    is_uniform: Counter,
    uniform_repeats: Counter,
    last_uniform: u8,
    repeats: Mixer<2>,
    calm: [Counter; 256],
    guesses: Mixer<5>,
    indices: Mixer<3>,
    last_index: u8,
}

impl<C: Coder> Model<C> {
    fn new(coder: C, max: u8) -> Self {
        Self {
            coder,
            index_bits: max.max(1).ilog2() + 1,
            max: max.into(),
            rows: vec![[0; SIDE + 2 * MARGIN]; SIDE * SIDE],
            is_uniform: Counter::NEW,
            uniform_repeats: Counter::NEW,
            last_uniform: 0,
            repeats: Mixer::new([[40000; 4]; 2]),
            calm: [Counter::expecting(63000, 8); 256],
            guesses: Mixer::new([[20000; 4]; 5]),
            indices: Mixer::new([[26000; 4]; 3]),
            last_index: 0,
        }
    }

    /// Codes whether a block's bricks all hold one index, and which.
    fn uniform(&mut self, index: Option<u8>) -> Option<u8> {
        if !self.is_uniform.code(&mut self.coder, index.is_some()) {
            return None;
        }
        if !self.uniform_repeats.code(&mut self.coder, index == Some(self.last_uniform)) {
            self.last_uniform = self.index(index.unwrap_or(0), 0, 0);
        }
        Some(self.last_uniform)
    }

    fn block(&mut self, [width, height, depth]: [usize; 3]) {
        // How each row of the layer below was coded, and then each of this layer.
        let mut ways = [0u32; SIDE + 1];
        for y in 0..height {
            let mut way = 0;
            for z in 0..depth {
                let around = self.around(y, z, depth);
                let mut row = self.rows[y * SIDE + z];
                if C::ENCODES {
                    extend(&mut row, width);
                }
                let context = way | ways[z] << 2 | ways[z + 1] << 4;
                way = self.row(&mut row, width, &around, context);
                (self.rows[y * SIDE + z], ways[z]) = (row, way);
            }
        }
    }

    #[inline(always)]
    fn around(&self, y: usize, z: usize, depth: usize) -> Around {
        let row = |y: usize, z: usize| self.rows[y * SIDE + z];
        let (behind, below) = match (y, z) {
            (0, 0) => ([0; SIDE + 2 * MARGIN], [0; SIDE + 2 * MARGIN]),
            (0, _) => (row(y, z - 1), row(y, z - 1)),
            (_, 0) => (row(y - 1, z), row(y - 1, z)),
            _ => (row(y, z - 1), row(y - 1, z)),
        };
        Around {
            behind,
            below,
            behind_twice: if z > 1 { row(y, z - 2) } else { behind },
            below_twice: if y > 1 { row(y - 2, z) } else { below },
            below_behind: if y > 0 && z > 0 { row(y - 1, z - 1) } else { below },
            below_ahead: if y > 0 && z + 1 < depth { row(y - 1, z + 1) } else { below },
            edge: u32::from(y == 0) | u32::from(z == 0) << 1,
        }
    }

    /// Codes a row. Returns 0 if it repeats the row behind, 1 the row below, 2 both, and 3 neither.
    #[inline(always)]
    fn row(&mut self, row: &mut Row, width: usize, around: &Around, ways: u32) -> u32 {
        let Around { behind, below, .. } = around;
        let same = behind == below;
        let shape = u32::from(same)
            | u32::from(*below == around.below_behind) << 1
            | u32::from(*behind == around.below_behind) << 2
            | around.edge << 3;
        let blank =
            u32::from(*behind == [0; SIDE + 2 * MARGIN]) | u32::from(*below == [0; SIDE + 2 * MARGIN]) << 1;
        // Where the layer below changed along z and the row behind did not change along y, this
        // row most likely changes as the one below did.
        let order = if shape & 6 == 4 { [(below, 1), (behind, 0)] } else { [(behind, 0), (below, 1)] };
        for (rank, (guess, way)) in (0..).zip(order).take(2 - usize::from(same)) {
            let contexts = [rank | shape << 1 | blank << 6, rank | (shape & 7) << 1 | ways << 4];
            if self.repeats.code(&mut self.coder, C::ENCODES && row == guess, 0, contexts) {
                *row = *guess;
                return if same { 2 } else { way };
            }
        }
        row[..MARGIN].fill(behind[MARGIN]);
        for x in MARGIN..MARGIN + width.min(SIDE) {
            row[x] = self.cell(row, x, around);
        }
        extend(row, width);
        3
    }

    #[inline(always)]
    fn cell(&mut self, row: &Row, x: usize, around: &Around) -> u8 {
        let Around { behind, below, .. } = around;
        let (actual, left) = (row[x], row[x - 1]);
        let neighbours = [
            left,
            behind[x],
            below[x],
            behind[x + 1],
            around.below_ahead[x],
            below[x + 1],
            behind[x - 1],
            below[x - 1],
            around.below_behind[x],
            row[x - 2],
            around.behind_twice[x],
            around.below_twice[x],
            behind[x + 2],
        ];
        // Most cells lie among equal neighbours, where one counter does as well as mixing many.
        let calm = neighbours[1..9].iter().all(|neighbour| *neighbour == left);
        if calm && self.calm[usize::from(left)].code(&mut self.coder, actual == left) {
            return left;
        }
        self.unusual_cell(actual, neighbours, calm, around.edge, x)
    }

    /// Offers the neighbours' indices one by one, and spells the index out if none is right.
    #[inline(never)]
    fn unusual_cell(&mut self, actual: u8, neighbours: [u8; 13], calm: bool, edge: u32, x: usize) -> u8 {
        let [left, behind, below] = [0, 1, 2].map(|i| u32::from(neighbours[i]));
        let equal = |to: u8| (0..13).fold(0u32, |mask, i| mask | u32::from(neighbours[i] == to) << i);
        let mut offered = if calm { equal(neighbours[0]) } else { 0 };
        let mut rank = u32::from(calm) * 3;
        // If the cell to the left repeats the one behind it, so most likely does this one.
        let mut next = match () {
            () if calm => offered.trailing_ones(),
            () if neighbours[0] == neighbours[6] => 1,
            () if neighbours[0] == neighbours[7] => 2,
            () => 0,
        };
        while let Some(&guess) = neighbours.get(next as usize) {
            let (mask, index) = (equal(guess), u32::from(guess));
            let contexts = [
                (mask & 0x1FF) << 2 | rank,
                mask << 4 | edge << 2 | rank.min(1) << 1 | u32::from(guess == 0),
                index << 24 | left << 16 | behind << 8 | below,
                index << 16 | (mask & 0x3F) << 2 | rank,
                (x as u32) << 8 | (mask & 0xC7) ^ rank.min(1) << 3,
            ];
            if self.guesses.code(&mut self.coder, actual == guess, 0, contexts) {
                return guess;
            }
            offered |= mask;
            (next, rank) = (offered.trailing_ones(), (rank + 1).min(3));
        }
        self.index(actual, below, left)
    }

    /// Spells out an index, from its top bit down.
    fn index(&mut self, actual: u8, below: u32, left: u32) -> u8 {
        let mut index = 0;
        for bit in (0..self.index_bits).rev() {
            let node = (index | 1 << self.index_bits) >> bit;
            let contexts = [node, node << 16 | below << 8 | left, node << 8 | u32::from(self.last_index)];
            if index | 1 << bit <= self.max
                && self.indices.code(&mut self.coder, actual >> bit & 1 == 1, 0, contexts)
            {
                index |= 1 << bit;
            }
        }
        self.last_index = index as u8;
        self.last_index
    }
}

/// Repeats a row's first cell to its left, and its last to its right.
#[inline(always)]
fn extend(row: &mut Row, width: usize) {
    let (first, last) = (row[MARGIN], row[MARGIN + width - 1]);
    row[..MARGIN].fill(first);
    row[MARGIN + width..].fill(last);
}
