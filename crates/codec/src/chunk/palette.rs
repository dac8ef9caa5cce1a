//! A chunk's palette: its distinct encoded values, in ascending order of their bytes.

use super::bits::{BitReader, BitWriter};
use crate::{ReadError, Reader, WriteError, Writer, compress};

/// Values of one width up to this are stored as the steps between them, read as integers.
const MAX_WIDTH: usize = 8;

/// Unturned tiles in their first appearance, as all voxels are, differ only above these low bits.
const TILE: Integers = Integers { width: 4, shift: 10, low: 1 };

/// Values of `width` bytes, each `low` plus a multiple of 2 to the power of `shift`.
#[derive(Clone, Copy)]
struct Integers {
    width: usize,
    shift: u32,
    low: u64,
}

pub(super) fn write(writer: &mut Writer, values: &[&[u8]]) -> Result<(), WriteError> {
    let mut bytes = Vec::new();
    let mut bits = BitWriter::new(&mut bytes);
    bits.gamma(values.len() as u64 + 1);
    let width = values.first().map_or(0, |first| first.len());
    let are_integers = (1..=MAX_WIDTH).contains(&width) && values.iter().all(|value| value.len() == width);
    if are_integers {
        write_integers(&mut bits, values, width);
    } else if !values.is_empty() {
        bits.put(0b00, 2);
    }
    bits.finish();
    writer.bytes(&bytes);
    if !are_integers && !values.is_empty() {
        let mut list = Writer::new();
        values.iter().for_each(|value| list.buffer(value));
        writer.buffer(&compress::pack(list.as_slice())?);
    }
    Ok(())
}

fn write_integers(bits: &mut BitWriter<'_>, values: &[&[u8]], width: usize) {
    let integer = |value: &[u8]| value.iter().fold(0, |integer, byte| integer << 8 | u64::from(*byte));
    let steps = values.windows(2).map(|pair| integer(pair[1]) - integer(pair[0]));
    let mut shift = TILE.shift;
    if width == TILE.width && values.iter().all(|value| integer(value) % (1 << shift) == TILE.low) {
        bits.put(0b1, 1);
        bits.gamma((integer(values[0]) >> shift) + 1);
    } else {
        shift = steps.clone().map(u64::trailing_zeros).min().unwrap_or(0);
        bits.put(0b01 << 3 | (width as u32 - 1), 5);
        bits.gamma(u64::from(shift) + 1);
        values[0].iter().for_each(|byte| bits.put((*byte).into(), 8));
    }
    steps.for_each(|step| bits.gamma(step >> shift));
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
        let (address, mut bits) = (reader.address(), BitReader::new(reader.rest()));
        let invalid = || ReadError::invalid(address, "a palette is cut short, or holds too much");
        let len =
            bits.gamma().map(|len| len - 1).filter(|len| *len <= limit as u64).ok_or_else(invalid)? as usize;
        let integers = if len == 0 { Some((1, Vec::new())) } else { read_integers(&mut bits, len) };
        let (width, integers) = integers.ok_or_else(invalid)?;
        reader.slice(bits.bytes_read())?;
        let values = if width == 0 {
            compress::unpack(Reader::at(reader.buffer()?, address))?
        } else {
            integers.into()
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

/// The width and the bytes of `len` values, or a width of 0 if they are not stored as integers.
fn read_integers(bits: &mut BitReader<'_>, len: usize) -> Option<(usize, Vec<u8>)> {
    let (Integers { width, shift, low }, mut high) = if bits.take(1) == 1 {
        (TILE, u128::from(bits.gamma()? - 1))
    } else if bits.take(1) == 1 {
        let (width, shift) =
            (bits.take(3) as usize + 1, bits.gamma().filter(|shift| *shift <= 64)? as u32 - 1);
        (Integers { width, shift, low: (0..width).fold(0, |low, _| low << 8 | u64::from(bits.take(8))) }, 0)
    } else {
        return Some((0, Vec::new()));
    };
    let mut values = Vec::with_capacity(len.min(256) * width);
    for i in 0..len {
        high += if i == 0 { 0 } else { u128::from(bits.gamma()?) };
        let integer =
            Some((high << shift) + u128::from(low)).filter(|integer| integer >> (8 * width) == 0)?;
        values.extend_from_slice(&integer.to_be_bytes()[16 - width..]);
    }
    Some((width, values))
}
