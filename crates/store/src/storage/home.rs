//! Where a store's file is, and the way from there to the tileset.

use crate::{SaveError, Saved, Store};
use std::path::{Path, PathBuf};
use tilecraft_codec::file::Storage;
use tilecraft_tileset::{Tileset, TilesetError};

/// Where a store saves to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Home {
    /// The file's absolute path.
    pub path: PathBuf,
    /// Whether the file has the text form.
    pub is_text: bool,
}

impl Home {
    /// A relative path counts from the working directory as it is now.
    pub fn new(path: &Path, is_text: bool) -> Self {
        Self { path: std::path::absolute(path).unwrap_or(path.into()), is_text }
    }
}

impl Store {
    /// Where it saves to, or did until it [released](Self::release_file) the file, if it has been told.
    pub fn home(&self) -> Option<&Home> {
        self.storage.home.as_ref()
    }

    /// Tells it where its file is.
    pub fn set_home(&mut self, home: Option<Home>) {
        self.storage.home = home;
    }

    /// Fails if a savegame at `path` would replace its own level.
    ///
    /// # Errors
    /// [`SaveError::OverLevel`].
    pub fn check_destination(&self, path: &Path) -> Result<(), SaveError> {
        let level =
            self.storage.level_file().and_then(|file| Path::new(&file.source().name()).canonicalize().ok());
        if level.is_some() && level == path.canonicalize().ok() {
            Err(SaveError::OverLevel(path.into()))
        } else {
            Ok(())
        }
    }

    /// [`save_to`](Self::save_to) the storage of a new file at `home`, from which the tileset can still be found.
    ///
    /// # Errors
    /// As for `save_to`, or if there is no way from there to the tileset.
    pub fn save_at(&mut self, storage: impl Storage + 'static, home: Home) -> Result<Saved, SaveError> {
        let (before, tileset) = (self.contents.settings.clone(), self.contents.tileset.clone());
        let is_found = before.tileset.as_ref().is_some_and(|way| tileset.is_found_from(&home.path, way));
        if let Some(file) = tileset.file().filter(|_| !is_found && !self.storage.is_tileset_path_chosen) {
            self.contents_mut().settings.tileset = Some(Tileset::path_from_world(&home.path, file)?);
        }
        let saved = self.save_to(storage).inspect_err(|_| self.contents_mut().settings = before)?;
        self.storage.is_tileset_path_chosen &= !is_found;
        self.set_home(Some(home));
        Ok(saved)
    }

    /// The path that the settings need in order to lead to `tileset`; with `None` the file will hold it.
    pub(super) fn path_for(&self, tileset: Tileset) -> Result<(Tileset, Option<String>), TilesetError> {
        let (path, old_file) = (self.contents.settings.tileset.as_ref(), self.contents.tileset.file());
        if self.storage.is_pack || self.storage.is_tileset_path_chosen {
            return Ok((tileset, path.cloned()));
        }
        // A program may read the file itself, and pass the text.
        let tileset = old_file.into_iter().fold(tileset, Tileset::traced_to);
        let path = match (tileset.file(), self.home().map(|home| &home.path)) {
            (Some(file), Some(home)) if !path.is_some_and(|path| tileset.is_found_from(home, path)) => {
                Some(Tileset::path_from_world(home, file)?)
            }
            (new_file, None) if old_file.is_some() && new_file != old_file => None,
            (None, Some(_)) => None,
            _ => path.cloned(),
        };
        Ok((tileset, path))
    }
}
