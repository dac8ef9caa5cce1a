//! Finding out which files some models need, by reading them.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, PoisonError};
use tilecraft::codec::Bytes;
use tilecraft::stream::asset::{AssetPath, AssetSource, DecodeError};
use tilecraft::{DecodeAsset, Tileset};

/// Files by their paths from a tileset's folder.
pub type Files = BTreeMap<AssetPath, Bytes>;

/// A source that keeps each file that is read through it. Only a decoder knows which further files a model names.
#[derive(Debug)]
pub struct Gathering<'a> {
    source: &'a dyn AssetSource,
    files: Mutex<Files>,
    keeps_mentioned: bool,
}

impl<'a> Gathering<'a> {
    /// With nothing kept yet.
    pub fn new(source: &'a dyn AssetSource) -> Self {
        Self { source, files: Mutex::default(), keeps_mentioned: false }
    }

    /// It also keeps the files that a model names and Tilecraft does not draw, such as normal maps.
    #[must_use]
    pub fn with_mentioned(self) -> Self {
        Self { keeps_mentioned: true, ..self }
    }

    /// What has been read.
    pub fn into_files(self) -> Files {
        self.files.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AssetSource for Gathering<'_> {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if !files.contains_key(path) {
            files.insert(path.clone(), self.source.read(path)?);
        }
        Ok(files[path].clone())
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.source.locate(path)
    }

    fn mention(&self, path: &AssetPath) {
        // Kits often name files that they lack.
        _ = self.keeps_mentioned.then(|| self.read(path));
    }
}

/// The files that it takes to draw a tileset: its models and textures, and what those name. One that cannot be decoded is
/// left out with all that it names, and is returned with the reason.
pub fn art_of(tileset: &Tileset, decode: impl DecodeAsset) -> (Files, Vec<(AssetPath, DecodeError)>) {
    let (mut files, mut failures) = (Files::new(), Vec::new());
    for path in tileset.asset_paths() {
        let own = Gathering::new(&**tileset.asset_source());
        match own.read(&path).map_err(DecodeError::from).and_then(|bytes| decode(&path, bytes, &own)) {
            Ok(_) => files.extend(own.into_files()),
            Err(error) => failures.push((path, error)),
        }
    }
    (files, failures)
}
