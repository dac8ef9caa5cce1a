//! Rooms, buildings and corridors.
//!
//! All those of one rank make one [`Interior`], so that each knows where it meets the others. Doors and stairs
//! are placed first, since floors, walls and roofs leave room for them.

mod block;
mod builder;
mod corridor;
mod door;
mod pitch;
mod roof;
mod stairs;
mod stations;
mod storeys;

pub(super) use corridor::trace_corridors;

use super::fill::level;
use super::{Area, Canvas, Plan, Stage};
use crate::rules::{Painting, RoomRules};
use crate::space::Dir;
use crate::{Column, Edge, Rect};
use corridor::Passage;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use tilecraft_grid::CellPos;

pub(super) struct Room<'a> {
    area: Area<'a>,
    rules: &'a RoomRules,
    bounds: Rect,
    /// Those of all its storeys.
    heights: Range<i32>,
}

impl Room<'_> {
    fn covers(&self, column: Column) -> bool {
        self.bounds.contains(column) && self.area.shape.contains(column) && self.area.brush.allows(column)
    }

    fn holds(&self, column: Column, y: i32) -> bool {
        self.heights.contains(&y) && self.covers(column)
    }

    fn storey_height(&self) -> i32 {
        self.rules.height as i32
    }

    /// The height of each storey's floor.
    fn floors(&self) -> impl Iterator<Item = i32> + use<> {
        self.heights.clone().step_by(self.rules.height as usize)
    }

    fn has_floor_at(&self, y: i32) -> bool {
        self.heights.contains(&y) && (y - self.heights.start) % self.storey_height() == 0
    }

    /// Whether one of its storeys has both this cell and the one below.
    fn spans(&self, column: Column, y: i32) -> bool {
        !self.has_floor_at(y) && self.holds(column, y)
    }

    fn is(&self, other: &Self) -> bool {
        self.area.order == other.area.order
    }
}

/// Some of the rooms, in order: those that can matter to one place.
struct Near<'a, 'b>(Vec<&'b Room<'a>>);

impl<'a, 'b> Near<'a, 'b> {
    fn new(rooms: &'b [Room<'a>], columns: Rect) -> Self {
        Self(rooms.iter().filter(|room| room.bounds.intersects(columns)).collect())
    }

    fn holding(&self, column: Column, y: i32) -> impl DoubleEndedIterator<Item = &'b Room<'a>> {
        self.0.iter().copied().filter(move |room| room.holds(column, y))
    }

    fn hold(&self, column: Column, y: i32) -> bool {
        self.holding(column, y).next().is_some()
    }

    /// Whether one room has both a cell and its neighbour. Rooms that overlap are one space.
    fn is_open(&self, column: Column, y: i32, dir: Dir) -> bool {
        self.holding(dir.step(column, 1), y).any(|room| room.covers(column))
    }

    /// Rooms that only touch get one doorway on each floor that they share, in the middle of their wall.
    fn shares_doorway(&self, room: &Room<'_>, column: Column, y: i32, dir: Dir) -> bool {
        let next = dir.step(column, 1);
        room.has_floor_at(y)
            && self.holding(next, y).any(|other| {
                let middle = room.bounds.grown(1).intersection(other.bounds.grown(1)).centre();
                let is_middle = if next.x == column.x { column.x == middle.x } else { column.z == middle.z };
                is_middle && other.has_floor_at(y)
            })
    }
}

/// What stands on one side of a cell.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Open,
    Wall,
    Doorway,
    /// The way into the building with this order.
    Door(u32),
}

/// Where the doors and the stairs are.
#[derive(Default)]
struct Fixtures {
    /// By the cell inside it, the side that a door is on and the order of its building.
    doors: FxHashMap<CellPos, (Dir, u32)>,
    /// The cells that stairs or their supports stand in, each with the order of their brush.
    treads: FxHashMap<CellPos, u32>,
    /// The cells that have no floor, each with the way that the stairs below it climb.
    wells: FxHashMap<CellPos, Dir>,
    /// The cells at the foot and the head of stairs, and in their wells.
    landings: FxHashSet<CellPos>,
}

struct Interior<'a> {
    rooms: Vec<Room<'a>>,
    passages: FxHashMap<Column, Vec<Passage<'a>>>,
    fixtures: Fixtures,
}

pub(super) fn rooms<'a>(canvas: &mut Canvas<'_>, stage: &Stage<'a>) -> Vec<Room<'a>> {
    let room = |area: Area<'a>| {
        let Painting::Room(rules) = area.painting else { return None };
        let (y, height) = (level(canvas, area.brush)?, rules.height * rules.storeys(area.brush));
        Some(Room { area, rules, bounds: area.shape.bounds(), heights: y..y + height as i32 })
    };
    stage.areas().filter_map(room).collect()
}

pub(super) fn plan<'a>(
    canvas: &mut Canvas<'_>,
    plan: &mut Plan<'a>,
    networks: &[(&'a Painting, Vec<(u32, &Edge)>)],
) {
    let (stage, mut fixtures) = (plan.stage, Fixtures::default());
    let rooms = rooms(canvas, stage);
    let passages = corridor::passages(canvas, stage, &rooms, networks, &mut fixtures);
    let (mut flights, mut entrances) = (Vec::new(), Vec::new());
    for room in &rooms {
        for rect in room.rules.blocks(room.area.brush, stage.output.grown(room.rules.margin())) {
            let block = block::Block::new(stage, &rooms, room, networks, rect);
            let roads = door::Roads::around(canvas, &block);
            for part in block.parts() {
                let stairs = stairs::place(&block, &part, &mut fixtures);
                let entrance =
                    roads.as_ref().and_then(|roads| door::place(canvas, &block, &part, roads, &mut fixtures));
                flights.extend(stairs.map(|stairs| (room.area.order, stairs)));
                entrances.extend(entrance.map(|entrance| (room.area.order, entrance)));
            }
        }
    }
    let interior = Interior { rooms, passages, fixtures };
    for room in &interior.rooms {
        let order = room.area.order;
        interior.plan_room(canvas, plan, room);
        room.rules.roof.iter().for_each(|rules| interior.plan_roof(plan, room, rules));
        flights.iter().filter(|own| own.0 == order).for_each(|own| own.1.plan(plan, room));
        entrances.iter().filter(|own| own.0 == order).for_each(|own| own.1.plan(plan, room));
    }
    // Two corridors may both build the wall between them, so the order must not be the hash map's.
    let mut passages: Vec<_> = interior.passages.values().flatten().collect();
    passages.sort_by_key(|passage| passage.cell.column);
    let near = Near::new(&interior.rooms, stage.output.grown(2));
    passages.into_iter().for_each(|passage| interior.plan_passage(plan, &near, passage));
}
