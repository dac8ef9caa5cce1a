//! The one writer of a world's maps and objects.

use crate::edit::{State, States};
use crate::maps::{Maps, PerMap};
use crate::residency::{Ledger, Memory, Regions};
use crate::storage::Storage;
use crate::{Contents, MapRef, OpenError, Settings};
use std::fmt;
use std::sync::Arc;

use tilecraft_grid::{CellBox, ChunkKey, KindTable, Material, MaterialId};
use tilecraft_morsels::{Change, Object, ObjectId, ObjectType, Snapshot};
use tilecraft_tileset::{Tileset, TilesetError};

/// Maps of cells with one chunk size, and objects. See the [crate's front page](crate).
pub struct Store {
    /// Shared with the snapshots that have been taken since it last changed.
    pub(crate) contents: Arc<Contents>,
    pub(crate) ledgers: PerMap<Ledger>,
    pub(crate) memory: Memory,
    pub(crate) regions: Regions,
    pub(crate) storage: Storage,
    pub(crate) states: States,
    /// How many transactions have been applied.
    pub(crate) edits: u64,
    news: Option<News>,
}

/// What has happened to a store's contents while it was [recording](Store::recording).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct News {
    /// For each chunk that changed, a box around the cells that did.
    pub written: Vec<(MapRef, CellBox)>,
    /// The changes to objects, in order. Regions that come and go are among them.
    pub objects: Vec<Change>,
    /// How many of those only brought regions into memory.
    pub objects_loaded: usize,
    /// The chunks that left memory.
    pub freed: Vec<(MapRef, ChunkKey)>,
    /// The materials that were replaced.
    pub materials: Vec<MaterialId>,
}

impl Store {
    /// With no cells and no objects.
    ///
    /// # Errors
    /// If the chunk size or cell size is out of range, or the tileset's path holds a secret.
    pub fn new(settings: Settings, tileset: Tileset) -> Result<Self, OpenError> {
        settings.check()?;
        settings.check_public()?;
        let kinds = tileset.kinds().clone();
        let mut store = Self::assemble(settings, tileset, kinds, Vec::new(), Storage::default())?;
        store.storage.is_tileset_path_chosen = store.contents.settings.tileset.is_some();
        store.storage.saved_makeup = store.makeup();
        Ok(store)
    }

    pub(crate) fn assemble(
        settings: Settings,
        tileset: Tileset,
        kinds: Arc<KindTable>,
        objects: Vec<(ObjectId, Object)>,
        storage: Storage,
    ) -> Result<Self, OpenError> {
        let objects = tilecraft_brush::object_types()
            .chain(tileset.object_types().iter().cloned())
            .fold(Snapshot::new(), Snapshot::with_type)
            .with_objects(objects)?;
        let (maps, stored_maps, lineage) = (Maps::new(settings.chunk_size), Arc::default(), State::fresh());
        let contents = Contents {
            settings,
            tileset,
            kinds,
            maps,
            stored_maps,
            is_generated: false,
            objects,
            regions: Default::default(),
            lineage,
        };
        let mut store = Self { storage, ..Self::around(contents) };
        store.reopen_maps()?;
        Ok(store)
    }

    /// With no file, and no record of what is saved.
    pub(crate) fn around(contents: Contents) -> Self {
        let (mut ledgers, memory, regions, states, storage): (PerMap<Ledger>, _, _, _, _) =
            Default::default();
        ledgers.user.resize_with(contents.maps.user.len(), Ledger::default);
        Self { contents: Arc::new(contents), ledgers, memory, regions, storage, states, edits: 0, news: None }
    }

    /// Reads every open map's index again, after the storage has changed.
    pub(crate) fn reopen_maps(&mut self) -> Result<(), OpenError> {
        self.open_regions(self.storage.region_source(&self.contents)?);
        let contents = Arc::make_mut(&mut self.contents);
        for map in contents.maps() {
            let index = self.storage.index(contents.map_index(map).name(), contents.chunk_size())?;
            contents.maps.any_mut(map).reset(index);
            self.ledgers[map] = Ledger::default();
        }
        contents.note_stored_maps(self.storage.maps());
        (contents.is_generated, contents.lineage) = (self.storage.is_generated(), State::fresh());
        Ok(())
    }

    /// What it holds. A clone is a snapshot.
    #[inline]
    pub fn contents(&self) -> &Arc<Contents> {
        &self.contents
    }

    pub(crate) fn contents_mut(&mut self) -> &mut Contents {
        Arc::make_mut(&mut self.contents)
    }

    /// Runs `change`, and says what it did to the contents, unless it gave them another
    /// [lineage](Contents::lineage).
    pub fn recording<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> (T, News) {
        let outer = self.news.replace(News::default());
        let result = change(self);
        let news = std::mem::replace(&mut self.news, outer).unwrap_or_default();
        self.tell(|outer| outer.append(&news));
        (result, news)
    }

    pub(crate) fn tell(&mut self, note: impl FnOnce(&mut News)) {
        if let Some(news) = &mut self.news {
            note(news);
        }
    }

    /// How many transactions have been applied.
    pub fn edits(&self) -> u64 {
        self.edits
    }

    /// Stands for its cells and objects as they are now.
    pub fn state(&self) -> State {
        self.states.now
    }

    /// Makes an object type of your own known. Objects of unknown types are kept all the same.
    pub fn register_type(&mut self, object_type: ObjectType) {
        let contents = self.contents_mut();
        contents.objects = contents.objects.clone().with_type(object_type);
    }

    /// Replaces the material of this name, as when its texture has loaded. This is no edit.
    pub fn set_material(&mut self, material: Material) {
        let Some(id) = self.contents.kinds.find_material(&material.name) else { return };
        if self.contents.kinds.materials()[id.index()] != material {
            let kinds = Arc::make_mut(&mut self.contents_mut().kinds);
            kinds.set_material(material).expect("replacing needs no room");
            self.tell(|news| news.materials.push(id));
        }
    }

    /// Takes a tileset that differs from its own only in what code has added to it. This is no edit.
    ///
    /// # Errors
    /// If it has another text or other kinds, or its styles cannot be painted with.
    pub fn restyle(&mut self, tileset: Tileset) -> Result<(), TilesetError> {
        let own = &self.contents.tileset;
        if tileset.text() != own.text() || !Arc::ptr_eq(tileset.kinds(), own.kinds()) {
            return Err(TilesetError::new("it is not the world's own"));
        }
        tileset.rules(&self.contents.kinds)?;
        let contents = self.contents_mut();
        (contents.tileset, contents.lineage) = (tileset, State::fresh());
        Ok(())
    }
}

impl News {
    fn append(&mut self, later: &Self) {
        self.written.extend(&later.written);
        self.objects.extend_from_slice(&later.objects);
        self.objects_loaded += later.objects_loaded;
        self.freed.extend(&later.freed);
        self.materials.extend(&later.materials);
    }
}

impl AsRef<Contents> for Store {
    fn as_ref(&self) -> &Contents {
        &self.contents
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store")
            .field("contents", &self.contents)
            .field("loaded_chunks", &self.loaded_chunks())
            .finish_non_exhaustive()
    }
}
