//! A tileset's files, read before anyone asks, so that nobody has to wait for one.

use super::TilesetFolder;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::tasks::IoTaskPool;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use tilecraft::codec::Bytes;
use tilecraft::stream::asset::{AssetPath, AssetSource};

#[derive(Debug)]
pub(crate) struct ReadAhead {
    folder: TilesetFolder,
    files: HashMap<AssetPath, io::Result<Bytes>>,
    /// Those that a decoder has asked for in vain.
    lacking: Mutex<HashSet<AssetPath>>,
}

impl ReadAhead {
    /// Reads the files at `paths`, and those that they name.
    pub(crate) async fn new(folder: TilesetFolder, paths: impl IntoIterator<Item = AssetPath>) -> Self {
        let mut undecoded = Vec::from_iter(paths);
        let lacking = Mutex::new(undecoded.iter().cloned().collect());
        let (mut own, decode) =
            (Self { folder, files: HashMap::new(), lacking }, tilecraft_formats::asset_decoder());
        while !undecoded.is_empty() {
            let fetch = |path: AssetPath| {
                let folder = own.folder.clone();
                IoTaskPool::get().spawn(async move { (folder.fetch(&path).await, path) })
            };
            let tasks = Vec::from_iter(own.lacking().drain().map(fetch));
            for task in tasks {
                let (bytes, path) = task.await;
                own.files.insert(path, bytes);
            }
            // Only its decoder knows what a file names. A file that is faulty is reported when it is loaded for good.
            let mut lacking = HashSet::new();
            undecoded.retain(|path| {
                _ = own.read(path).map(|bytes| decode(path, bytes, &own));
                let more = std::mem::take(&mut *own.lacking());
                let is_undecoded = !more.is_empty();
                lacking.extend(more);
                is_undecoded
            });
            *own.lacking() = lacking;
        }
        own
    }

    fn lacking(&self) -> MutexGuard<'_, HashSet<AssetPath>> {
        self.lacking.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AssetSource for ReadAhead {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        self.mention(path);
        let file = self.files.get(path).ok_or_else(|| io::Error::other("the tileset does not name it"))?;
        file.as_ref().cloned().map_err(|error| io::Error::new(error.kind(), error.to_string()))
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.folder.place_of(path)
    }

    fn mention(&self, path: &AssetPath) {
        if !self.files.contains_key(path) {
            self.lacking().insert(path.clone());
        }
    }
}
