//! The stairs between the storeys of a building.

use super::super::Plan;
use super::super::earthworks::Op;
use super::block::{Block, Part};
use super::builder::Builder;
use super::corridor::faces;
use super::{Fixtures, Room};
use crate::space::Dir;
use crate::{Column, Fault};
use std::cmp::Reverse;
use tilecraft_grid::Slot;

/// A part that goes on elsewhere needs stairs of its own only if it has this many columns.
const LEAST_SERVED: usize = 64;
/// How many places are tried for a flight, the best first, and for how many of those a second is looked for.
const TRIES: usize = 128;
const PAIRS: usize = 8;

/// Straight stairs from one floor to the next.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    /// Under the lowest step, on the side that is a piece's -X.
    start: Column,
    dir: Dir,
    width: i32,
    length: i32,
}

impl Flight {
    fn row(self, along: i32) -> impl Iterator<Item = Column> + Clone {
        (0..self.width).map(move |across| self.dir.turned(1).step(self.dir.step(self.start, along), across))
    }

    /// The columns that its steps stand in.
    fn run(self) -> impl Iterator<Item = Column> + Clone {
        (0..self.length).flat_map(move |along| self.row(along))
    }

    /// Its run, and the columns at its foot and its head.
    fn all(self) -> impl Iterator<Item = Column> + Clone {
        (-1..=self.length).flat_map(move |along| self.row(along))
    }

    fn is_in_the_way_of(self, other: Self) -> bool {
        self.run().any(|column| other.all().any(|own| own == column))
    }
}

pub(super) enum Stairs {
    /// Taken in turn from the ground up, so that no flight stands over the well of the one before.
    Flights([Flight; 2]),
    Failed(Column, Fault),
}

/// Chooses the stairs of one part of a building: along a wall and into a corner if it can, and never where they
/// would block a doorway or cut a floor in two.
pub(super) fn place(block: &Block<'_, '_>, part: &Part, fixtures: &mut Fixtures) -> Option<Stairs> {
    let (room, columns) = (block.room, &part.columns);
    let count = room.rules.flights(room.area.brush);
    if count == 0 {
        return None;
    }
    let found = if room.rules.stairs.is_empty() {
        Err(Fault::NoPiece("stairs"))
    } else {
        choose(&candidates(block, part), part, count).ok_or(Fault::NoRoomForStairs)
    };
    match found {
        Ok(flights) => {
            for (floor, flight) in room.floors().zip(flights.into_iter().cycle()).take(count as usize) {
                let above = floor + room.storey_height();
                for column in flight.run() {
                    fixtures.treads.extend((floor..above).map(|y| (column.at(y), room.area.order)));
                    fixtures.wells.insert(column.at(above), flight.dir);
                }
            }
            Some(Stairs::Flights(flights))
        }
        Err(_) if part.goes_on && columns.iter().count() < LEAST_SERVED => None,
        Err(fault) => Some(Stairs::Failed(columns.iter().next()?, fault)),
    }
}

/// Every place with room for a flight, the best first.
fn candidates(block: &Block<'_, '_>, part: &Part) -> Vec<Flight> {
    let (room, columns) = (block.room, &part.columns);
    let [width, length] = room.rules.stairs_size;
    let length = length * room.storey_height();
    // A corridor with a fixed height may have stairs of its own, and a taller room takes floors away.
    let has_floors = |column: Column| {
        let is_spanned = |other: &&Room<'_>| !other.is(room) && room.floors().any(|y| other.spans(column, y));
        block.corridors.get(&column).is_none_or(|own| !own.1) && !block.near.0.iter().any(is_spanned)
    };
    let has_doorway = |column: Column, dir: Dir| {
        let next = dir.step(column, 1);
        !room.covers(next)
            && (block.corridors.get(&next).is_some_and(|own| faces(own.0, dir.opposite()))
                || room.floors().any(|y| {
                    block.near.shares_doorway(room, column, y, dir) || block.near.is_open(column, y, dir)
                }))
    };
    let floors = columns.those(has_floors);
    let free = floors.those(|column| !Dir::ALL.into_iter().any(|dir| has_doorway(column, dir)));
    let mut flights: Vec<_> = (free.iter())
        .flat_map(|start| Dir::ALL.map(|dir| Flight { start, dir, width, length }))
        .filter(|own| own.run().all(|c| free.contains(c)) && own.all().all(|c| floors.contains(c)))
        .collect();
    flights.sort_by_cached_key(|flight| {
        let walls = |columns: &mut dyn Iterator<Item = Column>, dir: Dir| {
            columns.filter(|column| !room.covers(dir.step(*column, 1))).count()
        };
        let beside = [1, 3].map(|turn| walls(&mut flight.all(), flight.dir.turned(turn)));
        let ahead = walls(&mut flight.row(length), flight.dir);
        // Counted from the bounds, so that the stairs move with their building.
        let (x, z) = (flight.start.x - block.rect.min().x, flight.start.z - block.rect.min().z);
        Reverse((
            beside[0].max(beside[1]),
            ahead,
            room.area.brush.dice.roll(4 * x + flight.dir.index() as i32, z).bits(),
        ))
    });
    flights
}

fn choose(candidates: &[Flight], part: &Part, count: u32) -> Option<[Flight; 2]> {
    let all = || candidates.iter().copied();
    let mut firsts = all().take(TRIES).filter(|own| part.columns.stay_joined_without(own.run()));
    if count == 1 {
        return firsts.next().map(|only| [only; 2]);
    }
    firsts.take(PAIRS).find_map(|first| {
        let apart = all().filter(|own| !own.is_in_the_way_of(first) && !first.is_in_the_way_of(*own));
        let second =
            apart.take(TRIES).find(|own| part.columns.stay_joined_without(first.run().chain(own.run())));
        Some([first, second?])
    })
}

impl Stairs {
    pub(super) fn plan<'a>(&self, plan: &mut Plan<'a>, room: &Room<'a>) {
        let (rules, height) = (room.rules, room.storey_height());
        let flights = match self {
            Self::Flights(flights) => flights.iter().cycle().take(rules.flights(room.area.brush) as usize),
            Self::Failed(column, fault) => {
                return Builder::of_room(plan, room, *column).fail(room.heights.start, fault.clone());
            }
        };
        for (floor, flight) in room.floors().zip(flights) {
            let length = rules.stairs_size[1];
            for rise in 0..height {
                let (y, corner) = (floor + rise, flight.dir.step(flight.start, rise * length));
                let builder = Builder::of_room(plan, room, corner);
                let Some(tile) = builder.pick(y, &rules.stairs, Dir::POS_Z) else { continue };
                // A piece with a turn of its own may reach back from its anchor.
                let far = builder.kinds()[tile.kind()].footprint.map(|side| i32::from(side) - 1);
                let [across, _, along] = tile.orientation().apply(far).map(|cells| (-cells).max(0));
                let anchor = flight.dir.turned(1).step(flight.dir.step(corner, along), across);
                Builder::of_room(plan, room, anchor).push(Op::body(
                    y,
                    tile.turned(flight.dir.orientation()),
                    "stairs",
                ));
                for column in (rise * length..(rise + 1) * length).flat_map(|along| flight.row(along)) {
                    let mut builder = Builder::of_room(plan, room, column);
                    (floor..y).for_each(|y| {
                        builder.piece(Slot::Body, y, &rules.foundation, Dir::POS_Z, "foundation")
                    });
                }
            }
            let (foot, above) = (flight.row(-1).chain(flight.run()), floor + height);
            let head = flight.run().chain(flight.row(flight.length));
            for (column, y) in foot.map(|own| (own, floor)).chain(head.map(|own| (own, above))) {
                Builder::of_room(plan, room, column).push(Op::KeepClear { y });
            }
        }
    }
}
