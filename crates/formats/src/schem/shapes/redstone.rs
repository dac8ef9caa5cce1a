//! Wires, switches, pistons and rails.

use super::{SIDES, Shape, State, Stuff, WOOD, boxes, post};
use tilecraft::Orientation;

const REDSTONE: Stuff = ("redstone", 0xB0180C);

pub(super) fn shape(state: &State<'_>) -> Option<Shape> {
    Some(match state {
        _ if state.is("redstone_wire") => {
            let arm =
                |way: &str| boxes(&[[7, 0, 0, 9, 1, 6]]).and_if(way == "up", boxes(&[[7, 1, 0, 9, 16, 1]]));
            post(4, 0, 1).with_arms(state, arm).passable()
        }
        _ if state.is("tripwire") => {
            post(2, 1, 2).with_arms(state, |_| boxes(&[[7, 1, 0, 9, 2, 7]])).passable()
        }
        _ if state.is("tripwire_hook") => {
            boxes(&[[6, 1, 14, 10, 9, 16], [7, 5, 10, 9, 7, 14]]).facing(state).passable()
        }
        _ if state.ends_in("pressure_plate") => post(14, 0, 1).passable(),
        _ if state.ends_in("button") => {
            boxes(&[[5, 0, 6, 11, if state.has("powered") { 1 } else { 2 }, 10]]).mounted(state).passable()
        }
        _ if state.is("lever") => {
            let handle =
                boxes(&[[7, 3, 9, 9, 10, 11]]).turned_if(state.has("powered"), Orientation::MIRROR_Z);
            boxes(&[[5, 0, 4, 11, 3, 12]]).and(handle.made_of(WOOD)).mounted(state).passable()
        }
        _ if state.ends_in("repeater") => {
            let z = 10 - 2 * state.count("delay", 1, 4);
            post(16, 0, 2)
                .and(boxes(&[[7, 2, 12, 9, 7, 14], [7, 2, z, 9, 7, z + 2]]).made_of(REDSTONE))
                .facing(state)
        }
        _ if state.ends_in("comparator") => {
            let torches = boxes(&[[7, 2, 12, 9, 5, 14], [4, 2, 3, 6, 7, 5], [10, 2, 3, 12, 7, 5]]);
            post(16, 0, 2).and(torches.made_of(REDSTONE)).facing(state)
        }
        _ if state.is("daylight_detector") => post(16, 0, 6),
        _ if state.ends_in("sculk_sensor sculk_shrieker") => post(16, 0, 8),
        _ if state.is("piston sticky_piston") && state.has("extended") => {
            post(16, 0, 12).and(post(4, 12, 16).made_of(WOOD)).pointing(state)
        }
        _ if state.is("piston_head") => post(16, 12, 16).and(post(4, 0, 12)).made_of(WOOD).pointing(state),
        _ if state.ends_in("rail") => rail(state.get("shape")).passable(),
        _ => return None,
    })
}

/// `way` is its `shape`: two sides, or `ascending` and one.
fn rail(way: &str) -> Shape {
    // A quarter of its length, from the north.
    let quarter = |place: u8, y: u8, rise: u8| {
        let rails = boxes(&[2, 12].map(|x| [x, y, 4 * place, x + 2, y + rise, 4 * place + 4]));
        rails.and(boxes(&[[1, y, 4 * place + 1, 15, y + 1, 4 * place + 3]]).made_of(WOOD))
    };
    let turn_to = |side| SIDES.iter().find(|own| own.0 == side).map_or(Orientation::IDENTITY, |own| own.1);
    let quarters = |quarter: &dyn Fn(u8) -> Shape| (0..4).map(quarter).fold(Shape::default(), Shape::and);
    match way.split_once('_').unwrap_or_default() {
        ("ascending", side) => quarters(&|place| quarter(place, 12 - 4 * place, 4)).turned(turn_to(side)),
        (end @ ("north" | "south"), side @ ("east" | "west")) => {
            let outer = [[12, 0, 0, 14, 2, 14], [0, 0, 12, 12, 2, 14]];
            let inner = [[2, 0, 0, 4, 2, 4], [0, 0, 2, 2, 2, 4]];
            let sleepers =
                boxes(&[[1, 0, 1, 15, 1, 3], [1, 0, 3, 3, 1, 15], [6, 0, 6, 12, 1, 12]]).made_of(WOOD);
            (sleepers.and(boxes(&outer)).and(boxes(&inner)))
                .turned_if(end == "south", Orientation::MIRROR_Z)
                .turned_if(side == "east", Orientation::MIRROR_X)
        }
        (side, _) => quarters(&|place| quarter(place, 0, 2)).turned(turn_to(side)),
    }
}
