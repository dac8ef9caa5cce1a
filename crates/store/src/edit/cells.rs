//! Edits to the cells of one map, and their inverses.

use super::raw::{EMPTY, Eraser, Indices, RawChange, RawEdit};
use crate::maps::{Maps, check_kind, kinds_in};
use crate::{CellError, Contents, MapId, MapRef, WorldChunk};
use std::any::Any;
use std::sync::Arc;
use tilecraft_grid::{
    CellBox, CellPos, Chunk, ChunkKey, ChunkSize, EditError, KindTable, LocalBox, Map, SharedChunk, Tile,
};

pub(crate) enum Cells<C: Chunk> {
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
    fn map(&self) -> MapRef;
    /// Finds whatever would make [`apply`](Self::apply) fail, apart from chunks that are lacking.
    fn check(&self, contents: &Contents, kinds: &KindTable) -> Result<(), CellError>;
    /// The chunks that it needs, each once.
    fn keys(&self, maps: &Maps) -> Vec<ChunkKey>;
    fn apply(&self, maps: &mut Maps) -> Done;
    /// The same edit by name. Its tiles have ids from `kinds`.
    fn to_raw(&self, contents: &Contents, kinds: &KindTable) -> Result<RawEdit, CellError>;
}

const CHECKED: &str = "the edit was checked";

fn distinct(mut keys: Vec<ChunkKey>) -> Vec<ChunkKey> {
    keys.dedup();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// For each chunk, a box around its cells among `cells`.
fn boxes_around(mut cells: Vec<CellPos>, size: ChunkSize) -> Vec<CellBox> {
    cells.sort_unstable_by_key(|cell| size.key_of(*cell));
    let by_chunk = cells.chunk_by(|a, b| size.key_of(*a) == size.key_of(*b));
    by_chunk.filter_map(|cells| cells.iter().copied().map(CellBox::single).reduce(CellBox::union)).collect()
}

// With `inline(never)`, other crates call this crate's copy for tiles instead of compiling their own.
impl<C: WorldChunk> AnyEdit for CellEdit<C> {
    fn map(&self) -> MapRef {
        self.map.map
    }

    #[inline(never)]
    fn check(&self, contents: &Contents, kinds: &KindTable) -> Result<(), CellError> {
        let (layer, size) = (contents.maps.layer(self.map)?, contents.chunk_size());
        let limits = Map::<C::Value, C>::new(size);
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
            Cells::Set(cells) => cells.iter().try_for_each(|(_, value)| check_value(value)),
            Cells::Fill(area, value) => {
                check_value(value)?;
                Ok(value.iter().try_for_each(|_| limits.check_fill(*area))?)
            }
            Cells::Overlay(cells) => cells.chunks().try_for_each(|(_, chunk)| check_chunk(chunk)),
            Cells::Indexed(indices, _) => {
                let new = indices.chunks().filter(|(key, _)| layer.chunks.get(*key).is_none());
                let bytes: u64 =
                    new.filter_map(|(_, chunk)| Some(C::fill_bytes(size, chunk.bounds()?))).sum();
                let limit = limits.edit_limit();
                let area = (bytes > limit).then(|| indices.bounds()).flatten();
                area.map_or(Ok(()), |area| Err(EditError::TooLarge { area, bytes, limit }.into()))
            }
            Cells::Restore(parts) => parts.iter().try_for_each(|(key, part, chunk)| {
                let fits = size.clip(*key, CellBox::EVERYWHERE).is_some_and(|space| space.encloses(*part));
                fits.then_some(()).ok_or(EditError::ChunkOutOfSpace(*key))?;
                chunk.as_deref().map_or(Ok(()), check_chunk)
            }),
        }
    }

    #[inline(never)]
    fn keys(&self, maps: &Maps) -> Vec<ChunkKey> {
        let index = maps.map_index(self.map.map);
        distinct(match &self.cells {
            Cells::Set(cells) => cells.iter().map(|(pos, _)| index.chunk_size().key_of(*pos)).collect(),
            Cells::Fill(area, _) => index.keys_in(*area).collect(),
            Cells::Overlay(cells) => cells.chunks().map(|(key, _)| key).collect(),
            Cells::Indexed(indices, _) => indices.chunks().map(|(key, _)| key).collect(),
            Cells::Restore(parts) => parts.iter().map(|(key, ..)| *key).collect(),
        })
    }

    #[inline(never)]
    fn apply(&self, maps: &mut Maps) -> Done {
        let keys = self.keys(maps);
        let layer = maps.layer_mut(self.map).expect(CHECKED);
        let size = layer.index.chunk_size();
        let before = |key, part| (key, part, layer.chunks.get(key).cloned());
        let mut parts: Vec<_> = match &self.cells {
            Cells::Set(cells) => {
                let mut old = Vec::new();
                layer.edit(&keys, &mut |map| {
                    for (pos, value) in cells {
                        let was = map.put(*pos, value.clone());
                        if was != *value {
                            old.push((*pos, was));
                        }
                    }
                });
                old.reverse();
                let written = boxes_around(old.iter().map(|(pos, _)| *pos).collect(), size);
                return Done { inverse: Arc::new(Self { map: self.map, cells: Cells::Set(old) }), written };
            }
            Cells::Fill(area, Some(_)) => {
                size.keys_in(*area).filter_map(|key| Some(before(key, size.clip(key, *area)?))).collect()
            }
            Cells::Fill(area, None) => {
                layer.chunks_in(*area).map(|(key, _, part)| before(key, part)).collect()
            }
            Cells::Overlay(cells) => {
                cells.chunks().filter_map(|(key, chunk)| Some(before(key, chunk.bounds()?))).collect()
            }
            Cells::Indexed(indices, _) => {
                indices.chunks().filter_map(|(key, chunk)| Some(before(key, chunk.bounds()?))).collect()
            }
            Cells::Restore(parts) => parts.iter().map(|(key, part, _)| before(*key, *part)).collect(),
        };
        let changed = layer.edit(&keys, &mut |map| self.cells.write(map).expect(CHECKED));
        parts.retain(|(key, ..)| changed.binary_search(key).is_ok());
        let cells = |(key, part, _): &(ChunkKey, LocalBox, _)| {
            Some(CellBox::new(size.join(*key, part.min())?, size.join(*key, part.max())?))
        };
        let written = parts.iter().filter_map(cells).collect();
        Done { inverse: Arc::new(Self { map: self.map, cells: Cells::Restore(parts) }), written }
    }

    #[inline(never)]
    fn to_raw(&self, contents: &Contents, kinds: &KindTable) -> Result<RawEdit, CellError> {
        let map = contents.index_of(self.map)?.name();
        let mut eraser = Eraser::new(contents, kinds, map);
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
                self.check(contents, kinds)?;
                for (key, chunk) in cells.chunks() {
                    eraser.add::<C>(key, Some(chunk), &[chunk.size().local_box()], false)?;
                }
            }
            Cells::Restore(parts) => {
                self.check(contents, kinds)?;
                for (key, part, chunk) in parts {
                    eraser.add(*key, chunk.as_deref(), &[*part], true)?;
                }
            }
        }
        Ok(RawEdit { map: map.into(), change: RawChange::Cells(Arc::new(eraser.cells)) })
    }
}

impl<C: Chunk> Cells<C> {
    pub(crate) fn write(&self, map: &mut Map<C::Value, C>) -> Result<(), EditError> {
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
