//! Adaptive probabilities for the small mode. All of it is integer arithmetic, since both ends must
//! agree to the bit on every platform.

use super::arithmetic::Coder;

/// The chance of a set bit in one context, from what has followed that context so far.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    /// In 65536ths.
    one: u16,
    seen: u16,
}

/// A counter weighs at most about this many bits of its past.
const MEMORY: usize = 255;

/// How far a counter moves after having seen `n` bits: 1 / (n + 1.5), in 32768ths.
static STEPS: [u16; MEMORY + 1] = {
    let (mut steps, mut seen) = ([0; MEMORY + 1], 0);
    while seen <= MEMORY {
        steps[seen] = (65536 / (2 * seen + 3)) as u16;
        seen += 1;
    }
    steps
};

impl Counter {
    pub(super) const NEW: Self = Self { one: 1 << 15, seen: 0 };

    /// A counter that starts as if `sixteenths` of `seen` bits had been set.
    pub(super) const fn expecting(sixteenths: u16, seen: u16) -> Self {
        Self { one: sixteenths << 12, seen }
    }

    #[inline(always)]
    fn update(&mut self, bit: bool) {
        let gap = if bit { 65535 } else { 0 } - i32::from(self.one);
        let step = i32::from(STEPS[usize::from(self.seen) & MEMORY]);
        self.one = (i32::from(self.one) + ((gap * step) >> 15)) as u16;
        self.seen += u16::from(usize::from(self.seen) < MEMORY);
    }

    /// Codes a bit by this counter alone.
    #[inline(always)]
    pub(super) fn code(&mut self, coder: &mut impl Coder, bit: bool) -> bool {
        let bit = coder.code(bit, self.one.clamp(16, 65519));
        self.update(bit);
        bit
    }
}

/// 65536 / (1 + e^-x) for x from -8 to 8 in halves.
const LOGISTIC: [i32; 33] = [
    22, 36, 60, 98, 162, 267, 439, 720, 1179, 1921, 3108, 4971, 7812, 11955, 17625, 24743, 32768, 40793,
    47911, 53581, 57724, 60565, 62428, 63615, 64357, 64816, 65097, 65269, 65374, 65438, 65476, 65500, 65514,
];

/// From log-odds in 256ths to a chance in 65536ths.
#[inline(always)]
const fn squash(odds: i32) -> i32 {
    let at = if odds < -2047 {
        1
    } else if odds > 2047 {
        4095
    } else {
        odds + 2048
    };
    let (i, part) = (at as usize / 128, at % 128);
    (LOGISTIC[i] * (128 - part) + LOGISTIC[i + 1] * part) >> 7
}

/// The inverse of [`squash`], by the top 12 bits of a chance.
static STRETCH: [i16; 4096] = {
    let (mut stretch, mut i, mut odds) = ([0; 4096], 0, -2047);
    while i < 4096 {
        while odds < 2047 && squash(odds) < i as i32 * 16 + 8 {
            odds += 1;
        }
        stretch[i] = odds as i16;
        i += 1;
    }
    stretch
};

const TABLE_BITS: u32 = 12;

/// How many degrees of confidence a counter has, each with weights of its own.
const DEGREES: usize = 4;

/// Predicts a bit from `N` contexts and a prior at once, by a weighted sum of their log-odds.
pub(super) struct Mixer<const N: usize> {
    /// A table for each context, in which contexts that collide share a counter.
    counters: Box<[[Counter; 1 << TABLE_BITS]; N]>,
    /// In 65536ths, by how much the context's counter has seen.
    weights: [[i32; DEGREES]; N],
    /// The same, by how much the first context's has.
    prior_weights: [i32; DEGREES],
}

impl<const N: usize> Mixer<N> {
    pub(super) fn new() -> Self {
        let counters = vec![[Counter::NEW; 1 << TABLE_BITS]; N].into_boxed_slice();
        let weights = [[72_000 / N as i32; DEGREES]; N];
        Self {
            counters: counters.try_into().ok().expect("N tables"),
            weights,
            prior_weights: [24_576; DEGREES],
        }
    }

    /// `prior` is the log-odds to expect of a context that is new, in 16ths.
    #[inline(always)]
    pub(super) fn code(&mut self, coder: &mut impl Coder, bit: bool, prior: i32, contexts: [u32; N]) -> bool {
        let slots = contexts.map(|context| (context.wrapping_mul(0x9E37_79B1) >> (32 - TABLE_BITS)) as usize);
        let inputs: [(i32, usize); N] = std::array::from_fn(|i| {
            let Counter { one, seen } = self.counters[i][slots[i]];
            let degree = usize::from(seen > 1) + usize::from(seen > 3) + usize::from(seen > 15);
            (STRETCH[usize::from(one >> 4)].into(), degree)
        });
        let prior = prior * 16;
        let sum: i32 = (0..N).map(|i| (inputs[i].0 * self.weights[i][inputs[i].1]) >> 16).sum();
        let one = squash(sum + ((prior * self.prior_weights[inputs[0].1]) >> 16));
        let bit = coder.code(bit, one as u16);

        let error = (i32::from(bit) << 16) - one;
        let learn = |weight: &mut i32, input: i32| {
            *weight = (*weight + ((input * error + (1 << 13)) >> 14)).clamp(-(1 << 19), 1 << 19);
        };
        learn(&mut self.prior_weights[inputs[0].1], prior);
        for (i, (input, degree)) in inputs.into_iter().enumerate() {
            learn(&mut self.weights[i][degree], input);
            self.counters[i][slots[i]].update(bit);
        }
        bit
    }
}
