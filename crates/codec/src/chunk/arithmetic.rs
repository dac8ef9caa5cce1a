//! A binary arithmetic coder with 16-bit probabilities.

/// One direction of the coder. The model is written once, over this.
pub(super) trait Coder {
    /// Whether [`code`](Self::code) looks at its `bit`.
    const ENCODES: bool;

    /// Writes `bit`, or reads one, and returns it. `one` is its chance of being set, in 65536ths.
    fn code(&mut self, bit: bool, one: u16) -> bool;
}

#[derive(Clone, Copy)]
struct Interval {
    low: u32,
    high: u32,
}

impl Interval {
    const WHOLE: Self = Self { low: 0, high: u32::MAX };

    #[inline(always)]
    fn middle(self, one: u16) -> u32 {
        self.low + ((u64::from(self.high - self.low) * u64::from(one)) >> 16) as u32
    }

    /// A clear bit takes the lower part, so that the zeros past the end of the data read as clear.
    #[inline(always)]
    fn narrow(&mut self, middle: u32, upper: bool) {
        *self = if upper { Self { low: middle + 1, ..*self } } else { Self { high: middle, ..*self } };
    }

    /// Takes off the top byte if both ends agree on it.
    #[inline(always)]
    fn shift(&mut self) -> Option<u8> {
        let byte = ((self.low ^ self.high) >> 24 == 0).then_some((self.low >> 24) as u8)?;
        *self = Self { low: self.low << 8, high: self.high << 8 | 0xFF };
        Some(byte)
    }
}

pub(super) struct Encoder<'a> {
    out: &'a mut Vec<u8>,
    interval: Interval,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, interval: Interval::WHOLE }
    }

    /// The ends differ in their top byte, so one byte followed by zeros lies between them.
    pub(super) fn finish(self) {
        if self.interval.low > 0 {
            self.out.push(self.interval.low.div_ceil(1 << 24) as u8);
        }
    }
}

impl Coder for Encoder<'_> {
    const ENCODES: bool = true;

    #[inline(always)]
    fn code(&mut self, bit: bool, one: u16) -> bool {
        self.interval.narrow(self.interval.middle(!one), bit);
        while let Some(byte) = self.interval.shift() {
            self.out.push(byte);
        }
        bit
    }
}

pub(super) struct Decoder<'a> {
    bytes: std::slice::Iter<'a, u8>,
    interval: Interval,
    point: u32,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Self { bytes: bytes.iter(), interval: Interval::WHOLE, point: 0 };
        (0..4).for_each(|_| decoder.pull());
        decoder
    }

    #[inline(always)]
    fn pull(&mut self) {
        self.point = self.point << 8 | u32::from(self.bytes.next().copied().unwrap_or(0));
    }
}

impl Coder for Decoder<'_> {
    const ENCODES: bool = false;

    #[inline(always)]
    fn code(&mut self, _: bool, one: u16) -> bool {
        let middle = self.interval.middle(!one);
        let bit = self.point > middle;
        self.interval.narrow(middle, bit);
        while self.interval.shift().is_some() {
            self.pull();
        }
        bit
    }
}
