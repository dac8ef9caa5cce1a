//! Reading stacks from above, on any thread, with nothing entering the store's memory.

use super::Seal;
use crate::generator::Generated;
use crate::layout::{EMPTIED, FILLED};
use crate::maps::WorldChunk;
use crate::residency::{Origin, Spilled, Stored, Wanted};
use crate::{CellError, Contents, MapId, MapRef, Need, Store};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use tilecraft_brush::far::{Sample, Stack, fingerprint};
use tilecraft_brush::{Column, Rect, Rules};
use tilecraft_codec::file::{FileError, FileReader};
use tilecraft_grid::{CellPos, Chunk, ChunkKey, PackedChunk, SharedChunk, Slot, StackKey};

/// What has been read of whether a file's coarse ground holds. Keep one for as long as a store keeps its tileset.
#[derive(Clone, Debug, Default)]
pub struct SealCache(Arc<Mutex<Option<Known>>>);

/// The checksum of a save, and its seal.
type Known = (u32, Option<Arc<Seal>>);

/// The base cells of a store at one moment, wherever they are kept. Its calls block, so they are for workers.
pub struct Surveyor {
    pub(super) contents: Arc<Contents>,
    pub(super) rules: Arc<Rules>,
    origin: Origin,
    /// The chunks that differ from the origin's, each with its place in the scratch store if it has one.
    unsaved: FxHashMap<Need, Option<Spilled>>,
    seal: SealCache,
}

/// By stack, the key y of its chunks from the lowest up.
type Heights = BTreeMap<StackKey, Vec<i32>>;

impl Store {
    /// Whether there can be a [`surveyor`](Self::surveyor). A replica of a live world has only what it has asked for.
    pub fn can_survey(&self) -> bool {
        self.storage.remote.is_none()
    }

    /// Whether its file, or its level, is a pack with coarse ground. That may be out of date.
    pub fn has_coarse_ground(&self) -> bool {
        let origin = self.storage.origin();
        files(&origin)[0].is_some_and(|file| file.reader.catalog().chunk_count(&super::map_of(1)) > 0)
    }

    /// Takes a snapshot, with no I/O. `rules` are those of its tileset and its kinds.
    pub fn surveyor(&self, rules: Arc<Rules>, seal: &SealCache) -> Surveyor {
        let (origin, mut unsaved) = (self.storage.origin(), FxHashMap::default());
        for (map, ledger) in MapRef::with_tiles().map(|map| (map, &self.ledgers[map])) {
            if !matches!(origin, Origin::Nowhere) || !ledger.spilled.is_empty() {
                unsaved
                    .extend(ledger.unsaved.keys().map(|key| ((map, *key), ledger.spilled.get(key).cloned())));
            }
        }
        Surveyor { contents: self.contents.clone(), rules, origin, unsaved, seal: seal.clone() }
    }
}

/// The world's or the level's, and the savegame.
fn files(origin: &Origin) -> [Option<&Stored>; 2] {
    match origin {
        Origin::File(file) => [Some(file), None],
        Origin::Level(level, savegame) => [level.file.as_ref(), savegame.as_ref()],
        Origin::Nowhere | Origin::Remote(_) => [None; 2],
    }
}

impl Surveyor {
    pub(super) fn fingerprint(&self) -> u64 {
        fingerprint(&self.rules, self.contents.tileset().kinds().len())
    }

    /// The file whose coarse ground can be used, and its seal.
    pub(super) fn pack(&self) -> Result<Option<(&FileReader, Arc<Seal>)>, FileError> {
        let Some(Stored { reader, .. }) = files(&self.origin)[0] else { return Ok(None) };
        let mut known = self.seal.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.as_ref().is_none_or(|(save, _)| *save != reader.save_checksum()) {
            let seal = Seal::read(reader)?.filter(|seal| seal.fingerprint == self.fingerprint());
            *known = Some((reader.save_checksum(), seal.map(Arc::new)));
        }
        Ok(known.clone().and_then(|(_, seal)| Some((reader, seal?))))
    }

    fn keys(&self, file: Option<&Stored>, map: &str, columns: Rect) -> Result<Vec<ChunkKey>, FileError> {
        let [min, max] = [columns.min(), columns.max()].map(|own| own.stack(self.contents.chunk_size()));
        file.map_or(Ok(Vec::new()), |file| file.reader.keys_in_columns(map, min.x..=max.x, min.z..=max.z))
    }

    /// The chunks of a map that differ from the world's or the level's file.
    fn changed(&self, map: MapRef, columns: Rect) -> Result<Vec<ChunkKey>, FileError> {
        let (name, size) = (self.contents.map_index(map).name(), self.contents.chunk_size());
        let is_inside =
            |need: &&Need| need.0 == map && Rect::of_stack(need.1.into(), size).intersects(columns);
        let mut keys = Vec::from_iter(self.unsaved.keys().filter(is_inside).map(|need| need.1));
        for prefix in [FILLED, EMPTIED] {
            keys.extend(self.keys(files(&self.origin)[1], &format!("{prefix}{name}"), columns)?);
        }
        Ok(keys)
    }

    /// The stacks that differ from the world's or the level's file.
    pub(super) fn changed_stacks(&self, columns: Rect) -> Result<BTreeSet<StackKey>, FileError> {
        let keys =
            MapRef::with_tiles().map(|map| self.changed(map, columns)).collect::<Result<Vec<_>, _>>()?;
        Ok(keys.into_iter().flatten().map(StackKey::from).collect())
    }

    /// The chunks of a map that may hold something. An index need not have all that its file has.
    fn heights(&self, map: MapRef, columns: Rect) -> Result<Heights, FileError> {
        let index = self.contents.map_index(map);
        let mut keys = self.keys(files(&self.origin)[0], index.name(), columns)?;
        keys.extend(self.changed(map, columns)?);
        if files(&self.origin)[0].is_none() {
            keys.extend(
                index.stacks_in(columns).flat_map(|stack| index.stack(stack).map(move |y| stack.at(y))),
            );
        }
        let mut heights = Heights::new();
        keys.into_iter().for_each(|key| heights.entry(key.into()).or_default().push(key.y));
        for own in heights.values_mut() {
            own.sort_unstable();
            own.dedup();
        }
        Ok(heights)
    }

    /// The stacks that may hold something.
    pub(super) fn stacks_in(&self, columns: Rect) -> Result<BTreeSet<StackKey>, FileError> {
        let heights =
            MapRef::with_tiles().map(|map| self.heights(map, columns)).collect::<Result<Vec<_>, _>>()?;
        Ok(heights.into_iter().flat_map(Heights::into_keys).collect())
    }

    /// Visits those of `keys` that are not empty. Damage is noted and passed over.
    fn read<C: WorldChunk>(
        &self,
        map: MapId<C>,
        keys: &[ChunkKey],
        damage: &mut Option<CellError>,
        visit: &mut dyn FnMut(ChunkKey, &C),
    ) -> Result<(), CellError> {
        let (name, size) = (self.contents.map_index(map.into()).name(), self.contents.chunk_size());
        let (mut stored, mut found) =
            (Vec::new(), Vec::<(_, Result<Option<PackedChunk<C::Value>>, _>)>::new());
        for &key in keys {
            let loaded: Option<&SharedChunk<C>> = self.contents.loaded_chunk(map, key);
            match (loaded, self.unsaved.get(&(map.into(), key))) {
                (Some(chunk), _) => visit(key, chunk),
                (None, Some(Some(spilled))) => {
                    found.push((key, spilled.decode(name, size, key).map(Some).map_err(Into::into)))
                }
                (None, Some(None)) => {}
                (None, None) => stored.push(key),
            }
        }
        let read = self.origin.read(Wanted { map: name, size, keys: &stored, in_parallel: false });
        for (key, chunk) in found.into_iter().chain(stored.iter().copied().zip(read)) {
            match chunk {
                Ok(chunk) => chunk.into_iter().for_each(|chunk| visit(key, &C::from_packed(chunk))),
                Err(error) if error.io_kind().is_some() => return Err(error),
                Err(error) => _ = damage.get_or_insert(error),
            }
        }
        Ok(())
    }

    /// Reads some stacks that lie near each other, each as far down as anything shows, and its lowest chunk.
    pub(super) fn stacks(
        &self,
        keys: &[StackKey],
        damage: &mut Option<CellError>,
    ) -> Result<Vec<Stack>, CellError> {
        let (size, rules, kinds) = (self.contents.chunk_size(), &*self.rules, self.contents.kinds());
        let mut stacks = BTreeMap::from_iter(keys.iter().map(|key| (*key, Stack::new(*key, size))));
        let columns: Rect = stacks.values().map(Stack::columns).collect();
        let mut heights = self.heights(MapRef::Tiles(Slot::Body), columns)?;
        loop {
            let open = stacks.iter().filter(|(_, stack)| !stack.is_whole());
            let next = Vec::from_iter(open.filter_map(|(key, _)| Some(key.at(heights.get_mut(key)?.pop()?))));
            if next.is_empty() {
                break;
            }
            self.read(Slot::Body.into(), &next, damage, &mut |key, chunk| {
                stacks.get_mut(&key.into()).into_iter().for_each(|stack| stack.add_body(rules, key, chunk));
            })?;
        }
        heights.retain(|key, own| stacks.contains_key(key) && !own.is_empty());
        while !heights.is_empty() {
            let lowest = Vec::from_iter(heights.iter_mut().map(|(key, own)| key.at(own.remove(0))));
            self.read(Slot::Body.into(), &lowest, damage, &mut |key, chunk| {
                if !chunk.is_empty() {
                    stacks.get_mut(&key.into()).into_iter().for_each(|stack| stack.add_foot(key, chunk));
                    heights.remove(&key.into());
                }
            })?;
            heights.retain(|_, own| !own.is_empty());
        }
        for map in MapRef::with_tiles().filter(|map| *map != MapRef::Tiles(Slot::Body)) {
            let mut keys = Vec::new();
            for (key, heights) in self.heights(map, columns)? {
                let floor = stacks.get(&key).map(|stack| size.key_of(CellPos::new(0, stack.floor(), 0)).y);
                keys.extend(
                    heights.into_iter().filter(|y| floor.is_some_and(|floor| *y >= floor)).map(|y| key.at(y)),
                );
            }
            let mut add = |key: ChunkKey, slot, span: tilecraft_grid::LocalBox, loose| {
                let cells = span.iter().filter_map(|pos| size.join(key, pos));
                if let Some(stack) = stacks.get_mut(&key.into()) {
                    cells.for_each(|cell| stack.add(rules, slot, cell, loose));
                }
            };
            match map {
                MapRef::Tiles(slot) => self.read(slot.into(), &keys, damage, &mut |key, chunk| {
                    chunk.for_each_span(size.local_box(), |span, tile| add(key, slot, span, (*tile).into()));
                }),
                _ => self.read(MapId::LOOSE, &keys, damage, &mut |key, chunk| {
                    chunk.for_each_span(size.local_box(), |span, cell| {
                        cell.instances(kinds).for_each(|loose| add(key, Slot::Prop, span, loose));
                    });
                }),
            }?;
        }
        Ok(stacks.into_values().collect())
    }

    /// The generator, which knows nothing of what has been edited.
    pub(super) fn generated(&self) -> Option<&Generated> {
        let Origin::Level(level, _) = &self.origin else { return None };
        level.generated.as_ref()
    }

    /// What one column shows from above. It reads the top of that column's stack.
    ///
    /// # Errors
    /// If a chunk cannot be read.
    pub fn sample_blocking(&self, column: Column) -> Result<Sample, CellError> {
        let mut damage = None;
        let stacks = self.stacks(&[column.stack(self.contents.chunk_size())], &mut damage)?;
        damage.map_or(Ok(stacks[0].sample(column)), Err)
    }
}

impl fmt::Debug for Surveyor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Surveyor").finish_non_exhaustive()
    }
}
