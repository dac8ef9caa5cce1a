//! [`Value`] for the types of `tilecraft-grid`.

use super::frozen_as;
use crate::chunk::{self, Mode};
use crate::{Cause, FROZEN, ReadError, Reader, Value, WriteError, Writer, parallel};
use tilecraft_grid::*;

frozen_as!(Tile, u32, |tile| tile.to_bits(), Tile::from_bits);
frozen_as!(KindId, u32, |id| id.index() as u32, |index| KindId::from_index(index as usize));
frozen_as!(Orientation, u8, |turn| turn.index(), Orientation::from_index);
frozen_as!(Face, u8, |face| face.index() as u8, |index| Face::ALL.get(usize::from(index)).copied());
frozen_as!(Slot, u8, |slot| slot.index() as u8, |index| Slot::ALL.get(usize::from(index)).copied());
frozen_as!(CellPos, [i32; 3], |pos| pos.to_array(), |array| Some(array.into()));
frozen_as!(ChunkKey, [i32; 3], |key| key.to_array(), |array| Some(array.into()));
frozen_as!(LocalPos, [u32; 3], |pos| pos.to_array(), |array| Some(array.into()));
frozen_as!(ChunkSize, [u32; 3], |size| size.to_array(), |array| array.try_into().ok());
frozen_as!(CellBox, [CellPos; 2], |area| [area.min(), area.max()], |[a, b]| Some(CellBox::new(a, b)));

/// A map's chunk size comes from the data here, and with it the memory that each chunk may take.
pub(crate) const MAX_CHUNK_CELLS: u64 = 1 << 24;

/// A whole map in one piece, in [`Mode::Fast`]: its chunk size, of up to 2²⁴ cells, then an array of
/// keys and chunks. To load a map a chunk at a time, keep it in a
/// [`WorldFile`](crate::file::WorldFile) instead.
impl<T: Value + tilecraft_grid::Value, C: Chunk<Value = T>> Value for Map<T, C> {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        WriteError::check_len("a chunk of a whole map", self.chunk_size().volume(), MAX_CHUNK_CELLS)?;
        writer.value(&self.chunk_size())?;
        writer.array(chunk::encode_map(self, Mode::Fast)?, |writer, (key, bytes)| {
            writer.value(&key).map(|()| writer.buffer(&bytes))
        })
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let size: ChunkSize = reader.value()?;
        if size.volume() as u64 > MAX_CHUNK_CELLS {
            return Err(reader.error(Cause::TooLarge { found: size.volume() as u64, limit: MAX_CHUNK_CELLS }));
        }
        let stored: Vec<(ChunkKey, Reader)> = reader.array()?.collect(|reader| {
            let (key, bytes) = (reader.value()?, reader.buffer()?);
            Ok((key, Reader::at(bytes.clone(), reader.address() - bytes.len() as u64)))
        })?;
        let chunks = parallel::map(&stored, |(_, bytes)| chunk::read::<C>(bytes.clone(), size));
        let mut map = Self::new(size);
        for ((key, bytes), chunk) in stored.iter().zip(chunks) {
            map.insert_chunk(*key, chunk?).map_err(|error| bytes.invalid(error.to_string()))?;
        }
        Ok(map)
    }
}

/// As [`LooseCell::to_bytes`] has it.
impl Value for LooseCell {
    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.bytes(&self.to_bytes());
        Ok(())
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let read = Self::from_bytes(reader.rest());
        let (cell, rest) = read.ok_or_else(|| reader.invalid("a loose instance is malformed"))?;
        reader.slice(reader.rest().len() - rest.len())?;
        Ok(cell)
    }
}
