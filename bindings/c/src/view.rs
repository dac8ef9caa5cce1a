//! What every read goes through.

use crate::foreign::{given, output};
use crate::handle::{self, Handle};
use crate::status::{Failure, Outcome, TcStatus, guard};
use crate::world::from_world;
use crate::{TcCell, TcPoint, TcWorld};
use std::mem::MaybeUninit;
use std::sync::{PoisonError, RwLock};
use tilecraft::{CellPos, WorldError, WorldView};
use tilecraft_arrays::Space;

/// A way to read a world: as it was at one moment, or as it is at each call.
#[derive(Debug)]
pub struct TcView {
    world: Handle<TcWorld>,
    pub(crate) space: Space,
    /// `None` if it follows the world.
    moment: Option<RwLock<WorldView>>,
}

impl TcView {
    /// A view that follows the world makes the call again until it has loaded all that this lacks.
    pub(crate) fn read<T>(&self, mut call: impl FnMut(&WorldView) -> Result<T, WorldError>) -> Outcome<T> {
        match &self.moment {
            Some(view) => Ok(call(&view.read().unwrap_or_else(PoisonError::into_inner))?),
            None => self.world.with(|open| Ok(open.world.blocking(|world| call(&world.view()))?)),
        }
    }

    pub(crate) fn may_block(&self) -> bool {
        self.moment.is_none()
    }
}

/// The body of a function that reads one result.
pub(crate) fn on_view<T: Default>(
    view: *const TcView,
    (result, name): (Option<&mut MaybeUninit<T>>, &str),
    call: impl FnOnce(&TcView) -> Outcome<T>,
) -> TcStatus {
    guard(|| {
        let result = output(result, name)?;
        *result = call(&*handle::get(view)?)?;
        Ok(())
    })
}

fn new(world: *const TcWorld, follows: bool, view: Option<&mut MaybeUninit<*mut TcView>>) -> TcStatus {
    from_world(world, (view, "view"), |open| {
        let moment = (!follows).then(|| open.world.view().into());
        Ok(handle::new(TcView { world: Handle::of(world), space: open.space, moment }))
    })
}

/// A view of the world as it is now, which edits leave alone and which outlives it. Any number of threads can read it at once. It
/// does no I/O, so a read may give `TC_NOT_LOADED`. It keeps its chunks in memory until it is updated or freed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_view(
    world: *const TcWorld,
    view: Option<&mut MaybeUninit<*mut TcView>>,
) -> TcStatus {
    new(world, false, view)
}

/// A view that reads the world as it is at each call, and loads what it lacks. A read takes its turn with the world's other calls.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_view_blocking(
    world: *const TcWorld,
    view: Option<&mut MaybeUninit<*mut TcView>>,
) -> TcStatus {
    new(world, true, view)
}

/// Brings a view up to date with its world. It is cheap enough for every frame.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_update(view: *mut TcView) -> TcStatus {
    guard(|| {
        let view = handle::get(view)?;
        let now = view.world.with(|open| Ok(open.world.view()))?;
        if let Some(moment) = &view.moment {
            *moment.write().unwrap_or_else(PoisonError::into_inner) = now;
        }
        Ok(())
    })
}

/// Frees a view of either sort.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_free(view: *mut TcView) -> TcStatus {
    guard(|| handle::free(view))
}

/// The cell that holds a point.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_cell_at(
    view: *const TcView,
    point: Option<&TcPoint>,
    cell: Option<&mut MaybeUninit<TcCell>>,
) -> TcStatus {
    on_view(view, (cell, "cell"), |view| {
        let cell = view.space.to_cells(given(point, "point")?.finite("the point")?).map(f64::floor);
        let is_in_range = cell.iter().all(|&own| f64::from(own as i32) == own);
        is_in_range
            .then(|| cell.map(|own| own as i32).into())
            .ok_or_else(|| Failure::invalid("the point is in no cell"))
    })
}

/// The middle of a cell.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_cell_centre(
    view: *const TcView,
    cell: Option<&TcCell>,
    point: Option<&mut MaybeUninit<TcPoint>>,
) -> TcStatus {
    on_view(view, (point, "point"), |view| {
        Ok(view.space.from_cells(CellPos::from(*given(cell, "cell")?).centre()).into())
    })
}
