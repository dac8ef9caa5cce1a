//! Reading and writing the files that commands name.

use crate::output::spinner;
use anyhow::{Context, Result, bail};
use std::io::{BufWriter, Write};
use std::path::Path;
use tilecraft::codec::file::IfExists;
use tilecraft::{Saved, World};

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

/// Fails early, before any long work, if a world could not be made at `path`.
pub(crate) fn check_new_world(path: &Path, force: bool) -> Result<()> {
    if has_extension(path, "tct") {
        bail!("{}: this version writes only binary worlds; name it .tcw", path.display());
    }
    if !force && path.symlink_metadata().is_ok() {
        bail!("{} already exists; add --force to replace it", path.display());
    }
    Ok(())
}

pub(crate) fn save_new_world(world: &mut World, path: &Path, force: bool) -> Result<Saved> {
    let _spinner = spinner("saving");
    Ok(world.save_as(path, if force { IfExists::Replace } else { IfExists::Refuse })?)
}

pub(crate) fn save_world(world: &mut World) -> Result<Saved> {
    let saved = {
        let _spinner = spinner("saving");
        world.save()?
    };
    if let Some(error) = &saved.compaction_error {
        crate::output::message(format_args!(
            "warning: the world is saved, but could not be compacted: {error}"
        ));
    }
    Ok(saved)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The way to `file` from the folder of `world`, as a world stores it.
pub(crate) fn path_from_world(world: &Path, file: &Path) -> Result<String> {
    let real = |path: &Path| path.canonicalize().with_context(|| format!("cannot find {}", path.display()));
    let way = pathdiff::diff_paths(real(file)?, real(folder_of(world))?)
        .context("no path leads from the world to its tileset")?;
    let way = way.to_str().with_context(|| format!("the path {} is not valid Unicode", way.display()))?;
    Ok(way.replace(std::path::MAIN_SEPARATOR, "/"))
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
