//! A kind for each block state.

use super::colours::colours_of;
use crate::import::{plain_name, quoted, stand_in_colour};
use tilecraft::grid::{Corners, Cube, Face, Kind, KindError, KindTable, Look, Material};
use tilecraft::{Orientation, Tile};

/// Blocks that are drawn as a thin layer on the ground, by the last word of their name.
const FLAT: &str = "carpet plate rail wire repeater comparator pad petals detector snow tripwire litter";
/// Those drawn as a post that can be walked through.
const SLIGHT: &str = "torch sapling fern bush flower tulip orchid allium bluet daisy dandelion poppy cornflower \
    valley rose peony lilac sunflower mushroom fungus roots sprouts lever button hook candle lantern pot head skull \
    cane wheat carrots potatoes beetroots seagrass kelp plant vine vines lichen cobweb sign banner fire ladder bud \
    cluster pickle fan coral";
/// Those drawn as a post that is in the way.
const POST: &str = "fence wall pane bars chain rod bamboo dripstone gate";

const PASSABLE: bool = true;
const SOLID: bool = false;

/// `None` for air. The names of blocks that get a stand-in colour are added to `unknown`.
pub(super) fn define(
    state: &str,
    table: &mut KindTable,
    unknown: &mut Vec<String>,
) -> Result<Option<Tile>, KindError> {
    let (id, properties) = state.trim_end_matches(']').split_once('[').unwrap_or((state, ""));
    let block = id.rsplit(':').next().unwrap_or(id);
    if matches!(id.strip_prefix("minecraft:").unwrap_or(id), "air" | "cave_air" | "void_air") {
        return Ok(None);
    }
    let name = plain_name(state);
    if let Some(kind) = table.find(&name) {
        return Ok(Some(kind.into()));
    }
    let (side, top) = colours_of(block).unwrap_or_else(|| {
        unknown.push(quoted(id));
        (stand_in_colour(id), None)
    });
    // All the states of a block share its materials.
    let mut cube = Cube::solid(table.set_material(Material::new(plain_name(id), side))?);
    if let Some(top) = top {
        cube.materials[Face::PosY.index()] =
            table.set_material(Material::new(plain_name(id) + ".top", top))?;
    }
    let property =
        |key: &str| properties.split(',').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
    let (corners, passable) = shape(block, property);
    cube.corners = corners;
    let tags: &[&str] = match block {
        "water" => &["water"],
        "grass_block" | "dirt" | "coarse_dirt" | "podzol" => &["ground", "soil"],
        "stone" | "sand" | "gravel" | "snow_block" => &["ground"],
        _ => &[],
    };
    let kind = Kind::new(name, Look::Cube(cube))
        .with_tags(tags.iter().copied())
        .with_tags(passable.then_some("passable"));
    table.add(kind).map(|kind| Some(kind.into()))
}

/// The nearest that a cube with moved corners comes to a block's shape, and whether it is passable.
fn shape<'a>(block: &str, property: impl Fn(&str) -> Option<&'a str>) -> (Corners, bool) {
    let last = block.rsplit('_').next().unwrap_or(block);
    let among = |words: &str| words.split(' ').any(|word| word == last);
    let moved = |place: &dyn Fn([u8; 3]) -> [u8; 3]| {
        Corners::new(Corners::PLAIN.to_array().map(place)).unwrap_or_default()
    };
    let between =
        |low: [u8; 3], high: [u8; 3]| moved(&|corner| [0, 1, 2].map(|a| corner[a].clamp(low[a], high[a])));
    // Shapes are given facing south, which is +Z.
    let quarters = ["south", "east", "north", "west"].iter().position(|&way| property("facing") == Some(way));
    let mut turn = Orientation::turn_y(quarters.unwrap_or(0) as i32);
    if property("half").or(property("type")) == Some("top") {
        turn = turn.then(Orientation::MIRROR_Y);
    }
    let (corners, passable) = match last {
        "water" | "lava" | "portal" => (Corners::PLAIN, PASSABLE),
        _ if matches!(block, "sea_lantern" | "jack_o_lantern" | "powder_snow") => (Corners::PLAIN, SOLID),
        "slab" if property("type") == Some("double") => (Corners::PLAIN, SOLID),
        "slab" | "bed" | "cake" | "campfire" => (between([0; 3], [4, 2, 4]), SOLID),
        "stairs" => (moved(&|[x, y, z]| [x, if z == 0 { y.min(1) } else { y }, z]), SOLID),
        "trapdoor" if property("open") != Some("true") => (between([0; 3], [4, 1, 4]), SOLID),
        "door" | "trapdoor" | "ladder" => (between([0; 3], [4, 4, 1]), SOLID),
        "grass" => (between([1, 0, 1], [3, 2, 3]), PASSABLE),
        _ if among(FLAT) => (between([0; 3], [4, 1, 4]), PASSABLE),
        _ if among(SLIGHT) => (between([1, 0, 1], [3, 2, 3]), PASSABLE),
        _ if among(POST) => {
            // It reaches towards the neighbours that it is joined to.
            let reach =
                |way| u8::from(property(way).is_some_and(|joined| joined != "false" && joined != "none"));
            let (low, high) =
                ([1 - reach("west"), 0, 1 - reach("north")], [3 + reach("east"), 4, 3 + reach("south")]);
            return (between(low, high), SOLID);
        }
        _ => (Corners::PLAIN, SOLID),
    };
    (corners.turned(turn), passable)
}
