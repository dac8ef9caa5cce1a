//! What stands in houses, lights them and hangs on their walls.

use super::{IRON, LEAF, Shape, State, Stuff, WOOD, boxes, post};
use tilecraft::Orientation;

const LINEN: Stuff = ("linen", 0xE9ECEC);
const CLAY: Stuff = ("clay", 0x8A4B36);
const FLAME: Stuff = ("flame", 0xFFC24A);
const WATER: Stuff = ("water", 0x3F76E4);
const LAVA: Stuff = ("lava", 0xE2661A);

pub(super) fn shape(state: &State<'_>) -> Option<Shape> {
    lights(state).or_else(|| signs(state)).or_else(|| workplaces(state)).or_else(|| household(state))
}

fn lights(state: &State<'_>) -> Option<Shape> {
    Some(match state {
        _ if state.ends_in("wall_torch") => boxes(&[[7, 3, 14, 9, 7, 16], [7, 6, 13, 9, 11, 15]])
            .made_of(WOOD)
            .and(boxes(&[[7, 11, 12, 9, 14, 15]]))
            .facing(state)
            .passable(),
        _ if state.ends_in("torch") => post(2, 0, 8).made_of(WOOD).and(post(2, 8, 11)).passable(),
        _ if state.ends_in("lantern") && !state.is("sea_lantern jack_o_lantern") => {
            let foot = u8::from(state.has("hanging"));
            let cap = post(4, foot + 7, foot + 9).and_if(foot > 0, post(2, 10, 16));
            post(6, foot, foot + 7).and(cap.made_of(IRON))
        }
        _ if state.ends_in("candle_cake") => post(14, 0, 8).made_of(LINEN).and(post(2, 8, 14)),
        _ if state.ends_in("candle") => {
            let candles = [[7, 0, 7, 9, 6, 9], [10, 0, 6, 12, 5, 8], [5, 0, 9, 7, 3, 11], [6, 0, 4, 8, 5, 6]];
            let flame = post(2, 6, 8).made_of(FLAME);
            boxes(&candles[..state.count("candles", 1, 4).into()]).and_if(state.has("lit"), flame)
        }
        _ if state.ends_in("campfire") => {
            let logs =
                [[1, 0, 0, 5, 4, 16], [11, 0, 0, 15, 4, 16], [0, 3, 1, 16, 7, 5], [0, 3, 11, 16, 7, 15]];
            boxes(&logs)
                .made_of(WOOD)
                .and(post(6, 0, if state.get("lit") == "false" { 1 } else { 7 }))
                .facing(state)
        }
        _ if state.is("fire soul_fire") => post(12, 0, 5).and(post(8, 5, 10)).and(post(4, 10, 14)).passable(),
        _ => return None,
    })
}

fn signs(state: &State<'_>) -> Option<Shape> {
    let hanging = boxes(&[[1, 0, 7, 15, 10, 9]])
        .and(boxes(&[[3, 10, 7, 4, 16, 9], [12, 10, 7, 13, 16, 9]]).made_of(IRON));
    let shape = match state {
        _ if state.ends_in("wall_hanging_sign") => hanging.and(boxes(&[[0, 14, 6, 16, 16, 10]])),
        _ if state.ends_in("hanging_sign") => hanging,
        _ if state.ends_in("wall_sign") => boxes(&[[0, 4, 14, 16, 12, 16]]),
        _ if state.ends_in("sign") => post(2, 0, 8).and(boxes(&[[0, 8, 7, 16, 16, 9]])),
        _ if state.ends_in("wall_banner") => {
            boxes(&[[1, 0, 14, 15, 14, 15]]).and(boxes(&[[1, 14, 14, 15, 15, 16]]).made_of(WOOD))
        }
        _ if state.ends_in("banner") => boxes(&[[1, 3, 6, 15, 16, 7]]).and(post(2, 0, 16).made_of(WOOD)),
        _ => return None,
    };
    Some(shape.facing(state).passable())
}

/// Four walls, which are two thick, on a floor.
fn tub(bottom: u8, floor: u8) -> Shape {
    let walls = [[0, 0, 2, 16], [14, 0, 16, 16], [2, 0, 14, 2], [2, 14, 14, 16]];
    post(16, bottom, floor).and(boxes(&walls.map(|[x0, z0, x1, z1]| [x0, floor, z0, x1, 16, z1])))
}

fn workplaces(state: &State<'_>) -> Option<Shape> {
    Some(match state {
        _ if state.ends_in("anvil") => {
            post(12, 0, 4).and(boxes(&[[6, 4, 4, 10, 10, 12], [3, 10, 0, 13, 16, 16]])).facing(state)
        }
        _ if state.ends_in("cauldron") => {
            let legs = [[0, 0], [0, 12], [12, 0], [12, 12]].map(|[x, z]| [x, 0, z, x + 4, 3, z + 4]);
            let (stuff, level) = match state.block {
                "lava_cauldron" => (LAVA, 3),
                "powder_snow_cauldron" => (LINEN, state.count("level", 1, 3)),
                _ => (WATER, state.count("level", state.is("water_cauldron").into(), 3)),
            };
            tub(3, 4).and(boxes(&legs)).and_if(level > 0, post(12, 4, 6 + 3 * level).made_of(stuff))
        }
        _ if state.is("composter") => tub(0, 2 + 13 * state.count("level", 0, 7) / 7),
        _ if state.is("hopper") => {
            let is_sideways = !matches!(state.get("facing"), "down" | "");
            let spout = if is_sideways { boxes(&[[6, 4, 0, 10, 8, 4]]).facing(state) } else { post(4, 0, 4) };
            tub(10, 11).and(post(8, 4, 10)).and(spout)
        }
        _ if state.is("lectern") => post(16, 0, 2)
            .and(post(8, 2, 12))
            .and(boxes(&[[0, 11, 1, 16, 14, 8], [0, 13, 8, 16, 16, 14]]))
            .facing(state),
        _ if state.is("grindstone") => boxes(&[[4, 4, 2, 12, 16, 14]])
            .and(boxes(&[[2, 0, 6, 4, 13, 10], [12, 0, 6, 14, 13, 10]]).made_of(WOOD))
            .mounted(state),
        _ if state.is("stonecutter") => {
            post(16, 0, 9).and(boxes(&[[2, 9, 7, 14, 14, 8]]).made_of(IRON)).facing(state)
        }
        _ if state.is("brewing_stand") => post(14, 0, 2).and(post(2, 2, 14).made_of(FLAME)),
        _ if state.is("enchanting_table") => post(16, 0, 12),
        _ if state.is("end_portal_frame") => post(16, 0, 13).and_if(state.has("eye"), post(8, 13, 16)),
        _ if state.is("bell") => {
            let frame = match state.get("attachment") {
                "ceiling" => post(2, 13, 16),
                "single_wall" => boxes(&[[7, 13, 0, 9, 15, 13]]),
                "double_wall" => boxes(&[[7, 13, 0, 9, 15, 16]]),
                _ => boxes(&[[2, 13, 7, 14, 15, 9], [0, 0, 6, 2, 16, 10], [14, 0, 6, 16, 16, 10]]),
            };
            post(8, 4, 6).and(post(6, 6, 13)).and(frame.made_of(WOOD)).facing(state)
        }
        _ => return None,
    })
}

fn household(state: &State<'_>) -> Option<Shape> {
    Some(match state {
        _ if state.ends_in("bed") => {
            let is_head = state.get("part") == "head";
            let end = post(16, 3, 9).and(boxes(&[[0, 0, 0, 3, 3, 3], [13, 0, 0, 16, 3, 3]]).made_of(WOOD));
            let pillow = boxes(&[[0, 6, 0, 16, 9, 7]]).made_of(LINEN);
            end.and_if(is_head, pillow).turned_if(!is_head, Orientation::MIRROR_Z).facing(state)
        }
        _ if state.ends_in("chest") => {
            let (west, east) =
                (u8::from(state.get("type") != "right"), u8::from(state.get("type") != "left"));
            let latch = [7 * west + 8 * (1 - east), 7, 0, 16 - 7 * east - 8 * (1 - west), 11, 1];
            boxes(&[[west, 0, 1, 16 - east, 14, 15]]).and(boxes(&[latch]).made_of(IRON)).facing(state)
        }
        _ if state.is("cake") => boxes(&[[1 + 2 * state.count("bites", 0, 6), 0, 1, 15, 8, 15]]),
        _ if state.is("flower_pot") => post(6, 0, 6).made_of(CLAY),
        _ if state.block.starts_with("potted_") => {
            post(6, 0, 6).made_of(CLAY).and(post(2, 6, 10).made_of(LEAF)).and(post(4, 10, 14))
        }
        _ if state.is("decorated_pot") => post(14, 0, 13).and(post(8, 13, 16)),
        _ if state.ends_in("wall_head wall_skull") => boxes(&[[4, 4, 8, 12, 12, 16]]).facing(state),
        _ if state.ends_in("head skull heavy_core") && !state.is("piston_head") => post(8, 0, 8),
        _ if state.is("conduit") => post(6, 5, 11),
        _ if state.is("dragon_egg sniffer_egg") => post(14, 0, 11).and(post(8, 11, 16)),
        _ if state.is("turtle_egg") => post(if state.count("eggs", 1, 4) > 1 { 12 } else { 6 }, 0, 7),
        _ if state.is("dried_ghast") => post(10, 0, 10),
        _ if state.ends_in("golem_statue") => post(10, 0, 14),
        _ if state.ends_in("shelf") => boxes(&[[0, 0, 11, 16, 16, 16]]).facing(state),
        _ => return None,
    })
}
