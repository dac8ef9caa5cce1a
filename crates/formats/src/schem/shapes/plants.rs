//! What grows, crystals and icicles of stone included.

use super::{LEAF, Shape, State, Stuff, WOOD, boxes, face_named, post, turn_between};
use crate::schem::meaning::is_grass_block;
use tilecraft::Orientation;
use tilecraft::grid::Face;

const STALK: Stuff = ("stalk", 0xD9CDB4);

const FLOWERS: &str = "dandelion poppy orchid allium bluet tulip daisy cornflower rose lily_of_the_valley \
    torchflower eyeblossom flower";
const TALL_FLOWERS: &str = "sunflower lilac rose_bush peony pitcher_plant small_dripleaf double_plant";
const TUFTS: &str = "grass tallgrass fern seagrass bush deadbush roots sprouts coral";
/// Each with the age at which it is ripe.
const CROPS: [(&str, u8); 3] =
    [("wheat carrots potatoes", 7), ("beetroots nether_wart pitcher_crop", 3), ("torchflower_crop", 1)];
const SIX_SIDES: [&str; 6] = ["down", "up", "north", "south", "west", "east"];

pub(super) fn shape(state: &State<'_>) -> Option<Shape> {
    solid(state).or_else(|| slight(state).map(Shape::passable))
}

/// `part` reaches up, and is repeated towards each of the six sides that the state names.
fn on_sides(state: &State<'_>, part: &Shape) -> Shape {
    let faces = SIX_SIDES.into_iter().filter(|side| state.has(side)).filter_map(face_named);
    faces.map(|face| part.clone().turned(turn_between(Face::PosY, face))).fold(Shape::default(), Shape::and)
}

fn solid(state: &State<'_>) -> Option<Shape> {
    Some(match state {
        _ if state.is("mangrove_roots muddy_mangrove_roots") || is_grass_block(state) => post(16, 0, 16),
        _ if state.is("cactus chorus_flower") => post(14, 0, 16),
        _ if state.is("bamboo") => {
            let leaves = boxes(&[[2, 11, 7, 14, 12, 9], [7, 6, 2, 9, 7, 14]]).made_of(LEAF);
            post(2, 0, 16).and_if(state.has("leaves"), leaves)
        }
        _ if state.is("chorus_plant") => post(10, 3, 13).and(on_sides(state, &post(8, 13, 16))),
        _ if state.ends_in("azalea") => post(16, 8, 16).and(post(4, 0, 8).made_of(WOOD)),
        _ if state.is("big_dripleaf") => post(16, 14, 15).and(boxes(&[[7, 0, 11, 9, 14, 13]])).facing(state),
        _ if state.ends_in("lily_pad waterlily") => post(14, 0, 1),
        _ if state.is("cocoa") => {
            let age = state.count("age", 0, 2);
            boxes(&[[6 - age, 7 - 2 * age, 1, 10 + age, 12, 5 + 2 * age]]).facing(state)
        }
        _ if state.is("amethyst_cluster") => post(8, 0, 3).and(post(4, 3, 7)).pointing(state),
        _ if state.ends_in("amethyst_bud") => {
            post(6, 0, if state.block.starts_with("large") { 5 } else { 3 }).pointing(state)
        }
        _ if state.is("pointed_dripstone") => {
            let spike = match state.get("thickness") {
                "base" => post(12, 0, 16),
                "middle" => post(10, 0, 16),
                "frustum" => post(8, 0, 16),
                "tip_merge" => post(4, 0, 16),
                _ => post(6, 0, 5).and(post(2, 5, 11)),
            };
            spike.turned_if(state.get("vertical_direction") == "down", Orientation::MIRROR_Y)
        }
        _ => return None,
    })
}

/// Blades of uneven height, the tallest of which is `height`.
fn tuft(height: u8) -> Shape {
    let blades = [(3, 4, 3), (10, 3, 4), (7, 8, 4), (3, 11, 4), (12, 10, 3)];
    boxes(&blades.map(|(x, z, quarters)| {
        [x, 0, z, x + 1, if height == 16 { 16 } else { height * quarters / 4 }, z + 2]
    }))
}

fn slight(state: &State<'_>) -> Option<Shape> {
    let is_lower = state.get("half") == "lower";
    Some(match state {
        _ if let Some((_, ripe)) = CROPS.iter().find(|crop| state.is(crop.0)) => {
            tuft(3 + (if state.is("wheat") { 12 } else { 7 }) * state.count("age", 0, *ripe) / ripe)
        }
        _ if state.is("attached_melon_stem attached_pumpkin_stem") => {
            boxes(&[[7, 0, 7, 9, 8, 9], [7, 8, 0, 9, 10, 9]]).made_of(LEAF).facing(state)
        }
        _ if state.is("melon_stem pumpkin_stem") => {
            post(2, 0, 2 + 2 * state.count("age", 0, 7)).made_of(LEAF)
        }
        _ if state.ends_in(TALL_FLOWERS) && is_lower => post(2, 0, 16).and(post(8, 6, 12)).made_of(LEAF),
        _ if state.ends_in(TALL_FLOWERS) => post(2, 0, 4).made_of(LEAF).and(post(8, 4, 12)),
        _ if state.ends_in(FLOWERS) => post(2, 0, 7).made_of(LEAF).and(post(4, 7, 11)),
        _ if state.ends_in("mushroom fungus") => post(2, 0, 4).made_of(STALK).and(post(6, 4, 7)),
        _ if state.ends_in("sapling propagule") => {
            (post(2, 0, 6).made_of(WOOD).and(post(8, 6, 13).made_of(LEAF)))
                .turned_if(state.has("hanging"), Orientation::MIRROR_Y)
        }
        _ if state.is("hanging_roots spore_blossom") => tuft(10).turned(Orientation::MIRROR_Y),
        _ if state.ends_in(TUFTS) => tuft(if is_lower { 16 } else { 11 }),
        _ if state.is("sugar_cane reeds") => {
            boxes(&[[3, 0, 4, 5, 16, 6], [10, 0, 5, 12, 16, 7], [6, 0, 11, 8, 16, 13]])
        }
        _ if state.is("big_dripleaf_stem") => boxes(&[[7, 0, 11, 9, 16, 13]]).facing(state),
        _ if state.ends_in("kelp kelp_plant vines vines_plant hanging_moss") => {
            let top = if state.is("kelp twisting_vines") { 13 } else { 16 };
            post(2, 0, top).and(boxes(&[[3, 3, 7, 7, 6, 8], [9, 9, 8, 13, 12, 9], [7, 6, 3, 8, 9, 7]]))
        }
        _ if state.ends_in("vine lichen sculk_vein resin_clump") => {
            let patches = boxes(&[[1, 15, 1, 7, 16, 9], [9, 15, 3, 15, 16, 11], [4, 15, 10, 12, 16, 16]]);
            let sides = on_sides(state, &patches);
            if sides.boxes.is_empty() { patches } else { sides }
        }
        _ if state.ends_in("coral_wall_fan") => boxes(&[[2, 7, 7, 14, 9, 16]]).facing(state),
        _ if state.ends_in("coral_fan") => post(4, 0, 2).and(post(12, 2, 4)),
        _ if state.is("sea_pickle") => {
            let pickles =
                [[6, 0, 6, 10, 6, 10], [2, 0, 2, 6, 4, 6], [10, 0, 9, 14, 6, 13], [2, 0, 9, 6, 7, 13]];
            boxes(&pickles[..state.count("pickles", 1, 4).into()])
        }
        _ if state.ends_in("petals wildflowers leaf_litter") => {
            let amount = state.count("flower_amount", 1, 4).max(state.count("segment_amount", 1, 4));
            let patches = [[1, 1], [1, 9], [9, 9], [9, 1]].map(|[x, z]| [x, 0, z, x + 6, 1, z + 6]);
            boxes(&patches[..amount.into()]).facing(state)
        }
        _ if state.is("frogspawn") => post(14, 0, 1),
        _ if state.is("cobweb web") => {
            boxes(&[[0, 7, 7, 16, 8, 8], [7, 0, 7, 8, 16, 8], [7, 7, 0, 8, 8, 16]])
        }
        _ => return None,
    })
}
