//! Tilesets on the local file system.

use crate::{Tileset, TilesetError};
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use tilecraft_codec::file::destination;
use tilecraft_stream::asset::{AssetPath, Folder};

impl Tileset {
    /// Reads a tileset file. Its files lie in or under its folder.
    ///
    /// # Errors
    /// If it cannot be read, or has a mistake.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, TilesetError> {
        let path = path.as_ref();
        let read = || {
            let real = path.canonicalize()?;
            if !real.is_file() {
                return Err(io::Error::other("it is not an ordinary file"));
            }
            Ok((std::fs::read(&real)?, real))
        };
        let named = |error: TilesetError| error.in_file(path.display());
        let (bytes, real) = read().map_err(TilesetError::new).map_err(named)?;
        let tileset =
            Self::from_bytes(Ok(bytes.into()), &|folder| files_in(&real.with_file_name(""), folder))
                .map_err(named)?;
        Ok(Self { file: Some(real.as_path().into()), ..tileset }
            .with_assets(Folder::new(real.with_file_name(""))))
    }

    /// The way to the file `tileset` from the folder of the file `world`, as a world's settings
    /// hold it. The world need not exist yet.
    ///
    /// # Errors
    /// If the tileset or the world's folder is not there, or the way is not valid Unicode.
    pub fn path_from_world(
        world: impl AsRef<Path>,
        tileset: impl AsRef<Path>,
    ) -> Result<String, TilesetError> {
        let (folder, tileset) = (folder_of(world.as_ref()), tileset.as_ref());
        let fail = |problem: String| TilesetError::new(problem).in_file(tileset.display());
        let file = tileset.canonicalize().map_err(|error| fail(error.to_string()))?;
        let folder = folder
            .canonicalize()
            .map_err(|error| fail(format!("cannot find the world's folder {}: {error}", folder.display())))?;
        let way = pathdiff::diff_paths(&file, folder).unwrap_or(file);
        let way = way.to_str().ok_or_else(|| fail("its path is not valid Unicode".into()))?;
        Ok(way.replace(MAIN_SEPARATOR, "/"))
    }

    /// The file that it was read from, if that is still there.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref().filter(|file| file.exists())
    }

    /// Counts as read from `file`, if it has no file and its text is that one's.
    pub fn traced_to(self, file: &Path) -> Self {
        let has_same_text = || {
            std::fs::read(file)
                .is_ok_and(|bytes| crate::decode_text(&bytes).is_ok_and(|text| self.was_read_from(&text)))
        };
        if self.file.is_none() && has_same_text() { Self { file: Some(file.into()), ..self } } else { self }
    }

    /// Whether `way` leads to its file from the folder of `world`.
    pub fn is_found_from(&self, world: &Path, way: &str) -> bool {
        folder_of(world).join(way).canonicalize().is_ok_and(|end| Some(&*end) == self.file.as_deref())
    }
}

/// The files directly in a `folder` under `root`. The pattern that asks reports it if there are none.
pub(crate) fn files_in(root: &Path, folder: &str) -> Vec<AssetPath> {
    let entries = std::fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
    let names = entries.filter(|entry| entry.path().is_file()).map(|entry| entry.file_name());
    names.filter_map(|name| AssetPath::new(&format!("{folder}{}", name.to_str()?)).ok()).collect()
}

/// Of the file itself, if `world` is a link.
fn folder_of(world: &Path) -> PathBuf {
    destination(world).unwrap_or_else(|_| Path::new(".").join(world)).with_file_name("")
}
