//! WebAssembly's vectors.
//!
//! Its intrinsics are safe. Each transmute is between integer arrays and vectors of one size.

use super::{Simd, Square};
use std::arch::wasm32::*;
use std::mem::transmute;

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Simd for Portable {
    #[inline(always)]
    fn equal(self, a: &[u16; 32], b: &[u16; 32]) -> u32 {
        // SAFETY: see the module's comment.
        let [a, b] = unsafe { transmute::<[[u16; 32]; 2], [[v128; 4]; 2]>([*a, *b]) };
        let half = |i: usize| i8x16_bitmask(i8x16_narrow_i16x8(u16x8_eq(a[i], b[i]), u16x8_eq(a[i + 1], b[i + 1])));
        u32::from(half(0)) | u32::from(half(2)) << 16
    }

    #[inline(always)]
    fn nonzero(self, words: &[u32; 32]) -> u32 {
        // SAFETY: see the module's comment.
        let [low, high] = unsafe { transmute::<[u32; 32], [[v128; 4]; 2]>(*words) };
        // Narrowing saturates, so only 0 becomes 0.
        let zeros = |[a, b, c, d]: [v128; 4]| {
            let bytes = i8x16_narrow_i16x8(i16x8_narrow_i32x4(a, b), i16x8_narrow_i32x4(c, d));
            u32::from(i8x16_bitmask(u8x16_eq(bytes, u8x16_splat(0))))
        };
        !(zeros(low) | zeros(high) << 16)
    }

    #[inline(always)]
    fn transpose(self, rows: Square) -> Square {
        // SAFETY: see the module's comment.
        let [a, b, c, d] = unsafe { transmute::<Square, [v128; 4]>(rows) };
        let zip = |a, b| [u32x4_shuffle::<0, 4, 1, 5>(a, b), u32x4_shuffle::<2, 6, 3, 7>(a, b)];
        let ([ac_low, ac_high], [bd_low, bd_high]) = (zip(a, c), zip(b, d));
        // SAFETY: see the module's comment.
        unsafe { transmute::<[[v128; 2]; 2], Square>([zip(ac_low, bd_low), zip(ac_high, bd_high)]) }
    }
}
