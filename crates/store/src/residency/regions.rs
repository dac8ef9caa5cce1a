//! Which regions of objects are in memory.
//!
//! A region's objects come and go with no edit. Chunks of [`MapRef::Brushes`], which have no cells, are loaded and freed
//! like any others, and each [holds](Hold) some regions: that of a stack holds all whose brushes can matter to it. A
//! region that has been changed stays too, since its objects may now be anywhere.

use super::lookup::mentioned;
use super::{Hold, RegionSource};
use crate::generator::{Laid, RegionKey};
use crate::layout::regions::{Key, Shard, prefabs_around};
use crate::maps::Arrival;
use crate::{ApplyError, Atlas, CellError, Store, TileChunk};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, OnceLock, Weak};
use tilecraft_brush::BrushError;
use tilecraft_codec::ReadError;
use tilecraft_codec::file::{FileError, Place};
use tilecraft_grid::{ChunkKey, SharedChunk};
use tilecraft_morsels::{Change, NAME, ObjectId, Snapshot, StoreError};

/// A region that is made or read by the first load to get to it.
type Shared = OnceLock<Result<Laid, CellError>>;

/// The regions whose objects a snapshot has.
pub(crate) type Present = FxHashMap<RegionKey, Laid>;

#[derive(Default)]
pub(crate) struct Regions {
    held: FxHashMap<RegionKey, Held>,
    /// The region that each of their objects came with.
    homes: FxHashMap<ObjectId, RegionKey>,
    /// Those that stay for good, because their source no longer says where they lie or what they have.
    pub(crate) kept: FxHashSet<RegionKey>,
    /// Those that loads are under way for.
    coming: FxHashMap<RegionKey, Weak<Shared>>,
}

struct Held {
    laid: Laid,
    /// How many chunks hold it.
    holds: usize,
    /// The number of the last edit that changed or linked to one of its objects, until that is saved.
    unsaved: Option<u64>,
    /// Whether the last save has it otherwise than it was laid, or links to it.
    is_changed: bool,
}

impl Held {
    fn has(&self, id: ObjectId) -> bool {
        self.laid.binary_search_by_key(&id, |(own, _)| *own).is_ok()
    }

    fn note_saved(&mut self, saved: &Snapshot) {
        self.unsaved = None;
        self.is_changed = self.laid.iter().any(|(id, data)| {
            let mut links = saved.referrers(*id).chain(saved.owner(*id));
            saved.object(*id).is_none_or(|own| own.data() != data) || links.any(|link| !self.has(link.from))
        });
    }
}

fn ids(laid: &Laid) -> impl Iterator<Item = ObjectId> {
    laid.iter().map(|(id, _)| *id)
}

impl Regions {
    pub(crate) fn present(&self) -> Present {
        self.held.iter().map(|(key, held)| (*key, held.laid.clone())).collect()
    }

    fn add(&mut self, key: RegionKey, laid: &Laid) {
        self.homes.extend(ids(laid).map(|id| (id, key)));
        self.held.insert(key, Held { laid: laid.clone(), holds: 0, unsaved: None, is_changed: false });
    }

    /// `before` are the objects that the changes are made to.
    pub(crate) fn note_edit(&mut self, before: &Snapshot, changes: &[Change], edit: u64) {
        if self.homes.is_empty() {
            return;
        }
        for home in changes.iter().flat_map(mentioned).filter_map(|id| self.homes.get(&id)) {
            self.held.entry(*home).and_modify(|held| held.unsaved = Some(edit));
        }
        let prefabs = prefabs_around(before, changes.iter().map(Change::object));
        let placements = prefabs.into_iter().flat_map(|prefab| before.referrers(prefab));
        self.kept.extend(placements.filter_map(|link| self.homes.get(&link.from)));
    }

    /// Notes that the edits up to this one are saved. `now` may have later ones.
    pub(crate) fn note_saved(&mut self, edit: u64, now: &Snapshot) {
        let saved = self.held.values_mut().filter(|held| held.unsaved.is_some_and(|own| own <= edit));
        saved.for_each(|held| held.note_saved(now));
    }

    /// Makes the objects of the regions that have changed belong to none, as for a level that begins with them as they
    /// are now.
    pub(crate) fn dissolve_changed(&mut self) {
        for (key, held) in self.held.iter_mut().filter(|(_, held)| held.is_changed) {
            ids(&std::mem::take(&mut held.laid)).for_each(|id| _ = self.homes.remove(&id));
            self.kept.insert(*key);
        }
    }
}

/// `objects`, which have the regions `from`, with the regions `to`. Those that are only in `from` are as they were laid.
pub(crate) fn with_regions(objects: &Snapshot, from: &Present, to: &Present) -> Result<Snapshot, StoreError> {
    let only_in = |own: &Present, other: &Present| {
        Vec::from_iter(
            own.iter().filter(|(key, _)| !other.contains_key(key)).flat_map(|(_, laid)| laid.iter().cloned()),
        )
    };
    match (only_in(from, to), only_in(to, from)) {
        (gone, come) if gone.is_empty() && come.is_empty() => Ok(objects.clone()),
        (gone, come) => objects.without_objects(gone.into_iter().map(|(id, _)| id)).with_objects(come),
    }
}

/// The part of a [load](super::Load) that brings regions and shards.
#[derive(Debug)]
pub(super) struct Laying {
    source: RegionSource,
    /// What each chunk holds.
    holds: FxHashMap<ChunkKey, Vec<RegionKey>>,
    regions: FxHashMap<RegionKey, Arc<Shared>>,
    shards: FxHashMap<ChunkKey, Result<Arc<Shard>, CellError>>,
}

impl Laying {
    fn laid(&self, region: RegionKey) -> Result<&Laid, CellError> {
        self.regions[&region]
            .get_or_init(|| self.source.lay(&[region], false).swap_remove(0))
            .as_ref()
            .map_err(Clone::clone)
    }

    pub(super) fn run(&mut self, keys: &[ChunkKey], in_parallel: bool) -> Vec<(ChunkKey, Arrival)> {
        if let RegionSource::Stored(regions, _) = &self.source {
            let (own, shards): (Vec<_>, Vec<_>) =
                keys.iter().filter_map(|key| Some((*key, self.source.shard_of(*key)?))).unzip();
            self.shards.extend(
                own.into_iter().zip(regions.read_shards(&shards).into_iter().map(|own| own.map(Arc::new))),
            );
        }
        if in_parallel || matches!(self.source, RegionSource::Stored(..)) {
            let lacking = self.regions.iter().filter(|(_, shared)| shared.get().is_none());
            let lacking = Vec::from_iter(lacking.map(|(key, _)| *key));
            // No lock is held meanwhile, since a generator that uses rayon may be handed another such job.
            for (key, laid) in lacking.iter().zip(self.source.lay(&lacking, in_parallel)) {
                _ = self.regions[key].set(laid);
            }
        }
        let arrival = |key: &ChunkKey| -> Arrival {
            self.holds[key].iter().try_for_each(|region| self.laid(*region).map(drop))?;
            self.shards.get(key).cloned().transpose()?;
            Ok(Box::new(None::<SharedChunk<TileChunk>>))
        };
        keys.iter().map(|key| (*key, arrival(key))).collect()
    }
}

impl Store {
    /// What a load of some chunks of [`MapRef::Brushes`] must bring.
    pub(super) fn laying(&mut self, keys: &[ChunkKey]) -> Option<Laying> {
        let (source, size) = (self.contents.regions.source.clone()?, self.contents.chunk_size());
        let holds = FxHashMap::from_iter(keys.iter().map(|key| (*key, source.held_by(*key, size))));
        let (Regions { held, coming, .. }, mut regions) = (&mut self.regions, FxHashMap::default());
        // What failed to be read is tried again.
        coming.retain(|_, shared| shared.upgrade().is_some_and(|own| !matches!(own.get(), Some(Err(_)))));
        for &region in holds.values().flatten() {
            regions.entry(region).or_insert_with(|| match held.get(&region) {
                Some(held) => Arc::new(Ok(held.laid.clone()).into()),
                None => {
                    let shared = coming.get(&region).and_then(Weak::upgrade).unwrap_or_default();
                    coming.insert(region, Arc::downgrade(&shared));
                    shared
                }
            });
        }
        Some(Laying { source, holds, regions, shards: FxHashMap::default() })
    }

    /// Takes in the regions of some chunks that have been loaded, all at once.
    pub(super) fn take_regions(&mut self, keys: &[ChunkKey], laying: &Laying) -> Result<(), CellError> {
        let wanted =
            keys.iter().flat_map(|key| &laying.holds[key]).filter(|own| !self.regions.held.contains_key(own));
        let new: Present =
            wanted.map(|own| Ok((*own, laying.laid(*own)?.clone()))).collect::<Result<_, CellError>>()?;
        if new.is_empty() {
            return Ok(());
        }
        let objects =
            with_regions(&self.contents.objects, &Present::default(), &new).map_err(|error| match &laying
                .source
            {
                RegionSource::Generated(..) => CellError::Generator {
                    what: format!("the brushes around chunk {}", keys[0]),
                    cause: error.to_string(),
                },
                RegionSource::Stored(regions, _) => {
                    let error = ReadError::invalid(0, error.to_string());
                    FileError::damaged(Place::Blob("objects".into()), error).in_file(regions.name()).into()
                }
            })?;
        self.contents_mut().objects = objects;
        for (key, laid) in new {
            self.regions.add(key, &laid);
            self.contents_mut().regions.held.put(key.into(), Some(()));
            self.tell(|news| {
                news.objects
                    .extend(laid.iter().cloned().map(|(object, data)| Change::Create { object, data }));
                news.objects_loaded += laid.len();
            });
        }
        Ok(())
    }

    /// Has a chunk that has been loaded hold its regions or its shard.
    pub(super) fn hold_regions(&mut self, key: ChunkKey, laying: &Laying) -> Result<(), CellError> {
        self.take_regions(&[key], laying)?;
        laying.holds[&key]
            .iter()
            .for_each(|own| _ = self.regions.held.entry(*own).and_modify(|held| held.holds += 1));
        if let Some(shard) = laying.shards.get(&key).cloned().transpose()? {
            self.contents_mut().regions.shards.put(key.into(), Some(shard));
        }
        Ok(())
    }

    /// Lets go of what a chunk that has been freed held.
    pub(super) fn release_regions(&mut self, key: ChunkKey) {
        let Some(source) = &self.contents.regions.source else { return };
        let mut released = source.held_by(key, self.contents.chunk_size());
        released.retain(|region| {
            self.regions.held.get_mut(region).is_some_and(|held| {
                held.holds -= 1;
                held.holds == 0
            })
        });
        if let Hold::Shard(_) = Hold::of(key) {
            self.contents_mut().regions.shards.put(key.into(), None);
        }
        if !released.is_empty() {
            self.free_idle_regions();
        }
    }

    pub(crate) fn free_idle_regions(&mut self) {
        let Regions { held, homes, kept, .. } = &mut self.regions;
        let is_idle = |held: &Held| held.holds == 0 && held.unsaved.is_none() && !held.is_changed;
        let idle = Vec::from_iter(held.extract_if(|key, held| is_idle(held) && !kept.contains(key)));
        idle.iter().flat_map(|(_, held)| ids(&held.laid)).for_each(|id| _ = homes.remove(&id));
        for (key, Held { laid, .. }) in idle {
            let contents = self.contents_mut();
            contents.objects = contents.objects.without_objects(ids(&laid));
            contents.regions.held.put(key.into(), None);
            self.tell(|news| {
                news.objects
                    .extend(laid.iter().cloned().map(|(object, data)| Change::Delete { object, data }))
            });
        }
    }

    /// Notes that its objects have these regions, as they were saved, and that no chunk holds any.
    pub(crate) fn reset_regions(&mut self, present: &Present) {
        self.regions = Regions { kept: std::mem::take(&mut self.regions.kept), ..Regions::default() };
        let mut held = Atlas::default();
        for (key, laid) in present {
            self.regions.add(*key, laid);
            held.put((*key).into(), Some(()));
        }
        self.regions.held.values_mut().for_each(|held| held.note_saved(&self.contents.objects));
        self.contents_mut().regions.held = held;
    }

    /// The regions in memory, and those that a savegame's changes touch, which this reads or makes. The level should have
    /// the objects `old`, and may have come to have some of those that are `new`.
    pub(crate) fn regions_with(&mut self, old: &[ObjectId], new: &[ObjectId]) -> Result<Present, CellError> {
        let (Some(source), mut present) = (&self.contents.regions.source, self.regions.present()) else {
            return Ok(self.regions.present());
        };
        let wanted: FxHashSet<_> = match source {
            RegionSource::Generated(_, grid) => old
                .iter()
                .map(|id| RegionKey::of_id(*id))
                .filter(|key| grid.columns(*key).is_some())
                .collect(),
            RegionSource::Stored(regions, _) => {
                let prefabs = prefabs_around(&self.contents.objects, old.iter().copied());
                let placed = regions.find_blocking(&Vec::from_iter(prefabs.into_iter().map(Key::LinksTo)))?;
                self.regions.kept.extend(&placed);
                let own = regions
                    .find_blocking(&Vec::from_iter(old.iter().chain(new).copied().map(Key::Object)))?;
                own.into_iter().chain(placed).collect()
            }
        };
        let lacking = Vec::from_iter(wanted.into_iter().filter(|key| !present.contains_key(key)));
        for (key, laid) in lacking.iter().zip(source.lay(&lacking, true)) {
            present.insert(*key, laid?);
        }
        Ok(present)
    }

    /// Has the regions that are in memory stay for good.
    pub(crate) fn keep_regions(&mut self) {
        self.regions.kept.extend(self.regions.held.keys());
    }

    /// How many regions of objects are in memory.
    pub fn loaded_regions(&self) -> usize {
        self.regions.held.len()
    }

    /// Fails if some changes are to a generator's prefab. The regions that are not in memory rely on its size.
    pub(crate) fn check_generated_prefabs(&self, changes: &[Change]) -> Result<(), ApplyError> {
        let Some(prefabs) = self.storage.level.as_ref().and_then(|level| level.generated_prefabs()) else {
            return Ok(());
        };
        let Some(prefab) = changes.iter().find_map(|change| prefabs.object(prefabs.root_of(change.object())))
        else {
            return Ok(());
        };
        let cause = format!("`{}` is the generator's, so change a placement of it instead", prefab.get(NAME));
        Err(BrushError::BadPrefab(cause).into())
    }
}
