//! Whether a point is inside something that collides only by its triangles. A hull there may touch none of them.

use super::ray::Ray;
use super::shapes::affine;
use super::sweep::Stops;
use super::{Solid, is_flooded, is_plain};
use crate::compose::Scene;
use crate::{Hit, WorldError};
use glam::{DVec3, IVec3};
use tilecraft_grid::{CellPos, Face, Fill, Slot, Tile};

/// From anywhere in a cell, the ground's surface towards the next cell lies within this many cells.
const SIGHT: f64 = 2.0;

impl Scene<'_> {
    /// The closed mesh or the smooth ground around a point, which is in cells.
    pub(super) fn enclosure(self, point: DVec3, stops: Stops<'_>) -> Result<Option<Hit>, WorldError> {
        let (kinds, meshes) = (&**self.contents.kinds(), &self.canvas.meshes);
        let (mut found, mut has_ground) = (None, false);
        let mut keep = |hit: Option<Hit>| {
            found = found.or_else(|| hit.filter(|hit| stops(hit.cell, hit.slot, hit.tile)));
        };
        self.chunks_near([point; 2], |chunk| {
            has_ground |= chunk.may_have_ground();
            chunk.solids(|solid, touched| {
                let Solid::Mesh { tile, transform } = solid else { return };
                if meshes
                    .of(kinds, tile)
                    .encloses(affine(&transform).inverse().transform_point3(chunk.area[0]))
                {
                    keep(chunk.hit(touched));
                }
            });
            Ok(())
        })?;
        if let Some(cell) = CellPos::containing(point.into()).filter(|_| has_ground) {
            keep(self.ground_around(point, cell)?);
        }
        Ok(found)
    }

    fn body_at(self, cell: Option<CellPos>) -> Result<Option<Tile>, WorldError> {
        let Some((key, pos)) = cell.map(|cell| self.contents.chunk_size().split(cell)) else {
            return Ok(None);
        };
        Ok(self.seen(key)?.tiles.tile(Slot::Body, pos))
    }

    /// A cell's smooth tile, if the surface goes around it: it is more than half full, or rises to carry something.
    fn ground_at(self, cell: Option<CellPos>) -> Result<Option<Tile>, WorldError> {
        let kinds = &**self.contents.kinds();
        let Some(tile) = self.body_at(cell)?.filter(|own| kinds.is_smooth(*own)) else { return Ok(None) };
        let stands = |own: Tile| {
            !is_flooded(kinds, own)
                && kinds.get(own.kind()).is_some_and(|kind| !kind.is_smooth() && !kind.is_unseen())
        };
        let is_solid = tile.fill().steps() > Fill::STEPS / 2
            || self.body_at(cell.and_then(|cell| cell.neighbour(Face::PosY)))?.is_some_and(stands);
        Ok(is_solid.then_some(tile))
    }

    /// The nearest surface along an axis decides, by the side that it shows. With none in sight, the cells do.
    fn ground_around(self, point: DVec3, cell: CellPos) -> Result<Option<Hit>, WorldError> {
        let kinds = &**self.contents.kinds();
        let mut inside = self.ground_at(Some(cell))?.map(|own| Hit::in_cell(cell, Slot::Body, own));
        let mut sights = [SIGHT; 6];
        for (face, sight) in Face::ALL.into_iter().zip(&mut sights) {
            match self.body_at(cell.neighbour(face))? {
                // Ground has no surface against a cube, so what lies beyond one says nothing.
                Some(tile) if is_plain(kinds, Slot::Body, tile) => *sight = 1.0,
                _ => inside = self.ground_at(cell.neighbour(face))?.and(inside),
            }
        }
        let mut nearest = SIGHT;
        self.chunks_near([point - SIGHT, point + SIGHT], |chunk| {
            let Some(ground) = chunk.ground()? else { return Ok(()) };
            for (face, sight) in Face::ALL.into_iter().zip(sights) {
                let ray = Ray::new(point - chunk.corner, IVec3::from(face.normal()).as_dvec3());
                ground.triangles.search(&ray, nearest.min(sight), |&corners, end| {
                    if let Some((distance, _)) = ray.meets_triangle(corners).filter(|own| own.0 < *end) {
                        let behind = ray.is_behind(corners).then(|| chunk.hit(ground.under(kinds, corners)?));
                        (*end, nearest, inside) = (distance, distance, behind.flatten());
                    }
                });
            }
            Ok(())
        })?;
        Ok(inside)
    }
}
