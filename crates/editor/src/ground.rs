//! The base ground with its hills and plateaus, as far as it is in memory. Drags aim at this, as it holds still while other brushes move.

use crate::space::{Ray, cell_at, in_column, low_corner};
use glam::DVec3;
use std::ops::ControlFlow::Continue;
use tilecraft::brush::{Column, Rect, Style};
use tilecraft::grid::{Collision, Fill, Kind, raycast_chunks};
use tilecraft::{CellBox, CellPos, MapRef, Slot, Tile, World};

/// How far away ground can be aimed at, in cells.
const REACH: f64 = 4096.0;

pub(crate) struct Ground<'a> {
    world: &'a World,
    highest: i32,
    cut: i32,
}

/// The cube to make new ground of: the first of these names that is one, or else any.
pub(crate) fn soil(world: &World, names: &[&str]) -> Option<Tile> {
    let cubes = || world.kinds().iter().filter(|(_, kind)| kind.is_voxel());
    let named = names.iter().find_map(|name| cubes().find(|(_, kind)| kind.name == *name));
    named.or(cubes().next()).map(|(id, _)| id.into())
}

/// Whether the areas of a style are a part of the ground.
pub(crate) fn is_landform(style: Option<&Style>) -> bool {
    matches!(style, Some(Style::Hill(_) | Style::Corners(_)))
}

impl<'a> Ground<'a> {
    /// The ground that a cut above `cut` leaves.
    pub(crate) fn new(world: &'a World, cut: Option<i32>) -> Self {
        let highest = world.chunk_bounds().map_or(0, |bounds| bounds.max().y);
        let cut = cut.unwrap_or(i32::MAX);
        Self { world, highest: highest.min(cut), cut }
    }

    pub(crate) fn tile(&self, cell: CellPos) -> Option<Tile> {
        self.world.get(Slot::Body, cell).ok()?.copied()
    }

    pub(crate) fn is_smooth(&self, tile: Tile) -> bool {
        self.world.kinds()[tile.kind()].is_smooth()
    }

    /// How much of its cell a tile fills.
    fn share(&self, tile: Tile) -> f64 {
        if self.is_smooth(tile) { f64::from(tile.fill().steps()) / f64::from(Fill::STEPS) } else { 1.0 }
    }

    /// How far the hills raise the column whose top is this cell.
    fn rise(&self, top: CellPos) -> f64 {
        self.world.brushes().rise_at(top.into(), self.tile(top).is_some_and(|tile| self.is_smooth(tile)))
    }

    /// The height at which the top cell of a column is seen to end.
    pub(crate) fn height_of(&self, top: CellPos) -> f64 {
        f64::from(top.y) + self.tile(top).map_or(1.0, |tile| self.share(tile)) + self.rise(top)
    }

    /// That of a column, water included.
    pub(crate) fn height(&self, column: Column) -> Option<f64> {
        let base = self.top(column).map(|top| self.height_of(column.at(top)));
        let plateau = self.plateau_top(column).map(|top| f64::from(top) + 1.0);
        Some(base.into_iter().chain(plateau).reduce(f64::max)?.min(f64::from(self.cut) + 1.0))
    }

    /// The Y of the highest ground that a plateau has in a column.
    pub(crate) fn plateau_top(&self, column: Column) -> Option<i32> {
        let (world, brushes) = (self.world, self.world.brushes());
        let tops = brushes.parts(Rect::single(column)).filter_map(|part| {
            let area = part
                .brush()
                .filter(|own| own.is_enabled() && own.shape().is_some_and(|own| own.contains(column)))?;
            let Style::Corners(style) = world.tileset().styles().get(area.style())? else { return None };
            let low = brushes.level_of(area, world.contents())?;
            let high = low.saturating_add_unsigned(area.storeys().unwrap_or(style.storeys));
            // A terrace is lower than the top, and a mask may leave the column out.
            (low..high).rev().filter(|y| *y <= self.cut).find(|y| {
                let tile = world.composed(Slot::Body, column.at(*y)).ok().flatten();
                tile.map(|tile| &world.kinds()[tile.kind()])
                    .is_some_and(|own| own.is_voxel() || own.has_tag("ground"))
            })
        });
        tops.max()
    }

    fn first(&self, ray: Ray, reach: f64, counts: impl Fn(CellPos, Tile) -> bool) -> Option<(CellPos, f64)> {
        let stops = |cell: CellPos, tile: &Tile| {
            cell.y <= self.highest && self.world.kinds()[tile.kind()].is_voxel() && counts(cell, *tile)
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
        let counts = |_, tile: Tile| counts(&self.world.kinds()[tile.kind()]);
        keys.sort_unstable_by_key(|key| std::cmp::Reverse(key.y));
        keys.into_iter().filter_map(|key| size.chunk_box(key)).find_map(|cells| {
            let origin = in_column(column, f64::from(cells.max().y) + 0.5);
            Some(self.first(Ray { origin, direction: -DVec3::Y }, size.y().into(), counts)?.0.y)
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

    /// The cell in which a ray is seen to meet the ground.
    pub(crate) fn meet(&self, ray: Ray) -> Option<CellPos> {
        let is_hilly = |cell: CellPos| self.world.brushes().rise_at(cell.into(), true) != 0.0;
        let is_met = |cell: CellPos, tile: Tile| {
            let filled = [low_corner(cell), low_corner(cell) + DVec3::new(1.0, self.share(tile), 1.0)];
            !is_hilly(cell) && (self.share(tile) == 1.0 || ray.meets_box(filled).is_some())
        };
        let level = self.first(ray, REACH, is_met);
        let steps =
            (0..(2.0 * level.map_or(REACH, |own| own.1)) as u32).map(|step| ray.at(f64::from(step) / 2.0));
        let passed = Rect::new(cell_at(ray.origin), cell_at(ray.at(level.map_or(REACH, |own| own.1))));
        let has_plateaus = self
            .world
            .brushes()
            .parts(passed)
            .filter_map(|part| part.brush())
            .any(|own| matches!(self.world.tileset().styles().get(own.style()), Some(Style::Corners(_))));
        let is_raised =
            |cell: CellPos| is_hilly(cell) || has_plateaus && self.plateau_top(cell.into()).is_some();
        let on_hill = steps.filter(|point| is_raised(cell_at(*point))).find_map(|point| {
            let column = Column::from(cell_at(point));
            self.height(column).filter(|y| point.y <= *y).map(|y| column.at(y.ceil() as i32 - 1))
        });
        on_hill.or(level.map(|own| own.0))
    }
}
