//! The one source of randomness. Saved worlds depend on its exact values, so it never changes.

/// The output function of SplitMix64.
pub(crate) const fn mix(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// Fixed random numbers for every column, given a seed and the name of a style.
///
/// With `mix` the output function of SplitMix64, `G` = `0x9E3779B97F4A7C15` and wrapping arithmetic:
/// the key is `mix(fnv1a64(style) ^ mix(seed + G))`, and a column's roll is
/// `mix(key + G * (x << 32 | z))`, with `x` and `z` as unsigned 32-bit values. Height plays no part,
/// so a tree stays the same tree when the ground under it is raised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dice(u64);

impl Dice {
    /// The dice of one brush.
    pub fn new(seed: u64, style: &str) -> Self {
        let name = style.bytes().fold(0xCBF2_9CE4_8422_2325, |hash: u64, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
        });
        Self(mix(name ^ mix(seed.wrapping_add(GOLDEN))))
    }

    /// The roll of column `(x, z)`.
    #[inline]
    pub fn roll(self, x: i32, z: i32) -> Roll {
        let column = u64::from(x as u32) << 32 | u64::from(z as u32);
        Roll(mix(self.0.wrapping_add(GOLDEN.wrapping_mul(column))))
    }
}

/// The random bits of one column, and a sequence of choices drawn from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roll(u64);

impl Roll {
    /// All 64 bits.
    pub fn bits(self) -> u64 {
        self.0
    }

    /// Other bits for the same column, one set for each `purpose`: `mix(bits ^ mix(purpose + G))`.
    pub(crate) fn fork(self, purpose: u32) -> Self {
        Self(mix(self.0 ^ mix(GOLDEN.wrapping_add(purpose.into()))))
    }

    /// The next choice in `0..bound`, or 0 if `bound` is 0: the bits become `mix(bits + G)`, and
    /// their upper half is scaled to the bound.
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = mix(self.0.wrapping_add(GOLDEN));
        (((self.0 >> 32) * u64::from(bound)) >> 32) as u32
    }
}
