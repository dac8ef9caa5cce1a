//! Where a step leads, and what holds a walker up.

use super::shape::{HIGHEST_LIP, HIGHEST_STEP, Shape, TOP_OF_SLOPE, is_passable};
use super::tiles::{Found, Tiles};
use super::{Door, Facing, Obstacle, Style};
use tilecraft_grid::{CellPos, Face, Slot};
use tilecraft_world::WorldError;

/// How many cells down a drop is measured.
const DEEPEST_LOOK: u32 = 256;

/// A cell that a walker is in, and what it finds there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Footing {
    pub(super) cell: CellPos,
    /// Never [`Shape::Solid`], and [`Shape::Empty`] only in the air.
    pub(super) shape: Shape,
}

impl Footing {
    pub(super) fn feet(self) -> [f64; 3] {
        let [x, _, z] = self.cell.centre();
        [x, f64::from(self.cell.y) + self.shape.height(), z]
    }

    fn edge(self, side: Facing) -> f64 {
        f64::from(self.cell.y) + self.shape.height_towards(side)
    }

    /// The cell from which its side is reached: the one above, at the top of stairs.
    pub(super) fn exit(self, side: Facing) -> CellPos {
        let above = self.cell.neighbour(Face::PosY);
        above.filter(|_| self.shape.height_towards(side) > TOP_OF_SLOPE).unwrap_or(self.cell)
    }
}

/// A step that can be taken.
pub(super) struct Step {
    pub(super) to: Footing,
    /// The height of the feet on the border between the cells.
    pub(super) sill: f64,
}

/// Why a step is not taken.
pub(super) enum Stop {
    Blocked(Obstacle),
    World(WorldError),
}

impl From<WorldError> for Stop {
    fn from(error: WorldError) -> Self {
        Self::World(error)
    }
}

impl Tiles<'_> {
    /// What is most in the way in a cell.
    fn contents(&mut self, cell: CellPos) -> Result<(Shape, Option<Found>), WorldError> {
        let mut most = (Shape::Empty, None);
        for found in
            [self.covering(Slot::Body, cell)?, self.covering(Slot::Prop, cell)?].into_iter().flatten()
        {
            let away = [cell.x - found.cell.x, cell.y - found.cell.y, cell.z - found.cell.z];
            let shape = Shape::of(&self.world.view(), found.tile, away);
            if shape.outranks(most.0) {
                most = (shape, Some(found));
            }
        }
        Ok(most)
    }

    /// The wall, floor or ceiling that closes a face of a cell.
    pub(super) fn barrier(&mut self, cell: CellPos, face: Face) -> Result<Option<Found>, WorldError> {
        Ok(self.on_face(cell, face)?.into_iter().find(|found| !is_passable(self.kind(found.tile))))
    }

    fn blocked_by(&self, found: Option<Found>) -> Stop {
        Stop::Blocked(found.map_or(Obstacle::Ledge, |found @ Found { cell, slot, tile }| {
            let door = Door::of(self.world, found).filter(|door| !door.is_open);
            door.map_or(Obstacle::Tile { cell, slot, tile }, Obstacle::Door)
        }))
    }

    /// The next cell, if no wall, floor or ceiling lies between.
    fn pass(&mut self, cell: CellPos, face: Face) -> Result<CellPos, Stop> {
        match (self.barrier(cell, face)?, cell.neighbour(face)) {
            (None, Some(next)) => Ok(next),
            (barrier, _) => Err(self.blocked_by(barrier)),
        }
    }

    /// The cell above, if there is room in it.
    fn rise(&mut self, cell: CellPos) -> Result<CellPos, Stop> {
        let above = self.pass(cell, Face::PosY)?;
        match self.contents(above)? {
            (Shape::Empty, _) => Ok(above),
            (_, found) => Err(self.blocked_by(found)),
        }
    }

    /// What a walker in `cell` stands on. One that has been built into a solid stands on the cell's bottom.
    pub(super) fn footing(&mut self, cell: CellPos) -> Result<Footing, WorldError> {
        let shape = match (self.contents(cell)?.0, cell.neighbour(Face::NegY)) {
            (Shape::Empty, Some(below))
                if self.barrier(cell, Face::NegY)?.is_none() && self.contents(below)?.0 != Shape::Solid =>
            {
                Shape::Empty
            }
            (Shape::Empty | Shape::Solid, _) => Shape::Level(0.0),
            (surface, _) => surface,
        };
        Ok(Footing { cell, shape })
    }

    /// A tile in or under a cell that the walker keeps out of. What is under a floor or a bridge is not met.
    fn avoided(&mut self, cell: CellPos, style: &Style) -> Result<Option<Found>, WorldError> {
        let mut met = self.covering(Slot::Body, cell)?;
        met.extend(self.covering(Slot::Prop, cell)?);
        met.extend(self.covering(Slot::Floor, cell)?);
        if let Some(below) = cell.neighbour(Face::NegY)
            && self.contents(cell)?.0 == Shape::Empty
            && self.barrier(cell, Face::NegY)?.is_none()
        {
            met.extend(self.covering(Slot::Body, below)?);
        }
        Ok(met.into_iter().find(|found| style.avoids.iter().any(|tag| self.kind(found.tile).has_tag(tag))))
    }

    pub(super) fn step(&mut self, from: Footing, towards: Facing, style: &Style) -> Result<Step, Stop> {
        let (leaving, back) = (from.edge(towards), towards.turned(2));
        let exit = if from.exit(towards) == from.cell { from.cell } else { self.rise(from.cell)? };
        let mut cell = self.pass(exit, towards.face())?;
        let (mut shape, found) = self.contents(cell)?;
        let allowed = if matches!(shape, Shape::Slope { .. }) { HIGHEST_LIP } else { HIGHEST_STEP };
        if shape == Shape::Solid
            && style.climbs
            && let Some(top) = self.climb(exit, towards, found)?
        {
            (cell, shape) = (top, Shape::Empty);
        } else if shape == Shape::Solid || (Footing { cell, shape }).edge(back) - leaving > allowed {
            return Err(self.blocked_by(found));
        }

        let mut to = self.footing(cell)?;
        // The head of stairs, or a slab, is in the cell below the one that is stepped into.
        if let (Shape::Empty, Shape::Empty, Some(below)) = (shape, to.shape, cell.neighbour(Face::NegY)) {
            let lower = self.footing(below)?;
            if lower.shape != Shape::Empty && (style.climbs || leaving - lower.edge(back) <= HIGHEST_STEP) {
                to = lower;
            }
        }
        if let Some(found) = self.avoided(to.cell, style)?
            && self.avoided(from.cell, style)?.is_none()
        {
            return Err(self.blocked_by(Some(found)));
        }
        if let Some(most) = style.max_drop
            && self.drops_further(to, most)?
        {
            return Err(Stop::Blocked(Obstacle::Ledge));
        }
        Ok(Step { to, sill: leaving.max(to.edge(back)) })
    }

    /// The cell on top of the solid ahead, if that is a cube and there is room to get there.
    fn climb(
        &mut self,
        from: CellPos,
        towards: Facing,
        solid: Option<Found>,
    ) -> Result<Option<CellPos>, WorldError> {
        if solid.is_none_or(|found| !self.kind(found.tile).is_voxel()) {
            return Ok(None);
        }
        match self.rise(from).and_then(|above| self.pass(above, towards.face())) {
            Ok(top) => Ok(matches!(self.contents(top)?.0, Shape::Empty | Shape::Level(_)).then_some(top)),
            Err(Stop::Blocked(_)) => Ok(None),
            Err(Stop::World(error)) => Err(error),
        }
    }

    fn drops_further(&mut self, mut at: Footing, most: u32) -> Result<bool, WorldError> {
        for _ in 0..most.min(DEEPEST_LOOK) {
            match at.cell.neighbour(Face::NegY) {
                Some(below) if at.shape == Shape::Empty => at = self.footing(below)?,
                _ => break,
            }
        }
        Ok(at.shape == Shape::Empty)
    }
}
