//! Which regions of generated brushes are in memory.
//!
//! A region's objects come and go with no edit. Nobody asks for a region itself. Each stack has one empty chunk in
//! [`MapRef::Brushes`], which is loaded and freed like any other, and while that is in memory so is every region whose
//! brushes can matter to the stack. A region that the player has changed stays too, since its brushes may now be
//! anywhere.

use crate::generator::{Laid, RegionGrid, RegionKey};
use crate::maps::Arrival;
use crate::storage::Level;
use crate::{ApplyError, CellError, MapRef, Need, Store, TileChunk, parallel};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, OnceLock, Weak};
use tilecraft_brush::{BrushError, Rect};
use tilecraft_grid::{ChunkKey, ChunkSize, SharedChunk};
use tilecraft_morsels::{Change, NAME, ObjectId, Snapshot, StoreError, Transaction, Value};

/// A region that is made by the first load to get to it.
type Shared = OnceLock<Result<Laid, CellError>>;

/// The regions whose objects a snapshot has.
pub(crate) type Present = FxHashMap<RegionKey, Laid>;

#[derive(Default)]
pub(crate) struct Regions {
    held: FxHashMap<RegionKey, Held>,
    /// Those that loads are under way for.
    coming: FxHashMap<RegionKey, Weak<Shared>>,
}

struct Held {
    laid: Laid,
    /// How many stacks keep it.
    stacks: usize,
    /// The number of the last edit that changed or linked to one of its objects, until that is saved.
    unsaved: Option<u64>,
    /// Whether the last save has it otherwise than it was laid, or links to it.
    is_changed: bool,
}

impl Held {
    fn new(laid: Laid) -> Self {
        Self { laid, stacks: 0, unsaved: None, is_changed: false }
    }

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

impl Regions {
    /// Those of a store that has no chunk in memory, and whose objects are as it saved them.
    pub(crate) fn of_saved(present: &Present, saved: &Snapshot) -> Self {
        let mut held: FxHashMap<_, _> =
            present.iter().map(|(key, laid)| (*key, Held::new(laid.clone()))).collect();
        held.values_mut().for_each(|held| held.note_saved(saved));
        Self { held, coming: FxHashMap::default() }
    }

    pub(crate) fn present(&self) -> Present {
        self.held.iter().map(|(key, held)| (*key, held.laid.clone())).collect()
    }

    pub(crate) fn note_edit(&mut self, changes: &[Change], edit: u64) {
        for id in changes.iter().filter(|_| !self.held.is_empty()).flat_map(mentioned).collect::<Vec<_>>() {
            if let Some(held) = self.held.get_mut(&RegionKey::of_id(id)) {
                held.unsaved = Some(edit);
            }
        }
    }

    /// Notes that the edits up to this one are saved. `now` may have later ones.
    pub(crate) fn note_saved(&mut self, edit: u64, now: &Snapshot) {
        let saved = self.held.values_mut().filter(|held| held.unsaved.is_some_and(|own| own <= edit));
        saved.for_each(|held| held.note_saved(now));
    }
}

/// The object that a change is to, and those that it links to or used to.
fn mentioned(change: &Change) -> impl Iterator<Item = ObjectId> {
    let (data, values) = match change {
        Change::Create { data, .. } | Change::Delete { data, .. } => (Some(data), [None; 2]),
        Change::Set { old, new, .. } => (None, [old.as_ref(), new.as_ref()]),
    };
    let values = data
        .into_iter()
        .flat_map(|data| data.properties().map(|own| own.1))
        .chain(values.into_iter().flatten());
    values.flat_map(Value::targets).chain([change.object()])
}

fn creating(laid: &Laid) -> impl Iterator<Item = Change> {
    laid.iter().cloned().map(|(object, data)| Change::Create { object, data })
}

/// `objects`, which have the regions `from`, with the regions `to`. Those that are only in `from` are as they were laid.
pub(crate) fn with_regions(objects: &Snapshot, from: &Present, to: &Present) -> Snapshot {
    let only_in = |own: &Present, other: &Present| -> Transaction {
        own.iter().filter(|(key, _)| !other.contains_key(key)).flat_map(|(_, laid)| creating(laid)).collect()
    };
    let mut changes = only_in(from, to).inverse();
    changes.append(only_in(to, from));
    objects.applied(&changes).expect("a region comes and goes only as it was laid")
}

/// The part of a [load](super::Load) that makes regions.
#[derive(Debug)]
pub(super) struct Laying {
    level: Arc<Level>,
    grid: RegionGrid,
    size: ChunkSize,
    regions: FxHashMap<RegionKey, Arc<Shared>>,
}

impl Laying {
    fn around(&self, key: ChunkKey) -> impl Iterator<Item = RegionKey> + use<> {
        self.grid.around(Rect::of_stack(key.into(), self.size))
    }

    fn laid(&self, region: RegionKey) -> Result<&Laid, CellError> {
        self.regions[&region].get_or_init(|| self.level.lay(region)).as_ref().map_err(Clone::clone)
    }

    pub(super) fn run(&self, keys: &[ChunkKey], in_parallel: bool) -> Vec<(ChunkKey, Arrival)> {
        if in_parallel {
            let lacking = self.regions.iter().filter(|(_, shared)| shared.get().is_none());
            // No lock is held meanwhile, since a generator that uses rayon may be handed another such job.
            parallel::map(&Vec::from_iter(lacking), |(key, shared)| drop(shared.set(self.level.lay(**key))));
        }
        let arrival = |key| -> Arrival {
            self.around(key).try_for_each(|region| self.laid(region).map(drop))?;
            Ok(Box::new(None::<SharedChunk<TileChunk>>))
        };
        keys.iter().map(|&key| (key, arrival(key))).collect()
    }
}

impl Store {
    fn region_grid(&self) -> Option<RegionGrid> {
        self.storage.level.as_ref()?.region_grid()
    }

    /// What a load of some chunks of [`MapRef::Brushes`] must make.
    pub(super) fn laying(&mut self, keys: &[ChunkKey]) -> Option<Laying> {
        let (grid, size) = (self.region_grid()?, self.contents.chunk_size());
        let mut laying =
            Laying { level: self.storage.level.clone()?, grid, size, regions: FxHashMap::default() };
        let Regions { held, coming } = &mut self.regions;
        coming.retain(|_, shared| shared.strong_count() > 0);
        for region in keys.iter().flat_map(|key| grid.around(Rect::of_stack((*key).into(), size))) {
            laying.regions.entry(region).or_insert_with(|| match held.get(&region) {
                Some(held) => Arc::new(Ok(held.laid.clone()).into()),
                None => {
                    let shared = coming.get(&region).and_then(Weak::upgrade).unwrap_or_default();
                    coming.insert(region, Arc::downgrade(&shared));
                    shared
                }
            });
        }
        Some(laying)
    }

    /// Takes in the regions around a stack whose chunk has been loaded.
    pub(super) fn hold_regions(&mut self, key: ChunkKey, laying: &Laying) -> Result<(), CellError> {
        let mut changes = Transaction::new();
        for region in laying.around(key).filter(|region| !self.regions.held.contains_key(region)) {
            changes.extend(creating(laying.laid(region)?));
        }
        self.take_objects(&changes).map_err(|error| CellError::Generator {
            what: format!("the brushes around chunk {key}"),
            cause: error.to_string(),
        })?;
        self.tell(|news| news.objects_loaded += changes.len());
        for region in laying.around(key) {
            let laid = laying.laid(region)?;
            self.regions.held.entry(region).or_insert_with(|| Held::new(laid.clone())).stacks += 1;
        }
        Ok(())
    }

    /// Lets go of the regions around a stack whose chunk has been freed.
    pub(super) fn release_regions(&mut self, key: ChunkKey) {
        let (columns, mut is_any_idle) = (Rect::of_stack(key.into(), self.contents.chunk_size()), false);
        for region in self.region_grid().into_iter().flat_map(|grid| grid.around(columns)) {
            if let Some(held) = self.regions.held.get_mut(&region) {
                held.stacks -= 1;
                is_any_idle |= held.stacks == 0;
            }
        }
        if is_any_idle {
            self.free_idle_regions();
        }
    }

    pub(crate) fn free_idle_regions(&mut self) {
        let is_idle = |held: &Held| held.stacks == 0 && held.unsaved.is_none() && !held.is_changed;
        let idle = self.regions.held.extract_if(|_, held| is_idle(held));
        let made: Transaction = idle.flat_map(|(_, held)| Vec::from_iter(creating(&held.laid))).collect();
        self.take_objects(&made.inverse()).expect("an idle region is as it was laid");
    }

    /// Changes the objects with no edit.
    fn take_objects(&mut self, changes: &Transaction) -> Result<(), StoreError> {
        if !changes.is_empty() {
            self.contents_mut().objects = self.contents.objects.applied(changes)?;
            self.tell(|news| news.objects.extend_from_slice(changes.changes()));
        }
        Ok(())
    }

    /// The regions in memory, and those that have any of these objects, which this makes.
    pub(crate) fn regions_with(&self, ids: impl Iterator<Item = ObjectId>) -> Result<Present, CellError> {
        let mut present = self.regions.present();
        if let Some((level, grid)) = self.storage.level.as_ref().zip(self.region_grid()) {
            let is_lacking = |key: &RegionKey| grid.columns(*key).is_some() && !present.contains_key(key);
            let lacking =
                Vec::from_iter(ids.map(RegionKey::of_id).filter(is_lacking).collect::<FxHashSet<_>>());
            for (key, laid) in parallel::map(&lacking, |&key| (key, level.lay(key))) {
                present.insert(key, laid?);
            }
        }
        Ok(present)
    }

    /// How many regions of generated brushes are in memory.
    pub fn loaded_regions(&self) -> usize {
        self.regions.held.len()
    }

    fn require_regions(
        &self,
        grid: RegionGrid,
        regions: impl Iterator<Item = RegionKey>,
    ) -> Result<(), CellError> {
        let need = |columns: Rect| -> Need {
            (MapRef::Brushes, columns.min().stack(self.contents.chunk_size()).at(0))
        };
        let lacking = regions.filter(|key| !self.regions.held.contains_key(key));
        self.contents.require(lacking.filter_map(|key| grid.columns(key)).map(need))
    }

    /// Fails if a [generator](crate::BrushGenerator) may make a brush of this name in a region that is not in memory.
    ///
    /// # Errors
    /// [`CellError::NotLoaded`], or the reason why that region could not be made.
    pub fn require_brush(&self, name: &str) -> Result<(), CellError> {
        self.region_grid()
            .map_or(Ok(()), |grid| self.require_regions(grid, RegionKey::of_name(name).into_iter()))
    }

    /// Fails if some changes are to a generated object that is not in memory, link to one or may take its name.
    ///
    /// # Errors
    /// As for [`require_brush`](Self::require_brush).
    pub fn require_objects(&self, changes: &[Change]) -> Result<(), CellError> {
        let Some(grid) = self.region_grid() else { return Ok(()) };
        let made =
            changes.iter().filter(|change| matches!(change, Change::Create { .. })).map(Change::object);
        let made = FxHashSet::from_iter(made);
        let missing = changes.iter().flat_map(mentioned);
        let missing = missing.filter(|id| !made.contains(id) && !self.contents.objects.contains(*id));
        let names = changes.iter().filter_map(|change| match change {
            Change::Create { data, .. } => data.value(NAME.name()),
            Change::Set { property, new, .. } => new.as_ref().filter(|_| *property == NAME.name()),
            Change::Delete { .. } => None,
        });
        let named = names
            .filter_map(|name| if let Value::String(name) = name { RegionKey::of_name(name) } else { None });
        self.require_regions(grid, missing.map(RegionKey::of_id).chain(named))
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
