//! What a world keeps in its file, for tools that work on files: the names of its maps and blobs, its kinds and
//! its objects. `docs/worlds.md` specifies them, and `docs/streaming.md` those of a savegame.

mod boxes;
mod chunks;
mod kinds;
pub mod objects;
pub(crate) mod regions;

pub use chunks::{each_chunk, verify};
pub use kinds::{Numbering, StoredKind};

use crate::Settings;
use tilecraft_codec::file::{FileError, FileReader, Place};
use tilecraft_codec::{ReadError, Value, from_bytes};
use tilecraft_grid::{ChunkKey, LooseCell, Slot};

/// The blob that holds the [`Settings`].
pub const SETTINGS_BLOB: &str = "settings";
/// The blob that lists the [`StoredKind`]s, by their numbers in the file.
pub const KINDS_BLOB: &str = "kinds";
pub(crate) const GENERATOR_BLOB: &str = "generator/id";
/// The name of [`MapRef::Brushes`](crate::MapRef::Brushes). No file has such a map.
pub(crate) const BRUSHES_MAP: &str = "generator/brushes";
/// Before a slot's name, the name of the map that holds the state of the blocks in that slot.
pub const MICRO_PREFIX: &str = "micro/";
/// Keeps the names of a user's maps apart from those of present and future slots.
pub const USER_MAP_PREFIX: &str = "user/";
/// Marks a user's map of tiles, so that a program without its type still knows to go by kinds' names.
pub(crate) const USER_TILES_PREFIX: &str = "user/tiles/";

/// Begins the names of the maps and the blob of a pack's [coarse ground](crate::coarse).
pub const COARSE_PREFIX: &str = "coarse/";
pub(crate) const COARSE_SEAL: &str = "coarse/seal";

/// Marks a savegame, and holds its chunk size.
pub const SAVEGAME_BLOB: &str = "savegame";
/// In a savegame, before a map's name: the cells that the player filled.
pub const FILLED: &str = "filled/";
/// And those that the player emptied.
pub const EMPTIED: &str = "emptied/";
/// In a savegame, the changed objects with just their changed properties, as the level had them.
pub const BEFORE_BLOB: &str = "changes/before";
/// And as they are now.
pub const AFTER_BLOB: &str = "changes/after";

/// Whether a blob is one that only a savegame has.
pub fn is_of_savegame(blob: &str) -> bool {
    [SAVEGAME_BLOB, BEFORE_BLOB, AFTER_BLOB].contains(&blob)
}

/// The map that a savegame's map holds changes to.
pub fn changed_map(map: &str) -> Option<&str> {
    map.strip_prefix(FILLED).or(map.strip_prefix(EMPTIED))
}

/// Whether a map of the file is one whose chunks are cells. A later version may add other sorts.
pub fn holds_cells(map: &str) -> bool {
    map.starts_with(USER_MAP_PREFIX)
        || map == LooseCell::MAP
        || Slot::from_name(map.strip_prefix(MICRO_PREFIX).unwrap_or(map)).is_some()
}

/// Decodes a blob, if the file has it.
///
/// # Errors
/// If it cannot be read, or is not a `T`.
pub fn read_blob<T: Value>(reader: &FileReader, name: &str) -> Result<Option<T>, FileError> {
    reader.blob(name)?.map(from_bytes).transpose().map_err(|error| damaged_blob(reader, name, error))
}

/// The settings of a world's file.
///
/// # Errors
/// If they are missing, damaged or out of range.
pub fn read_settings(reader: &FileReader) -> Result<Settings, FileError> {
    let invalid = |what: String| damaged_blob(reader, SETTINGS_BLOB, ReadError::invalid(0, what));
    let settings: Settings =
        read_blob(reader, SETTINGS_BLOB)?.ok_or_else(|| invalid("it is missing".into()))?;
    settings.check().map_err(|error| invalid(error.to_string()))?;
    Ok(settings)
}

/// The error for a blob that does not decode.
pub fn damaged_blob(reader: &FileReader, name: &str, error: ReadError) -> FileError {
    FileError::damaged(Place::Blob(name.to_owned()), error).in_file(reader.source().name())
}

/// The error for a chunk that does not decode.
pub fn damaged(map: &str, key: ChunkKey, error: ReadError) -> FileError {
    FileError::damaged(Place::Chunk { map: map.to_owned(), key }, error)
}
