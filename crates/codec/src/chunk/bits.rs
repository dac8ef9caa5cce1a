//! Streams of bits, the most significant first, and fixed prefix codes.

pub(super) struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    /// The low `count` bits are not yet in `out`.
    pending: u64,
    count: u32,
}

impl<'a> BitWriter<'a> {
    pub(super) fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, pending: 0, count: 0 }
    }

    /// Writes `value` in `len` bits, at most 32, which must hold it.
    #[inline(always)]
    pub(super) fn put(&mut self, value: u32, len: u32) {
        self.pending = self.pending << len | u64::from(value);
        self.count += len;
        if self.count >= 32 {
            self.count -= 32;
            self.out.extend_from_slice(&((self.pending >> self.count) as u32).to_be_bytes());
        }
    }

    /// The Elias gamma code of `value`, which is not 0: a zero for each bit after its first, then it.
    #[inline]
    pub(super) fn gamma(&mut self, value: u64) {
        let zeros = value.ilog2();
        if zeros < 16 {
            return self.put(value as u32, 2 * zeros + 1);
        }
        (0..zeros).for_each(|_| self.put(0, 1));
        (0..=zeros).rev().for_each(|bit| self.put((value >> bit) as u32 & 1, 1));
    }

    /// Pads the last byte with zeros.
    pub(super) fn finish(self) {
        let last = ((self.pending << (32 - self.count)) as u32).to_be_bytes();
        self.out.extend_from_slice(&last[..self.count.div_ceil(8) as usize]);
    }
}

/// Reads zeros past the end, so that loops need check for that only once, at their own end.
pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    /// The last eight of them, or all there are, in the low bytes.
    tail: u64,
    position: usize,
}

impl<'a> BitReader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let tail =
            bytes[bytes.len().saturating_sub(8)..].iter().fold(0, |tail, byte| tail << 8 | u64::from(*byte));
        Self { bytes, tail, position: 0 }
    }

    /// At least the next 57 bits, from the top down.
    #[inline(always)]
    pub(super) fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8) {
            Some(word) => u64::from_be_bytes(word.try_into().expect("eight bytes")),
            None => self.tail.unbounded_shl(8 * (start + 8 - self.bytes.len()).min(8) as u32),
        };
        word << (self.position % 8)
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, len: u32) {
        self.position += len as usize;
    }

    /// Reads 1 to 32 bits.
    #[inline(always)]
    pub(super) fn take(&mut self, len: u32) -> u32 {
        let value = (self.peek() >> (64 - len)) as u32;
        self.skip(len);
        value
    }

    /// `None` if the code is too long for 64 bits, as it is past the end.
    #[inline(always)]
    pub(super) fn gamma(&mut self) -> Option<u64> {
        let zeros = self.peek().leading_zeros();
        if zeros < 16 {
            return Some(self.take(2 * zeros + 1).into());
        }
        let zeros = (0..64).find(|_| self.take(1) == 1)?;
        Some((0..zeros).fold(1, |value, _| value << 1 | u64::from(self.take(1))))
    }

    /// More than there are if the stream was cut short.
    pub(super) fn bytes_read(&self) -> usize {
        self.position.div_ceil(8)
    }
}

/// The canonical prefix code of `SYMBOLS` symbols: shorter codes come first, and codes of one length
/// are in the order of their symbols. `TABLE` is 2 to the power of the longest length.
pub(super) struct PrefixCode<const SYMBOLS: usize, const TABLE: usize> {
    /// Code and length, by symbol.
    codes: [(u16, u8); SYMBOLS],
    /// Symbol and length, by the next bits. Bits that are no code read as the last symbol.
    symbols: [(u8, u8); TABLE],
}

impl<const SYMBOLS: usize, const TABLE: usize> PrefixCode<SYMBOLS, TABLE> {
    const LONGEST: u32 = TABLE.ilog2();

    pub(super) const fn new(lengths: [u8; SYMBOLS]) -> Self {
        let mut code =
            Self { codes: [(0, 0); SYMBOLS], symbols: [((SYMBOLS - 1) as u8, Self::LONGEST as u8); TABLE] };
        let (mut next, mut i) = (0, 0);
        while i < SYMBOLS * Self::LONGEST as usize {
            let (symbol, len) = (i % SYMBOLS, (i / SYMBOLS + 1) as u8);
            assert!(lengths[symbol] as u32 <= Self::LONGEST);
            if lengths[symbol] == len {
                let spare = Self::LONGEST - len as u32;
                code.codes[symbol] = ((next >> spare) as u16, len);
                let end = next + (1 << spare);
                while next < end {
                    code.symbols[next] = (symbol as u8, len);
                    next += 1;
                }
            }
            i += 1;
        }
        code
    }

    /// The code of `symbol` and its length.
    #[inline(always)]
    pub(super) fn code(&self, symbol: u8) -> (u32, u32) {
        let (code, len) = self.codes[usize::from(symbol)];
        (code.into(), len.into())
    }

    /// The symbol at the top of `bits` and its length.
    #[inline(always)]
    pub(super) fn symbol(&self, bits: u64) -> (u8, u32) {
        let (symbol, len) = self.symbols[(bits >> (64 - Self::LONGEST)) as usize];
        (symbol, len.into())
    }
}
