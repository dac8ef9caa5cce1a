//! Raw cells and transactions as bytes. `docs/live.md` specifies them.

use super::{NamedTile, RawCells, RawChange, RawEdit, RawValue};
use crate::edit::transaction::Step;
use crate::layout::StoredKind;
use crate::{CellError, Contents, Settings, Transaction};
use std::sync::Arc;
use tilecraft_codec::chunk::{self, Mode};
use tilecraft_codec::file::FileError;
use tilecraft_codec::{Bytes, FROZEN, ReadError, Reader, Value, WriteError, Writer};
use tilecraft_grid::{CellBox, Chunk, ChunkKey, ChunkSize, LocalBox, PackedChunk, Tile};

const VERSION: u8 = 1;

/// Up to this many cells of a chunk are listed one by one.
const FEW_CELLS: usize = 16;

/// Decoded cells may take this many bytes, and [`EXPANSION`] more for each byte of input.
const MEMORY: usize = 256 << 20;
const EXPANSION: usize = 1024;

mod form {
    pub(super) const LIST: u8 = 0;
    pub(super) const BOX: u8 = 1;
    pub(super) const CHUNK: u8 = 2;
}

/// How much memory the cells that are being decoded may still take.
#[derive(Debug)]
pub struct Budget(usize);

impl Budget {
    /// For bytes that this process wrote.
    pub(crate) const UNLIMITED: Self = Self(usize::MAX);

    /// For bytes from a client, however many.
    pub fn fixed() -> Self {
        Self(MEMORY)
    }

    /// In proportion to what is left to read.
    pub fn of(reader: &Reader) -> Self {
        Self(MEMORY.saturating_add(reader.rest().len().saturating_mul(EXPANSION)))
    }
}

fn write_value(writer: &mut Writer, value: Option<&RawValue>) -> Result<(), WriteError> {
    match value {
        None => writer.u8(0),
        Some(RawValue::Tile(tile)) => {
            writer.u8(1);
            writer.varint(tile.pose.to_bits().into());
            StoredKind::write(&tile.kind, writer)?;
        }
        Some(RawValue::Encoded { version, bytes }) => {
            writer.u8(2);
            writer.varint((*version).into());
            writer.buffer(bytes);
        }
    }
    Ok(())
}

fn read_value(reader: &mut Reader) -> Result<Option<RawValue>, ReadError> {
    Ok(match reader.u8()? {
        0 => None,
        1 => {
            let pose = Tile::from_bits(reader.varint_up_to(1023)? as u32);
            let pose = pose.ok_or_else(|| reader.invalid("a tile has no such orientation"))?;
            Some(NamedTile::from_parts(StoredKind::read(reader, StoredKind::VERSION)?, pose).into())
        }
        2 => {
            let version = reader.varint_up_to(u16::MAX.into())? as u16;
            // A copy, so that a value that stays does not keep all the input alive.
            Some(RawValue::Encoded { version, bytes: Bytes::copy_from_slice(&reader.buffer()?) })
        }
        other => return Err(reader.invalid(format!("{other} is not a sort of value"))),
    })
}

/// Writes a chunk's key in few bytes.
pub fn write_key(writer: &mut Writer, key: ChunkKey) {
    key.to_array().into_iter().for_each(|part| writer.signed_varint(part.into()));
}

/// Reads what [`write_key`] wrote.
///
/// # Errors
/// If the bytes are not a key.
pub fn read_key(reader: &mut Reader) -> Result<ChunkKey, ReadError> {
    let mut part = || {
        let part = reader.signed_varint()?;
        i32::try_from(part).map_err(|_| reader.invalid(format!("{part} is beyond the largest coordinate")))
    };
    Ok(ChunkKey::new(part()?, part()?, part()?))
}

/// The box that a chunk's cells make, if they are all alike and leave no gap in it.
fn as_box(chunk: &PackedChunk<u32>) -> Option<(LocalBox, u32)> {
    let area = chunk.bounds().filter(|area| area.volume() == chunk.len())?;
    let first = *chunk.get(area.min())?;
    chunk.values().all(|&index| index == first).then_some((area, first))
}

fn write_chunk(writer: &mut Writer, chunk: &PackedChunk<u32>, renumber: &[u32]) -> Result<(), WriteError> {
    let size = chunk.size();
    if chunk.len() <= FEW_CELLS {
        let mut cells = Vec::new();
        chunk.for_each_span(size.local_box(), |span, &index| {
            cells.extend(span.iter().map(|pos| (size.index_of(pos), renumber[index as usize])));
        });
        cells.sort_unstable();
        writer.u8(form::LIST);
        writer.varint(cells.len() as u64);
        for (place, index) in cells {
            writer.varint(place as u64);
            writer.varint(index.into());
        }
    } else if let Some((area, index)) = as_box(chunk) {
        writer.u8(form::BOX);
        [area.min(), area.max()].into_iter().for_each(|pos| writer.varint(size.index_of(pos) as u64));
        writer.varint(renumber[index as usize].into());
    } else {
        writer.u8(form::CHUNK);
        writer.buffer(&chunk::encode(
            &chunk.clone().map_values(|&index| renumber[index as usize]),
            Mode::Fast,
        )?);
    }
    Ok(())
}

/// `renumber` has an entry for each index that the bytes may use.
fn read_chunk(reader: &mut Reader, size: ChunkSize, renumber: &[u32]) -> Result<PackedChunk<u32>, ReadError> {
    let pos = |reader: &mut Reader| reader.varint_up_to(size.volume() - 1).map(|place| size.pos_of(place));
    let index = |reader: &mut Reader| reader.varint_up_to(renumber.len() - 1).map(|index| renumber[index]);
    let mut chunk = PackedChunk::new(size);
    match reader.u8()? {
        form::LIST => {
            for _ in 0..reader.varint_up_to(FEW_CELLS)? {
                chunk.set(pos(reader)?, Some(index(reader)?));
            }
        }
        form::BOX => chunk.fill(LocalBox::new(pos(reader)?, pos(reader)?), Some(&index(reader)?)),
        form::CHUNK => {
            chunk =
                chunk::decode(reader.buffer()?, size).map_err(|error| reader.invalid(error.to_string()))?;
            if chunk.values().any(|&index| index as usize >= renumber.len()) {
                return Err(reader.invalid("a cell's index lies beyond the palette"));
            }
            chunk = chunk.map_values(|&index| renumber.get(index as usize).copied().unwrap_or(super::EMPTY));
        }
        other => return Err(reader.invalid(format!("{other} is not a form of chunk"))),
    }
    Ok(chunk)
}

impl RawCells {
    /// Decodes cells, and takes their memory from `budget`.
    ///
    /// # Errors
    /// If the bytes are not cells, or those are over the budget.
    pub fn read_within(reader: &mut Reader, budget: &mut Budget) -> Result<Self, ReadError> {
        let mut side = || reader.varint_up_to(Settings::MAX_CHUNK_CELLS).map(|cells| cells as u32);
        let size = ChunkSize::new(side()?, side()?, side()?).ok();
        let size = size.filter(|size| size.volume() <= Settings::MAX_CHUNK_CELLS);
        let mut cells = Self::new(size.ok_or_else(|| reader.invalid("no world has such a chunk size"))?);
        let mut renumber = vec![super::EMPTY];
        for _ in 0..reader.count()? {
            renumber.push(cells.palette.index(read_value(reader)?.as_ref()));
        }
        for _ in 0..reader.count()? {
            let (key, chunk) = (read_key(reader)?, read_chunk(reader, cells.chunk_size(), &renumber)?);
            let left = budget.0.checked_sub(size_of_val(&chunk) + chunk.heap_bytes());
            budget.0 = left.ok_or_else(|| reader.invalid("the cells would take too much memory"))?;
            cells.indices.insert_chunk(key, chunk).map_err(|error| reader.invalid(error.to_string()))?;
        }
        Ok(cells)
    }
}

/// Equal cells with one chunk size give equal bytes.
impl Value for RawCells {
    const VERSION: u16 = FROZEN;

    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        self.chunk_size().to_array().into_iter().for_each(|side| writer.varint(side.into()));
        let (used, mut values) = (self.used(), Vec::new());
        for (index, value) in self.palette.entries().enumerate().skip(1).filter(|(index, _)| used[*index]) {
            let mut encoded = Writer::new();
            write_value(&mut encoded, value)?;
            values.push((encoded.into_vec(), index));
        }
        values.sort_unstable();
        let mut renumber = vec![super::EMPTY; used.len()];
        writer.varint(values.len() as u64);
        for (number, (encoded, index)) in (1..).zip(&values) {
            writer.bytes(encoded);
            renumber[*index] = number;
        }
        let mut chunks: Vec<_> = self.indices.chunks().collect();
        chunks.sort_unstable_by_key(|(key, _)| *key);
        writer.varint(chunks.len() as u64);
        chunks.into_iter().try_for_each(|(key, chunk)| {
            write_key(writer, key);
            write_chunk(writer, chunk, &renumber)
        })
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        Self::read_within(reader, &mut Budget::of(reader))
    }
}

impl RawEdit {
    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.text(&self.map);
        match &self.change {
            RawChange::Fill(area, value) => {
                writer.value(&(0u8, *area))?;
                write_value(writer, value.as_ref())
            }
            RawChange::Cells(cells) => {
                writer.u8(1);
                RawCells::write(cells, writer)
            }
        }
    }

    fn read(reader: &mut Reader, budget: &mut Budget) -> Result<Self, ReadError> {
        let map = reader.text()?.into();
        let change = match reader.u8()? {
            0 => RawChange::Fill(reader.value::<CellBox>()?, read_value(reader)?),
            1 => RawChange::Cells(Arc::new(RawCells::read_within(reader, budget)?)),
            other => return Err(reader.invalid(format!("{other} is not a sort of cell edit"))),
        };
        Ok(Self { map, change })
    }
}

impl Transaction {
    /// Encodes it for any world, with maps and kinds by name. `world` is the one whose map ids and tiles
    /// it was built with. An object's buffer that is still in the file is loaded. What it
    /// [assumes](Self::facts) of this world is left out.
    ///
    /// # Errors
    /// If a tile or a map is not `world`'s, or a value refuses to be written.
    pub fn to_bytes(&self, world: &impl AsRef<Contents>) -> Result<Vec<u8>, CellError> {
        let mut writer = Writer::new();
        write_edits(&mut writer, &self.raw_edits(world.as_ref())?, &self.objects).map_err(FileError::from)?;
        Ok(writer.into_vec())
    }

    /// Decodes what [`to_bytes`](Self::to_bytes) made. Whether it fits a world shows when it is applied.
    ///
    /// # Errors
    /// If the bytes are not a transaction, or its cells would take more than 256 MiB and 1 KiB for each
    /// byte given.
    pub fn from_bytes(bytes: impl Into<Bytes>) -> Result<Self, ReadError> {
        let mut reader = Reader::new(bytes);
        let mut budget = Budget::of(&reader);
        let (edits, objects) = read_edits(&mut reader, &mut budget)?;
        reader.finish().map(|()| Self::from_raw(edits, objects))
    }

    /// Of cell edits by name, and changes to objects.
    pub fn from_raw(edits: Vec<RawEdit>, objects: tilecraft_morsels::Transaction) -> Self {
        Self { steps: edits.into_iter().map(Step::Raw).collect(), ..objects.into() }
    }
}

/// Writes cell edits and object changes.
///
/// # Errors
/// If a value refuses to be written.
pub fn write_edits(
    writer: &mut Writer,
    edits: &[RawEdit],
    objects: &tilecraft_morsels::Transaction,
) -> Result<(), WriteError> {
    writer.u8(VERSION);
    writer.varint(edits.len() as u64);
    edits.iter().try_for_each(|edit| edit.write(writer))?;
    writer.bool(!objects.is_empty());
    if objects.is_empty() { Ok(()) } else { writer.value(objects) }
}

/// Reads what [`write_edits`] wrote.
///
/// # Errors
/// If the bytes are not edits, or their cells are over the budget.
pub fn read_edits(
    reader: &mut Reader,
    budget: &mut Budget,
) -> Result<(Vec<RawEdit>, tilecraft_morsels::Transaction), ReadError> {
    let version = reader.u8()?;
    if version != VERSION {
        return Err(reader.invalid(format!("the transaction has version {version}, not {VERSION}")));
    }
    let edits = (0..reader.count()?).map(|_| RawEdit::read(reader, budget)).collect::<Result<_, _>>()?;
    Ok((edits, if reader.bool()? { reader.value()? } else { Default::default() }))
}
