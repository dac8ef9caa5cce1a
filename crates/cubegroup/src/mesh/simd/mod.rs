//! The few operations that compilers do not vectorise by themselves, for each instruction set.
//!
//! A loop that gathers bits does not become a vector compare and a move of its mask, so these use
//! intrinsics. That is the crate's only `unsafe`. The row `mesh.simd` of the benchmarks measures
//! what it gains, and the tests hold every instruction set to the results of the safe one.
#![allow(unsafe_code)]

mod safe;

cfg_select! {
    target_arch = "x86_64" => {
        mod x86;
        use x86::Portable;
    }
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little") => {
        mod neon;
        use neon::Portable;
    }
    all(target_arch = "wasm32", target_feature = "simd128") => {
        mod wasm;
        use wasm::Portable;
    }
    _ => {
        use safe::Safe as Portable;
    }
}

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

/// For each byte, how many bits are set. Not every instruction set can count them quickly.
static COUNTS: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_usize);
    while byte < 256 {
        table[byte] = byte.count_ones() as u8;
        byte += 1;
    }
    table
};

type Square = [[u32; 4]; 4];

pub(crate) trait Simd: Copy {
    /// Bit i is `a[i] == b[i]`.
    fn equal(self, a: &[u16; 32], b: &[u16; 32]) -> u32;
    /// Bit i is `words[i] != 0`.
    fn nonzero(self, words: &[u32; 32]) -> u32;
    /// Rows become columns.
    fn transpose(self, rows: Square) -> Square;

    /// Bit i is `values[i] > limit`.
    #[inline(always)]
    fn above(self, values: &[u16; 32], limit: u16) -> u32 {
        let mut excess = *values;
        for value in &mut excess {
            *value = value.saturating_sub(limit);
        }
        !self.equal(&excess, &[0; 32])
    }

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
            count += usize::from(COUNTS[usize::from(byte)]) % 16;
        }
        count
    }

    /// Hints that `address` will be read soon. It need not be valid.
    #[inline(always)]
    fn prefetch(self, _address: *const u16) {}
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
    Safe,
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Instructions {
    /// Safe Rust with no intrinsics, which the others are tested against.
    pub const SAFE: Self = Self(Set::Safe);

    /// Vectors of 128 bits, which need no detection: NEON, SSE2, or WebAssembly's in a build with the target
    /// feature `simd128`. On any other target it is [`SAFE`](Self::SAFE) over again.
    pub const PORTABLE: Self = Self(Set::Portable);

    /// Those that this CPU has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            Some(Set::Safe),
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
            Set::Safe => kernel.run(safe::Safe),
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

#[cfg(test)]
mod tests {
    use super::{Instructions, Kernel, Simd};
    use rand_xoshiro::SplitMix64;
    use rand_xoshiro::rand_core::{Rng, SeedableRng};
    use std::array::from_fn;

    struct Check;

    impl Kernel for Check {
        type Output = ();

        #[inline(always)]
        fn run<S: Simd>(self, simd: S) {
            // Where narrowing, saturation and signs go wrong.
            let halves = [0, 0, 1, 0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFF00, 0xFFFF];
            let mut random = SplitMix64::seed_from_u64(1);
            let mut half = || halves[random.next_u32() as usize % halves.len()];
            let bits =
                |test: &dyn Fn(usize) -> bool| (0..32).fold(0, |mask, i| mask | u32::from(test(i)) << i);
            for _ in 0..500 {
                let (a, b, limit): ([u16; 32], [u16; 32], u16) =
                    (from_fn(|_| half()), from_fn(|_| half()), half());
                let words: [u32; 32] = from_fn(|i| u32::from(a[i]) << 16 | u32::from(b[i]));
                assert_eq!(simd.equal(&a, &b), bits(&|i| a[i] == b[i]));
                assert_eq!(simd.equal(&a, &a), u32::MAX);
                assert_eq!(simd.above(&a, limit), bits(&|i| a[i] > limit));
                assert_eq!(simd.nonzero(&words), bits(&|i| words[i] != 0));
                let square = from_fn(|row| from_fn(|column| words[4 * row + column]));
                assert_eq!(simd.transpose(square), from_fn(|row| from_fn(|column| square[column][row])));

                let (mask, mut listed) = (simd.above(&a, limit), [0; 64]);
                let count = simd.list_bits(mask, 7, &mut listed);
                let expected = (0..32).filter(|i| mask >> i & 1 == 1).map(|i| 7 + (i << 16 | i));
                assert_eq!(listed[..count], Vec::from_iter(expected));
            }
        }
    }

    #[test]
    fn every_instruction_set_agrees_with_plain_loops() {
        Instructions::available().for_each(|instructions| instructions.run(Check));
    }
}
