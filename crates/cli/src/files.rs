//! Reading and writing the files that commands name.

use crate::output::spinner;
use anyhow::{Context, Result, bail};
use std::io::{BufWriter, Write};
use std::path::Path;
use tilecraft::codec::file::{FileErrorKind, IfExists};
use tilecraft::document::Document;
use tilecraft::{Saved, Tileset, World, WorldError};

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Opens a file to read more than once. What comes from a pipe is kept in a temporary file.
pub(crate) fn open_rewindable(path: &Path) -> Result<std::io::BufReader<std::fs::File>> {
    const MOST_PIPED: u64 = 2 << 30;
    let mut file = std::fs::File::open(path)?;
    if std::io::Seek::rewind(&mut file).is_err() {
        let mut copy = tempfile::tempfile()?;
        if std::io::copy(&mut std::io::Read::take(file, MOST_PIPED + 1), &mut copy)? > MOST_PIPED {
            bail!("more than {} GiB came through the pipe", MOST_PIPED >> 30);
        }
        file = copy;
    }
    Ok(std::io::BufReader::with_capacity(1 << 16, file))
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Refuses, as wrong usage, a name with another extension. `what` is the sort of file, such as "a pack".
pub(crate) fn require_extension(path: &Path, extension: &str, what: &str) -> Result<()> {
    if has_extension(path, extension) {
        return Ok(());
    }
    let problem = format!("{what}'s name must end in .{extension}, and {} does not", path.display());
    Err(crate::WrongUsage(problem).into())
}

/// Fails early, before any long work, if a world could not be made at `path`.
pub(crate) fn check_new_world(path: &Path, force: bool) -> Result<()> {
    if !force && path.symlink_metadata().is_ok() {
        bail!("{} already exists; add --force to replace it", path.display());
    }
    Ok(())
}

pub(crate) fn save_new_world(world: &mut World, path: &Path, force: bool) -> Result<Saved> {
    let _spinner = spinner("saving");
    Ok(world.save_as(path, if force { IfExists::Replace } else { IfExists::Refuse })?)
}

pub(crate) fn open_document(path: &Path) -> Result<Document> {
    if crate::open::url(path).is_none() {
        return Ok(Document::open(path)?);
    }
    let remote = crate::open::to_read(path)?;
    Ok(Document::from_reader(remote.reader().context("the world has no save")?.clone())?)
}

/// Writes a world to another file, in the form that its name asks for, and with the way to its tileset
/// from there.
pub(crate) fn convert_world(from: &Path, to: &Path) -> Result<()> {
    let _spinner = spinner("exporting");
    let world = open_document(from)?;
    let folder = from.canonicalize().ok().map(|file| file.with_file_name(""));
    let left = folder.filter(|old| folder_of(to).canonicalize().is_ok_and(|new| new != *old));
    let tileset = left.zip(world.settings().tileset.as_ref()).map(|(folder, tileset)| folder.join(tileset));
    // A tileset that is not there, as in a pack or beside a temporary copy, keeps the path that it has.
    let tileset =
        tileset.filter(|file| file.exists()).map(|file| Tileset::path_from_world(to, file)).transpose()?;
    Ok(world.save_as(to, IfExists::Replace, tileset.as_deref())?)
}

/// The size of a world's file, which for the text form is not that of the save in memory.
pub(crate) fn size_of_world(path: &Path, world: &World) -> Option<u64> {
    path.metadata().map(|file| file.len()).ok().or(world.reader().map(|reader| reader.catalog().size()))
}

/// Saves a world, and merges if its file has changed meanwhile.
pub(crate) fn save_world(world: &mut World) -> Result<()> {
    let _spinner = spinner("saving");
    let saved = match world.save() {
        Err(WorldError::File(error)) if matches!(error.kind(), FileErrorKind::Changed) => {
            world
                .save_merging(None)
                .context("nothing was saved")?
                .into_iter()
                .for_each(|merged| *world = merged);
            crate::output::message(
                "note: the file changed on disk meanwhile, and the edits were merged into it",
            );
            return Ok(());
        }
        result => result?,
    };
    if let Some(error) = &saved.compaction_error {
        crate::output::message(format_args!(
            "warning: the world is saved, but could not be compacted: {error}"
        ));
    }
    Ok(())
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes a file whole or not at all, replacing any that is there.
pub(crate) fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let run = || {
        let mut builder = tempfile::Builder::new();
        // A temporary file is private by default, and this one is about to be an ordinary file.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut out = BufWriter::new(builder.tempfile_in(folder_of(path))?);
        write(&mut out)?;
        let draft = out.into_inner().map_err(std::io::IntoInnerError::into_error)?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|error| anyhow::Error::from(error.error))
    };
    run().with_context(|| format!("cannot write {}", path.display()))
}
