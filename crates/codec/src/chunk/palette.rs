//! A chunk's palette: its distinct encoded values, in ascending order of their bytes.

use super::bits::{BitReader, BitWriter};
use crate::{ReadError, Reader, WriteError, Writer, compress};

/// Values of one width up to this are stored as the steps between them, read as integers.
const MAX_WIDTH: usize = 8;

pub(super) fn write(writer: &mut Writer, values: &[&[u8]]) -> Result<(), WriteError> {
    writer.varint(values.len() as u64);
    let Some(width) = values.first().map(|first| first.len()) else { return Ok(()) };
    if !(1..=MAX_WIDTH).contains(&width) || values.iter().any(|value| value.len() != width) {
        let mut list = Writer::new();
        values.iter().for_each(|value| list.buffer(value));
        writer.varint(0);
        writer.buffer(&compress::pack(list.as_slice())?);
        return Ok(());
    }
    let integer = |value: &[u8]| value.iter().fold(0, |integer, byte| integer << 8 | u64::from(*byte));
    let steps = values.windows(2).map(|pair| integer(pair[1]) - integer(pair[0]));
    // Tiles of one orientation differ only from bit 10 up.
    let shift = steps.clone().map(u64::trailing_zeros).min().unwrap_or(0);
    writer.varint(u64::from(shift) * 9 + width as u64);
    writer.varint(integer(values[0]));
    let mut bytes = Vec::new();
    let mut bits = BitWriter::new(&mut bytes);
    steps.for_each(|step| bits.gamma(step >> shift));
    bits.finish();
    writer.bytes(&bytes);
    Ok(())
}

pub(super) struct Palette {
    len: usize,
    /// Of every value; 0 if each has its length in front.
    width: usize,
    values: Reader,
    address: u64,
}

impl Palette {
    /// Reads a palette of at most `limit` values.
    pub(super) fn read(reader: &mut Reader, limit: usize) -> Result<Self, ReadError> {
        let (address, len) = (reader.address(), reader.varint_up_to(limit)?);
        if len == 0 {
            return Ok(Self { len, width: 0, values: reader.clone(), address });
        }
        let layout = reader.varint_up_to(63 * 9 + MAX_WIDTH)?;
        let (shift, width) = (layout / 9, layout % 9);
        let values = if width == 0 {
            compress::unpack(Reader::at(reader.buffer()?, address))?
        } else {
            read_steps(reader, len, width, shift)?.into()
        };
        if values.len() < len {
            return Err(ReadError::invalid(address, "a palette is shorter than its count"));
        }
        Ok(Self { len, width, values: Reader::new(values), address })
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Decodes every value with `read`, which must use all of it.
    pub(super) fn decode<T>(
        mut self,
        read: impl Fn(&mut Reader) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        let mut values = Vec::with_capacity(self.len.min(256));
        let mut next = || {
            let len = if self.width == 0 { self.values.count()? } else { self.width };
            self.values.isolated(len, &read)
        };
        for _ in 0..self.len {
            values.push(next().map_err(|error| ReadError::new(self.address, error.cause))?);
        }
        Ok(values)
    }
}

fn read_steps(reader: &mut Reader, len: usize, width: usize, shift: usize) -> Result<Vec<u8>, ReadError> {
    let mut integer = u128::from(reader.varint()?);
    let mut bits = BitReader::new(reader.rest());
    let mut values = Vec::with_capacity(len.min(256) * width);
    for i in 0..len {
        if i > 0 {
            integer +=
                u128::from(bits.gamma().ok_or_else(|| reader.invalid("a palette is cut short"))?) << shift;
        }
        if integer >> (8 * width) != 0 {
            return Err(reader.invalid("a value is wider than its palette says"));
        }
        values.extend_from_slice(&integer.to_be_bytes()[16 - width..]);
    }
    let len = bits.bytes_read();
    reader.slice(len).map(|_| values)
}
