//! The facade. Only this module and those under it touch a world's fields.

mod assets;
mod by_place;
mod editing;
mod files;
mod ids;
mod lean;
mod memory;
mod pieces;

pub(crate) use pieces::Purpose;

use crate::audience::Audience;
use crate::compose::{Composer, Scene};
use crate::{Change, Clipboard, Watcher, WorldError, WorldView};
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use tilecraft_brush::BrushType;
use tilecraft_grid::ChunkKey;
use tilecraft_morsels::SeededIds;
use tilecraft_store::{Contents, Settings, Store};
use tilecraft_tileset::{Assets, Tileset};

/// Base cells in maps of one chunk size, objects, and what the brushes among those make of the cells.
///
/// It is a [`Store`], the models of its tileset, and one composer. Reads take `&self`, and a [view](Self::view) has
/// the same ones.
pub struct World {
    store: Store,
    assets: Assets,
    composer: Composer,
    audience: Audience,
    ids: ids::Ids,
    clipboard: Option<Arc<Clipboard>>,
    /// How many blocking calls are under way, one inside another.
    depth: u32,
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
        Ok(Store::new(settings, tileset)?.into())
    }

    /// Gives the code to the tileset's custom styles that name this brush type, and has everything painted
    /// again. This is no edit, so any world takes it: a read-only one, a game in progress or a live replica.
    ///
    /// # Errors
    /// For the first mistake in the keys of such a style. The world is then as it was.
    pub fn add_brush_type(&mut self, brush_type: BrushType) -> Result<(), WorldError> {
        let tileset = self.tileset().clone().with_brush_type(brush_type)?;
        Ok(self.with_store(|store| store.restyle(tileset))?)
    }

    /// The world as it is now, for any thread. It costs no more than two reference counts.
    pub fn view(&self) -> WorldView {
        WorldView::new(self.store.contents().clone(), self.composer.canvas().clone())
    }

    #[inline(always)]
    pub(crate) fn scene(&self) -> Scene<'_> {
        Scene { contents: self.store.contents(), canvas: self.composer.canvas() }
    }

    /// The part that holds its base cells and objects.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Lets `change` work on the store, and then takes account of whatever it did.
    pub fn with_store<T>(&mut self, change: impl FnOnce(&mut Store) -> T) -> T {
        let (result, news) = self.store.recording(change);
        self.follow(&news);
        result
    }

    fn follow(&mut self, news: &tilecraft_store::News) {
        let contents = self.store.contents();
        if self.composer.is_for(contents) && !self.composer.is_quicker_anew(news) {
            return self.composer.follow(contents, news);
        }
        // Textures are in the table of kinds, and stay as long as that begins with the same tileset's.
        if !self.assets.are_of(contents.tileset()) {
            self.assets = Assets::new(contents.tileset());
        }
        self.composer = Composer::new(contents, self.assets.models().clone());
    }

    /// Begins to log changes for one more reader, such as a minimap or a navigation mesh.
    ///
    /// ```
    /// use tilecraft::{CellBox, Change, Slot, Transaction, World};
    ///
    /// let mut world = World::new();
    /// let mut watcher = world.watch();
    /// world.apply(&Transaction::new().set(Slot::Body, [1, 2, 3], world.tile("sand")?))?;
    /// assert!(matches!(world.changes(&mut watcher)[0], Change::Cells(_, cells) if cells == CellBox::single([1, 2, 3])));
    /// assert_eq!(world.changes(&mut watcher), []);
    /// # Ok::<(), tilecraft::WorldError>(())
    /// ```
    pub fn watch(&mut self) -> Watcher {
        self.composer.log.watch()
    }

    /// What has happened since a watcher last asked, in order. With nothing, it allocates nothing.
    pub fn changes(&mut self, watcher: &mut Watcher) -> Vec<Change> {
        self.composer.log.read(watcher)
    }

    /// Whether [`changes`](Self::changes) would give any.
    pub fn has_changes(&self, watcher: &Watcher) -> bool {
        self.composer.log.has_changes(watcher)
    }

    /// The chunks that need composing again since this was last asked, sorted: those whose base was
    /// written to, and exactly those in which brushes now do something else. Only places where
    /// something has been composed are watched.
    ///
    /// # Errors
    /// If a chunk that the brushes must read is not loaded or is damaged. Nothing is forgotten then.
    pub fn changed_chunks(&mut self) -> Result<Vec<ChunkKey>, WorldError> {
        self.scene().paint(&self.composer.outdated())?;
        Ok(self.composer.take_changed())
    }
}

impl From<Store> for World {
    fn from(store: Store) -> Self {
        let (contents, assets) = (store.contents(), Assets::new(store.contents().tileset()));
        Self {
            composer: Composer::new(contents, assets.models().clone()),
            // The standard library seeds its hashers from the system wherever there is one.
            ids: ids::Ids::new(SeededIds::new(RandomState::new().hash_one(contents.objects().len()))),
            audience: Audience::default(),
            clipboard: None,
            depth: 0,
            assets,
            store,
        }
    }
}

impl AsRef<Contents> for World {
    fn as_ref(&self) -> &Contents {
        self.store.contents()
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("World").field(&self.store).finish()
    }
}
