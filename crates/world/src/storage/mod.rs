//! A world in a file. `docs/worlds.md` specifies the maps and blobs.

mod check;
mod kinds;
mod objects;
mod open;
#[cfg(feature = "fs")]
mod path;
mod save;

pub use check::{Findings, Salvaged};
pub use save::{SaveJob, SaveOutcome, Saved};

pub(crate) use kinds::{Numbering, StoredKind};

use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};
use tilecraft_codec::chunk::Mode;
use tilecraft_codec::file::{FileError, FileReader, Place, WorldFile};
use tilecraft_codec::{Value, from_bytes};
use tilecraft_morsels::ObjectId;

const SETTINGS_BLOB: &str = "settings";
const KINDS_BLOB: &str = "kinds";
/// Keeps the names of a user's maps apart from those of present and future slots.
pub(crate) const USER_MAP_PREFIX: &str = "user/";

/// A world's ties to its file.
#[derive(Default)]
pub(crate) struct Storage {
    /// The last save.
    pub(crate) reader: Option<FileReader>,
    /// A save that is under way holds a second reference.
    writer: Option<Arc<Mutex<WorldFile>>>,
    pub(crate) numbering: Arc<Numbering>,
    /// The objects that differ from the file, deleted ones too, each with the number of its last edit.
    pub(crate) unsaved_objects: FxHashMap<ObjectId, u64>,
    mode: Mode,
}

fn read_blob<T: Value>(reader: &FileReader, name: &str) -> Result<Option<T>, FileError> {
    reader.blob(name)?.map(from_bytes).transpose().map_err(|error| damaged_blob(reader, name, error))
}

fn damaged_blob(reader: &FileReader, name: &str, error: tilecraft_codec::ReadError) -> FileError {
    FileError::damaged(Place::Blob(name.to_owned()), error).in_file(reader.source().name())
}

/// Whether a map of the file is one whose chunks are cells. A later version may add other sorts.
pub(crate) fn holds_cells(map: &str) -> bool {
    map.starts_with(USER_MAP_PREFIX) || tilecraft_grid::Slot::from_name(map).is_some()
}
