//! From 32 values to a mask and back, for each instruction set.
//!
//! Compilers do not turn a loop that gathers bits into a vector compare and a move of its mask, so
//! these use intrinsics. That is the crate's only `unsafe`. The row `mesh.simd` of the benchmarks
//! measures what it gains, and the property tests hold every instruction set to the same quads.
#![allow(unsafe_code)]

const BOTH_HALVES: u32 = 1 << 16 | 1;

/// For each byte, the positions of its set bits in both halves of a word.
static POSITIONS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut i = 0;
    while i < 256 * 8 {
        let (byte, bit) = (i / 8, i % 8);
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1_usize << bit) - 1)).count_ones() as usize] = bit as u32 * BOTH_HALVES;
        }
        i += 1;
    }
    table
};

pub(crate) trait Simd: Copy {
    /// Bit i is `a[i] == b[i]`.
    fn equal(self, a: &[u16; 32], b: &[u16; 32]) -> u32;
    /// Bit i is `values[i] > limit`.
    fn above(self, values: &[u16; 32], limit: u16) -> u32;
    /// Bit i is `words[i] != 0`.
    fn nonzero(self, words: &[u32; 32]) -> u32;

    /// For each set bit i, writes `first` with i added to both its halves, and returns how many.
    /// `out` needs room for 64, and what follows those counted is arbitrary.
    #[inline(always)]
    fn list_bits(self, mask: u32, first: u32, out: &mut [u32]) -> usize {
        let (out, mut count) = (&mut out[..64], 0);
        for (part, byte) in mask.to_le_bytes().into_iter().enumerate() {
            let mut items = POSITIONS[usize::from(byte)];
            for item in &mut items {
                *item += first + 8 * part as u32 * BOTH_HALVES;
            }
            out[count..count + 8].copy_from_slice(&items);
            count += byte.count_ones() as usize;
        }
        count
    }

    /// Hints that `address` will be read soon. It need not be valid.
    #[inline(always)]
    fn prefetch(self, address: *const u16) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has SSE, and a prefetch never faults or reads.
        unsafe {
            std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0)
        };
        let _ = address;
    }
}

/// Work to be compiled once for each instruction set. Mark `run` and all that it calls
/// `#[inline(always)]`, or they are compiled for the baseline.
pub(crate) trait Kernel {
    type Output;
    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// An instruction set that this CPU has. All of them give the same quads in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Instructions {
    /// Safe Rust, for every CPU.
    pub const PORTABLE: Self = Self(Set::Portable);

    /// Those that this CPU has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            Some(Set::Portable),
            #[cfg(target_arch = "x86_64")]
            x86::has_avx2().then_some(Set::Avx2),
            #[cfg(target_arch = "x86_64")]
            x86::has_avx512().then_some(Set::Avx512),
        ];
        sets.into_iter().flatten().map(Self)
    }

    /// The fastest that this CPU has.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            Set::Portable => kernel.run(Portable),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: only `available` makes this variant, after detecting the features.
            Set::Avx2 => unsafe { x86::run_avx2(kernel) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Set::Avx512 => unsafe { x86::run_avx512(kernel) },
        }
    }
}

#[derive(Clone, Copy)]
struct Portable;

/// Works a byte a lane, which vectorises anywhere, then gathers eight bytes by one multiplication.
#[inline(always)]
fn mask_of(test: impl Fn(usize) -> bool) -> u32 {
    let mut bytes = [0; 32];
    for (lane, byte) in bytes.iter_mut().enumerate() {
        *byte = u8::from(test(lane));
    }
    let mut mask = 0;
    for (group, bytes) in bytes.as_chunks().0.iter().enumerate() {
        mask |= (u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * group);
    }
    mask as u32
}

impl Simd for Portable {
    #[inline(always)]
    fn prefetch(self, _: *const u16) {}

    #[inline(always)]
    fn equal(self, a: &[u16; 32], b: &[u16; 32]) -> u32 {
        mask_of(|i| a[i] == b[i])
    }

    #[inline(always)]
    fn above(self, values: &[u16; 32], limit: u16) -> u32 {
        mask_of(|i| values[i] > limit)
    }

    #[inline(always)]
    fn nonzero(self, words: &[u32; 32]) -> u32 {
        mask_of(|i| words[i] != 0)
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    //! An `Avx2` or `Avx512` exists only inside the function that enables its features, which is what
    //! makes their methods sound. Each transmute is between integer arrays and vectors of one size.

    use super::{BOTH_HALVES, Kernel, Simd};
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
            let mut zero = 0;
            // SAFETY: see the module's comment.
            unsafe {
                for (i, part) in transmute::<[u32; 32], [__m256i; 4]>(*words).into_iter().enumerate() {
                    let lanes = _mm256_cmpeq_epi32(part, _mm256_setzero_si256());
                    zero |= (_mm256_movemask_ps(_mm256_castsi256_ps(lanes)) as u32) << (8 * i);
                }
            }
            !zero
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
}
