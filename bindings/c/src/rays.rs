//! Rays and sweeps.

use crate::foreign::given;
use crate::status::{Failure, Outcome, TcStatus};
use crate::view::on_view;
use crate::world::from_world;
use crate::{TcCell, TcPoint, TcSlot, TcTile, TcView, TcWorld, plain};
use std::mem::MaybeUninit;
use tilecraft::{Hit, Hull, Transaction, Water, WorldError, WorldView};
use tilecraft_arrays::Space;

/// A line of sight.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcRay {
    /// Where it starts.
    pub origin: TcPoint,
    /// Of any length.
    pub direction: TcPoint,
    /// How far it goes. Any ray ends after 65,536 cells.
    pub max_distance: f64,
    /// Whether the surface of a lake or a river stops it too.
    pub hits_water: bool,
}

fn water(stops: bool) -> Water {
    if stops { Water::Stops } else { Water::Ignored }
}

impl TcRay {
    fn caster(
        &self,
        space: &Space,
    ) -> Outcome<impl Fn(&WorldView) -> Result<Option<Hit>, WorldError> + use<>> {
        let origin = space.world_point(self.origin.finite("a ray's origin")?);
        let direction = space.world_direction(self.direction.finite("a ray's direction")?);
        let (distance, water) = (space.world_length(self.max_distance), water(self.hits_water));
        if distance.is_nan() || distance < 0.0 {
            return Err(Failure::invalid(format_args!("a ray cannot go {}", self.max_distance)));
        }
        Ok(move |view: &WorldView| view.raycast_with(origin, direction, distance, water, |_, _, _| true))
    }
}

/// What a ray or a hull met. If it met nothing, all of it is zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcHit {
    /// Where the ray, or the hull's centre, stops.
    pub position: TcPoint,
    /// Out of the surface, of length 1.
    pub normal: TcPoint,
    /// How far that is from the start.
    pub distance: f64,
    /// The cell that holds the tile.
    pub cell: TcCell,
    /// The step from there through the face that was met.
    pub face: TcCell,
    /// Where in its cell the tile is.
    pub slot: TcSlot,
    /// What was met.
    pub tile: TcTile,
    /// Whether anything was.
    pub is_hit: bool,
    /// Whether it is a loose instance or a piece of a curve, which lies in no slot.
    pub is_loose: bool,
    /// Whether it is the surface of water.
    pub is_water: bool,
}

impl TcHit {
    fn new(hit: Option<Hit>, space: &Space) -> Self {
        hit.map_or_else(Self::default, |hit| Self {
            position: space.point(hit.position).into(),
            normal: space.direction(hit.normal).into(),
            distance: space.length(hit.distance),
            cell: hit.cell.into(),
            face: hit.face.normal().into(),
            slot: hit.slot.index() as TcSlot,
            tile: hit.tile.to_bits(),
            is_hit: true,
            is_loose: hit.loose.is_some(),
            is_water: hit.is_water,
        })
    }
}

/// The first solid along a ray. It meets the shapes that a stream gives as solids, with movers where they rest.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_raycast(
    view: *const TcView,
    ray: Option<&TcRay>,
    hit: Option<&mut MaybeUninit<TcHit>>,
) -> TcStatus {
    on_view(view, (hit, "hit"), |view| {
        Ok(TcHit::new(view.read(given(ray, "ray")?.caster(&view.space)?)?, &view.space))
    })
}

/// The highest solid above or below a point.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_surface(
    view: *const TcView,
    point: Option<&TcPoint>,
    hits_water: bool,
    hit: Option<&mut MaybeUninit<TcHit>>,
) -> TcStatus {
    on_view(view, (hit, "hit"), |view| {
        let [x, _, z] = view.space.world_point(given(point, "point")?.finite("the point")?);
        Ok(TcHit::new(
            view.read(|view| view.surface_with([x, z], water(hits_water), |_, _, _| true))?,
            &view.space,
        ))
    })
}

/// An upright box or capsule in its place.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcHull {
    /// Its middle.
    pub centre: TcPoint,
    /// The sides of the box around it. A capsule is as deep as it is wide.
    pub size: TcPoint,
    /// Whether it is a capsule.
    pub is_capsule: bool,
}

impl TcHull {
    fn in_world(&self, space: &Space) -> Outcome<(Hull, [f64; 3])> {
        let hull = match space.world_size(self.size.finite("a hull's size")?) {
            size if !self.is_capsule => Hull::cuboid(size)?,
            [width, height, depth] if width == depth => Hull::capsule(width, height)?,
            _ => return Err(Failure::invalid("a capsule must be as deep as it is wide")),
        };
        Ok((hull, space.world_point(self.centre.finite("a hull's centre")?)))
    }
}

/// The first solid that a hull runs into as it moves. It slides along what it only touches.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_sweep(
    view: *const TcView,
    hull: Option<&TcHull>,
    motion: Option<&TcPoint>,
    hit: Option<&mut MaybeUninit<TcHit>>,
) -> TcStatus {
    on_view(view, (hit, "hit"), |view| {
        let (hull, centre) = given(hull, "hull")?.in_world(&view.space)?;
        let motion = view.space.world_point(given(motion, "motion")?.finite("the motion")?);
        Ok(TcHit::new(view.read(|view| view.sweep(hull, centre, motion))?, &view.space))
    })
}

/// The solid that a hull is deepest in. The hit's `distance` is that depth, and its `normal` the way out.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_overlap(
    view: *const TcView,
    hull: Option<&TcHull>,
    hit: Option<&mut MaybeUninit<TcHit>>,
) -> TcStatus {
    on_view(view, (hit, "hit"), |view| {
        let (hull, centre) = given(hull, "hull")?.in_world(&view.space)?;
        Ok(TcHit::new(view.read(|view| view.overlap(hull, centre))?, &view.space))
    })
}

/// Digs what a ray hits, or puts a tile against it.
fn act(
    world: *mut TcWorld,
    ray: Option<&TcRay>,
    tile: Option<TcTile>,
    hit: Option<&mut MaybeUninit<TcHit>>,
) -> TcStatus {
    from_world(world, (hit, "hit"), |open| {
        let (cast, mut found) = (given(ray, "ray")?.caster(&open.space)?, None);
        let tile = tile.map(|tile| plain::tile(open.world.kinds(), tile)).transpose()?;
        open.edit(if tile.is_some() { "place" } else { "dig" }, |world| {
            found = cast(&world.view())?;
            match (&found, tile) {
                (None, _) => Ok(Transaction::new()),
                (Some(found), None) => world.digging(found),
                (Some(found), Some(tile)) => world.placing(found, tile),
            }
        })?;
        Ok(TcHit::new(found, &open.space))
    })
}

/// Takes away what a ray hits, whether the base or a brush made it, and changes nothing else.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_dig_blocking(
    world: *mut TcWorld,
    ray: Option<&TcRay>,
    hit: Option<&mut MaybeUninit<TcHit>>,
) -> TcStatus {
    act(world, ray, None, hit)
}

/// Puts a tile against what a ray hits. It is refused where there is no room.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_place_blocking(
    world: *mut TcWorld,
    ray: Option<&TcRay>,
    tile: TcTile,
    hit: Option<&mut MaybeUninit<TcHit>>,
) -> TcStatus {
    act(world, ray, Some(tile), hit)
}
