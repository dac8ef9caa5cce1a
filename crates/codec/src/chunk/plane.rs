//! A plane: one byte of the palette index of every cell, in bricks.

use tilecraft_grid::{BRICK_CELLS, Brick, ChunkSize};

pub(super) type Cells = [u8; BRICK_CELLS];

/// Bricks along x, y and z.
pub(super) fn brick_counts(size: ChunkSize) -> [usize; 3] {
    size.to_array().map(|cells| cells.div_ceil(8) as usize)
}

pub(super) fn brick_total(size: ChunkSize) -> usize {
    brick_counts(size).into_iter().product()
}

/// A table entry from here up is a uniform brick, whose index is the low byte.
const UNIFORM: u32 = 0xFFFF_FF00;

/// Bricks by number: x runs fastest, then z, then y.
#[derive(Debug)]
pub(super) struct Plane {
    table: Vec<u32>,
    mixed: Vec<Cells>,
}

impl Plane {
    /// All zero.
    pub(super) fn new(size: ChunkSize) -> Self {
        let bricks = brick_total(size);
        Self { table: vec![UNIFORM; bricks], mixed: Vec::with_capacity(bricks.min(64)) }
    }

    #[inline]
    pub(super) fn get(&self, number: usize) -> Brick<'_> {
        let entry = self.table[number];
        self.mixed.get(entry as usize).map_or(Brick::Uniform(entry as u8), Brick::Mixed)
    }

    pub(super) fn bricks(&self) -> impl Iterator<Item = Brick<'_>> + Clone {
        (0..self.table.len()).map(|number| self.get(number))
    }

    #[inline]
    pub(super) fn set_uniform(&mut self, numbers: std::ops::Range<usize>, index: u8) {
        self.table[numbers].fill(UNIFORM | u32::from(index));
    }

    #[inline]
    pub(super) fn set_mixed(&mut self, number: usize, cells: &Cells) {
        self.table[number] = self.mixed.len() as u32;
        self.mixed.extend_from_slice(std::slice::from_ref(cells));
    }

    /// Sets a brick, as uniform if it is.
    pub(super) fn set(&mut self, number: usize, cells: &Cells) {
        if cells[1..] == cells[..BRICK_CELLS - 1] {
            self.set_uniform(number..number + 1, cells[0]);
        } else {
            self.set_mixed(number, cells);
        }
    }
}

/// A plane on its way to an encoder, which applies `renumber` to what it writes. That saves the
/// copy which putting a chunk's own indices in the palette's order would take.
pub(super) struct PlaneView<'a> {
    pub(super) size: ChunkSize,
    pub(super) bricks: &'a [Brick<'a>],
    /// Keeps 0, and keeps the indices in use distinct.
    pub(super) renumber: &'a [u8; 256],
    /// The highest index that `renumber` may give.
    pub(super) max: u8,
}

/// How much decoding a chunk may ask for, in bricks, so that few bytes cannot ask for gigabytes.
/// The encoder pads a chunk until it can afford itself; none of up to 8,192 bricks needs that.
#[derive(Debug)]
pub(super) struct Budget {
    left: usize,
}

impl Budget {
    const FREE: usize = 8192 + 64;
    const PER_BYTE: usize = 8;

    pub(super) fn of(len: usize) -> Self {
        Self { left: len.saturating_mul(Self::PER_BYTE).saturating_add(Self::FREE) }
    }

    /// The shortest chunk that can spend `bricks`.
    pub(super) fn len_for(bricks: usize) -> usize {
        bricks.saturating_sub(Self::FREE).div_ceil(Self::PER_BYTE)
    }

    /// What a plane costs before any of its bricks is mixed.
    pub(super) fn for_table(size: ChunkSize) -> usize {
        brick_total(size) / 128
    }

    #[inline]
    pub(super) fn spend(&mut self, bricks: usize) -> Result<(), &'static str> {
        self.left =
            self.left.checked_sub(bricks).ok_or("the chunk expands further than its length allows")?;
        Ok(())
    }
}
