//! The models and textures of a world's tileset.

use crate::output::{message, plain, spinner};
use anyhow::{Context, Result};
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::mpsc::{Sender, channel};
use tilecraft::codec::Bytes;
use tilecraft::stream::asset::{AssetError, AssetPath, AssetSource};
use tilecraft::{DecodeAsset, World};

/// Tells where each file is that a model names.
#[derive(Debug)]
struct Telling<'a>(&'a dyn AssetSource, &'a Sender<String>);

impl AssetSource for Telling<'_> {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        self.mention(path);
        self.0.read(path)
    }

    fn locate(&self, path: &AssetPath) -> String {
        self.0.locate(path)
    }

    fn mention(&self, path: &AssetPath) {
        let _ = self.1.send(self.0.locate(path));
    }
}

/// A file with no name, on the disk of `out` if it can be. The system's temporary folder is often memory.
pub(crate) fn scratch_beside(out: &Path) -> io::Result<File> {
    tempfile::tempfile_in(crate::files::folder_of(out)).or_else(|_| tempfile::tempfile())
}

/// Has `load` decode models and textures, whose images get a quarter of the memory. Also returns the longest side that
/// they were reduced to, if they were.
pub(crate) fn within_memory<T>(
    out: &Path,
    load: impl FnMut(Box<dyn DecodeAsset>) -> T,
) -> Result<(T, Option<u32>)> {
    tilecraft_formats::with_images_within(crate::open::memory() / 4, || scratch_beside(out), load)
        .context("the textures do not fit in memory, and there is nowhere to make a scratch file")
}

/// Loads them, and returns those that failed.
pub(crate) fn failures(world: &mut World) -> Result<Vec<AssetError>> {
    let _spinner = spinner("loading models");
    Ok(within_memory(Path::new(""), |decode| world.load_assets_blocking(decode))?.0)
}

/// Loads them in order to write `out`, and fails if that is one of their files. Returns those that failed, and what
/// the textures were reduced to.
pub(crate) fn load_sparing(world: &mut World, out: &Path) -> Result<(Vec<AssetError>, Option<u32>)> {
    let (_spinner, (tell, told)) = (spinner("loading models"), channel());
    let loaded = within_memory(out, |decode| {
        let tell = tell.clone();
        world.load_assets_blocking(move |path: &AssetPath, bytes, source: &dyn AssetSource| {
            let source = Telling(source, &tell);
            source.mention(path);
            decode(path, bytes, &source)
        })
    })?;
    crate::replace::spare(out, told.try_iter()).map(|()| loaded)
}

/// [`load_sparing`], with a warning for each that failed.
pub(crate) fn load(world: &mut World, out: &Path) -> Result<Option<u32>> {
    let (failures, side) = load_sparing(world, out)?;
    for error in failures {
        message(format_args!("warning: {}; magenta stands in for it", plain(&error.to_string())));
    }
    Ok(side)
}

/// [`load`] for a picture, with a note if that will show less of the textures.
pub(crate) fn load_to_draw(world: &mut World, out: &Path) -> Result<()> {
    if let Some(side) = load(world, out)? {
        message(format_args!(
            "note: textures are drawn with at most {side} pixels a side, to fit in memory; for detail, use --memory"
        ));
    }
    Ok(())
}
