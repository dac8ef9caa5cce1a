//! Finding the first cell along a ray.

use super::Map;
use crate::{CellBox, CellPos, Chunk, Face, Value};

/// Where a ray met a filled cell.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<'a, T> {
    /// The cell.
    pub cell: CellPos,
    /// What it holds.
    pub value: &'a T,
    /// The face that the ray came in by; `None` if it began inside the cell.
    pub face: Option<Face>,
    /// From the ray's origin, in cells.
    pub distance: f64,
}

struct Ray {
    origin: [f64; 3],
    /// Of length 1.
    direction: [f64; 3],
}

/// A ray as it enters a cell.
#[derive(Clone, Copy)]
struct Step {
    pos: CellPos,
    face: Option<Face>,
    distance: f64,
}

impl Ray {
    /// The distances at which the ray enters and leaves the slab of `area` on one axis.
    fn slab(&self, area: CellBox, axis: usize) -> (f64, f64) {
        let (low, high) =
            (f64::from(area.min().to_array()[axis]), f64::from(area.max().to_array()[axis]) + 1.0);
        let (origin, direction) = (self.origin[axis], self.direction[axis]);
        if direction == 0.0 {
            let ever = if (low..high).contains(&origin) { f64::INFINITY } else { f64::NEG_INFINITY };
            return (-ever, ever);
        }
        let (a, b) = ((low - origin) / direction, (high - origin) / direction);
        (a.min(b), a.max(b))
    }

    /// The cell of `area` that the ray is in at `distance`, on the side of it that `face` names.
    /// Clamping keeps rounding from putting it outside.
    fn cell_at(&self, area: CellBox, face: Face, distance: f64) -> CellPos {
        let (min, max) = (area.min().to_array(), area.max().to_array());
        let mut cell: [i32; 3] = std::array::from_fn(|a| {
            ((self.origin[a] + self.direction[a] * distance).floor() as i32).clamp(min[a], max[a])
        });
        cell[face.axis()] = if face.is_positive() { max } else { min }[face.axis()];
        cell.into()
    }

    /// Where the ray comes into `area` from outside, if it does.
    fn enter(&self, area: CellBox) -> Option<Step> {
        let slabs = [0, 1, 2].map(|axis| self.slab(area, axis));
        let axis = (0..3).max_by(|&a, &b| slabs[a].0.total_cmp(&slabs[b].0))?;
        let (distance, face) = (slabs[axis].0, Face::on_axis(axis, self.direction[axis] < 0.0));
        (distance >= 0.0 && slabs.iter().all(|slab| distance < slab.1)).then(|| Step {
            pos: self.cell_at(area, face, distance),
            face: Some(face),
            distance,
        })
    }

    /// The cell that the ray comes to on leaving `area`; `None` past the ends of `i32`.
    fn leave(&self, area: CellBox) -> Option<Step> {
        let exits =
            [0, 1, 2].map(|a| if self.direction[a] == 0.0 { f64::INFINITY } else { self.slab(area, a).1 });
        let axis = (0..3).min_by(|&a, &b| exits[a].total_cmp(&exits[b]))?;
        let (distance, out) = (exits[axis], Face::on_axis(axis, self.direction[axis] > 0.0));
        Some(Step {
            pos: self.cell_at(area, out, distance).neighbour(out)?,
            face: Some(out.opposite()),
            distance,
        })
    }
}

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// The first filled cell within `max_distance`, which may be infinite. Positions and distances are
    /// in cells, and `direction` may have any length. A zero or non-finite ray hits nothing.
    pub fn raycast(&self, origin: [f64; 3], direction: [f64; 3], max_distance: f64) -> Option<RayHit<'_, T>> {
        self.raycast_where(origin, direction, max_distance, |_, _| true)
    }

    /// Like [`raycast`](Self::raycast), passing through the cells that `stops` says no to.
    pub fn raycast_where(
        &self,
        origin: [f64; 3],
        direction: [f64; 3],
        max_distance: f64,
        mut stops: impl FnMut(CellPos, &T) -> bool,
    ) -> Option<RayHit<'_, T>> {
        let length = direction[0].hypot(direction[1]).hypot(direction[2]);
        let ray = Ray { origin, direction: direction.map(|v| v / length) };
        if !(length.is_normal() && origin.iter().all(|v| v.is_finite())) {
            return None;
        }
        let mut step = match CellPos::containing(origin) {
            Some(pos) => Step { pos, face: None, distance: 0.0 },
            None => ray.enter(CellBox::EVERYWHERE)?,
        };
        let mut absent_chunks = 0;
        while step.distance <= max_distance {
            let Step { pos, face, distance } = step;
            let (key, local) = self.size.split(pos);
            step = if let Some(chunk) = self.chunk(key) {
                if let Some(value) = chunk.get(local).filter(|value| stops(pos, value)) {
                    return Some(RayHit { cell: pos, value, face, distance });
                }
                ray.leave(CellBox::single(pos))?
            } else if absent_chunks < self.chunk_count() {
                absent_chunks += 1;
                ray.leave(self.size.chunk_box(key)?)?
            } else {
                // By now it is cheaper to try every chunk than to go on through empty space.
                absent_chunks = 0;
                let entries = self.chunks().filter_map(|(key, _)| ray.enter(self.size.chunk_box(key)?));
                entries
                    .filter(|next| next.distance >= distance)
                    .min_by(|a, b| a.distance.total_cmp(&b.distance))?
            };
        }
        None
    }
}
