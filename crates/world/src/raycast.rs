//! The first solid along a ray. Plain cells are found by stepping through the grid. Any other solid may hang over
//! into the next cell, so those are looked for in each chunk that the ray comes near.

use crate::collide::{Ray, Shapes, Target, Touched, Water, is_flooded, is_plain, is_water};
use crate::compose::{Scene, Seen};
use crate::{TileChunk, WorldError};
use glam::{DVec3, I64Vec3, IVec3, UVec3};
use std::ops::ControlFlow::{Break, Continue};
use tilecraft_grid::{
    CellPos, ChunkKey, ChunkSize, Face, Loose, MicroPos, SharedChunk, Slot, Tile, raycast_chunks,
};

/// A ray ends after this many cells.
pub(crate) const LONGEST: f64 = 65_536.0;

/// Where a ray or a [hull](crate::Hull) met something solid. [`maker`](crate::World::maker) says what put it there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// How far the ray or the hull went, in the world's units.
    pub distance: f64,
    /// Where the ray ended, or the hull's centre, in the world's units.
    pub position: [f64; 3],
    /// Of length 1 and facing the ray; straight back along it if the ray began inside a box.
    pub normal: [f64; 3],
    /// The side of a cell that the surface is most like. On a cube, the cell across it is where the ray came from.
    pub face: Face,
    /// The cell that holds the tile, which with a footprint need not be the cell that was hit.
    pub cell: CellPos,
    /// The tile's slot; `prop` for a loose instance.
    pub slot: Slot,
    /// The tile.
    pub tile: Tile,
    /// Which of the cell's loose instances, if it is one.
    pub loose: Option<Loose>,
    /// Which micro-tile, for a block that collides by them.
    pub micro: Option<MicroPos>,
    /// Whether it is [water](Water).
    pub is_water: bool,
}

impl Hit {
    /// With no place yet.
    #[inline]
    pub(crate) fn in_cell(cell: CellPos, slot: Slot, tile: Tile) -> Self {
        let (distance, position, normal, face) = (0.0, [0.0; 3], [0.0; 3], Face::PosY);
        Self { distance, position, normal, face, cell, slot, tile, loose: None, micro: None, is_water: false }
    }

    /// The same, for something in chunk `key`.
    #[inline]
    pub(crate) fn on(size: ChunkSize, key: ChunkKey, (target, micro): Touched) -> Option<Self> {
        let Target { place: (pos, slot), tile, loose } = target;
        Some(Self { loose, micro, ..Self::in_cell(size.join(key, pos)?, slot, tile) })
    }

    /// With a normal that is in cells.
    #[inline]
    fn at(self, (distance, normal): (f64, DVec3)) -> Self {
        Self { distance, normal: normal.into(), ..self }
    }
}

impl Scene<'_> {
    /// Gives a hit its place in the world's units, and what follows from that.
    #[inline]
    pub(crate) fn placing(self, hit: Hit, distance: f64, position: DVec3, normal: DVec3) -> Hit {
        // A ramp is as much a top as a side, and counts as a top.
        let in_cells = normal * self.cell_size() * DVec3::new(1.0, 1.001, 1.0);
        let axis = in_cells.abs().max_position();
        let is_water = hit.is_water || self.contents.kinds().get(hit.tile.kind()).is_some_and(is_water);
        let face = Face::on_axis(axis, in_cells[axis] > 0.0);
        Hit { distance, position: position.into(), normal: normal.into(), face, is_water, ..hit }
    }

    #[inline]
    pub(crate) fn raycast(
        self,
        [origin, direction]: [DVec3; 2],
        max_distance: f64,
        water: Water,
        mut stops: impl FnMut(CellPos, Slot, Tile) -> bool,
    ) -> Result<Option<Hit>, WorldError> {
        // Scaled first, so that its length can neither overflow nor vanish.
        let direction = (direction / direction.abs().max_element()).normalize();
        let cell = self.cell_size();
        let ray = Ray::new(origin / cell, direction / cell);
        let can_reach_a_cell =
            ray.origin.abs().cmplt(DVec3::splat(f64::from(i32::MAX) + 2.0 * LONGEST)).all();
        if !(can_reach_a_cell && direction.is_finite() && max_distance >= 0.0) {
            return Ok(None);
        }
        let speed = ray.direction.length();
        let end = max_distance.min(LONGEST / speed);
        let plain = self.first_plain(&ray, speed, (end, water), &mut stops);
        Ok(self.first_shaped(&ray, (end, water), plain, &mut stops)?.map(|hit| {
            let normal = (DVec3::from(hit.normal) / cell).try_normalize().unwrap_or(-direction);
            self.placing(hit, hit.distance, origin + direction * hit.distance, normal)
        }))
    }

    /// The ray ends at a chunk that cannot be had. That matters only if nothing stops it sooner, and
    /// [`first_shaped`](Self::first_shaped) then comes to the same chunk.
    #[inline]
    fn first_plain(
        self,
        ray: &Ray,
        speed: f64,
        (end, water): (f64, Water),
        stops: &mut impl FnMut(CellPos, Slot, Tile) -> bool,
    ) -> Option<Hit> {
        let kinds = &**self.contents.kinds();
        let chunks = |key| match self.known(key).or_else(|| self.seen(key).ok()) {
            Some(seen) => Continue(seen.tiles.slot(Slot::Body).map(|chunk| &**chunk)),
            None => Break(()),
        };
        let from =
            |cell: CellPos| Ray { origin: ray.origin - IVec3::from(cell.to_array()).as_dvec3(), ..*ray };
        // A ray that begins on a cell's side and leads away from it does not meet it.
        let start = CellPos::containing(ray.origin.into());
        let meets = |cell| Some(cell) != start || from(cell).meets_box([0.0; 3], [1.0; 3]).is_some();
        let is_wet = |tile| water == Water::Stops && is_flooded(kinds, tile);
        let stops = |cell, tile: &Tile| {
            (is_plain(kinds, Slot::Body, *tile) || is_wet(*tile))
                && stops(cell, Slot::Body, *tile)
                && meets(cell)
        };
        let (size, reach) = (self.contents.chunk_size(), end * speed);
        let hit = raycast_chunks(size, ray.origin.into(), ray.direction.into(), reach, chunks, stops)?;
        let normal = match hit.face {
            Some(face) => face.normal().map(f64::from),
            None => from(hit.cell).meets_box([0.0; 3], [1.0; 3])?.1.into(),
        };
        let found = Hit { is_water: is_wet(*hit.value), ..Hit::in_cell(hit.cell, Slot::Body, *hit.value) };
        Some(found.at((hit.distance / speed, normal.into())))
    }

    /// The nearer of `best` and the first solid that is no plain cell.
    fn first_shaped(
        self,
        ray: &Ray,
        (end, water): (f64, Water),
        mut best: Option<Hit>,
        stops: &mut dyn FnMut(CellPos, Slot, Tile) -> bool,
    ) -> Result<Option<Hit>, WorldError> {
        let (size, kinds, meshes) =
            (self.contents.chunk_size(), &**self.contents.kinds(), &*self.canvas.meshes);
        let mut end = best.map_or(end, |hit| hit.distance);
        // A model may hang a little over its footprint, and a wall straddles its cell's border.
        let mut near = Near::new(ray, UVec3::from(size.to_array()).as_dvec3(), self.overhang());
        let mut keys = Some(near.around(0.0));
        while let Some([min, max]) = keys {
            for z in min.z..=max.z {
                for y in min.y..=max.y {
                    for x in min.x..=max.x {
                        let key = ChunkKey::new(x as i32, y as i32, z as i32);
                        let seen = self.seen(key)?;
                        let shapes = seen.shapes.get_or_init(|| Shapes::new(&seen.tiles, kinds, meshes));
                        if shapes.is_empty() && water == Water::Ignored {
                            continue;
                        }
                        let ray =
                            Ray { origin: ray.origin - I64Vec3::new(x, y, z).as_dvec3() * near.size, ..*ray };
                        if let Some(hit) = self.first_in((key, seen, shapes), &ray, (end, water), stops)?
                            && best.is_none_or(|best| hit.distance < best.distance)
                        {
                            (end, best) = (hit.distance, Some(hit));
                        }
                    }
                }
            }
            keys = near.next(end);
        }
        Ok(best)
    }

    /// The same in one chunk, for a ray from its low corner.
    #[inline]
    fn first_in(
        self,
        (key, seen, shapes): (ChunkKey, &Seen, &Shapes),
        ray: &Ray,
        (end, water): (f64, Water),
        stops: &mut dyn FnMut(CellPos, Slot, Tile) -> bool,
    ) -> Result<Option<Hit>, WorldError> {
        let (size, kinds) = (self.contents.chunk_size(), &**self.contents.kinds());
        let chunk = (&seen.tiles, kinds, &*self.canvas.meshes);
        let mut stops_here =
            |(pos, slot), tile| size.join(key, pos).is_some_and(|cell| stops(cell, slot, tile));
        let end_by = |first: Option<((f64, DVec3), Touched)>| first.map_or(end, |own| own.0.0);
        let mut first = shapes.first(chunk, ray, end, &mut stops_here);
        if water == Water::Stops {
            first = shapes.first_water(chunk, ray, end_by(first), &mut stops_here).or(first);
        }
        let around = || ray.meets_box([-1.0; 3], size.to_array().map(|v| v as f32 + 1.0));
        if shapes.has_smooth && around().is_some_and(|own| own.0 <= end_by(first)) {
            let ground = seen.ground.of(self.bodies_around(key)?, kinds);
            first = ground
                .first(kinds, ray, end_by(first), &mut |pos, tile| stops_here((pos, Slot::Body), tile))
                .or(first);
            let cell = |offset: IVec3| {
                let cell = I64Vec3::from(size.origin(key)) + offset.as_i64vec3();
                IVec3::try_from(cell).ok().map(|cell| CellPos::from(cell.to_array()))
            };
            let mut stops = |offset, tile| cell(offset).is_some_and(|cell| stops(cell, Slot::Body, tile));
            if water == Water::Stops
                && let Some((contact, offset, tile)) =
                    ground.first_shore(kinds, ray, end_by(first), &mut stops)
            {
                return Ok(cell(offset)
                    .map(|cell| Hit { is_water: true, ..Hit::in_cell(cell, Slot::Body, tile) }.at(contact)));
            }
        }
        Ok(first.and_then(|(contact, touched)| Some(Hit::on(size, key, touched)?.at(contact))))
    }
}

impl<'a> Scene<'a> {
    /// The body of a chunk and those of its neighbours, at `x + 3z + 9y`.
    pub(crate) fn bodies_around(
        self,
        key: ChunkKey,
    ) -> Result<[Option<&'a SharedChunk<TileChunk>>; 27], WorldError> {
        let mut bodies = [None; 27];
        for (i, body) in (0..).zip(&mut bodies) {
            let near =
                key.offset([i % 3 - 1, i / 9 - 1, i / 3 % 3 - 1]).map(|near| self.seen(near)).transpose()?;
            *body = near.and_then(|near| near.tiles.slot(Slot::Body));
        }
        Ok(bodies)
    }
}

/// The chunks that a ray comes within a margin of, each once and in the order in which it does.
struct Near<'a> {
    ray: &'a Ray,
    size: DVec3,
    /// Along each axis, towards where the ray leads.
    margin: DVec3,
    /// Chunks for each cell.
    scale: DVec3,
    /// Along each axis, the furthest key so far, and the distance at which the ray comes near the next.
    front: I64Vec3,
    next: DVec3,
    /// The keys of the chunks at the ends of `i32`.
    space: [I64Vec3; 2],
}

impl<'a> Near<'a> {
    #[inline]
    fn new(ray: &'a Ray, size: DVec3, margin: f64) -> Self {
        let (way, scale) = (ray.slope.signum(), size.recip());
        let (margin, space) = (way * margin, [i32::MIN, i32::MAX].map(|end| floor(f64::from(end) * scale)));
        let front = floor((ray.origin + margin) * scale);
        let next = ((front.as_dvec3() + way.max(DVec3::ZERO)) * size - margin - ray.origin) * ray.slope;
        // Along an axis on which it never moves it may begin exactly on a border, and still never crosses that.
        let next = DVec3::select(ray.direction.cmpeq(DVec3::ZERO), DVec3::INFINITY, next);
        Self { ray, size, margin, scale, front, next, space }
    }

    /// The lowest and the highest key of the chunks that it is near at a distance.
    #[inline]
    fn around(&self, distance: f64) -> [I64Vec3; 2] {
        let back = floor((self.ray.origin + self.ray.direction * distance - self.margin) * self.scale);
        [back.min(self.front).max(self.space[0]), back.max(self.front).min(self.space[1])]
    }

    /// The chunks that it comes near next, if that is before `end`.
    #[inline]
    fn next(&mut self, end: f64) -> Option<[I64Vec3; 2]> {
        let axis = self.next.min_position();
        let distance = Some(self.next[axis]).filter(|distance| *distance <= end)?;
        self.front[axis] += self.margin[axis].signum() as i64;
        self.next[axis] += self.size[axis] * self.ray.slope[axis].abs();
        let [mut min, mut max] = self.around(distance);
        (min[axis], max[axis]) = (min[axis].max(self.front[axis]), max[axis].min(self.front[axis]));
        Some([min, max])
    }
}

/// Without the call that `f64::floor` is on most processors.
#[inline(always)]
fn floor(point: DVec3) -> I64Vec3 {
    point.to_array().map(|part| part as i64 - i64::from(((part as i64) as f64) > part)).into()
}
