//! Plans the tiles of one column of a room or a corridor.

use super::super::Plan;
use super::super::along::Station;
use super::super::earthworks::Op;
use super::{Room, Side};
use crate::rules::{RoomRules, StoreyRules, Variants};
use crate::space::Dir;
use crate::{Column, Fault, Roll};
use tilecraft_grid::{KindTable, Loose, Orientation, Slot, Tile};
use tilecraft_morsels::ObjectId;

/// What lies behind a wall.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Behind {
    Air,
    /// A room or a corridor that builds the same wall.
    Rival,
    /// A corridor, which leaves the wall to a room.
    Corridor,
}

pub(super) struct Builder<'a, 'b> {
    pub(super) plan: &'b mut Plan<'a>,
    pub(super) order: u32,
    pub(super) edge: Option<ObjectId>,
    pub(super) rules: &'a RoomRules,
    pub(super) column: Column,
    /// The height of the lowest floor.
    pub(super) base: i32,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub(super) fn of_room(plan: &'b mut Plan<'a>, room: &Room<'a>, column: Column) -> Self {
        Self { plan, order: room.area.order, edge: None, rules: room.rules, column, base: room.heights.start }
    }

    pub(super) fn kinds(&self) -> &'a KindTable {
        self.plan.stage.scene.rules.kinds()
    }

    pub(super) fn push(&mut self, op: Op<'a>) {
        self.plan.push_unmasked(self.order, self.edge, self.column, op);
    }

    pub(super) fn fail(&mut self, y: i32, fault: Fault) {
        self.push(Op::Fail { y, fault: Box::new(fault) });
    }

    pub(super) fn is_dressed(&self) -> bool {
        self.plan.stage.brushes[self.order as usize].dressing.is_some()
    }

    pub(super) fn stations(&mut self, stations: impl IntoIterator<Item = Station>) {
        self.plan.stations(self.order, self.edge, self.column, None, stations);
    }

    fn is_upstairs(&self, y: i32) -> bool {
        self.edge.is_none() && y - self.base >= self.rules.height as i32
    }

    pub(super) fn storey(&self, y: i32) -> &'a StoreyRules {
        if self.is_upstairs(y) { &self.rules.upper } else { &self.rules.ground }
    }

    /// The roll for a cell's middle, or for one of its sides. Heights count from the lowest floor, so that a
    /// building keeps its looks when the ground moves.
    fn roll(&self, column: Column, y: i32, side: Option<Dir>) -> Roll {
        let roll = self.plan.stage.brushes[self.order as usize].dice.roll(column.x, column.z);
        match self.rules.is_varied || self.is_upstairs(y) {
            true => roll.fork((y - self.base) as u32).fork(side.map_or(4, Dir::index) as u32),
            false => roll,
        }
    }

    pub(super) fn pick(&self, y: i32, pieces: &Variants, dir: Dir) -> Option<Tile> {
        pieces.pick(self.roll(self.column, y, None), dir)
    }

    pub(super) fn piece(&mut self, slot: Slot, y: i32, pieces: &Variants, dir: Dir, rule: &'static str) {
        if let Some(tile) = self.pick(y, pieces, dir) {
            self.push(Op::Set { y, slot, tile: Some(tile), rule });
        }
    }

    /// The wall for one side of the cell, not yet turned there.
    pub(super) fn pick_wall(&self, y: i32, pieces: &Variants, side: Dir) -> Option<Tile> {
        pieces.pick(self.roll(self.slot_on(side).1, y, Some(side)), Dir::POS_Z)
    }

    /// Puts a wall on one side of the cell, facing into it.
    pub(super) fn set_wall(&mut self, y: i32, side: Dir, wall: Tile, rule: &'static str) {
        let (slot, owner) = self.slot_on(side);
        let forward = if slot == Slot::WallZ { Dir::POS_Z } else { Dir::POS_X };
        let [plain, inward] = [forward, side.opposite()].map(|dir| wall.turned(dir.orientation()));
        // Only a kind that is known to be a wall stays on its border when it gets a half turn.
        let pivot = |tile: Tile| self.kinds()[tile.kind()].pivot(slot, tile.orientation());
        let tile = Some(if pivot(plain) == pivot(inward) { plain } else { inward });
        self.plan.push_unmasked(self.order, self.edge, owner, Op::Set { y, slot, tile, rule });
    }

    pub(super) fn wall(&mut self, y: i32, side: Dir, pieces: &Variants, rule: &'static str) {
        self.pick_wall(y, pieces, side).into_iter().for_each(|wall| self.set_wall(y, side, wall, rule));
    }

    /// The face of a wall whose slot is another's.
    pub(super) fn lining(&mut self, y: i32, side: Dir) {
        self.face(y, side, &self.storey(y).wall, side.opposite(), "wall");
    }

    /// A loose wall on one side, with its front toward `facing`. It belongs to the slot on that border.
    fn face(&mut self, y: i32, side: Dir, pieces: &Variants, facing: Dir, rule: &'static str) {
        let Some(face) = self.pick_wall(y, pieces, side) else { return };
        let (slot, owner) = self.slot_on(side);
        let toward = if facing < Dir::NEG_Z { 0 } else { i8::MAX };
        let offset = facing.orientation().apply([0, 0, i32::from(toward)]).map(|fine| fine as i8);
        let loose = Loose::new(face.turned(facing.orientation())).with_offset(offset);
        let op = Op::Attach { y, loose, to: Some(slot), rule };
        self.plan.push_unmasked(self.order, self.edge, owner, op);
    }

    /// A wall belongs to the cell on whose -X or -Z side it stands.
    fn slot_on(&self, side: Dir) -> (Slot, Column) {
        let next = side.step(self.column, 1);
        (if next.x == self.column.x { Slot::WallZ } else { Slot::WallX }, self.column.max(next))
    }

    /// Builds one side of a cell. A slot holds one tile, so the second face of a wall is a loose instance.
    pub(super) fn side(&mut self, y: i32, dir: Dir, side: Side, behind: impl FnOnce() -> Behind) {
        let (rules, storey, next) = (self.rules, self.storey(y), dir.step(self.column, 1));
        match side {
            Side::Doorway => self.wall(y, dir, &rules.doorway, "doorway"),
            Side::Door(order) if order == self.order => {
                rules.door.iter().for_each(|door| self.wall(y, dir, &door.pieces, "door"));
            }
            Side::Open | Side::Door(_) => {}
            Side::Wall if storey.outside.is_empty() => self.wall(y, dir, &storey.wall, "wall"),
            Side::Wall => match behind() {
                Behind::Rival if self.column < next => self.lining(y, dir),
                Behind::Rival | Behind::Corridor => self.wall(y, dir, &storey.wall, "wall"),
                Behind::Air => {
                    self.wall(y, dir, &storey.wall, "wall");
                    self.face(y, dir, &storey.outside, dir, "outside");
                }
            },
        }
    }

    /// A post in the corner that is at -X and -Z for a piece whose +Z points to `dir`.
    pub(super) fn post(&mut self, y: i32, dir: Dir, pieces: &Variants, rule: &'static str) {
        if let Some(post) = pieces.pick(self.roll(self.column, y, Some(dir)), dir) {
            self.push(Op::Attach { y, loose: post.into(), to: None, rule });
        }
    }
}

/// The sides that are -Z and -X for a piece whose +Z points to `dir`.
pub(super) fn corner_sides(dir: Dir) -> [Dir; 2] {
    [dir.opposite(), dir.turned(3)]
}

/// With left and right swapped, if it is to be.
pub(super) fn mirrored(tile: Tile, is_mirrored: bool) -> Tile {
    if is_mirrored { tile.turned(Orientation::MIRROR_X) } else { tile }
}
