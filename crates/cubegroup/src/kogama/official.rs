//! The game's own format.

use super::serializer::{Input, buffered, check_16_bits, checked_count, row};
use super::{Cube, Loaded, Model, ReadError, Serializer, WriteError};
use std::io::{Read, Write};

const PLAIN_CORNERS: u8 = 1;
const ONE_MATERIAL: u8 = 2;

/// The game's format, usually `.bin`. Big-endian: an `i32` count of rows, then for each
///
/// | field | bytes |
/// |---|---|
/// | x, y, z of its first cube | 3 x `i16` |
/// | bit 0: plain corners; bit 1: one material; bits 2 to 7: cubes in the row | 1 |
/// | corners, unless plain | 8 |
/// | materials | 1 or 6 |
///
/// A row of no cubes reads as one cube, as in the game, and is written back as one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Official;

/// The short forms that apply to a cube.
fn short_forms(cube: &Cube) -> u8 {
    let one_material = cube.materials() == [cube.materials()[0]; 6];
    u8::from(cube.is_plain()) * PLAIN_CORNERS + u8::from(one_material) * ONE_MATERIAL
}

impl Serializer for Official {
    fn extension(&self) -> &'static str {
        "bin"
    }

    fn read(&self, input: &mut dyn Read) -> Result<Loaded, ReadError> {
        let mut input = Input::new(input);
        let (mut rows, mut long_forms) = (Vec::new(), Vec::new());
        for number in 0..input.count(i32::from_be_bytes)? {
            let offset = input.offset;
            let start = input.position(|bytes| i16::from_be_bytes(bytes).into())?;
            let [flags] = input.bytes("a row's flags")?;
            let (count, forms) = ((flags >> 2).max(1), flags & (PLAIN_CORNERS | ONE_MATERIAL));
            if start.x + i32::from(count) - 1 > i16::MAX.into() {
                return Err(ReadError::RowPastEnd { offset, start, count });
            }
            let corners = if forms & PLAIN_CORNERS != 0 { Cube::PLAIN_CORNERS } else { input.corners()? };
            let materials = match forms & ONE_MATERIAL {
                0 => input.bytes("materials")?,
                _ => [input.bytes::<1>("a material")?[0]; 6],
            };
            let row = row(start, count, materials, corners);
            if forms != short_forms(row.value()) {
                long_forms.push((number, forms));
            }
            rows.push(row);
        }
        let mut model = Model::from_rows(rows);
        model.long_forms = long_forms;
        input.finish(model)
    }

    fn write(&self, model: &Model, output: &mut dyn Write) -> Result<(), WriteError> {
        check_16_bits(model)?;
        let count = checked_count(model.rows().len() as u64)?;
        let mut long_forms = model.long_forms.iter().peekable();
        buffered(output, |output| {
            output.write_all(&count.to_be_bytes())?;
            for (number, row) in model.rows().iter().enumerate() {
                let cube = row.value();
                let forms = long_forms
                    .next_if(|long| long.0 == number)
                    .map_or_else(|| short_forms(cube), |long| long.1);
                output.write_all(row.start().to_array().map(|v| (v as i16).to_be_bytes()).as_flattened())?;
                output.write_all(&[row.count() << 2 | forms])?;
                if forms & PLAIN_CORNERS == 0 {
                    output.write_all(&cube.corners())?;
                }
                output.write_all(&cube.materials()[..if forms & ONE_MATERIAL == 0 { 6 } else { 1 }])?;
            }
            Ok(())
        })
    }
}
