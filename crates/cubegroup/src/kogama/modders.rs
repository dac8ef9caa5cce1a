//! Two formats of modders' tools. Both are little-endian and hold one record for each cube: its
//! position, six materials, then eight corners.

use super::serializer::{Input, buffered, check_16_bits, checked_count, row};
use super::{Cube, Loaded, Model, ReadError, Serializer, WriteError};
use crate::Row;
use std::io::{self, Read, Write};

fn read_record<const N: usize>(
    input: &mut Input<'_>,
    coordinate: fn([u8; N]) -> i32,
) -> Result<Row<Cube>, ReadError> {
    Ok(row(input.position(coordinate)?, 1, input.bytes("materials")?, input.corners()?))
}

fn write_records<const N: usize>(
    model: &Model,
    output: &mut impl Write,
    coordinate: fn(i32) -> [u8; N],
) -> io::Result<()> {
    model.cubes().try_for_each(|(pos, cube)| {
        output.write_all(pos.to_array().map(coordinate).as_flattened())?;
        output.write_all(&cube.materials())?;
        output.write_all(&cube.corners())
    })
}

/// `.ktm`: the byte 7, `KTMODEL` and an `f32` scale, then records with `i16` positions to the end of
/// the file. Each reads as a row of one cube.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ktm;

impl Ktm {
    /// How every such file begins.
    pub const MAGIC: [u8; 8] = *b"\x07KTMODEL";
}

impl Serializer for Ktm {
    fn extension(&self) -> &'static str {
        "ktm"
    }

    fn read(&self, input: &mut dyn Read) -> Result<Loaded, ReadError> {
        let mut input = Input::new(input);
        if input.bytes("the magic")? != Self::MAGIC {
            return Err(ReadError::WrongMagic { extension: self.extension() });
        }
        let (scale, mut rows) = (f32::from_le_bytes(input.bytes("the scale")?), Vec::new());
        while !input.is_at_end()? {
            rows.push(read_record(&mut input, |bytes| i16::from_le_bytes(bytes).into())?);
        }
        input.finish(Model::from_rows(rows).with_scale(scale))
    }

    fn write(&self, model: &Model, output: &mut dyn Write) -> Result<(), WriteError> {
        check_16_bits(model)?;
        buffered(output, |output| {
            output.write_all(&Self::MAGIC)?;
            output.write_all(&model.scale().to_le_bytes())?;
            write_records(model, output, |v| (v as i16).to_le_bytes())
        })
    }
}

/// `.kscubes`: `KSCB`, the version byte 1 and an `i32` count, then records with `i32` positions. Each
/// reads as a row of one cube.
#[derive(Clone, Copy, Debug, Default)]
pub struct KsCubes;

impl KsCubes {
    /// How every such file begins.
    pub const MAGIC: [u8; 4] = *b"KSCB";
    const VERSION: u8 = 1;
}

impl Serializer for KsCubes {
    fn extension(&self) -> &'static str {
        "kscubes"
    }

    fn read(&self, input: &mut dyn Read) -> Result<Loaded, ReadError> {
        let mut input = Input::new(input);
        if input.bytes("the magic")? != Self::MAGIC {
            return Err(ReadError::WrongMagic { extension: self.extension() });
        }
        let (offset, [found]) = (input.offset, input.bytes("the version")?);
        if found != Self::VERSION {
            return Err(ReadError::UnknownVersion { offset, found, supported: Self::VERSION });
        }
        let mut rows = Vec::new();
        for _ in 0..input.count(i32::from_le_bytes)? {
            rows.push(read_record(&mut input, i32::from_le_bytes)?);
        }
        input.finish(Model::from_rows(rows))
    }

    fn write(&self, model: &Model, output: &mut dyn Write) -> Result<(), WriteError> {
        let count = checked_count(model.rows().iter().map(|row| u64::from(row.count())).sum())?;
        buffered(output, |output| {
            output.write_all(&Self::MAGIC)?;
            output.write_all(&[Self::VERSION])?;
            output.write_all(&count.to_le_bytes())?;
            write_records(model, output, i32::to_le_bytes)
        })
    }
}
