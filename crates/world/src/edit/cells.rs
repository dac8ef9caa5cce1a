//! Edits to the cells of one map, and their inverses.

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
    /// Parts of chunks become as they are in these chunks, which are shared rather than copied.
    Restore(Vec<(ChunkKey, LocalBox, Option<SharedChunk<C>>)>),
}

pub(super) struct CellEdit<C: Chunk> {
    pub(super) map: MapId<C>,
    pub(super) cells: Cells<C>,
}

/// What an edit did.
pub(super) struct Done {
    pub(super) inverse: Arc<dyn AnyEdit>,
    /// A box around the cells written in each chunk that changed.
    pub(super) written: Vec<CellBox>,
}

/// A [`CellEdit`] of any chunk kind. Checking is apart from applying so that a transaction fails
/// before any of its edits has happened.
pub(super) trait AnyEdit: Send + Sync {
    fn layer(&self) -> usize;
    /// Finds whatever would make [`apply`](Self::apply) fail, and returns the chunks that it needs.
    fn check(&self, world: &World, kinds: &KindTable) -> Result<Vec<ChunkKey>, WorldError>;
    fn apply(&self, world: &mut World) -> Done;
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
}

impl<C: Chunk> Cells<C> {
    fn write(&self, map: &mut Map<C::Value, C>) -> Result<(), EditError> {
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
