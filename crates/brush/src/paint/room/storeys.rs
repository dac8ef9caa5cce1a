//! The floors, ceilings, walls and posts of a room, and what it stands on.

use super::super::earthworks::{MAX_SUPPORT, Op};
use super::super::{Canvas, Plan};
use super::builder::{Behind, Builder, corner_sides};
use super::{Interior, Near, Room, Side, stations};
use crate::Column;
use crate::rules::{Role, RoomRules};
use crate::space::Dir;
use std::ops::{ControlFlow, Range};
use tilecraft_grid::Slot;

impl<'a> Interior<'a> {
    pub(super) fn plan_room(&self, canvas: &mut Canvas<'_>, plan: &mut Plan<'a>, room: &Room<'a>) {
        let columns = room.bounds.intersection(plan.stage.output.grown(1));
        let sight = if room.area.brush.dressing.is_some() { RoomRules::LONGEST_WALL + 1 } else { 1 };
        let near = Near::new(&self.rooms, columns.grown(sight));
        for column in columns.columns().filter(|column| room.covers(*column)) {
            let mut builder = Builder::of_room(plan, room, column);
            let is_founded = room.area.brush.height.is_none() && room.rules.foundation.is_empty();
            self.hollow(&mut builder, room.heights.clone(), is_founded);
            if !room.rules.foundation.is_empty() && builder.plan.stage.output.contains(column) {
                for y in footing(canvas, &near, column, room.heights.start) {
                    builder.piece(Slot::Body, y, &room.rules.foundation, Dir::POS_Z, "foundation");
                }
            }
            for floor in room.floors() {
                let above = floor + room.storey_height();
                let is_closed = |y: i32| {
                    !self.fixtures.wells.contains_key(&column.at(y))
                        && !near.0.iter().any(|other| other.spans(column, y))
                };
                if is_closed(floor) {
                    builder.piece(Slot::Floor, floor, &builder.storey(floor).floor, Dir::POS_Z, "floor");
                }
                if is_closed(above) {
                    builder.piece(Slot::Ceiling, above - 1, &room.rules.ceiling, Dir::POS_Z, "ceiling");
                }
                if self.fixtures.landings.contains(&column.at(floor)) {
                    builder.push(Op::KeepClear { y: floor });
                }
                (floor..above).for_each(|y| self.plan_walls(&mut builder, &near, room, y));
                self.plan_railing(&mut builder, floor, |dir| near.is_open(column, floor, dir));
            }
        }
    }

    /// Empties some cells of the builder's column, but for those that hold the stairs of another brush.
    pub(super) fn hollow(&self, builder: &mut Builder<'a, '_>, heights: Range<i32>, is_founded: bool) {
        let (column, order, mut from) = (builder.column, builder.order, heights.start);
        let is_taken = |y: &i32| self.fixtures.treads.get(&column.at(*y)).is_some_and(|own| *own != order);
        for y in heights.clone().filter(is_taken).chain([heights.end]) {
            if y > from {
                builder.push(Op::Hollow {
                    y: from,
                    height: y - from,
                    founded: is_founded && from == heights.start,
                });
            }
            from = y + 1;
        }
    }

    fn plan_walls(&self, builder: &mut Builder<'a, '_>, near: &Near<'a, '_>, room: &Room<'a>, y: i32) {
        let (column, storey) = (builder.column, builder.storey(y));
        let sides = Dir::ALL.map(|dir| self.room_side(room, near, column, y, dir));
        for dir in Dir::ALL {
            builder.side(y, dir, sides[dir.index()], || self.behind(near, dir.step(column, 1), y));
        }
        if room.has_floor_at(y) && sides.iter().any(|side| matches!(side, Side::Doorway | Side::Door(_))) {
            builder.push(Op::KeepClear { y });
        }
        // Slots hold one tile, but every room that has the cell would add its own posts and furniture.
        let is_last = || near.holding(column, y).next_back().is_some_and(|last| last.is(room));
        if builder.is_dressed()
            && room.has_floor_at(y)
            && is_last()
            && !near.0.iter().any(|own| own.spans(column, y))
        {
            let is_outside = |dir: Dir| self.behind(near, dir.step(column, 1), y) == Behind::Air;
            stations::of_floor(builder, near, room, y, sides, is_outside);
        }
        if !(storey.post.is_empty() && storey.inner_post.is_empty()) && is_last() {
            for dir in Dir::ALL {
                let [back, left] = corner_sides(dir);
                match [back, left].map(|side| sides[side.index()] == Side::Open) {
                    [false, false] => builder.post(y, dir, &storey.post, "post"),
                    [true, true] if !near.is_open(back.step(column, 1), y, left) => {
                        builder.post(y, dir, &storey.inner_post, "inner_post");
                    }
                    _ => {}
                }
            }
        }
    }

    fn behind(&self, near: &Near<'_, '_>, next: Column, y: i32) -> Behind {
        if near.hold(next, y) {
            return Behind::Rival;
        }
        self.passages_at(next, y).next().map_or(Behind::Air, |_| Behind::Corridor)
    }

    fn room_side(&self, room: &Room<'_>, near: &Near<'_, '_>, column: Column, y: i32, dir: Dir) -> Side {
        if near.is_open(column, y, dir) {
            return Side::Open;
        }
        let mut passages = self.passages_at(dir.step(column, 1), y);
        match self.fixtures.doors.get(&column.at(y)) {
            Some(&(side, order)) if side == dir => Side::Door(order),
            _ if near.shares_doorway(room, column, y, dir) => Side::Doorway,
            _ if passages.any(|passage| passage.leads(dir.opposite(), y)) => Side::Doorway,
            _ => Side::Wall,
        }
    }

    /// Fences a well in the builder's column, on the open sides other than the one where the stairs come up.
    pub(super) fn plan_railing(&self, builder: &mut Builder<'a, '_>, y: i32, is_open: impl Fn(Dir) -> bool) {
        let (column, wells) = (builder.column, &self.fixtures.wells);
        let Some(&uphill) = wells.get(&column.at(y)) else { return };
        for dir in Dir::ALL.into_iter().filter(|dir| *dir != uphill && is_open(*dir)) {
            if !wells.contains_key(&dir.step(column, 1).at(y)) {
                builder.wall(y, dir, &builder.rules.railing, "railing");
            }
        }
    }
}

/// The cells between a floor and the ground or the room beneath it. There are none over a way, or over a gap
/// that is too deep.
fn footing(canvas: &mut Canvas<'_>, near: &Near<'_, '_>, column: Column, floor: i32) -> Range<i32> {
    let (rules, mut support) = (canvas.rules, None);
    canvas.descend(column, floor - 1, |layer| match rules.role(layer.tile) {
        _ if floor - layer.y > MAX_SUPPORT => ControlFlow::Break(()),
        role @ (Role::Ground | Role::Way) => {
            support = Some((layer.y + 1, role == Role::Ground));
            ControlFlow::Break(())
        }
        _ => ControlFlow::Continue(()),
    });
    let below = near.0.iter().filter(|room| room.heights.start < floor && room.covers(column));
    match below.map(|room| (room.heights.end, true)).chain(support).max() {
        Some((y, true)) if floor - y <= MAX_SUPPORT => y..floor,
        _ => floor..floor,
    }
}
