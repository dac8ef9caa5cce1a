//! Between a layer's own values and raw ones.

use super::opaque::Opaque;
use super::{EMPTY, NamedTile, RawCells, RawChange, RawValue};
use crate::edit::cells::{AnyEdit, CellEdit, Cells};
use crate::maps::{Arrival, Layer};
use crate::{CellError, Contents, MapId, MapRef, WorldChunk};
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::sync::Arc;
use tilecraft_codec::Value;
use tilecraft_grid::{CellBox, Chunk, ChunkKey, KindTable, LocalBox, PackedChunk, Tile};

/// Up to this many cells are written one by one, so that the inverse need not keep their chunks.
const FEW_CELLS: u64 = 64;

/// Gathers typed values of one map as raw cells.
pub(in crate::edit) struct Eraser<'a> {
    contents: &'a Contents,
    kinds: &'a KindTable,
    map: &'a str,
    tiles: FxHashMap<Tile, u32>,
    pub(in crate::edit) cells: RawCells,
}

impl<'a> Eraser<'a> {
    pub(in crate::edit) fn new(contents: &'a Contents, kinds: &'a KindTable, map: &'a str) -> Self {
        Self {
            contents,
            kinds,
            map,
            tiles: FxHashMap::default(),
            cells: RawCells::new(contents.chunk_size()),
        }
    }

    pub(in crate::edit) fn value<T: Value + 'static>(&self, value: &T) -> Result<RawValue, CellError> {
        if let Some(&tile) = (value as &dyn Any).downcast_ref() {
            Ok(NamedTile::of(tile, self.kinds, self.contents.tileset().kinds().len())?.into())
        } else if let Some(Opaque { version, bytes }) = (value as &dyn Any).downcast_ref() {
            Ok(RawValue::Encoded { version: *version, bytes: bytes.clone() })
        } else {
            RawValue::encode(value).map_err(|error| bad_value(self.map, error))
        }
    }

    pub(in crate::edit) fn index<T: Value + 'static>(&mut self, value: &T) -> Result<u32, CellError> {
        let tile = (value as &dyn Any).downcast_ref::<Tile>();
        if let Some(&index) = tile.and_then(|tile| self.tiles.get(tile)) {
            return Ok(index);
        }
        let index = self.cells.palette.index(Some(&self.value(value)?));
        self.tiles.extend(tile.map(|&tile| (tile, index)));
        Ok(index)
    }

    /// Takes the cells of `parts` of a chunk: the filled ones, and with `empties` the others too.
    pub(in crate::edit) fn add<C: WorldChunk>(
        &mut self,
        key: ChunkKey,
        chunk: Option<&C>,
        parts: &[LocalBox],
        empties: bool,
    ) -> Result<(), CellError> {
        let mut indices = PackedChunk::new(self.cells.chunk_size());
        // A chunk with a palette lends the same value for many spans, so its address identifies it.
        let (mut seen, mut outcome) = (FxHashMap::default(), Ok(()));
        for &part in parts {
            if empties {
                indices.fill(part, Some(&EMPTY));
            }
            let Some(chunk) = chunk else { continue };
            chunk.for_each_span(part, |span, value| {
                let index = seen.entry(std::ptr::from_ref(value).addr()).or_insert_with(|| {
                    self.index(value).unwrap_or_else(|error| {
                        outcome = Err(error);
                        EMPTY
                    })
                });
                indices.fill(span, Some(index));
            });
        }
        self.cells.indices.insert_chunk(key, indices)?;
        outcome
    }
}

fn bad_value(map: &str, cause: impl ToString) -> CellError {
    CellError::MapValue { map: map.to_owned(), cause: cause.to_string() }
}

/// A raw value as a `T`. `kinds` gains the kind of a tile if need be.
fn typed<T: Value + 'static>(map: &str, raw: &RawValue, kinds: &mut Arc<KindTable>) -> Result<T, CellError> {
    let is = |other| TypeId::of::<T>() == other;
    let value: Box<dyn Any> = match raw {
        RawValue::Tile(tile) if is(TypeId::of::<Tile>()) => Box::new(tile.adopt(kinds)?),
        _ if is(TypeId::of::<Tile>()) => return Err(bad_value(map, "it is not a tile")),
        RawValue::Encoded { version, bytes } if is(TypeId::of::<Opaque>()) => {
            Box::new(Opaque { version: *version, bytes: bytes.clone() })
        }
        _ => return raw.decode().map_err(|error| bad_value(map, error.cause)),
    };
    Ok(*value.downcast().expect("the types were compared"))
}

/// What a layer of any chunk kind can do with raw cells. It sees only the chunks in memory.
pub(crate) trait RawLayer {
    /// The filled cells of a box.
    fn read_raw(&self, contents: &Contents, area: CellBox) -> Result<RawCells, CellError>;
    /// What is in each cell that `mask` has.
    fn read_under(&self, contents: &Contents, mask: &RawCells) -> Result<RawCells, CellError>;
    /// The chunk that `cells` make, as a load would give it.
    fn arrival(&self, key: ChunkKey, cells: RawCells, kinds: &mut Arc<KindTable>) -> Arrival;
    /// The typed edit that makes `change` in this layer, which is `map`.
    fn resolve(
        &self,
        map: MapRef,
        change: &RawChange,
        kinds: &mut Arc<KindTable>,
    ) -> Result<Arc<dyn AnyEdit>, CellError>;
}

impl<C: WorldChunk> RawLayer for Layer<C> {
    #[inline(never)]
    fn read_raw(&self, contents: &Contents, area: CellBox) -> Result<RawCells, CellError> {
        let mut eraser = Eraser::new(contents, &contents.kinds, self.index.name());
        for (key, chunk, part) in self.chunks_in(area) {
            eraser.add::<C>(key, Some(chunk), &[part], false)?;
        }
        Ok(eraser.cells)
    }

    #[inline(never)]
    fn arrival(&self, key: ChunkKey, cells: RawCells, kinds: &mut Arc<KindTable>) -> Arrival {
        let mut map = tilecraft_grid::Map::new(self.index.chunk_size());
        self.typed_cells(&RawChange::Cells(cells.into()), kinds)?.write(&mut map)?;
        Ok(Box::new(map.remove_chunk(key)))
    }

    #[inline(never)]
    fn read_under(&self, contents: &Contents, mask: &RawCells) -> Result<RawCells, CellError> {
        let mut eraser = Eraser::new(contents, &contents.kinds, self.index.name());
        for (key, cells) in mask.indices.chunks() {
            let mut parts = Vec::from_iter(cells.bounds().filter(|bounds| bounds.volume() == cells.len()));
            if parts.is_empty() {
                cells.for_each_span(cells.size().local_box(), |span, _| parts.push(span));
            }
            eraser.add(key, self.chunks.get(key).map(|chunk| &**chunk), &parts, true)?;
        }
        Ok(eraser.cells)
    }

    #[inline(never)]
    fn resolve(
        &self,
        map: MapRef,
        change: &RawChange,
        kinds: &mut Arc<KindTable>,
    ) -> Result<Arc<dyn AnyEdit>, CellError> {
        Ok(Arc::new(CellEdit::<C> {
            map: MapId::new(map, self.index.name()),
            cells: self.typed_cells(change, kinds)?,
        }))
    }
}

impl<C: WorldChunk> Layer<C> {
    pub(crate) fn typed_cells(
        &self,
        change: &RawChange,
        kinds: &mut Arc<KindTable>,
    ) -> Result<Cells<C>, CellError> {
        let mut typed =
            |raw: Option<&RawValue>| raw.map(|raw| typed(self.index.name(), raw, kinds)).transpose();
        let cells = match change {
            RawChange::Fill(area, value) => return Ok(Cells::Fill(*area, typed(value.as_ref())?)),
            RawChange::Cells(cells) => cells,
        };
        let values = cells.palette.entries().zip(cells.used()).map(|(raw, used)| typed(raw.filter(|_| used)));
        let values: Vec<Option<C::Value>> = values.collect::<Result<_, _>>()?;
        Ok(if cells.len() <= FEW_CELLS {
            Cells::Set(
                cells.indices.iter().map(|(pos, &index)| (pos, values[index as usize].clone())).collect(),
            )
        } else {
            Cells::Indexed(cells.indices_in(self.index.chunk_size())?, values)
        })
    }
}
