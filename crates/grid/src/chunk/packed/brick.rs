//! Operations on one brick: 8x8x8 one-byte palette indices, x fastest, then z, then y.

use crate::{LocalBox, LocalPos};

/// Cells along each side of a brick.
pub const BRICK_SIDE: u32 = 8;
/// Cells in a brick.
pub const BRICK_CELLS: usize = 512;

pub(super) type Cells = [u8; BRICK_CELLS];

/// A brick full of each index, so that reading need not branch on whether a brick is uniform.
pub(super) static UNIFORM: [Cells; 256] = {
    let mut bricks = [[0; BRICK_CELLS]; 256];
    let mut index = 0;
    while index < 256 {
        bricks[index] = [index as u8; BRICK_CELLS];
        index += 1;
    }
    bricks
};

/// Multiplying a byte by this repeats it along a row.
const EACH_BYTE: u64 = u64::MAX / 255;

/// Where a cell of the chunk lies within its brick.
#[inline(always)]
pub(super) fn offset(pos: LocalPos) -> usize {
    ((pos.y & 7) << 6 | (pos.z & 7) << 3 | pos.x & 7) as usize
}

/// The eight cells of the row that holds `offset`, with x = 0 in the low byte.
#[inline(always)]
fn row(cells: &Cells, offset: usize) -> u64 {
    u64::from_le_bytes(cells.as_chunks().0[offset / 8 % 64])
}

#[inline]
pub(super) fn layer_is_all(layer: &[u8; 64], index: u8) -> bool {
    let all = EACH_BYTE * u64::from(index);
    layer.as_chunks().0.iter().fold(0, |differs, &row| differs | (u64::from_le_bytes(row) ^ all)) == 0
}

#[inline]
pub(super) fn is_all(cells: &Cells, index: u8) -> bool {
    cells[0] == index
        && cells[BRICK_CELLS - 1] == index
        && cells.as_chunks().0.iter().all(|layer| layer_is_all(layer, index))
}

pub(super) fn count_filled(cells: &Cells) -> usize {
    // A sum that fits a byte is made in vectors of bytes.
    let count = |part: &[u8; 128]| part.iter().map(|&index| u8::from(index != 0)).sum::<u8>();
    cells.as_chunks().0.iter().map(|part| usize::from(count(part))).sum()
}

pub(super) fn highest(cells: &Cells) -> u8 {
    cells.iter().fold(0, |highest, &index| index.max(highest))
}

/// For x and for z, and each count up to a brick's side: a layer with all bits set in the cells below that count.
static BELOW: [[[u8; 64]; 9]; 2] = {
    let mut masks = [[[0; 64]; 9]; 2];
    let mut i = 0;
    while i < 9 * 64 {
        let (count, cell) = (i / 64, i % 64);
        masks[0][count][cell] = if cell % 8 < count { u8::MAX } else { 0 };
        masks[1][count][cell] = if cell / 8 < count { u8::MAX } else { 0 };
        i += 1;
    }
    masks
};

/// Sets `part`, a box within one brick, to `index`, and returns how many of its cells were empty.
#[inline]
pub(super) fn fill(cells: &mut Cells, part: LocalBox, index: u8) -> usize {
    let within = |pos: LocalPos| [pos.x as usize % 8, pos.y as usize % 8, pos.z as usize % 8];
    let (min, max) = (within(part.min()), within(part.max()));
    let (before_x, to_x) = (&BELOW[0][min[0]], &BELOW[0][max[0] + 1]);
    let (before_z, to_z) = (&BELOW[1][min[2]], &BELOW[1][max[2] + 1]);
    let mut mask = [0; 64];
    for i in 0..64 {
        mask[i] = (to_x[i] ^ before_x[i]) & (to_z[i] ^ before_z[i]);
    }
    let mut empty = [0u8; 64];
    for layer in &mut cells.as_chunks_mut::<64>().0[min[1]..=max[1]] {
        for i in 0..64 {
            empty[i] += u8::from(layer[i] == 0);
            layer[i] = layer[i] & !mask[i] | index & mask[i];
        }
    }
    // Each byte counts 8 at most, so eight rows of them add up without a carry.
    let word = |layer: &[u8; 64], z: usize| u64::from_le_bytes(layer.as_chunks().0[z]);
    let columns: u64 = (0..8).map(|z| word(&empty, z) & word(&mask, z)).sum();
    let pairs = (columns & 0x00FF_00FF_00FF_00FF) + (columns >> 8 & 0x00FF_00FF_00FF_00FF);
    (pairs.wrapping_mul(0x0001_0001_0001_0001) >> 48) as usize
}

/// Covers the filled cells of `part`, a box within one brick, with whole layers and runs along x.
#[inline]
pub(super) fn for_each_span(cells: &Cells, part: LocalBox, mut visit: impl FnMut(LocalBox, u8)) {
    let (min, max) = (part.min(), part.max());
    let [xs, ys, zs] = part.ranges();
    for y in ys {
        let layer = &cells.as_chunks().0[y as usize % 8];
        if layer_is_all(layer, layer[0]) {
            if layer[0] != 0 {
                visit(LocalBox::ordered(LocalPos { y, ..min }, LocalPos { y, ..max }), layer[0]);
            }
            continue;
        }
        for z in zs.clone() {
            let mut rest = row(cells, offset(LocalPos::new(0, y, z))) >> (min.x % 8 * 8);
            let mut x = xs.start;
            while rest != 0 && x < xs.end {
                let index = rest as u8;
                let run = ((rest ^ (EACH_BYTE * u64::from(index))).trailing_zeros() / 8).min(xs.end - x);
                if index != 0 {
                    visit(LocalBox::ordered(LocalPos::new(x, y, z), LocalPos::new(x + run - 1, y, z)), index);
                }
                x += run;
                rest = rest.unbounded_shr(run * 8);
            }
        }
    }
}

/// A bit for each cell of a layer that is not empty.
#[inline(always)]
fn filled_bits(layer: &[u8; 64]) -> u64 {
    const LOW_BITS: u64 = EACH_BYTE * 0x7F;
    (0..).zip(layer.as_chunks().0).fold(0, |bits, (z, &row)| {
        let row = u64::from_le_bytes(row);
        let high_bits = (((row & LOW_BITS) + LOW_BITS) | row) & !LOW_BITS;
        // The multiplication gathers the eight high bits in the top byte.
        bits | ((high_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * z)
    })
}

/// Folds over the filled cells of `part`, a box within one brick. It branches once a layer, not once a run.
#[inline(always)]
pub(super) fn fold_cells<'a, T, B>(
    cells: &Cells,
    part: LocalBox,
    palette: &'a [Option<T>],
    mut sum: B,
    add: &mut impl FnMut(B, LocalPos, &'a T) -> B,
) -> B {
    let (min, max) = (part.min(), part.max());
    let along_x = (0xFF << (min.x % 8)) & (0xFF >> (7 - max.x % 8));
    let wanted = (EACH_BYTE * along_x) & (u64::MAX << (min.z % 8 * 8)) & (u64::MAX >> (56 - max.z % 8 * 8));
    let [x, z] = [min.x & !7, min.z & !7];
    for y in min.y..max.y + 1 {
        let layer = &cells.as_chunks().0[y as usize % 8];
        if wanted == u64::MAX && layer_is_all(layer, layer[0]) {
            if let Some(value) = &palette[usize::from(layer[0])] {
                for dz in 0..8 {
                    for dx in 0..8 {
                        sum = add(sum, LocalPos::new(x + dx, y, z + dz), value);
                    }
                }
            }
            continue;
        }
        let mut left = filled_bits(layer) & wanted;
        while left != 0 {
            let i = left.trailing_zeros();
            left &= left - 1;
            if let Some(value) = &palette[usize::from(layer[i as usize % 64])] {
                sum = add(sum, LocalPos::new(x | i & 7, y, z | i >> 3), value);
            }
        }
    }
    sum
}
