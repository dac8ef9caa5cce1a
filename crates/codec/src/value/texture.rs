//! [`Value`] for a texture, in a form that a blob's compression shrinks well.

use crate::{FROZEN, ReadError, Reader, Value, WriteError, Writer};
use std::collections::HashMap;
use tilecraft_grid::Texture;

/// Varints for the width, the height and the number of colours. With from 1 to 256 of them, they follow
/// as RGBA, and then a byte for each pixel. With 0, four planes follow (green, red less green, blue less
/// green, opacity), in which each byte is its difference from the one before.
impl Value for Texture {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.varint(self.width().into());
        writer.varint(self.height().into());
        if let Some((palette, indices)) = indexed(self.pixels()) {
            writer.varint(palette.len() as u64);
            writer.bytes(palette.as_flattened());
            writer.bytes(&indices);
            return Ok(());
        }
        writer.varint(0);
        for plane in 0..4 {
            let mut before = 0u8;
            let difference = |&[r, g, b, a]: &[u8; 4]| {
                let value = [g, r.wrapping_sub(g), b.wrapping_sub(g), a][plane];
                value.wrapping_sub(std::mem::replace(&mut before, value))
            };
            writer.bytes(&self.pixels().iter().map(difference).collect::<Vec<_>>());
        }
        Ok(())
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let most = Self::MAX_SIDE as usize;
        let (width, height) = (reader.varint_up_to(most)?, reader.varint_up_to(most)?);
        let count = width * height;
        let pixels = match reader.varint_up_to(256)? {
            0 => {
                let (planes, mut sums) = (reader.slice(4 * count)?, [0u8; 4]);
                let pixel = |i: usize| {
                    sums = std::array::from_fn(|plane| sums[plane].wrapping_add(planes[plane * count + i]));
                    let [g, r, b, a] = sums;
                    [r.wrapping_add(g), g, b.wrapping_add(g), a]
                };
                Some((0..count).map(pixel).collect())
            }
            colours => {
                let palette = reader.slice(4 * colours)?.as_chunks::<4>().0.to_vec();
                reader.slice(count)?.iter().map(|&i| palette.get(usize::from(i)).copied()).collect()
            }
        };
        pixels
            .and_then(|pixels| Self::new(width as u32, height as u32, pixels))
            .ok_or_else(|| reader.invalid("a texture is empty, or uses a colour that it does not list"))
    }
}

/// `None` if there are more than 256 colours.
fn indexed(pixels: &[[u8; 4]]) -> Option<(Vec<[u8; 4]>, Vec<u8>)> {
    let (mut palette, mut places, mut indices) = (Vec::new(), HashMap::new(), Vec::new());
    for run in pixels.chunk_by(|a, b| a == b) {
        let place = *places.entry(run[0]).or_insert_with(|| {
            palette.push(run[0]);
            palette.len() - 1
        });
        indices.resize(indices.len() + run.len(), u8::try_from(place).ok()?);
    }
    Some((palette, indices))
}
