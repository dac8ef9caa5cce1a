//! The door of a building, and the steps that lead to it.

use super::super::earthworks::Op;
use super::super::shaping::Shaping;
use super::super::{Canvas, Plan};
use super::block::{Block, Part};
use super::builder::Builder;
use super::{Fixtures, Room};
use crate::rules::{DoorRules, Role, Way};
use crate::space::Dir;
use crate::{Column, Fault, Rect};
use smallvec::SmallVec;
use std::{cmp::Reverse, collections::VecDeque};
use tilecraft_grid::{Fill, Slot};

/// For the columns around a block, how many steps it is to the nearest road, going round buildings.
pub(super) struct Roads<'a> {
    rules: &'a DoorRules,
    rect: Rect,
    steps: Vec<u32>,
}

impl<'a> Roads<'a> {
    /// `None` for a style with no door.
    pub(super) fn around(canvas: &mut Canvas<'_>, block: &Block<'a, '_>) -> Option<Self> {
        let rules = block.room.rules.door.as_ref()?;
        let (rect, floor) = (block.rect.grown(rules.sight), block.room.heights.start);
        let is_built = |column| block.near.hold(column, floor);
        let mut is_road = |column| {
            let surface = canvas.surface(column);
            let tiles = [surface.top, surface.ground].into_iter().flatten().map(|layer| layer.tile);
            tiles.chain(surface.floor).any(|tile| rules.towards.has(tile))
        };
        let mut waiting: VecDeque<_> =
            rect.columns().filter(|own| is_road(*own) && !is_built(*own)).collect();
        let mut steps = vec![u32::MAX; rect.area() as usize];
        waiting.iter().for_each(|road| steps[rect.index_of(*road)] = 0);
        while let Some(column) = waiting.pop_front() {
            for next in Dir::ALL.map(|dir| dir.step(column, 1)) {
                if rect.contains(next) && steps[rect.index_of(next)] == u32::MAX && !is_built(next) {
                    steps[rect.index_of(next)] = steps[rect.index_of(column)] + 1;
                    waiting.push_back(next);
                }
            }
        }
        Some(Self { rules, rect, steps })
    }
}

/// The height at which one stands on each border between cells, from the wall out to level ground.
type Approach = SmallVec<[i32; DoorRules::APPROACH as usize]>;

pub(super) struct Entrance {
    /// Inside the door.
    column: Column,
    side: Dir,
    /// `None` if there is no way to the ground.
    approach: Option<Approach>,
}

/// Chooses the door of one part of a building: one that can be used, nearest to a road, with the fewest steps,
/// and then nearest to the middle of the longest wall.
pub(super) fn place(
    canvas: &mut Canvas<'_>,
    block: &Block<'_, '_>,
    part: &Part,
    roads: &Roads<'_>,
    fixtures: &mut Fixtures,
) -> Option<Entrance> {
    let floor = block.room.heights.start;
    let is_outside_wall =
        |column, side: Dir| part.columns.contains(column) && !block.near.hold(side.step(column, 1), floor);
    let sides = part.columns.iter().flat_map(|column| Dir::ALL.map(|side| (column, side)));
    // The stairs of rooms that overlap lie in other columns, and those of corridors are avoided whole.
    let is_free = |column: Column, side: Dir| {
        fixtures.treads.get(&column.at(floor)) != Some(&block.room.area.order)
            && block.corridors.get(&column).is_none_or(|own| !own.1)
            && !block.corridors.contains_key(&side.step(column, 1))
    };
    let entrances = (sides.filter(|&(column, side)| is_outside_wall(column, side) && is_free(column, side)))
        .map(|(column, side)| Entrance {
            column,
            side,
            approach: approach(canvas, block, roads.rules, column, side),
        });
    let best = entrances.min_by_key(|&Entrance { column, side, ref approach }| {
        let [left, right] = [1, 3].map(|turn| {
            (1..).take_while(|cells| is_outside_wall(side.turned(turn).step(column, *cells), side)).count()
        });
        let cells = approach.as_ref().map_or(1, Approach::len);
        let to_road = roads.steps[roads.rect.index_of(side.step(column, cells as i32))];
        (
            approach.is_none(),
            to_road.saturating_add(cells as u32),
            cells,
            left.abs_diff(right) / 2,
            Reverse(left + right),
            side,
        )
    })?;
    // An upper room, or a stretch of a larger building, is entered from the rest.
    let is_upstairs = || part.columns.iter().all(|column| block.near.hold(column, floor - 1));
    if best.approach.is_none() && (part.goes_on || is_upstairs()) {
        return None;
    }
    fixtures.doors.insert(best.column.at(floor), (best.side, block.room.area.order));
    Some(best)
}

/// The way straight out from a wall, if it comes to level ground by a few steps that all go up or all go down.
fn approach(
    canvas: &mut Canvas<'_>,
    block: &Block<'_, '_>,
    rules: &DoorRules,
    inside: Column,
    side: Dir,
) -> Option<Approach> {
    let floor = block.room.heights.start;
    let (mut y, mut heights) = (floor, Approach::new());
    for column in (1..=DoorRules::APPROACH as i32).map(|cells| side.step(inside, cells)) {
        heights.push(y);
        if block.near.hold(column, y)
            || block.near.hold(column, floor)
            || block.corridors.contains_key(&column)
        {
            return None;
        }
        let surface = canvas.surface(column);
        // In a world with no ground, one height is as good as another.
        let Some(top) = surface.top else { return (y == floor).then_some(heights) };
        let here = canvas.tile(Slot::Body, column.at(y));
        let beneath = canvas.tile(Slot::Body, column.at(y - 1)).map(|tile| canvas.rules.role(tile));
        let is_level = match here {
            Some(tile) => {
                matches!(canvas.rules.way(tile), Way::Flat(_) | Way::Open | Way::Crossing)
                    && canvas.rules.role(tile) == Role::Way
            }
            None => beneath == Some(Role::Ground),
        };
        if is_level {
            return Some(heights);
        }
        let is_in_use =
            matches!(canvas.rules.role(top.tile), Role::Way | Role::Pier) || surface.water.is_some();
        let ground = surface.ground.filter(|_| !is_in_use && !rules.steps.is_empty())?;
        let next = y + (ground.y + 1 - y).signum();
        if next.abs_diff(floor) <= y.abs_diff(floor) {
            return None;
        }
        y = next;
    }
    None
}

impl Entrance {
    pub(super) fn plan<'a>(&self, plan: &mut Plan<'a>, room: &Room<'a>) {
        let (floor, outside) =
            (room.heights.start, |cells: usize| self.side.step(self.column, cells as i32 + 1));
        let (Some(heights), Some(rules)) = (&self.approach, &room.rules.door) else {
            return Builder::of_room(plan, room, outside(0)).fail(floor, Fault::NoWayIn);
        };
        let last = heights.len() - 1;
        for (cells, steps) in (last..DoorRules::APPROACH as usize).zip([15, 10, 5]) {
            let ramp = Shaping::Ramp { y: heights[last] - 1, fill: Fill::new(steps) };
            Builder::of_room(plan, room, outside(cells)).push(Op::Shape(ramp));
        }
        for (i, &inner) in heights.iter().enumerate() {
            let mut builder = Builder::of_room(plan, room, outside(i));
            let Some(&outer) = heights.get(i + 1) else { return builder.push(Op::KeepClear { y: inner }) };
            let (y, uphill) =
                (inner.min(outer), if outer > inner { self.side } else { self.side.opposite() });
            builder.push(Op::Hollow {
                y,
                height: (heights[heights.len() - 1] - y).max(1) + 1,
                founded: true,
            });
            builder.piece(Slot::Body, y, &rules.steps, uphill, "steps");
        }
    }
}
