//! Corridors, and the stairs by which they climb from one room to the one above.

use super::super::along::{Footing, Station};
use super::super::earthworks::Op;
use super::super::path::{Traced, trace};
use super::super::{Canvas, Plan, Stage};
use super::builder::{Behind, Builder, corner_sides};
use super::stations::side_station;
use super::{Fixtures, Interior, Near, Room, Side};
use crate::rules::{Painting, RoomRules};
use crate::space::{Dir, Links};
use crate::{Column, Edge, Fault, Place, Rect};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::ops::Range;
use tilecraft_grid::Slot;

/// One cell of a corridor that has something to build.
pub(super) struct Passage<'a> {
    pub(super) cell: Traced,
    rules: &'a RoomRules,
    /// The heights at which it climbs inside a room, and leaves the walls to that.
    indoors: SmallVec<[i32; 2]>,
}

impl Passage<'_> {
    fn heights(&self) -> Range<i32> {
        self.cell.y..self.cell.top + self.rules.height as i32
    }

    /// The height of its floor on one side.
    fn sill(&self, dir: Dir) -> i32 {
        if self.cell.uphill == Some(dir) { self.cell.top } else { self.cell.y }
    }

    /// Whether one can leave it that way, at this height.
    pub(super) fn leads(&self, dir: Dir, y: i32) -> bool {
        faces(self.cell.links, dir) && self.sill(dir) == y
    }
}

/// Whether a cell of a corridor leads that way, or ends facing it.
pub(super) fn faces(links: Links, dir: Dir) -> bool {
    links.has(dir) || links == Links::NONE.with(dir.opposite())
}

/// A corridor on the ground meets a room on the room's lowest floor.
pub(in crate::paint) fn trace_corridors(
    canvas: &mut Canvas<'_>,
    stage: &Stage<'_>,
    rooms: &[Room<'_>],
    edges: &[(u32, &Edge)],
    wanted: Rect,
    rules: &RoomRules,
) -> Vec<Traced> {
    let floor_at = |column: Column, links: Links| {
        let ahead = Some(links)
            .filter(|links| links.dirs().count() == 1)
            .map(|end| end.junction().1.step(column, -1));
        let floor =
            |column| rooms.iter().rev().find(|room| room.covers(column)).map(|room| room.heights.start);
        floor(column).or_else(|| floor(ahead?))
    };
    trace(canvas, stage, edges, wanted, &rules.grading, None, &floor_at)
}

/// The cells of corridors that lie outside every room, or climb inside one.
pub(super) fn passages<'a>(
    canvas: &mut Canvas<'_>,
    stage: &Stage<'_>,
    rooms: &[Room<'_>],
    networks: &[(&'a Painting, Vec<(u32, &Edge)>)],
    fixtures: &mut Fixtures,
) -> FxHashMap<Column, Vec<Passage<'a>>> {
    let (wanted, mut passages) = (stage.output.grown(1), FxHashMap::<_, Vec<_>>::default());
    let near = Near::new(rooms, wanted);
    for (painting, edges) in networks {
        let Painting::Room(rules) = painting else { continue };
        let climbs = |edge: &&Edge| edge.ends[0].at.height != edge.ends[1].at.height;
        let climbing: FxHashSet<_> = edges.iter().map(|own| own.1).filter(climbs).map(Edge::id).collect();
        for cell in trace_corridors(canvas, stage, rooms, edges, wanted, rules) {
            let (column, mut passage) = (cell.column, Passage { cell, rules, indoors: SmallVec::new() });
            let Traced { y, top, uphill, is_free, .. } = passage.cell;
            let is_indoors = near.hold(column, y);
            let is_on_a_floor = top == y && near.holding(column, y).any(|room| room.has_floor_at(y));
            let is_needed = !is_on_a_floor || passage.cell.fault.is_some();
            if is_indoors && !(is_needed && !is_free && climbing.contains(&passage.cell.edge)) {
                continue;
            }
            if is_indoors || uphill.is_some() && near.hold(column, top) {
                // Under a room's ceiling it needs no more height than the room has.
                let is_covered = near.hold(column, top);
                let is_indoors = |own: &i32| is_covered && *own > top || near.hold(column, *own);
                passage.indoors = passage.heights().filter(is_indoors).collect();
                fixtures.treads.insert(column.at(y), passage.cell.order);
                if let Some(dir) = uphill {
                    fixtures.wells.insert(column.at(top), dir);
                    fixtures.landings.extend([
                        dir.step(column, -1).at(y),
                        column.at(top),
                        dir.step(column, 1).at(top),
                    ]);
                }
            }
            passages.entry(column).or_default().push(passage);
        }
    }
    passages
}

impl<'a> Interior<'a> {
    /// The corridors that have walls of their own in a cell.
    pub(super) fn passages_at(&self, column: Column, y: i32) -> impl Iterator<Item = &Passage<'a>> {
        let all = self.passages.get(&column).into_iter().flatten();
        all.filter(move |passage| passage.heights().contains(&y) && !passage.indoors.contains(&y))
    }

    pub(super) fn plan_passage(&self, plan: &mut Plan<'a>, near: &Near<'a, '_>, passage: &Passage<'a>) {
        let Passage { cell, rules, indoors } = passage;
        let (column, heights, storey) = (cell.column, passage.heights(), &rules.ground);
        let mut builder =
            Builder { plan, order: cell.order, edge: Some(cell.edge), rules, column, base: cell.y };
        let end = if indoors.contains(&cell.top) { cell.top + 1 } else { heights.end };
        self.hollow(&mut builder, cell.y..end, cell.is_free);
        if indoors.is_empty() || !near.holding(column, cell.y).any(|room| room.has_floor_at(cell.y)) {
            builder.piece(Slot::Floor, cell.y, &storey.floor, Dir::POS_Z, "floor");
        }
        if !indoors.contains(&(heights.end - 1)) {
            builder.piece(Slot::Ceiling, heights.end - 1, &rules.ceiling, Dir::POS_Z, "ceiling");
        }
        let lacks_stairs = cell.uphill.filter(|_| rules.stairs.is_empty()).map(|_| Fault::NoPiece("stairs"));
        match (cell.fault.clone().or(lacks_stairs), cell.uphill) {
            (Some(fault), _) => builder.fail(cell.y, fault),
            (None, Some(dir)) => builder.piece(Slot::Body, cell.y, &rules.stairs, dir, "stairs"),
            (None, None) => {}
        }
        for y in heights.filter(|y| !indoors.contains(y)) {
            let is_joined = Dir::ALL.map(|dir| {
                let mut beyond = self.passages_at(dir.step(column, 1), y);
                cell.links.has(dir) && beyond.any(|other| other.cell.links.has(dir.opposite()))
            });
            for dir in Dir::ALL.into_iter().filter(|dir| !is_joined[dir.index()] && y >= passage.sill(*dir)) {
                let next = dir.step(column, 1);
                if !near.hold(next, y) {
                    let is_shared = || self.passages_at(next, y).next().is_some();
                    builder.side(
                        y,
                        dir,
                        Side::Wall,
                        || if is_shared() { Behind::Rival } else { Behind::Air },
                    );
                } else if !storey.outside.is_empty() && !passage.leads(dir, y) {
                    // A room builds its own side.
                    builder.lining(y, dir);
                }
            }
            if y == cell.y && cell.uphill.is_none() && indoors.is_empty() {
                let wall = |dir: Dir| {
                    let is_outside = !near.hold(dir.step(column, 1), y);
                    let side = if is_outside || !passage.leads(dir, y) { Side::Wall } else { Side::Doorway };
                    side_station(y, dir, side, is_outside).filter(|_| !is_joined[dir.index()])
                };
                let floor = Station::middle(y, Dir::POS_Z, Place::Floor, Footing::Room);
                builder.stations(Dir::ALL.into_iter().filter_map(wall).chain([floor]));
                // It is one cell wide, so only what hangs on its walls leaves a way through.
                builder.push(Op::KeepClear { y });
            }
            for dir in Dir::ALL {
                match corner_sides(dir).map(|side| is_joined[side.index()] || y < passage.sill(side)) {
                    [false, false] => builder.post(y, dir, &storey.post, "post"),
                    [true, true] => builder.post(y, dir, &storey.inner_post, "inner_post"),
                    _ => {}
                }
            }
        }
    }
}
