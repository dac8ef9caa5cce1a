//! A world file as a Bevy asset.

use crate::sources::{ReadAhead, TilesetFolder, beside, public};
use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tilecraft::codec::file::FileReader;
use tilecraft::document::Document;
use tilecraft::stream::asset::{AssetPath, Embedded};
use tilecraft::{Tileset, Url, WorldError};

/// A `.tcw` or `.tct` file with its tileset, which may be packed in it or lie beside it. It never changes:
/// each [`LoadWorld`](crate::LoadWorld) opens a world of its own from it.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Level {
    reader: FileReader,
    tileset: Tileset,
}

impl Level {
    /// A world as the file has it. This reads the file's index and objects.
    ///
    /// # Errors
    /// If they cannot be read.
    pub fn open(&self) -> Result<tilecraft::World, WorldError> {
        tilecraft::World::from_reader(self.reader.clone(), |_| Ok(self.tileset.clone()))
    }

    /// [`open`](Self::open), [by place](tilecraft::World::from_reader_by_place).
    ///
    /// # Errors
    /// As for `open`.
    pub fn open_by_place(&self) -> Result<tilecraft::World, WorldError> {
        tilecraft::World::from_reader_by_place(self.reader.clone(), |_| Ok(self.tileset.clone()))
    }
}

/// How a [`Level`] is loaded.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LevelSettings {
    /// A `.tcw` of more bytes than this is read a piece at a time as it streams, if its asset source can
    /// seek. By default, 32 MiB.
    pub read_whole_up_to: u64,
    /// Whether the tileset's models and textures are read with the level, and kept with it. By default each world
    /// reads them as it opens. A browser cannot wait for a read, so there all files are read whole and ahead.
    pub read_art_ahead: bool,
}

impl Default for LevelSettings {
    fn default() -> Self {
        Self { read_whole_up_to: 32 << 20, read_art_ahead: false }
    }
}

#[derive(TypePath)]
pub(crate) struct LevelLoader(AssetServer);

impl FromWorld for LevelLoader {
    fn from_world(world: &mut World) -> Self {
        Self(world.resource::<AssetServer>().clone())
    }
}

impl LevelLoader {
    /// The file, if it is to be read a piece at a time.
    #[cfg(not(target_arch = "wasm32"))]
    async fn large_file(
        &self,
        reader: &mut dyn Reader,
        limit: u64,
        context: &LoadContext<'_>,
    ) -> Result<Option<FileReader>> {
        use bevy::tasks::futures_lite::AsyncSeekExt;
        use std::io::SeekFrom;
        use tilecraft::document::Form;

        let path = context.path();
        if Form::for_path(path.path()) != Some(Form::Text)
            && let Ok(file) = reader.seekable()
        {
            let size = file.seek(SeekFrom::End(0)).await?;
            if size > limit {
                let ranges = crate::sources::Ranges { server: self.0.clone(), path: path.clone(), size };
                return Ok(Some(FileReader::open(ranges)?));
            }
            file.seek(SeekFrom::Start(0)).await?;
        }
        Ok(None)
    }

    #[cfg_attr(target_arch = "wasm32", expect(unused_variables))]
    async fn file(
        &self,
        reader: &mut dyn Reader,
        limit: u64,
        context: &LoadContext<'_>,
    ) -> Result<FileReader> {
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(file) = self.large_file(reader, limit, context).await? {
            return Ok(file);
        }
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(Document::from_bytes(&context.path().to_string(), bytes)?.reader().clone())
    }

    #[cfg_attr(target_arch = "wasm32", expect(unused_variables))]
    async fn tileset(
        &self,
        relative: &str,
        reads_ahead: bool,
        context: &mut LoadContext<'_>,
    ) -> Result<Tileset> {
        let path = beside(context.path(), relative);
        if path.is_unapproved() && !context.path().is_unapproved() {
            let advice = "move it in, or use `tilecraft pack`";
            return Err(format!("its tileset {relative} lies outside the assets folder; {advice}").into());
        }
        let bytes = context.read_asset_bytes(&path).await;
        let bytes =
            bytes.map_err(|error| Url::hide_in(&format!("its tileset {path} cannot be read: {error}")))?;
        let name = AssetPath::new("tileset")?;
        let tileset =
            Tileset::open_in(Embedded::new().with(name.clone(), bytes), &name).map_err(|mut error| {
                error.file = Some(public(&path));
                error
            })?;
        if self.0.watching_for_changes() {
            // Reading a file is how a loader asks to run again when it changes.
            for file in tileset.asset_paths() {
                _ = context.read_asset_bytes(beside(&path, file.as_str())).await;
            }
        }
        let folder = TilesetFolder { server: self.0.clone(), tileset: path };
        #[cfg(not(target_arch = "wasm32"))]
        if !reads_ahead {
            return Ok(tileset.with_assets(folder));
        }
        let files = ReadAhead::new(folder, Vec::from_iter(tileset.asset_paths())).await;
        Ok(tileset.with_assets(files))
    }
}

impl AssetLoader for LevelLoader {
    type Asset = Level;
    type Settings = LevelSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &LevelSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Level> {
        let reader = self.file(reader, settings.read_whole_up_to, context).await?;
        // The world asks for a tileset only if it needs one from outside, and cannot await it.
        let mut wanted = None;
        let own = tilecraft::World::from_reader_by_place(reader.clone(), |path| {
            wanted = Some(path.to_owned());
            Ok(Tileset::default())
        });
        let own = own.map(|world| world.tileset().clone());
        let tileset = match wanted {
            Some(path) => self.tileset(&path, settings.read_art_ahead, context).await?,
            None => own?,
        };
        Ok(Level { reader, tileset })
    }

    fn extensions(&self) -> &[&str] {
        &["tcw", "tct"]
    }
}
