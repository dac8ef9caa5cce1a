//! What the pointer is at.

use crate::ground::Ground;
use crate::lock::Lock;
use crate::shown::Hits;
use crate::space::{Lens, Ray, Sheet, cell_at, shifted};
use glam::{DVec3, Vec2};
use tilecraft::brush::Column;
use tilecraft::grid::Face;
use tilecraft::{CellPos, Slot, World};

/// In cells. Ordinary chunks are shown at least this far around the camera's target.
const LEAST_SIGHT: f64 = 64.0;

/// The working level: where tools act when nothing is under the pointer, or always while it cuts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Level {
    pub(crate) y: i32,
    /// Whether all above it is hidden.
    pub(crate) cuts: bool,
}

impl Level {
    pub(crate) fn cut(self) -> Option<i32> {
        self.cuts.then_some(self.y)
    }
}

/// The mouse, in points from the view's top left corner, and the keys that change what it does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pointer {
    pub(crate) pixel: Vec2,
    pub(crate) ctrl: bool,
    pub(crate) shift: bool,
    /// In seconds.
    pub(crate) time: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Aim {
    pub(crate) pointer: Pointer,
    pub(crate) lens: Lens,
    pub(crate) ray: Ray,
    pub(crate) hits: Hits,
    pub(crate) level: Level,
    /// The axis that a drag keeps to.
    pub(crate) lock: Lock,
}

/// A cell to act on, and the point and face by which the pointer came to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub(crate) cell: CellPos,
    pub(crate) point: DVec3,
    pub(crate) face: Face,
}

impl Spot {
    /// The layer that a drag from here stays in.
    pub(crate) fn sheet(self) -> Sheet {
        Sheet::through(self.cell, self.point, self.face.axis())
    }

    pub(crate) fn level_sheet(self) -> Sheet {
        Sheet::through(self.cell, self.point, 1)
    }
}

impl Aim {
    /// In a side view, the cell of the slice that is under the pointer.
    fn in_slice(&self) -> Option<Spot> {
        let slice = self.lens.slice()?;
        let (cell, point) = slice.sheet().meet(self.ray)?;
        Some(Spot { cell, point, face: Face::on_axis(slice.axis, slice.sign < 0.0) })
    }

    /// The point of the land beyond sight that is under the pointer, unless that is also at the working level close by.
    pub(crate) fn far(&self) -> Option<DVec3> {
        let target = DVec3::from(self.lens.camera.target) / self.lens.cell;
        let level = self.ray.meets_plane(1, self.level.y.into());
        let is_near = level.is_some_and(|point| (point - target).with_y(0.0).length() < LEAST_SIGHT);
        self.hits.far.filter(|_| !is_near && self.lens.slice().is_none())
    }

    fn on_level(&self) -> Option<Spot> {
        if self.lens.slice().is_some() {
            return self.in_slice();
        }
        if let Some(point) = self.far() {
            return Some(Spot { cell: cell_at(point), point, face: Face::PosY });
        }
        let point = self.ray.meets_plane(1, self.level.y.into())?;
        Some(Spot { cell: Column::from(cell_at(point)).at(self.level.y), point, face: Face::PosY })
    }

    /// The cell of the cube or floor under the pointer.
    pub(crate) fn filled(&self) -> Option<Spot> {
        let surface = self.hits.surface.map(|hit| Spot { cell: hit.cell, point: hit.point, face: hit.face });
        surface.or_else(|| self.on_level())
    }

    /// The cell of the road piece, tree or other model under the pointer, which stands on the surface.
    pub(crate) fn piece(&self) -> Option<Spot> {
        let hit = self.hits.tile.filter(|hit| hit.slot == Slot::Body && Some(*hit) != self.hits.surface)?;
        Some(Spot { cell: hit.cell, point: hit.point, face: Face::PosY })
    }

    /// The cell in which something new would go: against the surface, in the level that cuts, or in the slice.
    pub(crate) fn free(&self) -> Option<Spot> {
        let surface = self.hits.surface.filter(|_| self.lens.slice().is_none());
        let Some(hit) = surface.filter(|hit| !self.level.cuts || hit.cell.y == self.level.y) else {
            return self.on_level();
        };
        if self.level.cuts && hit.face.axis() != 1 && hit.slot == Slot::Body {
            return Some(Spot {
                cell: shifted(hit.cell, hit.face.normal()),
                point: hit.point,
                face: Face::PosY,
            });
        }
        let is_inside = self.level.cuts || hit.slot == Slot::Floor;
        let (cell, face) =
            if is_inside { (hit.cell, Face::PosY) } else { (shifted(hit.cell, hit.face.normal()), hit.face) };
        Some(Spot { cell, point: hit.point, face })
    }

    /// The column under the pointer at the height `y`.
    pub(crate) fn column_at(&self, y: i32) -> Option<Column> {
        let in_slice = self.in_slice().map(|spot| spot.point);
        Some(cell_at(in_slice.or_else(|| self.ray.meets_plane(1, y.into()))?).into())
    }

    /// The cell just above the ground under the pointer.
    pub(crate) fn above_ground(&self, world: &World) -> Option<CellPos> {
        let ground = Ground::new(world, self.level.cut());
        match self.in_slice().map(|spot| Column::from(spot.cell)) {
            Some(column) => Some(column.at(ground.height(column)?.ceil() as i32)),
            None => Some(shifted(ground.meet(self.ray)?, [0, 1, 0])),
        }
    }

    /// The column that a brush is dragged to: at its own height if that is `fixed`, and else on the ground,
    /// or at `fallback` beyond the ground's edge.
    pub(crate) fn brush_column(&self, world: &World, fixed: Option<i32>, fallback: i32) -> Option<Column> {
        let on_ground = || fixed.is_none().then(|| self.above_ground(world)).flatten().map(Column::from);
        on_ground().or_else(|| self.column_at(fixed.unwrap_or(fallback)))
    }
}
