//! Saving a world.

use crate::foreign::output;
use crate::handle::Handle;
use crate::memory::Keep;
use crate::opening::files;
use crate::status::{TcStatus, guard};
use crate::world::on_world;
use crate::{TcMemory, TcString, TcWorld};
use std::mem::MaybeUninit;
use tilecraft::codec::file::MemoryStorage;
use tilecraft_formats::asset_decoder;

/// Writes what changed to the world's file or savegame, and returns once that is durable. Meanwhile, other threads can go
/// on using the world.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_save(world: *mut TcWorld) -> TcStatus {
    guard(|| {
        let world = Handle::of(world);
        let outcome = world.with(|open| Ok(open.world.begin_save()?))?.run();
        world.with(|open| Ok(open.world.finish_save(outcome).map(drop)?))
    })
}

/// Writes a new file in one step, and saves to that from now on. It fails if the file exists, unless `replace`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_save_as(world: *mut TcWorld, path: TcString<'_>, replace: bool) -> TcStatus {
    on_world(world, |open| files::save_as(&mut open.world, path.get("path")?, replace))
}

/// Some bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcBytes {
    /// Each.
    pub items: *const u8,
    /// How many.
    pub count: usize,
    /// Yours to free.
    pub memory: *mut TcMemory,
}

/// Gives the bytes of a `.tcw`, or in `TC_MODE_GAME` of a savegame. A `pack` also holds the tileset, the models and the
/// textures. The world keeps its own file, and its edits stay unsaved there.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_save_bytes(
    world: *mut TcWorld,
    pack: bool,
    bytes: Option<&mut MaybeUninit<TcBytes>>,
) -> TcStatus {
    guard(|| {
        let (bytes, storage) = (output(bytes, "bytes")?, MemoryStorage::new());
        let mut copy = Handle::of(world).with(|open| Ok(open.world.fork_blocking()?))?;
        if pack {
            copy.save_pack_to(storage.clone(), asset_decoder())
        } else {
            copy.save_to(storage.clone())
        }?;
        let mut keep = Keep::default();
        let (items, count) = keep.array(storage.to_vec());
        *bytes = TcBytes { items, count, memory: keep.into_handle() };
        Ok(())
    })
}
