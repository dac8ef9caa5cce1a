//! What rooms and corridors tell the rules that furnish them.

use super::super::along::{Footing, Station};
use super::builder::{Builder, corner_sides};
use super::{Near, Room, Side};
use crate::rules::{Places, RoomRules};
use crate::space::Dir;
use crate::{Column, Place};

/// `None` for an open side.
pub(super) fn side_station(y: i32, dir: Dir, side: Side, is_outside: bool) -> Option<Station> {
    let places = match side {
        Side::Open => return None,
        Side::Wall if is_outside => Places::of(Place::Straight).with(Place::Outside),
        Side::Wall => Places::of(Place::Straight),
        Side::Doorway => Places::of(Place::Doorway),
        Side::Door(_) => Places::of(Place::Doorway).with(Place::Door),
    };
    Some(Station { places, ..Station::side(y, dir, Place::Straight, Footing::Room) })
}

impl Room<'_> {
    /// Of its storeys, how many lie below a floor and how many above.
    pub(super) fn storeys_around(&self, floor: i32) -> [u32; 2] {
        let height = self.storey_height();
        [floor - self.heights.start, self.heights.end - floor - height].map(|cells| (cells / height) as u32)
    }
}

impl Near<'_, '_> {
    /// The middle of the straight wall on one side of a cell. A very long wall counts from the world's origin.
    fn middle_of_wall(&self, column: Column, y: i32, side: Dir) -> Column {
        let (along, most) =
            (side.turned(if side < Dir::NEG_Z { 1 } else { 3 }), RoomRules::LONGEST_WALL as i32);
        let [before, after] = [along.opposite(), along].map(|dir| {
            let goes_on = |cells: &i32| {
                self.is_open(dir.step(column, *cells), y, dir)
                    && !self.is_open(dir.step(column, cells + 1), y, side)
            };
            (0..most).take_while(goes_on).count() as i32
        });
        if before + after < most {
            along.step(column, (after - before).div_euclid(2))
        } else {
            Column::default()
        }
    }
}

/// Leaves the stations of one cell of a floor.
pub(super) fn of_floor(
    builder: &mut Builder<'_, '_>,
    near: &Near<'_, '_>,
    room: &Room<'_>,
    y: i32,
    sides: [Side; 4],
    is_outside: impl Fn(Dir) -> bool,
) {
    let column = builder.column;
    let walls = Dir::ALL.into_iter().filter_map(|dir| {
        let station = side_station(y, dir, sides[dir.index()], is_outside(dir))?;
        Some(Station { origin: near.middle_of_wall(column, y, dir), ..station })
    });
    let corners = Dir::ALL.into_iter().filter_map(|dir| {
        let [back, left] = corner_sides(dir);
        // What stands in a corner must leave a way round it.
        let has_room =
            || near.is_open(column, y, dir) && near.is_open(dir.step(column, 1), y, left.opposite());
        let place = match [back, left].map(|side| sides[side.index()]) {
            [Side::Wall, Side::Wall] if has_room() => Place::Corner,
            [Side::Open, Side::Open] if !near.is_open(back.step(column, 1), y, left) => Place::Inner,
            _ => return None,
        };
        Some(Station::middle(y, dir, place, Footing::Room))
    });
    let mut floor = Station::middle(y, Dir::POS_Z, Place::Floor, Footing::Room);
    if sides == [Side::Open; 4] {
        floor.places = floor.places.with(Place::Inside);
    }
    let middles = corners.chain([floor]).map(|station| Station { origin: room.bounds.centre(), ..station });
    builder
        .stations(walls.chain(middles).map(|station| Station { storey: room.storeys_around(y), ..station }));
}
