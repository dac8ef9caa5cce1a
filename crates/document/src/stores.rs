//! Opening and saving a store by its path, in either form.

use crate::{Conflict, Document, DocumentError, Form, Side, fs, merge};
use std::path::Path;
use std::sync::Arc;
use tilecraft_codec::file::{FileError, FileErrorKind, FileStorage, IfExists, MemoryStorage, WorldFile};
use tilecraft_store::{CellError, Home, Opening, SaveError, Saved, Store};
use tilecraft_tileset::{Tileset, TilesetError};

/// Opens a file of either form to edit and save, and holds its one writer's lock until the store is dropped.
///
/// # Errors
/// If the file or its tileset cannot be read, or another writer has it open.
pub fn open_store(path: &Path, opening: Opening) -> Result<Store, DocumentError> {
    let (file, form) = fs::open_writer(path)?;
    let mut store = Store::from_file(file, opening, beside(path))?;
    store.set_home(Some(Home::new(path, form == Form::Text)));
    Ok(store)
}

/// Like [`open_store`], beside any writer.
///
/// # Errors
/// If the file or its tileset cannot be read.
pub fn open_store_read_only(path: &Path, opening: Opening) -> Result<Store, DocumentError> {
    Ok(Store::from_reader(fs::open_reader(path)?, opening, beside(path))?)
}

/// Writes a whole store to a new file in one step, and has it save to that from now on: as text if its name ends
/// in `.tct`, and else as binary.
///
/// # Errors
/// If the file cannot be written, or exists and must not be replaced. Nothing is left behind.
pub fn save_store_as(store: &mut Store, path: &Path, if_exists: IfExists) -> Result<Saved, SaveError> {
    store.check_destination(path)?;
    let home = Home::new(path, Form::for_path(path) == Some(Form::Text));
    match home.is_text {
        true => store.save_at(fs::create_text(path, if_exists)?, home),
        false => store.save_at(FileStorage::create(path, if_exists)?, home),
    }
}

/// [`Store::save`], unless that refuses because the file changed on disk, as after `git pull`.
/// The unsaved edits, which are *ours*, are then [merged](merge) into the file as it is now,
/// and the result is opened and returned: carry on with that store, since this one has no file any more.
///
/// # Errors
/// [`DocumentError::Conflicts`], unless a side is preferred. A binary file that was overwritten in place
/// cannot be merged, because the save that the edits were made to is gone. After any error the file is
/// as it was and the edits are still here, for [`save_store_as`].
pub fn save_merging(store: &mut Store, prefer: Option<Side>) -> Result<Option<Store>, DocumentError> {
    let home = store.home().cloned();
    let refusal = match store.save() {
        Err(SaveError::Cells(CellError::File(error))) if matches!(error.kind(), FileErrorKind::Changed) => {
            error
        }
        // An earlier try gave up its lock.
        Err(SaveError::NoFile) if home.is_some() => Arc::new(FileErrorKind::Changed.into()),
        result => return Ok(result.map(|_| None)?),
    };
    let Some((home, last_save)) = home.zip(store.reader().cloned()) else {
        return Err(DocumentError::File(refusal));
    };
    if home.is_text {
        store.release_file();
    }
    let is_locked = |error: &FileError| matches!(error.kind(), FileErrorKind::Locked);
    let (mut file, form) = match fs::open_writer(&home.path) {
        Err(DocumentError::File(error)) if is_locked(&error) => return Err(DocumentError::File(refusal)),
        opened => opened?,
    };
    let edited = WorldFile::create_copy(MemoryStorage::new(), &last_save, &store.unsaved_blocking()?)?;
    let [base, ours, theirs] =
        [&last_save, edited.reader(), file.reader()].map(|save| Document::from_reader(save.clone()));
    // The file is what gets merged into, so for the merge the sides change places.
    let winner = if prefer == Some(Side::Theirs) { Side::Ours } else { Side::Theirs };
    let merged = merge(&base?, &theirs?, &ours?, winner)?;
    if prefer.is_none() && !merged.conflicts().is_empty() {
        let conflicts = merged.conflicts().iter().cloned().map(Conflict::swapped).collect();
        return Err(DocumentError::Conflicts { file: last_save.source().name(), conflicts });
    }
    // Opening can fail, for want of the tileset say, so it comes before the file changes.
    let opening = if store.is_by_place() { Opening::ByPlace } else { Opening::Whole };
    let mut next = Store::from_reader(merged.document()?.reader().clone(), opening, beside(&home.path))?;
    if !store.contents().has_regions() {
        next.load_all_objects_blocking().map_err(SaveError::from)?;
    }
    file.commit(&merged.changes)?;
    next.take_file(file);
    next.set_home(Some(Home::new(&home.path, form == Form::Text)));
    next.set_save_mode(store.save_mode());
    store.release_file();
    store.set_home(None);
    Ok(Some(next))
}

/// Finds tilesets from the folder of the world file, or of what it links to.
fn beside(world: &Path) -> impl FnOnce(&str) -> Result<Tileset, TilesetError> {
    |tileset| Tileset::open(world.canonicalize().map_err(TilesetError::new)?.with_file_name("").join(tileset))
}
