//! A block's cells as masks, one bit for each cell of a row.

use super::cell::{OTHER, SMOOTH, SOLID, SQUARE, STANDS, WATER};
use super::{SIDE, SmoothCell};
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

const LANES: u64 = 0x0001_0001_0001_0001;

#[inline(always)]
fn word([a, b, c, d]: &[SmoothCell; 4]) -> u64 {
    u64::from(a.0) | u64::from(b.0) << 16 | u64::from(c.0) << 32 | u64::from(d.0) << 48
}

/// One bit of each cell. A product gathers those of four cells at once.
#[inline(always)]
fn plane(cells: &[SmoothCell], bit: u32) -> u64 {
    let (fours, rest) = cells.as_chunks();
    let last = rest.iter().rfold(0, |mask, cell| mask << 1 | u64::from(cell.has(bit)));
    fours.iter().rfold(last, |mask, four| {
        mask << 4 | (word(four) >> bit & LANES).wrapping_mul(0x1000_2000_4000_8000) >> 60
    })
}

impl Row {
    #[inline(always)]
    fn of(cells: &[SmoothCell]) -> Self {
        let (any, all) = cells.iter().fold((0, u16::MAX), |(any, all), cell| (any | cell.0, all & cell.0));
        let plane = |bit: u32| match (any ^ all) >> bit & 1 {
            0 => u64::from(all >> bit & 1) * ((1 << cells.len()) - 1),
            _ => plane(cells, bit),
        };
        let plain = Self { solid: plane(SOLID), smooth: plane(SMOOTH), ..Self::default() };
        if any & (1 << SQUARE | 1 << OTHER) == 0 {
            return plain;
        }
        Self {
            square: plane(SQUARE),
            water: plane(WATER),
            stands: plane(STANDS),
            other: plane(OTHER),
            ..plain
        }
    }
}

impl Rows {
    pub(super) fn read(&mut self, cells: Cells<'_>) {
        self.0.resize(SIDE + 4, [Row::default(); SIDE + 2]);
        let [width, height, depth] = cells.size();
        for y in (1..height + 4).rev() {
            for z in 0..depth + 2 {
                let start = cells.index([0, y, z]);
                // A whole row has a length that the compiler knows.
                let mut row = match width {
                    SIDE => Row::of(&cells.all[start..][..SIDE + 2]),
                    _ => Row::of(&cells.all[start..][..width + 2]),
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
