//! Loading a tileset's models and textures, and noticing when any of its files changes.

use super::files::tileset_file;
use crate::document::Document;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use tilecraft::Tileset;
use tilecraft::codec::Bytes;
use tilecraft::stream::asset::{AssetPath, AssetSource};

/// Comparing times works on every file system and with every way of saving, which events do not.
const PERIOD: Duration = Duration::from_millis(700);

type Stamp = Option<(SystemTime, u64)>;

/// Each file that was read, as it was then.
#[derive(Clone, Debug, Default)]
struct Stamps(Arc<Mutex<BTreeMap<PathBuf, Stamp>>>);

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

impl Stamps {
    fn note(&self, path: PathBuf) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path)
            .or_insert_with_key(|path| stamp(path));
    }

    /// Whether any file has changed since this was last asked, apart from those that are `known` as they now are.
    fn refresh(&self, known: impl Fn(&Path) -> bool) -> bool {
        let mut stamps = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        stamps
            .iter_mut()
            .map(|(path, old)| std::mem::replace(old, stamp(path)) != *old && !known(path))
            .filter(|new| *new)
            .count()
            > 0
    }
}

/// Notes the files that a model names, such as its textures.
#[derive(Debug)]
struct Noting<'a>(&'a dyn AssetSource, &'a Stamps, &'a Path);

impl AssetSource for Noting<'_> {
    fn read(&self, path: &AssetPath) -> std::io::Result<Bytes> {
        self.1.note(self.2.with_file_name(path.as_str()));
        self.0.read(path)
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.0.locate(path)
    }
}

#[derive(Default)]
pub(crate) struct Watch {
    /// The tileset's file, and when to look next.
    watched: Option<(PathBuf, Instant)>,
    stamps: Stamps,
    /// A change is acted on once the files have been still for a while, so as not to read half a file.
    has_changed: bool,
}

impl Watch {
    pub(crate) fn start(document: &mut Document) -> Self {
        let (stamps, decode) = (Stamps::default(), tilecraft_formats::asset_decoder());
        let Some(file) = tileset_file(document.world(), &document.origin) else {
            document.world_mut().preload_assets(super::workers(), decode);
            return Self::default();
        };
        stamps.note(file.clone());
        document
            .world()
            .tileset()
            .asset_paths()
            .iter()
            .for_each(|path| stamps.note(file.with_file_name(path.as_str())));
        let (own, beside) = (stamps.clone(), file.clone());
        document.world_mut().preload_assets(
            super::workers(),
            move |path: &AssetPath, bytes, source: &dyn AssetSource| {
                decode(path, bytes, &Noting(source, &own, &beside))
            },
        );
        Self { watched: Some((file, Instant::now() + PERIOD)), stamps, has_changed: false }
    }

    /// How often [`reload`](Self::reload) wants calling.
    pub(crate) fn period(&self) -> Option<Duration> {
        self.watched.as_ref().map(|_| PERIOD)
    }

    /// Gives the world its tileset afresh if a file has changed, and says whether it did. After an error the
    /// old tileset stays until the next change.
    pub(crate) fn reload(&mut self, document: &mut Document) -> Result<bool> {
        let Some((file, due)) =
            self.watched.as_mut().filter(|(_, due)| Instant::now() >= *due && !document.is_in_gesture())
        else {
            return Ok(false);
        };
        *due = Instant::now() + PERIOD / 2;
        // The editor writes the tileset too, and the world has that text already.
        let is_changing = self.stamps.refresh(|path| path == file && document.has_tileset_in(path));
        if !std::mem::replace(&mut self.has_changed, is_changing) || is_changing {
            return Ok(false);
        }
        document.world_mut().set_tileset_blocking(Tileset::open(file)?)?;
        Ok(true)
    }
}
