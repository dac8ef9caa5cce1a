//! SSE2, AVX2 and AVX-512.
//!
//! Every x86-64 has SSE2. An `Avx2` or `Avx512` exists only inside the function that enables its features, which is what
//! makes their methods sound. Each transmute is between integer arrays and vectors of one size.

use super::{BOTH_HALVES, Kernel, Simd, Square};
use std::arch::x86_64::*;
use std::mem::transmute;

pub(super) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

pub(super) fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn run_avx2<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Avx2)
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt,avx512f,avx512bw,avx512vl")]
pub(super) fn run_avx512<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Avx512)
}

#[inline(always)]
fn prefetch(address: *const u16) {
    // SAFETY: a prefetch never faults or reads.
    unsafe { _mm_prefetch(address.cast(), _MM_HINT_T0) };
}

/// SSE2. It has just the operations that the other processors' `Portable` has, so that its times stand for theirs.
#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Simd for Portable {
    #[inline(always)]
    fn equal(self, a: &[u16; 32], b: &[u16; 32]) -> u32 {
        // SAFETY: see the module's comment.
        unsafe {
            let [a, b] = transmute::<[[u16; 32]; 2], [[__m128i; 4]; 2]>([*a, *b]);
            let low = _mm_packs_epi16(_mm_cmpeq_epi16(a[0], b[0]), _mm_cmpeq_epi16(a[1], b[1]));
            let high = _mm_packs_epi16(_mm_cmpeq_epi16(a[2], b[2]), _mm_cmpeq_epi16(a[3], b[3]));
            _mm_movemask_epi8(low) as u32 | (_mm_movemask_epi8(high) as u32) << 16
        }
    }

    #[inline(always)]
    fn nonzero(self, words: &[u32; 32]) -> u32 {
        let mut zero = 0;
        // SAFETY: see the module's comment.
        unsafe {
            for (half, [a, b, c, d]) in transmute::<[u32; 32], [[__m128i; 4]; 2]>(*words).into_iter().enumerate() {
                // Packing saturates, so only 0 becomes 0.
                let bytes = _mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d));
                zero |= (_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) as u32) << (16 * half);
            }
        }
        !zero
    }

    #[inline(always)]
    fn transpose(self, rows: Square) -> Square {
        // SAFETY: see the module's comment.
        unsafe {
            let [a, b, c, d] = transmute::<Square, [__m128i; 4]>(rows);
            let (ab_low, ab_high) = (_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b));
            let (cd_low, cd_high) = (_mm_unpacklo_epi32(c, d), _mm_unpackhi_epi32(c, d));
            transmute::<[__m128i; 4], Square>([
                _mm_unpacklo_epi64(ab_low, cd_low),
                _mm_unpackhi_epi64(ab_low, cd_low),
                _mm_unpacklo_epi64(ab_high, cd_high),
                _mm_unpackhi_epi64(ab_high, cd_high),
            ])
        }
    }
}

#[derive(Clone, Copy)]
struct Avx2;

impl Avx2 {
    #[inline(always)]
    fn equal_lanes(self, [a0, a1]: [__m256i; 2], [b0, b1]: [__m256i; 2]) -> u32 {
        // SAFETY: see the module's comment.
        unsafe {
            // Packing interleaves the two vectors' halves; the permutation puts them back.
            let bytes = _mm256_packs_epi16(_mm256_cmpeq_epi16(a0, b0), _mm256_cmpeq_epi16(a1, b1));
            _mm256_movemask_epi8(_mm256_permute4x64_epi64(bytes, 0b11_01_10_00)) as u32
        }
    }

    #[inline(always)]
    fn load(self, values: &[u16; 32]) -> [__m256i; 2] {
        // SAFETY: see the module's comment.
        unsafe { transmute(*values) }
    }
}

impl Simd for Avx2 {
    #[inline(always)]
    fn prefetch(self, address: *const u16) {
        prefetch(address);
    }

    #[inline(always)]
    fn transpose(self, rows: Square) -> Square {
        Portable.transpose(rows)
    }

    #[inline(always)]
    fn equal(self, a: &[u16; 32], b: &[u16; 32]) -> u32 {
        self.equal_lanes(self.load(a), self.load(b))
    }

    #[inline(always)]
    fn above(self, values: &[u16; 32], limit: u16) -> u32 {
        let ([low, high], [limit, _]) = (self.load(values), self.load(&[limit; 32]));
        // SAFETY: see the module's comment.
        let excess = unsafe { [_mm256_subs_epu16(low, limit), _mm256_subs_epu16(high, limit)] };
        !self.equal_lanes(excess, self.load(&[0; 32]))
    }

    #[inline(always)]
    fn nonzero(self, words: &[u32; 32]) -> u32 {
        // SAFETY: see the module's comment.
        unsafe {
            // Packing saturates, so only 0 becomes 0.
            let [a, b, c, d] = transmute::<[u32; 32], [__m256i; 4]>(*words);
            let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
            let in_order = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
            !_mm256_movemask_epi8(_mm256_cmpeq_epi8(in_order, _mm256_setzero_si256())) as u32
        }
    }
}

#[derive(Clone, Copy)]
struct Avx512;

impl Avx512 {
    #[inline(always)]
    fn load(self, values: &[u16; 32]) -> __m512i {
        // SAFETY: see the module's comment.
        unsafe { transmute(*values) }
    }
}

impl Simd for Avx512 {
    #[inline(always)]
    fn prefetch(self, address: *const u16) {
        prefetch(address);
    }

    #[inline(always)]
    fn transpose(self, rows: Square) -> Square {
        Portable.transpose(rows)
    }

    #[inline(always)]
    fn list_bits(self, mask: u32, first: u32, out: &mut [u32]) -> usize {
        let (out, mut count) = (&mut out[..64], 0);
        for (half, bits) in [mask as u16, (mask >> 16) as u16].into_iter().enumerate() {
            let lanes: [u32; 16] = std::array::from_fn(|lane| (16 * half + lane) as u32 * BOTH_HALVES);
            // SAFETY: see the module's comment.
            let items = unsafe {
                let all = _mm512_add_epi32(
                    transmute::<[u32; 16], __m512i>(lanes),
                    _mm512_set1_epi32(first as i32),
                );
                transmute::<__m512i, [u32; 16]>(_mm512_maskz_compress_epi32(bits, all))
            };
            out[count..count + 16].copy_from_slice(&items);
            count += bits.count_ones() as usize;
        }
        count
    }

    #[inline(always)]
    fn equal(self, a: &[u16; 32], b: &[u16; 32]) -> u32 {
        // SAFETY: see the module's comment.
        unsafe { _mm512_cmpeq_epi16_mask(self.load(a), self.load(b)) }
    }

    #[inline(always)]
    fn above(self, values: &[u16; 32], limit: u16) -> u32 {
        // SAFETY: see the module's comment.
        unsafe { _mm512_cmpgt_epu16_mask(self.load(values), self.load(&[limit; 32])) }
    }

    #[inline(always)]
    fn nonzero(self, words: &[u32; 32]) -> u32 {
        // SAFETY: see the module's comment.
        unsafe {
            let [low, high] = transmute::<[u32; 32], [__m512i; 2]>(*words);
            u32::from(_mm512_test_epi32_mask(low, low))
                | u32::from(_mm512_test_epi32_mask(high, high)) << 16
        }
    }
}
