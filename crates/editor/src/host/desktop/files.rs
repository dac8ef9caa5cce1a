//! Choosing, reading and writing files.

use super::background;
use crate::document::{Document, Origin};
use crate::session::{Done, Opened, Purpose, Source};
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{FileErrorKind, IfExists, NewFile};
use tilecraft::document::{self, Side};
use tilecraft::{Tileset, Url, World, WorldError};
use tilecraft_formats::{ImportOptions, Linked};

pub(crate) const HAS_FILES: bool = true;

/// Nobody closes a dialog this soon, so it was never shown.
const TOO_SOON: Duration = Duration::from_millis(400);

pub(crate) fn choose(
    purpose: Purpose,
    name: String,
    origin: &Origin,
) -> impl Future<Output = Result<Done>> + use<> {
    let mut dialog = rfd::AsyncFileDialog::new().set_title(purpose.title());
    if purpose != Purpose::Folder {
        dialog = dialog.add_filter(purpose.extensions().join(", "), &purpose.extensions());
    }
    // A studio's importers have extensions of their own.
    if purpose == Purpose::Import {
        dialog = dialog.add_filter("All files", &["*"]);
    }
    if let Origin::File(path) = origin {
        dialog = dialog.set_directory(folder_of(path));
    }
    async move {
        let started = Instant::now();
        let files = match purpose {
            Purpose::Folder => dialog.pick_folder().await.map(|folder| vec![folder]),
            Purpose::Kit => dialog.pick_files().await,
            _ if purpose.writes() => dialog.set_file_name(name).save_file().await.map(|file| vec![file]),
            _ => dialog.pick_file().await.map(|file| vec![file]),
        };
        Ok(match files {
            Some(files) => Done::Chosen(
                purpose,
                Source::of_all(files.iter().map(|file| Source::Path(file.path().into())).collect()),
            ),
            None if started.elapsed() < TOO_SOON => Done::NoDialog(purpose),
            None => Done::NotChosen,
        })
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn real(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
}

pub(crate) async fn last_download() -> Result<(String, Bytes, Option<Url>)> {
    bail!("only a browser saves by downloading")
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    real(a).is_ok_and(|a| real(b).is_ok_and(|b| a == b))
}

/// A file that someone else is writing, that may not be written, or that lacks its tileset opens all the same.
pub(crate) async fn open_path(path: PathBuf) -> Result<Opened> {
    let (name, path) = (Source::Path(path.clone()).name(), real(&path)?);
    let own = path.clone();
    let (world, warning) = background(move || open_somehow(&own)).await??;
    Ok(Opened {
        warnings: warning.into_iter().collect(),
        ..Opened::new(Document::local(name, Origin::File(path), world))
    })
}

/// The layers, the palette and the names of new things go by every object. The index of chunks is read by place.
pub(super) fn with_all_objects(mut world: World) -> Result<World, WorldError> {
    world.load_all_objects_blocking().map(|()| world)
}

fn open_somehow(path: &Path) -> Result<(World, Option<String>), WorldError> {
    const ONLY_READ: &str = "It is open to read, and saves under another name.";
    match World::open_by_place(path) {
        Err(WorldError::File(error))
            if matches!(error.kind(), FileErrorKind::Locked | FileErrorKind::Io { .. }) =>
        {
            Ok((
                with_all_objects(World::open_read_only_by_place(path)?)?,
                Some(format!("{error}. {ONLY_READ}")),
            ))
        }
        Err(error @ WorldError::Tileset { .. }) => {
            let world = World::from_reader(document::Document::open(path)?.reader().clone(), |_| {
                Ok(Tileset::starter())
            })?;
            let error = anyhow::Error::from(error);
            Ok((
                world,
                Some(format!("{error:#}. The world's tiles show as placeholders, and are kept. {ONLY_READ}")),
            ))
        }
        result => Ok((with_all_objects(result?)?, None)),
    }
}

/// The tileset, and the path by which a world that has no folder yet can name it.
pub(crate) fn open_tileset(path: &str) -> Result<(Tileset, String)> {
    Ok((Tileset::open(path)?, real(Path::new(path))?.to_string_lossy().into_owned()))
}

/// The file of a world's tileset, unless it has none on this computer, as a pack has not.
pub(super) fn tileset_file(world: &World, origin: &Origin) -> Option<PathBuf> {
    let path = world.settings().tileset.as_ref().filter(|_| !world.holds_tileset())?;
    let file = match origin {
        Origin::File(own) => folder_of(own).join(path),
        Origin::Memory => path.into(),
        Origin::Url(_) | Origin::Live(_) => return None,
    };
    real(&file).ok()
}

/// The file that a tileset was read from.
pub(crate) fn file_of(tileset: &Tileset) -> Option<PathBuf> {
    tileset.file().map(Path::to_owned)
}

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn read_import(source: Source, options: &mut ImportOptions) -> Result<Bytes> {
    match source {
        Source::Path(path) if path.is_dir() => bail!("it is a folder"),
        Source::Path(path) => {
            options.linked = Linked::beside(&path);
            Ok(std::fs::read(path)?.into())
        }
        Source::Bytes(_, bytes) => Ok(bytes),
        _ => bail!("only a world can come from a URL"),
    }
}

/// Saves the world to a new file, from which its tileset can still be found, even one that does not load.
pub(crate) fn save_as(
    world: &mut World,
    origin: &Origin,
    _home: Option<&Url>,
    path: &Path,
) -> Result<Origin> {
    let old_way = world.settings().tileset.clone();
    if let Some(tileset) = tileset_file(world, origin) {
        world.set_tileset_path(Tileset::path_from_world(path, tileset)?)?;
    }
    if let Err(error) = world.save_as(path, IfExists::Replace) {
        old_way.into_iter().try_for_each(|way| world.set_tileset_path(way))?;
        return Err(error.into());
    }
    Ok(Origin::File(real(path)?))
}

pub(crate) fn save_merging(world: &mut World, prefer: Option<Side>) -> Result<Option<World>, WorldError> {
    world.save_merging(prefer)
}

/// On the disk that the output goes to, as the system's temporary folder is often memory.
pub(crate) fn scratch_beside(path: &Path) -> io::Result<File> {
    tempfile::tempfile_in(folder_of(path))
}

/// Replaces a file in one step, or not at all.
pub(crate) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut file = NewFile::create(path, IfExists::Replace)?;
    write(&mut file).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(file.finish()?)
}
