//! A hull against the world: what it runs into, and what it is in.

use super::convex::Convex;
use super::nearby::Nearby;
use super::ray::Triangle;
use super::shapes::{Target, affine};
use super::tree::{Bounds, transformed};
use super::{Hull, ShapeError, Solid};
use crate::compose::Scene;
use crate::raycast::LONGEST;
use crate::{Hit, WorldError};
use glam::{DVec3, UVec3, Vec3};
use tilecraft_grid::{CellPos, Slot, Tile};

/// The longest side of a hull, in cells.
const LARGEST: f64 = 64.0;
/// A hull only touches what it overlaps by less than this share of its least side, or of a cell's. That is more than
/// rounding comes to, at the ends of space and between the triangles of two chunks.
const GIVE: f64 = 1e-4;
/// A long sweep looks at this many cells of its way at a time, or at the hull's size if that is more.
const STRIDE: f64 = 2.0;

pub(super) type Stops<'a> = &'a mut dyn FnMut(CellPos, Slot, Tile) -> bool;

/// Works out whose a piece is. That is slow for smooth ground, and matters only for the few that are met.
type Whose<'a> = &'a dyn Fn() -> Option<Hit>;

/// A hull in its place.
struct Placed<'a> {
    scene: Scene<'a>,
    hull: Hull,
    centre: DVec3,
    cell: DVec3,
    give: f64,
}

impl<'a> Placed<'a> {
    #[inline]
    fn new(scene: Scene<'a>, hull: Hull, centre: [f64; 3]) -> Result<Self, ShapeError> {
        let (cell, size) = (scene.cell_size(), hull.half() * 2.0);
        ShapeError::check_span("the hull", (size / cell).max_element(), LARGEST)?;
        let centre = ShapeError::check_finite("the hull's centre", centre)?.into();
        Ok(Self { scene, hull, centre, cell, give: GIVE * size.min(cell).min_element() })
    }

    /// The box around it while it moves from one offset to another, in cells.
    #[inline]
    fn area(&self, from: DVec3, to: DVec3) -> Bounds {
        let half = self.hull.half() + self.give;
        [from.min(to) - half, from.max(to) + half].map(|end| (self.centre + end) / self.cell)
    }

    /// Hands `visit` the convex pieces of a chunk's solids that may lie in its box.
    #[inline]
    fn pieces(&self, chunk: &Nearby<'_>, mut visit: impl FnMut(Convex, Whose<'_>)) -> Result<(), WorldError> {
        let (kinds, meshes) = (&**self.scene.contents.kinds(), &self.scene.canvas.meshes);
        let offset = chunk.corner * self.cell - self.centre;
        let place = |point: DVec3| point * self.cell + offset;
        let corner = |point: [f32; 3]| place(Vec3::from(point).as_dvec3());
        chunk.plain(|pos, tile| {
            let low = place(UVec3::from(pos.to_array()).as_dvec3());
            visit(Convex::Box([low, low + self.cell]), &|| chunk.hit(Target::body(pos, tile)));
        });
        chunk.solids(|solid, touched| {
            let whose = &|| chunk.hit(touched);
            match solid {
                Solid::Box { min, max } => visit(Convex::Box([min, max].map(corner)), whose),
                Solid::Wedge(corners) => visit(Convex::Wedge(corners.map(corner)), whose),
                Solid::Mesh { tile, transform } => {
                    let transform = affine(&transform);
                    let corner = |point| place(transform.transform_point3(Vec3::from(point).as_dvec3()));
                    let each = |corners: &Triangle| visit(Convex::Triangle(corners.map(corner)), whose);
                    meshes
                        .of(kinds, tile)
                        .triangles
                        .within(transformed(chunk.area, &transform.inverse()), each);
                }
                Solid::Surface(_) => {}
            }
        });
        chunk.bent(|corners, target| {
            visit(Convex::Triangle(corners.map(corner)), &|| chunk.hit((target, None)))
        });
        if let Some(ground) = chunk.ground()? {
            ground.triangles.within(chunk.area, |&corners| {
                visit(Convex::Triangle(corners.map(corner)), &|| chunk.hit(ground.under(kinds, corners)?));
            });
        }
        Ok(())
    }
}

impl Scene<'_> {
    pub(crate) fn sweep(
        self,
        hull: Hull,
        [centre, motion]: [[f64; 3]; 2],
        stops: Stops<'_>,
    ) -> Result<Option<Hit>, WorldError> {
        let placed = Placed::new(self, hull, centre)?;
        let motion = DVec3::from(ShapeError::check_finite("a sweep's motion", motion)?);
        let cells = (motion / placed.cell).abs();
        ShapeError::check_span("the sweep", cells.max_element(), LONGEST)?;
        let strides =
            (cells / (hull.half() * 2.0 / placed.cell).max(DVec3::splat(STRIDE))).max_element() as u32 + 1;
        let (mut latest, mut best) = (f64::INFINITY, None);
        for [from, to] in (0..strides).map(|i| [i, i + 1].map(|end| f64::from(end) / f64::from(strides))) {
            self.chunks_near(placed.area(motion * from, motion * to), |chunk| {
                placed.pieces(chunk, |piece, whose| {
                    if let Some(entry) = piece.entry(&hull, motion, placed.give, latest)
                        && let Some(hit) = whose().filter(|hit| stops(hit.cell, hit.slot, hit.tile))
                    {
                        (latest, best) = (entry.sinks, Some((entry, hit)));
                    }
                })
            })?;
            if latest <= to {
                break;
            }
        }
        Ok(best.map(|(entry, hit)| {
            let moved = motion * entry.touches;
            self.placing(hit, moved.length(), placed.centre + moved, entry.normal)
        }))
    }

    pub(crate) fn overlap(
        self,
        hull: Hull,
        centre: [f64; 3],
        stops: Stops<'_>,
    ) -> Result<Option<Hit>, WorldError> {
        let placed = Placed::new(self, hull, centre)?;
        let (mut depth, mut normal, mut best) = (placed.give, DVec3::Y, None);
        self.chunks_near(placed.area(DVec3::ZERO, DVec3::ZERO), |chunk| {
            placed.pieces(chunk, |piece, whose| {
                let (gap, way) = piece.gap(&hull, DVec3::ZERO);
                if -gap > depth
                    && let Some(hit) = whose().filter(|hit| stops(hit.cell, hit.slot, hit.tile))
                {
                    (depth, normal, best) = (-gap, way, Some(hit));
                }
            })
        })?;
        if let Some(hit) = self.enclosure(placed.centre / placed.cell, stops)? {
            (depth, normal, best) = (hull.size()[1], DVec3::Y, Some(hit));
        }
        Ok(best.map(|hit| self.placing(hit, depth, placed.centre + normal * depth, normal)))
    }
}
