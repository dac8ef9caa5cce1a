//! What a file says of how its world is made: the settings, a tileset that has no path, and the generator.

use super::{GENERATOR_BLOB, SETTINGS_BLOB};
use crate::{GeneratorId, Settings, Tileset, World, WorldError};
use tilecraft_codec::file::{Batch, FileError, FileReader};
use tilecraft_codec::to_bytes;

#[derive(Clone, Debug, Default)]
pub(crate) struct Makeup {
    settings: Settings,
    /// Only if the file holds it.
    held: Option<Tileset>,
    generator: Option<GeneratorId>,
}

impl Makeup {
    /// Adds to `batch` what makes `file` say this. `saved` is what it says so far, if that is known.
    pub(super) fn write(
        &self,
        saved: Option<&Self>,
        file: Option<&FileReader>,
        batch: &mut Batch,
    ) -> Result<(), WorldError> {
        if saved.is_none_or(|saved| saved.settings != self.settings) {
            batch.put_blob(SETTINGS_BLOB, to_bytes(&self.settings).map_err(FileError::from)?);
        }
        if self.generator.is_some() && saved.is_none_or(|saved| saved.generator != self.generator) {
            batch.put_blob(GENERATOR_BLOB, to_bytes(&self.generator).map_err(FileError::from)?);
        }
        match (&self.held, saved.map(|saved| &saved.held)) {
            (Some(own), Some(Some(saved))) if own.is_clone_of(saved) => Ok(()),
            (None, Some(None)) => Ok(()),
            (own, _) => Ok(tilecraft_tileset::pack::store(own.as_ref(), file, batch)?),
        }
    }
}

impl World {
    /// Whether its file holds its tileset, from the next save on if not yet. A [pack](Self::save_pack_to)
    /// does, and so does a world whose tileset has no path and is not the starter.
    pub fn holds_tileset(&self) -> bool {
        self.storage.is_pack || self.settings.tileset.is_none() && !self.tileset().is_starter()
    }

    pub(crate) fn makeup(&self) -> Makeup {
        Makeup {
            settings: self.settings.clone(),
            held: self.holds_tileset().then(|| self.tileset().clone()),
            generator: self.storage.generator.clone(),
        }
    }

    /// Whether the next save will name or hold another tileset than the last.
    pub(super) fn has_unsaved_tileset(&self) -> bool {
        let saved = &self.storage.saved_makeup;
        saved.settings != self.settings
            || saved.held.as_ref().map(Tileset::text) != self.holds_tileset().then(|| self.tileset().text())
    }

    pub(super) fn has_unsaved_makeup(&self) -> bool {
        self.has_unsaved_tileset() || self.storage.saved_makeup.generator != self.storage.generator
    }
}
