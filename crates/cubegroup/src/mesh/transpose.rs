//! Transposes many matrices of 32x32 bits side by side.

use super::block::SIDE;

/// Bit `b` of `from[a][lane]` becomes bit `a` of `to[b][lane]`.
///
/// A transposition swaps the off-diagonal quarters of ever smaller squares. Several rounds of that are done for each
/// pass over memory, on rows that fit in registers.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "a lane crosses several rows")]
pub(super) fn transpose_bits<const LANES: usize>(from: &[[u32; LANES]; SIDE], to: &mut [[u32; LANES]; SIDE]) {
    for first in 0..8 {
        for lane in 0..LANES {
            let row = |i: usize| from[first + 8 * i][lane];
            let ([a, c], [b, d]) = (swap::<16>(row(0), row(2)), swap::<16>(row(1), row(3)));
            [to[first][lane], to[first + 8][lane]] = swap::<8>(a, b);
            [to[first + 16][lane], to[first + 24][lane]] = swap::<8>(c, d);
        }
    }
    for rows in to.as_chunks_mut::<8>().0 {
        for lane in 0..LANES {
            let four = |i: usize| swap::<4>(rows[i][lane], rows[i + 4][lane]);
            let ([a, e], [b, f], [c, g], [d, h]) = (four(0), four(1), four(2), four(3));
            let ([a, c], [b, d], [e, g], [f, h]) =
                (swap::<2>(a, c), swap::<2>(b, d), swap::<2>(e, g), swap::<2>(f, h));
            [rows[0][lane], rows[1][lane]] = swap::<1>(a, b);
            [rows[2][lane], rows[3][lane]] = swap::<1>(c, d);
            [rows[4][lane], rows[5][lane]] = swap::<1>(e, f);
            [rows[6][lane], rows[7][lane]] = swap::<1>(g, h);
        }
    }
}

/// In each group of `2 * HALF` bits, swaps the high half of `upper` with the low half of `lower`.
#[inline(always)]
fn swap<const HALF: u32>(upper: u32, lower: u32) -> [u32; 2] {
    let differing = (upper >> HALF ^ lower) & (u32::MAX / ((1 << HALF) + 1));
    [upper ^ differing << HALF, lower ^ differing]
}
