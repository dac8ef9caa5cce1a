//! Changing what a player sees, whoever made that.

use crate::occupancy::footprint;
use crate::{Hit, Occupant, Premise, Transaction, World, WorldError};
use tilecraft_brush::{Effect, Rect};
use tilecraft_grid::{CellBox, CellPos, Face, Orientation, Slot, Tile};

/// How many cells from a hit a tile may be put, to find room.
const MOST_STEPS: usize = 2;

impl World {
    /// The transaction after which a slot shows `tile`, or with `None` nothing, and all else is seen as it was.
    ///
    /// It writes to the base where that is enough. Where a brush decides the slot, or would answer the change, as a road
    /// does when its ground goes, it makes a [pin](tilecraft_brush::BrushEdit::pin). Either way the brushes stay editable.
    ///
    /// # Errors
    /// If a chunk within the reach of the brushes there is not loaded or is damaged.
    pub fn showing(
        &mut self,
        cell: impl Into<CellPos>,
        slot: Slot,
        tile: Option<Tile>,
    ) -> Result<Transaction, WorldError> {
        let cell = cell.into();
        self.require_columns(&[Rect::single(cell.into())])?;
        let (why, seen) = (self.explain(cell)?, self.assuming(Premise::Seen(cell))?);
        if why.tile(slot) == tile {
            return Ok(seen);
        }
        let own = tile.and_then(|tile| footprint(self.kinds(), cell, tile)).unwrap_or(CellBox::single(cell));
        let suffices = |world: &Self, edit: &Transaction| {
            let preview = match world.preview(edit) {
                Err(WorldError::TooLargeToPreview) => return Ok(false),
                preview => preview?,
            };
            // What grew in its place makes way.
            let is_meant = |&(at, occupant): &(CellPos, Occupant)| match occupant {
                Occupant::Tile(other, _) => (at, other) == (cell, slot),
                Occupant::Loose(_) => tile.is_some() && own.contains(at),
            };
            let is_all = preview.added.iter().chain(&preview.removed).all(is_meant);
            Ok::<_, WorldError>(is_all && preview.view.composed(slot, cell)? == tile)
        };
        let writers = why.reasons.iter().filter(|reason| match reason.effect {
            Effect::Wrote { slot: own, .. } => own == slot,
            Effect::Failed(_) => slot == Slot::Body,
            _ => false,
        });
        let simple = match writers.map(|reason| reason.brush.is_none()).next_back() {
            None => Some(Transaction::new().put(slot, [(cell, tile)])),
            Some(true) => self.describing(|edit| edit.unpin(cell)).ok().map(|own| own.0),
            Some(false) => None,
        };
        Ok(seen.then(match simple {
            Some(edit) if suffices(self, &edit)? => edit,
            _ => self.describing(|edit| edit.pin(cell, slot, tile))?.0,
        }))
    }

    /// The transaction that takes away the tile or the loose instance that a ray hit, as [`showing`](Self::showing) does.
    ///
    /// # Errors
    /// As for `showing`, or if the cell no longer shows what was hit.
    pub fn digging(&mut self, hit: &Hit) -> Result<Transaction, WorldError> {
        match hit.loose {
            Some(loose) if self.loose(hit.cell)?.contains(&loose) => self.erasing_loose(hit.cell, &[loose]),
            None if self.composed(hit.slot, hit.cell)? == Some(hit.tile) => {
                self.showing(hit.cell, hit.slot, None)
            }
            _ => Err(WorldError::Outdated(format!("cell {}", hit.cell))),
        }
    }

    /// The transaction that puts a tile against what a ray hit, as [`showing`](Self::showing) does. A wall stands on the
    /// nearest side of that cell.
    ///
    /// # Errors
    /// As for `showing`, or if it does not [fit](Self::obstacles) there.
    pub fn placing(&mut self, hit: &Hit, tile: Tile) -> Result<Transaction, WorldError> {
        let (cell, slot, tile) = self.place_for(hit, tile)?;
        self.showing(cell, slot, Some(tile))
    }

    fn place_for(&self, hit: &Hit, tile: Tile) -> Result<(CellPos, Slot, Tile), WorldError> {
        let kind = self.kinds().get(tile.kind()).ok_or(crate::CellError::ForeignKind(tile.kind()))?;
        let size = self.scene().cell_size();
        let (normal, on) = (glam::DVec3::from(hit.normal), glam::DVec3::from(hit.position) / size);
        let (out, point) = (hit.face, on + normal / 64.0);
        let within = point - point.floor() - 0.5;
        let side = if within.x.abs() > within.z.abs() {
            Face::on_axis(0, within.x > 0.0)
        } else {
            Face::on_axis(2, within.z > 0.0)
        };
        let cells =
            std::iter::successors(CellPos::containing(point.into()), |cell| cell.offset(out.normal()));
        let mut first = None;
        for (step, cell) in cells.take(MOST_STEPS).enumerate() {
            let (at, slot) = match kind.slot {
                Slot::WallX | Slot::WallZ => Slot::on_face(cell, side).unwrap_or((cell, kind.slot)),
                slot => (cell, slot),
            };
            let turned = tile.turned(Orientation::turn_y(
                i32::from(slot == Slot::WallX) - i32::from(kind.slot == Slot::WallX),
            ));
            // Ground that only partly fills its cell leaves no room there for a wall or a floor either.
            let is_buried =
                step == 0 && self.composed(Slot::Body, cell)?.is_some_and(|own| self.kinds().is_smooth(own));
            match self.obstacles(at, slot, turned)?.first() {
                _ if is_buried => {}
                None => return Ok((at, slot, turned)),
                // It goes on past the thing that was hit, and past nothing else.
                Some(piece) if first.replace(*piece).is_none() && piece.cells.contains(hit.cell) => {}
                Some(_) => break,
            }
        }
        let (other, at) = first.map_or((hit.tile, hit.cell), |piece| (piece.occupant.tile(), piece.cell));
        let other = self.kinds().get(other.kind()).map_or_else(String::new, |own| own.name.clone());
        Err(WorldError::NoRoom { kind: kind.name.clone(), other, at })
    }
}
