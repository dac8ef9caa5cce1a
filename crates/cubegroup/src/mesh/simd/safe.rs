//! For any processor: four values at a time, in a `u64`.

use super::{Simd, Square};
use std::array::from_fn;

#[derive(Clone, Copy)]
pub(super) struct Safe;

impl Simd for Safe {
    #[inline(always)]
    fn equal(self, a: &[u16; 32], b: &[u16; 32]) -> u32 {
        const LOW: u64 = 0x7FFF_7FFF_7FFF_7FFF;
        let word = |values: &[u16; 32], i: usize| {
            (0..4).fold(0, |word, lane| word | u64::from(values[4 * i + lane]) << (16 * lane))
        };
        let differences: [u64; 8] = from_fn(|i| word(a, i) ^ word(b, i));
        if differences.iter().fold(0, |any, difference| any | difference) == 0 {
            return u32::MAX;
        }
        let mut differing = 0;
        for (i, difference) in differences.into_iter().enumerate() {
            let high_bits = (((difference & LOW) + LOW) | difference) & !LOW;
            // The multiplication gathers the four high bits at the top.
            differing |= ((high_bits.wrapping_mul(0x2000_4000_8001) >> 60) as u32) << (4 * i);
        }
        !differing
    }

    #[inline(always)]
    fn nonzero(self, words: &[u32; 32]) -> u32 {
        (0..32).fold(0, |mask, i| mask | u32::from(words[i] != 0) << i)
    }

    #[inline(always)]
    fn transpose(self, rows: Square) -> Square {
        from_fn(|row| from_fn(|column| rows[column][row]))
    }
}
