//! The base cubes, as far as they are in memory. Drags aim at these, as they hold still while brushes move.

use crate::space::{Ray, in_column};
use std::ops::ControlFlow::Continue;
use tilecraft::brush::Column;
use tilecraft::grid::{Collision, Kind, raycast_chunks};
use tilecraft::{CellBox, CellPos, MapRef, Slot, Tile, World};

pub(crate) struct Ground<'a> {
    world: &'a World,
    highest: i32,
}

/// The cube to make new ground of: the first of these names that is one, or else any.
pub(crate) fn soil(world: &World, names: &[&str]) -> Option<Tile> {
    let cubes = || world.kinds().iter().filter(|(_, kind)| kind.is_voxel());
    let named = names.iter().find_map(|name| cubes().find(|(_, kind)| kind.name == *name));
    named.or(cubes().next()).map(|(id, _)| id.into())
}

impl<'a> Ground<'a> {
    /// The ground that a cut above `cut` leaves.
    pub(crate) fn new(world: &'a World, cut: Option<i32>) -> Self {
        let highest = world.chunk_bounds().map_or(0, |bounds| bounds.max().y);
        Self { world, highest: highest.min(cut.unwrap_or(i32::MAX)) }
    }

    pub(crate) fn tile(&self, cell: CellPos) -> Option<Tile> {
        self.world.get(Slot::Body, cell).ok()?.copied()
    }

    fn first(&self, ray: Ray, reach: f64, counts: impl Fn(&Kind) -> bool) -> Option<(CellPos, f64)> {
        let stops = |cell: CellPos, tile: &Tile| {
            let kind = &self.world.kinds()[tile.kind()];
            cell.y <= self.highest && kind.is_voxel() && counts(kind)
        };
        let (size, contents) = (self.world.chunk_size(), self.world.contents());
        let chunks = |key| Continue(contents.loaded_chunk(Slot::Body, key).map(|chunk| &**chunk));
        let hit = raycast_chunks(size, ray.origin.into(), ray.direction.into(), reach, chunks, stops)?;
        Some((hit.cell, hit.distance))
    }

    fn highest_where(&self, column: Column, counts: impl Fn(&Kind) -> bool) -> Option<i32> {
        let (size, body) =
            (self.world.chunk_size(), self.world.contents().map_index(MapRef::Tiles(Slot::Body)));
        let mut keys =
            Vec::from_iter(body.keys_in(CellBox::new(column.at(i32::MIN), column.at(self.highest))));
        keys.sort_unstable_by_key(|key| std::cmp::Reverse(key.y));
        keys.into_iter().filter_map(|key| size.chunk_box(key)).find_map(|cells| {
            let origin = in_column(column, f64::from(cells.max().y) + 0.5);
            Some(self.first(Ray { origin, direction: -glam::DVec3::Y }, size.y().into(), &counts)?.0.y)
        })
    }

    /// The Y of a column's highest cube, water included.
    pub(crate) fn top(&self, column: Column) -> Option<i32> {
        self.highest_where(column, |_| true)
    }

    /// The Y of a column's highest cube that can be stood on.
    pub(crate) fn solid_top(&self, column: Column) -> Option<i32> {
        self.highest_where(column, |kind| kind.collision != Collision::None)
    }

    /// The first cube along a ray, and the point where it is met.
    pub(crate) fn meet(&self, ray: Ray) -> Option<(CellPos, glam::DVec3)> {
        self.first(ray, 4096.0, |_| true).map(|(cell, distance)| (cell, ray.at(distance)))
    }
}
