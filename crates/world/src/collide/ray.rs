//! The first solid along a ray.

use super::{Solid, Standing, cells_box, is_plain};
use crate::vector::{Vector, cross, dot, minus, unit};
use crate::{ComposedChunk, World, WorldError};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use tilecraft_grid::{CellBox, CellPos, Chunk, ChunkKey, LocalBox, LocalPos, MicroPos, Slot, Tile};

/// A ray is followed this many cells at a time, and this many in all.
const STRIDE: f64 = 8.0;
const LONGEST: f64 = 65_536.0;

type Triangle = [[f32; 3]; 3];

/// Where a ray met something solid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// From the ray's origin, in the world's units.
    pub distance: f64,
    /// In the world's units.
    pub position: [f64; 3],
    /// Of length 1 and facing the ray; straight back along it if the ray began inside a box.
    pub normal: [f64; 3],
    /// The cell that holds the tile, which with a footprint need not be the cell that was hit.
    pub cell: CellPos,
    /// The tile's slot.
    pub slot: Slot,
    /// The tile.
    pub tile: Tile,
    /// Which micro-tile, for a block that collides by them.
    pub micro: Option<MicroPos>,
}

/// In cells. A step of 1 along it is 1 of the world's units.
#[derive(Clone, Copy)]
struct Ray {
    origin: Vector,
    direction: Vector,
}

/// A distance, and a normal of any length.
type Contact = (f64, Vector);

fn nearest(contacts: impl Iterator<Item = Contact>) -> Option<Contact> {
    contacts.min_by(|a, b| a.0.total_cmp(&b.0))
}

impl Ray {
    fn at(self, distance: f64) -> Vector {
        std::array::from_fn(|axis| self.origin[axis] + self.direction[axis] * distance)
    }

    fn meets_box(self, min: [f32; 3], max: [f32; 3]) -> Option<Contact> {
        let (mut enter, mut leave, mut normal) = (0.0, f64::INFINITY, [0.0; 3]);
        for axis in 0..3 {
            let (low, high) =
                (f64::from(min[axis]) - self.origin[axis], f64::from(max[axis]) - self.origin[axis]);
            let step = self.direction[axis];
            if step == 0.0 {
                (low <= 0.0 && high > 0.0).then_some(())?;
                continue;
            }
            let (near, far) = ((low / step).min(high / step), (low / step).max(high / step));
            if near >= enter {
                (enter, normal) = (near, [0.0; 3]);
                normal[axis] = -step.signum();
            }
            leave = leave.min(far);
        }
        (enter <= leave && leave > 0.0).then_some((enter, normal))
    }

    fn meets_triangle(self, corners: Triangle) -> Option<Contact> {
        // Rounding must not let a ray slip between two triangles.
        const SEAM: f64 = 1e-6;
        let [a, b, c] = corners.map(|corner| corner.map(f64::from));
        let (ab, ac, from) = (minus(b, a), minus(c, a), minus(self.origin, a));
        let (normal, across) = (cross(ab, ac), cross(from, self.direction));
        let facing = -dot(self.direction, normal);
        let (u, v, distance) =
            (dot(ac, across) / facing, -dot(ab, across) / facing, dot(from, normal) / facing);
        (u >= -SEAM && v >= -SEAM && u + v <= 1.0 + SEAM && distance >= 0.0)
            .then(|| (distance, normal.map(|part| part * facing.signum())))
    }
}

/// One ray's search.
struct Search<'a, F> {
    world: &'a World,
    stops: F,
    models: &'a mut FxHashMap<Tile, Vec<Triangle>>,
    best: &'a mut Option<Hit>,
}

impl<F: FnMut(CellPos, Slot, Tile) -> bool> Search<'_, F> {
    fn meets(&mut self, ray: Ray, solid: &Solid) -> Option<Contact> {
        match solid {
            Solid::Box { min, max } => ray.meets_box(*min, *max),
            Solid::Wedge(corners) => {
                let faces =
                    [[0, 1, 2], [3, 4, 5], [0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4], [0, 2, 5], [0, 5, 3]];
                nearest(faces.iter().filter_map(|face| ray.meets_triangle(face.map(|i| corners[i]))))
            }
            Solid::Mesh { tile, transform } => {
                let model =
                    self.models.entry(*tile).or_insert_with(|| self.world.model(*tile).triangles().collect());
                let place =
                    |[x, y, z]: [f32; 3]| transform.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3]);
                nearest(model.iter().filter_map(|corners| ray.meets_triangle(corners.map(place))))
            }
        }
    }

    /// Tries the tiles in a part of a chunk.
    fn part(&mut self, ray: Ray, key: ChunkKey, chunk: &ComposedChunk, part: LocalBox) {
        let (size, kinds) = (self.world.chunk_size(), self.world.kinds());
        let ray = Ray { origin: minus(ray.origin, size.origin(key).map(|v| v as f64)), ..ray };
        for (slot, tiles) in Slot::ALL.into_iter().filter_map(|slot| Some((slot, chunk.slot(slot)?))) {
            tiles.for_each_span(part, |span, &tile| {
                let is_plain = is_plain(kinds, slot, tile);
                if is_plain && self.meets(ray, &cells_box(span)).is_none() {
                    return;
                }
                for standing in span.iter().map_while(|pos| Standing::new(kinds, (pos, slot), tile)) {
                    let mut consider = |solid: Solid, micro| {
                        let contact = self.meets(ray, &solid);
                        contact
                            .into_iter()
                            .for_each(|contact| self.offer(contact, key, standing.place, tile, micro));
                    };
                    match standing.block() {
                        Some(block) => standing
                            .solid_micro_tiles(block, chunk.micro_changes(kinds, standing.place))
                            .for_each(|pos| consider(standing.micro_box(block, pos, pos), Some(pos))),
                        None => consider(standing.solid(), None),
                    }
                }
            });
        }
    }

    fn offer(
        &mut self,
        (distance, normal): Contact,
        key: ChunkKey,
        (pos, slot): (LocalPos, Slot),
        tile: Tile,
        micro: Option<MicroPos>,
    ) {
        if self.best.is_none_or(|best| distance < best.distance)
            && let Some(cell) = self.world.chunk_size().join(key, pos)
            && (self.stops)(cell, slot, tile)
        {
            *self.best = Some(Hit { distance, position: [0.0; 3], normal, cell, slot, tile, micro });
        }
    }
}

impl World {
    /// The first solid within `max_distance` of `origin`, among the tiles as they are seen and by the shapes of
    /// their [colliders](ComposedChunk::colliders). Tiles that move are where they rest.
    ///
    /// Everything is in the world's units, and `direction` may have any length. A ray ends after 65,536
    /// cells, and one that is zero or not finite hits nothing.
    ///
    /// ```
    /// let mut world = tilecraft::World::new();
    /// tilecraft::script::run_blocking(&mut world, "fill 0,0,0 9,0,9 grass")?;
    /// let hit = world.raycast([2.5, 11.0, 3.5], [0.0, -1.0, 0.0], 100.0)?.expect("there is ground");
    /// assert_eq!((hit.cell.to_array(), hit.distance, hit.normal), ([2, 0, 3], 10.0, [0.0, 1.0, 0.0]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a chunk beside the ray, before its hit, is not loaded or is damaged.
    pub fn raycast(
        &mut self,
        origin: [f64; 3],
        direction: [f64; 3],
        max_distance: f64,
    ) -> Result<Option<Hit>, WorldError> {
        self.raycast_where(origin, direction, max_distance, |_, _, _| true)
    }

    /// Like [`raycast`](Self::raycast), passing through the tiles that `stops` says no to.
    ///
    /// # Errors
    /// As for `raycast`.
    pub fn raycast_where(
        &mut self,
        origin: [f64; 3],
        direction: [f64; 3],
        max_distance: f64,
        mut stops: impl FnMut(CellPos, Slot, Tile) -> bool,
    ) -> Result<Option<Hit>, WorldError> {
        let (size, cell, direction) = (self.chunk_size(), self.cell_size().map(f64::from), unit(direction));
        let in_cells = |vector: Vector| std::array::from_fn(|axis| vector[axis] / cell[axis]);
        let ray = Ray { origin: in_cells(origin), direction: in_cells(direction) };
        if !origin.iter().chain(&direction).all(|part| part.is_finite()) || max_distance.is_nan() {
            return Ok(None);
        }
        let speed = dot(ray.direction, ray.direction).sqrt();
        // A model may hang a little over its footprint, and a wall straddles its cell's border.
        let (end, margin) = (max_distance.min(LONGEST / speed), self.tileset().reach() + 1);
        let (mut chunks, mut models, mut best) = (FxHashMap::default(), FxHashMap::default(), None::<Hit>);
        let mut from = 0.0;
        while from <= end && best.is_none_or(|best| best.distance > from) {
            let to = from + STRIDE / speed;
            let corner = |distance| CellPos::from(ray.at(distance).map(|v| v.floor() as i32));
            let area = CellBox::new(corner(from), corner(to.min(end))).grown([margin; 3]);
            chunks.retain(|key, _| size.clip(*key, area).is_some());
            for (key, part) in size.keys_in(area).filter_map(|key| Some((key, size.clip(key, area)?))) {
                if let Entry::Vacant(unseen) = chunks.entry(key) {
                    unseen.insert(self.compose(key)?);
                }
                Search { world: self, stops: &mut stops, models: &mut models, best: &mut best }.part(
                    ray,
                    key,
                    &chunks[&key],
                    part,
                );
            }
            from = to;
        }
        Ok(best.filter(|hit| hit.distance <= end).map(|hit| Hit {
            position: std::array::from_fn(|axis| origin[axis] + direction[axis] * hit.distance),
            normal: if hit.normal == [0.0; 3] {
                direction.map(|part| -part)
            } else {
                unit(in_cells(hit.normal))
            },
            ..hit
        }))
    }
}
