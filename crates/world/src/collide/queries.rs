//! What a world and its views say about their solids, besides plain rays.

use super::{Collider, Hull, ShapeError, Water};
use crate::compose::Scene;
use crate::{Hit, World, WorldError, WorldView};
use glam::DVec3;
use std::collections::BTreeSet;
use tilecraft_brush::{Effect, Rect};
use tilecraft_grid::{CellBox, CellPos, ChunkKey, Slot, Tile};

/// What put a tile where it is seen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Maker {
    /// It is stored there, and no brush writes over it.
    Base,
    /// A pin.
    Pin,
    /// The brush or the placed prefab with this name.
    Brush(String),
}

/// The methods of a type that has a `scene`.
macro_rules! queries {
    () => {
        /// Like [`raycast_where`](Self::raycast_where), and it can stop at water too.
        ///
        /// # Errors
        /// As for [`raycast`](Self::raycast).
        pub fn raycast_with(
            &self,
            origin: [f64; 3],
            direction: [f64; 3],
            max_distance: f64,
            water: Water,
            stops: impl FnMut(CellPos, Slot, Tile) -> bool,
        ) -> Result<Option<Hit>, WorldError> {
            self.scene().raycast([origin.into(), direction.into()], max_distance, water, stops)
        }

        /// Whether the tile that was hit is of the base, of a pin or of a brush. It runs the brushes over one
        /// column, so it costs far more than the ray did.
        ///
        /// # Errors
        /// As for [`explain`](Self::explain).
        pub fn maker(&self, hit: &Hit) -> Result<Maker, WorldError> {
            let wrote_it = |effect: &Effect| match (effect, hit.loose) {
                (Effect::Wrote { slot, .. }, None) => *slot == hit.slot,
                (Effect::Added { loose, .. }, Some(own)) => *loose == own,
                _ => false,
            };
            let last = self.explain(hit.cell)?.reasons.into_iter().rfind(|reason| wrote_it(&reason.effect));
            Ok(last.map_or(Maker::Base, |reason| reason.brush.map_or(Maker::Pin, Maker::Brush)))
        }

        /// The highest solid at an `[x, z]` in the world's units, at whatever height. The hit's `distance` is 0. For
        /// the floor under a roof or a bridge, cast a [ray](Self::raycast) down from there.
        ///
        /// # Errors
        /// If a number is not finite, or a chunk beside or above the surface is not loaded or is damaged.
        pub fn surface(&self, column: [f64; 2]) -> Result<Option<Hit>, WorldError> {
            self.surface_with(column, Water::Ignored, |_, _, _| true)
        }

        /// Like [`surface`](Self::surface), with the choices of [`raycast_with`](Self::raycast_with).
        ///
        /// # Errors
        /// As for `surface`.
        pub fn surface_with(
            &self,
            column: [f64; 2],
            water: Water,
            mut stops: impl FnMut(CellPos, Slot, Tile) -> bool,
        ) -> Result<Option<Hit>, WorldError> {
            self.scene().surface(column, water, &mut stops)
        }

        /// The colliders whose bounds meet a box of cells, each with the chunk from whose low corner it is measured.
        ///
        /// They are the solids that a [`Stream`](crate::Stream) gives. Boxes of plain cells are cut to `area`, a
        /// surface has only its triangles that come near, and a block gives a box for each micro-tile.
        ///
        /// # Errors
        /// If a side of the box exceeds 1,024 cells, or a chunk in or beside it is not loaded or is damaged.
        pub fn colliders_in(&self, area: CellBox) -> Result<Vec<(ChunkKey, Collider)>, WorldError> {
            self.scene().colliders_in(area)
        }

        /// The first solid that a hull runs into as it moves from `centre` by `motion`, in the world's units. It
        /// meets what [rays](Self::raycast) meet. The hit's `position` is where the hull's centre stops.
        ///
        /// A hull slides along what it only touches, over any seam, and fits a gap of exactly its size. If it begins
        /// inside a solid, it is stopped at once on its way further in, and not on its way out.
        ///
        /// ```
        /// let mut world = tilecraft::World::new();
        /// tilecraft::script::run_blocking(&mut world, "fill 0,0,0 9,0,9 grass\nfill 6,1,0 6,3,9 stone")?;
        /// let hull = tilecraft::Hull::cuboid([1.0, 2.0, 1.0])?;
        /// let hit = world.sweep(hull, [1.5, 2.0, 4.5], [8.0, 0.0, 0.0])?.expect("there is a wall");
        /// assert_eq!((hit.position, hit.normal), ([5.5, 2.0, 4.5], [-1.0, 0.0, 0.0]));
        /// # Ok::<(), Box<dyn std::error::Error>>(())
        /// ```
        ///
        /// # Errors
        /// If a number is not finite, the hull exceeds 64 cells or the motion 65,536, or a chunk beside the way,
        /// up to the hit, is not loaded or is damaged.
        pub fn sweep(
            &self,
            hull: Hull,
            centre: [f64; 3],
            motion: [f64; 3],
        ) -> Result<Option<Hit>, WorldError> {
            self.sweep_where(hull, centre, motion, |_, _, _| true)
        }

        /// Like [`sweep`](Self::sweep), passing through the tiles that `stops` says no to.
        ///
        /// # Errors
        /// As for `sweep`.
        pub fn sweep_where(
            &self,
            hull: Hull,
            centre: [f64; 3],
            motion: [f64; 3],
            mut stops: impl FnMut(CellPos, Slot, Tile) -> bool,
        ) -> Result<Option<Hit>, WorldError> {
            self.scene().sweep(hull, [centre, motion], &mut stops)
        }

        /// The solid that a hull is deepest in, or `None` if it fits where it is. The hit's `distance` is that depth,
        /// its `normal` the way out, and its `position` where the centre would be clear of that box or triangle.
        ///
        /// With its centre inside smooth ground or a closed mesh, the way out is taken to be up, by the hull's height.
        ///
        /// # Errors
        /// As for [`sweep`](Self::sweep).
        pub fn overlap(&self, hull: Hull, centre: [f64; 3]) -> Result<Option<Hit>, WorldError> {
            self.overlap_where(hull, centre, |_, _, _| true)
        }

        /// Like [`overlap`](Self::overlap), without the tiles that `stops` says no to. It is asked only about tiles
        /// that the hull is in, and about all of those if it always says no.
        ///
        /// # Errors
        /// As for `overlap`.
        pub fn overlap_where(
            &self,
            hull: Hull,
            centre: [f64; 3],
            mut stops: impl FnMut(CellPos, Slot, Tile) -> bool,
        ) -> Result<Option<Hit>, WorldError> {
            self.scene().overlap(hull, centre, &mut stops)
        }
    };
}

impl World {
    queries!();
}

impl WorldView {
    queries!();
}

impl Scene<'_> {
    /// The key y of the chunks in some columns that may show something.
    fn storeys(self, columns: Rect) -> Result<BTreeSet<i32>, WorldError> {
        let (size, mut found) = (self.contents.chunk_size(), BTreeSet::new());
        for stack in columns.stacks(size) {
            let patch = self.canvas.grid.key_of(stack.at(0));
            self.paint(&[patch])?;
            let painted = self.canvas.patch(patch).into_iter().flat_map(|patch| patch.overlay.chunks());
            let stored = self.in_stacks(&[stack]).into_iter().map(|(_, key)| key);
            found.extend(painted.chain(stored).filter(|key| stack == (*key).into()).map(|key| key.y));
        }
        Ok(found)
    }

    fn surface(
        self,
        [x, z]: [f64; 2],
        water: Water,
        stops: &mut dyn FnMut(CellPos, Slot, Tile) -> bool,
    ) -> Result<Option<Hit>, WorldError> {
        let (point, cell) =
            (DVec3::from(ShapeError::check_finite("a column", [x, 0.0, z])?), self.cell_size());
        let Some(column) = CellPos::containing((point / cell).into()) else { return Ok(None) };
        let (height, overhang) = (f64::from(self.contents.chunk_size().y()), self.overhang());
        // A stack may have gaps far longer than a ray, so each chunk gets a ray of its own.
        for y in self.storeys(Rect::single(column.into()).grown(overhang as u32))?.into_iter().rev() {
            let top = point.with_y(((f64::from(y) + 1.0) * height + overhang) * cell.y);
            let length = (height + 2.0 * overhang) * cell.y;
            if let Some(hit) = self.raycast([top, DVec3::NEG_Y], length, water, &mut *stops)? {
                return Ok(Some(Hit { distance: 0.0, ..hit }));
            }
        }
        Ok(None)
    }
}
