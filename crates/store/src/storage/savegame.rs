//! A player's changes, kept apart from the level that they were made to. `docs/streaming.md` has the format.

use super::Storage;
use crate::generator::{Generated, Laid, RegionGrid, RegionKey};
use crate::layout::{
    AFTER_BLOB, BEFORE_BLOB, EMPTIED, FILLED, GENERATOR_BLOB, KINDS_BLOB, Numbering, SAVEGAME_BLOB,
    damaged_blob, read_blob,
};
use crate::residency::{CellValue, Found, Present, Stored, Wanted, with_regions};
use crate::{CellError, Generator, GeneratorId, OpenError, Settings, Store};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, OnceLock};
use tilecraft_codec::file::{Batch, FileError, FileReader, WorldFile};
use tilecraft_codec::store::{decode_objects, encode_objects};
use tilecraft_codec::{WriteError, to_bytes};
use tilecraft_grid::{Chunk, ChunkSize, KindTable, PackedChunk};
use tilecraft_morsels::{Change, NAME, Name, Object, ObjectId, Snapshot, Value};
use tilecraft_tileset::Tileset;

/// What lies under a player's changes: a file or a generator.
pub(crate) struct Level {
    pub(crate) file: Option<Stored>,
    pub(crate) generated: Option<Generated>,
    /// Without those of any region.
    objects: Snapshot,
    size: ChunkSize,
    /// Of the generator, or of the one that filled the file. Finding it out may take generating some chunks.
    generator_id: OnceLock<Option<GeneratorId>>,
}

impl Level {
    pub(crate) fn region_grid(&self) -> Option<RegionGrid> {
        Some(self.generated.as_ref()?.planner.as_ref()?.grid)
    }

    pub(crate) fn generated_prefabs(&self) -> Option<&Snapshot> {
        self.generated.as_ref().map(|_| &self.objects)
    }

    pub(crate) fn lay(&self, region: RegionKey) -> Result<Laid, CellError> {
        self.generated.as_ref().map_or(Ok(Laid::default()), |generated| generated.lay(region))
    }

    /// For a world with another tileset. `kinds` gains those of the level that they lack.
    pub(super) fn under(&self, tileset: &Tileset, kinds: &mut KindTable) -> Result<Self, OpenError> {
        let mut file = self.file.clone();
        if let Some(file) = &mut file {
            file.numbering = Arc::new(Numbering::read(file.numbering.stored.clone(), kinds)?);
        }
        let generated = self.generated.as_ref().map(|own| own.under(tileset, kinds)).transpose()?;
        let (objects, generator_id) = (self.objects.clone(), self.generator_id.clone());
        Ok(Self { file, generated, objects, size: self.size, generator_id })
    }

    pub(crate) fn generator_id(&self) -> &Option<GeneratorId> {
        self.generator_id.get_or_init(|| Some(self.generated.as_ref()?.id(self.size)))
    }

    /// Adds to `batch` which generator this is, unless the savegame says so already.
    pub(super) fn write_generator(
        &self,
        savegame: Option<&FileReader>,
        batch: &mut Batch,
    ) -> Result<(), FileError> {
        let bytes = to_bytes(self.generator_id())?;
        if !savegame.is_some_and(|file| {
            file.blob(GENERATOR_BLOB).is_ok_and(|old| old.is_some_and(|old| old == bytes))
        }) {
            batch.put_blob(GENERATOR_BLOB, bytes);
        }
        Ok(())
    }

    /// Fails if a savegame says that it was played on other ground.
    fn check_generator(&self, savegame: &FileReader) -> Result<(), OpenError> {
        let Some(saved) = read_blob::<Option<GeneratorId>>(savegame, GENERATOR_BLOB)? else { return Ok(()) };
        // A file that a generator has written into since is a level that was patched.
        if saved.is_none() && self.generated.is_none() || saved == *self.generator_id() {
            return Ok(());
        }
        Err(OpenError::OtherGenerator {
            file: savegame.source().name(),
            saved,
            level: self.generator_id().clone(),
        })
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Level").field("file", &self.file).finish_non_exhaustive()
    }
}

impl Store {
    /// A world whose base tiles and brushes come from a generator as they are needed. Saving it writes a savegame, as
    /// after [`new_game`](Self::new_game).
    ///
    /// # Errors
    /// If the chunk size, the cell size or the side of a region is out of range, or the generator cannot make its
    /// prefabs.
    pub fn generated(
        settings: Settings,
        tileset: Tileset,
        generator: impl Generator,
    ) -> Result<Self, OpenError> {
        let mut store = Self::new(settings, tileset)?;
        let generated = Generated::new(Arc::new(generator), &store.contents)?;
        if let Some(planner) = &generated.planner {
            store.contents_mut().objects = planner.prefabs().clone();
            store.note_saved_objects(Present::default());
        }
        let (objects, size) = (store.contents.objects.clone(), store.contents.chunk_size());
        let level =
            Level { file: None, generated: Some(generated), objects, size, generator_id: OnceLock::new() };
        store.storage.level = Some(Arc::new(level));
        store.reopen_maps()?;
        Ok(store)
    }

    /// Makes this world a level that is never written to. Saving from now on needs a new name, and writes
    /// a *savegame*: only the cells and properties that differ from the level.
    ///
    /// # Errors
    /// If it has unsaved edits, or already has a savegame.
    pub fn new_game(mut self) -> Result<Self, OpenError> {
        if self.has_unsaved_contents() {
            return Err(OpenError::Savegame("a level must be saved before it is played".into()));
        }
        match &self.storage.level {
            Some(_) if self.reader().is_some() => {
                return Err(OpenError::Savegame("a game is under way; open its level again".into()));
            }
            Some(_) => {}
            None => {
                // Edits that were undone are no part of the game.
                self.mark_saved(self.edits);
                self.regions.dissolve_changed();
                let saved_regions = self.regions.present();
                let objects = with_regions(&self.contents.objects, &saved_regions, &Present::default())?;
                let (size, generator_id) =
                    (self.contents.chunk_size(), self.storage.generator.clone().into());
                let file = self.storage.stored();
                let level = Some(Arc::new(Level { file, generated: None, objects, size, generator_id }));
                let (mode, saved_objects) = (self.storage.mode, self.contents.objects.clone());
                self.storage = Storage {
                    level,
                    mode,
                    saved_objects,
                    saved_regions,
                    opening: self.storage.opening,
                    regions: self.storage.regions.take(),
                    remote: self.storage.remote.take(),
                    ..Storage::default()
                };
                self.storage.saved_makeup = self.makeup();
            }
        }
        Ok(self)
    }

    /// Lays a savegame over this level, and saves to it from now on.
    ///
    /// The level may have been patched since. The player's cells and properties win, and everything else
    /// is as the level now has it. Changes to an object that the level no longer has are dropped.
    ///
    /// # Errors
    /// As for [`new_game`](Self::new_game), or if the file is not a savegame, is damaged, or is for another
    /// chunk size; [`OpenError::OtherGenerator`] if it was played on the ground of another generator or seed.
    pub fn resume(self, savegame: WorldFile) -> Result<Self, OpenError> {
        let mut store = self.resume_read_only(savegame.reader().clone())?;
        store.take_file(savegame);
        Ok(store)
    }

    /// Like [`resume`](Self::resume), whichever generator the savegame was played on. The next save that
    /// changes anything ties it to this level's.
    ///
    /// # Errors
    /// As for [`resume`](Self::resume), but for the generator.
    pub fn resume_on_any_generator(self, savegame: WorldFile) -> Result<Self, OpenError> {
        let mut store = self.under(savegame.reader().clone())?;
        store.take_file(savegame);
        Ok(store)
    }

    /// Like [`resume`](Self::resume), from any source of bytes. Saving needs a new name.
    ///
    /// # Errors
    /// As for [`resume`](Self::resume).
    pub fn resume_read_only(self, savegame: FileReader) -> Result<Self, OpenError> {
        let store = self.under(savegame.clone())?;
        store.storage.level.iter().try_for_each(|level| level.check_generator(&savegame))?;
        Ok(store)
    }

    fn under(self, savegame: FileReader) -> Result<Self, OpenError> {
        let mut store = self.new_game()?;
        let refuse = |problem: String| OpenError::Savegame(format!("{} {problem}", savegame.source().name()));
        let size: ChunkSize =
            read_blob(&savegame, SAVEGAME_BLOB)?.ok_or_else(|| refuse("is not a savegame".into()))?;
        if size != store.contents.chunk_size() {
            return Err(refuse(format!(
                "has chunks of {size}, and the level has {}",
                store.contents.chunk_size()
            )));
        }
        let mut kinds = KindTable::clone(&store.contents.kinds);
        let numbering = Numbering::read(read_blob(&savegame, KINDS_BLOB)?.unwrap_or_default(), &mut kinds)?;
        let changes = ObjectChanges::read(&savegame)?;
        let regions = store.regions_with(
            &Vec::from_iter(changes.of_level()),
            &Vec::from_iter(changes.after.keys().copied()),
        )?;
        let objects =
            changes.made_to(&with_regions(&store.contents.objects, &store.regions.present(), &regions)?);
        (store.storage.reader, store.storage.numbering) = (Some(savegame), Arc::new(numbering));
        let objects = store.with_types(objects)?;
        let contents = store.contents_mut();
        (contents.kinds, contents.objects) = (Arc::new(kinds), objects);
        store.reopen_maps()?;
        store.note_saved_objects(regions);
        store.free_idle_regions();
        Ok(store)
    }
}

/// A level's chunks with a savegame's changes made.
pub(crate) fn apply<V: CellValue>(
    level: Vec<Found<V>>,
    savegame: &Stored,
    wanted: Wanted<'_>,
) -> Vec<Found<V>> {
    let filled = savegame.read::<V>(Wanted { map: &format!("{FILLED}{}", wanted.map), ..wanted });
    let emptied = savegame.read::<bool>(Wanted { map: &format!("{EMPTIED}{}", wanted.map), ..wanted });
    let change = |((level, filled), emptied): ((Found<V>, Found<V>), Found<bool>)| {
        let (mut chunk, whole) =
            (level?.unwrap_or_else(|| PackedChunk::new(wanted.size)), wanted.size.local_box());
        filled?.inspect(|cells| cells.for_each_span(whole, |span, value| chunk.fill(span, Some(value))));
        emptied?.inspect(|cells| cells.for_each_span(whole, |span, _| chunk.fill(span, None)));
        Ok(Some(chunk))
    };
    level.into_iter().zip(filled).zip(emptied).map(change).collect()
}

/// The cells that were filled, and those that were emptied, to get from `level` to `now`.
pub(crate) fn difference<V: CellValue>(
    level: Option<&PackedChunk<V>>,
    now: &PackedChunk<V>,
) -> (PackedChunk<V>, PackedChunk<bool>) {
    let Some(level) = level else { return (now.clone(), PackedChunk::new(now.size())) };
    let (mut filled, mut emptied) = (PackedChunk::new(now.size()), PackedChunk::new(now.size()));
    for pos in now.size().local_box().iter() {
        match now.get(pos) {
            value if value == level.get(pos) => {}
            Some(value) => drop(filled.set(pos, Some(value.clone()))),
            None => drop(emptied.set(pos, Some(true))),
        }
    }
    (filled, emptied)
}

/// Adds to `batch` how `objects`, which have these regions, differ from the level's.
pub(super) fn write_objects(
    level: &Level,
    objects: &Snapshot,
    regions: &Present,
    batch: &mut Batch,
) -> Result<(), FileError> {
    let (mut before, mut after) = (BTreeMap::new(), BTreeMap::new());
    let of_level = with_regions(&level.objects, &Present::default(), regions);
    for change in
        objects.changes_since(&of_level.map_err(|error| WriteError::Invalid(error.to_string().into()))?)
    {
        match change {
            Change::Create { object, data } => drop(after.insert(object, data)),
            Change::Delete { object, data } => {
                drop(before.insert(object, Object::new(data.type_name().clone())))
            }
            Change::Set { object, property, old, new } => {
                let Some(type_name) = objects.object(object).map(|object| object.type_name()) else {
                    continue;
                };
                for (side, value) in [(&mut before, old), (&mut after, new)] {
                    side.entry(object)
                        .or_insert_with(|| Object::new(type_name.clone()))
                        .set_value(property.clone(), value);
                }
            }
        }
    }
    for (name, side) in [(BEFORE_BLOB, before), (AFTER_BLOB, after)] {
        batch.put_blob(
            name,
            encode_objects(side.iter().map(|(id, object)| (*id, object)), &mut |_| Ok(None))?,
        );
    }
    Ok(())
}

/// A savegame's objects, with only their changed properties.
struct ObjectChanges {
    before: BTreeMap<ObjectId, Object>,
    after: BTreeMap<ObjectId, Object>,
}

impl ObjectChanges {
    fn read(savegame: &FileReader) -> Result<Self, FileError> {
        let read = |name| -> Result<BTreeMap<_, _>, FileError> {
            let objects =
                savegame.blob(name)?.map(|bytes| decode_objects(bytes, &mut |_, _| None)).transpose();
            Ok(objects.map_err(|error| damaged_blob(savegame, name, error))?.into_iter().flatten().collect())
        };
        Ok(Self { before: read(BEFORE_BLOB)?, after: read(AFTER_BLOB)? })
    }

    /// The objects that the level should have: those that were changed or deleted, or are linked to.
    fn of_level(&self) -> impl Iterator<Item = ObjectId> {
        let values = self.after.values().flat_map(Object::properties);
        let linked: BTreeSet<_> = values.flat_map(|(_, value)| value.targets()).collect();
        // Salvage may have lost how one was. A part of a brush that the player made has a name or an owner.
        let is_fragment = |(id, new): &(&ObjectId, &Object)| {
            new.type_name().starts_with("brush.") && new.value(NAME.name()).is_none() && !linked.contains(id)
        };
        let fragments = Vec::from_iter(self.after.iter().filter(is_fragment).map(|(id, _)| *id));
        let outside = linked.into_iter().filter(|id| !self.after.contains_key(id));
        self.before.keys().copied().chain(outside).chain(fragments)
    }

    /// The level's objects with these changes made.
    fn made_to(self, level: &Snapshot) -> Vec<(ObjectId, Object)> {
        let Self { mut before, mut after } = self;
        let mut objects: BTreeMap<_, _> =
            level.objects().map(|object| (object.id(), object.data().clone())).collect();
        // Where salvage could not rescue how an object was, how it is still has only the changed properties.
        for (id, new) in after.iter().filter(|(id, _)| level.contains(**id)) {
            before.entry(*id).or_insert_with(|| Object::new(new.type_name().clone()));
        }
        for (id, old) in before {
            let same_type = |new: &Object| new.type_name() == old.type_name();
            if !after.get(&id).is_some_and(same_type) {
                objects.remove(&id);
            } else if let (Some(new), Some(object)) = (after.remove(&id), objects.get_mut(&id)) {
                for (name, _) in old.properties().chain(new.properties()) {
                    change_property(object, name, old.value(name), new.value(name));
                }
            }
        }
        objects.extend(after);
        objects.into_iter().collect()
    }
}

/// For a set, `old` holds the members that left and `new` those that joined.
fn change_property(object: &mut Object, name: &Name, old: Option<&Value>, new: Option<&Value>) {
    let mut value = new.cloned();
    if let Some(mut own) =
        object.value(name).filter(|own| new.or(old).is_some_and(|v| v.kind() == own.kind())).cloned()
        && let Value::ReferenceSet(members) | Value::SubObjectSet(members) = &mut own
    {
        old.into_iter().flat_map(Value::targets).for_each(|id| _ = members.remove(id));
        new.into_iter().flat_map(Value::targets).for_each(|id| _ = members.insert(id));
        value = (!members.is_empty()).then_some(own);
    }
    object.set_value(name.clone(), value);
}
