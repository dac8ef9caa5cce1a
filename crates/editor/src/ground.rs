//! The base cubes, as far as they are in memory. Drags aim at these, as they hold still while brushes move.

use crate::space::{Ray, in_column};
use tilecraft::brush::Column;
use tilecraft::grid::{Collision, Kind, Map};
use tilecraft::{CellPos, Slot, Tile, World};

pub(crate) struct Ground<'a> {
    world: &'a World,
    cells: &'a Map<Tile>,
    lowest: i32,
    highest: i32,
}

/// The cube to make new ground of: the first of these names that is one, or else any.
pub(crate) fn soil(world: &World, names: &[&str]) -> Option<Tile> {
    let cubes = || world.kinds().iter().filter(|(_, kind)| kind.cube().is_some());
    let named = names.iter().find_map(|name| cubes().find(|(_, kind)| kind.name == *name));
    named.or(cubes().next()).map(|(id, _)| id.into())
}

impl<'a> Ground<'a> {
    /// The ground that a cut above `cut` leaves.
    pub(crate) fn new(world: &'a World, cut: Option<i32>) -> Self {
        let (lowest, highest) =
            world.chunk_bounds().map_or((0, 0), |bounds| (bounds.min().y, bounds.max().y));
        let cells = world.loaded_map(Slot::Body).expect("every world has a body");
        Self { world, cells, lowest, highest: highest.min(cut.unwrap_or(i32::MAX)) }
    }

    pub(crate) fn tile(&self, cell: CellPos) -> Option<Tile> {
        self.cells.get(cell).copied()
    }

    fn first(&self, ray: Ray, reach: f64, counts: impl Fn(&Kind) -> bool) -> Option<(CellPos, f64)> {
        let stops = |cell: CellPos, tile: &Tile| {
            let kind = &self.world.kinds()[tile.kind()];
            cell.y <= self.highest && kind.cube().is_some() && counts(kind)
        };
        let hit = self.cells.raycast_where(ray.origin.into(), ray.direction.into(), reach, stops)?;
        Some((hit.cell, hit.distance))
    }

    fn highest_where(&self, column: Column, counts: impl Fn(&Kind) -> bool) -> Option<i32> {
        let down =
            Ray { origin: in_column(column, f64::from(self.highest) + 0.5), direction: -glam::DVec3::Y };
        let depth = f64::from(self.highest) - f64::from(self.lowest) + 1.0;
        Some(self.first(down, depth, counts)?.0.y)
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
