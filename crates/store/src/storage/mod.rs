//! A store's ties to its file: opening, saving, savegames and copies.

mod autosave;
mod by_place;
mod check;
mod fork;
#[cfg(feature = "fs")]
mod home;
mod makeup;
mod open;
mod save;
pub(crate) mod savegame;
mod unsaved;

pub use autosave::{Restored, UnsavedEdits};
pub use by_place::Opening;
pub use check::Findings;
#[cfg(feature = "fs")]
pub use home::Home;
pub use save::{SaveJob, SaveOutcome, Saved};

pub(crate) use savegame::Level;
pub(crate) use unsaved::{Snapshot, Unsaved};

use crate::generator::{Extent, Generated};
use crate::layout::{Numbering, changed_map};
use crate::residency::{Origin, Present, RegionSource, Stored, StoredRegions, with_regions};
use crate::{Contents, GeneratorId, MapIndex, OpenError, Remote, Store};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};
use tilecraft_brush::Rect;
use tilecraft_codec::chunk::Mode;
use tilecraft_codec::file::{FileError, FileReader, WorldFile};
use tilecraft_morsels::ObjectId;

/// A world's ties to its file.
#[derive(Default)]
pub(crate) struct Storage {
    /// The last save.
    pub(crate) reader: Option<FileReader>,
    /// A save that is under way holds a second reference.
    writer: Option<Arc<Mutex<WorldFile>>>,
    #[cfg(feature = "fs")]
    home: Option<Home>,
    pub(crate) numbering: Arc<Numbering>,
    /// The objects that differ from the file, deleted ones too, each with the number of its last edit.
    pub(crate) unsaved_objects: FxHashMap<ObjectId, u64>,
    /// The objects of the last save.
    saved_objects: tilecraft_morsels::Snapshot,
    /// The regions that those have.
    saved_regions: Present,
    pub(crate) opening: Opening,
    /// Those of the save that was opened, if that was by place.
    pub(crate) regions: Option<Arc<StoredRegions>>,
    pub(crate) saved_makeup: makeup::Makeup,
    /// A job has left whose outcome has not come back, so the file may hold a later save than `reader`.
    is_in_doubt: bool,
    /// The file holds the tileset, although the settings have a path to it.
    pub(crate) is_pack: bool,
    /// The caller gave the settings' path to the tileset, and no save has yet found the tileset by it.
    pub(crate) is_tileset_path_chosen: bool,
    /// The last that wrote into the base cells.
    pub(crate) generator: Option<GeneratorId>,
    mode: Mode,
    /// Blobs that every save writes, or with `None` deletes, in the same commit as the edits.
    pub(crate) attached: std::collections::BTreeMap<&'static str, Option<tilecraft_codec::Bytes>>,
    /// With this, the world's own file is a savegame.
    pub(crate) level: Option<Arc<Level>>,
    /// With this, the chunks come from there and from no file.
    pub(crate) remote: Option<Arc<dyn Remote>>,
}

impl Store {
    /// The objects of the last save, with the regions that are in memory now.
    fn saved_objects(&self) -> tilecraft_morsels::Snapshot {
        let saved = &self.storage.saved_objects;
        // Only a damaged file has an object in two regions. It then counts as changed.
        with_regions(saved, &self.storage.saved_regions, &self.regions.present())
            .unwrap_or_else(|_| saved.clone())
    }

    /// Takes its objects for those of the last save. `present` are their regions, which no chunk keeps.
    fn note_saved_objects(&mut self, present: Present) {
        self.reset_regions(&present);
        (self.storage.saved_objects, self.storage.saved_regions) = (self.contents.objects.clone(), present);
    }
}

impl Storage {
    /// The same save, with no file to write to.
    fn read_only(&self) -> Self {
        Self {
            reader: self.reader.clone(),
            numbering: self.numbering.clone(),
            saved_makeup: self.saved_makeup.clone(),
            is_pack: self.is_pack,
            is_tileset_path_chosen: self.is_tileset_path_chosen,
            generator: self.generator.clone(),
            mode: self.mode,
            attached: self.attached.clone(),
            level: self.level.clone(),
            opening: self.opening,
            regions: self.regions.clone(),
            ..Self::default()
        }
    }

    /// Becomes the writer in place of `other`, which reads the same save.
    fn take_file_of(&mut self, other: &mut Self) {
        (self.writer, self.is_in_doubt) = (other.writer.take(), other.is_in_doubt);
        #[cfg(feature = "fs")]
        std::mem::swap(&mut self.home, &mut other.home);
    }

    fn stored(&self) -> Option<Stored> {
        self.reader.clone().map(|reader| Stored { reader, numbering: self.numbering.clone() })
    }

    pub(crate) fn origin(&self) -> Origin {
        match (&self.remote, &self.level) {
            (Some(remote), _) => Origin::Remote(remote.clone()),
            (None, Some(level)) => Origin::Level(level.clone(), self.stored()),
            (None, None) => self.stored().map_or(Origin::Nowhere, Origin::File),
        }
    }

    pub(crate) fn is_generated(&self) -> bool {
        self.generated().is_some()
    }

    fn generated(&self) -> Option<&Generated> {
        self.level.as_ref()?.generated.as_ref()
    }

    /// Whether there is anything under the unsaved edits: a save, a level or a generator.
    fn has_origin(&self) -> bool {
        self.reader.is_some() || self.level.is_some()
    }

    fn level_file(&self) -> Option<&FileReader> {
        Some(&self.level.as_ref()?.file.as_ref()?.reader)
    }

    /// The names of the maps that are stored or generated. One may come more than once.
    pub(crate) fn maps(&self) -> impl Iterator<Item = &str> {
        let files = self.reader.iter().chain(self.level_file());
        let stored = files.flat_map(|file| file.catalog().maps()).map(|map| match self.level {
            Some(_) => changed_map(map).unwrap_or(map),
            None => map,
        });
        stored.chain(self.generated().into_iter().flat_map(Generated::maps))
    }

    /// Reads a map's index.
    pub(crate) fn index(&self, map: &str, size: tilecraft_grid::ChunkSize) -> Result<MapIndex, FileError> {
        Ok(match self.opening {
            Opening::Whole => {
                MapIndex::new(map, size, self.origin().keys(map, Rect::EVERYWHERE)?, self.extent(map))
            }
            Opening::ByPlace => MapIndex::by_place(map, size, self.origin().key_bounds(map)),
        })
    }

    /// Where a generator may put something in a map.
    pub(crate) fn extent(&self, map: &str) -> Option<Extent> {
        self.generated()?.extent(map)
    }

    pub(crate) fn region_source(&self, contents: &Contents) -> Result<Option<RegionSource>, OpenError> {
        Ok(match &self.regions {
            Some(regions) => {
                Some(RegionSource::stored(regions.clone(), &contents.tileset().rules(contents.kinds())?))
            }
            None => self
                .level
                .as_ref()
                .and_then(|level| Some(RegionSource::Generated(level.clone(), level.region_grid()?))),
        })
    }
}
