//! Edits to the cells of one map, and their inverses.

use super::raw::{EMPTY, Eraser, Indices, RawChange, RawEdit};
use crate::layer::{MapId, WorldChunk, check_kind, kinds_in};
use crate::{World, WorldError};
use std::any::Any;
use std::sync::Arc;
use tilecraft_grid::{
    CellBox, CellPos, Chunk, ChunkKey, EditError, KindTable, LocalBox, Map, SharedChunk, Tile,
};

pub(super) enum Cells<C: Chunk> {
    Set(Vec<(CellPos, Option<C::Value>)>),
    Fill(CellBox, Option<C::Value>),
    /// The filled cells of a map with the world's chunk size.
    Overlay(Map<C::Value, C>),
    /// Each cell that has an index becomes the value at that index.
    Indexed(Indices, Vec<Option<C::Value>>),
    /// Parts of chunks become as they are in these chunks, which are shared rather than copied.
    Restore(Vec<(ChunkKey, LocalBox, Option<SharedChunk<C>>)>),
}

pub(super) struct CellEdit<C: Chunk> {
    pub(super) map: MapId<C>,
    pub(super) cells: Cells<C>,
}

/// What an edit did.
pub(crate) struct Done {
    pub(super) inverse: Arc<dyn AnyEdit>,
    /// A box around the cells written in each chunk that changed.
    pub(super) written: Vec<CellBox>,
}

/// A [`CellEdit`] of any chunk kind. Checking is apart from applying so that a transaction fails
/// before any of its edits has happened.
pub(crate) trait AnyEdit: Any + Send + Sync {
    fn layer(&self) -> usize;
    /// Finds whatever would make [`apply`](Self::apply) fail, and returns the chunks that it needs.
    fn check(&self, world: &World, kinds: &KindTable) -> Result<Vec<ChunkKey>, WorldError>;
    fn apply(&self, world: &mut World) -> Done;
    /// The same edit by name. Its tiles have ids from `kinds`.
    fn to_raw(&self, world: &World, kinds: &KindTable) -> Result<RawEdit, WorldError>;
}

const CHECKED: &str = "the edit was checked";

impl<C: WorldChunk> AnyEdit for CellEdit<C> {
    fn layer(&self) -> usize {
        self.map.index
    }

    fn check(&self, world: &World, kinds: &KindTable) -> Result<Vec<ChunkKey>, WorldError> {
        let (layer, size) = (world.layer(self.map)?, world.chunk_size());
        let check_value = |value: &Option<C::Value>| match (value as &dyn Any).downcast_ref::<Option<Tile>>()
        {
            Some(Some(tile)) => check_kind(kinds, tile.kind()),
            _ => Ok(()),
        };
        let check_chunk = |chunk: &C| {
            if chunk.size() != size {
                return Err(EditError::ChunkSize { expected: size, found: chunk.size() }.into());
            }
            kinds_in(chunk).into_iter().try_for_each(|kind| check_kind(kinds, kind))
        };
        match &self.cells {
            Cells::Set(cells) => {
                cells.iter().map(|(pos, value)| check_value(value).map(|()| size.key_of(*pos))).collect()
            }
            Cells::Fill(area, value) => {
                check_value(value)?;
                if value.is_some() {
                    layer.map.check_fill(*area)?;
                }
                Ok(layer.ledger.keys_in(size, *area).collect())
            }
            Cells::Overlay(cells) => {
                cells.chunks().map(|(key, chunk)| check_chunk(chunk).map(|()| key)).collect()
            }
            Cells::Indexed(indices, _) => {
                let new = indices.chunks().filter(|(key, _)| layer.map.chunk(*key).is_none());
                let bytes: u64 =
                    new.filter_map(|(_, chunk)| Some(C::fill_bytes(size, chunk.bounds()?))).sum();
                let limit = layer.map.edit_limit();
                if let Some(area) = (bytes > limit).then(|| indices.bounds()).flatten() {
                    return Err(EditError::TooLarge { area, bytes, limit }.into());
                }
                Ok(indices.chunks().map(|(key, _)| key).collect())
            }
            Cells::Restore(parts) => (parts.iter())
                .map(|(key, part, chunk)| {
                    let fits =
                        size.clip(*key, CellBox::EVERYWHERE).is_some_and(|space| space.encloses(*part));
                    fits.then_some(()).ok_or(EditError::ChunkOutOfSpace(*key))?;
                    chunk.as_deref().map_or(Ok(()), check_chunk).map(|()| *key)
                })
                .collect(),
        }
    }

    fn apply(&self, world: &mut World) -> Done {
        let (size, number) = (world.chunk_size(), world.edits);
        let layer = world.layer_mut(self.map).expect(CHECKED);
        let before = |key, part| (key, part, layer.map.chunk(key).cloned());
        let mut parts: Vec<_> = match &self.cells {
            Cells::Set(cells) => {
                let (mut old, mut written) = (Vec::new(), Vec::new());
                layer.edit(number, |map| {
                    for (pos, value) in cells {
                        let was = map.put(*pos, value.clone());
                        if was != *value {
                            old.push((*pos, was));
                            written.push(CellBox::single(*pos));
                        }
                    }
                });
                old.reverse();
                written.sort_unstable_by_key(|cell| size.key_of(cell.min()));
                let by_chunk = written.chunk_by(|a, b| size.key_of(a.min()) == size.key_of(b.min()));
                let written =
                    by_chunk.filter_map(|cells| cells.iter().copied().reduce(CellBox::union)).collect();
                return Done { inverse: Arc::new(Self { map: self.map, cells: Cells::Set(old) }), written };
            }
            Cells::Fill(area, Some(_)) => {
                size.keys_in(*area).filter_map(|key| Some(before(key, size.clip(key, *area)?))).collect()
            }
            Cells::Fill(area, None) => {
                layer.map.chunks_in(*area).map(|(key, _, part)| before(key, part)).collect()
            }
            Cells::Overlay(cells) => {
                cells.chunks().filter_map(|(key, chunk)| Some(before(key, chunk.bounds()?))).collect()
            }
            Cells::Indexed(indices, _) => {
                indices.chunks().filter_map(|(key, chunk)| Some(before(key, chunk.bounds()?))).collect()
            }
            Cells::Restore(parts) => parts.iter().map(|(key, part, _)| before(*key, *part)).collect(),
        };
        let changed = layer.edit(number, |map| self.cells.write(map).expect(CHECKED));
        parts.retain(|(key, ..)| changed.binary_search(key).is_ok());
        let cells = |(key, part, _): &(ChunkKey, LocalBox, _)| {
            Some(CellBox::new(size.join(*key, part.min())?, size.join(*key, part.max())?))
        };
        let written = parts.iter().filter_map(cells).collect();
        Done { inverse: Arc::new(Self { map: self.map, cells: Cells::Restore(parts) }), written }
    }

    fn to_raw(&self, world: &World, kinds: &KindTable) -> Result<RawEdit, WorldError> {
        let map = world.layer(self.map)?.ledger.name.as_str();
        let mut eraser = Eraser::new(world, kinds, map);
        let mut index =
            |value: &Option<C::Value>| value.as_ref().map_or(Ok(EMPTY), |value| eraser.index(value));
        match &self.cells {
            Cells::Fill(area, value) => {
                let value = value.as_ref().map(|value| eraser.value(value)).transpose()?;
                return Ok(RawEdit { map: map.into(), change: RawChange::Fill(*area, value) });
            }
            Cells::Set(cells) => {
                let indices: Vec<_> =
                    cells.iter().map(|(_, value)| index(value)).collect::<Result<_, _>>()?;
                eraser.cells.indices.extend(cells.iter().map(|(pos, _)| *pos).zip(indices));
            }
            Cells::Indexed(indices, values) => {
                let renumber: Vec<_> = values.iter().map(index).collect::<Result<_, _>>()?;
                for (key, chunk) in indices.chunks() {
                    let chunk = chunk.clone().into_owned().map_values(|&index| renumber[index as usize]);
                    eraser.cells.put_chunk(key, chunk);
                }
            }
            Cells::Overlay(cells) => {
                self.check(world, kinds)?;
                for (key, chunk) in cells.chunks() {
                    eraser.add::<C>(key, Some(chunk), &[chunk.size().local_box()], false)?;
                }
            }
            Cells::Restore(parts) => {
                self.check(world, kinds)?;
                for (key, part, chunk) in parts {
                    eraser.add(*key, chunk.as_deref(), &[*part], true)?;
                }
            }
        }
        Ok(RawEdit { map: map.into(), change: RawChange::Cells(Arc::new(eraser.cells)) })
    }
}

impl<C: Chunk> Cells<C> {
    pub(super) fn write(&self, map: &mut Map<C::Value, C>) -> Result<(), EditError> {
        let whole = map.chunk_size().local_box();
        let copy =
            |to: &mut C, from: &C, part| from.for_each_span(part, |span, value| to.fill(span, Some(value)));
        match self {
            Self::Set(cells) => cells.iter().for_each(|(pos, value)| drop(map.put(*pos, value.clone()))),
            Self::Fill(area, Some(value)) => map.fill(*area, value.clone())?,
            Self::Fill(area, None) => drop(map.erase(*area)),
            Self::Overlay(cells) => {
                for (key, from) in cells.chunks() {
                    if map.chunk(key).is_none() {
                        map.insert_chunk(key, from.clone())?;
                    } else {
                        map.edit_chunk(key, |to| copy(to, from, whole))?;
                    }
                }
            }
            Self::Indexed(indices, values) => {
                for (key, from) in indices.chunks() {
                    map.edit_chunk(key, |to| {
                        from.for_each_span(whole, |span, &index| {
                            to.fill(span, values[index as usize].as_ref())
                        });
                    })?;
                }
            }
            Self::Restore(parts) => {
                for (key, part, from) in parts {
                    match from {
                        Some(from) if *part == whole => drop(map.insert_chunk(*key, from.clone())?),
                        _ => map.edit_chunk(*key, |to| {
                            to.fill(*part, None);
                            from.iter().for_each(|from| copy(to, from, *part));
                        })?,
                    }
                }
            }
        }
        Ok(())
    }
}
