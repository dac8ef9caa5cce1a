//! Making and opening worlds.

use crate::foreign::{self, given, output};
use crate::plain::no_such;
use crate::source::Host;
use crate::status::{Failure, Outcome, TcStatus, guard};
use crate::{TcCell, TcSource, TcSpace, TcString, TcWorld, adopt};
use std::mem::MaybeUninit;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::FileReader;
use tilecraft::stream::asset::AssetPath;
use tilecraft::{ChunkSize, Settings, Tileset, TilesetError, World};
use tilecraft_formats::asset_decoder;

/// What becomes of a world's edits.
pub type TcMode = u32;
/// They can be saved to its file, if it has a path. No other writer can have that file open.
pub const TC_MODE_EDIT: TcMode = 0;
/// They can be saved only under another name.
pub const TC_MODE_READ_ONLY: TcMode = 1;
/// The world is a level that is never written to. Saving writes a savegame, which holds only what differs from it.
pub const TC_MODE_GAME: TcMode = 2;

/// How to open a world. Null stands for zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcOptions<'a> {
    /// How your engine measures and draws.
    pub space: TcSpace,
    /// What becomes of edits.
    pub mode: TcMode,
    /// Reads the index, the brushes and the objects only where they are needed, so that a huge world opens at once.
    pub by_place: bool,
    /// The most bytes of base chunks to keep in memory; 0 for no limit.
    pub memory_cap: usize,
    /// In `TC_MODE_GAME`, the savegame to go on with and to save to; null for a new game.
    pub savegame_path: TcString<'a>,
    /// Or the bytes of one, which are copied.
    pub savegame: *const u8,
    /// How many those are.
    pub savegame_length: usize,
}

/// [`TcOptions`], checked.
struct Options<'a> {
    space: TcSpace,
    mode: TcMode,
    by_place: bool,
    memory_cap: usize,
    savegame_path: Option<&'a str>,
    savegame: Option<&'a [u8]>,
}

/// The body of a function that gives a world.
///
/// # Safety
/// The savegame must be as long as the options say.
unsafe fn opening(
    options: Option<&TcOptions<'_>>,
    world: Option<&mut MaybeUninit<*mut TcWorld>>,
    open: impl FnOnce(&Options<'_>) -> Outcome<*mut TcWorld>,
) -> TcStatus {
    guard(|| {
        let world = output(world, "world")?;
        let TcOptions { space, mode, by_place, memory_cap, savegame_path, savegame, savegame_length } =
            options.copied().unwrap_or_default();
        // SAFETY: The caller promises it.
        let bytes = unsafe { foreign::items(savegame, savegame_length, "savegame") }?;
        let savegame = (!savegame.is_null()).then_some(bytes);
        let savegame_path = savegame_path.optional("savegame_path")?;
        match (mode, savegame_path, savegame) {
            (TC_MODE_GAME, Some(_), Some(_)) => {
                Err(Failure::invalid("give a savegame's path or its bytes, not both"))
            }
            (TC_MODE_GAME, ..) | (TC_MODE_EDIT | TC_MODE_READ_ONLY, None, None) => Ok(()),
            (TC_MODE_EDIT | TC_MODE_READ_ONLY, ..) => {
                Err(Failure::invalid("a savegame needs the mode of a game"))
            }
            _ => Err(no_such("mode", mode)),
        }?;
        *world = open(&Options { space, mode, by_place, memory_cap, savegame_path, savegame })?;
        Ok(())
    })
}

impl Options<'_> {
    fn read(
        &self,
        reader: FileReader,
        tileset: impl FnOnce(&str) -> Result<Tileset, TilesetError>,
    ) -> Outcome<World> {
        Ok(if self.by_place {
            World::from_reader_by_place(reader, tileset)
        } else {
            World::from_reader(reader, tileset)
        }?)
    }

    fn prepare(&self, level: World) -> Outcome<World> {
        let mut world = match (self.savegame_path, self.savegame) {
            _ if self.mode != TC_MODE_GAME => level,
            (Some(path), _) => files::resume(level, path)?,
            (_, Some(bytes)) => level.resume_read_only(FileReader::open(Bytes::copy_from_slice(bytes))?)?,
            (None, None) => level.new_game()?,
        };
        world.set_memory_cap((self.memory_cap > 0).then_some(self.memory_cap));
        Ok(world)
    }

    fn finish(&self, level: World) -> Outcome<*mut TcWorld> {
        let mut world = self.prepare(level)?;
        let failures = world.load_assets_blocking(asset_decoder());
        adopt(world, failures, &self.space)
    }
}

/// What a new world is like. Null stands for zeros.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcSettings<'a> {
    /// The path of its tileset; null for the starter.
    pub tileset: TcString<'a>,
    /// A chunk's cells along the world's x, y and z; zeros for 32 each.
    pub chunk_size: TcCell,
    /// A cell's sides along the world's x, y and z; zeros for the tileset's.
    pub cell_size: [f32; 3],
}

/// Makes an empty world, and loads its tileset's models and textures. Free it with `tc_world_free`.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_world_new(
    settings: Option<&TcSettings<'_>>,
    options: Option<&TcOptions<'_>>,
    world: Option<&mut MaybeUninit<*mut TcWorld>>,
) -> TcStatus {
    let open = |options: &Options<'_>| {
        let TcSettings { tileset, chunk_size, cell_size } = settings.copied().unwrap_or_default();
        let tileset = tileset.optional("tileset")?.map_or_else(|| Ok(Tileset::starter()), files::tileset)?;
        let chunk_size =
            match [chunk_size.x, chunk_size.y, chunk_size.z].map(|side| side.max(0).cast_unsigned()) {
                _ if chunk_size == TcCell::default() => ChunkSize::DEFAULT,
                sides => ChunkSize::try_from(sides).map_err(Failure::invalid)?,
            };
        let cell_size = if cell_size == [0.0; 3] { tileset.cell_size() } else { cell_size };
        let settings = Settings::default().with_chunk_size(chunk_size).with_cell_size(cell_size);
        settings.check().map_err(Failure::invalid)?;
        options.finish(World::with_settings(settings, tileset)?)
    };
    // SAFETY: The caller promises it.
    unsafe { opening(options, world, open) }
}

/// Opens a `.tcw` or a `.tct`, and loads its models and textures. Chunks are read when they are needed.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_world_open(
    path: TcString<'_>,
    options: Option<&TcOptions<'_>>,
    world: Option<&mut MaybeUninit<*mut TcWorld>>,
) -> TcStatus {
    let open = |options: &Options<'_>| options.finish(files::open(path.get("path")?, options)?);
    // SAFETY: The caller promises it.
    unsafe { opening(options, world, open) }
}

/// Opens a `.tcw` on a static web host. Chunks are fetched when they are needed.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_world_open_url(
    url: TcString<'_>,
    options: Option<&TcOptions<'_>>,
    world: Option<&mut MaybeUninit<*mut TcWorld>>,
) -> TcStatus {
    #[cfg(feature = "http")]
    let open = |options: &Options<'_>| {
        let open = if options.by_place { World::open_url_by_place } else { World::open_url };
        options.finish(open(url.get("url")?, Default::default())?)
    };
    #[cfg(not(feature = "http"))]
    let open = |_: &Options<'_>| url.get("url").and(Err(Failure::lacking("http")));
    // SAFETY: The caller promises it.
    unsafe { opening(options, world, open) }
}

/// Opens a copy of the bytes of a `.tcw` that needs no other file: a pack, or a world with the starter tileset.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_world_open_bytes(
    bytes: *const u8,
    length: usize,
    options: Option<&TcOptions<'_>>,
    world: Option<&mut MaybeUninit<*mut TcWorld>>,
) -> TcStatus {
    let open = |options: &Options<'_>| {
        // SAFETY: The caller promises it.
        let bytes = Bytes::copy_from_slice(unsafe { foreign::items(bytes, length, "bytes") }?);
        options.finish(options.read(FileReader::open(bytes)?, |path| {
            Err(TilesetError::new("it is a file of its own; open a pack, which holds it").in_file(path))
        })?)
    };
    // SAFETY: The caller promises it.
    unsafe { opening(options, world, open) }
}

/// Opens a `.tcw` through your own functions, as from an archive. `path` is what they are given for it. Its tileset, models
/// and textures are asked for by their paths from the same root. If any of those was pending, so is this call.
///
/// # Safety
/// Each array must be as long as its count says, and the functions must do as `TcSource` says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_world_open_source(
    source: Option<&TcSource>,
    path: TcString<'_>,
    options: Option<&TcOptions<'_>>,
    world: Option<&mut MaybeUninit<*mut TcWorld>>,
) -> TcStatus {
    // This comes first, so that `release` is called whatever fails.
    // SAFETY: The caller promises it.
    let host = source.map(|source| unsafe { Host::new(source) });
    let open = |options: &Options<'_>| {
        let (host, path) =
            (given(host, "source")?, AssetPath::new(path.get("path")?).map_err(Failure::invalid)?);
        let (world, failures) = host.patiently(|| {
            let mut world =
                options.prepare(options.read(host.reader(&path)?, |way| host.tileset(&path, way))?)?;
            let failures = world.load_assets_blocking(asset_decoder());
            Ok((world, failures))
        })?;
        adopt(world, failures, &options.space)
    };
    // SAFETY: The caller promises it.
    unsafe { opening(options, world, open) }
}

#[cfg(feature = "fs")]
pub(crate) mod files {
    use super::{Options, Outcome, TC_MODE_EDIT, Tileset, World};
    use tilecraft::IfExists;
    use tilecraft::codec::file::WorldFile;

    pub(super) fn open(path: &str, options: &Options<'_>) -> Outcome<World> {
        Ok(match (options.mode == TC_MODE_EDIT, options.by_place) {
            (true, false) => World::open(path),
            (true, true) => World::open_by_place(path),
            (false, false) => World::open_read_only(path),
            (false, true) => World::open_read_only_by_place(path),
        }?)
    }

    pub(super) fn tileset(path: &str) -> Outcome<Tileset> {
        Ok(Tileset::open(path)?)
    }

    pub(super) fn resume(level: World, path: &str) -> Outcome<World> {
        Ok(level.resume(WorldFile::open_path(path)?)?)
    }

    pub(crate) fn save_as(world: &mut World, path: &str, replace: bool) -> Outcome {
        Ok(world.save_as(path, if replace { IfExists::Replace } else { IfExists::Refuse }).map(drop)?)
    }
}

#[cfg(not(feature = "fs"))]
pub(crate) mod files {
    use super::{Failure, Options, Outcome, Tileset, World};

    pub(super) fn open(_: &str, _: &Options<'_>) -> Outcome<World> {
        Err(Failure::lacking("fs"))
    }

    pub(super) fn tileset(_: &str) -> Outcome<Tileset> {
        Err(Failure::lacking("fs"))
    }

    pub(super) fn resume(_: World, _: &str) -> Outcome<World> {
        Err(Failure::lacking("fs"))
    }

    pub(crate) fn save_as(_: &mut World, _: &str, _: bool) -> Outcome {
        Err(Failure::lacking("fs"))
    }
}
