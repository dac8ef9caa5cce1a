//! An open world.

use crate::art::Art;
use crate::foreign::output;
use crate::handle::{self, Handle};
use crate::status::{Failure, Outcome, TcStatus, guard};
use crate::{TcBox, TcSpace, TcTexts};
use std::mem::MaybeUninit;
use std::sync::Mutex;
use tilecraft::stream::asset::AssetError;
use tilecraft::{History, World};
use tilecraft_arrays::Space;

/// A world, its steps to undo, and the models, materials and textures that have been asked for.
#[derive(Debug)]
pub struct TcWorld(Mutex<Open>);

#[derive(Debug)]
pub(crate) struct Open {
    pub(crate) world: World,
    pub(crate) history: History,
    pub(crate) space: Space,
    pub(crate) art: Art,
    asset_failures: Vec<AssetError>,
}

impl Handle<TcWorld> {
    /// Runs `call` once no other thread has the world.
    pub(crate) fn with<T>(&self, call: impl FnOnce(&mut Open) -> Outcome<T>) -> Outcome<T> {
        call(&mut *handle::lock(&self.get()?.0)?)
    }
}

/// The body of a function that works on a world.
pub(crate) fn on_world(world: *const TcWorld, call: impl FnOnce(&mut Open) -> Outcome) -> TcStatus {
    guard(|| Handle::of(world).with(call))
}

/// The same, for one that gives a result.
pub(crate) fn from_world<T: Default>(
    world: *const TcWorld,
    (result, name): (Option<&mut MaybeUninit<T>>, &str),
    call: impl FnOnce(&mut Open) -> Outcome<T>,
) -> TcStatus {
    guard(|| {
        let result = output(result, name)?;
        *result = Handle::of(world).with(call)?;
        Ok(())
    })
}

/// A handle for a world that a Rust program has opened, and whose assets it has loaded.
///
/// # Errors
/// If the scale is out of range.
pub fn adopt(
    world: World,
    asset_failures: Vec<AssetError>,
    space: &TcSpace,
) -> Result<*mut TcWorld, Failure> {
    let space = space.of(world.cell_size())?;
    let (art, history) = (Art::new(&world, space), History::new());
    Ok(handle::new(TcWorld(Mutex::new(Open { world, history, space, art, asset_failures }))))
}

/// Closes a world without saving it. Its streams, navigators and blocking views fail from now on, and must still be freed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_free(world: *mut TcWorld) -> TcStatus {
    guard(|| handle::free(world))
}

/// Makes a world that was opened `by_place` what it would be had it been opened whole. It does nothing to any other.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_load_all_blocking(world: *mut TcWorld) -> TcStatus {
    on_world(world, |open| Ok(open.world.load_all_blocking()?))
}

/// How a world is at the moment.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcWorldInfo {
    /// A chunk's cells along the world's x, y and z.
    pub chunk_size: crate::TcCell,
    /// A cell's sides along the world's x, y and z, in the world's units.
    pub cell_size: [f32; 3],
    /// Around all chunks of base cells, if `has_bounds`.
    pub bounds: TcBox,
    /// Whether it has any base cells.
    pub has_bounds: bool,
    /// Whether it differs from its last save.
    pub has_unsaved_edits: bool,
    /// Whether there is a step to undo.
    pub can_undo: bool,
    /// Whether there is a step to redo.
    pub can_redo: bool,
}

/// Says how a world is at the moment.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_info(
    world: *const TcWorld,
    info: Option<&mut MaybeUninit<TcWorldInfo>>,
) -> TcStatus {
    from_world(world, (info, "info"), |Open { world, history, .. }| {
        let bounds = world.chunk_bounds().map(|own| TcBox { min: own.min().into(), max: own.max().into() });
        Ok(TcWorldInfo {
            chunk_size: world.chunk_size().to_array().map(u32::cast_signed).into(),
            cell_size: world.cell_size(),
            bounds: bounds.unwrap_or_default(),
            has_bounds: bounds.is_some(),
            has_unsaved_edits: world.has_unsaved_edits(),
            can_undo: history.undo_labels().next().is_some(),
            can_redo: history.redo_labels().next().is_some(),
        })
    })
}

/// The models and textures that failed to load, which show in magenta, and what brushes could not build where they
/// have been seen.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_problems(
    world: *const TcWorld,
    problems: Option<&mut MaybeUninit<TcTexts>>,
) -> TcStatus {
    from_world(world, (problems, "problems"), |open| {
        let of_brushes = open.world.known_diagnostics().into_iter().map(|own| own.to_string());
        Ok(TcTexts::new(open.asset_failures.iter().map(ToString::to_string).chain(of_brushes)))
    })
}
