//! What takes up a cell, and whether there is room for more.

use crate::compose::Scene;
use crate::{ComposedChunk, Occupant, WorldError};
use tilecraft_grid::{CellBox, CellPos, Collision, KindTable, LocalPos, Slot, Tile};

/// A tile or a loose instance, with the cells that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece {
    /// The cell that holds it.
    pub cell: CellPos,
    /// What it is.
    pub occupant: Occupant,
    /// Its footprint, which has `cell` in a corner.
    pub cells: CellBox,
}

impl Occupant {
    /// Its tile.
    pub fn tile(self) -> Tile {
        match self {
            Self::Tile(_, tile) => tile,
            Self::Loose(loose) => loose.tile(),
        }
    }
}

/// The cells that a tile takes, unless they reach past the end of space.
pub(crate) fn footprint(kinds: &KindTable, cell: CellPos, tile: Tile) -> Option<CellBox> {
    kinds.get(tile.kind()).map_or(Some(CellBox::single(cell)), |kind| kind.cells_at(cell, tile.orientation()))
}

impl ComposedChunk {
    /// Its tiles and loose instances that take several cells.
    fn large(&self, kinds: &KindTable) -> Vec<(LocalPos, Occupant)> {
        let is_large = |tile: Tile| kinds.get(tile.kind()).is_some_and(|kind| kind.footprint != [1; 3]);
        let tiles = self.tiles_where(|_, tile| is_large(tile)).into_iter();
        let loose = self.loose().iter().filter(|own| own.1.bend().is_none() && is_large(own.1.tile()));
        let tiles = tiles.map(|((pos, slot), tile)| (pos, Occupant::Tile(slot, tile)));
        tiles.chain(loose.map(|&(pos, loose)| (pos, Occupant::Loose(loose)))).collect()
    }
}

impl Scene<'_> {
    /// All that takes up any cell of a small box, by cell.
    pub(crate) fn pieces_in(self, area: CellBox) -> Result<Vec<Piece>, WorldError> {
        let (size, kinds, mut found) = (self.contents.chunk_size(), &**self.contents.kinds(), Vec::new());
        for key in size.keys_in(area.grown([self.canvas.reach; 3])) {
            let seen = self.seen(key)?;
            let large = seen.large.get_or_init(|| seen.tiles.large(kinds));
            let inside = size.clip(key, area).into_iter().flat_map(|part| part.iter()).flat_map(|pos| {
                let tiles = Slot::ALL
                    .into_iter()
                    .filter_map(move |slot| Some(Occupant::Tile(slot, seen.tiles.tile(slot, pos)?)));
                tiles.chain(seen.tiles.loose_at(pos).map(Occupant::Loose)).map(move |own| (pos, own))
            });
            let piece = |(pos, occupant): (LocalPos, Occupant)| {
                let cell = size.join(key, pos)?;
                let is_bent = matches!(occupant, Occupant::Loose(own) if own.bend().is_some());
                let cells = footprint(kinds, cell, occupant.tile())
                    .filter(|_| !is_bent)
                    .unwrap_or(CellBox::single(cell));
                cells.intersection(area).map(|_| Piece { cell, occupant, cells })
            };
            found.extend(inside.chain(large.iter().copied()).filter_map(piece));
        }
        found.sort_unstable_by_key(|own| (own.cell, own.occupant));
        found.dedup();
        Ok(found)
    }

    pub(crate) fn obstacles(self, cell: CellPos, slot: Slot, tile: Tile) -> Result<Vec<Piece>, WorldError> {
        let kinds = &**self.contents.kinds();
        let kind = kinds.get(tile.kind()).ok_or(crate::CellError::ForeignKind(tile.kind()))?;
        let beyond = || tilecraft_grid::EditError::OutOfSpace { area: CellBox::single(cell), to: cell };
        let cells = footprint(kinds, cell, tile).ok_or_else(beyond)?;
        let stands = matches!(slot, Slot::Body | Slot::Prop);
        let hinders = |piece: &Piece| {
            let Some(other) = kinds.get(piece.occupant.tile().kind()) else { return true };
            let is_solid = other.collision != Collision::None;
            // A wall or a floor on the rim of the footprint leaves it whole.
            let divides = |axis: usize, lowest: i32| stands && piece.cells.min().to_array()[axis] > lowest;
            match piece.occupant {
                Occupant::Tile(Slot::Body, _) if crate::collide::is_water(other) && !is_solid => {
                    stands && !kind.is_voxel()
                }
                Occupant::Tile(own, _) if own == slot => true,
                Occupant::Tile(Slot::Body, _) => {
                    slot == Slot::Prop
                        && is_solid
                        && (other.is_voxel() || other.collision == Collision::Box || piece.cells.volume() > 1)
                }
                Occupant::Tile(Slot::WallX, _) => divides(0, cells.min().x),
                Occupant::Tile(Slot::Floor, _) => divides(1, cells.min().y),
                Occupant::Tile(Slot::WallZ, _) => divides(2, cells.min().z),
                Occupant::Tile(Slot::Ceiling, _) => stands && piece.cells.max().y < cells.max().y,
                Occupant::Tile(..) => slot == Slot::Body && is_solid,
                Occupant::Loose(own) => stands && is_solid && own.bend().is_none(),
            }
        };
        let mut pieces = self.pieces_in(cells)?;
        pieces.retain(hinders);
        Ok(pieces)
    }
}
