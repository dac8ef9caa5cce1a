//! Finding ways.

use crate::foreign::{self, Buffer, given, output};
use crate::handle::{self, Handle};
use crate::plain::no_such;
use crate::status::{Outcome, TcStatus, guard};
use crate::world::from_world;
use crate::{TcCell, TcPoint, TcString, TcWorld};
use std::mem::MaybeUninit;
use std::sync::Mutex;
use tilecraft::nav::{Doors, Navigator, Route, Unit};
use tilecraft_arrays::Space;

/// Finds ways for one kind of unit, however many there are of it, and remembers the ground that it has read.
#[derive(Debug)]
pub struct TcNavigator {
    world: Handle<TcWorld>,
    space: Space,
    navigator: Mutex<Navigator>,
}

/// A way that was found. It stays as it is when the world changes.
#[derive(Debug)]
pub struct TcRoute {
    navigator: Handle<TcNavigator>,
    space: Space,
    route: Route,
}

/// The closed doors that a unit passes. Your game opens them.
pub type TcDoors = u32;
/// Those that need no key, and those that it has a key for.
pub const TC_DOORS_UNLOCKED: TcDoors = 0;
/// None.
pub const TC_DOORS_NEVER: TcDoors = 1;
/// All.
pub const TC_DOORS_ALL: TcDoors = 2;

/// What the cells with one tag cost.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcCost<'a> {
    /// Such as `road`.
    pub tag: TcString<'a>,
    /// Other cells cost 1. Infinity keeps the unit out.
    pub cost: f64,
}

/// What a unit can do. Its lengths are in cells. Start from `tc_unit_default`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcUnit<'a> {
    /// It needs a square of whole cells that is this wide.
    pub width: f64,
    /// And this much headroom.
    pub height: f64,
    /// The highest ledge up.
    pub step: f64,
    /// The highest ledge down.
    pub drop: f64,
    /// The rise for each cell of a ramp, stairs or smooth ground.
    pub slope: f64,
    /// What it likes and dislikes.
    pub costs: *const TcCost<'a>,
    /// How many.
    pub cost_count: usize,
    /// The keys that it has.
    pub keys: *const TcString<'a>,
    /// How many.
    pub key_count: usize,
    /// The doors that it passes.
    pub doors: TcDoors,
    /// Whether it crosses water on the surface.
    pub swims: bool,
    /// Whether it moves diagonally too.
    pub has_diagonals: bool,
}

const UNIT: TcUnit<'static> = TcUnit {
    width: 1.0,
    height: 1.0,
    step: 1.0,
    drop: 1.0,
    slope: 1.0,
    costs: std::ptr::null(),
    cost_count: 0,
    keys: std::ptr::null(),
    key_count: 0,
    doors: TC_DOORS_UNLOCKED,
    swims: false,
    has_diagonals: true,
};

/// A unit that is one cell wide and tall, steps up or down one, and does not swim.
#[unsafe(no_mangle)]
pub extern "C" fn tc_unit_default(unit: Option<&mut MaybeUninit<TcUnit<'_>>>) -> TcStatus {
    guard(|| output(unit, "unit").map(|unit| *unit = UNIT))
}

/// Makes a navigator for a unit, or with null for the default one. Free it with `tc_navigator_free`.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_navigator_new(
    world: *mut TcWorld,
    unit: Option<&TcUnit<'_>>,
    navigator: Option<&mut MaybeUninit<*mut TcNavigator>>,
) -> TcStatus {
    from_world(world, (navigator, "navigator"), |open| {
        let own = unit.copied().unwrap_or(UNIT);
        // SAFETY: The caller promises it.
        let (costs, keys) = unsafe {
            (
                foreign::items(own.costs, own.cost_count, "costs")?,
                foreign::items(own.keys, own.key_count, "keys")?,
            )
        };
        let doors = match own.doors {
            TC_DOORS_UNLOCKED => Doors::WithKeys(
                keys.iter().map(|key| key.get("keys").map(Into::into)).collect::<Outcome<_>>()?,
            ),
            TC_DOORS_NEVER => Doors::Never,
            TC_DOORS_ALL => Doors::All,
            doors => return Err(no_such("choice of doors", doors)),
        };
        let unit =
            Unit::new(own.width, own.height).with_step(own.step).with_drop(own.drop).with_slope(own.slope);
        let unit = unit.with_swimming(own.swims).with_diagonals(own.has_diagonals).with_doors(doors);
        let unit = costs
            .iter()
            .try_fold(unit, |unit, own| own.tag.get("tag").map(|tag| unit.with_cost(tag, own.cost)))?;
        let navigator = Navigator::new(&mut open.world, unit)?.into();
        Ok(handle::new(TcNavigator { world: Handle::of(world), space: open.space, navigator }))
    })
}

/// Frees a navigator. Its routes can still be read.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navigator_free(navigator: *mut TcNavigator) -> TcStatus {
    guard(|| handle::free(navigator))
}

impl TcNavigator {
    /// Takes in the world's edits, and then leaves the world to other threads.
    fn updated<T>(&self, call: impl FnOnce(&mut Navigator) -> Outcome<T>) -> Outcome<T> {
        let navigator = &mut *handle::lock(&self.navigator)?;
        self.world.with(|open| {
            navigator.update(&mut open.world);
            Ok(())
        })?;
        call(navigator)
    }
}

fn find(
    navigator: *mut TcNavigator,
    [from, to]: [Option<&TcPoint>; 2],
    may_block: bool,
    route: Option<&mut MaybeUninit<*mut TcRoute>>,
) -> TcStatus {
    guard(|| {
        let (result, own) = (output(route, "route")?, handle::get(navigator)?);
        let from = own.space.to_cells(given(from, "from")?.finite("a route's start")?);
        let to = own.space.to_cells(given(to, "to")?.finite("a route's end")?);
        let found = own.updated(|navigator| match may_block {
            true => {
                own.world.with(|open| Ok(navigator.blocking(&mut open.world, |own| own.route(from, to))?))
            }
            false => Ok(navigator.route(from, to)?),
        })?;
        if let Some(route) = found {
            *result = handle::new(TcRoute { navigator: Handle::of(navigator), space: own.space, route });
        }
        Ok(())
    })
}

/// Finds a route between the first places to stand under two points. With no way, `route` is null. It may give
/// `TC_NOT_LOADED`. While it searches, other threads can use the world.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navigator_route(
    navigator: *mut TcNavigator,
    from: Option<&TcPoint>,
    to: Option<&TcPoint>,
    route: Option<&mut MaybeUninit<*mut TcRoute>>,
) -> TcStatus {
    find(navigator, [from, to], false, route)
}

/// The same, loading what it lacks.
#[unsafe(no_mangle)]
pub extern "C" fn tc_navigator_route_blocking(
    navigator: *mut TcNavigator,
    from: Option<&TcPoint>,
    to: Option<&TcPoint>,
    route: Option<&mut MaybeUninit<*mut TcRoute>>,
) -> TcStatus {
    find(navigator, [from, to], true, route)
}

/// Frees a route.
#[unsafe(no_mangle)]
pub extern "C" fn tc_route_free(route: *mut TcRoute) -> TcStatus {
    guard(|| handle::free(route))
}

/// Its length in cells seen from above, times the cost of those cells.
#[unsafe(no_mangle)]
pub extern "C" fn tc_route_cost(route: *const TcRoute, cost: Option<&mut MaybeUninit<f64>>) -> TcStatus {
    guard(|| {
        let cost = output(cost, "cost")?;
        *cost = handle::get(route)?.route.cost();
        Ok(())
    })
}

/// Whether nothing has changed anywhere that its search looked. Otherwise it may be blocked, or there may be a better one.
#[unsafe(no_mangle)]
pub extern "C" fn tc_route_is_current(
    route: *const TcRoute,
    is_current: Option<&mut MaybeUninit<bool>>,
) -> TcStatus {
    guard(|| {
        let (is_current, own) = (output(is_current, "is_current")?, handle::get(route)?);
        *is_current = own.navigator.get()?.updated(|navigator| Ok(navigator.is_current(&own.route)))?;
        Ok(())
    })
}

/// The cells that the unit stands in, both ends included.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_route_cells(
    route: *const TcRoute,
    cells: *mut TcCell,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> TcStatus {
    guard(|| {
        // SAFETY: The caller promises it.
        let cells = unsafe { Buffer::new(cells, capacity, count, "cells") }?;
        cells.fill(handle::get(route)?.route.cells().iter().map(|cell| (*cell).into()))
    })
}

/// Where the unit's feet are in each of those cells. If `smoothed`, the ends of straight lines at any angle, which keep
/// clear of corners.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_route_points(
    route: *const TcRoute,
    smoothed: bool,
    points: *mut TcPoint,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> TcStatus {
    guard(|| {
        // SAFETY: The caller promises it.
        let points = unsafe { Buffer::new(points, capacity, count, "points") }?;
        let own = handle::get(route)?;
        let all = if smoothed { own.route.smoothed() } else { own.route.points().collect() };
        points.fill(all.into_iter().map(|point| own.space.from_cells(point).into()))
    })
}
