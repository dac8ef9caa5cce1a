//! The fast mode: each row of eight cells as a change to the row behind or below it, in fixed codes.
//!
//! A row is a `u64` with x = 0 in the low byte, so comparing and patching one takes no loop.

use super::bits::{BitReader, BitWriter, PrefixCode};
use super::plane::{Budget, Cells, Plane, PlaneView, brick_counts, brick_total};
use std::hint::select_unpredictable;
use tilecraft_grid::{Brick, ChunkSize};

/// How a row that differs from the one behind it is made. A patch replaces the cells of a mask.
mod op {
    pub(super) const BITS: u32 = 3;
    /// It is one of the recent rows.
    pub(super) const RECENT: u8 = 0;
    /// It is the row below.
    pub(super) const BELOW: u8 = 1;
    /// The row behind, or with 1 added the row below, patched with the last index written.
    pub(super) const LAST: u8 = 2;
    /// Likewise with one new index.
    pub(super) const NEW: u8 = 4;
    /// The row behind, patched from the row below.
    pub(super) const BLEND: u8 = 6;
    /// Either row, patched with an index for each cell.
    pub(super) const EACH: u8 = 7;
}

/// Masks of cells in a row, and of rows in a layer. The fewer runs, the shorter the code.
static MASKS: PrefixCode<256, 1024> = PrefixCode::new({
    let (mut lengths, mut mask) = ([0; 256], 0usize);
    while mask < 256 {
        let (set, runs) = (mask.count_ones(), (mask & !(mask << 1)).count_ones());
        lengths[mask] = match (set, runs) {
            (0 | 1 | 8, _) => 5,
            (2, 1) => 6,
            (_, 1) | (2, _) => 7,
            _ => 10,
        };
        mask += 1;
    }
    lengths
});

/// The bytes of each mask's cells.
static SPREAD: [u64; 256] = {
    let (mut spread, mut i) = ([0; 256], 0);
    while i < 256 * 8 {
        spread[i / 8] |= (((i / 8) >> (i % 8) & 1) as u64 * 0xFF) << (i % 8 * 8);
        i += 1;
    }
    spread
};

const RECENT_BITS: u32 = 5;
const RECENT_ROWS: usize = 1 << RECENT_BITS;

type Layer = [u64; 8];

#[inline(always)]
fn splat(index: u8) -> u64 {
    u64::from(index) * (u64::MAX / 255)
}

/// The mask of the cells in which two rows differ.
#[inline(always)]
fn differing(a: u64, b: u64) -> u8 {
    const LOW: u64 = u64::MAX / 255 * 0x7F;
    let high = ((((a ^ b) & LOW) + LOW) | (a ^ b)) & !LOW;
    (high.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
}

#[inline(always)]
fn row_of(cells: &Cells, y: usize, z: usize) -> u64 {
    u64::from_le_bytes(cells.as_chunks().0[y * 8 + z])
}

/// What lies next to a brick and has been coded already. Outside the chunk all is empty.
struct Surroundings {
    /// The top layer of the brick below.
    below: Layer,
    /// The last row of each layer of the brick behind.
    behind: Option<[u64; 8]>,
}

impl Surroundings {
    #[inline(always)]
    fn of<'a>(number: usize, [x, _, z]: [usize; 3], brick: impl Fn(usize) -> Brick<'a>) -> Self {
        let rows = |number, at: fn(usize) -> (usize, usize)| match brick(number) {
            Brick::Uniform(index) => [splat(index); 8],
            Brick::Mixed(cells) => std::array::from_fn(|i| row_of(cells, at(i).0, at(i).1)),
        };
        Self {
            below: number.checked_sub(x * z).map_or([0; 8], |below| rows(below, |z| (7, z))),
            behind: (number as u32 % (x * z) as u32 >= x as u32).then(|| rows(number - x, |y| (y, 7))),
        }
    }

    /// What stands behind the first row of layer `y`, given the row `below` it.
    #[inline(always)]
    fn behind(&self, y: usize, below: u64) -> u64 {
        self.behind.as_ref().map_or(below, |behind| behind[y])
    }
}

/// What both ends remember.
struct History {
    last: u8,
    /// The extra one takes the rows that are not to be remembered, which saves a branch.
    recent: [u64; RECENT_ROWS + 1],
    next: usize,
}

impl History {
    const NEW: Self = Self { last: 0, recent: [0; RECENT_ROWS + 1], next: 0 };

    #[inline(always)]
    fn remember(&mut self, row: u64, wanted: bool) {
        self.recent[select_unpredictable(wanted, self.next % RECENT_ROWS, RECENT_ROWS)] = row;
        self.next += usize::from(wanted);
    }
}

fn index_bits(max: u8) -> u32 {
    max.max(1).ilog2() + 1
}

/// Appends the plane to `out`, and returns how many bricks of the [`Budget`] it takes.
pub(super) fn encode(plane: &PlaneView<'_>, used: &mut [bool; 256], out: &mut Vec<u8>) -> usize {
    let (bits, index_bits) = (BitWriter::new(out), index_bits(plane.max));
    let mut encoder = Encoder { bits, index_bits, renumber: plane.renumber, used, history: History::NEW };
    let (counts, mut uniform, mut run, mut mixed) = (brick_counts(plane.size), 0, 0, 0);
    for (number, brick) in plane.bricks.iter().enumerate() {
        if matches!(*brick, Brick::Uniform(index) if index == uniform) {
            run += 1;
            continue;
        }
        encoder.bits.gamma(std::mem::take(&mut run) + 1);
        match *brick {
            Brick::Uniform(index) => {
                encoder.bits.put(0, 1);
                encoder.index(index);
                uniform = index;
            }
            Brick::Mixed(cells) => {
                encoder.bits.put(1, 1);
                encoder.brick(cells, &Surroundings::of(number, counts, |number| plane.bricks[number]));
                mixed += 1;
            }
        }
    }
    encoder.bits.gamma(run + 1);
    encoder.bits.finish();
    mixed
}

/// It compares indices only for equality, so its choices do not depend on how they are numbered.
struct Encoder<'a> {
    bits: BitWriter<'a>,
    index_bits: u32,
    renumber: &'a [u8; 256],
    used: &'a mut [bool; 256],
    history: History,
}

impl Encoder<'_> {
    #[inline(always)]
    fn index(&mut self, index: u8) {
        self.used[usize::from(index)] = true;
        self.bits.put(self.renumber[usize::from(index)].into(), self.index_bits);
        self.history.last = index;
    }

    #[inline(always)]
    fn brick(&mut self, cells: &Cells, around: &Surroundings) {
        let mut below = around.below;
        for y in 0..8 {
            let layer: Layer = std::array::from_fn(|z| row_of(cells, y, z));
            if (0..8).fold(0, |differs, z| differs | (layer[z] ^ below[z])) == 0 {
                self.bits.put(0, 1);
                continue;
            }
            let first = around.behind(y, below[0]);
            let behind: Layer = std::array::from_fn(|z| if z == 0 { first } else { layer[z - 1] });
            let mut changed = (0..8).fold(0, |mask, z| mask | u8::from(layer[z] != behind[z]) << z);
            let (code, len) = MASKS.code(changed);
            self.bits.put(1 << len | code, len + 1);
            while changed != 0 {
                let z = changed.trailing_zeros() as usize % 8;
                self.row(layer[z], behind[z], below[z]);
                changed &= changed - 1;
            }
            below = layer;
        }
    }

    #[inline(always)]
    fn row(&mut self, row: u64, behind: u64, below: u64) {
        if row == below {
            return self.bits.put(op::BELOW.into(), op::BITS);
        }
        let (from_behind, from_below) = (differing(row, behind), differing(row, below));
        let not_last = differing(row, splat(self.history.last));
        let first_cell = |mask: u8| (row >> (mask.trailing_zeros() % 8 * 8)) as u8;
        // Each choice is packed as cost, op and mask, so that the least is the cheapest.
        let choice = |op: u8, mask: u8, extra: u32| {
            (MASKS.code(mask).1 + extra) << 16 | u32::from(op) << 8 | u32::from(mask)
        };
        let patch = |base: u8, mask: u8| {
            let one_index = mask & differing(row, splat(first_cell(mask))) == 0;
            let each = choice(op::EACH, mask, 2 * self.index_bits + 5);
            let new = select_unpredictable(one_index, choice(op::NEW + base, mask, self.index_bits), each);
            select_unpredictable(mask & not_last == 0, choice(op::LAST + base, mask, 0), new)
        };
        let blend =
            select_unpredictable(from_behind & from_below == 0, choice(op::BLEND, from_behind, 0), u32::MAX);
        let best = patch(0, from_behind).min(patch(1, from_below)).min(blend);
        let (op, mut mask) = ((best >> 8) as u8, best as u8);

        if best >> 16 > RECENT_BITS
            && let Some(slot) = self.history.recent[..RECENT_ROWS].iter().position(|recent| *recent == row)
        {
            return self.bits.put(u32::from(op::RECENT) << RECENT_BITS | slot as u32, op::BITS + RECENT_BITS);
        }
        self.history.remember(row, true);
        let (code, len) = MASKS.code(mask);
        self.bits.put(u32::from(op) << len | code, op::BITS + len);
        if op == op::EACH {
            self.bits.put((mask != from_behind).into(), 1);
            while mask != 0 {
                let is_new = first_cell(mask) != self.history.last;
                self.bits.put(is_new.into(), 1);
                if is_new {
                    self.index(first_cell(mask));
                }
                mask &= mask - 1;
            }
        } else if op & !1 == op::NEW {
            self.index(first_cell(mask));
        }
    }
}

pub(super) fn decode(
    bytes: &[u8],
    size: ChunkSize,
    max: u8,
    budget: &mut Budget,
) -> Result<Plane, &'static str> {
    const CUT_SHORT: &str = "a chunk's cells are cut short";
    let mut decoder =
        Decoder { bits: BitReader::new(bytes), index_bits: index_bits(max), history: History::NEW };
    let (counts, total, mut plane) = (brick_counts(size), brick_total(size), Plane::new(size));
    let (mut number, mut uniform, mut rows) = (0, 0, [[0; 8]; SCRATCH_ROWS]);
    loop {
        let run = decoder.bits.gamma().ok_or(CUT_SHORT)? - 1;
        if run > (total - number) as u64 {
            return Err("a chunk has too many bricks");
        }
        plane.set_uniform(number..number + run as usize, uniform);
        number += run as usize;
        if number == total {
            return if decoder.bits.bytes_read() <= bytes.len() { Ok(plane) } else { Err(CUT_SHORT) };
        }
        if decoder.bits.take(1) == 0 {
            uniform = decoder.index();
            plane.set_uniform(number..number + 1, uniform);
        } else {
            budget.spend(1)?;
            decoder.brick(&mut rows, &Surroundings::of(number, counts, |number| plane.get(number)));
            plane.set_mixed(number, rows[8..].as_flattened().first_chunk().expect("a brick's rows"));
        }
        number += 1;
    }
}

/// The layer below a brick, the brick, and room for writes that run past its end.
const SCRATCH_ROWS: usize = 8 + 64 + 8;

struct Decoder<'a> {
    bits: BitReader<'a>,
    index_bits: u32,
    history: History,
}

impl Decoder<'_> {
    #[inline(always)]
    fn index(&mut self) -> u8 {
        self.history.last = self.bits.take(self.index_bits) as u8;
        self.history.last
    }

    #[inline(always)]
    fn brick(&mut self, rows: &mut [[u8; 8]; SCRATCH_ROWS], around: &Surroundings) {
        rows[..8].copy_from_slice(&around.below.map(u64::to_le_bytes));
        for y in 0..8 {
            let (below, start) = (8 * y, 8 * y + 8);
            let bits = self.bits.peek();
            if bits >> 63 == 0 {
                self.bits.skip(1);
                rows.copy_within(below..start, start);
                continue;
            }
            let (mut changed, len) = MASKS.symbol(bits << 1);
            self.bits.skip(1 + len);
            // Each row is written eight times over, so that the rows which repeat it cost nothing.
            let mut row = around.behind(y, u64::from_le_bytes(rows[below]));
            rows[start..start + 8].fill(row.to_le_bytes());
            while changed != 0 {
                let z = changed.trailing_zeros() as usize % 8;
                row = self.row(row, u64::from_le_bytes(rows[below + z]));
                rows[start + z..start + z + 8].fill(row.to_le_bytes());
                changed &= changed - 1;
            }
        }
    }

    /// Which op comes next cannot be predicted, so all but the rarest share one path with no branch.
    #[inline(always)]
    fn row(&mut self, behind: u64, below: u64) -> u64 {
        let bits = self.bits.peek();
        let (op, bits) = ((bits >> (64 - op::BITS)) as u8, bits << op::BITS);
        let (mask, mask_len) = MASKS.symbol(bits);
        if op == op::EACH {
            self.bits.skip(op::BITS + mask_len);
            return self.each(mask, behind, below);
        }
        let (patches, is_new) = (op >= op::LAST, op & !1 == op::NEW);
        let other_len = select_unpredictable(op == op::RECENT, RECENT_BITS, 0);
        let patch_len = mask_len + select_unpredictable(is_new, self.index_bits, 0);
        self.bits.skip(op::BITS + select_unpredictable(patches, patch_len, other_len));

        let index = (bits << mask_len >> (64 - self.index_bits)) as u8;
        self.history.last = select_unpredictable(is_new, index, self.history.last);
        let recent = self.history.recent[(bits >> (64 - RECENT_BITS)) as usize];
        let base =
            select_unpredictable(op & 1 == 1, below, select_unpredictable(op == op::RECENT, recent, behind));
        let patch = select_unpredictable(op == op::BLEND, below, splat(self.history.last));
        let row = base ^ ((base ^ patch) & SPREAD[usize::from(select_unpredictable(patches, mask, 0))]);
        self.history.remember(row, patches);
        row
    }

    #[inline(always)]
    fn each(&mut self, mut mask: u8, behind: u64, below: u64) -> u64 {
        let mut row = select_unpredictable(self.bits.take(1) == 1, below, behind);
        while mask != 0 {
            let bits = self.bits.peek();
            let (is_new, index) = (bits >> 63 == 1, (bits << 1 >> (64 - self.index_bits)) as u8);
            self.bits.skip(1 + select_unpredictable(is_new, self.index_bits, 0));
            self.history.last = select_unpredictable(is_new, index, self.history.last);
            row ^= (row ^ splat(self.history.last)) & SPREAD[usize::from(mask & mask.wrapping_neg())];
            mask &= mask - 1;
        }
        self.history.remember(row, true);
        row
    }
}
