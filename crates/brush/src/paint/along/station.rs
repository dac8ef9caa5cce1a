//! The marks that painters leave along their lines, for the dressing of a later rank to find.

use super::super::earthworks::Op;
use super::super::{Canvas, Plan};
use crate::rules::{AlongRule, Painting, Places, Role, StyleId, StyleRules, Way};
use crate::space::{Dir, Links};
use crate::{Brush, Column, Place, Rect};
use rustc_hash::FxHashSet;
use tilecraft_grid::{CellPos, Slot, Tile};
use tilecraft_morsels::ObjectId;

/// What a line is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Footing {
    /// Nothing: it is drawn on the ground.
    Ground,
    /// A piece in the body slot of the station's cell.
    Piece,
    /// Water, some way beneath the station.
    Water,
    /// The floor and walls of a room.
    Room,
}

/// The middle or one side of a cell on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Station {
    /// The height at which things stand.
    pub(crate) y: i32,
    /// Whether it is the side that `dir` points to, with the outside beyond it.
    pub(crate) is_side: bool,
    /// For the middle, where the +Z of its piece points. A corner has the outside toward that piece's -X and -Z.
    pub(crate) dir: Dir,
    pub(crate) places: Places,
    pub(crate) footing: Footing,
    /// The ways that a path was drawn through it.
    pub(crate) headings: Links,
    /// Rhythms are counted from here.
    pub(crate) origin: Column,
    /// How many storeys lie below it, and how many above.
    pub(crate) storey: [u32; 2],
    /// How far its surface lies above the bottom of the cell, in `Loose::CELL`ths.
    pub(crate) lift: i32,
    /// The side of a corner piece.
    pub(crate) size: u32,
    /// On a curve.
    pub(crate) kerb: Option<super::Kerb>,
}

impl Station {
    pub(crate) fn middle(y: i32, dir: Dir, place: Place, footing: Footing) -> Self {
        let (places, headings, origin) = (Places::of(place), Links::NONE, Column::default());
        Self {
            y,
            is_side: false,
            dir,
            places,
            footing,
            headings,
            origin,
            storey: [0; 2],
            lift: 0,
            size: 1,
            kerb: None,
        }
    }

    pub(crate) fn side(y: i32, out: Dir, place: Place, footing: Footing) -> Self {
        Self { is_side: true, ..Self::middle(y, out, place, footing) }
    }

    /// The stations of one cell of an area. `is_inside` is asked about the offsets of its eight neighbours.
    pub(crate) fn of_area(
        y: i32,
        footing: Footing,
        is_inside: impl Fn(i32, i32) -> bool,
    ) -> impl Iterator<Item = Self> {
        let is_outside = |dir: Dir, [dx, dz]: [i32; 2]| {
            let [dx, _, dz] = dir.orientation().apply([dx, 0, dz]);
            !is_inside(dx, dz)
        };
        let around = Dir::ALL.map(|dir| {
            let side = is_outside(dir, [0, 1]).then(|| Self::side(y, dir, Place::Straight, footing));
            let corner = match [[0, -1], [-1, 0], [-1, -1]].map(|offset| is_outside(dir, offset)) {
                [true, true, _] => Some(Place::Corner),
                [false, false, true] => Some(Place::Inner),
                _ => None,
            };
            [side, corner.map(|place| Self::middle(y, dir, place, footing))]
        });
        around.into_iter().flatten().flatten().chain([Self::middle(y, Dir::POS_Z, Place::Floor, footing)])
    }

    pub(super) fn is_wall(&self) -> bool {
        self.is_side && self.footing == Footing::Room
    }

    /// Where the tile lies that it belongs to, if it has one.
    fn holder(&self, column: Column) -> Option<(Slot, CellPos)> {
        match self.footing {
            Footing::Piece => Some((Slot::Body, column.at(self.y))),
            Footing::Room if self.is_side => Some(wall_of(column.at(self.y), self.dir)),
            Footing::Room => Some((Slot::Floor, column.at(self.y))),
            Footing::Ground | Footing::Water => None,
        }
    }
}

/// The slot and the cell that hold the wall on one side of `cell`.
pub(super) fn wall_of(cell: CellPos, side: Dir) -> (Slot, CellPos) {
    let (column, next) = (Column::from(cell), side.step(cell.into(), 1));
    (if next.x == column.x { Slot::WallZ } else { Slot::WallX }, column.max(next).at(cell.y))
}

/// A station on the canvas.
#[derive(Clone, Copy)]
pub(super) struct Stand<'a> {
    pub(super) column: Column,
    pub(super) station: Station,
    pub(super) brush: &'a Brush,
    pub(super) edge: Option<ObjectId>,
    pub(super) dressing: &'a StyleRules,
    /// What its holder had, unless that is a wall.
    tile: Option<Tile>,
}

impl<'a> Stand<'a> {
    pub(super) fn rules(&self) -> &'a [AlongRule] {
        self.dressing.along()
    }

    /// Whether no later brush has replaced its piece, as far as `window` shows.
    pub(super) fn is_intact(&self, canvas: &mut Canvas<'_>, window: Rect) -> bool {
        let Some((slot, cell)) = self.station.holder(self.column) else { return true };
        if !self.station.is_wall() {
            return canvas.tile(slot, cell) == self.tile;
        }
        // The wall may be in the next column, and the room behind it may have built it.
        window.contains(cell.into())
            && matches!(canvas.writer(slot, cell).and_then(Brush::painting), Some(Painting::Room(_)))
    }
}

/// What painters have told later ranks, beyond their tiles.
#[derive(Default)]
pub(crate) struct Lines<'a> {
    pub(super) stands: Vec<Stand<'a>>,
    /// Where people must be able to pass.
    kept_clear: FxHashSet<CellPos>,
    /// The cells of path pieces that are larger than one.
    covered: FxHashSet<CellPos>,
}

impl Plan<'_> {
    /// Leaves stations in a column, once the steps planned so far are done. `style` is that of an edge.
    pub(in crate::paint) fn stations(
        &mut self,
        order: u32,
        edge: Option<ObjectId>,
        column: Column,
        style: Option<StyleId>,
        stations: impl IntoIterator<Item = Station>,
    ) {
        let Some(dressing) = self.stage.brushes[order as usize].dressing_for(&self.stage.scene.rules, style)
        else {
            return;
        };
        let rules = dressing.along();
        // The middle also tells which cells are the brush's own.
        let is_wanted = |station: &Station| match station.is_side {
            true => {
                rules.iter().any(|rule| rule.at.meets(station.places) || station.footing == Footing::Piece)
            }
            false => {
                station.footing != Footing::Ground || rules.iter().any(|rule| rule.at.meets(station.places))
            }
        };
        let stations: Vec<_> = stations.into_iter().filter(is_wanted).collect();
        if !stations.is_empty() {
            self.push(order, edge, column, Op::Stations(stations, style));
        }
    }
}

impl Canvas<'_> {
    pub(in crate::paint) fn keep_clear(&mut self, cell: CellPos) {
        self.lines.kept_clear.insert(cell);
    }

    /// Whether a room has a doorway or stairs that nothing in this cell may block.
    pub(in crate::paint) fn is_kept_clear(&self, cell: CellPos) -> bool {
        self.lines.kept_clear.contains(&cell)
    }

    pub(in crate::paint) fn cover(&mut self, cell: CellPos) {
        self.lines.covered.insert(cell);
    }

    /// Whether the cell is part of a large piece of a path.
    pub(in crate::paint) fn is_covered(&self, cell: CellPos) -> bool {
        !self.lines.covered.is_empty() && self.lines.covered.contains(&cell)
    }

    /// Notes the stations of one cell, for the brush at work.
    pub(in crate::paint) fn add_stations(
        &mut self,
        column: Column,
        stations: Vec<Station>,
        style: Option<StyleId>,
    ) {
        let (Some(brush), Some(first)) = (self.author(), stations.first()) else { return };
        let Some(dressing) = brush.dressing_for(self.rules, style) else { return };
        let built = if first.footing == Footing::Piece {
            self.built_at(column.at(first.y))
        } else {
            Built::AsPlanned
        };
        for mut station in stations {
            station.places = match built {
                Built::Nothing => return,
                Built::Instead(place) => Places::of(place),
                Built::Bridge if station.places.has(Place::Straight) => Places::of(Place::Bridge),
                Built::Bridge | Built::AsPlanned => station.places,
            };
            let holder = station.holder(column).filter(|_| !station.is_wall());
            let tile = holder.and_then(|(slot, cell)| self.tile(slot, cell));
            self.lines.stands.push(Stand { column, station, brush, edge: self.edge(), dressing, tile });
        }
    }

    /// What became of the piece that the brush at work has just laid.
    fn built_at(&mut self, cell: CellPos) -> Built {
        let (tile, surface) = (self.tile(Slot::Body, cell), self.surface(cell.into()));
        let beneath =
            self.tile(Slot::Body, Column::from(cell).at(cell.y - 1)).map(|tile| self.rules.role(tile));
        let [has_gate, has_piece] = [Slot::Prop, Slot::Body]
            .map(|slot| self.writer(slot, cell).map(Brush::id) == self.author().map(Brush::id));
        match tile {
            Some(tile)
                if self.rules.is_claim(tile)
                    && self
                        .author()
                        .is_some_and(|own| own.rules.as_ref().is_some_and(|own| own.curve().is_some())) =>
            {
                Built::AsPlanned
            }
            _ if has_gate => Built::Instead(Place::Crossing),
            _ if !has_piece || tile.is_some() && tile == self.rules.fallback() => Built::Nothing,
            Some(tile) if self.rules.way(tile) == Way::Crossing => Built::Instead(Place::Crossing),
            _ if surface.ground.is_some_and(|ground| ground.y > cell.y) => Built::Instead(Place::Tunnel),
            _ if beneath != Some(Role::Ground) && surface.level().is_some() => Built::Bridge,
            _ => Built::AsPlanned,
        }
    }
}

#[derive(Clone, Copy)]
enum Built {
    Nothing,
    AsPlanned,
    Bridge,
    Instead(Place),
}
