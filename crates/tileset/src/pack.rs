//! A tileset and its files inside a world's own file.

use crate::assets::{failures, wait, workers_to_wait_for};
use crate::{DecodeAsset, ModelFile, Tileset, TilesetError};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use tilecraft_codec::file::{Batch, FileError, FileErrorKind, FileReader};
use tilecraft_codec::{Bytes, LfsPointer};
use tilecraft_grid::{Kind, Look};
use tilecraft_stream::Budget;
use tilecraft_stream::asset::{AssetError, AssetPath, AssetSource, Cached, Embedded};

/// The blob that holds the tileset's text.
pub const TILESET_BLOB: &str = "tileset";
/// Before its path, the name of the blob that holds a model or a texture.
pub const ASSET_PREFIX: &str = "assets/";
/// The blob that lists the files of models that were left out, a line each.
const LEFT_OUT_BLOB: &str = "assets-left-out";

impl Tileset {
    fn files_of(&self, kind: &Kind) -> impl Iterator<Item = &AssetPath> {
        let names = if let Look::Model(names) = &kind.look { &names[..] } else { &[] };
        names.iter().filter_map(|name| Some(self.art.models.get(name)?.as_ref()?.file()))
    }

    /// For a pack that leaves out the files of all other models.
    #[must_use]
    pub fn with_only_models_of<'a>(&self, kinds: impl IntoIterator<Item = &'a Kind>) -> Self {
        let kept = BTreeSet::from_iter(kinds.into_iter().flat_map(|kind| self.files_of(kind)));
        let all = self.art.models.values().flatten().map(ModelFile::file);
        let left_out = all.filter(|file| !kept.contains(file)).chain(&*self.left_out).cloned().collect();
        Self { left_out: Arc::new(left_out), ..self.clone() }
    }

    /// Whether it is from a pack that left out a model of this kind.
    pub fn has_left_out(&self, kind: &Kind) -> bool {
        self.files_of(kind).any(|file| self.left_out.contains(file))
    }

    fn put_text(&self, batch: &mut Batch) {
        batch.put_blob(TILESET_BLOB, self.text.as_bytes().to_vec());
        match String::from_iter(self.left_out.iter().map(|file| format!("{file}\n"))) {
            none if none.is_empty() => batch.delete_blob(LEFT_OUT_BLOB),
            lines => batch.put_blob(LEFT_OUT_BLOB, lines.into_bytes()),
        }
    }
}

/// Why a tileset could not be put into a world's file, or read from it.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    /// The world's file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The tileset, or a file that it names, could not be read.
    #[error(transparent)]
    Tileset(#[from] TilesetError),
    /// Models or textures that it names could not be loaded.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Assets(Vec<AssetError>),
}

#[derive(Debug)]
struct Packed(FileReader);

impl AssetSource for Packed {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        let blob = self.0.blob(&format!("{ASSET_PREFIX}{path}")).map_err(io::Error::other)?;
        blob.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the pack has no such file"))
    }

    fn locate(&self, path: &AssetPath) -> String {
        format!("{path} in {}", self.0.source().name())
    }

    fn list(&self) -> Vec<AssetPath> {
        assets_in(&self.0).unwrap_or_default()
    }

    fn is_near(&self) -> bool {
        self.0.source().is_near()
    }
}

fn assets_in(file: &FileReader) -> Result<Vec<AssetPath>, FileError> {
    let path = |blob: &String| AssetPath::new(blob.strip_prefix(ASSET_PREFIX)?).ok();
    Ok(file.blob_names()?.iter().filter_map(path).collect())
}

/// The tileset that a file holds, if any. Its assets are read when they are wanted.
///
/// # Errors
/// If it cannot be read, or has a mistake.
pub fn stored(reader: &FileReader) -> Result<Option<Tileset>, PackError> {
    let Some(text) = reader.blob(TILESET_BLOB)? else { return Ok(None) };
    let named = |error: TilesetError| error.in_file(format_args!("in {}", reader.source().name()));
    let tileset =
        Tileset::from_bytes(Ok(text), &|_| Vec::new()).map_err(named)?.with_assets(Packed(reader.clone()));
    let lines = reader.blob(LEFT_OUT_BLOB)?.unwrap_or_default();
    let left_out =
        String::from_utf8_lossy(&lines).lines().filter_map(|line| AssetPath::new(line).ok()).collect();
    Ok(Some(Tileset { left_out: Arc::new(left_out), ..tileset }))
}

/// Adds to `batch` what makes `file` hold this tileset, or none. A model or texture that the tileset's source
/// lacks stays as the file has it.
///
/// # Errors
/// If the file or the source cannot be read.
pub fn store(
    tileset: Option<&Tileset>,
    file: Option<&FileReader>,
    batch: &mut Batch,
) -> Result<(), PackError> {
    let held = file.map(assets_in).transpose()?.unwrap_or_default();
    let Some(tileset) = tileset else {
        if file.is_some() {
            [TILESET_BLOB, LEFT_OUT_BLOB].into_iter().for_each(|name| batch.delete_blob(name));
        }
        held.iter().for_each(|path| batch.delete_blob(&format!("{ASSET_PREFIX}{path}")));
        return Ok(());
    };
    tileset.put_text(batch);
    let named = tileset.asset_paths();
    // Only a decoder knows which further files a model names, so any that may be one comes along.
    let further =
        if tileset.art.models.values().any(Option::is_some) { tileset.source.list() } else { Vec::new() };
    for path in BTreeSet::from_iter([named, further, held].concat()) {
        match tileset.source.read(&path) {
            Ok(bytes) => batch.put_blob(&format!("{ASSET_PREFIX}{path}"), bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                let problem = format!("cannot read {}: {error}", tileset.source.locate(&path));
                return Err(TilesetError::new(problem).into());
            }
        }
    }
    Ok(())
}

/// Notes what passes through it. Only a decoder knows which further files a model names.
#[derive(Debug)]
struct Recorded {
    source: Arc<dyn AssetSource>,
    /// Each with its error, if it only stands for a file that Git LFS has yet to fetch.
    files: Mutex<BTreeMap<AssetPath, Result<(), LfsPointer>>>,
}

impl AssetSource for Recorded {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        let bytes = self.source.read(path)?;
        self.files
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.clone(), LfsPointer::refuse(&bytes));
        Ok(bytes)
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.source.locate(path)
    }

    fn mention(&self, path: &AssetPath) {
        // Kits often name files that they lack, and the model can be drawn without this one.
        if !self.files.lock().unwrap_or_else(PoisonError::into_inner).contains_key(path) {
            _ = self.read(path);
        }
    }

    fn is_near(&self) -> bool {
        self.source.is_near()
    }
}

/// The blobs of a pack: the tileset, and every file that it or its models name. If it leaves models out, so go the other files
/// that `file` or its source has. Each file is checked now, and read again when it is written.
///
/// # Errors
/// If a model or a texture cannot be read or decoded.
pub fn gather_blocking(
    tileset: &Tileset,
    file: Option<&FileReader>,
    decode: impl DecodeAsset,
) -> Result<Batch, PackError> {
    let (mut blobs, files) = (Batch::new(), named_files(tileset, tileset.source.clone(), decode)?);
    tileset.put_text(&mut blobs);
    let held = file.map(assets_in).transpose()?.into_iter().flatten().chain(tileset.source.list());
    for path in held.filter(|path| !tileset.left_out.is_empty() && !files.contains(path)) {
        blobs.delete_blob(&format!("{ASSET_PREFIX}{path}"));
    }
    for path in files {
        let source = tileset.source.clone();
        blobs.put_blob_with(&format!("{ASSET_PREFIX}{path}"), move || read(&*source, &path));
    }
    Ok(blobs)
}

/// The same tileset, with every file that it or its models name in memory.
///
/// # Errors
/// If a model or a texture cannot be read or decoded.
pub fn embed_blocking(tileset: &Tileset, decode: impl DecodeAsset) -> Result<Tileset, PackError> {
    let (mut embedded, source) = (Embedded::new(), Arc::new(Cached::new(tileset.source.clone())));
    for path in named_files(tileset, source.clone(), decode)? {
        let bytes = read(&source, &path)?;
        embedded = embedded.with(path, bytes);
    }
    Ok(tileset.clone().with_assets(embedded))
}

fn read(source: &dyn AssetSource, path: &AssetPath) -> Result<Bytes, FileError> {
    let failure = |error| FileError::from(FileErrorKind::Io { action: "read", error });
    source.read(path).map_err(|error| failure(error).in_file(source.locate(path)))
}

/// Every file that a tileset or its models name, once all have proved sound.
fn named_files(
    tileset: &Tileset,
    source: Arc<dyn AssetSource>,
    decode: impl DecodeAsset,
) -> Result<BTreeSet<AssetPath>, PackError> {
    let recorded = Arc::new(Recorded { source, files: Mutex::default() });
    let mut loader = tileset.loader(recorded.clone(), workers_to_wait_for(), decode, |_| None);
    let errors = failures(wait(|| (loader.update(Budget::UNLIMITED), loader.progress())));
    if !errors.is_empty() {
        return Err(PackError::Assets(errors));
    }
    let files = std::mem::take(&mut *recorded.files.lock().unwrap_or_else(PoisonError::into_inner));
    // No decoder has looked at a file that was only mentioned.
    let checked = files.into_iter().map(|(path, outcome)| match outcome {
        Ok(()) => Ok(path),
        Err(pointer) => Err(TilesetError::new(pointer).in_file(recorded.locate(&path)).into()),
    });
    checked.collect()
}
