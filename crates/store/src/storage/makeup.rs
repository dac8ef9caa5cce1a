//! What a file says of how its world is made: the settings, a tileset that has no path, and the generator.

use crate::layout::{GENERATOR_BLOB, SETTINGS_BLOB};
use crate::{Generator, GeneratorId, SaveError, Settings, Store};
use tilecraft_codec::file::{Batch, FileError, FileReader};
use tilecraft_codec::to_bytes;
use tilecraft_tileset::Tileset;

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
    ) -> Result<(), SaveError> {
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

impl Store {
    /// Whether its file holds its tileset, from the next save on if not yet. A [pack](Self::save_pack_of)
    /// does, and so does a world whose tileset has no path and is not the starter.
    pub fn holds_tileset(&self) -> bool {
        self.storage.is_pack
            || self.contents.settings.tileset.is_none() && !self.contents.tileset().is_starter()
    }

    /// The generator of a [generated](Self::generated) world, or the last that [wrote into](Self::note_generator)
    /// this one or its level. For one that gives no [id](Generator::id), the first call generates a few chunks.
    pub fn generator_id_blocking(&self) -> Option<&GeneratorId> {
        self.storage.level.as_ref().map_or(&self.storage.generator, |level| level.generator_id()).as_ref()
    }

    /// Notes for the file which generator is writing into the base cells.
    pub fn note_generator(&mut self, generator: &dyn Generator) {
        self.storage.generator =
            Some(GeneratorId::of(generator, self.contents.chunk_size(), &self.contents.kinds));
    }

    pub(crate) fn makeup(&self) -> Makeup {
        Makeup {
            settings: self.contents.settings.clone(),
            held: self.holds_tileset().then(|| self.contents.tileset().clone()),
            generator: self.storage.generator.clone(),
        }
    }

    /// Whether the next save will name or hold another tileset than the last.
    pub(super) fn has_unsaved_tileset(&self) -> bool {
        let saved = &self.storage.saved_makeup;
        saved.settings != self.contents.settings
            || saved.held.as_ref().map(Tileset::text)
                != self.holds_tileset().then(|| self.contents.tileset().text())
    }

    pub(super) fn has_unsaved_makeup(&self) -> bool {
        self.has_unsaved_tileset() || self.storage.saved_makeup.generator != self.storage.generator
    }
}
