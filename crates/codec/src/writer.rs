//! Writes big-endian values, sections and arrays.

use crate::{MAX_DEPTH, Value, Version, WriteError};

/// Writes to memory. [`StreamWriter`] passes what it writes on to a stream.
///
/// A section or array is open for as long as a closure runs, and that closure holds the only
/// borrow of the writer, so the outer one cannot be touched until the inner one is closed:
///
/// ```compile_fail,E0499
/// # use tilecraft_codec::{Version, Writer};
/// let mut outer = Writer::new();
/// outer.section(1, Version::default(), |_inner| Ok(outer.u8(0)));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Writer {
    buffer: Vec<u8>,
    origin: u64,
    depth: u32,
}

macro_rules! numbers {
    ($($number:ident)*) => {$(
        #[doc = concat!("Writes a big-endian `", stringify!($number), "`.")]
        #[inline]
        pub fn $number(&mut self, value: $number) {
            self.bytes(&value.to_be_bytes());
        }
    )*};
}

impl Writer {
    /// A writer whose first byte has address 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// A writer whose first byte has address `origin`, for appending to a file of that length.
    pub fn at(origin: u64) -> Self {
        Self { origin, ..Self::default() }
    }

    /// The absolute address of the next byte.
    #[inline]
    pub fn address(&self) -> u64 {
        self.origin.wrapping_add(self.buffer.len() as u64)
    }

    /// The bytes written so far.
    #[inline]
    pub fn as_slice(&self) -> &[u8] {
        &self.buffer
    }

    /// The bytes written.
    pub fn into_vec(self) -> Vec<u8> {
        self.buffer
    }

    /// Forgets the bytes written so far and carries on from the same address.
    pub(crate) fn drain(&mut self) {
        self.origin = self.address();
        self.buffer.clear();
    }

    /// Makes the next byte address 0, for a value that will be read on its own.
    #[cfg(feature = "grid")]
    pub(crate) fn restart_addresses(&mut self) {
        self.origin = (self.buffer.len() as u64).wrapping_neg();
    }

    /// A writer with room for `bytes`.
    #[cfg(feature = "grid")]
    pub(crate) fn with_capacity(origin: u64, bytes: usize) -> Self {
        Self { buffer: Vec::with_capacity(bytes), origin, depth: 0 }
    }

    numbers!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64);

    /// Writes one byte, 0 or 1.
    #[inline]
    pub fn bool(&mut self, value: bool) {
        self.u8(value.into());
    }

    /// Writes bytes as they are, with no length. This also writes magic.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// Writes an integer in 1 to 10 bytes: seven bits a byte, the most significant first, with the
    /// top bit set on all bytes but the last.
    #[inline]
    pub fn varint(&mut self, value: u64) {
        let mut shift = (value | 1).ilog2() / 7 * 7;
        while shift > 0 {
            self.buffer.push((value >> shift) as u8 | 0x80);
            shift -= 7;
        }
        self.buffer.push(value as u8 & 0x7F);
    }

    /// Writes 0, -1, 1, -2, … as the [`varint`](Self::varint) 0, 1, 2, 3, …
    #[inline]
    pub fn signed_varint(&mut self, value: i64) {
        self.varint(((value << 1) ^ (value >> 63)) as u64);
    }

    /// Writes a length as a [`varint`](Self::varint), then the bytes.
    #[inline]
    pub fn buffer(&mut self, bytes: &[u8]) {
        self.varint(bytes.len() as u64);
        self.bytes(bytes);
    }

    /// Writes a string of any length as a [`buffer`](Self::buffer) of UTF-8.
    pub fn text(&mut self, text: &str) {
        self.buffer(text.as_bytes());
    }

    /// Writes a `u16` count of UTF-16 code units, then the units.
    ///
    /// # Errors
    /// If it has more than 65,535 code units.
    pub fn string(&mut self, string: &str) -> Result<(), WriteError> {
        let units = string.encode_utf16().count();
        WriteError::check_len("a string", units, u16::MAX.into())?;
        self.u16(units as u16);
        string.encode_utf16().for_each(|unit| self.u16(unit));
        Ok(())
    }

    /// Writes exactly `units` UTF-16 code units, padding with nulls.
    ///
    /// # Errors
    /// If it is longer, or ends in a null and so would read back shorter.
    pub fn fixed_string(&mut self, string: &str, units: usize) -> Result<(), WriteError> {
        WriteError::check_len("a fixed-length string", string.encode_utf16().count(), units as u64)?;
        if string.ends_with('\0') {
            return Err(WriteError::Invalid("a fixed-length string cannot end in a null".into()));
        }
        string.encode_utf16().chain(std::iter::repeat(0)).take(units).for_each(|unit| self.u16(unit));
        Ok(())
    }

    /// Writes a version in 8 bytes.
    pub fn version(&mut self, version: Version) {
        self.u16(version.major);
        self.u16(version.minor);
        self.u32(version.build);
    }

    /// Writes the data version of `T`, unless it is [`FROZEN`](crate::FROZEN), then the value.
    ///
    /// # Errors
    /// If the value cannot be written, or nests too deeply.
    pub fn value<T: Value>(&mut self, value: &T) -> Result<(), WriteError> {
        self.nested(|writer| {
            writer.data_version::<T>();
            value.write(writer)
        })
    }

    /// Writes the data version of `T` alone, so that many values can share it.
    pub fn data_version<T: Value>(&mut self) {
        if T::VERSION != crate::FROZEN {
            self.u16(T::VERSION);
        }
    }

    /// Writes a section: an 18-byte header (`kind`, `version`, the address after the section), then
    /// what `body` writes.
    ///
    /// # Errors
    /// If `body` fails, or it nests too deeply. None of the section remains.
    pub fn section<R>(
        &mut self,
        kind: u16,
        version: Version,
        body: impl FnOnce(&mut Self) -> Result<R, WriteError>,
    ) -> Result<R, WriteError> {
        self.nested(|writer| {
            writer.u16(kind);
            writer.version(version);
            let next = writer.buffer.len();
            writer.u64(0);
            let result = body(writer)?;
            writer.patch(next, &writer.address().to_be_bytes());
            Ok(result)
        })
    }

    /// Writes an array: a 12-byte header (the count, the address after the array), then what `each`
    /// writes for every item.
    ///
    /// An array is padded to at least a byte an item, which lets readers refuse a false count.
    ///
    /// # Errors
    /// If `each` fails, there are 2³² items or more, or it nests too deeply. None of the array remains.
    pub fn array<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> Result<(), WriteError>,
    ) -> Result<(), WriteError> {
        self.nested(|writer| {
            let header = writer.buffer.len();
            writer.bytes(&[0; 12]);
            let mut count = 0;
            for item in items {
                each(writer, item)?;
                count += 1;
                WriteError::check_len("an array", count, u32::MAX.into())?;
            }
            writer.buffer.resize(writer.buffer.len().max(header + 12 + count), 0);
            writer.patch(header, &(count as u32).to_be_bytes());
            writer.patch(header + 4, &writer.address().to_be_bytes());
            Ok(())
        })
    }

    fn patch(&mut self, offset: usize, bytes: &[u8]) {
        self.buffer[offset..offset + bytes.len()].copy_from_slice(bytes);
    }

    /// The depth is limited here too, so that whatever can be written can be read.
    fn nested<R>(&mut self, body: impl FnOnce(&mut Self) -> Result<R, WriteError>) -> Result<R, WriteError> {
        if self.depth == MAX_DEPTH {
            return Err(WriteError::TooDeep);
        }
        let start = self.buffer.len();
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        if result.is_err() {
            self.buffer.truncate(start);
        }
        result
    }
}

/// Writes to any stream, seekable or not, holding one piece at a time in memory.
#[derive(Debug)]
pub struct StreamWriter<W> {
    stream: W,
    writer: Writer,
}

impl<W: std::io::Write> StreamWriter<W> {
    /// Starts at address 0.
    pub fn new(stream: W) -> Self {
        Self::at(stream, 0)
    }

    /// Continues a stream that already holds `origin` bytes.
    pub fn at(stream: W, origin: u64) -> Self {
        Self { stream, writer: Writer::at(origin) }
    }

    /// Sends what `piece` writes, typically one section.
    ///
    /// # Errors
    /// If `piece` fails, in which case nothing is sent, or the stream does.
    pub fn write<R>(
        &mut self,
        piece: impl FnOnce(&mut Writer) -> Result<R, WriteError>,
    ) -> Result<R, WriteError> {
        self.writer.buffer.clear();
        let result = piece(&mut self.writer)?;
        self.stream.write_all(self.writer.as_slice())?;
        self.writer.drain();
        Ok(result)
    }

    /// Flushes the stream and hands it back.
    ///
    /// # Errors
    /// If the stream fails.
    pub fn finish(mut self) -> Result<W, WriteError> {
        self.stream.flush()?;
        Ok(self.stream)
    }
}
