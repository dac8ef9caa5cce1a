//! The solids that lie in a box, a chunk at a time.

use super::ray::Triangle;
use super::shapes::{Shapes, Target, Touched};
use super::surfaces::{Ground, Surface};
use super::tree::{Bounds, overlaps};
use super::{Collider, Posed, ShapeError, Solid, Standing, cells_box, is_plain};
use crate::compose::{Scene, Seen};
use crate::{Hit, WorldError};
use glam::{DVec3, I64Vec3, UVec3};
use std::sync::Arc;
use tilecraft_cubegroup::BoxMerger;
use tilecraft_grid::{CellBox, CellPos, Chunk, ChunkKey, LocalBox, LocalPos, MicroPos, Slot, Tile};

/// The longest side of a box whose colliders are listed, in cells.
const WIDEST: f64 = 1024.0;

/// One chunk that may have something in a box.
pub(super) struct Nearby<'a> {
    pub(super) scene: Scene<'a>,
    pub(super) key: ChunkKey,
    /// In cells.
    pub(super) corner: DVec3,
    /// The box, in cells from that corner.
    pub(super) area: Bounds,
    seen: &'a Seen,
    shapes: &'a Shapes,
}

/// Without the call that `f64::floor` is on most processors. It stops at the ends of `i32`.
#[inline(always)]
fn cell_at(point: DVec3) -> CellPos {
    point.to_array().map(|part| (part as i32).saturating_sub((f64::from(part as i32) > part).into())).into()
}

impl<'a> Scene<'a> {
    /// How many cells a solid may stand out of its chunk. A model may hang a little over its footprint, and a wall
    /// straddles its cell's border.
    #[inline]
    pub(crate) fn overhang(self) -> f64 {
        f64::from(self.canvas.reach + 1)
    }

    #[inline]
    pub(crate) fn cell_size(self) -> DVec3 {
        glam::Vec3::from(self.contents.settings().cell_size).as_dvec3()
    }

    /// Hands `visit` each chunk that can reach into a box, which is in cells.
    #[inline]
    pub(super) fn chunks_near(
        self,
        [min, max]: Bounds,
        mut visit: impl FnMut(&Nearby<'a>) -> Result<(), WorldError>,
    ) -> Result<(), WorldError> {
        let (size, kinds) = (self.contents.chunk_size(), self.contents.kinds());
        let [low, high] = [min - self.overhang(), max + self.overhang()].map(|end| size.key_of(cell_at(end)));
        for z in low.z..=high.z {
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let key = ChunkKey::new(x, y, z);
                    let (seen, corner) = (self.seen(key)?, I64Vec3::from(size.origin(key)).as_dvec3());
                    let shapes =
                        seen.shapes.get_or_init(|| Shapes::new(&seen.tiles, kinds, &self.canvas.meshes));
                    visit(&Nearby {
                        scene: self,
                        key,
                        corner,
                        area: [min - corner, max - corner],
                        seen,
                        shapes,
                    })?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn colliders_in(self, area: CellBox) -> Result<Vec<(ChunkKey, Collider)>, WorldError> {
        ShapeError::check_span("the box", area.size().into_iter().fold(0, u64::max) as f64, WIDEST)?;
        let [min, max] = [area.min(), area.max()].map(|cell| DVec3::from(cell.to_array().map(f64::from)));
        let (mut merger, mut found) = (None, Vec::new());
        self.chunks_near([min, max + 1.0], |chunk| {
            let mut add = |collider| found.push((chunk.key, collider));
            chunk.merged_cells(area, &mut merger).into_iter().for_each(&mut add);
            chunk.solids(|solid, (Target { place, tile, loose }, _)| {
                let moves = loose.is_none() && self.contents.kinds()[tile.kind()].moves;
                add(Collider { solid, tile: Some((place, tile)), loose, moves });
            });
            let (mut ground, mut bent) = (Vec::new(), Vec::new());
            chunk.ground()?.inspect(|own| own.triangles.within(chunk.area, |corners| ground.push(*corners)));
            chunk.bent(|corners, _| bent.push(corners));
            [ground, bent].iter().filter_map(|own| Surface::of_corners(own).collider()).for_each(add);
            Ok(())
        })?;
        Ok(found)
    }
}

impl Nearby<'_> {
    fn far_corner(&self) -> DVec3 {
        UVec3::from(self.scene.contents.chunk_size().to_array()).as_dvec3()
    }

    /// A hit on one of its tiles, which has no place yet.
    #[inline]
    pub(super) fn hit(&self, touched: Touched) -> Option<Hit> {
        Hit::on(self.scene.contents.chunk_size(), self.key, touched)
    }

    /// Its plain cells in the box.
    #[inline]
    pub(super) fn plain(&self, mut visit: impl FnMut(LocalPos, Tile)) {
        let Some(body) = self.seen.tiles.slot(Slot::Body) else { return };
        let (kinds, [min, max]) = (self.scene.contents.kinds(), self.area);
        if max.min_element() >= 0.0 && min.cmplt(self.far_corner()).all() {
            let last = body.size().local_box().max();
            let [min, max] = [min, max].map(|end| last.min_each(end.as_uvec3().to_array().into()));
            body.for_each_span(LocalBox::new(min, max), |span, &tile| {
                if is_plain(kinds, Slot::Body, tile) {
                    span.iter().for_each(|pos| visit(pos, tile));
                }
            });
        }
    }

    fn merged_cells(&self, area: CellBox, merger: &mut Option<BoxMerger>) -> Vec<Collider> {
        let (contents, mut boxes) = (self.scene.contents, Vec::new());
        let part = contents.chunk_size().clip(self.key, area);
        let Some((body, part)) = self.seen.tiles.slot(Slot::Body).zip(part) else { return Vec::new() };
        let is_plain = |tile: &Tile| is_plain(contents.kinds(), Slot::Body, *tile);
        merger.get_or_insert_with(BoxMerger::new).merge_chunk(&**body, is_plain, &mut boxes);
        let solids = boxes.into_iter().filter_map(|cells| cells.intersection(part)).map(cells_box);
        solids.map(|solid| Collider { solid, tile: None, loose: None, moves: false }).collect()
    }

    /// The solids of its other tiles and its loose instances, whose bounds meet the box. A block gives one for each
    /// micro-tile.
    #[inline]
    pub(super) fn solids(&self, mut visit: impl FnMut(Solid, Touched)) {
        let (kinds, meshes) = (&**self.scene.contents.kinds(), &self.scene.canvas.meshes);
        self.shapes.targets.within(self.area, |&target @ Target { place, tile, loose }| {
            let mut add = |solid: Solid, micro: Option<MicroPos>| {
                if meshes.bounds(kinds, &solid).is_some_and(|bounds| overlaps(bounds, self.area)) {
                    visit(solid, (target, micro));
                }
            };
            if let Some(loose) = loose {
                let Some(posed) = Posed::new(kinds, place.0, loose) else { return };
                posed.upright.parts(&[], |solid, micro| posed.place(solid, |solid| add(solid, micro)));
            } else if let Some(standing) = Standing::new(kinds, place, tile) {
                standing.parts(self.seen.tiles.micro_changes(kinds, place), add);
            }
        });
    }

    /// The triangles of its bent instances, whose bounds meet the box.
    #[inline]
    pub(super) fn bent(&self, mut visit: impl FnMut(Triangle, Target)) {
        let loose = self.seen.tiles.loose();
        let visit = |&(corners, number): &(Triangle, u32)| visit(corners, loose[number as usize].into());
        self.shapes.bent.within(self.area, visit);
    }

    /// Whether it has smooth ground that can reach into the box.
    #[inline]
    pub(super) fn may_have_ground(&self) -> bool {
        self.shapes.has_smooth && overlaps([DVec3::NEG_ONE, self.far_corner() + 1.0], self.area)
    }

    /// That ground.
    #[inline]
    pub(super) fn ground(&self) -> Result<Option<Arc<Ground>>, WorldError> {
        if !self.may_have_ground() {
            return Ok(None);
        }
        Ok(Some(self.seen.ground.of(self.scene.bodies_around(self.key)?, self.scene.contents.kinds())))
    }
}
