//! The world itself: what it is made of, and how one is put together.

use crate::compose::{Layers, Patches};
use crate::layer::{Layer, MapId, TileChunk, WorldChunk};
use crate::micro::{MICRO_PREFIX, MicroChunk};
use crate::residency::Memory;
use crate::storage::Storage;
use crate::{Settings, Tileset, TilesetError, WorldError, text};
use std::any::Any;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use tilecraft_brush::{Evaluator, Rules};
use tilecraft_grid::{ChunkSize, KindTable, Slot, Tile};
use tilecraft_morsels::{IdSource, Object, ObjectId, ObjectType, SeededIds, Snapshot};

/// Maps of cells with one chunk size, and objects. See the [crate's front page](crate).
pub struct World {
    pub(crate) settings: Settings,
    tileset: Tileset,
    /// The caller gave the settings' path to the tileset, and no save has yet found the tileset by it.
    pub(crate) is_tileset_path_chosen: bool,
    /// The tileset's kinds, then the world's own and its placeholders.
    pub(crate) kinds: Arc<KindTable>,
    pub(crate) layers: Layers,
    pub(crate) objects: Snapshot,
    pub(crate) placed: std::sync::Mutex<crate::placed::PlacedIndex>,
    pub(crate) brushes: Evaluator,
    pub(crate) patches: Patches,
    pub(crate) storage: Storage,
    pub(crate) memory: Memory,
    /// How many transactions have been applied.
    pub(crate) edits: u64,
    pub(crate) editing: crate::edit::Editing,
    pub(crate) clipboard: Option<Arc<crate::Clipboard>>,
    pub(crate) ids: Box<dyn IdSource + Send + Sync>,
    pub(crate) assets: tilecraft_tileset::Assets,
}

impl World {
    /// An empty world with the default settings and the starter tileset.
    pub fn new() -> Self {
        Self::with_settings(Settings::default(), Tileset::starter()).expect("the defaults are valid")
    }

    /// An empty world. A tileset's path in `settings` is saved as it is, and is where the world will look
    /// when it is opened. With none, `save_as` stores the path of the file that `tileset` was read from, and
    /// if there is no such file the world's own file [holds](Self::holds_tileset) the tileset.
    ///
    /// # Errors
    /// If the chunk size or cell size is out of range.
    pub fn with_settings(settings: Settings, tileset: Tileset) -> Result<Self, WorldError> {
        settings.check()?;
        settings.check_public()?;
        let kinds = tileset.kinds().clone();
        let mut world = Self::assemble(settings, tileset, kinds, Vec::new(), Storage::default())?;
        world.is_tileset_path_chosen = world.settings.tileset.is_some();
        world.storage.saved_makeup = world.makeup();
        Ok(world)
    }

    pub(crate) fn assemble(
        settings: Settings,
        tileset: Tileset,
        kinds: Arc<KindTable>,
        objects: Vec<(ObjectId, Object)>,
        storage: Storage,
    ) -> Result<Self, WorldError> {
        let objects = tilecraft_brush::object_types()
            .chain(tileset.object_types().iter().cloned())
            .fold(Snapshot::new(), Snapshot::with_type)
            .with_objects(objects)?;
        let mut world = Self {
            brushes: Evaluator::new(rules(&tileset, &kinds)?, settings.chunk_size, &objects),
            patches: Patches::new(settings.chunk_size),
            placed: Default::default(),
            layers: Layers::default(),
            memory: Memory::default(),
            edits: 0,
            editing: Default::default(),
            clipboard: None,
            // The standard library seeds its hashers from the system wherever there is one.
            ids: Box::new(SeededIds::new(RandomState::new().hash_one(objects.len()))),
            assets: tilecraft_tileset::Assets::new(&tileset),
            is_tileset_path_chosen: false,
            settings,
            tileset,
            kinds,
            objects,
            storage,
        };
        for slot in Slot::ALL {
            world.add_layer::<TileChunk>(slot.name().to_owned())?;
        }
        for slot in Slot::ALL {
            world.add_layer::<MicroChunk>(format!("{MICRO_PREFIX}{slot}"))?;
        }
        Ok(world)
    }

    /// Takes other kinds and objects, and reads every open map's index again, after the storage has changed.
    pub(crate) fn replace_contents(
        &mut self,
        kinds: Arc<KindTable>,
        objects: Vec<(ObjectId, Object)>,
    ) -> Result<(), WorldError> {
        self.objects =
            self.objects.types().cloned().fold(Snapshot::new(), Snapshot::with_type).with_objects(objects)?;
        self.brushes = Evaluator::new(rules(&self.tileset, &kinds)?, self.chunk_size(), &self.objects);
        (self.kinds, self.patches) = (kinds, Patches::new(self.chunk_size()));
        self.reopen_maps()
    }

    pub(crate) fn reopen_maps(&mut self) -> Result<(), WorldError> {
        for layer in &mut self.layers {
            layer.reset(self.storage.ledger(layer.ledger().name.clone(), self.settings.chunk_size)?);
        }
        Ok(())
    }

    pub(crate) fn add_layer<C: WorldChunk>(&mut self, name: String) -> Result<MapId<C>, WorldError> {
        let id = MapId::new(self.layers.len(), &name);
        let ledger = self.storage.ledger(name, self.chunk_size())?;
        self.layers.push(Box::new(Layer::<C>::new(self.settings.chunk_size, ledger)));
        Ok(id)
    }

    /// Opens a map of your own, with chunks of any kind; it is new unless the file has one of this name.
    /// This reads the map's index. A map that is never opened stays in the file as it is.
    ///
    /// ```
    /// use tilecraft::grid::SparseChunk;
    /// use tilecraft::{Transaction, World};
    ///
    /// let mut world = World::new();
    /// let heat = world.open_map::<SparseChunk<u16>>("heat")?;
    /// world.apply(&Transaction::new().set(heat, [4, 0, -2], 900))?;
    /// assert_eq!(world.get(heat, [4, 0, -2])?, Some(&900));
    /// # Ok::<(), tilecraft::WorldError>(())
    /// ```
    ///
    /// # Errors
    /// If the index cannot be read, or the map is already open with another chunk kind.
    pub fn open_map<C: WorldChunk>(&mut self, name: &str) -> Result<MapId<C>, WorldError> {
        let in_file = crate::edit::name_in_file::<C>(name)?;
        match self.layers.iter().position(|layer| layer.ledger().name == in_file) {
            Some(index) => {
                let id = MapId::new(index, &in_file);
                self.give_type(id)?;
                self.layer(id).map(|_| id).map_err(|_| WorldError::MapType(name.to_owned()))
            }
            None => self.add_layer(in_file),
        }
    }

    pub(crate) fn layer<C: WorldChunk>(&self, map: MapId<C>) -> Result<&Layer<C>, WorldError> {
        self.layers
            .get(map.index)
            .and_then(|layer| (&**layer as &dyn Any).downcast_ref::<Layer<C>>())
            .filter(|layer| layer.answers_to(map))
            .ok_or(WorldError::ForeignMap)
    }

    pub(crate) fn layer_mut<C: WorldChunk>(&mut self, map: MapId<C>) -> Result<&mut Layer<C>, WorldError> {
        let layer = self.layers.get_mut(map.index);
        let layer = layer.and_then(|layer| (&mut **layer as &mut dyn Any).downcast_mut::<Layer<C>>());
        layer.filter(|layer| layer.answers_to(map)).ok_or(WorldError::ForeignMap)
    }

    pub(crate) fn slot(&self, slot: Slot) -> &Layer<TileChunk> {
        self.layer(slot.into()).expect("every world has every slot")
    }

    /// What was fixed when it was made.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The chunk size of all its maps.
    pub fn chunk_size(&self) -> ChunkSize {
        self.settings.chunk_size
    }

    /// A cell's sides along x, y and z, in the game's units.
    pub fn cell_size(&self) -> [f32; 3] {
        self.settings.cell_size
    }

    /// Its tileset.
    pub fn tileset(&self) -> &Tileset {
        &self.tileset
    }

    /// The tileset's kinds, the world's own, and a placeholder for each name in the file that neither has.
    pub fn kinds(&self) -> &KindTable {
        &self.kinds
    }

    /// An unturned tile of the kind with this name.
    ///
    /// # Errors
    /// If there is no such kind.
    pub fn tile(&self, kind: &str) -> Result<Tile, WorldError> {
        self.kinds.find(kind).map(Tile::new).ok_or_else(|| WorldError::UnknownKind {
            name: kind.to_owned(),
            suggestion: text::nearest(kind, self.kinds.iter().map(|(_, kind)| kind.name.as_str())),
        })
    }

    /// Its objects, brushes included. A clone is a snapshot that later edits do not reach.
    pub fn objects(&self) -> &Snapshot {
        &self.objects
    }

    /// Makes an object type of your own known. Objects of unknown types are kept all the same.
    pub fn register_type(&mut self, object_type: ObjectType) {
        self.objects = self.objects.clone().with_type(object_type);
        self.brushes.update(&self.objects, &[]);
    }

    /// Its brushes, for listing them and for hit tests.
    pub fn brushes(&self) -> &Evaluator {
        &self.brushes
    }

    /// Replaces the source of new objects' ids: with a seeded one to get the same file on every run, or
    /// with a random one on `wasm32-unknown-unknown`, where the default has no system to draw on.
    pub fn set_id_source(&mut self, ids: impl IdSource + Send + Sync + 'static) {
        self.ids = Box::new(ids);
    }
}

pub(crate) fn rules(tileset: &Tileset, kinds: &Arc<KindTable>) -> Result<Rules, TilesetError> {
    tileset.rules(kinds)
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("settings", &self.settings)
            .field("loaded_chunks", &self.loaded_chunks())
            .field("objects", &self.objects.len())
            .finish_non_exhaustive()
    }
}
