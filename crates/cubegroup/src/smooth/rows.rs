//! A block's cells as masks, one bit for each cell of a row.

use super::cell::{OTHER, SMOOTH, SOLID, SQUARE, STANDS, WATER};
use super::{SIDE, SmoothCell};
use crate::mesh::Simd;
use tilecraft_grid::LocalBox;

/// A block in a slice, which begins at the low corner of its border.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub(super) all: &'a [SmoothCell],
    /// The strides along z and y.
    pub(super) row: usize,
    pub(super) layer: usize,
    /// Its place in its chunk.
    pub(super) area: LocalBox,
}

impl Cells<'_> {
    #[inline(always)]
    pub(super) fn size(self) -> [usize; 3] {
        self.area.size().map(|side| (side as usize).min(SIDE))
    }

    /// The place in the slice of a cell, which is counted from the corner of the border.
    #[inline(always)]
    pub(super) fn index(self, [x, y, z]: [usize; 3]) -> usize {
        y * self.layer + z * self.row + x
    }

    pub(super) fn origin(self) -> [f32; 3] {
        self.area.min().to_array().map(|v| v as f32)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    /// More than half full, or square.
    pub(super) solid: u64,
    pub(super) smooth: u64,
    pub(super) square: u64,
    /// Square, or beneath something.
    pub(super) held: u64,
    pub(super) water: u64,
    stands: u64,
    other: u64,
}

/// By y and z, with the border.
#[derive(Default)]
pub(super) struct Rows(Vec<[Row; SIDE + 2]>);

impl Row {
    #[inline(always)]
    fn of(simd: impl Simd, cells: &[SmoothCell; SIDE + 2]) -> Self {
        let with = |bits: u16| {
            let mut first = [0; SIDE];
            (0..SIDE).for_each(|x| first[x] = cells[x].0 & bits);
            let last = |x: usize| u64::from(cells[x].0 & bits != 0) << x;
            u64::from(simd.above(&first, 0)) | last(SIDE) | last(SIDE + 1)
        };
        let mut row = Self { solid: with(1 << SOLID), smooth: with(1 << SMOOTH), ..Self::default() };
        if with(1 << SQUARE | 1 << OTHER) != 0 {
            (row.square, row.water) = (with(1 << SQUARE), with(1 << WATER));
            (row.stands, row.other) = (with(1 << STANDS), with(1 << OTHER));
        }
        row
    }
}

impl Rows {
    #[inline(always)]
    pub(super) fn read(&mut self, simd: impl Simd, cells: Cells<'_>) {
        self.0.resize(SIDE + 4, [Row::default(); SIDE + 2]);
        let [width, height, depth] = cells.size();
        for y in (1..height + 4).rev() {
            for z in 0..depth + 2 {
                let start = cells.index([0, y, z]);
                let line = &cells.all[start..][..width + 2];
                let mut row = match line.try_into() {
                    Ok(whole) => Row::of(simd, whole),
                    Err(_) => {
                        let mut padded = [SmoothCell::EMPTY; _];
                        padded[..line.len()].copy_from_slice(line);
                        Row::of(simd, &padded)
                    }
                };
                if y < height + 3 {
                    let above = &self.0[y + 1][z];
                    row.square |= row.smooth & above.stands;
                    row.solid |= row.square;
                    row.held = row.square | row.smooth & above.other;
                }
                self.0[y][z] = row;
            }
        }
    }

    #[inline(always)]
    pub(super) fn at(&self, y: usize, z: usize) -> &Row {
        &self.0[y][z]
    }

    /// The corners of one row, at `y` and `z` in the block, that touch a cell with `part`.
    #[inline(always)]
    pub(super) fn touching(&self, y: usize, z: usize, part: impl Fn(&Row) -> u64) -> u64 {
        let [low, high] = [&self.0[y + 1], &self.0[y + 2]];
        let any = part(&low[z]) | part(&low[z + 1]) | part(&high[z]) | part(&high[z + 1]);
        any | any >> 1
    }

    /// Those that lie on the surface, in a block of this width.
    #[inline(always)]
    pub(super) fn on_surface(&self, y: usize, z: usize, width: usize) -> u64 {
        self.touching(y, z, |row| row.solid & row.smooth)
            & self.touching(y, z, |row| !row.solid)
            & ((2 << width) - 1)
    }
}
