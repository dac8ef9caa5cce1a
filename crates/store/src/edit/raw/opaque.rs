//! The values of a map whose Rust type this program lacks.

use crate::edit::cells::{AnyEdit, CellEdit};
use crate::maps::Maps;
use crate::{CellError, MapId, Need};
use std::any::{Any, TypeId};
use std::sync::Arc;
use tilecraft_codec::chunk::{self, Mode, RawChunk};
use tilecraft_codec::{Bytes, ReadError, Reader, Value, WriteError, Writer};
use tilecraft_grid::{ChunkSize, PackedChunk};

/// A value that stays encoded. All those in one chunk have one version, since a file keeps one a chunk.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Opaque {
    pub(super) version: u16,
    pub(super) bytes: Bytes,
}

pub(crate) type OpaqueChunk = PackedChunk<Opaque>;

/// Lets a map hold them. Whole chunks go through [`encode_chunk`] and [`decode_chunk`].
impl Value for Opaque {
    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.bytes(&self.bytes);
        Ok(())
    }

    fn read(reader: &mut Reader, version: u16) -> Result<Self, ReadError> {
        Ok(Self { version, bytes: reader.bytes(reader.rest().len())? })
    }
}

/// The lowest and the highest version among a chunk's cells.
fn versions(chunk: &OpaqueChunk) -> (u16, u16) {
    chunk.values().fold((u16::MAX, 0), |(low, high), value| (low.min(value.version), high.max(value.version)))
}

/// [`chunk::encode`], for opaque values too.
pub(crate) fn encode_chunk<T: Value + tilecraft_grid::Value>(
    chunk: &PackedChunk<T>,
    mode: Mode,
) -> Result<Bytes, WriteError> {
    let Some(opaque) = (chunk as &dyn Any).downcast_ref::<OpaqueChunk>() else {
        return chunk::encode(chunk, mode);
    };
    let cells = opaque.clone().map_values(|value| value.bytes.clone());
    RawChunk { version: versions(opaque).1, cells }.encode(mode)
}

/// [`chunk::decode`], for opaque values too.
pub(crate) fn decode_chunk<T: Value + tilecraft_grid::Value>(
    bytes: Bytes,
    size: ChunkSize,
) -> Result<PackedChunk<T>, ReadError> {
    if TypeId::of::<T>() != TypeId::of::<Opaque>() {
        return chunk::decode(bytes, size);
    }
    let RawChunk { version, cells } = RawChunk::decode(bytes, size)?;
    let opaque: Box<dyn Any> = Box::new(cells.map_values(|bytes| Opaque { version, bytes: bytes.clone() }));
    Ok(*opaque.downcast().expect("the types were compared"))
}

/// Refuses edits that would leave two versions in one opaque chunk, by trying them on a copy of the
/// chunks that they touch.
pub(in crate::edit) fn check_versions(
    maps: &Maps,
    edits: &[Arc<dyn AnyEdit>],
    touched: &[Need],
) -> Result<(), CellError> {
    for map in maps.refs().filter(|map| maps.is_untyped(*map)) {
        let Ok(layer) = maps.layer(MapId::<OpaqueChunk>::new(map, maps.map_index(map).name())) else {
            continue;
        };
        let own = edits.iter().filter(|edit| edit.map() == map);
        let mut own = own.filter_map(|edit| (&**edit as &dyn Any).downcast_ref::<CellEdit<OpaqueChunk>>());
        let mut trial = layer.to_map(&mut touched.iter().filter(|need| need.0 == map).map(|need| need.1));
        own.try_for_each(|edit| edit.cells.write(&mut trial))?;
        if let Some((low, high)) = trial.chunks().map(|(_, chunk)| versions(chunk)).find(|(a, b)| a != b) {
            let cause =
                format!("data versions {low} and {high} can share a chunk only where its type is open");
            return Err(CellError::MapValue { map: layer.index.name().to_owned(), cause });
        }
    }
    Ok(())
}
