//! Changing a world.

use super::World;
use crate::{Clipboard, WorldError};
use std::sync::Arc;
use tilecraft_brush::{BrushEdit, BrushError};
use tilecraft_morsels::{Edit, IdSource, ObjectId, ObjectType};
use tilecraft_store::{Applied, MapId, Transaction, WorldChunk};

impl World {
    /// Makes every change of a transaction, or none. It costs what it touches.
    ///
    /// # Errors
    /// If a chunk that it writes to is not loaded or is damaged, a fill is too large to hold, a tile or
    /// a map is not this world's, an object change does not fit the objects as they are or would give a
    /// brush a namesake, or something that it [assumes](Self::assuming) has changed.
    pub fn apply(&mut self, transaction: &Transaction) -> Result<Applied, WorldError> {
        self.check_premises(transaction)?;
        Ok(self.with_store(|store| store.apply_confirmed(transaction))?)
    }

    /// [`apply`](Self::apply), after loading whatever it lacks.
    ///
    /// # Errors
    /// As for `apply`, or if loading fails.
    pub fn apply_blocking(&mut self, transaction: &Transaction) -> Result<Applied, WorldError> {
        self.blocking(|world| world.apply(transaction))
    }

    /// Starts describing changes to brushes, for a [`Transaction`].
    pub fn brush_edit(&mut self) -> BrushEdit<'_> {
        self.composer.canvas().brushes.edit(&mut self.ids).over(&**self.store.contents())
    }

    /// Starts describing changes to objects of any type, for a [`Transaction`].
    pub fn object_edit(&mut self) -> Edit<'_> {
        self.store.contents().objects().edit(&mut self.ids)
    }

    /// Applies, as one transaction, the changes that `describe` makes to brushes. No chunk need be loaded,
    /// but a [pin](BrushEdit::pin) knows whose tile it overrides only where the cell can be composed.
    /// What `describe` returns, such as the id of what it made, is the result's `value`.
    ///
    /// # Errors
    /// Whatever `describe` returns, or [`WorldError::NotLoaded`] if it may have missed something: a brush that is
    /// [generated](crate::BrushGenerator), or any object of a world that was opened [by place](Self::from_reader_by_place).
    pub fn edit_brushes<T>(
        &mut self,
        describe: impl FnOnce(&mut BrushEdit<'_>) -> Result<T, BrushError>,
    ) -> Result<Applied<T>, WorldError> {
        let (transaction, value) = self.describing(describe)?;
        Ok(self.apply(&transaction)?.with(value))
    }

    /// The transaction that [`edit_brushes`](Self::edit_brushes) would apply, and what `describe` returned.
    ///
    /// # Errors
    /// As for `edit_brushes`.
    pub fn describing<T>(
        &mut self,
        describe: impl FnOnce(&mut BrushEdit<'_>) -> Result<T, BrushError>,
    ) -> Result<(Transaction, T), WorldError> {
        self.attempt(|world| {
            let mut edit = world.brush_edit();
            let value = describe(&mut edit);
            let changes = edit.finish();
            // An edit that failed may have done so for lack of what it looked for.
            world.contents().require_objects(&changes)?;
            Ok((changes.into(), value?))
        })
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
        Ok(self.with_store(|store| store.open_map(name))?)
    }

    /// Opens a map by its [name](Self::map_names) and without its type, for [`read_raw`](Self::read_raw)
    /// and raw edits. This reads the map's index. [`open_map`](Self::open_map) can give it a type later.
    ///
    /// # Errors
    /// If no map can have that name, or its index cannot be read.
    pub fn open_raw_map(&mut self, map: &str) -> Result<(), WorldError> {
        Ok(self.store.open_raw_map(map).map(drop)?)
    }

    /// Makes an object type of your own known. Objects of unknown types are kept all the same.
    pub fn register_type(&mut self, object_type: ObjectType) {
        self.with_store(|store| store.register_type(object_type));
    }

    /// Replaces the source of new objects' ids: with a seeded one to get the same file on every run, or
    /// with a random one on `wasm32-unknown-unknown`, where the default has no system to draw on.
    pub fn set_id_source(&mut self, ids: impl IdSource + Send + Sync + 'static) {
        self.ids.set_source(ids);
    }

    /// An id for a new object.
    pub fn new_id(&mut self) -> ObjectId {
        self.ids.next_id()
    }

    /// What the verbs `copy` and `cut` last took, for the verb `paste`.
    pub fn clipboard(&self) -> Option<&Arc<Clipboard>> {
        self.clipboard.as_ref()
    }

    /// Gives the verb `paste` something to paste.
    pub fn set_clipboard(&mut self, copy: impl Into<Arc<Clipboard>>) {
        self.clipboard = Some(copy.into());
    }

    /// Puts back what [`clipboard`](Self::clipboard) gave earlier.
    pub fn restore_clipboard(&mut self, copy: Option<Arc<Clipboard>>) {
        self.clipboard = copy;
    }
}
