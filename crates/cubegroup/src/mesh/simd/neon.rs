//! NEON.
//!
//! This is compiled only for targets that have NEON, which is what makes the intrinsics sound. Each transmute is
//! between integer arrays and vectors of one size, whose lanes are in the same order on a little-endian target.

use super::{Simd, Square};
use std::arch::aarch64::*;
use std::mem::transmute;

#[derive(Clone, Copy)]
pub(super) struct Portable;

/// A bit for each of 32 lanes that are all ones or all zeros.
///
/// NEON has no instruction for that. So each lane keeps the bit of its place among eight, and neighbours are added up.
#[inline(always)]
fn mask([a, b, c, d]: [uint16x8_t; 4]) -> u32 {
    // SAFETY: see the module's comment.
    unsafe {
        let places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
        let low = vandq_u8(vuzp1q_u8(vreinterpretq_u8_u16(a), vreinterpretq_u8_u16(b)), places);
        let high = vandq_u8(vuzp1q_u8(vreinterpretq_u8_u16(c), vreinterpretq_u8_u16(d)), places);
        let twos = vpaddq_u8(low, high);
        let fours = vpaddq_u8(twos, twos);
        vgetq_lane_u32::<0>(vreinterpretq_u32_u8(vpaddq_u8(fours, fours)))
    }
}

impl Simd for Portable {
    #[inline(always)]
    fn equal(self, a: &[u16; 32], b: &[u16; 32]) -> u32 {
        // SAFETY: see the module's comment.
        unsafe {
            let [a, b] = transmute::<[[u16; 32]; 2], [[uint16x8_t; 4]; 2]>([*a, *b]);
            mask([vceqq_u16(a[0], b[0]), vceqq_u16(a[1], b[1]), vceqq_u16(a[2], b[2]), vceqq_u16(a[3], b[3])])
        }
    }

    #[inline(always)]
    fn nonzero(self, words: &[u32; 32]) -> u32 {
        // SAFETY: see the module's comment.
        unsafe {
            let eight = |[a, b]: [uint32x4_t; 2]| {
                vuzp1q_u16(vreinterpretq_u16_u32(vtstq_u32(a, a)), vreinterpretq_u16_u32(vtstq_u32(b, b)))
            };
            let [a, b, c, d] = transmute::<[u32; 32], [[uint32x4_t; 2]; 4]>(*words);
            mask([eight(a), eight(b), eight(c), eight(d)])
        }
    }

    #[inline(always)]
    fn transpose(self, rows: Square) -> Square {
        // SAFETY: see the module's comment.
        unsafe {
            let [a, b, c, d] = transmute::<Square, [uint32x4_t; 4]>(rows);
            let (ac_low, ac_high) = (vzip1q_u32(a, c), vzip2q_u32(a, c));
            let (bd_low, bd_high) = (vzip1q_u32(b, d), vzip2q_u32(b, d));
            transmute::<[uint32x4_t; 4], Square>([
                vzip1q_u32(ac_low, bd_low),
                vzip2q_u32(ac_low, bd_low),
                vzip1q_u32(ac_high, bd_high),
                vzip2q_u32(ac_high, bd_high),
            ])
        }
    }
}
