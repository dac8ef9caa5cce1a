//! Where a route begins or ends.

use super::NavError;
use super::block::{Block, BlockKey};
use super::blocks::Blocks;
use tilecraft_brush::Rect;
use tilecraft_grid::CellPos;

/// How far above a point the ground may lie that it is on.
const SUNK: f64 = 0.6;

/// A cell to stand in, or a point above the ground. Cells and points convert to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// The cell that the unit stands in: the one above a cube, or the one that holds a road, stairs or a floor. On smooth
    /// ground and curves it may be the cell above or below the surface.
    Cell(CellPos),
    /// A point in cells, which stands for the first place under it. The middle of cell 0 is 0.5.
    Point([f64; 3]),
}

impl From<CellPos> for Place {
    fn from(cell: CellPos) -> Self {
        Self::Cell(cell)
    }
}

impl From<[i32; 3]> for Place {
    fn from(cell: [i32; 3]) -> Self {
        Self::Cell(cell.into())
    }
}

impl From<[f64; 3]> for Place {
    fn from(point: [f64; 3]) -> Self {
        Self::Point(point)
    }
}

impl Place {
    /// Its cell. `shift` is how far the unit's middle is from that of its cell.
    pub(super) fn cell(self, shift: f64) -> Result<CellPos, NavError> {
        match self {
            Self::Cell(cell) => Ok(cell),
            Self::Point(point @ [x, y, z]) => {
                let cell = point
                    .iter()
                    .all(|v| v.is_finite())
                    .then(|| CellPos::containing([x - shift, y, z - shift]));
                cell.flatten().ok_or(NavError::NoCell(point))
            }
        }
    }

    fn height(self) -> f64 {
        match self {
            Self::Cell(cell) => cell.y.into(),
            Self::Point(point) => point[1],
        }
    }

    /// Its spot, in the block that has its `cell`.
    pub(super) fn spot_in(self, block: &Block, cell: CellPos) -> Option<u16> {
        let mut column = block.column(cell.x, cell.z);
        match self {
            Self::Cell(_) => block.find(cell).or_else(|| {
                column.find(|own| {
                    block.spot(*own).is_graded && (block.spot(*own).height() - self.height()).abs() < 1.1
                })
            }),
            // A point on its way up a step is in the column before it has the height.
            Self::Point([_, y, _]) => {
                let below = column.clone().rfind(|own| block.spot(*own).height() <= y + SUNK);
                below.or_else(|| column.find(|own| block.spot(*own).height() <= y + 1.1))
            }
        }
    }
}

impl Blocks {
    /// A unit of an even width stands on the corner between cells.
    pub(super) fn shift(&self) -> f64 {
        if self.unit.side().is_multiple_of(2) { 0.5 } else { 0.0 }
    }

    /// The cell of the spot at a place.
    pub(super) fn locate(&mut self, place: Place) -> Result<CellPos, NavError> {
        let cell = place.cell(self.shift())?;
        let block = self.get(BlockKey::of(cell.x, cell.z))?;
        match place.spot_in(block, cell) {
            Some(spot) => Ok(block.spot(spot).cell),
            None if !block.is_filled(cell.x, cell.z) => Err(NavError::Outside(cell)),
            None => {
                let heights = block.column(cell.x, cell.z).map(|own| block.spot(own).cell.y);
                Err(NavError::NoFooting { cell, nearest: heights.min_by_key(|y| y.abs_diff(cell.y)) })
            }
        }
    }

    /// The same for where a unit is now. If something has been built on a point, it begins from beside that.
    pub(super) fn locate_start(&mut self, place: Place) -> Result<CellPos, NavError> {
        match (self.locate(place), place) {
            (Err(error @ NavError::NoFooting { .. }), Place::Point(_)) => {
                self.nearest(place, 2 + self.unit.side())?.ok_or(error)
            }
            (found, _) => found,
        }
    }

    pub(super) fn nearest(&mut self, place: Place, radius: u32) -> Result<Option<CellPos>, NavError> {
        let (shift, cell) = (self.shift(), place.cell(self.shift())?);
        let [x, _, z] = match place {
            Place::Cell(cell) => cell.centre(),
            Place::Point(point) => point.map(|v| v - shift),
        };
        let mut best = (f64::from(radius) * f64::from(radius) + 1e-9, None);
        for key in BlockKey::all_in(Rect::single(cell.into()).grown(radius)) {
            let block = self.get(key)?;
            for spot in &block.spots[..block.count()] {
                let [own_x, _, own_z] = spot.cell.centre();
                let distance =
                    [own_x - x, spot.height() - place.height(), own_z - z].iter().map(|v| v * v).sum();
                if distance < best.0 {
                    best = (distance, Some(spot.cell));
                }
            }
        }
        Ok(best.1)
    }
}
