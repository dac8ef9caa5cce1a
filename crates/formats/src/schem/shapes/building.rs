//! What houses are built of.

use super::{Shape, State, boxes, post};
use tilecraft::Orientation;
use tilecraft::grid::Corners;

pub(super) fn shape(state: &State<'_>) -> Option<Shape> {
    let is_top = state.get("half") == "top" || state.get("type") == "top";
    let leaf = boxes(&[[0, 0, 13, 16, 16, 16]]);
    Some(match state {
        _ if state.ends_in("slab") && (state.get("type") == "double" || state.block.contains("double_")) => {
            post(16, 0, 16)
        }
        _ if state.ends_in("slab") => post(16, 0, 8).turned_if(is_top, Orientation::MIRROR_Y),
        _ if state.ends_in("stairs") => stairs(state).turned_if(is_top, Orientation::MIRROR_Y).facing(state),
        _ if state.ends_in("door") && state.has("open") => boxes(&[[0, 0, 0, 3, 16, 16]])
            .turned_if(state.get("hinge") == "right", Orientation::MIRROR_X)
            .facing(state),
        _ if state.ends_in("door") || state.ends_in("trapdoor") && state.has("open") => leaf.facing(state),
        _ if state.ends_in("trapdoor") => post(16, 0, 3).turned_if(is_top, Orientation::MIRROR_Y),
        _ if state.ends_in("fence_gate") => gate(state).facing(state),
        _ if state.ends_in("fence") => {
            post(4, 0, 16).with_arms(state, |_| boxes(&[[7, 6, 0, 9, 9, 6], [7, 12, 0, 9, 15, 6]]))
        }
        _ if state.ends_in("wall") => {
            let arms = Shape::default().with_arms(state, |height| {
                boxes(&[[5, 0, 0, 11, if height == "tall" { 16 } else { 14 }, 8]])
            });
            let has_post = state.get("up") != "false" || arms.boxes.is_empty();
            arms.and_if(has_post, post(8, 0, 16))
        }
        _ if state.ends_in("pane") => post(2, 0, 16).with_arms(state, |_| boxes(&[[7, 0, 0, 9, 16, 7]])),
        _ if state.ends_in("bars") => post(2, 0, 16).with_arms(state, |_| {
            boxes(&[[7, 0, 2, 9, 16, 3], [7, 0, 4, 9, 16, 5], [7, 2, 0, 9, 3, 7], [7, 13, 0, 9, 14, 7]])
        }),
        _ if state.ends_in("ladder") => {
            let rungs = [1, 5, 9, 13].map(|y| [1, y, 14, 15, y + 2, 15]);
            boxes(&[[2, 0, 15, 4, 16, 16], [12, 0, 15, 14, 16, 16]]).and(boxes(&rungs)).facing(state)
        }
        _ if state.ends_in("scaffolding") => {
            let legs = [[0, 0], [0, 14], [14, 0], [14, 14]].map(|[x, z]| [x, 0, z, x + 2, 14, z + 2]);
            post(16, 14, 16).and(boxes(&legs))
        }
        _ if state.ends_in("chain") => post(2, 0, 16).pointing(state),
        _ if state.is("end_rod") => post(4, 0, 1).and(post(2, 1, 16)).pointing(state),
        _ if state.ends_in("lightning_rod") => post(2, 0, 12).and(post(4, 12, 16)).pointing(state),
        _ if state.ends_in("carpet") => post(16, 0, 1),
        _ if state.is("snow snow_layer") => {
            let layers = state.count("layers", 1, 8);
            Shape { is_passable: layers == 1, ..post(16, 0, 2 * layers) }
        }
        _ if state.is("nether_portal portal") => boxes(&[[0, 0, 6, 16, 16, 10]])
            .turned_if(state.get("axis") == "z", Orientation::turn_y(1))
            .passable(),
        _ if state.is("end_portal") => post(16, 11, 12).passable(),
        _ if state.is("end_gateway") => post(16, 0, 16).passable(),
        _ => return None,
    })
}

/// They climb towards the way that they face.
fn stairs(state: &State<'_>) -> Shape {
    let (corner, hand) = state.get("shape").split_once('_').unwrap_or_default();
    let (step, is_high): (&[_], fn(u8, u8) -> bool) = match corner {
        "outer" => (&[[0, 8, 0, 8, 16, 8]], |x, z| x == 0 && z == 0),
        "inner" => (&[[0, 8, 0, 16, 16, 8], [0, 8, 8, 8, 16, 16]], |x, z| x == 0 || z == 0),
        _ => (&[[0, 8, 0, 16, 16, 8]], |_, z| z == 0),
    };
    let wedge = Corners::PLAIN.to_array().map(|[x, y, z]| [x, if is_high(x, z) { y } else { y.min(1) }, z]);
    Shape { wedge: Corners::new(wedge), ..post(16, 0, 8).and(boxes(step)) }
        .turned_if(hand == "right", Orientation::MIRROR_X)
}

fn gate(state: &State<'_>) -> Shape {
    let half = match state.has("open") {
        true => [[0, 5, 7, 2, 16, 9], [0, 6, 3, 2, 9, 7], [0, 12, 3, 2, 15, 7], [0, 6, 1, 2, 15, 3]],
        false => [[0, 5, 7, 2, 16, 9], [2, 6, 7, 6, 9, 9], [2, 12, 7, 6, 15, 9], [6, 6, 7, 8, 15, 9]],
    };
    let drop = if state.has("in_wall") { 3 } else { 0 };
    let half = boxes(&half.map(|[x0, y0, z0, x1, y1, z1]| [x0, y0 - drop, z0, x1, y1 - drop, z1]));
    half.clone().and(half.turned(Orientation::MIRROR_X))
}
