//! Opening the worlds that commands name, under the memory cap.

use crate::Studio;
use crate::lacking::warn_of_lacking_types;
use crate::place::Place;
use anyhow::Result;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use tilecraft::codec::file::{FileError, FileErrorKind, FileSource, Source};
use tilecraft::stream::http::HttpOptions;
use tilecraft::{CellBox, RemoteSource, Scratch, Url, World, WorldError};

const DEFAULT_MEMORY: usize = 2_000_000_000;
const LEAST_MEMORY: usize = 16_000_000;
/// What the program takes with an empty world. Nearly all of that is its code.
const OWN_MEMORY: usize = 28_000_000;

static MEMORY: OnceLock<usize> = OnceLock::new();

/// Reads a size such as `256MB`, `1.5G` or `512MiB`. A bare number is in megabytes.
pub(crate) fn size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit.to_ascii_lowercase().as_str() {
        "" | "m" | "mb" => Some(1e6),
        "g" | "gb" => Some(1e9),
        "mib" => Some(f64::from(1 << 20)),
        "gib" => Some(f64::from(1 << 30)),
        _ => None,
    };
    match unit.zip(number.trim().parse::<f64>().ok()).map(|(unit, number)| (unit * number) as usize) {
        Some(bytes @ LEAST_MEMORY..) => Ok(bytes),
        Some(_) => Err("it must be at least 16MB".into()),
        None => Err("write a size, such as 256MB or 2GB".into()),
    }
}

pub(crate) fn set_memory(bytes: usize) {
    MEMORY.get_or_init(|| bytes);
}

/// About the most that the whole command should take.
pub(crate) fn memory() -> usize {
    MEMORY.get().copied().unwrap_or(DEFAULT_MEMORY)
}

/// What is left of that beside the program itself, or else the least that any work needs.
pub(crate) fn spare_memory() -> usize {
    memory().saturating_sub(OWN_MEMORY).max(LEAST_MEMORY)
}

/// Gives a world's chunks a third of the spare memory. The rest is for what is made from them,
/// and for what the allocator keeps back.
pub(crate) fn capped(mut world: World) -> World {
    world.set_memory_cap(Some(spare_memory() / 3));
    world
}

/// [`capped`], with unsaved chunks spilling to the disk that will hold the world at `path`.
pub(crate) fn spilling(world: World, path: &Path) -> World {
    let mut world = capped(world);
    let beside = Scratch::in_folder(path.with_file_name("").join("."));
    // With no scratch store, unsaved chunks stay in memory, and a folder that is wrong fails the save.
    if let Ok(scratch) = beside.or_else(|_| Scratch::in_folder(std::env::temp_dir())) {
        world.set_scratch(scratch);
    }
    world
}

fn web_address(url: &Url) -> Result<&str, FileError> {
    let problem = "a world to read is a file, or has an http:// or https:// URL";
    let refusal = || FileErrorKind::Io { action: "open", error: std::io::Error::other(problem) };
    url.is_web().then(|| url.expose()).ok_or_else(|| FileError::from(refusal()).in_file(url))
}

/// A world with every object, beside any writer.
pub(crate) fn to_read(place: &Place, studio: &Studio) -> Result<World, WorldError> {
    let world = match place {
        Place::File(path) => World::open_read_only(path)?,
        Place::Url(url) => World::open_url(web_address(url)?, HttpOptions::default())?,
    };
    equipped(world, studio)
}

fn equipped(mut world: World, studio: &Studio) -> Result<World, WorldError> {
    studio.equip(&mut world)?;
    Ok(capped(world))
}

/// A world by place, beside any writer, to show what its brushes paint.
pub(crate) fn to_show(place: &Place, studio: &Studio) -> Result<World, WorldError> {
    let world = match place {
        Place::File(path) => World::open_read_only_by_place(path)?,
        Place::Url(url) => World::open_url_by_place(web_address(url)?, HttpOptions::default())?,
    };
    let mut world = equipped(world, studio)?;
    warn_of_lacking_types(&mut world).map(|()| world)
}

/// [`to_show`] a box of a world. For all of it, that has every object.
pub(crate) fn to_show_in(place: &Place, area: CellBox, studio: &Studio) -> Result<World, WorldError> {
    if area != CellBox::EVERYWHERE {
        return to_show(place, studio);
    }
    let mut world = to_read(place, studio)?;
    warn_of_lacking_types(&mut world).map(|()| world)
}

/// A world's bytes, whatever state they are in.
pub(crate) fn source(place: &Place) -> Result<Arc<dyn Source>, FileError> {
    Ok(match place {
        Place::File(path) => Arc::new(FileSource::open(path)?),
        Place::Url(url) => Arc::new(RemoteSource::open(web_address(url)?, HttpOptions::default())?),
    })
}

pub(crate) fn to_edit(path: &Path, studio: &Studio) -> Result<World> {
    let mut world = World::open_by_place(path)?;
    studio.equip(&mut world)?;
    Ok(spilling(world, path))
}
